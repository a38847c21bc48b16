//! Putting together all that an answer says about one ranked file.

use super::answer::{Explained, Hit, SymbolRange};
use super::best_symbols::{RankedSymbols, rank_symbols};
use super::code::{self, FileCode};
use super::evidence::memories;
use super::evidence::records::QueryCoverage;
use super::flow::Flow;
use super::matching_lines::matching_lines;
use super::rank::{Ranking, Request};
use super::reasons::reasons;
use super::rerank::RankedFile;
use super::signals::views::TermWeights;
use crate::context::infer;
use crate::context::knowledge::RecordKind;
use crate::index::ImporterCounts;
use crate::index::modules::module_of;
use crate::query::caveats::Unread;
use crate::query::impact::{TestSuite, tests_for_hit};
use crate::query::symbols::show::SourceLine;
use crate::scan::FileId;
use crate::scan::facts::Symbol;

const MAX_TESTS: usize = 3;
const MAX_EXPORTS: usize = 5;
const MAX_DECISIONS: usize = 3;
/// This many of the first hits show a matching line or two.
const HITS_WITH_LINES: usize = 3;
/// The code of a less likely file would not be chosen, so it is not read.
const MIN_CONFIDENCE_FOR_CODE: f32 = 0.015;

/// Describes the ranked files of one query.
pub(super) struct Describer<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) ranking: &'a Ranking<'a>,
    pub(super) weights: &'a TermWeights,
    pub(super) suite: &'a TestSuite<'a>,
    pub(super) importers: &'a ImporterCounts,
    pub(super) flow: &'a Flow,
}

