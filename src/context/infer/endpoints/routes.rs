//! Reading the routes that one file declares, with the prefixes that the same file gives them.

use std::collections::BTreeMap;
use std::iter::successors;

use regex::Captures;

use super::patterns::{PREFIXES, ROUTES, group};
use crate::base::text::pattern;
use crate::scan::code::MaskedCode;
use crate::scan::manifest::Ecosystem;

/// A prefix this long is not inherited, so that a chain of routers cannot grow without bound.
const MAX_PREFIX_BYTES: usize = 500;
/// How many of the brackets around a route are searched for a prefix.
const MAX_ENCLOSING_BRACKETS: usize = 32;

/// Stands for the method of a route whose code does not say.
pub(crate) const ANY_METHOD: &str = "handler";

/// A route as one file declares it.
pub(super) struct Route {
    pub(super) path: String,
    pub(super) methods: Vec<String>,
    /// Where in the file it is declared.
    pub(super) offset: usize,
}

pub(super) fn declared_in(
    ecosystem: Ecosystem,
    code: &MaskedCode<'_>,
    blocks: &Blocks<'_>,
) -> Vec<Route> {
    let text = code.source;
    let router_prefixes = router_prefixes(ecosystem, code);
    let has_url_list = text.contains("urlpatterns") || text.contains("starlette");

    let mut routes = Vec::new();
    for route in ROUTES.find_all(ecosystem, text).iter().filter(|route| is_code(code, route)) {
        // `path(…)` is a route only in a list of URLs, and with `include` it is a mount.
        if route.name("view").is_some_and(|view| !has_url_list || view.as_str() == "include") {
            continue;
        }
        let prefix = router_prefixes.get(group(route, "router")).map_or("", String::as_str);
        let offset = route.name("path").unwrap_or(route.get_match()).start();
        let path = join_url(prefix, &blocks.prefixed(code, offset, group(route, "path")));
        routes.push(Route { path, methods: methods_of(route, ecosystem), offset });
    }
    routes
}

/// Tells whether a match starts outside comments and strings, where masking changed nothing.
pub(super) fn is_code(code: &MaskedCode<'_>, found: &Captures<'_>) -> bool {
    let start = found.get_match().start();
    code.masked.as_bytes().get(start) == code.source.as_bytes().get(start)
}

/// Maps the name of each router variable to its whole prefix.
fn router_prefixes<'t>(ecosystem: Ecosystem, code: &MaskedCode<'t>) -> BTreeMap<&'t str, String> {
    let mut prefixes: BTreeMap<&str, String> = BTreeMap::new();
    for found in PREFIXES.find_all(ecosystem, code.source) {
        if !is_code(code, &found) {
            continue;
        }
        let inherited = found
            .name("parent")
            .and_then(|parent| prefixes.get(parent.as_str()))
            .filter(|prefix| prefix.len() < MAX_PREFIX_BYTES);
        let prefix = join_url(inherited.map_or("", String::as_str), group(&found, "path"));
        prefixes.insert(group(&found, "router"), prefix);
    }
    prefixes
}

/// The calls that give a prefix to every route inside them, by the offset of their opening parenthesis.
pub(super) struct Blocks<'t>(BTreeMap<usize, &'t str>);

impl<'t> Blocks<'t> {
    /// Finds Chi's `r.Route("/items", func(…) { … })`, and each call that is chained to Actix's
    /// `web::scope("/items")`.
    pub(super) fn find(code: &MaskedCode<'t>) -> Self {
        let mut prefixes = BTreeMap::new();
        for found in pattern!(r#"(\.Route|\bscope)(\()\s*"([^"\n]*)""#).captures_iter(code.source) {
            let (Some(open), Some(prefix)) = (found.get(2), found.get(3)) else { continue };
            if &found[1] == ".Route" {
                prefixes.insert(open.start(), prefix.as_str());
                continue;
            }
            let chained_call = |&open: &usize| {
                let after = code.closing_bracket(open) + 1;
                let call = pattern!(r"^\s*\.\w+\(").find(code.text_from(after))?;
                Some(after + call.end() - 1)
            };
            let calls = successors(chained_call(&open.start()), chained_call);
            prefixes.extend(calls.map(|open| (open, prefix.as_str())));
        }
        Self(prefixes)
    }

    /// Returns `path` after the prefixes of the blocks around `offset`.
    pub(super) fn prefixed(&self, code: &MaskedCode<'_>, offset: usize, path: &str) -> String {
        let brackets =
            successors(code.enclosing_bracket(offset), |&open| code.enclosing_bracket(open));
        let prefixes = brackets.take(MAX_ENCLOSING_BRACKETS).filter_map(|open| self.0.get(&open));
        prefixes.fold(path.to_owned(), |path, prefix| join_url(prefix, &path))
    }
}

/// Returns the HTTP methods that a route answers, or `handler` where the code does not say.
fn methods_of(route: &Captures<'_>, ecosystem: Ecosystem) -> Vec<String> {
    let listed = pattern!(r"(?i)\b(get|post|put|patch|delete|head|options)\b")
        .find_iter(group(route, "methods"));
    let named = route.name("method").into_iter().chain(listed);
    let methods: Vec<String> = named.map(|method| method.as_str().to_uppercase()).collect();
    if !methods.is_empty() {
        return methods;
    }
    // Python's `@app.route` answers GET unless it is told otherwise.
    let is_route_decorator = ecosystem == Ecosystem::Python && route.name("methods").is_some();
    vec![if is_route_decorator { "GET" } else { ANY_METHOD }.to_owned()]
}

/// Joins two parts of a URL's path with one slash between them and one in front.
pub(super) fn join_url(prefix: &str, path: &str) -> String {
    match (prefix.trim_matches('/'), path.trim_start_matches('/')) {
        ("", only) | (only, "") => format!("/{only}"),
        (prefix, path) => format!("/{prefix}/{path}"),
    }
}
