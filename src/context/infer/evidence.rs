//! The packages and files of a project, gathered once for everything that is inferred from them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::packages::{self, DependencyKind, Package, PackageKey, normalize_name};
use super::product::is_product_folder;
use crate::base::fs::RelPath;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::languages::Language;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

/// An ecosystem with no manifest needs this share of the product's files. Fewer are just scripts.
const MIN_UNDECLARED_PERCENT: usize = 20;
/// A `file:` clue sees paths of up to this many segments, such as `.github/workflows/ci.yml`.
const MAX_SHALLOW_SEGMENTS: usize = 3;

pub(super) struct Evidence<'a> {
    pub(super) index: &'a Index,
    pub(super) tree: FileTree<'a>,
    /// The product's packages, those nearest the root first.
    pub(super) packages: Vec<Package>,
    /// The files of the code map that are a part of the product.
    pub(super) product_files: Vec<FileId>,
    /// The product's ecosystems, those with the most files first.
    pub(super) ecosystems: Vec<Ecosystem>,
    pub(super) dependencies: BTreeMap<Ecosystem, DependencyNames>,
    /// The files near the top of the root or of a package, each relative to that folder.
    pub(super) shallow_files: BTreeSet<&'a str>,
}

/// The normalized names of the dependencies of all an ecosystem's packages.
#[derive(Default)]
pub(super) struct DependencyNames {
    pub(super) runtime: BTreeSet<String>,
    pub(super) all: BTreeSet<String>,
}

impl<'a> Evidence<'a> {
    pub(super) fn gather(index: &'a Index) -> Self {
        let tree = index.tree();
        let mut packages = packages::load(&tree);
        let product_files = product_files(index);
        let ecosystems = rank_ecosystems(index, &product_files, &packages);
        packages.retain(|package| ecosystems.contains(&package.ecosystem));
        packages
            .retain(|package| package.ecosystem != Ecosystem::Go || has_go_code(index, package));
        let dependencies = dependency_names(&packages);
        let shallow_files = shallow_files(&tree, &packages);
        Self { index, tree, packages, product_files, ecosystems, dependencies, shallow_files }
    }

    /// Lists the dependencies' names again, after some have been marked as incidental.
    pub(super) fn refresh_dependency_names(&mut self) {
        self.dependencies = dependency_names(&self.packages);
    }

    pub(super) fn product_paths(&self) -> impl Iterator<Item = (FileId, &'a RelPath)> {
        self.product_files.iter().map(|&file| (file, self.index.path(file)))
    }

    pub(super) fn root_packages(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.folder.is_root())
    }

    /// Returns the package that describes the project: of those at the root, the one whose
    /// ecosystem has the most files. With none at the root, it is the project's only package.
    pub(super) fn main_package(&self) -> Option<&Package> {
        if let [only] = self.packages.as_slice() {
            return Some(only);
        }
        self.ecosystems.iter().find_map(|&ecosystem| {
            self.root_packages().find(|package| package.ecosystem == ecosystem)
        })
    }

    /// Returns the member that most of the others are named after, as `shop-cli` is after `shop`.
    pub(super) fn flagship_package(&self) -> Option<&Package> {
        let named =
            || self.packages.iter().filter_map(|package| Some((package.name.as_ref()?, package)));
        let (shortest, package) = named().min_by_key(|(name, _)| name.len())?;
        let namesakes = named().filter(|(name, _)| name.starts_with(shortest)).count();
        (namesakes > 1 && 2 * namesakes > named().count()).then_some(package)
    }

    /// Returns the nearest package above a source file that is of the file's own ecosystem.
    pub(super) fn package_of(&self, path: &RelPath) -> Option<&Package> {
        let ecosystem = ecosystem_of(path)?;
        path.ancestors().find_map(|folder| {
            let key = PackageKey::new(folder, ecosystem);
            let position =
                self.packages.binary_search_by(|package| package.key().cmp(&key)).ok()?;
            Some(&self.packages[position])
        })
    }

    /// Returns the text of each file of this name in the root or in a package's folder.
    pub(super) fn texts_of(&self, name: &str) -> impl Iterator<Item = String> {
        let folders = root_and_package_folders(&self.packages);
        folders.into_iter().filter_map(move |folder| self.tree.read_text(&folder.child(name)))
    }
}

