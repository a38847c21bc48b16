//! The model's settings, and the types that every way of calling it shares.

use std::time::Duration;

use serde_json::Value;

use crate::base::config::{self, PROVIDERS, Protocol, Settings};
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::http::safe_to_show;

pub(crate) const SETUP_HINT: &str =
    "`lodemap config set provider <name>` and `lodemap config set model <name>` set up a model";
/// This is far more than any prompt here asks for.
pub(super) const MAX_REPLY_BYTES: u64 = 16 << 20;
/// Groq's free plan refuses a call whose prompt and longest reply come to over 6,000 tokens.
const GROQ_MATERIAL_BYTES: usize = 9000;
const GROQ_REPLY_TOKENS: u32 = 2500;

/// A language model, and how to reach it.
pub(crate) struct Model {
    pub(super) provider: String,
    pub(super) wire: Protocol,
    pub(super) name: String,
    /// The base URL, or the command line of a local program.
    pub(super) address: String,
    pub(super) api_key: Option<String>,
    /// How long one whole call may take.
    pub(super) timeout: Duration,
}

#[derive(Clone, Copy)]
pub(crate) struct Prompt<'a> {
    /// The system prompt.
    pub(crate) instructions: &'a str,
    /// The text to work on, which is sent as the user's message.
    pub(crate) material: &'a str,
    /// The JSON Schema that the reply must fit, if it is to be JSON.
    pub(crate) schema: Option<&'a Value>,
    pub(crate) max_tokens: u32,
}

impl Prompt<'_> {
    pub(super) fn bytes(&self) -> usize {
        self.instructions.len() + self.material.len()
    }
}

/// A callback that receives each piece of a reply as it arrives.
pub(crate) type Listener<'a> = &'a mut dyn FnMut(&str);

/// A failed call, classified by whether another is worth making.
pub(crate) enum Failure {
    /// Other calls would fail too.
    Unreachable(Error),
    /// This reply is of no use, but another may be.
    Unusable(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Unreachable(error) | Failure::Unusable(error) => error,
        }
    }
}

impl Model {
    /// Reads the model from the settings. Returns `None` unless the user has chosen a provider.
    /// An API key in the environment is not such a choice.
    pub(crate) fn configured(environment: &Environment) -> Result<Option<Self>> {
        let settings = Settings::load(environment)?;
        for key in config::KEYS {
            if let Some(value) = settings.get(key) {
                config::check_value(key, &value)?;
            }
        }
        let Some(chosen) = settings.get("provider") else { return Ok(None) };
        let known = PROVIDERS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&chosen));
        let Some(&(provider, wire, default_address, key_variable)) = known else { return Ok(None) };

        let address_key = if wire == Protocol::Command { "command" } else { "base-url" };
        let address = match settings.get(address_key) {
            Some(address) => address,
            None if !default_address.is_empty() => default_address.to_owned(),
            None => return Err(missing_setting(provider, address_key)),
        };
        let name = match settings.get("model") {
            Some(name) => name,
            // These two run whichever model they were started with.
            None if matches!(provider, "command" | "llama.cpp") => String::new(),
            None => return Err(missing_setting(provider, "model")),
        };
        // A server at another address, such as a proxy, may need no key.
        let needs_api_key = !key_variable.is_empty() && address == default_address;
        let api_key = settings.get("api-key");
        if needs_api_key && api_key.is_none() {
            let hint =
                format!("set {key_variable}, or run `lodemap config set api-key -` and type it");
            return Err(missing_setting(provider, "api-key").with_hint(hint));
        }
        let timeout = settings.timeout();
        Ok(Some(Self { provider: provider.to_owned(), wire, name, address, api_key, timeout }))
    }

    /// Returns the provider and the model's name, as reports and errors show them.
    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.provider, self.name).trim_end().to_owned()
    }

    /// Returns how much of `wanted` bytes of material the provider takes in one call.
    pub(crate) fn material_limit(&self, wanted: usize) -> usize {
        if self.provider == "groq" { wanted.min(GROQ_MATERIAL_BYTES) } else { wanted }
    }

    /// Returns how many of the `wanted` tokens of a reply may be asked for.
    pub(super) fn reply_limit(&self, wanted: u32) -> u32 {
        if self.provider == "groq" { wanted.min(GROQ_REPLY_TOKENS) } else { wanted }
    }

    /// Makes an error of `problem`, which continues a sentence that starts with the model's label.
    /// The API key is masked, since a provider's message may quote it.
    pub(super) fn error(&self, problem: &str) -> Error {
        let problem = safe_to_show(problem, self.api_key.as_deref());
        Error::external(format!("{} {problem}", self.label()))
    }

    pub(super) fn unreachable(&self, problem: &str) -> Failure {
        Failure::Unreachable(self.error(problem))
    }

    pub(super) fn unusable(&self, problem: &str) -> Failure {
        Failure::Unusable(self.error(problem))
    }

    pub(super) fn timed_out(&self) -> Failure {
        let error = self.error(&format!("did not answer within {} s", self.timeout.as_secs()));
        let hint = "`lodemap config set timeout <seconds>` gives it longer";
        Failure::Unreachable(error.with_hint(hint))
    }
}

fn missing_setting(provider: &str, key: &str) -> Error {
    Error::precondition(format!("the provider {provider} needs its `{key}`"))
        .with_hint(format!("run `lodemap config set {key} <value>`"))
}
