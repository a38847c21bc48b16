//! The marked block in each agent's instruction file, which holds a summary of the context
//! followed by a list of the team's memories.

use foldhash::HashSet;
use serde_json::json;

use super::backups;
use super::base::Base;
use super::block_conflict;
use super::folder::ContextFolder;
pub(crate) use super::names::AGENT_FILES;
use super::transaction::Write;
use crate::base::error::Result;
use crate::base::fs::marked::BlockMarkers;
use crate::base::log::OkOrLog;
use crate::context::format::{Docs, MemoryList};
use crate::context::merge::drift::Change;
use crate::context::views::{self, MEMORY_HEADING};

pub(crate) const MARKS: BlockMarkers =
    BlockMarkers { open: "<!-- >>> lodemap >>> -->", close: "<!-- <<< lodemap <<< -->" };

/// The markers of the few lines on using lodemap that `setup` puts into the same files.
pub(crate) const USAGE_MARKS: BlockMarkers = BlockMarkers {
    open: "<!-- >>> lodemap usage >>> -->",
    close: "<!-- <<< lodemap usage <<< -->",
};

/// An agent's file, and the block that it has or is about to get.
pub(crate) struct Block {
    pub(crate) file_name: &'static str,
    /// This is `None` if the file does not exist yet.
    file_contents: Option<Vec<u8>>,
    /// The file without the merge conflicts that concern the block, if it had any.
    resolved: Option<Vec<u8>>,
    /// Whether a merge conflict remains in the rest of the file.
    pub(crate) has_other_conflicts: bool,
    /// This is `None` if the file has no block yet.
    text: Option<String>,
}

/// What the blocks are rendered from. The base tells what people wrote from what was inferred.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) docs: &'a Docs,
    pub(crate) base: Option<&'a Base>,
}

impl Source<'_> {
    pub(crate) fn summary(self) -> String {
        views::for_agents(self.docs, self.base.map_or(&Docs::new(), |base| &base.docs))
    }
}

/// A block that is out of date, with the text that it should have.
struct StaleBlock<'a> {
    block: &'a Block,
    new_text: String,
}

/// Returns the existing blocks. If one agent's file links to another, its block is returned once.
pub(crate) fn find(folder: &ContextFolder) -> Result<Vec<Block>> {
    find_including(folder, None)
}

/// Returns the existing blocks, preceded by the block of `required_file` even if that has none yet.
pub(crate) fn find_including(
    folder: &ContextFolder,
    required_file: Option<&'static str>,
) -> Result<Vec<Block>> {
    let mut seen_paths = HashSet::default();
    let mut blocks = Vec::new();
    for file_name in required_file.into_iter().chain(AGENT_FILES) {
        let is_required = required_file == Some(file_name);
        let opened =
            folder.file_path(file_name).and_then(|path| Ok((path, folder.read(file_name)?)));
        // A link out of the project, or a folder of that name, matters only if the file is required.
        let opened =
            if is_required { Some(opened?) } else { opened.ok_or_log("read an agent's file") };
        let Some((path, file_contents)) = opened else { continue };
        let resolved =
            file_contents.as_deref().and_then(|file| block_conflict::resolve(&MARKS, file));
        let contents = resolved.as_deref().or(file_contents.as_deref());
        let text = extract_text(file_name, contents)?;
        if (text.is_some() || is_required) && seen_paths.insert(path) {
            let has_other_conflicts = contents.is_some_and(block_conflict::has_conflict_in_prose);
            blocks.push(Block { file_name, file_contents, resolved, has_other_conflicts, text });
        }
    }
    Ok(blocks)
}

/// Reads the text of the block in `file_name`, which is empty if there is no block.
pub(crate) fn read_text(folder: &ContextFolder, file_name: &str) -> Result<String> {
    let contents = folder.read(file_name)?;
    Ok(extract_text(file_name, contents.as_deref())?.unwrap_or_default())
}

fn extract_text(file_name: &str, contents: Option<&[u8]>) -> Result<Option<String>> {
    MARKS.read(contents.unwrap_or_default()).map_err(|_| MARKS.damaged_error(file_name))
}

/// Returns a change for each block that does not match `source`, and for each file in conflict.
pub(crate) fn drift(blocks: &[Block], source: Source<'_>) -> Vec<Change> {
    let conflicted = blocks.iter().filter(|block| block.is_conflicted());
    let mut changes: Vec<Change> =
        conflicted.map(|block| Change::conflict(block.file_name)).collect();
    for StaleBlock { block, new_text } in stale_blocks(blocks, source, &MemoryList::Keep) {
        if block.resolved.is_none() {
            let old = block.text.as_ref().map(|text| json!(text));
            let reason = "it no longer matches the context";
            changes.push(Change::new(block.file_name, "block", old, Some(json!(new_text)), reason));
        }
    }
    changes
}

/// Returns the writes that make the blocks match `source` and `memories`.
pub(crate) fn writes(
    blocks: &[Block],
    source: Source<'_>,
    memories: &MemoryList,
) -> Result<Vec<Write>> {
    let stale = stale_blocks(blocks, source, memories);
    stale.iter().map(|stale| stale.block.write(&stale.new_text)).collect()
}

