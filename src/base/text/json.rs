//! JSON values: reading them leniently, and writing them for people and for diffs.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::{Number, Value};

use super::patterns::pattern;

/// Tells serde's `skip_serializing_if` to leave out zero and false, as the stored formats do.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Parses a message from an agent, whose strings may not be valid Unicode.
pub(crate) fn parse_from_client(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// Replaces each half of a surrogate pair that stands alone, such as `\ud83d`. JavaScript writes
/// one when a string has been cut in the middle of an emoji, and Rust's strings cannot hold it.
fn without_lone_surrogates(text: &str) -> String {
    // An escaped backslash and a whole pair are matched first, so that they are passed over.
    let escape = pattern!(r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)");
    let replace = |found: &regex::Captures<'_>| match found.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => found[0].to_owned(),
    };
    escape.replace_all(text, replace).into_owned()
}

/// Returns the value itself if it is a string, or else the strings in it if it is an array.
pub(crate) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).filter_map(Value::as_str))
}

/// Returns the items of an array, and nothing for any other value.
pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Returns the entries of an object, and nothing for any other value.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Returns the value of `key` in any letter case, since a person may have typed it, or else null.
pub(crate) fn field<'v>(object: &'v Value, key: &str) -> &'v Value {
    entries(object)
        .find(|(written, _)| written.eq_ignore_ascii_case(key))
        .map_or(&Value::Null, |(_, value)| value)
}

/// Returns a copy of `object` in which each of `keys` that it has only in another letter case is
/// spelled correctly.
pub(crate) fn with_corrected_keys(object: &Value, keys: &[&str]) -> Value {
    let mut corrected = serde_json::Map::new();
    for (written, value) in entries(object) {
        let key = keys
            .iter()
            .copied()
            .find(|&key| key.eq_ignore_ascii_case(written) && object.get(key).is_none())
            .unwrap_or(written);
        corrected.insert(key.to_owned(), value.clone());
    }
    Value::Object(corrected)
}

/// Tells whether a format's `version`, written as `2`, `2.0` or `"2.0.0"`, has a major number above
/// `known`.
pub(crate) fn is_newer(version: &Value, known: u64) -> bool {
    let written = version.as_str().map_or_else(|| version.to_string(), str::to_owned);
    let major = written.trim().split('.').next().and_then(|major| major.parse::<u64>().ok());
    major.is_some_and(|major| major > known)
}

/// Is given a member's key, which an array's item lacks, and its value.
type MemberTest<'a> = dyn Fn(Option<&str>, &Value) -> bool + 'a;

/// Writes indented JSON, but keeps the members that `is_one_line` picks on one line each.
///
/// A number that also occurs in the JSON text `previous` is spelled as it is there, so that it
/// loses none of its digits.
pub(crate) fn pretty(
    value: &Value,
    indent: &str,
    previous: &str,
    is_one_line: &MemberTest<'_>,
) -> String {
    let mut printer =
        Printer { text: String::new(), indent, is_one_line, spellings: float_spellings(previous) };
    printer.write_value(value, Layout::Indented { depth: 0 });
    printer.text
}

/// Maps a float, as serde_json prints it, to the ways in which a text spells it, in order.
type Spellings<'a> = HashMap<String, VecDeque<&'a str>>;

/// Collects the numbers in `json` that are read as floats: fractions and very large integers.
fn float_spellings(json: &str) -> Spellings<'_> {
    let mut in_string = false;
    let mut is_escaped = false;
    let is_outside_number = |c: char| {
        let was_in_string = in_string;
        if c == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = c == '\\' && !is_escaped;
        was_in_string || !(c.is_ascii_digit() || "+-.eE".contains(c))
    };
    let mut spellings = Spellings::default();
    for token in json.split(is_outside_number).filter(|token| !token.is_empty()) {
        if let Some(number) = token.parse::<Number>().ok().filter(Number::is_f64) {
            spellings.entry(number.to_string()).or_default().push_back(token);
        }
    }
    spellings
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Indented { depth: usize },
    OneLine,
}

struct Printer<'a> {
    text: String,
    indent: &'a str,
    is_one_line: &'a MemberTest<'a>,
    spellings: Spellings<'a>,
}

impl Printer<'_> {
    fn write_value(&mut self, value: &Value, layout: Layout) {
        match value {
            Value::Array(items) => {
                self.text.push('[');
                self.write_members(items.iter().map(|item| (None, item)), layout);
                self.text.push(']');
            }
            Value::Object(_) => {
                self.text.push('{');
                self.write_members(entries(value).map(|(key, value)| (Some(key), value)), layout);
                self.text.push('}');
            }
            Value::Number(number) => {
                let printed = number.to_string();
                let spelling = self.spellings.get_mut(&printed).and_then(VecDeque::pop_front);
                self.text += spelling.unwrap_or(&printed);
            }
            scalar => self.text += &scalar.to_string(),
        }
    }

    /// Writes the entries of an object, or the items of an array, which have no keys.
    fn write_members<'v>(
        &mut self,
        members: impl Iterator<Item = (Option<&'v str>, &'v Value)>,
        layout: Layout,
    ) {
        let (inner_layout, separator) = match layout {
            Layout::Indented { depth } => (Layout::Indented { depth: depth + 1 }, ","),
            Layout::OneLine => (Layout::OneLine, ", "),
        };
        let mut has_members = false;
        for (key, value) in members {
            if has_members {
                self.text += separator;
            }
            has_members = true;
            self.start_line(inner_layout);
            if let Some(key) = key {
                // Serializing a string cannot fail.
                self.text += &serde_json::to_string(key).unwrap_or_default();
                self.text += ": ";
            }
            let starts_one_line = layout != Layout::OneLine && (self.is_one_line)(key, value);
            self.write_value(value, if starts_one_line { Layout::OneLine } else { inner_layout });
        }
        if has_members {
            self.start_line(layout);
        }
    }

    fn start_line(&mut self, layout: Layout) {
        if let Layout::Indented { depth } = layout {
            self.text.push('\n');
            for _ in 0..depth {
                self.text += self.indent;
            }
        }
    }
}
