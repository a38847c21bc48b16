//! The tools that read and write memories.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::event::Event;
#[cfg(feature = "evolve")]
use crate::evolve::verdicts::Verdict;
use crate::mcp::target::Request;
use crate::mcp::tool::{Effect, Reply, Tool};
use crate::memory::{Memory, MemoryKind, MemoryQuery, NewMemory, Place, Reinforcement, find};
use crate::query::search::{FoundKind, SearchOptions};

const DEFAULT_SESSION_LIMIT: usize = 5;
/// The source that a memory's evidence names when it comes through this server.
const SOURCE: &str = "agent";

/// Search stored rules, decisions and past sessions. Use it before editing.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Recall {
    query: Option<String>,
    file: Option<String>,
    /// Tags
    #[serde(default)]
    scope: Vec<String>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// List the user's turns that await verdicts
    #[cfg(feature = "evolve")]
    #[serde(default)]
    backlog: bool,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const PATHS: &[&str] = &["file"];

    fn run(self, request: &Request<'_>) -> Result<Reply> {
        let project = request.project()?;
        #[cfg(feature = "evolve")]
        if self.backlog {
            return super::evolve::list_backlog(request, self.limit);
        }
        let recalled = project.recall(&MemoryQuery {
            text: self.query.clone(),
            file: self.file,
            scope: self.scope,
            limit: self.limit.or(Some(find::DEFAULT_LIMIT)),
            ..MemoryQuery::default()
        })?;
        let mut text = recalled.to_string();
        let mut data = json!({"memories": recalled.to_json(), "matched": recalled.matched});
        if let Some(query) = &self.query
            && cfg!(feature = "sessions")
        {
            let options = SearchOptions {
                limit: self.limit.or(Some(DEFAULT_SESSION_LIMIT)),
                kinds: vec![FoundKind::Session, FoundKind::Highlight],
                ..SearchOptions::default()
            };
            match project.search(query, &options) {
                Ok(found) if found.hits.is_empty() => {}
                Ok(found) => {
                    text += &format!("\nFrom past sessions:\n{found}");
                    data["sessions"] = json!(found.hits);
                }
                Err(cause) => {
                    (request.observer)(Event::Warning(format!(
                        "sessions are left out: {}",
                        cause.message()
                    )));
                }
            }
        }
        Ok(Reply::new(text, data))
    }
}

/// Store a rule or correction (claim) with the user's own words (text), or change a stored one by id.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Remember {
    #[schemars(extend("enum" = ["add", "reinforce", "supersede", "forget"]))]
    action: Option<String>,
    claim: Option<String>,
    text: Option<String>,
    /// path[:symbol]
    #[serde(default)]
    files: Vec<String>,
    #[schemars(extend("enum" = MemoryKind::WORDS))]
    kind: Option<String>,
    #[serde(default)]
    scope: Vec<String>,
    confidence: Option<f64>,
    #[schemars(extend("enum" = ["team", "personal", "global"]))]
    place: Option<String>,
    id: Option<String>,
    #[cfg(feature = "evolve")]
    #[serde(default)]
    verdicts: Vec<Verdict>,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const PATHS: &[&str] = &["files"];
    const EFFECT: Effect = Effect::Deletes;

    fn run(mut self, request: &Request<'_>) -> Result<Reply> {
        #[cfg(feature = "evolve")]
        if !self.verdicts.is_empty() {
            return super::evolve::take_verdicts(request, &self.verdicts);
        }
        let project = request.project()?;
        let action = self.action.take();
        let id = self.id.take();
        match (action.as_deref(), id) {
            (Some("add"), _) | (None, None) => {
                let added = project.remember(&self.into_new_memory())?;
                Ok(Reply::new(added.to_string(), added.to_json()))
            }
            (None, Some(_)) => Err(Error::invalid_input("say which `action` to take on this `id`")),
            (Some(_), None) => Err(Error::invalid_input("this action needs the memory's `id`")),
            (Some("reinforce"), Some(id)) => {
                let source = Some(SOURCE.to_owned());
                let given =
                    Reinforcement { text: self.text, source, files: self.files, said_at: None };
                Ok(confirmation("Reinforced", &project.reinforce(&id, &given)?))
            }
            (Some("supersede"), Some(id)) => Ok(confirmation(
                "Replaced it with",
                &project.supersede(&id, &self.into_new_memory())?,
            )),
            (Some("forget"), Some(id)) => Ok(confirmation("Forgot", &project.forget(&id)?)),
            (Some(other), Some(_)) => {
                Err(Error::invalid_input(format!("there is no action `{other}`")))
            }
        }
    }
}

impl Remember {
    fn into_new_memory(self) -> NewMemory {
        NewMemory {
            kind: self.kind.as_deref().and_then(MemoryKind::named),
            place: self.place.as_deref().and_then(Place::named),
            confidence: self.confidence,
            scope: self.scope,
            files: self.files,
            text: self.text,
            source: Some(SOURCE.to_owned()),
            ..NewMemory::new(self.claim.unwrap_or_default())
        }
    }
}

// Codex refuses a tool that can delete when nobody is there to approve it. The lean server
// therefore has one tool that only stores, and another that forgets.

/// Store a lasting rule, correction or fact for later sessions, attached to the code that it
/// concerns. Use it when the user corrects you. With an id, it confirms that memory, or replaces it
/// if a claim is given too.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RememberOnly {
    /// The rule, in one sentence
    claim: Option<String>,
    /// The user's own words
    text: Option<String>,
    /// path[:symbol]; none for a rule on the whole project
    #[serde(default)]
    files: Vec<String>,
    #[schemars(extend("enum" = MemoryKind::WORDS))]
    kind: Option<String>,
    #[schemars(extend("enum" = ["team", "personal", "global"]))]
    place: Option<String>,
    id: Option<String>,
    #[cfg(feature = "evolve")]
    #[serde(default)]
    verdicts: Vec<Verdict>,
}

impl Tool for RememberOnly {
    const NAME: &str = Remember::NAME;
    const EFFECT: Effect = Effect::Writes;

    fn run(self, request: &Request<'_>) -> Result<Reply> {
        let Self { claim, text, files, kind, place, id, .. } = self;
        let action = match (&id, &claim) {
            (None, _) => "add",
            (Some(_), None) => "reinforce",
            (Some(_), Some(_)) => "supersede",
        };
        let (action, scope) = (Some(action.to_owned()), Vec::new());
        Remember {
            action,
            claim,
            text,
            files,
            kind,
            scope,
            confidence: None,
            place,
            id,
            #[cfg(feature = "evolve")]
            verdicts: self.verdicts,
        }
        .run(request)
    }
}

/// Delete a stored memory for good. Use it only when the user asks.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Forget {
    id: String,
}

impl Tool for Forget {
    const NAME: &str = "forget";
    const EFFECT: Effect = Effect::Deletes;

    fn run(self, request: &Request<'_>) -> Result<Reply> {
        Ok(confirmation("Forgot", &request.project()?.forget(&self.id)?))
    }
}

fn confirmation(verb: &str, memory: &Memory) -> Reply {
    Reply::new(format!("{verb} {}", memory.render_list_item()), memory.to_json())
}
