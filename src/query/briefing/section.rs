//! A heading with some facts below it, and fitting those into a budget.

use super::fact::{Fact, Key};
use super::moment::HookKind;
use super::quoting::disarm;

/// Room is kept for a closing line that counts this many facts.
const MAX_COUNT: usize = 999_999;
const MAX_REMINDERS: usize = 4;

/// What a section is about. Sections are said in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Usage,
    ProjectRules,
    ProjectTests,
    LastSession,
    CodeForTask,
    RulesForTask,
    Lasting,
    BrokenUses,
    StaleMemories,
    TestsForEdit,
    RecordsOnFiles,
}

/// How the sections on one topic are written.
struct Layout {
    kind: HookKind,
    /// Budgets are in bytes, because Codex counts four of them as a token. Those of `start` add up
    /// to 500 tokens. The most that one moment can bring is `start`, `edit` and `read` together.
    max_bytes: usize,
    /// It is empty for a section of one sentence.
    heading: &'static str,
    /// The command that shows what did not fit.
    command_for_more: &'static str,
}

impl Topic {
    fn layout(self) -> Layout {
        use HookKind::{Edit, Prompt, Read, Start};
        let (kind, max_bytes, heading, command_for_more) = match self {
            Self::Usage => (Start, 220, "", ""),
            Self::ProjectRules => (Start, 1200, "These rules are recorded:", "memory list"),
            Self::ProjectTests => (Start, 160, "", ""),
            Self::LastSession => (Start, 420, "", ""),
            Self::CodeForTask => (Prompt, 1200, "This code matches the request best:", "locate"),
            Self::RulesForTask => {
                (Prompt, 1000, "These recorded rules match the request:", "memory find WORDS")
            }
            Self::Lasting => (Prompt, 260, "", ""),
            Self::BrokenUses => {
                (Edit, 1800, "Since the last commit, these uses have not been updated:", "impact")
            }
            Self::StaleMemories => {
                (Edit, 900, "After this edit, these memories may no longer hold:", "memory check")
            }
            Self::TestsForEdit => (Edit, 600, "", ""),
            Self::RecordsOnFiles => (Read, 2200, "This is recorded about the code:", "why FILE"),
        };
        Layout { kind, max_bytes, heading, command_for_more }
    }

    /// Returns how often a session may hear of this topic, compactions or not.
    pub(super) fn max_per_session(self) -> Option<usize> {
        (self == Self::Lasting).then_some(MAX_REMINDERS)
    }

    pub(super) fn kind(self) -> HookKind {
        self.layout().kind
    }
}

pub(super) struct Section {
    pub(super) topic: Topic,
    /// The most important first.
    pub(super) facts: Vec<Fact>,
    /// The searches that found the facts. They count as done even if nothing new came of them.
    pub(super) searches: Vec<Key>,
}

impl Section {
    pub(super) fn new(topic: Topic, facts: impl IntoIterator<Item = Fact>) -> Self {
        Self { topic, facts: facts.into_iter().collect(), searches: Vec::new() }
    }

    /// Renders the facts that fit, and keeps only those. The text is empty if there are none.
    pub(super) fn fit(&mut self) -> String {
        let Layout { max_bytes, heading, command_for_more, .. } = self.topic.layout();
        let more_line = |count: usize| format!("- +{count} more: `lodemap {command_for_more}`\n");
        let (mut text, bullet, room) = match heading {
            "" => (String::new(), "[lodemap] ", max_bytes),
            _ => (format!("[lodemap] {heading}\n"), "- ", max_bytes - more_line(MAX_COUNT).len()),
        };
        let total = self.facts.len();
        self.facts.retain(|fact| {
            let fits = |line: &str| text.len() + bullet.len() + line.len() < room;
            // Most facts of a long list cannot fit, and need not be disarmed to see that.
            let line = fits(&fact.line).then(|| disarm(&fact.line)).filter(|line| fits(line));
            if let Some(line) = &line {
                text += &format!("{bullet}{line}\n");
            }
            line.is_some()
        });
        let omitted = total - self.facts.len();
        if omitted > 0 && !heading.is_empty() {
            text += &more_line(omitted);
        } else if self.facts.is_empty() {
            text.clear();
        }
        text
    }
}
