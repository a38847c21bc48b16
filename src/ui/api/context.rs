//! The page's calls about `.context/`.

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{NoArguments, call};
use super::code::Location;
use crate::base::error::Result;
use crate::context::operations::ImportSource;
use crate::context::record::Annotation;
use crate::context::update::{InitOptions, UpdateOptions};
use crate::context::views::{DEFAULT_COMPACT_TOKENS, Filter};
use crate::project::Project;

pub(super) fn routes() -> Router<Project> {
    Router::new()
        .route("/context", call(overview))
        .route("/drift", call(drift))
        .route("/annotation", call(annotation))
        .route("/update", call(update))
        .route("/annotate", call(annotate))
}

#[derive(Deserialize)]
struct ModuleEdit {
    #[serde(flatten)]
    module: Location,
    purpose: Option<String>,
    notes: Option<String>,
    /// What the form showed before the edit.
    #[serde(default)]
    seen: Annotation,
}

/// Gives what agents are told of the project, and how far the context is behind the code.
fn overview(project: &Project, _: NoArguments) -> Result<Value> {
    let drift = drift(project, NoArguments {})?;
    let block = project.agent_block()?;
    let compact = project.compact(Filter::default(), DEFAULT_COMPACT_TOKENS)?;
    Ok(json!({"compact": compact, "block": block.text, "files": block.files, "drift": drift}))
}

fn drift(project: &Project, _: NoArguments) -> Result<Value> {
    if !project.context().folder().exists()? {
        return Ok(Value::Null);
    }
    let report = project.drift(false)?;
    Ok(json!({
        "text": report.to_text(false),
        "fails": report.fails_check(),
        "differs": !report.drift.is_empty(),
        "isFromOtherVersion": report.has_other_inference_version,
    }))
}

fn annotation(project: &Project, module: Location) -> Result<Value> {
    Ok(json!(project.context().annotation(module.path()?.unwrap_or("."))?))
}

/// Brings the context up to date, or creates it.
fn update(project: &Project, _: NoArguments) -> Result<Value> {
    if project.context().folder().exists()? {
        project.update(&UpdateOptions::default())?;
    } else {
        project.init(InitOptions::default(), ImportSource::Nothing)?;
    }
    Ok(json!(true))
}

fn annotate(project: &Project, edit: ModuleEdit) -> Result<Value> {
    let annotation = Annotation { purpose: edit.purpose, notes: edit.notes };
    project.context().annotate_if_unchanged(
        edit.module.path()?.unwrap_or("."),
        &annotation,
        &edit.seen,
    )
}
