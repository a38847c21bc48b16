//! What can be done with a project's `.context/`: create, update, compare, record and render it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::format::types::{Decision, RelatedProject};
use super::format::{Docs, Inference, MemoryList, redact_document};
use super::import::Imported;
use super::infer::{self, PackageNames};
use super::knowledge::Knowledge;
use super::mend::{self, Mended};
use super::merge::drift::DriftReport;
use super::record::{self, Annotation};
use super::store::names::CONTEXT_FOLDER;
use super::store::{ContextFolder, blocks, staging};
use super::update::{self, InitOptions, Status, UpdateOptions, Updated};
use super::views::{self, Filter};
use crate::base::error::Result;
use crate::base::fs::{RelPath, decode};
use crate::base::log::OkOrLog;
use crate::base::text::redact::{redact, redact_json};
use crate::git::{CommitScope, Git, Staged};
use crate::index::{Checkout, Index, IndexScope};

/// The formats in which the whole context can be handed to someone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Markdown,
    Json,
}

/// Which of the team's instructions for agents `init` takes over.
#[derive(Clone, Copy)]
pub(crate) enum ImportSource<'a> {
    Nothing,
    /// Whichever of CLAUDE.md and AGENTS.md the project has.
    AgentFiles,
    File(&'a str),
}

pub(crate) struct Initialized {
    pub(crate) updated: Updated,
    pub(crate) imported_files: Vec<String>,
}

/// The marked block that agents read.
#[cfg(feature = "ui")]
pub(crate) struct AgentBlock {
    /// The files that have the block.
    pub(crate) files: Vec<&'static str>,
    /// The block in the first of those files or, if there is none, what a new block would say.
    pub(crate) text: String,
}

/// Renders the part of the marked block that lists the team's memories. The caller supplies it,
/// because memories lie above this module.
pub(crate) type MemorySection<'a> = &'a dyn Fn() -> String;

/// One project's `.context/`.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    checkout: &'a Checkout,
}

impl<'a> Context<'a> {
    pub(crate) fn of(checkout: &'a Checkout) -> Self {
        Self { checkout }
    }

    pub(crate) fn folder(self) -> ContextFolder {
        let external_root = self.checkout.environment.external_context_root();
        ContextFolder::locate(self.checkout.root(), external_root.as_deref())
    }

    /// Returns the folder or fails, so that a project without a context is not scanned for nothing.
    pub(crate) fn existing_folder(self) -> Result<ContextFolder> {
        let folder = self.folder();
        if folder.exists()? { Ok(folder) } else { Err(folder.missing_error()) }
    }

    /// Writes a first context, or regenerates an existing one.
    pub(crate) fn init(
        self,
        options: InitOptions,
        import: ImportSource<'_>,
        memories: MemorySection<'_>,
    ) -> Result<Initialized> {
        let read = |file| Imported::read(self.checkout.root(), file, infer::add_mentioned_tools);
        let imported = match import {
            ImportSource::Nothing => None,
            ImportSource::AgentFiles => Some(read(None)?),
            ImportSource::File(file) => Some(read(Some(file))?),
        };
        if imported.as_ref().is_some_and(|imported| imported.files.is_empty()) {
            self.checkout.warn("there is no CLAUDE.md or AGENTS.md to import");
        }
        let inference = self.infer_with_memories(memories);
        let updated = update::init(&self.folder(), inference, options, imported.as_ref())?;
        let imported_files = imported.map_or_else(Vec::new, |imported| imported.files);
        Ok(Initialized { updated, imported_files })
    }

    /// Merges a new inference into the context, keeping every manual edit.
    pub(crate) fn update(
        self,
        options: &UpdateOptions,
        memories: MemorySection<'_>,
    ) -> Result<Updated> {
        let folder = self.existing_folder()?;
        if !options.staged {
            return update::update(&folder, self.infer_with_memories(memories), options);
        }
        let staged = self.read_staged()?;
        staging::check_nothing_is_lost(&folder, &staged)?;
        let memories = MemoryList::Follow(memories());
        let inference = Inference { memories: memories.clone(), ..self.infer_from_staged(&staged) };
        let updated = update::update(&folder, inference, options)?;
        if !options.dry_run {
            // The files just written are no longer as they are staged, so git's index is read again.
            self.read_staged()
                .and_then(|staged| staging::stage(&folder, &staged, &memories))
                .map_err(|cause| cause.in_context("the context is up to date, but not staged"))?;
        }
        Ok(updated)
    }

    /// Updates the staged context for the commit that is under way, if there is one and it needs that.
    pub(crate) fn mend(self, memories: MemorySection<'_>) -> Result<Option<Mended>> {
        let (folder, staged) = (self.folder(), self.read_staged()?);
        if !folder.is_staged(&staged)? {
            return Ok(None);
        }
        let memories = MemoryList::Follow(memories());
        let inference = Inference { memories, ..self.infer_from_staged(&staged) };
        let Some((mut mended, writes)) = mend::in_index(&folder, &staged, inference.clone())?
        else {
            return Ok(None);
        };
        if let Err(cause) = mend::in_working_tree(&folder, &writes, inference, || self.infer()) {
            let remark = format!("the working files are not updated: {}", cause.message());
            mended.report.remarks.push(remark);
        }
        Ok(Some(mended))
    }

