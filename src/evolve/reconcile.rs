//! Deciding whether a candidate repeats, replaces or contradicts a stored memory, and storing it.
//!
//! A *rival* is a stored memory that the candidate contradicts. A candidate may replace rivals that
//! `evolve` extracted itself, but never one that a person wrote or confirmed.

use foldhash::HashSet;

use super::candidate::{Candidate, Withdrawn};
use super::comparison::Comparison;
use super::options::EvolveOptions;
use super::report::{Action, Change};
use crate::base::error::Result;
use crate::fulltext::Analyzer;
use crate::index::Checkout;
use crate::memory::stance::Stance;
use crate::memory::{
    Evidence, Memories, Memory, MemoryKind, MemoryStatus, MemoryStore, NewMemory, Place,
    Reinforcement, find, lifecycle, loading, tombstones,
};
use crate::query::extensions::SemanticSearch;

const MAX_RELATED: usize = 3;

/// Stores candidates one by one, and keeps its view of the stored memories up to date.
pub(super) struct Reconciler<'a> {
    checkout: &'a Checkout,
    options: &'a EvolveOptions,
    semantic: Option<&'a dyn SemanticSearch>,
    store: MemoryStore,
    /// The digests of the stances that a dry run would have stored so far.
    previewed: HashSet<String>,
    /// The ids of the memories that a model's claims have made in this run.
    judged: HashSet<String>,
}

/// What to do with a candidate. Stored memories are named by their ids.
enum Plan {
    /// Count it as a confirmation of a stored memory.
    Reinforce { id: String },
    /// Store it as a new memory.
    Add { related: Vec<String> },
    /// Store it as the successor of its rivals.
    Supersede { first_rival: String, other_rivals: Vec<String>, related: Vec<String> },
    /// Store it as a proposal, for the user to choose between it and its rivals.
    Dispute { rivals: Vec<String>, related: Vec<String> },
    /// Take a stored memory out of force.
    Retract { id: String },
}

impl<'a> Reconciler<'a> {
    pub(super) fn new(
        checkout: &'a Checkout,
        semantic: Option<&'a dyn SemanticSearch>,
        options: &'a EvolveOptions,
    ) -> Self {
        let store = loading::load_with_decisions(checkout);
        Self {
            checkout,
            options,
            semantic,
            store,
            previewed: HashSet::default(),
            judged: HashSet::default(),
        }
    }

    /// Reconciles `candidates` in the order they were said, so that the later of two rivals wins.
    pub(super) fn reconcile_all(&mut self, mut candidates: Vec<Candidate>) -> Result<Vec<Change>> {
        let _stage = tracing::debug_span!("reconcile").entered();
        candidates.sort_by_cached_key(|candidate| (candidate.said_at_seconds(), candidate.turn));
        candidates
            .into_iter()
            .filter_map(|candidate| self.reconcile(candidate).transpose())
            .collect()
    }

    /// Deletes what the patterns have only proposed from the turns that a model has now judged.
    pub(super) fn discard_guesses(&mut self, is_judged: impl Fn(&str) -> bool) -> Result<()> {
        let is_guess = |memory: &&Memory| {
            memory.status == MemoryStatus::Proposed
                && memory.is_extracted()
                && memory.place == self.options.place
                && memory.conflicts.is_empty()
                && !self.judged.contains(&memory.id)
                && !memory.evidence.is_empty()
                && memory.evidence.iter().all(|item| item.source.as_deref().is_some_and(&is_judged))
        };
        let guesses: Vec<&Memory> =
            self.store.entries.iter().map(|entry| &entry.memory).filter(is_guess).collect();
        if guesses.is_empty() || self.options.dry_run {
            return Ok(());
        }
        for guess in guesses {
            Memories::of(self.checkout).discard(&guess.id)?;
        }
        self.store = loading::reload_with_decisions(self.checkout);
        Ok(())
    }

    /// Stores `candidate` in the way that fits. Returns `None` if it is known already, was
    /// forgotten or is out of date.
    fn reconcile(&mut self, candidate: Candidate) -> Result<Option<Change>> {
        if candidate.is_judged && !candidate.needs_review() {
            self.discard_guesses(|source| source == candidate.source())?;
        }
        let stance = Stance::of(&candidate.memory.claim);
        if self.is_already_cited(&candidate) || self.is_forgotten(&candidate, &stance) {
            return Ok(None);
        }
        let digest = stance.digest();
        let comparison = Comparison::new(&candidate, stance, &self.store, self.semantic);
        let plan = match &candidate.withdraws {
            Some(withdrawn) => self.plan_withdrawal(&candidate, withdrawn),
            None => self.plan(&comparison),
        };
        let Some(plan) = plan else { return Ok(None) };
        let mut change = describe(&candidate, &plan);
        if !self.options.dry_run {
            let stored = self.carry_out(plan, candidate.memory)?;
            if matches!(change.action, Action::Withdrawn) {
                change.claim = stored.claim;
            }
            if candidate.is_judged {
                self.judged.insert(stored.id.clone());
            }
            change.id = Some(stored.id);
            self.store = loading::reload_with_decisions(self.checkout);
        } else if !matches!(plan, Plan::Reinforce { .. }) && !self.previewed.insert(digest) {
            // A real run would find the memory that it has just stored.
            if candidate.needs_review() {
                return Ok(None);
            }
            change = Change { action: Action::Reinforced, replaces: None, ..change };
        }
        Ok(Some(change))
    }

