//! Reading shell scripts: their functions, and the scripts that they source.

use rayon::prelude::*;

use super::Family;
use super::embedded_code::CodeString;
use crate::base::text::pattern;
use crate::scan::code::{self, Definition, LineIndex, MaskedCode, is_name_byte};
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::Mask;
use crate::scan::resolution::{ResolvedImports, SourceFile};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "shell",
    is_test_stem: |stem| pattern!(r"^test[-_]|[-_](?:test|spec)$").is_match(stem),
    mask: |_, text| mask(text),
    resolve,
    ..Family::DEFAULT
};

const DOUBLE_QUOTED: CodeString =
    CodeString { mark: "\"", opener: "$(", is_multiline: true, mask_in_code: mask_other };

fn mask(source: &str) -> String {
    let mut mask = Mask::new(source);
    let mut at = 0;
    while at < source.len() {
        at = match mask.masked[at] {
            b'"' => DOUBLE_QUOTED.mask(&mut mask, at),
            _ => mask_other(&mut mask, at).unwrap_or(at + 1),
        };
    }
    mask.finish()
}

/// Masks what starts at `at`, unless that is code or a string in double quotes. Returns its end.
fn mask_other(mask: &mut Mask<'_>, at: usize) -> Option<usize> {
    let previous = if at == 0 { b'\n' } else { mask.byte(at - 1) };
    let end = match mask.bytes_from(at) {
        // The text of a heredoc is blanked before the scan gets there.
        [_, ..] if mask.masked[at] != mask.byte(at) => return Some(at + 1),
        [b'\\', b'\n', ..] => return Some(at + 2),
        [b'\\', ..] => at + 2,
        [b'#', ..] if previous.is_ascii_whitespace() || previous == b';' => mask.line_end(at),
        [b'\'', ..] => {
            let end = single_quoted_end(mask, at, previous == b'$');
            mask.blank_string(at, end);
            return Some(end);
        }
        [b'<', b'<', b'<', ..] => return Some(at + 3),
        [b'<', b'<', ..] => return Some(blank_heredoc(mask, at + 2)),
        _ => return None,
    };
    mask.blank(at, end);
    Some(end)
}

/// Only in `$'…'` does a backslash escape a quote.
fn single_quoted_end(mask: &Mask<'_>, quote: usize, has_escapes: bool) -> usize {
    let mut at = quote + 1;
    while at < mask.source.len() && mask.byte(at) != b'\'' {
        at += if has_escapes && mask.byte(at) == b'\\' { 2 } else { 1 };
    }
    mask.source.len().min(at + 1)
}

/// Blanks the text of the heredoc whose label follows `after_mark`, and returns where to go on.
fn blank_heredoc(mask: &mut Mask<'_>, after_mark: usize) -> usize {
    let label_start = mask.skip_while(after_mark, |byte| b"- \t'\"\\".contains(&byte));
    let label_end = mask.skip_while(label_start, |byte| is_name_byte(byte) || byte == b'-');
    let (label, line_end) = (&mask.source[label_start..label_end], mask.line_end(label_end));
    // In `$((1 << bits))`, the mark is a shift.
    let is_shift = label.first().is_none_or(|first| first.is_ascii_digit() || *first == b'$')
        || mask.source[label_end..line_end].trim_ascii_start().starts_with(b"))");
    if is_shift {
        return after_mark;
    }
    let mut end = line_end;
    while end < mask.source.len() {
        let line = end + 1..mask.line_end(end + 1);
        end = line.end;
        if mask.source.get(line).is_some_and(|line| line.trim_ascii() == label) {
            break;
        }
    }
    mask.blank(line_end, end);
    after_mark
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = mask(source);
    let code = MaskedCode::new(source, &masked);
    let header = pattern!(
        r"(?m)^[ \t]*(?:function[ \t]+([\w:.@-]+)(?:[ \t]*\([ \t]*\))?|([\w:.@-]+)[ \t]*\([ \t]*\))\s*[{(]"
    );
    let mut spans = Vec::new();
    for found in header.captures_iter(&masked) {
        let Some(name) = found.get(1).or(found.get(2)) else { continue };
        let end = masked.len().min(code.closing_bracket(found.get_match().end() - 1) + 1);
        spans.push((Definition::new(name.as_str(), SymbolKind::Function, name.start()), end));
    }
    let public = spans.iter().filter(|(own, _)| {
        !own.name.starts_with('_') && code.enclosing_bracket(own.start).is_none()
    });
    let exports = public.map(|(own, _)| own.name).collect();
    let links = Links {
        imports: sourced_paths(&code),
        has_test_functions: pattern!(r"(?m)^\s*(?:@test |test\w+\s*\(\))").is_match(&masked),
        ..Links::default()
    };
    FileFacts {
        outline: code::outline(exports, code::symbols(&LineIndex::new(source), spans), ""),
        links,
    }
}

/// Reads `source`, `.` and the `load` of Bats. Of `"$(dirname "$0")/lib/a.sh"`, it keeps `lib/a.sh`.
fn sourced_paths(code: &MaskedCode<'_>) -> Vec<Import> {
    let command = pattern!(r"(?m)(?:^|&&|\|\||;|\bthen)[ \t]*(?:source|\.|load)[ \t]+");
    let mut imports = Vec::new();
    for found in command.find_iter(code.masked) {
        let mut is_in_string = false;
        let mut argument = code.unnested_bytes(found.end()..code.masked.len());
        let end = argument.find(|&(_, byte)| {
            is_in_string ^= byte == b'"';
            !is_in_string && (byte.is_ascii_whitespace() || b";&|)".contains(&byte))
        });
        let written =
            code.source.get(found.end()..end.map_or(code.masked.len(), |(at, _)| at)).unwrap_or("");
        let unquoted = written.replace(['"', '\''], "");
        let literal = pattern!(r"^(?:.*(?:[)}`]|\$\w+)/)?([\w.][\w./@+-]*)$").captures(&unquoted);
        imports.extend(literal.map(|literal| Import::new(&literal[1])));
    }
    imports
}

/// A variable at the start of a path is taken for the script's folder, or for one above that.
fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let resolve_file = |source: &SourceFile<'_>| {
        let file_of = |Import { path, .. }: &Import| {
            let mut places = source.path.ancestors().filter_map(|folder| folder.join(path));
            places.find_map(|place| tree.id(&place).or_else(|| tree.id(&format!("{place}.bash"))))
        };
        ResolvedImports {
            files: source.links.imports.iter().filter_map(file_of).collect(),
            ..ResolvedImports::default()
        }
    };
    sources.par_iter().map(resolve_file).collect()
}
