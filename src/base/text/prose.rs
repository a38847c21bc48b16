//! Small helpers for the sentences that lodemap reads and writes.

/// The first line of each prompt that lodemap sends to a coding agent that serves as its model.
/// The agent logs the prompt as a session, and this line keeps lodemap from reading that back.
#[cfg(feature = "sessions")]
pub(crate) const MODEL_CALL_MARKER: &str = "[A model call by lodemap, not a message from a person]";

const MAX_PARAGRAPH_LINES: usize = 8;
/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "vs", "etc"];

const MAX_SUGGESTIONS: usize = 3;
const MAX_TYPED_CHARS: usize = 300;
const MIN_SUGGESTION_SCORE: f64 = 0.7;
/// A suggestion that scores this much less than the best one is left out.
const MAX_SUGGESTION_GAP: f64 = 0.08;

/// Writes a number with its noun, as in `1 file`, `2 files` and `2 memories`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        return format!("1 {noun}");
    }
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{number} {stem}ries"),
        None => format!("{number} {noun}s"),
    }
}

/// Wraps `text` in a Markdown code block. The fence is longer than any run of backticks inside,
/// so the text cannot close the block.
pub(crate) fn code_block(text: &str, language: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

/// Wraps one line in a Markdown code span, which the text cannot close.
pub(crate) fn code_span(line: &str) -> String {
    let marks = "`".repeat(longest_backtick_run(line) + 1);
    let padding = if marks.len() > 1 || line.is_empty() { " " } else { "" };
    format!("{marks}{padding}{line}{padding}{marks}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Joins the words of `text` with single spaces, and drops control characters.
pub(crate) fn one_line(text: &str) -> String {
    shorten(text, text.len())
}

/// Returns `text` as one line of at most `max_chars`, cut between words where that is possible.
/// Control characters are dropped, so that a repository's text cannot drive the terminal.
pub(crate) fn shorten(text: &str, max_chars: usize) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || is_control(c)).filter(|word| !word.is_empty());
    let line = words.take(max_chars + 1).collect::<Vec<_>>().join(" ");
    if line.chars().count() <= max_chars {
        return line;
    }
    let kept: String = line.chars().take(max_chars.saturating_sub(1)).collect();
    let end = match kept.rfind(' ') {
        Some(space) if space > kept.len() / 2 => space,
        _ => kept.len(),
    };
    format!("{}…", kept[..end].trim_end_matches([',', ';', ':']))
}

/// Tells whether `c` is a control character, or one of those that change the direction of text.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns the first sentence of the first paragraph, without its full stop.
pub(crate) fn first_sentence(text: &str) -> String {
    let lines: Vec<&str> = text
        .lines()
        .map(str::trim)
        .skip_while(|line| line.is_empty())
        .take_while(|line| line.chars().any(char::is_alphanumeric))
        .take(MAX_PARAGRAPH_LINES)
        .collect();
    let paragraph = lines.join(" ");
    let sentence = paragraph
        .match_indices(". ")
        .map(|(full_stop, _)| &paragraph[..full_stop])
        .find(|before| !ABBREVIATIONS.iter().any(|abbreviation| before.ends_with(abbreviation)))
        .unwrap_or(&paragraph);
    sentence.trim_end_matches(['.', ':']).to_owned()
}

/// Returns the candidates that `typed` is most likely a misspelling of, best first.
pub(crate) fn closest_spellings<'a>(
    typed: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Vec<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(MAX_TYPED_CHARS).collect();
    let mut scored: Vec<(f64, &str)> = candidates
        .map(|candidate| (spelling_similarity(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(score, _)| score > MIN_SUGGESTION_SCORE)
        .collect();
    scored.sort_by(|(a_score, a), (b_score, b)| b_score.total_cmp(a_score).then(a.cmp(b)));
    let best = scored.first().map_or(0.0, |&(score, _)| score);
    scored
        .into_iter()
        .take_while(|&(score, _)| score > best - MAX_SUGGESTION_GAP)
        .take(MAX_SUGGESTIONS)
        .map(|(_, candidate)| candidate)
        .collect()
}

/// Compares two names or paths. A similar file name is enough, and the whole path breaks ties.
fn spelling_similarity(a: &str, b: &str) -> f64 {
    let whole = strsim::normalized_damerau_levenshtein(a, b);
    let [a_name, b_name] = [a, b].map(|path| path.rsplit_once('/').map_or(path, |(_, name)| name));
    let file_names = strsim::normalized_damerau_levenshtein(a_name, b_name);
    whole.max(file_names) + whole / 10.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_a_full_stop_or_a_paragraph() {
        assert_eq!(
            first_sentence("\n Parses cookies, e.g. signed\nones. Fast.\n"),
            "Parses cookies, e.g. signed ones"
        );
        assert_eq!(first_sentence("Title\n=====\nBody"), "Title");
        assert_eq!(shorten("one two\x1b three four", 16), "one two three…");
    }
}
