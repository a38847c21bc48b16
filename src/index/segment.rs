//! A segment: an immutable batch of documents with their facts and postings, read in place.
//!
//! Its bytes are, in order:
//!
//! 1. a record for each document: the lengths of its chunks, the size of its links as a varint, its
//!    links and its outline;
//! 2. the term dictionary;
//! 3. the table of contents;
//! 4. the offset of that table, in eight bytes.
//!
//! The cache checks the whole file's checksum when it loads a segment.

use serde::{Deserialize, Serialize};

use crate::base::cache::{Bytes, CacheDir};
use crate::base::log::OkOrLog;
use crate::fulltext::dictionary::{self, BlockLimit, BlockTable, DictionaryWriter, MergeInput};
use crate::fulltext::postings::Posting;
use crate::fulltext::{Term, varint};
use crate::scan::facts::{Links, Outline};

pub(super) const FILE_PREFIX: &str = "segment-";
const FILE_NAME_DIGITS: usize = 24;
const BLOCK_LIMIT: BlockLimit = BlockLimit::Terms(32);

/// Identifies a document: half of a BLAKE3 hash of a file's text and of the way it is parsed.
pub(super) type ContentKey = [u8; 16];

/// A summary of a file's contents, whatever its path.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(super) key: ContentKey,
    /// While this stays the same, an edit cannot have changed the import graph.
    pub(super) links_hash: [u8; 8],
    pub(crate) lines: u32,
    pub(crate) words: u32,
    /// There is one chunk for each symbol, and one for the text outside them.
    pub(crate) chunks: u32,
    pub(crate) is_generated: bool,
    pub(crate) has_inline_tests: bool,
    pub(crate) has_test_functions: bool,
}

impl Document {
    /// Returns a hash that changes with the text.
    #[cfg(feature = "embeddings")]
    pub(crate) fn content_hash(&self) -> u64 {
        u128::from_le_bytes(self.key) as u64
    }

    /// Returns the length on a logarithmic scale, on which a typical file is about 1.
    pub(crate) fn log_size(&self) -> f32 {
        (self.words as f32 + 20.0).ln() / 5.0
    }
}

#[derive(Default, Serialize, Deserialize)]
struct TableOfContents {
    documents: Vec<Document>,
    /// Where each document's record ends.
    record_ends: Vec<usize>,
    blocks: BlockTable,
}

pub(super) struct Segment {
    bytes: Bytes,
    contents: TableOfContents,
    /// This is `None` until the segment is in the cache.
    file_name: Option<String>,
}

impl Segment {
    /// Returns `None` if the file is missing or damaged.
    pub(super) fn load(store: &CacheDir, file_name: &str) -> Option<Self> {
        let bytes = store.read(file_name)?;
        let table_start = usize::try_from(u64::from_le_bytes(*bytes.last_chunk()?)).ok()?;
        let contents =
            postcard::from_bytes(bytes.get(table_start..)?).ok_or_log("open a segment")?;
        Some(Self { bytes, contents, file_name: Some(file_name.to_owned()) })
    }

    /// Moves a new segment from memory to the cache, and returns its name, a hash of its bytes.
    pub(super) fn save(&mut self, store: &CacheDir) -> Option<String> {
        if self.file_name.is_none() {
            let hash = blake3::hash(&self.bytes).to_hex();
            let name = format!("{FILE_PREFIX}{}", &hash[..FILE_NAME_DIGITS]);
            self.bytes = store.write_and_map(&name, &self.bytes)?;
            self.file_name = Some(name);
        }
        self.file_name.clone()
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn documents(&self) -> &[Document] {
        &self.contents.documents
    }

    /// `index` must be below the number of documents.
    pub(super) fn document(&self, index: usize) -> StoredDocument<'_> {
        StoredDocument { segment: self, index }
    }

    /// Returns the postings of `term`, with documents numbered within this segment.
    pub(super) fn postings(&self, term: Term) -> impl Iterator<Item = Posting> {
        let blocks = &self.contents.blocks;
        let block =
            blocks.block_of(term).and_then(|at| self.dictionary().get(blocks.byte_range(at)));
        dictionary::look_up(block.unwrap_or(&[]), term)
    }

    fn dictionary(&self) -> &[u8] {
        let start = self.contents.record_ends.last().copied().unwrap_or(0);
        self.bytes.get(start..start + self.contents.blocks.total_bytes()).unwrap_or(&[])
    }
}

/// One document of a segment. Its facts are decoded only when they are asked for.
#[derive(Clone, Copy)]
pub(super) struct StoredDocument<'a> {
    segment: &'a Segment,
    index: usize,
}

