//! Replacing a file atomically, by renaming a finished temporary file over it.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::private::create_private_folder;
use super::read::read_if_present;
use crate::base::log::OkOrLog;

const DRAFT_PREFIX: &str = ".lodemap-";
const DRAFT_SUFFIX: &str = ".tmp";
/// The folder for drafts within a repository's git directory.
const GIT_DRAFTS_FOLDER: &str = "lodemap-drafts";
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
const WINDOWS_RENAME_RETRIES: u32 = 50;
const RENAME_RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// Replaces `path` with the concatenated `parts`. An existing file keeps its permissions.
pub(crate) fn write_atomically(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    Draft::new(folder_of(path), path, Access::Inherited, Durability::Unsynced)?
        .write_and_commit(parts)
}

/// Works like [`write_atomically`] for data that cannot be rebuilt: the contents reach the disk
/// before the name does. It also creates missing folders.
///
/// In a git repository the draft lies in the git directory, so that a kill leaves nothing to commit.
pub(crate) fn write_durably(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    let write_through = |drafts: &Path| {
        Draft::new(drafts, path, Access::Inherited, Durability::Synced)?
            .write_and_commit(&[contents])
    };
    sweep_once(folder);
    if let Some(drafts) = git_directory(folder).map(|git| git.join(GIT_DRAFTS_FOLDER))
        && !drafts.is_symlink()
    {
        sweep_once(&drafts);
        // The git directory may be read-only, or on another file system.
        let outcome = create_private_folder(&drafts).and_then(|()| write_through(&drafts));
        if outcome.ok_or_log("write through the git directory").is_some() {
            return Ok(());
        }
    }
    write_through(folder)
}

/// Returns the git directory of the working tree that holds `folder`.
fn git_directory(folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    let mut git = top.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that names the directory.
    if git.is_file() {
        let link = read_if_present(&git).ok_or_log("read a .git file")??;
        git = top.join(str::from_utf8(&link).ok()?.strip_prefix("gitdir:")?.trim());
    }
    git.join("HEAD").is_file().then_some(git)
}

/// Durably replaces a file that nobody but its owner may read at any moment.
pub(crate) fn write_privately(path: &Path, contents: &[u8]) -> io::Result<()> {
    Draft::new(folder_of(path), path, Access::OwnerOnly, Durability::Synced)?
        .write_and_commit(&[contents])
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// The file gets the permissions of the one that it replaces, or else follows the umask.
    Inherited,
    OwnerOnly,
}

/// Whether a write must survive a power cut.
#[derive(Clone, Copy, PartialEq)]
enum Durability {
    Synced,
    Unsynced,
}

/// A temporary file that is to replace another. Dropping it deletes it.
pub(crate) struct Draft<'a> {
    pub(crate) file: NamedTempFile,
    target: &'a Path,
    durability: Durability,
}

impl<'a> Draft<'a> {
    /// Starts a private draft of `target`, for data that is too large to hold in memory and can be
    /// made again.
    #[cfg(feature = "sessions")]
    pub(crate) fn beside(target: &'a Path) -> io::Result<Self> {
        Self::new(folder_of(target), target, Access::OwnerOnly, Durability::Unsynced)
    }

    fn new(
        folder: &Path,
        target: &'a Path,
        access: Access,
        durability: Durability,
    ) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX);
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            // A temporary file is private by default. 0o666 leaves the choice to the umask.
            let mode = if access == Access::OwnerOnly { 0o600 } else { 0o666 };
            builder.permissions(fs::Permissions::from_mode(mode));
        }
        let file = builder.tempfile_in(folder)?;
        if access == Access::Inherited
            && let Ok(old) = target.symlink_metadata()
            && old.is_file()
        {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, target, durability })
    }

    fn write_and_commit(mut self, parts: &[&[u8]]) -> io::Result<()> {
        for part in parts {
            self.file.write_all(part)?;
        }
        self.commit()
    }

    /// Renames the draft over its target.
    pub(crate) fn commit(self) -> io::Result<()> {
        let is_synced = self.durability == Durability::Synced;
        if is_synced {
            self.file.as_file().sync_all()?;
        }
        // Unlike tempfile's `persist`, this rename replaces a file that is being read on Windows.
        let draft = self.file.into_temp_path().keep()?;
        if let Err(cause) = rename(&draft, self.target) {
            fs::remove_file(&draft).ok_or_log("remove a temporary file");
            return Err(cause);
        }
        if cfg!(unix) && is_synced {
            // The new name must outlast a power cut before the caller deletes anything. Some file
            // systems cannot sync a folder, so this may fail.
            File::open(folder_of(self.target))
                .and_then(|folder| folder.sync_all())
                .ok_or_log("sync a folder");
        }
        Ok(())
    }
}

/// On Windows, a rename is refused for as long as a reader or a virus scanner holds either file.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let retries = if cfg!(windows) { WINDOWS_RENAME_RETRIES } else { 0 };
    for _ in 0..retries {
        if fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(RENAME_RETRY_INTERVAL);
    }
    fs::rename(from, to)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Removes abandoned drafts before a process first writes to `folder`, which may have many files.
fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let is_first = SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned());
    if is_first {
        remove_abandoned_drafts(folder);
    }
}

/// Deletes the drafts that killed processes left in `folder`.
pub(crate) fn remove_abandoned_drafts(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten().filter(is_abandoned_draft) {
        fs::remove_file(entry.path()).ok_or_log("remove an abandoned temporary file");
    }
}

fn is_abandoned_draft(entry: &DirEntry) -> bool {
    let is_draft = entry
        .file_name()
        .to_str()
        .is_some_and(|name| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX));
    is_draft && age(entry).is_some_and(|age| age > ABANDONED_AFTER)
}

fn age(entry: &DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}
