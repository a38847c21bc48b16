//! Carrying an edit across a git merge to where the other branch has moved or retired its entry.
//!
//! One branch may rename or delete a module while the other rewrites its notes. Merged value by
//! value, the new place would keep the old notes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::map_fields::{MODULE_KEYS, RETIRED_KEY, editable_fields, module_entries};
use super::renames;
use crate::base::text::json::items;
use crate::context::format::items_mut;

/// Where one version of the map keeps what was written on a module.
#[derive(PartialEq)]
struct Place {
    list: &'static str,
    path: String,
}

/// Gives both sides the edit that only one of them made, for each module that a side has moved.
pub(crate) fn align(ancestor: &mut Value, ours: &mut Value, theirs: &mut Value) {
    for map in [&mut *ancestor, &mut *ours, &mut *theirs] {
        // An absent list could not be merged item by item.
        if let Some(fields) = map.as_object_mut() {
            fields.entry(RETIRED_KEY).or_insert_with(|| json!([]));
        }
    }
    let (our_places, their_places) = (places(ancestor, ours), places(ancestor, theirs));
    for (path, our_place) in &our_places {
        let original = Place { list: "modules", path: path.clone() };
        if let Some(their_place) = their_places.get(path)
            && (*our_place != original || *their_place != original)
            && let Some(before) = entry_at(ancestor, &original)
            && let Some(our_entry) = entry_at(ours, our_place)
            && let Some(their_entry) = entry_at(theirs, their_place)
        {
            let stayed = [our_place, their_place].map(|place| *place == original);
            align_entries(before, [our_entry, their_entry], stayed);
        }
    }
}

/// Finds each of the ancestor's modules in one `side`.
fn places(ancestor: &Value, side: &Value) -> BTreeMap<String, Place> {
    let moves = renames::moved_modules(ancestor, side, |_| false);
    let mut lists: BTreeMap<&str, &'static str> = BTreeMap::new();
    for list in [RETIRED_KEY, "modules"] {
        lists.extend(items(&side[list]).filter_map(|entry| Some((entry["path"].as_str()?, list))));
    }
    let locate = |(old, _): (&str, &Value)| {
        let path = moves.get(old).copied().unwrap_or(old);
        Some((old.to_owned(), Place { list: lists.get(path)?, path: path.to_owned() }))
    };
    module_entries(ancestor).filter_map(locate).collect()
}

fn entry_at<'m>(map: &'m mut Value, place: &Place) -> Option<&'m mut Value> {
    items_mut(map, place.list).filter(|entry| entry["path"] == place.path).last()
}

/// An entry that `stayed` at the old path gives its values up, or they would be retired as well.
fn align_entries(before: &mut Value, mut sides: [&mut Value; 2], stayed: [bool; 2]) {
    let fields = sides.iter().flat_map(|entry| editable_fields(entry, MODULE_KEYS));
    let keys: Vec<String> = fields.map(|(key, _)| key).collect();
    for key in keys {
        let [ours, theirs] = sides.each_ref().map(|entry| entry.get(&key).cloned());
        // A retired entry has only manual values, so one that it lacks was not deleted by a person.
        let newer = match (ours, theirs) {
            (ours, theirs) if ours == theirs => ours,
            (old, new) | (new, old) if old.as_ref() == before.get(&key) => new,
            _ => continue,
        };
        let Some(newer) = newer else { continue };
        for (entry, has_stayed) in sides.iter_mut().zip(stayed) {
            if has_stayed {
                remove(entry, &key);
                remove(before, &key);
            } else {
                entry[&key] = newer.clone();
            }
        }
    }
}

fn remove(entry: &mut Value, key: &str) {
    if let Some(fields) = entry.as_object_mut() {
        fields.shift_remove(key);
    }
}
