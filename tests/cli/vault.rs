//! Personal and global memories, linked projects, and syncing between machines.

use crate::memory::{add, claims, get};
use crate::support::*;

#[cfg(unix)]
#[test]
fn each_place_is_visible_only_from_the_right_projects() {
    let mut repo = Repo::new(SHOP);
    let personal = add(&repo, &["Personal", "--personal", "--confidence", "0.9"]);
    add(&repo, &["Global", "--global", "--file", "*.sql"]);
    add(&repo, &["Elsewhere", "--vault", "../other"]);
    repo.git(&["worktree", "add", "-q", "../second"]);
    repo.write("../stranger/a.py", "");
    assert_eq!(claims(&repo, &["list", "--root", "../second"]), ["Personal", "Global"]);
    assert_eq!(claims(&repo, &["list", "--root", "../stranger"]), ["Global"]);
    assert_eq!(claims(&repo, &["list", "--vault", "../other"]), ["Elsewhere"]);
    assert_eq!(claims(&repo, &["list", "--personal"]), ["Personal"]);
    repo.ok(&["memory", "check"]);
    assert_eq!(repo.git(&["status", "--short"]), "");
    let mode = std::os::unix::fs::PermissionsExt::mode(
        &repo.outside("home/.lodemap").metadata().unwrap().permissions(),
    );
    assert_eq!(mode & 0o077, 0);

    std::fs::rename(&repo.root, repo.outside("moved")).unwrap();
    repo.root = repo.outside("moved");
    repo.git(&["remote", "add", "origin", "git@example.com:Team/Shop.git"]);
    add(&repo, &["Later", "--personal", "--confidence", "0.8"]);
    repo.git(&["-C", "../stranger", "init", "-q"]);
    repo.git(&["-C", "../stranger", "remote", "add", "origin", "https://me@example.com/team/shop"]);
    assert_eq!(claims(&repo, &["list", "--root", "../stranger"]), ["Personal", "Later", "Global"]);

    repo.ok(&["memory", "promote", &personal]);
    assert_eq!(claims(&repo, &["list", "--team"]), vec!["Personal".to_owned()]);
    assert_eq!(claims(&repo, &["list", "--personal"]), vec!["Later".to_owned()]);
}

#[test]
fn a_folder_of_other_things_is_not_taken_over() {
    let repo = Repo::new(&[("diary.md", "---\ntitle: Diary\n---\nMine\n")]);
    for action in ["init", "sync"] {
        assert_has(
            &repo.error(&["vault", action, "--vault", "."]),
            &["repository of something else"],
        );
    }
    repo.ok(&["memory", "clear", "--vault", ".", "--yes"]);
    let changes = repo.git(&["status", "--short"]);
    assert_eq!(changes, if cfg!(windows) { "?? .lock\n" } else { "" });
}

#[test]
fn a_linked_project_is_read_against_its_own_code() {
    let repo = crate::workspace::two_projects();
    let id = add(
        &repo,
        &["Invoices are final", "--root", "../billing", "--file", "src/invoice.ts:sendInvoice"],
    );
    assert!(claims(&repo, &["find", "invoice"]).is_empty());
    repo.ok(&["workspace", "link", "shop", "consumes", "bills"]);
    assert_has(&repo.ok(&["memory", "find", "invoice"]), &["Invoices are final", "from bills"]);
    assert_eq!(get(&repo, &id)["freshness"], "current");
    assert_has(&repo.error(&["memory", "forget", &id]), &["no memory"]);
}

#[test]
fn two_vaults_sync_and_keep_both_sides_of_every_change() {
    let first = Repo::new(SHOP);
    let second = first.cloned(&[]);
    let remote = first.outside("vault.git").display().to_string();
    first.git(&["init", "-q", "--bare", &remote]);
    assert_has(&first.error(&["vault", "sync"]), &["vault init"]);
    let [shared, doomed] = ["Shared", "Doomed"].map(|claim| add(&first, &[claim, "--global"]));
    add(&first, &["From the first", "--personal"]);
    add(&second, &["From the second", "--personal"]);
    let sync = || [&first, &second, &first].map(|machine| machine.ok(&["vault", "sync"]));
    for machine in [&first, &second] {
        machine.write("../home/.lodemap/vault/config.toml", "key = 1");
        machine.ok(&["vault", "init", &remote]);
    }
    sync();
    assert_eq!(claims(&first, &["list"]).len(), 4);
    assert_eq!(claims(&second, &["list"]).len(), 4);

    let file = format!("../home/.lodemap/vault/global/{shared}.md");
    for (machine, words) in [(&first, "one"), (&second, "two")] {
        machine.ok(&["memory", "reinforce", &shared, "--evidence", words]);
        machine.append(&file, &format!("\nNote {words}\n"));
    }
    first.ok(&["memory", "forget", &doomed]);
    second.ok(&["memory", "reinforce", &doomed]);
    assert_eq!(first.json(&["vault", "status"])["changed"], 2);
    assert_has(&sync()[1], &["Merged both"]);
    assert_has(&first.read(&file), &["text: one", "text: two", "Note one", "Note two"]);
    assert_eq!(first.json(&["memory", "export"]), second.json(&["memory", "export"]));
    assert_eq!(claims(&first, &["list"]).len(), 4);

    first.append(&file, "DB_PASSWORD=hunter2\n");
    assert_has(&first.error(&["vault", "sync"]), &[&shared, "secret"]);
    let pushed = first.git(&["--git-dir", &remote, "log", "-p", "main"]);
    assert!(!pushed.contains("hunter2") && !pushed.contains("config.toml"));
}

/// Gives the vault a remote, and returns the remote's path.
fn init_with_remote(repo: &Repo) -> String {
    let remote = repo.outside("vault.git").display().to_string();
    repo.git(&["init", "-q", "--bare", &remote]);
    repo.ok(&["vault", "init", &remote]);
    remote
}

#[test]
fn sync_accepts_whatever_add_accepted() {
    let repo = Repo::new(SHOP);
    init_with_remote(&repo);
    for text in
        ["In .env:\nAPI_KEY=\nPORT=3000", "password:\n\"it's\" # token=\tnext1", "a password"]
    {
        add(&repo, &[text, "--global", "--text", text, "--subject", text, "--object", "abcd1234"]);
    }
    let report = repo.json(&["vault", "sync"]);
    assert_eq!((report["sent"].as_u64(), report.get("redacted")), (Some(3), None));
}

#[test]
fn sync_redacts_what_older_rules_let_in_but_leaves_a_comment_to_its_author() {
    let repo = Repo::new(SHOP);
    let remote = init_with_remote(&repo);
    let id = add(&repo, &["Run COMMAND", "--global", "--text", "I ran COMMAND"]);
    let file = format!("../home/.lodemap/vault/global/{id}.md");
    repo.write(&file, repo.read(&file).replace("COMMAND", "mysql -uroot -phunter22"));
    assert_eq!(strings(&repo.json(&["vault", "sync"])["redacted"]), [format!("global/{id}.md")]);
    assert_has(&repo.read(&file), &["Run mysql -uroot -p[REDACTED]"]);

    repo.write(&file, repo.read(&file).replace("version: 1", "version: 1 # password: hunter22"));
    assert_has(&repo.error(&["vault", "sync"]), &[&id, "secret"]);
    assert!(!repo.git(&["--git-dir", &remote, "log", "-p", "main"]).contains("hunter22"));
}
