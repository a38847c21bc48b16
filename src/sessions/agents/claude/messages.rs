//! Turning the content of Claude Code's messages into prompts, commands, replies and tool calls.

use std::borrow::Cow;

use crate::base::text::pattern;
use crate::sessions::agents::tool_calls::set_user_words;
use crate::sessions::agents::tool_input::input_text;
use crate::sessions::archive::writer::{ArchiveWriter, ToolCall, ToolResult};
use crate::sessions::clean::{
    MAX_TEXT_BYTES, MAX_TOOL_TEXT_BYTES, clean, element_text, without_elements,
};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{TurnKind, stable_hash};

/// The tags of the context that Claude Code puts beside what was typed.
const INJECTED_TAGS: [&str; 4] =
    ["ide_opened_file", "ide_selection", "ide_diagnostics", "system-reminder"];
/// A text that starts with one of these was not typed.
const GENERATED_PREFIXES: [&str; 14] = [
    "<local-command-caveat>",
    "[Request interrupted by user",
    "<task-notification>",
    "<teammate-message",
    "<session-start-hook>",
    "<user-prompt-submit-hook>",
    "<bash-notification>",
    "<tick>",
    "<goal>",
    "<agent-message",
    "<cross-session-message",
    "<channel source=",
    "[SYSTEM NOTIFICATION",
    "Operation stopped by hook:",
];
const COMMAND_OUTPUT_TAGS: [&str; 4] =
    ["local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"];
const EDITING_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/// The tools whose input is a plan or a task.
const PROSE_TOOLS: [&str; 3] = ["ExitPlanMode", "Task", "Agent"];
/// How far back to look for an earlier record of the same reply or prompt.
const MAX_LOOKBACK_TURNS: usize = 30;

pub(super) fn is_generated(text: &str) -> bool {
    let text = text.trim_start();
    GENERATED_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) || is_hook_output(text)
}

/// Tells whether a text opens like `Stop hook feedback:` or `PostToolUse:Edit hook blocking error`.
fn is_hook_output(text: &str) -> bool {
    // An event's name is `Stop`, `Setup`, `Notification`, or several words as in `SubagentStop`.
    let heading = pattern!(
        r"\A(?:Stop|Setup|Notification|(?:[A-Z][a-z]+){2,})(?::[!-~]+)? hook (?:blocking error(?::| from)|(?:feedback|success|additional context|stopped continuation):)"
    );
    text.contains(" hook ") && heading.is_match(text)
}

/// Reads a user's text as a command, a command's output or a prompt, unless it was generated.
pub(super) fn read_user_text(text: &str, time: &str, writer: &mut ArchiveWriter) {
    let text = without_elements(text, &INJECTED_TAGS);
    let text = text.trim();
    if !read_command(text, time, writer) && !is_generated(text) {
        writer.push(TurnKind::Prompt, text, time);
    }
}

/// Reads a system record's text, which may be a command or its output but never a prompt.
pub(super) fn read_local_command(text: &str, time: &str, writer: &mut ArchiveWriter) {
    read_command(without_elements(text, &INJECTED_TAGS).trim(), time, writer);
}

/// Reads a slash command, a shell line or the output of either. Returns whether `text` is one.
fn read_command(text: &str, time: &str, writer: &mut ArchiveWriter) -> bool {
    let Some((first_tag, _)) = text.strip_prefix('<').and_then(|rest| rest.split_once('>')) else {
        return false;
    };
    let element = |tag: &str| element_text(text, tag).unwrap_or_default();
    match first_tag {
        "command-name" | "command-message" => {
            let name = match element("command-name") {
                "" => element("command-message"),
                name => name,
            };
            let command = format!("/{} {}", name.trim_start_matches('/'), element("command-args"));
            writer.push(TurnKind::Command, &command, time);
        }
        "bash-input" => {
            writer.push(TurnKind::Command, &format!("!{}", element("bash-input")), time);
        }
        _ if COMMAND_OUTPUT_TAGS.contains(&first_tag) => {
            if let Some(command) = writer.pending.last_mut()
                && command.kind == TurnKind::Command
            {
                let output = COMMAND_OUTPUT_TAGS.map(element).join("\n");
                command.output = clean(&output, MAX_TOOL_TEXT_BYTES);
            }
        }
        _ => return false,
    }
    true
}

/// The two kinds of record in which a prompt that was typed mid-turn can appear.
pub(super) enum MidTurnRecord {
    Attachment,
    Queue,
}

impl MidTurnRecord {
    fn handle(self) -> u64 {
        stable_hash(match self {
            Self::Attachment => "attachment",
            Self::Queue => "queue",
        })
    }
}

/// Drops the last turn if only the queue's record made a prompt of `text`.
pub(super) fn withdraw_queued_prompt(text: &str, writer: &mut ArchiveWriter) {
    writer.pending.pop_if(|turn| turn.handle == MidTurnRecord::Queue.handle() && turn.text == text);
}

