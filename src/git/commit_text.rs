//! What some commits wrote, by which the agent sessions that made them can be found.

use super::process;
use super::repository::Git;
use crate::base::log::OkOrLog;

/// A shorter line, such as `} else {`, could come from any edit.
const MIN_LINE_BYTES: usize = 12;
const MAX_LINES: usize = 200;

pub(crate) struct CommitText {
    pub(crate) id: String,
    /// When it was committed, in seconds since 1970.
    pub(crate) time: i64,
    /// The lines of its message. Those of a squashed commit include its parts' subjects.
    pub(crate) message: Vec<String>,
    /// The first distinctive lines that it added, without their indentation.
    pub(crate) added: Vec<String>,
}

impl Git {
    /// Returns the text of each of the commits `ids`, as far as it concerns `paths`.
    pub(crate) fn commit_texts(&self, ids: &[&str], paths: &[String]) -> Vec<CommitText> {
        let paths: Vec<String> =
            paths.iter().map(|path| format!("./{}", self.prefix.child(path.as_str()))).collect();
        let mut arguments = vec![
            "show",
            "--unified=0",
            "--no-textconv",
            "--no-ext-diff",
            "--format=%x00%H %ct%n%B%x01",
        ];
        arguments.extend(ids.iter().copied().chain(["--"]).chain(paths.iter().map(String::as_str)));
        let output =
            process::read_bytes(&self.top, &arguments).ok_or_log("read what commits added");
        String::from_utf8_lossy(&output.unwrap_or_default()).split('\0').filter_map(parse).collect()
    }
}

/// Parses a line with the hash and the time, the message, and then the patch.
fn parse(record: &str) -> Option<CommitText> {
    let (header, rest) = record.split_once('\n')?;
    let (id, time) = header.split_once(' ')?;
    let (message, patch) = rest.split_once('\u{1}')?;
    let added = patch
        .lines()
        .filter(|line| !line.starts_with("+++ "))
        .filter_map(|line| line.strip_prefix('+'));
    Some(CommitText {
        id: id.to_owned(),
        time: time.parse().ok()?,
        message: message
            .lines()
            .map(|line| line.trim().trim_start_matches("* ").to_owned())
            .collect(),
        added: added
            .map(str::trim)
            .filter(|line| line.len() >= MIN_LINE_BYTES)
            .take(MAX_LINES)
            .map(str::to_owned)
            .collect(),
    })
}
