//! The page's calls about the project's code.

use std::path::Path;

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{NoArguments, call, non_empty};
use crate::base::error::{Error, Result};
use crate::base::fs::RelPath;
use crate::project::Project;
use crate::query::impact::Change;
use crate::query::locate::LocateOptions;
use crate::query::why;

pub(super) fn routes() -> Router<Project> {
    Router::new()
        .route("/project", call(describe))
        .route("/map", call(map))
        .route("/graph", call(graph))
        .route("/why", call(why))
        .route("/locate", call(locate))
        .route("/locate/code", call(locate_with_code))
        .route("/impact", call(impact))
}

/// A file or folder of the project. The empty path is the root.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Location {
    path: String,
}

impl Location {
    /// Returns the path, or `None` for the root. It is only ever looked up among the listed files.
    pub(super) fn path(&self) -> Result<Option<&str>> {
        if Path::new(&self.path).is_absolute() {
            return Err(Error::invalid_input("a path must start at the project's root"));
        }
        Ok((!self.path.is_empty()).then_some(&self.path))
    }

    pub(super) fn relative(&self) -> Result<&RelPath> {
        Ok(self.path()?.filter(|&path| path != ".").map_or(RelPath::ROOT, RelPath::new))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    text: String,
    limit: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Base {
    /// A branch or a commit. Without one, the change is what is uncommitted.
    since: String,
}

/// Gives the project's name, and tells which optional features the page can offer.
fn describe(project: &Project, _: NoArguments) -> Result<Value> {
    let name = project.root().file_name().map(|name| name.to_string_lossy());
    #[cfg(feature = "sessions")]
    let agents = crate::sessions::Agent::NAMES;
    #[cfg(not(feature = "sessions"))]
    let agents: [&str; 0] = [];
    Ok(json!({
        "name": name,
        "root": project.root().display().to_string(),
        "sessions": cfg!(feature = "sessions"),
        "ask": cfg!(feature = "evolve"),
        "agents": agents,
    }))
}

fn map(project: &Project, location: Location) -> Result<Value> {
    Ok(json!(project.map(location.path()?)?))
}

fn graph(project: &Project, location: Location) -> Result<Value> {
    Ok(json!(project.diagram(location.path()?)?))
}

fn why(project: &Project, location: Location) -> Result<Value> {
    Ok(json!(project.why(location.path()?.unwrap_or("."), why::DEFAULT_LIMIT)?))
}

fn locate(project: &Project, query: Query) -> Result<Value> {
    Ok(json!(project.locate(&query.text, &LocateOptions::default())?.hits))
}

fn locate_with_code(project: &Project, query: Query) -> Result<Value> {
    let usual = LocateOptions::default();
    let options = LocateOptions { code: true, limit: query.limit.unwrap_or(usual.limit), ..usual };
    let located = project.locate(&query.text, &options)?;
    Ok(json!({"hits": located.hits, "matched": located.matched, "notes": located.notes()}))
}

fn impact(project: &Project, base: Base) -> Result<Value> {
    let impact =
        project.impact(&non_empty(&base.since).map_or(Change::Uncommitted, Change::Since))?;
    Ok(json!({"picture": project.diagram_of_impact(&impact), "impact": impact}))
}
