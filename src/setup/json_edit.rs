//! Inserts a value into a JSON settings file and removes it, and moves no other byte.
//!
//! The text is spliced by hand because the editing methods of jsonc-parser's CST tidy the white
//! space around a change: `{"a":1}` gains line breaks, and `{ }` comes back as `{}`.
//!
//! No record is kept of what an insertion created, so removal tells it from the layout. A value
//! that goes into an existing empty object or list follows its bracket directly, while a created
//! one opens with a line break. Likewise, only a created file is its object and one line break.

use std::cmp::Reverse;
use std::ops::Range;

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult, parse_to_ast};
use serde_json::{Value, json};

use crate::base::text::json::pretty;

const DEFAULT_INDENT: &str = "  ";

/// Why a file cannot be edited, as a clause that follows "cannot edit FILE:".
type Reason = String;

/// Returns the value that the keys of `path` lead to.
pub(super) fn get(text: &str, path: &[&str]) -> Result<Option<Value>, Reason> {
    let parsed = parse(text)?;
    Ok(descend(&parsed, path)?.value.map(|value| value.clone().into()))
}

/// Adds a value at a `path` that has none. `file` is `None` if it does not exist.
pub(super) fn insert(file: Option<&str>, path: &[&str], value: &Value) -> Result<String, Reason> {
    let text = file.unwrap_or_default();
    let parsed = parse(text)?;
    let objects = descend(&parsed, path)?.objects;
    let style = Style::of(text, &objects);
    // The objects that are missing are created around the value.
    let depth = objects.len();
    let nested = path[depth..].iter().rfold(value.clone(), |inner, &key| json!({key: inner}));
    let formatted = style.format(&nested, depth);
    let edited = match objects.last() {
        Some(object) => {
            let property = format!("{}: {formatted}", json!(path[depth - 1]));
            Container::of_object(object).insert_first(text, &property, &style)
        }
        None => format!("{text}{formatted}{}", if file.is_none() { "\n" } else { "" }),
    };
    match get(&edited, path)? {
        Some(found) if found == *value => Ok(edited),
        _ => Err("it ends within a comment".to_owned()),
    }
}

/// Adds an item to the list at `path`, which is created if need be. The item goes last, because
/// Codex knows the hooks that the user has approved by their positions.
pub(super) fn push(file: Option<&str>, path: &[&str], item: &Value) -> Result<String, Reason> {
    let text = file.unwrap_or_default();
    let parsed = parse(text)?;
    let Descent { objects, value } = descend(&parsed, path)?;
    let Some(value) = value else { return insert(file, path, &json!([item])) };
    let style = Style::of(text, &objects);
    let item = style.format(item, path.len() + 1);
    Ok(Container::of_list(value, path)?.insert_last(text, &item, &style))
}

/// Removes a value, and whatever [`insert`] created for it. Returns `None` if that was the file.
pub(super) fn remove(text: &str, path: &[&str]) -> Result<Option<String>, Reason> {
    let parsed = parse(text)?;
    let descent = descend(&parsed, path)?;
    if descent.value.is_none() {
        return Ok(Some(text.to_owned()));
    }
    Ok(remove_innermost(text, &parsed, descent.steps(path)))
}

/// Works like [`remove`] for one item of the list at `path`.
pub(super) fn remove_item(
    text: &str,
    path: &[&str],
    index: usize,
) -> Result<Option<String>, Reason> {
    let parsed = parse(text)?;
    let descent = descend(&parsed, path)?;
    let Some(value) = descent.value else { return Ok(Some(text.to_owned())) };
    let list = Container::of_list(value, path)?;
    let Some(member) = list.members.get(index).cloned() else { return Ok(Some(text.to_owned())) };
    let mut steps = descent.steps(path);
    steps.push(Step { container: list, member });
    Ok(remove_innermost(text, &parsed, steps))
}

/// How far the keys of a path lead.
struct Descent<'p, 't> {
    /// The object in which each key was looked up, from the top down.
    objects: Vec<&'p Object<'t>>,
    /// The value of the last key, if every key was found.
    value: Option<&'p ast::Value<'t>>,
}

/// A container on the way to a value, and its member that leads on.
struct Step {
    container: Container,
    member: Range<usize>,
}

fn descend<'p, 't>(parsed: &'p ParseResult<'t>, path: &[&str]) -> Result<Descent<'p, 't>, Reason> {
    let mut descent = Descent { objects: Vec::new(), value: parsed.value.as_ref() };
    for (depth, key) in path.iter().enumerate() {
        let Some(value) = descent.value else { break };
        let object = value.as_object().ok_or_else(|| match path[..depth].last() {
            Some(parent) => format!("its `{parent}` is not an object"),
            None => "it holds no JSON object".to_owned(),
        })?;
        let mut found = object.properties.iter().filter(|property| property.name.as_str() == *key);
        descent.objects.push(object);
        descent.value = found.next().map(|property| &property.value);
        if found.next().is_some() {
            return Err(format!("it has `{key}` twice"));
        }
    }
    Ok(descent)
}

