//! Collects the turns that a transcript's reader produces, and writes them out as an archive.

use std::io::{self, Read, Seek};

use super::file::{self, Archive, Block, Footer, Origin, Storage};
use crate::base::text::prose;
use crate::base::time;
use crate::sessions::clean::{MAX_TEXT_BYTES, MAX_TOOL_TEXT_BYTES, clean, clean_label};
use crate::sessions::model::{SessionInfo, Turn, TurnKind};
use crate::sessions::work;

/// A block ends with the turn that brings it to this size.
const BLOCK_BYTES: usize = 128 << 10;
/// This many blocks' worth of turns stay in memory, where later records can amend them.
const PENDING_BLOCKS: usize = 4;
/// Roughly what a turn's other fields add to its text.
const TURN_OVERHEAD_BYTES: usize = 100;
pub(super) const MAX_OPENING_LENGTH: usize = 80;
const MAX_PROSE_INPUT_BYTES: usize = 10 * MAX_TOOL_TEXT_BYTES;
const MAX_BRIEF_INPUT_BYTES: usize = 200;

/// An archive that is being written. It cleans all text that is added through its methods.
pub(crate) struct ArchiveWriter {
    pub(crate) head: SessionInfo,
    /// The latest turns, which are not written yet and can still be changed.
    pub(crate) pending: Vec<Turn>,
    pub(crate) kept: Kept,
    storage: Box<dyn Storage>,
    blocks: Vec<Block>,
    bytes_since_flush: usize,
    /// A failure of the storage, which [`Self::finish`] reports so that readers need not.
    failure: Option<io::Error>,
}

/// The text that is wanted of a session. Cleaning takes most of the time, so the rest is dropped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kept {
    Everything,
    /// What the user and the agent said to each other.
    Conversation,
    /// The files edited, the runs of tests and the to-do lists.
    Work,
}

/// A tool call to add to an archive.
#[derive(Default)]
pub(crate) struct ToolCall<'a> {
    pub(crate) name: &'a str,
    pub(crate) input: &'a str,
    /// Whether the input is a plan or a task, and so worth keeping at length.
    pub(crate) is_prose: bool,
    /// The hash of the call's id, by which its result refers to it.
    pub(crate) handle: u64,
    /// The files that the call edits.
    pub(crate) edited: Vec<String>,
}

/// A tool call's result to add to an archive.
pub(crate) struct ToolResult<'a> {
    /// The [`ToolCall::handle`] of the call.
    pub(crate) handle: u64,
    pub(crate) output: &'a str,
    pub(crate) failed: bool,
}

impl ArchiveWriter {
    pub(crate) fn new(storage: Box<dyn Storage>, head: SessionInfo) -> Self {
        Self {
            head,
            pending: Vec::new(),
            kept: Kept::Everything,
            storage,
            blocks: Vec::new(),
            bytes_since_flush: 0,
            failure: None,
        }
    }

    /// Copies `earlier` into `storage`, to add to it. Also returns the reader's saved state.
    pub(crate) fn resume(
        mut storage: Box<dyn Storage>,
        mut earlier: Archive,
    ) -> io::Result<(Self, Vec<u8>)> {
        let Footer { head, blocks, state, .. } = earlier.footer;
        let reader_state = file::read_span(&mut *earlier.storage, state)?;
        earlier.storage.rewind()?;
        io::copy(&mut earlier.storage.take(state.offset), &mut storage)?;
        let mut writer = Self { blocks, ..Self::new(storage, head) };
        for _ in 0..PENDING_BLOCKS {
            writer.reopen_last_block()?;
        }
        Ok((writer, reader_state))
    }

    /// Returns the number of turns, written or pending.
    pub(crate) fn len(&self) -> u32 {
        self.written_turns() + self.pending.len() as u32
    }

    /// Adds a turn and returns it. Nothing is added if the text is blank, or if lodemap itself
    /// started the session.
    pub(crate) fn push(
        &mut self,
        kind: TurnKind,
        text: &str,
        timestamp: &str,
    ) -> Option<&mut Turn> {
        if kind == TurnKind::Prompt && text.trim_start().starts_with(prose::MODEL_CALL_MARKER) {
            self.head.is_own_call = true;
        }
        if text.trim().is_empty() || self.head.is_own_call {
            return None;
        }
        if self.bytes_since_flush > BLOCK_BYTES {
            self.flush_old_turns();
        }
        let is_unwanted = match kind {
            TurnKind::Thinking | TurnKind::Summary => self.kept != Kept::Everything,
            TurnKind::Prompt | TurnKind::Reply => self.kept == Kept::Work,
            TurnKind::Command | TurnKind::Tool => false,
        };
        let text = if is_unwanted { String::new() } else { clean(text, MAX_TEXT_BYTES) };
        let seconds = time::parse_seconds(timestamp);
        self.head.started = self.head.started.or(seconds);
        self.head.ended = self.head.ended.max(seconds);
        let timestamp = seconds.is_some().then(|| clean_label(timestamp));
        let turn = Turn { kind, text, timestamp, ..Turn::default() };
        self.bytes_since_flush += approximate_size(&turn);
        self.pending.push(turn);
        self.pending.last_mut()
    }

