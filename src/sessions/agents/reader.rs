//! Feeding a transcript's JSON records, one at a time, to the reader of its format.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::log::OkOrLog;
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::files::has_extension;
use crate::sessions::json::{Object, utf8_lossy};

/// Raise this when a reader would make other turns of the same file, so that all are read again.
pub(in crate::sessions) const READER_VERSION: u64 = 2;
/// The limit on a file that is one JSON document, and so cannot be streamed.
const MAX_DOCUMENT_BYTES: u64 = 128 << 20;
/// This is well above the 12 MB lines that images make.
const MAX_LINE_BYTES: usize = 32 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Turns one format's records into turns.
///
/// A reader is stored in the archive, so that a file that has grown is read on from where it was
/// left. A change to its fields therefore needs a new [`READER_VERSION`].
pub(super) trait Reader: Default + Serialize + DeserializeOwned {
    /// Reads one record. Returns whether it was understood, if only as something to pass over.
    fn read_record(&mut self, record: &Object<'_>, writer: &mut ArchiveWriter) -> bool;

    /// Is told that records were skipped, because only the last turns are wanted. From then on it
    /// should drop all turns if it cannot tell which still stand, so that more of the file is read.
    fn note_gap(&mut self) {}
}

/// A reader as it is stored, with the byte offset at which it stopped.
#[derive(Serialize, Deserialize)]
struct StoredReader<R> {
    reader: R,
    offset: u64,
}

/// How far a transcript has been read.
#[derive(Default)]
pub(in crate::sessions) struct Progress {
    /// The number of bytes read, or zero if the file can only be read from its start.
    pub(in crate::sessions) offset: u64,
    /// The [`Reader`] as JSON, or nothing at the start of a file.
    pub(in crate::sessions) state: Vec<u8>,
}

/// Reads a file of JSON lines, a compressed one, or a single JSON document, as its extension says.
/// It goes on from `from`, and stops at the first record that starts at or after the byte `until`.
pub(super) fn read_records<R: Reader>(
    path: &Path,
    from: &Progress,
    until: u64,
    writer: &mut ArchiveWriter,
) -> io::Result<Progress> {
    let mut reader = R::default();
    if !from.state.is_empty() {
        let stored: StoredReader<R> = serde_json::from_slice(&from.state)?;
        reader = stored.reader;
        if stored.offset != from.offset {
            reader.note_gap();
        }
    }
    let mut file = File::open(path)?;
    let mut offset = 0;
    if has_extension(path, "zst") {
        read_lines(zstd::Decoder::new(file)?, until, &mut reader, writer)?;
    } else if has_extension(path, "json") {
        read_document(file, &mut reader, writer)?;
    } else {
        offset = file.seek(SeekFrom::Start(from.offset))?;
        offset += read_lines(file, until.saturating_sub(from.offset), &mut reader, writer)?;
    }
    Ok(Progress { offset, state: serde_json::to_vec(&StoredReader { reader, offset })? })
}

/// Reads the lines that start before the byte `until`. Returns how many bytes it is done with.
pub(super) fn read_lines(
    input: impl Read,
    until: u64,
    reader: &mut impl Reader,
    writer: &mut ArchiveWriter,
) -> io::Result<u64> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
    let mut line = Vec::new();
    let mut offset = 0;
    while offset < until {
        line.clear();
        let mut length = (&mut input).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        if length == 0 {
            break;
        }
        let is_complete = line.ends_with(b"\n");
        if length == MAX_LINE_BYTES && !is_complete {
            // Give the memory back, and pass over the rest of the line.
            line = Vec::new();
            length += input.skip_until(b'\n')?;
            count_unread(writer);
        } else {
            match read_text(&line, reader, writer) {
                Outcome::Understood => {}
                // The agent may still be writing the last line, so it is read again next time.
                Outcome::Blank | Outcome::NotAnObject if !is_complete => break,
                Outcome::Blank => {}
                Outcome::NotAnObject | Outcome::NotUnderstood => count_unread(writer),
            }
        }
        offset += length as u64;
    }
    Ok(offset)
}

fn read_document(
    mut file: File,
    reader: &mut impl Reader,
    writer: &mut ArchiveWriter,
) -> io::Result<()> {
    let mut document = Vec::new();
    let is_loaded = file.metadata()?.len() <= MAX_DOCUMENT_BYTES
        && file.read_to_end(&mut document).ok_or_log("read a transcript").is_some();
    if !is_loaded {
        count_unread(writer);
        return Ok(());
    }
    match read_text(&document, reader, writer) {
        Outcome::Understood | Outcome::Blank => {}
        Outcome::NotAnObject | Outcome::NotUnderstood => count_unread(writer),
    }
    Ok(())
}

/// What came of reading the text of one record.
enum Outcome {
    Understood,
    NotUnderstood,
    NotAnObject,
    Blank,
}

fn read_text(bytes: &[u8], reader: &mut impl Reader, writer: &mut ArchiveWriter) -> Outcome {
    let text = utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_ascii();
    if text.is_empty() {
        return Outcome::Blank;
    }
    let Some(record) = Object::parse(text) else { return Outcome::NotAnObject };
    if reader.read_record(&record, writer) { Outcome::Understood } else { Outcome::NotUnderstood }
}

fn count_unread(writer: &mut ArchiveWriter) {
    if !writer.head.is_own_call {
        writer.head.unread = writer.head.unread.saturating_add(1);
    }
}
