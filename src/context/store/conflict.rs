//! Reading both sides of the files that git left in conflict, and handing them to the resolver.

use std::collections::BTreeMap;

use serde_json::Value;

use super::folder::ContextFolder;
use super::names::{BASE_FILE, CONTEXT_FOLDER};
use crate::base::error::{Error, Result};
use crate::base::fs::decode;
use crate::base::log::OkOrLog;
use crate::context::format::conflict_markers::{Side, has_ancestor, is_as_merged, keep_side};
use crate::context::format::{Doc, file};
use crate::context::merge::conflict::{self, Versions};
use crate::context::merge::map_fields::tables_to_map;
use crate::context::merge::moved_edits;
use crate::git::Git;

type ByFile<T> = BTreeMap<&'static str, T>;

struct ConflictedFile {
    ancestor: Option<Value>,
    ours: Value,
    theirs: Value,
}

/// Where the two sides of a conflict are taken from, if both sources can be read.
#[derive(Clone, Copy, PartialEq)]
enum PreferredSource {
    /// The versions that git keeps in its index during a merge. They are exact, whereas the markers
    /// may pair the lines of two different entries. They are not used for a file that has been
    /// edited since the merge.
    Stages,
    /// The text between the conflict markers.
    Markers,
}

/// Resolves the conflicted files, whose `texts` are given by name. `clean_base` is base.json, if git
/// merged that file without conflicts.
pub(super) fn resolve(
    folder: &ContextFolder,
    texts: &ByFile<String>,
    clean_base: Option<&Value>,
) -> Result<ByFile<Value>> {
    let git = if folder.is_in_project() { Git::open(&folder.root) } else { None };
    let resolve_from = |source| {
        let mut files = ByFile::new();
        for (&name, text) in texts {
            let mut file = read_conflicted_file(git.as_ref(), name, text, source)?;
            if let Some(ancestor) = file.ancestor.as_mut().filter(|_| name == Doc::Map.file_name())
            {
                moved_edits::align(ancestor, &mut file.ours, &mut file.theirs);
            }
            files.insert(name, file);
        }
        resolve_files(&files, clean_base)
    };
    // The stages still hold a dispute that the user has since settled between the markers.
    resolve_from(PreferredSource::Stages).or_else(|error| {
        resolve_from(PreferredSource::Markers)
            .ok_or_log("resolve the conflict markers")
            .ok_or(error)
    })
}

fn resolve_files(
    files: &ByFile<ConflictedFile>,
    clean_base: Option<&Value>,
) -> Result<ByFile<Value>> {
    let bases = match files.get(BASE_FILE) {
        Some(base) => [Some(&base.ours), Some(&base.theirs)],
        None => [clean_base, clean_base],
    };
    let map_bases = bases.map(|base| Some(tables_to_map(base?.get(Doc::Map.name())?)));

    let mut resolved = ByFile::new();
    let mut disputes = Vec::new();
    for (&name, file) in files {
        let [our_base, their_base] = match Doc::from_file_name(name) {
            Some(Doc::Map) => map_bases.each_ref().map(Option::as_ref),
            Some(doc) => bases.map(|base| base?.get(doc.name())),
            // Nothing in base.json is manual, so each side of it is its own base.
            None => [Some(&file.ours), Some(&file.theirs)],
        };
        let versions = Versions {
            ancestor: file.ancestor.as_ref(),
            ours: Some(&file.ours),
            theirs: Some(&file.theirs),
            our_base,
            their_base,
        };
        resolved.insert(name, conflict::resolve(name, versions, &mut disputes));
    }
    if disputes.is_empty() { Ok(resolved) } else { Err(dispute_error(&disputes)) }
}

fn dispute_error(disputes: &[String]) -> Error {
    let message = format!(
        "both sides of the merge changed the same manual value; nothing was written\n  {}",
        disputes.join("\n  ")
    );
    Error::precondition(message).with_hint(
        "write the value to keep on both sides of its `=======`, then run `lodemap update`, \
         which resolves the rest",
    )
}

fn read_conflicted_file(
    git: Option<&Git>,
    name: &str,
    text: &str,
    preferred: PreferredSource,
) -> Result<ConflictedFile> {
    // Git numbers its stages: 1 is the common ancestor, 2 is ours and 3 is theirs.
    let path = format!("{CONTEXT_FOLDER}/{name}");
    let stages = [1, 2, 3].map(|stage| decode(git?.conflict_version(stage, &path)?));
    let is_unedited = is_as_merged(text, &stages);
    let [mut ancestor, staged_ours, staged_theirs] = stages.each_ref().map(|stage| {
        file::parse(name, stage.as_ref()?.as_bytes()).ok_or_log("parse a stage of a conflict")
    });

    let parse_side = |side| file::parse(name, keep_side(text, side).as_bytes());
    if ancestor.is_none() && has_ancestor(text) {
        ancestor = parse_side(Side::Ancestor).ok_or_log("parse the ancestor of a conflict");
    }
    let from_stages = staged_ours.zip(staged_theirs);
    let from_markers =
        parse_side(Side::Ours).and_then(|ours| Ok((ours, parse_side(Side::Theirs)?)));
    let (ours, theirs) = match (from_stages, from_markers) {
        (Some(sides), _) if preferred == PreferredSource::Stages && is_unedited => sides,
        (_, Ok(sides)) | (Some(sides), Err(_)) => sides,
        (None, Err(cause)) => {
            let message = format!(
                "{name} has merge conflicts, and one side cannot be read: {}",
                cause.message()
            );
            return Err(Error::invalid_data(message)
                .with_hint("resolve this file by hand")
                .with_source(cause));
        }
    };
    Ok(ConflictedFile { ancestor, ours, theirs })
}
