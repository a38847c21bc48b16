//! Tests of catching up on, listing and searching sessions, and of their links to code.

use super::*;
use crate::mcp::Client;

#[test]
fn snap_covers_subfolders_and_worktrees_by_last_message_within_its_budget() {
    let repo = Repo::new(SHOP);
    repo.git(&["worktree", "add", "-q", "../second"]);
    repo.claude(
        ONE,
        "src",
        3,
        &[user("Newest"), reply(&format!("Long é\n```\n{}```", "code\n".repeat(900)))],
    );
    repo.claude(
        TWO,
        "../second",
        2,
        &[
            user("Dropped"),
            user("Z"),
            reply("B"),
            call("t", "Read", json!({})),
            result("t", &"x".repeat(99_000), false),
            user("C"),
            reply("D"),
        ],
    );
    repo.claude("stranger", "../project-other", 4, &[user("Elsewhere")]);
    let snap = repo.json(&["snap"]);
    assert_eq!(column(&snap["sessions"], "id"), [ONE, TWO]);
    assert_has(
        snap["text"].as_str().unwrap(),
        &["user: Newest\nagent: Long é [+", "\nuser: Z\nagent: B\nuser: C\nagent: D\n"],
    );
    for budget in [1, 90, 200, 900] {
        assert!(repo.ok(&["snap", "--bytes", &budget.to_string()]).len() <= budget);
    }
    let own =
        succeeded(repo.command(&["snap"]).env("CLAUDE_CODE_SESSION_ID", ONE).output().unwrap());
    assert!(
        !own.contains("Newest")
            && !repo.outside("home/.lodemap").exists()
            && !repo.outside("cache").exists()
    );
}

#[test]
fn whisper_adds_siblings_with_a_rare_token_and_linked_projects() {
    let repo = Repo::plain(&[("acme-zephyr-app/a.py", ""), ("../far/a.py", "")]);
    for number in 0..6 {
        repo.folder(&format!("acme-thing{number}"));
    }
    for folder in ["acme-zephyr-app", "zephyr_api", "acme-thing0", "other-app", "../far"] {
        repo.claude(folder.trim_start_matches("../"), folder, 1, &[user("Mend it")]);
    }
    let run = |arguments: &[&str]| repo.json(&[arguments, &["--root", "acme-zephyr-app"]].concat());
    repo.ok(&["init", "acme-zephyr-app"]);
    for folder in ["acme-zephyr-app", "../far"] {
        repo.ok(&["workspace", "add", folder]);
    }
    run(&["workspace", "link", "acme-zephyr-app", "consumes", "far"]);
    assert_eq!(
        column(&run(&["whisper"])["sessions"], "id"),
        ["acme-zephyr-app", "far", "zephyr_api"]
    );
    assert_eq!(column(&run(&["whisper", "--cwd-only"])["sessions"], "id"), ["acme-zephyr-app"]);
}

#[test]
fn a_fork_counts_once_and_a_subagent_counts_for_its_parent() {
    let repo = Repo::new(SHOP);
    let meta = with(user("Caveat"), json!({"isMeta": true, "uuid": "shared"}));
    let file = repo.claude(
        TWO,
        ".",
        1,
        &[meta.clone(), user("Inflate the zeppelin with helium"), reply("Done")],
    );
    repo.write(&file.replace(TWO, ONE), repo.read(&file));
    repo.claude(TWO, ".", 2, &[user("Now paint it blue please")]);
    repo.claude(ONE, ".", 5, &[user("Fork it")]);
    repo.claude("unrelated", ".", 1, &[meta, user("Other")]);
    let side = |record| with(record, json!({"isSidechain": true, "sessionId": TWO}));
    let edit = call("e", "Edit", json!({"file_path": repo.folder("src") + "/index.ts"}));
    repo.claude(
        &format!("{TWO}/subagents/agent-a1"),
        ".",
        3,
        &[user("Find the gondola"), edit].map(side),
    );

    assert_eq!(
        (repo.search(&["zeppelin"]), repo.turns(ONE)),
        (vec![TWO.to_owned()], vec!["prompt: Fork it".to_owned()])
    );
    assert_eq!(repo.listed(&[]), [ONE, TWO, "unrelated"]);
    assert_eq!(repo.ok(&["snap"]).matches("user: Inflate").count(), 1);
    let hit = repo.json(&["search", "gondola"])[0].take();
    assert_eq!((&hit["id"], &hit["session"]), (&json!(TWO), &json!("agent-a1")));
    assert_eq!(
        column(&repo.json(&["why", "src/index.ts"])["sessions"], "prompt"),
        ["Now paint it blue please"]
    );
    repo.ok(&["sessions", "forget", TWO]);
    assert_eq!(
        (repo.search(&["zeppelin"]), repo.search(&["gondola"]).len()),
        (vec![ONE.to_owned()], 0)
    );
}

