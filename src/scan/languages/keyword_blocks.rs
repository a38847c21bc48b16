//! Pairing the keywords that open blocks with their `end`, as in Lua and Elixir.

use std::collections::BTreeMap;

use regex::Regex;

/// Maps the offset of each word that opens a block to the end of the word that closes it.
///
/// `keywords` matches both kinds of word. A block that is never closed takes the rest of the file.
pub(super) fn block_ends(masked: &str, keywords: &Regex) -> BTreeMap<usize, usize> {
    let mut ends = BTreeMap::new();
    let mut open = Vec::new();
    for word in keywords.find_iter(masked) {
        // `range.end` is a field, and in Elixir `do:` is a key.
        let before = &masked[..word.start()];
        let is_member = before.ends_with(['.', '@']) && !before.ends_with("..");
        if is_member || masked[word.end()..].starts_with([':', '?', '!']) {
            continue;
        }
        if !matches!(word.as_str(), "end" | "until") {
            open.push(word.start());
        } else if let Some(start) = open.pop() {
            ends.insert(start, word.end());
        }
    }
    ends.extend(open.into_iter().map(|start| (start, masked.trim_end().len())));
    ends
}
