//! Finding the definitions of languages in which a keyword introduces each one: Swift, Scala and Zig.

use regex::{Captures, Regex};

use crate::scan::code::{self, Definition, LineIndex, MaskedCode};
use crate::scan::facts::{Outline, SymbolKind};

/// No person nests definitions more deeply. The limit keeps the work linear.
const MAX_NESTING_DEPTH: usize = 16;

pub(super) struct Declared<'a> {
    pub(super) name: &'a str,
    pub(super) kind: SymbolKind,
    /// The words before the keyword.
    modifiers: &'a str,
    start: usize,
    end: usize,
    pub(super) is_top_level: bool,
}

impl Declared<'_> {
    pub(super) fn has_modifier(&self, word: &str) -> bool {
        self.modifiers.split([' ', '[']).any(|modifier| modifier == word)
    }
}

/// Returns a file's definitions in order, without the variables that are local to a function.
///
/// `pattern` has the groups `modifiers` and `name`. `kind_of` may reject a match.
pub(super) fn find<'a>(
    code: &MaskedCode<'a>,
    pattern: &Regex,
    kind_of: impl Fn(&Captures<'a>) -> Option<SymbolKind>,
) -> Vec<Declared<'a>> {
    let mut found: Vec<Declared<'a>> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for captures in pattern.captures_iter(code.masked) {
        let (Some(modifiers), Some(name)) = (captures.name("modifiers"), captures.name("name"))
        else {
            continue;
        };
        let start = modifiers.start();
        while open.pop_if(|outer| found[*outer].end <= start).is_some() {}
        let owner = open.last().map(|&outer| &found[outer]);
        let is_member = is_member(code, start, owner);
        let Some(kind) = kind_of(&captures).filter(|&kind| is_member || kind != SymbolKind::Value)
        else {
            continue;
        };
        if open.len() < MAX_NESTING_DEPTH {
            let is_top_level = is_member && owner.is_none();
            let end = end_of_definition(code, start);
            open.push(found.len());
            found.push(Declared {
                name: name.as_str(),
                kind,
                modifiers: modifiers.as_str(),
                start,
                end,
                is_top_level,
            });
        }
    }
    found
}

/// Returns the names that other files can use.
pub(super) fn exports<'a>(
    declared: &[Declared<'a>],
    is_visible: impl Fn(&Declared<'a>) -> bool,
) -> Vec<&'a str> {
    let is_exported =
        |own: &&Declared<'a>| own.is_top_level && own.kind.defines_its_name() && is_visible(own);
    declared.iter().filter(is_exported).map(|own| own.name).collect()
}

pub(super) fn outline(
    source: &str,
    declared: &[Declared<'_>],
    exports: Vec<&str>,
    documentation: &str,
) -> Outline {
    let spans =
        declared.iter().map(|own| (Definition::new(own.name, own.kind, own.start), own.end));
    code::outline(exports, code::symbols(&LineIndex::new(source), spans.collect()), documentation)
}

/// Tells whether `start` stands directly in the body of a type, or at the top of the file.
fn is_member(code: &MaskedCode<'_>, start: usize, owner: Option<&Declared<'_>>) -> bool {
    let bracket = code.enclosing_bracket(start);
    let Some(owner) = owner else { return bracket.is_none() };
    let around_owner = code.enclosing_bracket(owner.start);
    let is_in_braces = bracket.is_some_and(|open| {
        code.byte(open) == b'{' && code.enclosing_bracket(open) == around_owner
    });
    // In Scala 3, a body may be only indented.
    matches!(owner.kind, SymbolKind::Type | SymbolKind::Extension)
        && (is_in_braces || bracket == around_owner)
}

/// A definition goes on over its brackets, and over the lines that are indented further than its first.
fn end_of_definition(code: &MaskedCode<'_>, start: usize) -> usize {
    let indent =
        indentation(code, code.slice(0..start).rfind('\n').map_or(0, |line_break| line_break + 1));
    let mut next_word = start;
    for (at, byte) in code.unnested_bytes(start..code.masked.len()) {
        match byte {
            b';' => return at + 1,
            b')' | b']' | b'}' => return code.text_before(at).len(),
            b'\n' if at >= next_word => {
                next_word = code.skip_space(at);
                let next_indent = code.slice(at..next_word).rsplit('\n').next().map_or(0, str::len);
                let goes_on =
                    code.byte(next_word) == b'{' || code.text_from(next_word).starts_with("where ");
                if next_indent <= indent && !goes_on {
                    return code.text_before(at).len();
                }
            }
            _ => {}
        }
    }
    code.text_before(code.masked.len()).len()
}

fn indentation(code: &MaskedCode<'_>, line_start: usize) -> usize {
    code.skip_space(line_start) - line_start
}
