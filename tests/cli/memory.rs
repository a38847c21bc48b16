//! Memories that are attached to code: where they are shown, how they follow moves, and going stale.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::*;

const COOKIE: &str = "src/http/cookie.ts";
const RULE: &str = "Never split a header on commas";

/// Runs `memory add`, and returns the new id.
pub fn add(repo: &Repo, arguments: &[&str]) -> String {
    repo.json(&[&["memory", "add"], arguments].concat())["id"].as_str().unwrap().to_owned()
}

pub fn get(repo: &Repo, id: &str) -> Value {
    repo.json(&["memory", "get", id])
}

/// Runs a `memory` subcommand, and returns the claims that it lists.
pub fn claims(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    column(&repo.json(&[&["memory"], arguments].concat()), "claim")
}

fn replace(repo: &Repo, path: &str, old: &str, new: &str) {
    assert_has(&repo.read(path), &[old]);
    repo.write(path, repo.read(path).replace(old, new));
}

fn rename(repo: &Repo, old: &str, new: &str) {
    repo.write(new, repo.read(old));
    repo.remove(old);
}

/// Returns the path and the freshness of a memory's first anchor, with a space between.
fn anchor_state(repo: &Repo, id: &str) -> String {
    let memory = get(repo, id);
    format!(
        "{} {}",
        memory["anchors"][0]["path"].as_str().unwrap(),
        memory["freshness"].as_str().unwrap()
    )
}

#[test]
fn a_rule_is_shown_with_its_file_follows_it_goes_stale_and_is_confirmed() {
    let repo = Repo::new(SHOP);
    let id = add(
        &repo,
        &[RULE, "--file", &format!("{COOKIE}:parseCookie"), "--text", "no, not on commas"],
    );
    let hit = || repo.json(&["locate", "fix the cookie parser"])[0].take();
    assert_eq!(hit()["file"], json!(COOKIE));
    assert_eq!(hit()["memories"][0]["claim"], json!(RULE));

    repo.git(&["mv", COOKIE, "src/http/jar.ts"]);
    assert_eq!(hit()["file"], json!("src/http/jar.ts"));
    assert_eq!(hit()["memories"][0]["freshness"], json!("current"));
    repo.commit("Rename");
    replace(&repo, "src/http/jar.ts", "lifetime of", "life of");
    replace(
        &repo,
        "src/http/jar.ts",
        "  return header.split(';')",
        "\n\treturn header\n    .split( ';' )",
    );
    repo.ok(&["memory", "check"]);

    replace(&repo, "src/http/jar.ts", "';'", "','");
    assert_eq!(hit()["memories"][0]["freshness"], "changed");
    for command in
        [&["locate", "cookie parser"][..], &["impact"], &["why", "src/http/jar.ts"], &["compact"]]
    {
        assert_has(&repo.ok(command), &[&format!("[stale: its code has changed] {RULE}")]);
    }
    let check = repo.run(&["memory", "check"]);
    assert!(check.status.code() == Some(1) && String::from_utf8_lossy(&check.stdout).contains(&id));

    let confirmed = repo.json(&["memory", "reinforce", &id[..6], "--evidence", "still so"]);
    assert_eq!(confirmed["freshness"], json!("current"));
    assert_eq!(confirmed["confidence"], json!(0.7));
    assert_eq!(column(&confirmed["evidence"], "text"), ["no, not on commas", "still so"]);
    assert_has(&repo.read(&format!(".context/memory/{id}.md")), &["path: src/http/jar.ts"]);
    repo.ok(&["memory", "check"]);
}

