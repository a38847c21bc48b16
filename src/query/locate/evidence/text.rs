//! Evidence from what files contain and define.

use foldhash::HashMap;
use rayon::prelude::*;

use super::matches::{ChunkScores, DocumentScores, INEXACT_NAME_FACTOR, Matches};
use crate::fulltext::{Term, Terms};
use crate::index::Index;
use crate::query::locate::query::{Query, SoleName, WeightedName};
use crate::query::locate::weights::{
    Evidence, Features, MIN_FILES_PER_TASK, set_absolute, set_relative,
};
use crate::scan::FileId;
use crate::scan::facts::Symbol;

/// `UsesNames` looks at no more than this many of the query's code names.
const MAX_NAMES: usize = 32;
/// A query such as `cookie` is more likely a topic than some variable's name.
const PLAIN_WORD_FACTOR: f32 = 0.3;

pub(crate) fn add_evidence(
    index: &Index,
    query: &Query,
    matches: &Matches,
    searched: &[bool],
    features: &mut [Features],
) {
    let documents: Vec<Option<&DocumentScores>> = index
        .ids()
        .map(
            |file| if searched[file.index()] { matches.document_scores(index, file) } else { None },
        )
        .collect();
    let per_file = |score: &(dyn Fn(&DocumentScores) -> f32 + Sync)| -> Vec<f32> {
        let documents = documents.par_iter().with_min_len(MIN_FILES_PER_TASK);
        documents.map(|document| document.map_or(0.0, score)).collect()
    };
    set_relative(features, Evidence::Contents, per_file(&|document| document.words));
    set_relative(features, Evidence::Compounds, per_file(&|document| document.compounds));
    set_relative(features, Evidence::ExactName, per_file(&|document| document.definitions));
    set_relative(features, Evidence::RarestWord, per_file(&|document| document.max_weight));
    let best_names = per_file(&|document| best_chunk(matches, document, |chunk| chunk.name));
    set_relative(features, Evidence::BestName, best_names);
    let best_texts = per_file(&|document| best_chunk(matches, document, |chunk| chunk.text));
    set_absolute(features, Evidence::BestSymbol, best_texts, query.fair_score());

    let total_weight = query.sum_over_typed_words(&matches.idf_weights).max(f32::EPSILON);
    let name_shares = name_shares(index, query, matches);
    for (file, document) in index.ids().zip(documents) {
        let (Some(document), Some(number)) = (document, index.file(file).document()) else {
            continue;
        };
        let own = &mut features[file.index()];
        if document.max_weight > 0.0 {
            own[Evidence::UsesNames] = name_shares[number as usize];
            own[Evidence::Coverage] = (document.covered_weight / total_weight).min(1.0);
        }
        if document.defines_a_name
            && let Some(asked) = &query.sole_name
        {
            own[Evidence::AskedByName] = definition_strength(index, matches, file, asked);
        }
    }
}

/// Returns how well each test matches the query, as a share of the best test's score.
pub(crate) fn test_scores(index: &Index, matches: &Matches) -> HashMap<FileId, f32> {
    let mut scores = HashMap::default();
    for file in index.ids() {
        if index.file(file).role.is_test
            && index.file(file).is_mapped()
            && let Some(document) = matches.document_scores(index, file)
        {
            let score = document.words + document.compounds;
            if score > 0.0 {
                scores.insert(file, score);
            }
        }
    }
    let best = scores.values().copied().fold(0.0, f32::max);
    for score in scores.values_mut() {
        *score /= best;
    }
    scores
}

/// Returns the highest `score` among a document's chunks, or 0 if its text does not match.
fn best_chunk(matches: &Matches, document: &DocumentScores, score: fn(&ChunkScores) -> f32) -> f32 {
    if document.words > 0.0 || document.compounds > 0.0 {
        matches.chunk_scores(document).iter().map(score).fold(0.0, f32::max)
    } else {
        0.0
    }
}

/// Returns, for each document, the weighted share of the query's code names that it has whole.
fn name_shares(index: &Index, query: &Query, matches: &Matches) -> Vec<f32> {
    let position_and_weight = |name: &WeightedName| {
        let whole_name = Terms::of(&name.name).all.pop()?;
        Some((query.position(whole_name)?, name.weight))
    };
    let names: Vec<(usize, f32)> =
        query.names.iter().filter_map(position_and_weight).take(MAX_NAMES).collect();
    let total_weight = names.iter().map(|(_, weight)| weight).sum::<f32>().max(1.0);
    let mut shares = vec![0.0; index.document_count()];
    for (position, weight) in names {
        for postings in matches.in_searched_documents(&matches.terms[position].in_text) {
            shares[postings[0].document as usize] += weight / total_weight;
        }
    }
    shares
}

/// Returns how surely `file` has the definition that was `asked` for, from 0 to 1.
fn definition_strength(index: &Index, matches: &Matches, file: FileId, asked: &SoleName) -> f32 {
    let outline = index.outline(file);
    let in_any_style = Term::loose_definition(&asked.name);
    let mut best: f32 = 0.0;
    for (symbol, scores) in outline.symbols.iter().zip(matches.symbol_scores(index, file)) {
        if scores.definition > 0.0 && Term::loose_definition(&symbol.name) == in_any_style {
            let spelling = if symbol.name == asked.name { 1.0 } else { INEXACT_NAME_FACTOR };
            best = best.max(owner_factor(asked, symbol, &outline.exports) * spelling);
        }
    }
    let is_plain_word = asked.owner.is_none() && asked.name.chars().all(char::is_lowercase);
    if is_plain_word { best * PLAIN_WORD_FACTOR } else { best }
}

/// Ranks a private helper, or a method of another type, below an export or the asked type's method.
fn owner_factor(asked: &SoleName, symbol: &Symbol, exports: &[String]) -> f32 {
    match (&asked.owner, &symbol.owner) {
        (Some(asked), Some(actual)) if asked.eq_ignore_ascii_case(actual) => 1.0,
        (Some(_), Some(_)) => 0.5,
        // What looks like an owner may be the name of a module.
        (Some(_), None) => 0.7,
        (None, None) if exports.contains(&symbol.name) => 1.0,
        (None, _) => 0.8,
    }
}
