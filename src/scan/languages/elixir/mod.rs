//! Reading Elixir. A file depends on the files that define the modules which it names.

mod mask;

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::keyword_blocks::block_ends;
use super::{Family, names};
use crate::base::text::{pattern, sorted_set};
use crate::scan::code::{self, Definition, LineIndex, MaskedCode};
use crate::scan::facts::{FileFacts, Links, SymbolKind};
use crate::scan::resolution::{ResolvedImports, SourceFile, nearest};
use crate::scan::tree::FileTree;

pub(super) const FAMILY: Family = Family {
    name: "elixir",
    is_test_stem: |stem| stem.ends_with("_test"),
    mask: |_, text| mask::mask(text),
    resolve,
    ..Family::DEFAULT
};

/// What a file defines.
#[derive(Default)]
struct Definitions<'a> {
    spans: Vec<(Definition<'a>, usize)>,
    exports: Vec<&'a str>,
    /// The full name of each module, in source order.
    modules: Vec<String>,
}

pub(super) fn read(source: &str) -> FileFacts {
    let masked = mask::mask(source);
    let code = MaskedCode::new(source, &masked);
    let found = definitions(&code);
    let package = found.modules.first().and_then(|module| module.rsplit_once('.'));
    let links = Links {
        package: package.map(|(outer, _)| outer.to_owned()),
        used_names: used_modules(&code, found.modules.first().map_or("", String::as_str)),
        provided_names: sorted_set(found.modules.clone()),
        has_test_functions: pattern!(r#"(?m)^\s*(?:test "|doctest )"#).is_match(&masked),
        ..Links::default()
    };
    let symbols = code::symbols(&LineIndex::new(source), found.spans);
    FileFacts { outline: code::outline(found.exports, symbols, ""), links }
}

fn definitions<'a>(code: &MaskedCode<'a>) -> Definitions<'a> {
    let ends = block_ends(code.masked, pattern!(r"\b(?:do|fn|end)\b"));
    let header = pattern!(
        r"(?m)^[ \t]*(def(?:module|protocol|impl|delegate|(?:macro|guard|n)?p?))[ \t(]+((?:NAME\.)*)(NAME[?!]?)"
    );
    let mut found = Definitions::default();
    let mut open_modules: Vec<(String, usize)> = Vec::new();
    for captures in header.captures_iter(code.masked) {
        let (Some(keyword), Some(prefix), Some(name)) =
            (captures.get(1), captures.get(2), captures.get(3))
        else {
            continue;
        };
        let (start, end) = (keyword.start(), end_of_definition(code, keyword.start(), &ends));
        while open_modules.pop_if(|(_, module_end)| *module_end <= start).is_some() {}
        let kind = match keyword.as_str() {
            "defmodule" | "defprotocol" => SymbolKind::Type,
            "defimpl" => SymbolKind::Extension,
            _ if name.as_str() == "unquote" => continue,
            _ => SymbolKind::Function,
        };
        let mut definition = Definition::new(name.as_str(), kind, start);
        if kind == SymbolKind::Type {
            let written = code.slice(prefix.start()..name.end());
            let outer = open_modules.last().map_or("", |(outer, _)| outer);
            let full_name = names::to_dotted(&names::join(outer, written));
            definition.owner = prefix.as_str().rsplit('.').nth(1);
            found.exports.push(written);
            found.modules.push(full_name.clone());
            open_modules.push((full_name, end));
        } else if kind == SymbolKind::Function && !keyword.as_str().ends_with('p') {
            found.exports.push(name.as_str());
        }
        // The clauses of a function follow each other, and make one symbol.
        match found.spans.last_mut() {
            Some((last, last_end))
                if kind == SymbolKind::Function
                    && (last.kind, last.name) == (kind, name.as_str()) =>
            {
                *last_end = end
            }
            _ => found.spans.push((definition, end)),
        }
    }
    found
}

/// A definition ends with its `do` block. One that has none ends where its indentation does.
fn end_of_definition(code: &MaskedCode<'_>, start: usize, ends: &BTreeMap<usize, usize>) -> usize {
    let indent = code.slice(0..start).rsplit('\n').next().map_or(0, str::len);
    let mut next_word = start;
    for (at, byte) in code.unnested_bytes(start..code.masked.len()) {
        if byte == b'd'
            && let Some(&end) = ends.get(&at)
        {
            return end;
        }
        if byte == b'\n' && at >= next_word {
            next_word = code.skip_space(at);
            if code.slice(at..next_word).rsplit('\n').next().map_or(0, str::len) <= indent {
                return code.text_before(at).len();
            }
        }
    }
    code.text_before(code.masked.len()).len()
}

/// Returns the full names of the modules that the file mentions. Its aliases hold throughout it.
fn used_modules(code: &MaskedCode<'_>, own_module: &str) -> Vec<String> {
    // A sigil with a capital letter interpolates nothing.
    let interpolated = code.interpolated_code(|start| match code.source.as_bytes().get(start..) {
        Some([b'~', letter, ..]) if letter.is_ascii_uppercase() => None,
        _ => Some(pattern!(r"\\.|#\{([^}]*)")),
    });
    let mention = pattern!(
        r"(\balias[ \t(]+|\bdef(?:module|protocol)[ \t]+)?\b((?:[A-Z]\w*|__MODULE__)(?:\.[A-Z]\w*)*)(?:\.\{([\w\s.,]*)\}|,\s*as:\s*(\w+))?"
    );
    let mut aliases: HashMap<String, String> =
        HashMap::from_iter([("__MODULE__".to_owned(), own_module.to_owned())]);
    let mut used = Vec::new();
    for found in mention.captures_iter(code.masked).chain(mention.captures_iter(&interpolated)) {
        let keyword = found.get(1).map_or("", |keyword| keyword.as_str());
        if keyword.starts_with("def") {
            continue;
        }
        let (first, rest) = found[2].split_once('.').unwrap_or((&found[2], ""));
        let base =
            names::to_dotted(&names::join(aliases.get(first).map_or(first, String::as_str), rest));
        for member in
            found.get(3).map_or("", |list| list.as_str().trim().trim_end_matches(',')).split(',')
        {
            let module = names::join(&base, member.trim());
            if keyword.starts_with("alias") {
                let alias =
                    found.get(4).map_or(names::last_segment(&module), |alias| alias.as_str());
                aliases.insert(alias.to_owned(), module.clone());
            }
            used.push(module);
        }
    }
    sorted_set(used)
}

/// Modules have one name in a whole program. Where two applications define it, the nearer one counts.
fn resolve(_: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let mut providers: HashMap<&str, Vec<&SourceFile<'_>>> = HashMap::default();
    for source in sources {
        for module in &source.links.provided_names {
            providers.entry(module).or_default().push(source);
        }
    }
    let resolve_file = |source: &SourceFile<'_>| {
        let provider_of = |module: &String| {
            let known = providers
                .get(module.as_str())?
                .iter()
                .filter(|other| source.is_test || !other.is_test);
            Some(nearest(source.path, known, |other| other.path)?.id)
        };
        ResolvedImports {
            files: source.links.used_names.iter().filter_map(provider_of).collect(),
            ..ResolvedImports::default()
        }
    };
    sources.par_iter().map(resolve_file).collect()
}
