//! Learning from the system that nothing has happened in some folders.
//!
//! Linux queues an event before the call that caused it returns, so an empty queue is proof. The
//! events of macOS and Windows arrive a little later, and so prove nothing.

#[cfg(target_os = "linux")]
pub(crate) use linux::FileEvents;
#[cfg(not(target_os = "linux"))]
pub(crate) use other::FileEvents;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::io::{self, Read};
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    const WATCH_LIMIT_FILE: &str = "/proc/sys/fs/inotify/max_user_watches";
    /// Editors and build tools draw on the same limit, so only one watch in this many is taken.
    const WATCH_LIMIT_SHARE: usize = 4;
    /// The magic numbers of ext4, XFS, Btrfs, F2FS, ZFS, tmpfs and overlayfs. A network or a host can
    /// change other file systems without an event.
    const LOCAL_FILE_SYSTEMS: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010, 0x2fc1_2fc1, 0x0102_1994, 0x794c_7630];
    const CHANGES: WatchFlags = WatchFlags::ALL_EVENTS
        .difference(WatchFlags::ACCESS)
        .difference(WatchFlags::OPEN)
        .difference(WatchFlags::CLOSE_NOWRITE);

    pub(crate) struct FileEvents(File);

    impl FileEvents {
        /// Prepares to watch about `path_count` paths.
        pub(crate) fn new(path_count: usize) -> io::Result<Self> {
            let limit: usize =
                fs::read_to_string(WATCH_LIMIT_FILE)?.trim().parse().map_err(io::Error::other)?;
            if path_count > limit / WATCH_LIMIT_SHARE {
                return Err(io::Error::other(format!("{WATCH_LIMIT_FILE} is too low")));
            }
            Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?.into()))
        }

        /// Watches a file, or a folder and the files directly in it.
        pub(crate) fn watch(&self, path: &Path) -> io::Result<()> {
            if !LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(path)?.f_type as u32)) {
                return Err(io::Error::other("the file system is not known to be local"));
            }
            inotify::add_watch(&self.0, path, CHANGES)?;
            Ok(())
        }

        /// Empties the queue, and tells whether it was empty already.
        pub(crate) fn was_quiet(&self) -> bool {
            let mut buffer = [0; 4096];
            let mut is_quiet = true;
            loop {
                match (&self.0).read(&mut buffer) {
                    Ok(1..) => is_quiet = false,
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => return is_quiet,
                    _ => return false,
                }
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod other {
    use std::io;
    use std::path::Path;

    pub(crate) struct FileEvents;

    impl FileEvents {
        pub(crate) fn new(_: usize) -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn watch(&self, _: &Path) -> io::Result<()> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn was_quiet(&self) -> bool {
            false
        }
    }
}
