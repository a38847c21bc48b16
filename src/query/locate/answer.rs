//! The options and the answer of `locate`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::fs::RelPathBuf;
use crate::base::text::json;
use crate::fulltext::fusion::Similarity;
use crate::git::HistoryGap;
use crate::memory::Memory;
use crate::memory::attached::serialize_briefly;
use crate::query::symbols::show::SourceLine;
use crate::query::symbols::trace::Step;
use crate::scan::facts::Symbol;

pub(super) const DEFAULT_LIMIT: usize = 8;
const DEFAULT_CODE_TOKENS: usize = 2000;

/// What to search, and how many hits to return. Start from `default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocateOptions {
    /// The largest number of hits to return, which is 8 by default.
    pub limit: usize,
    /// The folder to search, if not the whole project.
    pub scope: Option<String>,
    /// Whether to rank tests on a par with other code.
    pub tests: bool,
    /// Whether to search Markdown and other documents too.
    pub docs: bool,
    /// Whether to fill in [`Hit::evidence`].
    pub explain: bool,
    /// Whether to compare meanings as well as words. This needs the `embeddings` feature, and may
    /// download the model.
    pub semantic: bool,
    /// Whether to fill in [`Hit::excerpts`].
    pub code: bool,
    /// How many tokens the answer may take as text, excerpts included. With `code`, the default is
    /// 2,000. Without it, the default is about 75 for each hit.
    pub max_tokens: Option<usize>,
    /// Whether to give no hits unless the query is plainly about the best file.
    pub(crate) needs_subject: bool,
}

impl LocateOptions {
    pub(super) fn token_budget(&self) -> Option<usize> {
        self.max_tokens.or(self.code.then_some(DEFAULT_CODE_TOKENS))
    }
}

impl Default for LocateOptions {
    fn default() -> Self {
        Self {
            limit: DEFAULT_LIMIT,
            scope: None,
            tests: false,
            docs: false,
            explain: false,
            semantic: false,
            code: false,
            max_tokens: None,
            needs_subject: false,
        }
    }
}

/// The answer to a query. `Display` renders it as text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Located {
    /// The files to read, best first.
    pub hits: Vec<Hit>,
    /// How many files matched, including any that the limit cut off.
    pub matched: usize,
    /// How many files were searched.
    pub searched: usize,
    /// The query's words that no file has.
    pub unknown_words: Vec<String>,
    /// The most imported files and their importer counts. It is filled only if there is no hit.
    pub hubs: Vec<(String, usize)>,
    /// Up to three active memories that are attached to no code, but that the query is about.
    pub rules: Vec<Memory>,
    pub(super) query_has_words: bool,
    /// What the query lacks that would help most, for when the answer is unsure.
    pub(super) advice: &'static str,
    pub(super) has_code: bool,
    pub(super) max_tokens: Option<usize>,
    pub(super) scope: RelPathBuf,
    pub(super) searched_docs: bool,
    pub(crate) history_gap: Option<HistoryGap>,
    /// Whether some commits were too old to be searched.
    pub(crate) has_older_commits: bool,
}

impl Located {
    /// Copies the rules into the hit that is now the first.
    pub(crate) fn attach_rules(&mut self) {
        for (position, hit) in self.hits.iter_mut().enumerate() {
            hit.rules = if position == 0 { self.rules.clone() } else { Vec::new() };
        }
    }
}

/// A file to read.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hit {
    /// The file's path from the project's root, with `/` between its segments.
    pub file: String,
    /// The file's project in a workspace. When all projects are searched, `file` is `project:path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The module that holds the file.
    pub module: String,
    /// The file's score, which is comparable only within one answer.
    pub score: f64,
    /// The chance, from 0 to 1, that this is a file to change. A task may change several, so the
    /// chances of all hits need not add up to 1.
    pub confidence: f64,
    /// Why the file was ranked, strongest reason first.
    pub reasons: Vec<String>,
    /// What the file's module is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// The file's importer count, as a share of the highest in the project.
    #[serde(skip_serializing_if = "json::is_default")]
    pub rank: f64,
    /// How many files import this one, not counting tests.
    #[serde(skip_serializing_if = "json::is_default")]
    pub imported_by: usize,
    /// Whether the file is source whose importers are unknown, because its language's imports are
    /// not read or the file was skipped.
    #[serde(skip_serializing_if = "json::is_default")]
    pub importers_unknown: bool,
    /// Up to five of the file's exports, with those that match the query first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exports: Vec<String>,
    /// The three tests that are most worth running for the file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// The titles of up to three decisions in force that concern the file. One that matches the
    /// query comes first, and then the newest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<String>,
    /// The notes on the file's module.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// The constraints that name the file or its folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<String>,
    /// Up to three active memories attached to the file, with those that match the query first.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "serialize_briefly")]
    pub memories: Vec<Memory>,
    /// How many more memories are attached to the file.
    #[serde(skip_serializing_if = "json::is_default")]
    pub more_memories: usize,
    /// The definitions or sections that match best, best first.
    pub symbols: Vec<SymbolRange>,
    /// The line that matches best, if no symbol matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// One or two lines that have the query's words, for the first hits of an answer without code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matching_lines: Vec<SourceLine>,
    /// The code that is likeliest to need the change, in the order of the file, on request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// If the query asks how something happens, the calls in this file that are steps of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Step>,
    /// A copy of [`Located::rules`] in the first hit, since the JSON is only an array of hits.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "serialize_briefly")]
    pub(super) rules: Vec<Memory>,
    /// The value of each kind of evidence, on request. The names may change between releases.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub evidence: BTreeMap<String, f32>,
    /// The same for the symbols and the passages of the first hit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) symbol_evidence: Vec<Explained>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) passage_evidence: Vec<Explained>,
    /// What the excerpts are chosen from.
    #[serde(skip)]
    pub(super) passages: Vec<WeighedPassage>,
    #[serde(skip)]
    pub(super) is_in_flow: bool,
    /// The part of the file that is nearest to the query in meaning, if embeddings were used.
    #[serde(skip)]
    pub(crate) similarity: Option<Similarity>,
}

/// Consecutive lines of a file, counted from 1.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Excerpt {
    /// The first line.
    pub line: u32,
    /// The last line.
    pub end_line: u32,
    /// The lines as they are written, joined by `\n`.
    pub text: String,
    /// The definition that the excerpt starts in the middle of, if there is one.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    pub inside: Option<String>,
}

/// Lines that could become an excerpt.
#[derive(Clone, Debug)]
pub(super) struct WeighedPassage {
    pub(super) line: u32,
    pub(super) lines: Vec<String>,
    pub(super) inside: Option<String>,
    /// The chance that this is the passage to read, if its file is the right one.
    pub(super) chance: f32,
}

/// The signals of a symbol or a passage.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Explained {
    pub(super) line: u32,
    pub(super) end_line: u32,
    pub(super) evidence: BTreeMap<String, f32>,
}

/// A definition and its lines, counted from 1.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SymbolRange {
    /// The definition's name, without that of its owner.
    pub name: String,
    /// The class, type or object that the definition is a member of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// The definition's first line.
    pub line: u32,
    /// The definition's last line.
    pub end_line: u32,
}

impl From<&Symbol> for SymbolRange {
    fn from(symbol: &Symbol) -> Self {
        Self {
            name: symbol.name.clone(),
            owner: symbol.owner.clone(),
            line: symbol.line,
            end_line: symbol.end_line,
        }
    }
}
