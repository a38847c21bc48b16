//! Comparing the context with the code, and bringing it up to date.

use serde::Serialize;
use serde_json::{Value, json};

use super::comparison::{Comparison, Mode};
use super::format::{Doc, Inference, redact_document};
use super::import::Imported;
use super::merge::drift::{CONFLICT_FIELD, Change, DriftReport};
use super::plan::{ManualEdits, Plan};
use super::store::blocks::{self, AGENT_FILES, Block};
use super::store::stored::Stored;
use super::store::{ContextFolder, backups};
use crate::base::error::{Error, Remedy, Result};
use crate::base::parallel;
use crate::base::text::json::items;

/// The options of an update. Start from `default()` and set the ones that you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpdateOptions {
    /// Regenerate the context, discarding manual edits except decisions, notes and the changelog.
    pub force: bool,
    /// Also count changes to tests, development dependencies, counts and minor versions, and new
    /// manual edits, as drift.
    pub strict: bool,
    /// Find what would change, and write nothing.
    pub dry_run: bool,
    /// Describe the code as it is staged in git, and stage the result. Only the lines that the
    /// drift concerns are changed.
    pub staged: bool,
    /// With `true`, leave the lists of files out of the context from now on, and with `false`, put
    /// them back.
    pub lean: Option<bool>,
}

/// What an update did.
#[non_exhaustive]
pub struct Updated {
    /// The files that were written or, in a dry run, would be.
    pub written: Vec<String>,
    /// The name of the backup that was taken first.
    pub backup: Option<String>,
    /// The files that still have merge conflicts, which a person has to resolve.
    pub unresolved: Vec<String>,
    /// The files whose blocks were looked at.
    block_files: Vec<&'static str>,
    pub(crate) report: DriftReport,
    /// Whether values were kept as manual without a base to prove it. The user should review them.
    pub(crate) has_assumed_base: bool,
}

/// What a project's context contains, and whether it is up to date.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Status {
    pub(crate) context_dir: String,
    /// Those of the six documents' files that exist.
    pub(crate) files: Vec<&'static str>,
    /// The project's name and description.
    pub(crate) project: Option<Value>,
    pub(crate) current: bool,
    /// The number of changes that an update would make.
    pub(crate) drift: usize,
    pub(crate) manual_edits: usize,
    pub(crate) decisions: usize,
    /// The agents' files that have a marked block.
    pub(crate) blocks: Vec<&'static str>,
    /// Why the context could not be compared with the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) problem: Option<String>,
}

/// How to write a first context.
#[derive(Clone, Copy, Default)]
pub(crate) struct InitOptions {
    /// Whether to regenerate an existing one.
    pub(crate) force: bool,
    pub(crate) lean: bool,
}

/// Writes a first context. An existing one is an error, unless it is to be regenerated or made lean,
/// or there is something to import into it.
pub(super) fn init(
    folder: &ContextFolder,
    inference: Inference,
    InitOptions { force, lean }: InitOptions,
    imported: Option<&Imported>,
) -> Result<Updated> {
    if folder.exists()? && !force && !lean && imported.is_none() {
        return Err(Error::precondition(format!("{} already exists", folder.label()))
            .with_hint("`lodemap update` brings it up to date and keeps your edits")
            .with_remedy(Remedy::RegenerateContext));
    }
    folder.require_checked_out()?;
    let _lock = folder.create_and_lock()?;
    let options = UpdateOptions { force, lean: lean.then_some(true), ..UpdateOptions::default() };
    write(folder, inference, Mode { is_init: true, imported, ..options.mode() }, false)
}

pub(super) fn update(
    folder: &ContextFolder,
    inference: Inference,
    options: &UpdateOptions,
) -> Result<Updated> {
    let _lock = folder.lock()?;
    write(folder, inference, options.mode(), options.dry_run)
}

/// Adds a marked block to `agent_file`. It updates the context too, so that the block is accurate.
pub(super) fn add_block(
    folder: &ContextFolder,
    inference: Inference,
    agent_file: &'static str,
) -> Result<Updated> {
    let _lock = folder.lock()?;
    write(folder, inference, Mode { new_block_file: Some(agent_file), ..Mode::default() }, false)
}

/// Reports what an update would change.
pub(super) fn diff(
    folder: &ContextFolder,
    infer: impl FnOnce() -> Inference,
    is_strict: bool,
) -> Result<DriftReport> {
    let load = || -> Result<(Stored, Vec<Block>)> {
        let _lock = folder.lock_for_reading()?;
        Ok((Stored::load(folder)?, blocks::find(folder)?))
    };
    // Loading a large map takes as long as the inference, so the two run in parallel.
    let (inference, loaded) = parallel::join(infer, load);
    let (stored, blocks) = loaded?;
    let mode = Mode { is_strict, ..Mode::default() };
    let comparison = Comparison::new(folder, stored, blocks, inference, mode)?;
    let report = comparison.report();
    // The answer need not wait for two large maps to be freed.
    rayon::spawn(move || drop(comparison));
    Ok(report)
}

