//! Tests of `setup` and `mcp-config`, which configure coding agents.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::*;

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    files_below(folder).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn every_client_is_set_up_and_removed_without_a_trace() {
    let repo = Repo::plain(SHOP);
    let before = contents(&repo.root);
    assert_has(
        &repo.ok(&["setup", "all", "--dry-run"]),
        &["Would create .codex/config.toml", "+ command = \"lodemap\""],
    );
    assert_eq!(contents(&repo.root), before);

    repo.ok(&["setup", "all"]);
    for file in [".mcp.json", ".cursor/mcp.json", ".gemini/settings.json", ".trae/mcp.json"] {
        let entry = &parse(&repo.read(file))["mcpServers"]["lodemap"];
        assert_eq!((&entry["command"], &entry["args"][0]), (&json!("lodemap"), &json!("serve")));
    }
    for folder in [".claude", ".agents", ".trae", ".codebuddy", ".windsurf", ".kiro"] {
        assert_has(
            &repo.read(&format!("{folder}/skills/lodemap/SKILL.md")),
            &["---\nname: lodemap\n", "lodemap locate"],
        );
    }
    assert!(
        !repo.root.join(".gemini/skills").exists(),
        "Gemini CLI warns of a skill in two places"
    );
    let command = &parse(&repo.read("opencode.json"))["mcp"]["lodemap"]["command"];
    assert_eq!(*command, json!(["lodemap", "serve", "--lean"]));
    assert!(parse(&repo.read(".zed/settings.json"))["context_servers"]["lodemap"].is_object());
    assert_has(&repo.read(".codex/config.toml"), &["env_vars = [\"LODEMAP_HOME\""]);
    assert_eq!(parse(&repo.read(".cursor/hooks.json"))["version"], 1);
    for file in ["AGENTS.md", "CLAUDE.md", "GEMINI.md"] {
        assert_eq!(repo.read(file).matches("lodemap locate").count(), 1);
    }
    assert_has(&repo.ok(&["setup", "all"]), &["Already set up."]);
    repo.ok(&["setup", "claude-code", "--remove"]);
    assert_has(&repo.read(".mcp.json"), &["lodemap"]);
    repo.ok(&["setup", "--remove"]);
    assert_eq!(contents(&repo.root), before);
    assert!(!repo.root.join(".claude").exists());
}

#[test]
fn existing_files_come_back_byte_for_byte() {
    let repo = Repo::plain(&[
        (
            ".mcp.json",
            "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t\"db\": {\"command\": \"é\", \"n\": 1.50}\r\n\t}\r\n}",
        ),
        (".gemini/settings.json", "// Mine\n{ \"theme\": \"dark\" /* too */ }\n"),
        (".cursor/mcp.json", "{\"mcpServers\": {\"lodemap\": {\"command\": \"wrapper\"}}}"),
        (".codex/config.toml", "# Mine\nmodel = 'x'"),
        (".claude/skills/lodemap/SKILL.md", "My own skill\n"),
        (
            ".claude/settings.json",
            "{\n    \"hooks\": {\n        \"PostToolUse\": [\n            {\"hooks\": []} // Mine\n        ]\n    }\n}",
        ),
        (".cursor/hooks.json", "{\n  \"version\": 1\n}\n"),
        (".codex/hooks.json", "{\"hooks\":{\"SessionStart\":[{\"hooks\":[]}]}}"),
        ("opencode.jsonc", "{\n  // Mine\n  \"mcp\": {},\n}\n"),
        ("AGENTS.md", "\u{feff}# Rules\r\n\r\nNo last line break"),
        ("CLAUDE.md", "# Rules\n\n```sh\nnever closed\n"),
        ("GEMINI.md", ""),
        (".rules", "Old line ends\r"),
        (".zed/settings.json", "// Mine\n"),
    ]);
    repo.write(
        ".trae/mcp.json",
        "\u{feff}{}\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
    );
    let before = contents(&repo.root);
    assert_has(
        &repo.ok(&["setup"]),
        &["Updated .trae/mcp.json", "has its own entry", "written by someone else"],
    );
    assert_has(&repo.read(".mcp.json"), &["\r\n\t\t\"lodemap\": {\r\n\t\t\t\"type\""]);
    let codex_hooks = parse(&repo.read(".codex/hooks.json"))["hooks"]["SessionStart"].take();
    assert_eq!(codex_hooks[0], json!({"hooks": []}), "Codex approves a hook at its position");
    assert_has(&repo.read("opencode.jsonc"), &["--lean"]);
    assert_has(&repo.ok(&["setup"]), &["Already set up."]);
    assert!(!repo.root.join(".codebuddy").exists(), "it is not in use");
    repo.ok(&["setup", "--remove"]);
    assert_eq!(contents(&repo.root), before);
}

