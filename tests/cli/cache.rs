//! The index in the cache is never stale, and a cache that is damaged or missing costs only time.

use std::fs;
use std::process::Stdio;
use std::time::{Duration, UNIX_EPOCH};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Waits until the files' times can be trusted, and has the index record them. After that, only a
/// changed stamp makes it read a file again.
fn settle(repo: &Repo) {
    std::thread::sleep(Duration::from_millis(60));
    repo.locate(&["anything"]);
}

#[test]
fn every_change_to_the_tree_shows_at_once() {
    let repo = Repo::new(SHOP);
    let is_found = |word: &str| !repo.locate(&[word]).is_empty();
    settle(&repo);
    repo.write("src/cart/new.ts", "export const walrus = 1\n");
    assert!(is_found("walrus"));
    settle(&repo);
    repo.write(".gitignore", "new.ts\n");
    assert!(!is_found("walrus"));
    settle(&repo);
    repo.write(".gitignore", "old.ts\n");
    assert!(is_found("walrus"));
    settle(&repo);
    repo.remove("src/cart/new.ts");
    assert!(!is_found("walrus"));
}

#[test]
#[cfg(unix)]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let repo = Repo::new(&[("a.py", "aaaa = 1\n")]);
    let path = repo.root.join("a.py");
    let time = path.metadata().unwrap().modified().unwrap();
    settle(&repo);
    for word in ["bbbb", "cccc", "dddd"] {
        repo.write("a.py", format!("{word} = 1\n"));
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        assert_eq!(repo.locate(&[word]), ["a.py"]);
    }
}

#[test]
fn an_edited_manifest_changes_the_graph() {
    let alias = |folder: &str| {
        format!(r#"{{"compilerOptions": {{"paths": {{"lib": ["./{folder}/x"]}}}}}}"#)
    };
    let repo = Repo::new(&[
        ("tsconfig.json", r#"{"extends": "./base.json"}"#),
        ("base.json", &alias("a")),
        ("main.ts", "import 'lib'"),
        ("a/x.ts", ""),
        ("b/x.ts", ""),
    ]);
    settle(&repo);
    repo.write("base.json", alias("b"));
    assert_eq!(strings(&repo.json(&["map", "main.ts"])["imports"]), ["b/x.ts"]);
}

#[test]
fn history_follows_checkouts_and_rewrites() {
    let repo = Repo::new(SHOP);
    repo.git(&["checkout", "-q", "-b", "work"]);
    repo.touch(&["src/index.ts"], "Feed the walrus");
    assert_eq!(repo.locate(&["walrus"]), ["src/index.ts"]);
    repo.git(&["commit", "-q", "--amend", "-m", "Feed the narwhal"]);
    assert!(repo.locate(&["walrus"]).is_empty());
    repo.git(&["checkout", "-q", "main"]);
    assert!(repo.locate(&["narwhal"]).is_empty());
}

/// A change to one of a few Python files.
#[derive(Clone, Debug)]
struct Edit {
    file: u8,
    /// The file is removed if it exists, and is written otherwise.
    is_removal: bool,
    text: String,
    commit_subject: &'static str,
}

fn edits() -> impl Strategy<Value = Edit> {
    let word = || select(vec!["alpha", "bravo", "charlie", "delta", "echo"]);
    let text = (0..2u8, vec((word(), word()), 0..40)).prop_map(|(imported, functions)| {
        let mut text = format!("from pkg import m{imported}\n");
        for (number, (name, body)) in functions.into_iter().enumerate() {
            text += &format!("def {name}_{number}(): {body}\n");
        }
        text
    });
    (0..12u8, proptest::bool::weighted(0.25), text, word()).prop_map(
        |(file, is_removal, text, commit_subject)| Edit { file, is_removal, text, commit_subject },
    )
}

proptest! {
    // One long series of edits makes segments merge, which many short ones would not.
    #![proptest_config(ProptestConfig {
        cases: 1,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..ProptestConfig::default()
    })]

    #[test]
    fn after_any_edits_the_answer_is_that_of_a_fresh_index(edits in vec(edits(), 40)) {
        assert_index_follows(&edits);
    }
}

fn assert_index_follows(edits: &[Edit]) {
    let repo = Repo::new(SHOP);
    for (step, edit) in edits.iter().enumerate() {
        let path = format!("pkg/m{}.py", edit.file);
        if edit.is_removal && repo.root.join(&path).exists() {
            repo.remove(&path);
        } else {
            repo.write(&path, &edit.text);
        }
        if step % 9 == 0 {
            repo.commit(edit.commit_subject);
        }
        let query = ["locate", "alpha delta", "--json", "--explain"];
        let empty_cache = repo.outside(&format!("fresh{step}"));
        let fresh = repo.command(&query).env("LODEMAP_CACHE", empty_cache).output().unwrap();
        assert_eq!(repo.ok(&query), succeeded(fresh), "step {step}");
    }
    assert!(files_below(&repo.outside("cache")).len() <= 12, "old segments are merged or deleted");
}

