//! The two traits through which queries reach the optional features.

use super::editing::EditingSession;
use super::search_answer::{SearchOptions, Searched};
use crate::base::error::Result;
use crate::fulltext::fusion::Similarity;
use crate::fulltext::query::Query;
use crate::git::PastCommit;
use crate::index::Index;
use crate::memory::Memory;

/// The optional features that this build has and the caller has left on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extensions<'a> {
    pub(crate) semantic: Option<&'a dyn SemanticSearch>,
    pub(crate) sessions: Option<&'a dyn SessionHistory>,
}

/// Search by embeddings, which the `embeddings` feature implements.
///
/// Each method returns an item for each text that it is given. Where there are no vectors or the
/// model fails, it returns an empty list, and the answer goes by words alone.
pub(crate) trait SemanticSearch {
    /// Compares `query` with each file, in the order of the files' ids.
    fn compare_files(
        &self,
        query: &str,
        index: &Index,
        tests: bool,
        docs: bool,
    ) -> Vec<Option<Similarity>>;

    /// Compares `query` with each of `memories`.
    fn compare_memories(&self, query: &str, memories: &[&Memory]) -> Vec<Option<Similarity>>;
}

/// The transcripts of coding agents, which the `sessions` feature implements.
pub(crate) trait SessionHistory {
    /// Adds the best `limit` sessions for `query` to `answer`, and the highlights that match.
    fn search(
        &self,
        query: &Query,
        options: &SearchOptions,
        limit: usize,
        answer: &mut Searched,
    ) -> Result<()>;

    /// Returns the latest `limit` sessions that edited a file under one of its present or past `names`.
    /// It also tells each of the file's `commits` which session produced it.
    fn editing_sessions(
        &self,
        names: Vec<String>,
        commits: &mut [PastCommit],
        limit: usize,
    ) -> Result<EditingSessions>;

    /// Returns the end of the project's latest session, other than the one with `running_id`.
    fn last_session(&self, running_id: &str) -> Result<Option<SessionEnd>>;
}

/// Where a session stopped.
pub(crate) struct SessionEnd {
    /// Enough of the session's id to name it by.
    pub(crate) id: String,
    /// The agent's product name.
    pub(crate) agent: &'static str,
    /// How long ago that was, as in `3h ago`.
    pub(crate) age: Option<String>,
    pub(crate) last_prompt: Option<String>,
    /// The agent's last words, if they came after that prompt.
    pub(crate) last_reply: Option<String>,
}

#[derive(Default)]
pub(crate) struct EditingSessions {
    pub(crate) latest: Vec<EditingSession>,
    /// How many sessions edited the file, those in `latest` included.
    pub(crate) total: usize,
}
