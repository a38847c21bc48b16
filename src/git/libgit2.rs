//! Reading a repository with libgit2. `command.rs` answers the same questions where this fails.
//!
//! Paths here are relative to the top folder of the working tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use git2::{Delta, DiffDelta, DiffOptions, IndexEntry, IndexEntryExtendedFlag, Oid, Repository};

use super::commit::{Commit, Difference, ForkPoint, Head, HeadState};
use super::message;
use super::tree_diff::TreeDiff;
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::log::OkOrLog;

type Result<T> = std::result::Result<T, git2::Error>;

/// Stops libgit2 from checking the hash of each object, which halves the time to read history.
/// The setting applies to the whole process, so it is left to the program that owns the process.
pub(crate) fn skip_verifying_objects() {
    git2::opts::strict_hash_verification(false);
}

/// Makes `folder` an empty repository, with none of the user's templates.
#[cfg(feature = "evolve")]
pub(crate) fn init_empty(folder: &std::path::Path) -> std::result::Result<(), git2::Error> {
    Repository::init_opts(folder, git2::RepositoryInitOptions::new().external_template(false))
        .map(drop)
}

pub(super) fn head(repository: &Repository) -> Result<Head> {
    Ok(Head {
        commit: repository.refname_to_id("HEAD")?.to_string(),
        shallow_file: repository.commondir().join("shallow"),
    })
}

pub(super) fn is_unborn(repository: &Repository) -> Result<bool> {
    match repository.head() {
        Err(cause) if cause.code() == git2::ErrorCode::UnbornBranch => Ok(true),
        head => head.map(|_| false),
    }
}

/// Walks back from HEAD by date, as `git log` does, until it has `limit` commits that are not
/// merges. libgit2's own sorted walk would first read all of history.
pub(super) fn log(
    repository: &Repository,
    position: &HeadState,
    cached: Vec<Commit>,
    limit: usize,
) -> Result<Vec<Commit>> {
    let mut reader = CommitReader::new(repository, position, cached)?;
    // The queue holds times and indexes into `waiting`. Of equal times, the first found is next.
    let mut waiting = vec![Some(reader.read(&position.head)?)];
    let mut queue = BinaryHeap::from([(0, Reverse(0))]);
    let mut seen = HashSet::default();
    let mut commits = Vec::new();
    let mut non_merges = 0;
    while non_merges < limit
        && let Some((_, Reverse(index))) = queue.pop()
        && let Some(mut commit) = waiting[index].take()
    {
        for id in &commit.parents {
            if !seen.insert(id.clone()) {
                continue;
            }
            if let Some(parent) = reader.read(id).ok_or_log("read a commit") {
                queue.push((parent.time, Reverse(waiting.len())));
                waiting.push(Some(parent));
            } else {
                commit.lacks_objects = true;
            }
        }
        if !commit.is_merge() {
            non_merges += 1;
        }
        commits.push(commit);
    }
    Ok(commits)
}

/// Reads commits, or takes them from those that an earlier run has read.
struct CommitReader<'a> {
    repository: &'a Repository,
    trees: TreeDiff<'a>,
    shallow: HashSet<&'a str>,
    cached: HashMap<String, Commit>,
}

impl<'a> CommitReader<'a> {
    fn new(
        repository: &'a Repository,
        position: &'a HeadState,
        cached: Vec<Commit>,
    ) -> Result<Self> {
        let shallow: HashSet<&str> = position.shallow.iter().map(String::as_str).collect();
        // A commit without parents may have gained them when the clone was deepened.
        let cached = cached
            .into_iter()
            .filter(|commit| !commit.parents.is_empty() && !shallow.contains(commit.id.as_str()))
            .filter(|commit| !commit.lacks_objects)
            .map(|commit| (commit.id.clone(), commit))
            .collect();
        let trees = TreeDiff::new(repository.odb()?);
        Ok(Self { repository, trees, shallow, cached })
    }

    fn read(&mut self, id: &str) -> Result<Commit> {
        if let Some(commit) = self.cached.remove(id) {
            return Ok(commit);
        }
        let repository = self.repository;
        let commit = repository.find_commit(Oid::from_str(id)?)?;
        let parents: Vec<String> = if self.shallow.contains(id) {
            Vec::new()
        } else {
            commit.parent_ids().map(|id| id.to_string()).collect()
        };
        let differences =
            if parents.len() == 1 { self.changes_of(&commit) } else { Some(Vec::new()) };
        // A treeless clone has no trees to compare, but its messages are still of use.
        let lacks_objects = differences.is_none();
        let differences = differences.unwrap_or_default();
        let encoding = commit.message_encoding().ok_or_log("read a commit's encoding").flatten();
        let message = message::decode(commit.message_bytes(), encoding);
        let time = commit.time().seconds();
        Ok(Commit {
            lacks_objects,
            ..Commit::new(id.to_owned(), parents, time, &message, differences)
        })
    }

