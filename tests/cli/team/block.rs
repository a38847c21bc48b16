//! What the block in AGENTS.md says.

use serde_json::json;

use super::*;

#[test]
fn the_block_leads_with_what_to_do_and_has_all_that_people_wrote() {
    let repo = Repo::new(SHOP);
    repo.write("package.json", r#"{"name": "shop", "scripts": {"test": "vitest"}}"#);
    repo.remove("README.md");
    repo.ok(&["init"]);
    repo.ok(&["decision", "Use cents", "--rationale", "Floats drift"]);
    repo.ok(&["annotate", "src/cart", "--purpose", "Money"]);
    repo.edit("constraints", |rules| push(&mut rules["mustNotUse"], json!("Floats")));
    repo.edit("architecture", |architecture| {
        push(&mut architecture["patterns"], json!("Event sourcing"))
    });
    let block = with_block(repo).read("AGENTS.md");

    let parts = ["npm run test", "Floats\n", "Use cents", "src/cart (Money)", "Event sourcing"];
    assert!(parts.map(|part| block.find(part).expect(part)).is_sorted(), "{block}");
    for noise in ["No description", "Utility", "src/utils", "cookie.ts", "more"] {
        assert!(!block.contains(noise), "{noise} in {block}");
    }
}
