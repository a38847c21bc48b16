//! Reading a Ruby package from the customary lines of its gemspec and Gemfile. Nothing is run.

use super::package::{Dependency, DependencyKind, Package};
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

/// How a gem's name starts, and the command that such a gem provides. The first match wins.
type Commands = [(&'static str, &'static str)];
const TEST_COMMANDS: &Commands = &[
    ("rspec", "rspec"),
    ("rails", "rails test"),
    ("minitest", "rake test"),
    ("test-unit", "rake test"),
];
const LINT_COMMANDS: &Commands = &[("rubocop", "rubocop")];

pub(super) fn read(tree: &FileTree<'_>, folder: &RelPath) -> Package {
    let gemspec_path =
        tree.paths().filter(|path| path.parent() == folder && path.extension() == "gemspec").min();
    let is_gem = gemspec_path.is_some();
    let gemspec = gemspec_path.and_then(|path| tree.read_text(path)).unwrap_or_default();
    let gemfile = tree.read_text(&folder.child("Gemfile")).unwrap_or_default();
    // Beside a gemspec, the Gemfile lists what the gem's maintainers need.
    let gemfile_kind = if is_gem { DependencyKind::Development } else { DependencyKind::Runtime };
    let dependencies = dependencies(gemspec.lines().chain(gemfile.lines()), gemfile_kind);
    let name = attribute(&gemspec, "name");
    Package {
        name: name.map(str::to_owned),
        description: attribute(&gemspec, "summary").map(str::to_owned),
        license: attribute(&gemspec, "license").map(str::to_owned),
        runtime: attribute(&gemspec, "required_ruby_version").map(|range| format!("Ruby {range}")),
        library_file: name
            .map(|name| folder.child(&format!("lib/{name}.rb")))
            .filter(|path| tree.exists(path)),
        is_library: is_gem,
        test_command: command(TEST_COMMANDS, &dependencies),
        lint_command: command(LINT_COMMANDS, &dependencies),
        dependencies,
        ..Package::new(Ecosystem::Ruby, folder)
    }
}

/// Returns the string in a line such as `spec.name = "shop"`, unless it interpolates code.
fn attribute<'t>(gemspec: &'t str, name: &str) -> Option<&'t str> {
    let assignment = pattern!(r##"(?m)^\s*\w+\.(\w+)\s*=\s*(?:"([^"#\n]+)"|'([^'\n]+)')"##);
    let found = assignment.captures_iter(gemspec).find(|found| &found[1] == name)?;
    Some(found.get(2).or(found.get(3))?.as_str())
}

/// `gemfile_kind` is the kind of a `gem` line that is in no development or test group.
fn dependencies<'t>(
    lines: impl Iterator<Item = &'t str>,
    gemfile_kind: DependencyKind,
) -> Vec<Dependency> {
    // Matches `gem 'rails', '~> 7'` and `spec.add_development_dependency("rspec")`.
    let declaration = pattern!(
        r#"^(gem|\w+\.add_\w*dependency)[\s(]+["']([\w.-]+)["'](?:\s*,\s*["']([^"'#]+)["'])?"#
    );
    let mut dependencies = Vec::new();
    let mut is_in_development_group = false;
    for line in lines.map(str::trim) {
        let names_development = pattern!(r":development|:test|add_development").is_match(line);
        if line == "end" {
            is_in_development_group = false;
        } else if line.starts_with("group") && names_development {
            is_in_development_group = true;
        }
        let Some(found) = declaration.captures(line) else { continue };
        let kind = if is_in_development_group || names_development {
            DependencyKind::Development
        } else if &found[1] == "gem" {
            gemfile_kind
        } else {
            DependencyKind::Runtime
        };
        let version = found.get(3).map(|version| version.as_str());
        dependencies.push(Dependency::new(&found[2], version, kind));
    }
    dependencies
}

fn command(commands: &Commands, dependencies: &[Dependency]) -> Option<String> {
    let is_used = |gem: &str| dependencies.iter().any(|used| used.name.starts_with(gem));
    let (_, command) = commands.iter().find(|(gem, _)| is_used(gem))?;
    Some(format!("bundle exec {command}"))
}
