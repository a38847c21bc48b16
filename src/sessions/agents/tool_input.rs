//! Rendering a tool call's JSON arguments as text that people can read and search.

use crate::sessions::json::Json;

/// The arguments that say most about a call, in any agent's spelling, the most informative first.
const MAIN_ARGUMENTS: [&str; 14] = [
    "command",
    "commands",
    "cmd",
    "CommandLine",
    "file_path",
    "filePath",
    "notebook_path",
    "TargetFile",
    "AbsolutePath",
    "pattern",
    "query",
    "url",
    "plan",
    "path",
];

/// Renders the main argument's value, and then a `name: value` line for each of the others.
pub(super) fn input_text(input: Json<'_>) -> String {
    let mut arguments = input.object().fields;
    if arguments.is_empty() {
        return if input.raw == "{}" { String::new() } else { value_text(input) };
    }
    let mut lines = Vec::with_capacity(arguments.len());
    let main =
        MAIN_ARGUMENTS.iter().find_map(|main| arguments.iter().position(|(name, _)| name == main));
    if let Some(index) = main {
        let (_, value) = arguments.remove(index);
        lines.push(value_text(value));
    }
    for (name, value) in arguments {
        lines.push(format!("{name}: {}", value_text(value)));
    }
    lines.join("\n")
}

/// Renders a string or an array of strings as words, and anything else as JSON.
fn value_text(value: Json<'_>) -> String {
    let words = value.text_parts();
    if words.is_empty() || value.raw.starts_with('{') {
        value.raw.to_owned()
    } else {
        words.join(" ")
    }
}