impl Descent<'_, '_> {
    fn steps(&self, path: &[&str]) -> Vec<Step> {
        let step = |(object, key): (&&Object<'_>, &&str)| {
            Some(Step { container: Container::of_object(object), member: span(object.get(key)?) })
        };
        self.objects.iter().zip(path).filter_map(step).collect()
    }
}

/// Removes the member of the last step, with the containers that were created for it.
fn remove_innermost(text: &str, parsed: &ParseResult<'_>, mut steps: Vec<Step>) -> Option<String> {
    let mut created = 0..0;
    while let Some(Step { container, member }) = steps.pop() {
        if !container.was_created(text) {
            return Some(remove_member(text, parsed, member));
        }
        created = container.span;
    }
    let (before, after) = (&text[..created.start], &text[created.end..]);
    let was_file_created = before.is_empty() && matches!(after, "\n" | "\r\n");
    if was_file_created { None } else { Some([before, after].concat()) }
}

/// How a file is laid out, so that what is added looks like the rest.
struct Style<'a> {
    line_break: &'a str,
    indent: &'a str,
}

impl<'a> Style<'a> {
    /// `objects` start with the file's top-level object, if it has one.
    fn of(text: &'a str, objects: &[&Object<'_>]) -> Self {
        let indent = objects.first().and_then(|root| Container::of_object(root).indent(text));
        Self {
            line_break: if text.contains("\r\n") { "\r\n" } else { "\n" },
            indent: indent.unwrap_or(DEFAULT_INDENT),
        }
    }

    /// Pretty-prints a value that is nested in `depth` objects and lists.
    fn format(&self, value: &Value, depth: usize) -> String {
        let new_line = format!("{}{}", self.line_break, self.indent.repeat(depth));
        pretty(value, self.indent, "", &|_, _| false).replace('\n', &new_line)
    }
}

/// The bytes of an object or a list, and of each of its properties or items.
struct Container {
    span: Range<usize>,
    members: Vec<Range<usize>>,
}

impl Container {
    fn of_object(object: &Object<'_>) -> Self {
        Self { span: span(object), members: object.properties.iter().map(span).collect() }
    }

    fn of_list(value: &ast::Value<'_>, path: &[&str]) -> Result<Self, Reason> {
        let list =
            value.as_array().ok_or_else(|| format!("its `{}` is not a list", path.join(".")))?;
        Ok(Self { span: span(list), members: list.elements.iter().map(span).collect() })
    }

    fn insert_first(&self, text: &str, member: &str, style: &Style<'_>) -> String {
        let (before, after) = text.split_at(self.span.start + 1);
        let comma = if self.members.is_empty() { "" } else { "," };
        format!("{before}{}{member}{comma}{after}", self.new_line(text, style))
    }

    fn insert_last(&self, text: &str, member: &str, style: &Style<'_>) -> String {
        let Some(last) = self.members.last() else { return self.insert_first(text, member, style) };
        let (before, after) = text.split_at(last.end);
        format!("{before},{}{member}{after}", self.new_line(text, style))
    }

    /// Returns what goes before a new member, which is nothing unless the others start lines.
    fn new_line(&self, text: &str, style: &Style<'_>) -> String {
        self.indent(text).map(|indent| format!("{}{indent}", style.line_break)).unwrap_or_default()
    }

