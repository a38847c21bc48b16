//! A package and its dependencies, in the shape that all ecosystems share.

use serde_json::Value;

use crate::base::fs::{RelPath, RelPathBuf};
use crate::scan::manifest::Ecosystem;

/// What the manifests of one ecosystem in one folder declare.
pub(crate) struct Package {
    pub(crate) ecosystem: Ecosystem,
    pub(crate) folder: RelPathBuf,
    /// The whole of package.json, pyproject.toml or Cargo.toml. It is null in other ecosystems.
    pub(crate) manifest: Value,
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) repository: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) homepage: Option<String>,
    /// Each is written as `Name <email> (url)`, where only the name is required.
    pub(crate) authors: Vec<String>,
    /// What it runs on, such as `Python >=3.9`.
    pub(crate) runtime: Option<String>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) programs: Vec<Program>,
    /// The file that importing the package leads to, which may be build output.
    pub(crate) library_file: Option<RelPathBuf>,
    /// Whether its manifest offers it for others to import.
    pub(crate) is_library: bool,
    /// Whether it is a desktop application, which the format has no type for.
    pub(crate) is_desktop_application: bool,
    /// Whether the packages below it are its members, which its commands build and test too.
    pub(crate) is_workspace: bool,
    /// The commands that the manifest alone tells. `commands.rs` works out those of npm, Python,
    /// Cargo and Go, some of which depend on the rest of the project.
    pub(crate) build_command: Option<String>,
    pub(crate) test_command: Option<String>,
    pub(crate) lint_command: Option<String>,
}

impl Package {
    /// Creates a package of which nothing is known but where it is.
    pub(crate) fn new(ecosystem: Ecosystem, folder: &RelPath) -> Self {
        Self {
            ecosystem,
            folder: folder.to_owned(),
            manifest: Value::Null,
            name: None,
            description: None,
            version: None,
            repository: None,
            license: None,
            homepage: None,
            authors: Vec::new(),
            runtime: None,
            dependencies: Vec::new(),
            programs: Vec::new(),
            library_file: None,
            is_library: false,
            is_desktop_application: false,
            is_workspace: false,
            build_command: None,
            test_command: None,
            lint_command: None,
        }
    }

    pub(crate) fn key(&self) -> PackageKey<'_> {
        PackageKey::new(&self.folder, self.ecosystem)
    }
}

/// Identifies a package, and sorts those nearest the root first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PackageKey<'a> {
    depth: usize,
    pub(super) folder: &'a RelPath,
    pub(super) ecosystem: Ecosystem,
}

impl<'a> PackageKey<'a> {
    pub(crate) fn new(folder: &'a RelPath, ecosystem: Ecosystem) -> Self {
        Self { depth: folder.split_terminator('/').count(), folder, ecosystem }
    }
}

/// A command that installing the package provides.
pub(crate) struct Program {
    pub(crate) name: String,
    /// The file that it runs or, in Python, the `module:function`.
    pub(crate) target: String,
}

pub(crate) struct Dependency {
    pub(crate) name: String,
    /// The version requirement, which is `*` if the manifest gives none.
    pub(crate) version: String,
    pub(crate) kind: DependencyKind,
    /// Whether so little uses it that it is no clue to what the project is built with.
    pub(crate) is_incidental: bool,
}

impl Dependency {
    pub(super) fn new(name: &str, version: Option<&str>, kind: DependencyKind) -> Self {
        let version = version.map(str::trim).filter(|version| !version.is_empty()).unwrap_or("*");
        Self { name: name.to_owned(), version: version.to_owned(), kind, is_incidental: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DependencyKind {
    Runtime,
    /// It is needed for building, for testing, or for an extra that users may leave out.
    Development,
}

/// Returns the spelling in which packages' names are compared: lower case, with `-` for `_`.
pub(crate) fn normalize_name(name: &str) -> String {
    name.to_ascii_lowercase().replace('_', "-")
}
