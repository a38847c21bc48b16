//! Giving coding agents the MCP server, the hooks, the skill and a few lines of instructions, in a
//! project or for the user.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::agent_spec::HookFormat;
use super::clients::{CLIENTS, Client};
use super::edit::{Edit, Outcome};
use super::launch::{self, SERVER_NAME};
use super::scope::{ClientFiles, Scope};
use super::server_entry::{self, Author};
use super::skill::{self, Skill};
use super::{hook_settings, instructions};
use crate::base::environment::Environment;
use crate::base::error::Result;
use crate::base::log::OkOrLog;
use crate::base::text::sorted_set;
use crate::context::store::blocks::MARKS;

/// Setting up creates at most this many nested folders, as in `.codeium/windsurf/skills/lodemap`.
const MAX_CREATED_FOLDERS: usize = 4;

/// What to set up or remove.
pub(crate) struct SetupRequest<'a> {
    /// If this is empty, the clients that are in use are set up, or all clients are removed.
    pub(crate) clients: Vec<&'static Client>,
    pub(crate) root: &'a Path,
    pub(crate) environment: &'a Environment,
    /// Edit the user's own settings instead of the project's.
    pub(crate) for_user: bool,
    pub(crate) with_hooks: bool,
    pub(crate) remove: bool,
    pub(crate) dry_run: bool,
}

/// Adds lodemap to the clients' files, or removes it. Nothing is written unless every file can be
/// edited.
pub(crate) fn setup(request: &SetupRequest<'_>) -> Result<Outcome> {
    let _stage = tracing::debug_span!("setup").entered();
    let mut plan = Plan::new(request)?;
    let clients = plan.choose_clients();
    plan.others.retain(|(other, _)| !clients.contains(other));
    for client in clients {
        if request.remove { plan.remove(client)? } else { plan.install(client)? }
    }
    if !request.remove {
        plan.note_if_not_installed();
    }
    plan.edits.retain(Edit::is_change);
    if !request.dry_run {
        plan.apply()?;
    }
    let changes = plan.edits.iter().map(|edit| edit.describe(request.root)).collect();
    Ok(Outcome { changes, notes: plan.notes })
}

