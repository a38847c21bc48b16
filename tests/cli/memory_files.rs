//! Memories as files: edited by hand, aged, exported and imported.

use serde_json::json;

use crate::memory::{add, claims, get};
use crate::support::*;

const BY_HAND: &str = "---\n# Mine\nKind: Gotcha\nowner: 'me'   # too\nscope: Cart, tax\nanchors:\n  - src/cart/total.ts:total\n---\nPrices are\ncafé cents.\n\nAsk first.\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_keeps_what_a_person_wrote() {
    let repo = Repo::new(SHOP);
    let windows = format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = json!({
        "id": "mine", "claim": "Prices are café cents.", "kind": "gotcha", "confidence": 0.6, "status": "active",
        "freshness": "current", "place": "team", "scope": ["cart", "tax"], "notes": "Ask first.",
        "anchors": [{"path": "src/cart/total.ts", "symbol": "total", "freshness": "current"}],
    });
    for saved in [
        BY_HAND.into(),
        BY_HAND.replace("\n  -", "\n\t-").trim_end().into(),
        utf16,
        windows.into_bytes(),
    ] {
        repo.write(".context/memory/mine.md", saved);
        assert_eq!(get(&repo, "mine"), expected);
    }
    repo.ok(&["memory", "reinforce", "mine"]);
    let after = repo.read(".context/memory/mine.md");
    assert_has(
        &after,
        &[
            "\u{feff}---\r\n# Mine\r\n",
            "owner: 'me'   # too\r\n",
            "---\r\nPrices are\r\ncafé cents.\r\n\r\nAsk first.\r\n",
            "hash: ",
        ],
    );
    assert_eq!(after.to_lowercase().matches("gotcha").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_broken_file_is_named_and_kept_and_the_rest_load() {
    let repo = Repo::with_context(SHOP);
    add(&repo, &["Sound"]);
    for (text, complaint) in [
        ("No front matter", "no front matter"),
        ("---\nkind: rule\nscope: [a\n---\nX", "not valid YAML"),
        ("---\nkind: law\n---\nX", "not one of rule"),
        ("---\nconfidence: 7\n---\nX", "from 0 to 1"),
        ("---\nversion: 2\n---\nX", "newer lodemap"),
        ("---\nanchors: [../x]\n---\nX", "outside the project"),
        ("---\n<<<<<<< a\nkind: rule\n=======\nkind: fact\n>>>>>>> b\n---\nX", "merge conflicts"),
    ] {
        repo.write(".context/memory/broken.md", text);
        let output = repo.run(&["memory", "list"]);
        assert_has(&stderr(&output), &["broken.md", complaint]);
        assert_has(&succeeded(output), &["Sound"]);
        repo.ok(&["memory", "sweep"]);
        assert_eq!(repo.read(".context/memory/broken.md"), text);
    }
    assert_eq!(repo.run(&["validate"]).status.code(), Some(1));
    repo.ok(&["memory", "clear", "--yes"]);
    assert_eq!(files_below(&repo.root.join(".context/memory")).len(), 1);

    repo.write("../secret.md", "---\n---\nOutside");
    std::os::unix::fs::symlink(
        repo.outside("secret.md"),
        repo.root.join(".context/memory/link.md"),
    )
    .unwrap();
    assert!(claims(&repo, &["list"]).is_empty());
}

#[test]
fn what_is_written_fits_the_schema() {
    let repo = Repo::new(SHOP);
    let id = add(
        &repo,
        &[
            "# no: 1",
            "--file",
            "src/cart/total.ts:total",
            "--scope",
            "1,no",
            "--text",
            "a\n---\nb",
            "--subject",
            "s",
        ],
    );
    repo.ok(&["memory", "supersede", &id, "--claim", "B"]);
    let schema = parse(include_str!("../../schemas/memory.schema.json"));
    for path in files_below(&repo.root.join(".context/memory")) {
        let text = std::fs::read_to_string(path).unwrap();
        let front: serde_json::Value =
            serde_saphyr::from_str(text.split("---\n").nth(1).unwrap()).unwrap();
        jsonschema::validate(&schema, &front).unwrap();
        assert!(
            front.as_object().unwrap().keys().all(|key| schema["properties"].get(key).is_some())
        );
    }
    assert_eq!(get(&repo, &id)["claim"], "# no: 1");
    for key in ["kind", "status"] {
        assert_has(
            &repo.error(&["memory", "list", &format!("--{key}=x")]),
            &[&format!("{}]", strings(&schema["properties"][key]["enum"]).join(", "))],
        );
    }
}

#[test]
fn a_sweep_decays_by_elapsed_time() {
    let repo = Repo::new(SHOP);
    for (id, days) in [("recent", 89), ("older", 200), ("ancient", 4000)] {
        let then = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() - days * 86_400)
            .unwrap();
        repo.write(
            &format!(".context/memory/{id}.md"),
            format!("---\ncreatedAt: {then}\n---\n{id}\n"),
        );
    }
    assert_eq!(claims(&repo, &["sweep", "--dry-run"]), claims(&repo, &["sweep"]));
    repo.commit("Swept");
    assert!(claims(&repo, &["sweep"]).is_empty() && repo.git(&["status", "--short"]).is_empty());
    let standing = |id: &str| {
        format!("{} {}", get(&repo, id)["confidence"], get(&repo, id)["status"].as_str().unwrap())
    };
    assert_eq!(
        ["recent", "older", "ancient"].map(standing),
        ["0.6 active", "0.5 active", "0.25 dormant"]
    );
    repo.ok(&["memory", "reinforce", "ancient"]);
    repo.ok(&["memory", "sweep"]);
    assert_eq!(standing("ancient"), "0.35 active");
}

