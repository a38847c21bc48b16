//! Whose each transcript is. Only its start is read for that, and the answer is cached.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::workers;
use crate::base::cache::CacheDir;
use crate::base::environment::Environment;
use crate::sessions::model::SessionLocation;
use crate::sessions::peek::{self, GitClues};
use crate::sessions::settings::SessionSettings;
use crate::sessions::sources::{self, Source};

const CACHE_FILE: &str = "owners";
/// Checking fewer transcripts than this is not worth handing to another thread.
const MIN_SOURCES_PER_TASK: usize = 128;

/// An agent's transcript, and whose it is.
pub(super) struct OwnedSource {
    pub(super) source: Source,
    pub(super) owner: Owner,
}

/// What places a transcript. It holds nothing that was said in the session.
#[derive(Serialize, Deserialize)]
pub(super) struct Owner {
    /// The stamp that the transcript has now.
    pub(super) stamp: u64,
    pub(super) id: String,
    pub(super) parent: Option<String>,
    pub(super) home: SessionLocation,
    pub(super) clues: GitClues,
}

/// Returns every transcript on this machine that the user has not had forgotten.
pub(super) fn find(environment: &Environment, settings: &SessionSettings) -> Vec<OwnedSource> {
    // A cache is kept while the folder that it is about exists, and the archive's may never.
    let cache = environment.cache();
    let store = CacheDir::new(cache, "transcripts", cache.unwrap_or(&settings.folder));
    let (stamped, mut cached) = rayon::join(
        || stamped_sources(environment, settings),
        || store.load::<HashMap<String, Owner>>(CACHE_FILE).unwrap_or_default(),
    );
    let mut found = Vec::with_capacity(stamped.len());
    let mut changed = Vec::new();
    for (source, stamp) in stamped {
        match cached.remove(&source.key) {
            Some(owner) if owner.stamp == stamp => found.push(OwnedSource { source, owner }),
            _ => changed.push((source, stamp)),
        }
    }
    if !changed.is_empty() || !cached.is_empty() {
        let _stage = tracing::debug_span!("find owners", transcripts = changed.len()).entered();
        let by_worker = workers::process(&changed, Vec::new, |read, (source, stamp)| {
            read.push(OwnedSource { owner: read_owner(source, *stamp), source: source.clone() });
        });
        found.extend(by_worker.into_iter().flatten());
        found.sort_unstable_by(|a, b| a.source.key.cmp(&b.source.key));
        let owners: HashMap<&str, &Owner> =
            found.iter().map(|owned| (owned.source.key.as_str(), &owned.owner)).collect();
        store.save(CACHE_FILE, &owners);
    }
    // A task is the user's own text, and so is read each time that it is the only clue.
    for OwnedSource { source, owner } in &mut found {
        if !owner.home.is_known() {
            owner.home.task = source.head().home.task;
        }
    }
    found
}

fn stamped_sources(environment: &Environment, settings: &SessionSettings) -> Vec<(Source, u64)> {
    sources::all(environment)
        .into_par_iter()
        .with_min_len(MIN_SOURCES_PER_TASK)
        .filter(|source| !settings.is_forgotten(&source.key))
        .filter_map(|source| source.stamp().map(|stamp| (source, stamp)))
        .collect()
}

fn read_owner(source: &Source, stamp: u64) -> Owner {
    let head = peek::head(source);
    Owner {
        stamp,
        id: head.id,
        parent: head.parent,
        home: SessionLocation { task: None, ..head.home },
        clues: peek::git_clues(source),
    }
}
