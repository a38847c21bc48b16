//! Inferring architecture.json: how the product is laid out and how it is entered.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::constraints::uses_strict_typescript;
use super::detectors::{API_STYLES, CONVENTIONS, FORMATTERS, LINTERS};
use super::endpoints::ANY_METHOD;
use super::evidence::{Evidence, ecosystem_of};
use super::kind::{self, ProjectKind};
use super::layout::Traits;
use super::{endpoints, entry_points, file_routes, layout, react, read_first};
use crate::context::format::types::{Architecture, Endpoint, ImportPatterns, ReactPatterns, Stack};
use crate::scan::manifest::Ecosystem;

/// A file with this many imports from the project is a heavy importer.
const MIN_HEAVY_IMPORTS: usize = 10;
const MAX_HEAVY_IMPORTERS: usize = 10;
/// The usual starts of a JavaScript import that is an alias for one of the project's folders.
const IMPORT_ALIASES: [&str; 4] = ["@/", "~/", "#", "$lib"];
const CLIENT_ROUTERS: &str = "npm:react-router* npm:vue-router npm:@angular/router";

pub(super) fn infer(evidence: &Evidence<'_>, stack: &Stack) -> Architecture {
    let entry_points = entry_points::infer(evidence);
    let file_routes = file_routes::infer(evidence);
    let has_file_routes = file_routes.has_routes();
    let mut api_endpoints = file_routes.endpoints;
    api_endpoints.extend(endpoints::infer(evidence));
    let mut middleware = file_routes.middleware;
    middleware.extend(layout::middleware(evidence));
    let react_patterns = react::infer(evidence);
    let kind = kind::infer(evidence, &entry_points, &api_endpoints);
    // A tool's preview server or health check does not make it a web API.
    let is_application = !matches!(kind, Some(ProjectKind::Cli | ProjectKind::Library));
    let has_method =
        |endpoint: &Endpoint| endpoint.methods.iter().any(|method| method != ANY_METHOD);
    let has_api = if is_application {
        !api_endpoints.is_empty()
    } else {
        api_endpoints.iter().any(has_method)
    };
    let routing = if has_file_routes {
        Some("file-based")
    } else if has_api || evidence.matches(CLIENT_ROUTERS) {
        Some("config-based")
    } else {
        None
    };
    Architecture {
        kind: kind.map(|kind| kind.as_str().to_owned()),
        routing: routing.map(str::to_owned),
        api_style: api_style(evidence, has_api),
        state_management: stack.state_management.clone(),
        data_flow: None,
        patterns: patterns(evidence, Traits { is_application, has_api }, &react_patterns),
        conventions: conventions(evidence),
        read_first: read_first::infer(evidence, &entry_points),
        key_files: layout::key_files(evidence),
        entry_points,
        routes: file_routes.pages,
        middleware,
        api_endpoints,
        react_patterns,
        import_patterns: ImportPatterns {
            internal_aliases: import_aliases(evidence),
            heavy_importers: heavy_importers(evidence),
        },
        directories: layout::directories(evidence),
    }
}

fn api_style(evidence: &Evidence<'_>, has_rest_api: bool) -> Option<String> {
    let mut styles = evidence.detect_all(API_STYLES);
    if has_rest_api {
        styles.push("REST".to_owned());
    }
    if styles.len() > 1 { Some("mixed".to_owned()) } else { styles.pop() }
}

fn patterns(evidence: &Evidence<'_>, traits: Traits, react: &ReactPatterns) -> Vec<String> {
    let mut patterns = layout::folder_patterns(evidence, traits);
    if !react.server_components.is_empty() {
        patterns.push("React Server Components".to_owned());
    }
    if !react.server_actions.is_empty() {
        patterns.push("Server Actions".to_owned());
    }
    patterns
}

fn conventions(evidence: &Evidence<'_>) -> Vec<String> {
    let mut conventions = Vec::new();
    for formatter in evidence.detect_all(FORMATTERS) {
        // `CONVENTIONS` has a row for gofmt.
        if formatter != "gofmt" {
            conventions.push(format!("{formatter} code formatting"));
        }
    }
    for linter in evidence.detect_all(LINTERS) {
        conventions.push(match linter.as_str() {
            "Clippy" => "Clippy linting".to_owned(),
            "golangci-lint" => linter,
            _ => format!("{linter} code linting"),
        });
    }
    if uses_strict_typescript(evidence) {
        conventions.push("TypeScript strict mode".to_owned());
    }
    conventions.extend(evidence.detect_all(CONVENTIONS));
    conventions
}

fn import_aliases(evidence: &Evidence<'_>) -> Vec<String> {
    let used: BTreeSet<&str> = evidence
        .product_paths()
        .filter(|(_, path)| ecosystem_of(path) == Some(Ecosystem::Npm))
        .flat_map(|(file, _)| evidence.index.links(file).imports)
        .filter_map(|import| {
            IMPORT_ALIASES.into_iter().find(|alias| import.path.starts_with(alias))
        })
        .collect();
    used.into_iter().map(str::to_owned).collect()
}

/// Returns the files that import the most of the project, sorted by path.
fn heavy_importers(evidence: &Evidence<'_>) -> Vec<String> {
    let graph = evidence.index.graph();
    let mut heavy = Vec::new();
    for (file, path) in evidence.product_paths() {
        // Go's links between files change with any edit to a function, so its packages are counted.
        let is_go = path.ends_with(".go");
        let imports =
            if is_go { graph.imported_packages(file).len() } else { graph.imports(file).len() };
        if imports >= MIN_HEAVY_IMPORTS {
            heavy.push((imports, path));
        }
    }
    heavy.sort_by_key(|&(imports, _)| Reverse(imports));
    heavy.truncate(MAX_HEAVY_IMPORTERS);
    heavy.sort_by_key(|&(_, path)| path);
    heavy.into_iter().map(|(_, path)| path.to_string()).collect()
}
