//! Running the `git` command.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::base::error::{Error, Result};
use crate::base::text::redact::redact;

/// These settings keep git from fetching what a partial clone lacks, and from starting programs
/// that an untrusted repository names.
const SAFE_SETTINGS: [&str; 4] = [
    "protocol.allow=never",
    "core.fsmonitor=false",
    "log.showSignature=false",
    "core.hooksPath=/dev/null",
];
const SAFE_VARIABLES: [(&str, &str); 4] = [
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
];

/// These settings override those of the user's that would change what git finds or prints.
const NEUTRAL_SETTINGS: [&str; 19] = [
    "color.diff=never",
    "color.ui=never",
    "core.quotePath=true",
    "core.useReplaceRefs=false",
    "diff.algorithm=myers",
    "diff.autoRefreshIndex=true",
    "diff.ignoreSubmodules=none",
    "diff.indentHeuristic=true",
    "diff.orderFile=/dev/null",
    "diff.relative=false",
    "diff.renameLimit=1000",
    "diff.renames=true",
    "format.pretty=medium",
    "i18n.logOutputEncoding=UTF-8",
    "log.date=default",
    "log.decorate=false",
    "log.follow=false",
    "log.mailmap=false",
    "log.showRoot=true",
];
/// These variables would make git read another repository, or read this one differently.
const IGNORED_VARIABLES: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_GRAFT_FILE",
    "GIT_ICASE_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_REDIRECT_STDOUT",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Why git gave no answer. Many failures are expected and never shown, so the costly redaction of
/// git's message waits until it is displayed.
#[derive(Debug)]
pub(super) enum Failure {
    NotStarted(io::Error),
    Exited { subcommand: String, message: String },
    UnexpectedOutput,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(cause) => write!(f, "cannot run git: {cause}"),
            Self::Exited { subcommand, message } => {
                write!(f, "`git {subcommand}` failed: {}", redact(message))
            }
            Self::UnexpectedOutput => f.write_str("git's output cannot be parsed"),
        }
    }
}

/// Runs git offline and without hooks, for a question whose answer is optional.
pub(super) fn read_bytes(top: &Path, arguments: &[&str]) -> std::result::Result<Vec<u8>, Failure> {
    capture(for_reading(top), arguments)
}

/// Works like [`read_bytes`], and gives git `input` to read.
pub(super) fn read_with_input(
    top: &Path,
    arguments: &[&str],
    input: &[u8],
) -> std::result::Result<Vec<u8>, Failure> {
    let mut command = for_reading(top);
    command.stdin(temporary_file_with(input).map_err(Failure::NotStarted)?);
    capture(command, arguments)
}

/// Works like [`read_bytes`], and returns text without its last line break.
pub(super) fn read_text(top: &Path, arguments: &[&str]) -> std::result::Result<String, Failure> {
    read_bytes(top, arguments).map(|bytes| to_text(&bytes))
}

/// Runs git offline and without hooks, for work that cannot go on if git fails.
pub(super) fn run(top: &Path, arguments: &[&str], input: Option<&[u8]>) -> Result<String> {
    run_command(restricted(top), arguments, input)
}

/// Works like [`run`], with `index_file` in place of the usual index if it is given.
pub(super) fn run_on_index(
    top: &Path,
    index_file: Option<&Path>,
    arguments: &[&str],
) -> Result<String> {
    let mut command = restricted(top);
    command.envs(index_file.map(|file| ("GIT_INDEX_FILE", file)));
    run_command(command, arguments, None)
}

/// Runs git with the user's settings unchanged, to learn what those settings are.
pub(super) fn run_unrestricted(top: &Path, arguments: &[&str]) -> Result<String> {
    run_command(git_in(top), arguments, None)
}

/// Runs git in a repository of the user's own, where it may reach the remote with the user's
/// credentials. It runs no hooks and signs nothing.
pub(crate) fn run_as_user(top: &Path, arguments: &[&str], input: Option<&[u8]>) -> Result<String> {
    let mut command = git_in(top);
    command.env_remove("GIT_INDEX_FILE");
    command.args(["-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false"]);
    let needs_author = matches!(arguments, ["commit" | "merge", ..]);
    if needs_author && run_as_user(top, &["var", "GIT_COMMITTER_IDENT"], None).is_err() {
        tracing::debug!("git knows no user name, so lodemap commits under its own");
        command.args(["-c", "user.name=lodemap", "-c", "user.email=lodemap@localhost"]);
    }
    run_command(command, arguments, input)
}

/// Prepares to run git in the repository at `top`, whichever one the environment names.
fn git_in(top: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(top).stdin(Stdio::null());
    for name in IGNORED_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn restricted(top: &Path) -> Command {
    let mut command = git_in(top);
    for setting in SAFE_SETTINGS.into_iter().chain(NEUTRAL_SETTINGS) {
        command.args(["-c", setting]);
    }
    command.envs(SAFE_VARIABLES);
    command
}

/// Prepares to read the repository's own index, as libgit2 does, even from within a hook.
fn for_reading(top: &Path) -> Command {
    let mut command = restricted(top);
    command.env_remove("GIT_INDEX_FILE");
    command
}

fn run_command(mut command: Command, arguments: &[&str], input: Option<&[u8]>) -> Result<String> {
    if let Some(input) = input {
        let file = temporary_file_with(input)
            .map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))?;
        command.stdin(file);
    }
    match capture(command, arguments) {
        Ok(output) => Ok(to_text(&output)),
        Err(Failure::NotStarted(cause)) => Err(Error::io("run", Path::new("git"), cause)),
        Err(failure) => Err(Error::external(failure.to_string())),
    }
}

fn capture(mut command: Command, arguments: &[&str]) -> std::result::Result<Vec<u8>, Failure> {
    let subcommand = arguments.first().copied().unwrap_or("");
    let _stage = tracing::debug_span!("git", subcommand).entered();
    let output = command.args(arguments).output().map_err(Failure::NotStarted)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    Err(Failure::Exited { subcommand: subcommand.to_owned(), message: to_text(message) })
}

fn temporary_file_with(contents: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

fn to_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}
