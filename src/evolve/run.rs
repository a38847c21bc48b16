//! The steps of `lodemap evolve`: choose what is unread, extract claims from it, and store them.

use super::candidate::Candidate;
use super::llm::Model;
use super::model_reader::{ModelReader, Outcome};
use super::options::EvolveOptions;
use super::project_sessions::ProjectSessions;
use super::reconcile::Reconciler;
use super::report::EvolveReport;
use super::review::Review;
use super::sources::Sources;
use super::state::{Cursor, State, StateFolder};
use crate::base::error::Result;
use crate::git::{Git, HistoryGap};
use crate::index::Checkout;
use crate::memory::{Entry, Place, loading, prompts, sweep};
use crate::query::extensions::SemanticSearch;
use crate::sessions::{Catalog, SessionRow};

/// The patterns read this many turns again. When a user refuses a tool call, the reason is added
/// to the call's own turn, which an earlier run may have read already.
const REREAD_TURNS: u32 = 30;
/// Only this many of the latest commits are looked at.
const MAX_COMMITS: usize = 50;

/// Extracts memories from the sessions, highlights and commits that no earlier run has read.
///
/// The patterns always run. A model, if there is one, then reads the same turns, and whatever it
/// fails on is left for the next run.
pub(crate) fn evolve(
    checkout: &Checkout,
    options: &EvolveOptions,
    semantic: Option<&dyn SemanticSearch>,
) -> Result<EvolveReport> {
    let _stage = tracing::debug_span!("evolve").entered();
    let model = if options.uses_model { Model::configured(&checkout.environment)? } else { None };
    let state_folder = StateFolder::of(checkout)?;
    let Some(_lock) = state_folder.lock(options.skip_if_queued)? else {
        return Ok(EvolveReport::default());
    };
    let state = state_folder.load()?;

    let project = ProjectSessions::open(checkout)?;
    let only_session = project.full_id(options.session.as_deref())?;
    let mut sessions = project.oldest_first(only_session.as_deref())?;
    sessions.retain(|row| {
        let cursor = starting_cursor(&state, row, options);
        cursor.stamp != row.source_stamp || (model.is_some() && cursor.model < row.turns)
    });
    let sessions_left = sessions.len().saturating_sub(options.limit);
    sessions.truncate(options.limit);

    let mut run = Run {
        checkout,
        options,
        catalog: &project.catalog,
        sources: Sources::open(checkout, only_session)?,
        reconciler: Reconciler::new(checkout, semantic, options),
        state,
        state_folder,
        report: EvolveReport {
            sessions_read: sessions.len(),
            sessions_left,
            model: model.as_ref().map(Model::label),
            dry_run: options.dry_run,
            ..EvolveReport::default()
        },
    };
    run.read_with_patterns(&sessions)?;
    if let Some(model) = &model {
        run.read_with_model(model, &sessions)?;
    }
    run.finish()
}

/// Returns where this run starts reading a session.
fn starting_cursor(state: &State, row: &SessionRow, options: &EvolveOptions) -> Cursor {
    match state.sessions.get(&row.head.id) {
        Some(cursor) if !options.force => *cursor,
        _ => Cursor::default(),
    }
}

/// What the steps of one run share.
struct Run<'a> {
    checkout: &'a Checkout,
    options: &'a EvolveOptions,
    catalog: &'a Catalog,
    sources: Sources<'a>,
    reconciler: Reconciler<'a>,
    state: State,
    state_folder: StateFolder,
    report: EvolveReport,
}

