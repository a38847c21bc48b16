//! lodemap's block in a git hook, which has one line for each project of the repository.

use std::io;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use memchr::{memchr, memmem};

use super::edit::{Edit, Outcome};
use super::launch;
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::fs::marked::BlockMarkers;
use crate::base::fs::{Canonical, RelPath, RelPathBuf, confine};
use crate::base::log::OkOrLog;
use crate::base::text::shell;
use crate::git::{Git, run_as_user};

const MARKS: BlockMarkers = BlockMarkers { open: "# >>> lodemap >>>", close: "# <<< lodemap <<<" };
const SHEBANG: &str = "#!/bin/sh\n";
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "ash"];

/// A command that lodemap runs from one of git's hooks.
pub(crate) struct HookJob {
    hook_name: &'static str,
    /// The comment at the top of the block.
    description: &'static str,
    command: &'static str,
    /// The shell code before and after the command.
    prefix: &'static str,
    suffix: &'static str,
    /// Whether the command does nothing in a repository that does not use lodemap.
    is_harmless_elsewhere: bool,
}

pub(crate) const CHECK_DRIFT: HookJob = HookJob {
    hook_name: "pre-commit",
    description: "Stops a commit whose staged code has drifted from .context/",
    command: "lodemap diff --check --staged --quiet",
    prefix: "",
    suffix: " || exit 1",
    is_harmless_elsewhere: true,
};

pub(crate) const FIX_DRIFT: HookJob = HookJob {
    description: "Updates and stages .context/ if the staged code has drifted from it",
    command: "lodemap hook fix",
    ..CHECK_DRIFT
};

/// This job outlives the commit, so it must not keep git's streams or its temporary index file.
pub(crate) const EVOLVE: HookJob = HookJob {
    hook_name: "post-commit",
    description: "Distils new sessions and commits into memory, in the background",
    command: "lodemap evolve --unless-queued",
    prefix: "(unset GIT_INDEX_FILE; nohup ",
    suffix: " </dev/null >/dev/null 2>&1 &)",
    is_harmless_elsewhere: false,
};

/// A project has at most one line in each hook, so installing a job replaces any other there.
const JOBS: [&HookJob; 3] = [&CHECK_DRIFT, &FIX_DRIFT, &EVOLVE];

/// Makes the hook that git runs do `job` for the project at `root`.
pub(crate) fn install(
    root: &Path,
    job: &'static HookJob,
    environment: &Environment,
) -> Result<Outcome> {
    let mut hook = Hook::find(root, job)?;
    let is_shared = hook.is_shared();
    if is_shared && !job.is_harmless_elsewhere {
        let message = format!(
            "{} is shared, so `{}` would run in other repositories too",
            hook.edit.path.display(),
            job.command
        );
        return Err(Error::precondition(message).with_hint(
            "give this repository hooks of its own, or add the command to that hook yourself",
        ));
    }
    let (line, own_lines) = (hook.project_line(job)?, hook.possible_lines()?);
    let mut lines = hook.installed_lines()?;
    if lines.is_empty() {
        hook.require_runnable_shell_script()?;
    }
    match lines.iter_mut().find(|installed| own_lines.contains(installed)) {
        Some(installed) => *installed = line,
        None => lines.push(line),
    }
    let mut outcome = Outcome::default();
    hook.write(&lines, &mut outcome)?;
    if is_shared {
        outcome.notes.push(format!(
            "{} is shared: every repository that uses it now runs this check, if it has a context",
            hook.edit.path.display()
        ));
    }
    outcome.notes.extend(hook.caveats(environment).into_iter().map(str::to_owned));
    Ok(outcome)
}

/// Removes the project at `root` from the hooks of `jobs`.
pub(crate) fn uninstall(root: &Path, jobs: &[&'static HookJob]) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for &job in jobs {
        Hook::find(root, job)?.remove_project(&mut outcome)?;
        // The job may have been installed before husky or core.hooksPath moved the hooks.
        let git = Git::require(root)?;
        let default_path =
            git.common_folder().map(|folder| folder.join("hooks").join(job.hook_name));
        if let Some(path) = default_path
            && !path.is_symlink()
        {
            let hook = Hook { job, edit: Edit::open(path)?, is_husky: false, git };
            hook.remove_project(&mut outcome)?;
        }
    }
    outcome.notes.dedup();
    Ok(outcome)
}

/// A hook's script, which need not exist yet.
struct Hook {
    job: &'static HookJob,
    edit: Edit,
    /// husky hands its scripts to `sh` itself, so they need no `#!` line and no permission to run.
    is_husky: bool,
    git: Git,
}

impl Hook {
    fn find(root: &Path, job: &'static HookJob) -> Result<Self> {
        let git = Git::require(root)?;
        let folder = git.hooks_folder()?;
        // husky regenerates `.husky/_`, whose scripts run those in `.husky`.
        let is_husky = folder.ends_with(".husky/_");
        let path = if is_husky {
            folder.with_file_name(job.hook_name)
        } else {
            folder.join(job.hook_name)
        };
        let path = match RelPathBuf::from_path(&path, &git.top) {
            // A hook in the working tree came with the clone, as did any link on the way to it.
            Some(relative) if !relative.is_within(".git") => {
                confine::resolve_within(&git.top, &relative)?
            }
            _ => path.canonical().unwrap_or(path),
        };
        if path.starts_with("/dev") {
            return Err(Error::precondition("core.hooksPath turns git's hooks off")
                .with_hint("run `git config --unset core.hooksPath`"));
        }
        Ok(Self { job, edit: Edit::open(path)?, is_husky, git })
    }

