//! What an agent is told about a user's request.

use super::fact::{Fact, Key};
use super::quoting::{name, quote};
use super::section::{Section, Topic};
use crate::base::log::OkOrLog;
use crate::base::text::pattern;
use crate::fulltext::Analyzer;
use crate::index::Checkout;
use crate::memory::lasting::Features;
use crate::query::locate::{self, Hit, LocateOptions, SymbolRange};

/// Code is named only if the best file has this chance of being one to change. A wrong lead costs
/// an agent more than none. `bench/hooks.py replay` shows what a value does.
const MIN_CONFIDENCE: f64 = 0.6;
/// Further files are named beside the best one if they have this chance.
const MIN_RUNNER_UP_CONFIDENCE: f64 = 0.1;
const MAX_FILES: usize = 3;
const MAX_SYMBOLS_PER_FILE: usize = 2;
const MAX_REASON_CHARS: usize = 100;

/// A prompt that names no code needs this many words of substance to be a task.
const MIN_KEYWORDS: usize = 3;
/// Only this much of a prompt decides whether it is a task.
const MAX_JUDGED_BYTES: usize = 2000;
const CHAT_WORDS: &str = "again ahead awesome carry cheers continue cool done fine go good great \
    hello hey hi job let lets look next nice no nope ok okay perfect please proceed right sorry \
    sound stop sure thank thanks try wait well work yeah yep yes";

const REMINDER: &str = "If this message states something lasting (a rule, a correction, a fact about \
    the project), record it with the `remember` tool as personal, or with `lodemap memory add \
    --personal`, quoting the user. Otherwise ignore this.";

/// States the code and the rules that `prompt` is about, as far as that is sure.
pub(super) fn sections(checkout: &Checkout, prompt: &str) -> Vec<Section> {
    let Some(task) = task_in(prompt) else { return Vec::new() };
    let options =
        LocateOptions { limit: MAX_FILES, needs_subject: true, ..LocateOptions::default() };
    let Some(located) = locate::run(checkout, task, &options, None).ok_or_log("locate") else {
        return Vec::new();
    };
    let is_sure = located.hits.first().is_some_and(|best| best.confidence >= MIN_CONFIDENCE);
    let hits =
        located.hits.iter().filter(|hit| is_sure && hit.confidence >= MIN_RUNNER_UP_CONFIDENCE);
    vec![
        Section::new(Topic::CodeForTask, hits.map(hit_fact)),
        Section::new(Topic::RulesForTask, located.rules.iter().map(Fact::of_memory)),
    ]
}

/// Asks the agent to judge a prompt that may hold something lasting.
pub(super) fn reminder_to_remember(prompt: &str) -> Option<Section> {
    let is_candidate = !is_notification(prompt.trim()) && Features::of_words(prompt).is_candidate();
    let fact = Fact::new(Key::of("lasting", prompt), REMINDER.to_owned(), "a reminder to remember");
    is_candidate.then(|| Section::new(Topic::Lasting, [fact]))
}

/// Clients wrap their own messages in tags such as `<task-notification>`.
fn is_notification(prompt: &str) -> bool {
    prompt.starts_with('<') && pattern!(r"^<[a-z]+[-_][\w-]+[ >]").is_match(prompt)
}

/// Returns the task that a prompt sets, or `None` if it is chat or was written by the client.
fn task_in(prompt: &str) -> Option<&str> {
    let text = without_slash_command(prompt.trim());
    let start = &text[..text.floor_char_boundary(MAX_JUDGED_BYTES)];
    (!is_notification(start)
        && (start.split_whitespace().any(looks_like_code) || has_substance(start)))
    .then_some(text)
}

/// Leaves the arguments of a command such as `/review`, which may be a task.
fn without_slash_command(prompt: &str) -> &str {
    let (first, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let is_command = first.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    if is_command { rest.trim_start() } else { prompt }
}

/// Tells whether `word` is written as a path or an identifier, like `parseCookie` or `cart.py`.
fn looks_like_code(word: &str) -> bool {
    let bytes = word.trim_matches(|c: char| !c.is_alphanumeric()).as_bytes();
    bytes.iter().any(|byte| b"_./:(".contains(byte))
        || bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

fn has_substance(text: &str) -> bool {
    let mut analyzer = Analyzer::default();
    let chat = analyzer.term_set(CHAT_WORDS);
    let keywords = analyzer.keyword_terms(text, usize::MAX);
    keywords.iter().filter(|term| !chat.contains(term)).count() >= MIN_KEYWORDS
}

fn hit_fact(hit: &Hit) -> Fact {
    let place = |symbol: &SymbolRange| {
        let owner = symbol.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
        let target = name(&format!("{}:{owner}{}", hit.file, symbol.name));
        format!("{target} (lines {}-{})", symbol.line, symbol.end_line)
    };
    let symbols = &hit.symbols[..hit.symbols.len().min(MAX_SYMBOLS_PER_FILE)];
    let mut line = match (symbols, hit.line) {
        ([], Some(line)) => name(&format!("{}:{line}", hit.file)),
        ([], None) => name(&hit.file),
        _ => symbols.iter().map(place).collect::<Vec<_>>().join(", "),
    };
    if let Some(reason) = hit.reasons.first() {
        line += &format!("; reason: {}", quote(reason, MAX_REASON_CHARS));
    }
    // Lines move with every edit, so they are no part of what makes this the same fact.
    let names: Vec<&String> = symbols.iter().map(|symbol| &symbol.name).collect();
    Fact::new(Key::of("code", (&hit.file, names)), line, name(&hit.file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chat_and_notifications_are_no_tasks() {
        for prompt in [
            "",
            "Thanks, that looks great! Please carry on...",
            "/clear",
            "<task-notification>parse_cookie in cookie.py has finished</task-notification>",
        ] {
            assert_eq!(task_in(prompt), None, "{prompt}");
        }
        for prompt in [
            "fix parseCookie",
            "expired cookies break the parser",
            "/src/a.py fails",
            "<div> in app.tsx",
        ] {
            assert_eq!(task_in(prompt), Some(prompt));
        }
        assert_eq!(task_in("/review cart.py"), Some("cart.py"));
    }
}
