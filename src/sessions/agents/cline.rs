//! Cline's transcripts. A session's folder has `ID.messages.json`, which is one JSON document, a
//! manifest `ID.json`, and a further document for each subagent.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::format::{Format, Transcript};
use super::reader::{Progress, Reader, read_records};
use super::tool_calls::{add_result, push_call};
use crate::base::text::pattern;
use crate::base::time;
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::{clean_label, without_elements};
use crate::sessions::files::{files_below, read_text, stem};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{SessionInfo, SessionLocation, TurnKind};

const NAME_ENDING: &str = ".messages";
const INJECTED_TAGS: [&str; 2] = ["environment_details", "mode_notice"];

pub(super) struct Cline;

impl Format for Cline {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let as_transcript = |path: std::path::PathBuf| {
            let name =
                format!("{}/{}", stem(path.parent()?), stem(&path).strip_suffix(NAME_ENDING)?);
            Some(Transcript::file(name, path))
        };
        files_below(folder, 1).into_iter().filter_map(as_transcript).collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.has("agent") && record.has("messages")
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let name = stem(path);
        let id = name.trim_end_matches(NAME_ENDING);
        let lead_id = path.parent().map(stem).unwrap_or_default();
        let manifest =
            read_text(&path.with_file_name(format!("{lead_id}.json"))).unwrap_or_default();
        let manifest = Json::new(manifest.trim()).object();
        let is_subagent = id != lead_id && manifest.has("session_id");
        SessionInfo {
            id: clean_label(id),
            parent: is_subagent.then(|| clean_label(&lead_id)),
            home: SessionLocation {
                cwd: manifest.first_text(&["cwd", "workspace_root"]).map(|cwd| clean_label(&cwd)),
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
        read_records::<DocumentReader>(path, from, until, writer)
    }

    /// A pretty-printed document has no line that is a whole record.
    fn recognizes_file(&self, path: &Path, _start: &str) -> bool {
        stem(path).ends_with(NAME_ENDING)
    }

    fn time_key(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Default, Serialize, Deserialize)]
struct DocumentReader {}

impl Reader for DocumentReader {
    fn read_record(&mut self, document: &Object<'_>, writer: &mut ArchiveWriter) -> bool {
        for message in document.get("messages").items() {
            let message = message.object();
            let time =
                message.get("ts").raw.parse().map(time::format_milliseconds).unwrap_or_default();
            let is_by_user = message.text("role") == "user";
            for item in message.get("content").items() {
                read_block(item, is_by_user, &time, writer);
            }
        }
        document.has("messages")
    }
}

fn read_block(item: Json<'_>, is_by_user: bool, time: &str, writer: &mut ArchiveWriter) {
    let block = item.object();
    match &*block.text("type") {
        "tool_use" => {
            push_call(&block.text("name"), &block.text("id"), block.get("input"), time, writer)
        }
        "tool_result" => read_result(&block, time, writer),
        "thinking" => {
            writer.push(TurnKind::Thinking, &block.text("thinking"), time);
        }
        _ if is_by_user => read_prompt(&item.joined_text(), time, writer),
        _ => {
            writer.push(TurnKind::Reply, &item.joined_text(), time);
        }
    }
}

fn read_prompt(text: &str, time: &str, writer: &mut ArchiveWriter) {
    let text = without_elements(text, &INJECTED_TAGS);
    let wrapped = pattern!(r"(?s)<user_input[^>]*>(.*)</user_input>").captures(&text);
    let typed = wrapped.as_ref().map_or(&*text, |element| &element[1]);
    if text.starts_with("[SYSTEM]") || typed.trim().is_empty() {
        return;
    }
    if writer.head.parent.is_some() {
        writer.push_task(typed, time);
    } else {
        writer.push(TurnKind::Prompt, typed, time);
    }
}

/// Reads a result that is text, or a report with `result` and `success` for each operation. The
/// reports may be JSON inside a string.
fn read_result(block: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let content = block.get("content");
    let text = content.joined_text();
    let items = if content.is_string() { Json::new(&text).items() } else { content.items() };
    let reports: Vec<Object<'_>> =
        items.into_iter().map(Json::object).filter(|report| report.has("success")).collect();
    let failed =
        block.is_true("is_error") || reports.iter().any(|report| !report.is_true("success"));
    let outputs: Vec<String> =
        reports.iter().filter_map(|report| report.first_text(&["result", "error"])).collect();
    let output = if reports.is_empty() { text.to_string() } else { outputs.join("\n") };
    add_result(&block.text("tool_use_id"), &output, failed, time, writer);
}
