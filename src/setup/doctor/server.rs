//! Starting a client's entry for the MCP server, and calling a tool.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::checkup::{Checkup, Finding};
use super::process;
use crate::base::error::Result;
use crate::base::text::json::{entries, items};
use crate::base::text::prose;
use crate::setup::edit::Edit;
use crate::setup::launch::{self, SERVER_NAME};
use crate::setup::server_entry::{self, Author};

const LIST_ID: u32 = 2;
const CALL_ID: u32 = 3;

pub(super) fn check(checkup: &Checkup<'_>) -> Result<Vec<Finding>> {
    let Checkup { client, scope, .. } = checkup;
    let Some(path) = &checkup.files.servers else {
        let message = format!("lodemap is not in {}", client.setup.user_servers_label);
        let remedy = format!("run `lodemap setup {} --user`", client.name);
        return Ok(vec![Finding::problem(message, remedy)]);
    };
    let file = checkup.name_of(path);
    let Some(entry) = server_entry::get(&mut Edit::open(path.clone())?, client.setup.format)?
    else {
        let message = format!("{file} has no entry for the server");
        return Ok(vec![Finding::problem(message, checkup.run_setup())]);
    };
    if entry["disabled"] == true || entry["enabled"] == false {
        let message = format!("the server is turned off in {file}");
        return Ok(vec![Finding::problem(message, "turn it on there")]);
    }

    let author = server_entry::author(client.setup, &entry, &[SERVER_NAME]);
    let is_plain = server_entry::command_line(&entry).first() == Some(&SERVER_NAME);
    // A cloned repository must not be able to name a command for lodemap to run.
    if !scope.is_user && (author == Author::Person || !is_plain) {
        let message = format!("the entry in {file} is the project's own, so it was not started");
        return Ok(vec![Finding::note(message)]);
    }
    let mut findings = vec![match start(checkup, &entry) {
        Ok(tools) => Finding::ok(format!(
            "the server in {file} answers, with {}",
            prose::count(tools, "tool")
        )),
        Err(reason) => Finding::problem(
            format!("the server in {file} does not work: {reason}"),
            checkup.install_program(),
        ),
    }];
    if author == Author::EarlierRelease {
        let message = "that entry is from an earlier release, and lists every tool";
        findings.push(Finding::problem(message, checkup.run_setup()));
    }
    Ok(findings)
}

/// Returns how many tools the server lists, or else what went wrong.
fn start(checkup: &Checkup<'_>, entry: &Value) -> std::result::Result<usize, String> {
    let words = server_entry::command_line(entry);
    let (&program, arguments) = words.split_first().ok_or("it names no program")?;
    let path = match program {
        SERVER_NAME => {
            launch::find_on_path(checkup.scope.environment).ok_or("`lodemap` is not on the PATH")?
        }
        _ => PathBuf::from(program),
    };
    let mut command = Command::new(path);
    command.args(arguments).current_dir(checkup.root).env_remove("CLAUDE_PROJECT_DIR");
    for (name, value) in entries(&entry["env"]).chain(entries(&entry["environment"])) {
        command.env(name, value.as_str().unwrap_or_default());
    }
    let finished = process::run(&mut command, &requests())
        .map_err(|cause| format!("cannot run {program}: {cause}"))?;

    let replies: Vec<Value> =
        finished.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let result_of = |id: u32| Some(&replies.iter().find(|reply| reply["id"] == id)?["result"]);
    let (listed, called) =
        result_of(LIST_ID).zip(result_of(CALL_ID)).ok_or_else(|| finished.complaint())?;
    if called["isError"] == true {
        return Err(prose::one_line(called["content"][0]["text"].as_str().unwrap_or_default()));
    }
    Ok(items(&listed["tools"]).count())
}

/// Returns a whole conversation. The tool that it calls opens the project, and needs no index.
fn requests() -> String {
    let client = json!({"name": "lodemap-doctor", "version": env!("CARGO_PKG_VERSION")});
    let greeting =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let call = json!({"name": "lodemap_recall", "arguments": {"scope": ["lodemap-doctor"]}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": LIST_ID, "method": "tools/list"}),
        json!({"jsonrpc": "2.0", "id": CALL_ID, "method": "tools/call", "params": call}),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}
