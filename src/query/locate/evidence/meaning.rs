//! Evidence from embeddings, which compare the meaning of a file with that of the query.

use crate::fulltext::fusion::Similarity;
use crate::query::locate::query::QueryKind;
use crate::query::locate::weights::{Evidence, Features};

/// Where no file has any of the query's words, meaning counts this many times more.
const GAIN_WITHOUT_WORDS: f32 = 15.0;
/// The baseline lies at least this far below the best cosine, so tiny differences stay tiny.
const MIN_COSINE_RANGE: f32 = 0.1;
/// On real reports the best weight of meaning is about zero, so it only breaks ties there.
const GAIN_IN_REPORT: f32 = 0.02;
/// If no file has this share of a report's words, as in another language, meaning counts in full.
const MIN_REPORT_COVERAGE: f32 = 0.2;

/// Adds the evidence of meaning. `Coverage` must already be in `features`.
pub(crate) fn add_evidence(
    kind: QueryKind,
    similarities: &[Option<Similarity>],
    searched: &[bool],
    features: &mut [Features],
) {
    let mut cosines: Vec<f32> = similarities
        .iter()
        .zip(searched)
        .filter(|&(_, &is_searched)| is_searched)
        .filter_map(|(nearest, _)| Some(nearest.as_ref()?.cosine))
        .collect();
    cosines.sort_by(f32::total_cmp);
    let Some(&best) = cosines.last() else { return };
    let median = cosines[cosines.len() / 2];
    let baseline = median.min(best - MIN_COSINE_RANGE);
    let best_coverage = features.iter().map(|own| own[Evidence::Coverage]).fold(0.0, f32::max);
    let gain = if kind == QueryKind::Report && best_coverage >= MIN_REPORT_COVERAGE {
        GAIN_IN_REPORT
    } else {
        GAIN_WITHOUT_WORDS.powf(1.0 - best_coverage)
    };

    for ((own, nearest), &is_searched) in features.iter_mut().zip(similarities).zip(searched) {
        if is_searched
            && let Some(nearest) = nearest
            && nearest.is_match()
        {
            let scaled = (nearest.cosine - baseline) / (best - baseline);
            own[Evidence::Meaning] = gain * scaled.max(0.0);
        }
    }
}
