//! `why`: what was recorded about a file or symbol, and the sessions and commits that shaped it.

mod answer;
mod commits;
mod display;

pub use answer::Why;

use super::extensions::{EditingSessions, SessionHistory};
use super::reasons::Reasons;
use super::sources::Sources;
use super::symbols::codebase::Codebase;
use super::symbols::definition::Definition;
use super::symbols::target::{self, Piece};
use crate::base::error::{Error, Result};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::context::knowledge::RecordKind;
use crate::context::record_files::RecordFiles;
use crate::context::{Context, infer};
use crate::git::PastCommit;
use crate::index::modules::module_of;
use crate::index::{Checkout, Index};
use crate::memory::{AnchorResolver, Target};
use crate::scan::FileId;

pub(crate) const DEFAULT_LIMIT: usize = 10;

/// A file or folder, and perhaps the full name of a symbol in it.
#[derive(PartialEq)]
struct Subject {
    path: RelPathBuf,
    symbol: Option<String>,
}

/// Collects what is known about `target`, which is a file, a folder or a definition.
pub(crate) fn run(
    checkout: &Checkout,
    target: &str,
    limit: usize,
    sessions: Option<&dyn SessionHistory>,
) -> Result<Why> {
    let Sources { index, knowledge, memories } = Sources::load(checkout);
    let _stage = tracing::debug_span!("why").entered();
    let code = AnchorResolver::new(&index);
    let subjects = subjects(checkout, &code, target)?;
    let store = memories.with_decisions(&Context::of(checkout).folder());
    let reasons = Reasons::new(&code, &store, &knowledge);

    let more_definitions = subjects.len().saturating_sub(limit.max(1));
    let mut answers = subjects
        .into_iter()
        .take(limit.max(1))
        .map(|subject| explain(checkout, &code, &reasons, sessions, subject, limit));
    let first =
        answers.next().ok_or_else(|| Error::not_found(format!("`{target}` names no code")))?;
    Ok(Why { others: answers.collect(), more_definitions, ..first })
}

/// Returns what `typed` names, which is several definitions if it is ambiguous.
fn subjects(checkout: &Checkout, code: &AnchorResolver<'_>, typed: &str) -> Result<Vec<Subject>> {
    let index = code.index;
    // An anchor can name more than definitions, such as a document's heading.
    if let Ok(Target { path, symbol: Some(symbol) }) = Target::parse(checkout, index, typed)
        && let Ok(anchor) = code.make_anchor(&path, Some(symbol))
    {
        return Ok(vec![Subject { path, symbol: anchor.symbol }]);
    }
    let definitions = match target::resolve(checkout, &Codebase::new(index), typed)? {
        Piece::Path(path) => return Ok(vec![Subject { path, symbol: None }]),
        Piece::Definitions(definitions) => definitions,
    };
    let subject = |definition: &Definition| Subject {
        path: index.path(definition.file()).to_owned(),
        symbol: Some(definition.qualified_name()),
    };
    let mut subjects: Vec<Subject> = definitions.iter().map(subject).collect();
    // Overloads share their memories and their history.
    subjects.dedup();
    Ok(subjects)
}

fn explain(
    checkout: &Checkout,
    code: &AnchorResolver<'_>,
    reasons: &Reasons<'_>,
    sessions: Option<&dyn SessionHistory>,
    Subject { path, symbol }: Subject,
    limit: usize,
) -> Why {
    let index = code.index;
    let files = code.files_covered_by(&path);

    let (memories, more_memories) = reasons.memories(&path, symbol.as_deref(), limit);
    let mut history = commits::latest(index, &path, symbol.as_deref(), limit);
    let editing = editing_sessions(checkout, index, sessions, &path, &mut history.commits, limit);
    Why {
        file: if path.is_root() { ".".to_owned() } else { path.to_string() },
        symbol,
        others: Vec::new(),
        more_definitions: 0,
        purpose: purpose(index, &reasons.recorded, &path, &files),
        decisions: reasons.decisions(&path, &files),
        memories,
        more_memories,
        notes: headlines(&reasons.recorded, RecordKind::Note, &files),
        constraints: headlines(&reasons.recorded, RecordKind::Constraint, &files),
        more_sessions: editing.total - editing.latest.len(),
        sessions: editing.latest,
        commits: history.commits,
        has_earlier_commits: history.has_earlier,
        caveats: history.caveats,
    }
}

fn headlines(recorded: &RecordFiles<'_>, kind: RecordKind, files: &[FileId]) -> Vec<String> {
    recorded.concerning(kind, files).map(|record| record.headline.clone()).collect()
}

/// Returns the recorded purpose of a single file's module, or else the inferred purpose.
fn purpose(
    index: &Index,
    recorded: &RecordFiles<'_>,
    path: &RelPath,
    files: &[FileId],
) -> Option<String> {
    if files.len() == 1
        && let Some(purpose) = headlines(recorded, RecordKind::Purpose, files).pop()
    {
        return (!purpose.is_empty()).then_some(purpose);
    }
    let is_file = index.id(path).is_some();
    infer::module_purpose(index, if is_file { module_of(path) } else { path })
}

/// Returns the sessions that edited `path`. A failure is only a warning, because the rest of the
/// answer still holds.
fn editing_sessions(
    checkout: &Checkout,
    index: &Index,
    sessions: Option<&dyn SessionHistory>,
    path: &RelPath,
    commits: &mut [PastCommit],
    limit: usize,
) -> EditingSessions {
    let Some(sessions) = sessions else { return EditingSessions::default() };
    sessions.editing_sessions(index.history.names_of(path), commits, limit).unwrap_or_else(
        |cause| {
            checkout.warn(format!("sessions are left out: {}", cause.message()));
            EditingSessions::default()
        },
    )
}
