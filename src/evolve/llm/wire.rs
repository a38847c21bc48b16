//! The formats of requests and replies in Anthropic's, Gemini's, Ollama's and OpenAI's APIs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::model::{Model, Prompt};
use crate::base::config::Protocol;
use crate::base::http::Request;
use crate::base::text::json::items;

/// The characters that are escaped when a model's name is part of a URL.
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Code and other alphabets take more tokens than English, so a context is sized by this low ratio.
const MIN_BYTES_PER_TOKEN: usize = 3;
/// Ollama loads the model again whenever the context's size changes, so that is a multiple of this.
const CONTEXT_STEP_TOKENS: usize = 8192;

/// What one event of a stream, or a whole reply, contains.
pub(super) struct Chunk {
    pub(super) text: String,
    /// How the reply ended, if this chunk says so.
    pub(super) finish: Option<Finish>,
    /// Whether the model has spent tokens on thinking.
    pub(super) has_thinking: bool,
    /// How many tokens of the prompt the server says that it read.
    pub(super) prompt_tokens: Option<u64>,
}

pub(super) enum Finish {
    Complete,
    /// The provider stopped the model, for example at the token limit.
    CutShort {
        reason: String,
    },
}

/// Builds the request for `prompt` in the format `wire`.
pub(super) fn request(model: &Model, wire: Protocol, prompt: &Prompt<'_>, stream: bool) -> Request {
    match wire {
        Protocol::Ollama => ollama_request(model, prompt, stream),
        Protocol::Anthropic => anthropic_request(model, prompt, stream),
        Protocol::Gemini => gemini_request(model, prompt, stream),
        Protocol::OpenAi | Protocol::Command => openai_request(model, prompt, stream),
    }
}

/// Reads one event of a stream, or a whole reply. Each format puts the text in one place when it
/// streams and in another when it does not, so both are read.
pub(super) fn parse_chunk(wire: Protocol, event: &Value) -> Chunk {
    match wire {
        Protocol::Anthropic => {
            let delta = &event["delta"];
            let reason = delta["stop_reason"].as_str().or(event["stop_reason"].as_str());
            Chunk {
                text: content_text(&delta["text"]) + &parts_text(&event["content"]),
                finish: parse_finish(reason, &["end_turn", "stop_sequence"]),
                has_thinking: delta["thinking"].is_string()
                    || items(&event["content"]).any(|part| part["type"] == "thinking"),
                prompt_tokens: None,
            }
        }
        Protocol::Gemini => {
            let candidate = &event["candidates"][0];
            let block_reason = event["promptFeedback"]["blockReason"].as_str();
            Chunk {
                text: parts_text(&candidate["content"]["parts"]),
                finish: parse_finish(
                    candidate["finishReason"].as_str().or(block_reason),
                    &["STOP"],
                ),
                has_thinking: event["usageMetadata"]["thoughtsTokenCount"].as_u64() > Some(0),
                prompt_tokens: None,
            }
        }
        Protocol::Ollama if event.get("choices").is_none() => Chunk {
            text: content_text(&event["message"]["content"]),
            finish: parse_finish(
                event["done_reason"].as_str().or((event["done"] == true).then_some("stop")),
                &["stop"],
            ),
            has_thinking: is_filled(&event["message"]["thinking"]),
            prompt_tokens: event["prompt_eval_count"].as_u64(),
        },
        Protocol::OpenAi | Protocol::Ollama | Protocol::Command => {
            let (choice, usage) = (&event["choices"][0], &event["usage"]);
            let messages = [&choice["delta"], &choice["message"]];
            let shows_thinking = |message: &&Value| {
                is_filled(&message["reasoning"]) || is_filled(&message["reasoning_content"])
            };
            Chunk {
                text: messages.map(|message| content_text(&message["content"])).concat(),
                finish: parse_finish(
                    choice["finish_reason"].as_str(),
                    &["stop", "eos", "end_turn"],
                ),
                has_thinking: messages.iter().any(shows_thinking)
                    || usage["completion_tokens_details"]["reasoning_tokens"].as_u64() > Some(0),
                prompt_tokens: usage["prompt_tokens"].as_u64(),
            }
        }
    }
}

