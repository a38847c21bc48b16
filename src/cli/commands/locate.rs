//! `lodemap locate` finds the files to read for a task.

use std::ffi::OsString;

use crate::cli::format::FormatArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::{self, Output};
use crate::cli::{input, parsers};
use crate::{LocateOptions, Result};

/// Find the files and lines to read for a task
///
/// Each result says how likely the file is to be the one to change, why it was chosen, which lines
/// to read and which tests to run. This command needs no setup and writes nothing into the project.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// A task, an identifier, an error message or a whole bug report, or `-` to read it from stdin
    #[arg(required = true)]
    query: Vec<OsString>,
    /// Show at most this many files
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = parsers::positive_number)]
    limit: usize,
    /// Also show the code that is likeliest to need the change
    #[arg(long)]
    code: bool,
    /// Keep the answer within this many tokens [default: 2000 with --code]
    #[arg(long, value_name = "N", value_parser = parsers::positive_number)]
    max_tokens: Option<usize>,
    /// Search only this folder
    #[arg(long, value_name = "DIR")]
    scope: Option<String>,
    /// Also search test files
    #[arg(long)]
    tests: bool,
    /// Also search Markdown and other documents, section by section
    #[arg(long)]
    docs: bool,
    /// Search all the projects that you have registered with `lodemap workspace add`
    #[arg(long, conflicts_with = "root")]
    workspace: bool,
    /// Also match related wording, such as synonyms (run `lodemap index` first)
    #[arg(long)]
    semantic: bool,
    /// Show the parts of each file's score, such as matching words and git history
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let query = input::read_query(&args.query)?;
    let options = LocateOptions {
        limit: args.limit,
        scope: args.scope,
        tests: args.tests,
        docs: args.docs,
        explain: args.explain,
        semantic: args.semantic,
        code: args.code,
        max_tokens: args.max_tokens,
        ..LocateOptions::default()
    };
    let located = if args.workspace {
        invocation.workspace()?.locate(None, &query, &options)?
    } else {
        invocation.project()?.locate(&query, &options)?
    };
    // The text has the caveat in it, but a JSON array has no room for it.
    if let Some(caveat) = located.caveat().filter(|_| args.format.is_json()) {
        output::warn(&caveat);
    }
    let omitted = located.matched - located.hits.len();
    let output = args.format.render_limited(&located, &located.hits, omitted);
    // A query of punctuation alone matches no document either.
    let docs_could_match = !args.docs && query.contains(char::is_alphanumeric);
    if located.hits.is_empty() && docs_could_match && !args.format.is_json() {
        return Ok(output.with_hint("add --docs to search documents too"));
    }
    Ok(output)
}
