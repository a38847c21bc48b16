//! Reading the markers that git leaves in a file that it could not merge.

use foldhash::HashSet;

/// Git writes each marker as seven equal characters, such as `<<<<<<<`.
const MARKER_LENGTH: usize = 7;

/// The part of a conflicted file that a line belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    /// The line is outside any conflict.
    Common,
    Ours,
    /// Only git's `diff3` and `zdiff3` styles show the common ancestor.
    Ancestor,
    Theirs,
}

/// Tells whether `text` has a conflict, even one whose markers have been partly deleted.
pub(crate) fn has_conflict_markers(text: &str) -> bool {
    lines_by_side(text).any(|(side, _)| side == Side::Theirs)
        || (has_marker(text, b'<') && has_marker(text, b'>'))
}

/// Tells whether the conflicts in `text` show the common ancestor.
pub(crate) fn has_ancestor(text: &str) -> bool {
    has_marker(text, b'|')
}

/// Returns the whole file with every conflict resolved in favour of `wanted`.
pub(crate) fn keep_side(text: &str, wanted: Side) -> String {
    lines_by_side(text)
        .filter(|&(side, _)| side == Side::Common || side == wanted)
        .map(|(_, line)| line)
        .collect()
}

/// Returns the whole file with our lines and then theirs in place of every conflict.
pub(crate) fn keep_both_sides(text: &str) -> String {
    lines_by_side(text).filter(|&(side, _)| side != Side::Ancestor).map(|(_, line)| line).collect()
}

/// Tells whether a conflicted `text` has only lines of the `versions` that git merged. Otherwise,
/// someone has edited it since.
pub(crate) fn is_as_merged(text: &str, versions: &[Option<String>]) -> bool {
    let known: HashSet<&str> = versions.iter().flatten().flat_map(|text| text.lines()).collect();
    keep_both_sides(text).lines().all(|line| known.contains(line))
}

/// Returns each line that is not a marker, with the side that it belongs to.
fn lines_by_side(text: &str) -> impl Iterator<Item = (Side, &str)> {
    let mut side = Side::Common;
    text.split_inclusive('\n').filter_map(move |line| match side_after_marker(side, line) {
        Some(next) => {
            side = next;
            None
        }
        None => Some((side, line)),
    })
}

/// Returns the side that `line` starts, if it is a marker that may follow `current`.
pub(crate) fn side_after_marker(current: Side, line: &str) -> Option<Side> {
    match current {
        Side::Common if is_marker(line, b'<') => Some(Side::Ours),
        Side::Ours if is_marker(line, b'|') => Some(Side::Ancestor),
        Side::Ours | Side::Ancestor if is_marker(line, b'=') => Some(Side::Theirs),
        Side::Theirs if is_marker(line, b'>') => Some(Side::Common),
        _ => None,
    }
}

fn has_marker(text: &str, symbol: u8) -> bool {
    text.lines().any(|line| is_marker(line, symbol))
}

fn is_marker(line: &str, symbol: u8) -> bool {
    let first_word = line.split([' ', '\r', '\n']).next().unwrap_or(line);
    first_word.len() == MARKER_LENGTH && first_word.bytes().all(|byte| byte == symbol)
}
