//! Recognizing a module or a file that has moved, even where other code has taken over its path.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::Value;

use super::map_fields::{file_entries, module_entries};
use super::similarity::{Candidates, Contents, ContentsByPath, MIN_SIMILARITY};
use crate::base::text::json::items;
use crate::index::Index;

/// From this similarity, two paths have almost the same contents.
const ALMOST_EQUAL: f32 = 0.9;

#[derive(Clone, Copy)]
struct Move<'a> {
    from: &'a str,
    to: &'a str,
    similarity: f32,
}

/// Returns the new path of each module that has moved between two maps. After a git merge the old
/// map may list both paths, so an edited module may also move to a listed path that `is_unedited`.
pub(super) fn moved_modules<'a>(
    old_map: &'a Value,
    new_map: &'a Value,
    is_unedited: impl Fn(&str) -> bool,
) -> BTreeMap<&'a str, &'a str> {
    let modules = |map: &'a Value| -> ContentsByPath<'a> {
        module_entries(map)
            .map(|(path, module)| (path, Contents::of(path, items(&module["files"]))))
            .collect()
    };
    find_moves(&modules(old_map), &modules(new_map), is_unedited)
}

/// Returns the new path of each file that has moved between two maps.
pub(super) fn moved_files<'a>(
    old_map: &'a Value,
    new_map: &'a Value,
) -> BTreeMap<&'a str, &'a str> {
    let files = |map: &'a Value| -> ContentsByPath<'a> {
        file_entries(map)
            .map(|(path, entry)| (path, Contents::of(path, std::iter::once(entry))))
            .collect()
    };
    find_moves(&files(old_map), &files(new_map), |_| false)
}

/// Adds to `moves` the edited paths that are gone, and that git says became new ones.
pub(super) fn add_from_git<'a>(
    moves: &mut BTreeMap<&'a str, &'a str>,
    old_paths: &[&'a str],
    new_paths: &[&'a str],
    index: &Index,
    is_unedited: impl Fn(&str) -> bool,
) {
    let mut free: HashSet<&str> = new_paths.iter().copied().collect();
    let is_lost = |path: &&str| !free.contains(path) && !moves.contains_key(path);
    let lost: Vec<&str> = old_paths.iter().copied().filter(is_lost).collect();
    for taken in old_paths.iter().chain(moves.values()) {
        free.remove(taken);
    }
    for old in lost.into_iter().filter(|path| !is_unedited(path)) {
        if let Some(new) = index.latest_name(old).and_then(|new| free.take(new.as_str())) {
            moves.insert(old, new);
        }
    }
}

fn find_moves<'a>(
    old: &ContentsByPath<'a>,
    new: &ContentsByPath<'a>,
    is_unedited: impl Fn(&str) -> bool,
) -> BTreeMap<&'a str, &'a str> {
    let versions = Versions { old, new };
    let sources: Vec<&Contents<'a>> =
        old.values().filter(|contents| versions.has_lost_code(contents.path)).collect();
    if sources.is_empty() {
        return BTreeMap::new();
    }
    let mut candidates = Candidates::default();
    for (&path, contents) in new {
        if !old.contains_key(path) || versions.has_lost_code(path) || is_unedited(path) {
            candidates.add(contents);
        }
    }

    let mut moves = Vec::new();
    for source in sources {
        let shortlist = candidates.shortlist(source);
        let may_join_unedited = !new.contains_key(source.path)
            && source.features.len() > 1
            && !is_unedited(source.path);
        let mut options = Vec::new();
        for target in shortlist.paths.iter().filter_map(|&path| new.get(path)) {
            let similarity = source.similarity(target);
            let is_free = versions.has_changed_hands(target.path, similarity)
                || (may_join_unedited && similarity >= ALMOST_EQUAL && is_unedited(target.path));
            if similarity >= MIN_SIMILARITY
                && similarity > shortlist.best_left_out
                && is_free
                && versions.has_changed_hands(source.path, similarity)
            {
                options.push(Move { from: source.path, to: target.path, similarity });
            }
        }
        moves.extend(clear_winner(options));
    }

    // Where several paths could have moved to the same one, the most similar gets it.
    moves.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    let mut taken = HashSet::default();
    moves.retain(|one| taken.insert(one.to));
    // Code that was copied and then edited a little has not moved.
    moves.retain(|one| taken.contains(one.from) || versions.is_mostly_replaced(one.from));
    moves.into_iter().map(|one| (one.from, one.to)).collect()
}

/// Returns the best option, unless there is a tie: a guess could put a note on the wrong code.
fn clear_winner(mut options: Vec<Move<'_>>) -> Option<Move<'_>> {
    options.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    match options[..] {
        [only] => Some(only),
        [best, second, ..] if second.similarity < best.similarity => Some(best),
        _ => None,
    }
}

/// What the old map and the new one have at each path.
struct Versions<'v, 'a> {
    old: &'v ContentsByPath<'a>,
    new: &'v ContentsByPath<'a>,
}

impl<'a> Versions<'_, 'a> {
    fn both(&self, path: &str) -> Option<(&Contents<'a>, &Contents<'a>)> {
        self.old.get(path).zip(self.new.get(path))
    }

    /// Tells whether a path of the old map is gone, or lacks any of the features that it had.
    fn has_lost_code(&self, path: &str) -> bool {
        self.both(path).is_none_or(|(old, new)| old.shared_features(new) < old.features.len())
    }

    /// Tells whether `path` is in only one map, or at least half of each version is not in the other.
    fn is_mostly_replaced(&self, path: &str) -> bool {
        self.both(path).is_none_or(|(old, new)| {
            2 * old.shared_features(new) <= old.features.len().min(new.features.len())
        })
    }

    /// Tells whether a move of this `similarity`, from or to `path`, explains what is there now
    /// better than an edit does.
    fn has_changed_hands(&self, path: &str, similarity: f32) -> bool {
        self.both(path).is_none_or(|(old, new)| {
            similarity > old.similarity(new)
                && self.has_lost_code(path)
                && (similarity >= ALMOST_EQUAL || self.is_mostly_replaced(path))
        })
    }
}
