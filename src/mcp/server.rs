//! What the server offers, and running one tool or reading one resource.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use serde_json::{Map, Value, json};

use super::arguments::{self, CWD, PROJECT};
use super::resources::{self, Contents, Listing};
use super::target::{Request, Target, Toolset};
use super::tool::{ListedTool, Reply};
use super::{hints, tools};
use crate::base::cancellation::Cancellation;
use crate::base::environment::Environment;
use crate::base::error::{Result, catch_panic};
use crate::base::event::{Event, Observer};
use crate::base::text::prose;
use crate::context::registry::Registry;
use crate::index::ResidentIndex;
use crate::setup::Caller;

/// With this prefix, the server stands in for that of Prelude, a similar tool.
const PRELUDE_PREFIX: &str = "prelude";
const MAX_UNKNOWN_ARGUMENTS_NAMED: usize = 5;

pub(super) struct Server {
    target: Target,
    toolset: Toolset,
    environment: Environment,
    resident: Arc<ResidentIndex>,
    /// What the names of tools and the URIs of resources start with.
    prefix: String,
    pub(super) tools: Vec<ListedTool>,
    /// A warning that stays true is given once, not with every answer.
    warnings_given: Mutex<HashSet<String>>,
}

impl Server {
    pub(super) fn new(
        target: Target,
        toolset: Toolset,
        environment: Environment,
        prefix: &str,
    ) -> Self {
        let tools = match toolset {
            Toolset::Full => tools::all(target.is_workspace()),
            Toolset::Lean => tools::lean(),
        };
        Self {
            target,
            toolset,
            environment,
            resident: Arc::default(),
            prefix: prefix.to_owned(),
            tools,
            warnings_given: Mutex::default(),
        }
    }

    fn request(&self, observer: Observer) -> Request<'_> {
        Request {
            target: &self.target,
            environment: &self.environment,
            resident: &self.resident,
            observer,
            project_name: None,
            cwd: None,
            toolset: self.toolset,
            caller: None,
        }
    }

    pub(super) fn full_name(&self, tool: &ListedTool) -> String {
        format!("{}_{}", self.prefix, tool.name)
    }

    pub(super) fn uri(&self, resource: &Listing) -> String {
        format!("{}://{}", self.prefix, resource.path)
    }

    pub(super) fn resources(&self) -> Vec<&'static Listing> {
        if !self.target.is_workspace() {
            return resources::PROJECT_RESOURCES.iter().collect();
        }
        // A workspace of several projects has no one context to offer.
        let has_one_project =
            Registry::load(&self.environment).is_ok_and(|registry| registry.members.len() == 1);
        let of_project = if has_one_project { resources::PROJECT_RESOURCES } else { &[] };
        of_project.iter().chain(resources::WORKSPACE_RESOURCES).collect()
    }

    /// Runs a tool. A failure, even a panic, becomes a result that the agent can read.
    pub(super) fn call(
        &self,
        tool: &ListedTool,
        given: &Map<String, Value>,
        caller: &Caller,
        cancellation: Cancellation,
    ) -> CallToolResult {
        let _stage = tracing::debug_span!("tool", name = tool.name).entered();
        let (sender, events) = std::sync::mpsc::channel();
        let observer = Arc::new(move |event| {
            match event {
                // The receiver outlives the call.
                Event::Warning(warning) => _ = sender.send(warning),
                // Progress is reported between the steps of long work, from each thread that does it.
                _ => cancellation.check(),
            }
        });
        let reply = catch_panic(|| self.run(tool, given, caller, observer));
        let mut warnings = self.not_yet_given(events.try_iter());
        warnings.extend(unknown_argument_warnings(tool, given));
        match reply {
            Ok(reply) if self.toolset == Toolset::Lean || caller.hides_text() => {
                CallToolResult::success(content(reply.text, &warnings))
            }
            Ok(reply) => success(reply, &warnings),
            Err(error) => {
                let text = format!("Error: {}", error.with_hint_for_remedy(hints::for_remedy));
                CallToolResult::error(content(text, &warnings))
            }
        }
    }

    fn run(
        &self,
        tool: &ListedTool,
        given: &Map<String, Value>,
        caller: &Caller,
        observer: Observer,
    ) -> Result<Reply> {
        let mut arguments = tool.parameters.check(given)?;
        let cwd = arguments.remove(CWD).and_then(|cwd| cwd.as_str().map(PathBuf::from));
        let mut request = Request { cwd, caller: Some(caller), ..self.request(observer) };
        if tool.parameters.names().any(|name| name == PROJECT) {
            request.project_name = arguments::take_project(
                &mut arguments,
                tool.path_parameters,
                &Registry::load(&self.environment)?,
            )?;
        }
        (tool.run)(arguments, &request)
    }

    /// Reads the resource at `uri`, or returns `None` if there is no such resource.
    pub(super) fn read(&self, uri: &str, cancellation: Cancellation) -> Result<Option<Contents>> {
        let path = uri.strip_prefix(&format!("{}://", self.prefix)).unwrap_or_default();
        // A resource has no room for warnings.
        let request = self.request(Arc::new(move |_| cancellation.check()));
        match catch_panic(|| resources::read(request, path))? {
            None if self.prefix == PRELUDE_PREFIX => Ok(resources::unknown_type_notice(path)),
            contents => Ok(contents),
        }
    }

    pub(super) fn name(&self) -> &str {
        let stands_in_for_prelude = self.prefix == PRELUDE_PREFIX && !self.target.is_workspace();
        if stands_in_for_prelude { "prelude-context" } else { &self.prefix }
    }

    fn not_yet_given(&self, warnings: impl Iterator<Item = String>) -> Vec<String> {
        let mut given = self.warnings_given.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.filter(|warning| given.insert(warning.clone())).collect()
    }

    /// Codex shows the model only the first 250 characters, so the first three sentences stand alone.
    pub(super) fn instructions(&self) -> String {
        let prefix = &self.prefix;
        let mut instructions = format!(
            "To find code, call {prefix}_locate with the task, name or error before any grep. After \
             editing, call {prefix}_impact for the tests to run. When the user corrects you, store \
             it with {prefix}_remember. Read a definition with {prefix}_show, and list its uses \
             with {prefix}_refs. Keep grep for a regex or plain text. Follow the memories shown \
             with a file, and call {prefix}_recall for others."
        );
        if self.target.is_workspace() {
            instructions += &format!(
                " {prefix}_locate searches all projects; the other tools need `project`, from {prefix}_projects."
            );
        }
        instructions
    }
}

