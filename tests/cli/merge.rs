//! Updating the context without losing manual edits, and undoing an update.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn edits_of_every_kind_outlive_a_clone_and_new_facts() {
    let origin = Repo::with_context(SHOP);
    origin.edit("project", |project| {
        project["description"] = json!("Sells teapots");
        project["oncall"] = json!({"team": "pay"});
    });
    origin.edit("stack", |stack| {
        stack["frameworks"] = json!(["Homegrown"]);
        stack.as_object_mut().unwrap().shift_remove("framework");
    });
    origin.edit("architecture", |architecture| {
        at_path(&mut architecture["directories"], "src/utils")["purpose"] = json!("Money")
    });
    origin.edit("map", |map| {
        let module = at_path(&mut map["modules"], "src/utils");
        module.as_object_mut().unwrap().shift_remove("purpose");
        module["owner"] = json!("pay");
        module["files"][0]["role"] = json!("the only rounding");
        map["stats"]["reviewed"] = json!(true);
    });
    assert!(!origin.has_drift(&[]));
    origin.commit("Correct the context");

    let repo = origin.cloned(&[]);
    repo.depend_on("vue", "^3.0.0");
    repo.append("src/utils/round.ts", "export const CENT = 1\n");
    assert_has(&repo.update(), &["dependencies.vue", "+ CENT"]);
    let project = repo.context("project");
    let stack = repo.context("stack");
    let mut map = repo.context("map");
    assert_eq!(project["description"], "Sells teapots");
    assert_eq!(project["oncall"]["team"], "pay");
    assert_eq!(stack["frameworks"], json!(["Homegrown", "Vue"]));
    assert_eq!(stack.get("framework"), None);
    assert_eq!(
        at_path(&mut repo.context("architecture")["directories"], "src/utils")["purpose"],
        "Money"
    );
    assert_eq!(map["stats"]["reviewed"], true);
    let module = at_path(&mut map["modules"], "src/utils");
    assert_eq!(module.get("purpose"), None);
    assert_eq!(module["owner"], "pay");
    assert_eq!(module["files"][0]["role"], "the only rounding");
    assert_eq!(module["files"][0]["exports"], json!(["round", "CENT"]));
}

#[test]
fn an_edit_stays_after_the_inference_has_agreed_with_it() {
    let repo = Repo::with_context(SHOP);
    repo.edit("stack", |stack| push(&mut stack["frameworks"], json!("Vue")));
    let manifest = repo.read("package.json");
    repo.depend_on("vue", "^3.0.0");
    repo.update();
    repo.write("package.json", manifest);
    repo.update();
    assert_eq!(repo.context("stack")["frameworks"], json!(["Express", "Vue"]));
}

#[test]
fn scanner_facts_are_never_manual() {
    let repo = Repo::with_context(SHOP);
    let original = repo.read(".context/map.json");
    repo.edit("map", |map| {
        at_path(&mut map["modules"], "src/cart")["files"][0]["exports"] = json!(["invented"]);
        map["modules"].as_array_mut().unwrap().retain(|module| module["path"] != "src/utils");
    });
    assert!(repo.has_drift(&[]));
    repo.update();
    assert_eq!(repo.read(".context/map.json"), original);
}

#[test]
fn a_file_is_written_back_as_it_was_saved() {
    let tabs = |text: &str| text.replace("  ", "\t") + "\n";
    let saved: [fn(String) -> Vec<u8>; 2] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in saved {
        let clean = Repo::with_context(SHOP);
        let repo = Repo::with_context(SHOP);
        for name in ["stack.json", "map.json", ".lodemap/base.json"] {
            repo.write(
                &format!(".context/{name}"),
                save(tabs(&repo.read(&format!(".context/{name}")))),
            );
        }
        assert!(!repo.has_drift(&["--strict"]));
        for project in [&clean, &repo] {
            project.depend_on("café", "^1.0.0");
            project.write("src/new.ts", "");
            project.update();
        }
        for name in [".context/stack.json", ".context/map.json"] {
            assert_eq!(
                std::fs::read(repo.root.join(name)).unwrap(),
                save(tabs(&clean.read(name))),
                "{name}"
            );
        }
    }
}

#[test]
fn notes_follow_a_renamed_module_and_wait_for_a_deleted_one() {
    let repo = Repo::with_context(SHOP);
    let notes = |path: &str| at_path(&mut repo.context("map")["modules"], path)["notes"].clone();
    repo.ok(&["annotate", "src/cart", "--notes", "Prices are cents"]);
    repo.edit("architecture", |architecture| {
        at_path(&mut architecture["directories"], "src/cart")["purpose"] = json!("Sums")
    });
    repo.git(&["mv", "src/cart", "src/trolley"]);
    assert_has(&repo.update(), &["src/cart is now src/trolley"]);
    assert_eq!(notes("src/trolley"), "Prices are cents");
    assert_eq!(
        at_path(&mut repo.context("architecture")["directories"], "src/trolley")["purpose"],
        "Sums"
    );

    let source = repo.read("src/trolley/total.ts");
    repo.remove("src/trolley");
    repo.write("src/unrelated/total.ts", "export const other = 1, more = 2\n");
    assert_has(&repo.update(), &["src/trolley is gone"]);
    assert_eq!(
        repo.context("map")["retired"],
        json!([{"path": "src/trolley", "notes": "Prices are cents"}])
    );
    assert_eq!(notes("src/unrelated"), Value::Null);
    repo.ok(&["validate"]);

    repo.write("src/trolley/total.ts", source);
    repo.update();
    assert_eq!(repo.context("map").get("retired"), None);
    assert_eq!(notes("src/trolley"), "Prices are cents");
}

