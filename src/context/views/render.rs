//! The views of the context: the compact summary, query results and exports.

use serde_json::{Value, json};

use super::compact;
use super::markdown;
use super::memories::{self, MemoryLines};
use super::select::{self, Filter, TestModules};
use super::trim::{RankedParts, Trimmed};
use crate::base::text::budget;
use crate::base::text::json::pretty;
use crate::context::format::{Doc, Docs};

/// The budget of the compact view, unless the caller gives another.
pub(crate) const DEFAULT_COMPACT_TOKENS: usize = 800;

/// The fields that the compact view leaves out, whatever its budget.
const OMITTED_FROM_SUMMARIES: &[(Doc, &[&str])] = &[
    (
        Doc::Project,
        &["projectVersion", "createdAt", "updatedAt", "repository", "license", "homepage", "team"],
    ),
    (Doc::Stack, &["dependencies", "devDependencies", "framework"]),
    (Doc::Architecture, &["importPatterns", "stateManagement"]),
    (Doc::Constraints, &["documentation"]),
    (Doc::Map, &["stats", "retired"]),
];
/// Renders one line for each document, for an agent's prompt. Memories get up to a third of the
/// budget. `sessions` is the session.json that other programs may write.
pub(crate) fn compact_summary(
    docs: Docs,
    memories: &MemoryLines,
    filter: &Filter,
    sessions: Option<&Value>,
    max_tokens: usize,
) -> String {
    let mut docs = filter.apply(docs);
    select::remove_fields(&mut docs, OMITTED_FROM_SUMMARIES);
    select::remove_placeholders(&mut docs);
    let test_modules = if filter.topic.is_some() { TestModules::Keep } else { TestModules::Omit };
    select::abridge(&mut docs, test_modules);

    let memory_budget = if docs.is_empty() { max_tokens } else { max_tokens / 3 };
    let mut memory_line = memories::compact_line(memories, memory_budget);
    if budget::estimate_tokens(&memory_line) > memory_budget {
        memory_line.clear();
    }
    if docs.is_empty() {
        return if memory_line.is_empty() { filter.no_match_message() } else { memory_line };
    }

    // The history of sessions is shown only if everything else fits too.
    let docs_budget = max_tokens - budget::estimate_tokens(&memory_line);
    let mut text = compact::render(&Trimmed::whole(docs.clone()));
    if let Some(sessions) = sessions
        && filter.topic.is_none()
    {
        text += &compact::history_line(sessions);
    }
    if budget::estimate_tokens(&text) > docs_budget {
        text = render_within(&docs, Some(docs_budget), compact::render);
    }
    text + &memory_line
}

pub(crate) fn query_markdown(docs: Docs, filter: &Filter, max_tokens: Option<usize>) -> String {
    let docs = filter.apply(docs);
    if docs.is_empty() {
        return filter.no_match_message();
    }
    render_within(&docs, max_tokens, |trimmed| markdown::render("# Query Results", trimmed))
}

/// Renders an object with a key for each document. `omitted` counts what the budget left out.
pub(crate) fn query_json(docs: Docs, filter: &Filter, max_tokens: Option<usize>) -> String {
    render_within(&filter.apply(docs), max_tokens, |trimmed| {
        let mut object: Value =
            trimmed.docs.iter().map(|(doc, value)| (doc.name(), value.clone())).collect();
        if trimmed.omitted > 0 {
            object["omitted"] = json!(trimmed.omitted);
        }
        format!("{object}\n")
    })
}

pub(crate) fn export_markdown(docs: Docs) -> String {
    let mut docs = Filter::default().apply(docs);
    select::abridge(&mut docs, TestModules::Omit);
    markdown::render("# Project Context", &Trimmed::whole(docs))
}

/// Renders every document in full, as one object.
pub(crate) fn export_json(docs: Docs) -> String {
    let object: Value = docs.into_iter().map(|(doc, value)| (doc.name(), value)).collect();
    let is_one_line = |key: Option<&str>, item: &Value| key.is_none() && item.get("file").is_some();
    pretty(&object, "  ", "", &is_one_line) + "\n"
}

/// Renders as much of `docs` as fits into `max_tokens`.
pub(super) fn render_within(
    docs: &Docs,
    max_tokens: Option<usize>,
    render: impl Fn(&Trimmed) -> String,
) -> String {
    let Some(max_tokens) = max_tokens else { return render(&Trimmed::whole(docs.clone())) };
    let parts = RankedParts::of(docs);
    // Each part costs at least one token, so no more than this many can fit.
    let max_parts = parts.len().min(max_tokens);
    budget::fit(max_tokens, max_parts, |count| render(&parts.keep_best(count)))
}