/// Returns the context as an update would leave it, but never lean. This also works before `init`.
pub(super) fn current(folder: &ContextFolder, inference: Inference) -> Result<Plan> {
    if !folder.exists()? {
        return Plan::new(folder, &Stored::default(), inference, ManualEdits::Keep);
    }
    let _lock = folder.lock()?;
    Plan::new(folder, &Stored::load(folder)?, inference, ManualEdits::Keep)
}

pub(super) fn status(folder: &ContextFolder, infer: impl FnOnce() -> Inference) -> Result<Status> {
    let mut status =
        Status { context_dir: folder.path().display().to_string(), ..Status::default() };
    if !folder.exists()? {
        return Ok(status);
    }
    status.files =
        Doc::ALL.into_iter().map(Doc::file_name).filter(|name| folder.has(name)).collect();
    let inference = infer();
    let _lock = folder.lock()?;
    let comparison = match Comparison::load(folder, inference, Mode::default()) {
        Ok(comparison) => comparison,
        Err(error) => return Ok(Status { problem: Some(error.to_string()), ..status }),
    };
    let Comparison { stored, blocks, plan, .. } = &comparison;
    status.drift = comparison.report().drift.len();
    status.current = status.drift == 0;
    status.manual_edits = plan.edits.len();
    if let Some(project) = stored.docs.get(&Doc::Project) {
        let mut shown = json!({"name": project["name"], "description": project["description"]});
        redact_document(&mut shown);
        status.project = Some(shown);
    }
    status.decisions = items(&plan.docs[&Doc::Decisions]["decisions"]).count();
    status.blocks = blocks.iter().map(|block| block.file_name).collect();
    Ok(status)
}

impl UpdateOptions {
    fn mode(&self) -> Mode<'static> {
        Mode {
            manual_edits: if self.force { ManualEdits::Discard } else { ManualEdits::Keep },
            lean: self.lean,
            is_minimal: self.staged,
            is_strict: self.strict,
            ..Mode::default()
        }
    }
}

fn write(
    folder: &ContextFolder,
    inference: Inference,
    mode: Mode<'_>,
    is_dry_run: bool,
) -> Result<Updated> {
    let comparison = Comparison::load(folder, inference, mode)?;
    let mut writes = comparison.writes()?;
    writes.extend(comparison.stored.changelog_creation().filter(|_| mode.is_init));
    // The blocks are named last, as what follows from the rest.
    writes.sort_by_key(|write| AGENT_FILES.contains(&write.name.as_str()));

    let mut backup = None;
    if !is_dry_run {
        if writes.is_empty() {
            folder.remove_abandoned_drafts();
        } else {
            backup = backups::commit_with_backup(folder, &writes)?;
        }
    }
    let (unresolved, clean): (Vec<&Block>, Vec<&Block>) =
        comparison.blocks.iter().partition(|block| block.has_other_conflicts);
    Ok(Updated {
        written: writes.into_iter().map(|write| write.name).collect(),
        backup,
        unresolved: unresolved.iter().map(|block| block.file_name.to_owned()).collect(),
        block_files: clean.iter().map(|block| block.file_name).collect(),
        report: comparison.report_of_update(),
        has_assumed_base: comparison.plan.has_assumed_base,
    })
}

impl Updated {
    /// Adds a file of the context folder that someone else found in conflict, and perhaps resolved.
    pub(crate) fn add_conflict(&mut self, name: String, is_resolved: bool) {
        self.report.drift.push(Change::conflict(&name));
        if is_resolved { &mut self.written } else { &mut self.unresolved }.push(name);
    }

    /// Adds the remarks that say what became of the merge conflicts, if there were any.
    pub(crate) fn remark_on_conflicts(&mut self, is_dry_run: bool) {
        let DriftReport { drift, remarks, .. } = &mut self.report;
        let is_resolved = |change: &Change| {
            change.field == CONFLICT_FIELD && !self.unresolved.contains(&change.file)
        };
        if !is_dry_run && drift.iter().any(is_resolved) {
            let names: String = self.block_files.iter().map(|name| format!(" {name}")).collect();
            remarks.push(if self.unresolved.is_empty() {
                format!("the conflicts are resolved; `git add .context{names}` tells git so")
            } else {
                "only some of the conflicts could be resolved".to_owned()
            });
        }
        for name in &self.unresolved {
            remarks.push(format!(
                "{name} still has a merge conflict in text that a person wrote; resolve it by hand"
            ));
        }
    }
}
