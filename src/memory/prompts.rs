//! Putting memories into the text that agents read unasked: the marked blocks and `compact`.

use super::anchors::AnchorResolver;
use super::record::{Freshness, Memory, Place};
use super::store::MemoryStore;
use super::{display, loading};
use crate::base::error::{Error, Result};
use crate::base::fs::{RelPath, confine, literal_prefix, read_if_present, write_durably};
use crate::context::Context;
use crate::context::store::blocks::{self, MARKS};
use crate::context::views::{self, Filter};
use crate::git::Git;
use crate::index::Checkout;

/// More memories than any prompt's budget has room for.
const MAX_MEMORIES: usize = 200;
/// Claude Code reads this file beside CLAUDE.md. It carries personal memories, and git ignores it.
const PERSONAL_FILE: &str = "CLAUDE.local.md";
const PERSONAL_NOTICE: &str = "<!-- Your own memories, from `lodemap memory list --personal`. Edit those, not this block. -->";

/// Whether to add the block of personal memories to a project that has none yet.
#[derive(Clone, Copy, PartialEq)]
enum IfMissing {
    #[cfg(feature = "evolve")]
    Create,
    Skip,
}

/// Renders the part of the marked blocks that lists the team's memories.
pub(crate) fn team_section(checkout: &Checkout) -> String {
    let store = loading::load_team(checkout);
    let strongest = display::strongest(store.entries.iter().map(|entry| &entry.memory));
    let has_anchors = strongest.iter().any(|memory| !memory.anchors.is_empty());
    let index = loading::index_if(checkout, has_anchors);
    let code = index.as_ref().map(AnchorResolver::new);
    // The anchors follow their code, but staleness changes too often for a committed file.
    let follow = |memory: &Memory| match &code {
        Some(code) => Memory { freshness: Freshness::Current, ..code.check_memory(memory) },
        None => memory.clone(),
    };
    views::memory_section(&lines(&strongest, follow))
}

/// Returns the team's strongest memories on what `filter` selects, with the stale ones marked.
pub(crate) fn compact_lines(checkout: &Checkout, filter: &Filter) -> views::MemoryLines {
    let store = loading::load_team(checkout);
    let has_anchors = store.entries.iter().any(|entry| !entry.memory.anchors.is_empty());
    let index = loading::index_if(checkout, has_anchors);
    let code = index.as_ref().map(AnchorResolver::new);
    let topic = filter.topic.as_deref().map(str::to_lowercase);
    let is_on_topic = |memory: &&Memory| {
        topic.as_ref().is_none_or(|topic| memory.searchable_text().to_lowercase().contains(topic))
    };
    let is_in_scope = |memory: &&Memory| match (&filter.scope, &code) {
        (Some(scope), Some(code)) => applies_to_folder(memory, scope, code),
        _ => true,
    };
    let memories =
        store.entries.iter().map(|entry| &entry.memory).filter(is_on_topic).filter(is_in_scope);
    let check = |memory: &Memory| {
        code.as_ref().map_or_else(|| memory.clone(), |code| code.check_memory(memory))
    };
    lines(&display::strongest(memories), check)
}

/// Takes memories that no longer hold out of the marked blocks at once. New memories wait for
/// `update` instead, so that branches which add some do not conflict there.
pub(super) fn withdraw(checkout: &Checkout, withdrawn: &[&Memory]) {
    let team_lines: Vec<String> = withdrawn
        .iter()
        .filter(|memory| memory.place == Place::Team)
        .map(|memory| start_of_line(memory))
        .collect();
    let mut result = Ok(());
    if !team_lines.is_empty() {
        let lists_one = |block: &str| team_lines.iter().any(|line| block.contains(line));
        result = blocks::refresh_memories(&Context::of(checkout).folder(), lists_one, || {
            team_section(checkout)
        });
    }
    if let Err(cause) = result.and_then(|()| refresh_personal_block(checkout, IfMissing::Skip)) {
        checkout.warn(format!(
            "could not update the agents' instruction files, so they may still list the removed memory: {}",
            cause.message()
        ));
    }
}

/// Rewrites the block of personal memories and, with `include_team`, the team's blocks. The
/// memories are already stored, so a block that cannot be written is only worth a warning.
#[cfg(feature = "evolve")]
pub(crate) fn refresh_blocks(checkout: &Checkout, include_team: bool) {
    let warn = |cause: Error| {
        checkout.warn(format!(
            "could not update the memories in an agent's instruction file: {}",
            cause.message()
        ));
    };
    if include_team {
        blocks::refresh_memories(
            &Context::of(checkout).folder(),
            |_| true,
            || team_section(checkout),
        )
        .unwrap_or_else(warn);
    }
    refresh_personal_block(checkout, IfMissing::Create).unwrap_or_else(warn);
}

fn refresh_personal_block(checkout: &Checkout, if_missing: IfMissing) -> Result<()> {
    let path = confine::join_without_symlinks(checkout.root(), PERSONAL_FILE)?;
    let old = read_if_present(&path)?.unwrap_or_default();
    let has_block = MARKS.read(&old).map_err(|_| MARKS.damaged_error(PERSONAL_FILE))?.is_some();
    if !has_block && if_missing == IfMissing::Skip {
        return Ok(());
    }
    let store = MemoryStore::load(&loading::locations(checkout));
    let memories = store.entries.iter().map(|entry| &entry.memory);
    let personal =
        memories.filter(|memory| matches!(memory.place, Place::Personal | Place::Global));
    let section = views::memory_section(&lines(&display::strongest(personal), Memory::clone));
    if section.is_empty() && !has_block {
        return Ok(());
    }
    let text = format!("{PERSONAL_NOTICE}\n\n{section}");
    let with_block =
        |file: &[u8]| MARKS.write(file, &text).map_err(|_| MARKS.damaged_error(PERSONAL_FILE));
    if with_block(&old)? == old {
        return Ok(());
    }
    if let Some(git) = Git::open(checkout.root()) {
        git.ignore_locally(PERSONAL_FILE)?;
    }
    // Someone may have saved the file since it was read.
    let new = with_block(&read_if_present(&path)?.unwrap_or_default())?;
    write_durably(&path, &new).map_err(|cause| Error::io("write", &path, cause))
}

/// Tells whether `memory` has no anchor, or has one inside `folder` or around it.
fn applies_to_folder(memory: &Memory, folder: &str, code: &AnchorResolver<'_>) -> bool {
    let overlaps = |path: &RelPath| path.is_within(folder) || RelPath::new(folder).is_within(path);
    memory.anchors.is_empty()
        || memory.anchors.iter().any(|anchor| overlaps(literal_prefix(&code.current_path(anchor))))
}

/// Returns how a memory's line in a block starts, wherever its anchors have moved since.
fn start_of_line(memory: &Memory) -> String {
    let without_anchors =
        Memory { anchors: Vec::new(), freshness: Freshness::Current, ..memory.clone() };
    format!("- {}", views::escape_comments(&display::for_prompt(&without_anchors)))
}

/// Renders a line for each memory, as `resolve` gives it.
fn lines(memories: &[&Memory], resolve: impl Fn(&Memory) -> Memory) -> views::MemoryLines {
    let line = |memory: &&Memory| display::for_prompt(&resolve(memory));
    views::MemoryLines {
        strongest: memories.iter().take(MAX_MEMORIES).map(line).collect(),
        total: memories.len(),
    }
}
