//! Reading Lua. `require` names a module, which a rockspec or the usual search path leads to a file.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Family;
use super::keyword_blocks::block_ends;
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::scan::FileId;
use crate::scan::code::{self, Definition, LineIndex, MaskedCode, leading_name};
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};
use crate::scan::resolution::{ResolvedImports, SourceFile};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "lua",
    is_test_stem: |stem| {
        stem.ends_with("_spec") || stem.ends_with("_test") || stem.starts_with("test_")
    },
    folder_doc_stems: &["init"],
    mask: |_, text| mask(text),
    resolve,
    ..Family::DEFAULT
};

const QUOTES: Syntax =
    Syntax { quotes: &[Quote::single_line("\""), Quote::single_line("'")], ..Syntax::C };
/// The folders that are on the search path by custom, below the importer's folder or one above it.
const SEARCHED_FOLDERS: [&str; 4] = [".", "lua", "src", "lib"];

fn mask(source: &str) -> String {
    let mut mask = Mask::new(source);
    let mut at = 0;
    while at < source.len() {
        if mask.bytes_from(at).starts_with(b"--") || (at == 0 && source.starts_with("#!")) {
            let end = long_bracket_end(&mask, at + 2).unwrap_or_else(|| mask.line_end(at));
            mask.blank(at, end);
            at = end;
        } else if let Some(end) = long_bracket_end(&mask, at) {
            mask.blank_string(at, end);
            at = end;
        } else {
            at = QUOTES.mask_literal(&mut mask, at).unwrap_or(at + 1);
        }
    }
    mask.finish()
}

/// Returns the end of the `[[…]]` or `[==[…]==]` that opens at `open`, if one does.
fn long_bracket_end(mask: &Mask<'_>, open: usize) -> Option<usize> {
    let second = (mask.byte(open) == b'[').then(|| mask.end_of_run(open + 1, b'='))?;
    let closer = || format!("]{}]", "=".repeat(second - open - 1));
    (mask.byte(second) == b'[').then(|| mask.end_of_next(second, closer().as_bytes()))
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = mask(source);
    let code = MaskedCode::new(source, &masked);
    let ends = block_ends(&masked, pattern!(r"\b(?:function|if|do|repeat|until|end)\b"));
    let returned = pattern!(r"(?m)^return\s*(?:setmetatable\s*\(\s*)?")
        .find_iter(&masked)
        .last()
        .map(|found| found.end());
    let module = returned.map(|at| leading_name(code.text_from(at)));
    let header = pattern!(concat!(
        r"(?m)(?:^|[{,;])[ \t]*((local[ \t]+)?",
        r"(?:function[ \t]+((?:NAME[.:])*NAME)|((?:NAME\.)*NAME)[ \t]*=\s*function)\s*\()",
    ));

    let mut spans = Vec::new();
    let mut exports = Vec::new();
    let mut outermost_end = 0;
    for found in header.captures_iter(&masked) {
        let (Some(whole), Some(path)) = (found.get(1), found.get(3).or(found.get(4))) else {
            continue;
        };
        let Some((_, &end)) = ends.range(whole.range()).next() else { continue };
        let mut segments = path.as_str().rsplit(['.', ':']);
        let (name, owner) = (segments.next().unwrap_or(""), segments.next());
        let is_free =
            whole.start() >= outermost_end && code.enclosing_bracket(whole.start()).is_none();
        if is_free && found.get(2).is_none() && (owner.is_none() || owner == module) {
            exports.push(name);
        }
        outermost_end = outermost_end.max(end);
        spans.push((
            Definition { owner, ..Definition::new(name, SymbolKind::Function, whole.start()) },
            end,
        ));
    }
    exports.extend(assigned_exports(&code, returned));

    let requires = pattern!(r#"\brequire\s*[(,]?\s*""#).find_iter(&masked);
    let paths = requires.map(|call| code.string_at(call.end() - 1));
    let links = Links {
        imports: paths.filter(|path| !path.ends_with('.')).map(Import::new).collect(),
        has_test_functions: pattern!(r"(?m)^\s*(?:it|describe)\s*\(|\bfunction [\w.:]*[tT]est")
            .is_match(&masked),
        ..Links::default()
    };
    FileFacts {
        outline: code::outline(exports, code::symbols(&LineIndex::new(source), spans), ""),
        links,
    }
}

/// Returns the keys of the table that the file returns at `returned`, or those that it assigns to that.
fn assigned_exports<'a>(code: &MaskedCode<'a>, returned: Option<usize>) -> Vec<&'a str> {
    let Some(at) = returned else { return Vec::new() };
    if code.byte(at) == b'{' {
        let items = code.items_in_brackets(at).into_iter().map(|item| code.slice(item));
        return items
            .filter(|item| pattern!(r"^NAME\s*=").is_match(item))
            .map(leading_name)
            .collect();
    }
    let module = leading_name(code.text_from(at));
    let assignments = pattern!(r"(?m)^(NAME)\.(NAME)[ \t]*=").captures_iter(code.masked);
    assignments
        .filter(|found| &found[1] == module)
        .filter_map(|found| Some(found.get(2)?.as_str()))
        .collect()
}

fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let rockspecs = tree.paths().filter(|path| path.extension() == "rockspec");
    let declared: HashMap<String, FileId> =
        rockspecs.flat_map(|rockspec| declared_modules(tree, rockspec)).collect();
    let resolve_file = |source: &SourceFile<'_>| {
        let file_of = |Import { path, .. }: &Import| {
            let relative = path.replace('.', "/");
            let find_in = |folder: &RelPath, searched: &str| {
                let module = folder.join(searched)?.join(&relative)?;
                tree.id(&format!("{module}.lua"))
                    .or_else(|| tree.id(&module.child("init.lua")))
                    .filter(|&file| file != source.id)
            };
            let search = || {
                source.path.ancestors().find_map(|folder| {
                    SEARCHED_FOLDERS.iter().find_map(|searched| find_in(folder, searched))
                })
            };
            declared.get(path).copied().or_else(search)
        };
        ResolvedImports {
            files: source.links.imports.iter().filter_map(file_of).collect(),
            ..ResolvedImports::default()
        }
    };
    sources.par_iter().map(resolve_file).collect()
}

/// Reads entries such as `["shop.cart"] = "src/cart.lua"`. A rockspec may lie in a folder of its own.
fn declared_modules(tree: &FileTree<'_>, rockspec: &RelPath) -> Vec<(String, FileId)> {
    let text = tree.read_text(rockspec).unwrap_or_default();
    let entries =
        pattern!(r#"([\w.-]+)["']?\]?\s*=\s*["']([^"'\n]+\.lua)["']"#).captures_iter(&text);
    let file_at = |path: &str| rockspec.ancestors().find_map(|folder| tree.id(&folder.join(path)?));
    entries.filter_map(|entry| Some((entry[1].to_owned(), file_at(&entry[2])?))).collect()
}
