//! Tests of agents' sessions, and the helpers that write the transcripts for them.

mod answers;
mod archive;
mod handover;
mod highlights;
mod intake;
mod more_readers;
mod origins;
mod readers;

use serde_json::{Value, json};

use crate::support::*;

/// Two session ids.
pub const ONE: &str = "11111111-0000-4000-8000-000000000001";
pub const TWO: &str = "22222222-0000-4000-8000-000000000002";

// These four make records in Claude Code's format.

pub fn user(text: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text.into()}})
}

pub fn reply(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

pub fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}})
}

pub fn result(id: &str, content: &str, is_error: bool) -> Value {
    user(
        json!([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}]),
    )
}

/// Returns `record` with the keys of `more` added or replaced.
pub fn with(mut record: Value, more: Value) -> Value {
    for (key, value) in more.as_object().unwrap() {
        record[key] = value.clone();
    }
    record
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

impl Repo {
    /// Creates a folder, and returns its canonical path.
    pub fn folder(&self, relative: &str) -> String {
        let path = self.root.join(relative);
        std::fs::create_dir_all(&path).unwrap();
        dunce::canonicalize(path).unwrap().display().to_string()
    }

    /// Appends to a Claude Code session that began in `folder`, on a `day` of January. Returns its file.
    pub fn claude(&self, id: &str, folder: &str, day: u8, records: &[Value]) -> String {
        let cwd = self.folder(folder);
        let path = format!(
            "../home/.claude/projects/{}/{id}.jsonl",
            cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
        );
        let earlier =
            std::fs::read_to_string(self.root.join(&path)).unwrap_or_default().lines().count();
        let complete = |(number, record): (usize, &Value)| {
            let time =
                format!("2026-01-{day:02}T10:{:02}:{:02}.000Z", number / 60 % 60, number % 60);
            with(
                json!({"uuid": format!("{id}-{number}"), "sessionId": &id[..id.len().min(36)], "cwd": cwd, "timestamp": time}),
                record.clone(),
            )
        };
        self.append(&path, &lines(&(earlier..).zip(records).map(complete).collect::<Vec<_>>()));
        path
    }

    /// Returns each turn as `kind: text`.
    pub fn turns(&self, session: &str) -> Vec<String> {
        let shown = self.json(&["sessions", "show", session]);
        items(&shown["turns"])
            .iter()
            .map(|turn| {
                format!("{}: {}", turn["kind"].as_str().unwrap(), turn["text"].as_str().unwrap())
            })
            .collect()
    }

    /// Returns the ids that `search` finds.
    pub fn search(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.json(&[&["search"], arguments].concat()), "id")
    }

    /// Returns the ids that `sessions list` prints.
    pub fn listed(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.json(&[&["sessions", "list"], arguments].concat()), "id")
    }
}
