//! Keeping the vault in a git repository, and syncing it between the user's machines.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::dir::id_of;
use super::file::MemoryFile;
use super::merge;
use super::vault::{MARKER_FOLDER, TOMBSTONE_FOLDER, Vault};
use crate::base::error::{Error, Result};
use crate::base::fs::{Canonical, decode, write_durably};
use crate::base::log::OkOrLog;
use crate::base::text::redact::{has_secret, redact};
use crate::git::{self, Git};

/// A push that loses a race with another machine is tried again after merging.
const MAX_PUSH_ATTEMPTS: usize = 3;

#[derive(Serialize)]
pub(crate) struct VaultStatus {
    pub(crate) path: String,
    /// Whether the vault is a git repository.
    pub(crate) repository: bool,
    pub(crate) remote: Option<String>,
    pub(crate) memories: usize,
    /// How many memories have changed since the last sync.
    pub(crate) changed: usize,
    /// How many commits the remote lacked when it was last fetched.
    pub(crate) unpushed: usize,
}

#[derive(Default, Serialize)]
pub(crate) struct SyncReport {
    /// How many memories were changed on this machine.
    pub(crate) sent: usize,
    /// How many memories were changed on other machines.
    pub(crate) received: usize,
    /// The files that were changed on both sides, and now hold both changes.
    pub(crate) merged: Vec<String>,
    /// The files from which a secret was taken out before they were committed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) redacted: Vec<String>,
    pub(crate) remote: Option<String>,
}

impl Vault {
    /// Makes the vault a git repository if it is not one, and sets its remote if one is given.
    pub(crate) fn init(&self, remote: Option<&str>) -> Result<VaultStatus> {
        let _lock = self.top_dir().lock()?;
        if self.is_repository() {
            self.refuse_other_repository()?;
        } else {
            self.git(&["init", "--quiet", "--initial-branch=main"])?;
        }
        self.write_gitignore_if_missing()?;
        if let Some(remote) = remote {
            self.set_remote(remote)?;
        }
        Ok(self.status())
    }

    pub(crate) fn status(&self) -> VaultStatus {
        let mut status = VaultStatus {
            path: self.folder.display().to_string(),
            repository: self.is_repository(),
            remote: None,
            memories: self.count_memories(),
            changed: 0,
            unpushed: 0,
        };
        if status.repository {
            status.remote = self.remote();
            status.changed =
                self.count_lines(&["status", "--porcelain", "--untracked-files=all", "--", "*.md"]);
            status.unpushed = self.count_lines(&["rev-list", "HEAD", "--not", "--remotes=origin"]);
        }
        status
    }

    /// Commits, merges what other machines have sent, and pushes. The vault is not locked while
    /// git waits for the network.
    pub(crate) fn sync(&self) -> Result<SyncReport> {
        let _stage = tracing::debug_span!("sync_vault").entered();
        if !self.is_repository() {
            let message = format!("the vault at {} is not a git repository", self.folder.display());
            return Err(Error::precondition(message).with_hint("run `lodemap vault init <remote>`"));
        }
        self.refuse_other_repository()?;
        let mut report = SyncReport { remote: self.remote(), ..SyncReport::default() };
        {
            let _lock = self.top_dir().lock()?;
            self.commit(&mut report)?;
        }
        let branch = self.git(&["symbolic-ref", "--short", "HEAD"])?;
        if report.remote.is_some() {
            self.pull_and_push(&branch, &mut report)?;
        }
        Ok(report)
    }

