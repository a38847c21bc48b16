//! Taking a marked block out of the merge conflicts in an agent's file.
//!
//! The block is about to be written afresh, so either side's will do. Where the two sides differ in
//! anything else, the conflict stays for a person. The file is handled as bytes, so that the rest
//! of it keeps its encoding.

use crate::base::fs::decode;
use crate::base::fs::marked::BlockMarkers;
use crate::base::text::fences::{Placement, placements};
use crate::context::format::conflict_markers::{Side, has_conflict_markers, side_after_marker};

const SIDES: [Side; 3] = [Side::Ours, Side::Ancestor, Side::Theirs];

struct Line<'a> {
    bytes: &'a [u8],
    /// For a conflict marker, this is the side that it starts.
    side: Side,
    is_marker: bool,
    /// Those versions of the file in which the line is part of the block.
    in_block_of: Vec<Side>,
}

impl Line<'_> {
    fn is_in_version(&self, side: Side) -> bool {
        !self.is_marker && (self.side == side || self.side == Side::Common)
    }

    fn is_in_block(&self) -> bool {
        match self.side {
            Side::Common => {
                [Side::Ours, Side::Theirs].iter().all(|side| self.in_block_of.contains(side))
            }
            side => self.in_block_of.contains(&side),
        }
    }
}

/// Tells whether a file has conflict markers, other than as an example in a code block.
pub(super) fn has_conflict_in_prose(file: &[u8]) -> bool {
    let text = decode(file.to_vec()).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let opens_conflict = |line: &str| side_after_marker(Side::Common, line).is_some();
    has_conflict_markers(&text)
        && (lines.iter().zip(placements(&lines)))
            .any(|(line, placement)| opens_conflict(line) && placement != Placement::Code)
}

/// Returns `file` with one block that no conflict touches, or `None` if none touched it before.
pub(super) fn resolve(marks: &BlockMarkers, file: &[u8]) -> Option<Vec<u8>> {
    let mut lines = split_lines(file)?;
    for side in SIDES {
        mark_block(marks, &mut lines, side);
    }
    let touches_block = |(index, line): (usize, &Line<'_>)| match line.side {
        Side::Common => line.is_marker && starts_with_block(&lines[index + 1..]),
        _ => line.is_in_block(),
    };
    if !lines.iter().enumerate().any(touches_block) {
        return None;
    }
    let block_of = |side: Side| -> Vec<u8> {
        let own = lines.iter().filter(|line| line.in_block_of.contains(&side));
        own.flat_map(|line| line.bytes).copied().collect()
    };
    let block =
        [Side::Ours, Side::Theirs].map(block_of).into_iter().find(|block| !block.is_empty());
    let mut output = Output { bytes: Vec::new(), block };

    let mut rest = &lines[..];
    while let Some(first) = rest.first() {
        let is_last_marker = |line: &Line<'_>| line.is_marker && line.side == Side::Common;
        let length = if first.is_marker { rest.iter().position(is_last_marker)? + 1 } else { 1 };
        let (part, later) = rest.split_at(length);
        if first.is_marker {
            output.push_conflict(part, starts_with_block(later))
        } else {
            output.push(first)
        }
        rest = later;
    }
    Some(output.bytes)
}

/// Git takes what two added blocks have in common out of their conflict, which may leave only the
/// text that one side wrote above its block.
fn starts_with_block(lines: &[Line<'_>]) -> bool {
    let first_text = lines.iter().find(|line| !line.bytes.trim_ascii().is_empty());
    first_text.is_some_and(Line::is_in_block)
}

/// Returns `None` unless the file has conflicts, and all of them are whole.
fn split_lines(file: &[u8]) -> Option<Vec<Line<'_>>> {
    let mut side = Side::Common;
    let mut lines = Vec::new();
    for bytes in file.split_inclusive(|&byte| byte == b'\n') {
        let next = side_after_marker(side, &String::from_utf8_lossy(bytes));
        side = next.unwrap_or(side);
        lines.push(Line { bytes, side, is_marker: next.is_some(), in_block_of: Vec::new() });
    }
    (side == Side::Common && lines.iter().any(|line| line.is_marker)).then_some(lines)
}

fn mark_block(marks: &BlockMarkers, lines: &mut [Line<'_>], side: Side) {
    let own = lines.iter().filter(|line| line.is_in_version(side));
    let version: Vec<u8> = own.flat_map(|line| line.bytes).copied().collect();
    let Ok(Some(block)) = marks.find_block(&version) else { return };
    let mut start = 0;
    for line in lines.iter_mut().filter(|line| line.is_in_version(side)) {
        let end = start + line.bytes.len();
        if start < block.end && block.start < end {
            line.in_block_of.push(side);
        }
        start = end;
    }
}

struct Output {
    bytes: Vec<u8>,
    /// The block, until it has been written.
    block: Option<Vec<u8>>,
}

impl Output {
    fn push(&mut self, line: &Line<'_>) {
        if line.is_in_block() { self.push_block() } else { self.push_bytes(line.bytes) }
    }

    fn push_block(&mut self) {
        if let Some(block) = self.block.take() {
            self.push_bytes(&block);
        }
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        if self.bytes.last().is_some_and(|&byte| byte != b'\n') {
            self.bytes.push(b'\n');
        }
        self.bytes.extend(bytes);
    }

    /// Writes the side that has all the changes to people's text, or else the conflict without the block.
    fn push_conflict(&mut self, conflict: &[Line<'_>], is_above_block: bool) {
        let has_block = conflict.iter().any(Line::is_in_block);
        match winner(conflict).filter(|_| has_block || is_above_block) {
            Some(side) => {
                conflict
                    .iter()
                    .filter(|line| line.is_in_version(side))
                    .for_each(|line| self.push(line));
            }
            None => {
                conflict.iter().filter(|line| !line.is_in_block()).for_each(|line| self.push(line))
            }
        }
        if has_block {
            self.push_block();
        }
    }
}

fn winner(conflict: &[Line<'_>]) -> Option<Side> {
    let [ours, ancestor, theirs] = SIDES.map(|side| {
        let own = conflict.iter().filter(|line| line.is_in_version(side) && !line.is_in_block());
        Vec::from_iter(own.map(|line| line.bytes.trim_ascii()).filter(|text| !text.is_empty()))
    });
    // A conflict that shows no ancestor has no text there, so text on one side alone is kept.
    if ours == theirs || theirs == ancestor {
        Some(Side::Ours)
    } else {
        (ours == ancestor).then_some(Side::Theirs)
    }
}
