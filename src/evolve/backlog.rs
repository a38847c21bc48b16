//! The backlog: the user's turns that may hold something lasting, and that nobody has judged.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::project_sessions::ProjectSessions;
use super::state::StateFolder;
use super::user_turns::{self, UserTurn};
use crate::base::error::Result;
use crate::base::text::prose::{count, one_line, shorten};
use crate::fulltext::{Analyzer, Term};
use crate::index::Checkout;
use crate::memory::lasting::{Evidence, Features};
use crate::memory::{MemoryStore, display, loading, tombstones};
use crate::sessions::{Turn, TurnKind, excerpt};

/// This many turns are shown as text unless the caller asks for more.
pub(crate) const DEFAULT_SHOWN: usize = 40;
const MAX_TURN_BYTES: usize = 1500;
const MAX_CONTEXT_CHARS: usize = 160;
const MAX_KNOWN_MEMORIES: usize = 30;
const MAX_KNOWN_CLAIM_CHARS: usize = 160;
/// A shorter sentence, such as "run the tests", is repeated because it is a routine request.
const MIN_REPEATED_TERMS: usize = 3;
/// Only this many sentences of a turn are compared with those of other sessions.
const MAX_COMPARED_SENTENCES: usize = 8;
/// A shorter quote would be found in any turn.
pub(super) const MIN_QUOTE_BYTES: usize = 12;

#[derive(Default)]
pub(crate) struct BacklogOptions {
    /// Lists only the session with this id.
    pub(crate) session: Option<String>,
    /// Lists every turn, with the evidence for its score.
    pub(crate) explain: bool,
}

