//! Stored data that is made of hashes of words: tombstones of forgotten memories, and the traces of anchors.
//!
//! Version 0.1.0 wrote the samples. A change to word splitting, stop words, stemming or hashing fails here, as it
//! would bring back what users have forgotten, and part their memories from their files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::sessions::{ONE, TWO, user};
use crate::support::{Repo, column, files_below, items};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1").join(name)
}

fn copy_sample(repo: &Repo, name: &str, destination: &str) {
    let folder = sample(name);
    for file in files_below(&folder) {
        let path = format!("{destination}/{}", file.strip_prefix(&folder).unwrap().display());
        repo.write(&path, fs::read(&file).unwrap());
    }
}

/// A project in which the sample's statements were said in `session`, and their number.
fn with_statements(session: &str) -> (Repo, usize) {
    let repo = Repo::new(&[]);
    repo.git(&["remote", "add", "origin", "https://example.com/shop.git"]);
    let statements = fs::read_to_string(sample("forgotten/statements.txt")).unwrap();
    let records: Vec<_> = statements.lines().map(user).collect();
    repo.claude(session, "", 1, &records);
    (repo, records.len())
}

fn tombstones(vault: &Path) -> BTreeSet<PathBuf> {
    let files = files_below(vault)
        .into_iter()
        .filter(|file| file.parent().unwrap().ends_with(".forgotten"));
    files.map(|file| file.strip_prefix(vault).unwrap().to_owned()).collect()
}

#[test]
fn forgotten_statements_stay_forgotten() {
    // In another session the tombstones of passages do not match, so only those of the claims can do the job.
    let (repo, count) = with_statements(TWO);
    let proposed = || items(&repo.json(&["evolve", "--dry-run"])["changes"]).to_vec();
    assert_eq!(proposed().len(), count);
    copy_sample(&repo, "forgotten/vault", "../home/.lodemap/vault");
    assert_eq!(proposed(), [] as [serde_json::Value; 0]);
}

#[test]
fn forgetting_writes_the_same_tombstones() {
    let (repo, count) = with_statements(ONE);
    repo.ok(&["evolve"]);
    for id in column(&repo.json(&["memory", "list"]), "id") {
        repo.ok(&["memory", "forget", &id]);
    }
    let written = tombstones(&repo.outside("home/.lodemap/vault"));
    assert!(written.is_superset(&tombstones(&sample("forgotten/vault"))));
    assert_eq!(written.len(), 3 * count, "each has one for its claim, its passage and its turn");
}

/// The sample's source files. Each has one memory, whose claim is the file's name.
fn traced_files() -> Vec<String> {
    let files = files_below(&sample("traced/code"));
    files.iter().map(|file| file.file_name().unwrap().to_str().unwrap().to_owned()).collect()
}

/// Each memory's claim and the path of its anchor today.
fn anchors(repo: &Repo) -> BTreeSet<(String, String)> {
    let listed = repo.json(&["memory", "list"]);
    let paths = items(&listed)
        .iter()
        .map(|memory| memory["anchors"][0]["path"].as_str().unwrap().to_owned());
    column(&listed, "claim").into_iter().zip(paths).collect()
}

/// The `trace:` lines of the memories in a folder.
fn traces(folder: &Path) -> BTreeSet<String> {
    let text: String =
        files_below(folder).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().filter(|line| line.contains("trace:")).map(str::to_owned).collect()
}

#[test]
fn anchors_follow_renamed_files_by_their_traces() {
    // There is no git history and no symbol to follow, and the new names say nothing of the old ones.
    let repo = Repo::plain(&[]);
    let mut moved = BTreeSet::new();
    for (number, name) in traced_files().into_iter().enumerate() {
        let path = format!("moved/{number}.py");
        repo.write(
            &path,
            fs::read_to_string(sample("traced/code").join(&name)).unwrap() + "# edited\n",
        );
        moved.insert((name, path));
    }
    copy_sample(&repo, "traced/memory", ".context/memory");
    assert_eq!(anchors(&repo), moved);

    for file in files_below(&repo.root.join(".context/memory")) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace("trace:", "other:")).unwrap();
    }
    let lost = traced_files().into_iter().map(|name| (name.clone(), name)).collect();
    assert_eq!(anchors(&repo), lost);
}

#[test]
fn anchoring_writes_the_same_traces() {
    let repo = Repo::plain(&[]);
    copy_sample(&repo, "traced/code", ".");
    for name in traced_files() {
        repo.ok(&["memory", "add", &name, "--file", &name, "--team"]);
    }
    let written = traces(&repo.root.join(".context/memory"));
    assert_eq!(written, traces(&sample("traced/memory")));
    assert_eq!(written.len(), traced_files().len());
}
