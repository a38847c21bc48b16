//! Rust: extracting items, `mod` declarations, `use` declarations and qualified paths.

mod crates;
mod items;
mod mask;
mod module_tree;
mod resolve;
mod use_tree;

use std::ops::Range;

pub(crate) use crates::{ExternCrates, extern_crates};
use foldhash::HashSet;
use items::{ItemPrefix, implemented_type, item_end};

use super::Family;
use crate::base::text::{pattern, sorted_set};
use crate::scan::code::{self, Definition, MaskedCode, leading_name};
use crate::scan::facts::{FileFacts, Import, ImportKind, Links, SymbolKind};

pub(super) const FAMILY: Family = Family {
    name: "rust",
    folder_doc_stems: &["lib", "mod", "main"],
    mask: |_, text| mask::SYNTAX.mask(text),
    resolve: resolve::resolve,
    ..Family::DEFAULT
};

/// No real code nests inline modules deeper. The limit keeps each import's scope small.
const MAX_MODULE_DEPTH: usize = 32;
/// How much of a file's documentation is searched for its first sentence.
const MAX_DOCUMENTATION_LINES: usize = 40;

pub(super) fn read(source: &str) -> FileFacts {
    let masked = mask::SYNTAX.mask(source);
    let mut extractor = Extractor::new(MaskedCode::new(source, &masked));
    // Matches a keyword that can open an item, or a path like `a::b`.
    let keyword_or_path = pattern!(
        r"\b(fn|struct|enum|union|trait|type|const|static|mod|impl|use|extern|macro_rules)\b|NAME(::NAME)+"
    );
    let mut at = 0;
    while let Some(found) = keyword_or_path.find_at(&masked, at) {
        extractor.close_modules_before(found.start());
        at = found.end();
        if found.as_str().contains("::") {
            extractor.read_qualified_path(found.as_str(), found.start());
        } else {
            at = at.max(extractor.read_item(found.as_str(), found.range()));
        }
    }
    extractor.finish()
}

/// Collects a file's facts while its keywords are read in order.
struct Extractor<'a> {
    code: MaskedCode<'a>,
    definitions: Vec<Definition<'a>>,
    exports: Vec<&'a str>,
    imports: Vec<Import>,
    has_inline_tests: bool,
    /// The inline modules around the current offset, outermost first.
    open_modules: Vec<InlineModule<'a>>,
    /// The offset at which the last test module closes. Any item before it is test code.
    test_module_end: usize,
    /// The offsets of the braces that open `extern "C" { … }` blocks.
    extern_blocks: HashSet<usize>,
}

struct InlineModule<'a> {
    name: &'a str,
    closing_brace: usize,
}

impl<'a> Extractor<'a> {
    fn new(code: MaskedCode<'a>) -> Self {
        Self {
            code,
            definitions: Vec::new(),
            exports: Vec::new(),
            imports: Vec::new(),
            has_inline_tests: false,
            open_modules: Vec::new(),
            test_module_end: 0,
            extern_blocks: HashSet::default(),
        }
    }

    fn close_modules_before(&mut self, at: usize) {
        while self.open_modules.last().is_some_and(|module| module.closing_brace < at) {
            self.open_modules.pop();
        }
    }