pub(crate) struct Backlog {
    /// The best first.
    pub(crate) turns: Vec<OpenTurn>,
    sessions_read: usize,
    /// A line for each of the strongest memories, which a verdict may replace.
    known: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct OpenTurn {
    source: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<BTreeMap<String, f32>>,
    #[serde(skip)]
    context: Option<String>,
}

/// Reads all of the project's sessions, and stores nothing.
pub(crate) fn backlog(checkout: &Checkout, options: &BacklogOptions) -> Result<Backlog> {
    let _stage = tracing::debug_span!("backlog").entered();
    let project = ProjectSessions::open(checkout)?;
    let only_session = project.full_id(options.session.as_deref())?;
    let rows = project.oldest_first(only_session.as_deref())?;
    let sessions: Vec<Vec<UserTurn>> = (rows.par_iter())
        .map(|row| user_turns::read(&mut project.catalog.open_row(row)?, 0))
        .collect::<Result<_>>()?;

    let state = StateFolder::of(checkout)?.load()?;
    let store = loading::load(checkout);
    let locations = loading::locations(checkout);
    let quotes = quotes_stored_by_hand(&store);
    let is_open = |said: &UserTurn| {
        let words = one_line(said.words());
        !state.is_judged(said)
            && !quotes.iter().any(|quote| words.contains(quote))
            && !tombstones::is_turn_forgotten(&locations, &said.source)
    };
    let mut scored = score(&sessions);
    scored.retain(|(said, features)| (options.explain || features.is_candidate()) && is_open(said));
    // Of equal turns the latest comes first.
    scored.reverse();
    scored.sort_by(|(_, a), (_, b)| b.score().total_cmp(&a.score()));

    let strongest = display::strongest(store.entries.iter().map(|entry| &entry.memory));
    let known = strongest.iter().take(MAX_KNOWN_MEMORIES);
    Ok(Backlog {
        turns: scored
            .iter()
            .map(|(said, features)| open_turn(said, options.explain.then_some(features)))
            .collect(),
        sessions_read: rows.len(),
        known: known
            .map(|memory| {
                format!("{}  {}", memory.id, shorten(&memory.claim, MAX_KNOWN_CLAIM_CHARS))
            })
            .collect(),
    })
}

/// Returns the words that people and agents have quoted in memories. A turn that has such words
/// was judged as it was said.
fn quotes_stored_by_hand(store: &MemoryStore) -> Vec<String> {
    let evidence = store.entries.iter().flat_map(|entry| &entry.memory.evidence);
    let quotes =
        evidence.filter(|item| !item.is_extracted()).filter_map(|item| item.text.as_deref());
    quotes.filter(|quote| quote.len() >= MIN_QUOTE_BYTES).map(one_line).collect()
}

fn score(sessions: &[Vec<UserTurn>]) -> Vec<(&UserTurn, Features)> {
    let mut analyzer = Analyzer::default();
    let mut sessions_by_sentence: HashMap<Vec<Term>, HashSet<usize>> = HashMap::default();
    let mut turns = Vec::new();
    for (session, said_in_session) in sessions.iter().enumerate() {
        for said in said_in_session {
            let sentences = sentence_terms(said.words(), &mut analyzer);
            for terms in &sentences {
                sessions_by_sentence.entry(terms.clone()).or_default().insert(session);
            }
            turns.push((said, sentences));
        }
    }
    let features_of = |(said, sentences): (&UserTurn, &Vec<Vec<Term>>)| {
        let mut features = Features::of_words(said.words());
        features.set(Evidence::Refusal, said.is_refusal());
        features.set(Evidence::AfterRefusal, said.after_refusal);
        features.set(Evidence::AfterEdit, said.after_edit);
        let is_repeated = sentences.iter().any(|terms| sessions_by_sentence[terms].len() > 1);
        features.set(Evidence::Repeated, is_repeated);
        features
    };
    turns.par_iter().map(|(said, sentences)| (*said, features_of((said, sentences)))).collect()
}

/// Returns the sorted keywords of each of a turn's first sentences.
fn sentence_terms(text: &str, analyzer: &mut Analyzer) -> Vec<Vec<Term>> {
    let start = &text[..text.floor_char_boundary(MAX_TURN_BYTES)];
    let sentences = start.split(['\n', '!', '?']).flat_map(|line| line.split(". "));
    let terms = sentences.take(MAX_COMPARED_SENTENCES).map(|sentence| {
        let mut terms = analyzer.keyword_terms(sentence, usize::MAX);
        terms.sort_unstable();
        terms
    });
    terms.filter(|terms| terms.len() >= MIN_REPEATED_TERMS).collect()
}

fn open_turn(said: &UserTurn, features: Option<&Features>) -> OpenTurn {
    let describe = |turn: &Turn| match turn.kind {
        TurnKind::Tool => format!("after the call: {}", shorten(&turn.text, MAX_CONTEXT_CHARS)),
        _ => {
            let last_line = turn.text.trim_end().lines().last().unwrap_or_default();
            format!("after the agent said: {}", shorten(last_line, MAX_CONTEXT_CHARS))
        }
    };
    let context = if said.turn.kind == TurnKind::Tool {
        let call = said.turn.text.lines().next().unwrap_or_default();
        Some(format!("in answer to the call: {}", shorten(call, MAX_CONTEXT_CHARS)))
    } else {
        said.previous.as_ref().map(describe)
    };
    let evidence = features.map(|features| {
        Evidence::ALL.iter().map(|&sign| (format!("{sign:?}"), features[sign])).collect()
    });
    OpenTurn { source: said.source.clone(), text: said.words().to_owned(), evidence, context }
}

impl Backlog {
    /// Renders the first `limit` turns, with each line of the user's words set off by `> `.
    pub(crate) fn to_text(&self, limit: usize) -> String {
        if self.turns.is_empty() {
            return format!(
                "No turn of {} is waiting to be judged.\n",
                count(self.sessions_read, "session")
            );
        }
        let mut text = String::new();
        for turn in self.turns.iter().take(limit) {
            text += &turn.source;
            if let Some(context) = &turn.context {
                text += &format!("  ({context})");
            }
            for line in excerpt::shorten_markdown(&turn.text, MAX_TURN_BYTES).lines() {
                text += &format!("\n> {line}");
            }
            text += "\n\n";
        }
        if self.turns.len() > limit {
            text += &format!(
                "+{} more (judge these, and then ask again)\n\n",
                self.turns.len() - limit
            );
        }
        if !self.known.is_empty() {
            text += &format!(
                "The strongest memories that are stored already:\n{}\n",
                self.known.join("\n")
            );
        }
        text.trim_end().to_owned() + "\n"
    }
}
