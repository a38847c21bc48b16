//! `lodemap hook` installs and removes lodemap's git hooks.

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::json;

use super::setup::describe_outcome;
use crate::cli::format::FormatArgs;
use crate::cli::invocation::{Invocation, silenced};
use crate::cli::output::Output;
use crate::setup::Outcome;
use crate::setup::hook::{self, CHECK_DRIFT, EVOLVE, FIX_DRIFT};
use crate::{Project, Result};

/// Install a git hook that keeps .context/ in step with each commit
///
/// The pre-commit hook runs `lodemap diff --check --staged`, and stops a commit if .context/ no
/// longer matches the code. With --fix, it runs `lodemap hook fix` instead, which updates and stages
/// .context/ and lets the commit through.
///
/// lodemap adds its lines to git's hook script, or to husky's, between two marker comments, and
/// leaves the rest of the script unchanged.
///
/// `lodemap hook uninstall` also removes the post-commit hook. With --post-commit, it removes only
/// that one.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// What to do
    #[arg(value_enum)]
    action: Action,
    /// The project's root folder, as an alternative to --root
    dir: Option<PathBuf>,
    /// Install a hook that updates .context/ instead of stopping the commit
    #[arg(long, conflicts_with = "post_commit")]
    fix: bool,
    /// Use the post-commit hook instead, which runs `lodemap evolve` in the background
    #[arg(long)]
    post_commit: bool,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Add the hook
    Install,
    /// Remove the hook
    Uninstall,
    /// Update and stage .context/ for the commit that is under way
    Fix,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let project = invocation.project_at(args.dir.as_deref())?;
    let (outcome, if_unchanged) = match args.action {
        Action::Install => (install(&project, &args)?, "The hook is already installed."),
        Action::Uninstall => (uninstall(&project, &args)?, "The hook is not installed."),
        Action::Fix => return fix(&silenced(project), &args),
    };
    Ok(args.format.render(describe_outcome(&outcome, if_unchanged), &outcome))
}

fn fix(project: &Project, args: &Args) -> Result<Output> {
    let mended = project.mend_for_commit()?;
    let line = mended.as_ref().map(|mended| format!("lodemap: {}\n", mended.summary()));
    let written = mended.map(|mended| mended.written).unwrap_or_default();
    Ok(args.format.render(line.unwrap_or_default(), &json!({"written": written})))
}

fn install(project: &Project, args: &Args) -> Result<Outcome> {
    if args.post_commit {
        return hook::install(project.root(), &EVOLVE, project.environment());
    }
    let job = if args.fix { &FIX_DRIFT } else { &CHECK_DRIFT };
    let mut outcome = hook::install(project.root(), job, project.environment())?;
    if project.context().existing_folder().is_err() {
        outcome.notes.push("it has nothing to check until `lodemap init` has run".to_owned());
    }
    Ok(outcome)
}

fn uninstall(project: &Project, args: &Args) -> Result<Outcome> {
    if args.post_commit {
        hook::uninstall(project.root(), &[&EVOLVE])
    } else {
        hook::uninstall(project.root(), &[&CHECK_DRIFT, &EVOLVE])
    }
}
