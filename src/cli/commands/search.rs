//! `lodemap search` searches agent sessions, memories, decisions and highlights.

use std::ffi::OsString;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::cli::format::FormatArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::{input, parsers};
use crate::{FoundKind, Result, SearchOptions};

/// Search agent sessions, memories and decisions
///
/// A session is a past conversation with a coding agent, and a memory is a saved rule or fact. The
/// search also covers highlights, the passages of sessions that you have marked. To find code, use
/// `lodemap locate`.
///
/// Results are ranked by how well they match the query's words. A "phrase in double quotes" must
/// appear in the result, though its case may differ.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The text to search for, or `-` to read it from stdin
    #[arg(required = true)]
    query: Vec<OsString>,
    /// Search every project, not only this one
    #[arg(long)]
    all: bool,
    /// Show only these kinds of result
    #[arg(long = "type", visible_alias = "kind", value_name = "A,B", value_delimiter = ',')]
    #[arg(ignore_case = true, value_parser = kind_parser())]
    kinds: Vec<FoundKind>,
    /// Also search this project's code and documents
    #[arg(long)]
    source: bool,
    /// Match words only, even if `lodemap index` has enabled semantic search
    #[arg(long)]
    no_embeddings: bool,
    /// Show at most this many results [default: 10]
    #[arg(long, value_name = "N", value_parser = parsers::positive_number)]
    limit: Option<usize>,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let options =
        SearchOptions { limit: args.limit, kinds: args.kinds, source: args.source, all: args.all };
    let project = invocation.project()?.with_embeddings(!args.no_embeddings);
    let searched = project.search(&input::read_query(&args.query)?, &options)?;
    let omitted = searched.matched - searched.hits.len();
    let output = args.format.render_limited(&searched, &searched.hits, omitted);
    if searched.hits.is_empty() && !args.all && !args.format.is_json() {
        return Ok(output.with_hint("add --all to search every project"));
    }
    Ok(output)
}

/// Returns the parser of `--type`, which accepts each kind's name and its aliases.
fn kind_parser() -> impl TypedValueParser<Value = FoundKind> {
    let values = FoundKind::ALL.map(|(name, kind)| possible_value(name, kind));
    PossibleValuesParser::new(values).try_map(|text| kind_named(&text).ok_or("unknown kind"))
}

fn kind_named(text: &str) -> Option<FoundKind> {
    let ignore_case = true;
    let (_, kind) = FoundKind::ALL
        .into_iter()
        .find(|&(name, kind)| possible_value(name, kind).matches(text, ignore_case))?;
    Some(kind)
}

fn possible_value(name: &'static str, kind: FoundKind) -> PossibleValue {
    let aliases: &[&str] = match kind {
        FoundKind::Session => &["sessions", "transcript", "transcripts"],
        FoundKind::Memory => &["memories"],
        FoundKind::Decision => &["decisions"],
        FoundKind::Highlight => &["highlights"],
        FoundKind::Code | FoundKind::Context => &[],
        FoundKind::Doc => &["docs"],
    };
    PossibleValue::new(name).aliases(aliases)
}
