//! Scoring every document and symbol against the query's terms, from the index's postings.
//!
//! A document is the text of a file, and files with equal text share one. Its first chunk is the
//! text outside any symbol, and each further chunk is one symbol.

use std::ops::Range;

use rayon::prelude::*;

use crate::fulltext::Term;
use crate::fulltext::bm25::{Bm25, rarity};
use crate::index::{Index, Posting};
use crate::query::locate::query::Query;
use crate::scan::FileId;
use crate::scan::role::FileKind;

pub(crate) const DOCUMENT_BM25: Bm25 = Bm25 { k1: 1.6, b: 0.6 };
const CHUNK_BM25: Bm25 = Bm25 { k1: 1.2, b: 0.5 };
/// The length of a typical function with its comment.
const TYPICAL_CHUNK_WORDS: f32 = 60.0;
/// The scores of this many documents stay in the processor's cache from one term to the next.
const DOCUMENTS_PER_BATCH: usize = 512;
/// A name in another case or style may well be another name, so it counts for less.
pub(super) const INEXACT_NAME_FACTOR: f32 = 0.6;

/// How well each document and each chunk matches the query.
pub(crate) struct Matches {
    /// The scores of each document, by its number in the index.
    documents: Vec<DocumentScores>,
    /// The scores of the chunks of all documents. See [`DocumentScores::chunks`].
    chunks: Vec<ChunkScores>,
    /// For each of the query's terms, its weight in the query times its IDF.
    pub(crate) idf_weights: Vec<f32>,
    /// Where each of the query's terms occurs.
    pub(crate) terms: Vec<TermMatches>,
    /// Where each of the query's names is defined.
    pub(crate) definitions: Vec<Definitions>,
    /// Where the word `if` occurs. Faults are in logic, of which it is a sign.
    pub(crate) branches: Vec<Posting>,
    searched_count: usize,
    /// How many documents are prose, whether they are searched or not.
    prose_count: usize,
}

#[derive(Clone, Default)]
pub(crate) struct DocumentScores {
    is_searched: bool,
    is_prose: bool,
    /// The document's length, divided by the mean length of the searched documents.
    pub(crate) relative_length: f32,
    /// The document's part of [`Matches::chunks`]. It is empty if no file has this text any more.
    chunks: Range<usize>,
    /// BM25 of the query's single words.
    pub(crate) words: f32,
    /// BM25 of the query's compounds.
    pub(crate) compounds: f32,
    /// The sum of the IDF weights of the single words that the document has.
    pub(super) covered_weight: f32,
    /// The highest IDF weight among the terms that the document has.
    pub(super) max_weight: f32,
    /// The score of the query's code names that the document defines.
    pub(super) definitions: f32,
    /// Whether the document defines one of those names, or the query's sole name.
    pub(super) defines_a_name: bool,
}

/// How well one symbol matches.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChunkScores {
    /// BM25 of the symbol's text.
    pub(crate) text: f32,
    /// The weight of the query's terms in the symbol's name.
    pub(crate) name: f32,
    /// This is above zero if the query spells out the symbol's name.
    pub(crate) definition: f32,
}

/// The occurrences of one term. The counts are of searched documents only.
pub(crate) struct TermMatches {
    pub(crate) in_text: Vec<Posting>,
    pub(crate) in_names: Vec<Posting>,
    pub(crate) documents: usize,
    pub(crate) occurrences: u32,
    /// How many documents define a name that has the term.
    pub(crate) naming_documents: usize,
    pub(crate) idf: f32,
    pub(crate) name_idf: f32,
    /// How rare the term is in the project's prose, from 0 to 1. Its own name and its everyday
    /// words are in many of its documents, and in most reports.
    pub(crate) prose_rarity: f32,
}

/// The symbols that have one name.
pub(crate) struct Definitions {
    pub(crate) exact: Vec<Posting>,
    in_any_style: Vec<Posting>,
    /// How many searched documents define the name in any style.
    pub(crate) documents: usize,
}

impl Matches {
    /// Scores all documents. IDF is measured among the `searched` files only, but the others are
    /// scored too, on the same scale.
    pub(crate) fn find(index: &Index, query: &Query, searched: &[bool]) -> Self {
        let mut matches = Self::unscored(index, searched);
        let terms: Vec<TermMatches> =
            query.terms.par_iter().map(|term| matches.look_up_term(index, term.term)).collect();
        let idf_weights =
            query.terms.iter().zip(&terms).map(|(term, found)| term.weight * found.idf);
        matches.idf_weights = idf_weights.collect();
        matches.batches().into_par_iter().for_each(|mut batch| {
            for (term, found) in query.terms.iter().zip(&terms) {
                batch.score_text(index, &found.in_text, term.weight * found.idf, term.is_compound);
                batch
                    .score_names(&found.in_names, term.weight * found.idf.midpoint(found.name_idf));
            }
        });
        matches.terms = terms;
        for name in &query.names {
            let definitions = matches.look_up_name(index, &name.name);
            matches.score_definitions(&definitions, name.weight);
            matches.definitions.push(definitions);
        }
        if let Some(sole) = &query.sole_name {
            // Its definitions are marked, but they have a row of their own, `AskedByName`.
            matches.score_definitions(&matches.look_up_name(index, &sole.name), 0.0);
        }
        matches
    }