    fn pull_and_push(&self, branch: &str, report: &mut SyncReport) -> Result<()> {
        let remote_branch = format!("refs/remotes/origin/{branch}");
        for attempt in 1..=MAX_PUSH_ATTEMPTS {
            self.git(&["fetch", "--quiet", "origin"])?;
            // The remote has no such branch before the first push.
            if self.git(&["rev-parse", "--verify", "--quiet", &remote_branch]).is_ok() {
                let _lock = self.top_dir().lock()?;
                self.commit(report)?;
                self.merge(&remote_branch, report)?;
            }
            match self.git(&["push", "--quiet", "origin", &format!("HEAD:refs/heads/{branch}")]) {
                Ok(_) => break,
                Err(cause) if attempt == MAX_PUSH_ATTEMPTS => {
                    return Err(cause.with_hint("nothing is lost; sync again later"));
                }
                // The cause is left out, since the remote's address may hold a password.
                Err(_) => tracing::debug!(attempt, "could not push the vault"),
            }
        }
        Ok(())
    }

    /// Commits the changed files. This also completes a merge that has conflicts or was
    /// interrupted.
    fn commit(&self, report: &mut SyncReport) -> Result<()> {
        self.resolve_conflicts(report)?;
        let changed = self.changed_files()?;
        for name in changed.split_terminator('\0') {
            if redact_or_refuse(&self.folder.join(name))? {
                report.redacted.push(name.to_owned());
            }
            if name.ends_with(".md") {
                report.sent += 1;
            }
        }
        let stage_from_stdin = ["update-index", "--add", "--remove", "-z", "--stdin"];
        git::run_as_user(&self.folder, &stage_from_stdin, Some(changed.as_bytes()))?;
        if self.is_merging() || self.has_staged_changes() {
            self.git(&["commit", "--quiet", "--message", "Sync memories"])?;
        }
        Ok(())
    }

    /// Lists the files to commit, each followed by a NUL. The kinds of file are named here, so that
    /// no edit of .gitignore lets another kind in.
    fn changed_files(&self) -> Result<String> {
        let markers = format!("*/{MARKER_FOLDER}/*");
        let tombstones = format!("*/{TOMBSTONE_FOLDER}/*");
        let command = ["ls-files", "-z", "--modified", "--others", "--"];
        let pathspecs = ["*.md", ".gitignore", &markers, &tombstones];
        self.git(&[&command[..], &pathspecs].concat())
    }

    fn merge(&self, remote_branch: &str, report: &mut SyncReport) -> Result<()> {
        let before = self.git(&["rev-parse", "HEAD"])?;
        let merged = self.git(&[
            "merge",
            "--quiet",
            "--no-edit",
            "--ff",
            "--allow-unrelated-histories",
            // Memories look alike, so git could take a deleted one for the old name of a new one.
            "-Xno-renames",
            remote_branch,
        ]);
        if let Err(cause) = merged {
            // A merge that stopped at conflicts is still in progress, and committing resolves them.
            if !self.is_merging() {
                return Err(cause);
            }
            self.commit(report)?;
        }
        let received =
            self.git(&["diff", "--name-only", "--no-renames", &before, "HEAD", "--", "*.md"])?;
        report.received += received.lines().count();
        Ok(())
    }

    fn resolve_conflicts(&self, report: &mut SyncReport) -> Result<()> {
        let conflicted = self.git(&["diff", "--name-only", "--diff-filter=U", "-z"])?;
        for name in conflicted.split_terminator('\0') {
            let repository = Git::require(&self.folder)?;
            let path = self.folder.join(name);
            // git's index holds the three versions of a conflicted file as stages 1 to 3.
            let [base, ours, theirs] =
                [1, 2, 3].map(|stage| repository.conflict_version(stage, name));
            let Some(merged) =
                merge::three_way(base.as_deref(), ours, theirs, "On another machine")
            else {
                let message =
                    format!("{} was changed on two machines, and cannot be merged", path.display());
                return Err(Error::invalid_data(message)
                    .with_hint("edit it, run `git add` on it in the vault, and sync again"));
            };
            write_durably(&path, &merged).map_err(|cause| Error::io("write", &path, cause))?;
            self.git(&["update-index", "--add", "--", name])?;
            report.merged.push(name.to_owned());
        }
        Ok(())
    }