    /// Tells whether other repositories may run this script too.
    fn is_shared(&self) -> bool {
        let common = self.git.common_folder();
        let main_worktree =
            common.as_deref().filter(|folder| folder.ends_with(".git")).and_then(Path::parent);
        let own_folders = [Some(self.git.top.as_path()), common.as_deref(), main_worktree];
        let path = resolve_links(&self.edit.path);
        let is_inside =
            own_folders.into_iter().flatten().any(|folder| path.starts_with(resolve_links(folder)));
        !is_inside || self.is_set_for_all_repositories()
    }

    /// Tells whether the user's or the system's settings name one folder for all hooks. That folder
    /// may well lie in this repository.
    fn is_set_for_all_repositories(&self) -> bool {
        let arguments = ["config", "--show-scope", "--type=path", "--get-all", "core.hooksPath"];
        let settings = run_as_user(&self.git.top, &arguments, None)
            .ok_or_log("read core.hooksPath")
            .unwrap_or_default();
        // The setting of the scope `command` is the one by which lodemap turns hooks off.
        let last = settings
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .rfind(|(scope, _)| *scope != "command");
        last.is_some_and(|(scope, folder)| {
            matches!(scope, "global" | "system") && Path::new(folder).is_absolute()
        })
    }

    /// Returns the script as it was read, which is empty if there is none.
    fn script(&self) -> &[u8] {
        self.edit.old.as_deref().unwrap_or_default()
    }

    /// Returns the line that does the job for this project. git runs a hook at the top of the
    /// working tree, and another branch or worktree may lack the project's folder.
    fn project_line(&self, job: &HookJob) -> Result<String> {
        let project = self.git.prefix.as_str();
        if project.contains(char::is_control) {
            return Err(Error::precondition(
                "the project's path has a control character, which a hook cannot hold",
            ));
        }
        let HookJob { command, prefix, suffix, .. } = job;
        if project.is_empty() {
            return Ok(format!("  {prefix}{command} --root .{suffix}"));
        }
        let folder = shell::quote(&format!("./{project}"));
        Ok(format!("  [ ! -d {folder} ] || {prefix}{command} --root {folder}{suffix}"))
    }

