//! Reading Codex's tool calls, their output and the files that they changed.

use crate::base::text::{pattern, sorted_set};
use crate::sessions::agents::tool_calls::patched_files;
use crate::sessions::agents::tool_input::input_text;
use crate::sessions::archive::writer::{ArchiveWriter, ToolCall, ToolResult};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{TurnKind, stable_hash};

/// A failure is reported within this many bytes of the start of a tool's output.
const MAX_STATUS_BYTES: usize = 200;

pub(super) fn read_call(item: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let name =
        item.non_empty_text("name").unwrap_or_else(|| item.text("type").replace("_call", ""));
    // The arguments are usually JSON inside a string.
    let unquoted = item.text("arguments");
    let candidates =
        [Json::new(&unquoted), item.get("arguments"), item.get("input"), item.get("action")];
    let arguments = candidates.into_iter().find(|json| !json.is_absent());
    let input = arguments.map(input_text).unwrap_or_default();
    let call = ToolCall {
        name: &name,
        input: &input,
        is_prose: false,
        handle: stable_hash(&item.text("call_id")),
        edited: patched_files(&name, &input),
    };
    writer.push_call(call, time);
}

/// Reads a call's output, which is plain text or JSON with the text and an exit code.
pub(super) fn read_output(item: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let handle = stable_hash(&item.text("call_id"));
    let text = item.get("output").joined_text();
    let wrapper = Json::new(&text).object();
    if wrapper.get("output").is_string() {
        let failed = !matches!(wrapper.object("metadata").get("exit_code").raw, "" | "0");
        writer.add_result(ToolResult { handle, output: &wrapper.text("output"), failed }, time);
    } else {
        let failed = reports_failure(&text);
        writer.add_result(ToolResult { handle, output: &text, failed }, time);
    }
}

/// Tells whether output opens with words such as `patch rejected`, or has a line such as
/// `Exit code: 1` near its start.
fn reports_failure(output: &str) -> bool {
    let failure = pattern!(
        r"\A(?i-u:apply_patch verification failed|script failed|error|failed|aborted|invalid patch|(patch|exec command) rejected)|(?m:^(Exit code:|Process exited with code) -?[1-9])"
    );
    failure.is_match(&output[..output.floor_char_boundary(MAX_STATUS_BYTES)])
}

/// Reads the event that ends a command or an MCP call, and marks the call if it failed.
pub(super) fn read_call_end(end: &Object<'_>, writer: &mut ArchiveWriter) {
    let result = end.object("result");
    let failed =
        has_failed_status(end) || result.has("Err") || result.object("Ok").is_true("isError");
    if !failed || end.text("source") == "user_shell" {
        return;
    }
    let handle = end.first_text(&["call_id", "id"]).map(|id| stable_hash(&id));
    let mut calls = writer.pending.iter_mut().rev().filter(|turn| turn.kind == TurnKind::Tool);
    if let Some(call) = calls.find(|call| Some(call.handle) == handle) {
        call.failed = true;
        call.files.clear();
    } else if let Some(script) = writer.pending.last_mut()
        && script.kind == TurnKind::Tool
        && script.output.is_empty()
        && script.text.starts_with("exec: ")
    {
        // The calls that a running script makes have ids of their own. Its patches still stand.
        script.failed = true;
    }
}

fn has_failed_status(event: &Object<'_>) -> bool {
    matches!(&*event.text("status"), "failed" | "declined")
}

/// Adds the outcome of a patch to the call that it names, or else to the latest call.
pub(super) fn read_file_change(change: &Object<'_>, writer: &mut ArchiveWriter) {
    let handle = change.first_text(&["call_id", "id"]).map(|id| stable_hash(&id));
    let turns = &writer.pending;
    let call_index = turns
        .iter()
        .rposition(|turn| turn.kind == TurnKind::Tool && Some(turn.handle) == handle)
        .or_else(|| turns.iter().rposition(|turn| turn.kind == TurnKind::Tool));
    let Some(index) = call_index else { return };

    let changed = change.object("changes").fields;
    let mut files: Vec<String> =
        changed.iter().map(|(path, _)| writer.absolute_path(path)).collect();
    let call = &mut writer.pending[index];
    if change.get("success").raw == "false" || has_failed_status(change) {
        call.failed = true;
        call.files.clear();
    } else {
        files.append(&mut call.files);
        call.files = sorted_set(files);
    }
}
