//! What a run of `evolve` did, as JSON and as text.

use std::fmt;

use serde::Serialize;

use crate::base::text::json::is_default;
use crate::base::text::prose::{count, shorten};
use crate::memory::MemoryKind;

const MAX_CLAIM_CHARS: usize = 300;
const MAX_QUOTE_CHARS: usize = 120;

/// The report of one run. `Display` gives the text that the command line prints.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EvolveReport {
    pub(super) changes: Vec<Change>,
    pub(super) sessions_read: usize,
    pub(super) commits_read: usize,
    /// How many sessions the limit, the byte budget or a failure left for the next run.
    pub(super) sessions_left: usize,
    pub(super) model: Option<String>,
    /// How many bytes were sent to the model, or would have been in a dry run.
    pub(super) bytes_sent: usize,
    /// How many of the model's claims were dropped because their quotes were not found.
    pub(super) unsupported: usize,
    /// How many unreviewed memories lost confidence with age.
    pub(super) faded: usize,
    /// In a run for the team, how many unreviewed memories earlier runs left in the vault.
    pub(super) kept_personal: usize,
    pub(super) dry_run: bool,
    /// A message for each call to the model that failed.
    pub(crate) failures: Vec<String>,
}

/// One change to the stored memories.
#[derive(Serialize)]
pub(super) struct Change {
    pub(super) action: Action,
    /// The id of the memory that was written. It is `None` in a dry run.
    pub(super) id: Option<String>,
    pub(super) kind: MemoryKind,
    pub(super) claim: String,
    pub(super) quote: String,
    pub(super) source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) replaces: Option<String>,
    /// Whether the memory waits for review before it takes effect.
    #[serde(rename = "proposed", skip_serializing_if = "is_default")]
    pub(super) is_proposed: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Added,
    Reinforced,
    Superseded,
    /// The claim was added only as a proposal, since it contradicts what a person wrote.
    Disputed,
    /// The user took the memory back, so it is dormant now.
    Withdrawn,
}

impl fmt::Display for EvolveReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in &self.changes {
            write!(f, "{change}")?;
        }
        let sessions = count(self.sessions_read, "session");
        let commits = count(self.commits_read, "commit");
        let changes = count(self.changes.len(), "change");
        let caveat = if self.dry_run { ", of which none is stored" } else { "" };
        writeln!(f, "Read {sessions} and {commits}: {changes}{caveat}.")?;

        if let Some(model) = &self.model {
            let verb = if self.dry_run { "Would send" } else { "Sent" };
            writeln!(f, "{verb} {} bytes to {model}.", self.bytes_sent)?;
        }
        if self.unsupported > 0 {
            writeln!(f, "Dropped {} that no quote supports.", count(self.unsupported, "claim"))?;
        }
        if self.sessions_left > 0 {
            writeln!(f, "{} left for the next run.", count(self.sessions_left, "session"))?;
        }
        if self.kept_personal > 0 {
            let finds = count(self.kept_personal, "earlier find");
            writeln!(f, "{finds} in your vault; `lodemap memory promote` moves one to the team.")?;
        }
        if self.faded > 0 {
            writeln!(f, "{} faded from disuse.", count(self.faded, "memory"))?;
        }
        if !self.changes.is_empty() && !self.dry_run {
            writeln!(f, "`lodemap memory review` accepts, edits, rejects or promotes them.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(id) = &self.id {
            write!(f, "{id}  ")?;
        }
        writeln!(f, "{}", shorten(&self.claim, MAX_CLAIM_CHARS))?;
        let action = match self.action {
            Action::Added if self.is_proposed => "proposed",
            Action::Added => "new",
            Action::Withdrawn => "withdrawn",
            Action::Reinforced => "repeated",
            Action::Superseded => "replaces an older one",
            Action::Disputed => "contradicts a stored one, so only proposed",
        };
        let quote = shorten(&self.quote, MAX_QUOTE_CHARS);
        writeln!(f, "   {} · {action} · \"{quote}\" ({})", self.kind.as_str(), self.source)
    }
}
