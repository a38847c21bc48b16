//! Finding where a file or folder has gone, by the renames that are committed and those that are not.

use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::code_index::Index;
use super::history::History;
use crate::base::fs::literal_prefix;
use crate::git::{Git, Rename};

impl Index {
    /// Returns what a path or a glob is called today, if what it names has been renamed.
    pub(crate) fn renamed(&self, pattern: &str) -> Option<String> {
        self.renamed_by(pattern, |path| self.latest_name(path))
    }

    /// Works like [`Self::renamed`], but asks `new_name` where a missing file or folder has gone.
    pub(crate) fn renamed_by(
        &self,
        pattern: &str,
        new_name: impl FnOnce(&str) -> Option<String>,
    ) -> Option<String> {
        let old = literal_prefix(pattern).trim_end_matches('/');
        if old.is_empty() || self.has(old) {
            return None;
        }
        let new = new_name(old).filter(|new| !new.is_empty() && self.has(new))?;
        Some(new + &pattern[old.len()..])
    }

    /// Returns the last name that git knows for a missing file or folder. That may be gone too.
    pub(crate) fn latest_name(&self, path: &str) -> Option<String> {
        let history = match &self.renames.history_store {
            Some(store) => self.renames.history.get_or_init(|| History::current(&self.root, store)),
            None => &self.history,
        };
        // The path may have come back since an old rename, and only now have gone again.
        self.uncommitted_name(path).or_else(|| {
            let committed = name_after(&history.renames, path)?;
            self.uncommitted_name(&committed).or(Some(committed))
        })
    }

    fn uncommitted_name(&self, path: &str) -> Option<String> {
        let git =
            self.renames.git.get_or_init(|| Git::open(&self.root).map(Mutex::new)).as_ref()?;
        let git = git.lock().unwrap_or_else(PoisonError::into_inner);
        if self.has(path) || !git.has_path("HEAD", path) {
            return None;
        }
        let renames = self.renames.uncommitted.get_or_init(|| {
            let present: HashSet<&str> = self.paths().map(|path| path.as_str()).collect();
            git.uncommitted_renames(&present)
        });
        name_after(renames, path)
    }
}

/// Returns the name that `renames`, which must be sorted, give to a file. A folder is taken to have
/// gone where most of its files went.
pub(crate) fn name_after(renames: &[Rename], path: &str) -> Option<String> {
    let first = renames.partition_point(|rename| rename.old.as_str() < path);
    // If `path/a.rs` became `other/a.rs`, that is one vote for `other`.
    let mut votes: Vec<&str> = renames[first..]
        .iter()
        .take_while(|rename| rename.old.starts_with(path))
        .filter(|rename| rename.old.is_within(path))
        .filter_map(|rename| rename.new.strip_suffix(&rename.old.as_str()[path.len()..]))
        .collect();
    votes.sort_unstable();
    let most_votes = votes.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?;
    Some(most_votes[0].to_owned())
}
