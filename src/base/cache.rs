//! The cache's files about one project. Every file is checked before use, and one that cannot be
//! read or written only costs the time to rebuild it.
//!
//! Each version of lodemap has its own folders, so that two versions can take turns.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use memmap2::{Mmap, MmapOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fs::{Lock, create_private_folder, remove_abandoned_drafts, write_atomically};
use super::log::OkOrLog;

/// Each file starts with a version and a CRC-32 of the rest. The default version is build.rs's
/// hash of the source code.
const DEFAULT_VERSION: &str = env!("LODEMAP_CACHE_VERSION");
const CHECKSUM_BYTES: usize = 4;
const HEADER_BYTES: usize = DEFAULT_VERSION.len() + CHECKSUM_BYTES;
const FOLDER_NAME_DIGITS: usize = 24;
/// This file holds the path of the project that a cache folder is about. Its time of modification
/// is when the folder was last used, to within [`USE_RECORD_INTERVAL`].
const ROOT_FILE: &str = "root";
const USE_RECORD_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
/// Another version's folder is removed once it has not been used for this long.
const MAX_DISUSE: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// For these kinds, a folder with no version in its name is from release 0.1.0. For the others,
/// such a folder holds what every version shares.
const UNSHARED_KINDS: [&str; 3] = ["code", "memory", "sessions"];
/// Backup tools, and lodemap's own walk, skip a folder whose CACHEDIR.TAG has this text.
const CACHEDIR_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
/// This is longer than it takes to index a very large project for the first time.
const LOCK_TIMEOUT: Duration = Duration::from_secs(300);

/// The contents of a cache file, or what would have been written to one.
pub(crate) enum Bytes {
    Mapped { file: Mmap, header_bytes: usize },
    Owned(Vec<u8>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped { file, header_bytes } => &file[*header_bytes..],
            Self::Owned(bytes) => bytes,
        }
    }
}

/// One folder of the cache. Its methods log their failures and return `None`.
#[derive(Clone)]
pub(crate) struct CacheDir {
    version: &'static [u8],
    /// This is `None` if there is no cache, and then nothing is ever stored.
    folder: Option<PathBuf>,
    root: PathBuf,
}

impl CacheDir {
    /// Names the folder for one `kind` of data, such as "code", about the project at `root`, and
    /// records that it is in use.
    pub(crate) fn new(cache: Option<&Path>, kind: &str, root: &Path) -> Self {
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let name = format!("{}-{DEFAULT_VERSION}", &hash[..FOLDER_NAME_DIGITS]);
        let store = Self {
            version: DEFAULT_VERSION.as_bytes(),
            folder: cache.map(|cache| cache.join(kind).join(name)),
            root: root.to_owned(),
        };
        store.record_use();
        store
    }

    /// Switches to the folder that all versions of lodemap share, for files that stay valid when it
    /// changes. They have a fixed `version` of their own.
    #[cfg(feature = "embeddings")]
    pub(crate) fn with_version(self, version: &'static [u8]) -> Self {
        let shared = |folder: PathBuf| {
            let (project, _) = folder.file_name()?.to_str()?.split_once('-')?;
            Some(folder.with_file_name(project))
        };
        Self { version, folder: self.folder.and_then(shared), root: self.root }
    }

