//! Listing the updates that have a backup, and undoing one.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::base::Base;
use super::blocks::Source;
use super::folder::ContextFolder;
use super::names::{AGENT_FILES, BASE_FILE};
use super::stored::Stored;
use super::transaction::Write;
use super::{backups, blocks};
use crate::base::error::{Error, Result};
use crate::context::format::{Doc, MemoryList, file};
use crate::context::merge::drift::{self, Significance};
use crate::context::merge::three_way::merge;

/// One past update.
#[derive(Serialize)]
pub(crate) struct HistoryEntry {
    /// The backup's name.
    pub(crate) timestamp: String,
    pub(crate) changes: Vec<FileChanges>,
}

/// The fields that an update changed in one file.
#[derive(Serialize)]
pub(crate) struct FileChanges {
    pub(crate) file: String,
    pub(crate) fields: BTreeSet<String>,
}

/// Lists the updates, newest first.
pub(crate) fn list(folder: &ContextFolder) -> Result<Vec<HistoryEntry>> {
    let _lock = folder.lock()?;
    let mut entries = Vec::new();
    for timestamp in backups::names(folder)?.into_iter().rev() {
        let mut changes = Vec::new();
        for write in backups::read(folder, &timestamp)? {
            if write.name == BASE_FILE {
                continue;
            }
            let fields = changed_fields(&write);
            if !fields.is_empty() {
                changes.push(FileChanges { file: write.name, fields });
            }
        }
        changes.sort_by(|a, b| a.file.cmp(&b.file));
        entries.push(HistoryEntry { timestamp, changes });
    }
    Ok(entries)
}

fn changed_fields(write: &Write) -> BTreeSet<String> {
    if let Some(doc) = Doc::from_file_name(&write.name)
        && let Some(old) = as_json(&write.name, write.old.as_deref())
        && let Some(new) = as_json(&write.name, write.new.as_deref())
    {
        return changed_document_fields(doc, &old, &new);
    }
    let part = if AGENT_FILES.contains(&write.name.as_str()) { "block" } else { "whole file" };
    BTreeSet::from([part.to_owned()])
}

/// Returns the top-level fields that changed or, for the map, the modules. Minor changes are
/// listed only if there are no others.
fn changed_document_fields(doc: Doc, old: &Value, new: &Value) -> BTreeSet<String> {
    let mut changes = drift::changes(doc, Some(old), new, &Significance::default());
    changes.retain(|change| change.field != "updatedAt");
    if changes.iter().any(|change| change.is_significant) {
        changes.retain(|change| change.is_significant);
    }
    let separator = if doc == Doc::Map { ".files" } else { "." };
    changes
        .iter()
        .filter_map(|change| change.field.split(separator).next())
        .map(str::to_owned)
        .collect()
}

/// Undoes the update at the time `wanted`, or else the latest one. Returns the backup's name and the
/// names of the files that were written.
///
/// Whatever has been edited or recorded since that update is kept. The undoing gets a backup too.
pub(crate) fn restore(
    folder: &ContextFolder,
    wanted: Option<&str>,
) -> Result<(String, Vec<String>)> {
    let _lock = folder.lock()?;
    let backup = find_backup(folder, wanted)?;
    let Stored { mut docs, mut base, .. } = Stored::load_without_conflicts(folder)?;
    let mut writes = Vec::new();
    for update in backups::read(folder, &backup)? {
        file::refuse_newer(&update.name, update.old.as_deref())?;
        let Some(undo) = undoing_write(folder, update)? else { continue };
        if let Some(doc) = Doc::from_file_name(&undo.name)
            && let Some(value) = as_json(&undo.name, undo.new.as_deref())
        {
            docs.insert(doc, value);
        } else if undo.name == BASE_FILE {
            base = as_json(&undo.name, undo.new.as_deref()).map(Base::from_json);
        }
        if undo.new != undo.old {
            writes.push(undo);
        }
    }

    // A block whose file is not restored is regenerated. Paths are compared, rather than names,
    // because one agent's file may link to another.
    let restored_paths: Vec<_> =
        writes.iter().map(|write| folder.file_path(&write.name).ok()).collect();
    let source = Source { docs: &docs, base: base.as_ref() };
    for block_write in blocks::writes(&blocks::find(folder)?, source, &MemoryList::Keep)? {
        if !restored_paths.contains(&folder.file_path(&block_write.name).ok()) {
            writes.push(block_write);
        }
    }
    if !writes.is_empty() {
        backups::commit_with_backup(folder, &writes)?;
    }
    Ok((backup, writes.into_iter().map(|write| write.name).collect()))
}

/// Finds a backup by its name, or by its time as that is displayed: `2030-01-31 12:00:00`.
fn find_backup(folder: &ContextFolder, wanted: Option<&str>) -> Result<String> {
    let mut names = backups::names(folder)?;
    let not_found =
        |message: String| Error::not_found(message).with_hint("`lodemap history` lists them");
    let Some(typed) = wanted else {
        return names.pop().ok_or_else(|| not_found("there is no backup".to_owned()));
    };
    let name = typed.replace(' ', "T").replace(':', "-");
    if !names.contains(&name) {
        return Err(not_found(format!("there is no backup named {name}")));
    }
    Ok(name)
}

/// Returns the write that undoes `update` in the file as it is now. Returns `None` if the file has
/// changed since the update and cannot be merged as JSON.
fn undoing_write(folder: &ContextFolder, update: Write) -> Result<Option<Write>> {
    let Write { name, old: before, new: after } = update;
    let current = folder.read(&name)?;
    if current == after {
        return Ok(Some(Write { name, old: current, new: before }));
    }
    let [Some(before), Some(after), Some(current_value)] =
        [&before, &after, &current].map(|contents| as_json(&name, contents.as_deref()))
    else {
        return Ok(None);
    };
    // Merging from `after` towards `before` keeps later changes, just as an update keeps edits.
    let restored = match merge(Some(&after), Some(&current_value), Some(&before)).value {
        Some(merged) if merged != current_value => {
            Some(file::serialize(&name, &merged, current.as_deref()))
        }
        _ => current.clone(),
    };
    Ok(Some(Write { name, old: current, new: restored }))
}

/// Parses a file if it is JSON. A backup also holds Markdown, and files that were in conflict.
fn as_json(name: &str, contents: Option<&[u8]>) -> Option<Value> {
    file::parse(name, contents?).ok()
}