    /// Returns the indentation of the first member, if that starts a line.
    fn indent<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (_, indent) =
            white_space_before(text, self.members.first()?.start).rsplit_once('\n')?;
        Some(indent)
    }

    /// Tells whether this looks as [`insert`] creates it: one member, on a line of its own.
    fn was_created(&self, text: &str) -> bool {
        let [only] = &self.members[..] else { return false };
        let before = &text[self.span.start + 1..only.start];
        let after = &text[only.end..self.span.end - 1];
        before.contains('\n') && before.trim().is_empty() && after.trim().is_empty()
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Removes a member, the white space before it and one comma.
fn remove_member(text: &str, parsed: &ParseResult<'_>, member: Range<usize>) -> String {
    let mut tokens = parsed
        .tokens
        .iter()
        .flatten()
        .filter(|found| !matches!(found.token, Token::CommentLine(_) | Token::CommentBlock(_)));
    let previous = tokens.clone().take_while(|found| found.range.end <= member.start).last();
    let next = tokens.find(|found| found.range.start >= member.end);
    let comma = [next, previous].into_iter().flatten().find(|found| found.token == Token::Comma);

    // The line break after a `//` comment has to stay, unless another follows the member.
    let follows_comment =
        previous.is_some_and(|previous| text[previous.range.end..member.start].contains("//"));
    let ends_line =
        text[member.end..].trim_start_matches([',', ' ', '\t']).starts_with(['\r', '\n']);
    let space =
        if follows_comment && !ends_line { "" } else { white_space_before(text, member.start) };

    let mut cuts = Vec::from_iter(comma.map(|comma| comma.range.start..comma.range.end));
    cuts.push(member.start - space.len()..member.end);
    cuts.sort_by_key(|cut| Reverse(cut.start));
    let mut edited = text.to_owned();
    for cut in cuts {
        edited.replace_range(cut, "");
    }
    edited
}

fn white_space_before(text: &str, offset: usize) -> &str {
    &text[text[..offset].trim_end().len()..offset]
}

/// Parses JSON that may have comments and trailing commas.
fn parse(text: &str) -> Result<ParseResult<'_>, Reason> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    parse_to_ast(text, &CollectOptions { tokens: true, ..CollectOptions::default() }, &options)
        .map_err(|cause| format!("it is not valid JSON: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const X: &[&str] = &["mcpServers", "x"];

    #[test]
    fn removing_an_entry_undoes_inserting_it() {
        let entry = json!({"command": "x", "args": ["serve"]});
        let files = [
            "",
            "\n",
            "{}",
            "{}\n",
            "{\n}\n",
            "{ }",
            "// mine\n",
            "{\"a\":1}",
            r#"{"a": "\"mcpServers\": {\"x\": {}}", "b": {"mcpServers": {"x": 1}}}"#,
            r#"/* "mcpServers": {"x": 1} */ {"mcp\u0053ervers" : { "b": {"x": 1} }}"#,
            "{\n\t\"a\": 1\n}\n",
            "{\n  // none\n}",
            "{\"mcpServers\":{}}",
            "{\n  \"mcpServers\": {\n  }\n}\n",
            "{\r\n  \"mcpServers\": {}\r\n}\r\n",
            "{ // top\n  \"mcpServers\": { // ours\n    \"b\": {\"url\": \"http://b\"},\n  },\n}",
            "{\"u\": \"http://é\", \"mcpServers\": {\"b\": {}}}",
        ];
        for file in files.map(Some).into_iter().chain([None]) {
            let with = insert(file, X, &entry).unwrap();
            assert_eq!(get(&with, X).unwrap().as_ref(), Some(&entry), "{with}");
            assert_eq!(remove(&with, X).unwrap().as_deref(), file, "{with}");
        }
    }

    #[test]
    fn an_entry_that_a_client_moved_to_the_end_leaves_valid_json() {
        assert_eq!(
            remove("{\"mcpServers\": {\"a\": 1,\n \"x\": 2\n}}", X).unwrap().unwrap(),
            "{\"mcpServers\": {\"a\": 1\n}}"
        );
        assert_eq!(
            get(
                &remove("{\"mcpServers\": {\"a\": 1, // b\n \"x\": 2}}", X).unwrap().unwrap(),
                &["mcpServers", "a"]
            ),
            Ok(Some(json!(1)))
        );
    }

    #[test]
    fn removing_items_in_any_order_undoes_pushing_them() {
        let item = json!({"command": "x"});
        let paths: [&[&str]; 2] = [&["hooks", "a"], &["hooks", "b"]];
        let files = [
            "{}",
            "{\"hooks\": {}}",
            "{\n  \"hooks\": {\n    \"a\": []\n  }\n}\n",
            "{\n  \"hooks\": {\n    \"a\": [\n    ]\n  }\n}\n",
            "{\"hooks\":{\"b\":[1,2],\"c\":[]}}",
            "{\r\n\t\"hooks\": {\r\n\t\t\"a\": [\r\n\t\t\t1, // mine\r\n\t\t]\r\n\t}\r\n}",
            "{\"hooks\": {\"a\": [\n  \"http://a\"], \"b\": [\n  1 // last\n]}}",
        ];
        for file in files.map(Some).into_iter().chain([None]) {
            let first = push(file, paths[0], &item).unwrap();
            let both = push(Some(&first), paths[1], &item).unwrap();
            for order in [[0, 1], [1, 0]] {
                let mut text = Some(both.clone());
                for path in order.map(|index| paths[index]) {
                    let list = get(text.as_ref().unwrap(), path).unwrap().unwrap();
                    let last = list.as_array().unwrap().len() - 1;
                    assert_eq!(list[last], item);
                    text = remove_item(&text.unwrap(), path, last).unwrap();
                }
                assert_eq!(text.as_deref(), file, "{both}");
            }
        }
    }
}
