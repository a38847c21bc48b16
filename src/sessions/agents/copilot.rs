//! Copilot CLI's transcripts. Each session has a folder with a log of events.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::format::{Format, Transcript};
use super::reader::{Progress, Reader, read_records};
use super::tool_calls::{add_result, push_call};
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::clean_label;
use crate::sessions::files::{has_extension, paths_in, stem};
use crate::sessions::json::Object;
use crate::sessions::model::{SessionInfo, TurnKind, stable_hash};

const LOG_NAME: &str = "events.jsonl";

pub(super) struct Copilot;

impl Format for Copilot {
    /// Earlier versions kept `ID.jsonl` in place of the folder.
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let as_transcript = |path: std::path::PathBuf| {
            if has_extension(&path, "jsonl") {
                Some(Transcript::file(stem(&path), path))
            } else {
                self.transcript_in(&path)
            }
        };
        paths_in(folder).filter_map(as_transcript).collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.has("data") && record.text("type").contains('.')
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let named = path.parent().filter(|_| path.ends_with(LOG_NAME)).unwrap_or(path);
        SessionInfo { id: clean_label(&stem(named)), ..SessionInfo::default() }
    }

    fn read(
        &self,
        path: &Path,
        from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        read_records::<EventReader>(path, from, until, writer)
    }

    fn transcript_in(&self, folder: &Path) -> Option<Transcript> {
        let log = folder.join(LOG_NAME);
        log.is_file().then(|| Transcript::file(stem(folder), log))
    }

    fn cwd_key(&self) -> Option<&'static str> {
        Some("\"cwd\":")
    }
}

#[derive(Default, Serialize, Deserialize)]
struct EventReader {}

impl Reader for EventReader {
    fn read_record(&mut self, event: &Object<'_>, writer: &mut ArchiveWriter) -> bool {
        let (data, time) = (event.object("data"), event.text("timestamp"));
        let turns_before = writer.len();
        match &*event.text("type") {
            "session.start" | "session.resume" => note_folder(&data.object("context"), writer),
            "session.context_changed" => note_folder(&data, writer),
            // A skill's text and the client's own reminders name another source.
            "user.message" if matches!(&*data.text("source"), "" | "user") => {
                writer.push(TurnKind::Prompt, &data.text("content"), &time);
            }
            "assistant.message" => {
                writer.push(TurnKind::Thinking, &data.text("reasoningText"), &time);
                writer.push(TurnKind::Reply, &data.text("content"), &time);
                for request in data.get("toolRequests").items() {
                    read_call(&request.object(), "name", &time, writer);
                }
            }
            "tool.execution_start" => read_call(&data, "toolName", &time, writer),
            "tool.execution_complete" => read_result(&data, &time, writer),
            "session.compaction_complete" => {
                writer.push(TurnKind::Summary, &data.text("summaryContent"), &time);
            }
            other => return other.contains('.'),
        }
        if event.has("agentId") || data.has("parentToolCallId") {
            let added = (writer.len() - turns_before) as usize;
            writer.pending.iter_mut().rev().take(added).for_each(|turn| turn.sidechain = true);
        }
        true
    }
}

/// A session belongs to the first folder that it names.
fn note_folder(context: &Object<'_>, writer: &mut ArchiveWriter) {
    if writer.head.home.cwd.is_none() {
        writer.head.home.cwd = context.non_empty_text("cwd").map(|cwd| clean_label(&cwd));
    }
}

/// Adds a call, unless it is there already. One is recorded as it is requested, and as it starts.
fn read_call(call: &Object<'_>, name_key: &str, time: &str, writer: &mut ArchiveWriter) {
    let id = call.text("toolCallId");
    let handle = stable_hash(&id);
    let mut latest_calls =
        writer.pending.iter().rev().take_while(|turn| turn.kind == TurnKind::Tool);
    if !latest_calls.any(|turn| turn.handle == handle) {
        push_call(&call.text(name_key), &id, call.get("arguments"), time, writer);
    }
}

fn read_result(data: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let error = data.object("error").text("message");
    let output = if error.is_empty() { data.object("result").text("content") } else { error };
    // A command that exits with an error still counts as a success of its tool.
    let failed = !data.is_true("success") || data.object("shellExecution").is_nonzero("exitCode");
    add_result(&data.text("toolCallId"), &output, failed, time, writer);
}
