//! The segments of an index as one numbered list of documents, and the policy for merging them.
//!
//! A document is *live* while some file has its contents, and *dead* afterwards.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::segment::{self, ContentKey, FILE_PREFIX, Segment, StoredDocument};
use crate::base::cache::CacheDir;
use crate::fulltext::Term;
use crate::fulltext::postings::Posting;

/// A segment of this size is never merged with another, so that no merge takes much memory.
const FULL_BYTES: usize = 2 << 20;
/// A smaller one is merged with the newer ones once it is no more than this many times their size,
/// so that an edit rewrites little and a query opens few files.
const MERGE_RATIO: usize = 4;

#[derive(Default)]
pub(super) struct Segments {
    /// Documents are numbered straight through all of these.
    segments: Vec<Segment>,
    /// The number of each segment's first document.
    first_numbers: Vec<u32>,
}

impl Segments {
    fn new(segments: Vec<Segment>) -> Self {
        let mut first_numbers = Vec::new();
        let mut count = 0;
        for segment in &segments {
            first_numbers.push(count);
            count += segment.documents().len() as u32;
        }
        Self { segments, first_numbers }
    }

    /// Returns `None` if any of the files is missing or damaged.
    pub(super) fn load(store: &CacheDir, file_names: &[String]) -> Option<Self> {
        let loaded = file_names.par_iter().map(|name| Segment::load(store, name));
        loaded.collect::<Option<_>>().map(Self::new)
    }

    /// Writes the new segments, and returns the names of all.
    pub(super) fn save(&mut self, store: &CacheDir) -> Option<Vec<String>> {
        self.segments.par_iter_mut().map(|segment| segment.save(store)).collect()
    }

    pub(super) fn delete_all_but(store: &CacheDir, kept: &[String]) {
        store.remove_where(|name| {
            name.starts_with(FILE_PREFIX) && !kept.iter().any(|kept| kept == name)
        });
    }

    pub(super) fn document_count(&self) -> usize {
        self.segments.iter().map(|segment| segment.documents().len()).sum()
    }

    pub(super) fn numbers_by_key(&self) -> HashMap<ContentKey, u32> {
        let documents = self.segments.iter().flat_map(Segment::documents);
        documents.map(|document| document.key).zip(0..).collect()
    }

    /// Returns the document that has this number.
    pub(super) fn get(&self, number: u32) -> Option<StoredDocument<'_>> {
        let at = self.first_numbers.partition_point(|&first| first <= number).checked_sub(1)?;
        let (segment, index) = (&self.segments[at], (number - self.first_numbers[at]) as usize);
        (index < segment.documents().len()).then(|| segment.document(index))
    }

    pub(super) fn for_each_posting(&self, term: Term, mut visit: impl FnMut(Posting)) {
        for (segment, first_number) in self.segments.iter().zip(&self.first_numbers) {
            for posting in segment.postings(term) {
                visit(Posting { document: first_number + posting.document, ..posting });
            }
        }
    }

    /// Adds the `new` segments, and merges the small ones. This renumbers the documents. Whatever is
    /// rewritten goes straight to the `store`, if there is one.
    ///
    /// Documents that are not `live` linger in large segments, where they make switching back to a
    /// branch free, until they are a third of one.
    pub(super) fn extend(
        &mut self,
        new: Vec<Segment>,
        live: &HashSet<ContentKey>,
        store: Option<&CacheDir>,
    ) {
        let _stage = tracing::debug_span!("merge").entered();
        let merge = |segments: &[Segment]| {
            let mut merged = segment::merge(segments, |key| live.contains(key));
            if let Some(store) = store {
                merged.save(store);
            }
            merged
        };
        let purge = |old: Segment| if needs_purging(&old, live) { merge(&[old]) } else { old };
        let is_full = |segment: &Segment| segment.bytes().len() >= FULL_BYTES;
        let old = std::mem::take(&mut self.segments).into_par_iter().map(purge);
        let (mut full, mut small): (Vec<_>, Vec<_>) = old.partition(is_full);
        let (new_full, mut to_merge): (Vec<_>, Vec<_>) = new.into_iter().partition(is_full);
        full.extend(new_full);

        while let Some(last) = small.pop_if(|last| is_small_beside(last, &to_merge)) {
            to_merge.push(last);
        }
        small.extend(if to_merge.len() > 1 { Some(merge(&to_merge)) } else { to_merge.pop() });
        full.extend(small.into_iter().filter(|segment| !segment.documents().is_empty()));
        *self = Self::new(full);
    }
}

/// Tells whether more than a third of a segment's words are in dead documents.
fn needs_purging(segment: &Segment, live: &HashSet<ContentKey>) -> bool {
    let mut total = 0;
    let mut dead = 0;
    for document in segment.documents() {
        // Even an empty document takes some room.
        let size = u64::from(document.words) + 1;
        total += size;
        if !live.contains(&document.key) {
            dead += size;
        }
    }
    3 * dead > total
}

fn is_small_beside(segment: &Segment, newer: &[Segment]) -> bool {
    let newer_bytes: usize = newer.iter().map(|segment| segment.bytes().len()).sum();
    segment.bytes().len() <= MERGE_RATIO * newer_bytes
}
