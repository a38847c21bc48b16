//! Reading the manifests that are programs: Package.swift, build.sbt, mix.exs, rockspecs and build.zig.
//!
//! They are never run, so only what they state literally is found.

use regex::Regex;

use super::package::{Dependency, DependencyKind, Package};
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

pub(super) fn swift_package(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let text = tree.read_text(&folder.child("Package.swift"))?;
    let dependency = pattern!(
        r#"(?m)^[^/\n]*\.package\([^)]*?url:\s*"[^"]*/(?<name>[^"/]+?)(?:\.git)?"(?:[^")]*"(?<version>[^"]+)")?"#
    );
    Some(Package {
        name: first(pattern!(r#"Package\(\s*name:\s*"([^"]+)""#), &text),
        runtime: first(pattern!(r"swift-tools-version:\s*([\d.]+)"), &text)
            .map(|version| format!("Swift {version}")),
        dependencies: dependencies(dependency, &text),
        is_library: text.contains(".library("),
        build_command: Some("swift build".to_owned()),
        test_command: text.contains(".testTarget(").then(|| "swift test".to_owned()),
        ..Package::new(Ecosystem::Swift, folder)
    })
}

pub(super) fn sbt(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let text = tree.read_text(&folder.child("build.sbt"))?;
    let dependency = pattern!(
        r#"(?m)^[^/\n]*?"[\w.-]+"\s*%{1,3}\s*"(?<name>[\w.-]+)"\s*%\s*(?:"(?<version>[^"]+)"|[\w.]+)(?<development>\s*%\s*"?[tT]est)?"#
    );
    Some(Package {
        runtime: first(pattern!(r#"scalaVersion\s*:=\s*"([^"]+)""#), &text)
            .map(|version| format!("Scala {version}")),
        dependencies: dependencies(dependency, &text),
        is_workspace: true,
        build_command: Some("sbt compile".to_owned()),
        test_command: Some("sbt test".to_owned()),
        ..Package::new(Ecosystem::Jvm, folder)
    })
}

pub(super) fn mix(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let text = tree.read_text(&folder.child("mix.exs"))?;
    let dependency = pattern!(
        r#"(?m)^[^#\n]*?\{:(?<name>\w+),\s*"(?<version>[~>=<\d][^"]*)"(?<development>[^}]*\bonly:)?"#
    );
    Some(Package {
        name: first(pattern!(r"\bapp:\s*:(\w+)"), &text),
        description: first(pattern!(r#"(?:description:|@description)\s*"([^"\n]+)""#), &text),
        runtime: first(pattern!(r#"\belixir:\s*"([^"]+)""#), &text)
            .map(|version| format!("Elixir {version}")),
        dependencies: dependencies(dependency, &text),
        is_library: text.contains("package:"),
        is_workspace: text.contains("apps_path:"),
        build_command: Some("mix compile".to_owned()),
        test_command: Some("mix test".to_owned()),
        ..Package::new(Ecosystem::Elixir, folder)
    })
}

/// A folder may keep a rockspec for each release, and the last by name is read.
pub(super) fn rockspec(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let path = tree
        .paths()
        .filter(|path| path.extension() == "rockspec" && path.parent() == folder)
        .max()?;
    let text = tree.read_text(path)?;
    let listed = first(pattern!(r"(?m)^dependencies\s*=\s*\{([^}]*)"), &text).unwrap_or_default();
    let mut dependencies =
        dependencies(pattern!(r#"["'](?<name>[\w-]+)\s*(?<version>[^"']*)["']"#), &listed);
    dependencies.retain(|dependency| dependency.name != "lua");
    Some(Package {
        name: first(pattern!(r#"(?m)^package\s*=\s*["']([^"']+)"#), &text),
        description: first(pattern!(r#"\bsummary\s*=\s*"([^"]+)""#), &text),
        dependencies,
        is_library: true,
        test_command: (text.contains("busted") || tree.folder_has(folder, ".busted"))
            .then(|| "busted".to_owned()),
        ..Package::new(Ecosystem::Lua, folder)
    })
}

pub(super) fn zig_build(tree: &FileTree<'_>, folder: &RelPath) -> Option<Package> {
    let script = tree.read_text(&folder.child("build.zig"))?;
    let manifest = tree.read_text(&folder.child("build.zig.zon")).unwrap_or_default();
    Some(Package {
        name: first(pattern!(r#"\.name\s*=\s*[."](\w+)"#), &manifest),
        dependencies: dependencies(
            pattern!(r"(?m)^[^/\n]*\.(?<name>\w+)\s*=\s*\.\{\s*\.url\b"),
            &manifest,
        ),
        is_library: script.contains("addModule("),
        build_command: Some("zig build".to_owned()),
        test_command: script.contains("step(\"test\"").then(|| "zig build test".to_owned()),
        ..Package::new(Ecosystem::Zig, folder)
    })
}

fn first(pattern: &Regex, text: &str) -> Option<String> {
    Some(pattern.captures(text)?[1].to_owned())
}

/// `pattern` has the group `name`, and may have `version` and `development`.
fn dependencies(pattern: &Regex, text: &str) -> Vec<Dependency> {
    let as_dependency = |found: regex::Captures<'_>| {
        let kind = if found.name("development").is_some() {
            DependencyKind::Development
        } else {
            DependencyKind::Runtime
        };
        Dependency::new(&found["name"], found.name("version").map(|version| version.as_str()), kind)
    };
    pattern.captures_iter(text).map(as_dependency).collect()
}
