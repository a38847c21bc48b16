//! Removing the citations of sources that do not exist from an answer, while it is streamed.
//!
//! A citation is written `[source 1]`, because `[1]` and `[1, 2]` may be the answer's own text.

use crate::base::text::pattern;
use crate::evolve::llm::Listener;

const OPENING: &str = "[source";
/// Text in brackets that is longer than this is no citation.
const MAX_CITATION_BYTES: usize = 80;

/// Passes text on to a listener. Of `[sources 1, 9]`, it keeps a citation for each valid number.
pub(super) struct CitationFilter<'a> {
    /// The sources are numbered from 1 to this.
    source_count: usize,
    /// A `[` and what has followed it, held back until it is clear whether it is a citation.
    pending: String,
    /// Everything that has been passed on.
    output: String,
    listener: Listener<'a>,
}

impl<'a> CitationFilter<'a> {
    pub(super) fn new(source_count: usize, listener: Listener<'a>) -> Self {
        Self { source_count, pending: String::new(), output: String::new(), listener }
    }

    /// Takes the next piece of the answer, which may end in the middle of a citation.
    pub(super) fn push(&mut self, text: &str) {
        let start = self.output.len();
        for character in text.chars() {
            if character == '[' {
                self.flush_pending();
            }
            self.pending.push(character);
            if character == ']' {
                self.close_bracket();
            } else if !self.may_become_citation() {
                self.flush_pending();
            }
        }
        (self.listener)(&self.output[start..]);
    }

    /// Passes on what is still held back, and returns the whole filtered answer.
    pub(super) fn finish(mut self) -> String {
        (self.listener)(&self.pending);
        self.flush_pending();
        self.output
    }

    fn may_become_citation(&self) -> bool {
        let pending = self.pending.to_ascii_lowercase();
        OPENING.starts_with(&pending)
            || (pending.starts_with(OPENING) && pending.len() < MAX_CITATION_BYTES)
    }

    fn close_bracket(&mut self) {
        if pattern!(r"(?i)^\[sources? \d+((,| and|, and) ?(source )?\d+)*\]$")
            .is_match(&self.pending)
        {
            let numbers = self
                .pending
                .split(|c: char| !c.is_ascii_digit())
                .filter_map(|digits| digits.parse().ok());
            self.pending = numbers
                .filter(|number| (1..=self.source_count).contains(number))
                .map(citation)
                .collect();
        }
        self.flush_pending();
    }

    fn flush_pending(&mut self) {
        self.output += &self.pending;
        self.pending.clear();
    }
}

pub(super) fn citation(number: usize) -> String {
    format!("{OPENING} {number}]")
}
