//! `lodemap impact` shows what a change affects.

use clap::ValueEnum;

use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::{input, parsers};
use crate::query::impact::{DEFAULT_TEXT_LIMIT, fitting_limit};
use crate::{Change, Result, git};

const MAX_STDIN_BYTES: usize = 64 * input::MIB;

/// Show which files a change affects, and which tests to run
///
/// By default, the change is everything that you have not committed yet. lodemap lists the files
/// that import the changed ones, the tests most likely to exercise them, and what is recorded
/// about them with `lodemap decision` and `lodemap memory`. Where a signature changed or a name
/// was removed, it lists the uses that you have not touched. It ends with a command that runs the
/// best tests, which it never runs itself.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The changed files or folders, which may have been deleted, or definitions as PATH:SYMBOL,
    /// PATH:LINE, NAME or Owner.name [default: the uncommitted changes]
    paths: Vec<String>,
    /// Use all changes, committed or not, since your branch left this branch, tag or commit
    #[arg(long, value_name = "REF", conflicts_with_all = ["paths", "stdin"])]
    since: Option<String>,
    /// Read the paths from stdin, separated by line breaks or NUL bytes
    #[arg(long)]
    stdin: bool,
    /// Show at most this many entries in each list [default: 10 as text, all as JSON]
    #[arg(long, value_name = "N", value_parser = parsers::positive_number)]
    limit: Option<usize>,
    /// Shorten the lists until the answer fits in this many tokens
    #[arg(long, value_name = "N", value_parser = parsers::positive_number)]
    max_tokens: Option<usize>,
    /// Show the parts of each test's score, such as imports and git history
    #[arg(long)]
    explain: bool,
    /// Print the result in this format
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    /// Print JSON, as --format json does
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// Print Markdown, for a pull request
    #[value(alias = "md")]
    Markdown,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let mut paths = args.paths;
    if args.stdin {
        paths.extend(read_paths_from_stdin()?);
    }
    let change = match args.since {
        Some(revision) => Change::Since(revision),
        None if paths.is_empty() && !args.stdin => Change::Uncommitted,
        None => Change::Paths(paths),
    };
    let project = invocation.project()?;
    let impact =
        if args.explain { project.explain_impact(&change)? } else { project.impact(&change)? };
    if args.json || args.format == Format::Json {
        let render = |limit| format!("{:#}\n", impact.to_json(limit));
        let limit = fitting_limit(args.limit.unwrap_or(usize::MAX), args.max_tokens, render);
        Ok(Output::json(&impact.to_json(limit)))
    } else {
        let render = |limit| match args.format {
            Format::Markdown => impact.to_markdown(limit),
            _ => impact.to_text(limit),
        };
        let limit =
            fitting_limit(args.limit.unwrap_or(DEFAULT_TEXT_LIMIT), args.max_tokens, render);
        Ok(Output::text(render(limit)))
    }
}

/// Reads a list of paths such as `git diff --name-only` prints, with or without `-z`.
fn read_paths_from_stdin() -> Result<Vec<String>> {
    let bytes = input::read_stdin(MAX_STDIN_BYTES)?;
    // UTF-16 text has NUL bytes too, so they are separators only if the input is not text as it is.
    let text = match input::decode_stdin(bytes.clone()) {
        Ok(text) => text,
        Err(_) => {
            let lines = bytes.into_iter().map(|byte| if byte == 0 { b'\n' } else { byte });
            input::decode_stdin(lines.collect())?
        }
    };
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(git::unquote).collect())
}
