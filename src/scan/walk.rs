//! Listing a project's files in parallel.
//!
//! In a git repository they are git's files: all that it tracks, and the untracked ones that it
//! would not ignore. `.ignore` and `.lodemapignore` then take from those.
//!
//! The folders are read here, and only the matching is left to the `ignore` crate. Its own walker
//! would follow a symlinked ignore file out of the project, and cannot stamp a folder before
//! reading it.

mod rules;

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::rules::{Patterns, Rules};
use super::read::SkipReason;
use super::role::{FileKind, FileRole};
use super::source::{Entry, EntryKind, FileSource};
use crate::base::fs::{Canonical, Clock, RelPath, Stamp};
use crate::git::listing::{Freshness, GitListing, GitRecord, Tracked, top_folder};

const GIT_IGNORE_FILE: &str = ".gitignore";
/// A later file in this list overrules an earlier one.
const OWN_IGNORE_FILES: [&str; 2] = [".ignore", ".lodemapignore"];
/// Files and folders with these names are left out, whatever the ignore files say.
const ALWAYS_IGNORED: [&str; 11] = [
    "CLAUDE.local.md",
    ".git",
    ".hg",
    ".jj",
    ".svn",
    ".context",
    "node_modules",
    "bower_components",
    "site-packages",
    "__pycache__",
    ".yarn",
];
/// A folder that holds one of these is a repository of its own.
const REPOSITORY_MARKERS: [&str; 3] = [".git", ".hg", ".jj"];
/// A folder that holds one of these is a virtual environment or a cache.
const FOREIGN_FOLDER_MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
/// Pairs of a folder and a manifest. Beside that manifest, a build tool fills that folder.
const TOOL_FOLDERS: [(&str, &str); 4] = [
    ("target", "Cargo.toml"),
    ("target", "pom.xml"),
    ("vendor", "go.mod"),
    ("vendor", "composer.json"),
];
/// Checking a stamp is so quick that smaller batches are not worth handing to another thread.
const MIN_STAMPS_PER_TASK: usize = 32;

/// Lists the project's files.
pub(crate) fn walk(source: FileSource<'_>, clock: Clock) -> Listing {
    walk_after(&WalkRecord::default(), source, clock)
}

/// Works like [`walk`], and spares reading git's settings if the `previous` walk's still hold.
pub(crate) fn walk_after(previous: &WalkRecord, source: FileSource<'_>, clock: Clock) -> Listing {
    let _stage = tracing::debug_span!("walk").entered();
    // All that is staged is tracked, so git has nothing more to say about it.
    let git = match source.staged {
        Some(_) => None,
        None => GitListing::read(source.root, clock, previous.git.as_ref()),
    };
    let mut walker = Walker { source, clock, git: git.as_ref() };
    let mut listing = Listing::default();
    let mut rules = walker.rules_above_root(&mut listing.record);
    if rules.is_in_ignored_folder && walker.tracked().is_none_or(Tracked::is_empty) {
        // The repository is not about this project. It may be the home folder's, for dotfiles.
        walker.git = None;
        rules = Rules::default();
    }
    listing = listing.merge(walker.visit(RelPath::ROOT, rules));
    listing.record.git = git.map(|git| git.record);
    listing.files.par_sort_unstable();
    listing.record.watched.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.record.skipped.sort_unstable();
    listing
}

/// The result of a walk.
#[derive(Default)]
pub(crate) struct Listing {
    /// The files' paths, sorted.
    pub(crate) files: Vec<String>,
    pub(crate) record: WalkRecord,
}

impl Listing {
    fn merge(mut self, mut other: Self) -> Self {
        self.files.append(&mut other.files);
        self.record.watched.append(&mut other.record.watched);
        self.record.skipped.append(&mut other.record.skipped);
        self
    }
}

/// What a walk depended on and what it skipped. This is cached, to avoid walking again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WalkRecord {
    /// The folders and ignore files that decided the listing.
    watched: Vec<WatchedPath>,
    /// This is `None` outside a git repository.
    git: Option<GitRecord>,
    pub(crate) skipped: Vec<(String, SkipReason)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct WatchedPath {
    /// This is relative to the root, and starts with `..` if it lies above the root.
    path: String,
    stamp: Stamp,
}

