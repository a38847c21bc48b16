//! Extracting memories from sessions and commits, and the other commands that use a model.

mod config;
mod judging;
mod models;
mod patterns;
mod providers;
mod verbs;

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::sessions::*;
use crate::support::*;

const SAID: &str = "The orders live in SQLite, since it is one file";

impl Repo {
    /// Returns the claims that `memory list` shows, sorted.
    fn claims(&self, flags: &[&str]) -> Vec<String> {
        let mut claims = column(&self.json(&[&["memory", "list"], flags].concat()), "claim");
        claims.sort();
        claims
    }

    /// Runs `evolve`, and returns the action of each change.
    fn evolve(&self, flags: &[&str]) -> Vec<String> {
        column(&self.json(&[&["evolve"], flags].concat())["changes"], "action")
    }

    fn set(&self, settings: &[(&str, &str)]) {
        for (key, value) in settings {
            self.ok(&["config", "set", key, value]);
        }
    }

    fn use_model(&self, provider: &str, endpoint: &Endpoint) {
        self.set(&[
            ("provider", provider),
            ("model", "small"),
            ("base-url", &endpoint.url),
            ("api-key", "open-sesame"),
        ]);
    }

    /// Makes a project with one session, in which no pattern finds anything.
    fn with_talk() -> Self {
        let repo = Self::new(SHOP);
        repo.claude(
            ONE,
            "",
            1,
            &[user(SAID), reply("Understood. The schema is in src/cart/total.ts.")],
        );
        repo
    }
}

/// Makes one item of a model's reply.
fn found(kind: &str, claim: &str, quote: &str) -> Value {
    json!({"kind": kind, "claim": claim, "turn": 0, "quote": quote})
}

/// Makes an HTTP response in OpenAI's format.
fn openai(text: impl ToString) -> String {
    response(
        200,
        "",
        json!({"choices": [{"message": {"content": text.to_string()}, "finish_reason": "stop"}]}),
    )
}

/// Makes an HTTP response that is a stream of server-sent events.
fn events(events: &[Value]) -> String {
    response(
        200,
        "content-type: text/event-stream\r\n",
        events.iter().map(|event| format!("event: e\r\ndata: {event}\r\n\r\n")).collect::<String>(),
    )
}

/// Waits until `holds` returns true.
fn eventually(holds: impl Fn() -> bool) {
    for _ in 0..1200 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("the condition did not hold within a minute");
}
