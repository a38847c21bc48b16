//! The globs that decisions and memories name files by.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::rel_path::RelPath;

const MAX_GLOB_BYTES: usize = 1000;

/// Compiles `pattern`, or returns `None` if it is not a valid glob. As in .gitignore, a pattern
/// without a slash matches at any depth.
pub(crate) fn glob(pattern: &str) -> Option<GlobSet> {
    if pattern.len() > MAX_GLOB_BYTES {
        return None;
    }
    let any_folder = if pattern.contains('/') { "" } else { "**/" };
    let pattern = format!("{any_folder}{pattern}");
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build().ok()?;
    // A set reports deep nesting as an error, where a single matcher would panic.
    GlobSetBuilder::new().add(glob).build().ok()
}

/// Returns the folder or file that holds all that a path or a glob covers: `src` for `src/*.rs`.
pub(crate) fn literal_prefix(pattern: &str) -> &RelPath {
    match memchr::memchr3(b'*', b'?', b'{', pattern.as_bytes()) {
        Some(wildcard) => {
            // A bracket is a wildcard only in a path that has another, since `[id].ts` is a name.
            let end = pattern.find('[').map_or(wildcard, |bracket| bracket.min(wildcard));
            RelPath::new(&pattern[..end]).parent()
        }
        None if pattern == "." => RelPath::ROOT,
        None => RelPath::new(pattern),
    }
}
