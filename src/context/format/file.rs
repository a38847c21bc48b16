//! Parsing one JSON file strictly, and writing it back in the style in which it was saved.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::conflict_markers::has_conflict_markers;
use super::doc::Doc;
use super::values::is_empty;
use crate::base::error::{Error, Result};
use crate::base::fs::{TextStyle, decode};
use crate::base::text::json;

const FORMAT_MAJOR_VERSION: u64 = 1;
const DEFAULT_INDENT: &str = "  ";

/// Parses the contents of the file `name`, which must be a JSON object in a known format version.
pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Value> {
    let value = parse_object(name, bytes)?;
    check_version(name, &value)?;
    Ok(value)
}

/// Fails if a newer lodemap wrote the file. A file that is missing or malformed passes.
pub(crate) fn refuse_newer(name: &str, bytes: Option<&[u8]>) -> Result<()> {
    match bytes.map(|bytes| parse_object(name, bytes)) {
        Some(Ok(value)) => check_version(name, &value),
        Some(Err(_)) | None => Ok(()),
    }
}

fn parse_object(name: &str, bytes: &[u8]) -> Result<Value> {
    let Some(text) = decode(bytes.to_vec()) else {
        return Err(
            Error::invalid_data(format!("{name} is not text")).with_hint("restore it from git")
        );
    };
    let UniqueKeys(value) =
        serde_json::from_str(&text).map_err(|cause| syntax_error(name, &text, cause))?;
    if !value.is_object() {
        return Err(Error::invalid_data(format!("{name} holds no JSON object at line 1"))
            .with_hint("its contents must stand between { and }"));
    }
    Ok(value)
}

fn syntax_error(name: &str, text: &str, cause: serde_json::Error) -> Error {
    let error = if has_conflict_markers(text) {
        let line = cause.line();
        Error::invalid_data(format!("{name} has merge conflicts, the first at line {line}"))
            .with_hint("run `lodemap update` to resolve them")
    } else {
        Error::invalid_data(format!("{name} is not valid JSON: {cause}"))
            .with_hint("correct that line; the file has been left as it is")
    };
    error.with_source(cause)
}

fn check_version(name: &str, document: &Value) -> Result<()> {
    // People easily mistake `version` in project.json for the project's own version, so there it
    // counts only if the schema's address has changed too.
    let is_format_version = name != Doc::Project.file_name()
        || document["$schema"].as_str().is_some_and(|schema| !schema.contains("/v1/"));
    let version = &document["version"];
    if is_format_version && json::is_newer(version, FORMAT_MAJOR_VERSION) {
        let message =
            format!("{name} is in format {version}, which is newer than this lodemap reads");
        return Err(Error::invalid_data(message).with_hint("upgrade lodemap"));
    }
    Ok(())
}

/// Serializes `value` with the encoding, line ends and indentation of the file's `previous` contents.
pub(crate) fn serialize(name: &str, value: &Value, previous: Option<&[u8]>) -> Vec<u8> {
    let previous_text = previous.and_then(|bytes| decode(bytes.to_vec())).unwrap_or_default();
    let indent = first_indent(&previous_text).unwrap_or(DEFAULT_INDENT);
    let mut text =
        json::pretty(value, indent, &previous_text, &|key, member| is_one_line(name, key, member));
    if previous_text.ends_with('\n') {
        text.push('\n');
    }
    previous.map(TextStyle::of).unwrap_or_default().encode_file(&text)
}

/// A change to one source file, or to one module of a lean map, should be one line of a diff.
fn is_one_line(file_name: &str, key: Option<&str>, member: &Value) -> bool {
    match Doc::from_file_name(file_name) {
        Some(Doc::Map) => {
            let is_lean_module = member["truncated"] == true && is_empty(&member["files"]);
            key.is_none() && (member.get("file").is_some() || is_lean_module)
        }
        Some(_) => false,
        // The base has the same entries in tables.
        None => key.is_some() && (member["purpose"].is_string() || member["role"].is_string()),
    }
}

fn first_indent(text: &str) -> Option<&str> {
    text.lines()
        .map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
        .find(|indent| !indent.is_empty())
}

/// A JSON value in which no object repeats a key. `Value` alone would silently drop the first of
/// two equal keys, and with it something that a person wrote.
struct UniqueKeys(Value);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(UniqueKeysVisitor).map(Self)
    }
}

struct UniqueKeysVisitor;

/// Implements the visitor's methods for the types that convert straight to a `Value`.
macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),+) => {
        $(fn $method<E>(self, value: $scalar) -> std::result::Result<Value, E> {
            Ok(value.into())
        })+
    };
}

impl<'de> Visitor<'de> for UniqueKeysVisitor {
    type Value = Value;

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(UniqueKeys(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format!("the key \"{key}\" stands twice")));
            }
            let UniqueKeys(value) = entries.next_value()?;
            object.insert(key, value);
        }
        Ok(object.into())
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashSet;

    use super::parse;
    use crate::base::fuzz;
    use crate::context::format::conflict_markers::{Side, keep_both_sides, keep_side};

    #[test]
    fn fuzzed_conflicts_give_only_lines_that_they_hold() {
        let samples = [
            "{\n<<<<<<< HEAD\n\"a\": 1,\n=======\n\"a\": 2,\n>>>>>>> other\n\"b\": []\n}\n",
            "[\n<<<<<<< ours\n1\n||||||| base\n2\n=======\n3\n>>>>>>> theirs\n]\n",
        ];
        fuzz::run(&samples, "\n<<<<<<< a\n|\n=======\n|\n>>>>>>> b\n|<<<<<<<<<", |text| {
            let known: HashSet<&str> = text.lines().map(str::trim_end).collect();
            let resolutions =
                [keep_side(text, Side::Ours), keep_side(text, Side::Theirs), keep_both_sides(text)];
            for resolved in resolutions {
                assert!(resolved.lines().all(|line| known.contains(line.trim_end())));
                // Parsing may fail, but must not panic.
                let _ = parse("map.json", resolved.as_bytes());
            }
        });
    }
}
