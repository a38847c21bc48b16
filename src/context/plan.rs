//! Working out what the context should be, by merging the files on disk with a new inference.
//! Nothing is written here.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::format::{
    Doc, Docs, HEADER_KEYS, Inference, MemoryList, clone_entries, decisions, items_mut, now,
};
use super::merge::drift::{self, Change};
use super::merge::follow_moves::NewPaths;
use super::merge::map_fields::{LEAN_KEY, RETIRED_KEY, editable_tables};
use super::merge::map_merge::merge_map;
use super::merge::three_way::{Merged, merge};
use super::merge::{follow_moves, sparse};
use super::store::base::Base;
use super::store::stored::Stored;
use super::store::{ContextFolder, adopt};
use crate::base::error::Result;
use crate::base::fs::RelPathBuf;
use crate::base::text::json::{entries, items};
use crate::base::text::sorted_set;
use crate::git::Git;
use crate::index::Index;

/// What an update does with manual edits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum ManualEdits {
    #[default]
    Keep,
    /// Discards all but the decisions, the notes and the values that are set only once.
    Discard,
}

/// The context as an update would leave it.
pub(super) struct Plan {
    pub(super) docs: Docs,
    /// The base for the next update.
    pub(super) base: Base,
    /// The manual edits in `docs`.
    pub(super) edits: Vec<Change>,
    /// Whether some document had no base, so that its differences were only assumed to be manual.
    pub(super) has_assumed_base: bool,
    /// Tells the user what happened to things that people wrote.
    pub(super) remarks: Vec<String>,
    pub(super) memories: MemoryList,
    /// The files that the plan describes.
    pub(super) index: Arc<Index>,
}

impl Plan {
    /// Merges `inference` into the `stored` context.
    pub(super) fn new(
        folder: &ContextFolder,
        stored: &Stored,
        inference: Inference,
        manual_edits: ManualEdits,
    ) -> Result<Self> {
        let _stage = tracing::debug_span!("merge context").entered();
        let Inference { version, docs: mut fresh, index, memories } = inference;
        let discards_edits = manual_edits == ManualEdits::Discard;
        let stripped = discards_edits.then(|| strip_manual_edits(&stored.docs, &fresh));
        let disk = stripped.as_ref().unwrap_or(&stored.docs);

        let mut base = stored.base.as_ref().map_or_else(Docs::new, |base| base.docs.clone());
        base.retain(|doc, _| disk.contains_key(doc));
        let prelude_state =
            if stored.base.is_none() { adopt::read_prelude_state(folder)? } else { None };
        let lacked_base =
            adopt::assume_missing_bases(&mut base, &stored.docs, &fresh, prelude_state.as_ref());

        let hidden_files = files_outside_sparse_checkout(&folder.root);
        let file_counts = FileCounts::collect(&fresh, &stored.docs, &hidden_files);
        for docs in [&mut fresh, &mut base] {
            if let Some(architecture) = docs.get_mut(&Doc::Architecture) {
                remove_file_counts(architecture);
            }
        }
        if !hidden_files.is_empty() {
            sparse::complete(&mut fresh, &base, &stored.docs, &hidden_files);
        }
        keep_last_project_name(&mut fresh, &base);
        if discards_edits {
            base.clear();
        }

        let mut plan = Self {
            docs: Docs::new(),
            base: Base { inference_version: version, ..Base::default() },
            edits: Vec::new(),
            has_assumed_base: lacked_base && !discards_edits,
            remarks: Vec::new(),
            memories,
            index,
        };
        plan.merge_documents(base, disk, fresh);
        if let Some(architecture) = plan.docs.get_mut(&Doc::Architecture) {
            file_counts.insert_into(architecture);
        }
        if (discards_edits || !disk.contains_key(&Doc::Project))
            && let Some(project) = plan.docs.get_mut(&Doc::Project)
        {
            *project = with_name_and_timestamps(project, &folder.root);
        }
        plan.find_edits();
        Ok(plan)
    }

