//! Choosing the parts of the context that a reader asked for, or that a summary shows.

use std::cmp::Reverse;

use serde_json::Value;

use crate::base::fs::RelPath;
use crate::base::text::json::{entries, items};
use crate::context::format::types::{NO_DESCRIPTION, UNKNOWN_LANGUAGE};
use crate::context::format::{Doc, Docs, is_empty, items_mut};
use crate::scan::role::FileRole;

const MAX_ABRIDGED_FILES_PER_MODULE: usize = 3;
const MAX_ABRIDGED_HUBS: usize = 5;
/// A file that has a role, such as an entry point, counts as if this many more files imported it.
const ROLE_WEIGHT: u64 = 5;

/// Selects parts of the context. The default selects everything.
#[derive(Default)]
pub(crate) struct Filter {
    /// Text that a key or a value must contain, ignoring case.
    pub(crate) topic: Option<String>,
    /// A folder. It is as the user typed it until `Context` resolves it against the project's root.
    pub(crate) scope: Option<String>,
    pub(crate) only: Option<Doc>,
}

impl Filter {
    /// Returns the matching parts of `docs`, without their headers. A document in which nothing
    /// matches is left out, unless it was asked for by name and without a topic.
    pub(super) fn apply(&self, mut docs: Docs) -> Docs {
        let topic = self.topic.as_deref().map(str::to_lowercase);
        if let Some(only) = self.only {
            docs.retain(|&doc, _| doc == only);
        }
        for (&doc, value) in &mut docs {
            retain_fields(value, |key, _| !matches!(key, "$schema" | "version"));
            if let Some(scope) = &self.scope {
                narrow_to_folder(doc, value, RelPath::new(scope));
            }
            // A topic that is the document's name selects all of it.
            if let Some(topic) = &topic
                && topic != doc.name()
            {
                narrow_to_topic(doc, value, topic);
            }
        }
        if self.only.is_none() || topic.is_some() {
            docs.retain(|_, value| entries(value).any(|(_, field)| !is_empty(field)));
        }
        docs
    }

    pub(super) fn no_match_message(&self) -> String {
        let mut searched = self.only.map_or("the context", Doc::file_name).to_owned();
        if let Some(topic) = &self.topic {
            searched += &format!(" about \"{topic}\"");
        }
        format!("Nothing in {searched}. `lodemap locate` searches the code itself.\n")
    }
}

/// Keeps the decisions, the map's entries or the fields that mention `topic`, which is in lower case.
fn narrow_to_topic(doc: Doc, value: &mut Value, topic: &str) {
    match doc {
        Doc::Decisions => retain_items(value, "decisions", |decision| {
            entries(decision).any(|(_, field)| mentions(field, topic))
        }),
        Doc::Map => narrow_map_to_topic(value, topic),
        _ => retain_fields(value, |key, field| field_mentions(key, field, topic)),
    }
}

fn narrow_map_to_topic(map: &mut Value, topic: &str) {
    let matches =
        |entry: &Value, keys: &[&str]| keys.iter().any(|&key| mentions(&entry[key], topic));
    retain_items(map, "modules", |module| {
        if matches(module, &["path", "purpose", "notes"]) {
            return true;
        }
        retain_items(module, "files", |file| matches(file, &["file", "role", "exports"]));
        !is_empty(&module["files"])
    });
    retain_items(map, "hubs", |hub| matches(hub, &["file", "exports"]));
    retain_fields(map, |key, field| matches!(key, "modules" | "hubs") && !is_empty(field));
}

fn mentions(value: &Value, topic: &str) -> bool {
    match value {
        Value::String(text) => text.to_lowercase().contains(topic),
        Value::Array(list) => list.iter().any(|item| mentions(item, topic)),
        Value::Object(fields) => {
            fields.iter().any(|(key, field)| field_mentions(key, field, topic))
        }
        _ => false,
    }
}

fn field_mentions(key: &str, value: &Value, topic: &str) -> bool {
    key.to_lowercase().contains(topic) || mentions(value, topic)
}