/// Some clients add arguments of their own, so an unknown one is worth a warning but no refusal.
fn unknown_argument_warnings(tool: &ListedTool, given: &Map<String, Value>) -> Vec<String> {
    let known: Vec<&str> = tool.parameters.names().collect();
    given
        .keys()
        .filter(|name| *name != PROJECT && !known.contains(&name.as_str()))
        .take(MAX_UNKNOWN_ARGUMENTS_NAMED)
        .map(|name| {
            format!(
                "`{}` was ignored; this tool takes: {}",
                prose::shorten(name, 60),
                known.join(", ")
            )
        })
        .collect()
}

fn success(mut reply: Reply, warnings: &[String]) -> CallToolResult {
    if let Some(data) = reply.data.as_object_mut()
        && !warnings.is_empty()
    {
        data.insert("warnings".to_owned(), json!(warnings));
    }
    let mut result = CallToolResult::success(content(reply.text, warnings));
    result.structured_content = Some(reply.data);
    result.meta = reply.meta.as_object().cloned().map(MetaObject);
    result
}

fn content(text: String, warnings: &[String]) -> Vec<ContentBlock> {
    let mut blocks = vec![ContentBlock::text(text)];
    if !warnings.is_empty() {
        blocks.push(ContentBlock::text(format!("warning: {}", warnings.join("\nwarning: "))));
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_answered_as_a_tool_error() {
        let mut server =
            Server::new(Target::Current, Toolset::Full, Environment::isolated("unused"), "lodemap");
        let mut tool = server.tools.swap_remove(1);
        tool.run = |_, _| panic!("out of {}", "range");
        let result =
            json!(server.call(&tool, &Map::new(), &Caller::default(), Cancellation::default()));
        assert_eq!(result["isError"], true);
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("Error: lodemap has a bug: out of range")
        );
    }
}