    /// Merges the map first, because that finds the moves which the other documents follow.
    fn merge_documents(&mut self, mut base: Docs, disk: &Docs, mut fresh: Docs) {
        let map = merge_map(
            base.get(&Doc::Map).unwrap_or(&Value::Null),
            disk.get(&Doc::Map).unwrap_or(&Doc::Map.blank()),
            fresh.remove(&Doc::Map).unwrap_or(Value::Null),
            &self.index,
        );
        let today = NewPaths::new(&map.moves, &self.index);
        self.docs.insert(Doc::Map, map.map);
        self.base.docs.insert(Doc::Map, map.base);
        self.remarks.extend(map.remarks);

        for (doc, fresh) in fresh {
            let merged = merge_document(doc, base.remove(&doc), disk.get(&doc), &fresh, &today);
            if let Some(mut value) = merged.value {
                if doc == Doc::Constraints {
                    self.remarks.extend(follow_moves::in_constraints(&mut value, &today));
                }
                self.docs.insert(doc, value);
            }
            if let Some(base) = merged.base {
                self.base.docs.insert(doc, base);
            }
        }

        let mut decisions =
            disk.get(&Doc::Decisions).cloned().unwrap_or_else(decisions::empty_document);
        self.remarks.extend(follow_moves::in_decisions(&mut decisions, &today));
        self.docs.insert(Doc::Decisions, decisions);
    }

    /// Lists the manual edits anew. This must be called after any change to `docs` or `base`.
    pub(super) fn find_edits(&mut self) {
        self.edits.clear();
        for (&doc, base) in &self.base.docs {
            if let Some(document) = self.docs.get(&doc) {
                let comparable = comparable_with_base(doc, document, base);
                self.edits.extend(drift::manual_edits(doc, base, &comparable));
            }
        }
        let digests = self.edits.iter().filter(|edit| !edit.is_annotation()).map(Change::digest);
        self.base.seen_edits = sorted_set(digests.collect());
    }
}

fn merge_document(
    doc: Doc,
    mut base: Option<Value>,
    disk: Option<&Value>,
    fresh: &Value,
    today: &NewPaths<'_>,
) -> Merged {
    let mut disk = disk.cloned().unwrap_or_else(|| doc.blank());
    if doc == Doc::Architecture {
        remove_file_counts(&mut disk);
        if let Some(base) = &mut base {
            follow_moves::in_architecture(base, &mut disk, fresh, today);
        }
    }
    merge(base.as_ref(), Some(&disk), Some(fresh))
}

/// Returns `document` without the values that are neither in the base nor manual edits.
fn comparable_with_base(doc: Doc, document: &Value, base: &Value) -> Value {
    if doc == Doc::Map {
        return editable_tables(document);
    }
    // A name that no manifest gives was taken from the project's folder.
    let is_fallback_name =
        |key: &str| doc == Doc::Project && key == "name" && base.get(key).is_none();
    let mut comparable =
        clone_entries(document, |key| !HEADER_KEYS.contains(&key) && !is_fallback_name(key)).into();
    remove_file_counts(&mut comparable);
    comparable
}

fn files_outside_sparse_checkout(root: &Path) -> Vec<RelPathBuf> {
    let Some(git) = Git::open(root) else { return Vec::new() };
    git.outside_sparse_checkout().into_iter().map(RelPathBuf::new).collect()
}

/// Keeps the previously inferred name while no manifest gives one, since a project needs a name.
fn keep_last_project_name(fresh: &mut Docs, base: &Docs) {
    if let Some(last_name) = base.get(&Doc::Project).and_then(|project| project.get("name"))
        && let Some(Value::Object(project)) = fresh.get_mut(&Doc::Project)
    {
        project.entry("name").or_insert_with(|| last_name.clone());
    }
}

