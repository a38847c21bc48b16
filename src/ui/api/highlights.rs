//! The page's calls about highlights.

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Id, call, non_empty};
use crate::base::error::{Error, Result};
use crate::project::Project;
use crate::sessions::highlights::operations::{HighlightList, NewHighlight};
use crate::sessions::highlights::{self, Highlight, PassageSelector};

pub(super) fn routes() -> Router<Project> {
    Router::new()
        .route("/highlights", call(list_highlights))
        .route("/highlights/export", call(export_highlights))
        .route("/highlight/add", call(add))
        .route("/highlight/edit", call(edit))
        .route("/highlight/remove", call(remove))
        .route("/highlight/restore", call(restore))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HighlightFilters {
    /// The id of a session.
    id: String,
    kind: String,
    text: String,
    /// List the highlights of every project.
    all: bool,
    /// The format of an export.
    format: String,
}

impl HighlightFilters {
    fn apply(&self, project: &Project) -> Result<HighlightList> {
        let filter = highlights::HighlightFilter {
            session: non_empty(&self.id),
            kind: non_empty(&self.kind),
            text: non_empty(&self.text),
            ..highlights::HighlightFilter::default()
        };
        project.highlights().list(filter, self.all)
    }
}

fn list_highlights(project: &Project, filters: HighlightFilters) -> Result<Value> {
    Ok(filters.apply(project)?.highlights.iter().map(Highlight::to_json).collect())
}

fn export_highlights(project: &Project, filters: HighlightFilters) -> Result<Value> {
    let list = filters.apply(project)?;
    highlights::export::render(&filters.format, &list.highlights, &list.turns).map(Value::from)
}

/// The characters that the user has selected in one turn of a session.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SelectedText {
    id: String,
    turn: u32,
    start: usize,
    end: usize,
    /// Those characters as the page shows them, without their Markdown.
    shown: String,
    #[serde(flatten)]
    notes: Notes,
}

/// What a person writes on a highlight.
#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
struct Notes {
    /// The comment.
    text: String,
    kind: String,
    /// Separated by commas.
    tags: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HighlightEdit {
    id: String,
    #[serde(flatten)]
    notes: Notes,
    /// What the form showed before the edit.
    seen: Option<Notes>,
}

fn add(project: &Project, selected: SelectedText) -> Result<Value> {
    let passage = PassageSelector {
        text: None,
        turn: Some(selected.turn),
        characters: Some(selected.start..selected.end),
    };
    let Notes { text, kind, tags } = selected.notes;
    let new = NewHighlight {
        session: &selected.id,
        passage,
        shown: &selected.shown,
        kind: &kind,
        comment: &text,
        tags: &[tags],
    };
    Ok(project.highlights().add(&new)?.to_json())
}

fn edit(project: &Project, HighlightEdit { id, notes, seen }: HighlightEdit) -> Result<Value> {
    let mut is_refused = false;
    let edited = project.highlights().edit(&id, |highlight| {
        let stored = Notes {
            text: highlight.comment.clone(),
            kind: highlight.kind.clone(),
            tags: highlight.tags.join(", "),
        };
        is_refused = seen.is_some_and(|seen| seen != stored);
        if !is_refused {
            highlight.comment = notes.text;
            highlight.kind = notes.kind;
            highlight.tags = vec![notes.tags];
        }
    })?;
    if is_refused {
        return Err(Error::precondition("someone has changed this in the meantime"));
    }
    Ok(edited.to_json())
}

fn remove(project: &Project, Id { id }: Id) -> Result<Value> {
    Ok(project.highlights().remove(&id)?.to_json())
}

/// Takes back the record that `remove` gave.
fn restore(project: &Project, record: Value) -> Result<Value> {
    let (_, skipped) =
        project.highlights().import("the highlight", json!([record]).to_string().into_bytes())?;
    skipped.into_iter().next().map_or(Ok(record), |reason| Err(Error::invalid_input(reason)))
}