#[test]
fn force_keeps_only_decisions_notes_and_the_changelog() {
    let repo = Repo::with_context(SHOP);
    let before = repo.context("project");
    repo.edit("project", |project| project["description"] = json!("Mine"));
    repo.ok(&["annotate", "src/utils", "--purpose", "Money", "--notes", "Half up"]);
    repo.ok(&["decision", "Use cents", "--rationale", "Floats drift"]);
    repo.append(".context/changelog.md", "- mine\n");
    assert_has(&repo.error(&["init"]), &["already exists", "lodemap update"]);
    repo.ok(&["update", "--force"]);
    let project = repo.context("project");
    let mut map = repo.context("map");
    assert_eq!(project["description"], before["description"]);
    assert_eq!(project["createdAt"], before["createdAt"]);
    let module = at_path(&mut map["modules"], "src/utils");
    assert_eq!(module["purpose"], "Utility functions");
    assert_eq!(module["notes"], "Half up");
    assert_eq!(items(&repo.context("decisions")["decisions"]).len(), 1);
    assert!(repo.read(".context/changelog.md").ends_with("- mine\n"));
    repo.ok(&["history", "restore"]);
    assert_eq!(repo.context("project")["description"], "Mine");
}

#[test]
fn a_dry_run_writes_nothing_and_silent_says_nothing() {
    let repo = Repo::with_context(SHOP);
    repo.depend_on("vue", "^3.0.0");
    assert_has(&repo.ok(&["update", "--dry-run"]), &["Would write", "stack.json"]);
    assert_eq!(
        repo.git(&["status", "--porcelain", "--ignored", ".context", ":!.context/.lock"]),
        ""
    );
    assert_eq!(repo.ok(&["update", "--silent"]), "");
    assert!(!repo.has_drift(&[]));
    assert!(
        !repo.git(&["status", "--porcelain", "-uall"]).contains("history"),
        "backups stay out of git"
    );
}

#[test]
fn restoring_undoes_one_update_and_keeps_what_came_after() {
    let repo = Repo::with_context(SHOP);
    repo.depend_on("vue", "^3.0.0");
    repo.update();
    repo.edit("stack", |stack| stack["database"] = json!("Ledger"));
    repo.write("src/new.ts", "");
    repo.update();
    let history = repo.json(&["history"]);
    assert_eq!(
        history[1]["changes"][1],
        json!({"file": "stack.json", "fields": ["dependencies", "framework", "frameworks"]}),
        "{history}"
    );
    repo.ok(&["history", "restore", history[1]["timestamp"].as_str().unwrap()]);
    let stack = repo.context("stack");
    assert_eq!(stack["frameworks"], json!(["Express"]));
    assert_eq!(stack["database"], "Ledger");
    assert!(repo.read(".context/map.json").contains("src/new.ts"));
    assert_has(&repo.error(&["history", "restore", "2001-01-01"]), &["no backup named"]);
}

#[test]
fn the_ten_latest_backups_are_kept() {
    let repo = Repo::with_context(SHOP);
    for n in 0..12 {
        repo.ok(&["annotate", "src/cart", "--notes", &format!("Note {n}")]);
    }
    assert_eq!(items(&repo.json(&["history", "--limit", "50"])).len(), 10);
    repo.ok(&["history", "restore"]);
    assert_eq!(at_path(&mut repo.context("map")["modules"], "src/cart")["notes"], "Note 10");
}

#[test]
fn a_file_that_cannot_be_read_whole_stops_everything() {
    let cases = [
        ("{\n  \"mustUse\": [\"Mine\"\n", "line 3"),
        ("{\"a\": 1,\n\"a\": 2}", "stands twice at line 2"),
        ("{\"version\": \"2.0.0\"}", "newer"),
    ];
    for (text, complaint) in cases {
        let repo = Repo::with_context(SHOP);
        repo.write(".context/constraints.json", text);
        repo.depend_on("vue", "^3.0.0");
        for command in [&["update"][..], &["update", "--force"], &["init", "--force"], &["diff"]] {
            assert_has(&repo.error(command), &["constraints.json", complaint]);
        }
        assert_eq!(
            repo.git(&["status", "--porcelain", ".context"]),
            " M .context/constraints.json\n"
        );
        assert_has(&stderr(&repo.run(&["locate", "cookie"])), &["warning: constraints.json"]);
    }
}

/// A manual edit of one document, followed by a change to the code and an update.
#[derive(Clone, Debug)]
struct Step {
    document: &'static str,
    /// The module or directory that is edited.
    entry: Index,
    code_change: CodeChange,
}

