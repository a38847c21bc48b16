//! Masking Elixir's comments, strings, sigils, characters and atoms.

use crate::scan::code::is_name_byte;
use crate::scan::mask::Mask;

pub(super) fn mask(source: &str) -> String {
    let mut mask = Mask::new(source);
    let mut at = 0;
    while at < source.len() {
        if mask.byte(at) == b'#' {
            let end = mask.line_end(at);
            mask.blank(at, end);
            at = end;
        } else if let Some(end) = literal_end(&mask, at) {
            mask.blank_string(at, end);
            at = end;
        } else {
            at = name_end(&mask, at).max(at + 1);
        }
    }
    mask.finish()
}

/// A name may end in `?`, which then starts no character.
fn name_end(mask: &Mask<'_>, start: usize) -> usize {
    let end = mask.skip_while(start, is_name_byte);
    end + usize::from(end > start && matches!(mask.byte(end), b'?' | b'!'))
}

fn literal_end(mask: &Mask<'_>, at: usize) -> Option<usize> {
    match mask.bytes_from(at) {
        [b'"' | b'\'', ..] => delimited_end(mask, at, true),
        [b'~', letter, ..] if letter.is_ascii_alphabetic() => {
            let delimiter = mask.skip_while(at + 1, |byte| byte.is_ascii_alphanumeric());
            let end = delimited_end(mask, delimiter, letter.is_ascii_lowercase())?;
            Some(mask.skip_while(end, |byte| byte.is_ascii_alphabetic()))
        }
        [b'?', b'\\', _, ..] => Some(at + 3),
        [b'?', character, ..] if character.is_ascii_graphic() => Some(at + 2),
        // An atom is data, even where a function has the same name.
        [b':', first, ..] if is_name_byte(*first) && (at == 0 || mask.byte(at - 1) != b':') => {
            Some(name_end(mask, at + 1))
        }
        _ => None,
    }
}

/// Returns the end of the text whose delimiter opens at `open`, if one does.
fn delimited_end(mask: &Mask<'_>, open: usize, interpolates: bool) -> Option<usize> {
    let closer: &[u8] = match mask.bytes_from(open) {
        rest @ ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            return Some(heredoc_end(mask, open, &rest[..3]));
        }
        [b'"', ..] if interpolates => {
            return Some(mask.interpolated_string_end(open + 1, b"#{", true));
        }
        rest @ [b'"' | b'\'' | b'/' | b'|', ..] => &rest[..1],
        [b'(', ..] => b")",
        [b'[', ..] => b"]",
        [b'{', ..] => b"}",
        [b'<', ..] => b">",
        _ => return None,
    };
    let mut at = open + 1;
    while at < mask.source.len() && !mask.bytes_from(at).starts_with(closer) {
        at = match mask.bytes_from(at) {
            [b'\\', ..] => at + 2,
            [b'#', b'{', ..] if interpolates => mask.end_of_next(at, b"}"),
            _ => at + 1,
        };
    }
    Some(mask.source.len().min(at + 1))
}

/// Only a mark that starts its line closes a heredoc.
fn heredoc_end(mask: &Mask<'_>, open: usize, mark: &[u8]) -> usize {
    let mut at = mask.line_end(open);
    while at < mask.source.len() {
        let word = mask.skip_while(at + 1, |byte| matches!(byte, b' ' | b'\t'));
        if mask.bytes_from(word).starts_with(mark) {
            return word + mark.len();
        }
        at = mask.line_end(word);
    }
    mask.source.len()
}
