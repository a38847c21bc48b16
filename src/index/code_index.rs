//! [`Index`], through which queries read what is known about a project's files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashSet;

use super::file::File;
use super::history::History;
use super::resident::ResidentIndex;
use super::segment::{Document, StoredDocument};
use super::snapshot::Snapshot;
use crate::base::cache::CacheDir;
use crate::base::error::{Error, Result};
use crate::base::fs::RelPath;
use crate::base::jagged::Jagged;
use crate::base::parallel::{self, Progress};
use crate::base::text::{prose, sorted_set};
use crate::fulltext::Term;
use crate::fulltext::postings::Posting;
use crate::git::{Git, Rename, Staged};
use crate::scan::facts::{Links, Outline};
use crate::scan::graph::ImportGraph;
use crate::scan::read::SkipReason;
use crate::scan::role::FileKind;
use crate::scan::source::FileSource;
use crate::scan::tree::FileTree;
use crate::scan::{FileId, FileIds};

/// A project that has at most this many source files for each nested repository but one is only a
/// parent of those repositories, with a few scripts of its own.
const MAX_SOURCES_PER_NESTED_REPOSITORY: usize = 3;

/// Whether an answer needs git's history as well as the files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IndexScope {
    Files,
    FilesAndHistory,
}

/// What an index has learned of renames so far. Nothing is read until a path is missing.
#[derive(Default)]
pub(super) struct RenameSources {
    /// Where to find the history, if the index was opened without it.
    pub(super) history_store: Option<CacheDir>,
    pub(super) history: OnceLock<History>,
    pub(super) git: OnceLock<Option<Mutex<Git>>>,
    pub(super) uncommitted: OnceLock<Vec<Rename>>,
}

/// A project's files, their contents and their import graph, as they were when it was opened.
pub(crate) struct Index {
    pub(crate) root: PathBuf,
    /// If this is set, the index describes what is staged instead of the working tree.
    staged: Option<Arc<Staged>>,
    snapshot: Arc<Snapshot>,
    /// This is empty unless history was asked for.
    pub(crate) history: History,
    pub(super) renames: RenameSources,
    files_by_document: OnceLock<Jagged<FileId>>,
}

impl Index {
    /// Loads the index from the cache and brings it up to date.
    pub(super) fn open(
        root: &Path,
        cache: Option<&Path>,
        resident: Option<&ResidentIndex>,
        depth: IndexScope,
        progress: Progress<'_>,
    ) -> Self {
        let _stage = tracing::debug_span!("index").entered();
        let store = Self::cache_dir(cache, root);
        let load = || Snapshot::current(root, &store, progress);
        let read_files = || match resident {
            Some(resident) => resident.current(root, load),
            None => Arc::new(load()),
        };
        let (snapshot, history) = match depth {
            IndexScope::Files => (read_files(), History::default()),
            IndexScope::FilesAndHistory => {
                parallel::join(read_files, || History::current(root, &store))
            }
        };
        Self {
            root: root.to_owned(),
            staged: None,
            snapshot,
            history,
            renames: RenameSources {
                history_store: (depth == IndexScope::Files).then_some(store),
                ..RenameSources::default()
            },
            files_by_document: OnceLock::new(),
        }
    }

    /// Returns the folder of the cache that holds the index of the project at `root`.
    pub(super) fn cache_dir(cache: Option<&Path>, root: &Path) -> CacheDir {
        CacheDir::new(cache, "code", root)
    }

    /// Returns an index of what is staged, which is never saved.
    pub(super) fn open_staged(
        root: &Path,
        cache: Option<&Path>,
        staged: &Arc<Staged>,
        progress: Progress<'_>,
    ) -> Self {
        let store = Self::cache_dir(cache, root);
        let mut snapshot = Snapshot::current(root, &store, progress);
        snapshot.switch_to_staged(root, staged);
        Self {
            root: root.to_owned(),
            staged: Some(Arc::clone(staged)),
            snapshot: Arc::new(snapshot),
            history: History::default(),
            renames: RenameSources { history_store: Some(store), ..RenameSources::default() },
            files_by_document: OnceLock::new(),
        }
    }

    /// Returns the searchable files, sorted by path. A file's id is its position here.
    pub(crate) fn files(&self) -> &[File] {
        &self.snapshot.files
    }

    pub(crate) fn file(&self, file: FileId) -> &File {
        &self.files()[file.index()]
    }

    pub(crate) fn path(&self, file: FileId) -> &RelPath {
        &self.file(file).path
    }

