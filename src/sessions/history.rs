//! What `search`, `why` and the agent hooks ask of sessions.

use super::highlights::operations::ProjectHighlights;
use super::model::SessionLocation;
use super::operations::Sessions;
use super::scope::ProjectScope;
use super::search::{Catalog, CatalogScope, SessionRow, Wanted};
use super::tree::{EditedPath, SessionFilter, SessionTree};
use super::{edits, highlights, origins, snap};
use crate::base::error::Result;
use crate::base::text::prose::count;
use crate::base::time;
use crate::fulltext::Analyzer;
use crate::fulltext::fusion::Similarity;
use crate::fulltext::query::Query;
use crate::git::PastCommit;
use crate::index::Checkout;
use crate::query::extensions::{EditingSessions, SessionEnd, SessionHistory};
use crate::query::search_answer::{Found, FoundKind, SearchOptions, Searched, score_short_texts};

/// Compares a query with sessions by their embeddings, which the `embeddings` feature implements.
pub(crate) trait SessionSimilarity: Sync {
    /// Returns an item for each of `rows`, or an empty list if there are no vectors.
    fn compare_sessions(
        &self,
        query: &str,
        catalog: &Catalog,
        rows: &[&SessionRow],
    ) -> Vec<Option<Similarity>>;
}

/// One project's sessions and highlights, as queries see them.
pub(crate) struct History<'a> {
    checkout: &'a Checkout,
    similarity: Option<&'a dyn SessionSimilarity>,
}

impl SessionHistory for History<'_> {
    fn search(
        &self,
        query: &Query,
        options: &SearchOptions,
        limit: usize,
        answer: &mut Searched,
    ) -> Result<()> {
        let scope = (!options.all).then(|| Sessions::of(self.checkout).scope());
        if options.wants(FoundKind::Session) {
            self.search_sessions(query, scope.as_ref(), limit, answer)?;
        }
        if options.wants(FoundKind::Highlight) {
            self.search_highlights(query, scope.as_ref(), answer)?;
        }
        Ok(())
    }

    fn editing_sessions(
        &self,
        names: Vec<String>,
        commits: &mut [PastCommit],
        limit: usize,
    ) -> Result<EditingSessions> {
        let sessions = Sessions::of(self.checkout);
        let catalog = sessions.catalog(CatalogScope::List)?;
        let tree = SessionTree::of(&catalog);
        let path = EditedPath { scope: &sessions.scope(), names };
        let editors = tree
            .matching(&SessionFilter { edited: Some(path.clone()), ..SessionFilter::default() });
        origins::link_commits(&tree, &path, &editors, commits);
        Ok(edits::editing_sessions(&tree, &path, &editors, limit))
    }

    fn last_session(&self, running_id: &str) -> Result<Option<SessionEnd>> {
        let project = Sessions::of(self.checkout).scope();
        snap::last_session(&self.checkout.environment, project, running_id)
    }
}

impl<'a> History<'a> {
    pub(crate) fn new(
        checkout: &'a Checkout,
        similarity: Option<&'a dyn SessionSimilarity>,
    ) -> Self {
        Self { checkout, similarity }
    }

    fn search_sessions(
        &self,
        query: &Query,
        scope: Option<&ProjectScope>,
        limit: usize,
        answer: &mut Searched,
    ) -> Result<()> {
        let wanted = Wanted::projects(scope.is_none());
        let mut catalog =
            Sessions::of(self.checkout).catalog_of(wanted, CatalogScope::SearchIndex)?;
        let compare = |catalog: &Catalog, rows: &[&SessionRow]| match self.similarity {
            Some(similarity) => similarity.compare_sessions(&query.text, catalog, rows),
            None => Vec::new(),
        };
        let (matches, matched) = match catalog.search(query, scope, limit, &compare) {
            Ok(found) => found,
            Err(_) => {
                tracing::debug!("the index of sessions is damaged, and is rebuilt");
                catalog.rebuild_search_index()?;
                catalog.search(query, scope, limit, &compare)?
            }
        };
        let is_searched = |row: &&SessionRow| {
            row.head.parent.is_none() && scope.is_none_or(|scope| scope.contains(&row.head.home))
        };
        let searched =
            if matched == 0 { catalog.rows().filter(is_searched).count() } else { matched };
        answer.searched.push(count(searched, "session"));
        answer.matched += matched;
        for found in matches {
            // A hit in a subagent is shown under its parent.
            let own = &found.row.head;
            let parent = own
                .parent
                .as_ref()
                .and_then(|parent| catalog.rows().find(|row| row.head.id == *parent));
            let head = parent.map_or(own, |row| &row.head);
            let hit = Found::new(
                FoundKind::Session,
                &head.id,
                project_folder(&head.home, scope),
                found.score,
                found.snippet,
            );
            answer.hits.push(Found {
                title: Some(head.title().to_owned()),
                turns: found.turns,
                session: (head.id != own.id).then(|| own.id.clone()),
                updated_at: head.ended.map(time::format_seconds),
                ..hit.with_similarity(found.similarity)
            });
        }
        Ok(())
    }

    fn search_highlights(
        &self,
        query: &Query,
        scope: Option<&ProjectScope>,
        answer: &mut Searched,
    ) -> Result<()> {
        let filter =
            highlights::HighlightFilter { scope, ..highlights::HighlightFilter::default() };
        let highlights = ProjectHighlights::of(self.checkout).store()?.matching(&filter);
        let mut analyzer = Analyzer::default();
        let terms: Vec<_> = highlights
            .iter()
            .map(|highlight| analyzer.term_set(&highlight.searched_text()))
            .collect();
        let scores = score_short_texts(query, &terms.iter().map(Vec::as_slice).collect::<Vec<_>>());
        answer.searched.push(count(highlights.len(), "highlight"));
        for (highlight, score) in highlights.iter().zip(scores).filter(|(_, score)| *score > 0.0) {
            let text = highlight.searched_text();
            if query.phrases_in(&text).count() != query.phrase_count() {
                continue;
            }
            let project = project_folder(&highlight.home, scope);
            answer.matched += 1;
            answer.hits.push(Found {
                turns: vec![highlight.passage.turn],
                session: Some(highlight.session.clone()),
                updated_at: Some(highlight.created_at.clone()),
                ..Found::new(
                    FoundKind::Highlight,
                    &highlight.id,
                    project,
                    score,
                    query.snippet(&text),
                )
            });
        }
        Ok(())
    }
}

/// Returns where a session took place. Some agents do not record that, but the scope then tells.
fn project_folder(home: &SessionLocation, scope: Option<&ProjectScope>) -> Option<String> {
    home.cwd.clone().or_else(|| Some(scope?.root().display().to_string()))
}