    /// Returns the names of the files that start with `prefix`.
    pub(crate) fn file_names(&self, prefix: &str) -> Vec<String> {
        let Some(Ok(entries)) = self.folder.as_deref().map(Path::read_dir) else {
            return Vec::new();
        };
        entries
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.starts_with(prefix))
            .collect()
    }

    /// Deletes a file, and tells whether there was one to delete.
    pub(crate) fn remove(&self, name: &str) -> bool {
        let Some(folder) = &self.folder else { return false };
        fs::remove_file(folder.join(name))
            .ok_or_log(format_args!("remove {name} from the cache"))
            .is_some()
    }

    /// Returns a file's contents, if its version and checksum are right.
    pub(crate) fn read(&self, name: &str) -> Option<Bytes> {
        let path = self.folder.as_ref()?.join(name);
        match self.map_and_check(&path) {
            Ok(bytes) => {
                tracing::debug!(bytes = bytes.len(), "cache hit for {}", path.display());
                Some(bytes)
            }
            Err(reason) => {
                tracing::debug!("cache miss for {}: {reason}", path.display());
                None
            }
        }
    }

    /// Reads a value that [`Self::save`] wrote.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        postcard::from_bytes(&self.read(name)?).ok_or_log(format_args!("decode the cached {name}"))
    }

    /// Returns a file's version and checksum, which show cheaply whether it has been replaced.
    pub(crate) fn header(&self, name: &str) -> Option<[u8; HEADER_BYTES]> {
        let mut file = File::open(self.folder.as_ref()?.join(name)).ok()?;
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        Some(header)
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> Option<()> {
        let parts = [self.version, &crc32fast::hash(contents).to_le_bytes(), contents];
        write_atomically(&self.path(name)?, &parts)
            .ok_or_log(format_args!("write {name} to the cache"))
    }

    /// Writes a file and maps it, so that its contents take memory only while they are being read.
    pub(crate) fn write_and_map(&self, name: &str, contents: &[u8]) -> Option<Bytes> {
        self.write(name, contents)?;
        let file = map(&self.path(name)?, &MmapOptions::new()).ok_or_log("map a cache file")?;
        Some(Bytes::Mapped { file, header_bytes: self.version.len() + CHECKSUM_BYTES })
    }

    /// Returns the path of a file that the caller writes and checks itself.
    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.ensure_folder()?.join(name))
    }

    pub(crate) fn save(&self, name: &str, value: &impl Serialize) -> Option<()> {
        let bytes = postcard::to_stdvec(value).ok_or_log(format_args!("encode {name}"))?;
        self.write(name, &bytes)
    }

    /// Locks the folder, so that of several processes one builds and the others reuse its work.
    pub(crate) fn lock(&self) -> Option<Lock> {
        self.lock_within(LOCK_TIMEOUT)
    }

    /// Works like [`Self::lock`] for a caller that cannot wait longer than `timeout`.
    pub(crate) fn lock_within(&self, timeout: Duration) -> Option<Lock> {
        Lock::on_folder(self.ensure_folder()?, timeout).ok_or_log("lock the cache")
    }

    /// Deletes the files that `is_unwanted` picks by name, and those that a killed writer left.
    pub(crate) fn remove_where(&self, is_unwanted: impl Fn(&str) -> bool) {
        for name in self.file_names("") {
            if is_unwanted(&name) {
                self.remove(&name);
            }
        }
        if let Some(folder) = &self.folder {
            remove_abandoned_drafts(folder);
        }
    }

    /// Deletes the files that start with `prefix` and have not been written for two weeks.
    pub(crate) fn remove_old(&self, prefix: &str) {
        let Some(folder) = &self.folder else { return };
        self.remove_where(|name| {
            let written = folder.join(name).metadata().and_then(|metadata| metadata.modified());
            name.starts_with(prefix) && written.is_ok_and(|time| is_older_than(time, MAX_DISUSE))
        });
    }

    fn map_and_check(&self, path: &Path) -> io::Result<Bytes> {
        let mapped = map(path, MmapOptions::new().populate())?;
        let Some(rest) = mapped.strip_prefix(self.version) else {
            return Err(io::Error::other("the file is not from this version of lodemap"));
        };
        let is_intact =
            rest.split_first_chunk::<CHECKSUM_BYTES>().is_some_and(|(checksum, contents)| {
                *checksum == crc32fast::hash(contents).to_le_bytes()
            });
        if !is_intact {
            return Err(io::Error::other("the file's checksum is wrong"));
        }
        Ok(Bytes::Mapped { file: mapped, header_bytes: self.version.len() + CHECKSUM_BYTES })
    }

    /// Returns the folder, which is created on first use.
    fn ensure_folder(&self) -> Option<&Path> {
        let folder = self.folder.as_deref()?;
        if !folder.join(ROOT_FILE).exists() {
            let all_projects = folder.parent()?;
            self.create_folder(folder, all_projects)
                .ok_or_log(format_args!("create the cache at {}", folder.display()))?;
            remove_unused_folders(all_projects);
        }
        Some(folder)
    }

    /// Once a day, marks the folder as used and clears away those that are not.
    fn record_use(&self) {
        let Some(folder) = &self.folder else { return };
        let root_file = folder.join(ROOT_FILE);
        let last_use = root_file.metadata().and_then(|metadata| metadata.modified());
        if last_use.is_ok_and(|time| is_older_than(time, USE_RECORD_INTERVAL))
            && let Some(all_projects) = folder.parent()
            && self
                .create_folder(folder, all_projects)
                .ok_or_log("mark the cache as used")
                .is_some()
        {
            remove_unused_folders(all_projects);
        }
    }

    fn create_folder(&self, folder: &Path, all_projects: &Path) -> io::Result<()> {
        // The index holds names and commit messages of code that may be private.
        create_private_folder(folder)?;
        fs::write(all_projects.join("CACHEDIR.TAG"), CACHEDIR_TAG)?;
        write_atomically(&folder.join(ROOT_FILE), &[self.root.as_os_str().as_encoded_bytes()])
    }
}

fn map(path: &Path, options: &MmapOptions) -> io::Result<Mmap> {
    let file = File::open(path)?;
    // SAFETY: cache files are replaced by renaming and never written in place, so the mapped bytes
    // do not change.
    #[allow(unsafe_code)]
    unsafe {
        options.map(&file)
    }
}

/// Without this, every short-lived checkout and every upgrade would leave an index behind for good.
fn remove_unused_folders(all_projects: &Path) {
    let Some(entries) = all_projects.read_dir().ok_or_log("list the cache") else { return };
    for folder in entries.flatten().map(|entry| entry.path()) {
        let Ok(root) = fs::read_to_string(folder.join(ROOT_FILE)) else { continue };
        let is_deleted = matches!(Path::new(&root).try_exists(), Ok(false));
        if is_deleted || (is_of_another_version(&folder) && is_disused(&folder)) {
            fs::remove_dir_all(folder).ok_or_log("remove an unused folder of the cache");
        }
    }
}

fn is_of_another_version(folder: &Path) -> bool {
    match folder.file_name().and_then(|name| name.to_str()?.split_once('-')) {
        Some((_, version)) => version != DEFAULT_VERSION,
        None => folder
            .parent()
            .is_some_and(|parent| UNSHARED_KINDS.iter().any(|kind| parent.ends_with(kind))),
    }
}

/// Tells whether no file in `folder` was written or read lately. Release 0.1.0 does not record its
/// use, so the times of reading count too, except that of the file which the search for unused
/// folders reads.
fn is_disused(folder: &Path) -> bool {
    let Some(entries) = folder.read_dir().ok_or_log("list the cache") else { return false };
    entries.flatten().all(|entry| {
        let Ok(metadata) = entry.metadata() else { return false };
        let read = metadata.accessed().ok().filter(|_| entry.file_name() != ROOT_FILE);
        metadata.modified().into_iter().chain(read).all(|time| is_older_than(time, MAX_DISUSE))
    })
}

fn is_older_than(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}