#[test]
fn secrets_reach_no_file() {
    let repo = Repo::with_context(SHOP);
    let secret = format!("ghp_{}", "Zq8xW3nB7vK2mP9rT4yL6cD1fG5hJ0sA");
    let id = add(
        &repo,
        &[
            &format!("Use {secret}"),
            "--text",
            &secret,
            "--scope",
            &secret,
            "--subject",
            &secret,
            "--personal",
        ],
    );
    repo.ok(&["memory", "reinforce", &id, "--evidence", &secret]);
    repo.ok(&["memory", "supersede", &id, "--claim", &secret]);
    repo.ok(&["decision", "Keys", "--rationale", &secret]);
    succeeded(repo.run_with_stdin(
        &["memory", "import", "-"],
        json!([{"claim": secret, "other": [secret]}]).to_string().as_bytes(),
    ));
    assert_eq!(get(&repo, &id)["claim"], "Use [REDACTED]");
    for path in files_below(&repo.outside("")) {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&path).unwrap())
                .to_lowercase()
                .contains(&secret.to_lowercase()),
            "{path:?}"
        );
    }
}

#[test]
fn an_export_imports_whole_and_once() {
    let repo = Repo::new(SHOP);
    let other = Repo::new(SHOP);
    repo.write(".context/memory/mine.md", BY_HAND);
    add(
        &repo,
        &["Private", "--personal", "--file", "src/cart/total.ts:total", "--text", "said so"],
    );
    other.write("../export.json", repo.ok(&["memory", "export"]));
    assert_eq!(other.json(&["memory", "import", "../export.json"])["added"], 2);
    assert_eq!(other.json(&["memory", "import", "../export.json"])["known"], 2);
    assert_eq!(other.json(&["memory", "export"]), repo.json(&["memory", "export"]));
    assert_has(&other.read(".context/memory/mine.md"), &["owner: me"]);

    let odd = json!([{"id": "../../escape", "claim": "Kept"}, {"claim": "X", "kind": "law"}, 7])
        .to_string();
    assert_has(
        &succeeded(other.run_with_stdin(&["memory", "import", "-"], odd.as_bytes())),
        &["Added 1 memory", "2 skipped"],
    );
    assert_eq!(files_below(&other.root.join(".context")).len(), 3, "two memories and .gitignore");
}

#[test]
fn an_imprint_vault_is_imported() {
    let repo = Repo::new(SHOP);
    let shard = "\u{feff}<!-- 2 rules -->\n---\nid: r-002\nclaim: Use pnpm\nscope: [node]\nconfidence: 0.85\nstatus: active\n\
        created_at: 2026-01-02T03:04:05Z\nsupersedes: [r-001]\nevidence_log:\n  - at: 2026-01-02T03:04:05Z\n    kind: original\n    text: pnpm!\n---\n\
        Body\n\n---\n\nMore\n<!-- imprint:see-also -->\n[r-001](x)\n---\nid: r-003\nclaim: [\n---\n";
    repo.write("../imprint/rules-1.md", shard.replace('\n', "\r\n"));
    repo.write(
        "../imprint/archive/rules-1.md",
        "---\nid: r-001\nclaim: Use npm\nstatus: superseded\n---\n",
    );
    assert_has(&stderr(&repo.run(&["memory", "import", "../imprint"])), &["rules-1.md:22"]);
    let new = get(&repo, "r-002");
    let old = get(&repo, "r-001");
    assert_eq!(new["supersedes"], json!([old["id"]]));
    assert_eq!(old["supersededBy"], new["id"]);
    assert_eq!(new["notes"], json!("Body\n\n---\n\nMore"));
    assert_eq!(new["evidence"][0]["text"], json!("pnpm!"));
    assert_eq!(new["confidence"], json!(0.85));
    assert_eq!(repo.json(&["memory", "import", "../imprint"])["added"], 0);
}

#[test]
fn graphs_keep_text_as_text_and_replace_only_their_own_pages() {
    let repo = Repo::new(SHOP);
    let old = add(&repo, &["\"] --> <b>[x](y)", "--file", "src/cart"]);
    let new = repo.json(&["memory", "supersede", &old, "--claim", "New"])["id"].take();
    assert_has(
        &repo.ok(&["memory", "graph"]),
        &["m0 -->|supersedes| m1", "#34;#93; --#62; #60;b", "([\"src/cart\"])"],
    );

    let notes = ["memory", "graph", "--format", "notes", "--out", "../notes"];
    repo.write("../notes/mine.md", "Mine");
    repo.ok(&notes);
    assert_has(
        &repo.read(&format!("../notes/memory-{old}.md")),
        &["\\<b\\>\\[x\\]", &format!("superseded by: [New](memory-{}.md)", new.as_str().unwrap())],
    );
    assert!(repo.outside("notes/index.md").metadata().unwrap().permissions().readonly());
    repo.ok(&["memory", "forget", &old]);
    repo.ok(&notes);
    assert!(
        !repo.outside(&format!("notes/memory-{old}.md")).exists()
            && repo.read("../notes/mine.md") == "Mine"
    );
    std::fs::rename(repo.outside("notes/index.md"), repo.outside("old-index.md")).unwrap();
    repo.write("../notes/index.md", "Mine");
    assert_has(&repo.error(&notes), &["not a generated page"]);
}
