//! What people wrote follows the code that it is about.

use serde_json::json;

use super::*;

fn with_records(repo: Repo) -> Repo {
    repo.write("db/schema.sql", "create table carts (id int);\n");
    repo.ok(&[
        "decision",
        "Use cents",
        "--rationale",
        "Floats drift",
        "--files",
        "src/cart/**/*.ts",
    ]);
    repo.ok(&["decision", "One schema", "--rationale", "Simple", "--files", "db/schema.sql"]);
    repo.ok(&["annotate", "src/cart", "--notes", "Totals"]);
    repo.edit("constraints", |rules| {
        push(&mut rules["mustNotUse"], json!("Floats in src/cart/total.ts."))
    });
    repo.ok(&["memory", "add", "Round last", "--file", "src/cart/total.ts:total"]);
    repo.ok(&["memory", "add", "Ask finance first", "--file", "src/cart"]);
    repo.ok(&["memory", "add", "No dates here", "--file", "src/cart/*.ts"]);
    with_block(repo)
}

#[test]
fn everything_follows_a_rename_whether_committed_staged_or_neither() {
    for (is_lean, stage) in [
        (false, "committed"),
        (false, "staged"),
        (true, "committed"),
        (true, "staged"),
        (true, "moved"),
    ] {
        let repo = with_records(if is_lean { lean_shop() } else { Repo::with_context(SHOP) });
        for (old, new) in [("src/cart", "src/basket"), ("db/schema.sql", "db/tables.sql")] {
            std::fs::rename(repo.root.join(old), repo.root.join(new)).unwrap();
        }
        match stage {
            "committed" => repo.commit("Rename"),
            "staged" => drop(repo.git(&["add", "-A"])),
            _ => {}
        }
        let why = repo.ok(&["why", "src/basket/total.ts"]);
        assert_has(
            &why,
            &["Use cents", "Floats in", "Totals", "Round last", "Ask finance", "No dates"],
        );
        assert!(!why.contains("stale"), "{why}");

        repo.ok(if stage == "staged" { &["update", "--staged"] } else { &["update"] });
        let stored = ["AGENTS.md", ".context/decisions.json", ".context/map.json"]
            .map(|path| repo.read(path));
        assert!(!stored.concat().contains("src/cart"), "{stage}: {stored:#?}");
        assert_has(
            &stored.concat(),
            &["src/basket/**/*.ts", "db/tables.sql", "Floats in src/basket/total.ts."],
        );
        assert!(!repo.has_drift(&[]));
    }
}

#[test]
fn a_rule_about_a_path_that_was_already_gone_keeps_its_words() {
    let repo = Repo::with_context(SHOP);
    repo.git(&["mv", "src/cart", "src/basket"]);
    repo.update();
    repo.commit("Rename");
    repo.edit("constraints", |rules| {
        push(&mut rules["mustNotUse"], json!("Imports from src/cart/"))
    });
    assert!(!repo.has_drift(&[]));
    repo.commit("Add a rule");
    assert!(!repo.has_drift(&[]));
}

#[test]
fn a_renamed_symbol_is_stale_only_for_a_claim_that_uses_its_old_name() {
    let repo = Repo::with_context(SHOP);
    for claim in ["Never split on commas", "Call parseCookie only once"] {
        repo.ok(&["memory", "add", claim, "--file", "src/http/cookie.ts:parseCookie"]);
    }
    let repo = with_block(repo);
    repo.write(
        "src/http/cookie.ts",
        repo.read("src/http/cookie.ts").replace("parseCookie", "readCookie"),
    );
    let listed = repo.ok(&["memory", "list"]);
    assert_has(&listed, &["  Never split", "changed] Call parseCookie"]);
    repo.update();
    assert_has(
        &repo.read("AGENTS.md"),
        &["- Never split on commas (src/http/cookie.ts:readCookie)"],
    );
}
