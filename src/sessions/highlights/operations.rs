//! What can be done with highlights: add, list, edit, remove, import, and keep as a memory.

use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use jiff::Timestamp;

use super::highlight::Highlight;
use super::passage::{Passage, PassageSelector};
use super::store::{HighlightFilter, HighlightStore};
use crate::base::error::Result;
use crate::base::log::OkOrLog;
use crate::index::{Checkout, IndexScope};
use crate::memory::{Memories, NewMemory, Place, Remembered};
use crate::sessions::model::Turn;
use crate::sessions::operations::Sessions;
use crate::sessions::redaction::{highlights_folder, redact_highlights};
use crate::sessions::search::{CatalogScope, Wanted};
use crate::sessions::settings::SessionSettings;
use crate::sessions::summary::OpenSession;

const MAX_WARNINGS: usize = 10;

/// A highlight to add.
pub(crate) struct NewHighlight<'a> {
    /// The session's id, the start of that, or `current`.
    pub(crate) session: &'a str,
    pub(crate) passage: PassageSelector,
    /// What a reader sees of the passage's Markdown, or empty if that is not known.
    pub(crate) shown: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) comment: &'a str,
    pub(crate) tags: &'a [String],
}

/// Highlights, each at the position where its passage lies today.
#[derive(Default)]
pub(crate) struct HighlightList {
    pub(crate) highlights: Vec<Highlight>,
    /// For each highlight, the turn that holds it, unless the passage can no longer be found.
    pub(crate) turns: Vec<Option<Turn>>,
}

/// The user's highlights, as seen from one project.
#[derive(Clone, Copy)]
pub(crate) struct ProjectHighlights<'a> {
    checkout: &'a Checkout,
}

impl<'a> ProjectHighlights<'a> {
    pub(crate) fn of(checkout: &'a Checkout) -> Self {
        Self { checkout }
    }

    pub(crate) fn add(self, new: &NewHighlight<'_>) -> Result<Highlight> {
        let mut session = Sessions::of(self.checkout).open(new.session)?;
        let passage = Passage::find(&mut session, &new.passage)?.shown_as(new.shown);
        self.store()?.save(&Highlight::new(&session, passage, new.kind, new.comment, new.tags))
    }

    /// Lists the highlights that pass `filter`, of this project or with `all_projects` of any.
    pub(crate) fn list(
        self,
        mut filter: HighlightFilter<'_>,
        all_projects: bool,
    ) -> Result<HighlightList> {
        let mut store = self.store()?;
        if store.all.is_empty() {
            return Ok(HighlightList::default());
        }
        let sessions = Sessions::of(self.checkout);
        let scope = sessions.scope();
        if filter.session.as_deref() == Some("current") {
            filter.session = Some(sessions.open("current")?.summary.id);
        }
        let filter = HighlightFilter { scope: (!all_projects).then_some(&scope), ..filter };
        let ids: Vec<String> =
            store.matching(&filter).into_iter().map(|highlight| highlight.session).collect();
        let catalog = sessions.catalog_of(Wanted::ProjectAnd(&ids), CatalogScope::List)?;
        // Opening the catalog may have redacted the highlights together with their sessions.
        store = self.load()?;
        let mut highlights = store.matching(&filter);
        let mut opened: HashMap<String, Option<OpenSession>> = HashMap::default();
        let mut turns = Vec::new();
        for highlight in &mut highlights {
            let session = opened.entry(highlight.session.clone()).or_insert_with_key(|id| {
                catalog.open_session(id, &scope).ok_or_log("open a highlight's session")
            });
            highlight.passage.is_lost = true;
            turns.push(session.as_mut().and_then(|session| find_again(highlight, session)));
        }
        Ok(HighlightList { highlights, turns })
    }

    pub(crate) fn edit(self, id: &str, change: impl FnOnce(&mut Highlight)) -> Result<Highlight> {
        // Loading redacts what is stored, which an edit could do only in part.
        self.load()?;
        HighlightStore::edit(&self.checkout.environment, id, change)
    }

    pub(crate) fn remove(self, id: &str) -> Result<Highlight> {
        self.store()?.remove(id).cloned()
    }

    /// Adds the highlights of a JSON export. Returns how many were new, and why any were skipped.
    pub(crate) fn import(self, file_name: &str, bytes: Vec<u8>) -> Result<(usize, Vec<String>)> {
        self.store()?.import(file_name, bytes)
    }

    /// Makes a memory of a highlight. What `new` leaves empty comes from the highlight and from the
    /// files edited around it. The memory is personal by default, because transcripts are private.
    pub(crate) fn keep_as_memory(self, id: &str, new: NewMemory) -> Result<Remembered> {
        let sessions = Sessions::of(self.checkout);
        let mut highlight = self.store()?.find(id)?.clone();
        let mut files = new.files;
        if let Some(mut session) =
            sessions.open(&highlight.session).ok_or_log("open a highlight's session")
        {
            highlight.passage = highlight.passage.relocate(&mut session);
            if files.is_empty() && !highlight.passage.is_lost && new.place != Some(Place::Global) {
                let index = self.checkout.index_quietly(IndexScope::Files);
                files = sessions.files_edited_around(&index, &mut session, highlight.passage.turn);
            }
        }
        let mut memory = NewMemory {
            files,
            place: new.place.or(Some(Place::Personal)),
            ..highlight.to_memory()
        };
        if !new.claim.is_empty() {
            memory.claim = new.claim;
        }
        Memories::of(self.checkout).remember(&memory)
    }

    /// Loads every highlight, and warns of the files that cannot be read.
    pub(crate) fn store(self) -> Result<HighlightStore> {
        let store = self.load()?;
        for warning in store.warnings.iter().take(MAX_WARNINGS) {
            self.checkout.warn(warning);
        }
        Ok(store)
    }

    /// Loads every highlight, after redacting any that earlier rules left a secret in.
    fn load(self) -> Result<HighlightStore> {
        let environment = &self.checkout.environment;
        let mut store = HighlightStore::load(environment)?;
        if store.has_stored_secrets {
            // The catalog goes first, since it has the turns that the passages were cut from.
            Sessions::of(self.checkout).catalog_of(Wanted::Nothing, CatalogScope::List)?;
            redact_highlights(&highlights_folder(environment)?, |_| Vec::new())
                .ok_or_log("redact the stored highlights");
            store = HighlightStore::load(environment)?;
        }
        if !store.all.is_empty() {
            let mut worktrees = SessionSettings::load(environment)?.worktrees(&[]);
            for highlight in &mut store.all {
                worktrees.complete(&mut highlight.home, system_time(&highlight.created_at));
            }
        }
        Ok(store)
    }
}

/// Moves `highlight` to where its passage lies in `session` today, and returns that turn.
fn find_again(highlight: &mut Highlight, session: &mut OpenSession) -> Option<Turn> {
    highlight.passage = highlight.passage.relocate(session);
    if highlight.passage.is_lost {
        return None;
    }
    session
        .archive
        .turn(highlight.passage.turn)
        .ok_or_log("read a highlight's turn")?
        .map(Turn::without_hashes)
}

fn system_time(text: &str) -> Option<SystemTime> {
    let milliseconds = text.parse::<Timestamp>().ok()?.as_millisecond();
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds.try_into().ok()?))
}
