//! Telling the two kinds of fields in map.json apart.
//!
//! *Scanned* fields, such as a file's exports, are recomputed by every update. *Editable* fields are
//! `purpose`, `notes`, `role` and any key that the format does not know. Only those are merged.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::base::text::json::{entries, items};
use crate::context::format::clone_entries;
use crate::index::modules::module_of;

// The keys that the format defines for each kind of object, in the order in which they are written.
pub(super) const TOP_LEVEL_KEYS: &[&str] =
    &["$schema", "version", LEAN_KEY, "stats", "modules", "hubs"];
pub(super) const STATS_KEYS: &[&str] =
    &["files", "modules", "edges", "unresolvedImports", "truncated"];
pub(super) const MODULE_KEYS: &[&str] = &[
    "path",
    "purpose",
    "notes",
    "fileCount",
    "truncated",
    "files",
    "dependsOn",
    "dependedOnBy",
    "tests",
];
pub(super) const FILE_KEYS: &[&str] = &[
    "file",
    "lang",
    "lines",
    "exports",
    "exportCount",
    "exportDigest",
    "imports",
    "importedBy",
    "rank",
    "role",
    "isTest",
];
pub(super) const HUB_KEYS: &[&str] = &["file", "importedBy", "rank", "exports"];

/// Those of the keys above that are not scanned.
pub(super) const EDITABLE_KEYS: &[&str] = &["$schema", "version", "purpose", "notes", "role"];

/// The top-level list that keeps the edits of modules and files which no longer exist.
pub(crate) const RETIRED_KEY: &str = "retired";

/// A map that has this key lists no files, except those that people wrote on.
pub(crate) const LEAN_KEY: &str = "lean";

pub(crate) fn is_lean(map: &Value) -> bool {
    map[LEAN_KEY] == true
}

/// Tells whether the scanner made the entry of `module`, which then has files or stands for some.
pub(super) fn is_scanned_module(module: &Value) -> bool {
    module["truncated"] == true || items(&module["files"]).next().is_some()
}

/// Returns a stored entry as it was last inferred: its scanned fields, and the base's editable ones.
pub(super) fn without_edits(entry: &Value, base_fields: &Value) -> Value {
    let mut inferred = clone_entries(entry, is_scanned_key);
    inferred.extend(clone_entries(base_fields, |_| true));
    inferred.into()
}

pub(super) fn is_scanned_key(key: &str) -> bool {
    let known_keys = [TOP_LEVEL_KEYS, STATS_KEYS, MODULE_KEYS, FILE_KEYS];
    !EDITABLE_KEYS.contains(&key) && known_keys.iter().any(|keys| keys.contains(&key))
}

/// Returns the path and the entry of each module in `map`.
pub(super) fn module_entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    items(&map["modules"]).filter_map(|module| Some((module["path"].as_str()?, module)))
}

/// Returns the path and the entry of each file in `map`.
pub(super) fn file_entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    items(&map["modules"])
        .flat_map(|module| items(&module["files"]))
        .filter_map(|entry| Some((entry["file"].as_str()?, entry)))
}

/// Extracts the editable fields of a whole map, in the shape in which the base stores them:
/// `{"modules": {path: fields}, "files": {path: fields}}`.
pub(crate) fn editable_tables(map: &Value) -> Value {
    json!({
        "modules": editable_table(module_entries(map), MODULE_KEYS),
        "files": editable_table(file_entries(map), FILE_KEYS),
    })
}

fn editable_table<'a>(
    entries: impl Iterator<Item = (&'a str, &'a Value)>,
    known_keys: &[&str],
) -> Map<String, Value> {
    let mut table = Map::new();
    for (path, entry) in entries {
        let fields = editable_fields(entry, known_keys);
        if !fields.is_empty() {
            table.insert(path.to_owned(), fields.into());
        }
    }
    table
}

/// Converts the result of [`editable_tables`] back to the shape of a map, for comparing with one.
pub(crate) fn tables_to_map(tables: &Value) -> Value {
    let mut modules: BTreeMap<&str, Value> = entries(&tables["modules"])
        .map(|(path, fields)| (path, entry_with_path("path", path, fields)))
        .collect();
    for (file, fields) in entries(&tables["files"]) {
        let path = module_of(file);
        let module = modules.entry(path).or_insert_with(|| json!({"path": path}));
        let entry = entry_with_path("file", file, fields);
        module["files"] = items(&module["files"]).cloned().chain([entry]).collect();
    }
    json!({"modules": modules.into_values().collect::<Vec<_>>()})
}

/// Builds an entry that has `path` under `path_key`, followed by `fields`.
pub(super) fn entry_with_path(path_key: &str, path: &str, fields: &Value) -> Value {
    let mut entry = Map::new();
    entry.insert(path_key.to_owned(), json!(path));
    entry.extend(clone_entries(fields, |_| true));
    entry.into()
}

/// Returns the editable fields of one object, for which the format defines `known_keys`.
pub(super) fn editable_fields(object: &Value, known_keys: &[&str]) -> Map<String, Value> {
    clone_entries(object, |key| !known_keys.contains(&key) || EDITABLE_KEYS.contains(&key))
}

/// Combines the scanned fields of `fresh` with the fields in `editable`. The `known_keys` come
/// first, in the format's order, and the others follow in the order in which they were written.
pub(super) fn with_editable_fields(fresh: Value, editable: &Value, known_keys: &[&str]) -> Value {
    let Value::Object(mut scanned) = fresh else { return fresh };
    let mut combined = Map::new();
    for &key in known_keys {
        let value = if EDITABLE_KEYS.contains(&key) {
            editable.get(key).cloned()
        } else {
            scanned.swap_remove(key)
        };
        if let Some(value) = value {
            combined.insert(key.to_owned(), value);
        }
    }
    combined.extend(clone_entries(editable, |key| !known_keys.contains(&key)));
    combined.into()
}