#[derive(Clone, Copy, Debug)]
enum CodeChange {
    AddFolder,
    ReplaceDependency,
    MoveFolder,
    DeleteFolder,
}

prop_compose! {
    fn step()(
        document in select(vec!["stack", "architecture", "map"]),
        entry in any::<Index>(),
        code_change in select(vec![
            CodeChange::AddFolder,
            CodeChange::ReplaceDependency,
            CodeChange::MoveFolder,
            CodeChange::DeleteFolder,
        ]),
    ) -> Step {
        Step { document, entry, code_change }
    }
}

impl Step {
    /// Writes a text that is unique to step `number` into the document, and returns it.
    fn edit_context(&self, repo: &Repo, number: usize) -> String {
        let text = format!("mine-{number}");
        repo.edit(self.document, |document| {
            if self.document == "stack" {
                push(&mut document["frameworks"], json!(text));
            } else {
                let list = if self.document == "map" { "modules" } else { "directories" };
                let entries = document[list].as_array_mut().unwrap();
                self.entry.get_mut(entries)[format!("key{number}")] = json!(text);
            }
        });
        text
    }

    fn change_code(&self, repo: &Repo, number: usize) {
        let paths = repo.root.join("src").read_dir().unwrap().map(|entry| entry.unwrap().path());
        match (self.code_change, paths.filter(|path| path.is_dir()).min()) {
            (CodeChange::DeleteFolder, Some(folder)) => std::fs::remove_dir_all(folder).unwrap(),
            (CodeChange::MoveFolder, Some(folder)) => {
                std::fs::rename(folder, repo.root.join(format!("src/moved{number}"))).unwrap();
            }
            (CodeChange::ReplaceDependency, _) => {
                let package = ["vue", "koa", "zod"][number % 3];
                repo.write("package.json", json!({"dependencies": {package: "1"}}).to_string());
            }
            _ => {
                let source = format!("export const a{number} = 1\n");
                repo.write(&format!("src/added{number}/a.ts"), source);
            }
        }
    }
}

proptest! {
    // Each case runs the binary several times, so there are few cases and little shrinking.
    #![proptest_config(ProptestConfig {
        cases: 3,
        max_shrink_iters: 30,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_edits_survive_random_changes_to_the_code(steps in vec(step(), 6)) {
        let repo = Repo::with_context(SHOP);
        let mut edits = Vec::new();
        for (number, step) in steps.iter().enumerate() {
            edits.push((step.document, step.edit_context(&repo, number)));
            step.change_code(&repo, number);
            repo.update();
            for (document, text) in &edits {
                assert_has(&repo.read(&format!(".context/{document}.json")), &[text]);
            }
        }
    }
}

#[test]
fn numbers_keep_their_spelling() {
    let repo = Repo::with_context(SHOP);
    let numbers = "{\n  \"big\": 12345678901234567890123,\n  \"rate\": 1.10,\n  \"cap\": 1e3,";
    repo.write(".context/stack.json", repo.read(".context/stack.json").replacen('{', numbers, 1));
    repo.depend_on("vue", "^3.0.0");
    repo.update();
    assert!(repo.read(".context/stack.json").starts_with(numbers));
}

#[test]
fn decisions_and_edited_items_follow_their_files() {
    let repo = Repo::with_context(
        &[SHOP, &[("src/api/a.ts", "export const routes = app.get('/jar', jar)\n")]].concat(),
    );
    repo.ok(&["decision", "Be plain", "--rationale", "Why not", "--files", "src/api,src/api/a.ts"]);
    repo.edit("architecture", |architecture| {
        architecture["apiEndpoints"][0]["auth"] = json!("none")
    });
    repo.edit("map", |map| {
        push(
            &mut map["modules"],
            json!({"path": "docs", "notes": "No code", "fileCount": 0, "files": []}),
        )
    });
    assert!(!repo.has_drift(&[]));
    repo.git(&["mv", "src/api", "src/web"]);
    assert_has(&repo.update(), &["now names src/web in place of src/api"]);
    assert_eq!(
        repo.context("decisions")["decisions"][0]["files"],
        json!(["src/web", "src/web/a.ts"])
    );
    assert_eq!(
        repo.context("architecture")["apiEndpoints"],
        json!([{"file": "src/web/a.ts", "path": "/jar", "methods": ["GET"], "auth": "none"}])
    );
    assert_eq!(at_path(&mut repo.context("map")["modules"], "docs")["notes"], "No code");
}

#[test]
fn a_broken_manifest_costs_no_name_and_no_edit() {
    let repo = Repo::with_context(SHOP);
    repo.edit("stack", |stack| stack["frameworks"] = json!(["Homegrown"]));
    let manifest = repo.read("package.json");
    repo.write("package.json", "{\"name\": [");
    repo.update();
    assert_eq!(repo.context("project")["name"], "shop");
    repo.write("package.json", manifest);
    repo.update();
    assert_eq!(repo.context("stack")["frameworks"], json!(["Homegrown"]));
}