struct EncodedFacts<'a> {
    links: &'a [u8],
    outline: &'a [u8],
}

impl<'a> StoredDocument<'a> {
    pub(super) fn document(self) -> &'a Document {
        &self.segment.documents()[self.index]
    }

    /// Returns the number of words in each chunk, as little-endian `u16`s.
    pub(super) fn chunk_lengths(self) -> &'a [[u8; 2]] {
        let (pairs, _) = self.record().as_chunks();
        &pairs[..self.document().chunks as usize]
    }

    pub(super) fn links(self) -> Option<Links> {
        postcard::from_bytes(self.facts()?.links).ok_or_log("decode a document's links")
    }

    pub(super) fn outline(self) -> Option<Outline> {
        postcard::from_bytes(self.facts()?.outline).ok_or_log("decode a document's outline")
    }

    /// Decodes only the first three fields of the outline. This relies on `symbols` being its last.
    pub(super) fn outline_without_symbols(self) -> Option<Outline> {
        let (exports, summary, script_code) =
            postcard::from_bytes(self.facts()?.outline).ok_or_log("decode a document's outline")?;
        Some(Outline { exports, summary, language_code: script_code, symbols: Vec::new() })
    }

    fn record(self) -> &'a [u8] {
        let ends = &self.segment.contents.record_ends;
        let start = if self.index == 0 { 0 } else { ends[self.index - 1] };
        &self.segment.bytes()[start..ends[self.index]]
    }

    fn facts(self) -> Option<EncodedFacts<'a>> {
        let mut rest = self.record().get(size_of::<u16>() * self.document().chunks as usize..)?;
        let links_bytes = varint::read(&mut rest)?;
        let (links, outline) = rest.split_at_checked(links_bytes as usize)?;
        Some(EncodedFacts { links, outline })
    }
}

/// Writes a segment: first each document, and then all terms.
#[derive(Default)]
pub(super) struct SegmentWriter {
    bytes: Vec<u8>,
    contents: TableOfContents,
}

impl SegmentWriter {
    /// Counts the documents so far, which is also the number that the next one gets.
    pub(super) fn document_count(&self) -> u32 {
        self.contents.documents.len() as u32
    }

    /// Adds a document. `links` comes already encoded, because the caller has hashed it.
    pub(super) fn add_document(
        &mut self,
        document: Document,
        chunk_lengths: &[u16],
        links: &[u8],
        outline: &Outline,
    ) {
        self.bytes.extend(chunk_lengths.iter().flat_map(|length| length.to_le_bytes()));
        varint::write(&mut self.bytes, links.len() as u32);
        self.bytes.extend(links);
        self.bytes.extend(encode(outline));
        self.end_record(document);
    }

    fn copy_document(&mut self, stored: StoredDocument<'_>) {
        self.bytes.extend(stored.record());
        self.end_record(stored.document().clone());
    }

    fn end_record(&mut self, document: Document) {
        self.contents.documents.push(document);
        self.contents.record_ends.push(self.bytes.len());
    }

    /// Has `write_terms` fill the dictionary, and completes the segment.
    pub(super) fn finish(self, write_terms: impl FnOnce(&mut DictionaryWriter<'_>)) -> Segment {
        let Self { mut bytes, mut contents } = self;
        let mut append = |block: &[u8]| bytes.extend_from_slice(block);
        let mut dictionary = DictionaryWriter::new(BLOCK_LIMIT, &mut append);
        write_terms(&mut dictionary);
        contents.blocks = dictionary.finish();

        let table_start = bytes.len() as u64;
        bytes.extend(encode(&contents));
        bytes.extend(table_start.to_le_bytes());
        Segment { bytes: Bytes::Owned(bytes), contents, file_name: None }
    }
}

/// Serializes plain data, which cannot fail.
pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).ok_or_log("encode a part of the index").unwrap_or_default()
}

/// Combines `segments` into one, with only the documents that `keep` accepts.
pub(super) fn merge(segments: &[Segment], keep: impl Fn(&ContentKey) -> bool) -> Segment {
    let mut writer = SegmentWriter::default();
    writer.bytes.reserve(segments.iter().map(|segment| segment.bytes.len()).sum());
    let mut inputs = Vec::new();
    for segment in segments {
        let mut new_numbers = vec![None; segment.documents().len()];
        for (index, document) in segment.documents().iter().enumerate() {
            if keep(&document.key) {
                new_numbers[index] = Some(writer.document_count());
                writer.copy_document(segment.document(index));
            }
        }
        inputs.push(MergeInput { dictionary: segment.dictionary(), new_numbers });
    }
    writer.finish(|output| dictionary::merge(&inputs, output))
}
