//! The summary for the marked block in files such as AGENTS.md.
//!
//! Agents follow what people have written, and gain little from a generated overview. So the block
//! has all that people wrote, and of the inferred values only those that cannot be seen at a glance.
//! It must hold nothing that can change without an update writing it.

use serde_json::{Value, json};

use super::inline::{ModuleSummary, inline};
use super::markdown::{commands, fields, newest_first, section};
use super::render::render_within;
use super::select;
use super::trim::Trimmed;
use crate::base::text::json::{entries, items};
use crate::base::text::prose;
use crate::context::format::decisions::is_in_force;
use crate::context::format::{Doc, Docs, HEADER_KEYS, clone_entries, redact_document};

/// Agents read the block in every session, so it should cost a page at most.
const MAX_TOKENS: usize = 1000;
const MAX_RATIONALE_CHARS: usize = 160;
/// A monorepo has commands and entry points for each package, and the first are the main ones.
const MAX_INFERRED_ITEMS: usize = 3;

const INTRODUCTION: &str = "\
<!-- Generated from .context/ by `lodemap update`. Edit those files, not this block. -->

## Project Context

Before searching, run `lodemap locate <task>` for the files to read. \
After editing, run `lodemap impact` for the tests to run.";

/// The fields that are shown even where nobody has edited them.
const SHOWN_AS_INFERRED: [(Doc, &[&str]); 4] = [
    (Doc::Project, &["description"]),
    (
        Doc::Stack,
        &["commands", "language", "runtime", "packageManager", "frameworks", "database", "orm"],
    ),
    (Doc::Architecture, &["type", "entryPoints", "readFirst"]),
    (
        Doc::Constraints,
        &["mustUse", "preferences", "codeStyle", "naming", "performance", "security"],
    ),
];
/// These are of no use to an agent, whoever wrote them.
const NEVER_SHOWN: [&str; 9] = [
    "name",
    "projectVersion",
    "repository",
    "license",
    "homepage",
    "team",
    "framework",
    "dependencies",
    "devDependencies",
];

/// Renders the summary of `docs`, whose last inference is `base`.
pub(crate) fn for_agents(docs: &Docs, base: &Docs) -> String {
    let inferred = |doc: Doc| base.get(&doc).unwrap_or(&Value::Null);
    let mut shown = Docs::new();
    for (doc, keys) in SHOWN_AS_INFERRED {
        shown.extend(
            docs.get(&doc).map(|document| (doc, select_fields(document, inferred(doc), keys))),
        );
    }
    if let Some(document) = docs.get(&Doc::Decisions) {
        let in_force = items(&document["decisions"]).filter(|decision| is_in_force(decision));
        shown.insert(Doc::Decisions, json!({"decisions": Vec::from_iter(in_force)}));
    }
    if let Some(map) = docs.get(&Doc::Map) {
        let modules =
            items(&map["modules"]).filter_map(|module| annotated(module, inferred(Doc::Map)));
        shown.insert(Doc::Map, json!({"modules": Vec::from_iter(modules)}));
    }
    select::remove_placeholders(&mut shown);
    shown.values_mut().for_each(redact_document);
    render_within(&shown, Some(MAX_TOKENS), render)
}

/// Returns the fields `always_shown` of `document`, and what people wrote in the others.
fn select_fields(document: &Value, inferred: &Value, always_shown: &[&str]) -> Value {
    let is_shown = |key: &str| !HEADER_KEYS.contains(&key) && !NEVER_SHOWN.contains(&key);
    let select = |(key, value): (&str, &Value)| {
        let inferred_items = match key {
            "commands" | "entryPoints" => MAX_INFERRED_ITEMS,
            _ if always_shown.contains(&key) => usize::MAX,
            _ => 0,
        };
        Some((key.to_owned(), select_part(value, &inferred[key], inferred_items)?))
    };
    entries(document).filter(|(key, _)| is_shown(key)).filter_map(select).collect()
}

/// Returns the parts of `value` that people wrote, and up to `inferred_items` others of each list.
fn select_part(value: &Value, inferred: &Value, inferred_items: usize) -> Option<Value> {
    match value {
        Value::Array(list) => {
            let originals: foldhash::HashSet<&Value> = items(inferred).collect();
            let is_shown = |&(position, item): &(usize, &Value)| {
                // The base has no counts of files.
                let comparable = match item {
                    Value::Object(_) => &clone_entries(item, |key| key != "fileCount").into(),
                    _ => item,
                };
                position < inferred_items || !originals.contains(comparable)
            };
            let shown: Vec<&Value> =
                list.iter().enumerate().filter(is_shown).map(|(_, item)| item).collect();
            (!shown.is_empty()).then(|| json!(shown))
        }
        Value::Object(members) => {
            let select = |(key, member): (&String, &Value)| {
                Some((key.clone(), select_part(member, &inferred[key], inferred_items)?))
            };
            Some(members.iter().filter_map(select).collect())
        }
        _ => (inferred_items > 0 || value != inferred).then(|| value.clone()),
    }
}

/// Returns a module's path with what people wrote on it, if they wrote anything.
fn annotated(module: &Value, base: &Value) -> Option<Value> {
    let inferred = &base["modules"][module["path"].as_str()?];
    let is_written = |key: &str| matches!(key, "purpose" | "notes") && module[key] != inferred[key];
    let entry = clone_entries(module, |key| key == "path" || is_written(key));
    (entry.len() > 1).then(|| entry.into())
}

fn render(trimmed: &Trimmed) -> String {
    let document = |doc: Doc| trimmed.docs.get(&doc).unwrap_or(&Value::Null);
    let stack = document(Doc::Stack);
    let command_lines: String = entries(&stack["commands"])
        .map(|(kind, list)| format!("- {}\n", commands(kind, list)))
        .collect();
    let other_stack = clone_entries(stack, |key| key != "commands").into();
    let facts = [document(Doc::Project), &other_stack, document(Doc::Architecture)];
    let sections = [
        ("### Commands", command_lines),
        ("### Rules", fields(document(Doc::Constraints))),
        ("### Decisions", newest_first(document(Doc::Decisions)).map(decision_line).collect()),
        ("### Notes on the code", items(&document(Doc::Map)["modules"]).map(module_line).collect()),
        ("### Project", facts.map(fields).concat()),
    ];
    let body: String = sections.iter().map(|(heading, body)| section(heading, body)).collect();
    format!("{INTRODUCTION}\n\n{body}{}", trimmed.omission_line())
}

fn decision_line(decision: &Value) -> String {
    let title = inline(&decision["title"]);
    let status = if decision["status"] == "proposed" { " (proposed)" } else { "" };
    let rationale = prose::shorten(&inline(&decision["rationale"]), MAX_RATIONALE_CHARS);
    format!("- **{title}**{status}: {rationale}\n")
}

fn module_line(module: &Value) -> String {
    match ModuleSummary::of(module) {
        ModuleSummary { title, notes: Some(notes), .. } => format!("- {title}: {notes}\n"),
        ModuleSummary { title, .. } => format!("- {title}\n"),
    }
}