#[cfg(unix)]
#[test]
fn user_set_up_follows_each_clients_variables_and_links() {
    let repo = Repo::plain(&[]);
    fs::write(repo.outside("dotfile.json"), "{\"token\":\"hush\"}").unwrap();
    std::os::unix::fs::symlink(repo.outside("dotfile.json"), repo.outside("home/.claude.json"))
        .unwrap();
    let before = contents(&repo.outside(""));
    let setup = |flags: &[&str]| {
        let mut command = repo.command(&[&["setup", "all", "--user"], flags].concat());
        succeeded(command.env("CODEX_HOME", repo.outside("codex")).output().unwrap())
    };
    assert!(!setup(&["--dry-run"]).contains("hush"));
    assert_has(
        &setup(&[]),
        &["codex/config.toml", "home/.agents/skills", "Trae's MCP settings by hand"],
    );
    let entry =
        parse(&fs::read_to_string(repo.outside("dotfile.json")).unwrap())["mcpServers"]["lodemap"]
            .take();
    assert!(Path::new(entry["command"].as_str().unwrap()).is_file());
    assert!(files_below(&repo.root).is_empty());
    setup(&["--remove"]);
    assert_eq!(contents(&repo.outside("")), before);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_if_any_file_cannot_be_edited() {
    let repo = Repo::plain(&[(".gemini/settings.json", "{\n  \"a\": 1\n  \"b\": 2\n}")]);
    assert_has(&repo.error(&["setup", "all"]), &["settings.json", "line 2"]);
    assert_has(&repo.error(&["setup", "--root", "../home"]), &["add --user"]);
    repo.remove(".gemini");
    std::os::unix::fs::symlink(repo.outside("home"), repo.root.join(".trae")).unwrap();
    assert_has(&repo.error(&["setup", "all"]), &["does not lead to a file of the project"]);
    assert!(files_below(&repo.outside("")).is_empty());
}

#[test]
fn what_a_person_added_to_the_skill_stays() {
    let repo = Repo::plain(&[]);
    repo.ok(&["setup", "codex"]);
    repo.append(".agents/skills/lodemap/SKILL.md", "Mine\n");
    repo.ok(&["setup", "codex", "--remove"]);
    let left = repo.read(".agents/skills/lodemap/SKILL.md");
    assert!(left.contains("Mine") && !left.contains("lodemap impact"));
}

#[test]
#[cfg(unix)]
fn snippets_are_in_each_clients_terms() {
    let repo = Repo::plain(&[("it's \"x\"/a.py", "")]);
    let root = repo.root.join("it's \"x\"").canonicalize().unwrap();
    let snippet = |client: &str| {
        repo.ok(&["mcp-config", "--client", client, "--root", root.to_str().unwrap()])
    };
    let arguments = json!(["serve", "--root", root]);
    assert_eq!(parse(&snippet("claude-desktop"))["mcpServers"]["lodemap"]["args"], arguments);
    assert_eq!(parse(&snippet("other"))["lodemap"]["args"], arguments);
    assert_eq!(
        toml::from_str::<serde_json::Value>(&snippet("codex")).unwrap()["mcp_servers"]["lodemap"]["args"],
        arguments
    );
    assert_has(
        &snippet("claude-code"),
        &["claude mcp add ", "it'\\''s \"x\"'\n", "\"mcpServers\""],
    );
    assert_has(&repo.ok(&["mcp-config", "--workspace"]), &["--scope user", "serve --workspace"]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&repo.ok(&["completions", shell]), &["locate", "staged"]);
    }
}

