//! The server on the wire. `tests/clients` drives it with the official client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The result of `initialize`.
    pub greeting: Value,
}

impl Client {
    pub fn start(command: Command) -> Self {
        Self::start_with_version(command, "2025-06-18")
    }

    pub fn start_with_version(command: Command, version: &str) -> Self {
        Self::start_as(command, "test", version)
    }

    pub fn start_as(mut command: Command, name: &str, version: &str) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, greeting: Value::Null };
        let about = json!({"name": name, "version": "1"});
        let hello = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": about});
        client.greeting = client.ask("initialize", hello)["result"].take();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string());
        client
    }

    pub fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        parse(&line)
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        );
        self.reply()
    }

    /// A tool's text and its data.
    pub fn call(&mut self, tool: &str, arguments: Value) -> (String, Value) {
        let mut result = self
            .ask("tools/call", json!({"name": format!("lodemap_{tool}"), "arguments": arguments}))
            ["result"]
            .take();
        let text = column(&result["content"], "text").join("\n");
        assert_eq!(result["isError"] == true, text.starts_with("Error: "), "{result}");
        (text, result["structuredContent"].take())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn it_works_before_init_and_sees_every_edit() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(repo.command(&["serve"]));
    let (text, data) =
        client.call("locate", json!({"query": "parse cookie", "limit": "2", "scope": null}));
    assert_eq!(text, repo.ok(&["locate", "parse cookie", "--limit", "2"]));
    assert_eq!(data["hits"], repo.json(&["locate", "parse cookie", "--limit", "2"]));
    assert_has(&client.call("compact", json!({})).0, &["[project] shop"]);
    assert_has(
        &client.call("record_decision", json!({"title": "A", "rationale": "B"})).0,
        &["Error: ", "lodemap init"],
    );

    repo.write("src/zeppelin.ts", "export function inflateZeppelin() {}\n");
    assert_eq!(
        client.call("locate", json!({"query": "inflateZeppelin"})).1["hits"][0]["file"],
        "src/zeppelin.ts"
    );
    assert_eq!(client.call("impact", json!({})).1["changed"], json!(["src/zeppelin.ts"]));
    repo.ok(&["init"]);
    client.call("annotate_module", json!({"path": "src/cart", "notes": "Cents"}));
    assert_has(
        &client
            .call("annotate_module", json!({"path": "src/cart", "purpose": "Sums", "notes": ""}))
            .0,
        &["Sums", "Cents"],
    );
}

#[test]
fn bad_calls_are_answered_and_the_server_goes_on() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(repo.command(&["serve"]));
    for (tool, arguments, complaint) in [
        ("locate", json!({}), "\"query\" is a required property"),
        ("locate", json!({"query": " "}), "empty"),
        ("locate", json!({"query": 7}), "`query` is not valid: 7 is not of type \"string\""),
        (
            "locate",
            json!({"query": "x", "limit": 26}),
            "`limit` is not valid: 26 is greater than the maximum of 25",
        ),
        ("impact", json!({"limit": 0}), "`limit` is not valid"),
        ("remember", json!({"claim": "Use tabs", "confidence": 2}), "0 to 1"),
        ("map", json!({"file": "../outside"}), "hint: give a path relative to the project's root"),
        ("map", json!({"path": "src"}), "`path` was ignored; this tool takes: module"),
        ("query", json!({}), "give a `topic`"),
        ("query", json!({"type": "x"}), "`type` is not valid: \"x\" is not one of \"project\""),
        ("impact", json!({"paths": [1]}), "`paths` is not valid: 1 is not of type \"string\""),
    ] {
        assert_has(&client.call(tool, arguments).0, &[complaint]);
    }
    assert!(client.ask("tools/call", json!({"name": "lodemap_projects"}))["error"].is_object());
    assert!(client.ask("resources/read", json!({"uri": "lodemap://other"}))["error"].is_object());
    assert!(
        client.ask(
            "tools/call",
            json!({"name": "lodemap_locate", "arguments": {"query": "x".repeat(9 << 20)}})
        )["error"]
            .is_object()
    );
    assert_eq!(client.call("status", json!({})).1["files"], json!([]));
}

#[test]
fn it_answers_what_was_asked_and_exits_when_stdin_closes() {
    let repo = Repo::new(SHOP);
    assert_eq!(repo.ok(&["serve"]), "");
    let mut client = Client::start(repo.command(&["serve"]));
    client.send(
        &json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "lodemap_map"}}).to_string(),
    );
    drop(client.server.stdin.take());
    assert_eq!(client.reply()["id"], 2);
}

#[test]
fn the_tool_list_is_cheap_and_takes_preludes_names() {
    let repo = crate::workspace::two_projects();
    for (mode, max_tokens) in [(&["serve"][..], 1720), (&["serve", "--workspace"], 2040)] {
        let tools =
            Client::start(repo.command(mode)).ask("tools/list", json!({}))["result"]["tools"]
                .take();
        assert!(tools.to_string().len() < 4 * max_tokens, "{}", tools.to_string().len());
    }
    let mut client = Client::start(repo.command(&["serve", "--prefix", "prelude"]));
    assert_eq!(client.ask("tools/list", json!({}))["result"]["tools"][0]["name"], "prelude_locate");
    assert_has(
        &client.ask("resources/read", json!({"uri": "prelude://context/compact"})).to_string(),
        &["[project] shop"],
    );
}

#[test]
fn a_workspace_hit_can_be_handed_to_other_tools() {
    let repo = crate::workspace::two_projects();
    let mut client = Client::start(repo.command(&["serve", "--workspace"]));
    let file = client.call("locate", json!({"query": "send invoice"})).1["hits"][0]["file"].take();
    assert_has(&client.call("map", json!({"file": file})).0, &["sendInvoice"]);
    assert_has(
        &client.call("impact", json!({"paths": [file], "project": "shop"})).0,
        &["in another project"],
    );
    assert_eq!(repo.locate(&["--workspace", "cookie", "--scope", "bills:src"]), ["src/invoice.ts"]);
}

#[test]
fn it_does_not_take_the_home_folder_for_a_project() {
    let repo = Repo::new(SHOP);
    let at_home = || {
        let mut command = repo.command(&["serve"]);
        command.current_dir(repo.outside("home"));
        command
    };
    assert_has(&Client::start(at_home()).call("map", json!({})).0, &["outside any project"]);
    let mut told = at_home();
    told.env("CLAUDE_PROJECT_DIR", &repo.root);
    assert_has(&Client::start(told).call("map", json!({})).0, &["src/http"]);
    assert_has(&repo.error(&["serve", "--workspace"]), &["no projects"]);
}
