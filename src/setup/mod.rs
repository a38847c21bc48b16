//! Adding lodemap to other programs' files, and removing it so that each file is as it was.
//!
//! `install` edits coding agents' settings, `doctor` checks them, and `hook_event` reads what the
//! agents send to their hooks. `hook` edits git's hooks. `agents` is the table of every agent that
//! lodemap knows.

pub(crate) mod agent_spec;
pub(crate) mod agents;
mod caller;
mod clients;
pub(crate) mod doctor;
mod edit;
pub(crate) mod hook;
pub(crate) mod hook_event;
pub(crate) mod hook_settings;
pub(crate) mod install;
mod instructions;
mod json_edit;
pub(crate) mod launch;
mod opencode_plugin;
mod runner;
mod scope;
mod server_entry;
mod settings;
pub(crate) mod skill;
mod toml_entry;
mod user_paths;

pub(crate) use caller::Caller;
pub(crate) use clients::{CLIENTS, Client};
pub(crate) use edit::Outcome;
