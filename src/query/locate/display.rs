//! Rendering the answer of `locate` as text.

use std::fmt::{self, Display};

use foldhash::HashSet;

use super::answer::{DEFAULT_LIMIT, Located};
use super::display_hit::Detail;
use crate::base::text::{budget, prose};
use crate::git::HistoryGap;
use crate::query::symbols::uses::Certainty;

const TOKENS_PER_HIT: usize = 75;
/// Below this confidence, the first hit is called a guess.
const MIN_SURE_CONFIDENCE: f64 = 0.35;
/// A few unknown words may be typos. Beside hits, a longer list of them would only be noise.
const MAX_UNKNOWN_WORDS_WITH_HITS: usize = 3;
const MAX_UNKNOWN_WORDS_WITHOUT_HITS: usize = 5;

const DETAIL_LEVELS: [Detail; 4] = [
    Detail { reasons: 1, symbols: 1, tests: 1, lines: 1 },
    Detail { reasons: 2, symbols: 1, tests: 2, lines: 1 },
    Detail { reasons: 2, symbols: 2, tests: 3, lines: 2 },
    Detail { reasons: 4, symbols: 3, tests: 3, lines: 2 },
];
const MAX_LEVEL: usize = DETAIL_LEVELS.len() - 1;
/// Beside code, little else is said, because every token here is one less for the code.
const DETAIL_OF_FIRST_WITH_CODE: Detail = Detail { reasons: 2, symbols: 2, tests: 1, lines: 0 };
const DETAIL_WITH_CODE: Detail = Detail { reasons: 1, symbols: 0, tests: 0, lines: 0 };

impl Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.matched == 0 {
            self.write_no_match(f)?;
            return f.write_str(&self.render_rules());
        }
        let count = self.hits.len();
        let has_evidence = self.hits.iter().any(|hit| !hit.evidence.is_empty());
        let usual =
            if has_evidence { usize::MAX } else { TOKENS_PER_HIT * count.max(DEFAULT_LIMIT) };
        let max_tokens = self.max_tokens.unwrap_or(usual);
        let text = if self.has_code {
            budget::fit(max_tokens, count, |shown| self.render_with_code(shown))
        } else {
            // Only a budget that the caller set may cost whole hits.
            let droppable = if self.max_tokens.is_some() { count } else { 0 };
            budget::fit(max_tokens, droppable + MAX_LEVEL * count, |steps| {
                let shown = (count - droppable + steps).min(count);
                self.render_without_code(shown, steps.saturating_sub(droppable))
            })
        };
        f.write_str(&text)
    }
}

impl Located {
    /// Returns a sentence if nothing matched and some of the history could not be searched.
    pub(crate) fn caveat(&self) -> Option<String> {
        let gap = self.history_gap.filter(|&gap| gap != HistoryGap::NoRepository)?;
        (self.matched == 0 && self.query_has_words)
            .then(|| format!("Not all commits were searched, because {gap}."))
    }

    /// Returns the lines that the text has besides its hits.
    #[cfg(feature = "ui")]
    pub(crate) fn notes(&self) -> String {
        if self.matched == 0 { self.to_string() } else { self.render_ending(self.hits.len()) }
    }

    /// Renders the first `shown` hits, and at least one, with `steps` levels of detail to share
    /// among them. The steps are dealt out in turn, so the last hits lose detail first.
    fn render_without_code(&self, shown: usize, steps: usize) -> String {
        let count = self.hits.len();
        let mut already_shown = HashSet::default();
        let mut text = String::new();
        for (position, hit) in self.hits.iter().enumerate().take(shown.max(1)) {
            let level = ((steps + count - 1 - position) / count).min(MAX_LEVEL);
            text += &hit.render(position + 1, DETAIL_LEVELS[level], &mut already_shown);
        }
        text + &self.render_ending(shown.max(1))
    }

    /// Renders the first `shown` hits, and at least one, with their excerpts.
    pub(super) fn render_with_code(&self, shown: usize) -> String {
        let mut already_shown = HashSet::default();
        let mut text = String::new();
        for (position, hit) in self.hits.iter().enumerate().take(shown.max(1)) {
            text += &match position {
                0 => hit.render(1, DETAIL_OF_FIRST_WITH_CODE, &mut already_shown),
                _ if hit.excerpts.is_empty() => hit.render_in_one_line(position + 1),
                _ => hit.render(position + 1, DETAIL_WITH_CODE, &mut already_shown),
            };
        }
        text + &self.render_ending(shown.max(1))
    }

    /// Renders what follows the first `shown` hits.
    fn render_ending(&self, shown: usize) -> String {
        let mut text = String::new();
        if shown < self.hits.len() {
            text += &format!("+{} more (raise the token budget)\n", self.matched - shown);
        } else if self.matched > self.hits.len() {
            text += &format!("+{} more (raise the limit)\n", self.matched - self.hits.len());
        }
        text += &self.render_calls();
        text += &self.render_rules();
        if (1..=MAX_UNKNOWN_WORDS_WITH_HITS).contains(&self.unknown_words.len()) {
            text += &format!("No file has: {}\n", self.unknown_words.join(", "));
        }
        if self.hits.first().is_some_and(|first| first.confidence < MIN_SURE_CONFIDENCE) {
            text += &format!("These are guesses. To narrow them down, add {}.\n", self.advice);
        }
        text
    }

    fn render_calls(&self) -> String {
        let mut text = String::new();
        for step in self.hits.iter().flat_map(|hit| &hit.calls) {
            let doubt = if step.certainty == Certainty::Resolved { "" } else { " (possible)" };
            let place = format!("{}:{}", prose::one_line(&step.file), step.line);
            text += &format!("  {place} {} → {}{doubt}\n", step.caller, step.callee);
        }
        if text.is_empty() { text } else { format!("How they call each other:\n{text}") }
    }

    fn render_rules(&self) -> String {
        self.rules.iter().map(|rule| format!("Remember: {}\n", rule.render_brief())).collect()
    }

    fn write_no_match(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.query_has_words {
            self.write_what_was_searched(f)?;
        } else {
            writeln!(
                f,
                "No match: the query has no word of two letters or more. For punctuation, use grep."
            )?;
        }
        if let Some(caveat) = self.caveat() {
            writeln!(f, "{caveat}")?;
        }
        if !self.hubs.is_empty() {
            writeln!(f, "Hubs, the most imported files:")?;
        }
        for (file, importers) in &self.hubs {
            writeln!(f, "  {file} · {}", prose::count(*importers, "importer"))?;
        }
        Ok(())
    }

    fn write_what_was_searched(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "No match")?;
        if !self.unknown_words.is_empty() {
            let words = budget::list(&self.unknown_words, MAX_UNKNOWN_WORDS_WITHOUT_HITS);
            write!(f, " for {words}")?;
        }
        let parts = match (self.history_gap, self.has_older_commits) {
            (Some(_), _) => "paths and text",
            (None, true) => "paths, text and recent history",
            (None, false) => "paths, text and history",
        };
        write!(f, " in the {parts} of {}", prose::count(self.searched, "file"))?;
        if !self.scope.is_root() {
            write!(f, " in {}", self.scope)?;
        }
        if self.searched_docs {
            writeln!(f, ".")
        } else {
            writeln!(f, ". Documents were not searched.")
        }
    }
}
