//! The Claude Code plugin and the Gemini CLI extension in `plugins/` hold what `setup` writes.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::*;

#[test]
fn the_plugins_are_up_to_date() {
    let repo = Repo::plain(&[]);
    repo.ok(&["setup", "claude-code", "gemini"]);
    let gemini = parse(&repo.read(".gemini/settings.json"));
    let (version, description) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"));
    let author = json!({"name": "lodemap"});
    let plugin = json!({"name": "lodemap", "version": version, "description": description, "author": author});
    let marketplace = json!({
        "name": "lodemap",
        "description": "lodemap's plugin for Claude Code",
        "owner": author,
        "plugins": [{"name": "lodemap", "source": "./plugins/claude-code", "description": description}],
    });
    let extension = json!({
        "name": "lodemap", "version": version, "description": description, "mcpServers": gemini["mcpServers"],
    });
    let files = [
        (".claude-plugin/marketplace.json", format!("{marketplace:#}\n")),
        ("plugins/claude-code/.claude-plugin/plugin.json", format!("{plugin:#}\n")),
        ("plugins/claude-code/.mcp.json", repo.read(".mcp.json")),
        ("plugins/claude-code/hooks/hooks.json", repo.read(".claude/settings.json")),
        (
            "plugins/claude-code/skills/lodemap/SKILL.md",
            repo.read(".claude/skills/lodemap/SKILL.md"),
        ),
        ("plugins/gemini/gemini-extension.json", format!("{extension:#}\n")),
        ("plugins/gemini/GEMINI.md", repo.read("GEMINI.md")),
        ("plugins/gemini/hooks/hooks.json", format!("{:#}\n", json!({"hooks": gemini["hooks"]}))),
        ("plugins/gemini/skills/lodemap/SKILL.md", repo.read(".agents/skills/lodemap/SKILL.md")),
        (
            "plugins/claude-code/skills/lodemap-learn/SKILL.md",
            repo.read(".claude/skills/lodemap-learn/SKILL.md"),
        ),
        (
            "plugins/gemini/skills/lodemap-learn/SKILL.md",
            repo.read(".agents/skills/lodemap-learn/SKILL.md"),
        ),
    ];
    for (name, text) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("LODEMAP_BLESS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == text,
            "run `LODEMAP_BLESS=1 cargo test plugins`"
        );
    }
}