    /// Compares a commit with its parent. Returns `None` if that or a tree is missing.
    fn changes_of(&mut self, commit: &git2::Commit<'_>) -> Option<Vec<Difference>> {
        self.trees.between(commit.parent(0).ok()?.tree_id(), commit.tree_id())
    }
}

pub(super) fn fork_point(repository: &Repository, revision: &str) -> Result<ForkPoint> {
    let commit = repository.revparse_single(revision)?.peel_to_commit()?.id();
    let base = repository
        .refname_to_id("HEAD")
        .and_then(|head| repository.merge_base(commit, head))
        .ok_or_log("find a merge base");
    Ok(ForkPoint { commit: base.unwrap_or(commit).to_string(), is_shared: base.is_some() })
}

/// The files that differ from a commit.
#[derive(Default)]
pub(super) struct ChangedFiles {
    pub(super) certain: Vec<RelPathBuf>,
    /// Working files that may differ from the index only because libgit2 runs no clean filters, and
    /// converts line ends, encodings and `$Id$` less fully than git.
    pub(super) doubtful: Vec<RelPathBuf>,
}

pub(super) fn changed_since(repository: &Repository, base: Option<&str>) -> Result<ChangedFiles> {
    let tree = base.map(|base| repository.revparse_single(base)?.peel_to_tree()).transpose()?;
    let index = repository.index()?;
    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .ignore_submodules(true)
        .skip_binary_check(true);
    let staged = repository.diff_tree_to_index(tree.as_ref(), Some(&index), Some(&mut options))?;
    let unstaged = repository.diff_index_to_workdir(Some(&index), Some(&mut options))?;
    // libgit2 reports the files outside a sparse checkout as deleted.
    let is_outside_checkout = |delta: &DiffDelta<'_>| {
        let entry = || index.get_path(delta.old_file().path()?, 0);
        delta.status() == Delta::Deleted && entry().is_some_and(|entry| is_skip_worktree(&entry))
    };
    let path_of = |delta: &DiffDelta<'_>| utf8_path(delta.new_file().path_bytes()?.to_vec());
    let mut changed = ChangedFiles::default();
    changed.certain.extend(staged.deltas().filter_map(|delta| path_of(&delta)));
    for delta in unstaged.deltas().filter(|delta| !is_outside_checkout(delta)) {
        let Some(path) = path_of(&delta) else { continue };
        // The index has the size that the working file had, or 0 if git has not looked at it yet.
        let may_be_untouched = || {
            let entry = index.get_path(Path::new(path.as_str()), 0);
            entry
                .is_some_and(|entry| [0, delta.new_file().size()].contains(&entry.file_size.into()))
        };
        if delta.status() == Delta::Modified
            && (may_be_untouched() || has_filter(repository, &path))
        {
            changed.doubtful.push(path);
        } else {
            changed.certain.push(path);
        }
    }
    Ok(changed)
}

/// Tells whether git's attributes name a filter for `path`.
pub(super) fn has_filter(repository: &Repository, path: &RelPath) -> bool {
    let value =
        repository.get_attr(Path::new(path.as_str()), "filter", git2::AttrCheckFlags::default());
    let value = value.ok_or_log("read a file's attributes").flatten();
    matches!(git2::AttrValue::from_string(value), git2::AttrValue::String(_))
}

pub(super) fn blob(repository: &Repository, object: &str) -> Result<Vec<u8>> {
    let object = repository.revparse_single(object)?;
    let blob = object.as_blob().ok_or_else(|| git2::Error::from_str("the object is not a file"))?;
    Ok(blob.content().to_vec())
}

pub(super) fn conflict_stage(
    repository: &Repository,
    stage: u8,
    path: &RelPath,
) -> Result<Vec<u8>> {
    let entry = repository
        .index()?
        .get_path(Path::new(path.as_str()), stage.into())
        .ok_or_else(|| git2::Error::from_str("the file has no such stage"))?;
    Ok(repository.find_blob(entry.id)?.content().to_vec())
}

/// Returns the files that have git's skip-worktree flag, which a sparse checkout sets.
pub(super) fn skip_worktree_files(repository: &Repository) -> Result<Vec<RelPathBuf>> {
    let index = repository.index()?;
    Ok(index.iter().filter(is_skip_worktree).filter_map(|entry| utf8_path(entry.path)).collect())
}

fn is_skip_worktree(entry: &IndexEntry) -> bool {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

fn utf8_path(bytes: Vec<u8>) -> Option<RelPathBuf> {
    String::from_utf8(bytes).ok().map(RelPathBuf::new)
}
