//! Turning the text and facts of files into segments.

use xxhash_rust::xxh3::xxh3_64;

use super::chunking::{Lines, assign_lines};
use super::segment::{self, ContentKey, Document, Segment, SegmentWriter};
use crate::base::cache::CacheDir;
use crate::fulltext::builder::PostingsBuilder;
use crate::fulltext::{StopWords, Term};
use crate::scan::facts::{FileFacts, Symbol, SymbolKind};
use crate::scan::read::is_generated;

/// Postings that take more than this are compressed into a segment, and another is begun.
const MAX_POSTINGS_BYTES: usize = 16 << 20;
/// The builders that work side by side share this much memory for their vocabularies.
const ALL_VOCABULARY_BYTES: usize = 64 << 20;
/// With less, a builder would stem the commonest words again for every segment.
const MIN_VOCABULARY_BYTES: usize = 16 << 20;

/// Indexes documents one after another. Each thread has its own builder.
pub(super) struct SegmentBuilder<'a> {
    /// Where full segments go. Without it, they stay in memory.
    store: Option<&'a CacheDir>,
    max_vocabulary_bytes: usize,
    writer: SegmentWriter,
    postings: PostingsBuilder,
    finished: Vec<Segment>,
}

impl<'a> SegmentBuilder<'a> {
    pub(super) fn new(store: Option<&'a CacheDir>, builder_count: usize) -> Self {
        Self {
            store,
            max_vocabulary_bytes: (ALL_VOCABULARY_BYTES / builder_count).max(MIN_VOCABULARY_BYTES),
            writer: SegmentWriter::default(),
            postings: PostingsBuilder::new(StopWords::Keep),
            finished: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, key: ContentKey, text: &str, facts: &FileFacts) {
        let lines = Lines::of(text);
        let words_by_chunk = self.add_chunks(&lines, &facts.outline.symbols);
        let links = segment::encode(&facts.links);
        let document = Document {
            key,
            links_hash: xxh3_64(&links).to_le_bytes(),
            lines: lines.count() as u32,
            words: words_by_chunk.iter().sum(),
            chunks: words_by_chunk.len() as u32,
            is_generated: is_generated(text),
            has_inline_tests: facts.links.has_inline_tests,
            has_test_functions: facts.links.has_test_functions || facts.links.has_inline_tests,
        };
        let chunk_lengths: Vec<u16> =
            words_by_chunk.iter().map(|&words| u16::try_from(words).unwrap_or(u16::MAX)).collect();
        self.writer.add_document(document, &chunk_lengths, &links, &facts.outline);
        if self.postings.postings_bytes() > MAX_POSTINGS_BYTES {
            let mut full = self.take_segment();
            if let Some(store) = self.store {
                full.save(store);
            }
            self.finished.push(full);
        }
    }

    /// Returns the segments, of which there are none if nothing was added.
    pub(super) fn finish(mut self) -> Vec<Segment> {
        if self.writer.document_count() > 0 {
            let last = self.take_segment();
            self.finished.push(last);
        }
        self.finished
    }

    /// Records the postings of the next document, and returns the number of words in each chunk.
    fn add_chunks(&mut self, lines: &Lines<'_>, symbols: &[Symbol]) -> Vec<u32> {
        let document = self.writer.document_count();
        let mut runs = assign_lines(lines, symbols).into_iter().peekable();
        let mut words_by_chunk = Vec::with_capacity(symbols.len() + 1);
        for chunk in 0..=symbols.len() as u32 {
            while let Some(run) = runs.next_if(|run| run.chunk == chunk) {
                self.postings.add_text(lines.text(run.lines));
            }
            if chunk > 0 {
                self.add_definition(&symbols[chunk as usize - 1]);
            }
            words_by_chunk.push(self.postings.chunk_length().words);
            self.postings.finish_chunk(document, chunk, |frequency| frequency);
        }
        words_by_chunk
    }

    /// Adds the terms by which a search finds where a name is defined.
    fn add_definition(&mut self, symbol: &Symbol) {
        if !symbol.kind.defines_its_name() {
            return;
        }
        if symbol.kind != SymbolKind::Section {
            self.postings.add_term(Term::definition(&symbol.name));
            self.postings.add_term(Term::loose_definition(&symbol.name));
        }
        for word in self.postings.word_terms(&symbol.name) {
            self.postings.add_term(word.in_name());
        }
    }

    fn take_segment(&mut self) -> Segment {
        let writer = std::mem::take(&mut self.writer);
        let segment = writer.finish(|dictionary| self.postings.write(dictionary));
        self.postings.clear(self.max_vocabulary_bytes);
        segment
    }
}