    /// Adds a tool call, as a turn whose text is `name: input`.
    pub(crate) fn push_call(&mut self, call: ToolCall<'_>, timestamp: &str) -> Option<&mut Turn> {
        let input = match self.kept {
            Kept::Conversation => clean(call.input, MAX_BRIEF_INPUT_BYTES),
            Kept::Work if work::keeps_todos(call.name) => clean(call.input, MAX_PROSE_INPUT_BYTES),
            Kept::Work if !work::may_run_tests(call.name, call.input) => String::new(),
            _ if call.is_prose => clean(call.input, MAX_PROSE_INPUT_BYTES),
            _ => clean(call.input, MAX_TOOL_TEXT_BYTES),
        };
        let files = call.edited.iter().map(|path| self.absolute_path(path)).collect();
        self.bytes_since_flush += input.len();
        let name = if call.name.is_empty() { "tool" } else { call.name };
        let turn = self.push(TurnKind::Tool, name, timestamp)?;
        if !input.is_empty() {
            turn.text += &format!(": {input}");
        }
        turn.handle = call.handle;
        turn.files = files;
        Some(turn)
    }

    /// Adds a subagent's prompt. Its parent's model wrote that and not the user, so it counts as a
    /// tool call.
    pub(crate) fn push_task(&mut self, task: &str, timestamp: &str) -> Option<&mut Turn> {
        let call = ToolCall { name: "Task", input: task, is_prose: true, ..ToolCall::default() };
        self.push_call(call, timestamp)
    }

    /// Tells whether the output of the call with this handle will be kept.
    pub(crate) fn wants_output(&self, handle: u64) -> bool {
        match self.kept {
            Kept::Everything => true,
            Kept::Conversation => false,
            // Only the calls that matter have kept their input.
            Kept::Work => {
                let call = self.pending.iter().rfind(|turn| turn.handle == handle);
                call.is_some_and(|call| call.text.contains(": "))
            }
        }
    }

    /// Adds a result to its call, and returns that turn. A result whose call is not among the
    /// pending turns becomes a turn of its own.
    pub(crate) fn add_result(
        &mut self,
        result: ToolResult<'_>,
        timestamp: &str,
    ) -> Option<&mut Turn> {
        let output = if self.wants_output(result.handle) {
            clean(result.output, MAX_TOOL_TEXT_BYTES)
        } else {
            String::new()
        };
        self.bytes_since_flush += output.len();
        let is_its_call = |turn: &Turn| turn.handle == result.handle && turn.kind == TurnKind::Tool;
        let turn = match self.pending.iter().rposition(is_its_call) {
            Some(index) => &mut self.pending[index],
            None => self.push(TurnKind::Tool, "result", timestamp)?,
        };
        turn.output = output;
        turn.failed |= result.failed;
        if result.failed {
            turn.files.clear();
        }
        Some(turn)
    }

    /// Drops the turn at `index` and all after it, even if they have been written.
    pub(crate) fn truncate(&mut self, index: u32) {
        while self.blocks.last().is_some_and(|block| block.turns.start >= index) {
            self.blocks.pop();
            self.pending.clear();
        }
        let position = self.reopen_from(index);
        self.pending.truncate(position);
    }

    /// Makes the turn at `index` and all after it pending, and returns its position among those.
    pub(crate) fn reopen_from(&mut self, index: u32) -> usize {
        while self.written_turns() > index {
            if let Err(cause) = self.reopen_last_block() {
                self.failure = Some(cause);
            }
        }
        ((index - self.written_turns()) as usize).min(self.pending.len())
    }

    /// Returns the index of the last turn of a kind, even if it has been written.
    pub(crate) fn last_index_of(&mut self, kind: TurnKind) -> Option<u32> {
        loop {
            if let Some(position) = self.pending.iter().rposition(|turn| turn.kind == kind) {
                return Some(self.written_turns() + position as u32);
            }
            self.reopen_from(self.written_turns().checked_sub(1)?);
        }
    }

