//! Reading the last turns of conversations from the ends of their transcripts.

use std::io;

use foldhash::HashSet;
use rayon::prelude::*;

use super::recent::DatedSource;
use crate::base::log::OkOrLog;
use crate::base::text::is_listed;
use crate::sessions::agents::{Progress, format_of};
use crate::sessions::archive::file::{Archive, Origin};
use crate::sessions::archive::writer::{ArchiveWriter, Kept};
use crate::sessions::model::{SessionInfo, Turn, TurnKind};
use crate::sessions::peek;
use crate::sessions::sources::{Source, no_turns_warning};

/// How much of a file's end is read at first, and how that grows while it has too few turns.
const FIRST_WINDOW_BYTES: u64 = 32 << 10;
const WINDOW_GROWTH: u64 = 8;
/// A larger temporary archive goes to the disk.
const MAX_IN_MEMORY_BYTES: usize = 16 << 20;

/// A turn that has only these words says nothing about the work.
const PLEASANTRIES: &str = "a ahead all amazing and anytime appreciate appreciated awesome beautiful brilliant bye \
    carry cheers continue cool day done enough excellent fantastic fine for glad go good goodbye got great happy \
    have hello help helped hey hi i is it job k later lgtm look looks lot lovely many much my nice no now ok okay on \
    perfect please pleasure problem proceed re really s see so sounds sure sweet thank thanks that thats the this \
    thx to today too ty very welcome well wonderful work yeah yep yes you your";
/// A reply of at most this length to a pleasantry is taken to be one too.
const MAX_COURTESY_BYTES: usize = 120;

/// The end of one session's conversation.
pub(super) struct Tail {
    pub(super) source: Source,
    pub(super) head: SessionInfo,
    pub(super) turns: Vec<Turn>,
    /// When the session ended, in seconds since 1970.
    pub(super) time: Option<i64>,
}

/// How many sessions to read, and how many turns of each.
pub(super) struct TailQuery<'a> {
    pub(super) sessions: usize,
    pub(super) turns: usize,
    /// The id of a session to leave out.
    pub(super) skipped_id: Option<&'a str>,
}

pub(super) struct Tails {
    pub(super) tails: Vec<Tail>,
    /// How many transcripts were not needed.
    pub(super) unopened: usize,
    pub(super) warnings: Vec<String>,
}

/// Reads `sources` in order, until enough of them have had something new to say.
pub(super) fn read_tails(sources: &[DatedSource], query: &TailQuery<'_>) -> Tails {
    let mut tails = Vec::new();
    let mut warnings = Vec::new();
    let mut seen_turns = HashSet::default();
    let mut unopened = sources;
    while tails.len() < query.sessions && !unopened.is_empty() {
        let (batch, rest) = unopened.split_at((query.sessions - tails.len()).min(unopened.len()));
        unopened = rest;
        let read: Vec<Option<Tail>> =
            batch.par_iter().map(|dated| read_tail(dated, query.turns)).collect();
        for (tail, dated) in read.into_iter().zip(batch) {
            let Some(mut tail) = tail else { continue };
            if tail.turns.is_empty() && tail.head.unread > 0 {
                warnings.push(no_turns_warning(&dated.source.path.display().to_string()));
            }
            if tail.head.parent.is_some() || query.skipped_id == Some(&tail.head.id) {
                continue;
            }
            remove_copied_turns(&mut tail, &mut seen_turns);
            if !tail.turns.is_empty() {
                tails.push(tail);
            }
        }
    }
    Tails { tails, unopened: unopened.len(), warnings }
}

/// What a turn has in common with a fork's copy of it.
#[derive(PartialEq, Eq, Hash)]
struct TurnIdentity {
    scope: String,
    key: u64,
}

/// Removes the turns that an earlier tail had too, so that a fork's copies are shown once.
fn remove_copied_turns(tail: &mut Tail, seen: &mut HashSet<TurnIdentity>) {
    let scope = format_of(tail.head.agent).turn_key_scope(&tail.head);
    let identity = |turn: &Turn| TurnIdentity { scope: scope.to_owned(), key: turn.key };
    let identities: Vec<TurnIdentity> = tail.turns.iter().map(identity).collect();
    tail.turns.retain(|turn| turn.key == 0 || !seen.contains(&identity(turn)));
    seen.extend(identities);
}

/// Reads more and more of a transcript's end, until that has `wanted` turns of conversation.
fn read_tail(dated: &DatedSource, wanted: usize) -> Option<Tail> {
    let source = &dated.source;
    let can_skip = source.can_skip_to_end();
    let mut window = FIRST_WINDOW_BYTES;
    loop {
        let start = if can_skip { peek::line_start_near_end(source, window) } else { None };
        let mut archive = read_part(source, Kept::Conversation, start, u64::MAX)
            .ok_or_log("read a transcript's end")?;
        let latest_first = archive.turns(0..u32::MAX).rev().flatten().filter(Turn::is_conversation);
        let mut turns = telling_turns(latest_first, wanted);
        if turns.len() == wanted || start.is_none() {
            turns.reverse();
            let head = archive.footer.head;
            return Some(Tail {
                source: source.clone(),
                time: head.ended.or(dated.time),
                head,
                turns,
            });
        }
        window = window.checked_mul(WINDOW_GROWTH)?;
    }
}

/// Takes the first `wanted` turns that say something from a conversation that is read backwards.
fn telling_turns(latest_first: impl Iterator<Item = Turn>, wanted: usize) -> Vec<Turn> {
    let mut turns = latest_first.peekable();
    let mut telling = Vec::new();
    while telling.len() < wanted
        && let Some(turn) = turns.next()
    {
        let answers_thanks = turns.peek().is_some_and(|prompt| {
            prompt.index + 1 == turn.index && prompt.kind == TurnKind::Prompt && is_thanks(prompt)
        });
        let is_courtesy =
            turn.kind == TurnKind::Reply && turn.text.len() <= MAX_COURTESY_BYTES && answers_thanks;
        if says_something(&turn) && !is_courtesy {
            telling.push(turn);
        }
    }
    telling
}

pub(super) fn says_something(turn: &Turn) -> bool {
    let mut words =
        turn.words().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.any(|word| !is_listed(PLEASANTRIES, &word.to_lowercase()))
}

fn is_thanks(prompt: &Turn) -> bool {
    let thanks = ["thank", "thx", "cheers", "bye"];
    !says_something(prompt) && thanks.iter().any(|word| prompt.text.to_lowercase().contains(word))
}

/// Reads a transcript into a temporary archive: from the byte offset `start` or else its first
/// record, up to the offset `until`.
pub(super) fn read_part(
    source: &Source,
    kept: Kept,
    start: Option<u64>,
    until: u64,
) -> io::Result<Archive> {
    let storage = tempfile::spooled_tempfile(MAX_IN_MEMORY_BYTES);
    let mut writer = ArchiveWriter::new(Box::new(storage), source.head());
    writer.kept = kept;
    let mut progress = Progress::default();
    if let Some(offset) = start {
        // The first record is read all the same, since it says whose session this is.
        progress = Progress { offset, ..source.read(&progress, 1, &mut writer)? };
        writer.truncate(0);
    }
    source.read(&progress, until, &mut writer)?;
    let (archive, _) = writer.finish(Origin::default(), &[])?;
    Ok(archive)
}
