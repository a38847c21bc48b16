//! Reading the state of the work from tool calls: how the tests ran, and what is left to do.

use serde::Serialize;
use serde_json::Value;

use super::model::{Turn, TurnKind};
use crate::base::text::json::items;
use crate::base::text::{is_listed, pattern};

/// The names in these two lists are in lower case.
const SHELL_TOOLS: &str = "bash exec exec_command local_shell powershell run_command run_commands \
    run_shell_command run_terminal_cmd shell shell_command";
const TODO_TOOLS: &str = "taskcreate taskupdate todo_write todowrite update_plan write_todos";
/// The command of a run of tests has one of these, which spares most commands the full pattern.
const TEST_HINTS: [&str; 7] = ["test", "jest", "spec", "mocha", "phpunit", "tox", "check"];

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TestRun {
    pub(super) command: String,
    /// This is `None` if the transcript does not show the outcome.
    pub(super) passed: Option<bool>,
    /// Whether a file was edited afterwards.
    pub(super) edited_since: bool,
}

pub(super) fn keeps_todos(tool: &str) -> bool {
    is_listed(TODO_TOOLS, &tool.to_ascii_lowercase())
}

pub(super) fn may_run_tests(tool: &str, input: &str) -> bool {
    is_listed(SHELL_TOOLS, &tool.to_ascii_lowercase())
        && TEST_HINTS.iter().any(|hint| input.contains(hint))
}

/// Returns the run of tests that `turn` is, if it is one that the user did not refuse.
pub(super) fn test_run(turn: &Turn) -> Option<TestRun> {
    let line = match turn.kind {
        TurnKind::Command => turn.text.strip_prefix('!')?,
        TurnKind::Tool => {
            turn.text.split_once(": ").filter(|(tool, input)| may_run_tests(tool, input))?.1
        }
        _ => return None,
    };
    if turn.was_refused() {
        return None;
    }
    let test_command = pattern!(concat!(
        // The start of a command, perhaps inside a script's string, and what launches it.
        r#"(?m-u)(?:^|[;&|(]|-l?c |\bcmd"?: ?["'`])\s*((?:\w+=[!-~]* |timeout \w+ |npx |bunx "#,
        r"|(?:uv|poetry|pipenv|hatch) run |(?:bundle|pnpm) exec |[\w./]*python[\d.]* -m )*[\w./]*?",
        // "pytest", "cargo test", "npm run test:unit"
        r"\b(?:pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|make check",
        r"|(?:cargo|go|dotnet|swift|mix|dart|flutter|deno|bun|zig|make|just|mvnw?|gradlew?|sbt",
        r"|rake|rails|node|npm|pnpm|yarn|composer)(?: -[!-~]+| run| build| clean)* (?:--|nex)?test)",
        r#"\b(?u:[^\n;&|"`]*))"#,
    ));
    let command = test_command.captures(line)?[1].trim_end_matches("2>").trim().to_owned();
    Some(TestRun { command, passed: has_passed(turn, line), edited_since: false })
}

/// A pipe or a later command hides the exit code, so what was printed counts first.
fn has_passed(turn: &Turn, line: &str) -> Option<bool> {
    let failure = pattern!(
        r"(?m-u)\b[1-9]\d* (?:failed|failing|fail\b|failures?\b)|^(?:--- )?FAIL|\bFAILED\b|^# fail [1-9]"
    );
    let success =
        pattern!(r"(?m-u)\b\d+ (?:passed|passing|pass\b)|\b0 failures|^ok\b|^OK\b|^PASS\b");
    let is_unfinished = ["Process running", "running in background"]
        .iter()
        .any(|words| turn.output.contains(words));
    if failure.is_match(&turn.output) || turn.failed {
        Some(false)
    } else if success.is_match(&turn.output) {
        Some(true)
    } else {
        (!turn.output.is_empty() && !is_unfinished && !line.contains(['|', ';'])).then_some(true)
    }
}

/// An agent's to-do list, as it stands after the calls that have been read.
#[derive(Default)]
pub(super) struct Todos {
    items: Vec<Todo>,
}

struct Todo {
    id: String,
    text: String,
    is_open: bool,
}

impl Todos {
    pub(super) fn read(&mut self, turn: &Turn) {
        let Some((tool, input)) = turn.text.split_once(": ") else { return };
        if turn.kind != TurnKind::Tool || turn.failed || turn.sidechain || !keeps_todos(tool) {
            return;
        }
        let argument =
            |name: &str| input.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        match tool {
            "TaskCreate" => {
                // The result is "Task #3 created successfully".
                let id = turn.output.split(['#', ' ']).find(|word| word.parse::<u32>().is_ok());
                let text = argument("subject").unwrap_or_default();
                self.update(id.unwrap_or_default(), text, "pending");
            }
            "TaskUpdate" => {
                if let (Some(id), Some(status)) = (argument("taskId"), argument("status")) {
                    self.update(id, "", status);
                }
            }
            _ => self.read_list(input, argument("merge") == Some("true")),
        }
    }

    pub(super) fn into_open(self) -> Vec<String> {
        let open = self.items.into_iter().filter(|todo| todo.is_open && !todo.text.is_empty());
        open.map(|todo| todo.text).collect()
    }

    /// Reads the JSON list in a call's input, which replaces the earlier list unless it `is_merged`.
    fn read_list(&mut self, input: &str, is_merged: bool) {
        let lists = input
            .match_indices('[')
            .map(|(start, _)| serde_json::Deserializer::from_str(&input[start..]));
        let Some(list) = lists.take(2).find_map(|json| json.into_iter::<Value>().next()?.ok())
        else {
            return;
        };
        if !is_merged {
            self.items.clear();
        }
        for item in items(&list) {
            let text = ["content", "step", "description"].iter().find_map(|key| item[key].as_str());
            let field = |key: &str| item[key].as_str().unwrap_or_default();
            self.update(field("id"), text.unwrap_or_default(), field("status"));
        }
    }

    fn update(&mut self, id: &str, text: &str, status: &str) {
        let is_open = !matches!(status, "completed" | "cancelled" | "deleted");
        match self.items.iter_mut().find(|todo| !id.is_empty() && todo.id == id) {
            Some(todo) => todo.is_open = is_open,
            None => self.items.push(Todo { id: id.to_owned(), text: text.to_owned(), is_open }),
        }
    }
}
