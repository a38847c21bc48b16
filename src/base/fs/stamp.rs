//! Telling from metadata alone that a file has not changed.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::RelPath;

/// File systems with fractional timestamps advance them at least this often.
const FINE_TICK: Duration = Duration::from_millis(25);
/// FAT rounds to two seconds, ext3 and HFS+ to one.
const COARSE_TICK: Duration = Duration::from_millis(2100);

/// A digest of a file's size, times and inode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// The stamp of a file that is missing or was written too recently to trust its times. It
    /// matches no stamp, so the file is read again.
    pub(crate) const UNTRUSTED: Self = Self(0);

    /// Tells whether the file is certainly as it was when `earlier` was taken.
    pub(crate) fn is_unchanged_since(self, earlier: Self) -> bool {
        self == earlier && self != Self::UNTRUSTED
    }
}

/// Takes stamps. It holds the moment at which a check of the files began, to tell which of them
/// were written too recently.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Clock(Duration);

impl Clock {
    pub(crate) fn now() -> Self {
        Self(since_epoch(SystemTime::now()))
    }

    /// Returns a clock that trusts even the newest times. It suits a watcher, which sees a missed
    /// write together with the next one, and files that are only ever replaced by renaming.
    pub(crate) fn trusting_all() -> Self {
        Self(Duration::MAX)
    }

    /// Returns a file's stamp. A file that was written in the file system's current tick could be
    /// written again without its times moving, so it is untrusted until that tick has passed.
    pub(crate) fn stamp(self, metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().map_or(Duration::ZERO, since_epoch);
        let (changed, inode) = change_time_and_inode(metadata).unwrap_or((modified, 0));
        self.digest(metadata.len(), modified, changed, inode)
    }

    fn digest(self, size: u64, modified: Duration, changed: Duration, inode: u64) -> Stamp {
        if !self.is_past_tick_of(changed) {
            return Stamp::UNTRUSTED;
        }
        let parts = [size, modified.as_nanos() as u64, changed.as_nanos() as u64, inode];
        // Setting the lowest bit keeps the digest apart from the untrusted stamp, which is zero.
        Stamp(xxh3_64(parts.map(u64::to_le_bytes).as_flattened()) | 1)
    }

    /// Returns the stamp of what is at `path`, without following a symlink.
    pub(crate) fn stamp_path(self, path: &Path) -> Stamp {
        path.symlink_metadata().map_or(Stamp::UNTRUSTED, |metadata| self.stamp(&metadata))
    }

    /// Tells whether there is something at `path` that has not changed since this clock's moment.
    pub(crate) fn is_after_last_change_of(self, path: &Path) -> bool {
        self.stamp_path(path) != Stamp::UNTRUSTED
    }

    fn is_past_tick_of(self, time: Duration) -> bool {
        let tick = if time.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        time.saturating_add(tick) < self.0
    }
}

/// Stamps many files below one root, which should come in sorted order.
pub(crate) struct Stamper<'a> {
    root: &'a Path,
    clock: Clock,
    /// The folder of the last file stays open, which spares the system looking it up again.
    #[cfg(target_os = "linux")]
    folder: Option<(&'a RelPath, std::fs::File)>,
}

impl<'a> Stamper<'a> {
    pub(crate) fn new(root: &'a Path, clock: Clock) -> Self {
        Self {
            root,
            clock,
            #[cfg(target_os = "linux")]
            folder: None,
        }
    }

    /// Gives the same stamp as [`Clock::stamp_path`].
    pub(crate) fn stamp(&mut self, path: &'a RelPath) -> Stamp {
        #[cfg(target_os = "linux")]
        if let Some(stamp) = self.stamp_in_folder(path) {
            return stamp;
        }
        self.clock.stamp_path(&self.root.join(path))
    }

    #[cfg(target_os = "linux")]
    fn stamp_in_folder(&mut self, path: &'a RelPath) -> Option<Stamp> {
        use rustix::fs::{AtFlags, Mode, OFlags, StatxFlags, StatxTimestamp, open, statx};

        let parent = path.parent();
        if self.folder.as_ref().is_none_or(|(open, _)| *open != parent) {
            let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
            self.folder =
                Some((parent, open(self.root.join(parent), flags, Mode::empty()).ok()?.into()));
        }
        let (_, folder) = self.folder.as_ref()?;
        let found =
            statx(folder, path.file_name(), AtFlags::SYMLINK_NOFOLLOW, StatxFlags::BASIC_STATS)
                .ok()?;
        let time = |at: StatxTimestamp| Some(Duration::new(at.tv_sec.try_into().ok()?, at.tv_nsec));
        Some(self.clock.digest(
            found.stx_size,
            time(found.stx_mtime)?,
            time(found.stx_ctime)?,
            found.stx_ino,
        ))
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or(Duration::ZERO)
}

/// Unlike the modification time, the change time cannot be set back by `touch` or `cp -p`.
#[cfg(unix)]
fn change_time_and_inode(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    let seconds = u64::try_from(metadata.ctime()).ok()?;
    let nanos = u32::try_from(metadata.ctime_nsec()).ok()?;
    Some((Duration::new(seconds, nanos), metadata.ino()))
}

#[cfg(not(unix))]
fn change_time_and_inode(_: &Metadata) -> Option<(Duration, u64)> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamper_agrees_with_the_clock() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("src")).unwrap();
        std::fs::write(root.path().join("a"), "one").unwrap();
        std::fs::write(root.path().join("src/a"), "three").unwrap();
        let clock = Clock::trusting_all();
        let mut stamper = Stamper::new(root.path(), clock);
        for path in ["a", "gone/a", "src/a", "src/gone"] {
            let stamp = stamper.stamp(RelPath::new(path));
            assert_eq!(stamp, clock.stamp_path(&root.path().join(path)));
            assert_eq!(stamp == Stamp::UNTRUSTED, path.contains("gone"));
        }
    }

    #[test]
    fn a_time_within_the_current_tick_is_not_trusted() {
        let clock = Clock(Duration::from_millis(100_510));
        assert!(!clock.is_past_tick_of(Duration::from_millis(100_500)));
        assert!(clock.is_past_tick_of(Duration::from_millis(100_400)));
        assert!(
            !clock.is_past_tick_of(Duration::from_secs(99)),
            "whole seconds mean a coarse clock"
        );
        assert!(!clock.is_past_tick_of(Duration::from_millis(200_500)), "a time in the future");
        assert!(!Stamp::UNTRUSTED.is_unchanged_since(Stamp::UNTRUSTED));
    }
}
