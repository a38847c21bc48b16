//! What the web page needs to read a project: a folder's files, and a file's text with its records.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::locate::SymbolRange;
use super::reasons::{Reasoned, Reasons};
use super::sources::Sources;
use crate::base::error::{Error, Result};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::context::Context;
use crate::index::{Checkout, Index, IndexScope};
use crate::memory::{AnchorResolver, Memory, find_definitions};
use crate::scan::FileId;
use crate::scan::facts::Symbol;

/// What is directly in a folder, whatever its language.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing {
    /// The path is a file, and the lists are empty.
    is_file: bool,
    has_mapped_source: bool,
    folders: BTreeSet<RelPathBuf>,
    files: BTreeSet<RelPathBuf>,
}

#[derive(Serialize)]
pub(crate) struct AnnotatedSource {
    text: String,
    symbols: Vec<SymbolRange>,
    records: Vec<PlacedRecord>,
}

/// A memory or a decision, with the lines that it concerns. Those are 0 for the whole file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlacedRecord {
    line: u32,
    end_line: u32,
    #[serde(flatten)]
    record: Record,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Record {
    Memory(Value),
    Decision(Reasoned),
}

pub(crate) fn listing(checkout: &Checkout, path: &RelPath) -> Result<Listing> {
    let index = checkout.index_quietly(IndexScope::Files);
    if !path.is_root() {
        index.require(path)?;
    }
    let mut listing = Listing {
        is_file: false,
        has_mapped_source: index.ids_within(path).any(|file| index.file(file).is_mapped()),
        folders: BTreeSet::new(),
        files: BTreeSet::new(),
    };
    for file in index.paths().filter(|file| file.is_within(path)) {
        let subfolder = file
            .ancestors()
            .find(|above| *above != file && !above.is_root() && above.parent() == path);
        match subfolder {
            _ if file == path => listing.is_file = true,
            Some(subfolder) => drop(listing.folders.insert(subfolder.to_owned())),
            None => drop(listing.files.insert(file.to_owned())),
        }
    }
    Ok(listing)
}

/// Returns the text of one of the project's listed files.
pub(crate) fn text(checkout: &Checkout, path: &RelPath) -> Result<String> {
    Ok(read(&checkout.index_quietly(IndexScope::Files), path)?.1)
}

pub(crate) fn annotated_source(checkout: &Checkout, path: &RelPath) -> Result<AnnotatedSource> {
    let Sources { index, knowledge, memories } =
        Sources::load_with_scope(checkout, IndexScope::FilesAndHistory);
    let (file, text) = read(&index, path)?;
    let symbols = index.outline(file).symbols;
    let code = AnchorResolver::new(&index);
    let store = memories.with_decisions(&Context::of(checkout).folder());
    let reasons = Reasons::new(&code, &store, &knowledge);

    let mut records = Vec::new();
    for decision in reasons.decisions(path, &[file]) {
        records.extend(place(&symbols_named_by(&decision, &symbols), || {
            Record::Decision(decision.clone())
        }));
    }
    for memory in reasons.memories(path, None, usize::MAX).0 {
        records.extend(place(&symbols_under(&memory, path, &symbols), || {
            Record::Memory(memory.to_json())
        }));
    }
    Ok(AnnotatedSource { text, symbols: symbols.iter().map(SymbolRange::from).collect(), records })
}

fn read(index: &Index, path: &RelPath) -> Result<(FileId, String)> {
    index.require(path)?;
    let unread = |cause: &str| Error::precondition(format!("`{path}` is not shown: {cause}"));
    let file =
        index.id(path).ok_or_else(|| unread("it is not a kind of file that lodemap reads"))?;
    if let Some(cause) = index.file(file).skip_reason() {
        return Err(unread(&cause.to_string()));
    }
    Ok((file, index.text(file).ok_or_else(|| unread("it cannot be read"))?))
}

/// Puts a record beside each of `symbols`, or on the whole file if there are none.
fn place(symbols: &[&Symbol], record: impl Fn() -> Record) -> Vec<PlacedRecord> {
    if symbols.is_empty() {
        return vec![PlacedRecord { line: 0, end_line: 0, record: record() }];
    }
    let beside = |symbol: &&Symbol| PlacedRecord {
        line: symbol.line,
        end_line: symbol.end_line,
        record: record(),
    };
    symbols.iter().map(beside).collect()
}

fn symbols_under<'s>(memory: &Memory, path: &RelPath, symbols: &'s [Symbol]) -> Vec<&'s Symbol> {
    let anchors = memory.anchors.iter().filter(|anchor| anchor.path == path.as_str());
    let names = anchors.filter_map(|anchor| anchor.symbol.as_deref());
    names.filter_map(|name| find_definitions(symbols, name).ok()?.first().copied()).collect()
}

/// A decision lists only files. A name in its text counts if it cannot be an ordinary word.
fn symbols_named_by<'s>(decision: &Reasoned, symbols: &'s [Symbol]) -> Vec<&'s Symbol> {
    let text = format!("{} {}", decision.title, decision.rationale);
    let words: BTreeSet<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_named = |symbol: &&Symbol| {
        let name = symbol.name.as_str();
        let is_compound = name.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        words.contains(name)
            && (is_compound
                || text.contains(&format!("`{name}`"))
                || text.contains(&format!("{name}(")))
    };
    symbols.iter().filter(is_named).collect()
}
