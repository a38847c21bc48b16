//! Fitting the context into a budget by dropping its least useful parts, rather than cutting it off.
//!
//! Each part gets a priority, and the parts with the highest ones are kept.

use std::cmp::Reverse;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::select::file_weight;
use crate::base::text::json::{entries, items};
use crate::context::format::decisions::is_in_force;
use crate::context::format::{Doc, Docs, is_dependency_table, is_empty};

/// However old a decision in force is, it outranks everything but the essentials and the notes.
const MIN_DECISION_PRIORITY: f32 = 500.0;
/// A decision that is no longer in force is only history.
const PAST_DECISION_PRIORITY: f32 = 20.0;
const MODULE_WITH_NOTES_PRIORITY: f32 = 600.0;
const BEST_MODULE_PRIORITY: f32 = 82.0;
/// This is for a module that holds only tests or examples.
const WEIGHTLESS_MODULE_PRIORITY: f32 = 20.0;
/// A module's priority falls by this much times the logarithm of its rank.
const MODULE_RANK_STEP: f32 = 8.0;
const FILE_RANK_STEP: f32 = 5.0;
/// A module with a purpose says something without any file, so its files rank this much lower.
const FILE_STEP_AFTER_PURPOSE: f32 = 6.0;

/// The priority of a field, or of its first item, and how much lower that of each further item is.
#[derive(Clone, Copy)]
struct Priority {
    first: f32,
    step: f32,
}

fn field_priority(doc: Doc, field: &str) -> Priority {
    let (first, step) = match (doc, field) {
        (Doc::Project, "name") => (1000.0, 0.0),
        (Doc::Project, "description" | "goals" | "constraints") => (700.0, 0.1),
        (Doc::Project, _) => (35.0, 1.0),

        (Doc::Constraints, "mustNotUse" | "mustUse") => (900.0, 0.1),
        (Doc::Constraints, "security" | "preferences") => (850.0, 0.1),
        (Doc::Constraints, "documentation" | "fileOrganization") => (690.0, 0.1),
        (Doc::Constraints, _) => (720.0, 0.1),

        // Beyond the newest ten or so, decisions rank below the description of the project.
        (Doc::Decisions, "decisions") => (800.0, 10.0),
        (Doc::Decisions, _) => (35.0, 1.0),

        (Doc::Stack, "language" | "commands") => (700.0, 0.0),
        (Doc::Stack, "languages" | "runtime" | "packageManager") => (90.0, 2.0),
        (Doc::Stack, "frameworks" | "testingFrameworks" | "database" | "orm") => (90.0, 2.0),
        (Doc::Stack, "dependencies") => (30.0, 0.5),
        (Doc::Stack, "devDependencies") => (15.0, 0.5),
        (Doc::Stack, _) => (55.0, 2.0),

        (Doc::Architecture, "type" | "dataFlow") => (90.0, 0.0),
        (Doc::Architecture, "readFirst") => (86.0, 2.0),
        (Doc::Architecture, "entryPoints") => (80.0, 8.0),
        (Doc::Architecture, "conventions" | "patterns") => (62.0, 3.0),
        (Doc::Architecture, "apiEndpoints" | "routes") => (60.0, 2.0),
        (Doc::Architecture, "directories") => (25.0, 0.5),
        (Doc::Architecture, _) => (45.0, 5.0),

        (Doc::Map, "hubs") => (85.0, 5.0),
        (Doc::Map, _) => (40.0, 1.0),
    };
    Priority { first, step }
}

/// The documents after trimming.
pub(super) struct Trimmed {
    pub(super) docs: Docs,
    /// The number of parts that were dropped.
    pub(super) omitted: usize,
}

impl Trimmed {
    pub(super) fn whole(docs: Docs) -> Self {
        Self { docs, omitted: 0 }
    }

    /// Returns a line that says how much was dropped, or nothing if nothing was.
    pub(super) fn omission_line(&self) -> String {
        match self.omitted {
            0 => String::new(),
            omitted => format!("[+{omitted} more left out to fit]\n"),
        }
    }
}

/// Something that is kept or dropped whole: a field, an item of a field, or a file of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Part<'a> {
    doc: Doc,
    field: &'a str,
    item_index: Option<usize>,
    file_index: Option<usize>,
}

impl<'a> Part<'a> {
    fn field(doc: Doc, field: &'a str) -> Self {
        Self { doc, field, item_index: None, file_index: None }
    }

    fn item(self, index: usize) -> Self {
        Self { item_index: Some(index), ..self }
    }

    fn file(self, index: usize) -> Self {
        Self { file_index: Some(index), ..self }
    }

    fn is_in_module_list(self) -> bool {
        self.doc == Doc::Map && self.field == "modules"
    }
}

struct ScoredPart<'a> {
    part: Part<'a>,
    priority: f32,
}

/// The parts of some documents, most useful first.
pub(super) struct RankedParts<'a> {
    docs: &'a Docs,
    parts: Vec<Part<'a>>,
}

