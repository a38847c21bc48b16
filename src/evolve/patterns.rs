//! Finding rules, decisions and facts in a user's messages and in commits, without a model.
//!
//! Missing a statement is better than inventing one, so anything doubtful is passed over.

use std::ops::Range;

use regex::Regex;

use super::cues;
use crate::base::text::pattern;
use crate::memory::{MemoryKind, stance};

/// A longer message is mostly something pasted, and only its first line is the user's own.
const MAX_MESSAGE_BYTES: usize = 1200;
const MAX_SENTENCE_BYTES: usize = 320;
/// A longer message sets out a task, and its "always" is as likely to be a part of that.
const MAX_UNMISTAKABLE_MESSAGE_BYTES: usize = 240;
/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "etc", "vs"];

/// Something that was meant to hold beyond the task at hand.
#[derive(Debug)]
pub(super) struct Statement<'t> {
    pub(super) kind: MemoryKind,
    pub(super) claim: String,
    /// The exact words that the claim was made from.
    pub(super) quote: &'t str,
    /// Whether it may take effect without anyone having judged it.
    pub(super) is_unmistakable: bool,
}

/// A sentence that takes a rule back.
pub(super) struct Withdrawal<'t> {
    pub(super) quote: &'t str,
    /// The words that name the rule, or `None` if it is what the user said last.
    pub(super) subject: Option<String>,
}

/// Returns the statements in a user's message.
pub(super) fn lasting_statements(message: &str) -> Vec<Statement<'_>> {
    let text = without_pasted_text(message);
    let is_one_off = cues::is_one_off(text);
    let mut statements = Vec::new();
    // The previous sentence, if it was neither doubtful nor a statement by itself.
    let mut neutral_sentence: Option<Range<usize>> = None;
    for range in split_sentences(text) {
        if range.len() > MAX_SENTENCE_BYTES {
            continue;
        }
        let sentence = &text[range.clone()];
        let normalized = normalize(sentence);
        let previous = neutral_sentence.take();
        if cues::makes_previous_sentence_a_rule(&normalized) {
            if let Some(previous) = previous {
                let quote = &text[previous.start..range.end];
                let claim = to_claim(&text[previous]);
                statements.push(Statement {
                    kind: MemoryKind::Rule,
                    claim,
                    quote,
                    is_unmistakable: false,
                });
            }
        } else if !cues::is_doubtful(&normalized) && cues::withdrawn_subject(&normalized).is_none()
        {
            match cues::classify(&normalized, is_one_off) {
                Some(kind) => {
                    let is_unmistakable = message.len() <= MAX_UNMISTAKABLE_MESSAGE_BYTES
                        && cues::is_unmistakable(&normalized);
                    statements.push(Statement {
                        kind,
                        claim: to_claim(sentence),
                        quote: sentence,
                        is_unmistakable,
                    });
                }
                None => neutral_sentence = Some(range),
            }
        }
    }
    statements.retain(|statement| stance::has_a_subject(&statement.claim));
    statements
}

/// Returns the first sentence of a user's message that takes a rule back for good.
pub(super) fn withdrawal(message: &str) -> Option<Withdrawal<'_>> {
    let text = without_pasted_text(message);
    let mut sentences =
        split_sentences(text).into_iter().filter(|range| range.len() <= MAX_SENTENCE_BYTES);
    sentences.find_map(|range| {
        let quote = &text[range];
        // A rule's name is often in quotation marks, so they are not masked here.
        let sentence = quote.to_lowercase().replace('’', "'");
        if cues::is_doubtful(&sentence) || cues::is_one_off(&sentence) {
            return None;
        }
        if cues::withdraws_last_words(&sentence) {
            return Some(Withdrawal { quote, subject: None });
        }
        Some(Withdrawal { quote, subject: Some(cues::withdrawn_subject(&sentence)?.to_owned()) })
    })
}

/// Returns the decision in a commit whose subject makes a choice and whose message says why.
pub(super) fn commit_decision<'t>(subject: &'t str, body: &'t str) -> Option<Statement<'t>> {
    // "db: switch to SQLite", "Store cents instead of floats"
    let makes_a_choice = pattern!(
        r"(?i)^([\w()./!-]+: )?(use|switch|replace|drop|prefer|pin|disable|keep|stop|avoid|migrate|move to|adopt|require|don'?t|do not|never)\b|\b(instead of|in favou?r of|rather than)\b"
    );
    // "Cents are exact, because floats drift."
    let gives_a_reason =
        pattern!(r"(?i)\b(because|so that|otherwise|to avoid|to prevent|since (it|they|the|we))\b");
    if !makes_a_choice.is_match(subject) {
        return None;
    }
    let mut sentences = vec![subject];
    sentences.extend(split_sentences(body).into_iter().map(|range| &body[range]));
    let reason = sentences.into_iter().find(|sentence| gives_a_reason.is_match(sentence))?;
    // A long body has been cut short with an ellipsis, which is not part of the commit.
    let quote = reason.trim_end_matches('…');
    let claim = if quote == subject {
        subject.to_owned()
    } else {
        format!("{}: {quote}", subject.trim_end_matches('.'))
    };
    Some(Statement { kind: MemoryKind::Decision, claim, quote, is_unmistakable: false })
}

