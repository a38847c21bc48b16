//! `lodemap update` brings the context up to date.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::base::text::prose::count;
use crate::cli::format::FormatArgs;
use crate::cli::input;
use crate::cli::invocation::{Invocation, silenced};
use crate::cli::output::{self, Output};
use crate::context::store::blocks::AGENT_FILES;
use crate::{Project, Result, UpdateOptions, Updated};

const UP_TO_DATE: &str = "Up to date.\n";

/// Bring .context/ up to date with the code, keeping your manual edits
///
/// An update also resolves the conflicts that a git merge left in .context/, and refreshes the
/// summaries that `lodemap export` put into CLAUDE.md and similar files. If .context/ already
/// matches the code, nothing is written. The exit code is 1 if a conflict remains for you to resolve.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The project's root folder, as an alternative to --root
    dir: Option<PathBuf>,
    /// Regenerate .context/, discarding manual edits except decisions, notes and the changelog
    #[arg(long)]
    force: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also bring tests, development dependencies, counts and minor versions up to date
    #[arg(long)]
    strict: bool,
    /// Describe the code as it is staged in git, change only the lines that have drifted, and
    /// stage the result
    #[arg(long)]
    staged: bool,
    /// Leave the lists of files out of .context/ from now on, as `lodemap init --lean` does
    #[arg(long, conflicts_with = "full")]
    lean: bool,
    /// Put the lists of files back into a lean .context/
    #[arg(long)]
    full: bool,
    /// Show what would change, and ask before writing it
    #[arg(long, conflicts_with_all = ["dry_run", "silent"])]
    interactive: bool,
    /// Print nothing except errors
    #[arg(long, visible_alias = "quiet")]
    silent: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let project = invocation.project_at(args.dir.as_deref())?;
    let project = if args.silent { silenced(project) } else { project };
    let options = UpdateOptions {
        force: args.force,
        strict: args.strict,
        dry_run: args.dry_run,
        staged: args.staged,
        lean: (args.lean || args.full).then_some(args.lean),
    };
    if args.interactive && !confirm_changes(&project, &options)? {
        return Ok(Output::text("Nothing was written.\n"));
    }
    let updated = project.update(&options)?;
    let is_unfinished = !updated.unresolved.is_empty();
    let output = if args.format.is_json() && !args.silent {
        Output::json(&to_json(&updated))
    } else if args.silent && !is_unfinished {
        Output::default()
    } else {
        let verb = if args.dry_run { "Would write" } else { "Wrote" };
        let mut text = describe_update(&project, &updated, verb);
        if args.staged && !args.dry_run {
            text += "The context is staged.\n";
        }
        Output::text(text)
    };
    Ok(output.with_failed_check(is_unfinished))
}

/// Shows what the update would change and asks whether to go ahead. If nothing would change, or
/// there is no terminal to ask on, the answer is yes.
fn confirm_changes(project: &Project, options: &UpdateOptions) -> Result<bool> {
    let preview = project.update(&UpdateOptions { dry_run: true, ..*options })?;
    if preview.written.is_empty() {
        return Ok(true);
    }
    if !io::stdin().is_terminal() {
        output::warn("there is no terminal to ask on, so everything is applied");
        return Ok(true);
    }
    let answer = input::ask_yes_or_no(&format!("{}Apply?", preview.report.changes_to_text(false)))?;
    Ok(answer == Some(true))
}

fn to_json(updated: &Updated) -> Value {
    let mut value = updated.report.to_json(updated.has_assumed_base);
    value["written"] = json!(updated.written);
    value["backup"] = json!(updated.backup);
    if !updated.unresolved.is_empty() {
        value["unresolved"] = json!(updated.unresolved);
    }
    value["notes"] = json!(updated.report.remarks);
    value
}

fn describe_update(project: &Project, updated: &Updated, verb: &str) -> String {
    if updated.written.is_empty() && !updated.unresolved.is_empty() {
        return updated.report.remarks_to_text();
    }
    if updated.written.is_empty() {
        return UP_TO_DATE.to_owned();
    }
    let report = &updated.report;
    let mut text =
        format!("{}{}", report.changes_to_text(updated.has_assumed_base), report.remarks_to_text());
    let kept = report.manual_edits.len();
    if kept > 0 && updated.has_assumed_base {
        text += &format!(
            "Kept as manual edits, marked ✓ above: {} from the code. Add --force to replace them \
             with inferred values.\n",
            count(kept, "difference")
        );
    } else if kept > 0 {
        text += &format!("Kept {}.\n", count(kept, "manual edit"));
    }
    text + &describe_written_files(project, updated, verb)
}

/// Returns a line that starts with `verb`, names the files that an update wrote, and says how to
/// undo it.
pub(super) fn describe_written_files(project: &Project, updated: &Updated, verb: &str) -> String {
    if updated.written.is_empty() && !updated.unresolved.is_empty() {
        return format!("{} has a merge conflict.\n", updated.unresolved.join(" and "));
    }
    if updated.written.is_empty() {
        return UP_TO_DATE.to_owned();
    }
    let (agent_files, context_files): (Vec<&str>, Vec<&str>) =
        updated.written.iter().map(String::as_str).partition(|name| AGENT_FILES.contains(name));
    let mut parts = Vec::new();
    if !context_files.is_empty() {
        let folder = project.context().folder();
        parts.push(format!("{} in {}", context_files.join(", "), folder.label()));
    }
    for name in agent_files {
        parts.push(format!("the block in {name}"));
    }
    let undo =
        if updated.backup.is_some() { " `lodemap history restore` undoes this." } else { "" };
    format!("{verb} {}.{undo}\n", parts.join(", and "))
}
