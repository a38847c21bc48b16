//! Learning where and when a session took place from the two ends of its file.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek, SeekFrom};

use jiff::Timestamp;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::agents::Progress;
use super::archive::writer::{ArchiveWriter, Kept};
use super::files::{has_extension, read_at};
use super::model::{SessionInfo, SessionLocation};
use super::sources::Source;
use crate::base::log::OkOrLog;
use crate::base::time;
use crate::git::Git;

/// How many bytes to look at, in turn. For most files the first try is enough.
const WINDOW_BYTES: [u64; 3] = [2 << 10, 64 << 10, 4 << 20];

/// What a transcript's start says about the repository that its session worked in.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct GitClues {
    pub(super) branch: Option<String>,
    pub(super) commit: Option<String>,
    /// The remote's address, without credentials.
    pub(super) origin: Option<String>,
}

/// A transcript that is opened once, to look at both of its ends.
pub(super) struct Ends<'a> {
    source: &'a Source,
    /// This is `None` for a record in a database, and for a file that cannot be opened.
    file: Option<File>,
}

impl<'a> Ends<'a> {
    pub(super) fn of(source: &'a Source) -> Self {
        Self { source, file: if source.record.is_none() { open(source) } else { None } }
    }

    /// Returns where the session took place, reading as little of its start as it can.
    pub(super) fn home(&mut self) -> SessionLocation {
        if let Some(cwd) = self.search_for_cwd() {
            return SessionLocation { cwd: Some(cwd), ..SessionLocation::default() };
        }
        let home = self.source.head().home;
        if home.cwd.is_some() || home.slug.is_some() { home } else { head(self.source).home }
    }

    /// Returns the time of the session's last record, in seconds since 1970. The file's own time is
    /// only a fallback, since other programs touch it.
    pub(super) fn last_time(&mut self) -> Option<i64> {
        self.recorded_last_time()
            .or_else(|| Some(Timestamp::try_from(self.source.modified()?).ok()?.as_second()))
    }

    /// Finds the session's folder by a plain search of the first bytes. Inside a string the key's
    /// quotes would be escaped, so a match is a record's own key.
    fn search_for_cwd(&mut self) -> Option<String> {
        let key = self.source.format().cwd_key().filter(|_| self.source.is_log())?;
        string_after(&read_at(self.file.as_mut()?, 0, WINDOW_BYTES[0]), key)
    }

    fn recorded_last_time(&mut self) -> Option<i64> {
        let key = self.source.format().time_key()?;
        let file = self.file.as_mut()?;
        let metadata = file.metadata().ok_or_log("inspect a transcript")?;
        if !metadata.is_file() || has_extension(&self.source.path, "zst") {
            return None;
        }
        WINDOW_BYTES.into_iter().find_map(|size| {
            let end = read_at(file, metadata.len().saturating_sub(size), size);
            let found = memmem::rfind(&end, key.as_bytes())?;
            time::parse_seconds(&leading_string(&end[found + key.len()..])?)
        })
    }
}

/// Reads a transcript until it says where its session took place. By then it has also given the
/// session's id and its parent's.
pub(super) fn head(source: &Source) -> SessionInfo {
    let mut head = SessionInfo::default();
    for until in WINDOW_BYTES {
        let mut writer = ArchiveWriter::new(Box::new(Cursor::new(Vec::new())), source.head());
        writer.kept = Kept::Conversation;
        source
            .read(&Progress::default(), until, &mut writer)
            .ok_or_log("read a transcript's start");
        head = writer.head;
        if head.home.is_known() {
            return head;
        }
    }
    // A format that has changed may still name the folder as it used to.
    head.home.cwd = Ends::of(source).search_for_cwd();
    head
}

/// Finds the branch that Claude Code puts in every record, and the commit and remote that Codex
/// puts in its first.
pub(super) fn git_clues(source: &Source) -> GitClues {
    let Some(mut file) = source.is_log().then(|| open(source)).flatten() else {
        return GitClues::default();
    };
    let start = read_at(&mut file, 0, WINDOW_BYTES[1]);
    let first_line = &start[..memchr::memchr(b'\n', &start).unwrap_or(start.len())];
    GitClues {
        branch: string_after(&start, "\"gitBranch\":"),
        commit: string_after(first_line, "\"commit_hash\":"),
        origin: string_after(first_line, "\"repository_url\":")
            .map(|url| Git::remote_address(&url)),
    }
}

fn string_after(bytes: &[u8], key: &str) -> Option<String> {
    let found = memmem::find(bytes, key.as_bytes())?;
    leading_string(&bytes[found + key.len()..])
}

/// Returns the offset of the first line that starts within the file's last `size` bytes, or `None`
/// if the file is shorter than that.
pub(super) fn line_start_near_end(source: &Source, size: u64) -> Option<u64> {
    let mut file = open(source)?;
    let offset = file.metadata().ok_or_log("inspect a transcript")?.len().checked_sub(size)?;
    let rest_of_line = file
        .seek(SeekFrom::Start(offset))
        .and_then(|_| BufReader::new(file).skip_until(b'\n'))
        .ok_or_log("read a transcript's end")?;
    Some(offset + rest_of_line as u64)
}

fn open(source: &Source) -> Option<File> {
    File::open(&source.path).ok_or_log("open a transcript")
}

/// Returns the JSON string that `bytes` start with, unless it is empty or cut short.
fn leading_string(bytes: &[u8]) -> Option<String> {
    let parsed = serde_json::Deserializer::from_slice(bytes).into_iter::<String>().next()?;
    parsed.ok().filter(|text| !text.is_empty())
}
