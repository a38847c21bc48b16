//! Reading Java, Kotlin and Scala, whose files use each other's names through packages.

mod file_class;
mod modules;
pub(super) mod scala;

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashSet;
use rayon::prelude::*;

use super::braces::{self, Declaration, DeclaredName, Dialect, Head, Word};
use super::names::{self, Modules, NameTable, OuterPackages, UseKinds, WILDCARD};
use super::{Family, has_test_ending};
use crate::base::text::{pattern, sorted_set};
use crate::scan::code::{self, MaskedCode, is_name_byte};
use crate::scan::facts::{FileFacts, Import, Links, SymbolKind};
use crate::scan::mask::{Mask, Quote, Syntax};
use crate::scan::resolution::{ResolvedImports, SourceFile};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "jvm",
    is_test_stem: |stem| has_test_ending(stem) || is_integration_test(stem),
    is_test_folder: |name| name.ends_with("Test") || name == "testFixtures",
    folder_doc_stems: &["package-info"],
    mask: |path, text| match path.rsplit('.').next() {
        Some("java") => JAVA_SYNTAX.mask(text),
        Some("scala") => scala::SYNTAX.mask(text),
        _ => KOTLIN_SYNTAX.mask(text),
    },
    resolve,
    ..Family::DEFAULT
};

const JAVA_SYNTAX: Syntax = Syntax {
    quotes: &[Quote::multiline("\"\"\""), Quote::single_line("\""), Quote::single_line("'")],
    ..Syntax::C
};

const KOTLIN_SYNTAX: Syntax = Syntax {
    comments_nest: true,
    quotes: &[Quote::single_line("\""), Quote::single_line("'"), Quote::single_line("`")],
    special_literal: mask_kotlin_literal,
    ..Syntax::C
};

const JAVA_DIALECT: Dialect = Dialect {
    type_keywords: "class enum interface record",
    ignored_keywords: "import module package",
    member_end: braces::member_end,
    special_case: |_, _| None,
};

const KOTLIN_DIALECT: Dialect = Dialect {
    type_keywords: "class enum interface object typealias",
    ignored_keywords: "import init package",
    member_end: kotlin_member_end,
    special_case: kotlin_name,
};

/// Recognizes Maven's names for integration tests: `CartIT`, but not `AUDIT`.
fn is_integration_test(stem: &str) -> bool {
    stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
}

pub(super) fn read_java(source: &str) -> FileFacts {
    let masked = JAVA_SYNTAX.mask(source);
    let mut file = File::parse(source, &masked, &JAVA_DIALECT);
    file.declarations.retain(|declared| declared.is_member || declared.kind == SymbolKind::Type);
    let own_names = braces::shadowing_names(&file.declarations);
    file.into_facts(names::used_names(&[&masked], &own_names, UseKinds::Types))
}

pub(super) fn read_kotlin(source: &str) -> FileFacts {
    let masked = KOTLIN_SYNTAX.mask(source);
    let mut file = File::parse(source, &masked, &KOTLIN_DIALECT);
    let keyword = pattern!(r"\b(class|fun|interface|object|typealias|val|var)\b");
    file.declarations
        .retain(|declared| keyword.is_match(declared.prefix) || declared.name == "companion");
    // Any string may hold code, as `${…}`.
    let interpolated = file.code.interpolated_code(|_| Some(pattern!(r"\\.|\$\{([^}]*)")));
    let own_names = braces::shadowing_names(&file.declarations);
    let uses =
        names::used_names(&[&masked, &interpolated], &own_names, UseKinds::TypesAndFunctions);
    let has_file_class = file
        .declarations
        .iter()
        .any(|declared| is_exported(declared) && declared.kind != SymbolKind::Type);
    let class = has_file_class.then(|| file_class::read(&file.code));
    let mut facts = file.into_facts(uses);
    facts.links.file_class = class;
    facts
}

fn is_exported(declared: &Declaration<'_>) -> bool {
    !declared.is_member && !declared.prefix_has("private")
}

fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let modules = Modules::new(&modules::read(tree), sources);
    let mut names = NameTable::new(sources, OuterPackages::Hidden).with_modules(modules);
    for source in sources {
        for name in file_class::provided_names(source) {
            names.add_provider(name, source);
        }
    }
    sources.par_iter().map(|source| names.resolve(source, &[])).collect()
}

/// A Java or Kotlin file whose declarations have been found.
struct File<'a> {
    code: MaskedCode<'a>,
    package: Option<PackageClause>,
    declarations: Vec<Declaration<'a>>,
}

struct PackageClause {
    name: String,
    start: usize,
}

impl<'a> File<'a> {
    fn parse(source: &'a str, masked: &'a str, dialect: &Dialect) -> Self {
        let code = MaskedCode::new(source, masked);
        let clause = pattern!(r"(?m)^[ \t]*package\s+(NAME(?:[ \t]*\.[ \t]*NAME)*)");
        let package = clause.captures(masked).map(|found| PackageClause {
            name: names::to_dotted(&found[1]),
            start: found.get_match().start(),
        });
        let namespace = package.as_ref().map_or("", |package| &package.name);
        let declarations = braces::declarations(dialect, &code, namespace);
        Self { code, package, declarations }
    }

    fn into_facts(self, uses: Vec<String>) -> FileFacts {
        let exported: Vec<&Declaration<'_>> =
            self.declarations.iter().filter(|declared| is_exported(declared)).collect();
        let outline = code::outline(
            exported.iter().map(|declared| declared.name).collect(),
            braces::symbols(self.code.source, &self.declarations),
            self.package_documentation().as_deref().unwrap_or(""),
        );
        let provides = exported.iter().map(|declared| declared.qualified_name());
        let links = Links {
            imports: imports(&self.code, &uses),
            provided_names: sorted_set(provides.collect()),
            used_names: uses,
            has_test_functions: pattern!(r"@(Parameterized)?Test\b").is_match(self.code.masked),
            package: self.package.map(|package| package.name),
            ..Links::default()
        };
        FileFacts { outline, links }
    }

    /// Returns the comment above the package clause of a file that declares nothing, such as
    /// package-info.java.
    fn package_documentation(&self) -> Option<String> {
        if !self.declarations.is_empty() {
            return None;
        }
        let above_clause = self.code.source.get(..self.package.as_ref()?.start)?;
        let (_, from_comment) = above_clause.rsplit_once("/**")?;
        let (comment, _) = from_comment.split_once("*/")?;
        // `{@link shop.Cart}` becomes `Cart`.
        let inline_tag = pattern!(r"\{@\w+\s+(?:[\w.]+\.)?([^}]*)\}");
        Some(inline_tag.replace_all(&comment.replace('*', " "), "$1").into_owned())
    }
}

/// Returns a file's imports, except the types that only its documentation links to, since no code
/// depends on those.
fn imports(code: &MaskedCode<'_>, uses: &[String]) -> Vec<Import> {
    let used: HashSet<&str> = uses.iter().filter_map(|name| name.split('.').next()).collect();
    let linked = LazyCell::new(|| words_in_documentation_links(code.source));
    let is_only_linked = |name: &str| {
        name.starts_with(char::is_uppercase) && !used.contains(name) && linked.contains(name)
    };
    // Matches `import static shop.Cart.empty`, `import shop.*` and `import shop.Cart as Basket`.
    let clause = pattern!(
        r"\bimport\s+(?:static\s+)?(NAME(?:\s*\.\s*NAME)*)(\s*\.\s*\*)?(?:[ \t]+as[ \t]+(NAME))?"
    );
    let mut imports = Vec::new();
    for found in clause.captures_iter(code.masked) {
        let is_top_level = code.enclosing_bracket(found.get_match().start()).is_none();
        if !is_top_level {
            continue;
        }
        let is_wildcard = found.get(2).is_some();
        let alias = if is_wildcard { Some(WILDCARD) } else { found.get(3).map(|m| m.as_str()) };
        let import = names::import(&found[1], alias);
        if !import.alias.as_deref().is_some_and(is_only_linked) {
            imports.push(import);
        }
    }
    imports
}

