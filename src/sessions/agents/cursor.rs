//! Cursor's transcripts, from its editor and its command line.
//!
//! A session is `projects/SLUG/agent-transcripts/ID/ID.jsonl`, with its subagents in
//! `ID/subagents/`. Its records have no time and no folder, and usually no results of tools.

use std::io;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::format::{Format, Transcript};
use super::reader::{Progress, Reader, read_records};
use super::tool_calls::{add_result, push_call};
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::{clean_label, element_text, without_elements};
use crate::sessions::files::{files_below, has_extension, paths_in, stem};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{SessionInfo, SessionLocation, TurnKind};

const TRANSCRIPTS_FOLDER: &str = "agent-transcripts";
const SUBAGENTS_FOLDER: &str = "subagents";
/// This stands where the model's thinking was.
const REDACTED_THINKING: &str = "[REDACTED]";
const INJECTED_TAGS: [&str; 6] =
    ["timestamp", "attached_files", "system_reminder", "system_notification", "user_info", "rules"];

pub(super) struct Cursor;

impl Format for Cursor {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let as_transcript = |path: std::path::PathBuf| {
            let name = path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/");
            has_extension(&path, "jsonl").then(|| Transcript::file(name, path))
        };
        paths_in(folder)
            .flat_map(|project| files_below(&project.join(TRANSCRIPTS_FOLDER), 2))
            .filter_map(as_transcript)
            .collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.has("role") && record.has("message") && !record.has("type")
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let name_above = |name: &str| {
            let folder = path.ancestors().find(|folder| folder.ends_with(name))?.parent()?;
            Some(clean_label(&stem(folder)))
        };
        SessionInfo {
            id: clean_label(&stem(path)),
            parent: name_above(SUBAGENTS_FOLDER),
            home: SessionLocation {
                slug: name_above(TRANSCRIPTS_FOLDER),
                ..SessionLocation::default()
            },
            ..SessionInfo::default()
        }
    }

    fn read(
        &self,
        path: &Path,
        from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        let modified = Timestamp::try_from(path.metadata()?.modified()?).ok();
        writer.head.ended = modified.map(Timestamp::as_second);
        writer.head.started = writer.head.started.or(writer.head.ended);
        read_records::<MessageReader>(path, from, until, writer)
    }

    fn is_subagent(&self, name: &str) -> bool {
        name.split('/').any(|folder| folder == SUBAGENTS_FOLDER)
    }

    fn time_key(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Default, Serialize, Deserialize)]
struct MessageReader {}

impl Reader for MessageReader {
    fn read_record(&mut self, record: &Object<'_>, writer: &mut ArchiveWriter) -> bool {
        let content = record.object("message").get("content");
        match &*record.text("role") {
            "user" => read_prompt(&content.joined_text(), writer),
            "assistant" | "tool" => {}
            _ => return record.text("type") == "turn_ended",
        }
        let is_by_agent = record.text("role") == "assistant";
        for item in content.items() {
            read_block(item, is_by_agent, writer);
        }
        true
    }
}

fn read_prompt(text: &str, writer: &mut ArchiveWriter) {
    let without_context = without_elements(text, &INJECTED_TAGS);
    let typed = element_text(&without_context, "user_query").unwrap_or(&without_context);
    if writer.head.parent.is_some() && !typed.trim().is_empty() {
        writer.push_task(typed, "");
    } else {
        writer.push(TurnKind::Prompt, typed, "");
    }
}

fn read_block(item: Json<'_>, is_by_agent: bool, writer: &mut ArchiveWriter) {
    let block = item.object();
    match &*block.text("type") {
        "tool_use" => {
            push_call(&block.text("name"), &block.text("id"), block.get("input"), "", writer)
        }
        "tool_result" => {
            let output = block.get("content").joined_text();
            add_result(&block.text("tool_use_id"), &output, block.is_true("is_error"), "", writer);
        }
        _ if is_by_agent => {
            let text = item.joined_text();
            writer.push(TurnKind::Reply, text.trim_end().trim_end_matches(REDACTED_THINKING), "");
        }
        _ => {}
    }
}
