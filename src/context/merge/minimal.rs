//! Keeping an update to the lines that its drift concerns, so that branches merge without conflicts.
//!
//! Counts, ranks and hubs change with almost any commit. An inference that repeats the stored ones
//! leaves their lines alone, until a full update finds that they lag.

use serde_json::Value;

use super::drift::{Significance, is_compared_by_member};
use super::map_fields::{file_entries, is_lean, is_scanned_module, module_entries, without_edits};
use super::members::{Members, assemble, interleave};
use crate::base::text::json::{items, strings};
use crate::context::format::map::MAX_HUB_EXPORTS;
use crate::context::format::{Doc, Docs, clone_entries, is_empty};

/// Undoes the differences between the previous inference and `fresh` that are no drift.
pub(crate) fn undo_minor_changes(
    fresh: &mut Docs,
    base: &Docs,
    disk: &Docs,
    significance: &Significance<'_>,
) {
    for (&doc, value) in fresh {
        let (Some(base), Some(disk)) = (base.get(&doc), disk.get(&doc)) else { continue };
        let previous = if doc == Doc::Map { &as_last_inferred(disk, base) } else { base };
        let limiter = Limiter { doc, significance };
        *value = limiter.limit(&mut Vec::new(), Some(previous), Some(value)).unwrap_or_default();
    }
}

/// Returns the stored `map` without its manual edits.
fn as_last_inferred(map: &Value, base: &Value) -> Value {
    let inferred_file =
        |file: &Value| without_edits(file, &base["files"][file["file"].as_str().unwrap_or("")]);
    let inferred_module = |(path, module): (&str, &Value)| {
        let mut inferred = without_edits(module, &base["modules"][path]);
        inferred["files"] = items(&module["files"]).map(inferred_file).collect();
        inferred
    };
    let mut inferred = Value::from(clone_entries(map, |key| matches!(key, "stats" | "hubs")));
    let scanned = module_entries(map).filter(|(_, module)| is_scanned_module(module));
    inferred["modules"] = scanned.map(inferred_module).collect();
    inferred
}

struct Limiter<'a> {
    doc: Doc,
    significance: &'a Significance<'a>,
}

impl Limiter<'_> {
    /// Returns `old` with the significant changes that lead to `new`. Both lie at `path`.
    fn limit(
        &self,
        path: &mut Vec<String>,
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Option<Value> {
        let keys: Vec<&str> = path.iter().map(String::as_str).collect();
        if old == new || keys.last() == Some(&"truncated") {
            return new.cloned();
        }
        if self.doc == Doc::Map && keys == ["hubs"] {
            let mut files = old.into_iter().flat_map(items).filter_map(|hub| hub["file"].as_str());
            let is_intact = files.all(|file| self.significance.exists(file));
            return if is_intact { old } else { new }.cloned();
        }
        if !is_compared_by_member(path, old, new) {
            let verdict = self.significance.of(self.doc, &keys, old, new);
            return if verdict.is_significant { new } else { old }.cloned();
        }
        let (old_members, new_members) = (Members::of(old), Members::of(new));
        let limited = assemble(old.or(new)?, interleave(&new_members, &old_members), |key| {
            path.push(key.name.to_string());
            let member = self.limit(path, old_members.get(key), new_members.get(key));
            path.pop();
            member
        });
        let may_be_empty = old.is_some() && new.is_some();
        (may_be_empty || !is_empty(&limited)).then_some(limited)
    }
}

/// Tells whether the counts or hubs of a stored map disagree with its own entries, as they do after
/// a minimal update.
pub(crate) fn has_lagging_counts(map: &Value) -> bool {
    let files: Vec<(&str, &Value)> = file_entries(map).collect();
    let edges: usize = files.iter().map(|(_, file)| strings(&file["imports"]).count()).sum();
    let has_right_count = |(_, module): (&str, &Value)| {
        !is_scanned_module(module) || module["fileCount"] == items(&module["files"]).count()
    };
    let has_right_exports = |hub: &Value| {
        let entry = files.iter().find(|(path, _)| hub["file"] == *path);
        entry.is_some_and(|(_, file)| {
            items(&file["exports"]).take(MAX_HUB_EXPORTS).eq(items(&hub["exports"]))
        })
    };
    let agrees = map["stats"]["files"] == files.len()
        && map["stats"]["edges"] == edges
        && module_entries(map).all(has_right_count)
        && items(&map["hubs"]).all(has_right_exports);
    !agrees && !is_lean(map)
}
