//! The diagram on the web page: a folder's parts and the imports between them, few enough to draw.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::fs::{RelPath, RelPathBuf};
use crate::index::{Checkout, ImporterCounts, Index, IndexScope};
use crate::scan::FileId;
use crate::scan::role::FileKind;

const MAX_PARTS: usize = 32;
const MAX_HUBS: usize = 10;
/// In a small folder, no more than one file in this many is marked as a hub.
const MIN_FILES_PER_HUB: usize = 4;
/// In choosing the parts to draw, a file counts as much as this many importers.
const IMPORTERS_PER_FILE: usize = 3;

#[derive(Serialize)]
pub(crate) struct Diagram {
    parts: Vec<Part>,
    links: Vec<Link>,
    /// How many smaller parts are left out.
    more: usize,
}

/// A subfolder or a file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    path: RelPathBuf,
    is_file: bool,
    files: usize,
    /// How many imports of the part's files come from outside it.
    importers: usize,
    /// Whether the part has one of the most imported files.
    has_a_hub: bool,
    #[serde(skip)]
    file_ids: Vec<FileId>,
}

/// The position in `parts` of an importing part, that of the imported one, and the number of imports.
#[derive(Serialize)]
struct Link(usize, usize, usize);

/// A subfolder or a file, with the sorted ids of the files that it stands for.
struct Group<'a> {
    path: &'a RelPath,
    files: Vec<FileId>,
}

/// Lays out the parts of `folder`, or of the root, for the web page to draw.
pub(crate) fn diagram(checkout: &Checkout, folder: Option<&str>) -> Result<Diagram> {
    let index = checkout.index_quietly(IndexScope::Files);
    let folder = match folder {
        Some(typed) => checkout.existing_path(&index, typed)?,
        None => RelPathBuf::default(),
    };
    let files = files_to_draw(&index, &folder);
    let mut hubs = ImporterCounts::count(&index).most_imported();
    hubs.retain(|hub| files.binary_search(hub).is_ok());
    hubs.truncate(MAX_HUBS.min(files.len() / MIN_FILES_PER_HUB));

    let mut parts: Vec<Part> = balanced_groups(&index, &folder, &files)
        .into_iter()
        .map(|group| Part::new(&index, group, &hubs))
        .collect();
    parts.sort_by_key(|part| Reverse(IMPORTERS_PER_FILE * part.files + part.importers));
    let more = parts.len().saturating_sub(MAX_PARTS);
    parts.truncate(MAX_PARTS);
    Ok(Diagram { links: links_between(&index, &parts), parts, more })
}

/// Lays out the first of some `paths`, each as a part of its own.
pub(crate) fn diagram_of_files(checkout: &Checkout, paths: &[&str]) -> Diagram {
    let index = checkout.index_quietly(IndexScope::Files);
    let files: Vec<FileId> = paths.iter().filter_map(|path| index.id(path)).collect();
    let as_part = |&file: &FileId| {
        Part::new(&index, Group { path: index.path(file), files: vec![file] }, &[])
    };
    let parts: Vec<Part> = files.iter().take(MAX_PARTS).map(as_part).collect();
    Diagram { links: links_between(&index, &parts), more: files.len() - parts.len(), parts }
}

/// Returns the code in `folder`. Tests and examples are drawn only where there is nothing else.
fn files_to_draw(index: &Index, folder: &RelPath) -> Vec<FileId> {
    let role = |file: FileId| index.file(file).role;
    let is_product_code = |&file: &FileId| !role(file).is_test && !role(file).is_peripheral;
    let mut files: Vec<FileId> =
        index.ids_within(folder).filter(|&file| role(file).kind == FileKind::Code).collect();
    if files.iter().any(is_product_code) {
        files.retain(is_product_code);
    }
    files
}

/// Groups `files` by subfolder, and splits again any subfolder that has more than half of them. A
/// project is often one folder, such as `src`, and a few scripts.
fn balanced_groups<'a>(index: &'a Index, folder: &RelPath, files: &[FileId]) -> Vec<Group<'a>> {
    let is_dominant_folder =
        |group: &Group<'_>| 2 * group.files.len() > files.len() && index.id(group.path).is_none();
    let mut groups = group_by_child(index, folder, files);
    while let Some(position) = groups.iter().position(is_dominant_folder) {
        let dominant = groups.swap_remove(position);
        groups.extend(group_by_child(index, dominant.path, &dominant.files));
    }
    groups
}

/// Groups `files`, which are sorted, by the child of `folder` that is or holds each.
fn group_by_child<'a>(index: &'a Index, folder: &RelPath, files: &[FileId]) -> Vec<Group<'a>> {
    let child_of = |file: FileId| {
        let path = index.path(file);
        path.ancestors().find(|above| !above.is_root() && above.parent() == folder).unwrap_or(path)
    };
    files
        .chunk_by(|&a, &b| child_of(a) == child_of(b))
        .map(|files| Group { path: child_of(files[0]), files: files.to_vec() })
        .collect()
}

impl Part {
    fn new(index: &Index, Group { path, files }: Group<'_>, hubs: &[FileId]) -> Self {
        let contains = |file: &FileId| files.binary_search(file).is_ok();
        let importers = files.iter().flat_map(|&file| index.importers(file));
        Self {
            path: path.to_owned(),
            is_file: index.id(path).is_some(),
            files: files.len(),
            importers: importers.filter(|importer| !contains(importer)).count(),
            has_a_hub: hubs.iter().any(contains),
            file_ids: files,
        }
    }
}

fn links_between(index: &Index, parts: &[Part]) -> Vec<Link> {
    let mut part_of_file: BTreeMap<FileId, usize> = BTreeMap::new();
    for (position, part) in parts.iter().enumerate() {
        part_of_file.extend(part.file_ids.iter().map(|&file| (file, position)));
    }
    let mut counts: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for (&file, &from) in &part_of_file {
        for imported in index.graph().imports(file) {
            if let Some(&to) = part_of_file.get(imported)
                && to != from
            {
                *counts.entry((from, to)).or_default() += 1;
            }
        }
    }
    counts.into_iter().map(|((from, to), count)| Link(from, to, count)).collect()
}
