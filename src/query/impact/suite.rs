//! A project's runnable tests, indexed for finding those that concern a file.

use foldhash::{HashMap, HashSet};

use super::test_files::{is_runnable_test, subject_of_test};
use crate::base::fs::RelPath;
use crate::base::jagged::Jagged;
use crate::fulltext::Term;
use crate::fulltext::bm25::rarity;
use crate::index::{Index, recency_weight};
use crate::scan::FileId;
use crate::scan::graph::ImportGraph;

/// A change to a test counts half after this many commits.
const ACTIVITY_HALF_LIFE: f32 = 10.0;

pub(crate) struct TestSuite<'a> {
    pub(super) index: &'a Index,
    /// The files that each recent commit changed, newest commit first.
    pub(super) commits: &'a Jagged<FileId>,
    /// Whether each file is a test, by file id.
    is_test: Vec<bool>,
    pub(super) test_count: usize,
    recent_changes: HashMap<FileId, f32>,
    /// The tests by the name that they are named after. See [`subject_of_test`].
    pub(super) by_subject: HashMap<&'a str, Vec<FileId>>,
    /// The tests whose subject has several words, by the first of those.
    pub(super) by_first_word: HashMap<&'a str, Vec<FileId>>,
    /// How many tests have each term in their path.
    path_term_counts: HashMap<Term, usize>,
}

impl<'a> TestSuite<'a> {
    pub(crate) fn new(index: &'a Index, commits: &'a Jagged<FileId>) -> Self {
        let mut suite = Self {
            index,
            commits,
            is_test: vec![false; index.files().len()],
            test_count: 0,
            recent_changes: HashMap::default(),
            by_subject: HashMap::default(),
            by_first_word: HashMap::default(),
            path_term_counts: HashMap::default(),
        };
        for file in index.ids() {
            if is_runnable_test(index, file) {
                suite.add(file);
            }
        }
        for (age, files) in commits.rows().enumerate() {
            for &file in files {
                if suite.contains(file) {
                    *suite.recent_changes.entry(file).or_default() +=
                        recency_weight(age, ACTIVITY_HALF_LIFE);
                }
            }
        }
        suite
    }

    fn add(&mut self, test: FileId) {
        self.is_test[test.index()] = true;
        self.test_count += 1;
        let subject = subject_of_test(self.index.path(test));
        self.by_subject.entry(subject).or_default().push(test);
        if let Some((first_word, _)) = subject.split_once(['-', '_', '.']) {
            self.by_first_word.entry(first_word).or_default().push(test);
        }
        for term in path_terms(self.index, test) {
            *self.path_term_counts.entry(term).or_default() += 1;
        }
    }

    /// Tells whether `file` is a runnable test. The id of a deleted file is allowed.
    pub(super) fn contains(&self, file: FileId) -> bool {
        self.is_test.get(file.index()) == Some(&true)
    }

    /// Tells whether `file` is not a test itself, but has tests in it.
    pub(super) fn has_inline_tests(&self, file: FileId) -> bool {
        self.is_test.get(file.index()) == Some(&false)
            && self.index.document(file).is_some_and(|document| document.has_inline_tests)
    }

    /// Returns the number of commits that changed `test`, in which older ones count for less.
    pub(super) fn recent_changes(&self, test: FileId) -> f32 {
        self.recent_changes.get(&test).copied().unwrap_or(0.0)
    }

    /// Returns the IDF of `term` among the tests' paths, or `None` if no test's path has it.
    pub(super) fn path_idf(&self, term: Term) -> Option<f32> {
        self.path_term_counts.get(&term).map(|&count| rarity(count, self.test_count))
    }

    /// Returns the tests that depend on `files`, each with its smallest number of steps from them.
    pub(super) fn dependent_tests(
        &self,
        files: &[FileId],
        graph: &ImportGraph,
    ) -> HashMap<FileId, usize> {
        let mut distances: HashMap<FileId, usize> = HashMap::default();
        if self.test_count == 0 {
            return distances;
        }
        let mut record = |test: FileId, steps: usize| {
            let known = distances.entry(test).or_insert(steps);
            *known = steps.min(*known);
        };
        // The files come nearest first, so only a package's first binary matters.
        let mut seen_packages = HashSet::default();
        let not_deleted = files.iter().filter(|file| file.index() < self.is_test.len());
        for (file, steps) in not_deleted.map(|&file| (file, 0)).chain(graph.dependents(files)) {
            if steps > 0 && self.contains(file) {
                record(file, steps);
            } else if let Some(package) = self.package_of_binary(file)
                && seen_packages.insert(package)
            {
                let integration_tests = self.index.ids_within(&package.child("tests"));
                for test in integration_tests.filter(|&test| self.contains(test)) {
                    record(test, steps + usize::from(test != file));
                }
            }
        }
        distances
    }

    /// Returns the folder of the Cargo package of which `file` is a `main.rs`. The files in its
    /// `tests` folder run the binary without importing it.
    fn package_of_binary(&self, file: FileId) -> Option<&'a RelPath> {
        let index = self.index;
        // A deleted file has no entry.
        let entry = index.files().get(file.index())?;
        let path = &entry.path;
        if !path.ends_with("/main.rs") || entry.role.is_test {
            return None;
        }
        path.ancestors().find(|folder| index.id(&folder.child("Cargo.toml")).is_some())
    }
}

/// Returns the terms of a file's name and then those of its folders.
pub(super) fn path_terms(index: &Index, file: FileId) -> impl Iterator<Item = Term> {
    let name = index.name_terms().row(file.index());
    name.iter().chain(index.folder_terms().row(file.index())).copied()
}