    /// Compares the context with the code in the working tree.
    pub(crate) fn diff(self, strict: bool) -> Result<DriftReport> {
        update::diff(&self.existing_folder()?, || self.infer(), strict)
    }

    /// Compares the staged context with the staged code. Returns `None` if no context is staged.
    pub(crate) fn diff_staged(self, strict: bool) -> Result<Option<DriftReport>> {
        let folder = self.folder();
        let staged = self.read_staged()?;
        if !folder.is_staged(&staged)? {
            return Ok(None);
        }
        let mut report =
            update::diff(&folder.as_staged(&staged), || self.infer_from_staged(&staged), strict)?;
        report.fix_command += " --staged";
        match Staged::commit_scope() {
            CommitScope::AllTracked => report.fix_command.insert_str(0, "git add --update && "),
            CommitScope::NamedPaths => {
                report.remarks.push(
                    "`git add` the paths first, and then commit without naming them".to_owned(),
                );
            }
            CommitScope::AsStaged => {}
        }
        Ok(Some(report))
    }

    /// Renders `report` as GitHub annotations, whose paths start at the top of the repository.
    pub(crate) fn annotations(self, report: &DriftReport) -> String {
        let project_folder =
            Git::open(self.checkout.root()).map(|git| git.prefix).unwrap_or_default();
        report.to_annotations(|name| {
            let folder = if blocks::AGENT_FILES.contains(&name) { "" } else { CONTEXT_FOLDER };
            RelPath::new(&project_folder).child(folder).child(name)
        })
    }

    pub(crate) fn status(self) -> Result<Status> {
        update::status(&self.folder(), || self.infer())
    }

    /// Adds the marked block to `file`, which is one of [`blocks::AGENT_FILES`].
    pub(crate) fn add_block(
        self,
        file: &'static str,
        memories: MemorySection<'_>,
    ) -> Result<Updated> {
        update::add_block(&self.existing_folder()?, self.infer_with_memories(memories), file)
    }

    #[cfg(feature = "ui")]
    pub(crate) fn agent_block(self, memories: MemorySection<'_>) -> Result<AgentBlock> {
        let mut files = Vec::new();
        let mut first_text = None;
        for name in blocks::AGENT_FILES {
            let text = blocks::read_text(&self.folder(), name).ok_or_log("read a marked block");
            if let Some(text) = text.filter(|text| !text.is_empty()) {
                files.push(name);
                first_text.get_or_insert(text);
            }
        }
        let text = match first_text {
            Some(text) => text,
            None => {
                let plan = update::current(&self.folder(), self.infer())?;
                format!("{}\n{}", views::for_agents(&plan.docs, &plan.base.docs), memories())
            }
        };
        Ok(AgentBlock { files, text })
    }

    /// Records a decision whose `files` are paths or globs as the user typed them.
    pub(crate) fn record_decision(
        self,
        mut decision: Decision,
        supersedes: &[String],
    ) -> Result<Value> {
        let folder = self.existing_folder()?;
        if !decision.files.is_empty() {
            let index = self.checkout.index(IndexScope::Files);
            for typed in &mut decision.files {
                let is_glob = typed.contains(['*', '?', '{']);
                let path = if is_glob {
                    self.checkout.resolve_path(typed, |_| true)?
                } else {
                    self.checkout.existing_path(&index, typed)?
                };
                *typed = if path.is_root() { ".".to_owned() } else { path.into_string() };
            }
        }
        record::add_decision(&folder, decision, supersedes)
    }

    /// Sets the purpose or the notes of a module, and returns the module's entry.
    pub(crate) fn annotate(self, module: &str, annotation: &Annotation) -> Result<Value> {
        self.annotate_if_unchanged(module, annotation, &Annotation::default())
    }

    /// Returns what map.json has on a module, if it lists that.
    #[cfg(feature = "ui")]
    pub(crate) fn annotation(self, module: &str) -> Result<Option<Annotation>> {
        if !self.folder().exists()? {
            return Ok(None);
        }
        let map = self.folder().read_json(super::format::Doc::Map.file_name())?;
        let entry =
            crate::base::text::json::items(&map["modules"]).find(|entry| entry["path"] == module);
        Ok(entry.and_then(Value::as_object).map(Annotation::of))
    }

    /// Writes on a module, unless one of the fields in `last_seen` has another value by now.
    pub(crate) fn annotate_if_unchanged(
        self,
        module: &str,
        annotation: &Annotation,
        last_seen: &Annotation,
    ) -> Result<Value> {
        let candidates = self.checkout.candidate_paths(module)?;
        let annotated =
            record::annotate(&self.folder(), &candidates, annotation, last_seen, || {
                json!(infer::committed_map(&self.checkout.index_quietly(IndexScope::Files)))
            })?;
        if let Some(notes) = annotated.replaced_notes {
            self.checkout.warn(format!("these notes were replaced: {}", redact(&notes)));
        }
        Ok(annotated.module)
    }

