//! The commits that changed a file, some of its lines or the project, with their messages.
//!
//! These come from the `git` command, which can search the whole history and follow lines.

use serde::Serialize;

use super::gap::HistoryGap;
use super::repository::Git;
use super::{message, process};
#[cfg(feature = "evolve")]
use crate::base::fs::RelPath;
use crate::base::log::OkOrLog;
use crate::base::text::redact::redact;
use crate::base::text::{pattern, prose};

const MAX_MESSAGE_CHARS: usize = 300;
/// Larger limits are cut to this, since git refuses a count that overflows its integers.
const MAX_COMMITS: usize = 1 << 20;

/// A commit that changed the code in question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PastCommit {
    /// The commit's full hash.
    pub id: String,
    /// The day on which it was written, such as `2026-01-31`.
    pub date: String,
    /// The first line of its message.
    pub subject: String,
    /// The start of the rest of its message, which often gives the reason for the change.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body: String,
    /// The agent session that produced it, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<CommitOrigin>,
}

/// Where in an agent's session a commit was asked for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CommitOrigin {
    /// The session's id, which `lodemap sessions show` takes.
    pub id: String,
    /// The agent that ran the session.
    pub agent: String,
    /// What the user had asked for.
    pub prompt: Option<String>,
    /// The index of that prompt among the session's turns.
    pub turn: Option<u32>,
    /// What links the two: `commit output` or `edited text`.
    pub evidence: String,
}

/// The commits that changed some code, newest first.
#[derive(Default)]
pub(crate) struct FileHistory {
    pub(crate) commits: Vec<PastCommit>,
    /// Why commits may be missing.
    pub(crate) gap: Option<HistoryGap>,
}

impl Git {
    /// Returns the latest `limit` commits that changed the file or folder at `path`.
    pub(crate) fn file_history(&self, path: &str, limit: usize) -> FileHistory {
        let path = self.prefix.child(path);
        let path = if path.is_root() { "." } else { path.as_str() };
        if let Some(history) = self.history_of(&["--follow", "--", path], limit) {
            return history;
        }
        // Following renames reads old files, which a partial clone may lack.
        match self.history_of(&["--no-renames", "--", path], limit) {
            Some(history) => FileHistory { gap: Some(HistoryGap::MissingObjects), ..history },
            None if self.is_unborn() => FileHistory::default(),
            None => FileHistory { commits: Vec::new(), gap: Some(HistoryGap::Unreadable) },
        }
    }

    /// Returns the latest `limit` commits that changed some `lines` of `path`, or `None` if git
    /// cannot tell. Each range is a first and a last line, numbered as in HEAD.
    pub(crate) fn line_history(
        &self,
        path: &str,
        lines: &[(u32, u32)],
        limit: usize,
    ) -> Option<FileHistory> {
        let path = self.prefix.child(path);
        let ranges: Vec<String> =
            lines.iter().map(|(first, last)| format!("-L{first},{last}:{path}")).collect();
        self.history_of(&ranges.iter().map(String::as_str).collect::<Vec<_>>(), limit)
    }

    /// Returns the project's newest commits, and none from before the Unix time `since`. Returns
    /// `None` if the history cannot be read.
    #[cfg(feature = "evolve")]
    pub(crate) fn recent_commits(
        &self,
        since: Option<i64>,
        limit: usize,
    ) -> Option<Vec<PastCommit>> {
        if self.head_state().is_none() {
            return Some(Vec::new());
        }
        let max_age = since.map(|seconds| format!("--max-age={}", seconds.max(0)));
        let mut selection = Vec::new();
        if let Some(max_age) = &max_age {
            selection.push(max_age.as_str());
        }
        if self.prefix.is_root() {
            return self.past_commits(&selection, limit);
        }
        selection.extend(["--", self.prefix.as_str()]);
        Some(self.history_of(&selection, limit)?.commits)
    }

    /// Returns the project's files that `commit` is known to have changed.
    #[cfg(feature = "evolve")]
    pub(crate) fn changed_by(&self, commit: &str) -> Vec<String> {
        if self.shallow_commits().iter().any(|oldest| oldest == commit) {
            return Vec::new();
        }
        let arguments =
            ["diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit];
        match process::read_text(&self.top, &arguments).ok_or_log("list a commit's files") {
            Some(listing) => self.project_paths(listing.split_terminator('\0').map(RelPath::new)),
            None => Vec::new(),
        }
    }

    /// Works like [`Self::past_commits`] for a `selection` by what the commits changed. It leaves out
    /// the oldest commits of a shallow clone, which only seem to add every file.
    fn history_of(&self, selection: &[&str], limit: usize) -> Option<FileHistory> {
        let shallow = self.shallow_commits();
        let mut commits = self.past_commits(selection, limit.saturating_add(shallow.len()))?;
        commits.retain(|commit| !shallow.contains(&commit.id));
        commits.truncate(limit);
        Some(FileHistory { commits, gap: (!shallow.is_empty()).then_some(HistoryGap::Shallow) })
    }

    fn shallow_commits(&self) -> Vec<String> {
        self.head_state().map(|position| position.shallow).unwrap_or_default()
    }

    /// Runs `git log` with the arguments in `selection`, which say what commits to show.
    fn past_commits(&self, selection: &[&str], limit: usize) -> Option<Vec<PastCommit>> {
        let max_count = format!("--max-count={}", limit.min(MAX_COMMITS));
        // Each record starts with a NUL, which messages cannot contain.
        let format = "--format=%x00%H %as %B";
        let mut arguments =
            vec!["log", "--no-merges", "--no-patch", "--no-textconv", format, &max_count];
        arguments.extend(selection);
        let output = process::read_bytes(&self.top, &arguments).ok_or_log("read past commits")?;
        let records = output.split(|&byte| byte == 0);
        Some(records.filter_map(|record| parse_commit(&message::decode(record, None))).collect())
    }
}

/// Parses `HASH DATE MESSAGE`.
fn parse_commit(record: &str) -> Option<PastCommit> {
    let (id, rest) = record.split_once(' ')?;
    let (date, message) = rest.split_once(' ')?;
    let message = redact(message);
    let (subject, body) = message.split_once('\n').unwrap_or((&message, ""));
    let body: Vec<&str> = body.lines().filter(|line| !is_boilerplate(line)).collect();
    Some(PastCommit {
        id: id.to_owned(),
        date: date.to_owned(),
        subject: prose::shorten(subject, MAX_MESSAGE_CHARS),
        body: prose::shorten(&body.join(" "), MAX_MESSAGE_CHARS),
        session: None,
    })
}

/// Recognizes a trailer such as `Signed-off-by: …`, and a squashed subject that a web editor wrote,
/// such as `* Update README.md`.
fn is_boilerplate(line: &str) -> bool {
    pattern!(r"^[A-Z][A-Za-z]*(-[A-Za-z]+)+: |^\* (Create|Delete|Update) [\w./-]+$").is_match(line)
}
