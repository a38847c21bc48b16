//! lodemap's entry in a client's list of MCP servers.

use std::path::Path;

use serde_json::{Value, json};

use super::agent_spec::{SettingsFormat, SetupSpec};
use super::edit::Edit;
use super::launch::{SERVER_NAME, opencode_entry};
use super::runner::Runner;
use super::settings::SettingsFile;
use super::{json_edit, toml_entry};
use crate::base::error::Result;
use crate::base::text::json::strings;

const LEAN_FLAG: &str = "--lean";
/// Codex gives a server hardly any variables but those that its entry names. These decide where
/// the memories, the index, git's settings and the transcripts are, and how to search by meaning.
const CODEX_VARIABLES: [&str; 14] = [
    "LODEMAP_HOME",
    "LODEMAP_ROOT",
    "LODEMAP_CACHE",
    "LODEMAP_EMBEDDING_MODEL",
    "LODEMAP_EMBEDDING_URL",
    "LODEMAP_EMBEDDING_KEY",
    "PRELUDE_HOME",
    "PRELUDE_ROOT",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "CODEX_HOME",
    "CLAUDE_CONFIG_DIR",
    "GEMINI_CLI_HOME",
    "HF_HUB_OFFLINE",
];

/// Who wrote an entry, as far as its contents tell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    ThisRelease,
    /// An earlier `setup`, whose entry starts the server with every tool.
    EarlierRelease,
    Person,
}

/// Returns the entry that starts the lean server. `launcher` is the words that start lodemap.
pub(super) fn wanted(setup: &SetupSpec, launcher: &[&str]) -> Value {
    let mut entry = starting(setup, &[launcher, &["serve", LEAN_FLAG]].concat());
    if setup.format == SettingsFormat::Toml {
        entry["env_vars"] = json!(CODEX_VARIABLES);
    }
    entry
}

fn starting(setup: &SetupSpec, words: &[&str]) -> Value {
    let program = words.first();
    let root_arguments = setup.root_variable.iter().flat_map(|&variable| ["--root", variable]);
    let arguments: Vec<&str> = words.iter().skip(1).copied().chain(root_arguments).collect();
    let usual = json!({"command": program, "args": arguments});
    match setup.format {
        SettingsFormat::TypedJson => {
            json!({"type": "stdio", "command": program, "args": arguments})
        }
        SettingsFormat::OpencodeJson => opencode_entry(&usual),
        SettingsFormat::Json | SettingsFormat::ZedJson | SettingsFormat::Toml => usual,
    }
}

/// Returns the program that an entry starts, followed by its arguments.
pub(super) fn command_line(entry: &Value) -> Vec<&str> {
    strings(&entry["command"]).chain(strings(&entry["args"])).collect()
}

/// Tells who wrote `found`. `setup` would now write `own_launcher`, but lodemap may have moved.
pub(super) fn author(setup: &SetupSpec, found: &Value, own_launcher: &[&str]) -> Author {
    let launcher: Vec<&str> =
        command_line(found).into_iter().take_while(|&word| word != "serve").collect();
    let starts_lodemap = launcher == own_launcher
        || Runner::is_started_by(&launcher)
        || matches!(launcher[..], [program] if Path::new(program).file_stem() == Some(SERVER_NAME.as_ref()));
    if !starts_lodemap {
        Author::Person
    } else if *found == wanted(setup, &launcher) {
        Author::ThisRelease
    } else if launcher.len() == 1 && *found == starting(setup, &[launcher[0], "serve"]) {
        Author::EarlierRelease
    } else {
        Author::Person
    }
}

/// Returns lodemap's entry, if the file has one.
pub(super) fn get(edit: &mut Edit, format: SettingsFormat) -> Result<Option<Value>> {
    SettingsFile::open(edit)?.read(|text| match format {
        SettingsFormat::Toml => toml_entry::get(text, SERVER_NAME),
        _ => json_edit::get(text, &[format.servers_key(), SERVER_NAME]),
    })
}

pub(super) fn insert(edit: &mut Edit, format: SettingsFormat, entry: &Value) -> Result<()> {
    SettingsFile::open(edit)?.add(|text| match format {
        SettingsFormat::Toml => toml_entry::insert(text, SERVER_NAME, entry),
        _ => json_edit::insert(text, &[format.servers_key(), SERVER_NAME], entry),
    })
}

pub(super) fn remove(edit: &mut Edit, format: SettingsFormat) -> Result<()> {
    SettingsFile::open(edit)?.remove(|text| match format {
        SettingsFormat::Toml => toml_entry::remove(text, SERVER_NAME),
        _ => json_edit::remove(text, &[format.servers_key(), SERVER_NAME]),
    })
}
