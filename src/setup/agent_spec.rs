//! The columns of the table of agents, whose rows are in `agents.rs`.

use std::path::{Path, PathBuf};

use crate::base::environment::Environment;

/// Everything that lodemap knows about one coding agent, apart from how to parse its transcripts.
#[cfg_attr(not(feature = "sessions"), allow(dead_code))]
pub(crate) struct AgentSpec {
    /// The name in archives, highlights and JSON, which must therefore never change.
    pub(crate) name: &'static str,
    /// The product's name, for messages.
    pub(crate) title: &'static str,
    /// Returns the folder where the agent keeps its own files, such as `~/.codex`.
    pub(crate) own_folder: fn(&Environment) -> Option<PathBuf>,
    /// How `lodemap setup` configures the agent, if it can.
    pub(super) setup: Option<SetupSpec>,
    pub(super) mcp: Option<McpSpec>,
    /// Where the agent records its sessions, if lodemap can read them.
    pub(crate) transcripts: Option<TranscriptSpec>,
}

/// What is known of an agent as a client of the MCP server.
pub(super) struct McpSpec {
    /// The name that it gives when it connects.
    pub(super) client_name: &'static str,
    /// Whether it shows the model a result's structured content in place of the text.
    pub(super) hides_text: bool,
}

/// Where an agent looks for MCP servers, hooks, skills and instructions.
pub(super) struct SetupSpec {
    /// The name that `setup` and `mcp-config` know the agent by.
    pub(super) name: &'static str,
    pub(super) alias: &'static str,
    pub(super) format: SettingsFormat,
    /// What the agent replaces with the open folder, if it does not start servers in that folder.
    pub(super) root_variable: Option<&'static str>,
    /// Any of these paths in a project or a home folder shows that the agent is in use.
    pub(super) markers: &'static [&'static str],
    pub(super) project: ProjectPaths,
    /// What messages call the file that lists the user's own MCP servers.
    pub(super) user_servers_label: &'static str,
    pub(super) user_paths: fn(&UserFolders<'_>) -> UserPaths,
    /// How the agent's hooks are written, if lodemap has any for it.
    pub(super) hooks: Option<HookFormat>,
    /// How much of its instructions the agent reads, if not all.
    pub(super) max_instruction_bytes: Option<usize>,
    /// Whether `claude mcp add` can add a server to this agent.
    pub(super) has_claude_mcp_add: bool,
    /// What the user has to do before the agent starts a project's server.
    pub(super) approval_note: Option<&'static str>,
}

/// The syntax of the file that lists an agent's MCP servers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SettingsFormat {
    Json,
    /// JSON whose entries should say `"type": "stdio"`.
    TypedJson,
    /// JSON in which an entry has its program and its arguments in one list.
    OpencodeJson,
    /// JSON that calls the servers `context_servers`.
    ZedJson,
    Toml,
}

impl SettingsFormat {
    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::Json | Self::TypedJson => "mcpServers",
            Self::OpencodeJson => "mcp",
            Self::ZedJson => "context_servers",
            Self::Toml => "mcp_servers",
        }
    }
}

/// The ways of writing hooks. `hook_settings.rs` lists the events of each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HookFormat {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
    OpencodePlugin,
}

/// Where an agent's files are in a project, relative to its root.
pub(super) struct ProjectPaths {
    /// The files that may list the MCP servers. The first is created if none exists. The list is
    /// empty for an agent that has only the user's own servers.
    pub(super) servers: &'static [&'static str],
    pub(super) hooks: Option<&'static str>,
    /// The folder that holds the skills.
    pub(super) skills: &'static str,
    /// Where an earlier release put the skill.
    pub(super) former_skills: Option<&'static str>,
    /// The instruction file to create if the project has none.
    pub(super) instructions: &'static str,
    /// If the agent reads only the first that exists of several instruction files, all of those.
    /// Creating an earlier one would hide what a later one says.
    pub(super) instruction_order: &'static [&'static str],
}

/// The folders from which the paths of a user's settings are derived.
pub(super) struct UserFolders<'a> {
    pub(super) environment: &'a Environment,
    pub(super) home: &'a Path,
    /// The result of [`AgentSpec::own_folder`].
    pub(super) own: &'a Path,
}

/// Where an agent's files are that hold for all of the user's projects.
#[derive(Default)]
pub(super) struct UserPaths {
    /// The file that lists the servers. It is `None` if the agent has not made the folder for it
    /// yet, so that its path is not certain.
    pub(super) servers: Option<PathBuf>,
    pub(super) hooks: Option<PathBuf>,
    /// The folder that holds the skills.
    pub(super) skills: PathBuf,
    /// Where an earlier release put the skill.
    pub(super) former_skills: Option<PathBuf>,
    pub(super) instructions: Option<PathBuf>,
}

/// Where and how an agent records its sessions.
#[cfg_attr(not(feature = "sessions"), allow(dead_code))]
pub(crate) struct TranscriptSpec {
    pub(crate) format: TranscriptFormat,
    /// Given the agent's own folder, returns the folders that may hold transcripts.
    pub(crate) folders: fn(&Environment, &Path) -> Vec<PathBuf>,
    /// The command that resumes a session when its id is appended.
    pub(crate) resume_command: Option<&'static str>,
    /// The variable in which the agent passes the session's id to the programs that it runs.
    pub(crate) session_id_variable: Option<&'static str>,
}

/// A transcript format, each of which has a file in `sessions/agents/`.
///
/// A record that fits several formats is taken to be in the first, so formats with distinctive
/// keys come before those with common ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TranscriptFormat {
    Cline,
    Pi,
    Copilot,
    Cursor,
    Opencode,
    Gemini,
    Antigravity,
    Codex,
    Claude,
}
