//! What counts as drift between the context and the code, how it is shown, and validation.

use serde_json::json;

use crate::support::*;

#[test]
fn only_real_changes_are_drift_unless_strict() {
    type Change = fn(&Repo);
    let changes: [(&str, Change, bool); 11] = [
        ("a longer file", |repo| repo.append("src/index.ts", "\n// more\n"), false),
        ("a file that is not code", |repo| repo.write("src/logo.svg", ""), false),
        ("a minor version", |repo| repo.depend_on("express", "^4.19.0"), false),
        (
            "a hand edit",
            |repo| repo.edit("project", |project| project["license"] = json!("Mine")),
            false,
        ),
        ("a major version", |repo| repo.depend_on("express", "^5.0.0"), true),
        (
            "a removed dependency",
            |repo| repo.write("package.json", r#"{"name": "shop", "description": "A shop"}"#),
            true,
        ),
        ("an export", |repo| repo.append("src/index.ts", "export const a = 1\n"), true),
        ("an import", |repo| repo.append("src/index.ts", "import './cart/total'\n"), true),
        ("a deleted test", |repo| repo.remove("tests/server.test.ts"), false),
        ("a deleted file", |repo| repo.remove("src/index.ts"), true),
        ("an inferred fact", |repo| repo.write(".editorconfig", ""), true),
    ];
    for (what, change, is_drift) in changes {
        let repo = Repo::with_context(SHOP);
        change(&repo);
        repo.commit(what);
        assert_eq!(repo.has_drift(&[]), is_drift, "{what}");
        assert!(repo.has_drift(&["--strict"]), "{what}");
        repo.update();
        assert_eq!(
            !repo.git(&["status", "--porcelain", "--ignored", "--", ":!.context/.lock"]).is_empty(),
            is_drift,
            "{what}"
        );
        repo.ok(&["update", "--strict"]);
        assert!(!repo.has_drift(&["--strict"]), "{what}");
    }
}

#[test]
fn drift_is_shown_as_text_json_and_markdown() {
    let repo = Repo::with_context(SHOP);
    repo.edit("stack", |stack| stack["database"] = json!("Ledger"));
    repo.write("src/cart/```tax.ts", "");
    let added = json!({"file": "map.json", "field": "modules.src/cart.files", "type": "modified", "oldValue": [], "newValue": ["src/cart/```tax.ts"], "reason": "files came or went"});
    assert_eq!(repo.json(&["diff"]), json!({"changed": true, "count": 1, "changes": [added]}));
    assert_eq!(repo.json(&["diff", "--all"])["changes"][1]["type"], "preserved");
    assert_has(
        &repo.ok(&["diff", "--all"]),
        &[
            "~ modules.src/cart.files",
            "✓ database",
            "1 change to apply with `lodemap update`. 1 manual edit kept.",
        ],
    );
    assert_has(
        &repo.ok(&["diff", "--format", "markdown"]),
        &["### `map.json`", "````diff\n", "+ src/cart/```tax.ts"],
    );
    assert_eq!(repo.json(&["status"])["current"], false);
}

#[test]
fn a_base_from_another_inference_warns_and_passes() {
    let repo = Repo::with_context(SHOP);
    repo.edit(".lodemap/base", |base| base["inference"] = json!(0));
    repo.write("src/new.ts", "");
    let output = repo.run(&["diff", "--check"]);
    assert!(output.status.success());
    assert_has(&stderr(&output), &["another version"]);
    repo.update();
    repo.write("src/newer.ts", "");
    assert!(repo.has_drift(&[]));
}

#[test]
fn paths_outside_a_sparse_checkout_keep_their_entries() {
    let web = [
        ("web/package.json", r#"{"name": "web", "dependencies": {"vue": "^3.0.0"}}"#),
        ("web/src/main.ts", "import '../../src/http/cookie'\n"),
    ];
    let repo = Repo::with_context(&[SHOP, &web].concat());
    repo.ok(&["annotate", "src/utils", "--notes", "Half up"]);
    repo.commit("Annotate");
    repo.git(&["sparse-checkout", "set", "--cone", "src/http", "src/cart"]);
    assert_has(&repo.error(&["init"]), &["git sparse-checkout add .context"]);
    repo.git(&["sparse-checkout", "add", ".context"]);
    assert_eq!(repo.json(&["diff"])["changes"], json!([]));
    repo.append("src/http/cookie.ts", "export const JAR = 1\n");
    assert_eq!(repo.json(&["diff"])["count"], 1);
    repo.update();
    repo.commit("Add a jar");
    repo.git(&["sparse-checkout", "disable"]);
    assert_eq!(repo.json(&["diff", "--strict"])["changes"], json!([]));
    assert_eq!(at_path(&mut repo.context("map")["modules"], "src/utils")["notes"], "Half up");
}

#[test]
fn another_folder_name_and_line_ends_are_no_drift() {
    let mut repo = Repo::with_context(&[("main.py", "def run(): ...\n")]);
    let moved = repo.outside("renamed");
    std::fs::rename(&repo.root, &moved).unwrap();
    repo.root = moved;
    repo.write("main.py", "def run(): ...\r\n");
    assert!(!repo.has_drift(&["--strict"]));
    assert_eq!(repo.context("project")["name"], "project");
    assert_eq!(repo.json(&["status"])["manualEdits"], 0);
}

#[test]
fn validate_names_file_pointer_and_fix() {
    let repo = Repo::with_context(SHOP);
    assert_has(&repo.ok(&["validate"]), &["✓ map.json"]);
    repo.edit("architecture", |architecture| architecture["type"] = json!("blob"));
    repo.edit("decisions", |decisions| {
        push(
            &mut decisions["decisions"],
            json!({"id": "1", "timestamp": "now", "title": "A", "status": "accepted"}),
        )
    });
    repo.write(".context/stack.json", "{");
    let output = repo.run(&["validate"]);
    assert_eq!(output.status.code(), Some(1));
    let parts = [
        "✗ architecture.json",
        "/type: \"blob\"",
        "fix: use one of monolith",
        "/decisions/0",
        "fix: add \"rationale\"",
        "stack.json is not valid JSON",
    ];
    assert_has(&String::from_utf8(output.stdout).unwrap(), &parts);
}

#[test]
fn without_a_context_the_way_to_one_is_given() {
    let repo = Repo::new(SHOP);
    for command in ["update", "diff", "validate", "history", "export", "watch"] {
        assert_has(&repo.error(&[command]), &["lodemap init"]);
    }
    assert_has(&repo.ok(&["status"]), &["No context"]);
    assert!(!repo.root.join(".context").exists());
}
