//! `lodemap agent-hook` answers one event of a coding agent.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use crate::base::deadline::Deadline;
use crate::base::error::catch_panic;
use crate::base::log::OkOrLog;
use crate::cli::input::{self, MIB};
use crate::cli::invocation::{Invocation, silenced};
use crate::cli::output::{self, Output};
use crate::index::Checkout;
use crate::setup::hook_event::HookEvent;
use crate::setup::hook_settings::HOOK_COMMAND;
use crate::{Environment, Project};

const DEFAULT_TIME_LIMIT_MS: u32 = 1000;
/// An event holds a tool's whole output, such as a picture that was read.
const MAX_EVENT_BYTES: usize = 32 * MIB;

/// Tell a coding agent what is known about the code that it is working on
///
/// You rarely run this yourself: after `lodemap setup`, your agent runs it as a session starts, with
/// each prompt, and when it reads or edits a file. It reads the agent's event as JSON on stdin, and
/// answers in the form that the agent expects, or with nothing.
///
/// It always exits with 0, and gives up after one second. `lodemap status` shows what it said, and
/// `lodemap config set hooks-off KINDS` turns some or all of it off.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// Finish the indexing that a hook had no time for
    #[arg(long, hide = true)]
    prepare: bool,
}

pub(super) fn run(invocation: &Invocation, args: &Args) -> Output {
    if args.prepare {
        if let Some(project) = invocation.project().ok_or_log("open the project") {
            silenced(project).prepare_briefings();
        }
        return Output::default();
    }
    if io::stdin().is_terminal() {
        output::print_stderr("This command reads a coding agent's event on stdin; see its --help.");
        return Output::default();
    }
    // Some clients take what a hook writes to stderr for its answer.
    std::panic::set_hook(Box::new(|panic| tracing::debug!("{panic}")));
    let reply = catch_panic(|| Ok(answer(invocation))).ok().flatten();
    // This is printed here, because a failure to print must not change the exit code.
    output::print(&reply.unwrap_or_default()).ok_or_log("print the answer");
    Output::default()
}

fn answer(invocation: &Invocation) -> Option<String> {
    let deadline = Deadline::after(time_limit(&invocation.environment));
    let input = deadline.wait_for(|| input::read_stdin(MAX_EVENT_BYTES))?;
    let HookEvent { cwd, moment, reply } = HookEvent::parse(&input.ok_or_log("read the event")?)?;

    let (environment, no_observer) = (invocation.environment.clone(), Arc::new(drop));
    let checkout = match &invocation.root {
        Some(root) => Checkout::open(root, environment, no_observer),
        None => Checkout::discover(&cwd, environment, no_observer),
    };
    let project = Project::of(checkout.ok_or_log("open the project")?);
    let briefing = project.brief(moment, deadline);
    if briefing.is_late {
        prepare_in_background(project.root()).ok_or_log("go on indexing in the background");
    }
    (!briefing.text.is_empty()).then(|| format!("{}\n", reply.with(&briefing.text)))
}

fn time_limit(environment: &Environment) -> Duration {
    let chosen = environment.variable("LODEMAP_HOOK_TIMEOUT_MS").and_then(|text| text.parse().ok());
    Duration::from_millis(chosen.unwrap_or(DEFAULT_TIME_LIMIT_MS).into())
}

/// Starts a process that outlives this one, and that the agent neither waits for nor ends.
fn prepare_in_background(root: &Path) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([HOOK_COMMAND, "--prepare", "--root"]).arg(root);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS);
    }
    command.spawn().map(drop)
}
