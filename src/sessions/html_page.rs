//! Reading a session a page of turns at a time, as HTML for the web page.

use std::cell::LazyCell;

use serde::Serialize;
use serde_json::Value;

use crate::base::error::Result;
use crate::base::fs::RelPath;
use crate::base::log::OkOrLog;
use crate::index::{Checkout, IndexScope};
use crate::scan::role::FileRole;
use crate::sessions::highlights::operations::ProjectHighlights;
use crate::sessions::highlights::{Highlight, HighlightFilter, Passage, PassageSelector};
use crate::sessions::html::{Annotations, Mark};
use crate::sessions::operations::Sessions;
use crate::sessions::summary::SessionSummary;
use crate::sessions::{export, paging};

/// The id that the mark of a quote has in place of a highlight's.
const QUOTE_ID: &str = "quote";

/// Some turns of a session, as the web page shows them.
#[derive(Serialize)]
pub(crate) struct HtmlPage {
    session: SessionSummary,
    /// The index of the session's first own turn.
    first: u32,
    /// The index that the session's next turn will have.
    end: u32,
    /// This changes whenever the transcript does.
    revision: String,
    /// Each turn's index and HTML.
    turns: Vec<(u32, String)>,
    /// All of the session's highlights.
    highlights: Vec<Value>,
}

/// Renders at most `limit` turns as HTML, with highlights marked and the project's files linked.
/// The `quote` is marked too, if its turn still has it.
pub(crate) fn html_page(
    checkout: &Checkout,
    id: &str,
    from: u32,
    limit: usize,
    quote: Option<&PassageSelector>,
) -> Result<HtmlPage> {
    let sessions = Sessions::of(checkout);
    let mut session = sessions.open(id)?;
    let filter =
        HighlightFilter { session: Some(session.summary.id.clone()), ..HighlightFilter::default() };
    let highlights = ProjectHighlights::of(checkout).list(filter, true)?.highlights;

    let quote =
        quote.and_then(|quote| Passage::find(&mut session, quote).ok_or_log("find a quote"));

    let scope = sessions.scope();
    let home = session.archive.head().home.clone();
    let is_this_projects = scope.contains(&home);
    let index = LazyCell::new(|| checkout.index_quietly(IndexScope::Files));
    let project_file = |word: &str| {
        let path = if word.starts_with('/') {
            scope.relative_path_from(&home, word)?
        } else {
            word.trim_start_matches("./").to_owned()
        };
        (is_this_projects
            && FileRole::for_path(RelPath::new(&path)).is_some()
            && index.id(&path).is_some())
        .then_some(path)
    };

    let indexes = paging::turns_from(&session, Some(from.max(session.own_turns.start)));
    let mut turns = Vec::new();
    for turn in session.turns(indexes).take(limit) {
        let turn = turn?;
        let passages =
            highlights.iter().map(|highlight| (highlight.id.as_str(), &highlight.passage));
        let marks = (quote.iter().map(|quote| (QUOTE_ID, quote)).chain(passages))
            .filter(|(_, passage)| passage.turn == turn.index && !passage.is_lost)
            .map(|(id, passage)| Mark { characters: passage.characters(), id })
            .collect();
        let annotations = Annotations { marks, resolve_file: &project_file };
        turns.push((turn.index, export::turn_html(&turn, Some(&annotations))));
    }
    Ok(HtmlPage {
        first: session.own_turns.start,
        end: session.own_turns.end,
        revision: session.archive.footer.origin.stamp.to_string(),
        session: session.summary,
        turns,
        highlights: highlights.iter().map(Highlight::to_json).collect(),
    })
}