#[test]
fn anchors_follow_moves_without_git_and_never_guess() {
    let repo = Repo::plain(SHOP);
    let file = add(&repo, &["A", "--file", COOKIE]);
    let symbol = add(&repo, &["B", "--file", "src/utils/round.ts:round"]);
    let doomed = add(&repo, &["C", "--file", "src/http/server.ts:serve"]);
    let glob = add(&repo, &["D", "--file", "tests/*.test.ts"]);

    rename(&repo, COOKIE, "lib/jar.ts");
    replace(&repo, "lib/jar.ts", "split(';')", "split(/;/)");
    repo.append("src/cart/total.ts", &repo.read("src/utils/round.ts"));
    repo.write("src/utils/round.ts", "export const other = 1\n");
    repo.remove("src/http/server.ts");
    let states = [&file, &symbol, &doomed, &glob].map(|id| anchor_state(&repo, id));
    assert_eq!(
        states,
        [
            "lib/jar.ts current",
            "src/cart/total.ts current",
            "src/http/server.ts missing",
            "tests/*.test.ts current"
        ]
    );

    replace(&repo, "src/cart/total.ts", "function round", "function roundOff");
    repo.ok(&["memory", "reinforce", &symbol, "--file", "src/cart/total.ts:roundOff"]);
    replace(&repo, "src/cart/total.ts", "function roundOff", "function nearest");
    assert_eq!(
        get(&repo, &symbol)["anchors"][0],
        json!({"path": "src/cart/total.ts", "symbol": "nearest", "freshness": "current"})
    );
    repo.remove("tests");
    assert_eq!(anchor_state(&repo, &glob), "tests/*.test.ts missing");
    repo.ok(&["memory", "sweep"]);
    assert_has(&repo.read(&format!(".context/memory/{file}.md")), &["lib/jar.ts"]);
}

#[test]
fn a_folder_follows_by_history_and_impact_shows_the_memories_of_a_deleted_file() {
    let repo = Repo::new(SHOP);
    let folder = add(&repo, &["A", "--file", "src/http/"]);
    add(&repo, &["Keep it", "--file", "src/cart/total.ts"]);
    repo.git(&["mv", "src/http", "src/web"]);
    repo.commit("Move");
    assert_eq!(anchor_state(&repo, &folder), "src/web current");
    repo.remove("src/cart/total.ts");
    assert_eq!(column(&repo.json(&["impact"])["memories"], "freshness"), ["missing"]);
}

#[test]
fn a_memory_leads_locate_to_its_file() {
    let repo = Repo::new(SHOP);
    add(&repo, &["Banker's pennies are settled here", "--file", "src/utils/round.ts"]);
    assert_has(
        &repo.ok(&["locate", "settle pennies"]),
        &["1. src/utils/round.ts", "why: memory: Banker's"],
    );
    for number in 0..4 {
        add(&repo, &[&format!("Rule {number}"), "--file", "*.ts"]);
    }
    let hit = repo.json(&["locate", "settle pennies"])[0].take();
    assert_eq!(hit["memories"][0]["claim"], json!("Banker's pennies are settled here"));
    assert_eq!(hit["moreMemories"], json!(2));
}

#[test]
fn find_filters_and_ranks() {
    let repo = Repo::with_context(SHOP);
    add(&repo, &["Use pnpm to install", "--scope", "Tools,node", "--confidence", "0.9"]);
    add(&repo, &["Installing needs a proxy", "--scope", "tools", "--kind", "gotcha"]);
    add(&repo, &[RULE, "--file", &format!("{COOKIE}:checkExpiry")]);
    repo.ok(&[
        "decision",
        "Sign cookies",
        "--rationale",
        "Tampering",
        "--files",
        "src/http",
        "--tags",
        "node",
    ]);
    assert_eq!(
        claims(&repo, &["find", "install"]),
        ["Use pnpm to install", "Installing needs a proxy"]
    );
    assert_eq!(claims(&repo, &["find", "--scope", "tools,NODE"]), ["Use pnpm to install"]);
    assert_eq!(claims(&repo, &["find", "tampering"]), ["Sign cookies"]);
    assert_eq!(claims(&repo, &["find", "--file", COOKIE]), ["Sign cookies", RULE]);
    assert_eq!(
        claims(&repo, &["find", "--file", &format!("{COOKIE}:parseCookie")]),
        ["Sign cookies"]
    );
    assert_has(&repo.ok(&["memory", "find", "zeppelin"]), &["No match in 4 memories"]);
    assert_eq!(
        column(&repo.json(&["memory", "add", "Use pnpm for installing"])["similar"], "claim"),
        ["Use pnpm to install"]
    );
    assert_eq!(
        files_below(&repo.root.join(".context/memory")).len(),
        4,
        "a decision is stored in decisions.json alone"
    );
}

