//! Reading Zig. An import names a file, or a module that build.zig declares.

use foldhash::HashMap;
use rayon::prelude::*;
use regex::Captures;

use super::{Family, declared};
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::scan::FileId;
use crate::scan::code::MaskedCode;
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};
use crate::scan::resolution::{ResolvedImports, SourceFile};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "zig",
    is_test_stem: |stem| {
        matches!(stem, "test" | "tests") || stem.ends_with("_test") || stem.ends_with("_tests")
    },
    folder_doc_stems: &["root"],
    mask: |_, text| SYNTAX.mask(text),
    resolve,
    ..Family::DEFAULT
};

const SYNTAX: Syntax = Syntax {
    block_comment: None,
    quotes: &[Quote::single_line("\""), Quote::single_line("'"), Quote::single_line("\\\\")],
    special_literal: mask_line_string,
    ..Syntax::C
};

/// Two backslashes start a string that takes the rest of its line.
fn mask_line_string(mask: &mut Mask<'_>, at: usize) -> Option<usize> {
    mask.bytes_from(at).starts_with(b"\\\\").then(|| {
        let end = mask.line_end(at);
        mask.blank_string(at, end);
        end
    })
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = SYNTAX.mask(source);
    let code = MaskedCode::new(source, &masked);
    let definition = pattern!(concat!(
        r#"(?m)(?:^|[{,;])[ \t]*(?<modifiers>(?:(?:pub|export|inline|noinline|threadlocal|extern(?: "[ ]*")?)[ \t]+)*)"#,
        r"(?<keyword>fn|const|var)[ \t]+(?<name>NAME)",
        r"(?:[ \t]*=[ \t]*(?:(?:packed|extern) )?(?<value>@import|@This|(?:struct|enum|union|opaque|error)[ \t]*[({]))?",
    ));
    let found = declared::find(&code, definition, kind_of);
    let exports =
        declared::exports(&found, |own| own.has_modifier("pub") || own.has_modifier("export"));
    let comment: Vec<&str> = source.lines().map_while(|line| line.strip_prefix("//!")).collect();
    let imports = pattern!(r#"@import\(\s*""#).find_iter(&masked);
    let has_tests = pattern!(r#"(?m)^[ \t]*test\b[ \w"]*\{"#).is_match(&masked);
    let links = Links {
        imports: imports.map(|call| Import::new(code.string_at(call.end() - 1))).collect(),
        has_inline_tests: has_tests,
        has_test_functions: has_tests,
        ..Links::default()
    };
    FileFacts { outline: declared::outline(source, &found, exports, &comment.join(" ")), links }
}

fn kind_of(found: &Captures<'_>) -> Option<SymbolKind> {
    match (&found["keyword"], found.name("value").map(|value| value.as_str())) {
        ("fn", _) => Some(SymbolKind::Function),
        // Such a name is only the file's own word for something else, unless it is passed on.
        (_, Some("@import" | "@This")) => {
            found["modifiers"].contains("pub").then_some(SymbolKind::Value)
        }
        (_, Some(_)) => Some(SymbolKind::Type),
        (_, None) => Some(SymbolKind::Value),
    }
}

fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let builds = tree.files_named(&["build.zig"]).into_iter();
    let modules: HashMap<&RelPath, _> =
        builds.map(|build| (build.parent(), named_modules(tree, build))).collect();
    let resolve_file = |source: &SourceFile<'_>| {
        let mut resolved = ResolvedImports::default();
        for Import { path, .. } in &source.links.imports {
            if path.ends_with(".zig") {
                resolved.add_own(source.folder().join(path).and_then(|path| tree.id(&path)));
            } else {
                resolved.files.extend(
                    source.path.ancestors().find_map(|folder| modules.get(folder)?.get(path)),
                );
            }
        }
        resolved
    };
    sources.par_iter().map(resolve_file).collect()
}

/// Returns the root file of each module that a build script gives a name.
fn named_modules(tree: &FileTree<'_>, build: &RelPath) -> HashMap<String, FileId> {
    let text = tree.read_text(build).unwrap_or_default();
    let creation = pattern!(
        r#"(?:(NAME)\s*=\s*)?NAME\.(?:addModule\(\s*"([^"]+)"|createModule\()[^;]*?root_source_file[^";]*"([^"]+)""#
    );
    let (mut by_name, mut by_variable) = (HashMap::default(), HashMap::default());
    for found in creation.captures_iter(&text) {
        let Some(file) = build.parent().join(&found[3]).and_then(|path| tree.id(&path)) else {
            continue;
        };
        by_variable.extend(found.get(1).map(|variable| (variable.as_str(), file)));
        by_name.extend(found.get(2).map(|name| (name.as_str().to_owned(), file)));
    }
    // `addImport("name", module)`, or `.{ .name = "name", .module = module }`.
    let naming =
        pattern!(r#"(?:addImport\(|\.name\s*=)\s*"([^"]+)",\s*(?:\.module\s*=\s*)?(NAME)"#);
    for found in naming.captures_iter(&text) {
        by_name.extend(by_variable.get(&found[2]).map(|&file| (found[1].to_owned(), file)));
    }
    by_name
}
