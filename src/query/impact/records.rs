//! Collecting what people have recorded about the changed files.

use foldhash::HashSet;

use super::answer::{CalleeMemory, ChangedDefinition, Impact, ModuleNotes, RecordedDecision};
use super::changes::Targets;
use super::followed::Followed;
use crate::base::fs::RelPathBuf;
use crate::context::knowledge::{Knowledge, Record, RecordKind};
use crate::context::record_files::RecordFiles;
use crate::index::Index;
use crate::memory::{AnchorResolver, AttachedMemories, Freshness, Memory, MemoryStore};
use crate::query::symbols::calls::{self, Call};
use crate::query::symbols::codebase::Codebase;
use crate::query::symbols::definition::Definition;
use crate::scan::FileId;

/// Adds the decisions, constraints and notes that concern the `changed` files to `impact`.
pub(super) fn add_records(
    impact: &mut Impact,
    index: &Index,
    knowledge: &Knowledge,
    changed: &[RelPathBuf],
) {
    let recorded = RecordFiles::new(index, knowledge);
    let ids: HashSet<FileId> = changed.iter().filter_map(|path| index.id(path)).collect();
    // A file that was deleted, or is not searchable, is known by its path alone.
    let without_id: Vec<&RelPathBuf> =
        changed.iter().filter(|path| index.id(path).is_none()).collect();
    let records_of = |kind: RecordKind| {
        let mut records: Vec<&Record> = Vec::new();
        for (record, files) in &recorded.records {
            if record.kind == kind && files.iter().any(|file| ids.contains(file)) {
                records.push(record);
            }
        }
        let found: HashSet<*const Record> =
            records.iter().copied().map(std::ptr::from_ref).collect();
        for record in &knowledge.records {
            if record.kind == kind
                && !found.contains(&std::ptr::from_ref(record))
                && without_id.iter().any(|path| record.refers_to(path))
            {
                records.push(record);
            }
        }
        records
    };

    for decision in records_of(RecordKind::Decision) {
        let id = decision.id.clone().unwrap_or_default();
        impact.decisions.push(RecordedDecision { id, title: decision.headline.clone() });
    }
    for constraint in records_of(RecordKind::Constraint) {
        impact.constraints.push(constraint.headline.clone());
    }
    for note in records_of(RecordKind::Note) {
        let module = note.paths.concat();
        impact.notes.push(ModuleNotes { module, notes: note.headline.clone() });
    }
}

/// Adds the active memories that are attached to the change, stale ones first, and then those that
/// are attached to what the changed definitions call.
pub(super) fn add_memories(
    impact: &mut Impact,
    code: &Codebase<'_>,
    store: &MemoryStore,
    targets: &Targets,
    followed: &[Followed<'_>],
) {
    let resolver = AnchorResolver::new(code.index);
    let attached = AttachedMemories::new(&resolver, store);
    if attached.attachments.is_empty() {
        return;
    }
    let attached_to = |definition: &Definition| {
        attached.for_path(code.path(definition.file()), Some(&definition.qualified_name()))
    };
    let whole =
        targets.paths.iter().filter(|path| targets.partial_paths.binary_search(path).is_err());
    let paths: Vec<&str> = whole.map(|path| path.as_str()).collect();
    let mut own: Vec<_> = attached.for_files(&paths).collect();
    own.extend(targets.definitions.iter().flat_map(attached_to));
    let mut shown: HashSet<&str> = own.iter().map(|found| found.entry.memory.id.as_str()).collect();
    impact.memories = attached.top_memories(own, usize::MAX, |_| 0.0).0;
    impact.memories.sort_by_key(|memory| memory.freshness == Freshness::Current);

    let callers = followed.iter().filter_map(|followed| followed.definition.as_ref());
    let mut calls: Vec<Call> = callers.flat_map(|caller| calls::made_by(code, caller)).collect();
    calls.sort_by_key(|call| call.certainty);
    let mut seen = HashSet::default();
    calls.retain(|call| seen.insert(call.callee.place));
    for Call { callee, certainty, .. } in calls {
        let mut attachments = attached_to(&callee);
        // A memory about a whole folder says nothing about this call.
        attachments.retain(|found| {
            found.path == code.path(callee.file()).as_str() && shown.insert(&found.entry.memory.id)
        });
        let (memories, _) = attached.top_memories(attachments, usize::MAX, |_| 0.0);
        if !memories.is_empty() {
            let callee = callee.qualified_name();
            impact.callee_memories.push(CalleeMemory { callee, certainty, memories });
        }
    }
}

/// Tells whether `memory` is stale in what was `edited`, and not only in its file's other definitions.
pub(crate) fn is_stale_in(memory: &Memory, edited: &[ChangedDefinition]) -> bool {
    let was_edited = |symbol: &String| {
        let members = format!("{symbol}.");
        edited.iter().any(|it| it.name == *symbol || it.name.starts_with(&members))
    };
    // Without a commit to compare with, it is not known which definitions were edited.
    memory.anchors.iter().any(|anchor| {
        anchor.freshness != Freshness::Current
            && (edited.is_empty() || anchor.symbol.as_ref().is_none_or(was_edited))
    })
}
