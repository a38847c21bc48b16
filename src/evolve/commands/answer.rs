//! An answer in prose, and the call to the model that makes one from evidence.

use serde::Serialize;

use super::citations::citation;
use crate::base::error::Result;
use crate::evolve::llm::{Listener, Model, Prompt};
use crate::index::Checkout;
use crate::sessions::excerpt;
use crate::{Found, FoundKind};

const MAX_EVIDENCE_BYTES: usize = 100_000;
const MAX_REPLY_TOKENS: u32 = 4000;

/// The model's answer, with the evidence that it was given.
#[derive(Default, Serialize)]
pub(crate) struct ProseAnswer {
    /// This is `None` if there is no model, or no evidence.
    pub(crate) answer: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) evidence: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Source>,
}

/// The search hit that `[source number]` in an answer stands for.
#[derive(Serialize)]
pub(crate) struct Source {
    pub(crate) number: usize,
    #[serde(flatten)]
    pub(super) hit: Found,
    /// Whether the answer cites this source.
    pub(crate) cited: bool,
}

impl Source {
    /// Renders the source's number, and the command that shows the source in full.
    pub(crate) fn label(&self) -> String {
        let hit = &self.hit;
        let session = hit.session.as_ref().unwrap_or(&hit.id);
        let command = match (hit.kind, hit.turns.first()) {
            (FoundKind::Session | FoundKind::Highlight, Some(turn)) => {
                format!("sessions show {session} --turns {turn}")
            }
            (FoundKind::Session | FoundKind::Highlight, None) => format!("sessions show {session}"),
            (FoundKind::Context, _) => format!("query --type {}", hit.id),
            _ => format!("memory get {}", hit.id),
        };
        format!("{} lodemap {command}", citation(self.number))
    }
}

/// Has the model follow `instructions` on `evidence`, and streams its reply to `listener`. The
/// `postscript` is sent after the evidence, and is never cut off. Without evidence no call is made.
pub(super) fn answer_from_evidence(
    checkout: &Checkout,
    instructions: &str,
    evidence: String,
    postscript: &str,
    listener: Listener<'_>,
) -> Result<ProseAnswer> {
    let model = Model::configured(&checkout.environment)?;
    let mut answer = None;
    if let Some(model) = &model
        && !evidence.is_empty()
    {
        let material =
            excerpt::shorten_markdown(&evidence, model.material_limit(MAX_EVIDENCE_BYTES))
                + postscript;
        let prompt = Prompt {
            instructions,
            material: &material,
            schema: None,
            max_tokens: MAX_REPLY_TOKENS,
        };
        answer = Some(model.complete(&prompt, Some(listener))?.trim().to_owned());
    }
    Ok(ProseAnswer {
        answer,
        model: model.as_ref().map(Model::label),
        evidence,
        sources: Vec::new(),
    })
}