    /// Returns how often `file` has the query's term at `position`.
    pub(crate) fn term_frequency(&self, index: &Index, file: FileId, position: usize) -> u32 {
        let Some(document) = index.file(file).document() else { return 0 };
        total_count(in_document(&self.terms[position].in_text, document))
    }

    /// Tells whether any file, searched or not, has the query's term at `position`.
    pub(crate) fn is_in_any_document(&self, position: usize) -> bool {
        let has_file =
            |posting: &Posting| !self.documents[posting.document as usize].chunks.is_empty();
        self.terms[position].in_text.iter().any(has_file)
    }

    /// Returns the scores of each of the file's symbols, in the order of its outline.
    pub(crate) fn symbol_scores(&self, index: &Index, file: FileId) -> &[ChunkScores] {
        match self.document_scores(index, file).map(|document| self.chunk_scores(document)) {
            Some([_outside_symbols, symbols @ ..]) => symbols,
            _ => &[],
        }
    }

    pub(crate) fn document_scores(&self, index: &Index, file: FileId) -> Option<&DocumentScores> {
        self.documents.get(index.file(file).document()? as usize)
    }

    pub(super) fn chunk_scores(&self, document: &DocumentScores) -> &[ChunkScores] {
        &self.chunks[document.chunks.clone()]
    }

    /// Makes room for the scores, and measures the documents' lengths.
    fn unscored(index: &Index, searched: &[bool]) -> Self {
        let mut documents = vec![DocumentScores::default(); index.document_count()];
        let mut chunk_count = 0;
        let mut searched_count = 0;
        let mut prose_count = 0;
        let mut searched_words = 0.0;
        for file in index.ids() {
            let Some(number) = index.file(file).document() else { continue };
            let Some(document) = index.document(file) else { continue };
            let scores = &mut documents[number as usize];
            if scores.chunks.is_empty() {
                scores.chunks = 0..document.chunks as usize;
                scores.relative_length = document.words as f32;
                scores.is_prose = index.file(file).role.kind == FileKind::Document;
                prose_count += usize::from(scores.is_prose);
            }
            if searched[file.index()] && !scores.is_searched {
                scores.is_searched = true;
                searched_words += f64::from(document.words);
                searched_count += 1;
            }
        }
        let mean_words = (searched_words / searched_count.max(1) as f64).max(1.0) as f32;
        for scores in &mut documents {
            scores.relative_length /= mean_words;
            scores.chunks = chunk_count..chunk_count + scores.chunks.len();
            chunk_count = scores.chunks.end;
        }
        Self {
            documents,
            chunks: vec![ChunkScores::default(); chunk_count],
            idf_weights: Vec::new(),
            terms: Vec::new(),
            definitions: Vec::new(),
            branches: postings(index, Term::word("if")),
            searched_count,
            prose_count,
        }
    }

    fn look_up_term(&self, index: &Index, term: Term) -> TermMatches {
        let in_text = postings(index, term);
        let in_names = postings(index, term.in_name());
        let (mut documents, mut occurrences) = (0, 0u32);
        for postings in self.in_searched_documents(&in_text) {
            documents += 1;
            occurrences = occurrences.saturating_add(total_count(postings));
        }
        let naming_documents = self.in_searched_documents(&in_names).count();
        let is_prose = |&(document, _): &(u32, _)| self.documents[document as usize].is_prose;
        let in_prose = by_document(&in_text).filter(is_prose).count();
        TermMatches {
            prose_rarity: rarity(in_prose, self.prose_count) / rarity(0, self.prose_count),
            idf: rarity(documents, self.searched_count),
            name_idf: rarity(naming_documents, self.searched_count),
            in_text,
            in_names,
            documents,
            occurrences,
            naming_documents,
        }
    }

    fn look_up_name(&self, index: &Index, name: &str) -> Definitions {
        let in_any_style = postings(index, Term::loose_definition(name));
        Definitions {
            exact: postings(index, Term::definition(name)),
            documents: self.in_searched_documents(&in_any_style).count(),
            in_any_style,
        }
    }

