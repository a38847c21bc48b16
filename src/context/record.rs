//! Recording what only people know: decisions, the purposes and notes of modules, and related projects.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::format::types::{DECISION_STATUSES, Decision, RelatedProject};
use super::format::{
    Doc, Docs, MemoryList, decisions, items_mut, now, redact_document, sparse_json,
};
use super::merge::lean;
use super::merge::map_fields::is_lean;
use super::store::blocks::Source;
use super::store::stored::Stored;
use super::store::{ContextFolder, backups, blocks, transaction};
use crate::base::error::{Error, Remedy, Result};
use crate::base::fs::RelPathBuf;
use crate::base::text::json::{items, strings};
use crate::base::text::redact::{redact, redact_json};
use crate::base::text::{id, prose};
use crate::index::modules::{module_at, module_of};

/// A decision's id is `<milliseconds>-<this many random characters>`.
const ID_SUFFIX_CHARS: usize = 7;

/// Appends `decision` with a new id and the current time, and marks the decisions that it
/// `supersedes`. Returns the decision as it is stored.
pub(super) fn add_decision(
    folder: &ContextFolder,
    decision: Decision,
    supersedes: &[String],
) -> Result<Value> {
    check_decision(&decision)?;
    let _lock = folder.lock()?;
    let stored = Stored::load_without_conflicts(folder)?;
    let milliseconds = jiff::Timestamp::now().as_millisecond();
    let id = format!("{milliseconds}-{}", id::random_base36(ID_SUFFIX_CHARS));
    let mut recorded = sparse_json(&Decision { id: id.clone(), timestamp: now(), ..decision });
    redact_json(&mut recorded);

    let mut docs = stored.docs.clone();
    let list = decision_list(&mut docs)?;
    for name in supersedes {
        let old = find_decision(list, name)?;
        old["status"] = json!("superseded");
        old["supersededBy"] = json!(id);
    }
    list.push(recorded.clone());

    let (blocks, base) = (blocks::find(folder)?, stored.base.as_ref());
    let mut writes = stored.writes(&docs, None);
    writes.extend(blocks::writes(&blocks, Source { docs: &docs, base }, &MemoryList::Keep)?);
    // Appending loses nothing, so it needs no backup unless a block has text that lodemap did not write.
    if blocks::drift(&blocks, Source { docs: &stored.docs, base }).is_empty() {
        transaction::commit(folder, &writes)?;
    } else {
        backups::commit_with_backup(folder, &writes)?;
    }
    Ok(recorded)
}

fn check_decision(decision: &Decision) -> Result<()> {
    for (name, text) in [("title", &decision.title), ("rationale", &decision.rationale)] {
        if text.trim().is_empty() {
            let message = format!("the decision's {name} is empty; nothing was recorded");
            return Err(Error::invalid_input(message));
        }
    }
    if !DECISION_STATUSES.contains(&decision.status.as_str()) {
        return Err(Error::invalid_input(format!("`{}` is not a status", decision.status))
            .with_hint(format!("use one of {}", DECISION_STATUSES.join(", "))));
    }
    Ok(())
}

/// Returns the list of decisions, creating it if need be.
fn decision_list(docs: &mut Docs) -> Result<&mut Vec<Value>> {
    let document = docs.entry(Doc::Decisions).or_insert_with(decisions::empty_document);
    let list = &mut document["decisions"];
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().ok_or_else(|| not_a_list_error(Doc::Decisions, "decisions"))
}

/// Finds the one decision whose id, whose id's random suffix or whose whole title is `name`.
fn find_decision<'a>(list: &'a mut [Value], name: &str) -> Result<&'a mut Value> {
    let is_named = |decision: &Value| {
        let has_id = |id: &str| id == name || id.rsplit('-').next() == Some(name);
        !name.trim().is_empty()
            && (decision["id"].as_str().is_some_and(has_id) || decision["title"] == name)
    };
    let mut matches: Vec<&mut Value> =
        list.iter_mut().filter(|decision| decision.is_object() && is_named(decision)).collect();
    let error = match matches.len() {
        0 => Error::not_found(format!("there is no decision `{name}`")),
        1 => return Ok(matches.remove(0)),
        count => Error::invalid_input(format!("{count} decisions are called `{name}`")),
    };
    Err(error
        .with_hint("query the context's decisions to see their ids")
        .with_remedy(Remedy::ListDecisions))
}

