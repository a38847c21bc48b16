//! How a client starts the MCP server, and the snippets of settings that tell it to.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::agent_spec::SettingsFormat;
use super::clients::CLIENTS;
use super::runner::Runner;
use super::toml_entry;
use crate::base::environment::Environment;
use crate::base::log::OkOrLog;
use crate::base::text::json::strings;
use crate::base::text::shell;

/// The name of the server in clients' settings, which is also the program's name.
pub(super) const SERVER_NAME: &str = "lodemap";
const WORKSPACE_SERVER_NAME: &str = "lodemap-workspace";
/// A client that is started from the desktop does not inherit these from the user's shell.
const FORWARDED_VARIABLES: [&str; 5] =
    ["LODEMAP_HOME", "LODEMAP_ROOT", "LODEMAP_CACHE", "PRELUDE_HOME", "PRELUDE_ROOT"];

/// The server's entry, in the form that one client's settings take.
pub(crate) struct Snippet {
    /// The entry as JSON, even if the client reads TOML.
    pub(crate) json: Value,
    pub(crate) text: String,
    /// Where the user is to paste it.
    pub(crate) destination: String,
}

/// Returns the settings that make `client` serve the project at `root` or, with `None`, the
/// workspace. An unknown client gets a bare entry.
pub(crate) fn snippet(environment: &Environment, client: &str, root: Option<&Path>) -> Snippet {
    let server = Server::new(environment, root);
    let Some(known) = CLIENTS.iter().find(|known| known.is_called(client)) else {
        return snippet_for_other_client(&server, client);
    };
    let setup = known.setup;
    let project_file = setup.project.servers.first().filter(|_| root.is_some());
    let destination = *project_file.unwrap_or(&setup.user_servers_label);
    if setup.format == SettingsFormat::Toml {
        return Snippet {
            text: toml_entry::table(server.name, &server.entry()),
            json: json!({"mcp_servers": {server.name: server.entry()}}),
            destination: destination.to_owned(),
        };
    }
    let entry = match setup.format {
        SettingsFormat::OpencodeJson => opencode_entry(&server.entry()),
        _ => server.entry(),
    };
    let mut snippet =
        json_snippet(json!({setup.format.servers_key(): {server.name: entry}}), destination);
    if setup.has_claude_mcp_add {
        snippet.text = format!("{}\n\n{}", server.claude_mcp_add(), snippet.text);
    }
    snippet
}

fn snippet_for_other_client(server: &Server, client: &str) -> Snippet {
    let servers = json!({server.name: server.entry()});
    if client == "claude-desktop" {
        let destination = "claude_desktop_config.json (Settings, Developer, Edit Config)";
        json_snippet(json!({"mcpServers": servers}), destination)
    } else {
        json_snippet(servers, "the client's list of MCP servers")
    }
}

/// Converts an entry with a `command`, `args` and perhaps `env` to opencode's form.
pub(super) fn opencode_entry(usual: &Value) -> Value {
    let command: Vec<&str> = strings(&usual["command"]).chain(strings(&usual["args"])).collect();
    let mut entry = json!({"type": "local", "command": command});
    if let Some(variables) = usual.get("env") {
        entry["environment"] = variables.clone();
    }
    entry
}

fn json_snippet(json: Value, destination: &str) -> Snippet {
    Snippet { text: format!("{json:#}\n"), json, destination: destination.to_owned() }
}

/// The MCP server of a project or of the workspace, as a client starts it.
struct Server {
    name: &'static str,
    /// The program, and then its arguments.
    words: Vec<String>,
    variables: Map<String, Value>,
}

impl Server {
    fn new(environment: &Environment, root: Option<&Path>) -> Self {
        let mut variables = Map::new();
        for name in FORWARDED_VARIABLES {
            if let Some(folder) = environment.folder_in_variable(name) {
                variables.insert(name.to_owned(), json!(folder.to_string_lossy()));
            }
        }
        let mut words = launcher(environment, || program_path(environment));
        words.push("serve".into());
        match root {
            Some(root) => words.extend(["--root".into(), root.display().to_string()]),
            None => words.push("--workspace".into()),
        }
        let name = if root.is_some() { SERVER_NAME } else { WORKSPACE_SERVER_NAME };
        Self { name, words, variables }
    }

    fn entry(&self) -> Value {
        let mut entry = json!({"command": self.words[0], "args": self.words[1..]});
        if !self.variables.is_empty() {
            entry["env"] = json!(self.variables);
        }
        entry
    }

    /// Returns the shell command that adds this server to Claude Code.
    fn claude_mcp_add(&self) -> String {
        // `-e` takes every word up to the next option, so the name comes before it.
        let mut command = format!("claude mcp add {}", self.name);
        if self.name == WORKSPACE_SERVER_NAME {
            command += " --scope user";
        }
        let mut words = Vec::new();
        for (name, value) in &self.variables {
            words.push("-e".to_owned());
            words.push(format!("{name}={}", value.as_str().unwrap_or_default()));
        }
        words.push("--".to_owned());
        for word in words.iter().chain(&self.words) {
            command += &format!(" {}", shell::quote(word));
        }
        command
    }
}

/// Returns lodemap's full path, since a client may have another PATH than the user's shell.
pub(super) fn program_path(environment: &Environment) -> String {
    match find_on_path(environment)
        .or_else(|| env::current_exe().ok_or_log("find the running program"))
    {
        Some(path) => dunce::simplified(&path).display().to_string(),
        None => SERVER_NAME.to_owned(),
    }
}

/// Returns the words that start lodemap: those of the current package runner, or else `program`.
pub(super) fn launcher(environment: &Environment, program: impl FnOnce() -> String) -> Vec<String> {
    match current_runner(environment) {
        Some(runner) => runner.words.iter().map(|&word| word.to_owned()).collect(),
        None => vec![program()],
    }
}

/// Returns the package runner that started this process, unless lodemap is also installed.
pub(super) fn current_runner(environment: &Environment) -> Option<&'static Runner> {
    if find_on_path(environment).is_some() {
        return None;
    }
    Runner::of(&env::current_exe().ok_or_log("find the running program")?)
}

/// Returns the `lodemap` that a shell would run. A runner's folder is on the PATH only for one run.
pub(super) fn find_on_path(environment: &Environment) -> Option<PathBuf> {
    let file_name = format!("{SERVER_NAME}{}", env::consts::EXE_SUFFIX);
    let folders = environment.raw_variable("PATH")?;
    env::split_paths(&folders)
        .map(|folder| folder.join(&file_name))
        .find(|path| path.is_absolute() && path.is_file() && Runner::of(path).is_none())
}
