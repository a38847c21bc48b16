//! Keeping `.context/` up to date, with the team's memories that lie in it.

use super::facade::Project;
use crate::base::error::Result;
use crate::context::mend::Mended;
use crate::context::merge::drift::{Change, DriftReport};
use crate::context::store::staging;
use crate::context::update::{UpdateOptions, Updated};
use crate::memory::conflicts::{self, Conflict};
use crate::memory::prompts;

impl Project {
    /// Merges a new inference into `.context/`, keeping every manual edit, and resolves the conflicts
    /// that a git merge left there. It writes nothing if the context still matches the code.
    pub fn update(&self, options: &UpdateOptions) -> Result<Updated> {
        let (context, memories) = (self.context(), || prompts::team_section(&self.checkout));
        let conflicts = conflicts::find(&self.checkout);
        if !conflicts.is_empty() && !options.dry_run {
            // If the rest is refused, nothing is to have been written.
            context.update(&UpdateOptions { dry_run: true, ..*options }, &String::new)?;
            self.resolve_memories(&conflicts, options.staged)?;
        }
        let mut updated = context.update(options, &memories)?;
        for conflict in &conflicts {
            updated.add_conflict(conflict.name(), conflict.can_be_resolved());
        }
        updated.remark_on_conflicts(options.dry_run);
        Ok(updated)
    }

    /// Compares the context with the code in the working tree.
    pub(crate) fn drift(&self, strict: bool) -> Result<DriftReport> {
        self.context().diff(strict).map(|report| self.with_conflicted_memories(report))
    }

    /// Compares the staged context with the staged code. Returns `None` if no context is staged.
    pub(crate) fn staged_drift(&self, strict: bool) -> Result<Option<DriftReport>> {
        Ok(self.context().diff_staged(strict)?.map(|report| self.with_conflicted_memories(report)))
    }

    /// Updates and stages the context for the commit that is under way. Returns `None` if it was
    /// up to date.
    pub(crate) fn mend_for_commit(&self) -> Result<Option<Mended>> {
        let conflicts = conflicts::find(&self.checkout);
        if !conflicts.is_empty() {
            self.resolve_memories(&conflicts, true)?;
        }
        let mut mended = self.context().mend(&|| prompts::team_section(&self.checkout))?;
        for conflict in conflicts.iter().filter(|conflict| conflict.can_be_resolved()) {
            mended.get_or_insert_default().written.push(conflict.name());
        }
        Ok(mended)
    }

    fn resolve_memories(&self, conflicts: &[Conflict], stages_them: bool) -> Result<()> {
        conflicts::resolve(&self.checkout, conflicts)?;
        let resolved =
            conflicts.iter().filter(|conflict| stages_them && conflict.can_be_resolved());
        staging::stage_files(
            &self.context().folder(),
            &Vec::from_iter(resolved.map(Conflict::name)),
        )
    }

    fn with_conflicted_memories(&self, mut report: DriftReport) -> DriftReport {
        let conflicts = conflicts::find(&self.checkout);
        report.drift.extend(conflicts.iter().map(|conflict| Change::conflict(&conflict.name())));
        report
    }
}
