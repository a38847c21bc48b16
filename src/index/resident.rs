//! Keeping a large project's snapshot in a server's memory, for as long as the system's file events
//! prove that it is current.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::snapshot::Snapshot;
use crate::base::fs::{Clock, FileEvents};
use crate::base::log::OkOrLog;
use crate::scan::read::SkipReason;

/// With fewer files, loading the index and checking each of them takes only a few milliseconds.
const MIN_FILES: usize = 1000;

/// Holds the snapshot of the project that was last asked about.
#[derive(Default)]
pub(crate) struct ResidentIndex(Mutex<Option<Kept>>);

struct Kept {
    root: PathBuf,
    snapshot: Arc<Snapshot>,
    events: FileEvents,
    /// Whether all of the snapshot's folders were being watched before its files were checked.
    is_covered: bool,
}

impl ResidentIndex {
    /// Returns the kept snapshot if nothing has changed, and otherwise the one that `load` returns.
    pub(super) fn current(&self, root: &Path, load: impl FnOnce() -> Snapshot) -> Arc<Snapshot> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(kept) = slot.take().filter(|kept| kept.root == root) else {
            let snapshot = Arc::new(load());
            *slot = Kept::new(root, &snapshot);
            return snapshot;
        };
        let kept = if kept.is_current() { kept } else { kept.renewed(load) };
        Arc::clone(&slot.insert(kept).snapshot)
    }
}

impl Kept {
    fn new(root: &Path, snapshot: &Arc<Snapshot>) -> Option<Self> {
        if snapshot.files.len() < MIN_FILES {
            return None;
        }
        let path_count = snapshot.survey.watched_paths().count();
        let events = FileEvents::new(path_count).ok_or_log("listen for file events")?;
        Some(Self {
            root: root.to_owned(),
            snapshot: Arc::clone(snapshot),
            events,
            is_covered: false,
        })
    }

    fn is_current(&self) -> bool {
        let clock = Clock::now();
        // The queue is emptied first, whatever else is found.
        let is_current = self.events.was_quiet()
            && self.is_covered
            && self.snapshot.survey.is_current_outside_folders(&self.root, clock)
            && self.snapshot.graph.manifests_read.is_current(&self.root, clock);
        tracing::debug!(is_current, "checked the index in memory");
        is_current
    }

    /// Watches before it loads, so that a change either shows in the snapshot or leaves an event.
    fn renewed(self, load: impl FnOnce() -> Snapshot) -> Self {
        let watch = |path| self.events.watch(&self.root.join(path));
        let watching = self.snapshot.survey.watched_paths().try_for_each(watch);
        let snapshot = load();
        // A fault such as too many open files may pass without an event.
        let is_complete =
            snapshot.files.iter().all(|file| file.skip_reason() != Some(SkipReason::Unreadable));
        let is_covered = watching.ok_or_log("watch the project's folders").is_some()
            && is_complete
            && snapshot.survey.watched_paths().eq(self.snapshot.survey.watched_paths());
        Self { snapshot: Arc::new(snapshot), is_covered, ..self }
    }
}