/// Reads a prompt that was typed while the agent was working.
///
/// Some versions write both kinds of record for it, and the second is then dropped. A prompt that
/// really was typed twice leaves each kind twice, so a turn's handle holds the kind that it came
/// from until it has been paired with the other.
pub(super) fn read_mid_turn_prompt(
    text: &str,
    record: MidTurnRecord,
    time: &str,
    writer: &mut ArchiveWriter,
) {
    let turns_before = writer.len();
    read_user_text(text, time, writer);
    if writer.len() <= turns_before {
        return;
    }
    let Some((new, earlier)) = writer.pending.split_last_mut() else { return };
    new.handle = record.handle();
    let original = earlier.iter_mut().rev().take(MAX_LOOKBACK_TURNS).find(|turn| {
        let is_unpaired_other_kind = turn.handle != 0 && turn.handle != new.handle;
        turn.kind == new.kind && turn.text == new.text && is_unpaired_other_kind
    });
    if let Some(original) = original {
        original.handle = 0;
        writer.pending.pop();
    }
}

/// Reads an `assistant` record, and returns whether any of its content was understood.
pub(super) fn read_assistant(record: &Object<'_>, time: &str, writer: &mut ArchiveWriter) -> bool {
    let message = record.object("message");
    if record.is_true("isApiErrorMessage") || message.text("model") == "<synthetic>" {
        return true;
    }
    let message_id = message.non_empty_text("id").map(|id| stable_hash(&id));
    let mut is_understood = false;
    for item in message.get("content").items() {
        let block = item.object();
        match &*block.text("type") {
            "thinking" => {
                writer.push(TurnKind::Thinking, &block.text("thinking"), time);
            }
            "tool_use" | "server_tool_use" => read_tool_use(&block, time, writer),
            "text" => read_reply(&block.text("text"), message_id, time, writer),
            _ if item.is_string() => read_reply(&item.text(), message_id, time, writer),
            _ => continue,
        }
        is_understood = true;
    }
    is_understood
}

/// Adds text to its reply. One reply can span several records, which share its `message_id`.
fn read_reply(text: &str, message_id: Option<u64>, time: &str, writer: &mut ArchiveWriter) {
    if text.trim().is_empty() {
        return;
    }
    let latest = writer.pending.iter_mut().rev().take(MAX_LOOKBACK_TURNS);
    let started_reply = latest.take_while(|turn| turn.kind != TurnKind::Prompt).find(|turn| {
        turn.kind == TurnKind::Reply
            && Some(turn.handle) == message_id
            && turn.text.len() < MAX_TEXT_BYTES
    });
    if let Some(reply) = started_reply {
        reply.text += &format!("\n\n{}", clean(text, MAX_TEXT_BYTES));
    } else if let Some(reply) = writer.push(TurnKind::Reply, text, time) {
        reply.handle = message_id.unwrap_or(0);
    }
}

fn read_tool_use(block: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let name = block.text("name");
    let input = block.get("input");
    let mut edited = Vec::new();
    if EDITING_TOOLS.contains(&&*name) {
        edited.extend(input.object().first_text(&["file_path", "notebook_path"]));
    }
    let call = ToolCall {
        name: &name,
        input: &input_text(input),
        is_prose: PROSE_TOOLS.contains(&&*name),
        handle: stable_hash(&block.text("id")),
        edited,
    };
    writer.push_call(call, time);
}

/// Reads a `tool_result` block. `details` is the structured result that its record also has.
pub(super) fn read_tool_result(
    block: &Object<'_>,
    details: Json<'_>,
    time: &str,
    writer: &mut ArchiveWriter,
) {
    let failed = block.is_true("is_error");
    let handle = stable_hash(&block.text("tool_use_id"));
    // A failure is always read, since it may hold the user's reason for refusing the call.
    let output = if !failed && !writer.wants_output(handle) {
        Cow::Borrowed("")
    } else {
        block.get("content").joined_text()
    };
    let result =
        ToolResult { handle, output: &without_elements(&output, &["system-reminder"]), failed };
    let Some(turn) = writer.add_result(result, time) else { return };
    if failed && let Some(reason) = refusal_reason(&output) {
        set_user_words(turn, "Refused", reason);
        turn.output.clear();
    } else if turn.text.starts_with("AskUserQuestion") {
        let answers = details.object().object("answers").fields;
        let answers: Vec<_> = answers.iter().map(|(_, answer)| answer.joined_text()).collect();
        set_user_words(turn, "Answered", &answers.join("\n"));
    }
}

/// Returns the user's words in a notice such as "The user doesn't want to proceed with this tool
/// use. The user provided the following reason for the rejection: use pnpm".
///
/// The notice must open the output, since a command's own output may quote one.
fn refusal_reason(output: &str) -> Option<&str> {
    let notice = pattern!(
        r"(?s)\A(?:The user|User|Permission|The tool use|Tool use)[^\n]{0,400}?(?:reason for the rejection|the user said):(.*?)(?:\n\nNote: .*)?\z"
    );
    Some(notice.captures(output)?.get(1)?.as_str())
}
