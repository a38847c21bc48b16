//! The lean layout, which stores only what people write and review.
//!
//! A lean context is merged like a full one. Afterwards, the bulk that nobody has edited is taken
//! out of both the documents and the base, so that the next merge finds it new and drops it again.
//! Whatever differs between the two stays, which is why a change of layout loses no edit.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::map_fields::{
    FILE_KEYS, LEAN_KEY, MODULE_KEYS, editable_fields, file_entries, is_scanned_module,
    module_entries,
};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::json::items;
use crate::context::format::{Doc, Docs, clone_entries, is_empty};
use crate::scan::role::FileRole;

/// The lists of files and folders in architecture.json.
pub(crate) const FILE_LISTS: [&str; 3] = ["directories", "reactPatterns", "importPatterns"];
const LINK_KEYS: [&str; 3] = ["dependsOn", "dependedOnBy", "tests"];
const OPTIONAL_FILE_FACTS: [&str; 6] =
    ["exports", "exportCount", "exportDigest", "imports", "importedBy", "rank"];

/// Reduces merged documents and their `base` to the lean layout.
pub(crate) fn prune(docs: &mut Docs, base: &mut Docs) {
    if let Some((map, base)) = docs.get_mut(&Doc::Map).zip(base.get_mut(&Doc::Map)) {
        prune_map(map, base);
    }
    let architecture = docs.get_mut(&Doc::Architecture).and_then(Value::as_object_mut);
    let its_base = base.get_mut(&Doc::Architecture).and_then(Value::as_object_mut);
    let Some((architecture, base)) = architecture.zip(its_base) else { return };
    if let Some((list, base)) = architecture.get_mut("directories").zip(base.get_mut("directories"))
    {
        prune_directories(list, base);
    }
    for key in FILE_LISTS {
        if architecture.get(key) == base.get(key) {
            architecture.shift_remove(key);
            base.shift_remove(key);
        }
    }
}

fn prune_directories(list: &mut Value, base: &mut Value) {
    let without_count =
        |folder: &Value| Value::from(clone_entries(folder, |key| key != "fileCount"));
    let written: HashSet<Value> = items(list).map(without_count).collect();
    let inferred: HashSet<Value> = items(base).cloned().collect();
    if let Some((list, base)) = list.as_array_mut().zip(base.as_array_mut()) {
        list.retain(|folder| !inferred.contains(&without_count(folder)));
        base.retain(|folder| !written.contains(folder));
    }
}

fn prune_map(map: &mut Value, base: &mut Value) {
    let modules = items(&map["modules"]).filter_map(|module| lean_module(module, base));
    map["modules"] = modules.collect();
    let Some(fields) = map.as_object_mut() else { return };
    if let Some(Value::Array(hubs)) = fields.get_mut("hubs") {
        hubs.retain(|hub| !editable_fields(hub, FILE_KEYS).is_empty());
    }
    fields.retain(|key, value| key != "hubs" || !is_empty(value));
    let position = fields.keys().position(|key| key == "stats").unwrap_or(fields.len());
    fields.shift_remove(LEAN_KEY);
    fields.shift_insert(position.min(fields.len()), LEAN_KEY.to_owned(), json!(true));

    let modules: HashSet<&str> = module_entries(map).map(|(path, _)| path).collect();
    let files: HashSet<&str> = file_entries(map).map(|(path, _)| path).collect();
    for (table, listed) in [("modules", modules), ("files", files)] {
        if let Some(table) = base.get_mut(table).and_then(Value::as_object_mut) {
            table.retain(|path, _| listed.contains(path.as_str()));
        }
    }
}

/// Returns a module's lean entry, unless it holds only tests or examples that nobody wrote on.
fn lean_module(module: &Value, base: &Value) -> Option<Value> {
    let path = module["path"].as_str();
    let Some(path) = path.filter(|_| is_scanned_module(module)) else {
        return Some(module.clone());
    };
    let is_edited_file = |file: &&Value| {
        is_edited(file, FILE_KEYS, &base["files"][file["file"].as_str().unwrap_or("")])
    };
    let files: Vec<Value> = items(&module["files"])
        .filter(is_edited_file)
        .map(|file| clone_entries(file, |key| !OPTIONAL_FILE_FACTS.contains(&key)).into())
        .collect();
    let is_kept = !files.is_empty()
        || is_edited(module, MODULE_KEYS, &base["modules"][path])
        || module["truncated"] == true
        || items(&module["files"]).any(is_product);
    is_kept.then(|| with_files(module, files))
}

/// Returns the entry of `module` without its links, and with `files` in place of its own.
fn with_files(module: &Value, files: Vec<Value>) -> Value {
    let mut entry = clone_entries(module, |key| !LINK_KEYS.contains(&key) && key != "truncated");
    entry.insert("files".to_owned(), files.into());
    let position = entry.keys().position(|key| key == "files").unwrap_or(0);
    entry.shift_insert(position, "truncated".to_owned(), json!(true));
    entry.into()
}

/// Adds to a lean `map` the module of `full_map` that is at one of `paths`, so that it can be
/// annotated.
pub(crate) fn list_module(
    map: &mut Value,
    base: &mut Value,
    full_map: &Value,
    paths: &[RelPathBuf],
) {
    let is_wanted = |path: &str| paths.iter().any(|wanted| wanted.as_str() == path);
    let Some((path, module)) = module_entries(full_map).find(|(path, _)| is_wanted(path)) else {
        return;
    };
    if let Some(modules) = map["modules"].as_array_mut() {
        let position = modules.partition_point(|other| other["path"].as_str() < Some(path));
        modules.insert(position, with_files(module, Vec::new()));
    }
    let inferred = editable_fields(module, MODULE_KEYS);
    if let Some(Value::Object(table)) = base.get_mut("modules").filter(|_| !inferred.is_empty()) {
        table.insert(path.to_owned(), inferred.into());
    }
}

fn is_edited(entry: &Value, known_keys: &[&str], inferred: &Value) -> bool {
    editable_fields(entry, known_keys) != clone_entries(inferred, |_| true)
}

fn is_product(file: &Value) -> bool {
    let role = file["file"].as_str().map(RelPath::new).and_then(FileRole::for_path);
    role.is_some_and(|role| !role.is_test && !role.is_peripheral)
}
