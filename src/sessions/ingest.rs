//! Reading an agent's transcript into an archive.

use std::fs::File;
use std::io;
use std::path::Path;

use super::agents::{Progress, READER_VERSION};
use super::archive::file::{Archive, Origin, Storage, is_newer_format};
use super::archive::writer::ArchiveWriter;
use super::files::read_at;
use super::model::{Worktree, stable_hash};
use super::settings::SessionSettings;
use super::sources::Source;
use crate::base::error::{Error, Result};
use crate::base::fs::Draft;
use crate::base::log::OkOrLog;

/// How much of each end of the part that has been read goes into its checksum.
const CHECKED_BYTES: u64 = 4096;

/// Reads a transcript that the user named into a temporary archive.
pub(crate) fn read_file(path: &Path) -> Result<Archive> {
    let _stage = tracing::debug_span!("read transcript").entered();
    let source = Source::from_path(path)?;
    let (archive, _) = tempfile::tempfile()
        .and_then(|file| read_whole(&source, None, Box::new(file)))
        .map_err(|cause| Error::io("read", path, cause))?;
    Ok(archive)
}

/// Brings the archive at `path` up to date with `source`, whose session took place in `worktree`.
///
/// The file is replaced whole, so a crash leaves the old one. It is not synced to the disk, since
/// the agent keeps the original for long after.
pub(super) fn refresh(
    source: &Source,
    worktree: Option<&Worktree>,
    path: &Path,
    settings: &SessionSettings,
) -> Result<()> {
    let earlier = match Archive::open(path) {
        Ok(archive) => Some(archive),
        Err(error) if is_newer_format(&error) => return Err(error),
        Err(error) => {
            if path.exists() {
                tracing::debug!("an archive is made again: {}", error.message());
            }
            None
        }
    };
    replace_archive(source, worktree, path, earlier, settings)
        .map_err(|cause| Error::io("archive", &source.path, cause))
}

fn replace_archive(
    source: &Source,
    worktree: Option<&Worktree>,
    path: &Path,
    earlier: Option<Archive>,
    settings: &SessionSettings,
) -> io::Result<()> {
    let draft = Draft::beside(path)?;
    let old_turns = earlier.as_ref().map_or(0, Archive::len);
    let old_offset = earlier.as_ref().map_or(0, |earlier| earlier.footer.origin.offset);
    let length = if source.record.is_some() { 0 } else { source.path.metadata()?.len() };
    let extendable = earlier.filter(|earlier| {
        earlier.footer.is_redacted() && has_only_grown(source, length, &earlier.footer.origin)
    });
    let has_grown = extendable.is_some();

    let extended = extendable.and_then(|earlier| {
        let extended = read_new_part(source, worktree, earlier, &draft);
        extended.map_err(|cause| cause.kind()).ok_or_log("add to an archive")
    });
    let (archive, archive_length) = match extended {
        Some(extended) => extended,
        None => read_whole(source, worktree, Box::new(draft.file.reopen()?))?,
    };

    // A file that was emptied or cut short is as good as deleted, so what was read of it stays.
    let was_cut =
        source.is_log() && archive.footer.origin.offset < old_offset && archive.len() < old_turns;
    let was_emptied = archive.len() == 0 && old_turns > 0 && !has_grown;
    if was_cut || was_emptied || settings.excludes(&archive.head().home) {
        return Ok(());
    }
    draft.file.as_file().set_len(archive_length)?;
    draft.commit()
}

/// Tells whether a transcript, now of `length` bytes, has been added to and not rewritten.
fn has_only_grown(source: &Source, length: u64, origin: &Origin) -> bool {
    origin.offset > 0 && length > origin.offset && origin.check == checksum(source, origin.offset)
}

fn read_whole(
    source: &Source,
    worktree: Option<&Worktree>,
    storage: Box<dyn Storage>,
) -> io::Result<(Archive, u64)> {
    read_to_end(source, worktree, ArchiveWriter::new(storage, source.head()), &Progress::default())
}

/// Copies `earlier` into `draft`, and adds what the transcript has gained since.
fn read_new_part(
    source: &Source,
    worktree: Option<&Worktree>,
    earlier: Archive,
    draft: &Draft,
) -> io::Result<(Archive, u64)> {
    let offset = earlier.footer.origin.offset;
    let (writer, state) = ArchiveWriter::resume(Box::new(draft.file.reopen()?), earlier)?;
    read_to_end(source, worktree, writer, &Progress { offset, state })
}

