//! Resolving the conflicts that a git merge left in the team's memories.

use super::dir::{MemoryDir, id_of};
use super::store::MemoryStore;
use super::{loading, merge};
use crate::base::error::{Error, Result};
use crate::base::fs::{decode, read_if_present, write_durably};
use crate::base::log::OkOrLog;
use crate::base::text::sorted_set;
use crate::context::format::conflict_markers::{Side, has_ancestor, is_as_merged, keep_side};
use crate::context::has_conflict_markers;
use crate::git::Git;
use crate::index::Checkout;

/// The commit that is being merged in has one of these names.
const OTHER_SIDE: [&str; 3] = ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

/// A memory's file with conflict markers.
pub(crate) struct Conflict {
    file_name: String,
    contents: Vec<u8>,
    /// This is `None` if one of the sides is not a valid memory.
    merged: Option<Vec<u8>>,
}

impl Conflict {
    /// Returns the file's name within the context folder.
    pub(crate) fn name(&self) -> String {
        format!("memory/{}", self.file_name)
    }

    pub(crate) fn can_be_resolved(&self) -> bool {
        self.merged.is_some()
    }
}

/// Finds the conflicted memories, and works out how each can be merged.
pub(crate) fn find(checkout: &Checkout) -> Vec<Conflict> {
    let locations = loading::locations(checkout);
    if MemoryStore::load_team(&locations).problems.is_empty() {
        return Vec::new();
    }
    let Some(dir) = locations.team_dir().ok_or_log("find the team's memories") else {
        return Vec::new();
    };
    let git = Git::open(checkout.root());
    let read = |file_name: String| {
        let contents =
            read_if_present(&dir.folder.join(&file_name)).ok_or_log("read a memory")??;
        let text = decode(contents.clone()).filter(|text| has_conflict_markers(text))?;
        let merged = merge_sides(git.as_ref(), &format!(".context/memory/{file_name}"), &text);
        Some(Conflict { file_name, contents, merged })
    };
    file_names(&dir).into_iter().filter_map(read).collect()
}

/// Writes the merged version of each conflict that has one.
pub(crate) fn resolve(checkout: &Checkout, conflicts: &[Conflict]) -> Result<()> {
    let dir = loading::locations(checkout).team_dir()?;
    let _lock = dir.lock()?;
    for Conflict { file_name, contents, merged } in conflicts {
        let (path, Some(merged)) = (dir.folder.join(file_name), merged) else { continue };
        if read_if_present(&path)?.as_ref() != Some(contents) {
            return Err(Error::precondition(format!(
                "{file_name} changed while it was being merged"
            ))
            .with_hint("run the command again"));
        }
        write_durably(&path, merged).map_err(|cause| Error::io("write", &path, cause))?;
    }
    Ok(())
}

fn file_names(dir: &MemoryDir) -> Vec<String> {
    let entries = dir.folder.read_dir().into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let names = files.filter_map(|entry| entry.file_name().into_string().ok());
    sorted_set(names.filter(|name| id_of(name).is_some()).collect())
}

/// Merges the versions in git's index or, if the file has been edited since, those in its `text`.
fn merge_sides(git: Option<&Git>, path: &str, text: &str) -> Option<Vec<u8>> {
    let mut versions = [1, 2, 3].map(|stage| git?.conflict_version(stage, path));
    let texts = versions.clone().map(|version| decode(version?));
    if texts[1..].contains(&None) || !is_as_merged(text, &texts) {
        let side = |side| Some(keep_side(text, side).into_bytes());
        let ancestor = side(Side::Ancestor).filter(|_| has_ancestor(text));
        versions = [versions[0].take().or(ancestor), side(Side::Ours), side(Side::Theirs)];
    }
    let [ancestor, mut first, mut second] = versions;
    // An edit by hand leaves no time in the file, so between equals the later commit decides.
    let time_of = |revision: &str| Some(git?.last_change(revision, path)?.1);
    if OTHER_SIDE.into_iter().find_map(time_of) > time_of("HEAD") {
        std::mem::swap(&mut first, &mut second);
    }
    merge::three_way(ancestor.as_deref(), first, second, "On another branch")
}
