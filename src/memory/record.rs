//! The `Memory` record and its parts, as the library returns them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::time;
use crate::context::format::sparse_json;

/// The kind of evidence that `evolve` logs.
pub(super) const EXTRACTED_EVIDENCE: &str = "extracted";
/// A memory whose confidence decays below this turns dormant.
pub(super) const MIN_ACTIVE_CONFIDENCE: f64 = 0.3;

/// Defines an enum whose variants each have one name, which files, JSON and arguments all use.
macro_rules! named_enum {
    ($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// The names of all the variants, in order.
            pub(crate) const WORDS: &'static [&'static str] = &[$($word),+];

            /// Returns the name that files and JSON use.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            /// Returns the variant with this name, in any letter case.
            pub fn named(word: &str) -> Option<Self> {
                let mut variants = Self::WORDS.iter().zip([$(Self::$variant),+]);
                let found = variants.find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
                found.map(|(_, variant)| variant)
            }
        }
    };
}

named_enum! {
    /// What sort of thing is remembered.
    MemoryKind {
        /// What to do, or not to.
        #[default]
        Rule = "rule",
        /// A mistake that is easy to make.
        Gotcha = "gotcha",
        /// A choice that was made.
        Decision = "decision",
        /// Something learnt.
        Insight = "insight",
        /// Something that is true of the project.
        Fact = "fact",
        /// What is being worked on.
        Focus = "focus",
        /// What happened.
        Story = "story",
    }
}

named_enum! {
    /// Whether a memory holds. Only active ones are shown with their code and put into prompts.
    MemoryStatus {
        /// The memory holds.
        #[default]
        Active = "active",
        /// Nobody has accepted the memory yet.
        Proposed = "proposed",
        /// The memory has gone unconfirmed for so long that its confidence has decayed.
        Dormant = "dormant",
        /// Another memory has replaced it.
        Superseded = "superseded",
    }
}

named_enum! {
    /// How today's code compares with the code that a memory was confirmed against.
    Freshness {
        /// The code is unchanged, or the memory has no anchor.
        #[default]
        Current = "current",
        /// The symbol's code differs.
        Changed = "changed",
        /// The file or symbol is gone.
        Missing = "missing",
    }
}

named_enum! {
    /// Where a memory is kept.
    Place {
        /// `.context/memory/`, which is committed.
        #[default]
        Team = "team",
        /// This project's part of the user's vault.
        Personal = "personal",
        /// The part of the vault that holds for all projects.
        Global = "global",
        /// The top of a folder that was named as the vault.
        Vault = "vault",
        /// `.context/decisions.json`.
        Decisions = "decisions",
    }
}

/// Something remembered. `spec.md` gives the meaning of each field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Memory {
    /// Its file's name, without `.md`.
    pub id: String,
    /// What is remembered, on one line.
    pub claim: String,
    /// What sort of thing it is.
    pub kind: MemoryKind,
    /// How sure the claim is, from 0 to 1.
    pub confidence: f64,
    /// Whether it holds.
    pub status: MemoryStatus,
    /// The worst freshness of any of its anchors.
    pub freshness: Freshness,
    /// Where it is kept.
    pub place: Place,
    /// The linked project that it belongs to, if it is not this one's.
    pub project: Option<String>,
    /// Tags, in lower case.
    pub scope: Vec<String>,
    /// The code that it concerns, at today's paths.
    pub anchors: Vec<Anchor>,
    /// What the claim is about, if it is also given as a subject, a predicate and an object.
    pub subject: Option<String>,
    /// How the subject relates to the object.
    pub predicate: Option<String>,
    /// What the subject relates to.
    pub object: Option<String>,
    /// The ids of the memories that it replaces.
    pub supersedes: Vec<String>,
    /// The id of the one that replaced it.
    pub superseded_by: Option<String>,
    /// The ids of memories that bear on it.
    pub related: Vec<String>,
    /// The ids of memories that contradict it.
    pub conflicts: Vec<String>,
    /// When it was stored, as an RFC 3339 timestamp.
    pub created_at: Option<String>,
    /// When it was last confirmed.
    pub touched_at: Option<String>,
    /// Why it is believed, oldest first.
    pub evidence: Vec<Evidence>,
    /// What its file says after the claim.
    pub notes: Option<String>,
    /// Whether `evolve` extracted the claim, and nobody has edited it since.
    pub(crate) is_as_extracted: bool,
}