/// The edits that a request needs, all of which are worked out before any is made.
struct Plan<'a> {
    request: &'a SetupRequest<'a>,
    scope: Scope<'a>,
    /// The clients that are set up, and that the request is not about.
    others: Vec<(&'static Client, ClientFiles)>,
    edits: Vec<Edit>,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    fn new(request: &'a SetupRequest<'a>) -> Result<Self> {
        let scope = if request.for_user {
            Scope::user(request.environment)?
        } else {
            Scope::project(request.root, request.environment)?
        };
        let others = scope.installed_clients();
        Ok(Self { request, scope, others, edits: Vec::new(), notes: Vec::new() })
    }

    fn note_if_not_installed(&mut self) {
        let environment = self.request.environment;
        if let Some(runner) = launch::current_runner(environment) {
            self.note(format!(
                "the server starts through `{}`; hooks and the skill need lodemap on the PATH, \
                 so run `{}` for those",
                runner.words.join(" "),
                runner.install_command
            ));
        } else if !self.request.for_user && launch::find_on_path(environment).is_none() {
            self.note("`lodemap` is not on the PATH, and agents cannot start it until it is");
        }
    }

    fn choose_clients(&mut self) -> Vec<&'static Client> {
        if !self.request.clients.is_empty() {
            return self.request.clients.clone();
        }
        if self.request.remove {
            return CLIENTS.iter().collect();
        }
        let in_use: Vec<&Client> = CLIENTS.iter().filter(|client| self.is_in_use(client)).collect();
        if in_use.is_empty() {
            self.note(
                "no agent was found, so this is for Claude Code; \
                 name another, as in `lodemap setup cursor`",
            );
            return vec![&CLIENTS[0]];
        }
        in_use
    }

    fn is_in_use(&self, client: &Client) -> bool {
        let has_marker =
            |folder: &Path| client.setup.markers.iter().any(|name| folder.join(name).exists());
        has_marker(self.scope.base)
            || self.request.environment.user_home().is_ok_and(has_marker)
            || self.others.iter().any(|(installed, _)| *installed == client)
    }

    fn install(&mut self, client: &Client) -> Result<()> {
        let files = self.scope.files_of(client)?;
        self.install_entry(client, files.servers)?;
        if let Some((path, format)) = files.hooks.zip(client.setup.hooks) {
            self.install_hooks(path, format)?;
        }
        self.install_skill(&skill::USAGE, client, files.skill, files.former_skill)?;
        if cfg!(feature = "evolve") {
            self.install_skill(&skill::LEARN, client, files.learning_skill, None)?;
        }
        if let Some(path) = files.instructions {
            let edit = self.edit(path)?;
            instructions::install(edit)?;
            if let Some(warning) = instructions::warning_if_unread(edit, client) {
                self.note(format!("{warning}; {}", instructions::MOVE_BLOCK));
            }
        } else if !self.scope.is_user {
            let title = client.title();
            self.note(format!("the instructions of {title} lie outside the project, and stay"));
        }
        if let Some(note) = client.setup.approval_note.filter(|_| !self.scope.is_user) {
            self.note(note);
        }
        Ok(())
    }

    fn install_entry(&mut self, client: &Client, path: Option<PathBuf>) -> Result<()> {
        let (setup, launcher) = (client.setup, self.scope.server_launcher());
        let launcher: Vec<&str> = launcher.iter().map(String::as_str).collect();
        let wanted = server_entry::wanted(setup, &launcher);
        let Some(path) = path else {
            self.note(if self.scope.is_user {
                let settings = json!({setup.format.servers_key(): {SERVER_NAME: wanted}});
                format!("add the server in {} by hand: {settings}", setup.user_servers_label)
            } else {
                let (title, name) = (client.title(), client.name);
                format!("{title} has no servers of a project's own; `lodemap setup {name} --user` adds one for all")
            });
            return Ok(());
        };
        let edit = self.edit(path)?;
        if let Some(found) = server_entry::get(edit, setup.format)? {
            if server_entry::author(setup, &found, &launcher) == Author::Person {
                let note = format!("{} has its own entry for lodemap, which stays", edit.name());
                self.note(note);
                return Ok(());
            }
            if found == wanted {
                return Ok(());
            }
            server_entry::remove(edit, setup.format)?;
        }
        server_entry::insert(edit, setup.format, &wanted)
    }

    fn install_hooks(&mut self, path: PathBuf, format: HookFormat) -> Result<()> {
        if !self.request.with_hooks {
            return self.remove_hooks(path, format);
        }
        let program = self.scope.hook_program();
        let edit = self.edit(path)?;
        hook_settings::install(edit, format, &program)?;
        if format == HookFormat::Codex && edit.is_change() {
            self.note("Codex runs the hooks once you have approved them in its `/hooks` screen");
        }
        Ok(())
    }

    /// Writes the skill, and moves one that an earlier release put into the client's own folder. If
    /// a person has added to that one, it stays where it is.
    fn install_skill(
        &mut self,
        skill: &Skill,
        client: &Client,
        mut path: PathBuf,
        former: Option<PathBuf>,
    ) -> Result<()> {
        if let Some(former) = former.filter(|former| *former != path) {
            let edit = self.edit(former.clone())?;
            match edit.contents().map(|file| skill.without_block(file)) {
                Some(Ok(None)) => edit.new = None,
                Some(_) => path = former,
                None => {}
            }
        }
        let edit = self.edit(path)?;
        let mut names = skill::clients(edit.contents()).unwrap_or_default();
        names.push(client.name.to_owned());
        let written = skill.with_block(edit.contents(), &sorted_set(names));
        match written.map_err(|_| MARKS.damaged_error(&edit.name()))? {
            Some(contents) => edit.new = Some(contents),
            None => {
                let note = format!("{} was written by someone else, and stays", edit.name());
                self.note(note);
            }
        }
        Ok(())
    }

    fn remove(&mut self, client: &Client) -> Result<()> {
        // Nothing can have been installed through a link that leaves the project.
        let Some(files) = self.scope.files_of(client).ok_or_log("find an agent's settings") else {
            return Ok(());
        };
        if let Some(path) = files.servers {
            self.remove_entry(client, path)?;
        }
        if let Some((path, format)) = files.hooks.zip(client.setup.hooks)
            && self.other_client_using(&path).is_none()
        {
            self.remove_hooks(path, format)?;
        }
        for path in files.former_skill.into_iter().chain([files.skill]) {
            self.remove_skill(&skill::USAGE, client, path)?;
        }
        self.remove_skill(&skill::LEARN, client, files.learning_skill)?;
        for path in files.instructions.into_iter().chain(files.other_instructions) {
            if self.other_client_using(&path).is_none() {
                instructions::remove(self.edit(path)?)?;
            }
        }
        Ok(())
    }

    fn remove_entry(&mut self, client: &Client, path: PathBuf) -> Result<()> {
        let other_client = self.other_client_using(&path);
        let (setup, launcher) = (client.setup, self.scope.server_launcher());
        let launcher: Vec<&str> = launcher.iter().map(String::as_str).collect();
        let edit = self.edit(path)?;
        if !edit.mentions(SERVER_NAME) {
            return Ok(());
        }
        let Some(found) = server_entry::get(edit, setup.format)? else { return Ok(()) };
        let reason = match (other_client, server_entry::author(setup, &found, &launcher)) {
            (Some(other), _) => format!("{} uses it too", other.name),
            (None, Author::Person) => "it is not as `setup` writes it".to_owned(),
            (None, _) => return server_entry::remove(edit, setup.format),
        };
        let note = format!("the entry in {} stays, since {reason}", edit.name());
        self.note(note);
        Ok(())
    }

    fn remove_hooks(&mut self, path: PathBuf, format: HookFormat) -> Result<()> {
        let edit = self.edit(path)?;
        if hook_settings::remove(edit, format)? {
            let note =
                format!("the hooks in {} that are not as `setup` writes them stay", edit.name());
            self.note(note);
        }
        Ok(())
    }

    /// Removes the skill, or only the client's name from it if another client reads it too.
    fn remove_skill(&mut self, skill: &Skill, client: &Client, path: PathBuf) -> Result<()> {
        let is_still_read = self.other_client_using(&path).is_some();
        let edit = self.edit(path)?;
        let Some(file) = edit.contents() else { return Ok(()) };
        let names = skill::clients(Some(file)).unwrap_or_default();
        let others: Vec<String> =
            names.iter().filter(|name| *name != client.name).cloned().collect();
        let edited = match is_still_read {
            false => skill.without_block(file),
            true if others != names => skill.with_block(Some(file), &others),
            true => return Ok(()),
        };
        edit.new = edited.map_err(|_| MARKS.damaged_error(&edit.name()))?;
        Ok(())
    }

    fn other_client_using(&self, path: &Path) -> Option<&'static Client> {
        self.others.iter().find(|(_, files)| files.has(path)).map(|&(client, _)| client)
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Returns the one edit of the file at `path`, which two clients may share.
    fn edit(&mut self, path: PathBuf) -> Result<&mut Edit> {
        let index = match self.edits.iter().position(|edit| edit.path == path) {
            Some(index) => index,
            None => {
                self.edits.push(Edit::open(path)?);
                self.edits.len() - 1
            }
        };
        Ok(&mut self.edits[index])
    }

    fn apply(&self) -> Result<()> {
        for edit in &self.edits {
            edit.apply()?;
            if edit.new.is_none() {
                self.remove_empty_folders_above(&edit.path);
            }
        }
        Ok(())
    }

    /// Removes the folders that a deleted file leaves empty. Outside the project or the home
    /// folder, that is only the skill's own folder.
    fn remove_empty_folders_above(&self, file: &Path) {
        let base = self.scope.base;
        for folder in file.ancestors().skip(1).take(MAX_CREATED_FOLDERS) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let may_be_ours = folder.starts_with(base) || name.starts_with(SERVER_NAME);
            if folder == base || !may_be_ours {
                break;
            }
            // This fails, as it should, if the folder holds anything else.
            fs::remove_dir(folder).ok_or_log(format_args!("remove {}", folder.display()));
        }
    }
}