    /// Reads the item that the keyword at `range` opens, if it opens one. Returns the offset from
    /// which to look for the next keyword.
    fn read_item(&mut self, keyword: &str, range: Range<usize>) -> usize {
        let Some(prefix) = ItemPrefix::before(&self.code, range.start) else { return range.end };
        let after_keyword =
            if keyword == "macro_rules" { range.end + "!".len() } else { range.end };
        let word_start = self.code.skip_space(after_keyword);
        let word = self.name_at(word_start);
        let after_word = || self.code.skip_space(word_start + word.len());
        let (name, kind) = match (keyword, word) {
            ("use", _) => return self.read_use_tree(&prefix, word_start),
            ("extern", "crate") => return self.read_use_tree(&prefix, after_word()),
            ("extern", _) => {
                self.note_extern_block(word_start);
                return range.end;
            }
            // Here `const` is a modifier, and the keyword `fn` is yet to come.
            ("const", "fn" | "unsafe" | "async" | "extern") => return range.end,
            // `static ref` comes from the `lazy_static!` macro.
            ("static", "mut" | "ref") => (self.name_at(after_word()), SymbolKind::Value),
            ("const" | "static", _) => (word, SymbolKind::Value),
            ("impl", _) => (implemented_type(&self.code, word_start), SymbolKind::Extension),
            ("mod", _) => (word, SymbolKind::Module),
            ("fn" | "macro_rules", _) => (word, SymbolKind::Function),
            _ => (word, SymbolKind::Type),
        };
        let is_macro_variable = name.starts_with('$');
        if matches!(name, "" | "_") || is_macro_variable {
            return range.end;
        }
        self.export_if_public(&prefix, name);
        let definition = Definition::new(name, kind, range.start);
        match kind {
            SymbolKind::Module => self.read_module(&prefix, definition, word_start),
            _ => self.define(&prefix, definition),
        }
        range.end
    }

    /// Records a definition, as an inline test if it is a test function or lies in a test module.
    fn define(&mut self, prefix: &ItemPrefix, mut definition: Definition<'a>) {
        let attributes = self.attributes(prefix);
        // A function with `#[cfg(test)]` is a helper, and not a test.
        let is_test_function = definition.kind == SymbolKind::Function
            && has_test_attribute(attributes)
            && !attributes.contains("cfg");
        self.has_inline_tests |= is_test_function;
        if is_test_function || definition.start < self.test_module_end {
            definition.kind = SymbolKind::InlineTest;
        }
        self.definitions.push(definition);
    }

    /// Reads `mod name;` or `mod name { … }`. Only the second is a definition.
    fn read_module(&mut self, prefix: &ItemPrefix, definition: Definition<'a>, name_start: usize) {
        let name = definition.name;
        let raw_prefix_length = self.code.text_from(name_start).find(name).unwrap_or(0);
        let body = self.code.skip_space(name_start + raw_prefix_length + name.len());
        if self.code.byte(body) != b'{' {
            for file in self.module_files(prefix) {
                self.add_import(ImportKind::Submodule, file.to_owned(), Some(name));
            }
            return;
        }
        self.add_import(ImportKind::InlineModule, String::new(), Some(name));
        let closing_brace = self.code.closing_bracket(body);
        if self.open_modules.len() < MAX_MODULE_DEPTH {
            self.open_modules.push(InlineModule { name, closing_brace });
        }
        if has_test_attribute(self.attributes(prefix)) {
            self.has_inline_tests = true;
            self.test_module_end = self.test_module_end.max(closing_brace);
        }
        self.define(prefix, definition);
    }

