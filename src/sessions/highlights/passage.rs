//! Where a highlight lies in its session, and finding it again when the turns have moved.

use std::cmp::Reverse;
use std::ops::Range;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Remedy, Result};
use crate::base::log::OkOrLog;
use crate::base::text::json::is_default;
use crate::sessions::clean::{MAX_TEXT_BYTES, clean};
use crate::sessions::model::Turn;
use crate::sessions::redaction::CONTEXT_CHARS;
use crate::sessions::summary::OpenSession;

/// A stretch of one turn's text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Passage {
    pub(crate) turn: u32,
    /// The character offsets in the turn's text, which goes on after a line break with any output.
    start: usize,
    end: usize,
    pub(crate) text: String,
    /// The characters at those offsets, if `text` is what a reader sees of their Markdown.
    #[serde(skip_serializing_if = "is_default")]
    markup: String,
    /// The text on either side.
    before: String,
    after: String,
    /// Whether the session no longer has the passage, or is gone.
    #[serde(rename = "lost", skip_serializing_if = "is_default")]
    pub(crate) is_lost: bool,
}

/// How the user points at a passage: by its text, else by its offsets, else as a whole turn.
pub(crate) struct PassageSelector {
    pub(crate) text: Option<String>,
    pub(crate) turn: Option<u32>,
    pub(crate) characters: Option<Range<usize>>,
}

impl Passage {
    /// Finds the passage that the user points at. If no turn is named, it is in the latest turn
    /// that has it, and the conversation is searched before tool calls and thinking.
    pub(crate) fn find(session: &mut OpenSession, wanted: &PassageSelector) -> Result<Self> {
        let indexes = wanted.turn.map_or(0..u32::MAX, |turn| turn..turn.saturating_add(1));
        let pattern = match &wanted.text {
            Some(text) => Some(loose_pattern(&clean(text, MAX_TEXT_BYTES))?),
            None => None,
        };
        for in_conversation in [true, false] {
            for turn in session.turns(indexes.clone()).rev().flatten() {
                if turn.is_conversation() == in_conversation
                    && let Some(passage) = Self::find_in_turn(&turn, pattern.as_ref(), wanted)
                {
                    return Ok(passage);
                }
            }
        }
        let id = &session.summary.id;
        let message = match wanted.turn {
            Some(turn) => format!("turn {turn} of session {id} has no such passage"),
            None => format!("session {id} has no such passage"),
        };
        Err(Error::not_found(message)
            .with_hint("search the sessions for the passage, and name its session and turn")
            .with_remedy(Remedy::NameSessionAndTurn))
    }

    fn find_in_turn(
        turn: &Turn,
        pattern: Option<&Regex>,
        wanted: &PassageSelector,
    ) -> Option<Self> {
        let text = turn.text_with_output();
        let bytes = match (pattern, &wanted.characters) {
            (Some(pattern), _) => pattern.find(&text)?.range(),
            (None, Some(characters)) => {
                byte_offset(&text, characters.start)?..byte_offset(&text, characters.end)?
            }
            (None, None) => 0..turn.text.len(),
        };
        if bytes.is_empty() { None } else { Some(Self::new(turn.index, &text, bytes)) }
    }

    /// Makes the passage that is `bytes` of a turn's `text`.
    fn new(turn: u32, text: &str, bytes: Range<usize>) -> Self {
        let before = &text[..bytes.start];
        let after = &text[bytes.end..];
        let marked = &text[bytes];
        let start = before.chars().count();
        Self {
            turn,
            start,
            end: start + marked.chars().count(),
            text: marked.to_owned(),
            markup: String::new(),
            before: before.chars().skip(start.saturating_sub(CONTEXT_CHARS)).collect(),
            after: after.chars().take(CONTEXT_CHARS).collect(),
            is_lost: false,
        }
    }

    /// Takes `shown`, unless it is empty, as the text that a reader sees of the passage.
    pub(super) fn shown_as(self, shown: &str) -> Self {
        if shown.is_empty() || shown == self.text {
            return self;
        }
        Self { markup: self.text, text: clean(shown, MAX_TEXT_BYTES), ..self }
    }

    /// Returns the passage as its turn has it.
    fn written(&self) -> &str {
        if self.markup.is_empty() { &self.text } else { &self.markup }
    }

    #[cfg(feature = "ui")]
    pub(crate) fn characters(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Returns where the passage lies today: at its old offsets, else where the text around it
    /// matches best, else in the nearest turn that has its words.
    pub(crate) fn relocate(&self, session: &mut OpenSession) -> Self {
        if self.is_unmoved(session) {
            return Self { is_lost: false, ..self.clone() };
        }
        self.search(session).unwrap_or_else(|| Self { is_lost: true, ..self.clone() })
    }

    fn is_unmoved(&self, session: &mut OpenSession) -> bool {
        let Ok(Some(turn)) = session.archive.turn(self.turn) else { return false };
        let length = self.end.saturating_sub(self.start);
        turn.text_with_output().chars().skip(self.start).take(length).eq(self.written().chars())
    }

    fn search(&self, session: &mut OpenSession) -> Option<Self> {
        let pattern =
            loose_pattern(self.written()).ok_or_log("search for a highlight's passage")?;
        let (_, best) = session
            .turns(0..u32::MAX)
            .flatten()
            .filter_map(|turn| self.best_match_in(&turn, &pattern))
            .min_by_key(|(sides, found)| (Reverse(*sides), found.turn.abs_diff(self.turn)))?;
        Some(if self.markup.is_empty() { best } else { best.shown_as(&self.text) })
    }

    /// Returns the first of a turn's best matches, and on how many sides its context is unchanged.
    fn best_match_in(&self, turn: &Turn, pattern: &Regex) -> Option<(u8, Self)> {
        let text = turn.text_with_output();
        let matching_sides = |bytes: &Range<usize>| {
            u8::from(text[..bytes.start].ends_with(&self.before))
                + u8::from(text[bytes.end..].starts_with(&self.after))
        };
        let best = pattern
            .find_iter(&text)
            .map(|found| found.range())
            .min_by_key(|bytes| Reverse(matching_sides(bytes)))?;
        Some((matching_sides(&best), Self::new(turn.index, &text, best)))
    }
}

/// Converts a character offset, which may be that of the text's end, to a byte offset.
fn byte_offset(text: &str, character: usize) -> Option<usize> {
    text.char_indices().map(|(byte, _)| byte).chain([text.len()]).nth(character)
}

/// Makes a pattern for the words of `text` with any white space between them, since copying from a
/// terminal or a page changes that.
fn loose_pattern(text: &str) -> Result<Regex> {
    let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
    Regex::new(&words.join(r"[ \t\r\n]+")).map_err(|_| {
        Error::invalid_input("the passage is too long to search for")
            .with_hint("name only the turn, to highlight all of it")
            .with_remedy(Remedy::HighlightWholeTurn)
    })
}
