//! The context as it is beside the context as it should be: their drift, and the writes between them.

use serde_json::json;

use super::format::{Doc, Inference, now};
use super::import::Imported;
use super::merge::drift::{self, CONFLICT_FIELD, Change, ChangeKind, DriftReport, Significance};
use super::merge::map_fields::is_lean;
use super::merge::{lean, minimal};
use super::plan::{ManualEdits, Plan};
use super::store::ContextFolder;
use super::store::blocks::{self, Block, Source};
use super::store::stored::Stored;
use super::store::transaction::Write;
use crate::base::error::Result;

/// How the new context is worked out. The default is a plain update.
#[derive(Clone, Copy, Default)]
pub(super) struct Mode<'a> {
    pub(super) manual_edits: ManualEdits,
    /// Whether the context is to be lean. With `None`, it stays as it is.
    pub(super) lean: Option<bool>,
    /// Whether to change only the lines that the drift concerns.
    pub(super) is_minimal: bool,
    pub(super) is_strict: bool,
    pub(super) is_init: bool,
    pub(super) imported: Option<&'a Imported>,
    /// An agent's file that is to get a marked block.
    pub(super) new_block_file: Option<&'static str>,
}

pub(super) struct Comparison {
    pub(super) stored: Stored,
    pub(super) blocks: Vec<Block>,
    pub(super) plan: Plan,
    /// The drift of the documents, without that of the blocks.
    drift: Vec<Change>,
    /// Whether the documents are to be written. Otherwise the blocks show the stored ones.
    writes_docs: bool,
}

impl Comparison {
    /// Loads the context, whose lock the caller holds.
    pub(super) fn load(
        folder: &ContextFolder,
        inference: Inference,
        mode: Mode<'_>,
    ) -> Result<Self> {
        let stored = Stored::load(folder)?;
        let blocks = blocks::find_including(folder, mode.new_block_file)?;
        Self::new(folder, stored, blocks, inference, mode)
    }

    pub(super) fn new(
        folder: &ContextFolder,
        stored: Stored,
        blocks: Vec<Block>,
        inference: Inference,
        mode: Mode<'_>,
    ) -> Result<Self> {
        let map = stored.docs.get(&Doc::Map);
        let changes_layout = mode.lean.is_some_and(|lean| lean != map.is_some_and(is_lean));
        let rewrites_all =
            mode.is_init || changes_layout || mode.manual_edits == ManualEdits::Discard;
        let is_minimal = mode.is_minimal && !mode.is_strict && !rewrites_all;
        let minimal = if is_minimal { minimal_plan(folder, &stored, &inference)? } else { None };
        let has_lagging_counts = !is_minimal && map.is_some_and(minimal::has_lagging_counts);
        let mut plan = match minimal {
            Some(plan) => plan,
            None => full_plan(folder, &stored, inference, mode)?,
        };

        let mut drift = document_drift(&stored, &plan, mode.is_strict);
        if changes_layout {
            // The lists that come or go would drown the real drift.
            drift.retain(|change| !is_changed_by_layout(change));
        }
        if !is_minimal {
            refresh_timestamp(&mut plan, &stored, &drift);
        }
        let writes_docs = !drift.is_empty() || rewrites_all || has_lagging_counts;
        let mut comparison = Self { stored, blocks, plan, drift, writes_docs };
        // A new base has to match the documents, so they are written with it even without drift.
        comparison.writes_docs |= comparison.needs_new_base();
        Ok(comparison)
    }

    /// Returns the writes of the documents that need it, and of the blocks that are out of date.
    pub(super) fn writes(&self) -> Result<Vec<Write>> {
        let Self { stored, plan, .. } = self;
        let mut writes = Vec::new();
        if self.writes_docs {
            writes.extend(stored.writes(&plan.docs, Some(&plan.base)));
        }
        writes.extend(stored.changelog_resolution());
        writes.extend(blocks::writes(&self.blocks, self.source(self.writes_docs), &plan.memories)?);
        Ok(writes)
    }

    /// Reports the drift of the documents and the blocks, as a check sees it.
    pub(super) fn report(&self) -> DriftReport {
        self.report_against(self.source(!self.drift.is_empty()))
    }

    /// Reports what [`Self::writes`] mends.
    pub(super) fn report_of_update(&self) -> DriftReport {
        self.report_against(self.source(self.writes_docs))
    }

