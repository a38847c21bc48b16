//! The table of coding agents. `docs/agents.md` gives the sources of its facts.
//!
//! To add an agent, add a row. If it writes transcripts in a new format, `sessions/agents/mod.rs`
//! says how to add the reader.

use std::path::{Path, PathBuf};

use super::agent_spec::{
    AgentSpec, HookFormat, McpSpec, ProjectPaths, SettingsFormat, SetupSpec, TranscriptFormat,
    TranscriptSpec,
};
use super::user_paths::{self, CLAUDE_FOLDER_VARIABLE, SHARED_SKILLS, first_existing};
use crate::base::environment::Environment;
use crate::scan::role::OWN_PLUGIN;

/// The paths that many agents have agreed on.
const SHARED_PATHS: ProjectPaths = ProjectPaths {
    servers: &[],
    hooks: None,
    skills: SHARED_SKILLS,
    former_skills: None,
    instructions: "AGENTS.md",
    instruction_order: &[],
};

const ZED_INSTRUCTION_ORDER: &[&str] = &[
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
];

/// Every agent, in the order of help texts and messages. The first is the default.
pub(crate) static AGENTS: &[AgentSpec] = &[
    AgentSpec {
        name: "claude",
        title: "Claude Code",
        own_folder: |environment| movable_folder(environment, CLAUDE_FOLDER_VARIABLE, ".claude"),
        setup: Some(SetupSpec {
            name: "claude-code",
            alias: "claude",
            format: SettingsFormat::TypedJson,
            root_variable: None,
            markers: &[".claude", ".claude.json", "CLAUDE.md", ".mcp.json"],
            project: ProjectPaths {
                servers: &[".mcp.json"],
                hooks: Some(".claude/settings.json"),
                skills: ".claude/skills",
                instructions: "CLAUDE.md",
                instruction_order: &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
                ..SHARED_PATHS
            },
            user_servers_label: "~/.claude.json",
            user_paths: user_paths::claude,
            hooks: Some(HookFormat::Claude),
            max_instruction_bytes: None,
            has_claude_mcp_add: true,
            approval_note: Some("Claude Code asks once whether to use the project's server"),
        }),
        mcp: Some(McpSpec { client_name: "claude-code", hides_text: true }),
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Claude,
            folders: claude_transcript_folders,
            resume_command: Some("claude --resume"),
            session_id_variable: Some("CLAUDE_CODE_SESSION_ID"),
        }),
    },
    AgentSpec {
        name: "cursor",
        title: "Cursor",
        own_folder: |environment| in_home(environment, ".cursor"),
        setup: Some(SetupSpec {
            name: "cursor",
            alias: "cursor-agent",
            format: SettingsFormat::TypedJson,
            root_variable: Some("${workspaceFolder}"),
            markers: &[".cursor", ".cursorrules"],
            project: ProjectPaths {
                servers: &[".cursor/mcp.json"],
                hooks: Some(".cursor/hooks.json"),
                former_skills: Some(".cursor/skills"),
                ..SHARED_PATHS
            },
            user_servers_label: "~/.cursor/mcp.json",
            user_paths: user_paths::cursor,
            hooks: Some(HookFormat::Cursor),
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("in Cursor, turn the server on in the MCP settings"),
        }),
        mcp: None,
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Cursor,
            folders: |environment, own| {
                let moved = environment.folder_in_variable("CURSOR_CONFIG_DIR");
                moved
                    .iter()
                    .map(PathBuf::as_path)
                    .chain([own])
                    .map(|folder| folder.join("projects"))
                    .collect()
            },
            resume_command: None,
            session_id_variable: None,
        }),
    },
    AgentSpec {
        name: "codex",
        title: "Codex",
        own_folder: |environment| movable_folder(environment, "CODEX_HOME", ".codex"),
        setup: Some(SetupSpec {
            name: "codex",
            alias: "codex-cli",
            format: SettingsFormat::Toml,
            root_variable: None,
            markers: &[".codex"],
            project: ProjectPaths {
                servers: &[".codex/config.toml"],
                hooks: Some(".codex/hooks.json"),
                instruction_order: &["AGENTS.override.md", "AGENTS.md"],
                ..SHARED_PATHS
            },
            user_servers_label: "~/.codex/config.toml",
            user_paths: user_paths::codex,
            hooks: Some(HookFormat::Codex),
            max_instruction_bytes: Some(32 << 10),
            has_claude_mcp_add: false,
            approval_note: Some(
                "Codex reads a project's settings once you have trusted the project",
            ),
        }),
        mcp: Some(McpSpec { client_name: "codex-mcp-client", hides_text: true }),
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Codex,
            folders: |_, own| vec![own.join("sessions"), own.join("archived_sessions")],
            resume_command: Some("codex resume"),
            session_id_variable: Some("CODEX_THREAD_ID"),
        }),
    },
    AgentSpec {
        name: "gemini",
        title: "Gemini CLI",
        own_folder: gemini_folder,
        setup: Some(SetupSpec {
            name: "gemini",
            alias: "gemini-cli",
            format: SettingsFormat::Json,
            root_variable: None,
            markers: &[".gemini", "GEMINI.md"],
            project: ProjectPaths {
                servers: &[".gemini/settings.json"],
                hooks: Some(".gemini/settings.json"),
                former_skills: Some(".gemini/skills"),
                instructions: "GEMINI.md",
                ..SHARED_PATHS
            },
            user_servers_label: "~/.gemini/settings.json",
            user_paths: user_paths::gemini,
            hooks: Some(HookFormat::Gemini),
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("Gemini CLI starts servers and hooks only in a trusted folder"),
        }),
        mcp: Some(McpSpec { client_name: "gemini-cli-mcp-client", hides_text: false }),
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Gemini,
            folders: |_, own| vec![own.join("tmp")],
            resume_command: Some("gemini --resume"),
            session_id_variable: None,
        }),
    },
    AgentSpec {
        name: "antigravity",
        title: "Antigravity",
        own_folder: gemini_folder,
        setup: None,
        mcp: None,
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Antigravity,
            folders: antigravity_transcript_folders,
            resume_command: None,
            session_id_variable: None,
        }),
    },
    AgentSpec {
        name: "trae",
        title: "Trae",
        own_folder: |environment| {
            let home = environment.user_home().ok()?;
            Some(first_existing(home.join(".trae"), [home.join(".trae-cn")]))
        },
        setup: Some(SetupSpec {
            name: "trae",
            alias: "trae-ide",
            format: SettingsFormat::Json,
            root_variable: Some("${workspaceFolder}"),
            markers: &[".trae", ".trae-cn"],
            project: ProjectPaths {
                servers: &[".trae/mcp.json"],
                skills: ".trae/skills",
                ..SHARED_PATHS
            },
            user_servers_label: "Trae's MCP settings",
            user_paths: user_paths::trae,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("in Trae, turn on Enable Project MCP in the MCP settings"),
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "codebuddy",
        title: "CodeBuddy",
        own_folder: |environment| movable_folder(environment, "CODEBUDDY_CONFIG_DIR", ".codebuddy"),
        setup: Some(SetupSpec {
            name: "codebuddy",
            alias: "codebuddy-code",
            format: SettingsFormat::TypedJson,
            root_variable: None,
            markers: &[".codebuddy", ".codebuddy.json", "CODEBUDDY.md"],
            project: ProjectPaths {
                servers: &[".mcp.json"],
                skills: ".codebuddy/skills",
                instruction_order: &["CODEBUDDY.md", "AGENTS.md"],
                ..SHARED_PATHS
            },
            user_servers_label: "~/.codebuddy/.mcp.json",
            user_paths: user_paths::codebuddy,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("CodeBuddy asks once whether to use the project's server"),
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "copilot",
        title: "Copilot CLI",
        own_folder: copilot_folder,
        setup: Some(SetupSpec {
            name: "copilot",
            alias: "copilot-cli",
            format: SettingsFormat::TypedJson,
            root_variable: None,
            markers: &[".copilot"],
            project: ProjectPaths {
                servers: &[".mcp.json"],
                hooks: Some(".github/hooks/lodemap.json"),
                ..SHARED_PATHS
            },
            user_servers_label: "~/.copilot/mcp-config.json",
            user_paths: user_paths::copilot,
            hooks: Some(HookFormat::Copilot),
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some(
                "Copilot CLI starts a project's servers and hooks only in a trusted folder",
            ),
        }),
        mcp: None,
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Copilot,
            folders: |_, own| vec![own.join("session-state")],
            resume_command: Some("copilot --resume"),
            session_id_variable: Some("COPILOT_AGENT_SESSION_ID"),
        }),
    },
    AgentSpec {
        name: "vscode",
        title: "VS Code",
        own_folder: copilot_folder,
        setup: Some(SetupSpec {
            name: "vscode",
            alias: "vs-code",
            format: SettingsFormat::TypedJson,
            root_variable: None,
            markers: &[".vscode/mcp.json", ".github/copilot-instructions.md"],
            project: ProjectPaths {
                servers: &[".mcp.json"],
                hooks: Some(".github/hooks/lodemap.json"),
                ..SHARED_PATHS
            },
            user_servers_label: "~/.copilot/mcp-config.json",
            user_paths: user_paths::copilot,
            hooks: Some(HookFormat::Copilot),
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("VS Code asks once whether to trust the project's server"),
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "opencode",
        title: "opencode",
        own_folder: |environment| in_xdg_config(environment, "opencode"),
        setup: Some(SetupSpec {
            name: "opencode",
            alias: "open-code",
            format: SettingsFormat::OpencodeJson,
            root_variable: None,
            markers: &["opencode.json", "opencode.jsonc", ".opencode", ".config/opencode"],
            project: ProjectPaths {
                servers: &["opencode.json", "opencode.jsonc"],
                hooks: Some(OWN_PLUGIN),
                instruction_order: &["AGENTS.md", "CLAUDE.md"],
                ..SHARED_PATHS
            },
            user_servers_label: "~/.config/opencode/opencode.json",
            user_paths: user_paths::opencode,
            hooks: Some(HookFormat::OpencodePlugin),
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: None,
        }),
        mcp: Some(McpSpec { client_name: "opencode", hides_text: true }),
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Opencode,
            folders: |environment, _| {
                let data = movable_folder(environment, "XDG_DATA_HOME", ".local/share");
                Vec::from_iter(data.map(|data| data.join("opencode")))
            },
            resume_command: Some("opencode --session"),
            session_id_variable: None,
        }),
    },
    AgentSpec {
        name: "windsurf",
        title: "Windsurf",
        own_folder: |environment| in_home(environment, ".codeium/windsurf"),
        setup: Some(SetupSpec {
            name: "windsurf",
            alias: "devin-desktop",
            format: SettingsFormat::Json,
            root_variable: None,
            markers: &[".windsurf", ".windsurfrules", ".codeium/windsurf"],
            project: ProjectPaths { skills: ".windsurf/skills", ..SHARED_PATHS },
            user_servers_label: "~/.codeium/windsurf/mcp_config.json",
            user_paths: user_paths::windsurf,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: None,
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "zed",
        title: "Zed",
        own_folder: zed_folder,
        setup: Some(SetupSpec {
            name: "zed",
            alias: "zed-editor",
            format: SettingsFormat::ZedJson,
            root_variable: None,
            markers: &[".zed", ".config/zed"],
            project: ProjectPaths {
                servers: &[".zed/settings.json"],
                instruction_order: ZED_INSTRUCTION_ORDER,
                ..SHARED_PATHS
            },
            user_servers_label: "~/.config/zed/settings.json",
            user_paths: user_paths::zed,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: Some("Zed starts a project's servers once you have trusted the project"),
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "cline",
        title: "Cline",
        own_folder: |environment| in_home(environment, ".cline"),
        setup: Some(SetupSpec {
            name: "cline",
            alias: "cline-cli",
            format: SettingsFormat::Json,
            root_variable: None,
            markers: &[".cline", ".clinerules"],
            project: SHARED_PATHS,
            user_servers_label: "~/.cline/data/settings/cline_mcp_settings.json",
            user_paths: user_paths::cline,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: None,
        }),
        mcp: None,
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Cline,
            folders: |environment, own| {
                let data = environment.folder_in_variable("CLINE_DATA_DIR");
                vec![data.unwrap_or_else(|| own.join("data")).join("sessions")]
            },
            resume_command: Some("cline --id"),
            session_id_variable: None,
        }),
    },
    AgentSpec {
        name: "kiro",
        title: "Kiro",
        own_folder: |environment| movable_folder(environment, "KIRO_HOME", ".kiro"),
        setup: Some(SetupSpec {
            name: "kiro",
            alias: "kiro-cli",
            format: SettingsFormat::Json,
            root_variable: None,
            markers: &[".kiro"],
            project: ProjectPaths {
                servers: &[".kiro/settings/mcp.json"],
                skills: ".kiro/skills",
                ..SHARED_PATHS
            },
            user_servers_label: "~/.kiro/settings/mcp.json",
            user_paths: user_paths::kiro,
            hooks: None,
            max_instruction_bytes: None,
            has_claude_mcp_add: false,
            approval_note: None,
        }),
        mcp: None,
        transcripts: None,
    },
    AgentSpec {
        name: "pi",
        title: "pi",
        own_folder: |environment| movable_folder(environment, "PI_CODING_AGENT_DIR", ".pi/agent"),
        setup: None,
        mcp: None,
        transcripts: Some(TranscriptSpec {
            format: TranscriptFormat::Pi,
            folders: |_, own| vec![own.join("sessions")],
            resume_command: Some("pi --session"),
            session_id_variable: None,
        }),
    },
];

fn claude_transcript_folders(environment: &Environment, own: &Path) -> Vec<PathBuf> {
    let is_moved = environment.folder_in_variable(CLAUDE_FOLDER_VARIABLE).is_some();
    if is_moved && !own.exists() {
        // The variable may list several folders.
        let list = environment.variable(CLAUDE_FOLDER_VARIABLE).unwrap_or_default();
        return list.split(',').map(|folder| Path::new(folder.trim()).join("projects")).collect();
    }
    let mut folders = vec![own.join("projects")];
    if !is_moved && let Some(other) = in_home(environment, ".config/claude") {
        folders.push(other.join("projects"));
    }
    folders
}

/// Gemini CLI's variable replaces the home folder, and not `.gemini` itself.
fn gemini_folder(environment: &Environment) -> Option<PathBuf> {
    match environment.folder_in_variable("GEMINI_CLI_HOME") {
        Some(home) => Some(home.join(".gemini")),
        None => in_home(environment, ".gemini"),
    }
}

/// Antigravity's editor may write below `~/.gemini` even if Gemini CLI's folder has been moved.
fn antigravity_transcript_folders(environment: &Environment, own: &Path) -> Vec<PathBuf> {
    let mut folders = vec![own.join("antigravity/brain")];
    if let Some(default) = in_home(environment, ".gemini")
        && default != own
    {
        folders.push(default.join("antigravity/brain"));
    }
    folders.push(own.join("antigravity-cli/brain"));
    folders
}

/// Returns the folder that `variable` names, or else `default` in the home folder.
fn movable_folder(environment: &Environment, variable: &str, default: &str) -> Option<PathBuf> {
    environment.folder_in_variable(variable).or_else(|| in_home(environment, default))
}

fn in_home(environment: &Environment, name: &str) -> Option<PathBuf> {
    Some(environment.user_home().ok()?.join(name))
}

/// VS Code reads the user's servers and hooks from Copilot CLI's folder.
fn copilot_folder(environment: &Environment) -> Option<PathBuf> {
    movable_folder(environment, "COPILOT_HOME", ".copilot")
}

fn zed_folder(environment: &Environment) -> Option<PathBuf> {
    if cfg!(windows) {
        Some(environment.user_config()?.join("Zed"))
    } else {
        in_xdg_config(environment, "zed")
    }
}

/// Some programs use `~/.config` on macOS too, where the system has another folder for settings.
fn in_xdg_config(environment: &Environment, name: &str) -> Option<PathBuf> {
    Some(movable_folder(environment, "XDG_CONFIG_HOME", ".config")?.join(name))
}
