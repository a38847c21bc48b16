//! Antigravity's transcripts. Each conversation has a folder, which holds a log of its steps or,
//! from older versions, only the Markdown files that the agent wrote.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::format::{Format, Transcript};
use super::reader::{Progress, Reader, read_records};
use super::tool_input::input_text;
use crate::base::text::{pattern, prose};
use crate::sessions::archive::writer::{ArchiveWriter, ToolCall, ToolResult};
use crate::sessions::clean::{clean, clean_label, element_text};
use crate::sessions::files::{has_extension, paths_in, read_text, stem};
use crate::sessions::json::Object;
use crate::sessions::model::{SessionInfo, SessionLocation, TurnKind};

const LOG_PATH: &str = ".system_generated/logs/transcript.jsonl";
const TASK_FILE: &str = "task.md";
const EDITING_TOOLS: [&str; 3] =
    ["write_to_file", "replace_file_content", "multi_replace_file_content"];
const MAX_TASK_BYTES: usize = 2000;
const MAX_TITLE_LENGTH: usize = 80;

pub(super) struct Antigravity;

impl Format for Antigravity {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        paths_in(folder).filter_map(|conversation| self.transcript_in(&conversation)).collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.has("step_index")
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let conversation = path
            .ancestors()
            .find(|folder| folder.ends_with(".system_generated"))
            .and_then(Path::parent)
            .unwrap_or(path);
        let task =
            read_text(&conversation.join(TASK_FILE)).map(|task| clean(&task, MAX_TASK_BYTES));
        SessionInfo {
            id: clean_label(&stem(conversation)),
            home: SessionLocation { task, ..SessionLocation::default() },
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
        if path.is_dir() {
            read_markdown_files(path, writer)?;
            return Ok(Progress::default());
        }
        read_records::<StepReader>(path, from, until, writer)
    }

    fn transcript_in(&self, folder: &Path) -> Option<Transcript> {
        let log = folder.join(LOG_PATH);
        let path = if log.is_file() {
            log
        } else if markdown_files(folder).next().is_some() {
            folder.to_owned()
        } else {
            return None;
        };
        Some(Transcript::file(stem(folder), path))
    }

    fn files_in_transcript(&self, folder: &Path) -> Vec<PathBuf> {
        markdown_files(folder).collect()
    }

    fn time_key(&self) -> Option<&'static str> {
        Some("\"created_at\":")
    }
}

#[derive(Default, Serialize, Deserialize)]
struct StepReader {}

impl Reader for StepReader {
    fn read_record(&mut self, step: &Object<'_>, writer: &mut ArchiveWriter) -> bool {
        if step.text("source") == "SYSTEM" {
            return true;
        }
        let time = step.text("created_at");
        let content = step.text("content");
        match &*step.text("type") {
            "USER_INPUT" => {
                writer.push(TurnKind::Prompt, typed_request(&content), &time);
            }
            "PLANNER_RESPONSE" => {
                writer.push(TurnKind::Thinking, &step.text("thinking"), &time);
                writer.push(TurnKind::Reply, &content, &time);
                for call in step.get("tool_calls").items() {
                    read_tool_call(&call.object(), &time, writer);
                }
            }
            "" => return false,
            // Any other step is the result of the last call, since calls have no ids.
            _ if writer.pending.last().is_some_and(|turn| turn.kind == TurnKind::Tool) => {
                let failed = step.text("status") == "ERROR";
                writer.add_result(ToolResult { handle: 0, output: &content, failed }, &time);
            }
            _ => return false,
        }
        true
    }
}

/// Returns what the user typed, without the metadata that Antigravity puts around it.
fn typed_request(content: &str) -> &str {
    element_text(content, "USER_REQUEST").unwrap_or_else(|| {
        content.split_once("<ADDITIONAL_METADATA>").map_or(content, |(typed, _)| typed)
    })
}

fn read_tool_call(call: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let name = call.text("name");
    let input = call.get("args");
    let arguments = input.object();
    let path_keys = ["Cwd", "DirectoryPath", "TargetFile", "AbsolutePath"];
    if let Some(path) = path_argument(&arguments, &path_keys) {
        infer_cwd(&path, writer);
    }
    let mut edited = Vec::new();
    if EDITING_TOOLS.contains(&&*name) {
        edited.extend(path_argument(&arguments, &["TargetFile"]));
    }
    let call = ToolCall { name: &name, input: &input_text(input), edited, ..ToolCall::default() };
    writer.push_call(call, time);
}

/// Returns the first path at any of `keys`, unless it is one of Antigravity's own files.
fn path_argument(arguments: &Object<'_>, keys: &[&str]) -> Option<String> {
    let value = arguments.first_text(keys)?;
    // The string may itself hold a JSON string.
    let path = value.trim_matches('"');
    if is_antigravity_file(path) { None } else { Some(path.to_owned()) }
}

/// Reads each Markdown file of a conversation as one reply, dated by its last change.
fn read_markdown_files(conversation: &Path, writer: &mut ArchiveWriter) -> io::Result<()> {
    let mut files = Vec::new();
    for path in markdown_files(conversation) {
        let modified = path.metadata()?.modified()?;
        files.push((Timestamp::try_from(modified).unwrap_or(Timestamp::UNIX_EPOCH), path));
    }
    files.sort();
    for (time, path) in files {
        let text = read_text(&path).unwrap_or_default();
        if let Some(linked) = first_linked_file(&text) {
            infer_cwd(&linked, writer);
        }
        if writer.head.title.is_empty() || path.ends_with(TASK_FILE) {
            let first_line = text.trim_start().lines().next().unwrap_or_default();
            let heading = clean_label(first_line.trim_start_matches('#'));
            writer.head.title = prose::shorten(&heading, MAX_TITLE_LENGTH);
        }
        writer.push(TurnKind::Reply, &text, &format!("{time:.3}"));
    }
    Ok(())
}

fn markdown_files(conversation: &Path) -> impl Iterator<Item = PathBuf> {
    paths_in(conversation).filter(|path| has_extension(path, "md"))
}

/// Returns the path in the first link such as `[a.ts](file:///shop/a.ts#L3)`.
fn first_linked_file(markdown: &str) -> Option<String> {
    pattern!(r"file://(/[^\s)#>]+)")
        .captures_iter(markdown)
        .map(|link| percent_decode_str(&link[1]).decode_utf8_lossy().into_owned())
        .find(|path| !is_antigravity_file(path))
}

/// Takes the session's folder from the first path that it touches, since no record names it.
fn infer_cwd(touched: &str, writer: &mut ArchiveWriter) {
    let path = Path::new(touched);
    if writer.head.home.cwd.is_some() || !path.is_absolute() {
        return;
    }
    let folder = match path.ancestors().find(|folder| folder.join(".git").exists()) {
        Some(repository) => repository,
        None if !path.is_dir() && path.extension().is_some() => path.parent().unwrap_or(path),
        None => path,
    };
    writer.head.home.cwd = Some(clean_label(&folder.to_string_lossy()));
}

fn is_antigravity_file(path: &str) -> bool {
    path.contains(".gemini/antigravity")
}
