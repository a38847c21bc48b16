//! Working out which files each decision, constraint, note and purpose concerns.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::format::mentioned_paths;
use super::knowledge::{Knowledge, Record, RecordKind};
use crate::base::fs::{RelPath, RelPathBuf, glob};
use crate::base::text::sorted_set;
use crate::index::Index;
use crate::index::modules::module_of;
use crate::scan::FileId;

/// A partial path that fits more files than this, as `index.ts` may, refers to none of them.
const MAX_FILES_PER_PARTIAL_PATH: usize = 3;

/// The records that concern any file.
pub(crate) struct RecordFiles<'a> {
    /// Each record with its files, which are sorted.
    pub(crate) records: Vec<(&'a Record, Vec<FileId>)>,
}

impl<'a> RecordFiles<'a> {
    pub(crate) fn new(index: &Index, knowledge: &'a Knowledge) -> Self {
        let finder = FileFinder { index, by_file_name: OnceCell::new() };
        let mut records = Vec::new();
        for record in &knowledge.records {
            let files = finder.files_of(record);
            if !files.is_empty() {
                records.push((record, files));
            }
        }
        Self { records }
    }

    /// Returns the records of one kind that concern any of `files`.
    pub(crate) fn concerning(
        &self,
        kind: RecordKind,
        files: &[FileId],
    ) -> impl Iterator<Item = &'a Record> {
        let overlaps = |own: &[FileId]| files.iter().any(|file| own.binary_search(file).is_ok());
        self.records
            .iter()
            .filter(move |(record, own_files)| record.kind == kind && overlaps(own_files))
            .map(|(record, _)| *record)
    }
}

struct FileFinder<'a> {
    index: &'a Index,
    /// This is built only if a record mentions something that is not a whole path.
    by_file_name: OnceCell<HashMap<&'a str, Vec<FileId>>>,
}

impl FileFinder<'_> {
    fn files_of(&self, record: &Record) -> Vec<FileId> {
        if matches!(record.kind, RecordKind::Note | RecordKind::Purpose) {
            let module = record.paths.first().map_or("", String::as_str);
            return self.in_module(self.index.renamed(module).as_deref().unwrap_or(module));
        }
        let mut files = Vec::new();
        for path_or_glob in &record.paths {
            let renamed = self.index.renamed(path_or_glob);
            files.extend(self.matching(renamed.as_ref().unwrap_or(path_or_glob)));
        }
        for (_, path) in mentioned_paths(&record.text) {
            files.extend(self.mentioned_by(path));
        }
        sorted_set(files)
    }

    fn in_module(&self, module: &str) -> Vec<FileId> {
        let folder = if module == "." { "" } else { module };
        let files = self.index.ids_within(folder);
        files.filter(|&file| module_of(self.index.path(file)) == module).collect()
    }

    /// Returns the files that an entry in a decision's `files` stands for.
    fn matching(&self, path_or_glob: &str) -> Vec<FileId> {
        if path_or_glob.contains(['*', '?', '{'])
            && let Some(matcher) = glob(path_or_glob)
        {
            return self
                .index
                .ids()
                .filter(|&file| matcher.is_match(self.index.path(file)))
                .collect();
        }
        RelPathBuf::parse(path_or_glob).map_or_else(Vec::new, |path| self.at_or_below(&path))
    }

    /// Returns the files that a word in a record's text refers to, by their whole or partial path.
    fn mentioned_by(&self, path: &str) -> Vec<FileId> {
        // A rule about `src/` is about the whole project, and would only be noise beside each file.
        if matches!(path, "" | "/" | "src/" | "lib/") {
            return Vec::new();
        }
        let files = self.at_or_below(path);
        if !files.is_empty() {
            return files;
        }
        let files = self.ending_with(path);
        if files.is_empty()
            && let Some(renamed) = self.index.renamed(path)
        {
            return self.at_or_below(&renamed);
        }
        if files.len() <= MAX_FILES_PER_PARTIAL_PATH { files } else { Vec::new() }
    }

    fn at_or_below(&self, path: &str) -> Vec<FileId> {
        let below = self.index.ids_within(path.trim_end_matches('/'));
        self.index.id(path).into_iter().chain(below).collect()
    }

    /// Returns the files whose last segments are `partial_path`.
    fn ending_with(&self, partial_path: &str) -> Vec<FileId> {
        let by_file_name = self.by_file_name.get_or_init(|| group_by_file_name(self.index));
        let Some(same_name) = by_file_name.get(RelPath::new(partial_path).file_name()) else {
            return Vec::new();
        };
        let has_suffix = |&file: &FileId| {
            let folder = self.index.path(file).strip_suffix(partial_path);
            folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
        };
        same_name.iter().copied().filter(has_suffix).collect()
    }
}

fn group_by_file_name(index: &Index) -> HashMap<&str, Vec<FileId>> {
    let mut groups: HashMap<&str, Vec<FileId>> = HashMap::default();
    for file in index.ids() {
        groups.entry(index.path(file).file_name()).or_default().push(file);
    }
    groups
}
