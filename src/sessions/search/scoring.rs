//! Scoring sessions for a query from the index alone: by their best turn, by all their turns
//! together, by their title, and a little by their age.

use std::io;
use std::ops::Range;

use foldhash::HashMap;
use jiff::Timestamp;
use rayon::prelude::*;

use super::builder::UNIT_STRENGTH;
use super::catalog::Catalog;
use super::indexing::TITLE_CHUNK;
use super::row::SessionRow;
use crate::fulltext::Term;
use crate::fulltext::bm25::{Bm25, rarity};
use crate::fulltext::query::Query;

const SESSION_BM25: Bm25 = Bm25 { k1: 2.0, b: 0.6 };
/// This is what a term scores in a session that repeats it without end.
const MAX_SESSION_TERM_SCORE: f32 = 1.5;
/// Each of these weighs a share of the query, from 0 to about 1. The best turn counts most, since
/// one exchange that is about the query is the surest sign.
const BEST_TURN_WEIGHT: f32 = 0.45;
const WHOLE_SESSION_WEIGHT: f32 = 0.35;
const TITLE_WEIGHT: f32 = 0.15;
/// A question and its answer are separate turns, so a word counts this much in the turns beside it.
const NEIGHBOUR_WEIGHT: f32 = 0.6;
/// A session that has just ended scores this much more, as a share of its score.
const RECENCY_BOOST: f32 = 0.06;
const RECENCY_HALF_LIFE_SECONDS: f32 = 30.0 * 86_400.0;
/// Scoring fewer sessions than this is not worth handing to another thread.
const MIN_SESSIONS_PER_TASK: usize = 256;

/// The sessions that are searched.
///
/// Each session's title and turns take consecutive *slots* in one list, so that the scores of all
/// turns fit into one vector.
pub(super) struct Corpus<'c> {
    pub(super) rows: Vec<&'c SessionRow>,
    /// Each session's first slot, which is its title's, and then the number of slots.
    first_slots: Vec<u32>,
    documents: HashMap<u32, DocumentStart>,
}

#[derive(Clone, Copy)]
struct DocumentStart {
    /// The index in `rows` of the session that the document is a part of.
    session: u32,
    /// Adding the chunk number of a turn to this gives the turn's slot.
    base_slot: u32,
}

/// Where one term of the query occurs.
struct TermHits {
    hits: Vec<Hit>,
    /// For each session, the sum of the term's strengths in its turns.
    session_totals: Vec<u32>,
    rarity: f32,
    is_in_phrase: bool,
}

struct Hit {
    slot: u32,
    strength: u8,
    is_in_title: bool,
}

pub(super) struct Scores {
    /// The score of each slot. With phrases, it is above 0 exactly where one of them could be.
    pub(super) by_slot: Vec<f32>,
    /// The sessions that match, in the order of the corpus.
    pub(super) candidates: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The session's index in the corpus.
    pub(super) session: usize,
    pub(super) score: f32,
}

impl<'c> Corpus<'c> {
    pub(super) fn new(rows: Vec<&'c SessionRow>) -> Self {
        let mut first_slots = Vec::with_capacity(rows.len() + 1);
        let mut documents = HashMap::default();
        let mut first_slot = 0;
        for (session, row) in (0..).zip(&rows) {
            first_slots.push(first_slot);
            for block in &row.blocks {
                if let Some(document) = block.document {
                    let base_slot = first_slot + block.turns.start;
                    documents.insert(document, DocumentStart { session, base_slot });
                }
            }
            first_slot += 1 + row.turns;
        }
        first_slots.push(first_slot);
        Self { rows, first_slots, documents }
    }

    /// Returns the slots of a session's turns.
    pub(super) fn turn_slots(&self, session: usize) -> Range<usize> {
        self.title_slot(session) + 1..self.first_slots[session + 1] as usize
    }

