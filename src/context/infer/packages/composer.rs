//! Reading composer.json, the manifest of a PHP package.

use serde_json::Value;

use super::fields::{person, text};
use super::package::{Dependency, DependencyKind, Package, Program};
use crate::base::fs::RelPath;
use crate::base::text::json::{entries, items, strings};
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

const DEPENDENCY_TABLES: [(&str, DependencyKind); 2] =
    [("require", DependencyKind::Runtime), ("require-dev", DependencyKind::Development)];

pub(super) fn read(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let json = tree.read_manifest(&folder.child("composer.json"))?;
    let is_application = json["type"] == "application";
    let program = |file: &str| {
        let target = folder.join(file).filter(|_| is_application)?;
        Some(Program { name: target.stem().to_owned(), target: target.into_string() })
    };
    Some(Package {
        programs: strings(&json["bin"]).filter_map(program).collect(),
        name: text(&json["name"]),
        description: text(&json["description"]),
        license: text(&json["license"]),
        authors: items(&json["authors"]).filter_map(person).collect(),
        runtime: text(&json["require"]["php"]).map(|version| format!("PHP {version}")),
        dependencies: dependencies(&json),
        is_library: json["name"].is_string() && json["type"] != "project" && !is_application,
        test_command: command(&json, "test", "phpunit"),
        lint_command: command(&json, "lint", "phpstan"),
        ..Package::new(Ecosystem::Php, folder)
    })
}

fn dependencies(json: &Value) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    for (table, kind) in DEPENDENCY_TABLES {
        // A name with no vendor, such as `php` or `ext-json`, is a part of the platform.
        for (name, version) in entries(&json[table]).filter(|(name, _)| name.contains('/')) {
            dependencies.push(Dependency::new(name, version.as_str(), kind));
        }
    }
    dependencies
}

/// Returns the command that runs the package's own `script`, or else `tool` if it is installed.
fn command(json: &Value, script: &str, tool: &str) -> Option<String> {
    if json["scripts"].get(script).is_some() {
        return Some(format!("composer {script}"));
    }
    let is_installed = json["require-dev"].get(format!("{tool}/{tool}")).is_some();
    is_installed.then(|| format!("vendor/bin/{tool}"))
}