#[test]
fn search_ranks_every_kind_of_text_and_takes_any_query() {
    let repo = Repo::with_context(SHOP);
    repo.claude(
        "apart",
        ".",
        9,
        &[user("The cache is slow"), reply("Hm"), user("Fix the invalidation of tickets")],
    );
    repo.claude(
        "together",
        ".",
        1,
        &[user("Hello"), reply("Cache  invalidation is what broke it; to be or not to be")],
    );
    repo.claude("elsewhere", "../other", 1, &[user("cache invalidation")]);
    assert_eq!(repo.search(&["invalidating caches"]), ["together", "apart"]);
    assert_eq!(
        (
            repo.search(&["\"cache invalidation\""]),
            repo.search(&["\"cache invalidation\"", "--all"]).len()
        ),
        (vec!["together".to_owned()], 2)
    );
    assert_eq!(
        (
            repo.search(&["\"not to be\""]).len(),
            repo.search(&["\"caches invalidation\""]).len(),
            repo.search(&["\"is slow\" \"of tickets\""]).len()
        ),
        (1, 0, 1)
    );
    let hit = repo.json(&["search", "broke"])[0].take();
    assert_eq!(
        (&hit["type"], &hit["turns"], &hit["project"]),
        (&json!("session"), &json!([1]), &json!(repo.folder(".")))
    );

    repo.ok(&["memory", "add", "Never cache a cookie"]);
    repo.ok(&["decision", "No Redis", "--rationale", "A cookie is enough"]);
    repo.ok(&["highlight", "add", "--session", "apart", "slow", "--comment", "the cookie cache"]);
    let kinds = |flags: &[&str]| {
        column(&repo.json(&[&["search", "cookie"], flags].concat()), "type")
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (kinds(&[]), kinds(&["--type", "decisions"])),
        (
            ["decision", "highlight", "memory"].map(String::from).to_vec(),
            vec!["decision".to_owned()]
        )
    );
    assert_eq!(
        (repo.search(&["zeppelin", "--source"]), repo.search(&["zeppelin"]).len()),
        (vec!["README.md".to_owned()], 0)
    );
    for query in [
        "\"",
        "\"\"",
        "a AND (b* OR \"c",
        "\\ [ ^$",
        "\"(?P<\"",
        "🐛",
        &"word ".repeat(6000),
        &format!("\"{}\"", "x ".repeat(6000)),
    ] {
        assert!(repo.json(&["search", query, "--source"]).is_array());
    }
}

#[test]
fn sessions_are_filtered_and_tied_to_files_through_renames() {
    let repo = Repo::new(SHOP);
    let edit = |id: &str, path: &str| {
        call(id, "Edit", json!({"file_path": format!("{}/{path}", repo.folder("."))}))
    };
    repo.claude(
        ONE,
        ".",
        1,
        &[
            user("Split cookies on semicolons"),
            reply("Shall I?"),
            user("yes"),
            edit("a", "src/http/cookie.ts"),
            user("Later"),
        ],
    );
    repo.claude(
        TWO,
        ".",
        9,
        &[user("Fail"), edit("b", "src/http/cookie.ts"), result("b", "no match", true)],
    );
    repo.git(&["mv", "src/http/cookie.ts", "src/http/jar.ts"]);
    repo.commit("Rename");
    assert_has(
        &repo.ok(&["why", "src/http/jar.ts"]),
        &[ONE, "turn 0: Split cookies on semicolons … yes"],
    );
    for (flags, expected) in [
        (["--file", "src/http/jar.ts"], ONE),
        (["--file", "src"], ONE),
        (["--min-turns", "3"], ONE),
        (["--since", "2026-01-05"], TWO),
    ] {
        assert_eq!(repo.listed(&flags), [expected]);
    }
    assert!(
        repo.listed(&["--agent", "codex"]).is_empty()
            && repo.listed(&["--since", "2h30m"]).is_empty()
    );
}

#[test]
fn exports_keep_text_as_text() {
    let repo = Repo::plain(&[]);
    let thinking = json!({"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Pondering"}]}});
    let attack = "<script>a()</script>\n\n[b](javascript:b()) ![c](https://example.com/c.png) <img src=x>\n\n| d |\n|---|\n| e |";
    repo.claude(
        ONE,
        ".",
        1,
        &[user(attack), thinking, call("t", "Bash", json!({"command": "```<b>"}))],
    );
    repo.ok(&["sessions", "export", ONE, "--out", "../page.html"]);
    let page = repo.read("../page.html");
    assert_has(
        &page,
        &["default-src 'none'", "&lt;script&gt;", "<td>e</td>", "Pondering", "&lt;b&gt;"],
    );
    assert!(!["<script", "<img", "href=\"javascript"].iter().any(|part| page.contains(part)));
    assert_has(&repo.error(&["sessions", "export", ONE, "--out", "../page.html"]), &["exists"]);
    assert_has(&repo.ok(&["sessions", "export", ONE]), &["````\nBash: ```<b>\n````"]);
    let slim =
        repo.ok(&["sessions", "export", ONE, "--format", "jsonl", "--no-tools", "--no-thinking"]);
    assert_eq!(
        slim.lines().map(|line| parse(line)["text"].take()).collect::<Vec<_>>(),
        [Value::Null, json!(attack)]
    );
}

#[test]
fn an_agent_recalls_lists_and_reads_in_pages() {
    let repo = Repo::new(SHOP);
    let long = reply(&format!("Look:\n```\n{}```", "code\n".repeat(2000)));
    repo.claude(
        ONE,
        ".",
        1,
        &[
            vec![user("zeppelin"), long],
            (0..40).map(|number| user(format!("Turn {number}"))).collect(),
        ]
        .concat(),
    );
    repo.ok(&["highlight", "add", "Turn 7", "--kind", "todo"]);
    let mut client = Client::start(repo.command(&["serve"]));
    assert_eq!(client.call("recall", json!({"query": "zeppelin"})).1["sessions"][0]["id"], ONE);
    assert_eq!(client.call("sessions", json!({})).1["sessions"][0]["promptCount"], 41);
    assert_has(&client.call("sessions", json!({"action": "snap"})).0, &["Turn 39"]);
    let (text, page) = client.call("sessions", json!({"id": "1111", "limit": 99}));
    assert!(page["next"] == 30 && text.contains("Look: [+") && !text.contains("```"));
    assert_eq!(
        items(&client.call("sessions", json!({"id": "current", "from": 30})).1["turns"]).len(),
        12
    );
    assert_has(
        &client.call("highlights", json!({"kind": "todo", "session": "current"})).0,
        &["Turn 7"],
    );
}
