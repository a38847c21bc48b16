//! Finding the project's packages, and reading each ecosystem's manifests into one shape.
//!
//! The table in `scan/manifest.rs` says which files mark a package. Each ecosystem has a reader
//! here, which is given the folder of such a file.

mod cargo;
mod composer;
mod dotnet;
mod fields;
mod gems;
mod go;
mod jvm;
mod native;
mod npm;
mod package;
mod pubspec;
mod python;
mod scripted;
mod setuptools;
mod xml;

use std::collections::BTreeSet;

pub(super) use package::{
    Dependency, DependencyKind, Package, PackageKey, Program, normalize_name,
};

use super::product::is_product_file;
use crate::base::fs::RelPath;
use crate::scan::manifest::{self, Ecosystem};
use crate::scan::tree::FileTree;

/// Reads the product's packages, in the order of their [`PackageKey`]s.
pub(super) fn load(tree: &FileTree<'_>) -> Vec<Package> {
    let mut keys = BTreeSet::new();
    for path in tree.paths() {
        if let Some(ecosystem) = manifest::package_ecosystem(path)
            && is_product_file(path)
            && !is_module_named_setup(tree, path)
        {
            keys.insert(PackageKey::new(path.parent(), ecosystem));
        }
    }
    let mut packages: Vec<Package> =
        keys.into_iter().filter_map(|key| read(tree, key.folder, key.ecosystem)).collect();
    remove_internal_dependencies(&mut packages);
    packages
}

fn read(tree: &FileTree<'_>, folder: &RelPath, ecosystem: Ecosystem) -> Option<Package> {
    match ecosystem {
        Ecosystem::Npm => npm::read(tree, folder),
        Ecosystem::Python => Some(python::read(tree, folder)),
        Ecosystem::Cargo => cargo::read(tree, folder),
        Ecosystem::Go => go::read(tree, folder),
        Ecosystem::Jvm if tree.folder_has(folder, "build.sbt") => scripted::sbt(tree, folder),
        Ecosystem::Jvm => jvm::read(tree, folder),
        Ecosystem::DotNet => dotnet::read(tree, folder),
        Ecosystem::Native => native::read(tree, folder),
        Ecosystem::Ruby => Some(gems::read(tree, folder)),
        Ecosystem::Php => composer::read(tree, folder),
        Ecosystem::Swift => scripted::swift_package(tree, folder),
        Ecosystem::Dart => pubspec::read(tree, folder),
        Ecosystem::Elixir => scripted::mix(tree, folder),
        Ecosystem::Lua => scripted::rockspec(tree, folder),
        Ecosystem::Zig => scripted::zig_build(tree, folder),
        Ecosystem::Shell => None,
    }
}

/// Inside a Python package, setup.py is an ordinary module rather than a manifest.
fn is_module_named_setup(tree: &FileTree<'_>, path: &RelPath) -> bool {
    path.ends_with("/setup.py") && tree.folder_has(path.parent(), "__init__.py")
}

/// Removes dependencies on the project's own packages, which are its parts.
fn remove_internal_dependencies(packages: &mut [Package]) {
    let internal: BTreeSet<(Ecosystem, String)> = packages
        .iter()
        .filter_map(|package| Some((package.ecosystem, normalize_name(package.name.as_ref()?))))
        .collect();
    for package in packages {
        package.dependencies.retain(|dependency| {
            // A Maven dependency is named `group:artifact`, but a package only by its artifact.
            let name = dependency.name.as_str();
            let artifact = name.rsplit_once(':').map_or(name, |(_, artifact)| artifact);
            !internal.contains(&(package.ecosystem, normalize_name(artifact)))
        });
    }
}
