//! The lean layout.

use serde_json::json;

use super::*;

fn committed_files(repo: &Repo) -> Vec<String> {
    let names = ["project", "stack", "architecture", "constraints", "map", ".lodemap/base"];
    names.map(|name| repo.read(&format!(".context/{name}.json"))).into()
}

#[test]
fn a_lean_context_is_valid_and_drifts_only_with_modules_and_facts() {
    let repo = lean_shop();
    repo.ok(&["validate"]);
    assert_eq!(
        column(&repo.context("map")["modules"], "path"),
        ["src", "src/cart", "src/http", "src/utils"]
    );
    assert!(!committed_files(&repo).concat().contains("cookie.ts"));
    assert_has(&repo.ok(&["query", "cookie"]), &["cookie.ts", "parseCookie"]);

    repo.write("src/cart/tax.ts", TAX);
    repo.append("src/utils/round.ts", TAX);
    assert_eq!(repo.ok(&["update"]), "Up to date.\n");
    repo.write("src/pay/card.ts", TAX);
    assert!(repo.has_drift(&[]));
    repo.update();
    assert_eq!(repo.context("map")["lean"], true);
}

#[test]
fn switching_there_and_back_keeps_every_edit() {
    let repo = Repo::with_context(SHOP);
    repo.ok(&["annotate", "tests", "--notes", "Slow"]);
    repo.edit("map", |map| {
        at_path(&mut map["modules"], "src/http")["files"][0]["owner"] = json!("web team");
        at_path(&mut map["modules"], "src/utils").as_object_mut().unwrap().shift_remove("purpose");
        map["hubs"][0]["why"] = json!("all use it");
        push(&mut map["modules"], json!({"path": "planned", "fileCount": 0, "files": []}));
    });
    repo.edit("architecture", |architecture| {
        at_path(&mut architecture["directories"], "src/cart")["purpose"] = json!("Money");
        architecture["directories"].as_array_mut().unwrap().retain(|own| own["path"] != "tests");
    });
    repo.ok(&["update", "--strict"]);
    let before = ["map", "architecture"].map(|name| repo.context(name));

    repo.ok(&["update", "--lean"]);
    repo.ok(&["validate"]);
    assert!(!repo.read(".context/map.json").contains("parseCookie\"], \"imports"));
    assert_eq!(repo.update(), "Up to date.\n");
    repo.ok(&["update", "--full"]);
    assert_eq!(["map", "architecture"].map(|name| repo.context(name)), before);
}

#[test]
fn any_module_can_be_annotated_and_its_notes_outlive_it() {
    let repo = lean_shop();
    repo.ok(&["annotate", "tests", "--notes", "Slow"]);
    repo.ok(&["annotate", "src/cart", "--notes", "Prices are cents"]);
    assert!(!repo.has_drift(&[]));
    repo.commit("Annotate");
    repo.remove("src/cart");
    assert_has(&repo.update(), &["src/cart is gone"]);
    assert_has(&repo.read(".context/map.json"), &["Slow", "Prices are cents"]);
    repo.ok(&["update", "--force"]);
    assert_eq!(repo.context("map")["lean"], true);
}

#[test]
fn a_sparse_checkout_keeps_the_modules_that_it_hides() {
    let repo = lean_shop();
    repo.git(&["sparse-checkout", "set", ".context", "src/http"]);
    assert_eq!(repo.ok(&["update"]), "Up to date.\n");
}
