//! Opening an agent's SQLite database without writing to it or beside it.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rusqlite::{Connection, OpenFlags};

use crate::sessions::files::read_at;

/// A writer locks readers out only for a moment, as it checkpoints or recovers.
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);
/// The byte at this offset of a database is 2 if it uses a write-ahead log.
const WRITE_VERSION_OFFSET: u64 = 18;
const ESCAPED_IN_URI: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#');

pub(super) fn open_read_only(path: &Path) -> rusqlite::Result<Connection> {
    let escaped = utf8_percent_encode(&path.to_string_lossy(), ESCAPED_IN_URI).to_string();
    // Even a reader would create the missing log and its index, and leave them behind.
    let option = if is_closed_cleanly(path) { "immutable=1" } else { "mode=ro" };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?{option}"), flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// Tells whether a database uses a write-ahead log and has none, so that no program has it open.
fn is_closed_cleanly(path: &Path) -> bool {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    !Path::new(&log).exists()
        && File::open(path).is_ok_and(|mut file| read_at(&mut file, WRITE_VERSION_OFFSET, 1) == [2])
}