    fn report_against(&self, source: Source<'_>) -> DriftReport {
        DriftReport {
            drift: [self.drift.clone(), blocks::drift(&self.blocks, source)].concat(),
            manual_edits: self.plan.edits.clone(),
            remarks: self.plan.remarks.clone(),
            has_other_inference_version: self.has_other_inference_version(),
            fix_command: "lodemap update".to_owned(),
        }
    }

    fn source(&self, is_planned: bool) -> Source<'_> {
        let Plan { docs, base, .. } = &self.plan;
        if is_planned {
            return Source { docs, base: Some(base) };
        }
        Source { docs: &self.stored.docs, base: self.stored.base.as_ref().or(Some(base)) }
    }

    fn has_other_inference_version(&self) -> bool {
        let current = self.plan.base.inference_version;
        self.stored.base.as_ref().is_some_and(|base| base.inference_version != current)
    }

    pub(super) fn needs_new_base(&self) -> bool {
        self.stored.base.is_none()
            || self.plan.has_assumed_base
            || self.has_other_inference_version()
    }
}

fn full_plan(
    folder: &ContextFolder,
    stored: &Stored,
    inference: Inference,
    mode: Mode<'_>,
) -> Result<Plan> {
    let mut plan = Plan::new(folder, stored, inference, mode.manual_edits)?;
    if let Some(imported) = mode.imported {
        imported.apply(&mut plan.docs, &mut plan.base.docs);
        plan.find_edits();
    }
    if mode.lean.unwrap_or_else(|| stored.docs.get(&Doc::Map).is_some_and(is_lean)) {
        lean::prune(&mut plan.docs, &mut plan.base.docs);
    }
    Ok(plan)
}

/// Plans an update that leaves minor differences as they are, if that can mend all the drift.
fn minimal_plan(
    folder: &ContextFolder,
    stored: &Stored,
    inference: &Inference,
) -> Result<Option<Plan>> {
    let base = stored.base.as_ref().filter(|base| base.inference_version == inference.version);
    let Some(base) = base else { return Ok(None) };
    let mut limited = inference.clone();
    let significance = Significance::new(&stored.docs, &inference.index);
    minimal::undo_minor_changes(&mut limited.docs, &base.docs, &stored.docs, &significance);
    let mut plan = full_plan(folder, stored, limited, Mode::default())?;
    plan.base.seen_edits.clone_from(&base.seen_edits);
    let result = Stored::of(plan.docs.clone(), plan.base.clone());
    let next_plan = full_plan(folder, &result, inference.clone(), Mode::default())?;
    Ok(document_drift(&result, &next_plan, false).is_empty().then_some(plan))
}

fn document_drift(stored: &Stored, plan: &Plan, is_strict: bool) -> Vec<Change> {
    let significance = Significance::new(&stored.docs, &plan.index);
    let mut drift: Vec<Change> =
        stored.conflicted.iter().map(|name| Change::conflict(name)).collect();
    for doc in Doc::ALL {
        let changes = drift::changes(doc, stored.docs.get(&doc), &plan.docs[&doc], &significance);
        drift.extend(changes.into_iter().filter(|change| is_strict || change.is_significant));
    }
    if is_strict {
        let is_seen = |edit: &Change| {
            stored.base.as_ref().is_some_and(|base| base.seen_edits.contains(&edit.digest()))
        };
        for edit in plan.edits.iter().filter(|edit| !edit.is_annotation() && !is_seen(edit)) {
            let reason = "edited by hand since the last update";
            drift.push(Change { kind: ChangeKind::Modified, reason, ..edit.clone() });
        }
    }
    drift
}

fn is_changed_by_layout(change: &Change) -> bool {
    let key = change.field.split('.').next().unwrap_or("");
    key != CONFLICT_FIELD
        && (change.file == Doc::Map.file_name() || lean::FILE_LISTS.contains(&key))
}

/// Sets the project's `updatedAt` if one of the four descriptive documents has drifted. The map
/// does not count: a timestamp that changed with it would conflict in every merge.
fn refresh_timestamp(plan: &mut Plan, stored: &Stored, drift: &[Change]) {
    let has_drifted = |doc: Doc| {
        let mut changes = drift.iter().filter(|change| change.field != CONFLICT_FIELD);
        stored.docs.contains_key(&doc) && changes.any(|change| change.file == doc.file_name())
    };
    let descriptive_docs = [Doc::Project, Doc::Stack, Doc::Architecture, Doc::Constraints];
    if descriptive_docs.into_iter().any(has_drifted)
        && let Some(project) = plan.docs.get_mut(&Doc::Project)
        && let Some(updated_at) = project.get_mut("updatedAt")
    {
        *updated_at = json!(now());
    }
}