impl Run<'_> {
    /// Stores what can be found without a model, in highlights, in `sessions` and in commits.
    fn read_with_patterns(&mut self, sessions: &[&SessionRow]) -> Result<()> {
        let _stage = tracing::debug_span!("read_with_patterns").entered();
        let mut candidates = self.sources.highlight_candidates();
        for row in sessions {
            let cursor = starting_cursor(&self.state, row, self.options);
            let first_turn = cursor.patterns.min(row.turns).saturating_sub(REREAD_TURNS);
            let mut session = self.catalog.open_row(row)?;
            candidates.extend(self.sources.session_candidates(
                &mut session,
                first_turn,
                &self.state,
            )?);
            let advanced = Cursor {
                stamp: row.source_stamp,
                patterns: row.turns,
                model: cursor.model.min(row.turns),
            };
            self.state.sessions.insert(row.head.id.clone(), advanced);
        }
        if self.options.session.is_none() {
            candidates.extend(self.read_commits());
        }
        self.store(candidates)?;
        self.save_state()
    }

    /// Returns the candidates in the unread commits, oldest first, and marks the commits as read.
    fn read_commits(&mut self) -> Vec<Candidate> {
        let Some(git) = Git::open(self.checkout.root()) else { return Vec::new() };
        let Some(commits) = git.recent_commits(None, MAX_COMMITS) else {
            self.checkout.warn(format!("commits are left out, because {}", HistoryGap::Unreadable));
            return Vec::new();
        };
        let mut candidates = Vec::new();
        for commit in commits.iter().rev() {
            if self.options.force || !self.state.commits.contains(&commit.id) {
                self.report.commits_read += 1;
                candidates.extend(self.sources.commit_candidate(&git, commit));
            }
        }
        self.state.commits = commits.into_iter().map(|commit| commit.id).collect();
        candidates
    }

    /// Has the model read `sessions`, one window of turns at a time. Progress is saved after each.
    fn read_with_model(&mut self, model: &Model, sessions: &[&SessionRow]) -> Result<()> {
        let _stage = tracing::debug_span!("read_with_model").entered();
        let reader = ModelReader { checkout: self.checkout, options: self.options, model };
        let mut has_stopped = false;
        for (done, row) in sessions.iter().enumerate() {
            self.checkout.work_progress("distilling", "sessions")(done, sessions.len());
            let mut session = self.catalog.open_row(row)?;
            let mut next_turn = self.cursor_of(row).model;
            while next_turn < row.turns && !has_stopped {
                let highlights = self.sources.highlights();
                match reader.read_window(&mut session, next_turn, highlights, &mut self.report)? {
                    Outcome::Read { mut candidates, end } => {
                        self.sources.attach_to_files(&mut candidates, &mut session);
                        self.store(candidates)?;
                        next_turn = end;
                        self.cursor_of(row).model = end;
                        self.save_state()?;
                    }
                    Outcome::SkipSession => break,
                    Outcome::Stop => has_stopped = true,
                }
            }
            if next_turn < row.turns {
                self.report.sessions_left += 1;
            }
        }
        Ok(())
    }

    /// Ages the unreviewed memories, and brings the agents' instruction files up to date.
    fn finish(mut self) -> Result<EvolveReport> {
        let is_for_team = self.options.place == Place::Team;
        if is_for_team {
            let pending = Review::of(self.checkout).pending(Some(Place::Personal));
            self.report.kept_personal = pending.len();
        }
        if !self.options.dry_run {
            self.report.faded = sweep_extracted(self.checkout, self.options.place)?;
            prompts::refresh_blocks(self.checkout, is_for_team && !self.report.changes.is_empty());
        }
        Ok(self.report)
    }

    fn store(&mut self, candidates: Vec<Candidate>) -> Result<()> {
        self.report.changes.extend(self.reconciler.reconcile_all(candidates)?);
        Ok(())
    }

    fn cursor_of(&mut self, row: &SessionRow) -> &mut Cursor {
        self.state.sessions.entry(row.head.id.clone()).or_default()
    }

    fn save_state(&self) -> Result<()> {
        if self.options.dry_run { Ok(()) } else { self.state_folder.save(&self.state) }
    }
}

/// Lowers the confidence of old memories that nobody has reviewed, and returns how many changed.
fn sweep_extracted(checkout: &Checkout, place: Place) -> Result<usize> {
    let store = loading::load(checkout);
    let extracted: Vec<&Entry> = store
        .entries
        .iter()
        .filter(|entry| entry.memory.place == place && entry.memory.is_extracted())
        .collect();
    Ok(sweep::sweep(&store, &extracted, None, false)?.len())
}
