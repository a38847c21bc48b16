//! Finding candidates without a model, in turns, highlights and commits, and attaching them to
//! files.

use std::path::Path;

use super::candidate::{Candidate, Withdrawn};
use super::cues;
use super::patterns::{self, Withdrawal};
use super::state::State;
use super::user_turns::{self, UserTurn};
use crate::base::error::Result;
use crate::base::text::pattern;
use crate::git::{Git, PastCommit};
use crate::index::{Checkout, Index, IndexScope};
use crate::memory::{MemoryKind, MemoryStatus, NewMemory};
use crate::sessions::TurnKind;
use crate::sessions::browse::OpenSession;
use crate::sessions::highlights::operations::ProjectHighlights;
use crate::sessions::highlights::{Highlight, HighlightFilter};
use crate::sessions::operations::{Sessions, as_anchors};

/// The confidence of a statement in an ordinary prompt.
const PROMPT_CONFIDENCE: f64 = 0.75;
/// The confidence of what the user said in answer to a tool call, as when refusing it.
const CORRECTION_CONFIDENCE: f64 = 0.85;
/// The user chose a highlighted passage, so it counts most.
const HIGHLIGHT_CONFIDENCE: f64 = 0.9;

/// The project's files and highlights, which candidates are made from and attached to.
pub(super) struct Sources<'a> {
    checkout: &'a Checkout,
    highlights: Vec<Highlight>,
    index: Index,
}

impl<'a> Sources<'a> {
    /// Indexes the project, and loads the highlights of all its sessions or of `only_session`.
    pub(super) fn open(checkout: &'a Checkout, only_session: Option<String>) -> Result<Self> {
        let filter = HighlightFilter { session: only_session, ..HighlightFilter::default() };
        let highlights = ProjectHighlights::of(checkout).list(filter, false)?.highlights;
        Ok(Self { checkout, highlights, index: checkout.index_quietly(IndexScope::Files) })
    }

    pub(super) fn highlights(&self) -> &[Highlight] {
        &self.highlights
    }

    /// Returns what the user laid down or took back in `session`, from `first_turn` on. Where an
    /// agent has judged a turn, its verdict stands.
    pub(super) fn session_candidates(
        &self,
        session: &mut OpenSession,
        first_turn: u32,
        state: &State,
    ) -> Result<Vec<Candidate>> {
        let turns = user_turns::read(session, first_turn)?;
        let mut candidates = Vec::new();
        for (position, said) in turns.iter().enumerate().filter(|(_, said)| !state.is_judged(said))
        {
            let previous = position.checked_sub(1).map(|earlier| &turns[earlier]);
            candidates.extend(withdrawal(said, previous));
            let is_correction = said.turn.kind == TurnKind::Tool;
            let confidence = if is_correction { CORRECTION_CONFIDENCE } else { PROMPT_CONFIDENCE };
            for statement in patterns::lasting_statements(said.words()) {
                let memory = NewMemory {
                    kind: Some(statement.kind),
                    status: (!statement.is_unmistakable).then_some(MemoryStatus::Proposed),
                    confidence: statement.is_unmistakable.then_some(confidence),
                    ..NewMemory::new(statement.claim)
                };
                candidates.push(Candidate::from_user(memory, statement.quote, said));
            }
        }
        self.attach_to_files(&mut candidates, session);
        Ok(candidates)
    }

    /// Returns a candidate for each highlight that states something, unlike a question or a to-do.
    pub(super) fn highlight_candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for highlight in &self.highlights {
            if highlight.passage.is_lost || highlight.memory_kind() == MemoryKind::Focus {
                continue;
            }
            let mut memory = highlight.to_memory();
            let quote = memory.text.take().unwrap_or_default();
            let source = memory.source.take().unwrap_or_default();
            memory.confidence = Some(HIGHLIGHT_CONFIDENCE);
            memory.files = self.files_named_in(&quote);
            let said_at = Some(highlight.created_at.clone());
            candidates.push(Candidate::new(memory, &quote, source, said_at));
        }
        candidates
    }

    /// Returns the decision that `commit` states, if any. Anyone may have written a commit, so
    /// the decision is only proposed.
    pub(super) fn commit_candidate(&self, git: &Git, commit: &PastCommit) -> Option<Candidate> {
        let statement = patterns::commit_decision(&commit.subject, &commit.body)?;
        let memory = NewMemory {
            kind: Some(statement.kind),
            status: Some(MemoryStatus::Proposed),
            files: as_anchors(&self.index, git.changed_by(&commit.id)),
            ..NewMemory::new(statement.claim)
        };
        let source = format!("commit:{}", commit.id);
        Some(Candidate::new(memory, statement.quote, source, Some(commit.date.clone())))
    }

    /// Attaches each candidate to the files that it names. If it names none but is about the code in
    /// hand, it is attached to the files that were edited around its turn.
    pub(super) fn attach_to_files(&self, candidates: &mut [Candidate], session: &mut OpenSession) {
        for candidate in candidates.iter_mut().filter(|candidate| candidate.withdraws.is_none()) {
            let text = format!("{} {}", candidate.memory.claim, candidate.quote());
            let mut files = self.files_named_in(&text);
            let text = text.to_lowercase();
            if files.is_empty() && !cues::names_the_whole_project(&text) {
                let sessions = Sessions::of(self.checkout);
                files = sessions.files_edited_around(&self.index, session, candidate.turn);
                // A rule without an anchor reaches every session, so that is the safer mistake.
                if candidate.memory.kind == Some(MemoryKind::Rule) && !cues::points_at_code(&text) {
                    files.retain(|file| mentions_stem_of(&text, file));
                }
            }
            candidate.memory.files = files;
        }
    }

    fn files_named_in(&self, text: &str) -> Vec<String> {
        // Matches a word with an extension, such as `total.ts` or `./src/cart/total.ts`.
        let file_names = pattern!(r"[\w./-]*\w\.\w+").find_iter(text);
        as_anchors(&self.index, file_names.map(|name| self.complete_path(name.as_str())).collect())
    }

    /// Returns the only path in the project that ends with `name`, or else `name` itself.
    fn complete_path(&self, name: &str) -> String {
        let name = name.trim_start_matches("./").trim_end_matches('.');
        let ending = format!("/{name}");
        let mut matches =
            self.index.paths().filter(|path| *path == name || path.ends_with(&ending));
        match (matches.next(), matches.next()) {
            (Some(only), None) => only.to_string(),
            _ => name.to_owned(),
        }
    }
}

/// Returns what `said` takes back, if anything. `previous` is the user's turn before it.
fn withdrawal(said: &UserTurn, previous: Option<&UserTurn>) -> Option<Candidate> {
    let Withdrawal { quote, subject } = patterns::withdrawal(said.words())?;
    let withdraws = match subject {
        Some(subject) => Withdrawn::About(subject),
        None => Withdrawn::SaidAt(previous?.source.clone()),
    };
    let memory = NewMemory::new(format!("Withdrawn: {quote}"));
    Some(Candidate { withdraws: Some(withdraws), ..Candidate::from_user(memory, quote, said) })
}

/// Tells whether `text`, which is in lower case, has the name of `file` without its extension.
fn mentions_stem_of(text: &str, file: &str) -> bool {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| word == stem || word.strip_suffix('s') == Some(&stem))
}
