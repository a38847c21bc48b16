//! The options and the answer of a search, and the scale on which all its hits are scored.
//!
//! These lie outside `search/` because the traits in `extensions.rs`, which it calls, use them too.

use std::fmt;

use serde::Serialize;

use crate::base::text::prose;
use crate::fulltext::Term;
use crate::fulltext::bm25::rarity;
use crate::fulltext::fusion::Similarity;
use crate::fulltext::query::Query;

pub(crate) const DEFAULT_LIMIT: usize = 10;
/// What someone chose to keep comes before a passing mention with as much of the query.
const SHORT_TEXT_WEIGHT: f32 = 1.1;
const MAX_TITLE_CHARS: usize = 80;
const DATE_CHARS: usize = "YYYY-MM-DD".len();

/// The kind of thing that a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FoundKind {
    /// An agent's transcript.
    Session,
    /// A memory.
    Memory,
    /// An entry of decisions.json, or a memory of that kind.
    Decision,
    /// A marked passage of a session.
    Highlight,
    /// A source file.
    Code,
    /// A document.
    Doc,
    /// Facts from one file of the project's context. Only `ask` finds these.
    Context,
}

impl FoundKind {
    /// Every kind, with its name.
    pub(crate) const ALL: [(&str, Self); 6] = [
        (Self::Session.name(), Self::Session),
        (Self::Memory.name(), Self::Memory),
        (Self::Decision.name(), Self::Decision),
        (Self::Highlight.name(), Self::Highlight),
        (Self::Code.name(), Self::Code),
        (Self::Doc.name(), Self::Doc),
    ];

    const fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Memory => "memory",
            Self::Decision => "decision",
            Self::Highlight => "highlight",
            Self::Code => "code",
            Self::Doc => "doc",
            Self::Context => "context",
        }
    }
}

/// What to search. Start from `default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The largest number of hits to return, which is 10 by default.
    pub limit: Option<usize>,
    /// The kinds to search. If it is empty, all but code and documents are searched.
    pub kinds: Vec<FoundKind>,
    /// Whether to search this project's code and documents too.
    pub source: bool,
    /// Whether to search every project, not only this one.
    pub all: bool,
}

impl SearchOptions {
    pub(crate) fn wants(&self, kind: FoundKind) -> bool {
        let is_implied = match kind {
            FoundKind::Code | FoundKind::Doc => self.source,
            _ => self.kinds.is_empty(),
        };
        is_implied || self.kinds.contains(&kind)
    }
}

/// One hit of a search.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Found {
    /// The kind of thing that was found.
    #[serde(rename = "type")]
    pub kind: FoundKind,
    /// The id of what was found, or the path of a file.
    pub id: String,
    /// The folder of the hit's project, if it has one and that is known.
    pub project: Option<String>,
    /// The hit's score, which is comparable only within one answer.
    pub score: f64,
    /// The cosine between the query and the hit's nearest part, if embeddings were used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub similarity: Option<f64>,
    /// The part that matched, on one line.
    pub snippet: String,
    /// A session's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The indexes of the turns that match, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<u32>,
    /// The session that has those turns, if that is not `id`: a highlight's or a subagent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// When the session, memory or highlight was last updated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<String>,
}

/// The answer to a search. `Display` renders it as text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Searched {
    /// The hits, best first.
    pub hits: Vec<Found>,
    /// How many items matched, including any that the limit cut off.
    pub matched: usize,
    /// What was searched, in words such as "12 sessions".
    pub(crate) searched: Vec<String>,
    pub(super) covers_all_projects: bool,
}

impl Found {
    pub(crate) fn new(
        kind: FoundKind,
        id: &str,
        project: Option<String>,
        score: f32,
        snippet: String,
    ) -> Self {
        Self {
            kind,
            id: id.to_owned(),
            project,
            score: round_to_four_decimals(score),
            similarity: None,
            snippet,
            title: None,
            turns: Vec::new(),
            session: None,
            updated_at: None,
        }
    }

    pub(crate) fn with_similarity(self, nearest: Option<Similarity>) -> Self {
        let similarity = nearest.map(|nearest| round_to_four_decimals(nearest.cosine));
        Self { similarity, ..self }
    }
}

fn round_to_four_decimals(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}

/// Scores short texts, such as memories and highlights, by the share of the query that each has.
/// Each text is given as its sorted terms, and rarer terms count for more.
pub(crate) fn score_short_texts(query: &Query, texts: &[&[Term]]) -> Vec<f32> {
    if query.terms.is_empty() {
        // A query of only phrases matches every text equally. The caller checks the phrases.
        let score = if query.has_phrases() { SHORT_TEXT_WEIGHT } else { 0.0 };
        return vec![score; texts.len()];
    }
    let has = |text: &[Term], term: &Term| text.binary_search(term).is_ok();
    let idf = |term: &Term| {
        let text_count = texts.iter().filter(|text| has(text, term)).count();
        rarity(text_count.max(1), texts.len())
    };
    let idfs: Vec<f32> = query.terms.iter().map(idf).collect();
    let total_idf: f32 = idfs.iter().sum();
    let score = |text: &&[Term]| {
        let matched = query.terms.iter().zip(&idfs).filter(|(term, _)| has(text, term));
        let matched_idf: f32 = matched.map(|(_, idf)| idf).sum();
        SHORT_TEXT_WEIGHT * (matched_idf / total_idf)
    };
    texts.iter().map(score).collect()
}

impl fmt::Display for Searched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, hit) in (1..).zip(&self.hits) {
            write!(f, "{number}. {} {}", hit.kind.name(), hit.id)?;
            for detail in self.details_of(hit) {
                write!(f, " · {detail}")?;
            }
            writeln!(f, "\n   {}", hit.snippet)?;
        }
        let more = self.matched - self.hits.len();
        if more > 0 {
            writeln!(f, "+{more} more (raise the limit)")?;
        } else if self.hits.is_empty() {
            write!(f, "No match in {}.", self.searched.join(", "))?;
            if !self.covers_all_projects {
                write!(f, " Other projects were not searched.")?;
            }
            writeln!(f, " `lodemap query` searches notes and constraints.")?;
        }
        Ok(())
    }
}

impl Searched {
    /// Returns what is shown after a hit's id: its title, date, turns and project.
    fn details_of(&self, hit: &Found) -> Vec<String> {
        let mut details = Vec::new();
        if let Some(title) = &hit.title {
            details.push(prose::shorten(title, MAX_TITLE_CHARS));
        }
        if let Some(time) = &hit.updated_at {
            details.push(time.chars().take(DATE_CHARS).collect());
        }
        if !hit.turns.is_empty() {
            let turns: Vec<String> = hit.turns.iter().map(u32::to_string).collect();
            details.push(match &hit.session {
                Some(session) => format!("turn {} of {session}", turns.join(", ")),
                None => format!("turn {}", turns.join(", ")),
            });
        }
        if self.covers_all_projects
            && let Some(project) = &hit.project
        {
            details.push(project.clone());
        }
        details.retain(|detail| !detail.is_empty());
        details
    }
}
