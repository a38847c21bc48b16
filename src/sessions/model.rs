//! The one model of a session, whichever agent recorded it.
//!
//! Archives store these types as JSON, so their fields' names and order must not change.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use super::agent::Agent;
use crate::base::text::json::is_default;
use crate::base::time;

/// What a turn is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TurnKind {
    /// What the user typed, without anything that the agent added.
    #[default]
    Prompt,
    /// A slash command or a shell line that the user ran.
    Command,
    Reply,
    Thinking,
    /// A tool call together with its result.
    Tool,
    /// A model's account of the turns that were dropped when its context was compacted.
    Summary,
}

impl TurnKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Command => "command",
            Self::Reply => "reply",
            Self::Thinking => "thinking",
            Self::Tool => "tool",
            Self::Summary => "summary",
        }
    }
}

/// One step of a session. Its text has been cleaned of secrets and terminal escapes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Turn {
    pub(crate) index: u32,
    pub(crate) kind: TurnKind,
    pub(crate) text: String,
    pub(crate) timestamp: Option<String>,
    /// The start and end of what a tool or command printed.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) output: String,
    /// What the user said in refusing or answering a tool call.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) user_words: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) failed: bool,
    /// The files that a tool call edited.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) files: Vec<String>,
    /// Whether this is a subagent's turn that is recorded in its parent's file.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) sidechain: bool,
    /// A hash by which the reader finds this turn again when a later record amends it, such as of
    /// a tool call's id. Zero means none.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) handle: u64,
    /// A hash that is the same in a fork's copy of this turn. Zero means none.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) key: u64,
}

impl Turn {
    /// Clears the hashes that are of no use outside lodemap, so that output leaves them out.
    pub(crate) fn without_hashes(self) -> Self {
        Self { handle: 0, key: 0, ..self }
    }

    /// Tells whether the turn is something that the user and the agent said to each other.
    pub(crate) fn is_conversation(&self) -> bool {
        let is_message =
            matches!(self.kind, TurnKind::Prompt | TurnKind::Reply | TurnKind::Command);
        !self.sidechain && (is_message || !self.user_words.is_empty())
    }

    /// Tells whether the user refused or interrupted this tool call, with or without a reason.
    pub(crate) fn was_refused(&self) -> bool {
        let notices = [
            "The user ",
            "[Request interrupted",
            "aborted by user",
            "exec command rejected",
            "patch rejected by user",
        ];
        let has_notice = notices.iter().any(|notice| self.output.starts_with(notice));
        self.failed && (has_notice || !self.user_words.is_empty())
    }

    /// Returns what the user or the agent said. For a refused tool call, that is the user's reason.
    pub(crate) fn words(&self) -> &str {
        if self.user_words.is_empty() { &self.text } else { &self.user_words }
    }

    /// Returns the text, followed after a line break by any output. Highlights count in this.
    pub(super) fn text_with_output(&self) -> String {
        if self.output.is_empty() {
            self.text.clone()
        } else {
            format!("{}\n{}", self.text, self.output)
        }
    }

    /// Returns the turn's time in seconds since 1970.
    pub(crate) fn seconds(&self) -> Option<i64> {
        time::parse_seconds(self.timestamp.as_ref()?)
    }
}

/// What is known about a session as a whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SessionInfo {
    pub(crate) agent: Agent,
    pub(crate) id: String,
    /// The title that the user or the agent gave the session, if any.
    pub(super) title: String,
    /// The start of the first prompt, which stands in for a missing title.
    pub(super) opening: String,
    pub(crate) home: SessionLocation,
    /// For a subagent, the id of the session that started it, which is empty if it is not known.
    pub(crate) parent: Option<String>,
    /// For a fork, the id of its origin, if the agent records that.
    pub(super) forked_from: Option<String>,
    /// The keys of the turns at which a fork's copy can begin: the first turn, then each summary.
    pub(super) roots: Vec<u64>,
    /// The times of the first and the latest turn, in seconds since 1970.
    pub(crate) started: Option<i64>,
    pub(crate) ended: Option<i64>,
    /// How many records the reader did not understand.
    pub(crate) unread: u32,
    /// Whether lodemap itself started the session, to use the agent as a model.
    pub(crate) is_own_call: bool,
}

impl SessionInfo {
    pub(crate) fn title(&self) -> &str {
        if self.title.is_empty() { &self.opening } else { &self.title }
    }
}

/// Where a session took place. Some agents record only a clue to the folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SessionLocation {
    pub(crate) cwd: Option<String>,
    /// The SHA-256 of the folder's path, in hexadecimal.
    pub(super) hash: Option<String>,
    /// A task's description, which may name the project.
    pub(super) task: Option<String>,
    /// The linked worktree that held the folder, by which the session stays with its project after
    /// that worktree is removed.
    pub(super) worktree: Option<Worktree>,
    /// The folder's path with dashes for its separators, as in `home-me-shop`.
    pub(super) slug: Option<String>,
}

impl SessionLocation {
    /// Tells whether there is a better clue to the folder than a task's description.
    pub(super) fn is_known(&self) -> bool {
        self.cwd.is_some() || self.hash.is_some() || self.slug.is_some()
    }
}

/// A linked worktree of a git repository, which may no longer exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Worktree {
    /// Its top folder.
    pub(super) top: PathBuf,
    /// The top folder of the repository's main worktree.
    pub(super) main: PathBuf,
}

impl Worktree {
    /// Returns what corresponds to `path` in the main worktree, if `path` lies in this one.
    pub(super) fn in_main(&self, path: &Path) -> Option<PathBuf> {
        // Collecting the components drops the slash that joining an empty path leaves.
        Some(self.main.join(path.strip_prefix(&self.top).ok()?).components().collect())
    }
}

/// Hashes text to a number that can be stored as JSON. The result fits in the 53 bits that every
/// JSON parser keeps exactly, and is never the zero that stands for none.
pub(super) fn stable_hash(text: &str) -> u64 {
    (xxh3_64(text.as_bytes()) >> (u64::BITS - f64::MANTISSA_DIGITS)) | 1
}