    /// Scores every turn and session. It fails if a segment is missing or damaged.
    pub(super) fn score(&self, catalog: &Catalog, query: &Query) -> io::Result<Scores> {
        let terms: Vec<TermHits> = (query.terms.par_iter())
            .map(|&term| self.find_term(catalog, query, term))
            .collect::<io::Result<_>>()?;
        let total_rarity = terms.iter().map(|term| term.rarity).sum::<f32>().max(f32::EPSILON);

        // A slot's score is about the share of the query that it has, with rare terms counting
        // more.
        let mut by_slot = vec![0.0; self.slot_count()];
        for term in &terms {
            let share = term.rarity / total_rarity / UNIT_STRENGTH;
            for hit in &term.hits {
                by_slot[hit.slot as usize] += share * f32::from(hit.strength);
            }
        }

        let total_bytes: f32 = self.rows.iter().map(|row| text_bytes(row)).sum();
        let scorer = SessionScorer {
            corpus: self,
            has_phrases: query.has_phrases(),
            terms: &terms,
            total_rarity,
            by_slot: &by_slot,
            with_neighbours: &score_with_neighbours(&terms, total_rarity, by_slot.len()),
            mean_bytes: (total_bytes / self.rows.len() as f32).max(1.0),
            now: Timestamp::now().as_second(),
        };
        let candidates = (0..self.rows.len())
            .into_par_iter()
            .with_min_len(MIN_SESSIONS_PER_TASK)
            .filter_map(|session| Some(Candidate { session, score: scorer.score(session)? }))
            .collect();
        if query.has_phrases() {
            keep_possible_phrases(&mut by_slot, &terms, query);
        }
        Ok(Scores { by_slot, candidates })
    }

    fn title_slot(&self, session: usize) -> usize {
        self.first_slots[session] as usize
    }

    fn slot_count(&self) -> usize {
        self.first_slots[self.rows.len()] as usize
    }

    /// Reads the postings of `term`, and keeps those in the corpus that a fork has not copied.
    fn find_term(&self, catalog: &Catalog, query: &Query, term: Term) -> io::Result<TermHits> {
        let mut hits = Vec::new();
        let mut session_totals = vec![0; self.rows.len()];
        // Postings come in order of document, so each document is looked up only once.
        let mut current_document = None;
        let mut start = None;
        for segment in &catalog.contents.segments {
            segment.for_each_posting(&catalog.store, term, |posting| {
                if current_document != Some(posting.document) {
                    current_document = Some(posting.document);
                    start = self.documents.get(&posting.document).copied();
                }
                let Some(DocumentStart { session, base_slot }) = start else { return };
                let session = session as usize;
                let title_slot = self.first_slots[session];
                let inherited = self.rows[session].inherited_turns;
                if posting.chunk == TITLE_CHUNK {
                    // A fork's title is a copy of its origin's.
                    if inherited == 0 {
                        hits.push(Hit {
                            slot: title_slot,
                            strength: UNIT_STRENGTH as u8,
                            is_in_title: true,
                        });
                    }
                    return;
                }
                let slot = base_slot + posting.chunk;
                if slot > title_slot + inherited && slot < self.first_slots[session + 1] {
                    hits.push(Hit { slot, strength: posting.count as u8, is_in_title: false });
                    session_totals[session] += posting.count;
                }
            })?;
        }
        Ok(TermHits {
            rarity: rarity(hits.len().max(1), self.slot_count()),
            is_in_phrase: query.phrase_terms.contains(&term),
            hits,
            session_totals,
        })
    }
}

/// What is needed to score each session, once the slots have their scores.
struct SessionScorer<'a> {
    corpus: &'a Corpus<'a>,
    has_phrases: bool,
    terms: &'a [TermHits],
    total_rarity: f32,
    by_slot: &'a [f32],
    with_neighbours: &'a [f32],
    mean_bytes: f32,
    now: i64,
}

