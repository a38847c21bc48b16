//! Merging the changes that two machines or branches made to one memory, so that neither is lost.

use serde_json::{Value, json};

use super::fields;
use super::file::MemoryFile;
use super::record::MemoryStatus;
use crate::base::text::json::entries;

/// Merges two versions of a memory's file, given their common ancestor `base`. A version is `None`
/// if the file was deleted there, and a change wins over a deletion. Returns `None` if a version
/// is not a valid memory. `elsewhere` starts a note on what had to give way, as in "On another
/// machine".
pub(super) fn three_way(
    base: Option<&[u8]>,
    ours: Option<Vec<u8>>,
    theirs: Option<Vec<u8>>,
    elsewhere: &str,
) -> Option<Vec<u8>> {
    let (Some(our_bytes), Some(their_bytes)) = (&ours, &theirs) else { return ours.or(theirs) };
    let base = base.and_then(|bytes| MemoryFile::parse(bytes).ok());
    let ours = MemoryFile::parse(our_bytes).ok()?;
    let theirs = MemoryFile::parse(their_bytes).ok()?;

    // The version that was confirmed later is the starting point, and wins where only one can.
    let is_theirs_newer = theirs.to_memory("").ok()?.touched_at_seconds()
        > ours.to_memory("").ok()?.touched_at_seconds();
    let (mut merged, older) = if is_theirs_newer { (theirs, ours) } else { (ours, theirs) };
    let (base_front_matter, base_body) = match &base {
        Some(base) => (&base.front_matter, base.body.as_str()),
        None => (&Value::Null, ""),
    };
    let notes = merge_changed_keys(&mut merged, &older, base_front_matter, elsewhere)?;
    remove_deleted_keys(&mut merged, &older, base_front_matter);
    merge_bodies(&mut merged, older.body, base_body, elsewhere);
    merged.body += &notes;
    Some(merged.to_bytes())
}

/// Brings in the keys that `older` changed. Returns a note on each value that had to give way.
fn merge_changed_keys(
    merged: &mut MemoryFile,
    older: &MemoryFile,
    base: &Value,
    elsewhere: &str,
) -> Option<String> {
    let mut notes = String::new();
    for (key, older_value) in entries(&older.front_matter) {
        let newer_value = merged.front_matter[key].clone();
        if *older_value == base[key] || *older_value == newer_value {
            continue;
        }
        merged.front_matter[key] = match key {
            _ if newer_value == base[key] => older_value.clone(),
            "confidence" => json!(fields::number(&newer_value)?.max(fields::number(older_value)?)),
            "status" if *older_value == MemoryStatus::Superseded.as_str() => older_value.clone(),
            "status" | "touchedAt" | "createdAt" | "decays" => newer_value,
            // Of two anchors on the same code, the newer is kept because it has the later hash.
            "anchors" => union(&newer_value, older_value, is_same_anchor),
            _ if newer_value.is_array() || older_value.is_array() => {
                union(&newer_value, older_value, Value::eq)
            }
            _ => {
                notes += &format!("\n{elsewhere}, `{key}` was: {older_value}\n");
                newer_value
            }
        };
    }
    Some(notes)
}

/// Removes the keys that `older` deleted, unless the newer version changed them.
fn remove_deleted_keys(merged: &mut MemoryFile, older: &MemoryFile, base: &Value) {
    for (key, base_value) in entries(base) {
        if !older.has_key(key) && merged.front_matter[key] == *base_value {
            merged.remove(key);
        }
    }
}

/// Takes the body that changed. If both did, the older is quoted below the newer.
fn merge_bodies(merged: &mut MemoryFile, older_body: String, base_body: &str, elsewhere: &str) {
    if merged.body == base_body {
        merged.body = older_body;
    } else if older_body != base_body && older_body != merged.body {
        merged.body += &format!("\n{elsewhere}, this read:\n\n{}\n", older_body.trim());
    }
}

fn is_same_anchor(a: &Value, b: &Value) -> bool {
    a == b || (a.is_object() && a["path"] == b["path"] && a["symbol"] == b["symbol"])
}

/// Returns the items of `first`, and then those of `second` that `first` lacks.
fn union(first: &Value, second: &Value, is_same: impl Fn(&Value, &Value) -> bool) -> Value {
    let is_new = |item: &&Value| !fields::list(first).any(|known| is_same(known, item));
    fields::list(first).chain(fields::list(second).filter(is_new)).cloned().collect()
}