/// Returns the ecosystem of a source file's language.
pub(super) fn ecosystem_of(path: &RelPath) -> Option<Ecosystem> {
    let family = Language::for_path(path)?.family.name;
    Ecosystem::ALL.into_iter().find(|ecosystem| ecosystem.language_family() == family)
}

/// Below the root, a go.mod with no code only keeps its folder out of the module above.
fn has_go_code(index: &Index, package: &Package) -> bool {
    package.folder.is_root()
        || index.ids_within(&package.folder).any(|file| index.path(file).ends_with(".go"))
}

fn product_files(index: &Index) -> Vec<FileId> {
    let mut is_product_by_folder: BTreeMap<&RelPath, bool> = BTreeMap::new();
    let mut files = Vec::new();
    for file in index.ids() {
        if !index.file(file).is_mapped() || index.file(file).role.is_test {
            continue;
        }
        let folder = index.path(file).parent();
        if *is_product_by_folder.entry(folder).or_insert_with(|| is_product_folder(folder)) {
            files.push(file);
        }
    }
    files
}

/// Returns the ecosystems that the product is written in, those with the most files first.
fn rank_ecosystems(index: &Index, product: &[FileId], packages: &[Package]) -> Vec<Ecosystem> {
    let mut file_counts: BTreeMap<Ecosystem, usize> = BTreeMap::new();
    for ecosystem in product.iter().filter_map(|&file| ecosystem_of(index.path(file))) {
        *file_counts.entry(ecosystem).or_default() += 1;
    }
    let file_count = |ecosystem: Ecosystem| file_counts.get(&ecosystem).copied().unwrap_or(0);
    let mut ecosystems = Ecosystem::ALL.to_vec();
    ecosystems.retain(|&ecosystem| {
        let files = file_count(ecosystem);
        let has_manifest = packages.iter().any(|package| package.ecosystem == ecosystem);
        if has_manifest {
            // A manifest with no code is for tooling, unless the project has no code at all.
            files > 0 || product.is_empty()
        } else {
            files > 0 && 100 * files >= MIN_UNDECLARED_PERCENT * product.len()
        }
    });
    ecosystems.sort_by_key(|&ecosystem| Reverse(file_count(ecosystem)));
    ecosystems
}

fn dependency_names(packages: &[Package]) -> BTreeMap<Ecosystem, DependencyNames> {
    let mut by_ecosystem: BTreeMap<Ecosystem, DependencyNames> = BTreeMap::new();
    for package in packages {
        let names = by_ecosystem.entry(package.ecosystem).or_default();
        for dependency in package.dependencies.iter().filter(|dependency| !dependency.is_incidental)
        {
            let name = normalize_name(&dependency.name);
            if dependency.kind == DependencyKind::Runtime {
                names.runtime.insert(name.clone());
            }
            names.all.insert(name);
        }
    }
    by_ecosystem
}

fn shallow_files<'a>(tree: &FileTree<'a>, packages: &[Package]) -> BTreeSet<&'a str> {
    let folders = root_and_package_folders(packages);
    let mut files = BTreeSet::new();
    for path in tree.paths() {
        for folder in path.ancestors().take(MAX_SHALLOW_SEGMENTS) {
            if folders.contains(folder)
                && let Some(relative) = path.strip_folder(folder)
            {
                files.insert(relative.as_str());
            }
        }
    }
    files
}

fn root_and_package_folders(packages: &[Package]) -> BTreeSet<&RelPath> {
    packages.iter().map(|package| &*package.folder).chain([RelPath::ROOT]).collect()
}