/// A reference to the code that a memory concerns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchor {
    /// A file, folder or glob relative to the project's root, or `.` for the whole project.
    pub path: String,
    /// A symbol in the file, as `name` or `Owner.name`.
    pub symbol: Option<String>,
    /// Whether the code has changed since the memory was last confirmed.
    pub freshness: Freshness,
    /// The hash of the symbol's code when the memory was last confirmed.
    pub(crate) hash: Option<String>,
    /// The file's rarest terms, by which it is found after a move. See `trace.rs`.
    pub(crate) trace: Option<String>,
}

/// One entry in the log of why a memory is believed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// When the words were said, as an RFC 3339 timestamp.
    pub at: Option<String>,
    /// One of `original`, `reinforce`, `supersede`, `extracted` and `edit`. The text of an `edit`
    /// is the claim as it was before.
    pub kind: Option<String>,
    /// The words, as they were said.
    pub text: Option<String>,
    /// Where they came from.
    pub source: Option<String>,
}

#[cfg(feature = "evolve")]
impl MemoryKind {
    /// Tells whether this kind describes a period of work, so that no claim can contradict it.
    pub(crate) fn is_narrative(self) -> bool {
        matches!(self, Self::Story | Self::Focus)
    }
}

impl Memory {
    /// Converts the memory to JSON, without the fields that are empty or internal.
    pub(crate) fn to_json(&self) -> Value {
        let mut shown = self.clone();
        for anchor in &mut shown.anchors {
            anchor.hash = None;
            anchor.trace = None;
        }
        let mut record = sparse_json(&shown);
        if let Some(fields) = record.as_object_mut() {
            fields.shift_remove("isAsExtracted");
        }
        record
    }

    /// Tells whether `evolve` extracted the memory, and no person has edited or confirmed it since.
    #[cfg(feature = "evolve")]
    pub(crate) fn is_extracted(&self) -> bool {
        self.is_as_extracted
            && self.notes.is_none()
            && self.evidence.iter().all(Evidence::is_extracted)
    }

    /// Returns when the latest evidence was said, in seconds since 1970.
    #[cfg(feature = "evolve")]
    pub(crate) fn last_evidence_seconds(&self) -> Option<i64> {
        self.evidence.iter().filter_map(|evidence| time::parse_seconds(evidence.at.as_ref()?)).max()
    }

    /// Tells whether the memory is active or proposed.
    pub(crate) fn is_in_force(&self) -> bool {
        matches!(self.status, MemoryStatus::Active | MemoryStatus::Proposed)
    }

    /// Returns when the memory was last confirmed, or else created, in seconds since 1970.
    pub(crate) fn touched_at_seconds(&self) -> Option<i64> {
        time::parse_seconds(self.touched_at.as_ref().or(self.created_at.as_ref())?)
    }

    /// Returns all the text that a search looks at, with a line for each field.
    pub(crate) fn searchable_text(&self) -> String {
        let mut parts = vec![self.claim.as_str()];
        parts.extend(self.scope.iter().map(String::as_str));
        for optional in [&self.subject, &self.predicate, &self.object, &self.notes] {
            parts.extend(optional.as_deref());
        }
        parts.extend(self.evidence.iter().filter_map(|evidence| evidence.text.as_deref()));
        parts.extend(self.anchors.iter().filter_map(|anchor| anchor.symbol.as_deref()));
        parts.join("\n")
    }
}

#[cfg(feature = "evolve")]
impl Evidence {
    /// Tells whether `evolve` took this entry from a session or a commit.
    pub(crate) fn is_extracted(&self) -> bool {
        self.kind.as_deref() == Some(EXTRACTED_EVIDENCE)
    }
}

impl Anchor {
    /// Makes an anchor with nothing but a path. The root's empty path is written as `.`.
    pub(super) fn on_path(path: &str) -> Self {
        let path = if path.is_empty() { "." } else { path };
        Self { path: path.to_owned(), ..Self::default() }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.symbol {
            Some(symbol) => write!(f, "{}:{symbol}", self.path),
            None => f.write_str(&self.path),
        }
    }
}

/// Rounds to three decimals, so that repeated steps leave no float noise in a file.
pub(super) fn round_confidence(confidence: f64) -> f64 {
    (confidence * 1000.0).round() / 1000.0
}
