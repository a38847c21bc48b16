//! opencode's sessions, which are rows of one SQLite database. A session has messages, and a
//! message has parts.

use std::io;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension};

use super::format::{DatabaseRecord, Format, Transcript};
use super::reader::Progress;
use super::sqlite::open_read_only;
use super::tool_calls::{add_result, push_call};
use crate::base::log::OkOrLog;
use crate::base::time;
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::clean_label;
use crate::sessions::files::{has_extension, paths_in, stem};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{SessionInfo, TurnKind};

/// The session's own time is not updated while a reply is written, so its last part counts too.
const LIST_SESSIONS: &str = "
    SELECT id, directory, time_updated,
        (SELECT count(*) FROM part WHERE session_id = session.id),
        (SELECT time_updated FROM part WHERE session_id = session.id ORDER BY rowid DESC LIMIT 1)
    FROM session";
const LIST_PARTS: &str = "
    SELECT message.id, message.data, part.data, message.time_created
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ?1
    ORDER BY message.time_created, message.id, part.id";
/// The title that a session has until a model has given it one.
const DEFAULT_TITLE: &str = "New session - ";

pub(super) struct Opencode;

impl Format for Opencode {
    /// Each release channel has a database of its own, such as `opencode-beta.db`.
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        paths_in(folder)
            .filter(|path| has_extension(path, "db") && stem(path).starts_with("opencode"))
            .filter_map(|database| list_sessions(&database).ok_or_log("list opencode's sessions"))
            .flatten()
            .collect()
    }

    fn recognizes_record(&self, _record: &Object<'_>) -> bool {
        false
    }

    fn head(&self, path: &Path) -> SessionInfo {
        SessionInfo { id: clean_label(&stem(path)), ..SessionInfo::default() }
    }

    fn read(
        &self,
        path: &Path,
        _from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        read_session(path, until, writer).map_err(io::Error::other)?;
        Ok(Progress::default())
    }

    fn exists(&self, path: &Path) -> bool {
        let query = "SELECT 1 FROM session WHERE id = ?1";
        open_database_of(path).and_then(|database| database.prepare(query)?.exists([stem(path)]))
            == Ok(true)
    }
}

fn open_database_of(session: &Path) -> rusqlite::Result<Connection> {
    open_read_only(session.parent().unwrap_or(session))
}

fn list_sessions(path: &Path) -> rusqlite::Result<Vec<Transcript>> {
    let database = open_read_only(path)?;
    let mut sessions = database.prepare(LIST_SESSIONS)?;
    let transcripts = sessions.query_map([], |row| {
        let (id, updated, parts): (String, i64, i64) = (row.get(0)?, row.get(2)?, row.get(3)?);
        let last_part = row.get::<_, Option<i64>>(4)?.unwrap_or(0);
        let record = DatabaseRecord {
            revision: format!("{updated} {parts} {last_part}"),
            updated: updated.max(last_part) / 1000,
            cwd: row.get(1)?,
        };
        Ok(Transcript { path: path.join(&id), name: id, record: Some(record) })
    })?;
    transcripts.collect()
}

/// Reads a session's parts until they come to `until` bytes.
fn read_session(path: &Path, until: u64, writer: &mut ArchiveWriter) -> rusqlite::Result<()> {
    let database = open_database_of(path)?;
    let id = stem(path);
    let undone_from = read_head(&database, &id, writer)?;
    let mut parts = database.prepare(LIST_PARTS)?;
    let mut rows = parts.query([&id])?;
    let mut bytes = 0;
    while bytes < until
        && let Some(row) = rows.next()?
        && Some(row.get(0)?) != undone_from
    {
        let (message, part): (String, String) = (row.get(1)?, row.get(2)?);
        bytes += part.len() as u64;
        let time = time::format_milliseconds(row.get(3)?);
        read_part(&Json::new(&message).object(), &Json::new(&part).object(), &time, writer);
    }
    // opencode is moving to this table. A session that is only there gets a warning.
    let in_new_table = "SELECT count(*) FROM session_message WHERE session_id = ?1";
    if bytes == 0 && undone_from.is_none() {
        writer.head.unread = database.query_row(in_new_table, [&id], |row| row.get(0)).unwrap_or(0);
    }
    Ok(())
}

/// Reads a session's own row. Returns the id of the first message that the user has undone.
fn read_head(
    database: &Connection,
    id: &str,
    writer: &mut ArchiveWriter,
) -> rusqlite::Result<Option<String>> {
    let revert = database.query_row("SELECT * FROM session WHERE id = ?1", [id], |row| {
        let text = |column: &str| row.get::<_, String>(column).ok();
        let label = |column: &str| text(column).map(|text| clean_label(&text));
        writer.head.home.cwd = label("directory");
        writer.head.parent = label("parent_id");
        writer.head.title =
            label("title").filter(|title| !title.starts_with(DEFAULT_TITLE)).unwrap_or_default();
        Ok(text("revert"))
    });
    Ok(revert
        .optional()?
        .flatten()
        .and_then(|json| Json::new(&json).object().non_empty_text("messageID")))
}

fn read_part(message: &Object<'_>, part: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let text = part.text("text");
    let is_by_user = message.text("role") == "user";
    let kind = part.text("type");
    if kind == "tool" {
        return read_tool(part, time, writer);
    }
    match &*kind {
        "reasoning" => writer.push(TurnKind::Thinking, &text, time),
        // What plugins and attached files add to a prompt is synthetic.
        "text" if part.is_true("synthetic") || part.is_true("ignored") => None,
        "text" if is_by_user && writer.head.parent.is_some() => writer.push_task(&text, time),
        "text" if is_by_user => writer.push(TurnKind::Prompt, &unquoted(&text), time),
        "text" if message.is_true("summary") => writer.push(TurnKind::Summary, &text, time),
        "text" => writer.push(TurnKind::Reply, &text, time),
        _ => None,
    };
}

fn read_tool(part: &Object<'_>, time: &str, writer: &mut ArchiveWriter) {
    let (id, state) = (part.text("callID"), part.object("state"));
    push_call(&part.text("tool"), &id, state.get("input"), time, writer);
    match &*state.text("status") {
        "error" => add_result(&id, &state.text("error"), true, time, writer),
        "completed" => {
            let failed = state.object("metadata").is_nonzero("exit");
            add_result(&id, &state.text("output"), failed, time, writer);
        }
        _ => {}
    }
}

/// Takes off the quotes that `opencode run` puts around an argument with spaces.
fn unquoted(prompt: &str) -> String {
    match prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\\\"", "").contains('"') => inner.replace("\\\"", "\""),
        _ => prompt.to_owned(),
    }
}
