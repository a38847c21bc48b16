//! The catalog's sessions together with their subagents, whose work counts as their parent's.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::archive::file::Archive;
use super::model::{Agent, Turn};
use super::scope::ProjectScope;
use super::search::{Catalog, SessionRow};
use super::summary::{OpenSession, SessionSummary};
use crate::base::error::Result;
use crate::base::fs::RelPath;
use crate::base::log::OkOrLog;

/// Conditions that a listed session must all meet.
#[derive(Default)]
pub(super) struct SessionFilter<'a> {
    /// The project that it took place in, or `None` for any.
    pub(super) scope: Option<&'a ProjectScope>,
    /// The earliest time of its last turn, in seconds since 1970.
    pub(super) since: Option<i64>,
    pub(super) agent: Option<Agent>,
    pub(super) min_turns: u32,
    pub(super) edited: Option<EditedPath<'a>>,
}

/// A file or folder whose edits are looked for.
#[derive(Clone)]
pub(super) struct EditedPath<'a> {
    pub(super) scope: &'a ProjectScope,
    /// Its root-relative path, followed by the paths that it had before it was renamed.
    pub(super) names: Vec<String>,
}

impl EditedPath<'_> {
    /// Tells whether a path that a tool edited is this file, or lies in this folder.
    pub(super) fn covers(&self, editor: &SessionRow, edited: &str) -> bool {
        self.scope
            .relative_path_from(&editor.head.home, edited)
            .is_some_and(|path| self.names.iter().any(|name| RelPath::new(&path).is_within(name)))
    }

    fn is_folder(&self) -> bool {
        self.names.first().is_some_and(|name| self.scope.root().join(name).is_dir())
    }
}

/// A turn that edited a file.
pub(super) struct FileEdit<'c> {
    /// The session or subagent that the turn belongs to.
    pub(super) editor: &'c SessionRow,
    pub(super) turn: Turn,
}

/// A catalog, with each session's subagents looked up.
pub(super) struct SessionTree<'c> {
    catalog: &'c Catalog,
    subagents_by_parent: HashMap<&'c str, Vec<&'c SessionRow>>,
}

impl<'c> SessionTree<'c> {
    pub(super) fn of(catalog: &'c Catalog) -> Self {
        let mut subagents_by_parent: HashMap<&str, Vec<&SessionRow>> = HashMap::default();
        for row in catalog.rows() {
            if let Some(parent) = &row.head.parent {
                subagents_by_parent.entry(parent).or_default().push(row);
            }
        }
        Self { catalog, subagents_by_parent }
    }

    /// Returns the sessions that pass `filter`, the latest first. Subagents are never listed.
    pub(super) fn matching(&self, filter: &SessionFilter<'_>) -> Vec<&'c SessionRow> {
        let is_wanted = |row: &&SessionRow| {
            row.head.parent.is_none()
                && filter.scope.is_none_or(|scope| scope.contains(&row.head.home))
                && filter.since.is_none_or(|since| row.head.ended >= Some(since))
                && filter.agent.is_none_or(|agent| row.head.agent == agent)
                && row.turns - row.inherited_turns >= filter.min_turns
        };
        let mut rows: Vec<&SessionRow> = self.catalog.rows().filter(is_wanted).collect();
        if let Some(path) = &filter.edited {
            rows = rows.into_par_iter().filter(|row| self.last_edit(row, path).is_some()).collect();
        }
        rows.sort_by(|a, b| {
            b.head.ended.cmp(&a.head.ended).then_with(|| a.head.id.cmp(&b.head.id))
        });
        rows
    }

    /// Opens a session. Its summary leaves out what a fork copied, and adds its subagents' edits.
    pub(super) fn open(&self, row: &'c SessionRow) -> Result<OpenSession> {
        let mut archive = self.catalog.archive(row)?;
        let own = row.inherited_turns..archive.len();
        let mut summary = SessionSummary::of(&archive);
        if row.inherited_turns > 0 {
            summary.files =
                archive.turns(own.clone()).flatten().flat_map(|turn| turn.files).collect();
        }
        for subagent in self.subagents(row) {
            summary.subagents.push(subagent.head.id.clone());
            if subagent.has_edits()
                && let Some(archive) = self.readable_archive(subagent)
            {
                summary.files.extend(archive.edited_files());
            }
        }
        let mut seen = HashSet::default();
        summary.files.retain(|file| seen.insert(file.clone()));
        summary.turn_count = own.len() as u32;
        summary.prompt_count = summary.prompt_count.saturating_sub(row.inherited_prompts);
        summary.fork_of = row.fork_of.clone();
        if summary.resume.is_some() && !row.source_exists() {
            summary.resume = None;
        }
        Ok(OpenSession { summary, archive, own_turns: own })
    }

    /// Returns the latest edit of `path` by a session or by any of its subagents.
    pub(super) fn last_edit(
        &self,
        row: &'c SessionRow,
        path: &EditedPath<'_>,
    ) -> Option<FileEdit<'c>> {
        let is_folder = path.is_folder();
        // The catalog rules most sessions out, so that their archives need not be opened.
        let may_have_edited = |editor: &&SessionRow| {
            editor.has_edits()
                && (is_folder || path.names.iter().any(|name| editor.may_have_edited(name)))
        };
        std::iter::once(row)
            .chain(self.subagents(row).iter().copied())
            .filter(may_have_edited)
            .filter_map(|editor| Some(FileEdit { editor, turn: self.last_own_edit(editor, path)? }))
            .max_by_key(|edit| edit.turn.seconds())
    }

    fn last_own_edit(&self, row: &SessionRow, path: &EditedPath<'_>) -> Option<Turn> {
        let has_path = |files: &[String]| files.iter().any(|file| path.covers(row, file));
        let mut archive = self.readable_archive(row)?;
        let block = archive.footer.blocks.iter().rfind(|block| has_path(&block.edited))?;
        let indexes = block.turns.start.max(row.inherited_turns)..block.turns.end;
        archive.turns(indexes).flatten().rfind(|turn| has_path(&turn.files))
    }

    pub(super) fn readable_archive(&self, row: &SessionRow) -> Option<Archive> {
        self.catalog.archive(row).ok_or_log("open a session's archive")
    }

    pub(super) fn subagents(&self, row: &SessionRow) -> &[&'c SessionRow] {
        self.subagents_by_parent.get(row.head.id.as_str()).map_or(&[], Vec::as_slice)
    }
}
