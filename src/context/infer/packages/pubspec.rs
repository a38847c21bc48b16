//! Reading pubspec.yaml, the manifest of a Dart or Flutter package.

use super::fields::text;
use super::package::{Dependency, DependencyKind, Package};
use crate::base::fs::RelPath;
use crate::base::text::json::entries;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

const DEPENDENCY_TABLES: [(&str, DependencyKind); 2] =
    [("dependencies", DependencyKind::Runtime), ("dev_dependencies", DependencyKind::Development)];

pub(super) fn read(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let pubspec = tree.read_manifest(&folder.child("pubspec.yaml"))?;
    let mut dependencies = Vec::new();
    for (table, kind) in DEPENDENCY_TABLES {
        dependencies.extend(
            entries(&pubspec[table])
                .map(|(name, version)| Dependency::new(name, version.as_str(), kind)),
        );
    }
    let has = |name: &str| dependencies.iter().any(|dependency| dependency.name == name);
    let tool = if has("flutter") { "flutter" } else { "dart" };
    Some(Package {
        name: text(&pubspec["name"]),
        description: text(&pubspec["description"]),
        version: text(&pubspec["version"]),
        repository: text(&pubspec["repository"]),
        homepage: text(&pubspec["homepage"]),
        runtime: text(&pubspec["environment"]["sdk"]).map(|version| format!("Dart {version}")),
        is_library: pubspec["publish_to"] != "none" && !tree.folder_has(folder, "lib/main.dart"),
        test_command: (has("test") || has("flutter_test")).then(|| format!("{tool} test")),
        lint_command: Some(format!("{tool} analyze")),
        dependencies,
        ..Package::new(Ecosystem::Dart, folder)
    })
}
