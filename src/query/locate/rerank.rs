//! Putting the best files of the first pass into their final order, each with a confidence.

use std::collections::BTreeMap;

use super::model::probabilities;
use super::query::QueryKind;
use super::rank::{Ranking, Request, SHORTLIST_LENGTH};
use super::signals;
use super::signals::views::TermWeights;
use super::table::Table;
use super::weights::Evidence;
use super::{confidence, copies};
use crate::scan::FileId;

/// These kinds of evidence keep the points that the first pass gave them. No report has the first
/// three. The last two are promises: a name leads to its definition, and a generated file is
/// changed by changing its source, although fixes often change both.
const UNLEARNED_EVIDENCE: [Evidence; 5] = [
    Evidence::Recorded,
    Evidence::Remembered,
    Evidence::Meaning,
    Evidence::AskedByName,
    Evidence::Generated,
];
/// A line that is an error's wording leads to its source. A report may only cite a message.
const MESSAGE_POINTS: f32 = 5.0;
/// A bundle scores at least this far below the file that it repeats.
const BUNDLE_PENALTY: f32 = 2.0;

/// A file in its final place.
pub(super) struct RankedFile {
    pub(super) file: FileId,
    pub(super) score: f32,
    /// The chance that the file is one to change.
    pub(super) confidence: f32,
    /// The file that this one repeats, if it is a bundle.
    pub(super) source: Option<FileId>,
    /// The values that decided, if they were asked for.
    pub(super) evidence: BTreeMap<String, f32>,
}

/// Returns the shortlist, and any further files that the limit allows, best first.
pub(super) fn rerank(
    request: &Request<'_>,
    ranking: &Ranking<'_>,
    weights: &TermWeights,
) -> Vec<RankedFile> {
    let _stage = tracing::debug_span!("rerank").entered();
    let (shortlist, others) = ranking.files.split_at(ranking.files.len().min(SHORTLIST_LENGTH));
    let mut table = signals::of_files(request, ranking, weights, shortlist);
    let scores = request.models.files.scores(&table, request.query.kind);
    let mut ranked: Vec<RankedFile> = shortlist
        .iter()
        .zip(scores)
        .map(|(&file, score)| {
            RankedFile::new(file, score + promised_points(request, ranking, file))
        })
        .collect();
    demote_bundles(request, ranking, &mut ranked);

    let shares = probabilities(&ranked.iter().map(|ranked| ranked.score).collect::<Vec<_>>());
    let certainty = confidence::signals(request, ranking, &table, &shares);
    let confidences = confidence::estimate(request, ranking, &certainty);
    table.append(certainty);
    for (row, (ranked, confidence)) in ranked.iter_mut().zip(confidences).enumerate() {
        ranked.confidence = confidence;
        if request.options.explain {
            ranked.evidence = explanation(&table, row, request.query.kind);
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    append_others(&mut ranked, ranking, others, request.options.limit);
    ranked
}

impl RankedFile {
    fn new(file: FileId, score: f32) -> Self {
        Self { file, score, confidence: 0.0, source: None, evidence: BTreeMap::new() }
    }
}

/// Returns the points that do not come from the model.
fn promised_points(request: &Request<'_>, ranking: &Ranking<'_>, file: FileId) -> f32 {
    let features = &ranking.features[file.index()];
    let unlearned: f32 = UNLEARNED_EVIDENCE.iter().map(|&kind| features.points(kind)).sum();
    let message = ranking.quotations.get(&file).filter(|quotation| quotation.is_in_string);
    match message.filter(|_| request.query.kind != QueryKind::Report) {
        Some(quotation) => unlearned + MESSAGE_POINTS * quotation.strength,
        None => unlearned,
    }
}

fn demote_bundles(request: &Request<'_>, ranking: &Ranking<'_>, ranked: &mut [RankedFile]) {
    let mut order: Vec<&RankedFile> = ranked.iter().collect();
    order.sort_by(|a, b| b.score.total_cmp(&a.score));
    let files: Vec<FileId> = order.into_iter().map(|ranked| ranked.file).collect();
    for (bundle, source) in copies::find_bundles(request, ranking, &files) {
        let position = |file: FileId| ranked.iter().position(|own| own.file == file);
        let (Some(of_bundle), Some(of_source)) = (position(bundle), position(source)) else {
            continue;
        };
        // What points at a bundle, such as a traceback, points at its source.
        let best = ranked[of_source].score.max(ranked[of_bundle].score);
        ranked[of_source].score = best;
        ranked[of_bundle].score = ranked[of_bundle].score.min(best - BUNDLE_PENALTY);
        ranked[of_bundle].source = Some(source);
    }
}

/// Fills `ranked` up to `limit` with `others`, which keep their distances from the first pass.
fn append_others(
    ranked: &mut Vec<RankedFile>,
    ranking: &Ranking<'_>,
    others: &[FileId],
    limit: usize,
) {
    let (Some(last), Some(&first_other)) = (ranked.last(), others.first()) else { return };
    let first_pass = |file: FileId| ranking.features[file.index()].score();
    let offset = last.score - first_pass(first_other);
    let wanted = others.iter().take(limit.saturating_sub(ranked.len()));
    ranked.extend(wanted.map(|&file| RankedFile::new(file, first_pass(file) + offset)));
}

fn explanation(table: &Table, row: usize, kind: QueryKind) -> BTreeMap<String, f32> {
    let mut values = table.row(row);
    values.insert(format!("QueryIs{kind:?}"), 1.0);
    values
}
