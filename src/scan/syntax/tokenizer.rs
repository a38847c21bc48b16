//! Cutting masked source into tokens, and pairing its brackets.
//!
//! An indented body gets a token for its start and its end, so that all languages have the same
//! shape afterwards. Code inside a string follows that string, between brackets of its own.

use std::ops::Range;

use super::grammar::{Blocks, Grammar};
use super::strings::{interpolations, string_length, unmasked_code};
use super::tokens::{Token, TokenKind, Tokens};
use crate::scan::code::{is_name_byte, trailing_name};

/// Longer operators come first.
const OPERATORS: [&str; 15] =
    ["...", "===", "!==", "::", "->", "=>", ":=", "==", "!=", "<=", "..", "&&", "||", "??", "+="];
/// In half-edited code, a `}` also closes up to this many brackets that were left open inside it.
const MAX_UNCLOSED_BRACKETS: usize = 3;
const MAX_NESTED_INTERPOLATIONS: usize = 4;
/// These go on with the body above them, although they are not indented.
const BODY_CONTINUATIONS: [&str; 4] = ["rescue", "ensure", "private", "protected"];

/// Cuts `source` into tokens. `mask` blanks the comments and strings of a piece of it.
pub(super) fn tokenize(source: String, grammar: &Grammar, mask: &dyn Fn(&str) -> String) -> Tokens {
    let mut tokenizer = Tokenizer {
        source: &source,
        grammar,
        mask,
        list: Vec::with_capacity(source.len() / 4),
        open_brackets: Vec::new(),
        block_indents: Vec::new(),
        header_indent: None,
        line_indent: 0,
        starts_line: true,
    };
    tokenizer.open(TokenKind::BlockStart, 0..0);
    tokenizer.starts_line = true;
    tokenizer.read(0, &mask(&source), 0);
    while !tokenizer.open_brackets.is_empty() {
        tokenizer.close(TokenKind::BlockEnd, source.len()..source.len());
    }
    let list = tokenizer.list;
    Tokens { source, list }
}

struct Tokenizer<'a> {
    source: &'a str,
    grammar: &'a Grammar,
    mask: &'a dyn Fn(&str) -> String,
    list: Vec<Token>,
    open_brackets: Vec<usize>,
    /// The indentation of the header of each indented body that is open.
    block_indents: Vec<usize>,
    /// The indentation of a header whose body has not started yet.
    header_indent: Option<usize>,
    line_indent: usize,
    /// Whether the next token is the first on its line.
    starts_line: bool,
}

