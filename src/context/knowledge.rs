//! Loading what people have recorded in the context, for queries such as `locate` and `impact`.

use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::Value;

use super::annotations::{self, Annotated};
use super::format::Doc;
use super::format::decisions::is_in_force;
use super::store::ContextFolder;
use crate::base::error::{Error, Result};
use crate::base::fs::{Clock, RelPath, Stamp};
use crate::base::log::OkOrLog;
use crate::base::text::json::{entries, items, strings};
use crate::base::text::redact::redact;
use crate::index::modules::module_of;

const SEARCHED_DECISION_FIELDS: [&str; 7] =
    ["title", "rationale", "impact", "alternatives", "tags", "consequences", "references"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RecordKind {
    Decision,
    Constraint,
    /// The notes on a module.
    Note,
    /// The purpose of a module, if a person wrote it. It is empty if a person removed it.
    Purpose,
}

/// One thing that a person has recorded.
pub(crate) struct Record {
    pub(crate) kind: RecordKind,
    /// The text that is shown: a decision's title, or the whole of any other record.
    pub(crate) headline: ShownText,
    /// The text that is searched. It may mention files.
    pub(crate) text: String,
    /// Only a decision has an id.
    pub(crate) id: Option<String>,
    /// A decision's files, folders and globs, or the module of a note or purpose, as they are written.
    pub(crate) paths: Vec<String>,
}

/// Text that reads without its secrets. It is redacted on first use, since a query shows few records.
pub(crate) struct ShownText {
    written: String,
    redacted: OnceLock<String>,
}

impl ShownText {
    fn new(written: &str) -> Self {
        Self { written: written.to_owned(), redacted: OnceLock::new() }
    }
}

impl Deref for ShownText {
    type Target = String;

    fn deref(&self) -> &String {
        self.redacted.get_or_init(|| redact(&self.written).into_owned())
    }
}

impl Record {
    /// Tells whether the record gives `path`, or a folder or module that holds it. This also works
    /// for a file that has been deleted.
    pub(crate) fn refers_to(&self, path: &str) -> bool {
        match self.kind {
            RecordKind::Note | RecordKind::Purpose => {
                self.paths.iter().any(|module| module == module_of(path))
            }
            RecordKind::Decision | RecordKind::Constraint => {
                self.text.contains(path)
                    || self.paths.iter().any(|folder| RelPath::new(path).is_within(folder))
            }
        }
    }

    /// Returns the text that is shown, or `None` for a purpose that a person has removed.
    pub(crate) fn text_unless_cleared(&self) -> Option<String> {
        (!self.headline.is_empty()).then(|| self.headline.clone())
    }

    fn on_module(kind: RecordKind, module: &str, text: String) -> Self {
        Self {
            kind,
            headline: ShownText::new(&text),
            text,
            id: None,
            paths: vec![module.to_owned()],
        }
    }
}

/// All of a project's records.
#[derive(Default)]
pub(crate) struct Knowledge {
    /// The decisions in force, newest first, then the constraints, then the purposes and notes.
    pub(crate) records: Vec<Record>,
    /// An error for each file that could not be read. Only that file's records are missing.
    pub(crate) problems: Vec<Error>,
}

impl Knowledge {
    /// Loads the records without taking the lock. That is safe because each file is replaced
    /// atomically, and the files need not agree with each other.
    pub(crate) fn load(folder: &ContextFolder, cache: Option<&Path>) -> Self {
        let _stage = tracing::debug_span!("load records").entered();
        let mut knowledge = Self::default();
        if folder.exists().ok_or_log("open the context") != Some(true) {
            return knowledge;
        }
        for loaded in
            [load_decisions(folder), load_constraints(folder), load_module_records(folder, cache)]
        {
            match loaded {
                Ok(records) => knowledge.records.extend(records),
                Err(problem) => knowledge.problems.push(problem),
            }
        }
        knowledge
    }
}

/// Returns the stamps of those files that the records are read from and that exist.
pub(crate) fn stamps(folder: &ContextFolder, clock: Clock) -> Vec<Stamp> {
    let names = [Doc::Decisions, Doc::Constraints, Doc::Map].map(Doc::file_name);
    let metadata = names.iter().filter_map(|name| folder.path().join(name).metadata().ok());
    metadata.map(|metadata| clock.stamp(&metadata)).collect()
}

/// Returns the test commands that stack.json records, without their secrets.
pub(crate) fn test_commands(folder: &ContextFolder) -> Vec<String> {
    if folder.exists().ok_or_log("open the context") != Some(true) {
        return Vec::new();
    }
    let stack = folder.read_json(Doc::Stack.file_name()).ok_or_log("read the stack");
    let stack = stack.unwrap_or_default();
    strings(&stack["commands"]["test"]).map(|command| redact(command).into_owned()).collect()
}

fn load_decisions(folder: &ContextFolder) -> Result<Vec<Record>> {
    let document = folder.read_json(Doc::Decisions.file_name())?;
    let in_force = items(&document["decisions"]).filter(|decision| is_in_force(decision));
    let mut records: Vec<Record> = in_force.filter_map(decision_record).collect();
    records.reverse();
    Ok(records)
}

fn decision_record(decision: &Value) -> Option<Record> {
    let texts: Vec<&str> =
        SEARCHED_DECISION_FIELDS.into_iter().flat_map(|key| strings(&decision[key])).collect();
    Some(Record {
        kind: RecordKind::Decision,
        headline: ShownText::new(decision["title"].as_str()?),
        text: texts.join("\n"),
        id: decision["id"].as_str().map(str::to_owned),
        paths: strings(&decision["files"]).map(str::to_owned).collect(),
    })
}

/// Returns a record for each item of every top-level list, and for each rule of the code style.
fn load_constraints(folder: &ContextFolder) -> Result<Vec<Record>> {
    let document = folder.read_json(Doc::Constraints.file_name())?;
    let mut records = Vec::new();
    for (key, list) in entries(&document).chain([("rules", &document["codeStyle"]["rules"])]) {
        for rule in items(list).filter_map(|item| item.as_str().or(item["preference"].as_str())) {
            let headline =
                if key == "mustNotUse" { format!("must not use: {rule}") } else { rule.to_owned() };
            records.push(Record {
                kind: RecordKind::Constraint,
                headline: ShownText::new(&headline),
                text: rule.to_owned(),
                id: None,
                paths: Vec::new(),
            });
        }
    }
    Ok(records)
}

/// Returns the modules' notes, and those of their purposes that a person wrote.
fn load_module_records(folder: &ContextFolder, cache: Option<&Path>) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for Annotated { module, purpose, notes } in annotations::load(folder, cache)? {
        records.extend(purpose.map(|text| Record::on_module(RecordKind::Purpose, &module, text)));
        records.extend(notes.map(|text| Record::on_module(RecordKind::Note, &module, text)));
    }
    Ok(records)
}
