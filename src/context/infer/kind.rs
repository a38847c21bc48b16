//! Deciding what kind of thing the project is: the `type` of architecture.json.

use std::collections::BTreeSet;

use super::detectors::{CLI_FRAMEWORKS, FRONT_END_FRAMEWORKS, SERVER_FRAMEWORKS};
use super::entry_points::is_program;
use super::evidence::Evidence;
use super::packages::{Package, PackageKey, Program};
use super::project::short_name;
use crate::base::fs::RelPath;
use crate::context::format::types::{Endpoint, EntryPoint};
use crate::index::Index;
use crate::scan::manifest::Ecosystem;

/// The clues for the frameworks that serve pages and an API from one package.
const FULL_STACK_FRAMEWORKS: &str =
    "npm:next npm+nuxt npm:@remix-run/react npm+@sveltejs/kit npm+@redwoodjs/core npm:blitz";
/// It takes this many back ends, each with a Dockerfile, to count as microservices.
const MIN_MICROSERVICES: usize = 2;
const MIN_MONOREPO_MEMBERS: usize = 2;
/// A front end and a back end with no more packages than this are one application.
const MAX_FULL_STACK_MEMBERS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProjectKind {
    Library,
    Cli,
    FullStack,
    FrontEnd,
    BackEnd,
    Monorepo,
    Microservices,
}

impl ProjectKind {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Library => "library",
            Self::Cli => "cli",
            Self::FullStack => "fullstack",
            Self::FrontEnd => "frontend",
            Self::BackEnd => "backend",
            Self::Monorepo => "monorepo",
            Self::Microservices => "microservices",
        }
    }
}

/// Decides the project's kind from those of its main package and of its *members*, which are the
/// packages below the root.
pub(super) fn infer(
    evidence: &Evidence<'_>,
    entry_points: &[EntryPoint],
    endpoints: &[Endpoint],
) -> Option<ProjectKind> {
    let classifier = Classifier::new(evidence, entry_points, endpoints);
    let main = evidence.main_package();
    let main_kind = main.and_then(|package| classifier.kind_of(package));
    // A root that ships a program or a library is that, and the members are its parts.
    if matches!(main_kind, Some(ProjectKind::Cli | ProjectKind::Library)) {
        return main_kind;
    }

    let mut member_kinds = Vec::new();
    let mut services = 0;
    for member in evidence.packages.iter().filter(|package| !package.folder.is_root()) {
        let kind = classifier.kind_of(member);
        if kind == Some(ProjectKind::BackEnd)
            && evidence.tree.folder_has(&member.folder, "Dockerfile")
        {
            services += 1;
        }
        member_kinds.push(kind);
    }
    let has = |kind: ProjectKind| main_kind == Some(kind) || member_kinds.contains(&Some(kind));
    let has_both_ends =
        has(ProjectKind::BackEnd) && (has(ProjectKind::FrontEnd) || has(ProjectKind::FullStack));
    let is_workspace = main.is_some_and(|package| package.is_workspace);

    if services >= MIN_MICROSERVICES {
        Some(ProjectKind::Microservices)
    } else if has_both_ends && !is_workspace && member_kinds.len() <= MAX_FULL_STACK_MEMBERS {
        Some(ProjectKind::FullStack)
    } else if member_kinds.len() >= MIN_MONOREPO_MEMBERS {
        Some(ProjectKind::Monorepo)
    } else {
        main_kind.or(member_kinds.first().copied().flatten())
    }
}

/// Decides the kind of a single package.
struct Classifier<'a> {
    evidence: &'a Evidence<'a>,
    /// The packages that hold the entry point of a program.
    with_program_file: BTreeSet<PackageKey<'a>>,
    with_endpoints: BTreeSet<PackageKey<'a>>,
}

impl<'a> Classifier<'a> {
    fn new(evidence: &'a Evidence<'a>, entries: &[EntryPoint], endpoints: &[Endpoint]) -> Self {
        let package_of = |file: &str| evidence.package_of(RelPath::new(file)).map(Package::key);
        let programs = entries.iter().filter(|entry| is_program(entry));
        Self {
            evidence,
            with_program_file: programs.filter_map(|entry| package_of(&entry.file)).collect(),
            with_endpoints: endpoints.iter().filter_map(|found| package_of(&found.file)).collect(),
        }
    }

