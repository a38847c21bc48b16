//! One highlight: how it is stored, shown and turned into a memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::passage::Passage;
use crate::base::text::json::is_newer;
use crate::base::text::redact::redact_json;
use crate::base::text::{id, prose};
use crate::context::format::sparse_json;
use crate::memory::{self, MemoryKind, NewMemory};
use crate::sessions::clean::{MAX_TEXT_BYTES, clean, clean_label};
use crate::sessions::excerpt;
use crate::sessions::model::{Agent, SessionLocation};
use crate::sessions::redaction::HIGHLIGHT_FORMAT_VERSION;
use crate::sessions::summary::OpenSession;

pub(crate) const KINDS: [&str; 6] =
    ["decision", "bug", "constraint", "todo", "question", "insight"];
const DEFAULT_KIND: &str = "insight";
/// The limit on a passage or a comment in a list of highlights.
const MAX_LISTED_LENGTH: usize = 400;
const MEMORY_CONFIDENCE: f64 = 0.85;
const MAX_MEMORY_CLAIM_LENGTH: usize = 2000;
const MAX_MEMORY_TEXT_BYTES: usize = 50_000;

/// A marked passage with the user's notes on it. This is also the stored form.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Highlight {
    pub(crate) version: u64,
    pub(crate) id: String,
    /// The id of the session that holds the passage.
    pub(crate) session: String,
    pub(crate) agent: Agent,
    #[serde(flatten)]
    pub(crate) home: SessionLocation,
    #[serde(flatten)]
    pub(crate) passage: Passage,
    /// One of [`KINDS`].
    pub(crate) kind: String,
    pub(crate) comment: String,
    pub(crate) tags: Vec<String>,
    pub(crate) created_at: String,
    /// Keys that another program, or a later lodemap, added.
    #[serde(flatten)]
    pub(crate) other: Map<String, Value>,
}

impl Highlight {
    pub(crate) fn new(
        session: &OpenSession,
        passage: Passage,
        kind: &str,
        comment: &str,
        tags: &[String],
    ) -> Self {
        let head = session.archive.head();
        Self {
            id: id::random('h'),
            session: head.id.clone(),
            agent: head.agent,
            home: head.home.clone(),
            passage,
            kind: kind.to_lowercase(),
            comment: comment.to_owned(),
            tags: tags.to_vec(),
            ..Self::default()
        }
    }

    /// Checks a record, and cleans it of secrets and terminal escapes, wherever it came from. The
    /// error is a clause that says what is wrong with it.
    pub(super) fn from_json(mut record: Value) -> Result<Self, String> {
        if is_newer(&record["version"], HIGHLIGHT_FORMAT_VERSION) {
            return Err("it is in a newer format; upgrade lodemap".to_owned());
        }
        redact_json(&mut record);
        let mut highlight: Self =
            serde_json::from_value(record).map_err(|cause| cause.to_string())?;
        highlight.version = HIGHLIGHT_FORMAT_VERSION;
        highlight.comment = clean(&highlight.comment, MAX_TEXT_BYTES);
        highlight.normalize_tags();
        highlight.kind = match highlight.kind.as_str() {
            "" => DEFAULT_KIND.to_owned(),
            kind => kind.to_lowercase(),
        };
        if !KINDS.contains(&highlight.kind.as_str()) {
            return Err(format!("its kind is not one of {}", KINDS.join(", ")));
        }
        if highlight.passage.text.trim().is_empty() || highlight.session.is_empty() {
            return Err("it lacks its `text` or its `session`".to_owned());
        }
        Ok(highlight)
    }

    /// Adds some tags and removes others.
    pub(crate) fn retag(&mut self, added: &[String], removed: &[String]) {
        self.tags.extend_from_slice(added);
        self.normalize_tags();
        let removed = memory::normalize_tags(removed);
        self.tags.retain(|tag| !removed.contains(tag));
    }

    fn normalize_tags(&mut self) {
        let cleaned: Vec<String> = self.tags.iter().map(|tag| clean_label(tag)).collect();
        self.tags = memory::normalize_tags(&cleaned);
    }

    /// Returns the kind of memory that a highlight of this kind makes.
    pub(crate) fn memory_kind(&self) -> MemoryKind {
        match self.kind.as_str() {
            "bug" => MemoryKind::Gotcha,
            "constraint" => MemoryKind::Rule,
            "todo" | "question" => MemoryKind::Focus,
            other => MemoryKind::named(other).unwrap_or_default(),
        }
    }

    /// Makes a memory whose claim is the comment or, if there is none, the passage.
    pub(crate) fn to_memory(&self) -> NewMemory {
        let claim = if self.comment.is_empty() { &self.passage.text } else { &self.comment };
        NewMemory {
            kind: Some(self.memory_kind()),
            confidence: Some(MEMORY_CONFIDENCE),
            scope: self.tags.clone(),
            text: Some(excerpt::shorten_markdown(&self.passage.text, MAX_MEMORY_TEXT_BYTES)),
            source: Some(format!("session:{}#{}", self.session, self.passage.turn)),
            ..NewMemory::new(prose::shorten(claim, MAX_MEMORY_CLAIM_LENGTH))
        }
    }

    /// Returns the text that a search looks at: the passage, the comment and the tags.
    pub(crate) fn searched_text(&self) -> String {
        let tags: Vec<String> = self.tags.iter().map(|tag| format!("#{tag}")).collect();
        format!("{}\n{}\n{}", self.passage.text, self.comment, tags.join(" "))
    }

    /// Returns the highlight as JSON, without its empty fields but always with `tags`.
    pub(crate) fn to_json(&self) -> Value {
        let mut record = sparse_json(self);
        record["tags"] = json!(self.tags);
        record
    }

    /// Renders the highlight as an entry of a list.
    pub(crate) fn to_text(&self) -> String {
        let quote = prose::shorten(&self.passage.text, MAX_LISTED_LENGTH);
        let mut text = format!("{}  \"{quote}\"\n", self.id);
        if !self.comment.is_empty() {
            text += &format!("   {}\n", prose::shorten(&self.comment, MAX_LISTED_LENGTH));
        }
        let location = if self.passage.is_lost {
            format!("no longer found in {}", self.session)
        } else {
            format!("turn {} of {}", self.passage.turn, self.session)
        };
        text + &format!("   {} · {location}\n", self.kind_and_tags())
    }

    /// Returns a label such as `decision #db #money`.
    pub(super) fn kind_and_tags(&self) -> String {
        let tags: String = self.tags.iter().map(|tag| format!(" #{tag}")).collect();
        format!("{}{tags}", self.kind)
    }
}

/// Renders a list of highlights.
pub(crate) fn render_list(highlights: &[Highlight]) -> String {
    if highlights.is_empty() {
        return "No highlight matches. `lodemap highlight add <words>` marks a passage.\n"
            .to_owned();
    }
    highlights.iter().map(Highlight::to_text).collect()
}

/// Returns each tag with the number of highlights that have it, the commonest first.
pub(crate) fn tag_counts(highlights: &[Highlight]) -> Vec<(&str, usize)> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for tag in highlights.iter().flat_map(|highlight| &highlight.tags) {
        *counts.entry(tag).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