#[test]
fn superseding_links_and_forgetting_unlinks() {
    let repo = Repo::with_context(SHOP);
    let old = add(&repo, &["Use npm", "--scope", "tools", "--file", "package.json"]);
    let new = repo.json(&["memory", "supersede", &old, "--claim", "Use pnpm"]);
    assert_eq!(new["supersedes"], json!([old]));
    assert_eq!(new["scope"], json!(["tools"]));
    assert_eq!(new["anchors"][0]["path"], json!("package.json"));
    assert_eq!(claims(&repo, &["find", "use"]), vec!["Use pnpm".to_owned()]);
    assert_eq!(claims(&repo, &["list"]).len(), 2);
    assert_has(&repo.error(&["memory", "reinforce", &old]), &["is superseded"]);
    let id = new["id"].as_str().unwrap();
    for _ in 0..5 {
        repo.ok(&["memory", "reinforce", id]);
    }
    repo.ok(&["memory", "forget", &old]);
    assert_eq!(get(&repo, id)["confidence"], json!(0.95));
    assert_eq!(get(&repo, id)["supersedes"], Value::Null);

    let decision = repo.ok(&["decision", "Use REST", "--rationale", "Simple"]);
    assert_has(&repo.error(&["memory", "forget", decision.trim()]), &["decisions.json"]);
    repo.ok(&["memory", "supersede", decision.trim(), "--claim", "Use gRPC", "--text", "Faster"]);
    assert_eq!(
        column(&repo.context("decisions")["decisions"], "status"),
        ["superseded", "accepted"]
    );

    assert_has(&repo.error(&["memory", "clear"]), &["--yes"]);
    assert_has(&succeeded(repo.run_with_stdin(&["memory", "clear"], b"n\n")), &["Deleted 0"]);
    repo.ok(&["memory", "clear", "--yes"]);
    assert_eq!(claims(&repo, &["find"]), ["Use gRPC"]);
}

#[test]
fn why_gathers_records_and_the_commits_of_a_symbol() {
    let repo = Repo::with_context(SHOP);
    replace(&repo, COOKIE, "split(';')", "split('; ')");
    repo.commit("Split on the space too\n\nBrowsers send one.\n\nSigned-off-by: test");
    replace(&repo, COOKIE, "lifetime", "life");
    repo.commit("Shorten a message");
    repo.git(&["mv", COOKIE, "src/http/jar.ts"]);
    repo.commit("Rename");
    repo.write("src/http/jar.ts", "\n\n\n\n\n".to_owned() + &repo.read("src/http/jar.ts"));
    repo.ok(&[
        "decision",
        "Sign cookies",
        "--rationale",
        "Tampering",
        "--files",
        "src/http/jar.ts",
    ]);
    repo.ok(&["annotate", "src/http", "--notes", "No globals"]);
    add(&repo, &["Other", "--file", "src/http/jar.ts:checkExpiry"]);

    assert_has(
        &repo.ok(&["why", "src/http/jar.ts"]),
        &["Tampering", "No globals", "Other", "Shorten a message", "Start"],
    );
    let why = repo.json(&["why", "src/http/jar.ts:parseCookie"]);
    assert_eq!(column(&why["commits"], "subject"), ["Split on the space too", "Start"]);
    assert_eq!(why["commits"][0]["body"], json!("Browsers send one."));
    assert_eq!(why["memories"], json!([]));
    assert_has(&repo.ok(&["why", "src", "--limit", "1"]), &["Other", "and earlier ones"]);
    assert_has(&repo.error(&["why", "src/http/jar.ts:parseCooky"]), &["did you mean parseCookie"]);
}

#[test]
fn prompts_carry_the_teams_strongest_and_nothing_personal() {
    let repo = Repo::with_context(SHOP);
    repo.ok(&["export", "--format", "claude-md"]);
    add(&repo, &["Private taste", "--personal", "--confidence", "0.95", "--file", COOKIE]);
    let strong = add(&repo, &["Strongest rule", "--confidence", "0.9"]);
    let many: Value = (0..80)
        .map(|number| json!({"claim": format!("A rule of middling strength, number {number}")}))
        .collect();
    succeeded(repo.run_with_stdin(&["memory", "import", "-"], many.to_string().as_bytes()));
    assert!(!repo.has_drift(&[]));
    repo.update();
    let block = repo.read("CLAUDE.md");
    let compact = repo.ok(&["compact", "--max-tokens", "300"]);
    assert_has(&block, &["### Memory\n\n- Strongest rule\n", " more: `lodemap memory find"]);
    assert!(compact.contains("[memory] Strongest rule") && compact.len() <= 1200);
    assert_has(&repo.ok(&["locate", "cookie"]), &["Private taste"]);
    repo.ok(&["memory", "graph", "--format", "notes"]);
    repo.commit("All");
    assert!(!repo.git(&["log", "-p"]).contains("Private taste"));

    repo.ok(&["decision", "A", "--rationale", "B"]);
    assert_has(&repo.read("CLAUDE.md"), &["Strongest rule"]);
    repo.ok(&["memory", "forget", &strong]);
    assert!(!repo.read("CLAUDE.md").contains("Strongest rule") && !repo.has_drift(&[]));
}

