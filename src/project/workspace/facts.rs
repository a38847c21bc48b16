//! Choosing the facts from a project's context that go into the workspace's overview.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::base::text::json::{entries, items};
use crate::context::format::types::NO_DESCRIPTION;
use crate::context::format::{Doc, Docs, sparse_json};
use crate::context::infer::PackageNames;
use crate::context::views::file_weight;

const MAX_ENDPOINTS: usize = 40;
const MAX_HUBS: usize = 5;
/// A prefix is reported only if at least this share of all endpoints has it.
const MIN_PREFIX_PERCENT: usize = 40;

/// Returns the facts as a JSON object without empty fields. `is_stored` tells whether the project
/// has a `.context/`, or `docs` were only just inferred.
pub(super) fn extract(docs: &Docs, packages: &PackageNames, is_stored: bool) -> Value {
    let field = |doc: Doc, key: &str| docs.get(&doc).map_or(&Value::Null, |value| &value[key]);
    let description = field(Doc::Project, "description");
    let entry_points = items(field(Doc::Architecture, "entryPoints"));
    let endpoints = field(Doc::Architecture, "apiEndpoints");
    let endpoint_count = items(endpoints).count();
    let hubs = items(field(Doc::Map, "hubs")).take(MAX_HUBS);
    let mut modules: Vec<&Value> = items(field(Doc::Map, "modules")).collect();
    modules.sort_by_cached_key(|module| {
        Reverse(items(&module["files"]).map(file_weight).sum::<u64>())
    });
    sparse_json(&json!({
        "description": (description != NO_DESCRIPTION).then_some(description),
        "type": field(Doc::Architecture, "type"),
        "language": field(Doc::Stack, "language"),
        "frameworks": field(Doc::Stack, "frameworks"),
        "packageName": packages.main_package,
        "entryPoints": keep_keys(entry_points, &["file", "purpose"]),
        "apiEndpoints": keep_keys(items(endpoints).take(MAX_ENDPOINTS), &["path", "methods", "file"]),
        "apiEndpointCount": (endpoint_count > 0).then_some(endpoint_count),
        "apiPrefix": api_prefix(endpoints),
        "readFirst": field(Doc::Architecture, "readFirst"),
        "hubs": keep_keys(hubs, &["file", "importedBy"]),
        "modules": keep_keys(modules.into_iter(), &["path", "purpose"]),
        "relatedProjects": field(Doc::Project, "relatedProjects"),
        "decisionCount": items(field(Doc::Decisions, "decisions")).count(),
        "lastContextUpdate": is_stored.then(|| field(Doc::Project, "updatedAt")),
    }))
}

/// Returns an array of `objects` in which each has only the given `keys`.
fn keep_keys<'a>(objects: impl Iterator<Item = &'a Value>, keys: &[&str]) -> Value {
    let reduce = |object: &Value| -> Value {
        let kept = entries(object).filter(|(key, _)| keys.contains(key));
        kept.map(|(key, value)| (key, value.clone())).collect()
    };
    objects.map(reduce).collect()
}

/// Returns the commonest first two segments, such as `/api/v1`, of the paths that have more.
fn api_prefix(endpoints: &Value) -> Option<Value> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for path in items(endpoints).filter_map(|endpoint| endpoint["path"].as_str()) {
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        if let [first, second, _, ..] = segments[..] {
            *counts.entry(format!("/{first}/{second}")).or_default() += 1;
        }
    }
    // Among equals, the prefix that sorts first wins.
    let (prefix, count) = counts.into_iter().min_by_key(|&(_, count)| Reverse(count))?;
    let is_common = count * 100 >= items(endpoints).count() * MIN_PREFIX_PERCENT;
    is_common.then(|| json!({"prefix": prefix, "count": count}))
}