/// Reads the rest of a transcript, and returns the archive and its length in bytes.
fn read_to_end(
    source: &Source,
    worktree: Option<&Worktree>,
    mut writer: ArchiveWriter,
    from: &Progress,
) -> io::Result<(Archive, u64)> {
    // The stamp is taken first, so that a change during the reading is noticed next time.
    let stamp = source.stamp().unwrap_or(0);
    let Progress { offset, state } = source.read(from, u64::MAX, &mut writer)?;
    writer.head.home.worktree = worktree.cloned();
    let origin = Origin {
        key: source.key.clone(),
        path: source.path.display().to_string(),
        stamp,
        offset,
        check: checksum(source, offset),
    };
    writer.finish(origin, &state)
}

/// Hashes both ends of a log's first `length` bytes. Any other transcript gets zero.
fn checksum(source: &Source, length: u64) -> u64 {
    if !source.is_log() {
        return 0;
    }
    let Some(mut file) = File::open(&source.path).ok_or_log("open a transcript") else { return 0 };
    let size = length.min(CHECKED_BYTES);
    let mut ends = read_at(&mut file, 0, size);
    ends.extend(read_at(&mut file, length - size, size));
    stable_hash(&format!("{READER_VERSION} {}", String::from_utf8_lossy(&ends)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fuzz;
    use crate::sessions::model::Agent;

    const SAMPLES: [&str; 7] = [
        r#"{"type":"session","id":"s","cwd":"/p"}
{"type":"message","id":"a","parentId":"b","message":{"role":"user","content":"hi"}}
{"type":"message","id":"b","parentId":"a","message":{"role":"assistant","content":[{"type":"toolCall","id":"t","name":"edit","arguments":{"path":"a"}}]}}
"#,
        r#"{"type":"user.message","agentId":"a","data":{"content":"hi"}}
{"type":"tool.execution_start","data":{"toolCallId":"t","toolName":"edit","arguments":{"path":"a"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"t","error":{"message":"The user rejected it. User feedback: no"}}}
"#,
        r#"{"role":"user","message":{"content":[{"type":"text","text":"<user_query>hi</user_query>"}]}}
{"agent":"lead","messages":[{"role":"user","ts":1,"content":[{"type":"tool_result","content":"[{\"success\":false}]"}]}]}
"#,
        r#"{"type":"user","uuid":"1","cwd":"/p","timestamp":"2026-01-01T00:00:00Z","message":{"content":"<command-name>/a</command-name> hi"}}
{"type":"assistant","uuid":"2","message":{"content":[{"type":"text","text":"a"},{"type":"tool_use","id":"t","name":"Edit","input":{"file_path":"/p/a"}}]}}
{"type":"user","uuid":"3","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"no","is_error":true}]}}
"#,
        r#"{"type":"session_meta","payload":{"id":"s","cwd":"/p"}}
{"type":"event_msg","payload":{"type":"user_message","message":"hi"}}
{"type":"response_item","payload":{"type":"function_call","call_id":"c","name":"shell","arguments":"{\"command\":[\"apply_patch\",\"*** Update File: a\"]}"}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"type":"output_text","text":"a"}]}}
"#,
        r#"{"sessionId":"s","projectHash":"h"}
{"id":"1","type":"user","content":[{"text":"hi"}]}
{"id":"2","type":"gemini","content":"a","toolCalls":[{"name":"write_file","args":{"file_path":"a"}}]}
{"$rewindTo":"2"}
"#,
        r#"{"step_index":0,"source":"USER_EXPLICIT","type":"USER_INPUT","content":"<USER_REQUEST>hi</USER_REQUEST>"}
{"step_index":1,"source":"MODEL","type":"PLANNER_RESPONSE","content":"a","tool_calls":[{"name":"write_to_file","args":{"TargetFile":"a"}}]}
"#,
    ];
    const PIECES: &str = r#"\ud800|\u001b[|\n|null|"type":|"content":[|<system-reminder>|</|```"#;

    #[test]
    fn fuzzed_transcripts_give_turns_in_order() {
        let scratch = tempfile::tempdir().expect("a folder");
        let path = scratch.path().join("session.jsonl");
        fuzz::run(&SAMPLES, PIECES, |text| {
            std::fs::write(&path, text).expect("a file");
            // opencode has a database in place of a file.
            for agent in Agent::all().filter(|agent| agent.name() != "opencode") {
                let source = Source { agent, path: path.clone(), key: String::new(), record: None };
                let storage = Box::new(io::Cursor::new(Vec::new()));
                let (mut archive, _) =
                    read_whole(&source, None, storage).expect("any text is read");
                let indexes: Vec<u32> = archive
                    .turns(0..u32::MAX)
                    .map(|turn| turn.expect("a whole turn").index)
                    .collect();
                assert!(indexes.is_sorted_by(|a, b| a < b));
            }
        });
    }
}
