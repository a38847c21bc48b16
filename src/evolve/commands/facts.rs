//! Finding the project's facts that bear on a question, such as its package manager.

use crate::base::log::OkOrLog;
use crate::context::format::Doc;
use crate::context::{Context, views};
use crate::fulltext::Analyzer;
use crate::index::Checkout;
use crate::{Found, FoundKind};

/// Each document comes with words for what it answers, since a question seldom has a field's name.
const TOPICS: [(Doc, &str); 4] = [
    (
        Doc::Stack,
        "stack framework library language written runtime tool install build test lint run database dependency",
    ),
    (Doc::Constraints, "constraint style formatter linter allowed"),
    (Doc::Architecture, "architecture structure layout folder directory entry"),
    (Doc::Project, "purpose licence license"),
];
const MAX_TOKENS_PER_DOC: usize = 500;
const MAX_DOCS: usize = 2;

/// Returns a hit for each document of the context that has words of `question`, the best first. The
/// facts are inferred from the code if the project has no context.
pub(super) fn about(checkout: &Checkout, question: &str) -> Vec<Found> {
    let docs = checkout.is_project().then(|| Context::of(checkout).current_docs());
    let Some(docs) = docs.and_then(|docs| docs.ok_or_log("read the project's facts")) else {
        return Vec::new();
    };
    let mut analyzer = Analyzer::default();
    let wanted = analyzer.keyword_terms(question, usize::MAX);
    let mut hits = Vec::new();
    for (doc, topics) in TOPICS {
        let filter = views::Filter { only: Some(doc), ..views::Filter::default() };
        let rendered = views::query_markdown(docs.clone(), &filter, Some(MAX_TOKENS_PER_DOC));
        let fields: Vec<&str> =
            rendered.lines().filter(|line| line.trim_start().starts_with("- ")).collect();
        let text = fields.join("\n");
        let present = analyzer.term_set(&format!("{topics} {text}"));
        let matching = wanted.iter().filter(|term| present.contains(term)).count();
        if matching > 0 && !text.is_empty() {
            let project = Some(checkout.root().display().to_string());
            hits.push(Found::new(
                FoundKind::Context,
                doc.name(),
                project,
                matching as f32 / wanted.len() as f32,
                text,
            ));
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.truncate(MAX_DOCS);
    hits
}
