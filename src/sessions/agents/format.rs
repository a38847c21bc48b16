//! The trait behind which each transcript format keeps all that is particular to it.

use std::io;
use std::path::{Path, PathBuf};

use super::reader::Progress;
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::json::Object;
use crate::sessions::model::SessionInfo;

/// Deeper than any agent nests its transcripts.
pub(super) const MAX_FOLDER_DEPTH: usize = 6;

/// A transcript that a format has found.
pub(in crate::sessions) struct Transcript {
    pub(in crate::sessions) path: PathBuf,
    /// What identifies it among its agent's, even after the agent moves, compresses or converts it.
    pub(in crate::sessions) name: String,
    /// For a session in a database, what stands in for a file's metadata. Its `path` is then the
    /// database's, followed by its id.
    pub(in crate::sessions) record: Option<DatabaseRecord>,
}

#[derive(Clone)]
pub(in crate::sessions) struct DatabaseRecord {
    /// This changes whenever the session does.
    pub(in crate::sessions) revision: String,
    /// In seconds since 1970.
    pub(in crate::sessions) updated: i64,
    pub(in crate::sessions) cwd: String,
}

impl Transcript {
    pub(super) fn file(name: String, path: PathBuf) -> Self {
        Self { path, name, record: None }
    }
}

/// A transcript format. Only the first four methods have to be implemented.
pub(in crate::sessions) trait Format: Sync {
    /// Lists the transcripts in one of the folders that the agent's row names.
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript>;

    /// Tells whether a record of a file that the user named looks like this format.
    fn recognizes_record(&self, record: &Object<'_>) -> bool;

    /// Returns what a transcript's path, and any files beside it, say about its session.
    fn head(&self, path: &Path) -> SessionInfo;

    /// Adds to `writer` the records from `from` on that start before the byte offset `until`.
    fn read(
        &self,
        path: &Path,
        from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress>;

    /// Tells whether a file in which no line was recognized is in this format all the same, going
    /// by its path and the text at its start.
    fn recognizes_file(&self, _path: &Path, _start: &str) -> bool {
        false
    }

    /// Tells whether the agent still has the transcript at `path`.
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    /// For a format that gives each session a folder, returns the transcript that `folder` holds.
    fn transcript_in(&self, _folder: &Path) -> Option<Transcript> {
        None
    }

    /// For a transcript that is a folder, returns the files that make it up.
    fn files_in_transcript(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Tells from a transcript's [name](Transcript::name) alone whether it is a subagent's.
    fn is_subagent(&self, _name: &str) -> bool {
        false
    }

    /// If the agent groups transcripts in folders that are named after where the sessions started,
    /// returns the function that gives the start of such a name.
    fn project_folder_namer(&self) -> Option<fn(&Path) -> String> {
        None
    }

    /// Returns the key, as it is written, under which a log's first records name their folder.
    fn cwd_key(&self) -> Option<&'static str> {
        None
    }

    /// Returns the key, as it is written, under which a record has its time, if it has one.
    fn time_key(&self) -> Option<&'static str> {
        Some("\"timestamp\":")
    }

    /// Tells whether a log's last lines make sense without those between them and its first.
    fn can_skip_to_end(&self) -> bool {
        true
    }

    /// Returns how many characters of a session's UUID are enough to tell it from others.
    fn short_uuid_length(&self) -> usize {
        8
    }

    /// Returns the part of a session's id that the agent's resume command takes.
    fn resume_id<'a>(&self, id: &'a str) -> &'a str {
        id
    }

    /// Returns hashes such that a session and its forks have at least one in common.
    fn fork_keys(&self, _head: &SessionInfo) -> Vec<u64> {
        Vec::new()
    }

    /// Returns the name of the group of sessions within which turns with equal keys are copies of
    /// each other. It is empty if that holds among all sessions.
    fn turn_key_scope<'a>(&self, _head: &'a SessionInfo) -> &'a str {
        ""
    }
}
