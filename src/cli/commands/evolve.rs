//! `lodemap evolve` extracts memories from agent sessions and commits.

use clap::ValueEnum;

use crate::cli::format::FormatArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::{input, language_model, parsers};
use crate::evolve::backlog::{BacklogOptions, DEFAULT_SHOWN};
use crate::evolve::verdicts::Verdict;
use crate::evolve::{DEFAULT_MAX_BYTES, EvolveOptions};
use crate::{Error, Place, Result};

const MAX_VERDICT_BYTES: usize = 16 << 20;

/// Extract memories from the agent sessions and commits that it has not yet read
///
/// lodemap reads your conversations with coding agents and the latest commits, and saves the rules
/// and decisions in them as memories, each with a supporting quote. Each run continues where the
/// previous one stopped. Go through the results with `lodemap memory review`.
///
/// Without a language model, lodemap matches patterns of wording, such as "always" and "never". That
/// misses most of what people say, so have your coding agent judge the rest: `--candidates` lists
/// the turns for it, and `--judge` takes its verdicts. Or choose a model with `lodemap config`.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// Read only the session with this id, or `current`
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Read at most this many sessions, oldest first; with --candidates, list this many turns
    #[arg(long, value_name = "N", value_parser = parsers::positive_number)]
    limit: Option<usize>,
    /// Also read the sessions and commits that earlier runs have read
    #[arg(long)]
    force: bool,
    /// Show what the patterns find and how much text a model would be sent, but store and send
    /// nothing
    #[arg(long)]
    dry_run: bool,
    /// Choose where to store the new memories
    #[arg(long, value_enum, default_value = "personal")]
    to: Destination,
    /// Use only the patterns, even if a language model is configured
    #[arg(long)]
    no_model: bool,
    /// Send at most this many bytes to the model in this run
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_BYTES)]
    #[arg(value_parser = parsers::positive_number)]
    max_bytes: usize,
    /// Do nothing if another run is already waiting to start (for the hook that
    /// `lodemap hook install --post-commit` adds)
    #[arg(long)]
    unless_queued: bool,
    /// List the turns that may hold something lasting and have not been judged, best first, and
    /// store nothing
    #[arg(long, conflicts_with_all = ["force", "to", "unless_queued"])]
    candidates: bool,
    /// With --candidates, list every turn, and give the evidence for its score in the JSON
    #[arg(long, requires = "candidates")]
    explain: bool,
    /// Read a JSON array of verdicts on those turns from stdin: {source, claim, quote, kind,
    /// replaces} stores a claim, and {source} dismisses a turn
    #[arg(long, conflicts_with_all = ["candidates", "session", "limit", "force", "dry_run", "to"])]
    judge: bool,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Destination {
    /// Store them in your vault, the private folder of your personal memories
    Personal,
    /// Store them in .context/memory, to be committed for the team (`team` means the same)
    #[value(alias = "team")]
    Project,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    if args.candidates {
        return list_candidates(invocation, args);
    }
    if args.judge {
        return take_verdicts(invocation, &args.format);
    }
    language_model::stop_on_interrupt();
    let options = EvolveOptions {
        session: args.session,
        limit: args.limit.unwrap_or(usize::MAX),
        force: args.force,
        dry_run: args.dry_run,
        place: match args.to {
            Destination::Personal => Place::Personal,
            Destination::Project => Place::Team,
        },
        uses_model: !args.no_model,
        max_bytes: args.max_bytes,
        skip_if_queued: args.unless_queued,
    };
    let evolved = invocation.project()?.evolve(&options)?;
    let output = args.format.render(&evolved, &evolved);
    if let Some(failure) = evolved.failures.first() {
        // A run that partly failed may still have stored memories, so its report comes first.
        invocation.progress.clear();
        output.print()?;
        return Err(Error::external(failure));
    }
    Ok(output)
}

fn list_candidates(invocation: &Invocation, args: Args) -> Result<Output> {
    let options = BacklogOptions { session: args.session, explain: args.explain };
    let backlog = invocation.project()?.backlog(&options)?;
    let listed = &backlog.turns[..args.limit.unwrap_or(usize::MAX).min(backlog.turns.len())];
    Ok(args.format.render(backlog.to_text(args.limit.unwrap_or(DEFAULT_SHOWN)), &listed))
}

fn take_verdicts(invocation: &Invocation, format: &FormatArgs) -> Result<Output> {
    let json = input::decode_stdin(input::read_stdin(MAX_VERDICT_BYTES)?)?;
    let verdicts: Vec<Verdict> = serde_json::from_str(&json).map_err(|cause| {
        Error::invalid_input(format!("stdin is not a JSON array of verdicts: {cause}"))
            .with_hint("each is {source, claim, quote}, or {source} to dismiss a turn")
    })?;
    let judged = invocation.project()?.judge(&verdicts)?;
    Ok(format.render(&judged, &judged).with_failed_check(!judged.refused.is_empty()))
}
