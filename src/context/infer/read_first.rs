//! Choosing the files that a newcomer should read first.
//!
//! The most imported files are mostly types and helpers. The heart of a project is imported too, but
//! also imports much itself, is long, and lies near an entry point.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::evidence::Evidence;
use crate::base::text::is_listed;
use crate::context::format::types::EntryPoint;
use crate::index::Index;
use crate::scan::FileId;

const MAX_FILES: usize = 5;
/// A smaller project is seen whole at a glance.
const MIN_PROJECT_FILES: usize = 8;
// Beyond these, more says nothing further.
const MAX_IMPORTERS: usize = 20;
const MAX_IMPORTS: usize = 10;
const MAX_LINES: u32 = 1500;
/// Files and folders with these names serve the rest, and explain little.
const HELPER_NAMES: &str =
    "constants error errors exceptions helper helpers type types typing util utils";
const HELPER_FACTOR: f64 = 0.25;
/// A file that an entry point imports counts half this much more, and a further one less.
const NEARNESS_BONUS: f64 = 3.0;

/// Returns the paths, best first. The entry points are left out, since they are listed anyway.
pub(super) fn infer(evidence: &Evidence<'_>, entry_points: &[EntryPoint]) -> Vec<String> {
    let index = evidence.index;
    if evidence.product_files.len() < MIN_PROJECT_FILES {
        return Vec::new();
    }
    let distances =
        distances_from(index, entry_points.iter().filter_map(|entry| index.id(&entry.file)));
    let mut scored: Vec<(f64, FileId)> = Vec::new();
    for &file in &evidence.product_files {
        let nearness = match distances.get(&file) {
            Some(0) => continue,
            Some(distance) => 1.0 + NEARNESS_BONUS / f64::from(1 + distance),
            None => 1.0,
        };
        scored.push((nearness * substance(evidence, file), file));
    }
    scored.retain(|&(score, _)| score > 0.0);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().take(MAX_FILES).map(|&(_, file)| index.path(file).to_string()).collect()
}

/// Uses no arithmetic but what every system rounds alike, because the result is committed.
fn substance(evidence: &Evidence<'_>, file: FileId) -> f64 {
    let index = evidence.index;
    let Some(document) = index.document(file).filter(|document| !document.is_generated) else {
        return 0.0;
    };
    let in_product = |files: &[FileId]| {
        files.iter().filter(|other| evidence.product_files.binary_search(other).is_ok()).count()
    };
    let importers = in_product(index.graph().importers(file)).min(MAX_IMPORTERS);
    let imports = in_product(index.graph().imports(file)).min(MAX_IMPORTS);
    let lines = f64::from(document.lines.min(MAX_LINES));
    let is_helper = index.path(file).split(['/', '.']).any(|name| is_listed(HELPER_NAMES, name));
    ((importers * (1 + imports)) as f64 * lines).sqrt()
        * if is_helper { HELPER_FACTOR } else { 1.0 }
}

/// Counts the imports that lead from the nearest of `starts` to each file.
fn distances_from(index: &Index, starts: impl Iterator<Item = FileId>) -> HashMap<FileId, u32> {
    let mut queue: VecDeque<(FileId, u32)> = starts.map(|file| (file, 0)).collect();
    let mut distances: HashMap<FileId, u32> = queue.iter().copied().collect();
    while let Some((file, distance)) = queue.pop_front() {
        for &imported in index.graph().imports(file) {
            distances.entry(imported).or_insert_with(|| {
                queue.push_back((imported, distance + 1));
                distance + 1
            });
        }
    }
    distances
}
