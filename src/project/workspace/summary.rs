//! One project's entry in the workspace's overview, as JSON and as Markdown.

use serde::Serialize;
use serde_json::{Value, json};

use super::facts;
use crate::base::error::Result;
use crate::base::text::json::{is_default, items, strings};
use crate::base::text::{budget, prose};
use crate::context::format::{Doc, Docs};
use crate::context::infer::PackageNames;
use crate::context::registry::Member;
use crate::context::store::ContextFolder;

const MAX_LISTED_ITEMS: usize = 8;
const MAX_TEXT_CHARS: usize = 200;
const MAX_PURPOSE_CHARS: usize = 60;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProjectSummary {
    #[serde(flatten)]
    pub(super) member: Member,
    context_dir: String,
    has_map: bool,
    /// Whether the project's folder has been moved or deleted.
    #[serde(skip_serializing_if = "is_default")]
    missing: bool,
    /// Why the project could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) problem: Option<String>,
    /// The object that [`facts::extract`] returns.
    #[serde(flatten)]
    facts: Value,
    #[serde(skip)]
    pub(super) packages: PackageNames,
}

impl ProjectSummary {
    /// Summarizes a project from its context `folder` and the result of describing it.
    pub(super) fn new(
        member: &Member,
        folder: &ContextFolder,
        described: Result<(Docs, PackageNames)>,
    ) -> Self {
        let mut summary = Self {
            member: member.clone(),
            context_dir: folder.path().display().to_string(),
            has_map: folder.has(Doc::Map.file_name()),
            missing: member.is_missing(),
            problem: None,
            facts: json!({}),
            packages: PackageNames::default(),
        };
        match described {
            Ok((docs, packages)) => {
                summary.facts =
                    facts::extract(&docs, &packages, folder.has(Doc::Project.file_name()));
                summary.packages = packages;
            }
            Err(cause) => summary.problem = Some(cause.to_string()),
        }
        summary
    }

    pub(super) fn relations(&self) -> impl Iterator<Item = &Value> {
        items(&self.facts["relatedProjects"])
    }

    pub(super) fn add_relation(&mut self, relation: Value) {
        self.facts["relatedProjects"] = self.relations().cloned().chain([relation]).collect();
    }

    /// Renders the project as a `###` section, with a line for each fact that it has.
    pub(super) fn to_markdown(&self) -> String {
        let facts = &self.facts;
        let stack: Vec<&str> = ["type", "language", "frameworks"]
            .iter()
            .flat_map(|&key| strings(&facts[key]))
            .collect();
        let relations: Vec<String> = self.relations().map(describe_relation).collect();
        let decision_count = match facts["decisionCount"].as_u64() {
            Some(0) | None => String::new(),
            Some(count) => count.to_string(),
        };
        let endpoint_count = facts["apiEndpointCount"].as_u64().map(|count| count as usize);
        let rows = [
            ("", short_text(&facts["description"])),
            ("", stack.join(" · ")),
            ("Path: ", self.member.path.display().to_string()),
            ("Problem: ", self.problem.clone().unwrap_or_default()),
            ("Entry: ", list_items(&facts["entryPoints"], "file", None)),
            ("API: ", list_items(&facts["apiEndpoints"], "path", endpoint_count)),
            (
                "Read first: ",
                prose::one_line(&Vec::from_iter(strings(&facts["readFirst"])).join(", ")),
            ),
            ("Modules: ", list_items(&facts["modules"], "path", None)),
            ("Related: ", relations.join(", ")),
            ("Decisions: ", decision_count),
        ];
        let mut text = format!("### {}\n", self.member.label());
        for (label, value) in rows {
            if !value.is_empty() {
                text += &format!("{label}{value}\n");
            }
        }
        text
    }
}

/// Lists objects by their `name_key`, each with its purpose if it has one. `total` is the full
/// count of a list that has already been cut.
fn list_items(list: &Value, name_key: &str, total: Option<usize>) -> String {
    let describe = |item: &Value| {
        let name = short_text(&item[name_key]);
        let purpose = short_text(&item["purpose"]);
        if purpose.is_empty() {
            name
        } else {
            format!("{name} ({})", prose::shorten(&purpose, MAX_PURPOSE_CHARS))
        }
    };
    let described: Vec<String> = items(list).map(describe).collect();
    budget::list_with_total(&described, MAX_LISTED_ITEMS, total.unwrap_or(described.len()))
}

fn describe_relation(relation: &Value) -> String {
    let details: Vec<String> = ["relation", "contract", "notes"]
        .iter()
        .map(|&key| short_text(&relation[key]))
        .filter(|detail| !detail.is_empty())
        .collect();
    format!("{} ({})", short_text(&relation["name"]), details.join("; "))
}

/// Returns a JSON string shortened for display, or an empty text for any other value.
fn short_text(value: &Value) -> String {
    prose::shorten(value.as_str().unwrap_or(""), MAX_TEXT_CHARS)
}
