//! What an agent is told after it has edited files.

use super::coverage::{Coverage, RecordsVersion};
use super::fact::{Fact, Key};
use super::journal::Said;
use super::quoting::{name, quote};
use super::read::{Records, with_records};
use super::section::{Section, Topic};
use crate::base::fs::{RelPath, RelPathBuf, confine};
use crate::base::text::{budget, prose};
use crate::index::{Checkout, Index};
use crate::query::impact::{
    AffectedUse, ChangedDefinition, DefinitionChange, EditCheck, TestCommand, check_edit,
    interface_digest, is_stale_in,
};
use crate::query::symbols::uses::Certainty;
use crate::scan::source::FileSource;

const MAX_USES: usize = 8;
const MAX_NAMED_FILES: usize = 3;

/// Sends what the edits to `paths` may have broken. With `with_file_records`, it also sends what
/// is recorded about those files, which not every client can be told before an edit.
pub(super) fn sections(
    checkout: &Checkout,
    paths: &[RelPathBuf],
    said: &Said,
    with_file_records: bool,
    send: impl Fn(Section),
) {
    if paths.is_empty() {
        return;
    }
    let (version, interfaces) = rayon::join(
        || RecordsVersion::now(checkout),
        || Vec::from_iter(paths.iter().map(|path| read_interface(checkout, path))),
    );
    let checks: Vec<Option<Key>> = (paths.iter().zip(interfaces))
        .map(|(path, interface)| version.check_of(path, interface?))
        .collect();
    // Most edits change only the bodies of functions, in a file that has been edited before.
    if checks.iter().all(|check| check.is_some_and(|check| said.has(check)))
        && let Some(coverage) = Coverage::load(checkout, version)
        && !paths.iter().any(|path| coverage.may_turn_stale(path, said))
    {
        return;
    }
    with_records(checkout, version, |records| {
        if with_file_records {
            send(records.section(paths, said));
        }
        let test_searches: Vec<Key> =
            paths.iter().map(|path| Key::of("tests for", path.as_str())).collect();
        let wants_tests = test_searches.iter().any(|&search| !said.has(search));
        let check = check_edit(records.index, paths, wants_tests);

        let searches = checks.into_iter().flatten().collect();
        send(Section { searches, ..broken_uses(records.index, &check) });
        send(stale_memories(records, paths, &check.definitions));
        let tests = check.test_command.map(|command| test_fact(&command, paths));
        send(Section { searches: test_searches, ..Section::new(Topic::TestsForEdit, tests) });
    });
}

/// Returns a digest of a file's names and signatures, or `None` if it is gone or cannot be read.
fn read_interface(checkout: &Checkout, path: &RelPath) -> Option<u64> {
    confine::join_without_symlinks(checkout.root(), path).ok()?;
    let text = FileSource::working_tree(checkout.root()).read_text(path).ok()?;
    Some(interface_digest(path, &text))
}

fn broken_uses(index: &Index, check: &EditCheck) -> Section {
    let facts = check.definitions.iter().filter_map(|definition| {
        let what_happened = match definition.change {
            DefinitionChange::Signature => "has a new signature",
            DefinitionChange::Removed => "is gone",
            _ => return None,
        };
        let (resolved, possible): (Vec<&AffectedUse>, Vec<_>) = (check.uses.iter())
            .filter(|found| found.of == definition.name)
            .partition(|found| found.certainty == Certainty::Resolved);
        if resolved.is_empty() {
            return None;
        }
        let places: Vec<String> =
            resolved.iter().map(|found| format!("{}:{}", name(&found.file), found.line)).collect();
        let symbol = name(&format!("{}:{}", definition.file, definition.name));
        let mut line =
            format!("{symbol} {what_happened}, and is used at {}", budget::list(&places, MAX_USES));
        if !possible.is_empty() {
            line += &format!(", and perhaps at {}", prose::count(possible.len(), "other place"));
        }
        let key = Key::of("uses", (&symbol, first_line(index, definition)));
        Some(Fact::new(key, line, format!("{} of {symbol}", prose::count(places.len(), "use"))))
    });
    Section::new(Topic::BrokenUses, facts)
}

/// Returns the line that a definition starts with, by which a second change to it is news again.
fn first_line(index: &Index, definition: &ChangedDefinition) -> Option<String> {
    if definition.change == DefinitionChange::Removed {
        return None;
    }
    let text = index.text(index.id(&definition.file)?)?;
    text.lines().nth((definition.line as usize).checked_sub(1)?).map(str::to_owned)
}

/// States the stale memories on what was edited, and not those on the files' other definitions.
fn stale_memories(
    records: &Records<'_>,
    paths: &[RelPathBuf],
    edited: &[ChangedDefinition],
) -> Section {
    let memories = paths.iter().flat_map(|path| records.memories(path));
    let stale = memories.filter(|memory| is_stale_in(memory, edited));
    Section::new(Topic::StaleMemories, stale.map(|memory| Fact::of_memory(&memory)))
}

fn test_fact(TestCommand { command, .. }: &TestCommand, paths: &[RelPathBuf]) -> Fact {
    let names: Vec<String> = paths.iter().map(|path| name(path)).collect();
    let subject = format!("tests for {}", budget::list(&names, MAX_NAMED_FILES));
    // Half a command would be worse than none, so one that is too long is left to the budget.
    let line = format!("The likeliest {subject} run with {}.", quote(command, command.len()));
    Fact::new(Key::of("tests", command), line, format!("the {subject}"))
}
