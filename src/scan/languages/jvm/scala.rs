//! Reading Scala 2 and 3. Its names are resolved together with those of Java and Kotlin.

use std::ops::Range;

use foldhash::HashSet;
use regex::Captures;

use crate::base::text::{pattern, sorted_set};
use crate::scan::code::{MaskedCode, leading_name};
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::languages::declared;
use crate::scan::languages::names::{self, UseKinds, WILDCARD};
use crate::scan::mask::{Mask, Quote, Syntax};

pub(super) const SYNTAX: Syntax = Syntax {
    comments_nest: true,
    quotes: &[Quote::single_line("\""), Quote::single_line("'"), Quote::single_line("`")],
    special_literal: mask_literal,
    ..Syntax::C
};

fn mask_literal(mask: &mut Mask<'_>, quote: usize) -> Option<usize> {
    let is_interpolated = quote > 0 && mask.byte(quote - 1).is_ascii_alphabetic();
    let end = match mask.bytes_from(quote) {
        [b'"', b'"', b'"', ..] => mask.end_of_run(mask.end_of_next(quote + 3, b"\"\"\""), b'"'),
        [b'"', ..] if is_interpolated => mask.interpolated_string_end(quote + 1, b"${", false),
        [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] | [b'\'', 0x80..=0xff, ..] => return None,
        // This starts a symbol such as `'name`, or quoted code.
        [b'\'', ..] => return Some(quote + 1),
        _ => return None,
    };
    mask.blank_string(quote, end);
    Some(end)
}

pub(in crate::scan::languages) fn read(source: &str) -> FileFacts {
    let masked = SYNTAX.mask(source);
    let code = MaskedCode::new(source, &masked);
    let definition = pattern!(concat!(
        r"(?m)(?:^|[;{])[ \t]*(?:@[\w.]+(?:\([^()\n]*\))?[ \t]+)*(?<modifiers>(?:(?:private|protected|final|sealed",
        r"|abstract|implicit|lazy|override|case|inline|open|opaque|transparent|infix|package)(?:\[\w+\])?[ \t]+)*)",
        r"(?<keyword>def|val|var|given|type|class|trait|object|enum)[ \t]+(?<name>NAME)(?<after>[(\[])?",
    ));
    let found = declared::find(&code, definition, kind_of);
    let exports = declared::exports(&found, |own| !own.has_modifier("private"));
    // `package a` and then `package b` make the package `a.b`, which also sees the names of `a`.
    let clauses = pattern!(r"(?m)^package[ \t]+(NAME(?:\.NAME)*)[ \t]*;?$").captures_iter(&masked);
    let mut imports = imports(&code);
    let mut package = String::new();
    for clause in clauses {
        imports.extend((!package.is_empty()).then(|| names::import(&package, Some(WILDCARD))));
        package = names::to_dotted(&names::join(&package, &clause[1]));
    }
    let interpolated = code.interpolated_code(|_| Some(pattern!(r"\\.|\$\{([^}]*)")));
    let own_names: HashSet<&str> = found.iter().map(|own| own.name).collect();
    let top_level = declared::exports(&found, |_| true);
    let links = Links {
        imports,
        provided_names: sorted_set(
            top_level.iter().map(|name| names::join(&package, name)).collect(),
        ),
        used_names: names::used_names(
            &[&masked, &interpolated],
            &own_names,
            UseKinds::TypesAndFunctions,
        ),
        has_test_functions: pattern!(r#"\b(?:test|it|property)\("|" (?:in|should|must) |@Test\b"#)
            .is_match(&masked),
        package: (!package.is_empty()).then_some(package),
        ..Links::default()
    };
    FileFacts { outline: declared::outline(source, &found, exports, ""), links }
}

fn kind_of(found: &Captures<'_>) -> Option<SymbolKind> {
    match &found["keyword"] {
        "def" => Some(SymbolKind::Function),
        // `val Some(x) = …` and `given Ordering[Cart] = …` name a type.
        "val" | "var" | "given" => {
            (found.name("after").is_none() && &found["name"] != "_").then_some(SymbolKind::Value)
        }
        _ => Some(SymbolKind::Type),
    }
}

/// Reads `import a.B, a.c._`, `import a.B as C` and `import a.{B, C => D, _}`.
fn imports(code: &MaskedCode<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    for keyword in pattern!(r"(?m)^[ \t]*import[ \t]").find_iter(code.masked) {
        let mut statement = code.unnested_bytes(keyword.end()..code.masked.len());
        let end = statement
            .find(|&(_, byte)| matches!(byte, b'\n' | b';'))
            .map_or(code.masked.len(), |(at, _)| at);
        for clause in code.split_at_commas(keyword.end()..end) {
            imports.extend(read_clause(code, clause));
        }
    }
    imports
}

fn read_clause(code: &MaskedCode<'_>, clause: Range<usize>) -> Vec<Import> {
    let text = code.slice(clause.clone()).trim_end();
    let (prefix, selectors) = match text.split_once('{') {
        Some((prefix, _)) => {
            let items = code.items_in_brackets(clause.start + prefix.len());
            (prefix, items.into_iter().map(|item| code.slice(item)).collect())
        }
        None => {
            text.rsplit_once('.').map_or(("", vec![text]), |(prefix, last)| (prefix, vec![last]))
        }
    };
    let prefix = names::to_dotted(prefix.trim_start_matches("_root_"));
    let as_import = |selector: &str| match leading_name(selector) {
        "" | "_" | "given" => Some(names::import(&prefix, Some(WILDCARD))),
        name => {
            let alias = selector.split([' ', '>']).rfind(|word| !word.trim().is_empty())?.trim();
            (alias != "_").then(|| names::import(&names::join(&prefix, name), Some(alias)))
        }
    };
    selectors.into_iter().filter_map(as_import).collect()
}