/// What to write on a module. `None` leaves a field as it is, and an empty text removes it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Annotation {
    pub(crate) purpose: Option<String>,
    pub(crate) notes: Option<String>,
}

#[derive(Default)]
pub(super) struct Annotated {
    /// The module's path, purpose, notes and number of files.
    pub(super) module: Value,
    /// The module's previous notes, unless the new ones include them.
    pub(super) replaced_notes: Option<String>,
}

/// Annotates the first of `candidates` that is a module in the map.
pub(super) fn annotate(
    folder: &ContextFolder,
    candidates: &[RelPathBuf],
    annotation: &Annotation,
    last_seen: &Annotation,
    scan_map: impl FnOnce() -> Value,
) -> Result<Annotated> {
    let _lock = folder.lock()?;
    let stored = Stored::load_without_conflicts(folder)?;
    let mut docs = stored.docs.clone();
    let map = required_document(&mut docs, Doc::Map)?;
    let mut base = stored.base.clone();
    if is_lean(map)
        && find_module(&folder.root, map, candidates).is_err()
        && let Some(base) = base.as_mut().and_then(|base| base.docs.get_mut(&Doc::Map))
    {
        lean::list_module(map, base, &scan_map(), candidates);
    }
    let path = find_module(&folder.root, map, candidates)?;
    let mut annotated = Annotated::default();
    for module in items_mut(map, "modules") {
        if module["path"] == path
            && let Some(fields) = module.as_object_mut()
        {
            last_seen.check_unchanged(fields)?;
            annotated = annotation.apply(fields);
        }
    }
    save(folder, &stored, Source { docs: &docs, base: base.as_ref() })?;
    Ok(annotated)
}

impl Annotation {
    /// Reads a module's two fields as they are shown. One that is absent is empty.
    pub(super) fn of(module: &Map<String, Value>) -> Self {
        let text = |key: &str| {
            let parts: Vec<&str> = module.get(key).into_iter().flat_map(strings).collect();
            Some(redact(&parts.join("; ")).into_owned())
        };
        Self { purpose: text("purpose"), notes: text("notes") }
    }

    /// Fails if a field that is given here has another value in `module`.
    fn check_unchanged(&self, module: &Map<String, Value>) -> Result<()> {
        let stored = Self::of(module);
        let differs =
            |seen: &Option<String>, stored: &Option<String>| seen.is_some() && seen != stored;
        if differs(&self.purpose, &stored.purpose) || differs(&self.notes, &stored.notes) {
            return Err(Error::precondition("someone has changed this in the meantime"));
        }
        Ok(())
    }

    fn apply(&self, module: &mut Map<String, Value>) -> Annotated {
        let old_notes = module.get("notes").and_then(Value::as_str);
        let replaced_notes = match (old_notes, &self.notes) {
            (Some(old), Some(new)) if !new.contains(old) => Some(old.to_owned()),
            _ => None,
        };
        // The format's order is path, purpose, notes.
        if let Some(purpose) = &self.purpose {
            set_text(module, "purpose", purpose, 1);
        }
        if let Some(notes) = &self.notes {
            let position = if module.contains_key("purpose") { 2 } else { 1 };
            set_text(module, "notes", notes, position);
        }
        let mut summary = module
            .iter()
            .filter(|(key, _)| matches!(key.as_str(), "path" | "purpose" | "notes" | "fileCount"))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        redact_document(&mut summary);
        Annotated { module: summary, replaced_notes }
    }
}

/// Sets a field to `text` without its secrets, or removes it if `text` is blank. A new field is
/// inserted at `position`.
fn set_text(object: &mut Map<String, Value>, key: &str, text: &str, position: usize) {
    let text = redact(text.trim());
    if text.is_empty() {
        object.shift_remove(key);
    } else if let Some(value) = object.get_mut(key) {
        *value = json!(text);
    } else {
        object.shift_insert(position, key.to_owned(), json!(text));
    }
}