/// Removes the items that concern only other parts of the project than `folder`.
fn narrow_to_folder(doc: Doc, value: &mut Value, folder: &RelPath) {
    match doc {
        Doc::Architecture => {
            for key in
                ["directories", "entryPoints", "keyFiles", "routes", "apiEndpoints", "middleware"]
            {
                retain_items_within(value, key, folder);
            }
            prefer_items_mentioning(value, "patterns", folder);
            prefer_items_mentioning(value, "conventions", folder);
        }
        Doc::Constraints => prefer_items_mentioning(value, "fileOrganization", folder),
        Doc::Map => retain_items_within(value, "hubs", folder),
        Doc::Project | Doc::Stack | Doc::Decisions => return,
    }
    retain_items(value, "modules", |module| {
        retain_items_within(module, "files", folder);
        !is_empty(&module["files"])
    });
}

fn retain_items_within(object: &mut Value, key: &str, folder: &RelPath) {
    retain_items(object, key, |item| {
        let path = item["file"].as_str().or(item["path"].as_str());
        path.is_some_and(|path| RelPath::new(path).is_within(folder))
    });
}

/// Keeps the items of `object[key]` that mention a segment of `folder`, or all if none does.
fn prefer_items_mentioning(object: &mut Value, key: &str, folder: &RelPath) {
    let mentions_folder =
        |item: &Value| folder.split('/').any(|segment| mentions(item, &segment.to_lowercase()));
    if items(&object[key]).any(mentions_folder) {
        retain_items(object, key, |item| mentions_folder(item));
    }
}

/// Removes the `unwanted` fields of each document, and every field or document that is empty.
pub(super) fn remove_fields(docs: &mut Docs, unwanted: &[(Doc, &[&str])]) {
    docs.retain(|doc, value| {
        retain_fields(value, |key, field| {
            let is_unwanted =
                unwanted.iter().any(|(owner, keys)| owner == doc && keys.contains(&key));
            !is_unwanted && !is_empty(field)
        });
        !is_empty(value)
    });
}

/// Removes the values that stand where the format requires one and nothing is known.
pub(super) fn remove_placeholders(docs: &mut Docs) {
    for (doc, key, placeholder) in
        [(Doc::Project, "description", NO_DESCRIPTION), (Doc::Stack, "language", UNKNOWN_LANGUAGE)]
    {
        if let Some(document) = docs.get_mut(&doc) {
            retain_fields(document, |own, value| own != key || value != placeholder);
        }
    }
    remove_fields(docs, &[]);
}

/// What a summary does with the modules that hold only tests.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TestModules {
    Keep,
    /// Leaves out those that have no notes, and also the directories that have no purpose.
    Omit,
}

/// Shortens the map to its first hubs, and to the most important files of each module.
pub(super) fn abridge(docs: &mut Docs, test_modules: TestModules) {
    if test_modules == TestModules::Omit {
        if let Some(architecture) = docs.get_mut(&Doc::Architecture) {
            retain_items(architecture, "directories", |folder| folder.get("purpose").is_some());
        }
        if let Some(map) = docs.get_mut(&Doc::Map) {
            retain_items(map, "modules", |module| {
                module.get("notes").is_some() || !items(&module["files"]).all(is_test)
            });
        }
    }
    let Some(map) = docs.get_mut(&Doc::Map) else { return };
    if let Some(hubs) = map.get_mut("hubs").and_then(Value::as_array_mut) {
        hubs.truncate(MAX_ABRIDGED_HUBS);
    }
    for module in items_mut(map, "modules") {
        if let Some(files) = module.get_mut("files").and_then(Value::as_array_mut) {
            files.sort_by_key(|file| (is_test(file), Reverse(file_weight(file))));
            files.truncate(MAX_ABRIDGED_FILES_PER_MODULE);
        }
    }
}

fn is_test(file: &Value) -> bool {
    file["isTest"] == true
}

/// Returns how much a file in the map matters to a newcomer. A test or an example weighs nothing.
pub(crate) fn file_weight(file: &Value) -> u64 {
    let role = file["file"].as_str().map(RelPath::new).and_then(FileRole::for_path);
    if role.is_none_or(|role| role.is_test || role.is_peripheral) {
        return 0;
    }
    let importers = file["importedBy"].as_u64().unwrap_or(0);
    let role_weight = if file.get("role").is_some() { ROLE_WEIGHT } else { 0 };
    importers.saturating_add(1 + role_weight)
}

fn retain_fields(object: &mut Value, keep: impl Fn(&str, &Value) -> bool) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|key, field| keep(key, field));
    }
}

fn retain_items(object: &mut Value, key: &str, keep: impl FnMut(&mut Value) -> bool) {
    if let Some(list) = object.get_mut(key).and_then(Value::as_array_mut) {
        list.retain_mut(keep);
    }
}
