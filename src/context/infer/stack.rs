//! Inferring stack.json: the languages, tools and dependencies of all the product's packages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::commands;
use super::detectors::{
    BUILD_TOOLS, CI_SERVICES, DATABASES, DEPLOYMENT, FRAMEWORK_TABLES, ORMS, STATE_MANAGEMENT,
    STYLING, TEST_TOOLS,
};
use super::evidence::Evidence;
use super::package_manager::package_manager;
use super::packages::DependencyKind;
use super::project::without_credentials;
use crate::context::format::types::{Stack, UNKNOWN_LANGUAGE};
use crate::scan::languages::Language;

pub(super) fn infer(evidence: &Evidence<'_>) -> Stack {
    let languages = languages(evidence);
    let frameworks = frameworks(evidence);
    let dependencies = dependency_versions(evidence, DependencyKind::Runtime);
    let mut dev_dependencies = dependency_versions(evidence, DependencyKind::Development);
    dev_dependencies.retain(|name, _| !dependencies.contains_key(name));
    Stack {
        language: languages.first().map_or(UNKNOWN_LANGUAGE, String::as_str).to_owned(),
        languages: if languages.len() > 1 { languages } else { Vec::new() },
        runtime: runtimes(evidence),
        package_manager: main_package_manager(evidence).map(str::to_owned),
        framework: frameworks.first().cloned(),
        frameworks,
        build_tools: evidence.detect_all(BUILD_TOOLS),
        testing_frameworks: evidence.detect_all(TEST_TOOLS),
        styling: evidence.detect_all(STYLING),
        database: evidence.detect_joined(DATABASES),
        orm: evidence.detect_first(ORMS),
        state_management: evidence.detect_joined(STATE_MANAGEMENT),
        deployment: evidence.detect_first(DEPLOYMENT),
        cicd: evidence.detect_all(CI_SERVICES),
        commands: commands::infer(evidence),
        dependencies,
        dev_dependencies,
    }
}

/// Returns, for each ecosystem, the name of the language that most of its files are in.
fn languages(evidence: &Evidence<'_>) -> Vec<String> {
    let mut file_counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, path) in evidence.product_paths() {
        // A `.h` file may be C or C++.
        if !path.ends_with(".h")
            && let Some(language) = Language::for_path(path)
        {
            *file_counts.entry(language.name).or_default() += 1;
        }
    }
    let most_used_in = |family: &str| {
        Language::all()
            .filter(|language| language.family.name == family)
            .min_by_key(|language| Reverse(file_counts.get(language.name)))
    };
    evidence
        .ecosystems
        .iter()
        .filter_map(|ecosystem| most_used_in(ecosystem.language_family()))
        .map(|language| language.name.to_owned())
        .collect()
}

/// Returns the first runtime that each ecosystem's packages ask for, with commas between them.
fn runtimes(evidence: &Evidence<'_>) -> Option<String> {
    let mut runtimes = Vec::new();
    for &ecosystem in &evidence.ecosystems {
        let mut packages =
            evidence.packages.iter().filter(|package| package.ecosystem == ecosystem);
        if let Some(runtime) = packages.find_map(|package| package.runtime.as_deref()) {
            runtimes.push(runtime);
        }
    }
    (!runtimes.is_empty()).then(|| runtimes.join(", "))
}

fn main_package_manager(evidence: &Evidence<'_>) -> Option<&'static str> {
    let main_ecosystem = *evidence.ecosystems.first()?;
    let package = evidence.packages.iter().find(|package| package.ecosystem == main_ecosystem)?;
    package_manager(&evidence.tree, package)
}

/// Returns the frameworks with those of the main ecosystem first, since the very first is reported
/// as the project's framework.
fn frameworks(evidence: &Evidence<'_>) -> Vec<String> {
    let rows = FRAMEWORK_TABLES.into_iter().flatten();
    let mut matching: Vec<_> = rows.filter(|(_, clues)| evidence.matches(clues)).collect();
    if let Some(main_ecosystem) = evidence.ecosystems.first() {
        matching.sort_by_key(|(_, clues)| !clues.starts_with(main_ecosystem.prefix()));
    }
    matching.into_iter().map(|&(name, _)| name.to_owned()).collect()
}

/// Maps each dependency of one kind to its version requirement. Where packages ask for different
/// versions, all are given, as in `^1 || ^2`.
fn dependency_versions(evidence: &Evidence<'_>, kind: DependencyKind) -> BTreeMap<String, String> {
    let mut versions_by_name: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for dependency in evidence.packages.iter().flat_map(|package| &package.dependencies) {
        if dependency.kind == kind {
            versions_by_name.entry(&dependency.name).or_default().insert(&dependency.version);
        }
    }
    let mut requirements = BTreeMap::new();
    for (name, mut versions) in versions_by_name {
        if versions.len() > 1 {
            versions.remove("*");
        }
        // A version may be a URL with a password in it.
        let requirement = without_credentials(&Vec::from_iter(versions).join(" || "));
        requirements.insert(name.to_owned(), requirement);
    }
    requirements
}