impl Describer<'_> {
    /// Describes the file at `position` of the answer.
    pub(super) fn describe(&self, position: usize, ranked: &RankedFile) -> Hit {
        let Self { request, ranking, importers, .. } = *self;
        let (index, file) = (request.index, ranked.file);
        let path = index.path(file);
        let module = module_of(path);
        let outline = index.outline(file);
        let text = index.text(file).unwrap_or_default();
        let mut symbols =
            rank_symbols(request, ranking, self.weights, file, &text, &outline.symbols);
        let in_flow = self.flow.functions.iter().filter(|function| function.file() == file);
        symbols.put_first(in_flow.map(|function| function.symbol.line));
        let best = &symbols.best;

        let mut exports = outline.exports.clone();
        exports.sort_by_key(|name| best.iter().all(|symbol| symbol.name != *name));
        exports.truncate(MAX_EXPORTS);
        let mut reasons = reasons(request, ranking, file, &outline.symbols);
        if let Some(source) = ranked.source {
            reasons.insert(0, format!("repeats {}", index.path(source)));
        }
        reasons.splice(..0, self.place_in_flow(file));

        let headlines = |kind| record_headlines(request, ranking, file, kind).into_iter();
        let (memories, more_memories) =
            memories::for_hit(&request.attached, &self.coverage(), path, best);
        let tests = tests_for_hit(self.suite, file, best, &ranking.test_scores);
        let shows_lines = position < HITS_WITH_LINES && !request.options.code;
        let lines =
            if shows_lines || best.is_empty() { self.lines(file, &text, best) } else { Vec::new() };
        let FileCode { passages, explained } = self.code(position, ranked, &text, &symbols);
        let is_explained = request.options.explain && position == 0;
        Hit {
            file: path.to_string(),
            project: None,
            module: module.to_string(),
            score: round(ranked.score, 2),
            confidence: round(ranked.confidence, 3),
            reasons,
            purpose: headlines(RecordKind::Purpose)
                .next()
                .or_else(|| infer::module_purpose(index, module))
                .filter(|purpose| !purpose.is_empty()),
            rank: importers.rank(file),
            imported_by: importers.of(file),
            importers_unknown: Unread::of(index, path).is_some_and(|why| why != Unread::NotSource),
            exports,
            tests: tests.iter().take(MAX_TESTS).map(|&test| index.path(test).to_string()).collect(),
            decisions: headlines(RecordKind::Decision).take(MAX_DECISIONS).collect(),
            notes: headlines(RecordKind::Note).next(),
            constraints: headlines(RecordKind::Constraint).collect(),
            memories,
            more_memories,
            symbols: best.iter().copied().map(SymbolRange::from).collect(),
            line: lines.first().filter(|_| best.is_empty()).map(|line| line.line),
            matching_lines: if shows_lines { lines } else { Vec::new() },
            excerpts: Vec::new(),
            calls: self
                .flow
                .steps
                .iter()
                .filter(|step| step.file == path.as_str())
                .cloned()
                .collect(),
            rules: Vec::new(),
            evidence: ranked.evidence.clone(),
            symbol_evidence: if is_explained { explain(&symbols) } else { Vec::new() },
            passage_evidence: if is_explained { explained } else { Vec::new() },
            passages,
            is_in_flow: self.flow.has_file(file),
            similarity: request.similarity(file),
        }
    }

    /// Chooses the memories of `hit` again, now that it is known which of its code is shown.
    pub(super) fn follow_excerpts(&self, hit: &mut Hit) {
        let Request { index, attached, .. } = self.request;
        let Some(file) = index.id(&hit.file).filter(|_| hit.more_memories > 0) else { return };
        let outline = index.outline(file);
        let is_shown = |symbol: &&Symbol| {
            let mut excerpts = hit.excerpts.iter();
            excerpts.any(|shown| shown.line <= symbol.end_line && symbol.line <= shown.end_line)
        };
        let shown: Vec<&Symbol> = outline.symbols.iter().filter(is_shown).collect();
        if !shown.is_empty() {
            (hit.memories, hit.more_memories) =
                memories::for_hit(attached, &self.coverage(), index.path(file), &shown);
        }
    }

    fn coverage(&self) -> QueryCoverage<'_> {
        QueryCoverage::new(&self.request.query, &self.ranking.matches.idf_weights)
    }

    /// Returns the lines that match best in the first of `symbols`, or else in the whole file.
    fn lines(&self, file: FileId, text: &str, symbols: &[&Symbol]) -> Vec<SourceLine> {
        let within = symbols.first().map_or(1..=u32::MAX, |symbol| symbol.line..=symbol.end_line);
        matching_lines(self.request, self.ranking, file, text, within)
    }

    fn code(
        &self,
        position: usize,
        ranked: &RankedFile,
        text: &str,
        symbols: &RankedSymbols<'_>,
    ) -> FileCode {
        let Self { request, ranking, weights, .. } = *self;
        let is_in_flow = self.flow.has_file(ranked.file);
        let is_likely = position == 0 || ranked.confidence >= MIN_CONFIDENCE_FOR_CODE;
        if !request.options.code || !(is_likely || is_in_flow) {
            return FileCode::default();
        }
        code::weigh_passages(request, ranking, weights, ranked.file, text, symbols, is_in_flow)
    }

    /// Words the reason for showing a file that the flow's driving function calls into.
    fn place_in_flow(&self, file: FileId) -> Option<String> {
        let driver = self.flow.functions.first().filter(|driver| driver.file() != file)?;
        self.flow.has_file(file).then(|| format!("called by {}", driver.qualified_name()))
    }
}

fn explain(symbols: &RankedSymbols<'_>) -> Vec<Explained> {
    let describe = |(row, &position): (usize, &usize)| {
        let Symbol { line, end_line, .. } = symbols.outline[position];
        Explained { line, end_line, evidence: symbols.signals.row(row) }
    };
    symbols.positions.iter().enumerate().map(describe).collect()
}

/// Returns the headlines of the file's records of one kind. One that matched the query comes first.
fn record_headlines(
    request: &Request<'_>,
    ranking: &Ranking<'_>,
    file: FileId,
    kind: RecordKind,
) -> Vec<String> {
    let matched = ranking.best_records.get(&file);
    let mut records: Vec<_> = request.recorded.concerning(kind, &[file]).collect();
    records.sort_by_key(|record| !matched.is_some_and(|matched| std::ptr::eq(*matched, *record)));
    records.into_iter().map(|record| record.headline.clone()).collect()
}

fn round(value: f32, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (f64::from(value) * scale).round() / scale
}
