//! `impact`: what a change touches, the files that usually change with it, and the tests to run.

mod affected_uses;
mod answer;
mod changed_paths;
mod changes;
mod companions;
mod diff;
mod display;
mod edit_check;
mod embeds;
mod followed;
mod records;
mod removed_names;
mod review;
mod runners;
mod suite;
mod test_command;
mod test_evidence;
mod test_files;
mod test_history;
mod test_names;
mod test_reach;
mod test_words;
mod tests_to_run;
mod untestable;
mod weights;

pub use answer::{
    AffectedUse, CalleeMemory, Change, ChangedDefinition, Companion, DefinitionChange, Dependent,
    Impact, ModuleNotes, RankedTest, RecordedDecision, TestCommand,
};
use changes::{Baseline, ChangedFile, Changes, Targets};
pub(super) use diff::interface_digest;
pub(crate) use display::{DEFAULT_TEXT_LIMIT, fitting_limit};
pub(super) use edit_check::{EditCheck, check_edit};
pub(super) use records::is_stale_in;
pub(crate) use suite::TestSuite;
pub(crate) use test_files::subject_of_test;
use test_reach::ReachingTests;
pub(crate) use tests_to_run::tests_for_hit;

use super::caveats::{self, Unread};
use super::sources::Sources;
use super::symbols::codebase::Codebase;
use crate::base::error::Result;
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::prose;
use crate::git::{Git, HistoryGap};
use crate::index::{Checkout, Index};
use crate::scan::FileId;
use crate::scan::graph::ImportGraph;
use crate::scan::languages::Language;

/// Finds what `change` touches. With `explain`, each test carries the value of each kind of evidence.
pub(crate) fn run(checkout: &Checkout, change: &Change, explain: bool) -> Result<Impact> {
    let Sources { index, knowledge, memories } = Sources::load(checkout);
    let _stage = tracing::debug_span!("impact").entered();
    let code = Codebase::new(&index);
    let git = Git::open(&index.root);
    let git = git.as_ref();
    let base = changed_paths::base(&index, git, change)?;
    let base_commit = base.as_ref().map(|base| base.commit.as_str());
    let targets = changed_paths::resolve(checkout, &code, git, change, base_commit)?;
    let baseline = git.zip(base_commit).map(|(git, commit)| Baseline { git, commit });

    let Changes { mut files, deleted_links } =
        changes::describe(&index, &targets, baseline.as_ref());
    let definitions = changes::definitions(&files);
    for embedding in embeds::find(&index, &targets.paths) {
        files.push(ChangedFile::embedding(&index, &embedding));
    }
    // The importers of a deleted file still name it, and are the first to break.
    let graph =
        if deleted_links.is_empty() { index.graph() } else { &index.graph_with(deleted_links) };
    let commits = index.files_by_commit();
    let suite = TestSuite::new(&index, &commits);
    let followed = followed::choose(&code, &files);
    let reaching = test_reach::find(&code, &suite, &followed);
    let tests = tests_to_run::tests_for_change(&suite, &files, &reaching, graph, explain);

    let mut impact = Impact {
        changed: targets.paths.iter().map(RelPathBuf::to_string).collect(),
        definitions_not_followed: definitions.len().saturating_sub(followed.len()),
        definitions,
        uses: affected_uses::find(&code, graph, baseline.as_ref(), &followed),
        dependents: dependents(&suite, graph, &changes::ids(&files)),
        changes_with: companions::find(&index, &targets.paths),
        test_command: test_command::for_best(&index, &tests),
        tests,
        decisions: Vec::new(),
        constraints: Vec::new(),
        notes: Vec::new(),
        memories: Vec::new(),
        dependents_unknown: Vec::new(),
        caveats: Vec::new(),
        has_all_imports: true,
        has_all_history: true,
        callee_memories: Vec::new(),
    };
    records::add_records(&mut impact, &index, &knowledge, &targets.paths);
    records::add_memories(&mut impact, &code, &memories, &targets, &followed);
    if !targets.paths.is_empty() {
        add_caveats(&mut impact, &index, git, &targets.paths);
    }
    if base.is_some_and(|base| !base.is_shared) {
        let cause = index.history.gap.map_or_else(String::new, |gap| format!(", perhaps as {gap}"));
        impact.caveats.push(format!(
            "The two branches share no known commit{cause}, so all their differences count as \
             changes."
        ));
    }
    Ok(impact)
}

/// Records what could not be read of the imports and the history that bear on the changed `paths`.
fn add_caveats(impact: &mut Impact, index: &Index, git: Option<&Git>, paths: &[RelPathBuf]) {
    let paths: Vec<&RelPath> = paths.iter().map(|path| &**path).collect();
    let unread = paths.iter().filter(|path| Unread::of(index, path).is_some());
    impact.dependents_unknown = unread.map(|path| path.to_string()).collect();
    impact.caveats = caveats::on_dependents(index, &paths);

    let mut absent = git.map(Git::outside_sparse_checkout).unwrap_or_default();
    absent.retain(|path| Language::for_path(RelPath::new(path)).is_some());
    if !absent.is_empty() {
        let files = prose::count(absent.len(), "source file");
        let caveat = format!("The imports of {files} outside the sparse checkout were not read.");
        impact.caveats.push(caveat);
    }
    impact.has_all_imports = impact.caveats.is_empty();

    impact.has_all_history = index.history.gap.is_none();
    // Outside a repository there is no history to miss.
    if let Some(gap) = index.history.gap.filter(|&gap| gap != HistoryGap::NoRepository) {
        impact.caveats.push(format!(
            "Tests and files that usually change with this may be missing, because {gap}."
        ));
    }
}

/// Returns the paths of the tests for one file as it stands, best first.
pub(super) fn tests_for_file(index: &Index, file: FileId) -> Vec<String> {
    let targets = Targets { paths: vec![index.path(file).to_owned()], ..Targets::default() };
    let files = changes::describe(index, &targets, None).files;
    let commits = index.files_by_commit();
    let suite = TestSuite::new(index, &commits);
    let reaching = ReachingTests::default();
    let tests = tests_to_run::tests_for_change(&suite, &files, &reaching, index.graph(), false);
    tests.into_iter().map(|test| test.file).collect()
}

/// Returns the files other than tests that depend on `changed`, nearest first.
fn dependents(suite: &TestSuite<'_>, graph: &ImportGraph, changed: &[FileId]) -> Vec<Dependent> {
    let index = suite.index;
    let mut dependents = graph.dependents(changed);
    dependents.retain(|&(file, _)| !index.file(file).role.is_test && !suite.contains(file));
    dependents.sort_by_key(|&(file, depth)| (depth, index.file(file).role.is_peripheral, file));
    dependents
        .into_iter()
        .map(|(file, depth)| Dependent { file: index.path(file).to_string(), depth })
        .collect()
}