    /// Groups `postings` by document, and leaves out the documents that are not searched.
    pub(crate) fn in_searched_documents<'p>(
        &self,
        postings: &'p [Posting],
    ) -> impl Iterator<Item = &'p [Posting]> {
        by_document(postings)
            .filter(|&(document, _)| self.documents[document as usize].is_searched)
            .map(|(_, postings)| postings)
    }

    /// Divides the documents, with their chunks, into batches that can be scored side by side.
    fn batches(&mut self) -> Vec<Batch<'_>> {
        let mut later_chunks = self.chunks.as_mut_slice();
        let mut batches = Vec::new();
        for (number, documents) in self.documents.chunks_mut(DOCUMENTS_PER_BATCH).enumerate() {
            let count = documents.iter().map(|scores| scores.chunks.len()).sum();
            batches.push(Batch {
                first_document: number * DOCUMENTS_PER_BATCH,
                first_chunk: documents[0].chunks.start,
                chunks: later_chunks.split_off_mut(..count).unwrap_or_default(),
                documents,
            });
        }
        batches
    }

    /// Marks the symbols of one name, and adds the name's IDF times `weight` to their documents.
    fn score_definitions(&mut self, definitions: &Definitions, weight: f32) {
        let Definitions { exact, in_any_style, documents } = definitions;
        let idf = rarity(*documents, self.searched_count);
        let location = |posting: &Posting| (posting.document, posting.chunk);
        for (document, postings) in by_document(in_any_style) {
            let scores = &mut self.documents[document as usize];
            if scores.chunks.is_empty() {
                continue;
            }
            let mut best_factor: f32 = 0.0;
            for posting in postings {
                let is_exact = exact.binary_search_by_key(&location(posting), location).is_ok();
                let factor = if is_exact { 1.0 } else { INEXACT_NAME_FACTOR };
                let chunk = &mut self.chunks[scores.chunks.start + posting.chunk as usize];
                chunk.definition = chunk.definition.max(factor * idf);
                best_factor = best_factor.max(factor);
            }
            scores.defines_a_name = true;
            scores.definitions += weight * (best_factor * idf);
        }
    }
}

/// The scores of some consecutive documents and of their chunks.
struct Batch<'a> {
    first_document: usize,
    first_chunk: usize,
    documents: &'a mut [DocumentScores],
    chunks: &'a mut [ChunkScores],
}

impl Batch<'_> {
    /// Scores the occurrences of one of the query's terms in the text of documents and chunks.
    fn score_text(
        &mut self,
        index: &Index,
        postings: &[Posting],
        idf_weight: f32,
        is_compound: bool,
    ) {
        for (document, postings) in by_document(self.own(postings)) {
            let scores = &mut self.documents[document as usize - self.first_document];
            if scores.chunks.is_empty() {
                continue;
            }
            let count = total_count(postings);
            let score = idf_weight * DOCUMENT_BM25.saturate(count as f32, scores.relative_length);
            scores.max_weight = scores.max_weight.max(idf_weight);
            if is_compound {
                scores.compounds += score;
            } else {
                scores.words += score;
                scores.covered_weight += idf_weight;
            }

            let chunks = &mut self.chunks[scores.chunks.start - self.first_chunk..];
            let lengths = index.chunk_lengths(document);
            for posting in postings {
                chunks[posting.chunk as usize].text += idf_weight * chunk_bm25(posting, lengths);
            }
        }
    }

    /// Adds `score` to each symbol whose name has the term with these `postings`.
    fn score_names(&mut self, postings: &[Posting], score: f32) {
        for posting in self.own(postings) {
            let chunks = &self.documents[posting.document as usize - self.first_document].chunks;
            if !chunks.is_empty() {
                self.chunks[chunks.start - self.first_chunk + posting.chunk as usize].name += score;
            }
        }
    }

    /// Returns those of a term's `postings` that are in this batch.
    fn own<'p>(&self, postings: &'p [Posting]) -> &'p [Posting] {
        let count_before =
            |document: usize| postings.partition_point(|own| (own.document as usize) < document);
        &postings[count_before(self.first_document)
            ..count_before(self.first_document + self.documents.len())]
    }
}

/// Returns BM25 of one posting without its IDF. `lengths` are those of its document's chunks.
pub(crate) fn chunk_bm25(posting: &Posting, lengths: &[[u8; 2]]) -> f32 {
    let words = f32::from(u16::from_le_bytes(lengths[posting.chunk as usize]));
    CHUNK_BM25.saturate(posting.count as f32, words / TYPICAL_CHUNK_WORDS)
}

/// Returns those of a term's `postings` that are in `document`.
pub(crate) fn in_document(postings: &[Posting], document: u32) -> &[Posting] {
    let rest = &postings[postings.partition_point(|posting| posting.document < document)..];
    &rest[..rest.iter().take_while(|posting| posting.document == document).count()]
}

pub(crate) fn total_count(postings: &[Posting]) -> u32 {
    postings.iter().map(|posting| posting.count).sum()
}

pub(crate) fn postings(index: &Index, term: Term) -> Vec<Posting> {
    let mut postings = Vec::new();
    index.for_each_posting(term, |posting| postings.push(posting));
    postings
}

fn by_document(postings: &[Posting]) -> impl Iterator<Item = (u32, &[Posting])> {
    postings.chunk_by(|a, b| a.document == b.document).map(|group| (group[0].document, group))
}
