//! What someone who takes a session over needs besides its last words.

use foldhash::HashSet;
use serde::Serialize;

use super::tail::{read_part, says_something};
use crate::base::log::OkOrLog;
use crate::base::text::{budget, prose};
use crate::sessions::archive::writer::Kept;
use crate::sessions::excerpt::shorten_markdown;
use crate::sessions::model::{Turn, TurnKind};
use crate::sessions::peek;
use crate::sessions::scope::ProjectScope;
use crate::sessions::sources::Source;
use crate::sessions::work::{self, TestRun, Todos};

/// The goal is looked for in this much of a transcript's start, in turn.
const GOAL_WINDOW_BYTES: [u64; 3] = [4 << 10, 128 << 10, 4 << 20];
/// Edits, tests and to-dos are read from this much of a transcript's end.
const MAX_WORK_BYTES: u64 = 16 << 20;
const MAX_GOAL_CHARS: usize = 300;
const MAX_COMMAND_CHARS: usize = 60;
const MAX_TODO_CHARS: usize = 80;
const MAX_LISTED: usize = 12;
/// With less room than this, a line would say nothing.
const MIN_LINE_BYTES: usize = 30;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Handover {
    /// The first prompt that says something.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<String>,
    /// The files that were edited, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    /// The last run of tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<TestRun>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    todos: Vec<String>,
    /// Whether the session is so long that only its end was read.
    #[serde(skip)]
    is_partial: bool,
}

impl Handover {
    pub(super) fn read(source: &Source, project: &ProjectScope) -> Self {
        let start = if source.can_skip_to_end() {
            peek::line_start_near_end(source, MAX_WORK_BYTES)
        } else {
            None
        };
        let mut handover =
            Self { goal: goal(source), is_partial: start.is_some(), ..Self::default() };
        let Some(mut archive) =
            read_part(source, Kept::Work, start, u64::MAX).ok_or_log("read a session's work")
        else {
            return handover;
        };
        let home = archive.head().home.clone();
        let mut todos = Todos::default();
        let mut edited = Vec::new();
        for turn in archive.turns(0..u32::MAX).flatten() {
            todos.read(&turn);
            if let Some(run) = work::test_run(&turn) {
                handover.tests = Some(run);
            } else if let Some(run) = &mut handover.tests {
                run.edited_since |= !turn.files.is_empty();
            }
            edited.extend(turn.files);
        }
        let mut seen = HashSet::default();
        let latest_first = edited.iter().rev().filter(|&path| seen.insert(path));
        handover.files =
            latest_first.filter_map(|path| project.relative_path_from(&home, path)).collect();
        handover.todos = todos.into_open();
        handover
    }

    /// Renders a line for each part, in at most `room` bytes together. The goal is left out if it
    /// is among the `shown` turns.
    pub(super) fn render(&self, shown: &[Turn], room: usize) -> String {
        let is_shown = |goal: &&String| shown.iter().any(|turn| as_goal(turn) == **goal);
        let goal = self.goal.as_ref().filter(|goal| !is_shown(goal));
        let todos: Vec<String> =
            self.todos.iter().map(|todo| prose::shorten(todo, MAX_TODO_CHARS)).collect();
        let edited = if self.is_partial { "edited lately" } else { "edited" };

        let tests = self
            .tests
            .as_ref()
            .map(tests_line)
            .filter(|line| line.len() <= room)
            .unwrap_or_default();
        let mut room = room - tests.len();
        let mut lines_left = [goal.is_some(), !self.files.is_empty(), !todos.is_empty()]
            .into_iter()
            .filter(|&is_there| is_there)
            .count();
        // Each line gets an equal share of what the earlier ones have left.
        let mut fit = |render: &dyn Fn(usize) -> String| {
            let share = room / lines_left.max(1);
            let line = if share < MIN_LINE_BYTES { String::new() } else { render(share) };
            room = room.saturating_sub(line.len());
            lines_left = lines_left.saturating_sub(1);
            line
        };
        let mut list = |label: &str, items: &[String]| match items {
            [] => String::new(),
            _ => fit(&|share| list_line(label, items, share)),
        };
        let (files, todos) = (list(edited, &self.files), list("to do", &todos));
        let goal = goal.map(|goal| fit(&|share| whole_line(&format!("goal: {goal}"), share)));
        [goal.unwrap_or_default(), files, tests, todos].concat()
    }
}

fn goal(source: &Source) -> Option<String> {
    let is_goal = |turn: &Turn| {
        let is_request = turn.kind == TurnKind::Prompt
            || (turn.text.starts_with('/') && turn.text.contains(' '));
        is_request && turn.kind != TurnKind::Reply && turn.is_conversation() && says_something(turn)
    };
    GOAL_WINDOW_BYTES.into_iter().find_map(|until| {
        let mut start = read_part(source, Kept::Conversation, None, until)
            .ok_or_log("read a session's start")?;
        let first = start.turns(0..u32::MAX).flatten().find(is_goal)?;
        Some(as_goal(&first))
    })
}

fn as_goal(turn: &Turn) -> String {
    prose::shorten(&turn.text, MAX_GOAL_CHARS)
}

fn tests_line(run: &TestRun) -> String {
    let outcome = match run.passed {
        Some(true) => "passed",
        Some(false) => "failed",
        None => "outcome unknown",
    };
    let caveat = if run.edited_since { ", before the last edit" } else { "" };
    format!("tests: {outcome} ({}){caveat}\n", prose::shorten(&run.command, MAX_COMMAND_CHARS))
}

/// Lists as many `items` as fit in `max_bytes`, and counts the rest.
fn list_line(label: &str, items: &[String], max_bytes: usize) -> String {
    let line = |shown: usize| format!("{label}: {}", budget::list(items, shown));
    let fitting = (1..=MAX_LISTED).rev().map(line).find(|line| line.len() < max_bytes);
    whole_line(&fitting.unwrap_or_else(|| line(1)), max_bytes)
}

fn whole_line(text: &str, max_bytes: usize) -> String {
    shorten_markdown(text, max_bytes - "\n".len()) + "\n"
}
