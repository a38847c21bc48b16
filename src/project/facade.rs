//! [`Project`], which hands each request to the module that answers it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::status::ProjectStatus;
use crate::base::deadline::Deadline;
use crate::base::environment::Environment;
use crate::base::error::Result;
use crate::base::event::Event;
#[cfg(feature = "ui")]
use crate::context::operations::AgentBlock;
use crate::context::operations::{Context, ImportSource, Initialized};
use crate::context::update::{InitOptions, Updated};
use crate::context::validate::{Validation, validate};
use crate::context::views::Filter;
#[cfg(feature = "embeddings")]
use crate::embeddings::search::EmbeddingSearch;
use crate::index::Checkout;
use crate::memory::{
    Memories, Memory, MemoryQuery, NewMemory, Place, Reinforcement, Remembered, conflicts, prompts,
};
use crate::query::briefing::{self, Briefing, Moment};
use crate::query::extensions::Extensions;
use crate::query::impact::{self, Change, Impact};
use crate::query::locate::{self, LocateOptions, Located};
use crate::query::map;
use crate::query::recall::{self, Recalled, StoredMemory};
use crate::query::search::{self, SearchOptions, Searched};
use crate::query::symbols::refs::{self, Refs, RefsOptions};
use crate::query::symbols::show::{self, ShowOptions, Shown};
use crate::query::symbols::trace::{self, TraceOptions, Traced};
use crate::query::why::{self, Why};
#[cfg(feature = "sessions")]
use crate::sessions::history::History;

/// A folder of source code. Every question is answered from its files as they are at that moment.
#[derive(Clone)]
pub struct Project {
    pub(super) checkout: Checkout,
    #[cfg_attr(not(feature = "embeddings"), expect(dead_code))]
    uses_embeddings: bool,
}

impl Project {
    /// Opens the project whose root is `root`.
    pub fn open(root: impl AsRef<Path>) -> Result<Self> {
        Checkout::open(root.as_ref(), Environment::from_process(), Arc::new(drop)).map(Self::of)
    }

    /// Opens the project that holds `start`: the nearest folder at or above it with a `.context/`
    /// or a git repository, else with a manifest, else `start` itself.
    pub fn discover(start: impl AsRef<Path>) -> Result<Self> {
        Checkout::discover(start.as_ref(), Environment::from_process(), Arc::new(drop))
            .map(Self::of)
    }

    pub(crate) fn of(checkout: Checkout) -> Self {
        Self { checkout, uses_embeddings: true }
    }

    /// Takes the cache, the user's data and the agents' folders from `environment`. This undoes an
    /// earlier [`Self::with_cache`] or [`Self::with_vault`].
    #[must_use]
    pub fn with_environment(mut self, environment: Environment) -> Self {
        self.checkout.environment = environment;
        self
    }

    /// Keeps the index in `folder`, or with `None` in memory only. The default is `$LODEMAP_CACHE`,
    /// else `lodemap` in the system's cache folder.
    #[must_use]
    pub fn with_cache(mut self, folder: Option<PathBuf>) -> Self {
        self.checkout.environment.set_cache(folder);
        self
    }

    /// Uses `folder` in place of the user's vault, which holds personal memories.
    #[must_use]
    pub fn with_vault(mut self, folder: impl Into<PathBuf>) -> Self {
        self.checkout.environment.set_vault(folder.into());
        self
    }

    /// Reports progress and warnings to `observer`, which may be called from any thread.
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.checkout.observer = Arc::new(observer);
        self
    }

    /// With `false`, makes `search` and `recall` match words only, even where `lodemap index` has
    /// stored embeddings.
    #[must_use]
    pub fn with_embeddings(self, uses_embeddings: bool) -> Self {
        Self { uses_embeddings, ..self }
    }

    /// Returns the project's root as an absolute path.
    pub fn root(&self) -> &Path {
        self.checkout.root()
    }

    /// Ranks the files to read for `query`: a phrase, a name, an error message or a whole bug report.
    pub fn locate(&self, query: &str, options: &LocateOptions) -> Result<Located> {
        if !options.semantic {
            return locate::run(&self.checkout, query, options, None);
        }
        #[cfg(feature = "embeddings")]
        return locate::run(
            &self.checkout,
            query,
            options,
            Some(&EmbeddingSearch::on_request(&self.checkout)),
        );
        #[cfg(not(feature = "embeddings"))]
        Err(crate::Error::feature_disabled("embeddings"))
    }

    /// Finds what `change` touches: its dependents, the files that change with it and the tests to run.
    pub fn impact(&self, change: &Change) -> Result<Impact> {
        impact::run(&self.checkout, change, false)
    }

    /// Returns the source of each target, with its memories, decisions, calls and number of uses.
    /// A target is `NAME`, `Owner.name`, `PATH:SYMBOL`, `PATH:LINE`, or a file for its outline.
    pub fn show(&self, targets: &[impl AsRef<str>], options: &ShowOptions) -> Result<Shown> {
        let targets: Vec<&str> = targets.iter().map(AsRef::as_ref).collect();
        show::run(&self.checkout, &targets, options)
    }

    /// Lists the uses and overrides of a definition, which is named as for [`Self::show`].
    pub fn refs(&self, target: &str, options: &RefsOptions) -> Result<Refs> {
        refs::run(&self.checkout, target, options)
    }

    /// Finds the shortest chains of calls between two definitions, named as for [`Self::show`].
    pub fn trace(&self, from: &str, to: &str, options: &TraceOptions) -> Result<Traced> {
        trace::run(&self.checkout, from, to, options)
    }

    /// Collects what is recorded about a file, a folder or a definition, with at most `limit` each
    /// of its memories, commits and sessions.
    pub fn why(&self, target: &str, limit: usize) -> Result<Why> {
        self.with_extensions(|extensions| {
            why::run(&self.checkout, target, limit, extensions.sessions)
        })
    }

    /// Searches sessions, memories, decisions and highlights. Hits are ranked by the words of
    /// `text`, and must contain each of its phrases in double quotes.
    pub fn search(&self, text: &str, options: &SearchOptions) -> Result<Searched> {
        self.with_extensions(|extensions| search::run(&self.checkout, text, options, extensions))
    }

    /// Stores a memory, whether or not there is a similar one.
    pub fn remember(&self, new: &NewMemory) -> Result<Remembered> {
        self.memories().remember(new)
    }

    /// Searches the team's, personal and global memories, the decisions, and those of linked projects.
    pub fn recall(&self, query: &MemoryQuery) -> Result<Recalled> {
        self.with_extensions(|extensions| {
            recall::recall(&self.checkout, query, extensions.semantic)
        })
    }

    /// Finds one memory by its id or the start of that.
    pub fn memory(&self, id: &str) -> Result<Memory> {
        Ok(self.stored_memory(id)?.memory)
    }

    /// Raises a memory's confidence, and confirms it against today's code.
    pub fn reinforce(&self, id: &str, given: &Reinforcement) -> Result<Memory> {
        self.memories().reinforce(id, given)
    }

    /// Replaces a memory with `new`, in the same place, and returns the replacement.
    pub fn supersede(&self, id: &str, new: &NewMemory) -> Result<Memory> {
        self.memories().supersede(id, new)
    }

    /// Deletes a memory and the links to it, and returns what it was.
    pub fn forget(&self, id: &str) -> Result<Memory> {
        self.memories().forget(id)
    }

    /// Moves a memory from the user's vault to the team's folder.
    pub fn promote(&self, id: &str) -> Result<Memory> {
        self.memories().promote(id)
    }
}