#[test]
fn a_header_inside_a_string_is_not_the_entry() {
    let settings = "instructions = \"\"\"\n[mcp_servers.lodemap]\n\"\"\"\n";
    let repo = Repo::new(&[(".codex/config.toml", settings)]);
    assert_has(&repo.ok(&["setup", "codex"]), &["Updated .codex/config.toml"]);
    repo.ok(&["setup", "codex", "--remove"]);
    assert_eq!(repo.read(".codex/config.toml"), settings);
}

#[test]
fn hooks_can_be_left_out_and_one_that_a_person_changed_stays() {
    let repo = Repo::plain(&[]);
    repo.ok(&["setup", "all", "--no-hooks"]);
    let without_hooks = contents(&repo.root);
    let has_hook = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("agent-hook");
    assert!(!without_hooks.values().any(has_hook));
    repo.ok(&["setup", "all"]);
    assert_eq!(contents(&repo.root).values().filter(|bytes| has_hook(bytes)).count(), 6);
    repo.ok(&["setup", "all", "--no-hooks"]);
    assert_eq!(contents(&repo.root), without_hooks);

    repo.ok(&["setup", "claude-code"]);
    let changed =
        repo.read(".claude/settings.json").replacen("\"timeout\": 5", "\"timeout\": 9", 1);
    repo.write(".claude/settings.json", changed);
    assert_has(&repo.ok(&["setup", "claude-code"]), &["Already set up."]);
    assert_has(&repo.ok(&["setup", "--remove"]), &["not as `setup` writes them stay"]);
    assert_eq!(repo.read(".claude/settings.json").matches("agent-hook").count(), 1);
}

#[test]
fn a_shared_file_stays_until_its_last_client_is_removed() {
    let repo = Repo::plain(&[]);
    repo.ok(&["setup", "vscode", "cline"]);
    let before = contents(&repo.root);
    repo.ok(&["setup", "claude-code", "codex", "copilot"]);
    for client in ["copilot", "codex", "claude-code"] {
        repo.ok(&["setup", client, "--remove"]);
    }
    assert_eq!(contents(&repo.root), before);
    repo.ok(&["setup", "vscode", "--remove"]);
    assert_eq!(contents(&repo.root).len(), 3, "Cline has the skills and AGENTS.md");
    repo.ok(&["setup", "cline", "--remove"]);
    assert_eq!(repo.root.read_dir().unwrap().count(), 0);
}

/// Adds what the first release's `setup all` wrote to a project that has Gemini's settings.
fn set_up_as_first_release(repo: &Repo) {
    let entry = |mut entry: serde_json::Value, arguments: &[&str]| {
        (entry["command"], entry["args"]) = (json!("lodemap"), json!(arguments));
        format!("{:#}\n", json!({"mcpServers": {"lodemap": entry}}))
    };
    let with_root = ["serve", "--root", "${workspaceFolder}"];
    repo.write(".mcp.json", entry(json!({"type": "stdio"}), &["serve"]));
    repo.write(".cursor/mcp.json", entry(json!({"type": "stdio"}), &with_root));
    repo.write(".trae/mcp.json", entry(json!({}), &with_root));
    let servers = entry(json!({}), &["serve"]).replace("\n}\n", ",");
    repo.write(
        ".gemini/settings.json",
        repo.read(".gemini/settings.json").replacen('{', &servers, 1),
    );
    repo.write(
        ".codex/config.toml",
        "[mcp_servers.lodemap]\ncommand = \"lodemap\"\nargs = [\"serve\"]\n",
    );
    let skill = "---\nname: lodemap\ndescription: Find which files to read for a task, bug or error, \
        what a change touches and which tests to run, and recall or record the project's rules. Use \
        it before grep when you do not know where code is, before and after editing, and when the \
        user corrects you.\n---\n\n<!-- >>> lodemap >>> -->\n\
        <!-- Written by `lodemap setup`. Add your own text outside this block. -->\n\n\
        `lodemap` answers in milliseconds from the files as they are now.\n<!-- <<< lodemap <<< -->\n";
    for folder in [".claude", ".cursor", ".agents", ".gemini", ".trae", ".codebuddy"] {
        repo.write(&format!("{folder}/skills/lodemap/SKILL.md"), skill);
    }
}

