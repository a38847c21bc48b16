//! What each kind of hook says.

use super::*;

#[test]
fn a_start_gives_the_rules_without_an_anchor_and_the_test_command() {
    let repo = shop();
    repo.write("package.json", r#"{"name": "shop", "scripts": {"test": "vitest"}}"#);
    repo.ok(&["memory", "add", "Answer briefly", "--global"]);
    let text = Session { repo: &repo, id: "one" }.start("startup");
    assert_has(
        &text,
        &["`lodemap locate", "\"Never push to main\" (team rule m", "(global rule m", "npm"],
    );
    assert!(!text.contains(FILE_RULE) && !text.contains("src/"), "{text}");

    repo.ok(&["init"]);
    repo.edit("stack", |stack| stack["commands"]["test"] = json!(["make check"]));
    assert_has(&Session { repo: &repo, id: "two" }.start("startup"), &["\"make check\""]);
}

#[cfg(feature = "sessions")]
#[test]
fn a_start_says_where_the_last_session_stopped_within_500_tokens() {
    use crate::sessions::{ONE, TWO, reply, user};

    let repo = shop();
    repo.write("package.json", r#"{"name": "shop", "scripts": {"test": "vitest"}}"#);
    for number in 0..40 {
        let text = format!("---\nkind: rule\n---\n\n規則 {number} {}\n", "は長い ".repeat(20));
        repo.write(&format!(".context/memory/m{number}.md"), text);
    }
    let long = "気球 ".repeat(500);
    repo.claude(ONE, ".", 1, &[user(format!("Mend the zeppelin {long}")), reply(&long)]);
    repo.claude(TWO, ".", 2, &[user("This is the running session")]);
    let session = Session { repo: &repo, id: TWO };
    let text = session.start("startup");
    assert_has(
        &text,
        &["Claude Code 11111111", "User: \"Mend the zeppelin", "more: `lodemap", "npm"],
    );
    assert!(text.len() <= 2000 && !text.contains("running session"), "{text}");
    assert_eq!(session.start("startup"), "", "the rules that did not fit are not said instead");
}

#[test]
fn a_task_gets_its_code_once_and_anything_else_gets_nothing() {
    let repo = shop();
    let session = Session::started(&repo);
    let task = "parseCookie in src/http/cookie.ts fails on an empty header";
    let notification = format!("<task-notification>{task}</task-notification>");
    for prompt in
        ["Thanks, go on!", "/clear", &notification, "book a flight to the zeppelin museum"]
    {
        assert_eq!(session.prompt(prompt), "", "{prompt}");
    }
    let text = session.prompt(&format!("<hook_context>total round serve</hook_context>\n\n{task}"));
    assert_has(&text, &["best:\n- src/http/cookie.ts:parseCookie (lines 2-4)", "reason: \""]);
    assert_eq!(session.prompt(task), "");
}

#[test]
fn the_only_file_of_a_project_is_named_only_for_a_task_about_it() {
    let code = "def parse_header(cookie):\n    # The page is split at semicolons.\n    pass\n";
    let repo = Repo::new(&[("app.py", code)]);
    for (id, prompt, is_named) in [
        ("unrelated", "make the login page load faster on slow phones", false),
        ("in plain words", "split the cookie header at semicolons", true),
        ("by name", "make parse_header load faster on slow phones", true),
    ] {
        assert_eq!(Session { repo: &repo, id }.prompt(prompt).contains("app.py"), is_named, "{id}");
    }
}

#[test]
fn a_task_gets_the_rules_that_match_it() {
    let repo = shop();
    let session = Session::started(&repo);
    repo.ok(&["memory", "add", "Database migrations must be reversible"]);
    repo.ok(&["memory", "add", "Screenshots go into the wiki"]);
    let text = session.prompt("write reversible database migrations");
    assert!(text.contains("must be reversible") && !text.contains("wiki"), "{text}");
}

#[test]
fn a_read_gives_the_memories_decisions_and_notes_on_the_file() {
    let repo = shop();
    repo.ok(&["init"]);
    repo.ok(&["decision", "Round once", "--rationale", "Errors add up", "--files", TOTAL]);
    repo.ok(&["annotate", "src/cart", "--notes", "No floats here"]);
    repo.ok(&["memory", "add", "Log no cookies", "--file", "src/http/*.ts"]);
    repo.write(TOTAL, repo.read(TOTAL).replace("prices.length", "0"));
    let session = Session::started(&repo);
    let text = session.read(TOTAL);
    assert_has(
        &text,
        &[
            "[stale: its code has changed] \"Prices are cents\" (team rule m",
            "\"Round once\", because \"Errors add up\" (decision ",
            "\"No floats here\" (note on the module src/cart)",
        ],
    );
    assert!(!text.contains("cookies"));
    assert_eq!(session.read("src/index.ts"), "");
    assert_eq!(session.read("../home/elsewhere.ts"), "");
    assert_has(
        &session.send(&session.tool_event("PreToolUse", "Write", "src/http/new.ts")),
        &["Log no cookies"],
    );
}

#[test]
fn a_file_that_a_shell_prints_counts_as_read() {
    let repo = shop();
    let session = Session::started(&repo);
    assert_eq!(session.shell("git log src/cart/total.ts | head -3"), "");
    assert_has(&session.shell("cd src && sed -n '1,20p' \"cart/total.ts\" | head"), &[FILE_RULE]);
}

#[test]
fn a_read_sees_new_memories_and_follows_moved_code() {
    let repo = shop();
    repo.ok(&["memory", "add", "Split on semicolons", "--file", "src/http/cookie.ts"]);
    repo.commit("Add memories");
    let session = Session::started(&repo);
    let_files_settle();
    assert_eq!(session.read("src/utils/round.ts"), "");
    assert_eq!(session.read("src/index.ts"), "");

    repo.git(&["mv", "src/http", "src/web"]);
    repo.commit("Rename a folder");
    let_files_settle();
    assert_has(&session.read("src/web/cookie.ts"), &["Split on semicolons"]);
    repo.ok(&["memory", "add", "Halves go up", "--file", "src/utils/round.ts"]);
    let_files_settle();
    assert_has(&session.read("src/utils/round.ts"), &["Halves go up"]);
}

#[test]
fn a_read_or_an_edit_with_nothing_new_does_not_open_the_index() {
    let repo = shop();
    let session = Session::started(&repo);
    let_files_settle();
    let opens_index = |tool: &str, path: &str| {
        let mut command = hook(&repo);
        command.env("LODEMAP_LOG", "debug");
        let event = session.tool_event("PostToolUse", tool, path).to_string();
        stderr(&spawn(command, event.as_bytes()).wait_with_output().unwrap()).contains("snapshot")
    };
    assert_eq!(
        [TOTAL, TOTAL, "src/index.ts"].map(|path| opens_index("Read", path)),
        [true, false, false]
    );

    let round = "src/utils/round.ts";
    let edits = [("Math.round", "Math.floor"), ("Math.floor", "Math.ceil"), ("number", "bigint")];
    let opened = edits.map(|(old, new)| {
        repo.write(round, repo.read(round).replace(old, new));
        opens_index("Edit", round)
    });
    assert_eq!(opened, [true, false, true]);
}

#[test]
fn a_later_edit_of_a_body_still_makes_its_memory_stale() {
    let repo = shop();
    let session = Session::started(&repo);
    let_files_settle();
    assert!(!session.edit(TOTAL, "// 合計", "// Adds up. 合計").contains("stale"));
    assert_has(&session.edit(TOTAL, "prices.length", "0"), &["[stale: its code has changed]"]);
}

#[test]
fn an_edit_gives_the_uses_left_behind_the_stale_memories_and_the_tests() {
    let repo = shop();
    repo.depend_on("vitest", "1.0.0");
    let session = Session::started(&repo);
    session.read(TOTAL);
    assert_has(
        &session.edit(TOTAL, "prices: number[]", "prices: number[], tax: number"),
        &[
            "src/cart/total.ts:total has a new signature, and is used at src/http/server.ts:5",
            "may no longer hold:\n- [stale: its code has changed] \"Prices are cents\"",
            "vitest",
            "tests/server.test.ts",
        ],
    );
    assert_eq!(session.edit(TOTAL, "prices.length", "prices.length + tax"), "");
    assert_has(&session.edit(TOTAL, "tax: number", "tax: string"), &["has a new signature"]);
    assert_has(
        &session.edit("src/utils/round.ts", "function round", "function toCents"),
        &["src/utils/round.ts:round is gone, and is used at src/cart/total.ts:1"],
    );
}

#[test]
fn an_edit_whose_uses_were_updated_reports_none() {
    let repo = shop();
    let session = Session::started(&repo);
    session.edit("src/http/server.ts", "total([])", "total([], 0)");
    let text = session.edit(TOTAL, "prices: number[]", "prices: number[], tax: number");
    assert!(!text.contains("signature"), "{text}");
    assert_eq!(text.matches(FILE_RULE).count(), 1, "{text}");
}

#[test]
fn each_kind_can_be_turned_off() {
    let repo = shop();
    assert_has(
        &repo.error(&["config", "set", "hooks-off", "reads"]),
        &["start, prompt, read, edit"],
    );
    repo.ok(&["config", "set", "hooks-off", "start, read"]);
    let session = Session { repo: &repo, id: "one" };
    assert_eq!(session.start("startup") + &session.read(TOTAL), "");
    assert_has(&session.edit(TOTAL, "prices: number[]", "n: number"), &["new signature"]);

    repo.ok(&["config", "set", "hooks-off", "edit,prompt"]);
    let session = Session { repo: &repo, id: "two" };
    let text = session.edit(TOTAL, "n: number", "m: number") + &session.prompt("fix parseCookie");
    assert!(text.contains(FILE_RULE) && !text.contains("signature") && !text.contains("cookie.ts"));

    let mut command = hook(&repo);
    command.env("LODEMAP_HOOKS_OFF", "all");
    let start = Session { repo: &repo, id: "three" }.event("SessionStart", json!({}));
    assert_eq!(reply_of(spawn(command, start.to_string().as_bytes())), Value::Null);
}

#[test]
fn status_shows_what_was_said_and_its_tokens() {
    let repo = shop();
    assert!(repo.json(&["status"]).get("hooks").is_none());
    let text = Session::started(&repo).read(TOTAL);
    let hooks = &repo.json(&["status"])["hooks"];
    assert_eq!(column(&hooks["messages"], "kind"), ["start", "read"]);
    assert_eq!(hooks["messages"][1]["tokens"], (text.len() + 1).div_ceil(4));
    assert_has(&repo.ok(&["status"]), &["in 2 messages", "on src/cart/total.ts:total"]);
}

#[test]
fn the_agent_is_asked_to_judge_a_few_candidates_in_a_session() {
    let repo = shop();
    let session = Session::started(&repo);
    let is_reminded = |prompt: &str| session.prompt(prompt).contains("something lasting");
    assert!(!is_reminded("thanks"));
    let reminders =
        (0..8).filter(|number| is_reminded(&format!("never use port {number}, use bun instead")));
    assert_eq!(reminders.count(), 4);
}