    /// Cleans an edited file's path, and joins it to the session's folder if it is relative. The
    /// transcript may come from another operating system, so the path is treated as text.
    pub(crate) fn absolute_path(&self, path: &str) -> String {
        let path = clean_label(path);
        let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
        match &self.head.home.cwd {
            Some(cwd) if !is_absolute => format!("{cwd}/{}", path.trim_start_matches("./")),
            _ => path,
        }
    }

    /// Writes the rest, and returns the archive and its length in bytes. The storage may be longer
    /// than that. Error messages will call the archive by the origin's path.
    pub(crate) fn finish(
        mut self,
        origin: Origin,
        reader_state: &[u8],
    ) -> io::Result<(Archive, u64)> {
        while !self.pending.is_empty() {
            self.write_next_block();
        }
        let offset = self.end_offset();
        let name = origin.path.clone();
        let mut footer = Footer {
            version: file::FORMAT_VERSION,
            head: self.head,
            origin,
            blocks: self.blocks,
            ..Footer::default()
        };
        let length = file::write_trailer(&mut *self.storage, offset, reader_state, &mut footer)?;
        match self.failure {
            Some(cause) => Err(cause),
            None => Ok((Archive { storage: self.storage, footer, name }, length)),
        }
    }

    /// Writes the oldest pending turns, for as long as enough others stay pending.
    fn flush_old_turns(&mut self) {
        self.bytes_since_flush = 0;
        let mut pending_bytes: usize = self.pending.iter().map(approximate_size).sum();
        while pending_bytes > (PENDING_BLOCKS + 1) * BLOCK_BYTES {
            pending_bytes -= self.write_next_block();
        }
    }

    /// Writes one block of the oldest pending turns, and returns their approximate size.
    ///
    /// Blocks end at the same turns whether the file was read at once or in parts, so an unchanged
    /// block need not be indexed again.
    fn write_next_block(&mut self) -> usize {
        let mut bytes = 0;
        let mut count = 0;
        while count < self.pending.len() && bytes < BLOCK_BYTES {
            bytes += approximate_size(&self.pending[count]);
            count += 1;
        }
        let mut turns: Vec<Turn> = self.pending.drain(..count).collect();
        for (index, turn) in (self.written_turns()..).zip(&mut turns) {
            turn.index = index;
        }
        if self.blocks.is_empty() {
            // These may have come from turns that were dropped since.
            self.head.roots.clear();
            self.head.opening.clear();
        }
        self.note_fork_roots(&turns);
        self.note_opening(&turns);
        let offset = self.end_offset();
        match file::write_block(&mut *self.storage, offset, &turns) {
            Ok(block) => self.blocks.push(block),
            Err(cause) => self.failure = Some(cause),
        }
        bytes
    }

    /// Records the keys of the turns at which a fork's copy can begin.
    fn note_fork_roots(&mut self, turns: &[Turn]) {
        let new_roots: Vec<u64> = turns
            .iter()
            .filter(|turn| turn.key != 0 && (turn.index == 0 || turn.kind == TurnKind::Summary))
            .map(|turn| turn.key)
            .filter(|key| !self.head.roots.contains(key))
            .collect();
        self.head.roots.extend(new_roots);
    }

    /// Records how the session opens: with a prompt, a command with arguments or a subagent's task.
    fn note_opening(&mut self, turns: &[Turn]) {
        if !self.head.opening.is_empty() {
            return;
        }
        let prompt = turns.iter().find(|turn| turn.kind == TurnKind::Prompt);
        let command =
            turns.iter().find(|turn| turn.kind == TurnKind::Command && turn.text.contains(' '));
        let task = if self.head.parent.is_some() { turns.first() } else { None };
        if let Some(turn) = prompt.or(command).or(task) {
            self.head.opening = prose::shorten(&turn.text, MAX_OPENING_LENGTH);
        }
    }

    /// Makes the turns of the last written block pending again.
    fn reopen_last_block(&mut self) -> io::Result<()> {
        if let Some(block) = self.blocks.pop() {
            let turns = file::read_turns(&mut *self.storage, &block, block.turns.clone())?;
            self.pending.splice(..0, turns);
        }
        Ok(())
    }

    fn written_turns(&self) -> u32 {
        self.blocks.last().map_or(0, |block| block.turns.end)
    }

    fn end_offset(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.span.offset + u64::from(block.span.length))
    }
}

fn approximate_size(turn: &Turn) -> usize {
    turn.text.len() + turn.output.len() + TURN_OVERHEAD_BYTES
}
