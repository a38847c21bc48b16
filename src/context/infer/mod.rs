//! Inferring the contents of `.context/` from a project's files alone. Where the files do not say,
//! nothing is said.
//!
//! [`packages`] reads the manifests, and [`evidence`] gathers them with the project's files. From
//! that, [`project`], [`stack`], [`architecture`] and [`constraints`] each write the document of
//! their name, helped by the tables in [`detectors`]. [`map`] needs only the index.

mod architecture;
mod clues;
mod commands;
mod constraints;
mod detectors;
mod endpoints;
mod entry_points;
mod evidence;
mod file_routes;
mod incidental;
mod kind;
mod layout;
mod map;
mod mentions;
mod package_manager;
mod package_names;
mod packages;
mod product;
mod project;
mod purpose;
mod react;
mod read_first;
mod stack;

use std::sync::Arc;

use evidence::Evidence;
use kind::ProjectKind;
pub(crate) use map::{code_map, committed_map, file_entry};
pub(crate) use mentions::add_mentioned_tools;
pub(crate) use package_names::{PackageNames, package_names};
pub(crate) use purpose::module_purpose;

use super::format::Inference;
use super::format::map::CodeMap;
use super::format::types::{Architecture, Facts};
use crate::index::Index;
use crate::scan::manifest::Ecosystem;
use crate::scan::read::SkipReason;

/// Raise this whenever a tree would give other facts than it did in the last release, so that an
/// upgrade does not fail everyone's drift check.
const VERSION: u64 = 4;
/// An entry point or a key file has at least this rank, however few files import it.
const MIN_RANK_WITH_ROLE: f64 = 0.5;

/// Infers every document. Also returns the path of each manifest that could not be read, with the
/// reason.
pub(crate) fn infer(index: &Arc<Index>) -> (Inference, Vec<(SkipReason, String)>) {
    let _stage = tracing::debug_span!("infer").entered();
    let ((facts, unread_manifests), mut map) =
        rayon::join(|| facts(index), || committed_map(index));
    assign_roles(&mut map, &facts.architecture);
    (Inference::new(VERSION, &facts, &map, Arc::clone(index)), unread_manifests)
}

/// Infers only the commands that run the project's tests.
pub(crate) fn test_commands(index: &Index) -> Vec<String> {
    commands::infer(&Evidence::gather(index)).test
}

fn facts(index: &Index) -> (Facts, Vec<(SkipReason, String)>) {
    let _stage = tracing::debug_span!("infer_facts").entered();
    let mut evidence = Evidence::gather(index);
    incidental::mark_incidental(&mut evidence);
    let mut stack = stack::infer(&evidence);
    let project = project::infer(&evidence);
    let architecture = architecture::infer(&evidence, &stack);
    let constraints = constraints::infer(&evidence, &stack);

    // A tool or a library has a Dockerfile for its builds, and a host for its documentation.
    let is_kind = |kind: ProjectKind| architecture.kind.as_deref() == Some(kind.as_str());
    let is_native = evidence.ecosystems.first() == Some(&Ecosystem::Native);
    if is_kind(ProjectKind::Cli) || is_kind(ProjectKind::Library) || is_native {
        stack.deployment = None;
    }

    let consulted = evidence.tree.into_manifests_read();
    let unread = consulted.skipped().map(|(path, reason)| (reason, path.to_string())).collect();
    (Facts { project, stack, architecture, constraints }, unread)
}

/// Marks the key files and the entry points in the map, and raises their rank.
fn assign_roles(map: &mut CodeMap, architecture: &Architecture) {
    let mut roles = foldhash::HashMap::default();
    for key_file in &architecture.key_files {
        roles.insert(&key_file.file, &key_file.role);
    }
    for entry_point in &architecture.entry_points {
        roles.insert(&entry_point.file, &entry_point.purpose);
    }
    for entry in map.modules.iter_mut().flat_map(|module| &mut module.files) {
        if let Some(&role) = roles.get(&entry.file) {
            entry.role = Some(role.clone());
            entry.rank.0 = entry.rank.0.max(MIN_RANK_WITH_ROLE);
        }
    }
    for hub in &mut map.hubs {
        if roles.contains_key(&hub.file) {
            hub.rank.0 = hub.rank.0.max(MIN_RANK_WITH_ROLE);
        }
    }
}
