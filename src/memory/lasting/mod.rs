//! Scoring how likely a user's words are to hold something worth remembering.
//!
//! Words alone cannot tell a lesson from a one-off request. The score only picks the *candidates*,
//! which a model then judges, so it would rather take too many than miss one.

mod phrases;
mod weights;

use phrases::PHRASES;
pub(crate) use weights::{Evidence, Features};

use crate::base::text::is_listed;

/// People put their own words before or after what they paste, so this much of each end is read.
const END_BYTES: usize = 1000;
/// A turn of this many words has the full value of [`Evidence::Length`].
const FULL_LENGTH_WORDS: f32 = 24.0;
/// "Its bun not npm" sets one name against another, although no phrase shows that.
const MAX_TERSE_WORDS: usize = 8;

impl Features {
    /// Finds the signs in what a user typed.
    pub(crate) fn of_words(text: &str) -> Self {
        let own = own_words(text);
        let clauses = clauses(&own);
        let with_starts: String =
            clauses.iter().map(|clause| format!(" ^{} ", clause.join(" "))).collect();
        let plain = with_starts.replace('^', "");
        let has = |phrase: &str| {
            let searched = if phrase.starts_with('^') { &with_starts } else { &plain };
            searched.contains(&format!(" {phrase} "))
        };

        let mut features = Self::default();
        features[Evidence::Baseline] = 1.0;
        for (evidence, phrases) in PHRASES {
            features.set(evidence, phrases.split('|').any(has));
        }
        if clauses.iter().any(|clause| is_terse_contrast(clause)) {
            features[Evidence::Contrast] = 1.0;
        }
        let words = clauses.iter().map(Vec::len).sum::<usize>() as f32;
        features[Evidence::Length] = (words.ln_1p() / FULL_LENGTH_WORDS.ln_1p()).min(1.0);
        features.set(Evidence::Question, own.trim_end().ends_with('?'));
        features
    }

    pub(crate) fn set(&mut self, evidence: Evidence, is_present: bool) {
        self[evidence] = f32::from(is_present);
    }

    pub(crate) fn is_candidate(&self) -> bool {
        self.score() > 0.0
    }

    /// Tells whether the words object to something or report that it is wrong.
    #[cfg(feature = "sessions")]
    pub(crate) fn is_correction(&self) -> bool {
        let signs =
            [Evidence::Objection, Evidence::Prohibition, Evidence::Contrast, Evidence::Symptom];
        self.is_candidate() || signs.iter().any(|&sign| self[sign] > 0.0)
    }
}

/// Returns both ends of `text` in lower case, without apostrophes, code blocks and quoted lines.
fn own_words(text: &str) -> String {
    let outside_fences = text.split("```").step_by(2).flat_map(str::lines);
    let lines: Vec<&str> = outside_fences.filter(|line| !line.starts_with('>')).collect();
    let mut own = lines.join("\n");
    if own.len() > 2 * END_BYTES {
        let middle =
            own.floor_char_boundary(END_BYTES)..own.floor_char_boundary(own.len() - END_BYTES);
        own.replace_range(middle, "\n");
    }
    own.to_lowercase().replace(['\'', '’'], "")
}

/// Splits text into clauses of words. Punctuation within a word, as in `a.txt`, ends no clause.
fn clauses(text: &str) -> Vec<Vec<&str>> {
    let mut clauses = Vec::new();
    for line in text.lines() {
        clauses.push(Vec::new());
        for token in line.split_whitespace() {
            let words = token.split(|c: char| !c.is_alphanumeric() && c != '_');
            if let Some(clause) = clauses.last_mut() {
                clause.extend(words.filter(|word| !word.is_empty()));
            }
            if token.ends_with(['.', ',', ';', ':', '!', '?', '-', '—']) {
                clauses.push(Vec::new());
            }
        }
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// Tells whether a short clause has "not" between two names, and not after a verb such as "does".
fn is_terse_contrast(clause: &[&str]) -> bool {
    const BEFORE_PLAIN_NEGATION: &str = "am are but can could did do does had has have hmm if im is its \
        just maybe or really still thats was were why will would";
    clause.len() <= MAX_TERSE_WORDS
        && clause.windows(3).any(|words| {
            words[1] == "not"
                && !is_listed(BEFORE_PLAIN_NEGATION, words[0])
                && !words[2].ends_with("ing")
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrections_are_candidates_and_tasks_are_not() {
        for text in
            ["its bun not npm", "I’ll run the deploys MYSELF", "fix it, and never touch vendor/"]
        {
            assert!(Features::of_words(text).is_candidate(), "{text}");
        }
        for text in
            ["", "thanks", "the build is still not working", "fix this:\n```\n// never use it\n```"]
        {
            assert!(!Features::of_words(text).is_candidate(), "{text}");
        }
    }
}
