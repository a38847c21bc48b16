//! `lodemap diff` shows how the context differs from the code.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::base::text::shell;
use crate::cli::invocation::{Invocation, silenced};
use crate::cli::output::{self, Output};
use crate::context::merge::drift::DriftReport;
use crate::{Project, Result};

/// Show the drift: the places where .context/ no longer matches the code
///
/// Drift is a change in files, exports, imports, dependencies or inferred facts that
/// `lodemap update` would record. Manual edits, tests, development dependencies, counts and minor
/// version changes are not drift.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The project's root folder, as an alternative to --root
    dir: Option<PathBuf>,
    /// Exit with 1 if there is drift
    #[arg(long)]
    check: bool,
    /// Also list your manual edits
    #[arg(long)]
    all: bool,
    /// Also treat changes to tests, development dependencies, counts and minor versions as drift,
    /// and manual edits since the last update
    #[arg(long)]
    strict: bool,
    /// Compare the code and the context as they are staged in git
    #[arg(long)]
    staged: bool,
    /// Print nothing unless the check fails
    #[arg(long, visible_alias = "silent", requires = "check")]
    quiet: bool,
    /// Print the result in this format
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Print JSON, as --format json does
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Print Markdown, for a pull request
    #[value(alias = "md")]
    Markdown,
    /// Print annotations, for a GitHub Actions job
    Github,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let project = invocation.project_at(args.dir.as_deref())?;
    let project = if args.quiet { silenced(project) } else { project };
    let mut report = compare(&project, &args)?;
    if args.quiet && !report.fails_check() {
        return Ok(Output::default());
    }
    report.fix_command += &flags_for_update(invocation, &args);
    if report.has_other_inference_version {
        output::warn(
            "another version of lodemap inferred this context, so --check passes until `lodemap update` has run",
        );
    }
    let format = if args.json { Format::Json } else { args.format };
    let output = match format {
        Format::Text => Output::text(report.to_text(args.all)),
        Format::Json => Output::json(&report.to_json(args.all)),
        Format::Markdown => Output::text(report.to_markdown(args.all)),
        Format::Github => Output::text(project.context().annotations(&report)),
    };
    Ok(output.with_failed_check(args.check && report.fails_check()))
}

fn compare(project: &Project, args: &Args) -> Result<DriftReport> {
    if !args.staged {
        return project.drift(args.strict);
    }
    if let Some(report) = project.staged_drift(args.strict)? {
        return Ok(report);
    }
    if !args.quiet {
        output::warn("no context is staged, so there is nothing to compare");
    }
    Ok(DriftReport::default())
}

/// Returns the flags that the suggested `lodemap update` needs in order to fix this same drift.
fn flags_for_update(invocation: &Invocation, args: &Args) -> String {
    let mut flags = String::new();
    if args.strict {
        flags += " --strict";
    }
    if let Some(root) = args.dir.as_ref().or(invocation.root.as_ref())
        && root != "."
    {
        flags += &format!(" --root {}", shell::quote(&root.to_string_lossy()));
    }
    flags
}
