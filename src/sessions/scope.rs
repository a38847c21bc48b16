//! Which sessions are a project's: those in its folder, below it, or in another of its worktrees,
//! whether or not that still exists.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::files::paths_in;
use super::model::{SessionLocation, Worktree};
use crate::base::fs::{Canonical, RelPathBuf};
use crate::git::Git;

/// A project with a shorter name is not looked for in tasks, since any text might mention it.
const MIN_DISTINCTIVE_NAME_BYTES: usize = 4;

/// The folders whose sessions count as one project's.
pub(crate) struct ProjectScope {
    /// The project's own root, and then its folder in each other worktree.
    pub(super) roots: Vec<PathBuf>,
    /// The top folder of the repository's main worktree, if the project is in a repository.
    pub(super) main_worktree: Option<PathBuf>,
    /// The top folders of the linked worktrees that git has a record of.
    pub(super) linked_worktrees: Vec<PathBuf>,
    /// The SHA-256 of each root, for agents that record only that.
    root_hashes: Vec<String>,
    /// Whether each folder seen so far is inside, since following its symlinks takes system calls.
    known_folders: Mutex<HashMap<String, bool>>,
}

impl ProjectScope {
    pub(crate) fn of(root: &Path) -> Self {
        let mut roots = vec![root.to_owned()];
        let mut main_worktree = None;
        let mut linked_worktrees = Vec::new();
        if let Some(git) = Git::open(root) {
            let main = git.main_worktree();
            linked_worktrees = git.linked_worktrees();
            // Git keeps its record of a worktree even after something else has taken its folder.
            let is_own = |top: &&PathBuf| Git::is_linked_worktree(top, &main) || !top.exists();
            for top in std::iter::once(&main).chain(linked_worktrees.iter().filter(is_own)) {
                // Collecting the components drops the slash that an empty prefix leaves.
                let other: PathBuf = top.join(&git.prefix).components().collect();
                if other != root {
                    roots.push(other);
                }
            }
            main_worktree = Some(main);
        }
        let root_hashes = roots.iter().map(|root| sha256_hex(root)).collect();
        Self {
            roots,
            main_worktree,
            linked_worktrees,
            root_hashes,
            known_folders: Mutex::default(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.roots[0]
    }

    pub(crate) fn has_root(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| root == folder)
    }

    /// Tells whether a session took place in this project, by the best clue that its agent left.
    pub(crate) fn contains(&self, home: &SessionLocation) -> bool {
        if let Some(worktree) = &home.worktree {
            let folder = home.cwd.as_deref().map_or(worktree.top.as_path(), Path::new);
            if worktree.in_main(folder).is_some_and(|folder| self.is_below_a_root(&folder)) {
                return true;
            }
            if self.has_taken_folder_of(worktree) {
                return false;
            }
        }
        if let Some(cwd) = &home.cwd {
            self.contains_folder(cwd)
        } else if let Some(hash) = &home.hash {
            self.root_hashes.contains(hash)
        } else if let Some(slug) = &home.slug {
            self.roots.iter().any(|root| is_slug_within(&flattened(slug), root))
        } else {
            home.task.as_ref().is_some_and(|task| self.is_named_in(task))
        }
    }

    /// Does the same as [`Self::relative_path`] for a session that took place in `home`, which may
    /// be a worktree that has been removed.
    pub(crate) fn relative_path_from(
        &self,
        home: &SessionLocation,
        edited: &str,
    ) -> Option<String> {
        let Some(worktree) = &home.worktree else { return self.relative_path(edited) };
        let Some(in_main) = worktree.in_main(Path::new(edited)) else {
            return self.relative_path(edited);
        };
        if self.main_worktree.as_ref() == Some(&worktree.main) {
            self.relative_path(in_main.to_str()?)
        } else if self.has_taken_folder_of(worktree) {
            None
        } else {
            self.relative_path(edited)
        }
    }

    /// Returns the root-relative path of a file that a session edited, if it is in the project.
    pub(crate) fn relative_path(&self, edited: &str) -> Option<String> {
        let path = Path::new(edited);
        let relative = if path.is_absolute() {
            self.strip_root(path).or_else(|| self.strip_root(&path.canonical().ok()?))?
        } else {
            RelPathBuf::parse(edited)?
        };
        // Claude Code's own worktrees are soon removed, and git then no longer lists them.
        match relative.strip_prefix(".claude/worktrees/").and_then(|rest| rest.split_once('/')) {
            Some((_worktree, inside)) => Some(inside.to_owned()),
            None => Some(relative.into_string()),
        }
    }

    /// Makes `path` relative to the nearest root, since one worktree may lie inside another.
    fn strip_root(&self, path: &Path) -> Option<RelPathBuf> {
        let candidates = self.roots.iter().filter_map(|root| RelPathBuf::from_path(path, root));
        candidates.min_by_key(|relative| relative.len())
    }

    /// Tells whether this project lies where another repository once had `worktree`. If that
    /// repository is gone, it may only have been moved, and be this one.
    fn has_taken_folder_of(&self, worktree: &Worktree) -> bool {
        self.main_worktree.as_ref() != Some(&worktree.main)
            && self.roots.iter().any(|root| root.starts_with(&worktree.top))
            && self.root().exists()
            && worktree.main.exists()
    }

    fn is_below_a_root(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    fn contains_folder(&self, folder: &str) -> bool {
        let mut known = self.known_folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&is_inside) = known.get(folder) {
            return is_inside;
        }
        let path = Path::new(folder);
        let is_inside = self.is_below_a_root(path)
            || (path.is_absolute()
                && path.canonical().is_ok_and(|real| self.is_below_a_root(&real)));
        known.insert(folder.to_owned(), is_inside);
        is_inside
    }

    /// Tells whether `text` has the name of the project's folder as a whole word.
    fn is_named_in(&self, text: &str) -> bool {
        let name = self.root().file_name().unwrap_or_default().to_string_lossy();
        name.len() >= MIN_DISTINCTIVE_NAME_BYTES
            && text
                .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                .any(|word| word.trim_end_matches('.').eq_ignore_ascii_case(&name))
    }
}

/// Tells whether `slug` is that of `folder` or of one below it. `shop-web` may be a folder in
/// `shop` or its neighbour, so only folders that exist count.
fn is_slug_within(slug: &str, folder: &Path) -> bool {
    let own = flattened(&folder.to_string_lossy());
    match slug.strip_prefix(&own) {
        Some("") => true,
        Some(rest) if rest.starts_with('-') => {
            let adds_to_slug = |path: &PathBuf| flattened(&path.to_string_lossy()) != own;
            paths_in(folder)
                .filter(adds_to_slug)
                .any(|path| path.is_dir() && is_slug_within(slug, &path))
        }
        _ => false,
    }
}

/// Joins the letters and digits of a path with single dashes, in lower case.
fn flattened(path: &str) -> String {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

pub(super) fn sha256_hex(path: &Path) -> String {
    let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
