//! From a commit in `why` to the conversation that produced it.

use super::*;

const TOTAL: &str = "src/cart/total.ts";
const ADDED: &str = "export function vatOf(amount: number) {\n  return amount * STANDARD_RATE\n}\n";

fn origins(repo: &Repo) -> Vec<Value> {
    items(&repo.json(&["why", TOTAL])["commits"])
        .iter()
        .map(|commit| commit["session"].clone())
        .collect()
}

#[test]
fn a_squashed_commit_is_linked_by_its_text_and_the_corrections_are_shown() {
    let repo = Repo::new(SHOP);
    let path = format!("{}/{TOTAL}", repo.folder(""));
    let edit = |id: &str, text: &str| {
        call(id, "Edit", json!({"file_path": path, "old_string": "", "new_string": text}))
    };
    repo.claude(
        ONE,
        "",
        1,
        &[
            user("Add the tax to the total"),
            edit("e1", ADDED),
            result("e1", "ok", false),
            user("no, never round the tax"),
            edit("e2", "// exact"),
            result("e2", "ok", false),
            user("tidy up"),
            edit("e3", "// tidy"),
            result("e3", "ok", false),
        ],
    );
    repo.append(TOTAL, ADDED);
    repo.commit("Squash the branch");
    repo.append(TOTAL, "export const writtenByHand = 'nothing to do with it'\n");
    repo.commit("Add a constant");

    let [by_hand, squashed, first] = &origins(&repo)[..] else { panic!("not three commits") };
    assert_eq!((by_hand, first), (&Value::Null, &Value::Null));
    assert_eq!(
        (&squashed["id"], &squashed["prompt"]),
        (&json!(ONE), &json!("Add the tax to the total"))
    );
    assert_has(
        &repo.ok(&["why", TOTAL]),
        &["correcting: no, never round the tax", "going by its edited text"],
    );
    assert_eq!(repo.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main\n");
}

#[test]
fn a_change_made_in_the_shell_is_linked_by_what_git_commit_printed() {
    let repo = Repo::new(SHOP);
    repo.append(TOTAL, ADDED);
    let mut commit = repo.program("git", &["commit", "-am", "Add the tax"]);
    let printed =
        succeeded(commit.env("GIT_COMMITTER_DATE", "2026-01-01T10:00:01Z").output().unwrap());
    repo.claude(
        ONE,
        "",
        1,
        &[
            user("Generate the tax code"),
            call("t", "Bash", json!({"command": "./generate && git commit -am 'Add the tax'"})),
            result("t", &printed, false),
        ],
    );
    assert_eq!(origins(&repo)[0]["evidence"], "commit output");
}
