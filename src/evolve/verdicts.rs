//! Taking an agent's verdicts on the turns of the backlog.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::backlog::MIN_QUOTE_BYTES;
use super::candidate::Candidate;
use super::options::EvolveOptions;
use super::project_sessions::ProjectSessions;
use super::reconcile::Reconciler;
use super::report::Change;
use super::sources::Sources;
use super::state::StateFolder;
use super::user_turns::{self, UserTurn, parse_source};
use crate::base::error::{Error, Result};
use crate::base::text::prose::{count, one_line, shorten};
use crate::index::Checkout;
use crate::memory::{MemoryKind, NewMemory, Place, loading, prompts, tombstones};
use crate::query::extensions::SemanticSearch;

const MAX_VERDICTS: usize = 1000;
const MAX_SOURCE_CHARS: usize = 120;
const CONFIDENCE: f64 = 0.75;

// A doc comment here would be sent to every agent that lists the tools.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
#[serde(deny_unknown_fields)]
pub(crate) struct Verdict {
    source: String,
    #[serde(default, deserialize_with = "text_or_null")]
    claim: String,
    #[serde(default, deserialize_with = "text_or_null")]
    quote: String,
    #[serde(default, deserialize_with = "text_or_null")]
    kind: String,
    #[serde(default, deserialize_with = "text_or_null")]
    replaces: String,
}

fn text_or_null<'de, D: serde::Deserializer<'de>>(
    value: D,
) -> std::result::Result<String, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_default())
}

/// What came of some verdicts. `Display` gives the text that the command line prints.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Judged {
    changes: Vec<Change>,
    /// How many turns will not be offered again.
    turns_judged: usize,
    /// The verdicts that were not taken. Their turns stay in the backlog.
    pub(crate) refused: Vec<Refused>,
}

#[derive(Serialize)]
pub(crate) struct Refused {
    source: String,
    reason: String,
}

/// Stores the claims among `verdicts` as personal memories, and takes the turns off the backlog.
pub(crate) fn judge(
    checkout: &Checkout,
    verdicts: &[Verdict],
    semantic: Option<&dyn SemanticSearch>,
) -> Result<Judged> {
    let _stage = tracing::debug_span!("judge").entered();
    if verdicts.len() > MAX_VERDICTS {
        return Err(Error::invalid_input("there are over 1,000 verdicts")
            .with_hint("hand them back in parts"));
    }
    let state_folder = StateFolder::of(checkout)?;
    let _lock = state_folder.lock(false)?;
    let mut state = state_folder.load()?;
    let project = ProjectSessions::open(checkout)?;
    let rows = project.oldest_first(None)?;
    let sources = Sources::open(checkout, None)?;
    let locations = loading::locations(checkout);

    let mut by_session: BTreeMap<&str, Vec<&Verdict>> = BTreeMap::new();
    for verdict in verdicts {
        let session_id = parse_source(&verdict.source).map_or("", |(id, _)| id);
        by_session.entry(session_id).or_default().push(verdict);
    }
    let mut judged = Judged::default();
    let mut candidates = Vec::new();
    let mut settled: HashSet<String> = HashSet::default();
    for (session_id, verdicts) in by_session {
        let Some(row) = rows.iter().find(|row| row.head.id == session_id) else {
            judged.refused.extend(
                verdicts
                    .iter()
                    .map(|verdict| verdict.refused("it names no session of this project")),
            );
            continue;
        };
        let mut session = project.catalog.open_row(row)?;
        let turns = user_turns::read(&mut session, 0)?;
        let mut claims: Vec<Candidate> = Vec::new();
        for verdict in &verdicts {
            match verdict.check(&turns) {
                Err(reason) => judged.refused.push(verdict.refused(&reason)),
                Ok(Some(claim)) if !tombstones::is_turn_forgotten(&locations, claim.source()) => {
                    claims.push(claim)
                }
                Ok(_) => {}
            }
        }
        for said in &turns {
            let is_named = |source: &str| source.trim() == said.source;
            if verdicts.iter().any(|verdict| is_named(&verdict.source))
                && !judged.refused.iter().any(|refused| is_named(&refused.source))
            {
                state.mark_judged(said);
                settled.insert(said.source.clone());
            }
        }
        sources.attach_to_files(&mut claims, &mut session);
        candidates.append(&mut claims);
    }

    let options = EvolveOptions { place: Place::Personal, ..EvolveOptions::DEFAULT };
    let mut reconciler = Reconciler::new(checkout, semantic, &options);
    reconciler.discard_guesses(|source| settled.contains(source))?;
    judged.changes = reconciler.reconcile_all(candidates)?;
    judged.turns_judged = settled.len();
    state_folder.save(&state)?;
    prompts::refresh_blocks(checkout, false);
    Ok(judged)
}

impl Verdict {
    /// Returns the verdict's claim, or `None` for a dismissal. The error says why it is refused.
    fn check(&self, turns: &[UserTurn]) -> std::result::Result<Option<Candidate>, String> {
        let said = turns.iter().find(|said| said.source == self.source.trim());
        let said = said.ok_or("it names no turn of the user's")?;
        if self.claim.trim().is_empty() {
            return Ok(None);
        }
        let (words, quote) = (one_line(said.words()), one_line(&self.quote));
        if quote.len() < MIN_QUOTE_BYTES.min(words.len()) {
            return Err("the claim needs a quote of a few words from the turn".to_owned());
        }
        if !words.contains(&quote) {
            return Err(
                "the quote is not in the turn; copy it exactly, typing errors too".to_owned()
            );
        }
        let kind = match self.kind.as_str() {
            "" => MemoryKind::Rule,
            name => MemoryKind::named(name)
                .ok_or_else(|| format!("the kind is none of {}", MemoryKind::WORDS.join(", ")))?,
        };
        let memory = NewMemory {
            kind: Some(kind),
            confidence: Some(CONFIDENCE),
            ..NewMemory::new(one_line(&self.claim))
        };
        memory.check().map_err(|error| error.message().to_owned())?;
        let replaces = Some(self.replaces.trim().to_owned()).filter(|id| !id.is_empty());
        Ok(Some(Candidate {
            replaces,
            is_judged: true,
            ..Candidate::from_user(memory, &quote, said)
        }))
    }

    fn refused(&self, reason: &str) -> Refused {
        Refused { source: shorten(&self.source, MAX_SOURCE_CHARS), reason: reason.to_owned() }
    }
}

impl fmt::Display for Judged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            write!(f, "{change}")?;
        }
        for Refused { source, reason } in &self.refused {
            writeln!(f, "Refused {source}: {reason}.")?;
        }
        let (turns, changes) =
            (count(self.turns_judged, "turn"), count(self.changes.len(), "change"));
        writeln!(f, "Judged {turns}: {changes} to your personal memories.")
    }
}