/// Returns the words of `{@link Cart}`, `@see Cart`, `@throws Empty` and Kotlin's `* … [Cart]`.
fn words_in_documentation_links(source: &str) -> HashSet<&str> {
    pattern!(r"\{@link[^}]*|@(?:see|throws)\s.*|\*.*\[[A-Z][\w.]*\]")
        .find_iter(source)
        .flat_map(|link| link.as_str().split(|c: char| !c.is_alphanumeric() && c != '_'))
        .collect()
}

/// Masks the Kotlin string or the name in backticks that opens at `start`, and returns its end.
fn mask_kotlin_literal(mask: &mut Mask<'_>, start: usize) -> Option<usize> {
    let end = match mask.bytes_from(start) {
        [b'`', ..] => return Some(mask_backticked_name(mask, start)),
        [b'"', b'"', b'"', ..] => mask.end_of_run(mask.end_of_next(start + 3, b"\"\"\""), b'"'),
        [b'"', ..] => mask.interpolated_string_end(start + 1, b"${", false),
        _ => return None,
    };
    mask.blank_string(start, end);
    Some(end)
}

/// Turns a name in backticks, which may hold anything, into a plain one such as `adds_an_item`.
/// Returns the offset after it.
fn mask_backticked_name(mask: &mut Mask<'_>, open: usize) -> usize {
    let name_start = open + 1;
    let length = mask.bytes_from(name_start).iter().position(|byte| b"`\n".contains(byte));
    let close = match length {
        Some(length) if mask.byte(name_start + length) == b'`' => name_start + length,
        _ => return name_start,
    };
    for byte in mask.masked_mut(name_start, close) {
        if !is_name_byte(*byte) {
            *byte = b'_';
        }
    }
    mask.blank(open, open + 1);
    mask.blank(close, close + 1);
    close + 1
}

/// Returns the end of a Kotlin member. It needs no semicolon, and ends where a line begins another.
fn kotlin_member_end(code: &MaskedCode<'_>, range: Range<usize>) -> usize {
    // Matches `val`, `private fun` and `internal abstract class`.
    let member_start = pattern!(
        r"^((private|internal|protected|public)\s+)?([a-z]+[ \t]+){0,6}(class|fun|import|init|interface|object|package|typealias|val|var)\b"
    );
    // A visibility may have a line to itself.
    let visibility =
        pattern!(r"^(private|internal|protected|public)\s+").find(code.text_from(range.start));
    // Blank lines and annotations are looked past only once, which keeps the work linear.
    let mut examined_to = range.start + visibility.map_or(0, |found| found.end());
    for (offset, byte) in code.unnested_bytes(range.clone()) {
        if byte == b';' {
            return offset + 1;
        }
        if byte == b'\n' && offset >= examined_to {
            examined_to = braces::skip_annotations(code, code.skip_space(offset));
            if member_start.is_match(code.text_from(examined_to)) {
                return offset + 1;
            }
        }
    }
    range.end
}

/// Finds the name of a Kotlin function, property or unnamed companion object.
///
/// A receiver may come before the name and a type after it, as in `val Cart.total: Int`.
fn kotlin_name(code: &MaskedCode<'_>, head: &Head<'_>) -> Option<DeclaredName> {
    let keyword_index = head.words.iter().position(|word| {
        matches!(word.text, "class" | "companion" | "fun" | "interface" | "object" | "val" | "var")
    })?;
    let keyword = head.words[keyword_index];
    let following = &head.words[keyword_index + 1..];
    let kind = match (keyword.text, following) {
        ("companion", [_object]) => {
            return Some(DeclaredName::new(SymbolKind::Type, keyword.start));
        }
        ("fun", [next, ..]) if next.text != "interface" => SymbolKind::Function,
        ("val" | "var", _) => SymbolKind::Value,
        _ => return None,
    };
    let name = following.iter().find(|word| !is_receiver(code, word))?;
    Some(DeclaredName::new(kind, name.start))
}

/// Tells whether a dot follows `word`, as in `Cart.`, `Cart?.` or `List<Cart>.`.
fn is_receiver(code: &MaskedCode<'_>, word: &Word<'_>) -> bool {
    pattern!(r"^(<[^(:=\n]*>)?\??\.").is_match(code.text_from(word.end()))
}
