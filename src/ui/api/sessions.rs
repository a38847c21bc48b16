//! The page's calls about sessions.

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Id, call, non_empty};
use crate::base::error::{Error, Result};
use crate::base::time;
use crate::project::Project;
use crate::query::search::{Found, FoundKind, SearchOptions};
use crate::sessions::Agent;
use crate::sessions::export::{self, ExportFormat, TurnSelection};
use crate::sessions::highlights::PassageSelector;
use crate::sessions::operations::SessionQuery;

const DEFAULT_SESSION_LIMIT: usize = 50;
/// The other filters are applied to this many of a search's best sessions.
const MAX_SEARCHED_SESSIONS: usize = 200;
const MAX_TURNS: usize = 200;

pub(super) fn routes() -> Router<Project> {
    let routes = Router::new()
        .route("/sessions", call(list_sessions))
        .route("/turns", call(turns))
        .route("/session/export", call(export_session))
        .route("/search", call(search));
    #[cfg(feature = "evolve")]
    let routes = routes.route("/ask", super::call::streaming_call(ask));
    routes
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SessionFilters {
    /// List the sessions of every project.
    all: bool,
    since: String,
    agent: String,
    min_turns: u32,
    /// Words to search for.
    text: String,
    limit: Option<usize>,
}

fn list_sessions(project: &Project, filters: SessionFilters) -> Result<Value> {
    let since = non_empty(&filters.since).map(|since| time::parse_since(&since)).transpose();
    let query = SessionQuery {
        all: filters.all,
        since: since.map_err(Error::invalid_input)?,
        agent: Agent::named(&filters.agent),
        min_turns: filters.min_turns,
        file: None,
    };
    let limit = filters.limit.unwrap_or(DEFAULT_SESSION_LIMIT);
    match non_empty(&filters.text) {
        Some(words) => search_sessions(project, &words, &query, limit),
        None => {
            let (sessions, total) = project.sessions().list(&query, limit)?;
            Ok(json!({"sessions": sessions, "total": total}))
        }
    }
}

/// Lists the sessions that have `words`, the best first, each with its search hit.
fn search_sessions(
    project: &Project,
    words: &str,
    query: &SessionQuery,
    limit: usize,
) -> Result<Value> {
    let options = SearchOptions {
        limit: Some(MAX_SEARCHED_SESSIONS),
        kinds: vec![FoundKind::Session],
        all: query.all,
        ..SearchOptions::default()
    };
    let hits = project.clone().with_embeddings(false).search(words, &options)?.hits;
    let (listed, _) = project.sessions().list(query, usize::MAX)?;
    let with_hit = |hit: &Found| {
        let mut session = json!(listed.iter().find(|session| session.id == hit.id)?);
        session["hit"] = json!(hit);
        Some(session)
    };
    let sessions: Vec<Value> = hits.iter().filter_map(with_hit).collect();
    Ok(json!({"sessions": sessions[..limit.min(sessions.len())], "total": sessions.len()}))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TurnRange {
    id: String,
    /// The index of the first turn.
    turn: u32,
    limit: Option<usize>,
    /// Words to mark in the turn `quoteTurn`.
    quote: String,
    quote_turn: u32,
}

fn turns(project: &Project, range: TurnRange) -> Result<Value> {
    let quote = non_empty(&range.quote).map(|text| PassageSelector {
        text: Some(text),
        turn: Some(range.quote_turn),
        characters: None,
    });
    let limit = range.limit.unwrap_or(0).min(MAX_TURNS);
    Ok(json!(project.session_page(&range.id, range.turn, limit, quote.as_ref())?))
}

fn export_session(project: &Project, Id { id }: Id) -> Result<Value> {
    let everything = TurnSelection { turns: None, tools: true, thinking: true };
    let mut html = Vec::new();
    export::write(&mut project.sessions().open(&id)?, ExportFormat::Html, &everything, &mut html)?;
    Ok(json!(String::from_utf8_lossy(&html)))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    text: String,
    /// Search every project.
    all: bool,
    limit: Option<usize>,
}

fn search(project: &Project, question: Question) -> Result<Value> {
    let options =
        SearchOptions { limit: question.limit, all: question.all, ..SearchOptions::default() };
    Ok(json!(project.search(&question.text, &options)?.hits))
}

#[cfg(feature = "evolve")]
fn ask(project: &Project, question: Question, send_piece: &mut dyn FnMut(&str)) -> Result<Value> {
    let reply = project.ask(&question.text, question.all, send_piece)?;
    let html = reply.answer.as_deref().map(|answer| crate::sessions::html::markdown(answer, None));
    Ok(
        json!({"answer": reply.answer, "html": html, "model": reply.model, "sources": reply.sources}),
    )
}
