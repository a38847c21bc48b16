//! The working tree as it was last seen, and bringing that up to date.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::file::File;
use super::ingest::ingest;
use super::segment::{ContentKey, Document};
use super::segments::Segments;
use crate::base::cache::{Bytes, CacheDir};
use crate::base::fs::{Clock, RelPath, RelPathBuf, Stamp, Stamper};
use crate::base::jagged::Jagged;
use crate::base::log::OkOrLog;
use crate::base::parallel::Progress;
use crate::fulltext::{Analyzer, Term};
use crate::git::Staged;
use crate::git::listing::Freshness;
use crate::scan::FileId;
use crate::scan::facts::Links;
use crate::scan::graph::ImportGraph;
use crate::scan::read::SkipReason;
use crate::scan::role::FileRole;
use crate::scan::source::FileSource;
use crate::scan::tree::FileTree;
use crate::scan::walk::{WalkRecord, walk_after};

pub(super) const SNAPSHOT_FILE: &str = "snapshot";
/// Stamping fewer files than this is not worth handing to another thread.
const MIN_FILES_PER_TASK: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Snapshot {
    /// The cache files that `segments` is loaded from. They come first, so that they can be decoded
    /// alone, and loaded while the rest is decoded.
    segment_names: Vec<String>,
    /// What the last walk depended on, which tells whether the list of files can have changed.
    pub(super) survey: WalkRecord,
    /// The searchable files, sorted by path.
    pub(super) files: Vec<File>,
    /// The files that are listed but never searched, such as images, in sorted order.
    pub(super) unsearchable: Vec<RelPathBuf>,
    /// For each file, the sorted terms of its name.
    pub(super) name_terms: Jagged<Term>,
    /// For each file, the sorted terms of the folders above it.
    pub(super) folder_terms: Jagged<Term>,
    pub(super) graph: ImportGraph,
    #[serde(skip)]
    pub(super) segments: Segments,
}

/// How the working tree differs from a snapshot.
#[derive(Default)]
struct Changes {
    /// The record of the walk is new, which is worth saving even if it found the same files.
    has_new_survey: bool,
    is_graph_stale: bool,
    stale_files: Vec<StaleFile>,
}

/// A file that must be read again.
struct StaleFile {
    id: FileId,
    /// This is taken before reading, so that a write during the read shows next time.
    stamp: Stamp,
}

impl Changes {
    fn is_empty(&self) -> bool {
        !self.has_new_survey && !self.is_graph_stale && self.stale_files.is_empty()
    }
}

impl Snapshot {
    /// Loads the cached snapshot, and updates and saves it if the working tree has changed.
    pub(super) fn current(root: &Path, store: &CacheDir, progress: Progress<'_>) -> Self {
        let loaded_header = store.header(SNAPSHOT_FILE);
        let (mut snapshot, mut changes) = Self::load_and_check(root, store);
        if changes.is_empty() {
            return snapshot;
        }
        let lock = store.lock();
        if store.header(SNAPSHOT_FILE) != loaded_header {
            tracing::debug!("another process has updated the index, so it is loaded again");
            (snapshot, changes) = Self::load_and_check(root, store);
        }
        if !changes.is_empty() {
            let locked_store = lock.as_ref().map(|_| store);
            snapshot.update(FileSource::working_tree(root), changes, locked_store, progress);
            if locked_store.and_then(|store| snapshot.save(store)).is_none() {
                tracing::debug!("the index was not saved, so the next run repeats this work");
            }
        }
        snapshot
    }

    /// Turns a snapshot of the working tree into one of what is staged. Only the files that differ
    /// are read.
    pub(super) fn switch_to_staged(&mut self, root: &Path, staged: &Staged) {
        let source = FileSource { root, staged: Some(staged) };
        self.walk_again(source, Clock::now());
        let mut stale_files = Vec::new();
        for (id, file) in FileId::all().zip(&self.files) {
            if file.stamp == Stamp::UNTRUSTED || !staged.matches_working_file(&file.path) {
                stale_files.push(StaleFile { id, stamp: Stamp::UNTRUSTED });
            }
        }
        let changes = Changes { has_new_survey: true, is_graph_stale: true, stale_files };
        self.update(source, changes, None, &|_, _| {});
    }

    /// Returns a file's links, or `None` if it is not in the code map.
    pub(super) fn links(&self, file: &File) -> Option<Links> {
        if !file.is_mapped() {
            return None;
        }
        self.segments.get(file.document()?)?.links()
    }

