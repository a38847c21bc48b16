//! Telling whether a query is about a file at all.
//!
//! Confidence takes for granted that some file is to change, and so is high for the main file of a
//! small project whatever is asked.

use super::rank::Ranking;
use super::weights::Evidence;
use crate::scan::FileId;

/// Any of these shows that the query names something in a file.
const NAMING_EVIDENCE: [Evidence; 5] = [
    Evidence::UsesNames,
    Evidence::ExactName,
    Evidence::Mentioned,
    Evidence::Frame,
    Evidence::Quotation,
];
/// A query in plain words is about a file that has this share of them.
const MIN_COVERAGE: f32 = 0.75;

pub(super) fn is_subject(ranking: &Ranking<'_>, file: FileId) -> bool {
    let features = &ranking.features[file.index()];
    NAMING_EVIDENCE.iter().any(|&kind| features[kind] > 0.0)
        || features[Evidence::Coverage] >= MIN_COVERAGE
}
