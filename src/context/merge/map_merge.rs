//! Merging map.json: the new scan decides which entries exist, and people's edits are added to them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde_json::{Value, json};

use super::map_fields::{
    EDITABLE_KEYS, FILE_KEYS, HUB_KEYS, MODULE_KEYS, RETIRED_KEY, STATS_KEYS, TOP_LEVEL_KEYS,
    editable_fields, editable_tables, file_entries, is_lean, is_scanned_module, module_entries,
    with_editable_fields,
};
use super::map_table::Table;
use super::renames;
use crate::base::text::json::{entries, items};
use crate::context::format::items_mut;
use crate::index::Index;

/// The modules and files that have moved.
#[derive(Default)]
pub(crate) struct Moves {
    /// The new path of each, by its old path.
    pub(crate) new_paths: BTreeMap<String, String>,
    /// The paths that both maps have, but for different code.
    pub(crate) reused: BTreeSet<String>,
}

pub(crate) struct MergedMap {
    pub(crate) map: Value,
    /// The base for the next merge.
    pub(crate) base: Value,
    pub(crate) moves: Moves,
    /// Tells the user which edits have moved, been retired or come back.
    pub(crate) remarks: Vec<String>,
}

/// Merges the maps `disk` and `fresh`. `base` has the shape that [`editable_tables`] returns.
pub(crate) fn merge_map(base: &Value, disk: &Value, mut fresh: Value, index: &Index) -> MergedMap {
    // A lean map has nothing that the code could be recognized by.
    let comparable = if is_lean(disk) { &Value::Null } else { disk };
    let ((disk_tables, fresh_tables), mut moved_files) = rayon::join(
        || rayon::join(|| editable_tables(disk), || editable_tables(&fresh)),
        || renames::moved_files(comparable, &fresh),
    );
    let is_unedited = |table: &str, path: &str| {
        disk_tables[table].get(path).is_none_or(|fields| *fields == base[table][path])
    };
    let mut moved_modules =
        renames::moved_modules(comparable, &fresh, |path| is_unedited("modules", path));
    let [old, new] = [disk, &fresh].map(|map| paths(module_entries(map)));
    renames::add_from_git(&mut moved_modules, &old, &new, index, |path| {
        is_unedited("modules", path)
    });
    let [old, new] = [disk, &fresh].map(|map| paths(file_entries(map)));
    renames::add_from_git(&mut moved_files, &old, &new, index, |path| is_unedited("files", path));

    let scanned: HashSet<&str> = module_entries(&fresh).map(|(path, _)| path).collect();
    let module_table = Table {
        path_key: "path",
        base: &base["modules"],
        disk: &disk_tables["modules"],
        fresh: &fresh_tables["modules"],
        disk_paths: paths(module_entries(disk).filter(|(_, module)| !is_manual(module, &scanned))),
        fresh_paths: paths(module_entries(&fresh)),
        moves: &moved_modules,
    };
    let file_table = Table {
        path_key: "file",
        base: &base["files"],
        disk: &disk_tables["files"],
        fresh: &fresh_tables["files"],
        disk_paths: paths(file_entries(disk)),
        fresh_paths: paths(file_entries(&fresh)),
        moves: &moved_files,
    };
    let mut retired: Vec<Value> = items(&disk[RETIRED_KEY]).cloned().collect();
    let mut remarks = Vec::new();
    let modules = module_table.merge(&mut retired, &mut remarks);
    let files = file_table.merge(&mut retired, &mut remarks);

    let mut moves = Moves::default();
    for table in [&module_table, &file_table] {
        let new_paths = table.moves.iter().map(|(&old, &new)| (old.to_owned(), new.to_owned()));
        moves.new_paths.extend(new_paths);
        moves.reused.extend(table.reused_paths().into_iter().map(str::to_owned));
    }
    let manual_modules: Vec<Value> =
        items(&disk["modules"]).filter(|module| is_manual(module, &scanned)).cloned().collect();

    for module in items_mut(&mut fresh, "modules") {
        for file in items_mut(module, "files") {
            apply_table(file, "file", &files.fields_by_path, FILE_KEYS);
        }
        apply_table(module, "path", &modules.fields_by_path, MODULE_KEYS);
    }
    if let Some(list) = fresh["modules"].as_array_mut() {
        list.extend(manual_modules);
    }
    MergedMap {
        map: with_other_edits(fresh, disk, retired, &moves),
        base: json!({"modules": modules.base, "files": files.base}),
        moves,
        remarks,
    }
}

fn paths<'a>(entries: impl Iterator<Item = (&'a str, &'a Value)>) -> Vec<&'a str> {
    entries.map(|(path, _)| path).collect()
}

/// Tells whether a person added the whole entry of `module`.
fn is_manual(module: &Value, scanned_paths: &HashSet<&str>) -> bool {
    let Some(path) = module["path"].as_str() else { return true };
    !scanned_paths.contains(path) && !is_scanned_module(module)
}

/// Replaces the editable fields of `entry` with those that `table` has for its path.
fn apply_table(entry: &mut Value, path_key: &str, table: &Value, known_keys: &[&str]) {
    let fields = &table[entry[path_key].as_str().unwrap_or("")];
    // Most entries have no editable fields in either version, and need not be rebuilt.
    if !fields.is_null() || entries(entry).any(|(key, _)| EDITABLE_KEYS.contains(&key)) {
        *entry = with_editable_fields(entry.take(), fields, known_keys);
    }
}

/// Copies to `map` what people added to the hubs, the statistics and the top level of `disk`.
fn with_other_edits(mut map: Value, disk: &Value, retired: Vec<Value>, moves: &Moves) -> Value {
    let mut hub_table = json!({});
    for hub in items(&disk["hubs"]) {
        let fields = editable_fields(hub, FILE_KEYS);
        if let Some(file) = hub["file"].as_str()
            && !fields.is_empty()
        {
            hub_table[moves.new_paths.get(file).map_or(file, String::as_str)] = fields.into();
        }
    }
    for hub in items_mut(&mut map, "hubs") {
        apply_table(hub, "file", &hub_table, HUB_KEYS);
    }

    let stats_fields = editable_fields(&disk["stats"], STATS_KEYS).into();
    map["stats"] = with_editable_fields(map["stats"].take(), &stats_fields, STATS_KEYS);

    let mut top_level_fields = editable_fields(disk, TOP_LEVEL_KEYS);
    if !retired.is_empty() {
        top_level_fields.insert(RETIRED_KEY.to_owned(), retired.into());
    } else if disk[RETIRED_KEY].is_array() {
        top_level_fields.shift_remove(RETIRED_KEY);
    }
    with_editable_fields(map, &top_level_fields.into(), TOP_LEVEL_KEYS)
}
