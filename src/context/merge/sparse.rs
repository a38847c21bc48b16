//! Completing an inference that was made in a sparse checkout, so that the files which git hides
//! are not mistaken for deleted ones.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde_json::{Value, json};

use super::map_fields::{file_entries, is_lean, module_entries, without_edits};
use super::members::{Members, assemble, interleave, same_shape};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::json::{items, strings};
use crate::context::format::map::MAX_HUB_EXPORTS;
use crate::context::format::{Doc, Docs, clone_entries, is_dependency_table, items_mut};
use crate::index::modules::module_of;
use crate::scan::manifest::is_essential;

/// The fields of a file's entry that are counted over the whole tree.
const WHOLE_TREE_COUNTS: [&str; 2] = ["importedBy", "rank"];

/// Fields that are concluded from a majority of the files, or from the absence of a file. Part of
/// a tree is not enough for that.
const WHOLE_TREE_CONCLUSIONS: [&str; 7] = [
    "readFirst",
    "type",
    "languages",
    "deployment",
    "fileOrganization",
    "naming",
    "heavyImporters",
];

/// The hidden files, and every folder that holds one.
struct HiddenPaths<'a>(HashSet<&'a str>);

impl<'a> HiddenPaths<'a> {
    fn new(files: &'a [RelPathBuf]) -> Self {
        let mut paths = HashSet::default();
        for file in files {
            paths.insert(file.as_str());
            paths.extend(file.ancestors().map(|folder| folder.as_str()));
        }
        Self(paths)
    }

    fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Looks up a path from the map, where an imported folder ends with a slash.
    fn contains_map_path(&self, path: &str) -> bool {
        self.contains(path.trim_end_matches('/'))
    }

    fn contains_a_manifest(&self) -> bool {
        self.0.iter().any(|path| is_essential(RelPath::new(path)))
    }
}

/// Adds to `fresh` what the previous inference and the map on disk say about `hidden_files`.
pub(crate) fn complete(fresh: &mut Docs, base: &Docs, disk: &Docs, hidden_files: &[RelPathBuf]) {
    let hidden = HiddenPaths::new(hidden_files);
    for (&doc, value) in fresh {
        let Some(base) = base.get(&doc) else { continue };
        if doc != Doc::Map {
            *value = complete_value(doc, base, value, &hidden);
        } else if let Some(disk) = disk.get(&doc) {
            complete_map(value, base, disk, &hidden);
        }
    }
}

/// Returns `base` with those changes in `fresh` that can be trusted. Additions can be. A removal can
/// be only for an item whose own path is visible.
fn complete_value(doc: Doc, base: &Value, fresh: &Value, hidden: &HiddenPaths<'_>) -> Value {
    if !same_shape([Some(base), Some(fresh)]) {
        // Outside project.json, a changed value may be a summary that depends on hidden files.
        return if doc == Doc::Project { fresh.clone() } else { base.clone() };
    }
    let in_base = Members::of(Some(base));
    let in_fresh = Members::of(Some(fresh));
    assemble(base, interleave(&in_base, &in_fresh), |key| {
        complete_member(doc, &key.name, in_base.get(key), in_fresh.get(key), hidden)
    })
}

fn complete_member(
    doc: Doc,
    name: &str,
    base: Option<&Value>,
    fresh: Option<&Value>,
    hidden: &HiddenPaths<'_>,
) -> Option<Value> {
    if WHOLE_TREE_CONCLUSIONS.contains(&name) {
        return base.cloned();
    }
    match (base, fresh) {
        (Some(_), Some(fresh)) if is_dependency_table(name) && !hidden.contains_a_manifest() => {
            Some(fresh.clone())
        }
        (Some(base), Some(fresh)) => Some(complete_value(doc, base, fresh, hidden)),
        (Some(base), None) => {
            let own_path = base.get("file").or(base.get("path")).and_then(Value::as_str);
            let may_be_hidden = own_path.is_none_or(|path| hidden.contains(path));
            may_be_hidden.then(|| base.clone())
        }
        (None, Some(fresh)) => {
            // An entry point is given as `module:function` if its file was not found, and here
            // that file may only be hidden.
            let is_unresolved = fresh["file"].as_str().is_some_and(|file| file.contains(':'));
            (!is_unresolved).then(|| fresh.clone())
        }
        (None, None) => None,
    }
}

