//! Combining a keyword score with the similarity of embeddings.

/// Below this cosine, the default model finds unrelated texts as often as related ones.
const MIN_SIMILARITY: f32 = 0.2;
/// This weighs the square of the keyword score. A few stray words then count for little, and most of
/// a query's words count for more than any likeness. `bench/conversations.py --tune` tries others.
const KEYWORD_WEIGHT: f32 = 1.5;

/// The part of a file or session whose embedding is nearest to a query's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Similarity {
    /// The cosine between the two embeddings.
    pub(crate) cosine: f32,
    /// The line of the file, or the turn of the session, at which that part starts.
    pub(crate) position: u32,
}

impl Similarity {
    /// Tells whether the text is similar enough to match even without any of the query's words.
    pub(crate) fn is_match(self) -> bool {
        self.cosine >= MIN_SIMILARITY
    }
}

/// Returns a text's combined score, where 0 means no match.
///
/// `keyword_score` is the share of the query's words that the text has. The result is on the same
/// scale, so that texts with and without an embedding can be ranked together. Scores are added
/// rather than ranks, because a rank makes the best of several stray words look like a match.
pub(crate) fn fuse(keyword_score: f32, semantic: Option<Similarity>) -> f32 {
    match semantic {
        Some(semantic) if keyword_score > 0.0 || semantic.is_match() => {
            KEYWORD_WEIGHT * keyword_score.powi(2) + semantic.cosine.max(0.0)
        }
        _ => keyword_score,
    }
}
