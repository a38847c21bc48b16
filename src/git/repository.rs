//! The repository that holds a project, and the choice between libgit2 and the `git` command.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use git2::Repository;

use super::commit::{Commit, ForkPoint, HeadState};
use super::libgit2::ChangedFiles;
use super::process::{self, Failure};
use super::{command, libgit2};
use crate::base::error::{Error, Result};
use crate::base::fs::{Canonical, RelPath, RelPathBuf, read_if_present, write_durably};
use crate::base::log::OkOrLog;

/// A git repository, as seen from one project in it. Unless a method says otherwise, the paths
/// that it takes and returns are relative to the project's root.
pub(crate) struct Git {
    /// The top folder of the working tree.
    pub(crate) top: PathBuf,
    /// The project's root, relative to `top`.
    pub(crate) prefix: RelPathBuf,
    /// This is `None` for repositories that libgit2 cannot open, such as those that use SHA-256.
    pub(super) libgit2: Option<Repository>,
}

impl Git {
    /// Opens the repository that holds `root`, if there is one.
    pub(crate) fn open(root: &Path) -> Option<Self> {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self {
            top: top.to_owned(),
            prefix: RelPathBuf::from_path(root, top)?,
            libgit2: Repository::open(top)
                .ok_or_log("open the repository with libgit2, so the git command is used"),
        })
    }

    /// Works like [`Self::open`], but fails outside a repository.
    pub(crate) fn require(root: &Path) -> Result<Self> {
        Self::open(root).ok_or_else(|| {
            Error::precondition(format!("{} is not in a git repository", root.display()))
                .with_hint("run `git init` first")
        })
    }

    /// Returns the folder whose hooks git runs, which `core.hooksPath` may have moved.
    pub(crate) fn hooks_folder(&self) -> Result<PathBuf> {
        let folder = process::run_unrestricted(&self.top, &["rev-parse", "--git-path", "hooks"])?;
        Ok(self.top.join(folder))
    }

    /// Returns git's own folder that all the repository's worktrees share.
    pub(crate) fn common_folder(&self) -> Option<PathBuf> {
        let folder = self.read(
            "find git's common folder",
            |repository| Ok(repository.commondir().to_owned()),
            |top| Ok(top.join(process::read_text(top, &["rev-parse", "--git-common-dir"])?)),
        )?;
        folder.canonical().ok_or_log("resolve git's common folder")
    }

    /// Makes git ignore the file `name` at the project's root, without changing a committed file.
    pub(crate) fn ignore_locally(&self, name: &str) -> Result<()> {
        let path = self.prefix.child(name);
        if !process::run(&self.top, &["ls-files", "--", path.as_str()], None)?.is_empty() {
            return Err(Error::precondition(format!(
                "{name} is tracked by git, so nothing personal is written there"
            )));
        }
        let git_folder = self.common_folder().unwrap_or_else(|| self.top.join(".git"));
        let exclude_file = git_folder.join("info/exclude");
        let mut rules = read_if_present(&exclude_file)?.unwrap_or_default();
        if String::from_utf8_lossy(&rules).lines().any(|line| line == name) {
            return Ok(());
        }
        if !rules.is_empty() && !rules.ends_with(b"\n") {
            rules.push(b'\n');
        }
        rules.extend(format!("{name}\n").bytes());
        write_durably(&exclude_file, &rules)
            .map_err(|cause| Error::io("write", &exclude_file, cause))
    }

    /// Makes a path that is relative to `top` relative to the project, if it lies in the project.
    pub(crate) fn in_project<'a>(&self, path: &'a RelPath) -> Option<&'a RelPath> {
        path.strip_folder(&self.prefix)
    }

    /// Returns where HEAD is, or `None` before the first commit and if git cannot tell.
    pub(crate) fn head_state(&self) -> Option<HeadState> {
        let head = self.read("read HEAD", libgit2::head, command::head)?;
        // Only a shallow clone has this file.
        let shallow = std::fs::read_to_string(head.shallow_file).unwrap_or_default();
        Some(HeadState { head: head.commit, shallow: shallow.lines().map(str::to_owned).collect() })
    }

    /// Tells whether it is certain that HEAD's branch has no commit yet.
    pub(crate) fn is_unborn(&self) -> bool {
        self.read("look for a first commit", libgit2::is_unborn, command::is_unborn) == Some(true)
    }

    /// Returns the newest `limit` commits that are not merges, newest first, and perhaps the merges
    /// between them. Those in `cached` need not be read again. Their paths are relative to `top`.
    /// Returns `None` if the history cannot be read.
    pub(crate) fn log(
        &self,
        position: &HeadState,
        cached: Vec<Commit>,
        limit: usize,
    ) -> Option<Vec<Commit>> {
        self.read(
            "read the history",
            |repository| libgit2::log(repository, position, cached, limit),
            |top| command::log(top, limit),
        )
    }

    /// Returns the newest commit that HEAD and `revision` share, or `revision`'s own if they share
    /// none.
    pub(crate) fn fork_point(&self, revision: &str) -> Result<ForkPoint> {
        let base = self.read(
            "resolve a revision",
            |repository| libgit2::fork_point(repository, revision),
            |top| command::fork_point(top, revision),
        );
        base.ok_or_else(|| {
            Error::not_found(format!("`{revision}` is not a commit of this repository")).with_hint(
                "name a branch, tag or commit, such as `origin/main`; a shallow clone may need \
                 `git fetch --unshallow`",
            )
        })
    }

    /// Returns the files that differ from the commit `base`, untracked ones included. Without a
    /// base, that is all files.
    pub(crate) fn changed_since(&self, base: Option<&str>) -> Result<Vec<String>> {
        let changed = self.read(
            "list the changed files",
            |repository| Ok(self.settle_doubts(libgit2::changed_since(repository, base)?)),
            |top| command::changed_since(top, base),
        );
        // Without a base all files count as changed, which is wrong if HEAD is only unreadable.
        let changed = changed.filter(|_| base.is_some() || self.is_unborn()).ok_or_else(|| {
            let top = self.top.display();
            Error::external(format!("cannot read the state of the repository at {top}"))
                .with_hint("`git status` may say why")
        })?;
        Ok(self.project_paths(changed.iter().map(|path| &**path)))
    }

    /// Drops the doubtful files that the `git` command finds unchanged.
    fn settle_doubts(&self, changed: ChangedFiles) -> Vec<RelPathBuf> {
        let ChangedFiles { mut certain, mut doubtful } = changed;
        if !doubtful.is_empty()
            && let Some(unstaged) = command::unstaged(&self.top).ok_or_log("confirm the changes")
        {
            let unstaged: HashSet<RelPathBuf> = unstaged.into_iter().collect();
            doubtful.retain(|path| unstaged.contains(path));
        }
        certain.append(&mut doubtful);
        certain
    }

    /// Returns the contents that `path` has in `commit`.
    pub(crate) fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.blob(&format!("{commit}:{}", self.prefix.child(path)))
    }

    /// Tells whether `commit` has a file or folder at `path`.
    pub(crate) fn has_path(&self, commit: &str, path: &str) -> bool {
        let object = format!("{commit}:{}", self.prefix.child(path));
        let found = self.read(
            "look for a path in a commit",
            |repository| Ok(repository.revparse_single(&object).is_ok()),
            |top| Ok(process::read_bytes(top, &["rev-parse", "--verify", &object]).is_ok()),
        );
        found == Some(true)
    }

    /// Returns the id and the author's time of the last commit up to `revision` that changed `path`.
    pub(crate) fn last_change(&self, revision: &str, path: &str) -> Option<(String, i64)> {
        let path = self.prefix.child(path);
        let arguments = ["log", "--max-count=1", "--format=%H %at", revision, "--", path.as_str()];
        let line =
            process::read_text(&self.top, &arguments).ok_or_log("find a file's last commit")?;
        let (id, time) = line.split_once(' ')?;
        Some((id.to_owned(), time.parse().ok()?))
    }

    /// Returns one version of a file that a merge left in conflict. `stage` is 1 for the common
    /// ancestor's, 2 for ours and 3 for theirs.
    pub(crate) fn conflict_version(&self, stage: u8, path: &str) -> Option<Vec<u8>> {
        let path = self.prefix.child(path);
        self.read(
            "read one side of a conflict",
            |repository| libgit2::conflict_stage(repository, stage, &path),
            |top| command::blob(top, &format!(":{stage}:{path}")),
        )
    }

    /// Returns the tracked files that a sparse checkout leaves out.
    pub(crate) fn outside_sparse_checkout(&self) -> Vec<String> {
        if let Some(repository) = &self.libgit2
            && !repository.path().join("info/sparse-checkout").exists()
        {
            return Vec::new();
        }
        let skipped = self.read(
            "list the files outside the sparse checkout",
            libgit2::skip_worktree_files,
            command::skip_worktree_files,
        );
        let skipped = skipped.iter().flatten().map(|path| &**path);
        self.project_paths(skipped.filter(|path| !self.top.join(path).exists()))
    }

    /// Tells whether any commit in HEAD's history had `path`.
    pub(crate) fn ever_had(&self, path: &str) -> bool {
        command::ever_had(&self.top, &self.prefix.child(path))
            .ok_or_log("search the history for a path")
            .unwrap_or(false)
    }

    /// Returns the files that the commits in HEAD's history added, apart from merges.
    pub(crate) fn added_files(&self) -> Vec<String> {
        let added = command::added_files(&self.top).ok_or_log("list the files in the history");
        self.project_paths(added.iter().flatten().map(|path| &**path))
    }

    /// Returns the contents of a file that is named by its hash or as `COMMIT:PATH`.
    pub(super) fn blob(&self, object: &str) -> Option<Vec<u8>> {
        self.read(
            "read a file from git",
            |repository| libgit2::blob(repository, object),
            |top| command::blob(top, object),
        )
    }

    /// Keeps those of the repository's `paths` that lie in the project, relative to its root.
    pub(super) fn project_paths<'a>(
        &self,
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> Vec<String> {
        paths.filter_map(|path| self.in_project(path)).map(RelPath::to_string).collect()
    }

    /// Asks libgit2, and if that fails the `git` command. `action` names the question in the log.
    pub(super) fn read<T>(
        &self,
        action: &str,
        with_libgit2: impl FnOnce(&Repository) -> std::result::Result<T, git2::Error>,
        with_command: impl FnOnce(&Path) -> std::result::Result<T, Failure>,
    ) -> Option<T> {
        if let Some(repository) = &self.libgit2
            && let Some(answer) = with_libgit2(repository)
                .ok_or_log(format_args!("{action} with libgit2, so the git command is tried"))
        {
            return Some(answer);
        }
        with_command(&self.top).ok_or_log(format_args!("{action} with the git command either"))
    }
}
