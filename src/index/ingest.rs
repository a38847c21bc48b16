//! Reading changed files on all cores, and indexing those whose contents are new.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::builder::SegmentBuilder;
use super::file::File;
use super::segment::{ContentKey, Segment};
use crate::base::cache::CacheDir;
use crate::base::parallel::Progress;
use crate::scan::facts::FileFacts;
use crate::scan::languages::{Language, document};
use crate::scan::read::SkipReason;
use crate::scan::role::FileKind;
use crate::scan::source::FileSource;

/// Each worker stems the common vocabulary again, so more of them would not pay for their memory.
const MAX_WORKERS: usize = 12;

pub(super) struct Ingested {
    /// For each of the files in order, the key of its contents or the reason why it was skipped.
    pub(super) keys: Vec<Result<ContentKey, SkipReason>>,
    /// The documents that were not yet indexed.
    pub(super) segments: Vec<Segment>,
}

/// Reads `files`, and indexes the contents whose keys are not in `indexed`. Segments are moved to
/// the `store` as they fill up.
pub(super) fn ingest(
    source: FileSource<'_>,
    files: &[&File],
    indexed: &HashMap<ContentKey, u32>,
    store: Option<&CacheDir>,
    progress: Progress<'_>,
) -> Ingested {
    let _stage = tracing::debug_span!("read", files = files.len()).entered();
    let queue = Queue {
        source,
        files,
        next_file: AtomicUsize::new(0),
        indexed,
        claimed: Mutex::default(),
        progress,
    };
    let workers = rayon::current_num_threads().min(MAX_WORKERS).min(files.len());
    let run_worker = |_| queue.run_worker(SegmentBuilder::new(store, workers));
    let outputs: Vec<WorkerOutput> =
        (0..workers).into_par_iter().with_max_len(1).map(run_worker).collect();

    let mut ingested =
        Ingested { keys: vec![Err(SkipReason::Unreadable); files.len()], segments: Vec::new() };
    for output in outputs {
        for (index, key) in output.keys {
            ingested.keys[index] = key;
        }
        ingested.segments.extend(output.segments);
    }
    tracing::debug!(
        new_documents = ingested.segments.iter().map(|new| new.documents().len()).sum::<usize>(),
        skipped = ingested.keys.iter().filter(|key| key.is_err()).count(),
        "read the changed files"
    );
    ingested
}

/// The work that the threads share.
struct Queue<'a> {
    source: FileSource<'a>,
    files: &'a [&'a File],
    next_file: AtomicUsize,
    indexed: &'a HashMap<ContentKey, u32>,
    /// The new contents that some worker has taken on, so that equal files are indexed once.
    claimed: Mutex<HashSet<ContentKey>>,
    progress: Progress<'a>,
}

struct WorkerOutput {
    /// Each key comes with its file's index in the queue.
    keys: Vec<(usize, Result<ContentKey, SkipReason>)>,
    segments: Vec<Segment>,
}

impl Queue<'_> {
    /// Takes files from the queue until none are left.
    fn run_worker(&self, mut builder: SegmentBuilder<'_>) -> WorkerOutput {
        let mut keys = Vec::new();
        loop {
            let index = self.next_file.fetch_add(1, Ordering::Relaxed);
            let Some(file) = self.files.get(index) else { break };
            keys.push((index, self.read(file, &mut builder)));
            (self.progress)(index + 1, self.files.len());
        }
        WorkerOutput { keys, segments: builder.finish() }
    }

    fn read(
        &self,
        file: &File,
        builder: &mut SegmentBuilder<'_>,
    ) -> Result<ContentKey, SkipReason> {
        let text = file.read(self.source)?;
        let parser = Parser::for_file(file);
        let key = parser.content_key(&text);
        if self.claim(key) {
            builder.add(key, &text, &(parser.parse)(&text));
        }
        Ok(key)
    }

    /// Tells whether the caller is the one to index these contents.
    fn claim(&self, key: ContentKey) -> bool {
        !self.indexed.contains_key(&key)
            && self.claimed.lock().unwrap_or_else(PoisonError::into_inner).insert(key)
    }
}

/// The way in which a file's facts are extracted.
struct Parser {
    name: &'static str,
    parse: fn(&str) -> FileFacts,
}

impl Parser {
    fn for_file(file: &File) -> Self {
        match Language::for_path(&file.path) {
            Some(language) => Self { name: language.extensions, parse: language.read },
            None if file.role.kind == FileKind::Document => {
                Self { name: "document", parse: document::read }
            }
            None => Self { name: "text", parse: |_| FileFacts::default() },
        }
    }

    /// Hashes `text` with the parser's name, since equal text gives other facts in another
    /// language.
    fn content_key(&self, text: &str) -> ContentKey {
        let mut hasher = blake3::Hasher::new_derive_key(self.name);
        let mut key = ContentKey::default();
        hasher.update(text.as_bytes()).finalize_xof().fill(&mut key);
        key
    }
}