/// Replaces the list of memories in each block whose current list `is_outdated`.
pub(crate) fn refresh_memories(
    folder: &ContextFolder,
    is_outdated: impl Fn(&str) -> bool,
    render_memories: impl FnOnce() -> String,
) -> Result<()> {
    if !folder.exists()? {
        return Ok(());
    }
    let _lock = folder.lock()?;
    let mut blocks = find(folder)?;
    blocks.retain(|block| is_outdated(block.memory_section()));
    if blocks.is_empty() {
        return Ok(());
    }
    let memories = render_memories();
    let mut writes = Vec::new();
    for block in &blocks {
        writes.push(block.write(&format!("{}\n\n{memories}", block.summary().trim_end()))?);
    }
    backups::commit_with_backup(folder, &writes)?;
    Ok(())
}

/// Finds the blocks that are out of date. Memories are never drift, because any two branches that
/// added one would conflict here.
fn stale_blocks<'a>(
    blocks: &'a [Block],
    source: Source<'_>,
    memories: &MemoryList,
) -> Vec<StaleBlock<'a>> {
    if blocks.is_empty() {
        return Vec::new();
    }
    let summary = source.summary();
    let mut stale = Vec::new();
    for block in blocks {
        let memories = match memories {
            MemoryList::Keep => block.cleaned_memory_section(""),
            MemoryList::Follow(new_list) => block.cleaned_memory_section(new_list),
            MemoryList::Replace(new_list) => new_list.clone(),
        };
        let separator = if memories.is_empty() || summary.ends_with("\n\n") { "" } else { "\n" };
        let new_text = format!("{summary}{separator}{memories}");
        if block.resolved.is_some() || !block.holds(&new_text) {
            stale.push(StaleBlock { block, new_text });
        }
    }
    stale
}

/// Ignores blank lines and the white space around lines, so that a formatter causes no drift.
fn equal_but_for_spacing(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| text.lines().map(str::trim).filter(|line| !line.is_empty()));
    a.eq(b)
}

/// Returns a memory's line without the anchors that end it.
fn without_anchors(line: &str) -> Option<&str> {
    Some(line.strip_suffix(')')?.rsplit_once(" (")?.0)
}

impl Block {
    fn contents(&self) -> &[u8] {
        self.resolved.as_deref().or(self.file_contents.as_deref()).unwrap_or_default()
    }

    fn is_conflicted(&self) -> bool {
        self.resolved.is_some() || self.has_other_conflicts
    }

    fn text(&self) -> &str {
        self.text.as_deref().unwrap_or("")
    }

    /// Tells whether the block already says `text`, in the encoding of its file.
    fn holds(&self, text: &str) -> bool {
        let contents = self.contents();
        // `text` is compared as it would be read back, since not every encoding keeps it as it is.
        let Ok(rewritten) = MARKS.write(contents, text) else { return false };
        let (Some(current), Ok(Some(wanted))) = (&self.text, MARKS.read(&rewritten)) else {
            return false;
        };
        let is_encoded_right = MARKS.is_encoded_like_file(contents) || rewritten == contents;
        equal_but_for_spacing(current, &wanted) && is_encoded_right
    }

    /// Returns the part of the block before the memories.
    fn summary(&self) -> &str {
        &self.text()[..self.memory_section_start()]
    }

    fn memory_section(&self) -> &str {
        &self.text()[self.memory_section_start()..]
    }

    /// Returns the offset of the last line that is the memories' heading, or the end of the text.
    fn memory_section_start(&self) -> usize {
        let text = self.text();
        let heading = format!("\n{}", MEMORY_HEADING.trim_end());
        for (offset, _) in text.rmatch_indices(&heading) {
            let rest = &text[offset + heading.len()..];
            if rest.trim_start_matches([' ', '\t']).starts_with('\n') {
                return offset + '\n'.len_utf8();
            }
        }
        text.len()
    }

    /// Returns the memory section without the duplicates and stray lines that a merge or an edit
    /// may have left in it. A memory that `new_list` has under other anchors takes those.
    fn cleaned_memory_section(&self, new_list: &str) -> String {
        let mut seen = HashSet::default();
        let mut list = String::new();
        for line in self.memory_section().lines().filter(|line| line.starts_with("- ")) {
            let is_moved = |new: &&str| {
                without_anchors(new).is_some_and(|claim| without_anchors(line) == Some(claim))
            };
            let is_current = new_list.lines().any(|new| new == line);
            let line = new_list.lines().find(is_moved).filter(|_| !is_current).unwrap_or(line);
            if seen.insert(line) {
                list += &format!("{line}\n");
            }
        }
        if list.is_empty() { list } else { format!("{MEMORY_HEADING}\n{list}") }
    }

    /// Returns the write that gives the block `text`, and leaves the rest of its file as it is.
    fn write(&self, text: &str) -> Result<Write> {
        let contents = self.contents();
        let new = MARKS.write(contents, text).map_err(|_| MARKS.damaged_error(self.file_name))?;
        Ok(Write {
            name: self.file_name.to_owned(),
            old: self.file_contents.clone(),
            new: Some(new),
        })
    }
}
