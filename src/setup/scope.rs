//! A project's settings or the user's own: which files each client has there, and which clients
//! are set up.

use std::path::{Path, PathBuf};

use super::clients::{CLIENTS, Client};
use super::edit::Edit;
use super::hook_settings::HOOK_COMMAND;
use super::launch::{self, SERVER_NAME};
use super::{server_entry, skill};
use crate::base::environment::Environment;
use crate::base::error::{Error, Remedy, Result};
use crate::base::fs::{Canonical, RelPath, confine, decode, read_if_present};
use crate::base::log::OkOrLog;

/// An instruction file with this line takes in the whole of AGENTS.md.
const IMPORT_OF_SHARED_INSTRUCTIONS: &str = "@AGENTS.md";

pub(super) struct Scope<'a> {
    pub(super) environment: &'a Environment,
    /// The project's root, or the home folder.
    pub(super) base: &'a Path,
    pub(super) is_user: bool,
}

/// The files that are edited for a client.
pub(super) struct ClientFiles {
    /// The list of MCP servers, if there is one here and its path is known.
    pub(super) servers: Option<PathBuf>,
    pub(super) hooks: Option<PathBuf>,
    pub(super) skill: PathBuf,
    pub(super) learning_skill: PathBuf,
    pub(super) former_skill: Option<PathBuf>,
    /// The instruction file that the client reads, unless it has none or that leaves the project.
    pub(super) instructions: Option<PathBuf>,
    /// Those that it would read otherwise, and may have read when it was set up.
    pub(super) other_instructions: Vec<PathBuf>,
}

impl<'a> Scope<'a> {
    pub(super) fn user(environment: &'a Environment) -> Result<Self> {
        Ok(Self { environment, base: environment.user_home()?, is_user: true })
    }

    pub(super) fn project(root: &'a Path, environment: &'a Environment) -> Result<Self> {
        if environment.is_home_or_disk_root(root) {
            return Err(Error::precondition(format!("{} is not a project", root.display()))
                .with_hint("set up a project, or the user's own settings")
                .with_remedy(Remedy::SetUpForUser));
        }
        Ok(Self { environment, base: root, is_user: false })
    }

    /// Returns the words that start lodemap in a server's entry.
    pub(super) fn server_launcher(&self) -> Vec<String> {
        launch::launcher(self.environment, || self.program())
    }

    /// Returns the program for hooks. These avoid a path where they can, because shells quote one
    /// in different ways, and because Codex asks for approval again whenever it changes. They never
    /// use a package runner, which can take longer to start than a hook may run.
    pub(super) fn hook_program(&self) -> String {
        let is_on_path = launch::find_on_path(self.environment).is_some();
        if is_on_path || launch::current_runner(self.environment).is_some() {
            SERVER_NAME.to_owned()
        } else {
            self.program()
        }
    }

    /// A project's settings are committed, so they hold no path.
    fn program(&self) -> String {
        if self.is_user { launch::program_path(self.environment) } else { SERVER_NAME.to_owned() }
    }

    /// Returns a client's files. The user's own symlinks are followed anywhere, but a project's
    /// only within the project.
    pub(super) fn files_of(&self, client: &Client) -> Result<ClientFiles> {
        if self.is_user { self.user_files(client) } else { self.project_files(client) }
    }

    fn user_files(&self, client: &Client) -> Result<ClientFiles> {
        let paths = client.user_paths(self.environment)?;
        let follow_links = |path: PathBuf| path.canonical().unwrap_or(path);
        let skill_in = |folder: PathBuf| follow_links(folder.join(skill::USAGE.file()));
        Ok(ClientFiles {
            servers: paths.servers.map(follow_links),
            hooks: paths.hooks.map(follow_links),
            learning_skill: follow_links(paths.skills.join(skill::LEARN.file())),
            skill: skill_in(paths.skills),
            former_skill: paths.former_skills.map(skill_in),
            instructions: paths.instructions.map(follow_links),
            other_instructions: Vec::new(),
        })
    }