#[test]
fn branches_merge_and_parallel_writers_lose_nothing() {
    let repo = Repo::with_context(SHOP);
    repo.ok(&["export", "--format", "agents-md"]);
    repo.commit("Block");
    for branch in ["a", "b"] {
        repo.git(&["switch", "-qc", branch, "main"]);
        add(&repo, &["The same claim", "--file", COOKIE]);
        repo.commit("Remember");
    }
    repo.git(&["merge", "-q", "--no-edit", "a"]);
    assert!(!repo.has_drift(&[]));

    let shared = add(&repo, &["Shared"]);
    let start = |arguments: &[&str]| {
        repo.command(arguments).stdout(std::process::Stdio::null()).spawn().unwrap()
    };
    let mut writers = Vec::new();
    for number in 0..24 {
        let text = format!("Writer {number}");
        let place = if number % 2 == 0 { "--team" } else { "--personal" };
        writers.push(start(&["memory", "add", &text, place]));
        writers.push(start(&["memory", "reinforce", &shared, "--evidence", &text]));
    }
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(claims(&repo, &["list"]).len(), 27);
    assert_eq!(items(&get(&repo, &shared)["evidence"]).len(), 25);
}

#[test]
fn an_agent_can_add_reinforce_supersede_and_forget_over_mcp() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(repo.command(&["serve"]));
    let id = client
        .call(
            "remember",
            json!({"claim": RULE, "text": "not commas!", "files": [COOKIE], "place": "personal"}),
        )
        .1["id"]
        .take();
    assert_has(&client.call("why", json!({"path": COOKIE})).0, &[RULE, "not commas!"]);
    assert_eq!(
        client.call("remember", json!({"action": "reinforce", "id": id})).1["confidence"],
        0.7
    );
    let new = client
        .call("remember", json!({"action": "supersede", "id": id, "claim": "Commas are fine"}))
        .1;
    assert_eq!(
        column(&client.call("recall", json!({"query": "comma"})).1["memories"], "place"),
        ["personal"]
    );
    assert_has(
        &client.call("remember", json!({"id": new["id"], "claim": "X"})).0,
        &["Error: ", "`action`"],
    );
    client.call("remember", json!({"action": "forget", "id": new["id"]}));
    assert_eq!(client.call("recall", json!({})).1["matched"], 0);
}

#[test]
fn attributes_count_and_trivial_code_is_not_followed() {
    let rust = "#[cfg(any(\n    unix,\n))]\n#[inline]\npub fn g() {}\n";
    let script = "export class C {\n  @Auth('admin')\n  #m() { return 1 }\n}\n";
    let repo = Repo::plain(&[
        ("a.rs", rust),
        ("a.ts", script),
        ("a.py", "def main():\n    run()\n"),
        ("b.py", "def main():\n    run()\n"),
    ]);
    let ids =
        ["a.rs:g", "a.ts:C.#m", "a.py:main"].map(|anchor| add(&repo, &["X", "--file", anchor]));
    repo.write("a.rs", rust.replace("\n    unix,\n", "unix,"));
    repo.ok(&["memory", "check"]);
    replace(&repo, "a.rs", "unix", "windows");
    replace(&repo, "a.ts", "admin", "any");
    repo.remove("a.py");
    assert_eq!(
        ids.map(|id| anchor_state(&repo, &id)),
        ["a.rs changed", "a.ts changed", "a.py missing"]
    );
}