    /// Tells whether a stored memory has the candidate's quote as evidence. One passage may
    /// support both a story and a rule, so narrative memories count only against each other. A model
    /// may also rest several claims on one passage.
    fn is_already_cited(&self, candidate: &Candidate) -> bool {
        let quote = candidate.quote();
        let is_same_passage = |evidence: &Evidence| {
            let overlaps = |text: &str| text.contains(quote) || quote.contains(text);
            evidence.source == candidate.memory.source
                && evidence.text.as_deref().is_some_and(overlaps)
        };
        let is_narrative = candidate.memory.kind.is_some_and(MemoryKind::is_narrative);
        self.store.entries.iter().any(|entry| {
            let is_other_claim = candidate.is_judged
                && self.judged.contains(&entry.memory.id)
                && entry.memory.claim != candidate.memory.claim;
            !is_other_claim
                && entry.memory.kind.is_narrative() == is_narrative
                && entry.memory.evidence.iter().any(is_same_passage)
        })
    }

    fn is_forgotten(&self, candidate: &Candidate, stance: &Stance) -> bool {
        let locations = loading::locations(self.checkout);
        tombstones::is_forgotten(&locations, stance, candidate.source(), candidate.quote())
    }

    /// Chooses what to do with the candidate. Returns `None` to drop it.
    fn plan(&self, comparison: &Comparison<'_>) -> Option<Plan> {
        let candidate = comparison.candidate;
        let rivals = comparison.rivals();
        if rivals.iter().any(|rival| was_extracted_later(rival, candidate)) {
            return None;
        }

        let mut repeated = comparison.repeated_memory();
        if repeated.is_none() && rivals.is_empty() {
            repeated = comparison.reworded_memory();
        }
        if let Some(memory) = repeated {
            // A transcript's words go into no file outside the place that was asked for.
            let was_withdrawn_since =
                memory.status == MemoryStatus::Dormant && was_extracted_later(memory, candidate);
            let may_confirm = memory.place == self.options.place
                && !candidate.needs_review()
                && !was_withdrawn_since;
            return may_confirm.then(|| Plan::Reinforce { id: memory.id.clone() });
        }

        let Some((first_rival, other_rivals)) = rivals.split_first() else {
            // Embeddings tell a claim's subject but not its side, so the user decides on a
            // rival that only they suggest.
            return Some(match comparison.suspected_rival() {
                Some(suspect) => self.dispute(comparison, &[suspect]),
                None => Plan::Add { related: self.related_ids(comparison, &[]) },
            });
        };
        if !rivals.iter().all(|rival| self.may_replace(rival, candidate)) {
            return Some(self.dispute(comparison, &rivals));
        }
        Some(Plan::Supersede {
            first_rival: first_rival.id.clone(),
            other_rivals: other_rivals.iter().map(|rival| rival.id.clone()).collect(),
            related: self.related_ids(comparison, &rivals),
        })
    }

    /// Chooses what to do about a rule that the user has taken back. If it is unclear which is
    /// meant, or a person wrote it, the user is asked.
    fn plan_withdrawal(&self, candidate: &Candidate, withdrawn: &Withdrawn) -> Option<Plan> {
        let mut analyzer = Analyzer::default();
        let mut is_meant = |memory: &Memory| match withdrawn {
            Withdrawn::SaidAt(source) => {
                memory.evidence.first().is_some_and(|item| item.source.as_ref() == Some(source))
            }
            Withdrawn::About(subject) => {
                let (wanted, present) =
                    (analyzer.keyword_terms(subject, usize::MAX), analyzer.term_set(&memory.claim));
                !wanted.is_empty() && wanted.iter().all(|term| present.contains(term))
            }
        };
        let is_earlier =
            |memory: &Memory| memory.last_evidence_seconds() <= candidate.said_at_seconds();
        let meant: Vec<&Memory> = (self.store.entries.iter().map(|entry| &entry.memory))
            .filter(|memory| {
                memory.is_in_force() && !memory.kind.is_narrative() && memory.conflicts.is_empty()
            })
            .filter(|memory| is_earlier(memory) && is_meant(memory))
            .collect();
        match meant[..] {
            [] => None,
            [only] if self.may_replace(only, candidate) => {
                Some(Plan::Retract { id: only.id.clone() })
            }
            _ => Some(Plan::Dispute { rivals: self.linkable_ids(&meant), related: Vec::new() }),
        }
    }