fn complete_map(fresh: &mut Value, base: &Value, disk: &Value, hidden: &HiddenPaths<'_>) {
    let stored_files: BTreeMap<&str, &Value> = file_entries(disk).collect();
    let mut modules: BTreeMap<String, Value> = BTreeMap::new();
    for module in items_mut(fresh, "modules") {
        for file in items_mut(module, "files") {
            if let Some(stored) = file["file"].as_str().and_then(|path| stored_files.get(path)) {
                complete_visible_file(file, stored, hidden);
            }
        }
        modules.insert(module["path"].as_str().unwrap_or("").to_owned(), module.take());
    }

    for (path, stored) in module_entries(disk) {
        let mut files = hidden_files_of(stored, base, hidden);
        if !files.is_empty() {
            if let Some(visible) = modules.get(path) {
                files.splice(0..0, items(&visible["files"]).cloned());
            }
            files.sort_by(|a, b| a["file"].as_str().cmp(&b["file"].as_str()));
            let mut module = without_edits(stored, &base["modules"][path]);
            module["fileCount"] = json!(files.len());
            module["files"] = files.into();
            modules.insert(path.to_owned(), module);
        } else if let Some(module) = modules.get_mut(path) {
            restore_hidden_links(module, stored, hidden);
        } else if is_lean(disk) && (path == "." || hidden.contains(path)) {
            modules.insert(path.to_owned(), without_edits(stored, &base["modules"][path]));
        }
    }

    fresh["stats"]["modules"] = json!(modules.len());
    fresh["modules"] = modules.into_values().collect();
    recount_stats(fresh, disk);
    restore_hubs(fresh, disk);
}

/// Gives the entry of a visible file its imports of hidden files, and its stored counts.
fn complete_visible_file(file: &mut Value, stored: &Value, hidden: &HiddenPaths<'_>) {
    let hidden_imports: Vec<&str> =
        strings(&stored["imports"]).filter(|target| hidden.contains_map_path(target)).collect();
    if !hidden_imports.is_empty() {
        // An import whose target is hidden may resolve to the package around it instead, so a file
        // that seems unchanged keeps exactly the imports that it had.
        let seems_unchanged = stored["lines"] == file["lines"];
        let imports = if seems_unchanged { &stored["imports"] } else { &file["imports"] };
        file["imports"] = json!(strings(imports).chain(hidden_imports).collect::<BTreeSet<_>>());
    }
    for key in WHOLE_TREE_COUNTS {
        if let Some(count) = stored.get(key) {
            file[key] = count.clone();
        }
    }
}

/// Returns the entries of a stored module's hidden files, as they were last inferred.
fn hidden_files_of(module: &Value, base: &Value, hidden: &HiddenPaths<'_>) -> Vec<Value> {
    let mut files = Vec::new();
    for file in items(&module["files"]) {
        if let Some(path) = file["file"].as_str()
            && hidden.contains_map_path(path)
        {
            files.push(without_edits(file, &base["files"][path]));
        }
    }
    files
}

/// Gives a fully visible module its stored links to hidden modules and tests.
fn restore_hidden_links(module: &mut Value, stored: &Value, hidden: &HiddenPaths<'_>) {
    let is_hidden =
        |path: &&str| hidden.contains_map_path(path) || hidden.contains_map_path(module_of(path));
    for key in ["dependsOn", "dependedOnBy", "tests"] {
        let links: BTreeSet<&str> =
            strings(&module[key]).chain(strings(&stored[key]).filter(is_hidden)).collect();
        if !links.is_empty() {
            module[key] = json!(links);
        }
    }
}

fn recount_stats(map: &mut Value, disk: &Value) {
    let files = file_entries(map).count();
    let edges: usize = file_entries(map).map(|(_, file)| strings(&file["imports"]).count()).sum();
    let unresolved = disk["stats"]["unresolvedImports"].as_u64().unwrap_or(0);
    map["stats"]["files"] = json!(files);
    map["stats"]["edges"] = json!(edges);
    map["stats"]["unresolvedImports"] = json!(unresolved);
}

/// Replaces the hubs with the stored ones that still exist, giving them their current exports.
fn restore_hubs(map: &mut Value, disk: &Value) {
    let files: BTreeMap<&str, &Value> = file_entries(map).collect();
    let mut hubs: Vec<Value> = Vec::new();
    for stored in items(&disk["hubs"]) {
        let Some(file) = stored["file"].as_str().and_then(|path| files.get(path)) else { continue };
        let mut hub = clone_entries(stored, |key| key != "exports");
        let exports: Vec<&str> = strings(&file["exports"]).take(MAX_HUB_EXPORTS).collect();
        if !exports.is_empty() {
            hub.insert("exports".to_owned(), json!(exports));
        }
        hubs.push(hub.into());
    }
    if !hubs.is_empty() {
        map["hubs"] = hubs.into();
    }
}
