//! What the web page adds to a turn's text: highlights, links to files, and character offsets.

use std::ops::Range;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::escape::escape;
use crate::base::text::{pattern, sorted_set};

/// A highlight in a turn.
pub(crate) struct Mark<'a> {
    /// Its character offsets in the turn.
    pub(crate) characters: Range<usize>,
    pub(crate) id: &'a str,
}

/// The highlights of one turn, and the way to link the files that it mentions.
pub(crate) struct Annotations<'a> {
    pub(crate) marks: Vec<Mark<'a>>,
    /// Returns the root-relative path of the project's file that a word names.
    pub(crate) resolve_file: &'a dyn Fn(&str) -> Option<String>,
}

struct FileLink {
    characters: Range<usize>,
    path: String,
}

impl Annotations<'_> {
    /// Renders text that begins at the character offset `start` of its turn.
    pub(super) fn render(&self, text: &str, start: usize) -> String {
        let fragment = Fragment::new(text, start);
        self.render_fragment(&fragment, &self.file_links(&fragment))
    }

    pub(super) fn render_without_links(&self, text: &str, start: usize) -> String {
        self.render_fragment(&Fragment::new(text, start), &[])
    }

    /// Renders text that is written as other `characters`, so that only all of it can be selected.
    pub(super) fn render_indivisible(&self, text: &str, characters: Range<usize>) -> String {
        format!(
            "<span data-end=\"{}\">{}</span>",
            characters.end,
            self.piece_html(text, characters.start)
        )
    }

    fn file_links(&self, fragment: &Fragment<'_>) -> Vec<FileLink> {
        let mut links = Vec::new();
        // This matches a word with an extension, such as `src/cart.ts`.
        for word in pattern!(r"[\w./@+-]*\w\.[A-Za-z]\w*").find_iter(fragment.text) {
            if let Some(path) = (self.resolve_file)(word.as_str()) {
                let characters =
                    fragment.char_offset(word.start())..fragment.char_offset(word.end());
                links.push(FileLink { characters, path });
            }
        }
        links
    }

    /// Splits the text wherever a link or a mark begins or ends, and renders each piece.
    fn render_fragment(&self, fragment: &Fragment<'_>, links: &[FileLink]) -> String {
        let whole = fragment.start..=fragment.end();
        let mut boundaries = vec![fragment.start, fragment.end()];
        let link_ranges = links.iter().map(|link| &link.characters);
        for range in link_ranges.chain(self.marks.iter().map(|mark| &mark.characters)) {
            boundaries.extend([range.start, range.end]);
        }
        boundaries.retain(|boundary| whole.contains(boundary));

        let mut html = String::new();
        for pair in sorted_set(boundaries).windows(2) {
            let start = pair[0];
            let piece = self.piece_html(fragment.slice(start..pair[1]), start);
            match links.get(links.partition_point(|link| link.characters.end <= start)) {
                Some(link) if link.characters.contains(&start) => {
                    let path = utf8_percent_encode(&link.path, NON_ALPHANUMERIC);
                    html += &format!("<a href=\"#/map?path={path}\">{piece}</a>");
                }
                _ => html += &piece,
            }
        }
        html
    }

    /// Wraps a piece in an element whose `data-at` lets the page turn a selection into offsets.
    fn piece_html(&self, text: &str, start: usize) -> String {
        let text = escape(text);
        match self.marks.iter().find(|mark| mark.characters.contains(&start)) {
            Some(mark) => {
                format!("<mark data-at=\"{start}\" data-id=\"{}\">{text}</mark>", escape(mark.id))
            }
            None => format!("<span data-at=\"{start}\">{text}</span>"),
        }
    }
}

/// Part of a turn's text, which converts between its own bytes and the turn's characters.
struct Fragment<'t> {
    text: &'t str,
    /// The character offset at which it begins in the turn.
    start: usize,
    /// The byte offset of each of its characters, and then its length.
    byte_offsets: Vec<usize>,
}

impl<'t> Fragment<'t> {
    fn new(text: &'t str, start: usize) -> Self {
        let byte_offsets = text.char_indices().map(|(byte, _)| byte).chain([text.len()]).collect();
        Self { text, start, byte_offsets }
    }

    fn end(&self) -> usize {
        self.start + self.byte_offsets.len() - 1
    }

    fn char_offset(&self, byte: usize) -> usize {
        self.start + self.byte_offsets.partition_point(|&other| other < byte)
    }

    fn slice(&self, characters: Range<usize>) -> &'t str {
        let byte_of = |character: usize| self.byte_offsets[character - self.start];
        &self.text[byte_of(characters.start)..byte_of(characters.end)]
    }
}
