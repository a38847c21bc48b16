//! The protocol's side of the server. Each call runs on a thread of its own, so that a long one
//! holds up neither pings nor other calls, and stops if the client cancels it.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, Implementation, InitializeResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, MetaObject,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, ResourceTemplate, ServerCapabilities, ServerConfig,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Map, Value};
use tokio::sync::{Mutex, MutexGuard};

use super::server::Server;
use super::tool::{Effect, ListedTool};
use crate::base::cancellation::Cancellation;
use crate::base::error::ErrorKind;
use crate::base::text::prose;
use crate::setup::Caller;
#[cfg(feature = "evolve")]
use crate::setup::skill::{LEARN_DESCRIPTION, LEARN_INSTRUCTIONS};

/// How long a call waits for the writes that were requested before it.
const MAX_WAIT_FOR_WRITES: Duration = Duration::from_secs(1);
/// With this in its `_meta`, Claude Code gives the model a tool without being asked for it.
const ALWAYS_LOAD: &str = "anthropic/alwaysLoad";
#[cfg(feature = "evolve")]
const LEARN_PROMPT: &str = "learn";

type ProtocolResult<T> = Result<T, ErrorData>;

pub(super) struct Handler {
    server: Arc<Server>,
    /// A call that writes holds this, and it is handed on in the order of the requests.
    write_turn: Mutex<()>,
    /// In seconds since 1970.
    started_at: i64,
}

impl Handler {
    pub(super) fn new(server: Server) -> Self {
        let started_at = jiff::Timestamp::now().as_second();
        Self { server: Arc::new(server), write_turn: Mutex::new(()), started_at }
    }

    fn caller(&self, context: &RequestContext<RoleServer>) -> Caller {
        Caller {
            agent: context.client_info().and_then(|client| Caller::agent_named(&client.name)),
            // Codex names its session in each call.
            session_id: context.meta.get("threadId").and_then(Value::as_str).map(str::to_owned),
            connected_at: self.started_at,
        }
    }

    /// Waits for earlier writes, so that a client that sends several requests at once reads what it
    /// wrote. This is only about order: files have their own locks, so a slow write is not waited for.
    async fn wait_for_writes(&self) -> Option<MutexGuard<'_, ()>> {
        tokio::time::timeout(MAX_WAIT_FOR_WRITES, self.write_turn.lock()).await.ok()
    }

    async fn run_in_background<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        work: impl FnOnce(&Server, Cancellation) -> T + Send + 'static,
    ) -> ProtocolResult<T> {
        let cancelled = || ErrorData::internal_error("the request was cancelled", None);
        if context.ct.is_cancelled() {
            return Err(cancelled());
        }
        let server = Arc::clone(&self.server);
        let cancellation = Cancellation::default();
        let for_thread = cancellation.clone();
        let task = tokio::task::spawn_blocking(move || {
            for_thread.watch_on_this_thread();
            work(&server, for_thread)
        });
        match context.ct.run_until_cancelled(task).await {
            Some(result) => {
                result.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
            }
            None => {
                cancellation.cancel();
                Err(cancelled())
            }
        }
    }
}

fn annotations(tool: &ListedTool) -> ToolAnnotations {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .open_world(tool.is_open_world);
    match tool.effect {
        // The protocol takes a tool that writes for destructive unless it says otherwise.
        Effect::Reads | Effect::Deletes => annotations,
        Effect::Writes => annotations.destructive(false),
        Effect::WritesIdempotently => annotations.destructive(false).idempotent(true),
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_resources();
        #[cfg(feature = "evolve")]
        let capabilities = capabilities.enable_prompts();
        InitializeResult::new(capabilities.build())
            .with_server_info(Implementation::new(self.server.name(), env!("CARGO_PKG_VERSION")))
            .with_instructions(self.server.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> ProtocolResult<ListToolsResult> {
        let tools = self.server.tools.iter().map(|tool| {
            let parameters = &tool.parameters;
            let listed = model::Tool::new(
                self.server.full_name(tool),
                parameters.description(),
                parameters.published_schema(),
            )
            .with_annotations(annotations(tool));
            if !tool.is_always_loaded {
                return listed;
            }
            listed.with_meta(MetaObject(Map::from_iter([(ALWAYS_LOAD.to_owned(), true.into())])))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> ProtocolResult<CallToolResponse> {
        let tools = &self.server.tools;
        let Some(position) =
            tools.iter().position(|tool| request.name == self.server.full_name(tool))
        else {
            let message = format!("there is no tool {}", prose::shorten(&request.name, 100));
            return Err(ErrorData::invalid_params(message, None));
        };
        let tool = &tools[position];
        let turn = self.wait_for_writes().await;
        // A call to an outside service may take minutes, so nothing waits for it.
        let is_quick_write = tool.effect != Effect::Reads && !tool.is_open_world;
        let _turn = turn.filter(|_| is_quick_write);
        let arguments = request.arguments.unwrap_or_default();
        let caller = self.caller(&context);
        let call = move |server: &Server, cancellation| {
            server.call(&server.tools[position], &arguments, &caller, cancellation)
        };
        Ok(self.run_in_background(&context, call).await?.into())
    }

    #[cfg(feature = "evolve")]
    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> ProtocolResult<model::ListPromptsResult> {
        let prompt = model::Prompt::new(LEARN_PROMPT, Some(LEARN_DESCRIPTION), None);
        Ok(model::ListPromptsResult::with_all_items(vec![prompt]))
    }

    #[cfg(feature = "evolve")]
    async fn get_prompt(
        &self,
        request: model::GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> ProtocolResult<model::GetPromptResponse> {
        if request.name != LEARN_PROMPT {
            let message = format!("there is no prompt {}", prose::shorten(&request.name, 100));
            return Err(ErrorData::invalid_params(message, None));
        }
        let message = model::PromptMessage::new_text(model::Role::User, LEARN_INSTRUCTIONS);
        Ok(model::GetPromptResult::new(vec![message]).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> ProtocolResult<ListResourcesResult> {
        let resources =
            self.server.resources().into_iter().filter(|listing| !listing.is_template()).map(
                |listing| {
                    Resource::new(self.server.uri(listing), listing.name)
                        .with_mime_type(listing.mime_type)
                        .with_description(listing.description)
                },
            );
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> ProtocolResult<ListResourceTemplatesResult> {
        let templates =
            self.server.resources().into_iter().filter(|listing| listing.is_template()).map(
                |listing| {
                    ResourceTemplate::new(self.server.uri(listing), listing.name)
                        .with_mime_type(listing.mime_type)
                        .with_description(listing.description)
                },
            );
        Ok(ListResourceTemplatesResult::with_all_items(templates.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> ProtocolResult<ReadResourceResponse> {
        self.wait_for_writes().await;
        let uri = request.uri.clone();
        let read = move |server: &Server, cancellation| server.read(&uri, cancellation);
        match self.run_in_background(&context, read).await? {
            Ok(Some(contents)) => {
                let contents = ResourceContents::text(contents.text, request.uri)
                    .with_mime_type(contents.mime_type);
                Ok(ReadResourceResult::new(vec![contents]).into())
            }
            Ok(None) => {
                let message = format!("there is no resource {}", prose::shorten(&request.uri, 200));
                Err(ErrorData::resource_not_found(message, None))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(ErrorData::resource_not_found(error.to_string(), None))
            }
            Err(error) => Err(ErrorData::invalid_params(error.to_string(), None)),
        }
    }
}