    /// Returns the files that a module's `#[path = "…"]` attributes name. `""` stands for the
    /// usual file, which also applies if the attributes are conditional.
    fn module_files(&self, prefix: &ItemPrefix) -> Vec<&'a str> {
        let attributes = self.attributes(prefix);
        let mut files = Vec::new();
        for up_to_quote in pattern!(r#"\bpath\s*=\s*r?#*""#).find_iter(attributes) {
            files.push(self.code.string_at(prefix.attributes.start + up_to_quote.end() - 1));
        }
        if files.is_empty() || attributes.contains("cfg_attr") {
            files.push("");
        }
        files
    }

    /// Reads what follows `use` or `extern crate`, and returns the offset of its semicolon.
    fn read_use_tree(&mut self, prefix: &ItemPrefix, start: usize) -> usize {
        let rest = self.code.text_from(start);
        let tree = rest.split_once(';').map_or(rest, |(tree, _)| tree);
        for used in use_tree::flatten(tree) {
            if let Some(name) = used.name {
                self.export_if_public(prefix, name);
            }
            self.add_import(ImportKind::Statement, used.path, used.name);
        }
        start + tree.len()
    }

    /// Remembers the brace if `{` or `"C" {` follows the keyword `extern`.
    fn note_extern_block(&mut self, after_keyword: usize) {
        if let Some(opening) = pattern!(r#"^(" *"\s*)?\{"#).find(self.code.text_from(after_keyword))
        {
            self.extern_blocks.insert(after_keyword + opening.end() - 1);
        }
    }

    /// Records the part of a path like `a::b::C` that could name modules, which by convention
    /// are in lower case.
    fn read_qualified_path(&mut self, path: &str, start: usize) {
        let segments = path.trim_start_matches('$').split("::");
        let modules: Vec<&str> =
            segments.take_while(|name| !name.starts_with(char::is_uppercase)).collect();
        let may_name_other_file =
            !matches!(modules[..], [] | ["std" | "core" | "alloc" | "self", ..]);
        // The path in `pub(in a::b)` is no dependency.
        if may_name_other_file && !self.code.text_before(start).ends_with("(in") {
            self.add_import(ImportKind::QualifiedName, modules.join("::"), None);
        }
    }

    fn add_import(&mut self, kind: ImportKind, path: String, alias: Option<&str>) {
        self.imports.push(Import {
            kind,
            path,
            names: Vec::new(),
            alias: alias.map(str::to_owned),
            scope: self.open_modules.iter().map(|module| module.name.to_owned()).collect(),
        });
    }

    /// Exports `name` if its item is `pub` and lies at top level, or in an `extern` block there.
    fn export_if_public(&mut self, prefix: &ItemPrefix, name: &'a str) {
        if !prefix.is_public {
            return;
        }
        let is_top_level = match self.code.enclosing_bracket(prefix.attributes.end) {
            Some(open) => {
                self.extern_blocks.contains(&open) && self.code.enclosing_bracket(open).is_none()
            }
            None => true,
        };
        if is_top_level {
            self.exports.push(name);
        }
    }

    fn attributes(&self, prefix: &ItemPrefix) -> &'a str {
        self.code.slice(prefix.attributes.clone())
    }

    /// Returns the identifier at `at`, without the `r#` of a raw one.
    fn name_at(&self, at: usize) -> &'a str {
        let rest = self.code.text_from(at);
        leading_name(rest.strip_prefix("r#").unwrap_or(rest))
    }

    fn finish(self) -> FileFacts {
        let Self { code, definitions, exports, imports, has_inline_tests, .. } = self;
        let symbols = code.symbols(definitions, |range| item_end(&code, range));
        FileFacts {
            outline: code::outline(exports, symbols, &documentation(code.source)),
            links: Links { imports: sorted_set(imports), has_inline_tests, ..Links::default() },
        }
    }
}

/// Recognizes `#[test]`, `#[tokio::test]`, `#[cfg(test)]` and `#[cfg(all(test, …))]`.
fn has_test_attribute(attributes: &str) -> bool {
    attributes.contains("test")
        && pattern!(r"\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)*test\b)").is_match(attributes)
}

/// Returns the prose of the `//!` lines or the `/*!` block that a file opens with. Headings,
/// badges and other lines of markup are left out.
fn documentation(source: &str) -> String {
    let is_preamble = |line: &&str| {
        line.trim().is_empty()
            || line.starts_with("#![")
            || (line.starts_with("//") && !line.starts_with("//!"))
    };
    let mut lines = source.lines().skip_while(is_preamble).take(MAX_DOCUMENTATION_LINES).peekable();
    let comment: Vec<&str> = if lines.peek().is_some_and(|first| first.starts_with("/*!")) {
        lines.map(|line| line.trim_start_matches("/*!")).collect()
    } else {
        lines.map_while(|line| line.strip_prefix("//!")).collect()
    };
    let prose_lines: Vec<&str> = comment
        .into_iter()
        .map(str::trim)
        .filter(|line| !line.starts_with(['#', '[', '<', '!']))
        .collect();
    let text = prose_lines.join("\n");
    let prose = text.split_once("*/").map_or(text.as_str(), |(prose, _code)| prose);
    super::document::without_links(prose).replace(['`', '[', ']'], "")
}