fn is_filled(text: &Value) -> bool {
    text.as_str().is_some_and(|text| !text.is_empty())
}

fn ollama_request(model: &Model, prompt: &Prompt<'_>, stream: bool) -> Request {
    let tokens = prompt.bytes() / MIN_BYTES_PER_TOKEN + prompt.max_tokens as usize;
    let mut body = json!({
        "model": model.name,
        "messages": messages(prompt),
        "stream": stream,
        "options": {"num_ctx": tokens.next_multiple_of(CONTEXT_STEP_TOKENS), "num_predict": prompt.max_tokens},
        // If the model's own context is smaller still, this makes that an error.
        "truncate": false,
    });
    if let Some(schema) = prompt.schema {
        body["format"] = schema.clone();
    }
    Request {
        url: format!("{}/api/chat", base_url(model).trim_end_matches("/v1")),
        headers: api_key_header(model, "authorization", "Bearer "),
        body,
    }
}

fn messages(prompt: &Prompt<'_>) -> Value {
    json!([{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.material}])
}

fn anthropic_request(model: &Model, prompt: &Prompt<'_>, stream: bool) -> Request {
    let mut headers = api_key_header(model, "x-api-key", "");
    headers.push(("anthropic-version", "2023-06-01".to_owned()));
    Request {
        url: format!("{}/v1/messages", base_url(model).trim_end_matches("/v1")),
        headers,
        body: json!({
            "model": model.name,
            "max_tokens": prompt.max_tokens,
            "system": prompt.instructions,
            "messages": [{"role": "user", "content": prompt.material}],
            "stream": stream,
        }),
    }
}

fn gemini_request(model: &Model, prompt: &Prompt<'_>, stream: bool) -> Request {
    let base = base_url(model).trim_end_matches("/v1beta");
    let name = utf8_percent_encode(model.name.trim_start_matches("models/"), ESCAPED_IN_URL);
    let action = if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
    let mut body = json!({
        "systemInstruction": {"parts": [{"text": prompt.instructions}]},
        "contents": [{"role": "user", "parts": [{"text": prompt.material}]}],
        "generationConfig": {"maxOutputTokens": prompt.max_tokens},
    });
    if prompt.schema.is_some() {
        body["generationConfig"]["responseMimeType"] = json!("application/json");
    }
    Request {
        url: format!("{base}/v1beta/models/{name}:{action}"),
        headers: api_key_header(model, "x-goog-api-key", ""),
        body,
    }
}

fn openai_request(model: &Model, prompt: &Prompt<'_>, stream: bool) -> Request {
    let mut body = json!({
        "model": model.name,
        "messages": messages(prompt),
        "stream": stream,
    });
    // OpenAI's reasoning models refuse the old name and Groq has deprecated it, but most other
    // servers know only that.
    let limit_key = if matches!(&*model.provider, "openai" | "groq") {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    body[limit_key] = json!(prompt.max_tokens);
    if let Some(schema) = prompt.schema {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}});
    }
    Request {
        url: format!("{}/chat/completions", base_url(model)),
        headers: api_key_header(model, "authorization", "Bearer "),
        body,
    }
}

fn base_url(model: &Model) -> &str {
    model.address.trim_end_matches('/')
}

/// Returns a list with the header that carries the API key, or an empty list if there is no key.
fn api_key_header(model: &Model, name: &'static str, prefix: &str) -> Vec<(&'static str, String)> {
    match &model.api_key {
        Some(key) => vec![(name, format!("{prefix}{key}"))],
        None => Vec::new(),
    }
}

/// Reads content that is either a string or a list of parts.
fn content_text(content: &Value) -> String {
    content.as_str().map_or_else(|| parts_text(content), str::to_owned)
}

/// Joins the text of `parts`, without those that are the model's thinking.
fn parts_text(parts: &Value) -> String {
    let answer_parts = items(parts).filter(|part| part["thought"] != true);
    answer_parts.filter_map(|part| part["text"].as_str()).collect()
}

fn parse_finish(reason: Option<&str>, normal_reasons: &[&str]) -> Option<Finish> {
    match reason? {
        "" => None,
        reason if normal_reasons.contains(&reason) => Some(Finish::Complete),
        reason => Some(Finish::CutShort { reason: reason.to_owned() }),
    }
}
