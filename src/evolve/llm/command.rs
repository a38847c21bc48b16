//! Running a local program as the model, with the prompt on its stdin and the reply on its stdout.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::model::{Failure, Listener, MAX_REPLY_BYTES, Model, Prompt};
use crate::base::cancellation;
use crate::base::config::ALL_HOOKS;
use crate::base::log::OkOrLog;
use crate::base::program;
use crate::base::text::prose::MODEL_CALL_MARKER;
use crate::git;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const MAX_STDERR_BYTES: u64 = 2000;

/// The ids of the running programs, each of which leads a process group of its own.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A program that has been started with a prompt.
struct Program {
    child: Child,
    stderr: File,
    /// This is deleted when the program is dropped.
    _working_folder: TempDir,
}

/// Runs the model's command, and returns what it printed.
pub(super) fn complete(
    model: &Model,
    prompt: &Prompt<'_>,
    listener: Option<Listener<'_>>,
) -> Result<String, Failure> {
    let words = split_words(&model.address, cfg!(windows));
    let Some((name, arguments)) = words.as_ref().and_then(|words| words.split_first()) else {
        return Err(model.unreachable("has a quote that is not closed"));
    };
    let mut program = Program::start(name, arguments, prompt).map_err(|cause| {
        let error = model.error(&format!("cannot start `{name}`: {cause}"));
        Failure::Unreachable(error.with_source(cause))
    })?;
    let (reply, exit_status) = program.read_reply(model.timeout, listener);
    program.stop();
    match exit_status {
        None => Err(model.timed_out()),
        Some(status) if status.success() => Ok(reply),
        Some(status) => {
            let stderr = program.read_stderr().ok_or_log("read the model's stderr");
            let stderr = stderr.unwrap_or_default();
            Err(model.unreachable(&format!("failed ({status}): {stderr}{reply}")))
        }
    }
}

/// Splits a command as a shell does. On Windows, a backslash is part of a path and escapes nothing.
fn split_words(command: &str, is_windows: bool) -> Option<Vec<String>> {
    if is_windows { shlex::split(&command.replace('\\', r"\\")) } else { shlex::split(command) }
}

impl Program {
    fn start(name: &str, arguments: &[String], prompt: &Prompt<'_>) -> io::Result<Self> {
        // In an empty folder, an agent loads no project's settings or hooks.
        let working_folder = tempfile::tempdir()?;
        // Codex runs only in a repository, and Gemini CLI only in a folder that it is told to trust.
        git::init_empty(working_folder.path()).ok_or_log("make the model's folder a repository");
        let stderr = tempfile::tempfile()?;
        let mut stdin = tempfile::tempfile()?;
        // If the program is an agent, the first line keeps its transcript from being read back.
        write!(stdin, "{MODEL_CALL_MARKER}\n{}\n\n{}\n", prompt.instructions, prompt.material)?;
        stdin.rewind()?;

        let mut command = Command::new(program::locate(name));
        command
            .args(arguments)
            .current_dir(&working_folder)
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        // An agent that serves as the model must get lodemap's prompt and nothing else.
        command.env("LODEMAP_HOOKS_OFF", ALL_HOOKS);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        #[cfg(unix)]
        command.process_group(0);
        let child = command.spawn()?;
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner).push(child.id());
        Ok(Self { child, stderr, _working_folder: working_folder })
    }

    /// Reads stdout until the program has exited. The status is `None` if it did not exit in time.
    fn read_reply(
        &mut self,
        timeout: Duration,
        mut listener: Option<Listener<'_>>,
    ) -> (String, Option<ExitStatus>) {
        let lines = read_lines_in_background(self.child.stdout.take());
        let deadline = Instant::now() + timeout;
        let mut reply = String::new();
        let mut exit_status = None;
        while Instant::now() < deadline {
            cancellation::check();
            match lines.recv_timeout(POLL_INTERVAL) {
                Ok(line) => {
                    if let Some(listener) = &mut listener {
                        listener(&line);
                    }
                    reply += &line;
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) if exit_status.is_some() => break,
                Err(RecvTimeoutError::Disconnected) => thread::sleep(POLL_INTERVAL),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if exit_status.is_none()
                && let Ok(Some(status)) = self.child.try_wait()
            {
                exit_status = Some(status);
                // A process that the program started may still hold its stdout open.
                self.stop_process_group();
            }
        }
        (reply, exit_status)
    }

    /// Ends the program and all that it started, if they are still running.
    fn stop(&mut self) {
        self.stop_process_group();
        self.child.kill().and_then(|()| self.child.wait()).ok_or_log("stop the model's program");
    }

    fn stop_process_group(&self) {
        stop_children(|id| id == self.child.id());
    }

    fn read_stderr(&mut self) -> io::Result<String> {
        self.stderr.rewind()?;
        let mut start = Vec::new();
        (&self.stderr).take(MAX_STDERR_BYTES).read_to_end(&mut start)?;
        Ok(String::from_utf8_lossy(&start).into_owned())
    }
}

/// A cancelled request unwinds, and must not leave its program running.
impl Drop for Program {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Reads `stdout` on another thread, so that the caller can wait for a line with a timeout.
fn read_lines_in_background(stdout: Option<ChildStdout>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    let Some(stdout) = stdout else { return receiver };
    thread::spawn(move || {
        for line in BufReader::new(stdout.take(MAX_REPLY_BYTES)).split(b'\n') {
            let Some(line) = line.ok_or_log("read the model's reply") else { break };
            if sender.send(format!("{}\n", String::from_utf8_lossy(&line))).is_err() {
                break;
            }
        }
    });
    receiver
}

/// Ends the running programs whose process ids are chosen, and all that they started.
pub(crate) fn stop_children(is_chosen: impl Fn(u32) -> bool) {
    let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    for id in running.extract_if(.., |id| is_chosen(*id)) {
        kill_process_group(id);
    }
}

#[cfg(unix)]
fn kill_process_group(id: u32) {
    use rustix::process::{self, Pid, Signal};

    if let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        // This fails if every process of the group has exited, which is the usual case.
        _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Windows has no process groups to signal, but it can end a process with its descendants.
#[cfg(not(unix))]
fn kill_process_group(id: u32) {
    let taskkill = Command::new("taskkill").args(["/F", "/T", "/PID", &id.to_string()]).output();
    taskkill.ok_or_log("stop the model's programs");
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let words = super::split_words(r#""C:\My Tools\ask.exe" -m D:\models\a"#, true).unwrap();
        assert_eq!(words, [r"C:\My Tools\ask.exe", "-m", r"D:\models\a"]);
    }
}
