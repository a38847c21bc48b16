//! Reading Dart. A `package:` import leads into the `lib` folder beside that package's pubspec.yaml.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Family;
use super::braces::{self, Declaration, DeclaredName, Dialect, Head};
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::scan::code::{self, MaskedCode, is_name_byte};
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};
use crate::scan::resolution::{ResolvedImports, SourceFile, nearest};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "dart",
    is_test_stem: |stem| stem.ends_with("_test"),
    is_test_folder: |name| matches!(name, "integration_test" | "test_driver"),
    mask: |_, text| SYNTAX.mask(text),
    resolve,
    ..Family::DEFAULT
};

const SYNTAX: Syntax = Syntax {
    comments_nest: true,
    quotes: &[Quote::single_line("\""), Quote::single_line("'")],
    special_literal: mask_string,
    ..Syntax::C
};

const DIALECT: Dialect = Dialect {
    type_keywords: "class enum mixin",
    ignored_keywords: "export import library part",
    member_end,
    special_case,
};
const MAX_NESTED_STRINGS: usize = 4;

fn mask_string(mask: &mut Mask<'_>, quote: usize) -> Option<usize> {
    let end = string_end(mask, quote, 0)?;
    mask.blank_string(quote, end);
    Some(end)
}

/// Returns the end of the string that opens at `quote`, if one does. Its `${…}` may hold other strings.
fn string_end(mask: &Mask<'_>, quote: usize, depth: usize) -> Option<usize> {
    let mark = match mask.bytes_from(quote) {
        rest @ ([b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => &rest[..3],
        rest @ [b'"' | b'\'', ..] => &rest[..1],
        _ => return None,
    };
    let is_raw = matches!(mask.source[..quote], [.., before, b'r'] if !is_name_byte(before));
    let (mut at, mut braces) = (quote + mark.len(), 0);
    loop {
        at += match mask.bytes_from(at) {
            [] => return Some(mask.source.len()),
            [b'"' | b'\'', ..] if braces > 0 && depth < MAX_NESTED_STRINGS => {
                string_end(mask, at, depth + 1)? - at
            }
            rest if rest.starts_with(mark) => return Some(at + mark.len()),
            [b'\n', ..] if mark.len() == 1 && braces == 0 => return Some(at),
            [b'\\', ..] if !is_raw => 2,
            [b'{', ..]
                if braces > 0
                    || (!is_raw && mask.byte(at - 1) == b'$' && mask.byte(at - 2) != b'\\') =>
            {
                braces += 1;
                1
            }
            [b'}', ..] if braces > 0 => {
                braces -= 1;
                1
            }
            _ => 1,
        };
    }
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = SYNTAX.mask(source);
    let code = MaskedCode::new(source, &masked);
    let mut declarations = braces::declarations(&DIALECT, &code, "");
    declarations.retain(|declared| declared.name != "operator");
    for declared in &mut declarations {
        // An extension with no name goes by the type that it extends.
        if declared.kind == SymbolKind::Type && declared.prefix_has("on") {
            declared.kind = SymbolKind::Extension;
        }
    }
    let is_exported = |declared: &&Declaration<'_>| {
        !declared.is_member && declared.kind.defines_its_name() && !declared.name.starts_with('_')
    };
    let exports = declarations.iter().filter(is_exported).map(|declared| declared.name).collect();
    let links = Links {
        imports: imports(&code),
        has_test_functions: pattern!(r"\b(?:test|testWidgets)\(").is_match(&masked),
        ..Links::default()
    };
    FileFacts { outline: code::outline(exports, braces::symbols(source, &declarations), ""), links }
}

/// An `=` among a constructor's initializers does not make its body a value.
fn member_end(code: &MaskedCode<'_>, range: Range<usize>) -> usize {
    let mut bytes = code.unnested_bytes(range.clone());
    let first_mark = bytes.find(|&(_, byte)| matches!(byte, b':' | b'=' | b';' | b'{'));
    if !matches!(first_mark, Some((_, b':'))) {
        return braces::member_end(code, range);
    }
    for (at, byte) in bytes {
        let before = code.text_before(at);
        let is_literal = before.ends_with(['=', '>', '?', ':']) || before.ends_with("const");
        match byte {
            b';' => return at + 1,
            b'{' if !is_literal => return range.end.min(code.closing_bracket(at) + 1),
            _ => {}
        }
    }
    range.end
}

fn special_case(code: &MaskedCode<'_>, head: &Head<'_>) -> Option<DeclaredName> {
    let words = head.words.as_slice();
    // `Function(int)` is a type.
    let called = head.called_words(code).find(|word| word.text != "Function");
    let (kind, name) = match words.first()?.text {
        "extension" => (
            SymbolKind::Type,
            *words
                .iter()
                .find(|word| !matches!(word.text, "extension" | "type" | "const" | "on"))?,
        ),
        "typedef" => (SymbolKind::Type, called.or(words.get(1).copied())?),
        _ => match words.windows(2).find(|pair| pair[0].text == "get") {
            Some(getter) => (SymbolKind::Function, getter[1]),
            None if head.has_word("operator") => {
                (SymbolKind::Function, *words.iter().find(|word| word.text == "operator")?)
            }
            None if head.has_word("Function") && called.is_none() => {
                (SymbolKind::Value, *words.last()?)
            }
            None => (SymbolKind::Function, called.filter(|_| head.has_word("Function"))?),
        },
    };
    Some(DeclaredName::new(kind, name.start))
}

/// Reads `import`, `export` and `part`, with every branch of a conditional import.
fn imports(code: &MaskedCode<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    for directive in
        pattern!(r#"(?m)^(?:import|export|part(?: of)?)\s*"[^;]*"#).find_iter(code.masked)
    {
        let strings = pattern!(r#""[ ]*""#).find_iter(directive.as_str());
        let paths = strings.map(|string| code.string_at(directive.start() + string.start()));
        imports.extend(paths.filter(|path| path.ends_with(".dart")).map(Import::new));
    }
    imports
}

fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let mut packages: HashMap<String, Vec<&RelPath>> = HashMap::default();
    for manifest in tree.files_named(&["pubspec.yaml"]) {
        if let Some(name) =
            tree.read_manifest(manifest).as_ref().and_then(|pubspec| pubspec["name"].as_str())
        {
            packages.entry(name.to_owned()).or_default().push(manifest.parent());
        }
    }
    let resolve_file = |source: &SourceFile<'_>| {
        let mut resolved = ResolvedImports::default();
        for Import { path, .. } in &source.links.imports {
            let target = match path.strip_prefix("package:").and_then(|rest| rest.split_once('/')) {
                Some((package, within)) => {
                    let folders = packages.get(package).into_iter().flatten();
                    let Some(folder) = nearest(source.path, folders, |folder| folder) else {
                        continue;
                    };
                    folder.child("lib").join(within)
                }
                None => source.folder().join(path),
            };
            resolved.add_own(target.and_then(|target| tree.id(&target)));
        }
        resolved
    };
    sources.par_iter().map(resolve_file).collect()
}
