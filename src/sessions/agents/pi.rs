//! pi's transcripts. Each is a log of entries that form a tree, of which the branch that leads to
//! the last entry is the session.

use std::fs::File;
use std::io;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::format::{Format, Transcript};
use super::reader::{Progress, Reader, read_lines};
use super::tool_calls::{add_result, push_call};
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::{MAX_TOOL_TEXT_BYTES, clean, clean_label};
use crate::sessions::files::{files_below, has_extension, stem};
use crate::sessions::json::Object;
use crate::sessions::model::{SessionInfo, TurnKind, stable_hash};

pub(super) struct Pi;

impl Format for Pi {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let logs = files_below(folder, 1).into_iter().filter(|path| has_extension(path, "jsonl"));
        logs.map(|path| Transcript::file(stem(&path), path)).collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.text("type") == "session" && record.has("cwd")
    }

    /// A file is named `TIME_ID`.
    fn head(&self, path: &Path) -> SessionInfo {
        let name = stem(path);
        let id = name.split_once('_').map_or(name.as_str(), |(_, id)| id);
        SessionInfo { id: clean_label(id), ..SessionInfo::default() }
    }

    /// A new entry may take up any earlier branch, so the file is always read from its start.
    fn read(
        &self,
        path: &Path,
        _from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        let mut tree = TreeReader::default();
        let length = read_lines(File::open(path)?, until, &mut tree, writer)?;
        writer.head.unread = 0;
        let mut entries = EntryReader { branch: tree.last_branch() };
        read_lines(File::open(path)?, length, &mut entries, writer)?;
        Ok(Progress::default())
    }

    fn cwd_key(&self) -> Option<&'static str> {
        Some("\"cwd\":")
    }

    fn can_skip_to_end(&self) -> bool {
        false
    }

    /// The ids start with the time, so sessions of one minute share their first eight characters.
    fn short_uuid_length(&self) -> usize {
        13
    }

    fn fork_keys(&self, head: &SessionInfo) -> Vec<u64> {
        head.roots.clone()
    }
}

/// Learns each entry's parent.
#[derive(Default, Serialize, Deserialize)]
struct TreeReader {
    parents: HashMap<String, String>,
    last_id: String,
}

impl Reader for TreeReader {
    fn read_record(&mut self, entry: &Object<'_>, _: &mut ArchiveWriter) -> bool {
        if let Some(id) = entry.non_empty_text("id") {
            self.parents.insert(id.clone(), entry.text("parentId").into_owned());
            self.last_id = id;
        }
        true
    }
}

impl TreeReader {
    fn last_branch(mut self) -> HashSet<String> {
        let mut branch = HashSet::default();
        let mut id = self.last_id;
        // Removing each entry ends the walk even if the parents form a ring.
        while let Some(parent) = self.parents.remove(&id) {
            branch.insert(std::mem::replace(&mut id, parent));
        }
        branch
    }
}

#[derive(Default, Serialize, Deserialize)]
struct EntryReader {
    branch: HashSet<String>,
}

impl Reader for EntryReader {
    fn read_record(&mut self, entry: &Object<'_>, writer: &mut ArchiveWriter) -> bool {
        let (id, time) = (entry.text("id"), entry.text("timestamp"));
        let turns_before = writer.len();
        match &*entry.text("type") {
            "" => return false,
            "session" => {
                if !id.is_empty() {
                    writer.head.id = clean_label(&id);
                }
                writer.head.home.cwd = entry.non_empty_text("cwd").map(|cwd| clean_label(&cwd));
            }
            "session_info" => writer.head.title = clean_label(&entry.text("name")),
            // The first version of the format had no tree, and no ids.
            _ if !id.is_empty() && !self.branch.contains(&*id) => {}
            "message" => read_message(&entry.object("message"), &time, writer),
            "compaction" | "branch_summary" => {
                writer.push(TurnKind::Summary, &entry.text("summary"), &time);
            }
            _ => {}
        }
        // A fork copies its entries with their ids and times.
        let added = (writer.len() - turns_before) as usize;
        for (from_end, turn) in writer.pending.iter_mut().rev().take(added).enumerate() {
            turn.key = stable_hash(&format!("{id} {time} {from_end}"));
        }
        true
    }
}

fn read_message(message: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let content = message.get("content");
    match &*message.text("role") {
        "user" => {
            writer.push(TurnKind::Prompt, &content.joined_text(), time);
        }
        "assistant" => {
            for block in content.items().into_iter().map(|item| item.object()) {
                if block.text("type") == "toolCall" {
                    let input = block.get("arguments");
                    push_call(&block.text("name"), &block.text("id"), input, time, writer);
                } else {
                    writer.push(TurnKind::Thinking, &block.text("thinking"), time);
                    writer.push(TurnKind::Reply, &block.text("text"), time);
                }
            }
        }
        "toolResult" => {
            let failed = message.is_true("isError");
            add_result(&message.text("toolCallId"), &content.joined_text(), failed, time, writer);
        }
        "bashExecution" => {
            let line = format!("!{}", message.text("command"));
            if let Some(turn) = writer.push(TurnKind::Command, &line, time) {
                turn.output = clean(&message.text("output"), MAX_TOOL_TEXT_BYTES);
                turn.failed = message.is_nonzero("exitCode");
            }
        }
        _ => {}
    }
}