#[test]
fn only_what_changed_is_read_again() {
    let repo = Repo::new(SHOP);
    let (sender, totals) = std::sync::mpsc::channel();
    let project = lodemap::Project::open(&repo.root)
        .unwrap()
        .with_cache(Some(repo.outside("cache")))
        .with_observer(move |event| {
            if let lodemap::Event::Progress { total, .. } = event {
                sender.send(total).unwrap();
            }
        });
    // Where file times are whole seconds, it takes longer until they can be trusted.
    let modified = repo.root.metadata().unwrap().modified().unwrap();
    let is_coarse = modified.duration_since(UNIX_EPOCH).unwrap().subsec_nanos() == 0;
    std::thread::sleep(Duration::from_millis(if is_coarse { 2200 } else { 60 }));
    let files_read = || {
        project.locate("cookie", &lodemap::LocateOptions::default()).unwrap();
        totals.try_iter().last().unwrap_or(0)
    };
    assert_eq!(files_read(), SHOP.len());
    assert_eq!(files_read(), 0);
    repo.append("src/index.ts", "// more\n");
    assert_eq!(files_read(), 1);
}

#[test]
fn a_damaged_cache_file_is_rebuilt() {
    let repo = Repo::new(SHOP);
    repo.touch(&["src/http/cookie.ts"], "Mend the cookie");
    settle(&repo);
    let expected = repo.ok(&["locate", "cookie"]);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            for byte in bytes.iter_mut().skip(40) {
                *byte ^= 1;
            }
        },
    ];
    for damage in damages {
        for file in files_below(&repo.outside("cache")) {
            let Ok(mut bytes) = fs::read(&file) else { continue };
            damage(&mut bytes);
            fs::write(&file, bytes).unwrap();
            assert_eq!(repo.ok(&["locate", "cookie"]), expected, "{}", file.display());
        }
    }
}

#[test]
fn a_cache_that_cannot_be_created_does_not_stop_an_answer() {
    let repo = Repo::new(SHOP);
    fs::write(repo.outside("cache"), "a file, not a folder").unwrap();
    assert_eq!(repo.locate(&["cookie"])[0], "src/http/cookie.ts");
}

#[test]
fn several_processes_share_the_cache_while_files_change() {
    let repo = Repo::new(SHOP);
    let mut children = Vec::new();
    for n in 0..16 {
        repo.write(&format!("src/extra{n}.ts"), format!("export const marker{n} = 1\n"));
        let mut command = repo.command(&["locate", &format!("marker{n}"), "--json"]);
        children.push(command.stdout(Stdio::piped()).spawn().unwrap());
    }
    for (n, child) in children.into_iter().enumerate() {
        let hits = parse(&succeeded(child.wait_with_output().unwrap()));
        assert_eq!(hits[0]["file"], format!("src/extra{n}.ts"));
    }
}

#[test]
fn the_index_of_a_deleted_project_is_dropped() {
    let deleted = Repo::new(SHOP);
    let kept = Repo::new(SHOP);
    let cache = kept.outside("cache");
    succeeded(
        deleted.command(&["locate", "cookie"]).env("LODEMAP_CACHE", &cache).output().unwrap(),
    );
    drop(deleted);
    kept.locate(&["cookie"]);
    assert_eq!(files_below(&cache).iter().filter(|file| file.ends_with("snapshot")).count(), 1);
}

#[test]
fn the_log_names_each_stage_and_the_reason_for_a_miss() {
    let repo = Repo::new(SHOP);
    let log = || {
        let mut command = repo.command(&["locate", "cookie"]);
        String::from_utf8(command.env("LODEMAP_LOG", "debug").output().unwrap().stderr).unwrap()
    };
    assert_has(
        &log(),
        &["load", "check", "walk", "read", "graph", "save", "history", "cache miss"],
    );
    assert_has(&log(), &["cache hit"]);
    for file in files_below(&repo.outside("cache")).iter().filter(|file| file.ends_with("snapshot"))
    {
        fs::write(file, "written by something else").unwrap();
    }
    assert_has(&log(), &["not from this version"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_keeps_the_index_in_memory_sees_every_kind_of_change() {
    use serde_json::json;

    let repo = Repo::new(SHOP);
    for number in 0..1000 {
        repo.write(&format!("many/p{}/m{number}.py", number % 5), "pass\n");
    }
    let log = repo.outside("log");
    let mut command = repo.command(&["serve"]);
    command.env("LODEMAP_LOG", "debug").stderr(fs::File::create(&log).unwrap());
    let mut client = crate::mcp::Client::start(command);
    let mut found = || {
        let (_, answer) = client.call("locate", json!({"query": "zebra"}));
        let mut files = column(&answer["hits"], "file");
        files.sort();
        files
    };
    let reuses = || fs::read_to_string(&log).unwrap().matches("in memory is_current=true").count();
    let mut expect_after = |change: &dyn Fn(), expected: &[&str]| {
        std::thread::sleep(Duration::from_millis(60));
        let before = reuses();
        for _ in 0..3 {
            found();
        }
        // On a file system that is not known to be local, the server checks every file each time.
        let is_local = !fs::read_to_string(&log).unwrap().contains("not known to be local");
        assert_eq!(reuses() > before, is_local);
        change();
        assert_eq!(found(), expected);
    };
    let rename =
        |from: &str, to: &str| fs::rename(repo.root.join(from), repo.root.join(to)).unwrap();
    expect_after(&|| repo.write("many/p1/m1.py", "zebra\n"), &["many/p1/m1.py"]);
    expect_after(&|| rename("many/p1", "many/p9"), &["many/p9/m1.py"]);
    expect_after(&|| repo.write("many/p9/m1.py", "horse\n"), &[]);
    expect_after(&|| repo.write("new/deep/z.py", "zebra\n"), &["new/deep/z.py"]);
    expect_after(&|| repo.write(".git/info/exclude", "new/\n"), &[]);
    expect_after(&|| drop(repo.git(&["add", "--force", "new"])), &["new/deep/z.py"]);
    expect_after(&|| repo.remove("new/deep/z.py"), &[]);
}
