//! Calling a provider over HTTP, and reading its reply, whole or streamed.

use std::io::{BufRead, BufReader, Read};
use std::time::Instant;

use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use super::model::{Failure, Listener, MAX_REPLY_BYTES, Model, Prompt};
use super::wire::{self, Finish};
use crate::base::config::Protocol;
use crate::base::http::{self, HttpError};
use crate::base::log::OkOrLog;

/// Thinking counts against a reply's limit. If it has used that up, the limit is multiplied by this.
const THINKING_FACTOR: u32 = 4;

/// Posts `prompt`, and returns the reply's text. With a `listener`, the reply is streamed.
pub(super) fn complete(
    model: &Model,
    prompt: &Prompt<'_>,
    listener: Option<Listener<'_>>,
) -> Result<String, Failure> {
    let mut reply = Reply::new(model, listener);
    reply.fetch(prompt)?;
    if reply.ran_out_while_thinking() {
        tracing::debug!("the model's thinking used up its reply; asking again with more room");
        reply = Reply::new(model, reply.listener);
        reply.fetch(&Prompt { max_tokens: prompt.max_tokens * THINKING_FACTOR, ..*prompt })?;
    }
    if let Some(tokens) =
        reply.prompt_tokens.filter(|&tokens| is_prompt_cut(prompt.bytes(), tokens))
    {
        let error = model.error(&format!("read only {tokens} tokens of a longer prompt"));
        return Err(Failure::Unusable(error.with_hint("give its server a larger context")));
    }
    reply.into_text()
}

/// Tells whether a server has silently cut a prompt of `bytes` to the `tokens` that it reports.
/// English has over four bytes to a token, and contexts are powers of two or a little less.
fn is_prompt_cut(bytes: usize, tokens: u64) -> bool {
    let bytes_per_token = bytes as f64 / tokens.max(1) as f64;
    let fills_a_context =
        tokens as f64 >= 0.97 * tokens.checked_next_power_of_two().unwrap_or(u64::MAX) as f64;
    tokens >= 1000 && bytes_per_token > if fills_a_context { 4.0 } else { 7.0 }
}

fn send(model: &Model, prompt: &Prompt<'_>, stream: bool) -> Result<Response<Body>, Failure> {
    let mut request = wire::request(model, model.wire, prompt, stream);
    let mut response = http::post(&request, model.timeout);
    // A proxy in front of Ollama may pass on only its imitation of OpenAI's API.
    if model.wire == Protocol::Ollama && matches!(response, Err(HttpError::Refused(404 | 405, _))) {
        request = wire::request(model, Protocol::OpenAi, prompt, stream);
        response = http::post(&request, model.timeout);
    }
    // Only some of the servers that imitate OpenAI accept a schema.
    if matches!(response, Err(HttpError::Refused(400 | 422, _)))
        && let Some(body) = request.body.as_object_mut()
        && body.remove("response_format").is_some()
    {
        tracing::debug!("the provider refused the request; sending it again without a schema");
        response = http::post(&request, model.timeout);
    }
    match response {
        Ok(response) => Ok(response),
        Err(HttpError::TimedOut) => Err(model.timed_out()),
        Err(HttpError::Unreachable(problem)) => Err(model.unreachable(&problem)),
        Err(HttpError::Refused(status, message)) => Err(classify_refusal(model, status, &message)),
    }
}

fn classify_refusal(model: &Model, status: u16, message: &str) -> Failure {
    let error = model.error(&format!("answered {status}: {message}"));
    match status {
        401 | 403 => Failure::Unreachable(
            error.with_hint("check the key; `lodemap config show` says where it comes from"),
        ),
        // These two say that the prompt is too long, so a shorter one may succeed.
        413 => Failure::Unusable(error),
        400 if message.contains("context") => Failure::Unusable(error),
        _ => Failure::Unreachable(error),
    }
}

/// The part of a reply that has arrived so far.
struct Reply<'m, 'l> {
    model: &'m Model,
    listener: Option<Listener<'l>>,
    text: String,
    finish: Option<Finish>,
    has_thinking: bool,
    prompt_tokens: Option<u64>,
}

impl<'m, 'l> Reply<'m, 'l> {
    fn new(model: &'m Model, listener: Option<Listener<'l>>) -> Self {
        Self {
            model,
            listener,
            text: String::new(),
            finish: None,
            has_thinking: false,
            prompt_tokens: None,
        }
    }

    /// Sends `prompt`, and reads server-sent events, Ollama's lines of JSON, or one JSON document.
    fn fetch(&mut self, prompt: &Prompt<'_>) -> Result<(), Failure> {
        let model = self.model;
        let started = Instant::now();
        let response = send(model, prompt, self.listener.is_some())?;
        let mut document = String::new();
        let mut is_stream = false;
        for line in BufReader::new(response.into_body().into_reader().take(MAX_REPLY_BYTES)).lines()
        {
            let line = match line {
                Ok(line) => line,
                Err(_) if started.elapsed() >= model.timeout => return Err(model.timed_out()),
                Err(cause) => return Err(model.unreachable(&format!("broke off: {cause}"))),
            };
            let is_json_line =
                model.wire == Protocol::Ollama && line.starts_with('{') && line.ends_with('}');
            let Some(data) = line.strip_prefix("data:").or(is_json_line.then_some(&line)) else {
                document += &line;
                continue;
            };
            if data.trim() == "[DONE]" {
                return Ok(());
            }
            is_stream = true;
            if let Some(event) = serde_json::from_str(data).ok_or_log("parse an event of the reply")
            {
                self.add(&event)?;
            }
        }

        if !is_stream {
            let whole = serde_json::from_str(&document)
                .map_err(|_| model.unusable("sent a reply that is not whole JSON"))?;
            self.add(&whole)?;
        } else if self.finish.is_none() {
            return Err(model.unusable("ended its reply without finishing it"));
        }
        Ok(())
    }

    /// Tells whether to ask again. Text that has been streamed cannot be taken back.
    fn ran_out_while_thinking(&self) -> bool {
        let is_at_limit = matches!(&self.finish, Some(Finish::CutShort { reason }) if reason.contains("length") || reason.eq_ignore_ascii_case("max_tokens"));
        let has_thought =
            self.has_thinking || self.text.is_empty() || self.text.starts_with("<think>");
        is_at_limit && has_thought && (self.listener.is_none() || self.text.is_empty())
    }

    /// Adds one event of a stream, or a whole document. Fails if it reports an error.
    fn add(&mut self, event: &Value) -> Result<(), Failure> {
        let chunk = wire::parse_chunk(self.model.wire, event);
        if let Some(listener) = &mut self.listener
            && !chunk.text.is_empty()
        {
            listener(&chunk.text);
        }
        self.text += &chunk.text;
        self.has_thinking |= chunk.has_thinking;
        self.prompt_tokens = chunk.prompt_tokens.or(self.prompt_tokens);
        if chunk.finish.is_some() {
            self.finish = chunk.finish;
        }
        match http::error_message(event) {
            Some(error) => Err(self.model.unreachable(&format!("failed: {error}"))),
            None => Ok(()),
        }
    }

    fn into_text(self) -> Result<String, Failure> {
        match self.finish {
            Some(Finish::CutShort { reason }) => {
                Err(self.model.unusable(&format!("cut its reply short ({reason})")))
            }
            Some(Finish::Complete) | None => Ok(self.text),
        }
    }
}