    fn project_files(&self, client: &Client) -> Result<ClientFiles> {
        let paths = &client.setup.project;
        let resolve = |relative: &str| confine::resolve_within(self.base, relative);
        let skill_in = |folder: &str| resolve(&RelPath::new(folder).child(&skill::USAGE.file()));
        let first_existing = |names: &[&'static str]| {
            names.iter().copied().find(|name| self.base.join(name).is_file())
        };
        let servers = first_existing(paths.servers).or(paths.servers.first().copied());
        let name = first_existing(paths.instruction_order).unwrap_or(paths.instructions);
        let mut instructions = resolve(name).ok_or_log("find an agent's instructions");
        if instructions.as_deref().is_some_and(imports_shared_instructions) {
            instructions = resolve("AGENTS.md").ok_or_log("find an agent's instructions");
        }
        let others = paths.instruction_order.iter().chain([&paths.instructions]);
        Ok(ClientFiles {
            servers: servers.map(resolve).transpose()?,
            hooks: paths.hooks.map(resolve).transpose()?,
            skill: skill_in(paths.skills)?,
            learning_skill: resolve(&RelPath::new(paths.skills).child(&skill::LEARN.file()))?,
            former_skill: paths.former_skills.and_then(|folder| skill_in(folder).ok()),
            instructions,
            other_instructions: (others.filter_map(|name| resolve(name).ok()))
                .filter(|path| path.is_file())
                .collect(),
        })
    }

    /// Returns the clients that are set up. Clients share files, so a client counts only if the
    /// skill names it, or if lodemap is in a file that is this client's alone.
    pub(super) fn installed_clients(&self) -> Vec<(&'static Client, ClientFiles)> {
        let with_files = |client| Some((client, self.files_of(client).ok()?));
        let all: Vec<(&Client, ClientFiles)> = CLIENTS.iter().filter_map(with_files).collect();
        let is_shared = |path: &Path| all.iter().filter(|(_, files)| files.has(path)).count() > 1;
        let installed: Vec<bool> =
            all.iter().map(|(client, files)| is_installed(client, files, is_shared)).collect();
        all.into_iter()
            .zip(installed)
            .filter(|(_, is_installed)| *is_installed)
            .map(|(pair, _)| pair)
            .collect()
    }
}

impl ClientFiles {
    pub(super) fn has(&self, path: &Path) -> bool {
        let optional = [&self.servers, &self.hooks, &self.former_skill, &self.instructions];
        self.skill == path
            || self.learning_skill == path
            || optional.into_iter().flatten().any(|own| own == path)
    }
}

fn is_installed(client: &Client, files: &ClientFiles, is_shared: impl Fn(&Path) -> bool) -> bool {
    let open = |path: &PathBuf| Edit::open(path.clone()).ok_or_log("read an agent's file");
    let open_own = |path: &Option<PathBuf>| open(path.as_ref().filter(|path| !is_shared(path))?);
    let has_skill = |path: &PathBuf| {
        let names = open(path).and_then(|edit| skill::clients(edit.contents()));
        names.is_some_and(|names| !is_shared(path) || names.iter().any(|name| name == client.name))
    };
    // A file that names lodemap and no longer parses has most likely been set up.
    let has_entry = |mut edit: Edit| {
        edit.mentions(SERVER_NAME)
            && !matches!(server_entry::get(&mut edit, client.setup.format), Ok(None))
    };
    files.former_skill.iter().chain([&files.skill]).any(has_skill)
        || open_own(&files.servers).is_some_and(has_entry)
        || open_own(&files.hooks).is_some_and(|edit| edit.mentions(HOOK_COMMAND))
}

fn imports_shared_instructions(path: &Path) -> bool {
    let text = read_if_present(path).ok().flatten().and_then(decode).unwrap_or_default();
    text.lines().any(|line| line.trim() == IMPORT_OF_SHARED_INSTRUCTIONS)
}
