//! Requests to the endpoints that the user has set up, with a time-out and a few retries.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};

use super::log::OkOrLog;
use super::text::json::items;
use super::text::pattern;
use super::text::prose::shorten;
use super::text::redact::redact;

const MAX_ATTEMPTS: u32 = 3;
/// If a server asks for a longer wait, lodemap gives up, and its next run tries again.
const MAX_WAIT_SECONDS: f64 = 60.0;
const RECONNECT_WAIT_SECONDS: f64 = 0.2;
/// Unless the server names a wait, each attempt waits this much longer than the one before.
const BACKOFF_STEP_SECONDS: f64 = 0.5;
const MAX_ERROR_BODY_BYTES: u64 = 64 << 10;
const MAX_SHOWN_CHARS: usize = 400;

pub(crate) struct Request {
    pub(crate) url: String,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Value,
}

/// Why a request failed.
pub(crate) enum HttpError {
    /// The server answered with this status and this message.
    Refused(u16, String),
    TimedOut,
    /// No answer came. The text completes a sentence that starts with the server's name.
    Unreachable(String),
}

struct FailedAttempt {
    error: HttpError,
    /// How long to wait before the next attempt, or `None` if another would not help.
    retry_after_seconds: Option<f64>,
}

/// Configures a client that trusts the system's root certificates. It goes through the proxy that
/// the environment names, unless `url` is on this machine.
pub(crate) fn client_config(url: &str) -> ConfigBuilder<AgentScope> {
    // This matches `http://localhost:8080/v1`, `http://127.0.0.1` and `https://[::1]/`.
    let is_local = pattern!(r"^https?://(localhost|127\.[\d.]+|\[::1\])([:/]|$)").is_match(url);
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    if is_local { config.proxy(None) } else { config }
}

/// Posts JSON, and retries if the failure may pass. `timeout` applies to each attempt, and includes
/// reading the reply.
pub(crate) fn post(request: &Request, timeout: Duration) -> Result<Response<Body>, HttpError> {
    let agent: Agent = client_config(&request.url)
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        // A redirect would carry the key and the text to an address that the user did not name.
        .max_redirects(0)
        .build()
        .into();
    let mut attempt = 1;
    loop {
        let failure = match post_once(&agent, request, attempt) {
            Ok(response) => return Ok(response),
            Err(failure) => failure,
        };
        match failure.retry_after_seconds {
            Some(seconds) if attempt < MAX_ATTEMPTS && seconds <= MAX_WAIT_SECONDS => {
                tracing::debug!(attempt, "a request failed, and is retried in {seconds} s");
                std::thread::sleep(Duration::from_secs_f64(seconds.max(0.0)));
            }
            _ => return Err(failure.error),
        }
        attempt += 1;
    }
}

fn post_once(
    agent: &Agent,
    request: &Request,
    attempt: u32,
) -> Result<Response<Body>, FailedAttempt> {
    let mut post = agent.post(&request.url);
    for (name, value) in &request.headers {
        post = post.header(*name, value);
    }
    match post.content_type("application/json").send(request.body.to_string()) {
        Ok(response) if response.status().is_success() => Ok(response),
        Ok(response) => Err(read_refusal(response, attempt)),
        Err(ureq::Error::Timeout(_)) => {
            Err(FailedAttempt { error: HttpError::TimedOut, retry_after_seconds: None })
        }
        Err(cause) => Err(FailedAttempt {
            error: HttpError::Unreachable(format!("cannot be reached at {}: {cause}", request.url)),
            retry_after_seconds: Some(RECONNECT_WAIT_SECONDS),
        }),
    }
}

fn read_refusal(mut response: Response<Body>, attempt: u32) -> FailedAttempt {
    let status = response.status().as_u16();
    tracing::debug!(status, "the server refused a request");
    let reader = response.body_mut().with_config().limit(MAX_ERROR_BODY_BYTES).lossy_utf8(true);
    let text = reader.read_to_string().ok_or_log("read an error reply").unwrap_or_default();
    let body: Value = serde_json::from_str(&text).unwrap_or(Value::Null);
    let wait = wait_in_header(&response)
        .or_else(|| wait_in_body(&body))
        .unwrap_or(BACKOFF_STEP_SECONDS * f64::from(attempt));
    FailedAttempt {
        error: HttpError::Refused(status, error_message(&body).unwrap_or(text)),
        retry_after_seconds: may_pass(status).then_some(wait),
    }
}

/// Tells whether `status` is a time-out, a conflict, too many requests or a fault of the server.
pub(crate) fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 409 | 429 | 500..)
}

/// Reads the `Retry-After` header, which is a number of seconds or a date.
fn wait_in_header(response: &Response<Body>) -> Option<f64> {
    let value = response.headers().get("retry-after")?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(seconds);
    }
    let date = DateTimeParser::new().parse_timestamp(value).ok()?;
    Some((date.as_second() - Timestamp::now().as_second()) as f64)
}

/// Reads the wait that Gemini puts in the body, as `"retryDelay": "37s"`.
fn wait_in_body(body: &Value) -> Option<f64> {
    items(&body["error"]["details"])
        .find_map(|detail| detail["retryDelay"].as_str()?.trim_end_matches('s').parse().ok())
}

/// Returns the error message in a reply, or in one event of a stream.
pub(crate) fn error_message(body: &Value) -> Option<String> {
    let error =
        [&body["error"], &body["x_groq"]["error"]].into_iter().find(|error| !error.is_null())?;
    let message = error["message"].as_str().or(error.as_str());
    Some(message.map_or_else(|| error.to_string(), str::to_owned))
}

/// Makes a server's message fit to show: one short line, without the API key that it may quote.
pub(crate) fn safe_to_show(message: &str, api_key: Option<&str>) -> String {
    let masked = match api_key {
        Some(key) => message.replace(key, "****"),
        None => message.to_owned(),
    };
    shorten(&redact(&masked), MAX_SHOWN_CHARS)
}
