//! What the agents' tool calls have in common: the files that they edit, and being refused.

use super::tool_input::input_text;
use crate::base::text::{is_listed, pattern};
use crate::sessions::archive::writer::{ArchiveWriter, ToolCall, ToolResult};
use crate::sessions::clean::{MAX_TEXT_BYTES, clean};
use crate::sessions::json::Json;
use crate::sessions::model::{Turn, stable_hash};

/// These are in lower case, and cover Cline, Copilot CLI, Cursor, opencode and pi.
const EDITING_TOOLS: &str = "create delete edit editnotebook editor multiedit replace_in_file \
    str_replace str_replace_editor strreplace write write_to_file";
const PATH_ARGUMENTS: [&str; 4] = ["path", "filePath", "file_path", "target_notebook"];

/// Adds a call of the tool `name`. Its result will refer to it by `id`.
pub(super) fn push_call(
    name: &str,
    id: &str,
    input: Json<'_>,
    time: &str,
    writer: &mut ArchiveWriter,
) {
    let arguments = input.object();
    let text = input_text(input);
    let mut edited = patched_files(name, &text);
    if is_listed(EDITING_TOOLS, &name.to_ascii_lowercase()) && arguments.text("command") != "view" {
        edited.extend(arguments.first_text(&PATH_ARGUMENTS));
    }
    let is_prose = name.eq_ignore_ascii_case("task");
    writer.push_call(
        ToolCall { name, input: &text, is_prose, handle: stable_hash(id), edited },
        time,
    );
}

/// Adds the result of the call with this `id`, and the user's reason if the call was refused.
pub(super) fn add_result(
    id: &str,
    output: &str,
    failed: bool,
    time: &str,
    writer: &mut ArchiveWriter,
) {
    let result = ToolResult { handle: stable_hash(id), output, failed };
    let Some(turn) = writer.add_result(result, time).filter(|_| failed) else { return };
    // "The user rejected this tool call. User feedback: use bun"
    let refusal = pattern!(r"(?s)\A(?:Error: )?The user rejected[^\n]{0,200}?feedback:(.+)");
    if let Some(notice) = refusal.captures(output) {
        set_user_words(turn, "Refused", &notice[1]);
        turn.output.clear();
    }
}

/// Records what the user said to a tool call, and adds it to the turn's text after `label`.
pub(super) fn set_user_words(turn: &mut Turn, label: &str, words: &str) {
    turn.user_words = clean(words, MAX_TEXT_BYTES);
    if !turn.user_words.is_empty() {
        turn.text += &format!("\n{label}: {}", turn.user_words);
    }
}

/// Returns the files that the patches in a tool's input name, as in `*** Update File: a.py`.
pub(super) fn patched_files(tool: &str, input: &str) -> Vec<String> {
    let applies_patch = input.contains("*** Begin Patch")
        && (tool.to_ascii_lowercase().contains("patch")
            || input.contains("apply_patch")
            || input.contains("applypatch"));
    if !applies_patch {
        return Vec::new();
    }
    // Inside a script, a patch's line breaks are still escaped.
    let patch = if input.contains("*** Begin Patch\\n") {
        input.replace("\\n", "\n")
    } else {
        input.to_owned()
    };
    pattern!(r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)")
        .captures_iter(&patch)
        .map(|line| line[1].to_owned())
        .collect()
}
