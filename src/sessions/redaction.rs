//! Redacting stored highlights again, after the rules have come to find more.
//!
//! A passage and the text on its sides are cut from a turn, and a cut may fall inside a secret or
//! between a secret and its name. They are therefore cut again from the redacted whole. The files
//! are treated as plain JSON, so that all else in them stays as it is.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::archive::rewrite::redact_turn;
use super::files::{has_extension, lock_folder, paths_in, read_text};
use super::model::Turn;
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::fs::write_durably;
use crate::base::text::json::is_newer;
use crate::base::text::redact::{REDACTED, redact, redact_json};

pub(super) const HIGHLIGHT_FORMAT_VERSION: u64 = 1;
/// How many characters are kept from each side of a passage, to find it again by.
pub(super) const CONTEXT_CHARS: usize = 40;

pub(super) fn highlights_folder(environment: &Environment) -> Result<PathBuf> {
    Ok(environment.data_folder()?.join("highlights"))
}

/// Redacts the file of each highlight. `old_turns` gives the turns of a session, by its id, as they
/// were when its highlights were made.
pub(super) fn redact_highlights(
    folder: &Path,
    old_turns: impl Fn(&str) -> Vec<Turn>,
) -> Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    let _lock = lock_folder(folder)?;
    for path in paths_in(folder).filter(|path| has_extension(path, "json")) {
        // A file that cannot be parsed is never overwritten, and the store warns of it.
        let text = read_text(&path).unwrap_or_default();
        let Ok(stored) = serde_json::from_str::<Value>(&text) else { continue };
        if is_newer(&stored["version"], HIGHLIGHT_FORMAT_VERSION) {
            continue;
        }
        let turns = old_turns(stored["session"].as_str().unwrap_or_default());
        let record = redacted_highlight(&stored, turns);
        if record != stored {
            write_durably(&path, format!("{record:#}\n").as_bytes())
                .map_err(|cause| Error::io("write", &path, cause))?;
        }
    }
    Ok(())
}

/// Returns a highlight's record without secrets. `old_turns` are its session's, if they are known.
pub(super) fn redacted_highlight(stored: &Value, old_turns: Vec<Turn>) -> Value {
    let mut record = stored.clone();
    let written = if stored["markup"].is_string() { "markup" } else { "text" };
    let [before, text, after] =
        ["before", written, "after"].map(|key| stored[key].as_str().unwrap_or_default());
    let surroundings = [before, text, after].concat();
    let holder = old_turns
        .into_iter()
        .filter_map(|turn| Some((turn.text_with_output().find(&surroundings)?, turn)))
        .min_by_key(|(_, turn)| stored["turn"].as_u64().map(|own| own.abs_diff(turn.index.into())));
    let is_whole_turn = holder.is_some();
    let (offset, old, new) = match holder {
        Some((offset, mut turn)) => {
            let old = turn.text_with_output();
            redact_turn(&mut turn);
            (offset, old, turn.text_with_output())
        }
        None => (0, surroundings.clone(), redact(&surroundings).into_owned()),
    };
    if !text.is_empty() && old != new {
        let start = offset + before.len();
        let bytes = moved(start..start + text.len(), &old, &new);
        let first = new[..bytes.start].chars().count();
        let side_chars = if is_whole_turn { CONTEXT_CHARS } else { usize::MAX };
        let before = new[..bytes.start].chars().skip(first.saturating_sub(side_chars));
        record["before"] = json!(before.collect::<String>());
        record["after"] = json!(new[bytes.end..].chars().take(side_chars).collect::<String>());
        record["text"] = json!(new[bytes.clone()]);
        record[written] = record["text"].clone();
        if is_whole_turn {
            record["start"] = json!(first);
            record["end"] = json!(first + new[bytes].chars().count());
        }
    }
    redact_json(&mut record);
    record
}

/// Returns where some `bytes` of `old` lie in `new`, which is `old` with its secrets replaced. An
/// end that was inside a secret moves outwards, to take in the replacement.
fn moved(bytes: Range<usize>, old: &str, new: &str) -> Range<usize> {
    let mut result = 0..new.len();
    let mut searched_to = 0;
    let mut new_start = 0;
    for kept in new.split(REDACTED) {
        let is_last = new_start + kept.len() == new.len();
        let rest = &old[searched_to..];
        let found = if is_last { rest.rfind(kept) } else { rest.find(kept) };
        let Some(found) = found else { break };
        let old_start = searched_to + found;
        searched_to = old_start + kept.len();
        let in_new = |byte: usize| new_start + byte.clamp(old_start, searched_to) - old_start;
        if bytes.start >= old_start {
            result.start = in_new(bytes.start);
        }
        if bytes.end <= searched_to {
            result.end = in_new(bytes.end);
            break;
        }
        new_start += kept.len() + REDACTED.len();
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_moves_with_the_text_around_a_secret() {
        let (old, new) = ("é: hunter22 then go", "é: [REDACTED] then go");
        for (passage, expected) in [
            ("é", "é"),
            ("then", "then"),
            ("hunter22", "[REDACTED]"),
            ("unt", "[REDACTED]"),
            (": hun", ": [REDACTED]"),
            ("22 then go", "[REDACTED] then go"),
        ] {
            let start = old.find(passage).unwrap();
            assert_eq!(&new[moved(start..start + passage.len(), old, new)], expected);
        }
    }
}
