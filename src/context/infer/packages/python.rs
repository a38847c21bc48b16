//! Reading a Python package from pyproject.toml, setup.py, setup.cfg, Pipfile and requirements
//! files, whichever of them it has.

use serde_json::Value;

use super::fields::{person, text};
use super::package::DependencyKind::{self, Development, Runtime};
use super::package::{Dependency, Package, Program, normalize_name};
use super::setuptools::SetupFiles;
use crate::base::fs::RelPath;
use crate::base::text::json::{entries, items, strings};
use crate::base::text::pattern;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

const DEVELOPMENT_REQUIREMENTS_FILES: [&str; 5] = [
    "requirements-dev.txt",
    "requirements_dev.txt",
    "dev-requirements.txt",
    "requirements-test.txt",
    "requirements/dev.txt",
];
/// Parts of the PyPI classifiers that libraries have.
const LIBRARY_CLASSIFIERS: [&str; 3] = [":: Libraries", "Typing :: Typed", "Topic :: Scientific"];
/// A longer value is the license's text rather than its name.
const MAX_LICENSE_BYTES: usize = 60;

pub(super) fn read(tree: &FileTree<'_>, folder: &RelPath) -> Package {
    let pyproject = tree.read_manifest(&folder.child("pyproject.toml")).unwrap_or(Value::Null);
    let setup = SetupFiles::read(tree, folder);
    let manifests = Manifests::new(&pyproject, &setup);
    let Manifests { project, poetry, .. } = manifests;
    let people = [&project["authors"], &project["maintainers"], &poetry["authors"]];
    let python_version = text(&project["requires-python"])
        .or_else(|| text(&poetry["dependencies"]["python"]))
        .or_else(|| setup.value("python_requires"));
    Package {
        name: manifests.field("name", "name"),
        description: manifests.field("description", "description"),
        version: manifests
            .field("version", "version")
            .filter(|version| version.starts_with(|c: char| c.is_ascii_digit())),
        repository: manifests
            .url(&["repository", "source", "source code"])
            .or_else(|| text(&poetry["repository"])),
        license: manifests
            .field("license", "license")
            .or_else(|| text(&project["license"]["text"]))
            .filter(|license| license.len() <= MAX_LICENSE_BYTES),
        homepage: manifests.url(&["homepage"]).or_else(|| manifests.field("homepage", "url")),
        authors: people.into_iter().flat_map(items).filter_map(person).collect(),
        runtime: python_version.map(|range| format!("Python {range}")),
        dependencies: manifests.dependencies(tree, folder),
        programs: manifests.programs(),
        is_library: manifests.has_library_classifier(),
        is_desktop_application: project["gui-scripts"].is_object() || setup.mentions("gui_scripts"),
        is_workspace: pyproject["tool"]["uv"]["workspace"].is_object(),
        manifest: pyproject,
        ..Package::new(Ecosystem::Python, folder)
    }
}

/// The places where a package may describe itself.
#[derive(Clone, Copy)]
struct Manifests<'a> {
    pyproject: &'a Value,
    /// The standard `[project]` table of pyproject.toml.
    project: &'a Value,
    /// Its `[tool.poetry]` table.
    poetry: &'a Value,
    setup: &'a SetupFiles,
}

impl<'a> Manifests<'a> {
    fn new(pyproject: &'a Value, setup: &'a SetupFiles) -> Self {
        let project = &pyproject["project"];
        let poetry = &pyproject["tool"]["poetry"];
        Self { pyproject, project, poetry, setup }
    }

    /// Returns the field that is called `key` in pyproject.toml and `setup_key` in setuptools.
    fn field(self, key: &str, setup_key: &str) -> Option<String> {
        text(&self.project[key])
            .or_else(|| text(&self.poetry[key]))
            .or_else(|| self.setup.value(setup_key))
    }

    /// Returns the first of the project's URLs that has one of these lower-case labels.
    fn url(self, labels: &[&str]) -> Option<String> {
        let (_, url) = entries(&self.project["urls"])
            .find(|(label, _)| labels.contains(&label.to_lowercase().as_str()))?;
        text(url)
    }

