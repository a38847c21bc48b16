//! What the user said in the sessions that edited a file: the prompts, and the corrections.

use rayon::prelude::*;

use super::archive::file::Archive;
use super::model::{Turn, TurnKind};
use super::search::SessionRow;
use super::tree::{EditedPath, FileEdit, SessionTree};
use crate::base::text::prose;
use crate::memory::lasting::Features;
use crate::query::editing::{EditingSession, UserWords};
use crate::query::extensions::EditingSessions;

/// A prompt of so few words, such as "Yes, do it", says nothing without an earlier one.
const MAX_WORDS_IN_SHORT_PROMPT: usize = 3;
/// How many earlier prompts are searched for a longer one.
const MAX_EARLIER_PROMPTS: usize = 3;
const MAX_EARLIER_PROMPT_LENGTH: usize = 300;
const MAX_PROMPT_LENGTH: usize = 400;
/// Of more corrections than this, the latest are kept.
const MAX_CORRECTIONS: usize = 8;

/// Describes the first `limit` of `editors`, which are the sessions that edited `path`.
pub(super) fn editing_sessions<'c>(
    tree: &SessionTree<'c>,
    path: &EditedPath<'_>,
    editors: &[&'c SessionRow],
    limit: usize,
) -> EditingSessions {
    let _stage = tracing::debug_span!("find editing sessions").entered();
    let latest =
        editors.par_iter().take(limit).filter_map(|row| describe(tree, row, path)).collect();
    EditingSessions { latest, total: editors.len() }
}

fn describe<'c>(
    tree: &SessionTree<'c>,
    row: &'c SessionRow,
    path: &EditedPath<'_>,
) -> Option<EditingSession> {
    let edit = tree.last_edit(row, path)?;
    let mut archive = tree.readable_archive(row)?;
    let prompt = prompt_before(&edit, row, &mut archive);
    let (first_edit, corrections) = follow_edits(row, path, &mut archive);
    let first_prompt = first_edit
        .and_then(|turn| prompt_before(&FileEdit { editor: row, turn }, row, &mut archive))
        .filter(|first| prompt.as_ref().is_none_or(|last| last.turn != first.turn));
    Some(EditingSession {
        id: row.head.id.clone(),
        agent: row.head.agent.name().to_owned(),
        title: row.head.title().to_owned(),
        timestamp: edit.turn.timestamp,
        turn: prompt.as_ref().map(|prompt| prompt.turn),
        prompt: prompt.map(|prompt| prompt.text),
        first_prompt,
        corrections,
    })
}

/// Returns a session's first edit of `path`, and the user's objections to its edits of that.
fn follow_edits(
    row: &SessionRow,
    path: &EditedPath<'_>,
    archive: &mut Archive,
) -> (Option<Turn>, Vec<UserWords>) {
    let mut first_edit = None;
    let mut corrections = Vec::new();
    let mut has_just_edited = false;
    for turn in archive.turns(row.inherited_turns..u32::MAX).flatten() {
        // A refused edit has no files, but its first argument is the path.
        let target = turn.text.lines().next().and_then(|line| line.split_once(": "));
        let is_refused_edit =
            turn.was_refused() && target.is_some_and(|(_, file)| path.covers(row, file));
        let is_prompt = turn.kind == TurnKind::Prompt && !turn.sidechain;
        let is_correction = if is_prompt {
            has_just_edited && Features::of_words(&turn.text).is_correction()
        } else {
            is_refused_edit && !turn.user_words.is_empty()
        };
        if is_correction {
            corrections.push(user_words(turn.index, turn.words()));
        }
        let is_edit = turn.files.iter().any(|file| path.covers(row, file));
        has_just_edited = is_edit || is_refused_edit || (has_just_edited && !is_prompt);
        if is_edit && first_edit.is_none() {
            first_edit = Some(turn);
        }
    }
    corrections.drain(..corrections.len().saturating_sub(MAX_CORRECTIONS));
    (first_edit, corrections)
}

fn user_words(turn: u32, text: &str) -> UserWords {
    UserWords { turn, text: prose::shorten(text, MAX_PROMPT_LENGTH) }
}

/// Returns what the user last said in `session` before an edit that it or its subagent made.
pub(super) fn prompt_before(
    edit: &FileEdit<'_>,
    session: &SessionRow,
    archive: &mut Archive,
) -> Option<UserWords> {
    // A subagent's turns are numbered apart from its parent's, so they are compared by time.
    let is_by_subagent = !std::ptr::eq(edit.editor, session);
    let end = if is_by_subagent { u32::MAX } else { edit.turn.index };
    let mut prompts = archive.turns(0..end).rev().flatten().filter(|turn| {
        let is_users = turn.is_conversation() && turn.kind != TurnKind::Reply;
        is_users && (!is_by_subagent || turn.seconds() <= edit.turn.seconds())
    });
    let last = prompts.next()?;
    if is_short(&last)
        && let Some(earlier) = prompts.take(MAX_EARLIER_PROMPTS).find(|turn| !is_short(turn))
    {
        let start = prose::shorten(earlier.words(), MAX_EARLIER_PROMPT_LENGTH);
        return Some(user_words(earlier.index, &format!("{start} … {}", last.words())));
    }
    Some(user_words(last.index, last.words()))
}

fn is_short(prompt: &Turn) -> bool {
    prompt.words().split_whitespace().count() <= MAX_WORDS_IN_SHORT_PROMPT
}