/// Returns the first of `candidates` that is a module, spelled as the map spells it.
fn find_module<'a>(root: &Path, map: &Value, candidates: &'a [RelPathBuf]) -> Result<&'a str> {
    let modules: Vec<&str> =
        items(&map["modules"]).filter_map(|module| module["path"].as_str()).collect();
    let paths: Vec<&str> =
        candidates.iter().map(|path| if path.is_root() { "." } else { path.as_str() }).collect();
    if let Some(&path) = paths.iter().find(|path| modules.contains(path)) {
        return Ok(path);
    }
    let path = paths.first().copied().unwrap_or(".");
    Err(Error::not_found(format!("`{path}` is not a module in map.json"))
        .with_hint(unknown_module_hint(root, path, &modules)))
}

fn unknown_module_hint(root: &Path, path: &str, modules: &[&str]) -> String {
    let on_disk = root.join(path);
    if !on_disk.exists() {
        let similar = prose::closest_spellings(path, modules.iter().copied());
        if similar.is_empty() {
            return "`lodemap map` lists the modules".to_owned();
        }
        return format!("did you mean {}?", similar.join(" or "));
    }
    let enclosing = if on_disk.is_file() { module_of(path) } else { module_at(path) };
    if modules.contains(&enclosing) {
        return format!("it is part of the module {enclosing}");
    }
    "a module is a folder with source files of its own; if this one is new, run `lodemap update` first"
        .to_owned()
}

/// Renders on one line a module that has just been annotated.
pub(crate) fn module_line(module: &Value) -> String {
    let mut line = module["path"].as_str().unwrap_or("").to_owned();
    if let Some(purpose) = module["purpose"].as_str() {
        line += &format!(" — {purpose}");
    }
    let file_count = module["fileCount"].as_u64().unwrap_or(0) as usize;
    line += &format!(" ({})", prose::count(file_count, "file"));
    if let Some(notes) = module["notes"].as_str() {
        line += &format!(" · notes: {notes}");
    }
    prose::one_line(&line) + "\n"
}

/// Adds `related` to project.json, and removes the entries whose name `is_replaced`. Returns the new
/// entry as it is stored.
pub(super) fn set_related_project(
    folder: &ContextFolder,
    related: &RelatedProject,
    is_replaced: impl Fn(&str) -> bool,
) -> Result<Value> {
    let _lock = folder.lock()?;
    let stored = Stored::load_without_conflicts(folder)?;
    let mut docs = stored.docs.clone();
    let project = required_document(&mut docs, Doc::Project)?;
    let list = &project["relatedProjects"];
    if !list.is_null() && !list.is_array() {
        return Err(not_a_list_error(Doc::Project, "relatedProjects"));
    }
    let mut entry = sparse_json(related);
    redact_document(&mut entry);
    let others = items(list).filter(|other| !other["name"].as_str().is_some_and(&is_replaced));
    project["relatedProjects"] = others.chain([&entry]).cloned().collect();
    save(folder, &stored, Source { docs: &docs, base: stored.base.as_ref() })?;
    Ok(entry)
}

fn required_document(docs: &mut Docs, doc: Doc) -> Result<&mut Value> {
    docs.get_mut(&doc).ok_or_else(|| {
        Error::precondition(format!("there is no {}", doc.file_name()))
            .with_hint("run `lodemap update`")
    })
}

fn not_a_list_error(doc: Doc, key: &str) -> Error {
    Error::invalid_data(format!("`{key}` in {} is not a list", doc.file_name()))
        .with_hint("`lodemap validate` shows what to fix")
}

/// Writes the documents that have changed and the blocks that show them, with a backup.
fn save(folder: &ContextFolder, stored: &Stored, source: Source<'_>) -> Result<()> {
    let mut writes = stored.writes(source.docs, source.base);
    writes.extend(blocks::writes(&blocks::find(folder)?, source, &MemoryList::Keep)?);
    if !writes.is_empty() {
        backups::commit_with_backup(folder, &writes)?;
    }
    Ok(())
}
