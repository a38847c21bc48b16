//! Masking a string that holds code in parentheses, as Swift's `\(…)` and a shell's `$(…)` do.
//!
//! The code is kept, with its own strings masked, so that the names in it count as uses.

use crate::scan::mask::Mask;

const MAX_NESTED_STRINGS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct CodeString {
    /// What opens and closes the string.
    pub(super) mark: &'static str,
    /// What opens code. Its last byte is the parenthesis.
    pub(super) opener: &'static str,
    pub(super) is_multiline: bool,
    /// Masks a comment, or another kind of literal, that starts at an offset of the code. Returns its end.
    pub(super) mask_in_code: fn(&mut Mask<'_>, usize) -> Option<usize>,
}

impl CodeString {
    /// Masks the string that opens at `start`, and returns its end.
    pub(super) fn mask(self, mask: &mut Mask<'_>, start: usize) -> usize {
        self.mask_nested(mask, start, 0)
    }

    fn mask_nested(self, mask: &mut Mask<'_>, start: usize, depth: usize) -> usize {
        let (mut text_start, mut at) = (start, start + self.mark.len());
        while !self.is_cut_off(mask, at) {
            let rest = mask.bytes_from(at);
            if rest.starts_with(self.mark.as_bytes()) {
                at += self.mark.len();
                break;
            }
            if depth < MAX_NESTED_STRINGS && rest.starts_with(self.opener.as_bytes()) {
                let parenthesis = at + self.opener.len() - 1;
                at = self.mask_code(mask, parenthesis, depth);
                if !self.is_cut_off(mask, at) {
                    mask.masked_mut(text_start, parenthesis).fill(b' ');
                    text_start = at;
                }
            } else {
                at += if rest[0] == b'\\' { 2 } else { 1 };
            }
        }
        let end = at.min(mask.source.len());
        mask.masked_mut(text_start, end).fill(b' ');
        if let [open, .., close] = mask.masked_mut(start, end) {
            (*open, *close) = (b'"', b'"');
        }
        end
    }

    /// Returns the offset after the parenthesis that closes the one at `open`.
    fn mask_code(self, mask: &mut Mask<'_>, open: usize, depth: usize) -> usize {
        let (mut at, mut unclosed) = (open + 1, 1);
        while unclosed > 0 && !self.is_cut_off(mask, at) {
            match mask.masked[at] {
                b'(' => unclosed += 1,
                b')' => unclosed -= 1,
                _ => {}
            }
            at = match mask.masked[at] {
                b'"' => Self { mark: "\"", ..self }.mask_nested(mask, at, depth + 1),
                _ => (self.mask_in_code)(mask, at).unwrap_or(at + 1),
            };
        }
        at
    }

    fn is_cut_off(self, mask: &Mask<'_>, at: usize) -> bool {
        at >= mask.source.len() || (!self.is_multiline && mask.byte(at) == b'\n')
    }
}
