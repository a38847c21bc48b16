//! What a server answers about: one project, or the user's workspace of several.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::event::Observer;
use crate::base::text::pattern;
use crate::index::{Checkout, ResidentIndex};
use crate::project::Project;
use crate::project::workspace::Workspace;
use crate::setup::Caller;

pub(crate) enum Target {
    /// The project whose root is this folder.
    Root(PathBuf),
    /// The project that the client is working in.
    Current,
    Workspace,
}

impl Target {
    pub(crate) fn here() -> Self {
        Self::Current
    }

    pub(super) fn is_workspace(&self) -> bool {
        matches!(self, Self::Workspace)
    }
}

/// Which tools a server lists.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Toolset {
    /// Every tool, with structured content for programs.
    Full,
    /// The few that an agent needs most, which answer in text alone.
    Lean,
}

/// Tells whether `folder` is a variable such as `${workspaceFolder}` that the client did not expand,
/// as happens when one client reads another's settings.
pub(crate) fn is_placeholder(folder: &Path) -> bool {
    pattern!(r"\$\{[^}]*\}").is_match(&folder.to_string_lossy()) && !folder.exists()
}

/// What one request may open. Everything is checked anew each time, so that nothing is stale.
pub(super) struct Request<'a> {
    pub(super) target: &'a Target,
    pub(super) environment: &'a Environment,
    pub(super) resident: &'a Arc<ResidentIndex>,
    pub(super) observer: Observer,
    /// The workspace's project that the request names.
    pub(super) project_name: Option<String>,
    /// The folder that the agent says it works in.
    pub(super) cwd: Option<PathBuf>,
    pub(super) toolset: Toolset,
    /// The client that calls a tool.
    #[cfg_attr(not(feature = "sessions"), expect(dead_code))]
    pub(super) caller: Option<&'a Caller>,
}

impl Request<'_> {
    pub(super) fn project(&self) -> Result<Project> {
        let served = match self.target {
            Target::Root(root) => {
                Checkout::open(root, self.environment.clone(), self.observer.clone())?
            }
            Target::Current => self.current_checkout()?,
            Target::Workspace => {
                let workspace = self.workspace()?;
                return workspace.open(workspace.member(self.project_name.as_deref())?);
            }
        };
        let is_given = matches!(self.target, Target::Root(_));
        let checkout = match &self.cwd {
            None => served,
            Some(cwd) if is_given || served.is_project() => served.in_worktree_of(cwd)?,
            // A client that has only the user's own servers starts them in no project.
            Some(cwd) => self.discover(cwd)?,
        };
        // Desktop clients start servers in `/` or the home folder, which would take minutes to index.
        if !is_given && self.environment.is_home_or_disk_root(checkout.root()) {
            let hint = match self.toolset {
                Toolset::Lean => "give the project's folder as `cwd`",
                Toolset::Full => {
                    "add `--root <folder>` or `--workspace` to the server's arguments in the \
                     client's settings; `lodemap mcp-config` prints them"
                }
            };
            return Err(
                Error::precondition("the server was started outside any project").with_hint(hint)
            );
        }
        Ok(Project::of(checkout.keeping_index_in(self.resident)))
    }

    pub(super) fn workspace(&self) -> Result<Workspace> {
        Workspace::load(self.environment.clone(), self.observer.clone())
    }

    fn current_checkout(&self) -> Result<Checkout> {
        // Claude Code names its project in a variable. Other clients start the server in theirs.
        let start = self
            .environment
            .folder_in_variable("CLAUDE_PROJECT_DIR")
            .filter(|folder| !is_placeholder(folder))
            .unwrap_or(".".into());
        self.discover(&start)
    }

    fn discover(&self, start: &Path) -> Result<Checkout> {
        Checkout::discover(start, self.environment.clone(), self.observer.clone())
    }
}
