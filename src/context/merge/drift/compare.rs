//! Comparing two versions of a document, and deciding which differences are significant.

use serde_json::Value;

use super::change::{Change, ChangeKind};
use super::significance::{Significance, Verdict};
use crate::base::text::json::items;
use crate::context::format::{Doc, is_dependency_table, is_empty};
use crate::context::merge::members::{Members, interleave, same_shape};

/// Returns what would change in `doc` if `old` became `new`.
pub(crate) fn changes(
    doc: Doc,
    old: Option<&Value>,
    new: &Value,
    significance: &Significance<'_>,
) -> Vec<Change> {
    if old.is_none() {
        return vec![Change::new(doc.file_name(), doc.name(), None, None, "the file is missing")];
    }
    let mut changes = Vec::new();
    visit_differences(&mut Vec::new(), old, Some(new), &mut |path, old, new| {
        changes.push(describe_change(doc, path, old, new, significance));
    });
    changes
}

/// Returns the manual edits in `document`, which are its differences from `base`.
pub(crate) fn manual_edits(doc: Doc, base: &Value, document: &Value) -> Vec<Change> {
    let mut edits = Vec::new();
    visit_differences(
        &mut Vec::new(),
        Some(base),
        Some(document),
        &mut |path, inferred, written| {
            if inferred.is_none() && written.is_some_and(is_empty) {
                return;
            }
            let reason = if written.is_some() { "written by hand" } else { "removed by hand" };
            let field = path.join(".");
            let change =
                Change::new(doc.file_name(), &field, inferred.cloned(), written.cloned(), reason);
            edits.push(Change { kind: ChangeKind::Preserved, ..change });
        },
    );
    edits
}

/// Receives the path, the old value and the new value of a difference.
type Visitor<'v> = dyn FnMut(&[String], Option<&Value>, Option<&Value>) + 'v;

/// Calls `visit` for each difference between `old` and `new`, which lie at `path` in the document.
fn visit_differences(
    path: &mut Vec<String>,
    old: Option<&Value>,
    new: Option<&Value>,
    visit: &mut Visitor<'_>,
) {
    if old == new {
        return;
    }
    if !is_compared_by_member(path, old, new) {
        visit(path, old, new);
        return;
    }
    let old_members = Members::of(old);
    let new_members = Members::of(new);

    // The files that a module has lost and gained are one change, from the old paths to the new.
    let is_file_list = path.len() == 3 && path[2] == "files" && old.is_some_and(Value::is_array);
    if is_file_list {
        let removed = names_not_in(&old_members, &new_members);
        let added = names_not_in(&new_members, &old_members);
        if removed != added {
            visit(path, Some(&removed), Some(&added));
        }
    }
    for key in interleave(&new_members, &old_members) {
        let old = old_members.get(key);
        let new = new_members.get(key);
        if is_file_list && (old.is_none() || new.is_none()) {
            continue;
        }
        path.push(key.name.to_string());
        visit_differences(path, old, new, visit);
        path.pop();
    }
}

/// Objects and lists of objects are compared member by member. A list of scalars is one value, and
/// so is anything that was added or removed whole, except for a table of dependencies.
pub(crate) fn is_compared_by_member(
    path: &[String],
    old: Option<&Value>,
    new: Option<&Value>,
) -> bool {
    let has_fields = |value: &Value| value.is_object() || items(value).any(Value::is_object);
    let is_in_both = old.is_some() && new.is_some();
    let is_table = matches!(path, [key] if is_dependency_table(key));
    same_shape([old, new]) && (is_in_both || is_table) && old.into_iter().chain(new).any(has_fields)
}

fn names_not_in(members: &Members<'_>, other: &Members<'_>) -> Value {
    members.keys().map(|key| &*key.name).filter(|name| !other.contains_name(name)).collect()
}

fn describe_change(
    doc: Doc,
    path: &[String],
    old: Option<&Value>,
    new: Option<&Value>,
    significance: &Significance<'_>,
) -> Change {
    let keys: Vec<&str> = path.iter().map(String::as_str).collect();
    let Verdict { reason, is_significant } = significance.of(doc, &keys, old, new);
    // A whole module is too much to show, so the paths of its files stand for it.
    let shown = |value: &Value| match keys[..] {
        ["modules", _] => items(&value["files"]).map(|entry| entry["file"].clone()).collect(),
        _ => value.clone(),
    };
    let change =
        Change::new(doc.file_name(), &path.join("."), old.map(shown), new.map(shown), reason);
    Change { is_significant, ..change }
}
