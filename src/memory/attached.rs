//! Looking up the memories that are attached to a file, a folder or a symbol.

use std::borrow::Cow;

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::anchors::AnchorResolver;
use super::entry::Entry;
use super::record::{Anchor, Memory, MemoryStatus};
use super::store::MemoryStore;
use crate::base::fs::literal_prefix;

/// An anchor on a single file ranks this much above one on a folder or a glob.
const SINGLE_FILE_BONUS: f32 = 0.2;

/// The anchors of a set of memories, each resolved against today's code.
pub(crate) struct AttachedMemories<'a> {
    pub(crate) resolver: &'a AnchorResolver<'a>,
    pub(crate) attachments: Vec<Attachment<'a>>,
}

/// One anchor, with its memory and the path that it has today.
pub(crate) struct Attachment<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) anchor: &'a Anchor,
    /// The file, folder or glob that the anchor refers to, after any moves.
    pub(crate) path: Cow<'a, str>,
    /// The length of the start of the path that has no wildcards.
    literal_prefix_len: usize,
    /// Whether the stored anchor still has an older path.
    has_moved: bool,
}

impl<'a> AttachedMemories<'a> {
    /// Resolves the anchors of the active memories in `store`.
    pub(crate) fn new(code: &'a AnchorResolver<'a>, store: &'a MemoryStore) -> Self {
        let is_active = |entry: &&Entry| entry.memory.status == MemoryStatus::Active;
        Self::from_entries(code, store.entries.par_iter().filter(is_active))
    }

    /// Resolves the anchors of `entries`, whatever their status.
    pub(crate) fn from_entries(
        code: &'a AnchorResolver<'a>,
        entries: impl ParallelIterator<Item = &'a Entry>,
    ) -> Self {
        let _stage = tracing::debug_span!("resolve_anchors").entered();
        let resolved = entries.flat_map_iter(|entry| {
            entry.memory.anchors.iter().map(move |anchor| Attachment::resolve(code, entry, anchor))
        });
        Self { resolver: code, attachments: resolved.collect() }
    }

    /// Returns the attachments to any of `files`, which must be sorted.
    pub(crate) fn for_files(&self, files: &[&str]) -> impl Iterator<Item = &Attachment<'a>> {
        self.attachments
            .iter()
            .filter(move |attachment| attachment.covers_any(self.resolver, files))
    }

    /// Returns the attachments to a file, or to anything in a folder. If a `symbol` is given,
    /// those to the file's other symbols are left out.
    pub(crate) fn for_path(&self, path: &str, symbol: Option<&str>) -> Vec<&Attachment<'a>> {
        let within = self.resolver.index.paths().filter(|file| file.is_within(path));
        let mut files: Vec<&str> = within.map(|file| file.as_str()).collect();
        files.push(path);
        files.sort_unstable();

        let mut attachments: Vec<&Attachment<'a>> = self.for_files(&files).collect();
        if let Some(wanted) = symbol {
            attachments.retain(|attachment| {
                match self.resolver.resolve(attachment.anchor).symbol {
                    Some(own) => encloses(wanted, &own) || encloses(&own, wanted),
                    None => true,
                }
            });
        }
        attachments
    }

    /// Returns the best `limit` memories of `attachments`, checked against the code, and how many
    /// more there are. A memory's score is its confidence plus the caller's `bonus`, and a little
    /// more if it is attached to a single file. The more recently confirmed wins a draw.
    pub(crate) fn top_memories(
        &self,
        attachments: Vec<&Attachment<'a>>,
        limit: usize,
        bonus: impl Fn(&Attachment<'_>) -> f32,
    ) -> (Vec<Memory>, usize) {
        let mut scored: Vec<(f32, &Entry)> = Vec::with_capacity(attachments.len());
        for attachment in attachments {
            let is_single_file = self.resolver.index.id(&attachment.path).is_some();
            let file_bonus = if is_single_file { SINGLE_FILE_BONUS } else { 0.0 };
            let confidence = attachment.entry.memory.confidence as f32;
            scored.push((bonus(attachment) + file_bonus + confidence, attachment.entry));
        }
        scored.sort_by(|(a_score, a), (b_score, b)| {
            b_score.total_cmp(a_score).then(b.touched_at_seconds.cmp(&a.touched_at_seconds))
        });
        let mut seen = HashSet::default();
        scored.retain(|&(_, entry)| seen.insert(&entry.memory.id));

        let shown = scored
            .par_iter()
            .take(limit)
            .map(|(_, entry)| self.resolver.check_memory(&entry.memory));
        (shown.collect(), scored.len().saturating_sub(limit))
    }
}

impl<'a> Attachment<'a> {
    fn resolve(code: &'a AnchorResolver<'a>, entry: &'a Entry, anchor: &'a Anchor) -> Self {
        let path = code.current_path(anchor);
        Self {
            entry,
            anchor,
            literal_prefix_len: literal_prefix(&path).len(),
            has_moved: path != anchor.path,
            path,
        }
    }

    /// Tells whether the anchor covers one of `files`, which must be sorted. A file that no
    /// longer exists is matched by the anchor's old path.
    fn covers_any(&self, code: &AnchorResolver<'_>, files: &[&str]) -> bool {
        let prefix = &self.path[..self.literal_prefix_len];
        let first = files.partition_point(|file| *file < prefix);
        let mut candidates = files[first..].iter().take_while(|file| file.starts_with(prefix));
        if candidates.any(|file| code.covers(&self.path, file)) {
            return true;
        }
        let old_path = self.anchor.path.as_str();
        self.has_moved
            && code.index.id(old_path).is_none()
            && files.binary_search(&old_path).is_ok()
    }
}

/// Tells whether the symbol `inner` is `outer` or a member of it, as `Cart.total` is of `Cart`.
fn encloses(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Serializes memories as part of another answer, without their evidence, dates and notes.
pub(crate) fn serialize_briefly<S: Serializer>(
    memories: &[Memory],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut records = Vec::new();
    for memory in memories {
        let brief = Memory {
            evidence: Vec::new(),
            created_at: None,
            touched_at: None,
            notes: None,
            ..memory.clone()
        };
        records.push(brief.to_json());
    }
    records.serialize(serializer)
}
