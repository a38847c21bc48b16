//! Recent commits in the form that ranking needs: what each said, and which of today's files it
//! changed.

use std::path::Path;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::cache::CacheDir;
use crate::base::fs::RelPath;
use crate::base::jagged::Jagged;
use crate::base::text::redact::REDACTED;
use crate::base::text::sorted_set;
use crate::fulltext::{Analyzer, Term};
use crate::git::{Commit, Git, HeadState, HistoryGap, Rename};

const HISTORY_FILE: &str = "history";
/// The raw commits are cached too, so that a new commit is the only one to read from git.
const COMMITS_FILE: &str = "commits";
/// Older commits say little about today's code, and each costs time in a first build.
const MAX_COMMITS: usize = 2000;
/// A commit that changes more, such as one that reformats, shows no relation between its files.
const MAX_FILES_PER_COMMIT: usize = 30;
/// After this many half-lives a weight is as good as 0, and arithmetic on tiny floats is slow.
const MAX_HALF_LIVES: f32 = 24.0;

/// Returns the weight of a commit that is `age` commits old. It halves every `half_life` commits.
pub(crate) fn recency_weight(age: usize, half_life: f32) -> f32 {
    let age = age as f32;
    if age > MAX_HALF_LIVES * half_life { 0.0 } else { (-age / half_life).exp2() }
}

/// The recent commits that changed the project. The newest is first, so an index is also an age.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    position: Option<HeadState>,
    /// Why commits are missing that would have been read.
    pub(crate) gap: Option<HistoryGap>,
    /// Whether there are commits that are too old to be read.
    pub(crate) has_older_commits: bool,
    /// Every path that a commit changed, by its latest name.
    pub(crate) paths: Vec<String>,
    /// For each commit, the indexes in `paths` of the files that it changed.
    pub(crate) changed: Jagged<u32>,
    pub(crate) subjects: Vec<String>,
    /// For each commit, the distinct terms of its subject in sorted order.
    pub(crate) subject_terms: Jagged<Term>,
    /// Each path that was renamed, with its latest name, in sorted order.
    pub(super) renames: Vec<Rename>,
}

impl History {
    /// Returns the history as of HEAD. It is empty if there is none, or git cannot be read.
    pub(super) fn current(root: &Path, store: &CacheDir) -> Self {
        let _stage = tracing::debug_span!("history").entered();
        let Some(git) = Git::open(root) else {
            tracing::debug!("there is no history, since the project is not in a git repository");
            return Self::missing(HistoryGap::NoRepository);
        };
        let Some(position) = git.head_state() else {
            return if git.is_unborn() {
                Self::default()
            } else {
                Self::missing(HistoryGap::Unreadable)
            };
        };
        if let Some(cached) = store.load::<Self>(HISTORY_FILE) {
            if cached.position.as_ref() == Some(&position) {
                return cached;
            }
            tracing::debug!("the cached history is stale, since HEAD or the clone's depth changed");
        }
        let cached_commits = store.load(COMMITS_FILE).unwrap_or_default();
        // A failure is not cached, since its cause may be mended without HEAD moving.
        let Some(commits) = git.log(&position, cached_commits, MAX_COMMITS) else {
            return Self::missing(HistoryGap::Unreadable);
        };
        let history = Self {
            gap: gap_in(&commits, &position),
            has_older_commits: commits.iter().filter(|commit| !commit.is_merge()).count()
                >= MAX_COMMITS,
            position: Some(position),
            ..Self::from_commits(&git, &commits)
        };
        tracing::debug!(commits = commits.len(), kept = history.subjects.len(), "read the history");
        store.save(COMMITS_FILE, &commits);
        store.save(HISTORY_FILE, &history);
        history
    }

    fn missing(gap: HistoryGap) -> Self {
        Self { gap: Some(gap), ..Self::default() }
    }

    /// Returns `path`, followed by its former names.
    pub(crate) fn names_of(&self, path: &str) -> Vec<String> {
        let mut names = vec![path.to_owned()];
        for rename in self.renames.iter().filter(|rename| rename.new.as_str() == path) {
            names.push(rename.old.to_string());
        }
        names
    }

    /// `commits` must come newest first, so that each rename is known before the older commits
    /// that use the old name.
    fn from_commits(git: &Git, commits: &[Commit]) -> Self {
        let mut history = Self::default();
        let mut analyzer = Analyzer::default();
        let mut latest_names = LatestNames::default();
        let mut path_indexes: HashMap<&RelPath, u32> = HashMap::default();
        for commit in commits {
            latest_names.record(&commit.renamed);
            let changed = commit.changed.iter().map(|path| latest_names.of(path));
            let changed = sorted_set(changed.filter_map(|path| git.in_project(path)).collect());
            if changed.is_empty() || changed.len() > MAX_FILES_PER_COMMIT {
                continue;
            }
            let mut indexes = Vec::with_capacity(changed.len());
            for path in changed {
                let next_index = history.paths.len() as u32;
                let index = *path_indexes.entry(path).or_insert(next_index);
                if index == next_index {
                    history.paths.push(path.to_string());
                }
                indexes.push(index);
            }
            history.changed.push(indexes);
            history.subject_terms.push(analyzer.term_set(&commit.subject.replace(REDACTED, " ")));
            history.subjects.push(commit.subject.clone());
        }
        history.renames = latest_names.within_project(git);
        history
    }
}

fn gap_in(commits: &[Commit], position: &HeadState) -> Option<HistoryGap> {
    let is_oldest_of_shallow_clone =
        |commit: &Commit| commit.parents.is_empty() && position.shallow.contains(&commit.id);
    if commits.iter().any(is_oldest_of_shallow_clone) {
        Some(HistoryGap::Shallow)
    } else if commits.iter().any(|commit| commit.lacks_objects) {
        Some(HistoryGap::MissingObjects)
    } else {
        None
    }
}

/// Maps each old path of the repository to its latest name.
#[derive(Default)]
struct LatestNames<'a>(HashMap<&'a RelPath, &'a RelPath>);

impl<'a> LatestNames<'a> {
    fn of(&self, path: &'a RelPath) -> &'a RelPath {
        self.0.get(path).copied().unwrap_or(path)
    }

    /// Adds the renames of one commit, which happened at once and so do not follow each other.
    fn record(&mut self, renames: &'a [Rename]) {
        let resolved: Vec<_> =
            renames.iter().map(|rename| (&*rename.old, self.of(&rename.new))).collect();
        self.0.extend(resolved);
    }

    /// Returns the renames whose two paths both lie in the project, in sorted order.
    fn within_project(self, git: &Git) -> Vec<Rename> {
        let renames = self.0.into_iter().filter_map(|(old, new)| {
            Some(Rename {
                old: git.in_project(old)?.to_owned(),
                new: git.in_project(new)?.to_owned(),
            })
        });
        sorted_set(renames.collect())
    }
}