    /// Records how this project relates to another, in place of the entries that `is_replaced` names.
    pub(crate) fn relate(
        self,
        related: RelatedProject,
        is_replaced: impl Fn(&str) -> bool,
    ) -> Result<Value> {
        record::set_related_project(&self.existing_folder()?, &related, is_replaced)
    }

    /// Returns the documents as an update would leave them, for showing: their secrets are redacted.
    pub(crate) fn current_docs(self) -> Result<Docs> {
        update::current(&self.folder(), self.infer()).map(|plan| redacted(plan.docs))
    }

    /// Returns [`Self::current_docs`] together with the names of the project's packages.
    pub(crate) fn describe(self) -> Result<(Docs, PackageNames)> {
        let plan = update::current(&self.folder(), self.infer())?;
        Ok((redacted(plan.docs), infer::package_names(&plan.index)))
    }

    /// Renders the context in brief, with the lines that `memories` gives for the resolved filter.
    pub(crate) fn compact(
        self,
        filter: Filter,
        max_tokens: usize,
        memories: impl FnOnce(&Filter) -> views::MemoryLines,
    ) -> Result<String> {
        let sessions = self.prelude_sessions();
        let filter = self.resolve_scope(filter)?;
        let docs = self.current_docs()?;
        Ok(views::compact_summary(docs, &memories(&filter), &filter, sessions.as_ref(), max_tokens))
    }

    /// Renders the parts of the context that `filter` selects.
    pub(crate) fn query(
        self,
        filter: Filter,
        format: ExportFormat,
        max_tokens: Option<usize>,
    ) -> Result<String> {
        let docs = self.current_docs()?;
        let filter = self.resolve_scope(filter)?;
        Ok(match format {
            ExportFormat::Json => views::query_json(docs, &filter, max_tokens),
            ExportFormat::Markdown => views::query_markdown(docs, &filter, max_tokens),
        })
    }

    /// Renders the whole context.
    pub(crate) fn export(self, format: ExportFormat) -> Result<String> {
        let docs = self.current_docs()?;
        Ok(match format {
            ExportFormat::Json => views::export_json(docs),
            ExportFormat::Markdown => views::export_markdown(docs),
        })
    }

    /// Writes an export into the context folder, and returns the file's path for display.
    pub(crate) fn save_export(self, format: ExportFormat, text: &str) -> Result<String> {
        let name = match format {
            ExportFormat::Json => "export.json",
            ExportFormat::Markdown => "export.md",
        };
        let folder = self.existing_folder()?;
        folder.prepare_for_writing()?;
        folder.write(name, text.as_bytes())?;
        Ok(format!("{}/{name}", folder.label()))
    }

    /// Reads the decisions, constraints and notes, and warns of each file that cannot be read.
    pub(crate) fn knowledge(self) -> Knowledge {
        let knowledge = Knowledge::load(&self.folder(), self.checkout.environment.cache());
        for problem in &knowledge.problems {
            self.checkout.warn(format!("{}; what it records is left out", problem.message()));
        }
        knowledge
    }

    /// Reads the log of work sessions that Prelude keeps beside the context, if there is one.
    fn prelude_sessions(self) -> Option<Value> {
        let bytes = self.folder().read("session.json").ok_or_log("read session.json")??;
        let mut sessions = serde_json::from_str(&decode(bytes)?).ok_or_log("parse session.json")?;
        redact_json(&mut sessions);
        Some(sessions)
    }

    fn resolve_scope(self, filter: Filter) -> Result<Filter> {
        let Some(typed) = &filter.scope else { return Ok(filter) };
        let scope =
            self.checkout.existing_path(&self.checkout.index_quietly(IndexScope::Files), typed)?;
        Ok(Filter { scope: Some(scope.into_string()), ..filter })
    }

    fn read_staged(self) -> Result<Arc<Staged>> {
        Staged::read(self.checkout.root()).map(Arc::new)
    }

    fn infer(self) -> Inference {
        self.infer_from(self.checkout.index_quietly(IndexScope::Files))
    }

    fn infer_with_memories(self, memories: MemorySection<'_>) -> Inference {
        let mut inference = self.infer();
        inference.memories = MemoryList::Replace(memories());
        inference
    }

    fn infer_from_staged(self, staged: &Arc<Staged>) -> Inference {
        self.infer_from(self.checkout.staged_index(staged))
    }

    fn infer_from(self, index: Index) -> Inference {
        let index = Arc::new(index);
        let (inference, unread_manifests) = infer::infer(&index);
        let mut skipped = index.skipped();
        skipped.extend(unread_manifests.iter().map(|(cause, path)| (*cause, path.as_str())));
        self.checkout.warn_of_skipped(skipped);
        inference
    }
}

fn redacted(mut docs: Docs) -> Docs {
    for document in docs.values_mut() {
        redact_document(document);
    }
    docs
}