impl<'a> RankedParts<'a> {
    pub(super) fn of(docs: &'a Docs) -> Self {
        let mut scored = Vec::new();
        for (&doc, document) in docs {
            for (field, value) in entries(document) {
                score_field(Part::field(doc, field), value, &mut scored);
            }
        }
        scored.sort_by(|a, b| b.priority.total_cmp(&a.priority));
        Self { docs, parts: scored.into_iter().map(|scored| scored.part).collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.parts.len()
    }

    /// Returns the documents with only their `count` most useful parts.
    pub(super) fn keep_best(&self, count: usize) -> Trimmed {
        let kept: HashSet<Part<'a>> = self.parts.iter().take(count).copied().collect();
        let mut docs = Docs::new();
        for (&doc, document) in self.docs {
            let mut fields = Map::new();
            for (field, value) in entries(document) {
                if let Some(trimmed) = trim_field(Part::field(doc, field), value, &kept) {
                    fields.insert(field.to_owned(), trimmed);
                }
            }
            if !fields.is_empty() {
                docs.insert(doc, fields.into());
            }
        }
        Trimmed { docs, omitted: self.len() - kept.len() }
    }
}

/// Returns the number of items in a field that is trimmed item by item, and 0 for any other field.
fn item_count(field: &str, value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Object(entries) if is_dependency_table(field) => entries.len(),
        _ => 0,
    }
}

fn score_field<'a>(field: Part<'a>, value: &Value, scored: &mut Vec<ScoredPart<'a>>) {
    let Priority { first, step } = field_priority(field.doc, field.field);
    let count = item_count(field.field, value);
    if count == 0 {
        scored.push(ScoredPart { part: field, priority: first });
    } else if field.is_in_module_list() {
        score_modules(field, value, scored);
    } else if field.doc == Doc::Decisions && field.field == "decisions" {
        for (index, decision) in items(value).enumerate() {
            let age = (count - 1 - index) as f32;
            let priority = if is_in_force(decision) {
                (first - step * age).max(MIN_DECISION_PRIORITY)
            } else {
                PAST_DECISION_PRIORITY
            };
            // Of two decisions with the same priority, the newer is kept.
            scored.push(ScoredPart { part: field.item(index), priority: priority - age / 1000.0 });
        }
    } else {
        for index in 0..count {
            let priority = first - step * index as f32;
            scored.push(ScoredPart { part: field.item(index), priority });
        }
    }
}

/// Scores the modules by their weight, and each module's files a little below the module.
fn score_modules<'a>(field: Part<'a>, modules: &Value, scored: &mut Vec<ScoredPart<'a>>) {
    for (rank, (index, module)) in heaviest_first(modules, module_weight).enumerate() {
        let best = if module_weight(module) == 0 {
            WEIGHTLESS_MODULE_PRIORITY
        } else {
            BEST_MODULE_PRIORITY
        };
        let by_rank = best - MODULE_RANK_STEP * (1.0 + rank as f32).ln();
        let priority =
            if module.get("notes").is_some() { MODULE_WITH_NOTES_PRIORITY } else { by_rank };
        let part = field.item(index);
        scored.push(ScoredPart { part, priority });

        let first_step =
            if module.get("purpose").is_some() { FILE_STEP_AFTER_PURPOSE } else { 0.0 };
        for (file_rank, (file_index, _)) in
            heaviest_first(&module["files"], file_weight).enumerate()
        {
            let priority = by_rank - first_step - FILE_RANK_STEP * file_rank as f32;
            scored.push(ScoredPart { part: part.file(file_index), priority });
        }
    }
}

/// Returns the items of `list`, each with its index in the list, in order of falling weight.
fn heaviest_first(list: &Value, weigh: fn(&Value) -> u64) -> impl Iterator<Item = (usize, &Value)> {
    let mut indexed: Vec<(usize, &Value)> = items(list).enumerate().collect();
    indexed.sort_by_cached_key(|(_, item)| Reverse(weigh(item)));
    indexed.into_iter()
}

/// Weighs a module by how much is in it and how much depends on it.
fn module_weight(module: &Value) -> u64 {
    match items(&module["files"]).map(file_weight).fold(0, u64::saturating_add) {
        0 => 0,
        total => total.saturating_add(module["fileCount"].as_u64().unwrap_or(0)),
    }
}

/// Returns what is kept of a field's value, if anything is.
fn trim_field<'a>(field: Part<'a>, value: &Value, kept: &HashSet<Part<'a>>) -> Option<Value> {
    if item_count(field.field, value) == 0 {
        return kept.contains(&field).then(|| value.clone());
    }
    let trimmed: Value = if value.is_array() {
        items(value)
            .enumerate()
            .filter(|(index, _)| kept.contains(&field.item(*index)))
            .map(|(index, item)| trim_item(field.item(index), item, kept))
            .collect()
    } else {
        entries(value)
            .enumerate()
            .filter(|(index, _)| kept.contains(&field.item(*index)))
            .map(|(_, (key, entry))| (key, entry.clone()))
            .collect()
    };
    (!is_empty(&trimmed)).then_some(trimmed)
}

/// Copies a list's item. Of a module's files, only those that are kept are copied.
fn trim_item<'a>(part: Part<'a>, item: &Value, kept: &HashSet<Part<'a>>) -> Value {
    if !part.is_in_module_list() {
        return item.clone();
    }
    let kept_files = |files: &Value| -> Value {
        items(files)
            .enumerate()
            .filter(|(index, _)| kept.contains(&part.file(*index)))
            .map(|(_, file)| file.clone())
            .collect()
    };
    entries(item)
        .map(|(key, value)| (key, if key == "files" { kept_files(value) } else { value.clone() }))
        .collect()
}
