//! Reading C, C++ and Objective-C. The preprocessor's conditions are not evaluated, except `#if 0`.

mod classify;
mod conditionals;
mod declarator;
mod directives;
mod objective;
mod resolve;
mod statement;
mod words;

use super::braces::{self, ANONYMOUS_NAMESPACE, Declaration};
use super::{Family, has_test_ending};
use crate::base::text::pattern;
use crate::scan::code::{self, MaskedCode};
use crate::scan::facts::{FileFacts, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};

pub(super) const FAMILY: Family = Family {
    name: "c",
    is_test_stem: |stem| {
        has_test_ending(stem) || pattern!(r"^test[-_]|[-_.](unit)?tests?$").is_match(stem)
    },
    is_test_folder: |name| name.ends_with("Tests"),
    mask: |_, text| SYNTAX.mask(text),
    resolve: resolve::resolve,
    ..Family::DEFAULT
};

const SYNTAX: Syntax = Syntax {
    quotes: &[Quote::single_line("\""), Quote::single_line("'")],
    special_literal: mask_special,
    ..Syntax::C
};

/// How far before a quote a string's prefix or a number's first digit is looked for.
const QUOTE_LOOKBACK_BYTES: usize = 40;
/// The C++ standard's limit on the `end` of `R"end(…)end"`.
const MAX_RAW_DELIMITER_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Source,
    Header,
}

pub(super) fn read_source(source: &str) -> FileFacts {
    read(source, FileKind::Source)
}

pub(super) fn read_header(source: &str) -> FileFacts {
    read(source, FileKind::Header)
}

fn read(source: &str, file_kind: FileKind) -> FileFacts {
    let is_header = file_kind == FileKind::Header;
    let with_directives = SYNTAX.mask(source);
    let preprocessed = directives::preprocess(source, &with_directives);
    let mut masked = preprocessed.masked;
    let objective = objective::take_declarations(source, &mut masked);
    let is_objective = !objective.is_empty();
    blank_old_style_parameters(&mut masked);

    let code = MaskedCode::new(source, &masked);
    let attributes = words::Attributes::new(&with_directives);
    let read_member = |range| classify::read_member(&code, &attributes, range);
    let mut declarations = braces::declarations_with(&read_member, &code, "");
    // Outside a header, a prototype only announces what is defined further down.
    declarations.retain(|declared| is_header || !is_prototype(declared));
    declarations.extend(preprocessed.macros);
    declarations.extend(objective);

    let exports = declarations
        .iter()
        .filter(|declared| is_free_standing(declared))
        .filter(|declared| is_header || is_external_function(&code, declared))
        .map(|declared| declared.name)
        .collect();
    let mut outline = code::outline(exports, braces::symbols(source, &declarations), "");
    // A `.h` file may be in any of the languages.
    if is_header && is_objective {
        outline.language_code = Some("objc".to_owned());
    } else if is_header && pattern!(r"(?m)^\s*(namespace|template|class)\b").is_match(&masked) {
        outline.language_code = Some("cpp".to_owned());
    }
    let links = Links {
        imports: preprocessed.includes,
        has_test_functions: pattern!(r"(?m)^(TEST|TEST_\w+|\w+_TEST_CASE)\(").is_match(&masked)
            || (is_objective && pattern!(r"\(void\)\s*test").is_match(&with_directives)),
        ..Links::default()
    };
    FileFacts { outline, links }
}

fn is_prototype(declared: &Declaration<'_>) -> bool {
    declared.kind == SymbolKind::Function && !declared.has_body && !declared.is_member
}

/// Tells whether a declaration has a name of its own that belongs to no class.
fn is_free_standing(declared: &Declaration<'_>) -> bool {
    !declared.is_member
        && declared.owner.is_none()
        && declared.name != "operator"
        && declared.kind.defines_its_name()
}

/// Tells whether a declaration is a function that other files can link to.
fn is_external_function(code: &MaskedCode<'_>, declared: &Declaration<'_>) -> bool {
    // The `Name` of `TEST(Suite, Name) { … }` has no parameters, unlike that of `int (Name)(void)`.
    let is_macro_argument = || {
        declared.prefix.trim_end().ends_with([',', '('])
            && !pattern!(r"^NAME[\s)]*\(").is_match(code.text_from(declared.name_start))
    };
    declared.kind == SymbolKind::Function
        // A macro has no return type.
        && !declared.prefix.is_empty()
        && !is_macro_argument()
        && !declared.prefix_has("static")
        && !declared.namespace.contains(ANONYMOUS_NAMESPACE)
}

/// Blanks the `int a;` of `int f(a) int a; { … }`, which would end the function before its body.
fn blank_old_style_parameters(masked: &mut String) {
    let lists: Vec<_> = pattern!(r"\)(\s*[A-Za-z_][^;{}()=]*;)+\s*\{")
        .find_iter(masked)
        .map(|found| found.start() + 1..found.end() - 1)
        .collect();
    for list in lists {
        let blanks = " ".repeat(list.len());
        masked.replace_range(list, &blanks);
    }
}

/// Masks a raw string or passes a digit separator at `quote`, and returns the offset after it.
fn mask_special(mask: &mut Mask<'_>, quote: usize) -> Option<usize> {
    let before = mask.source[..quote].iter().rev().take(QUOTE_LOOKBACK_BYTES);
    let word_length = before.take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let word_before = &mask.source[quote - word_length..quote];
    match (mask.byte(quote), word_before) {
        // The quote separates digits, as in `1'000`.
        (b'\'', [b'0'..=b'9', ..]) => Some(quote + 1),
        (b'"', b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => mask_raw_string(mask, quote),
        _ => None,
    }
}

/// Masks the `"end(…)end"` that opens at `quote`, and returns the offset after it.
fn mask_raw_string(mask: &mut Mask<'_>, quote: usize) -> Option<usize> {
    let rest = mask.bytes_from(quote + 1);
    let delimiter_length =
        rest.iter().take(MAX_RAW_DELIMITER_BYTES + 1).position(|&byte| byte == b'(')?;
    let closer = [b")", &rest[..delimiter_length], b"\""].concat();
    let end = mask.end_of_next(quote, &closer);
    mask.blank_string(quote, end);
    Some(end)
}
