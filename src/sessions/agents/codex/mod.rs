//! Codex's transcripts, which it calls rollouts: `rollout-DATE-ID.jsonl`, sometimes compressed.
//!
//! The oldest are one JSON document, or lines that are bare items of the model's conversation.
//! Later ones wrap each item in a record with a type and a payload, and add events.

mod records;
mod tools;

use std::io;
use std::path::Path;

use records::RolloutReader;

use super::format::{Format, MAX_FOLDER_DEPTH, Transcript};
use super::reader::{Progress, read_records};
use crate::base::text::pattern;
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::clean_label;
use crate::sessions::files::{files_below, has_extension, stem};
use crate::sessions::json::Object;
use crate::sessions::model::{SessionInfo, stable_hash};

const FILE_PREFIX: &str = "rollout-";
const FILE_SUFFIXES: [&str; 3] = [".jsonl", ".json", ".jsonl.zst"];

pub(super) struct Codex;

impl Format for Codex {
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        files_below(folder, MAX_FOLDER_DEPTH)
            .into_iter()
            .filter(|path| is_rollout(path))
            .map(|path| Transcript::file(stem(&path), path))
            .collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        let is_bare_header = record.has("id") && record.has("timestamp") && !record.has("type");
        is_bare_header || record.has("payload") || record.has("record_type") || record.has("items")
    }

    fn head(&self, path: &Path) -> SessionInfo {
        // This matches `rollout-2026-01-02T10-00-00-`, after which comes the id.
        let before_id = pattern!(r"^rollout-[\d-]{10}(T[\d-]{8})?-");
        SessionInfo {
            id: clean_label(&before_id.replace(&stem(path), "")),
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
        read_records::<RolloutReader>(path, from, until, writer)
    }

    fn recognizes_file(&self, path: &Path, _start: &str) -> bool {
        has_extension(path, "zst") || stem(path).starts_with(FILE_PREFIX)
    }

    fn cwd_key(&self) -> Option<&'static str> {
        Some("\"cwd\":")
    }

    /// Codex's ids begin with the time, so more of them is needed.
    fn short_uuid_length(&self) -> usize {
        18
    }

    /// A thread that was reverted goes on under the id `THREAD_ROLLOUT`.
    fn resume_id<'a>(&self, id: &'a str) -> &'a str {
        id.split_once('_').map_or(id, |(thread, _)| thread)
    }

    fn fork_keys(&self, head: &SessionInfo) -> Vec<u64> {
        head.forked_from.iter().chain([&head.id]).map(|id| stable_hash(id)).collect()
    }

    /// Turns' keys are hashes of their text, which two unrelated sessions may well share.
    fn turn_key_scope<'a>(&self, head: &'a SessionInfo) -> &'a str {
        head.forked_from.as_deref().unwrap_or(&head.id)
    }
}

fn is_rollout(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| {
        name.starts_with(FILE_PREFIX) && FILE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    })
}