    fn kind_of(&self, package: &Package) -> Option<ProjectKind> {
        if package.is_desktop_application || self.is_go_program_and_library(package) {
            return None;
        }
        if self.is_library(package) {
            return Some(ProjectKind::Library);
        }
        let has_server_framework = package.depends_on_any(SERVER_FRAMEWORKS);
        let has_endpoints = self.with_endpoints.contains(&package.key());
        let is_server =
            has_server_framework || (has_endpoints && !package.depends_on_any(CLI_FRAMEWORKS));
        // In a compiled language a server is a program too, but npm and Python list only commands.
        let lists_only_commands = matches!(package.ecosystem, Ecosystem::Npm | Ecosystem::Python);
        // With Ink, React draws to a terminal.
        let is_front_end =
            package.depends_on_any(FRONT_END_FRAMEWORKS) && !package.depends_on("npm:ink");

        if self.has_program(package) && (lists_only_commands || !is_server) {
            Some(ProjectKind::Cli)
        } else if package.depends_on(FULL_STACK_FRAMEWORKS)
            || (is_front_end && has_server_framework)
        {
            Some(ProjectKind::FullStack)
        } else if is_front_end {
            Some(ProjectKind::FrontEnd)
        } else if is_server {
            Some(ProjectKind::BackEnd)
        } else {
            None
        }
    }

    /// go.mod lists no programs, so in Go it is the code that tells.
    fn has_program(&self, package: &Package) -> bool {
        !package.programs.is_empty()
            || (package.ecosystem == Ecosystem::Go
                && self.with_program_file.contains(&package.key()))
    }

    /// Tells whether a Go module offers its root for importing, and also has a program of its own
    /// name. Either may be what it is for.
    fn is_go_program_and_library(&self, package: &Package) -> bool {
        let index = self.evidence.index;
        let program = short_name(package).map(|name| package.folder.child("cmd").child(name));
        package.ecosystem == Ecosystem::Go
            && !package.depends_on_any(SERVER_FRAMEWORKS)
            && program.is_some_and(|folder| !index.ids_within(&folder).is_empty())
            && has_importable_go_files(index, &package.folder)
    }

    fn is_library(&self, package: &Package) -> bool {
        let has_program = self.has_program(package);
        match package.ecosystem {
            Ecosystem::Go => {
                !has_program || has_importable_go_files(self.evidence.index, &package.folder)
            }
            // A crate's library beside its binary usually serves only that binary, unless that is
            // a helper with a name of its own.
            Ecosystem::Cargo => {
                package.is_library
                    && package.programs.iter().all(|program| is_helper(package, program))
            }
            Ecosystem::Npm => {
                package.is_library && !(has_program && package.depends_on_any(CLI_FRAMEWORKS))
            }
            Ecosystem::Python => {
                package.is_library
                    || ((!has_program || has_optional_command(package))
                        && !package.depends_on_any(SERVER_FRAMEWORKS)
                        && self.is_python_distribution(package))
            }
            _ => package.is_library,
        }
    }

    /// Tells whether a Python package has a name and a way to be built for installing.
    fn is_python_distribution(&self, package: &Package) -> bool {
        let can_be_built = package.manifest["build-system"].is_object()
            || self.evidence.tree.folder_has(&package.folder, "setup.py");
        package.name.is_some() && can_be_built
    }
}

fn is_helper(package: &Package, program: &Program) -> bool {
    let is_published = package.description.is_some();
    let is_namesake = package
        .name
        .as_ref()
        .is_some_and(|name| name.contains(&program.name) || program.name.contains(name));
    is_published
        && !is_namesake
        && program.target.contains("src/bin/")
        && !package.depends_on_any(CLI_FRAMEWORKS)
}

/// Tells whether a Python package's command works only with an extra, such as `shop[cli]`.
fn has_optional_command(package: &Package) -> bool {
    let extras = &package.manifest["project"]["optional-dependencies"];
    !extras["cli"].is_null() && !package.depends_on_any(CLI_FRAMEWORKS)
}

/// Tells whether `folder` itself has Go code outside tests and outside the package `main`.
fn has_importable_go_files(index: &Index, folder: &RelPath) -> bool {
    index.ids_within(folder).any(|file| {
        let path = index.path(file);
        path.parent() == folder
            && path.ends_with(".go")
            && !path.ends_with("_test.go")
            && index.links(file).package.as_deref() != Some("main")
    })
}