    fn jobs(&self) -> impl Iterator<Item = &'static HookJob> {
        JOBS.into_iter().filter(|job| job.hook_name == self.job.hook_name)
    }

    /// Returns this project's line for each job that the hook can do.
    fn possible_lines(&self) -> Result<Vec<String>> {
        self.jobs().map(|job| self.project_line(job)).collect()
    }

    /// Returns the projects' lines that the block already has.
    fn installed_lines(&self) -> Result<Vec<String>> {
        let Some(block) = MARKS.read(self.script()).map_err(|_| self.damaged())? else {
            return Ok(Vec::new());
        };
        let lines = block.lines().filter(|line| self.jobs().any(|job| line.contains(job.command)));
        Ok(lines.map(|line| format!("  {}", line.trim())).collect())
    }

    /// Removes this project's line. The line of a project that has moved or gone is removed too,
    /// since there is no other way to name it.
    fn remove_project(mut self, outcome: &mut Outcome) -> Result<()> {
        let own_lines = self.possible_lines()?;
        let mut lines = self.installed_lines()?;
        lines.retain(|line| !own_lines.contains(line) && !self.is_for_missing_folder(line));
        self.write(&lines, outcome)?;
        if self.edit.is_change() && self.is_shared() {
            let path = self.edit.path.display();
            outcome
                .notes
                .push(format!("{path} is shared, so this holds for every repository that uses it"));
        }
        if !lines.is_empty() {
            let note = "the hook still checks other projects of this repository";
            outcome.notes.push(note.to_owned());
        }
        Ok(())
    }

    fn is_for_missing_folder(&self, line: &str) -> bool {
        line.trim_start()
            .strip_prefix("[ ! -d ")
            .and_then(|rest| rest.split_once(" ] || "))
            .is_some_and(|(folder, _)| !self.git.top.join(shell::unquote(folder)).exists())
    }

    /// Fails if there is a script already, and shell code that is added to it would not run.
    fn require_runnable_shell_script(&self) -> Result<()> {
        let script = self.script();
        if script.is_empty() {
            return Ok(());
        }
        let path = self.edit.path.display();
        let is_binary = script.contains(&0);
        if is_binary || (!self.is_husky && !is_run_by_shell(script)) {
            let message = format!("{path} is not a shell script, and has been left as it is");
            return Err(Error::precondition(message)
                .with_hint(format!("have it run `{}`", self.job.command)));
        }
        if !self.is_husky && !is_executable(&self.edit.path) {
            let message = format!("{path} is not executable, so git does not run it");
            return Err(Error::precondition(message)
                .with_hint("make it executable, or move it away, and install again"));
        }
        Ok(())
    }

    /// Returns what the user should know about a hook that has just been installed.
    fn caveats(&self, environment: &Environment) -> Vec<&'static str> {
        let mentions = |text: &str| memmem::find(self.script(), text.as_bytes()).is_some();
        let is_in_husky_folder = self.edit.path.iter().any(|name| name == ".husky");
        let mut notes = Vec::new();
        if self.git.top.join(".husky").is_dir() && !is_in_husky_folder {
            notes.push(
                "git stops running this hook once husky is installed here; install it again then",
            );
        }
        if mentions("# >>> prelude >>>") {
            notes.push("the hook also runs Prelude's check; `prelude hook uninstall` removes that");
        }
        if mentions("File generated by pre-commit") {
            notes.push(
                "`pre-commit install` rewrites this hook; use lodemap's pre-commit hook id to last",
            );
        }
        if launch::find_on_path(environment).is_none() {
            notes.push("`lodemap` is not on the PATH, and the hook does nothing until it is");
        }
        notes
    }

    /// Makes the block hold exactly `lines`, and adds any change to `outcome`.
    fn write(&mut self, lines: &[String], outcome: &mut Outcome) -> Result<()> {
        self.edit.new = if lines.is_empty() {
            self.script_without_block()?
        } else {
            Some(self.script_with_block(lines)?)
        };
        if self.edit.is_change() {
            self.edit.apply()?;
            outcome.changes.push(self.edit.describe(&self.git.top));
        }
        // This is done without a change too, since an earlier run may have been cut short here.
        if self.edit.path.exists() && self.has_no_other_code() {
            make_executable(&self.edit.path)
                .map_err(|cause| Error::io("change", &self.edit.path, cause))?;
        }
        Ok(())
    }

    /// Returns `None` if nothing else is left, so that the file should be deleted.
    fn script_without_block(&self) -> Result<Option<Vec<u8>>> {
        let script = self.script();
        let Some(block) = MARKS.line_span(script).map_err(|_| self.damaged())? else {
            return Ok(self.edit.old.clone());
        };
        let rest = [&script[..block.start], &script[block.end..]].concat();
        Ok(if rest.is_empty() || rest == SHEBANG.as_bytes() { None } else { Some(rest) })
    }

    /// A new block goes at the top, since a hook may end in `exit` or `exec`. Its line ends are
    /// always LF, as a shell needs.
    fn script_with_block(&self, lines: &[String]) -> Result<Vec<u8>> {
        let first_job = self.jobs().find(|job| lines.iter().any(|line| line.contains(job.command)));
        let block = format!(
            "{}\n# {}. To remove: lodemap hook uninstall\n\
             if command -v lodemap >/dev/null 2>&1; then\n{}\nfi\n{}\n",
            MARKS.open,
            first_job.unwrap_or(self.job).description,
            lines.join("\n"),
            MARKS.close
        );
        let script = self.script();
        if let Some(old) = MARKS.line_span(script).map_err(|_| self.damaged())? {
            return Ok([&script[..old.start], block.as_bytes(), &script[old.end..]].concat());
        }
        if script.is_empty() {
            let shebang = if self.is_husky { "" } else { SHEBANG };
            return Ok([shebang, &block].concat().into_bytes());
        }
        let first_line_stays =
            script.starts_with(b"#!") || script.starts_with("\u{feff}".as_bytes());
        let head: &[u8] = if first_line_stays { first_line(script) } else { b"" };
        let line_break: &[u8] = if head.is_empty() || head.ends_with(b"\n") { b"" } else { b"\n" };
        Ok([head, line_break, block.as_bytes(), &script[head.len()..]].concat())
    }

    /// Tells whether lodemap wrote all of the script, if there was one.
    fn has_no_other_code(&self) -> bool {
        MARKS.remove(self.script()).is_ok_and(|rest| {
            let rest = rest.trim_ascii();
            rest.is_empty() || rest == SHEBANG.trim().as_bytes()
        })
    }

    fn damaged(&self) -> Error {
        MARKS.damaged_error(&self.edit.path.display().to_string())
    }
}

/// Resolves the symlinks in as much of a path as exists.
fn resolve_links(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(start.canonical().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Tells whether a script's `#!` line names a shell. git runs a script without one with `sh`.
fn is_run_by_shell(script: &[u8]) -> bool {
    let line = String::from_utf8_lossy(first_line(script));
    let Some(interpreter) = line.trim_start_matches('\u{feff}').strip_prefix("#!") else {
        return true;
    };
    interpreter.split_whitespace().any(|word| SHELLS.contains(&RelPath::new(word).file_name()))
}

/// Returns the first line, with its line break.
fn first_line(text: &[u8]) -> &[u8] {
    memchr(b'\n', text).map_or(text, |offset| &text[..=offset])
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    const OWNER_MAY_EXECUTE: u32 = 0o100;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & OWNER_MAY_EXECUTE != 0)
}

#[cfg(unix)]
fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}