/// What the command line, the MCP server and the web page use beyond the public API.
impl Project {
    pub(crate) fn environment(&self) -> &Environment {
        &self.checkout.environment
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context::of(&self.checkout)
    }

    pub(crate) fn memories(&self) -> Memories<'_> {
        Memories::of(&self.checkout)
    }

    /// Does the same as [`Self::impact`], and adds the value of each kind of evidence to the tests.
    pub(crate) fn explain_impact(&self, change: &Change) -> Result<Impact> {
        impact::run(&self.checkout, change, true)
    }

    pub(crate) fn map(&self, path: Option<&str>) -> Result<map::View> {
        map::run(&self.checkout, path)
    }

    pub(crate) fn stored_memory(&self, id: &str) -> Result<StoredMemory> {
        recall::by_id(&self.checkout, id)
    }

    pub(crate) fn stale_memories(&self, place: Option<Place>) -> Result<Recalled> {
        recall::stale(&self.checkout, place)
    }

    pub(crate) fn init(
        &self,
        options: InitOptions,
        import: ImportSource<'_>,
    ) -> Result<Initialized> {
        self.context().init(options, import, &|| prompts::team_section(&self.checkout))
    }

    pub(crate) fn add_block(&self, file: &'static str) -> Result<Updated> {
        self.context().add_block(file, &|| prompts::team_section(&self.checkout))
    }

    #[cfg(feature = "ui")]
    pub(crate) fn agent_block(&self) -> Result<AgentBlock> {
        self.context().agent_block(&|| prompts::team_section(&self.checkout))
    }

    pub(crate) fn compact(&self, filter: Filter, max_tokens: usize) -> Result<String> {
        self.context()
            .compact(filter, max_tokens, |filter| prompts::compact_lines(&self.checkout, filter))
    }

    /// Checks the context against its schemas, and names each team memory that cannot be read.
    pub(crate) fn validate(&self) -> Result<Validation> {
        let validation = validate(&self.context().folder())?;
        Ok(validation.with_unreadable("memory/", &self.memories().unreadable_team_files()))
    }

    pub(crate) fn status(&self) -> Result<ProjectStatus> {
        let mut context = self.context().status()?;
        context.drift += conflicts::find(&self.checkout).len();
        context.current &= context.drift == 0;
        Ok(ProjectStatus { context, hooks: briefing::last_session(&self.checkout) })
    }

    /// Tells whether the root has the marks of a project, and is not just where the user stands.
    pub(crate) fn is_project(&self) -> bool {
        self.checkout.is_project()
    }

    /// Returns what an agent should be told at `moment`, as far as that is known by `deadline`.
    pub(crate) fn brief(&self, moment: Moment, deadline: Deadline) -> Briefing {
        let project = self.clone().with_embeddings(false);
        briefing::run(&self.checkout, moment, deadline, move |running_id| {
            project.with_extensions(|extensions| {
                extensions.sessions.map_or(Ok(None), |sessions| sessions.last_session(running_id))
            })
        })
    }

    /// Does the indexing that [`Self::brief`] had no time for.
    pub(crate) fn prepare_briefings(&self) {
        briefing::prepare(&self.checkout);
    }

    /// Calls `work` with the optional features that this build has.
    pub(super) fn with_extensions<T>(&self, work: impl FnOnce(Extensions<'_>) -> T) -> T {
        #[cfg(feature = "embeddings")]
        if self.uses_embeddings
            && let Some(embeddings) = EmbeddingSearch::if_indexed(&self.checkout)
        {
            let history = History::new(&self.checkout, Some(&embeddings));
            return work(Extensions { semantic: Some(&embeddings), sessions: Some(&history) });
        }
        #[cfg(feature = "sessions")]
        return work(Extensions {
            semantic: None,
            sessions: Some(&History::new(&self.checkout, None)),
        });
        #[cfg(not(feature = "sessions"))]
        work(Extensions::default())
    }
}
