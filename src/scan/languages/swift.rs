//! Reading Swift. The files of a module see each other's names, and Package.swift says which those are.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use regex::Captures;

use super::embedded_code::CodeString;
use super::names::{self, UseKinds};
use super::{Family, declared, has_test_ending};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::{pattern, sorted_set};
use crate::scan::code::MaskedCode;
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};
use crate::scan::resolution::{ResolvedImports, SourceFile, nearest};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "swift",
    is_test_stem: has_test_ending,
    is_test_folder: |name| name.ends_with("Tests"),
    mask: |_, text| SYNTAX.mask(text),
    resolve,
    ..Family::DEFAULT
};

const SYNTAX: Syntax = Syntax {
    comments_nest: true,
    quotes: &[Quote::single_line("\"")],
    special_literal: mask_string,
    ..Syntax::C
};
const MAX_RAW_HASHES: usize = 8;

fn mask_string(mask: &mut Mask<'_>, quote: usize) -> Option<usize> {
    if mask.byte(quote) != b'"' {
        return None;
    }
    let is_multiline = mask.bytes_from(quote).starts_with(b"\"\"\"");
    let mark = if is_multiline { "\"\"\"" } else { "\"" };
    let hashes = mask.source[..quote]
        .iter()
        .rev()
        .take(MAX_RAW_HASHES)
        .take_while(|&&byte| byte == b'#')
        .count();
    if hashes == 0 {
        return Some(
            CodeString { mark, opener: "\\(", is_multiline, mask_in_code: |_, _| None }
                .mask(mask, quote),
        );
    }
    // `#"""#` is a raw string of one quote.
    let mark = if is_multiline && mask.byte(quote + 3) == b'#' { "\"" } else { mark };
    let end = mask.end_of_next(quote + mark.len(), [mark, &"#".repeat(hashes)].concat().as_bytes());
    mask.blank_string(quote - hashes, end);
    Some(end)
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = SYNTAX.mask(source);
    let code = MaskedCode::new(source, &masked);
    let definition = pattern!(concat!(
        r"(?m)(?:^|[;{])[ \t]*(?:@\w+(?:\([^()\n]*\))?[ \t]+)*(?<modifiers>(?:(?:public|private|fileprivate|internal",
        r"|open|package|final|static|class|override|mutating|nonmutating|convenience|required|lazy|weak|unowned",
        r"|indirect|dynamic|nonisolated|optional|distributed)(?:\(\w+\))?[ \t]+)*)",
        r"(?:(?<keyword>func|var|let|case|class|struct|enum|protocol|actor|extension|typealias|associatedtype|macro)",
        r"[ \t]+`?(?:NAME\.)*)?(?<name>NAME)",
    ));
    let found = declared::find(&code, definition, kind_of);
    let exports = declared::exports(&found, |own| {
        !own.has_modifier("private") && !own.has_modifier("fileprivate")
    });
    let own_names: HashSet<&str> =
        found.iter().filter(|own| own.kind.defines_its_name()).map(|own| own.name).collect();
    let used = names::used_names(&[&masked], &own_names, UseKinds::TypesAndFunctions);
    let import = pattern!(r"(?m)^[ \t]*(?:[@\w()]+[ \t]+)*import[ \t]+(?:[a-z]+[ \t]+)?(NAME)");
    let links = Links {
        imports: import.captures_iter(&masked).map(|found| Import::new(&found[1])).collect(),
        provided_names: sorted_set(exports.iter().map(|&name| name.to_owned()).collect()),
        used_names: sorted_set(
            used.iter().flat_map(|chain| chain.split('.').next()).map(str::to_owned).collect(),
        ),
        has_test_functions: pattern!(r"\bfunc test\w*\(\)|@Test\b").is_match(&masked),
        ..Links::default()
    };
    FileFacts { outline: declared::outline(source, &found, exports, ""), links }
}

fn kind_of(found: &Captures<'_>) -> Option<SymbolKind> {
    let keyword = found.name("keyword").map(|keyword| keyword.as_str());
    // The pattern takes `class` for a modifier, as it is in `class func`.
    let follows_class = found["modifiers"].trim_end().ends_with("class");
    match (keyword, &found["name"]) {
        (_, "_") | (Some("case"), "let" | "var") | (None, "func" | "var" | "let") => None,
        (Some("func" | "macro"), _) | (None, "init" | "deinit" | "subscript") => {
            Some(SymbolKind::Function)
        }
        (Some("var" | "let" | "case"), _) => Some(SymbolKind::Value),
        (Some("extension"), _) => Some(SymbolKind::Extension),
        (Some(_), _) => Some(SymbolKind::Type),
        (None, _) => follows_class.then_some(SymbolKind::Type),
    }
}

fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let targets: HashMap<RelPathBuf, String> = tree
        .files_named(&["Package.swift"])
        .into_iter()
        .flat_map(|manifest| targets(tree, manifest))
        .collect();
    // The files of no target, such as those of an Xcode project, are taken for one module.
    let module_of = |source: &SourceFile<'_>| {
        source.path.ancestors().find_map(|folder| targets.get(folder)).map(String::as_str)
    };
    let mut providers: HashMap<&str, Vec<(Option<&str>, &SourceFile<'_>)>> = HashMap::default();
    for source in sources.iter().filter(|source| !is_manifest(source.path)) {
        for name in &source.links.provided_names {
            providers.entry(name).or_default().push((module_of(source), source));
        }
    }
    let resolve_file = |source: &SourceFile<'_>| {
        let own_module = module_of(source);
        let is_imported =
            |module: &str| source.links.imports.iter().any(|import| import.path == module);
        let provider_of = |name: &String| {
            let known = providers
                .get(name.as_str())?
                .iter()
                .filter(|(_, other)| source.is_test || !other.is_test);
            let own = known.clone().filter(|(module, _)| *module == own_module);
            let imported = known.filter(|(module, _)| module.is_some_and(is_imported));
            let found = nearest(source.path, own, |(_, other)| other.path)
                .or_else(|| nearest(source.path, imported, |(_, other)| other.path));
            Some(found?.1.id)
        };
        let used = source.links.used_names.iter().filter(|_| !is_manifest(source.path));
        ResolvedImports {
            files: used.filter_map(provider_of).collect(),
            ..ResolvedImports::default()
        }
    };
    sources.par_iter().map(resolve_file).collect()
}

fn is_manifest(path: &RelPath) -> bool {
    path.stem() == "Package" || path.stem().starts_with("Package@")
}

/// Returns the folder and the name of each target that a manifest declares.
fn targets(tree: &FileTree<'_>, manifest: &RelPath) -> Vec<(RelPathBuf, String)> {
    let text = tree.read_text(manifest).unwrap_or_default();
    let masked = SYNTAX.mask(&text);
    let code = MaskedCode::new(&text, &masked);
    let mut found = Vec::new();
    for call in pattern!(r"\.(?:target|executableTarget|testTarget|macro)\(").find_iter(&masked) {
        let arguments = code.items_in_brackets(call.end() - 1);
        let argument = |label: &str| {
            let item =
                arguments.iter().find(|item| code.text_from(item.start).starts_with(label))?;
            Some(code.string_at(code.skip_space(item.start + label.len())))
        };
        let Some(name) = argument("name:") else { continue };
        let customary =
            ["Sources", "Source", "src", "Tests"].map(|folder| format!("{folder}/{name}"));
        let folders = argument("path:").map_or(customary.to_vec(), |path| vec![path.to_owned()]);
        found.extend(
            folders.iter().filter_map(|folder| {
                Some((manifest.parent().join(folder)?, name.replace('-', "_")))
            }),
        );
    }
    found
}
