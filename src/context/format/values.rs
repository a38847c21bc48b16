//! The format's conventions for JSON values, and helpers for working with them.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::base::text::json::entries;
use crate::base::text::pattern;

/// Converts `value` to JSON without its null and empty fields, which the format leaves out.
pub(crate) fn sparse_json(value: &impl Serialize) -> Value {
    let mut value = json!(value);
    remove_empty_fields(&mut value);
    value
}

fn remove_empty_fields(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                remove_empty_fields(item);
            }
        }
        Value::Object(fields) => fields.retain(|_, field| {
            remove_empty_fields(field);
            !is_empty(field)
        }),
        _ => {}
    }
}

/// Tells whether `value` is null, `[]` or `{}`. An empty string does not count.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    }
}

/// Tells whether `key` is one such as `dependencies` or `devDependencies`, whose object maps
/// packages to versions and is handled entry by entry, like a list.
pub(crate) fn is_dependency_table(key: &str) -> bool {
    key.ends_with("ependencies")
}

/// Returns the items of the list `object[key]`, or none if that is not a list.
pub(crate) fn items_mut<'a>(
    object: &'a mut Value,
    key: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Copies, in order, the entries of `object` whose key `keep` accepts.
pub(crate) fn clone_entries(object: &Value, keep: impl Fn(&str) -> bool) -> Map<String, Value> {
    entries(object)
        .filter(|(key, _)| keep(key))
        .map(|(key, value)| (key.to_owned(), value.clone()))
        .collect()
}

/// Returns each word of a record's `text` that may be a path, with its offset.
pub(crate) fn mentioned_paths(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Matches any word with a dot or a slash, such as `round.ts` and `app/[id]/*`.
    pattern!(r"[\w@-]*[./][\w@./\[\]*-]*").find_iter(text).map(|word| {
        let path = word.as_str().trim_start_matches("./");
        (word.end() - path.len(), path.trim_end_matches(['.', '*']))
    })
}

/// Returns the current time as the format writes it: in UTC, with milliseconds.
pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// Parses a timestamp of any time zone and precision. Returns `None` for any other value.
pub(crate) fn parse_timestamp(value: &Value) -> Option<jiff::Timestamp> {
    value.as_str()?.parse().ok()
}
