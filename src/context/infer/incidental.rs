//! Finding the runtime dependencies that say nothing about the product as a whole.
//!
//! go.mod lists what any package in its tree needs, examples and tools too. And in a large library,
//! a few members exist only to connect it with other frameworks.

use std::collections::{BTreeMap, BTreeSet};

use super::detectors::{API_STYLES, SERVER_FRAMEWORKS};
use super::endpoints::declares_routes;
use super::evidence::Evidence;
use super::packages::{Dependency, DependencyKind, Package};
use crate::base::fs::RelPath;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::manifest::Ecosystem;

/// In a product with fewer folders or packages than this, each one counts.
const MIN_PARTS: usize = 8;
/// A library's server framework must be used by this share of its packages.
const MIN_USING_PERCENT: usize = 20;

/// Marks as incidental each dependency that only a corner of the project uses.
pub(super) fn mark_incidental(evidence: &mut Evidence<'_>) {
    mark_in_packages(evidence.index, &evidence.product_files, &mut evidence.packages);
    evidence.refresh_dependency_names();
}

fn mark_in_packages(index: &Index, product: &[FileId], packages: &mut [Package]) {
    if packages.iter().any(|package| package.ecosystem == Ecosystem::Go) {
        let code = GoCode::read(index, product);
        for package in packages.iter_mut().filter(|package| package.ecosystem == Ecosystem::Go) {
            for dependency in &mut package.dependencies {
                dependency.is_incidental = code.is_incidental(dependency);
            }
        }
    }

    let is_library = packages.first().is_some_and(|root| root.folder.is_root() && root.is_library);
    let servers =
        packages.iter().filter(|package| package.depends_on_any(SERVER_FRAMEWORKS)).count();
    if is_library
        && packages.len() >= MIN_PARTS
        && 100 * servers < MIN_USING_PERCENT * packages.len()
    {
        for package in packages.iter_mut().filter(|package| !package.folder.is_root()) {
            for dependency in &mut package.dependencies {
                dependency.is_incidental |=
                    dependency.is_any_of(package.ecosystem, SERVER_FRAMEWORKS);
            }
        }
    }
}

struct GoCode<'a> {
    index: &'a Index,
    product: &'a [FileId],
    /// The files outside tests that import each path.
    importers: BTreeMap<String, Vec<FileId>>,
    folder_count: usize,
}

impl<'a> GoCode<'a> {
    fn read(index: &'a Index, product: &'a [FileId]) -> Self {
        let is_go = |file: &FileId| index.path(*file).ends_with(".go");
        let mut importers: BTreeMap<String, Vec<FileId>> = BTreeMap::new();
        for file in index.ids().filter(is_go).filter(|&file| !index.file(file).role.is_test) {
            for import in index.links(file).imports {
                importers.entry(import.path).or_default().push(file);
            }
        }
        let folder_count = folders_of(index, product.iter().copied().filter(is_go)).len();
        Self { index, product, importers, folder_count }
    }

    fn is_incidental(&self, dependency: &Dependency) -> bool {
        let from_module = self.importers.range(dependency.name.clone()..);
        let importers: Vec<FileId> = from_module
            .take_while(|(path, _)| path.starts_with(&dependency.name))
            .flat_map(|(_, files)| files.iter().copied())
            .collect();
        // With no importer at all, the manifest is all there is to go by.
        if dependency.kind != DependencyKind::Runtime || importers.is_empty() {
            return false;
        }
        let in_product =
            || importers.iter().copied().filter(|file| self.product.binary_search(file).is_ok());
        match folders_of(self.index, in_product()).len() {
            0 => true,
            // An application's router is often in one folder too, but then declares its routes.
            1 if self.folder_count >= MIN_PARTS => {
                dependency.is_any_of(Ecosystem::Go, SERVER_FRAMEWORKS)
                    && !dependency.is_any_of(Ecosystem::Go, API_STYLES)
                    && !in_product().any(|file| declares_routes(self.index, file))
            }
            _ => false,
        }
    }
}

fn folders_of(index: &Index, files: impl Iterator<Item = FileId>) -> BTreeSet<&RelPath> {
    files.map(|file| index.path(file).parent()).collect()
}