    pub(crate) fn ids(&self) -> FileIds {
        FileIds::new(0..self.files().len())
    }

    /// Returns the id of the searchable file at `path`.
    pub(crate) fn id(&self, path: &str) -> Option<FileId> {
        self.files().binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(FileId::new)
    }

    /// Returns the ids of the files in `folder`, at any depth.
    pub(crate) fn ids_within(&self, folder: &str) -> FileIds {
        if folder.is_empty() {
            return self.ids();
        }
        let count_before =
            |bound: &str| self.files().partition_point(|file| file.path.as_str() < bound);
        // `0` is the character after `/`, so these two bounds enclose all that starts with
        // `folder/`.
        FileIds::new(count_before(&format!("{folder}/"))..count_before(&format!("{folder}0")))
    }

    /// Returns the paths of all the project's files, searchable or not.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        let unsearchable = self.snapshot.unsearchable.iter().map(|path| &**path);
        self.files().iter().map(|file| &*file.path).chain(unsearchable)
    }

    /// Returns a view of the files for code that looks up paths and reads manifests.
    pub(crate) fn tree(&self) -> FileTree<'_> {
        self.snapshot.tree(self.source(), &[])
    }

    /// Returns what ties a file to others, such as its imports. Files outside the map have nothing.
    pub(crate) fn links(&self, file: FileId) -> Links {
        self.snapshot.links(self.file(file)).unwrap_or_default()
    }

    /// Returns the summary of a file's contents, or `None` if the file was skipped.
    pub(crate) fn document(&self, file: FileId) -> Option<&Document> {
        self.stored(file).map(StoredDocument::document)
    }

    /// Counts the documents, including those that no longer belong to any file.
    pub(crate) fn document_count(&self) -> usize {
        self.snapshot.segments.document_count()
    }

    /// Returns a file's symbols, exports and summary. A skipped file has an empty outline.
    pub(crate) fn outline(&self, file: FileId) -> Outline {
        self.stored(file).and_then(StoredDocument::outline).unwrap_or_default()
    }

    /// Works like [`Self::outline`] but leaves out the symbols, which is several times quicker.
    pub(crate) fn outline_without_symbols(&self, file: FileId) -> Outline {
        self.stored(file).and_then(StoredDocument::outline_without_symbols).unwrap_or_default()
    }

    /// Returns the number of words in each chunk of a document, as little-endian `u16`s.
    pub(crate) fn chunk_lengths(&self, document: u32) -> &[[u8; 2]] {
        self.snapshot.segments.get(document).map_or(&[], StoredDocument::chunk_lengths)
    }

    /// Calls `visit` with the postings of `term`, in order of document and then of chunk. Some of
    /// the documents may no longer belong to any file.
    pub(crate) fn for_each_posting(&self, term: Term, visit: impl FnMut(Posting)) {
        self.snapshot.segments.for_each_posting(term, visit);
    }

    /// Returns the files whose text has `term`.
    pub(crate) fn files_with(&self, term: Term) -> Vec<FileId> {
        let files_by_document = self.files_by_document.get_or_init(|| self.group_by_document());
        let mut files = Vec::new();
        let mut previous_document = None;
        self.for_each_posting(term, |posting| {
            if previous_document != Some(posting.document) {
                files.extend(files_by_document.row(posting.document as usize));
                previous_document = Some(posting.document);
            }
        });
        files
    }

    /// Returns, for each file, the sorted terms of its name.
    pub(crate) fn name_terms(&self) -> &Jagged<Term> {
        &self.snapshot.name_terms
    }

    /// Returns, for each file, the sorted terms of the folders above it.
    pub(crate) fn folder_terms(&self) -> &Jagged<Term> {
        &self.snapshot.folder_terms
    }

    /// Reads a file's text, which the index does not store. Returns `None` for one that is skipped.
    pub(crate) fn text(&self, file: FileId) -> Option<String> {
        self.file(file).read(self.source()).ok()
    }

    pub(crate) fn graph(&self) -> &ImportGraph {
        &self.snapshot.graph
    }

    /// Builds the graph as it would be with `extra` files, which take the ids after the real ones.
    pub(crate) fn graph_with(&self, extra: Vec<(&str, Links)>) -> ImportGraph {
        self.snapshot.build_graph(self.source(), extra)
    }

    /// Returns the files that import `file`, apart from tests.
    pub(crate) fn importers(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let importers = self.graph().importers(file).iter().copied();
        importers.filter(|&importer| !self.file(importer).role.is_test)
    }

    /// Returns, for each recent commit from the newest on, the searchable files that it changed.
    pub(crate) fn files_by_commit(&self) -> Jagged<FileId> {
        let ids: Vec<Option<FileId>> =
            self.history.paths.iter().map(|path| self.id(path)).collect();
        let commits = self.history.changed.rows();
        commits.map(|paths| paths.iter().filter_map(|&path| ids[path as usize])).collect()
    }

    /// Returns the paths that could not be read, sorted by cause. Nested repositories are among
    /// them only if the project has hardly any source of its own.
    pub(crate) fn skipped(&self) -> Vec<(SkipReason, &str)> {
        let mut skipped = Vec::new();
        for file in self.files() {
            if let Some(cause) = file.skip_reason()
                && cause != SkipReason::NotSource
            {
                skipped.push((cause, file.path.as_str()));
            }
        }
        let is_mostly_nested = self.is_mostly_nested();
        for (path, cause) in &self.snapshot.survey.skipped {
            if *cause != SkipReason::NestedRepository || is_mostly_nested {
                skipped.push((*cause, path.as_str()));
            }
        }
        for (path, cause) in self.graph().manifests_read.skipped() {
            skipped.push((cause, path));
        }
        sorted_set(skipped)
    }

    /// Returns the folders that were passed over because they are repositories or submodules.
    pub(crate) fn nested_repositories(&self) -> impl Iterator<Item = &str> {
        let skipped = self.snapshot.survey.skipped.iter();
        skipped
            .filter(|(_, cause)| *cause == SkipReason::NestedRepository)
            .map(|(path, _)| path.as_str())
    }

    /// Tells whether the code below the root seems to lie in nested repositories.
    pub(crate) fn is_mostly_nested(&self) -> bool {
        let Some(others) = self.nested_repositories().count().checked_sub(1) else { return false };
        let is_source = |file: &&File| {
            matches!(file.role.kind, FileKind::Code | FileKind::OtherSource)
                && !file.role.is_guess
                && !file.role.is_peripheral
        };
        let mut sources = self.files().iter().filter(is_source);
        sources.nth(others * MAX_SOURCES_PER_NESTED_REPOSITORY).is_none()
    }

    /// Tells whether `path` is one of the project's files, or a folder that holds one.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.id(path).is_some()
            || !self.ids_within(path).is_empty()
            || self.snapshot.unsearchable.iter().any(|listed| listed.is_within(path))
    }

    /// Fails, with the likeliest correction as a hint, unless the project has `path`.
    pub(crate) fn require(&self, path: &str) -> Result<()> {
        if self.has(path) {
            Ok(())
        } else {
            Err(self.not_found(path, "is not among the project's files"))
        }
    }

    /// Returns the error for a missing path. `problem` completes a sentence that starts with it.
    pub(crate) fn not_found(&self, path: &str, problem: &str) -> Error {
        Error::not_found(format!("`{path}` {problem}")).with_hint(self.hint_for_missing(path))
    }

    fn hint_for_missing(&self, path: &str) -> String {
        let holds_path = |folder: &&str| RelPath::new(path).is_within(folder);
        if let Some(folder) = self.nested_repositories().find(holds_path) {
            return format!(
                "{folder} is a nested repository or submodule, so run lodemap inside it"
            );
        }
        if self.root.join(path).symlink_metadata().is_ok() {
            return "it is empty, ignored or a symlink, so it is not scanned".to_owned();
        }
        if self.history.paths.iter().any(|old| old == path) {
            return "it was deleted; `lodemap impact` still shows what depended on it".to_owned();
        }
        let folders: HashSet<&RelPath> = self.paths().flat_map(RelPath::ancestors).collect();
        let similar =
            prose::closest_spellings(path, self.paths().chain(folders).map(RelPath::as_str));
        if similar.is_empty() {
            "`lodemap map` lists the modules, and `lodemap locate` finds a file by words".to_owned()
        } else {
            format!("did you mean {}?", similar.join(" or "))
        }
    }

    fn source(&self) -> FileSource<'_> {
        FileSource { root: &self.root, staged: self.staged.as_deref() }
    }

    fn stored(&self, file: FileId) -> Option<StoredDocument<'_>> {
        self.snapshot.segments.get(self.file(file).document()?)
    }

    fn group_by_document(&self) -> Jagged<FileId> {
        let mut files = vec![Vec::new(); self.document_count()];
        for id in self.ids() {
            if let Some(document) = self.file(id).document() {
                files[document as usize].push(id);
            }
        }
        files.into_iter().collect()
    }
}
