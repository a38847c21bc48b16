//! Branches that were each updated by the hook, and the conflicts that remain.

use super::*;

const STYLES: [&str; 3] = ["merge", "diff3", "zdiff3"];

/// Does `work` on two branches, `theirs` first, and tells whether they merge cleanly.
fn merge(repo: &Repo, style: &str, work: impl Fn(&str)) -> bool {
    for side in ["theirs", "ours"] {
        repo.git(&["checkout", "-q", "-b", side, "main"]);
        work(side);
        repo.commit(side);
    }
    let style = format!("merge.conflictStyle={style}");
    repo.program("git", &["-c", &style, "merge", "theirs"]).output().unwrap().status.success()
}

#[test]
fn staged_updates_merge_and_a_full_update_counts_again() {
    let repo = with_block(Repo::with_context(SHOP));
    let is_clean = merge(&repo, "merge", |side| {
        let folder = if side == "ours" { "cart" } else { "http" };
        repo.write(&format!("src/{folder}/a_{side}.ts"), "import '../utils/round'\n");
        repo.write(&format!("tests/{side}.test.ts"), "");
        if side == "theirs" {
            repo.depend_on("zod", "3");
        }
        repo.git(&["add", "-A"]);
        repo.ok(&["update", "--staged"]);
        let changed = repo.git(&[
            "diff",
            "--cached",
            "--numstat",
            ".context/map.json",
            ".context/project.json",
        ]);
        assert_eq!(changed, "1\t0\t.context/map.json\n");
    });
    assert!(is_clean);
    assert!(!repo.has_drift(&[]));
    repo.update();
    assert_eq!(repo.context("map")["hubs"][0]["importedBy"], 3);
}

#[test]
fn a_block_that_both_sides_added_becomes_one_and_their_text_stays() {
    for style in STYLES {
        let repo = Repo::with_context(SHOP);
        repo.write("AGENTS.md", b"Caf\xe9\r\n");
        repo.commit("Write the instructions");
        assert!(!merge(&repo, style, |side| {
            if side == "theirs" {
                repo.write("AGENTS.md", b"Caf\xe9\r\nTheir rule\r\n");
            }
            repo.ok(&["decision", side, "--rationale", "Because"]);
            repo.ok(&["export", "--format", "agents-md"]);
        }));
        assert_has(&repo.update(), &["are resolved"]);
        let bytes = std::fs::read(repo.root.join("AGENTS.md")).unwrap();
        assert!(bytes.starts_with(b"Caf\xe9\r\nTheir rule\r\n"), "{style}");
        let text = String::from_utf8_lossy(&bytes);
        assert_has(&text, &["**ours**", "**theirs**"]);
        assert_eq!((text.matches(">>> lodemap").count(), text.matches("=======").count()), (1, 0));
    }
}

#[test]
fn a_conflict_in_peoples_own_text_is_left_and_reported() {
    for style in STYLES {
        let repo = with_block(Repo::with_context(SHOP));
        assert!(!merge(&repo, style, |side| {
            repo.append("AGENTS.md", &format!("A rule of {side}\n"));
            repo.ok(&["decision", side, "--rationale", "Because"]);
        }));
        for _ in 0..2 {
            let output = repo.run(&["update"]);
            assert_eq!(output.status.code(), Some(1));
            assert_has(
                &String::from_utf8_lossy(&output.stdout),
                &["AGENTS.md still has a merge conflict"],
            );
        }
        let text = repo.read("AGENTS.md");
        assert_has(&text, &["**ours**", "**theirs**", "A rule of ours", "A rule of theirs"]);
        assert_eq!(text.matches("<<<<<<<").count(), 1);
        assert!(repo.has_drift(&[]));
    }
}

#[test]
fn conflict_markers_in_a_code_block_are_an_example() {
    let repo = Repo::with_context(SHOP);
    repo.write("AGENTS.md", "```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```\n");
    assert!(!with_block(repo).has_drift(&[]));
}

#[test]
fn a_team_memory_keeps_both_sides_evidence() {
    for (style, has_stages) in
        [("merge", true), ("merge", false), ("diff3", false), ("zdiff3", true)]
    {
        let repo = Repo::with_context(SHOP);
        let id =
            repo.json(&["memory", "add", "Prices are cents"])["id"].as_str().unwrap().to_owned();
        repo.commit("Remember");
        assert!(!merge(&repo, style, |side| drop(repo.ok(&[
            "memory",
            "reinforce",
            &id,
            "--evidence",
            side
        ]))));
        if !has_stages {
            repo.git(&["add", "-A"]);
        }
        assert!(repo.has_drift(&[]));
        assert_has(&repo.update(), &["are resolved"]);
        assert_has(&repo.ok(&["memory", "get", &id]), &["\"ours\"", "\"theirs\""]);
    }
}

#[test]
fn notes_that_one_side_rewrote_win_where_the_other_moved_or_retired_them() {
    for (is_renamed, editor) in
        [(true, "ours"), (true, "theirs"), (false, "ours"), (false, "theirs")]
    {
        let repo = Repo::with_context(SHOP);
        repo.ok(&["annotate", "src/cart", "--notes", "Old words"]);
        repo.commit("Annotate");
        assert!(!merge(&repo, "merge", |side| {
            if side == editor {
                repo.ok(&["annotate", "src/cart", "--notes", "New words"]);
                return;
            }
            repo.git(if is_renamed {
                &["mv", "src/cart", "src/wallet"]
            } else {
                &["rm", "-r", "src/cart"]
            });
            repo.update();
        }));
        repo.update();
        let map = repo.read(".context/map.json");
        assert_eq!(
            (map.matches("New words").count(), map.contains("Old words")),
            (1, false),
            "{map}"
        );
        assert_eq!(map.contains("retired"), !is_renamed);
    }
}