impl Tokenizer<'_> {
    /// Reads `masked`, which starts at the offset `start` and lies inside `depth` strings.
    fn read(&mut self, start: usize, masked: &str, depth: usize) {
        let bytes = masked.as_bytes();
        let mut line_start = 0;
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if byte == b'\n' {
                self.end_line(start + at);
                line_start = at + 1;
            }
            if byte.is_ascii_whitespace() {
                at += 1;
                continue;
            }
            if byte == b'\\' && matches!(bytes.get(at + 1), Some(b'\n' | b'\r')) {
                at += if bytes[at + 1] == b'\r' { 3 } else { 2 };
                continue;
            }
            let (kind, length) = self.measure(&bytes[at..]);
            let token = start + at..start + at + length;
            if self.starts_line {
                self.start_line(at - line_start, &token);
            }
            match kind {
                TokenKind::Punctuation => self.add_punctuation(byte, token),
                TokenKind::String => {
                    self.add_string(token, masked.get(at..at + length).unwrap_or(""), depth);
                }
                _ => self.add_word(kind, token),
            }
            at += length;
        }
    }

    /// Returns the kind and the length of the token that `bytes` starts with.
    fn measure(&self, bytes: &[u8]) -> (TokenKind, usize) {
        let word_end = |from: usize| {
            from + bytes[from..].iter().take_while(|&&byte| is_name_byte(byte)).count()
        };
        let has_sigils = self.grammar.has_optional_parentheses;
        match bytes[0] {
            b'"' => (TokenKind::String, string_length(bytes)),
            b'0'..=b'9' => {
                let end = word_end(0);
                let has_fraction = matches!(bytes[end..], [b'.', b'0'..=b'9', ..]);
                (TokenKind::Number, if has_fraction { word_end(end + 1) } else { end })
            }
            // A lifetime or a label is not a name.
            b'\'' => (TokenKind::Punctuation, word_end(1)),
            b'@' if has_sigils => (TokenKind::Name, word_end(1)),
            b'#' if self.grammar.has_bare_methods => (TokenKind::Name, word_end(1)),
            byte if is_name_byte(byte) => {
                let mut end = word_end(0);
                let is_mark = |byte: &&u8| self.grammar.marks_within_names.contains(byte);
                while let marks @ 1.. = bytes[end..].iter().take_while(is_mark).count() {
                    end = word_end(end + marks);
                }
                let has_suffix = has_sigils
                    && matches!(bytes[end..], [b'?' | b'!', ..])
                    && bytes.get(end + 1) != Some(&b'=');
                (TokenKind::Name, end + usize::from(has_suffix))
            }
            // Most marks stand alone, which spares the search among the operators.
            _ if !matches!(bytes.get(1), Some(b'.' | b'=' | b':' | b'>' | b'&' | b'|' | b'?')) => {
                (TokenKind::Punctuation, 1)
            }
            _ => {
                let operator = OPERATORS.iter().find(|text| bytes.starts_with(text.as_bytes()));
                (TokenKind::Punctuation, operator.map_or(1, |text| text.len()))
            }
        }
    }

    /// Tells whether no written bracket is open, so that lines and their indentation count.
    fn is_between_statements(&self) -> bool {
        self.grammar.blocks != Blocks::Braces
            && self.open_brackets.len() == self.block_indents.len() + 1
    }

    fn end_line(&mut self, offset: usize) {
        if self.grammar.blocks == Blocks::IndentedAfterLine {
            self.start_body(offset..offset);
        }
        self.starts_line = true;
    }

    /// Ends the bodies that a line with this indentation and `first` token is outside of.
    fn start_line(&mut self, indent: usize, first: &Range<usize>) {
        if !self.is_between_statements() {
            return;
        }
        self.line_indent = indent;
        let word = self.source.get(first.clone()).unwrap_or("");
        if self.grammar.blocks == Blocks::IndentedAfterLine && BODY_CONTINUATIONS.contains(&word) {
            return;
        }
        while self.block_indents.pop_if(|header| indent <= *header).is_some() {
            self.close(TokenKind::BlockEnd, first.start..first.start);
            self.starts_line = true;
        }
    }

    /// Starts the body of a pending header, and tells whether there was one.
    fn start_body(&mut self, range: Range<usize>) -> bool {
        if !self.is_between_statements() {
            return false;
        }
        let Some(indent) = self.header_indent.take() else { return false };
        self.block_indents.push(indent);
        self.open(TokenKind::BlockStart, range);
        true
    }

    fn add_word(&mut self, kind: TokenKind, range: Range<usize>) {
        if self.is_between_statements() && (self.starts_line || self.follows_modifier()) {
            let word = self.source.get(range.clone()).unwrap_or("");
            let grammar = self.grammar;
            let introducers =
                [&grammar.function_keywords, &grammar.type_keywords, &grammar.module_keywords];
            if introducers.iter().any(|keywords| keywords.contains(word)) {
                self.header_indent = Some(self.line_indent);
            }
        }
        self.push(kind, range);
    }

    /// Tells whether the line so far is one word, such as `async`.
    fn follows_modifier(&self) -> bool {
        self.list.last().is_some_and(|last| last.starts_line && last.kind == TokenKind::Name)
    }

    fn add_punctuation(&mut self, first_byte: u8, range: Range<usize>) {
        let body_mark = if self.grammar.blocks == Blocks::IndentedAfterColon { b':' } else { b';' };
        match first_byte {
            b'(' | b'[' | b'{' => self.open(TokenKind::Punctuation, range),
            b')' => self.close_written(b'(', 0, range),
            b']' => self.close_written(b'[', 0, range),
            b'}' => self.close_written(b'{', MAX_UNCLOSED_BRACKETS, range),
            _ if first_byte == body_mark && self.start_body(range.clone()) => {}
            _ => self.push(TokenKind::Punctuation, range),
        }
    }

    fn add_string(&mut self, range: Range<usize>, masked: &str, depth: usize) {
        let prefix = trailing_name(self.source.get(..range.start).unwrap_or(""));
        let is_prefixed = self.list.last().is_some_and(|last| {
            last.end as usize == range.start && last.kind == TokenKind::Name && prefix.len() <= 2
        });
        if is_prefixed && !self.grammar.keywords.contains(prefix) {
            self.starts_line = self.list.pop().is_some_and(|prefix| prefix.starts_line);
        }
        self.push(TokenKind::String, range.clone());

        if depth >= MAX_NESTED_INTERPOLATIONS {
            return;
        }
        let literal = self.source.get(range.clone()).unwrap_or("");
        let Some(opener_of) = self.grammar.interpolation else {
            for code in unmasked_code(masked.as_bytes()) {
                let masked_code = masked.get(code.clone()).unwrap_or("");
                self.add_interpolation(range.start + code.start, masked_code, depth);
            }
            return;
        };
        let Some(opener) = opener_of(prefix, literal) else { return };
        for code in interpolations(literal, opener) {
            let masked_code = (self.mask)(literal.get(code.clone()).unwrap_or(""));
            self.add_interpolation(range.start + code.start, &masked_code, depth);
        }
    }

    fn add_interpolation(&mut self, start: usize, masked: &str, depth: usize) {
        let end = start + masked.len();
        let outer_count = self.open_brackets.len();
        self.open(TokenKind::InterpolationStart, start..start);
        self.read(start, masked, depth + 1);
        while self.open_brackets.len() > outer_count {
            self.close(TokenKind::InterpolationEnd, end..end);
        }
    }

    fn push(&mut self, kind: TokenKind, range: Range<usize>) {
        self.list.push(Token {
            start: range.start as u32,
            end: range.end as u32,
            partner: self.list.len() as u32,
            parent: self.open_brackets.last().map_or(0, |&open| open as u32),
            kind,
            starts_line: std::mem::take(&mut self.starts_line),
        });
    }

    fn open(&mut self, kind: TokenKind, range: Range<usize>) {
        self.push(kind, range);
        self.open_brackets.push(self.list.len() - 1);
    }

    fn close(&mut self, kind: TokenKind, range: Range<usize>) {
        let Some(open) = self.open_brackets.pop() else { return };
        self.push(kind, range);
        let close = self.list.len() - 1;
        self.list[open].partner = close as u32;
        self.list[close].partner = open as u32;
    }

    /// Closes the nearest `opener`, past at most `max_unclosed` others. A stray bracket is dropped.
    fn close_written(&mut self, opener: u8, max_unclosed: usize, range: Range<usize>) {
        let unclosed = self
            .open_brackets
            .iter()
            .rev()
            .map(|&open| self.list[open])
            .take_while(|token| token.kind == TokenKind::Punctuation)
            .take(max_unclosed + 1)
            .position(|token| self.source.as_bytes().get(token.start as usize) == Some(&opener));
        let Some(unclosed) = unclosed else { return };
        for _ in 0..unclosed {
            self.close(TokenKind::BlockEnd, range.start..range.start);
        }
        self.close(TokenKind::Punctuation, range);
    }
}