    fn write_gitignore_if_missing(&self) -> Result<()> {
        let path = self.folder.join(".gitignore");
        if path.exists() {
            return Ok(());
        }
        let rules = format!(
            "# Nothing but memories is ever committed.\n*\n!*/\n!*.md\n!/.gitignore\n\
             !**/{MARKER_FOLDER}/*\n!**/{TOMBSTONE_FOLDER}/*\n"
        );
        write_durably(&path, rules.as_bytes()).map_err(|cause| Error::io("write", &path, cause))
    }

    fn set_remote(&self, remote: &str) -> Result<()> {
        // A local path is made absolute, because git would read it from the vault's folder.
        let address = match Path::new(remote).canonical() {
            Ok(local_path) => local_path.display().to_string(),
            Err(_) => remote.to_owned(),
        };
        let action = if self.remote().is_some() { "set-url" } else { "add" };
        self.git(&["remote", action, "--", "origin", &address])?;
        Ok(())
    }

    /// Fails if the folder is a repository of code or notes, which a sync would commit and push.
    fn refuse_other_repository(&self) -> Result<()> {
        let ignore_rules = fs::read_to_string(self.folder.join(".gitignore"));
        let is_vault = ignore_rules.is_ok_and(|rules| rules.contains(MARKER_FOLDER));
        if is_vault || self.git(&["ls-files"])?.is_empty() {
            return Ok(());
        }
        let message = format!("{} is a git repository of something else", self.folder.display());
        Err(Error::precondition(message).with_hint("give the vault a folder of its own"))
    }

    fn count_memories(&self) -> usize {
        let mut dirs = self.all_personal_dirs();
        dirs.extend([self.global_dir(), self.top_dir()]);
        let mut count = 0;
        for dir in dirs {
            let Ok(listing) = dir.folder.read_dir() else { continue };
            let names = listing.flatten().map(|file| file.file_name());
            count += names.filter(|name| name.to_str().and_then(id_of).is_some()).count();
        }
        count
    }

    /// Counts the lines that a git command prints. A command that fails counts as printing none.
    fn count_lines(&self, arguments: &[&str]) -> usize {
        let output = self.git(arguments).ok_or_log("read the vault's status");
        output.map_or(0, |output| output.lines().count())
    }

    fn is_repository(&self) -> bool {
        self.folder.join(".git").exists()
    }

    fn is_merging(&self) -> bool {
        self.folder.join(".git/MERGE_HEAD").exists()
    }

    fn has_staged_changes(&self) -> bool {
        self.git(&["diff", "--cached", "--quiet"]).is_err()
    }

    /// Returns the remote's address, without any password in it.
    fn remote(&self) -> Option<String> {
        let address = self.git(&["remote", "get-url", "origin"]).ok()?;
        Some(redact(&address).into_owned())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        git::run_as_user(&self.folder, arguments, None)
    }
}

/// Redacts a memory that was stored under older rules, as adding it would today, and tells whether
/// it did. Fails if a secret seems to be in text that a person wrote, which is theirs to change.
fn redact_or_refuse(path: &Path) -> Result<bool> {
    // A file that was deleted holds no secret.
    let Ok(bytes) = fs::read(path) else { return Ok(false) };
    let is_refused = match MemoryFile::parse(&bytes) {
        Ok(file) if !file.has_secret() => false,
        Ok(file) if file.has_handwritten_secret() || path.is_symlink() => true,
        Ok(file) => {
            write_durably(path, &file.redacted().to_bytes())
                .map_err(|cause| Error::io("write", path, cause))?;
            return Ok(true);
        }
        Err(_) => decode(bytes).is_some_and(|text| has_secret(&text)),
    };
    if !is_refused {
        return Ok(false);
    }
    let message = format!("{} seems to hold a secret, so nothing was synced", path.display());
    Err(Error::precondition(message).with_hint("take it out, and sync again"))
}