    fn dependencies(self, tree: &FileTree<'_>, folder: &RelPath) -> Vec<Dependency> {
        let mut dependencies = Vec::new();
        let install_requires = self.setup.list("install_requires");
        let declared = strings(&self.project["dependencies"]);
        for line in declared.chain(install_requires.iter().map(String::as_str)) {
            dependencies.extend(parse_requirement(line, Runtime));
        }

        if let Some(lines) = tree.read_text(&folder.child("requirements.txt")) {
            // Beside declared dependencies, this file sets up a place to work or pins versions.
            let is_only_list = dependencies.is_empty() && self.poetry["dependencies"].is_null();
            let kind = if is_only_list { Runtime } else { Development };
            dependencies.extend(parse_requirements(&lines, kind));
        }
        for lines in self.development_lists().flat_map(strings) {
            dependencies.extend(parse_requirements(lines, Development));
        }
        for name in DEVELOPMENT_REQUIREMENTS_FILES {
            if let Some(lines) = tree.read_text(&folder.child(name)) {
                dependencies.extend(parse_requirements(&lines, Development));
            }
        }

        let pipfile =
            tree.read_and_parse(&folder.child("Pipfile"), |text| toml::from_str(&text).ok());
        let pipfile = pipfile.unwrap_or(Value::Null);
        dependencies.extend(parse_table(&self.poetry["dependencies"], Runtime));
        dependencies.extend(parse_table(&pipfile["packages"], Runtime));
        for (_, group) in entries(&self.poetry["group"]) {
            dependencies.extend(parse_table(&group["dependencies"], Development));
        }
        dependencies.extend(parse_table(&self.poetry["dev-dependencies"], Development));
        dependencies.extend(parse_table(&pipfile["dev-packages"], Development));
        dependencies
    }

    /// Returns the lists of requirements in pyproject.toml that are not needed at run time.
    fn development_lists(self) -> impl Iterator<Item = &'a Value> {
        let tool = &self.pyproject["tool"];
        let tables_of_lists = [
            &self.project["optional-dependencies"],
            &self.pyproject["dependency-groups"],
            &tool["pdm"]["dev-dependencies"],
        ];
        let lists = [&tool["uv"]["dev-dependencies"], &self.pyproject["build-system"]["requires"]];
        tables_of_lists.into_iter().flat_map(entries).map(|(_, list)| list).chain(lists)
    }

    fn programs(self) -> Vec<Program> {
        let mut programs = Vec::new();
        for (name, target) in
            entries(&self.project["scripts"]).chain(entries(&self.poetry["scripts"]))
        {
            if let Some(target) = text(target) {
                programs.push(Program { name: name.to_owned(), target });
            }
        }
        for line in self.setup.list("console_scripts") {
            if let Some((name, target)) = line.split_once('=') {
                let name = name.trim().to_owned();
                programs.push(Program { name, target: target.trim().to_owned() });
            }
        }
        programs
    }

    fn has_library_classifier(self) -> bool {
        let declared = format!("{}{}", self.project["classifiers"], self.poetry["classifiers"]);
        LIBRARY_CLASSIFIERS.iter().any(|part| declared.contains(part) || self.setup.mentions(part))
    }
}

fn parse_requirements(lines: &str, kind: DependencyKind) -> impl Iterator<Item = Dependency> {
    lines.lines().filter_map(move |line| parse_requirement(line, kind))
}

/// Reads `name[extra] >=1,<2 ; marker` or `name @ url`. Options, paths and bare URLs name nothing.
fn parse_requirement(line: &str, kind: DependencyKind) -> Option<Dependency> {
    let requirement = line.split(['#', ';', '\\']).next()?.trim();
    let found =
        pattern!(r"^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:\(?([<>=!~][^)]*)\)?|@.*)?$")
            .captures(requirement)?;
    // An option such as `--hash` may follow the version.
    let version = found.get(2).and_then(|version| version.as_str().split(" --").next());
    Some(Dependency::new(&normalize_name(&found[1]), version, kind))
}

/// Reads a table of Poetry or Pipenv, whose entries are `name = "^1"` or `name = { version = … }`.
fn parse_table(table: &Value, kind: DependencyKind) -> impl Iterator<Item = Dependency> {
    entries(table).filter(|(name, _)| *name != "python").map(move |(name, declared)| {
        let version = declared.as_str().or(declared["version"].as_str());
        let kind = if declared["optional"] == true { Development } else { kind };
        Dependency::new(&normalize_name(name), version, kind)
    })
}