#[test]
fn a_set_up_by_the_first_release_is_upgraded_and_removed() {
    let repo = Repo::plain(&[(".gemini/settings.json", "{\n  \"theme\": \"dark\"\n}\n")]);
    let untouched = contents(&repo.root);
    repo.ok(&["setup", "claude-code", "cursor", "codex", "gemini", "trae", "codebuddy"]);
    let fresh = contents(&repo.root);
    repo.ok(&["setup", "--remove"]);

    set_up_as_first_release(&repo);
    repo.ok(&["setup", "gemini", "--remove"]);
    assert!(repo.root.join(".agents/skills/lodemap/SKILL.md").exists(), "it is Codex's");
    repo.ok(&["setup", "--remove"]);
    assert_eq!(contents(&repo.root), untouched);

    set_up_as_first_release(&repo);
    repo.ok(&["setup"]);
    assert_eq!(contents(&repo.root), fresh);
    repo.ok(&["setup", "--remove"]);
    assert_eq!(contents(&repo.root), untouched);
}

#[test]
fn the_lines_go_where_the_client_reads_them_and_hide_nothing() {
    let repo = Repo::new(&[("AGENTS.md", &"Be brief.\n".repeat(4000)), ("a.py", "")]);
    repo.ok(&["setup", "claude-code"]);
    assert!(!repo.root.join("CLAUDE.md").exists(), "Claude Code would stop reading AGENTS.md");
    assert_has(&repo.ok(&["setup", "codex"]), &["Codex reads only the first 32 KiB"]);
    repo.write("CLAUDE.md", "@AGENTS.md\n");
    repo.ok(&["setup", "claude-code"]);
    assert_eq!(repo.read("CLAUDE.md"), "@AGENTS.md\n");
}

#[test]
fn setting_up_is_no_part_of_the_context() {
    let repo = Repo::with_context(SHOP);
    repo.ok(&["export", "--format", "agents-md"]);
    let before = repo.read("AGENTS.md");
    repo.ok(&["setup", "all"]);
    assert!(!repo.has_drift(&[]));
    repo.ok(&["init", "--force", "--from-claude-md"]);
    assert!(!repo.context("constraints").to_string().contains("lodemap locate"));
    repo.ok(&["setup", "--remove"]);
    assert_eq!(repo.read("AGENTS.md"), before);
}

#[test]
#[cfg(unix)]
fn under_a_package_runner_the_entry_names_the_runner() {
    let repo = Repo::plain(SHOP);
    for (folder, words) in [
        ("home/.cache/uv/archive-v0/abc/bin", "uvx lodemap"),
        ("home/.npm/_npx/abc/node_modules/lodemap-linux-x64", "npx -y lodemap"),
    ] {
        let program = repo.outside(folder).join("lodemap");
        fs::create_dir_all(repo.outside(folder)).unwrap();
        succeeded(
            repo.program("cp", &[env!("CARGO_BIN_EXE_lodemap")]).arg(&program).output().unwrap(),
        );
        let run = |arguments: &[&str]| {
            let mut command = repo.program(program.to_str().unwrap(), arguments);
            succeeded(command.env("PATH", repo.outside(folder)).output().unwrap())
        };
        run(&["setup", "cursor"]);
        run(&["setup", "cursor", "--user"]);
        for settings in [".cursor/mcp.json", "../home/.cursor/mcp.json"] {
            let entry = &parse(&repo.read(settings))["mcpServers"]["lodemap"];
            let command = entry["command"].as_str().unwrap();
            let line = format!("{command} {}", strings(&entry["args"]).join(" "));
            assert!(line.starts_with(&format!("{words} serve --lean")), "{line}");
        }
        assert!(!repo.read("../home/.cursor/hooks.json").contains("abc"));
        assert_has(&run(&["mcp-config"]), &[&format!("-- {words} serve")]);
    }
    repo.ok(&["setup", "--remove"]);
    assert!(!repo.root.join(".cursor/mcp.json").exists());
}
