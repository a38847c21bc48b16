//! Comparing one candidate with the stored memories, by their words and by their embeddings.

use super::candidate::Candidate;
use crate::memory::stance::Stance;
use crate::memory::{Memory, MemoryKind, MemoryStatus, MemoryStore};
use crate::query::extensions::SemanticSearch;

/// Two claims whose embeddings have this cosine similarity are on the same subject.
const MIN_RELATED_SIMILARITY: f32 = 0.55;
/// Two claims that are this similar may contradict each other.
const MIN_RIVAL_SIMILARITY: f32 = 0.7;
/// Two claims that are this similar may say the same.
const MIN_REWORDING_SIMILARITY: f32 = 0.8;

/// A candidate beside all the memories that have not been superseded.
pub(super) struct Comparison<'a> {
    pub(super) candidate: &'a Candidate,
    stance: Stance,
    known: Vec<KnownMemory<'a>>,
    /// Cosine similarities to the candidate, each with an index into `known`, highest first. It is
    /// empty without semantic search.
    by_similarity: Vec<(f32, usize)>,
}

struct KnownMemory<'a> {
    memory: &'a Memory,
    stance: Stance,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        candidate: &'a Candidate,
        stance: Stance,
        store: &'a MemoryStore,
        semantic: Option<&dyn SemanticSearch>,
    ) -> Self {
        let mut memories: Vec<&Memory> = store.entries.iter().map(|entry| &entry.memory).collect();
        memories.retain(|memory| memory.status != MemoryStatus::Superseded);

        let mut by_similarity = Vec::new();
        if let Some(semantic) = semantic {
            let results = semantic.compare_memories(&candidate.memory.claim, &memories);
            for (index, result) in (0..memories.len()).zip(results) {
                if let Some(result) = result {
                    by_similarity.push((result.cosine, index));
                }
            }
            by_similarity.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        }
        let known = memories
            .into_iter()
            .map(|memory| KnownMemory { memory, stance: Stance::of(&memory.claim) })
            .collect();
        Self { candidate, stance, known, by_similarity }
    }

    /// Returns the memories that the candidate contradicts or makes obsolete.
    pub(super) fn rivals(&self) -> Vec<&'a Memory> {
        self.known.iter().filter(|known| self.is_rival(known)).map(|known| known.memory).collect()
    }

    /// Finds a memory on the same subject that is against something while the candidate is for
    /// something, or the other way round.
    pub(super) fn suspected_rival(&self) -> Option<&'a Memory> {
        let suspect = self.nearest(MIN_RIVAL_SIMILARITY).find(|known| {
            !known.memory.kind.is_narrative() && self.stance.has_opposite_polarity(&known.stance)
        });
        Some(suspect?.memory)
    }

    /// Finds a memory that says all that the candidate does, in the same words.
    pub(super) fn repeated_memory(&self) -> Option<&'a Memory> {
        Some(self.known.iter().find(|known| self.stance.repeats(&known.stance))?.memory)
    }

    /// Finds a memory that says the same as the candidate in other words.
    pub(super) fn reworded_memory(&self) -> Option<&'a Memory> {
        let mut nearest = self.nearest(MIN_REWORDING_SIMILARITY);
        Some(nearest.find(|known| self.stance.may_reword(&known.stance))?.memory)
    }

    /// Returns the memories on the candidate's subject, closest first.
    pub(super) fn on_same_subject(&self) -> Vec<&'a Memory> {
        self.nearest(MIN_RELATED_SIMILARITY).map(|known| known.memory).collect()
    }

    fn is_rival(&self, known: &KnownMemory<'_>) -> bool {
        let new = &self.candidate.memory;
        let old = known.memory;
        let kind = new.kind.unwrap_or_default();
        // There is only one current focus, so a new one replaces any that was extracted before.
        if kind == MemoryKind::Focus && old.kind == MemoryKind::Focus {
            return old.is_extracted();
        }
        if kind.is_narrative() || old.kind.is_narrative() {
            return false;
        }
        // The claims that a model draws from one turn were all meant to hold together.
        let is_from_same_turn =
            old.evidence.iter().any(|item| item.source.as_deref() == Some(self.candidate.source()));
        if self.candidate.is_judged && is_from_same_turn {
            return false;
        }
        let is_named_by_model = self.candidate.replaces.as_ref() == Some(&old.id);
        let has_other_object = new.subject.is_some()
            && old.subject == new.subject
            && old.predicate == new.predicate
            && old.object != new.object;
        (is_named_by_model || self.stance.contradicts(&known.stance) || has_other_object)
            && !self.stance.repeats(&known.stance)
    }

    fn nearest(&self, min_similarity: f32) -> impl Iterator<Item = &KnownMemory<'a>> {
        self.by_similarity
            .iter()
            .take_while(move |&&(similarity, _)| similarity >= min_similarity)
            .map(|&(_, index)| &self.known[index])
    }
}
