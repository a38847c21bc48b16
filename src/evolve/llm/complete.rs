//! Sending a prompt to the model. Every prompt passes through here, and is redacted on its way out.

use serde_json::{Deserializer, Value};

use super::model::{Failure, Listener, Model, Prompt};
use super::{command, http};
use crate::base::cancellation;
use crate::base::config::Protocol;
use crate::base::text::redact::redact;

impl Model {
    /// Returns the model's reply, and streams it to `listener` if there is one. A reply that was
    /// cut short is a failure, even if part of it has been streamed.
    pub(crate) fn complete(
        &self,
        prompt: &Prompt<'_>,
        listener: Option<Listener<'_>>,
    ) -> Result<String, Failure> {
        let _stage = tracing::debug_span!("call_model").entered();
        cancellation::check();
        let mut instructions = prompt.instructions.to_owned();
        if let Some(schema) = prompt.schema {
            instructions += &format!("\n\nReply with JSON alone, fitting this schema:\n{schema}");
        }
        let material = redact(prompt.material);
        let prompt = Prompt {
            instructions: &instructions,
            material: &material,
            max_tokens: self.reply_limit(prompt.max_tokens),
            ..*prompt
        };
        let reply = if self.wire == Protocol::Command {
            command::complete(self, &prompt, listener)?
        } else {
            http::complete(self, &prompt, listener)?
        };
        cancellation::check();
        if reply.trim().is_empty() {
            return Err(self.unusable("gave an empty reply"));
        }
        Ok(reply)
    }

    /// Returns the JSON in the model's reply, which must fit the prompt's schema.
    pub(crate) fn complete_json(&self, prompt: &Prompt<'_>) -> Result<Value, Failure> {
        let reply = self.complete(prompt, None)?;
        let value = first_json_object(&reply)
            .ok_or_else(|| self.unusable("did not reply with whole JSON"))?;
        if let Some(schema) = prompt.schema
            && let Err(cause) = jsonschema::validate(schema, &value)
        {
            return Err(self.unusable(&format!("replied in another shape: {}", cause.masked())));
        }
        Ok(value)
    }
}

/// Finds the JSON in `reply`. Models wrap it in a fence or a sentence, and some think aloud first.
fn first_json_object(reply: &str) -> Option<Value> {
    let answer = reply.rsplit_once("</think>").map_or(reply, |(_, answer)| answer);
    let json = &answer[answer.find('{')?..];
    Deserializer::from_str(json).into_iter().next()?.ok()
}
