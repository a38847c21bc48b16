//! Finding the renames that are staged, or made only in the working tree.

use foldhash::{HashMap, HashSet};
use git2::{ObjectType, Oid};

use super::commit::{Difference, Rename, detect_renames};
use super::process;
use super::repository::Git;
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::log::OkOrLog;
use crate::base::text::sorted_set;

/// With more new files than this, those that are not staged are matched only by their names.
const MAX_HASHED_FILES: usize = 5000;

impl Git {
    /// Returns, in sorted order, the renames that lead from HEAD to the files that are `present`.
    pub(crate) fn uncommitted_renames(&self, present: &HashSet<&str>) -> Vec<Rename> {
        let committed = self.blob_ids(&["ls-tree", "-r", "-z", "HEAD"], 2);
        let staged = self.blob_ids(&["ls-files", "--stage", "-z"], 1);
        let hidden: HashSet<String> = self.outside_sparse_checkout().into_iter().collect();

        let mut differences = Vec::new();
        for (path, id) in &committed {
            if !present.contains(path.as_str()) && !hidden.contains(path.as_str()) {
                let old_blob = Some(id.clone().into_bytes());
                differences.push(Difference { path: path.clone(), old_blob, new_blob: None });
            }
        }
        let paths = present.iter().copied().map(RelPath::new);
        let added: Vec<&RelPath> = paths.filter(|&path| !committed.contains_key(path)).collect();
        for &path in &added {
            let hash = || (added.len() <= MAX_HASHED_FILES).then(|| self.working_blob_id(path))?;
            let id = staged.get(path).cloned().or_else(hash).unwrap_or_default();
            let new_blob = Some(id.into_bytes());
            differences.push(Difference { path: path.to_owned(), old_blob: None, new_blob });
        }
        sorted_set(detect_renames(&differences))
    }

    /// Runs a listing whose entries are `FIELDS\tPATH`, and returns one of the fields by path.
    fn blob_ids(&self, arguments: &[&str], field: usize) -> HashMap<RelPathBuf, String> {
        let listing = process::run(&self.top, arguments, None).ok_or_log("list git's files");
        let parse = |entry: &str| {
            let (fields, path) = entry.split_once('\t')?;
            let path = self.in_project(RelPath::new(path))?;
            Some((path.to_owned(), fields.split(' ').nth(field)?.to_owned()))
        };
        listing.unwrap_or_default().split('\0').filter_map(parse).collect()
    }

    fn working_blob_id(&self, path: &RelPath) -> Option<String> {
        let file = self.top.join(self.prefix.child(path));
        Some(Oid::hash_file(ObjectType::Blob, file).ok_or_log("hash a new file")?.to_string())
    }
}
