//! `lodemap setup` connects coding agents to lodemap.

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::Result;
use crate::cli::format::FormatArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::setup::install::{self, SetupRequest};
use crate::setup::{CLIENTS, Client, Outcome};

/// The name that stands for every supported agent.
const ALL_CLIENTS: &str = "all";

/// Let coding agents such as Claude Code, Cursor and Codex call lodemap
///
/// Agents use external tools through MCP, the Model Context Protocol. This command registers
/// lodemap's MCP server in each agent's settings. It adds hooks, through which the agent is told
/// the rules on the code that it reads and what its edits break. It also installs skills, short
/// files that teach the agent how to use lodemap, and adds four lines to AGENTS.md or its
/// equivalent.
///
/// The rest of each settings file is left unchanged, and --remove restores the file as it was.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The agents to set up [default: those with settings in the project or your home folder]
    #[arg(value_name = "CLIENT", ignore_case = true, value_parser = client_parser())]
    clients: Vec<String>,
    /// Change your own settings instead of the project's, so that all your projects are covered
    #[arg(long)]
    user: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave the hooks out, and take out those that an earlier setup added
    #[arg(long, conflicts_with = "remove")]
    no_hooks: bool,
    /// Remove all that `setup` added to the agents' files
    #[arg(long)]
    remove: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(invocation: &Invocation, args: Args) -> Result<Output> {
    let project = invocation.project()?;
    let outcome = install::setup(&SetupRequest {
        clients: clients_named(&args.clients),
        root: project.root(),
        environment: project.environment(),
        for_user: args.user,
        with_hooks: !args.no_hooks,
        remove: args.remove,
        dry_run: args.dry_run,
    })?;
    let if_unchanged = if args.remove { "Nothing to remove." } else { "Already set up." };
    let text = if args.dry_run {
        describe_dry_run(&outcome, if_unchanged)
    } else {
        describe_outcome(&outcome, if_unchanged)
    };
    Ok(args.format.render(text, &outcome))
}

/// Lists the files that were changed, or says `if_unchanged`, and then adds the outcome's notes.
pub(super) fn describe_outcome(outcome: &Outcome, if_unchanged: &str) -> String {
    let mut text = String::new();
    for change in &outcome.changes {
        text += &format!("{} {}\n", capitalized_past_tense(change.action), change.file);
    }
    text + &closing_lines(outcome, if_unchanged)
}

fn describe_dry_run(outcome: &Outcome, if_unchanged: &str) -> String {
    let mut text = String::new();
    for change in &outcome.changes {
        text += &format!("Would {} {}\n{}\n", change.action, change.file, change.diff);
    }
    text + &closing_lines(outcome, if_unchanged)
}

fn closing_lines(outcome: &Outcome, if_unchanged: &str) -> String {
    let mut text = String::new();
    if outcome.changes.is_empty() {
        text += &format!("{if_unchanged}\n");
    }
    for note in &outcome.notes {
        text += &format!("note: {note}\n");
    }
    text
}

/// Turns "create" into "Created". Every action on a file is a verb that ends in "e".
fn capitalized_past_tense(verb: &str) -> String {
    let (initial, rest) = verb.split_at_checked(1).unwrap_or(("", verb));
    format!("{}{rest}d", initial.to_uppercase())
}

pub(super) fn clients_named(names: &[String]) -> Vec<&'static Client> {
    let wants_all = names.iter().any(|name| name.eq_ignore_ascii_case(ALL_CLIENTS));
    let is_named = |client: &&Client| wants_all || names.iter().any(|name| client.is_called(name));
    CLIENTS.iter().filter(is_named).collect()
}

pub(super) fn client_parser() -> PossibleValuesParser {
    let clients = CLIENTS.iter().map(|client| PossibleValue::new(client.name).alias(client.alias));
    PossibleValuesParser::new(clients.chain([PossibleValue::new(ALL_CLIENTS)]))
}
