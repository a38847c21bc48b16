//! Updating the paths in what people wrote, after a file or folder has moved.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::map_merge::Moves;
use crate::base::fs::{RelPathBuf, literal_prefix};
use crate::base::text::json::{entries, items};
use crate::context::format::{items_mut, mentioned_paths};
use crate::git::{Git, Rename};
use crate::index::{Index, name_after};

const CONSTRAINTS_PATH: &str = ".context/constraints.json";

/// Says where paths have gone, by the moves in the map and else by git's renames.
pub(crate) struct NewPaths<'a> {
    moves: &'a Moves,
    /// The same moves, by which a folder that is no module follows its files.
    renames: Vec<Rename>,
    index: &'a Index,
}

impl<'a> NewPaths<'a> {
    pub(crate) fn new(moves: &'a Moves, index: &'a Index) -> Self {
        let rename = |(old, new): (&String, &String)| Rename {
            old: RelPathBuf::new(old.clone()),
            new: RelPathBuf::new(new.clone()),
        };
        Self { moves, renames: moves.new_paths.iter().map(rename).collect(), index }
    }

    /// Returns what a path or a glob has become, if it has moved.
    fn of(&self, pattern: &str) -> Option<String> {
        self.since_last_update(pattern).or_else(|| self.index.renamed(pattern))
    }

    fn since_last_update(&self, pattern: &str) -> Option<String> {
        let old = literal_prefix(pattern).trim_end_matches('/');
        let new = self.moves.new_paths.get(old);
        if self.moves.reused.contains(old) {
            return Some(format!("{}{}", new?, &pattern[old.len()..]));
        }
        self.index
            .renamed_by(pattern, |old| new.cloned().or_else(|| name_after(&self.renames, old)))
    }

    /// Works like [`Self::of`] for a path in a constraint. A rule may name a path just because it is
    /// gone, so git's rename counts only if it came after the rule was written.
    fn of_mention(&self, path: &str) -> Option<String> {
        self.since_last_update(path).or_else(|| {
            let new = self.index.renamed(path)?;
            let git = Git::open(&self.index.root)?;
            let committed = git.file_at("HEAD", CONSTRAINTS_PATH).unwrap_or_default();
            let written_at = if String::from_utf8_lossy(&committed).contains(path) {
                git.last_change("HEAD", CONSTRAINTS_PATH)?.0
            } else {
                "HEAD".to_owned()
            };
            git.has_path(&written_at, literal_prefix(path).trim_end_matches('/')).then_some(new)
        })
    }
}

/// Gives each edited item of architecture.json its new path. The base gets the new path too, so
/// that the merge matches the item with the newly inferred one.
pub(crate) fn in_architecture(
    base: &mut Value,
    disk: &mut Value,
    fresh: &Value,
    today: &NewPaths<'_>,
) {
    let moves = today.moves;
    for (list, inferred) in entries(fresh) {
        let path_key = if list == "directories" { "path" } else { "file" };
        let originals: HashSet<&Value> = items(&base[list]).collect();
        let edited = paths(items(&disk[list]).filter(|item| !originals.contains(item)), path_key);
        let on_disk = paths(items(&disk[list]), path_key);
        let inferred = paths(items(inferred), path_key);

        let mut new_paths = BTreeMap::new();
        let mut replaced = HashSet::default();
        for old in &edited {
            if inferred.contains(old) && !moves.reused.contains(old) {
                continue;
            }
            let Some(new) = moves.new_paths.get(old).cloned().or_else(|| today.of(old)) else {
                continue;
            };
            if inferred.contains(&new) && (moves.reused.contains(&new) || !on_disk.contains(&new)) {
                replaced.extend((!edited.contains(&new)).then(|| new.clone()));
                new_paths.insert(old.as_str(), new);
            }
        }
        if new_paths.is_empty() {
            continue;
        }
        for document in [&mut *base, &mut *disk] {
            // What was only inferred of the code that used to be at a path makes way.
            if let Some(list) = document.get_mut(list).and_then(Value::as_array_mut) {
                list.retain(|item| {
                    item[path_key].as_str().is_none_or(|path| !replaced.contains(path))
                });
            }
            for item in items_mut(document, list) {
                if let Some(new) = item[path_key].as_str().and_then(|old| new_paths.get(old)) {
                    item[path_key] = json!(new);
                }
            }
        }
    }
}

fn paths<'a>(items: impl Iterator<Item = &'a Value>, path_key: &str) -> HashSet<String> {
    items.filter_map(|item| item[path_key].as_str()).map(str::to_owned).collect()
}

/// Updates the `files` of the decisions in `document`, and returns a remark for each change.
pub(crate) fn in_decisions(document: &mut Value, today: &NewPaths<'_>) -> Vec<String> {
    let mut remarks = Vec::new();
    for decision in items_mut(document, "decisions") {
        let title = decision["title"].to_string();
        for path in items_mut(decision, "files") {
            if let Some(old) = path.as_str()
                && let Some(new) = today.of(old)
            {
                remarks.push(format!("the decision {title} now names {new} in place of {old}"));
                *path = json!(new);
            }
        }
    }
    remarks
}

/// Updates the paths in the text of the constraints, and returns a remark for each change.
pub(crate) fn in_constraints(value: &mut Value, today: &NewPaths<'_>) -> Vec<String> {
    match value {
        Value::String(rule) => in_rule(rule, today),
        Value::Array(list) => {
            list.iter_mut().flat_map(|item| in_constraints(item, today)).collect()
        }
        Value::Object(fields) => {
            let own = fields.iter_mut().filter(|(key, _)| *key != "$schema" && *key != "version");
            own.flat_map(|(_, field)| in_constraints(field, today)).collect()
        }
        _ => Vec::new(),
    }
}

fn in_rule(rule: &mut String, today: &NewPaths<'_>) -> Vec<String> {
    let written = rule.clone();
    let mentions: Vec<(usize, &str)> = mentioned_paths(&written).collect();
    let mut remarks = Vec::new();
    for &(offset, old) in mentions.iter().rev() {
        // A rule that names both paths is about the move itself.
        if let Some(new) = today.of_mention(old)
            && !mentions
                .iter()
                .any(|(_, other)| other.trim_end_matches('/') == new.trim_end_matches('/'))
        {
            rule.replace_range(offset..offset + old.len(), &new);
            remarks.push(format!("a constraint now names {new} in place of {old}"));
        }
    }
    remarks
}