/// Reduces the stored documents to what [`ManualEdits::Discard`] keeps.
fn strip_manual_edits(stored: &Docs, fresh: &Docs) -> Docs {
    let mut stripped = Docs::new();
    for (&doc, document) in stored {
        let mut kept = doc.blank();
        match doc {
            Doc::Decisions => kept = document.clone(),
            Doc::Project => {
                for key in ["createdAt", "updatedAt", "name"] {
                    if let Some(value) = document.get(key)
                        && fresh[&doc].get(key).is_none()
                    {
                        kept[key] = value.clone();
                    }
                }
            }
            Doc::Map => {
                kept[LEAN_KEY] = document[LEAN_KEY].clone();
                kept["modules"] = items(&document["modules"]).map(strip_module).collect();
                kept[RETIRED_KEY] = items(&document[RETIRED_KEY]).cloned().collect();
            }
            Doc::Stack | Doc::Architecture | Doc::Constraints => {}
        }
        stripped.insert(doc, kept);
    }
    stripped
}

/// Keeps a module's notes, and the facts about its files by which a move is recognized.
fn strip_module(module: &Value) -> Value {
    let mut module =
        clone_entries(module, |key| matches!(key, "path" | "notes" | "truncated" | "files")).into();
    for file in items_mut(&mut module, "files") {
        *file =
            clone_entries(file, |key| matches!(key, "file" | "lines" | "exports" | "notes")).into();
    }
    module
}

/// Gives a new project.json the values that are set only once, unless it has them: the name of the
/// project's folder, and the current time. The name comes first and the timestamps last.
fn with_name_and_timestamps(project: &Value, root: &Path) -> Value {
    let mut complete = Doc::Project.blank();
    complete["name"] = json!(root.file_name().map_or("project".into(), OsStr::to_string_lossy));
    let (timestamps, facts): (Vec<_>, Vec<_>) =
        entries(project).partition(|(key, _)| key.ends_with("atedAt"));
    let now = json!(now());
    let default_timestamps = [("createdAt", &now), ("updatedAt", &now)];
    for (key, value) in facts.into_iter().chain(default_timestamps).chain(timestamps) {
        complete[key] = value.clone();
    }
    complete
}

/// The `fileCount` of each directory in architecture.json, by path. Counts are always recomputed,
/// so they are removed before the merge and inserted again after it.
struct FileCounts(BTreeMap<String, Value>);

impl FileCounts {
    /// Takes the new counts, but prefers the stored one for a directory that is partly hidden.
    fn collect(fresh: &Docs, disk: &Docs, hidden_files: &[RelPathBuf]) -> Self {
        let partly_hidden: HashSet<&str> = hidden_files
            .iter()
            .flat_map(|file| file.ancestors())
            .map(|path| path.as_str())
            .collect();
        let mut counts: BTreeMap<String, Value> =
            file_counts_in(disk).map(|(path, count)| (path.to_owned(), count.clone())).collect();
        for (path, count) in file_counts_in(fresh) {
            if !partly_hidden.contains(path) || !counts.contains_key(path) {
                counts.insert(path.to_owned(), count.clone());
            }
        }
        Self(counts)
    }

    /// Inserts each count as the second field of its directory.
    fn insert_into(&self, architecture: &mut Value) {
        for directory in items_mut(architecture, "directories").filter_map(Value::as_object_mut) {
            if let Some(count) = directory.get("path").and_then(|path| self.0.get(path.as_str()?)) {
                directory.shift_insert(1, "fileCount".to_owned(), count.clone());
            }
        }
    }
}

fn file_counts_in(docs: &Docs) -> impl Iterator<Item = (&str, &Value)> {
    let architecture = docs.get(&Doc::Architecture).unwrap_or(&Value::Null);
    items(&architecture["directories"])
        .filter_map(|directory| Some((directory["path"].as_str()?, directory.get("fileCount")?)))
}

fn remove_file_counts(architecture: &mut Value) {
    for directory in items_mut(architecture, "directories").filter_map(Value::as_object_mut) {
        directory.shift_remove("fileCount");
    }
}
