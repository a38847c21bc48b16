//! `lodemap init` creates the context.

use std::path::PathBuf;

use serde_json::json;

use super::update::describe_written_files;
use crate::Result;
use crate::cli::format::FormatArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::context::operations::{ImportSource, Initialized};
use crate::context::update::InitOptions;

/// Write .context/, a description of the project that you commit and can correct
///
/// lodemap infers the project's technology stack, commands, architecture and modules from the code,
/// and writes them as JSON files for coding agents and newcomers. You can correct the files in any
/// editor. `lodemap update` later brings them up to date and keeps your corrections.
///
/// If the project already has a .context/, run `lodemap update` instead. That also takes over one
/// written by Prelude, another tool that uses the same format.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The project's root folder, as an alternative to --root
    dir: Option<PathBuf>,
    /// Regenerate .context/, discarding manual edits except decisions, notes and its changelog.md
    #[arg(long)]
    force: bool,
    /// Leave out the lists of files, and commit only what people write and review. This suits a
    /// team, and also converts an existing .context/
    #[arg(long)]
    lean: bool,
    /// Import the facts and rules in CLAUDE.md and AGENTS.md, or in this file, and keep them through
    /// later updates
    #[arg(long, value_name = "PATH")]
    from_claude_md: Option<Option<String>>,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let project = invocation.project_at(args.dir.as_deref())?;
    let import = match &args.from_claude_md {
        None => ImportSource::Nothing,
        Some(None) => ImportSource::AgentFiles,
        Some(Some(file)) => ImportSource::File(file),
    };
    let options = InitOptions { force: args.force, lean: args.lean };
    let Initialized { updated, imported_files } = project.init(options, import)?;

    let mut text = describe_written_files(&project, &updated, "Wrote");
    if !imported_files.is_empty() {
        let files = imported_files.join(" and ");
        text += &format!("Imported {files}; `lodemap diff --all` shows what was taken.\n");
    }
    text += "Commit it, and correct whatever is wrong: `lodemap update` keeps your edits.\n";
    let data =
        json!({"written": updated.written, "backup": updated.backup, "imported": imported_files});
    Ok(args.format.render(text, &data))
}
