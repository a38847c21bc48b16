//! Finding the HTTP endpoints that the product's code declares.
//!
//! Each file's routes are read alone. Then each gets the prefixes under which other files mount it.

mod functions;
mod global_prefix;
mod mounts;
mod patterns;
mod routes;

use std::collections::{BTreeMap, BTreeSet};

use functions::{Function, FunctionMount, Functions, MountedFunctions};
use global_prefix::GlobalPrefix;
use mounts::{Mount, Mounts};
use patterns::{FUNCTION_MOUNTS, MOUNTS, ROUTES};
use rayon::prelude::*;
pub(super) use routes::ANY_METHOD;
use routes::{Blocks, Route, join_url};

use super::detectors::SERVER_FRAMEWORKS;
use super::evidence::{Evidence, ecosystem_of};
use super::packages::Package;
use crate::context::format::types::Endpoint;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::code::MaskedCode;
use crate::scan::languages::Language;

/// A file that declares routes, or mounts those of another.
struct RouteFile {
    id: FileId,
    /// Each route, with the function that declares it.
    routes: Vec<(Route, Option<Function>)>,
    mounts: Vec<Mount>,
    function_mounts: Vec<FunctionMount>,
    global_prefix: Option<GlobalPrefix>,
}

pub(super) fn infer(evidence: &Evidence<'_>) -> Vec<Endpoint> {
    let files: Vec<RouteFile> = server_files(evidence)
        .into_par_iter()
        .filter_map(|file| read_route_file(evidence.index, file))
        .collect();
    let mut mounts = Mounts::default();
    for file in &files {
        for mount in &file.mounts {
            mounts.add(evidence, file.id, mount);
        }
    }
    let function_mounts = || files.iter().flat_map(|file| &file.function_mounts);
    let declaring =
        files.iter().flat_map(|file| &file.routes).filter_map(|(_, within)| within.as_ref());
    let candidates = declaring.chain(function_mounts().map(|mount| &mount.within));
    let functions = MountedFunctions::resolve(evidence.index, function_mounts(), candidates);
    let package_of =
        |file: &RouteFile| evidence.package_of(evidence.index.path(file.id)).map(Package::key);
    let global_prefixes: BTreeMap<_, &GlobalPrefix> = files
        .iter()
        .filter_map(|file| Some((package_of(file), file.global_prefix.as_ref()?)))
        .collect();

    let mut endpoints = Vec::new();
    for file in &files {
        let (prefix, global) = (mounts.prefix_of(file.id), global_prefixes.get(&package_of(file)));
        let whole_path = |route: &Route, within: Option<&Function>| {
            let inner = within.map(|function| functions.prefix_of(function)).unwrap_or_default();
            let path = join_url(&prefix, &join_url(&inner, &route.path));
            if let Some(global) = global { global.apply(path) } else { path }
        };
        endpoints.extend(file.endpoints(evidence.index, whole_path));
    }
    endpoints
}

pub(super) fn declares_routes(index: &Index, file: FileId) -> bool {
    read_route_file(index, file).is_some()
}

impl RouteFile {
    /// Returns the endpoints, sorted by path, each with all the methods that it answers.
    fn endpoints(
        &self,
        index: &Index,
        whole_path: impl Fn(&Route, Option<&Function>) -> String,
    ) -> impl Iterator<Item = Endpoint> {
        let mut methods_by_path: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (route, within) in &self.routes {
            let known = methods_by_path.entry(whole_path(route, within.as_ref())).or_default();
            for method in &route.methods {
                if !known.contains(method) {
                    known.push(method.clone());
                }
            }
        }
        let file = index.path(self.id).to_string();
        methods_by_path.into_iter().map(move |(path, methods)| Endpoint {
            file: file.clone(),
            path,
            methods,
        })
    }
}

/// Returns the files that may declare routes: those of packages with a server framework, and Go
/// files that use the standard library's server.
fn server_files(evidence: &Evidence<'_>) -> Vec<FileId> {
    let servers: BTreeSet<_> = evidence
        .packages
        .iter()
        .filter(|package| package.depends_on_any(SERVER_FRAMEWORKS))
        .map(Package::key)
        .collect();
    let imports_net_http = |file: FileId| {
        evidence.index.links(file).imports.iter().any(|import| import.path == "net/http")
    };
    let mut files = Vec::new();
    for (file, path) in evidence.product_paths() {
        let is_in_server = !servers.is_empty()
            && evidence.package_of(path).is_some_and(|package| servers.contains(&package.key()));
        if is_in_server || (path.ends_with(".go") && imports_net_http(file)) {
            files.push(file);
        }
    }
    files
}

fn read_route_file(index: &Index, id: FileId) -> Option<RouteFile> {
    let path = index.path(id);
    let ecosystem = ecosystem_of(path)?;
    let mut text = index.text(id)?;
    // Rust's inline tests come last in a file, and their routes are not the product's.
    if let Some(tests_start) = text.find("\n#[cfg(test)]") {
        text.truncate(tests_start);
    }
    let is_about_routes = [&ROUTES, &MOUNTS, &FUNCTION_MOUNTS]
        .iter()
        .any(|patterns| patterns.is_match(ecosystem, &text));
    if !is_about_routes && !text.contains(global_prefix::CALL) {
        return None;
    }
    let masked = (Language::for_path(path)?.family.mask)(path, &text);
    let code = MaskedCode::new(&text, &masked);
    let (blocks, functions) = (Blocks::find(&code), Functions::of(index, id, &text));
    let with_function = |route: Route| {
        let within = functions.at(route.offset);
        (route, within)
    };
    Some(RouteFile {
        id,
        routes: routes::declared_in(ecosystem, &code, &blocks)
            .into_iter()
            .map(with_function)
            .collect(),
        mounts: mounts::declared_in(ecosystem, &code),
        function_mounts: functions::declared_in(ecosystem, &code, &blocks, &functions),
        global_prefix: GlobalPrefix::declared_in(&code),
    })
}
