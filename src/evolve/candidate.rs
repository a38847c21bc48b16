//! A claim that was extracted, and has not yet been compared with the stored memories.

use super::user_turns::{UserTurn, source_of};
use crate::base::time;
use crate::context::format::now;
use crate::memory::NewMemory;
use crate::sessions::Turn;

pub(super) struct Candidate {
    /// The memory to store. Its `text` is the supporting quote.
    pub(super) memory: NewMemory,
    /// The id of a stored memory that the model considers out of date.
    pub(super) replaces: Option<String>,
    /// The index of the turn that the quote is from, or 0 if it is not from a turn.
    pub(super) turn: u32,
    /// Whether a model has judged the claim, as opposed to a pattern having matched it.
    pub(super) is_judged: bool,
    /// What the quote takes back. The claim is then stored only to dispute what a person wrote.
    pub(super) withdraws: Option<Withdrawn>,
}

/// The rule that a user has taken back.
pub(super) enum Withdrawn {
    /// The one that has all of these words.
    About(String),
    /// The one that came from this source, which is the user's previous turn.
    SaidAt(String),
}

impl Candidate {
    /// Makes a candidate whose `quote` was said at `source`. The time defaults to now.
    pub(super) fn new(
        memory: NewMemory,
        quote: &str,
        source: String,
        said_at: Option<String>,
    ) -> Self {
        let memory = NewMemory {
            text: Some(quote.to_owned()),
            source: Some(source),
            said_at: Some(said_at.unwrap_or_else(now)),
            ..memory
        };
        Self { memory, replaces: None, turn: 0, is_judged: false, withdraws: None }
    }

    pub(super) fn from_turn(memory: NewMemory, quote: &str, session_id: &str, turn: &Turn) -> Self {
        let source = source_of(session_id, turn.index);
        Self { turn: turn.index, ..Self::new(memory, quote, source, turn.timestamp.clone()) }
    }

    pub(super) fn from_user(memory: NewMemory, quote: &str, said: &UserTurn) -> Self {
        let candidate = Self::new(memory, quote, said.source.clone(), said.turn.timestamp.clone());
        Self { turn: said.turn.index, ..candidate }
    }

    pub(super) fn quote(&self) -> &str {
        self.memory.text.as_deref().unwrap_or_default()
    }

    pub(super) fn source(&self) -> &str {
        self.memory.source.as_deref().unwrap_or_default()
    }

    /// Returns when the quote was said, in seconds since 1970.
    pub(super) fn said_at_seconds(&self) -> Option<i64> {
        time::parse_seconds(self.memory.said_at.as_deref()?)
    }

    /// Tells whether the claim must wait for review, because the user did not say it, or did not
    /// say it unmistakably.
    pub(super) fn needs_review(&self) -> bool {
        self.memory.status.is_some()
    }
}