    /// Returns a view of the files. The `extra` paths take the ids after the real ones.
    pub(super) fn tree<'a>(&'a self, source: FileSource<'a>, extra: &[&'a str]) -> FileTree<'a> {
        let paths = self.files.iter().map(|file| file.path.as_str());
        let searchable = paths.chain(extra.iter().copied()).collect();
        FileTree::new(source, searchable, self.unsearchable.iter().map(|path| path.as_str()))
    }

    /// Resolves the imports of all files, and of `extra` ones, which take the ids after them.
    pub(super) fn build_graph(
        &self,
        source: FileSource<'_>,
        extra: Vec<(&str, Links)>,
    ) -> ImportGraph {
        let _stage = tracing::debug_span!("graph", files = self.files.len()).entered();
        let (extra_paths, extra_links): (Vec<&str>, Vec<Links>) = extra.into_iter().unzip();
        let mut links: Vec<Option<Links>> =
            self.files.par_iter().map(|file| self.links(file)).collect();
        links.extend(extra_links.into_iter().map(Some));
        ImportGraph::build(self.tree(source, &extra_paths), &links)
    }

    /// Loads the cached snapshot, or starts an empty one, and compares it with the working tree.
    fn load_and_check(root: &Path, store: &CacheDir) -> (Self, Changes) {
        let bytes = store.read(SNAPSHOT_FILE);
        let load_segments = |names: Vec<String>| {
            let _stage = tracing::debug_span!("load", segments = names.len()).entered();
            Segments::load(store, &names)
        };
        let load_and_check = || {
            let mut snapshot: Self = tracing::debug_span!("load").in_scope(|| decode(&bytes));
            let changes = snapshot.check(root);
            (snapshot, changes)
        };
        let ((mut snapshot, mut changes), segments) =
            rayon::join(load_and_check, || load_segments(decode(&bytes)));
        match segments {
            Some(segments) => snapshot.segments = segments,
            None => {
                tracing::debug!("a segment is missing or damaged, so the index is rebuilt");
                snapshot = Self::default();
                changes = snapshot.check(root);
            }
        }
        (snapshot, changes)
    }

    /// Brings the list of files up to date, and finds from their stamps which ones have changed.
    fn check(&mut self, root: &Path) -> Changes {
        let _stage = tracing::debug_span!("check").entered();
        let clock = Clock::now();
        let mut changes = Changes::default();
        let freshness = self.survey.check(root, clock);
        changes.has_new_survey = freshness != Freshness::Current;
        if freshness == Freshness::Stale {
            changes.is_graph_stale = self.walk_again(FileSource::working_tree(root), clock);
        }
        let files = self.files.par_iter().enumerate().with_min_len(MIN_FILES_PER_TASK);
        changes.stale_files = files
            .map_init(
                || Stamper::new(root, clock),
                |stamper, (index, file)| {
                    let stamp = stamper.stamp(&file.path);
                    (!stamp.is_unchanged_since(file.stamp))
                        .then(|| StaleFile { id: FileId::new(index), stamp })
                },
            )
            .flatten_iter()
            .collect();
        if !self.graph.manifests_read.is_current(root, clock) {
            changes.is_graph_stale = true;
        }
        tracing::debug!(
            files = self.files.len(),
            changed = changes.stale_files.len(),
            is_graph_stale = changes.is_graph_stale,
            "checked the working tree"
        );
        changes
    }

    /// Lists the project's files again, and tells whether any were added or removed.
    fn walk_again(&mut self, source: FileSource<'_>, clock: Clock) -> bool {
        let _stage = tracing::debug_span!("walk").entered();
        let listing = walk_after(&self.survey, source, clock);
        tracing::debug!(paths = listing.files.len(), "walked the folders");
        self.survey = listing.record;
        self.replace_paths(listing.files)
    }

    /// Takes over a sorted list of paths, and keeps what is known about those that were there
    /// before. Tells whether the list differs from the old one.
    fn replace_paths(&mut self, paths: Vec<String>) -> bool {
        // A path that was listed but is not searchable has no id.
        let searchable = FileId::all().zip(&self.files).map(|(id, file)| (&*file.path, Some(id)));
        let unsearchable = self.unsearchable.iter().map(|path| (&**path, None));
        let mut old_ids: HashMap<&RelPath, Option<FileId>> = HashMap::default();
        old_ids.reserve(self.files.len() + self.unsearchable.len());
        old_ids.extend(searchable.chain(unsearchable));
        let was_listed = |path: &String| old_ids.contains_key(RelPath::new(path));
        if old_ids.len() == paths.len() && paths.iter().all(was_listed) {
            return false;
        }

        let mut analyzer = Analyzer::default();
        let mut new = Self::default();
        for path in paths {
            let relative = RelPath::new(&path);
            if let Some(&Some(id)) = old_ids.get(relative) {
                new.files.push(self.files[id.index()].clone());
                new.name_terms.push(self.name_terms.row(id.index()).iter().copied());
                new.folder_terms.push(self.folder_terms.row(id.index()).iter().copied());
            } else if let Some(role) = FileRole::for_listed_file(relative) {
                new.name_terms.push(analyzer.term_set(relative.stem()));
                new.folder_terms.push(analyzer.term_set(relative.parent()));
                new.files.push(File::unread(RelPathBuf::new(path), role));
            } else {
                new.unsearchable.push(RelPathBuf::new(path));
            }
        }
        self.files = new.files;
        self.unsearchable = new.unsearchable;
        self.name_terms = new.name_terms;
        self.folder_terms = new.folder_terms;
        true
    }

    /// Reads the stale files, and builds the graph again if it can have changed.
    fn update(
        &mut self,
        source: FileSource<'_>,
        changes: Changes,
        store: Option<&CacheDir>,
        progress: Progress<'_>,
    ) {
        let old_links = self.links_hashes();
        self.read_files(source, changes.stale_files, store, progress);
        if changes.is_graph_stale || old_links != self.links_hashes() {
            self.graph = self.build_graph(source, Vec::new());
        }
    }

    fn read_files(
        &mut self,
        source: FileSource<'_>,
        stale: Vec<StaleFile>,
        store: Option<&CacheDir>,
        progress: Progress<'_>,
    ) {
        // Adding segments renumbers the documents, so until then files are tracked by key.
        let mut keys: Vec<Result<ContentKey, SkipReason>> = self
            .files
            .iter()
            .map(|file| self.document_of(file).map(|document| document.key))
            .collect();

        let stale_files: Vec<&File> =
            stale.iter().map(|stale| &self.files[stale.id.index()]).collect();
        let ingested =
            ingest(source, &stale_files, &self.segments.numbers_by_key(), store, progress);
        for (StaleFile { id, stamp }, key) in stale.into_iter().zip(ingested.keys) {
            // A fault such as too many open files may pass without the file changing.
            let should_retry = key == Err(SkipReason::Unreadable);
            self.files[id.index()].stamp = if should_retry { Stamp::UNTRUSTED } else { stamp };
            keys[id.index()] = key;
        }

        let live: HashSet<ContentKey> = keys.iter().flatten().copied().collect();
        self.segments.extend(ingested.segments, &live, store);
        let numbers = self.segments.numbers_by_key();
        for (file, key) in self.files.iter_mut().zip(keys) {
            file.content =
                key.and_then(|key| numbers.get(&key).copied().ok_or(SkipReason::Unreadable));
        }
    }

    /// Writes the segments before the snapshot that names them, and only then deletes the old ones.
    fn save(&mut self, store: &CacheDir) -> Option<()> {
        let _stage = tracing::debug_span!("save").entered();
        self.segment_names = self.segments.save(store)?;
        store.save(SNAPSHOT_FILE, self)?;
        Segments::delete_all_but(store, &self.segment_names);
        Some(())
    }

    fn document_of(&self, file: &File) -> Result<&Document, SkipReason> {
        let stored = self.segments.get(file.content?).ok_or(SkipReason::Unreadable)?;
        Ok(stored.document())
    }

    fn links_hashes(&self) -> Vec<Option<[u8; 8]>> {
        self.files.iter().map(|file| Some(self.document_of(file).ok()?.links_hash)).collect()
    }
}

/// Decodes a value from the start of the cached snapshot, or returns an empty one.
fn decode<T: DeserializeOwned + Default>(bytes: &Option<Bytes>) -> T {
    let decoded = |bytes| postcard::from_bytes(bytes).ok_or_log("decode the cached snapshot");
    bytes.as_deref().and_then(decoded).unwrap_or_default()
}
