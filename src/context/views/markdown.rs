//! Rendering the context as Markdown.

use serde_json::Value;

use super::inline::{ModuleSummary, inline, label};
use super::trim::Trimmed;
use crate::base::text::json::{entries, items, strings};
use crate::base::text::{budget, prose};
use crate::context::format::{Doc, is_empty};

const MAX_COMMAND_CHARS: usize = 300;
/// A list that is longer than this gets a line for each item.
const MAX_INLINE_LIST_BYTES: usize = 120;
const MAX_EXPORTS_PER_FILE: usize = 8;

/// Renders `title` and then a section for each document.
pub(super) fn render(title: &str, trimmed: &Trimmed) -> String {
    let mut text = format!("{title}\n\n");
    for (&doc, value) in &trimmed.docs {
        let body = match doc {
            Doc::Decisions => newest_first(value).map(decision).collect(),
            Doc::Map => map(value),
            _ => fields(value),
        };
        text += &section(&format!("## {}", heading(doc)), &body);
    }
    text + &trimmed.omission_line()
}

/// Renders `body` under `heading`, or nothing if it is empty.
pub(super) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("{heading}\n\n{}\n", escape_comments(body))
    }
}

/// Renders a list item for each field of `document`.
pub(super) fn fields(document: &Value) -> String {
    let present = entries(document).filter(|(_, value)| !is_empty(value));
    present.map(|(key, value)| field(key, value)).collect()
}

/// Keeps the project's own text from hiding what follows it, or from passing for a block's marker.
pub(crate) fn escape_comments(text: &str) -> String {
    text.replace("<!--", "&lt;!--")
        .replace(">>> lodemap >>>", "&gt;&gt;&gt; lodemap &gt;&gt;&gt;")
        .replace("<<< lodemap <<<", "&lt;&lt;&lt; lodemap &lt;&lt;&lt;")
}

fn heading(doc: Doc) -> &'static str {
    match doc {
        Doc::Project => "Project",
        Doc::Stack => "Stack",
        Doc::Architecture => "Architecture",
        Doc::Constraints => "Constraints",
        Doc::Decisions => "Decisions",
        Doc::Map => "Code Map",
    }
}

fn field(key: &str, value: &Value) -> String {
    let name = field_name(key);
    let lines: Vec<String> = match value {
        Value::Object(_) if key == "commands" => {
            entries(value).map(|(kind, list)| commands(kind, list)).collect()
        }
        Value::Array(list) if list.len() > 1 && needs_own_lines(value) => {
            list.iter().map(inline).collect()
        }
        _ => return format!("- **{name}:** {}\n", inline(value)),
    };
    let nested: String = lines.iter().map(|line| format!("  - {line}\n")).collect();
    format!("- **{name}:**\n{nested}")
}

fn needs_own_lines(list: &Value) -> bool {
    items(list).any(Value::is_object) || inline(list).len() > MAX_INLINE_LIST_BYTES
}

fn field_name(key: &str) -> String {
    let mut name = match key {
        "cicd" => "CI".to_owned(),
        "orm" => "ORM".to_owned(),
        "apiStyle" | "apiEndpoints" => label(key).replace("api", "API"),
        _ => label(key),
    };
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

pub(super) fn commands(kind: &str, list: &Value) -> String {
    let quoted: Vec<String> = strings(list)
        .map(|command| format!("`{}`", prose::shorten(command, MAX_COMMAND_CHARS)))
        .collect();
    format!("{}: {}", label(kind), quoted.join(", "))
}

pub(super) fn newest_first(document: &Value) -> impl Iterator<Item = &Value> {
    document["decisions"].as_array().into_iter().flatten().rev()
}

fn decision(decision: &Value) -> String {
    let [title, status, id, rationale] =
        ["title", "status", "id", "rationale"].map(|key| inline(&decision[key]));
    let mut text = format!("- **{title}** ({status}, id {id}): {rationale}\n");
    for (key, value) in entries(decision) {
        if !matches!(key, "title" | "status" | "id" | "rationale" | "timestamp") {
            text += &format!("  - {}: {}\n", label(key), inline(value));
        }
    }
    text
}

fn map(map: &Value) -> String {
    let mut text = String::new();
    let hubs: Vec<String> = items(&map["hubs"]).map(|hub| inline(&hub["file"])).collect();
    if !hubs.is_empty() {
        text += &format!("- **Most imported:** {}\n", hubs.join(", "));
    }
    text.extend(items(&map["modules"]).map(module));
    text
}

fn module(module: &Value) -> String {
    let ModuleSummary { title, notes, file_names, file_count } = ModuleSummary::of(module);
    let mut text = format!("- {title}: {}", prose::count(file_count, "file"));
    if let Some(notes) = notes {
        text += &format!(" · notes: {notes}");
    }
    text.push('\n');
    for (name, entry) in file_names.iter().zip(items(&module["files"])) {
        text += &file(name, entry);
    }
    text
}

fn file(name: &str, entry: &Value) -> String {
    let mut text = format!("  - {name}");
    if let Some(role) = entry.get("role") {
        text += &format!(" ({})", inline(role));
    }
    let exports: Vec<String> = strings(&entry["exports"]).map(prose::one_line).collect();
    if !exports.is_empty() {
        text += &format!(": {}", budget::list(&exports, MAX_EXPORTS_PER_FILE));
    }
    text + "\n"
}
