//! One difference between two versions of a document, and how it is shown.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use similar::{Algorithm, ChangeTag, capture_diff_slices_deadline};

use crate::base::text::json::items;
use crate::base::text::prose::shorten;
use crate::context::format::{Doc, redact_document};

/// The `field` of a change that stands for a whole file which git left in conflict.
pub(crate) const CONFLICT_FIELD: &str = "conflict";

const DIGEST_HEX_DIGITS: usize = 12;
const MAX_DIFF_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 160;
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Removed,
    Modified,
    /// A manual edit, which an update keeps.
    Preserved,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Change {
    pub(crate) file: String,
    /// The keys and the names of list items that lead to the value, joined by dots.
    pub(crate) field: String,
    #[serde(rename = "type")]
    pub(crate) kind: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) old_value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) new_value: Option<Value>,
    pub(crate) reason: &'static str,
    /// This is false for counts, ranks and minor versions, which are drift only in a strict check.
    #[serde(skip)]
    pub(crate) is_significant: bool,
}

impl Change {
    /// Creates a significant change, whose kind follows from which of the values are present.
    pub(crate) fn new(
        file: &str,
        field: &str,
        old_value: Option<Value>,
        new_value: Option<Value>,
        reason: &'static str,
    ) -> Self {
        let kind = match (&old_value, &new_value) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Modified,
        };
        Self {
            file: file.to_owned(),
            field: field.to_owned(),
            kind,
            old_value,
            new_value,
            reason,
            is_significant: true,
        }
    }

    /// Stands for a whole file that git left in conflict.
    pub(crate) fn conflict(file: &str) -> Self {
        let reason = "a git merge left it in conflict";
        Self { kind: ChangeKind::Modified, ..Self::new(file, CONFLICT_FIELD, None, None, reason) }
    }

    /// Tells whether the change concerns only a purpose or notes, as `lodemap annotate` writes them.
    /// The base does not list such edits, because any two branches that made one would conflict.
    pub(crate) fn is_annotation(&self) -> bool {
        if self.file != Doc::Map.file_name() {
            return false;
        }
        let is_annotation_key = |key: &str| matches!(key, "purpose" | "notes");
        match self.new_value.as_ref().or(self.old_value.as_ref()) {
            Some(Value::Object(fields)) => fields.keys().all(|key| is_annotation_key(key)),
            _ => self.field.rsplit('.').next().is_some_and(is_annotation_key),
        }
    }

    /// Returns a hash that identifies a manual edit, and stays the same when the inference changes.
    pub(crate) fn digest(&self) -> String {
        let old = self.old_value.as_ref().unwrap_or(&Value::Null);
        let new = self.new_value.as_ref().unwrap_or(&Value::Null);
        let edit = if old.is_array() && new.is_array() {
            json!([items_not_in(old, new), items_not_in(new, old)])
        } else {
            new.clone()
        };
        let hash = blake3::hash(json!([self.file, self.field, edit]).to_string().as_bytes());
        hash.to_hex()[..DIGEST_HEX_DIGITS].to_owned()
    }

    /// Returns the change without the secrets in its values.
    pub(super) fn redacted(&self) -> Self {
        let mut change = self.clone();
        for value in change.old_value.iter_mut().chain(&mut change.new_value) {
            redact_document(value);
        }
        change
    }

    /// Renders a heading line, and below it the lines that differ.
    pub(super) fn to_text(&self, heading_indent: &str, diff_indent: &str) -> String {
        let symbol = match self.kind {
            ChangeKind::Added => '+',
            ChangeKind::Removed => '-',
            ChangeKind::Modified => '~',
            ChangeKind::Preserved => '✓',
        };
        let field = shorten(&self.field, MAX_LINE_CHARS);
        format!("{heading_indent}{symbol} {field} · {}\n{}", self.reason, self.diff(diff_indent))
    }

    /// Names what changed and why, in a few words.
    pub(crate) fn brief(&self) -> String {
        let field = self.field.strip_prefix("modules.").unwrap_or(&self.field);
        let subject = match field.split_once(".files.") {
            Some((_, in_file)) => in_file.rsplit_once('.').map_or(in_file, |(file, _)| file),
            None => field.trim_end_matches(".files"),
        };
        format!("{} ({})", shorten(subject, MAX_LINE_CHARS), self.reason)
    }

    /// Renders the change like a hunk of a patch.
    pub(super) fn to_hunk(&self) -> String {
        let field = shorten(&self.field, MAX_LINE_CHARS);
        format!("@@ {field}: {} @@\n{}", self.reason, self.diff(""))
    }

    /// Renders the lines that differ between the two values, each marked with `-` or `+`.
    fn diff(&self, indent: &str) -> String {
        let Self { old_value, new_value, .. } = self.redacted();
        let old = value_lines(old_value.as_ref());
        let new = value_lines(new_value.as_ref());
        let deadline = Instant::now() + DIFF_TIMEOUT;
        let operations = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        let mut differing = operations
            .iter()
            .flat_map(|operation| operation.iter_changes(&old, &new))
            .filter(|line| line.tag() != ChangeTag::Equal);

        let mut text = String::new();
        for line in differing.by_ref().take(MAX_DIFF_LINES) {
            text += &format!("{indent}{} {}\n", line.tag(), shorten(&line.value(), MAX_LINE_CHARS));
        }
        let omitted = differing.count();
        if omitted > 0 {
            text += &format!("{indent}  {omitted} more\n");
        }
        text
    }
}

fn items_not_in<'a>(list: &'a Value, other: &Value) -> Vec<&'a Value> {
    items(list).filter(|&item| !items(other).any(|other_item| other_item == item)).collect()
}

/// Splits a value for diffing: a text into its lines, and a list into its items.
fn value_lines(value: Option<&Value>) -> Vec<String> {
    match value {
        None => Vec::new(),
        Some(Value::String(text)) => text.lines().map(str::to_owned).collect(),
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned))
            .collect(),
        Some(other) => vec![other.to_string()],
    }
}
