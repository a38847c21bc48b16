//! The hook that updates the context from within a commit.

use super::*;

fn with_hook(repo: Repo) -> Repo {
    repo.ok(&["hook", "install"]);
    repo.ok(&["hook", "install", "--fix"]);
    repo
}

/// Commits, and returns what the hook said.
fn commit(repo: &Repo, arguments: &[&str]) -> String {
    let mut git = repo.program("git", &[&["commit", "-qm", "Change"], arguments].concat());
    let output = git.env("PATH", path_with(&[binary_folder()])).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    assert!(!repo.cloned(&[]).has_drift(&[]));
    stderr(&output)
}

#[test]
fn each_kind_of_commit_goes_through_and_leaves_nothing_behind() {
    for arguments in [&[][..], &["-a"], &["src/cart/total.ts"]] {
        let repo = with_hook(with_block(Repo::with_context(SHOP)));
        repo.append("src/cart/total.ts", TAX);
        if arguments.is_empty() {
            repo.git(&["add", "-A"]);
        }
        assert_eq!(
            commit(&repo, arguments),
            "lodemap: updated and staged map.json: src/cart/total.ts (its exports changed)\n"
        );
        assert_eq!(repo.git(&["status", "--short"]), "", "{arguments:?}");
        assert_eq!(commit(&repo, &["--allow-empty"]), "");
    }
}

#[test]
fn what_is_not_staged_stays_out_of_the_commit_and_in_the_working_tree() {
    let repo = with_hook(with_block(Repo::with_context(SHOP)));
    repo.append("src/cart/total.ts", TAX);
    repo.depend_on("react", "^19.0.0");
    repo.git(&["add", "-A"]);
    repo.append("src/cart/total.ts", "export const draft = 1\n");
    repo.append("AGENTS.md", "A draft\n");
    repo.ok(&["annotate", "src/cart", "--notes", "Another draft"]);
    commit(&repo, &[]);

    let committed = repo.git(&["show", "HEAD"]);
    assert_has(&committed, &["\"tax\"", "React"]);
    assert!(!committed.contains("draft"), "{committed}");
    assert_has(&repo.read(".context/map.json"), &["Another draft", "\"tax\""]);
    assert_has(&repo.read("AGENTS.md"), &["A draft", "Another draft", "React"]);
}

#[test]
fn an_upgrade_alone_is_not_committed() {
    let repo = with_hook(Repo::with_context(SHOP));
    repo.edit(".lodemap/base", |base| base["inference"] = 1.into());
    repo.git(&["add", "-A"]);
    assert_eq!(commit(&repo, &[]), "");
}

#[test]
fn the_two_hooks_replace_each_other_and_uninstall_alike() {
    let repo = with_hook(Repo::with_context(SHOP));
    assert!(!repo.read(".git/hooks/pre-commit").contains("diff --check"));
    repo.ok(&["hook", "uninstall"]);
    assert!(!repo.root.join(".git/hooks/pre-commit").exists());
}
