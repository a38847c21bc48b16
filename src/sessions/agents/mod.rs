//! The agents' transcript formats, with one file for each.
//!
//! To add a format, implement [`Format`] and `Reader` in a new file, give it a variant of
//! [`TranscriptFormat`] and return it from [`format_of`]. The agent that writes it is a row in
//! `setup/agents.rs`.

mod antigravity;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod format;
mod gemini;
mod opencode;
mod pi;
mod reader;
mod sqlite;
mod tool_calls;
mod tool_input;

pub(super) use format::{DatabaseRecord, Format, Transcript};
pub(super) use reader::{Progress, READER_VERSION};

use super::model::{Agent, SessionInfo};
use crate::setup::agent_spec::TranscriptFormat;

/// Returns the format of an agent's transcripts.
pub(super) fn format_of(agent: Agent) -> &'static dyn Format {
    match agent.format() {
        TranscriptFormat::Claude => &claude::Claude,
        TranscriptFormat::Codex => &codex::Codex,
        TranscriptFormat::Gemini => &gemini::Gemini,
        TranscriptFormat::Antigravity => &antigravity::Antigravity,
        TranscriptFormat::Cline => &cline::Cline,
        TranscriptFormat::Copilot => &copilot::Copilot,
        TranscriptFormat::Cursor => &cursor::Cursor,
        TranscriptFormat::Opencode => &opencode::Opencode,
        TranscriptFormat::Pi => &pi::Pi,
    }
}

/// Returns hashes such that a session and its forks have at least one in common.
pub(super) fn fork_keys(head: &SessionInfo) -> Vec<u64> {
    format_of(head.agent).fork_keys(head)
}
