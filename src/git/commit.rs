//! Commits as lodemap caches them.

use std::path::PathBuf;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::redact::redact;

const MAX_SUBJECT_BYTES: usize = 300;

/// Everything that decides which history is visible. While it stays the same, so does the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeadState {
    /// The hash of HEAD's commit.
    pub(crate) head: String,
    /// The commits whose parents a shallow clone lacks.
    pub(crate) shallow: Vec<String>,
}

/// HEAD's commit, and the file that would list a shallow clone's oldest commits.
pub(super) struct Head {
    pub(super) commit: String,
    pub(super) shallow_file: PathBuf,
}

/// The commit that a branch's changes are measured from.
pub(crate) struct ForkPoint {
    pub(crate) commit: String,
    /// If this is false, no shared commit was found, and `commit` is the other branch's latest.
    pub(crate) is_shared: bool,
}

/// A commit. Its paths are relative to the top of the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) parents: Vec<String>,
    /// When it was committed, in Unix seconds.
    pub(crate) time: i64,
    /// The start of the message's first line, without its secrets.
    pub(crate) subject: String,
    /// This and `renamed` are empty for a merge, and for a first commit, which only seems to write
    /// every file.
    pub(crate) changed: Vec<RelPathBuf>,
    pub(crate) renamed: Vec<Rename>,
    /// Whether its changes are unknown, because its parent or a tree is missing.
    pub(crate) lacks_objects: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub(crate) old: RelPathBuf,
    pub(crate) new: RelPathBuf,
}

/// A file that differs between two trees, with the hash of its contents on each side that has it.
pub(super) struct Difference {
    pub(super) path: RelPathBuf,
    pub(super) old_blob: Option<Vec<u8>>,
    pub(super) new_blob: Option<Vec<u8>>,
}

impl Commit {
    pub(super) fn new(
        id: String,
        parents: Vec<String>,
        time: i64,
        message: &str,
        mut differences: Vec<Difference>,
    ) -> Self {
        if parents.len() != 1 {
            differences.clear();
        }
        differences.sort_by(|a, b| a.path.cmp(&b.path));
        let first_line = redact(message.trim().lines().next().unwrap_or(""));
        let subject = first_line[..first_line.floor_char_boundary(MAX_SUBJECT_BYTES)].to_owned();
        let renamed = detect_renames(&differences);
        let changed = differences.into_iter().map(|difference| difference.path).collect();
        Self { id, parents, time, subject, changed, renamed, lacks_objects: false }
    }

    pub(crate) fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

/// Pairs each deleted file with the only added file that has the same contents or, failing that,
/// the same name without its extension. It compares hashes, so it works in a partial clone.
pub(super) fn detect_renames(differences: &[Difference]) -> Vec<Rename> {
    // Each added file is listed under its hash and under its name.
    let mut added: HashMap<&[u8], Vec<&RelPath>> = HashMap::default();
    for Difference { path, old_blob, new_blob } in differences {
        if let (None, Some(blob)) = (old_blob, new_blob) {
            added.entry(blob).or_default().push(path);
            added.entry(path.stem().as_bytes()).or_default().push(path);
        }
    }
    let only_added = |key: &[u8]| match added.get(key)?[..] {
        [only] => Some(only),
        _ => None,
    };
    let mut renames = Vec::new();
    for Difference { path, old_blob, new_blob } in differences {
        if let (Some(blob), None) = (old_blob, new_blob)
            && let Some(new) = only_added(blob).or_else(|| only_added(path.stem().as_bytes()))
        {
            renames.push(Rename { old: path.clone(), new: new.to_owned() });
        }
    }
    renames
}