#[test]
fn a_successor_stays_in_its_place_and_forgetting_it_frees_the_old_memory() {
    let repo = Repo::with_context(SHOP);
    let old = add(&repo, &["Old"]);
    assert_has(
        &repo.error(&["memory", "supersede", &old, "--claim", "Private", "--personal"]),
        &["kept in `team`"],
    );
    let new = repo.json(&["memory", "supersede", &old, "--claim", "New"])["id"].take();
    repo.ok(&["memory", "forget", new.as_str().unwrap()]);
    assert_eq!(repo.json(&["memory", "reinforce", &old])["status"], "active");

    repo.ok(&["decision", "Sign", "--rationale", "Tampering", "--files", COOKIE]);
    repo.git(&["mv", COOKIE, "src/jar.ts"]);
    repo.commit("Move");
    assert_has(&repo.ok(&["why", "src/jar.ts"]), &["Tampering"]);
}

#[test]
fn bad_input_stores_nothing() {
    let repo = Repo::new(&[(
        "a.py",
        "class A:\n    def run(self): pass\nclass B:\n    def run(self): pass\n",
    )]);
    for (arguments, complaint) in [
        (&[" "][..], "empty"),
        (&["X", "--confidence", "1.5"], "from 0 to 1"),
        (&["X", "--file", "b.py"], "did you mean a.py"),
        (&["X", "--file", "../a.py"], "outside the project"),
        (&["X", "--file", "a.py:run"], "A.run, B.run"),
        (&["X", "--file", "{a"], "not a valid glob"),
        (&["X", "--file", "a.py", "--global"], "give a glob"),
        (&["X", "--related", "nothing"], "no memory `nothing`"),
    ] {
        assert_has(&repo.error(&[&["memory", "add"], arguments].concat()), &[complaint]);
    }
    assert!(!repo.root.join(".context").exists());
    add(&repo, &["X", "--file", "a.py:B::run"]);
    repo.ok(&["init"]);
}

#[test]
fn a_refused_change_writes_nothing() {
    let repo = Repo::with_context(SHOP);
    let decision = repo.json(&["decision", "Use cents", "--rationale", "Floats round"]);
    let id = decision["id"].as_str().unwrap();
    for action in ["forget", "promote", "reinforce"] {
        assert_has(&repo.error(&["memory", action, id]), &["decisions.json"]);
    }
    assert!(!repo.outside("home/.lodemap/vault").exists());
    assert!(!repo.root.join(".git/lodemap-id").exists());
    assert!(!repo.root.join(".context/memory").exists());
}

#[test]
fn code_outside_a_sparse_checkout_is_not_stale() {
    let code = "export function chargeCustomer(invoice) { return gateway.debit(invoice.total) }\n";
    let repo =
        Repo::new(&[("pay/charge.ts", code), ("pay/old.ts", "// Refunds\n"), ("web/a.ts", "a\n")]);
    let targets =
        ["pay/charge.ts", "pay/charge.ts:chargeCustomer", "pay", "pay/*.ts", "**/charge.*"];
    let ids = targets.map(|target| add(&repo, &[target, "--personal", "--file", target]));
    let moved = add(&repo, &["Moved", "--personal", "--file", "pay/old.ts"]);
    let anchors = || repo.json(&["memory", "export"])["memories"].clone();
    let stored = |id: &str| {
        items(&anchors()).iter().find(|memory| memory["id"] == id).unwrap()["anchors"].clone()
    };
    let before = ids.each_ref().map(|id| stored(id));
    // The anchors must not move to this copy.
    repo.write("web/copy.ts", code);
    rename(&repo, "pay/old.ts", "pay/new.ts");
    repo.commit("Copy and rename");
    repo.git(&["sparse-checkout", "set", "web"]);

    repo.ok(&["memory", "check"]);
    assert_eq!(anchor_state(&repo, &moved), "pay/new.ts current");
    repo.ok(&["memory", "sweep"]);
    for (id, before) in ids.iter().zip(before) {
        assert_eq!(repo.json(&["memory", "reinforce", id])["freshness"], "current");
        assert_eq!(stored(id), before);
        let successor = repo.json(&["memory", "supersede", id, "--claim", "Newer"]);
        assert_eq!(stored(successor["id"].as_str().unwrap()), before);
    }
    add(&repo, &["Added from afar", "--personal", "--file", "pay/charge.ts"]);
    let gone = add(&repo, &["Gone", "--personal", "--file", "web/a.ts"]);
    repo.remove("web/a.ts");
    assert_eq!(anchor_state(&repo, &gone), "web/a.ts missing");
}