impl WalkRecord {
    /// Tells whether another walk would list the same files, since nothing watched has changed.
    pub(crate) fn check(&mut self, root: &Path, clock: Clock) -> Freshness {
        let is_unchanged = |watched: &WatchedPath| {
            clock.stamp_path(&root.join(&watched.path)).is_unchanged_since(watched.stamp)
        };
        if self.watched.is_empty()
            || !self.watched.par_iter().with_min_len(MIN_STAMPS_PER_TASK).all(is_unchanged)
        {
            return Freshness::Stale;
        }
        match &mut self.git {
            Some(git) => git.check(root, clock),
            None if top_folder(root).is_some() => Freshness::Stale,
            None => Freshness::Current,
        }
    }

    /// Returns the folders and ignore files that decided the listing, relative to the root.
    pub(crate) fn watched_paths(&self) -> impl Iterator<Item = &str> {
        self.watched.iter().map(|watched| watched.path.as_str())
    }

    /// Checks only what events in the watched folders would not show: that `root` is still the same
    /// folder, and git's own files.
    pub(crate) fn is_current_outside_folders(&self, root: &Path, clock: Clock) -> bool {
        let is_same_root = self.watched.first().is_some_and(|top| {
            clock.stamp_path(&root.join(&top.path)).is_unchanged_since(top.stamp)
        });
        is_same_root
            && match self.git.clone() {
                Some(mut git) => git.check(root, clock) == Freshness::Current,
                None => top_folder(root).is_none(),
            }
    }

    fn watch(&mut self, path: &str, stamp: Stamp) {
        self.watched.push(WatchedPath { path: path.to_owned(), stamp });
    }

    fn skip(&mut self, path: &str, reason: SkipReason) {
        self.skipped.push((path.to_owned(), reason));
    }
}

struct Walker<'a> {
    source: FileSource<'a>,
    clock: Clock,
    git: Option<&'a GitListing>,
}

