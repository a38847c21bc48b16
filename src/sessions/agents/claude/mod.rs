//! Claude Code's transcripts, whether it ran in a terminal, in an editor or through ACP.
//!
//! A session is `projects/FOLDER/ID.jsonl`. A subagent is `agent-ID.jsonl`, beside its parent or in
//! `PARENT_ID/subagents/`.

mod branches;
mod messages;
mod records;

use std::io;
use std::path::{Path, PathBuf};

use records::{RecordReader, SUBAGENT_PREFIX};

use super::format::{Format, MAX_FOLDER_DEPTH, Transcript};
use super::reader::{Progress, read_records};
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::clean_label;
use crate::sessions::files::{files_below, stem};
use crate::sessions::json::Object;
use crate::sessions::model::SessionInfo;

/// Claude Code cuts a longer folder name here, and ends it with a hash.
const MAX_FOLDER_NAME_CHARS: usize = 200;

pub(super) struct Claude;

impl Format for Claude {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let files = files_below(folder, MAX_FOLDER_DEPTH);
        files.into_iter().filter_map(|path| as_transcript(path, folder)).collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        ["sessionId", "uuid", "leafUuid", "message"].iter().any(|key| record.has(key))
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let parent_folder =
            path.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
        SessionInfo {
            id: clean_label(&stem(path)),
            parent: parent_folder.map(|folder| clean_label(&stem(folder))),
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
        read_records::<RecordReader>(path, from, until, writer)
    }

    fn is_subagent(&self, name: &str) -> bool {
        name.rsplit(['/', '\\']).next().is_some_and(|file| file.starts_with(SUBAGENT_PREFIX))
    }

    fn project_folder_namer(&self) -> Option<fn(&Path) -> String> {
        Some(project_folder_name)
    }

    fn cwd_key(&self) -> Option<&'static str> {
        Some("\"cwd\":")
    }

    /// Claude Code does not name a fork's origin, but the copied records keep their ids.
    fn fork_keys(&self, head: &SessionInfo) -> Vec<u64> {
        head.roots.clone()
    }
}

/// Names a transcript by its path below `projects`. Returns `None` for any other file.
fn as_transcript(path: PathBuf, projects: &Path) -> Option<Transcript> {
    let file_name = path.file_name()?.to_str()?;
    if !file_name.ends_with(".jsonl") || file_name == "journal.jsonl" {
        return None;
    }
    let name = path.to_str()?.get(projects.as_os_str().len() + 1..)?.to_owned();
    Some(Transcript::file(name, path))
}

/// Turns `/src/my_shop` into `-src-my-shop`.
fn project_folder_name(cwd: &Path) -> String {
    cwd.to_string_lossy()
        .chars()
        .take(MAX_FOLDER_NAME_CHARS)
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect()
}