    /// Tells whether `candidate` may supersede `rival`. What a person wrote always stands, and what
    /// the user said stands against what an agent or a commit said.
    fn may_replace(&self, rival: &Memory, candidate: &Candidate) -> bool {
        rival.is_extracted()
            && rival.place == self.options.place
            && (!candidate.needs_review() || rival.status == MemoryStatus::Proposed)
    }

    fn dispute(&self, comparison: &Comparison<'_>, rivals: &[&Memory]) -> Plan {
        Plan::Dispute {
            rivals: self.linkable_ids(rivals),
            related: self.related_ids(comparison, rivals),
        }
    }

    /// Returns the ids of the few memories that are closest to the candidate, except its `rivals`.
    fn related_ids(&self, comparison: &Comparison<'_>, rivals: &[&Memory]) -> Vec<String> {
        let by_words = find::similar(&self.store.entries, &comparison.candidate.memory.claim);
        let mut related: Vec<&Memory> = by_words.into_iter().map(|entry| &entry.memory).collect();
        related.extend(comparison.on_same_subject());
        let mut seen = HashSet::default();
        related.retain(|&memory| seen.insert(&memory.id));
        related.truncate(MAX_RELATED);
        related.retain(|memory| rivals.iter().all(|rival| rival.id != memory.id));
        self.linkable_ids(&related)
    }

    /// Returns the ids of `memories`, except that a team's memory never links to a private one.
    fn linkable_ids(&self, memories: &[&Memory]) -> Vec<String> {
        let is_for_team = self.options.place == Place::Team;
        memories
            .iter()
            .filter(|memory| !is_for_team || matches!(memory.place, Place::Team | Place::Decisions))
            .map(|memory| memory.id.clone())
            .collect()
    }

    /// Writes the files, and returns the memory that was added or confirmed.
    fn carry_out(&self, plan: Plan, new: NewMemory) -> Result<Memory> {
        let memories = Memories::of(self.checkout);
        let new = NewMemory { place: Some(self.options.place), ..new };
        match plan {
            Plan::Reinforce { id } => {
                let NewMemory { text, source, said_at, .. } = new;
                memories.reinforce(&id, &Reinforcement { text, source, said_at, files: Vec::new() })
            }
            Plan::Retract { id } => {
                let NewMemory { text, source, said_at, .. } = new;
                memories.retract(&id, &Reinforcement { text, source, said_at, files: Vec::new() })
            }
            Plan::Add { related } => Ok(memories.remember(&NewMemory { related, ..new })?.memory),
            Plan::Dispute { rivals, related } => {
                let status = new.status.or(Some(MemoryStatus::Proposed));
                let proposal = NewMemory { status, related, conflicts: rivals, ..new };
                Ok(memories.remember(&proposal)?.memory)
            }
            Plan::Supersede { first_rival, other_rivals, related } => {
                let successor = memories.supersede(&first_rival, &NewMemory { related, ..new })?;
                for id in other_rivals {
                    lifecycle::mark_superseded(
                        &self.store,
                        self.store.find_by_id(&id)?,
                        &successor.id,
                    )?;
                }
                Ok(successor)
            }
        }
    }
}

/// Tells whether `rival` was extracted from words that were said after the candidate's.
fn was_extracted_later(rival: &Memory, candidate: &Candidate) -> bool {
    let said_at = candidate.said_at_seconds();
    rival.is_extracted() && said_at.is_some() && rival.last_evidence_seconds() > said_at
}

/// Makes the report's entry for `plan`, as yet without an id.
fn describe(candidate: &Candidate, plan: &Plan) -> Change {
    let (action, replaces) = match plan {
        Plan::Reinforce { .. } => (Action::Reinforced, None),
        Plan::Add { .. } => (Action::Added, None),
        Plan::Supersede { first_rival, .. } => (Action::Superseded, Some(first_rival.clone())),
        Plan::Dispute { .. } => (Action::Disputed, None),
        Plan::Retract { .. } => (Action::Withdrawn, None),
    };
    Change {
        action,
        is_proposed: candidate.needs_review() || matches!(plan, Plan::Dispute { .. }),
        id: None,
        kind: candidate.memory.kind.unwrap_or_default(),
        claim: candidate.memory.claim.clone(),
        quote: candidate.quote().to_owned(),
        source: candidate.source().to_owned(),
        replaces,
    }
}