impl SessionScorer<'_> {
    /// Returns `None` if the session does not match.
    fn score(&self, session: usize) -> Option<f32> {
        let turn_scores = &self.with_neighbours[self.corpus.turn_slots(session)];
        let best_turn = turn_scores.iter().copied().fold(0.0, f32::max);
        let title = self.by_slot[self.corpus.title_slot(session)];
        let is_match = if self.has_phrases {
            self.terms.iter().all(|term| !term.is_in_phrase || term.session_totals[session] > 0)
        } else {
            best_turn + title != 0.0
        };
        if !is_match {
            return None;
        }
        let relevance = BEST_TURN_WEIGHT * best_turn
            + WHOLE_SESSION_WEIGHT * self.whole_session_score(session)
            + TITLE_WEIGHT * title;
        Some(relevance.max(f32::EPSILON) * (1.0 + RECENCY_BOOST * self.recency(session)))
    }

    /// Applies BM25 to the session as one text.
    fn whole_session_score(&self, session: usize) -> f32 {
        let relative_length = text_bytes(self.corpus.rows[session]) / self.mean_bytes;
        let term_score = |term: &TermHits| {
            let frequency = term.session_totals[session] as f32 / UNIT_STRENGTH;
            let saturation =
                SESSION_BM25.saturate(frequency, relative_length) / (1.0 + SESSION_BM25.k1);
            term.rarity * (saturation * MAX_SESSION_TERM_SCORE)
        };
        self.terms.iter().map(term_score).sum::<f32>() / self.total_rarity
    }

    /// Returns 1 for a session that has just ended, falling towards 0 with its age.
    fn recency(&self, session: usize) -> f32 {
        let Some(ended) = self.corpus.rows[session].head.ended else { return 0.0 };
        let age_seconds = (self.now - ended).max(0) as f32;
        (-age_seconds / RECENCY_HALF_LIFE_SECONDS).exp2()
    }
}

/// Scores each turn by its own terms, and by those that only the turns beside it have. A title's
/// slot lies between two sessions, so no term reaches from one into the next.
fn score_with_neighbours(terms: &[TermHits], total_rarity: f32, slot_count: usize) -> Vec<f32> {
    let mut scores = vec![0.0; slot_count + 1];
    let mut counted = vec![0.0; slot_count + 1];
    for term in terms {
        let share = term.rarity / total_rarity / UNIT_STRENGTH;
        let in_turns = || term.hits.iter().filter(|hit| !hit.is_in_title);
        for hit in in_turns() {
            let slot = hit.slot as usize;
            for (near, weight) in
                [(slot - 1, NEIGHBOUR_WEIGHT), (slot, 1.0), (slot + 1, NEIGHBOUR_WEIGHT)]
            {
                let gain = (weight * f32::from(hit.strength) - counted[near]).max(0.0);
                counted[near] += gain;
                scores[near] += share * gain;
            }
        }
        for hit in in_turns() {
            counted[hit.slot as usize - 1..=hit.slot as usize + 1].fill(0.0);
        }
    }
    scores
}

fn text_bytes(row: &SessionRow) -> f32 {
    row.blocks.iter().map(|block| block.bytes as f32).sum()
}

/// Sets to 0 the score of each slot that has too few of the phrases' terms to hold a phrase, and
/// lifts the others above 0. The index has no word positions, so only reading a turn can tell more.
fn keep_possible_phrases(by_slot: &mut [f32], terms: &[TermHits], query: &Query) {
    let mut phrase_terms_by_slot = vec![0u16; by_slot.len()];
    for term in terms.iter().filter(|term| term.is_in_phrase) {
        for hit in &term.hits {
            phrase_terms_by_slot[hit.slot as usize] += 1;
        }
    }
    // With several phrases, each may lie in another turn.
    let needed =
        if query.phrase_count() == 1 { query.phrase_terms.len() } else { query.min_phrase_terms };
    for (score, count) in by_slot.iter_mut().zip(phrase_terms_by_slot) {
        *score = if usize::from(count) >= needed { score.max(f32::EPSILON) } else { 0.0 };
    }
}
