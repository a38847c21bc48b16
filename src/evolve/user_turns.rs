//! What the user said in a session, each turn with its place in the conversation.

use crate::base::error::Result;
use crate::sessions::browse::OpenSession;
use crate::sessions::{Turn, TurnKind};

/// A prompt, or the user's answer to a tool call.
pub(super) struct UserTurn {
    /// `session:ID#TURN`, as the evidence of a memory names it.
    pub(super) source: String,
    /// Its time is that of the session's end if the agent records none for turns.
    pub(super) turn: Turn,
    pub(super) after_edit: bool,
    pub(super) after_refusal: bool,
    /// What the agent last said or did.
    pub(super) previous: Option<Turn>,
}

impl UserTurn {
    pub(super) fn words(&self) -> &str {
        self.turn.words()
    }

    /// Tells whether the words are the reason for refusing a tool call.
    pub(super) fn is_refusal(&self) -> bool {
        self.turn.failed && !self.turn.user_words.is_empty()
    }
}

pub(super) fn source_of(session_id: &str, turn: u32) -> String {
    format!("session:{session_id}#{turn}")
}

/// Returns the session's id and the turn's index that a source names.
pub(super) fn parse_source(source: &str) -> Option<(&str, u32)> {
    let (session_id, turn) = source.trim().strip_prefix("session:")?.rsplit_once('#')?;
    Some((session_id, turn.parse().ok()?))
}

/// Returns the user's turns from `first_turn` on, without those that a fork has copied.
pub(super) fn read(session: &mut OpenSession, first_turn: u32) -> Result<Vec<UserTurn>> {
    let (session_id, ended) = (session.summary.id.clone(), session.summary.updated_at.clone());
    let mut said = Vec::new();
    let (mut after_edit, mut after_refusal, mut previous) = (false, false, None);
    for turn in session.turns(first_turn.max(session.own_turns.start)..u32::MAX) {
        let mut turn = turn?;
        // The prompts in a sidechain are written by an agent for its subagent.
        if turn.sidechain || turn.kind == TurnKind::Thinking {
            continue;
        }
        if turn.kind == TurnKind::Prompt || !turn.user_words.is_empty() {
            turn.timestamp = turn.timestamp.or_else(|| ended.clone());
            let source = source_of(&session_id, turn.index);
            said.push(UserTurn {
                source,
                turn,
                after_edit,
                after_refusal,
                previous: previous.take(),
            });
            (after_edit, after_refusal) = (false, false);
        } else {
            after_edit |= !turn.files.is_empty();
            after_refusal |= turn.was_refused();
            previous = Some(turn);
        }
    }
    Ok(said)
}