impl Walker<'_> {
    /// Lists `folder` and everything below it. `rules` are those of the folders above it.
    fn visit(&self, folder: &RelPath, mut rules: Rules) -> Listing {
        let mut listing = Listing::default();
        let absolute_folder = self.source.root.join(folder);
        listing.record.watch(folder, self.clock.stamp_path(&absolute_folder));
        let Some(entries) = self.source.entries(folder) else {
            listing.record.skip(folder, SkipReason::Unreadable);
            return listing;
        };
        if is_foreign_folder(folder, &entries) {
            return listing;
        }
        if self.is_nested_repository(folder, &entries) {
            listing.record.skip(folder, SkipReason::NestedRepository);
            return listing;
        }
        let may_exist = |name: &str| has_entry(&entries, name);
        self.add_rules(&mut rules, folder, &absolute_folder, may_exist, &mut listing.record);

        let mut subfolders = Vec::new();
        for entry in &entries {
            let absolute = absolute_folder.join(&entry.name);
            let is_folder = entry.kind == EntryKind::Folder;
            let own_verdict = rules.own.verdict(&absolute, is_folder);
            if ALWAYS_IGNORED.contains(&entry.name.as_str()) || own_verdict == Some(true) {
                continue;
            }
            let path = folder.child(&entry.name);
            // Only outside git can our own patterns bring back what `.gitignore` leaves out.
            let is_brought_back = own_verdict == Some(false) && self.git.is_none();
            let is_ignored = !is_brought_back && rules.git_ignores(&absolute, is_folder);
            if is_ignored && !self.is_tracked(&path, is_folder) {
                // A repository that gathers clones usually ignores them.
                if is_folder && absolute.join(".git").exists() {
                    listing.record.skip(&path, SkipReason::NestedRepository);
                }
                continue;
            }
            if !entry.is_utf8 {
                if is_folder || is_source_file(&path) {
                    listing.record.skip(&path, SkipReason::NameNotUtf8);
                }
            } else if entry.kind == EntryKind::Symlink {
                if self.symlink_may_hide_source(&path, &absolute, &absolute_folder) {
                    listing.record.skip(&path, SkipReason::Symlink);
                }
            } else if entry.kind == EntryKind::File {
                listing.files.push(path.into_string());
            } else if is_folder && !is_tool_folder(&entry.name, &entries) {
                subfolders
                    .push((path, Rules { is_in_ignored_folder: is_ignored, ..rules.clone() }));
            }
        }
        let below = subfolders.into_par_iter().map(|(path, rules)| self.visit(&path, rules));
        listing.merge(below.reduce(Listing::default, Listing::merge))
    }

    fn tracked(&self) -> Option<&Tracked> {
        self.git.map(|git| &git.tracked)
    }

    /// Tells whether git tracks `path` or, if that is a folder, anything in it.
    fn is_tracked(&self, path: &RelPath, is_folder: bool) -> bool {
        self.tracked()
            .is_some_and(|tracked| tracked.has(path) || (is_folder && tracked.has_any_in(path)))
    }

    /// Tells whether `folder` is another repository, or a submodule that was never fetched. As in
    /// git, a folder with tracked files is neither.
    fn is_nested_repository(&self, folder: &RelPath, entries: &[Entry]) -> bool {
        if folder.is_root() {
            false
        } else if REPOSITORY_MARKERS.iter().any(|marker| has_entry(entries, marker)) {
            !self.tracked().is_some_and(|tracked| tracked.has_any_in(folder))
        } else {
            entries.is_empty() && self.tracked().is_some_and(|tracked| tracked.has(folder))
        }
    }

    /// Tells whether a symlink, which is never followed, is worth a warning. Nothing is lost if
    /// its target is listed under its own name, or is a file that is not source.
    fn symlink_may_hide_source(
        &self,
        path: &RelPath,
        absolute: &Path,
        absolute_folder: &Path,
    ) -> bool {
        let is_listed_elsewhere = absolute.canonical().is_ok_and(|target| {
            target.starts_with(self.source.root) && !absolute_folder.starts_with(target)
        });
        !is_listed_elsewhere && (is_source_file(path) || !absolute.is_file())
    }

    /// Adds to `rules` the ignore files in `folder`, which may lie above the root.
    fn add_rules(
        &self,
        rules: &mut Rules,
        folder: &str,
        absolute_folder: &Path,
        may_exist: impl Fn(&str) -> bool,
        record: &mut WalkRecord,
    ) {
        let ignores_case = self.git.is_some_and(|git| git.record.settings.ignores_case);
        if self.source.staged.is_none()
            && may_exist(GIT_IGNORE_FILE)
            && let Some(text) = self.read_ignore_file(folder, GIT_IGNORE_FILE, record)
        {
            rules.git.add_as_git(absolute_folder, &text, ignores_case);
        }
        for name in OWN_IGNORE_FILES {
            if may_exist(name)
                && let Some(text) = self.read_ignore_file(folder, name, record)
            {
                rules.own.add(absolute_folder, &text, false);
            }
        }
    }

    fn read_ignore_file(
        &self,
        folder: &str,
        name: &str,
        record: &mut WalkRecord,
    ) -> Option<String> {
        let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        if !self.source.is_file(&path) {
            return None;
        }
        record.watch(&path, self.clock.stamp_path(&self.source.root.join(&path)));
        self.source.read_text(&path).inspect_err(|&reason| record.skip(&path, reason)).ok()
    }

    /// Reads the private excludes, and the ignore files between the top of the repository and the
    /// root. `.ignore` and `.lodemapignore` do not count there if they ignore the project itself.
    fn rules_above_root(&self, record: &mut WalkRecord) -> Rules {
        let mut rules = Rules::default();
        let Some(top) = top_folder(self.source.root) else { return rules };
        if let Some(git) = self.git {
            let settings = &git.record.settings;
            rules.git.add_as_git(top, &settings.excludes, settings.ignores_case);
        }
        // The position of a folder here is how many levels it lies above the root.
        let folders: Vec<&Path> =
            self.source.root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        for levels_up in (1..folders.len()).rev() {
            let (absolute, below) = (folders[levels_up], folders[levels_up - 1]);
            let folder = vec![".."; levels_up].join("/");
            record.watch(&folder, self.clock.stamp_path(absolute));
            self.add_rules(&mut rules, &folder, absolute, |_| true, record);
            rules.is_in_ignored_folder = rules.git_ignores(below, true);
            if rules.own.ignores(below, true) {
                rules.own = Patterns::default();
            }
        }
        rules
    }
}

fn has_entry(entries: &[Entry], name: &str) -> bool {
    entries.iter().any(|entry| entry.name == name)
}

/// Tells whether the `entries` of a folder show that its files are not the project's own.
fn is_foreign_folder(folder: &RelPath, entries: &[Entry]) -> bool {
    if folder.is_root() {
        return false;
    }
    let is_go_vendor = folder.file_name() == "vendor" && has_entry(entries, "modules.txt");
    is_go_vendor || FOREIGN_FOLDER_MARKERS.iter().any(|marker| has_entry(entries, marker))
}

fn is_tool_folder(name: &str, siblings: &[Entry]) -> bool {
    TOOL_FOLDERS.iter().any(|&(folder, manifest)| name == folder && has_entry(siblings, manifest))
}

fn is_source_file(path: &RelPath) -> bool {
    FileRole::for_path(path)
        .is_some_and(|role| matches!(role.kind, FileKind::Code | FileKind::OtherSource))
}
