//! The page's calls for reading files, and for following a symbol.

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{call, streaming_call};
use super::code::Location;
use crate::base::error::Result;
use crate::project::Project;
use crate::query::symbols::refs::RefsOptions;
use crate::query::symbols::show::ShowOptions;
use crate::ui::colours::Highlighter;

/// Colours are sent in pieces of this many lines, so that the top of a long file does not wait.
const LINES_PER_PIECE: usize = 200;
const MAX_COLOURED_LINES: usize = 30_000;

pub(super) fn routes() -> Router<Project> {
    Router::new()
        .route("/listing", call(listing))
        .route("/source", call(source))
        .route("/source/colours", streaming_call(colours))
        .route("/symbol", call(symbol))
}

#[derive(Deserialize)]
struct Definition {
    /// `PATH:SYMBOL` or `PATH:LINE`.
    target: String,
}

fn listing(project: &Project, location: Location) -> Result<Value> {
    Ok(json!(project.listing(location.relative()?)?))
}

fn source(project: &Project, location: Location) -> Result<Value> {
    Ok(json!(project.annotated_source(location.relative()?)?))
}

/// Streams the tokens of the file's lines. Each piece is a JSON array with an item for each line.
fn colours(
    project: &Project,
    location: Location,
    send_piece: &mut dyn FnMut(&str),
) -> Result<Value> {
    let path = location.relative()?;
    let text = project.file_text(path)?;
    let lines: Vec<&str> = text.lines().take(MAX_COLOURED_LINES).collect();
    let Some(mut highlighter) = Highlighter::new(path, lines.first().unwrap_or(&"")) else {
        return Ok(json!(false));
    };
    for piece in lines.chunks(LINES_PER_PIECE) {
        let tokens: Vec<_> = piece.iter().map(|line| highlighter.tokens(line)).collect();
        send_piece(&json!(tokens).to_string());
    }
    Ok(json!(true))
}

fn symbol(project: &Project, Definition { target }: Definition) -> Result<Value> {
    let refs = project.refs(&target, &RefsOptions::default())?;
    let shown = project.show(&[&target], &ShowOptions::default())?;
    let calls: Vec<_> =
        shown.definitions.iter().flat_map(|shown| shown.calls.iter().flatten()).collect();
    Ok(json!({"refs": refs, "calls": calls}))
}
