//! The tool of the `evolve` feature, and what it adds to `recall` and `remember`.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::evolve::EvolveOptions;
use crate::evolve::backlog::{BacklogOptions, DEFAULT_SHOWN};
use crate::evolve::verdicts::Verdict;
use crate::mcp::target::Request;
use crate::mcp::tool::{Effect, Reply, Tool};

/// Extract lasting rules from new sessions and store them as memories.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Evolve {
    #[serde(default)]
    dry_run: bool,
}

impl Tool for Evolve {
    const NAME: &str = "evolve";
    const EFFECT: Effect = Effect::Writes;
    const IS_OPEN_WORLD: bool = true;

    fn run(self, request: &Request<'_>) -> Result<Reply> {
        let options = EvolveOptions { dry_run: self.dry_run, ..EvolveOptions::DEFAULT };
        let evolved = request.project()?.evolve(&options)?;
        match evolved.failures.first() {
            Some(failure) => Err(Error::external(format!("{failure}\n{evolved}"))),
            None => Ok(Reply::new(evolved.to_string(), json!(evolved))),
        }
    }
}

pub(super) fn list_backlog(request: &Request<'_>, limit: Option<usize>) -> Result<Reply> {
    let backlog = request.project()?.backlog(&BacklogOptions::default())?;
    let limit = limit.unwrap_or(DEFAULT_SHOWN);
    let turns = &backlog.turns[..limit.min(backlog.turns.len())];
    Ok(Reply::new(backlog.to_text(limit), json!({"backlog": turns, "total": backlog.turns.len()})))
}

pub(super) fn take_verdicts(request: &Request<'_>, verdicts: &[Verdict]) -> Result<Reply> {
    let judged = request.project()?.judge(verdicts)?;
    Ok(Reply::new(judged.to_string(), json!(judged)))
}