/// Returns the start of `message`, up to anything that the user pasted into it.
fn without_pasted_text(message: &str) -> &str {
    // A code fence, a line of a quotation, diff, shell session or stack trace, or a colon that
    // ends a line, as in "look at this:".
    let start_of_paste = pattern!(r"```|(?m:^\s*(>|---|diff |\$ |#|Traceback|at \S+ \())|:\s*\n");
    // A first line such as "Some rules:", after which the user's own list follows.
    let list_heading = pattern!(
        r"(?i)\A[^\n]{0,80}\b(rules|conventions|from now on|going forward)\b[^\n]{0,40}:\s*\n"
    );
    let is_list_of_rules = list_heading.is_match(message) && !message.contains("```");
    let own_words = match start_of_paste.find(message) {
        Some(paste) if !is_list_of_rules => &message[..paste.start()],
        _ => message,
    };
    if own_words.len() <= MAX_MESSAGE_BYTES {
        return own_words;
    }
    let first_line = own_words.split_once('\n').map_or(own_words, |(first, _)| first);
    if first_line.len() <= MAX_MESSAGE_BYTES { first_line } else { "" }
}

/// Matches text in quotation marks, which is someone else's words or a string.
fn quotation() -> &'static Regex {
    pattern!(r#""[^"]*"|“[^”]*”|\B'[^']*'\B"#)
}

/// Prepares a sentence for the tests in `cues`: lowers its case, and masks its quotations.
fn normalize(sentence: &str) -> String {
    quotation().replace_all(&sentence.to_lowercase(), "X").replace('’', "'")
}

/// Returns the byte range of each sentence or line, without list bullets and surrounding space.
fn split_sentences(text: &str) -> Vec<Range<usize>> {
    let quotations: Vec<Range<usize>> =
        quotation().find_iter(text).map(|found| found.range()).collect();
    let mut ends = Vec::new();
    for stop in pattern!(r"[.!?]+(\s+|$)|\n").find_iter(text) {
        let before = &text[..stop.start()];
        let ends_abbreviation = ABBREVIATIONS.iter().any(|word| before.ends_with(word));
        let is_quoted = quotations.iter().any(|range| range.contains(&stop.start()));
        if !ends_abbreviation && !is_quoted {
            ends.push(stop.end());
        }
    }
    ends.push(text.len());

    let mut sentences = Vec::new();
    let mut previous_end = 0;
    for end in ends {
        let without_bullet =
            text[previous_end..end].trim_start().trim_start_matches(['-', '*', ' ']);
        let start = end - without_bullet.len();
        let length = without_bullet.trim_end().len();
        if length > 0 {
            sentences.push(start..start + length);
        }
        previous_end = end;
    }
    sentences
}

/// Makes a claim of a sentence, by dropping the words that lead into it and its final punctuation.
fn to_claim(sentence: &str) -> String {
    // The "no, from now on " of "no, from now on use bun".
    let lead_in = pattern!(
        r"(?i)^((no|nope|ok|okay|yes|yeah|wait|stop|hey|oh|ugh)\s*[,:–—-]+\s*|(also|and|so|btw|fyi|please|pls|actually|from now on|going forward|for future reference|remember that|remember|(can|could) you)[\s,:]+)*"
    );
    let mut claim = lead_in.replace(sentence, "").trim_end_matches(['.', '!', '?']).to_owned();
    // A name such as `pnpm` keeps its case.
    if cues::starts_with_common_word(&claim)
        && let Some(first_letter) = claim.get_mut(..1)
    {
        first_letter.make_ascii_uppercase();
    }
    claim
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_standing_order_on_how_to_work_is_unmistakable() {
        let is_unmistakable =
            |message| lasting_statements(message).first().map(|found| found.is_unmistakable);
        for message in
            ["Never push to main.", "no, always use pnpm in this repo", "use bun from now on"]
        {
            assert_eq!(is_unmistakable(message), Some(true), "{message}");
        }
        for message in [
            "its bun not npm",
            "i'll run the migrations myself",
            "always show the toolbar",
            "always use the larger one",
            "in the future, send the receipt by mail",
        ] {
            assert_eq!(is_unmistakable(message), Some(false), "{message}");
        }
    }

    #[test]
    fn a_withdrawal_names_its_rule() {
        let subject = |message| withdrawal(message).map(|found| found.subject.unwrap_or_default());
        assert_eq!(
            subject("ok, ditch the changelog rule, a bot does it").as_deref(),
            Some("changelog")
        );
        assert_eq!(subject("You don't need to lint anymore.").as_deref(), Some("lint"));
        assert_eq!(subject("wait, scratch that").as_deref(), Some(""));
        for message in [
            "drop the users table",
            "don't forget the changelog rule",
            "ignore the lint rule for now",
        ] {
            assert_eq!(subject(message), None, "{message}");
        }
    }

    #[test]
    fn what_lasts_is_found_and_what_passes_is_not() {
        for (message, claim) in [
            (
                "no, always use pnpm in this repo, never npm",
                "Always use pnpm in this repo, never npm",
            ),
            (
                "Nice. From now on use bun instead of pnpm. Now fix the build",
                "Use bun instead of pnpm",
            ),
            (
                "we decided to use SQLite because it is one file",
                "We decided to use SQLite because it is one file",
            ),
            ("Some rules:\n- never push to main", "Never push to main"),
            ("Flags default to off. That's our policy.", "Flags default to off"),
            ("could you stop adding emojis?", "Stop adding emojis"),
        ] {
            assert_eq!(
                lasting_statements(message).iter().map(|found| &found.claim).collect::<Vec<_>>(),
                [claim]
            );
        }
        for message in [
            "thanks, never mind",
            "it always fails on CI",
            "should we always use pnpm?",
            "for now never run the slow tests",
            "don't touch the tests",
            "never do that again",
            "the docs say: always use pnpm",
            "change the label to \"Never share your password\"",
            "look at this:\nAlways run as root",
            "translate \"Be careful. Always keep a backup.\"",
            "WARN: `old` is ignored from now on, use `new`",
            "the tests are failing in this repo",
            "from now on it crashes at start",
        ] {
            assert!(lasting_statements(message).is_empty(), "{message}");
        }
    }
}
