//! Rendering the answer of `why` as text.

use std::fmt;

use super::answer::Why;
use crate::base::text::{budget, prose};
use crate::git::PastCommit;
use crate::memory::Memory;
use crate::query::caveats;
use crate::query::editing::EditingSession;
use crate::query::fitting::{self, ADVICE};
use crate::query::reasons::Reasoned;

const MAX_DETAIL_CHARS: usize = 300;
const MAX_RECORD_CHARS: usize = 600;
const SHORT_COMMIT_ID_CHARS: usize = 8;
const DATE_CHARS: usize = "YYYY-MM-DD".len();

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(usize::MAX))
    }
}

impl Why {
    /// Renders the answer as text, whose lists are cut to fit the budget if there is one.
    pub(crate) fn to_text(&self, max_tokens: Option<usize>) -> String {
        fitting::text(max_tokens.unwrap_or(usize::MAX), |shown| self.render(shown))
    }

    /// Renders the answer as JSON, whose lists are cut to fit the budget if there is one.
    pub(crate) fn to_json(&self, max_tokens: Option<usize>) -> String {
        let lists =
            ["others", "decisions", "memories", "notes", "constraints", "sessions", "commits"];
        fitting::json(self, &lists, max_tokens)
    }

    fn render(&self, shown: usize) -> String {
        let mut text = self.render_own(shown);
        for other in self.others.iter().take(shown) {
            text += &format!("\n{}", other.render_own(shown));
        }
        let unfitted = self.others.len().saturating_sub(shown);
        if unfitted + self.more_definitions > 0 {
            let advice = if unfitted > 0 { ADVICE } else { "raise the limit" };
            text +=
                &format!("\n+{} more of this name ({advice})\n", unfitted + self.more_definitions);
        }
        text
    }

    fn render_own(&self, shown: usize) -> String {
        let mut text = self.file.clone();
        if let Some(symbol) = &self.symbol {
            text += &format!(":{symbol}");
        }
        if let Some(purpose) = &self.purpose {
            text += &format!(" · in: {purpose}");
        }
        text.push('\n');

        let mut commits: Vec<String> = self.commits.iter().map(commit_item).collect();
        if self.has_earlier_commits {
            commits.push("and earlier ones (raise the limit)".to_owned());
        }
        let sections = [
            ("Decisions", self.decisions.iter().map(Reasoned::render).collect()),
            ("Memories", items_with_rest(&self.memories, memory_item, self.more_memories)),
            ("Constraints", shortened(&self.constraints)),
            ("Notes", shortened(&self.notes)),
            ("Sessions", items_with_rest(&self.sessions, session_item, self.more_sessions)),
            ("Commits", commits),
        ];
        if sections.iter().all(|(_, items)| items.is_empty()) {
            text += if self.caveats.is_empty() {
                "\nNo decision, memory, note or commit concerns it.\n"
            } else {
                "\nNo decision, memory or note concerns it.\n"
            };
        }
        for (title, items) in &sections {
            budget::push_section(&mut text, title, items, shown, ADVICE);
        }
        caveats::push_paragraph(&mut text, &self.caveats);
        text
    }
}

/// Renders `items`, and then says how many `more` the limit cut off.
fn items_with_rest<T>(items: &[T], render: fn(&T) -> String, more: usize) -> Vec<String> {
    let mut lines: Vec<String> = items.iter().map(render).collect();
    if more > 0 {
        lines.push(format!("+{more} more (raise the limit)"));
    }
    lines
}

fn shortened(records: &[String]) -> Vec<String> {
    records.iter().map(|record| prose::shorten(record, MAX_RECORD_CHARS)).collect()
}

fn memory_item(memory: &Memory) -> String {
    let quote = memory.evidence.iter().find_map(|evidence| evidence.text.as_deref());
    with_detail(memory.render_brief(), "said: ", quote.unwrap_or(""))
}

fn session_item(session: &EditingSession) -> String {
    let date: String =
        session.timestamp.as_deref().unwrap_or("").chars().take(DATE_CHARS).collect();
    let headline = format!("{} {date} {}", session.id, session.agent);
    let mut said: Vec<(u32, &str, &str)> = Vec::new();
    said.extend(
        session.corrections.iter().map(|words| (words.turn, ", correcting", words.text.as_str())),
    );
    said.extend(session.first_prompt.iter().map(|words| (words.turn, "", words.text.as_str())));
    said.push((session.turn.unwrap_or(0), "", session.prompt.as_deref().unwrap_or("")));
    said.sort_by_key(|&(turn, ..)| turn);
    said.dedup_by_key(|&mut (turn, ..)| turn);
    said.into_iter().fold(headline, |text, (turn, role, words)| {
        with_detail(text, &format!("turn {turn}{role}: "), words)
    })
}

fn commit_item(commit: &PastCommit) -> String {
    let id = commit.id.get(..SHORT_COMMIT_ID_CHARS).unwrap_or(&commit.id);
    let text = with_detail(format!("{id} {} {}", commit.date, commit.subject), "", &commit.body);
    let Some(origin) = &commit.session else { return text };
    let made_in =
        format!("{text}\n    made in session {}, going by its {}", origin.id, origin.evidence);
    let label = format!("turn {}: ", origin.turn.unwrap_or(0));
    with_detail(made_in, &label, origin.prompt.as_deref().unwrap_or(""))
}

/// Puts `label` and `detail` on an indented line below `headline`, unless `detail` is empty.
fn with_detail(headline: String, label: &str, detail: &str) -> String {
    if detail.is_empty() {
        return headline;
    }
    format!("{headline}\n    {label}{}", prose::shorten(detail, MAX_DETAIL_CHARS))
}
