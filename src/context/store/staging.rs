//! Staging an updated context in git, so that the next commit includes it.

use std::sync::Arc;

use super::blocks::{self, Source};
use super::folder::ContextFolder;
use super::names::{GITIGNORE_FILE, context_files};
use super::stored::Stored;
use super::transaction::Write;
use crate::base::error::{Error, Result};
use crate::context::format::MemoryList;
use crate::git::Staged;

/// Fails if staging would overwrite an edit that exists only in git's index.
pub(crate) fn check_nothing_is_lost(folder: &ContextFolder, staged: &Staged) -> Result<()> {
    for name in wholly_staged_files() {
        if let Some(path) = folder.path_in_project(name)
            && staged.is_changed_only_in_index(&path, folder.read(name)?.as_deref())
        {
            let message = format!("{path} has a staged change that the file on disk lacks");
            return Err(Error::precondition(message).with_hint(
                "`git restore .context` keeps it, and `git restore --staged .context` drops it",
            ));
        }
    }
    Ok(())
}

/// Stages the context's files. Of the agents' files it stages only the marked block, because the
/// user may have left other changes to them unstaged on purpose.
pub(crate) fn stage(
    folder: &ContextFolder,
    staged: &Arc<Staged>,
    memories: &MemoryList,
) -> Result<()> {
    if folder.is_in_project() {
        let paths: Vec<String> = wholly_staged_files()
            .filter(|name| folder.has(name))
            .filter_map(|name| Some(folder.path_in_project(name)?.into_string()))
            .collect();
        staged.add(&paths)?;
    }
    let Stored { docs, base, .. } = Stored::load(folder)?;
    let staged_blocks = blocks::find(&folder.as_staged(staged))?;
    let source = Source { docs: &docs, base: base.as_ref() };
    stage_writes(folder, staged, &blocks::writes(&staged_blocks, source, memories)?)
}

/// Applies `writes` to git's index, and leaves the working files alone.
pub(crate) fn stage_writes(
    folder: &ContextFolder,
    staged: &Staged,
    writes: &[Write],
) -> Result<()> {
    for write in writes {
        if let Some(path) = folder.path_in_project(&write.name)
            && let Some(contents) = &write.new
        {
            staged.replace(&path, contents)?;
        }
    }
    Ok(())
}

/// Stages the files `names` of the context folder as they are on disk.
pub(crate) fn stage_files(folder: &ContextFolder, names: &[String]) -> Result<()> {
    let paths = names.iter().filter_map(|name| Some(folder.path_in_project(name)?.into_string()));
    let paths: Vec<String> = paths.collect();
    if paths.is_empty() { Ok(()) } else { Staged::read(&folder.root)?.add(&paths) }
}

fn wholly_staged_files() -> impl Iterator<Item = &'static str> {
    context_files().chain([GITIGNORE_FILE])
}
