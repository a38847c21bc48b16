//! Bringing the staged context up to date from within a commit.
//!
//! The update is made to what is staged, so that an edit which the user left unstaged stays out of
//! the commit. The working files then follow.

use std::sync::Arc;

use super::comparison::{Comparison, Mode};
use super::format::Inference;
use super::merge::drift::{Change, DriftReport};
use super::store::names::BASE_FILE;
use super::store::transaction::Write;
use super::store::{ContextFolder, backups, staging};
use super::update::{self, UpdateOptions};
use crate::base::error::Result;
use crate::base::text::{budget, prose};
use crate::git::Staged;

const MAX_NAMED_CAUSES: usize = 3;

/// What was changed for a commit.
#[derive(Default)]
pub(crate) struct Mended {
    pub(crate) report: DriftReport,
    pub(crate) written: Vec<String>,
}

impl Mended {
    /// Says in one line which files were written, and why.
    pub(crate) fn summary(&self) -> String {
        let written = self.written.iter().filter(|name| *name != BASE_FILE);
        let mut line =
            format!("updated and staged {}", Vec::from_iter(written.cloned()).join(", "));
        let mut causes = self.report.remarks.clone();
        causes.extend(
            self.report.drift.iter().filter(|change| change.field != "block").map(Change::brief),
        );
        if !causes.is_empty() {
            line += &format!(": {}", budget::list(&causes, MAX_NAMED_CAUSES));
        }
        prose::one_line(&line)
    }
}

/// Stages a minimal update, and returns its writes with it. Returns `None` if none is needed.
pub(super) fn in_index(
    folder: &ContextFolder,
    staged: &Arc<Staged>,
    inference: Inference,
) -> Result<Option<(Mended, Vec<Write>)>> {
    let as_staged = folder.as_staged(staged);
    let _lock = as_staged.lock_for_reading()?;
    let mode = Mode { is_minimal: true, ..Mode::default() };
    let comparison = Comparison::load(&as_staged, inference, mode)?;
    let writes = comparison.writes()?;
    // An upgrade of lodemap would rewrite much, which is no part of whatever is being committed.
    if writes.is_empty() || (comparison.needs_new_base() && !comparison.report().fails_check()) {
        return Ok(None);
    }
    staging::stage_writes(folder, staged, &writes)?;
    if let Some(later) = staged.index_after_commit()?.map(Arc::new)
        && applies_to(&folder.as_staged(&later), &writes)?
    {
        staging::stage_writes(folder, &later, &writes)?;
    }
    let written = writes.iter().map(|write| write.name.clone()).collect();
    Ok(Some((Mended { report: comparison.report_of_update(), written }, writes)))
}

/// Makes the working files follow the `writes` that were staged. Where they have unstaged changes,
/// they get an update of their own, unless they already match the working tree.
pub(super) fn in_working_tree(
    folder: &ContextFolder,
    writes: &[Write],
    staged_inference: Inference,
    infer_working_tree: impl FnOnce() -> Inference,
) -> Result<()> {
    {
        let _lock = folder.lock()?;
        if applies_to(folder, writes)? {
            return backups::commit_with_backup(folder, writes).map(drop);
        }
    }
    if !update::diff(folder, infer_working_tree, false)?.drift.is_empty() {
        let options = UpdateOptions { staged: true, ..UpdateOptions::default() };
        update::update(folder, staged_inference, &options)?;
    }
    Ok(())
}

/// Tells whether every file is as `writes` expect it. Applying only some would part the documents
/// from their base.
fn applies_to(folder: &ContextFolder, writes: &[Write]) -> Result<bool> {
    for write in writes {
        if folder.read(&write.name)? != write.old {
            return Ok(false);
        }
    }
    Ok(true)
}
