//! Extracting memories from agent sessions and commits, and answering questions about them in
//! prose.
//!
//! `run.rs` has the steps of `lodemap evolve`. It collects *candidates*, which are claims with the
//! quotes that support them, and then reconciles each with the memories that are stored already.
//! `backlog.rs` lists the turns for the user's own agent to judge, and `verdicts.rs` takes its answers.

pub(crate) mod backlog;
mod candidate;
pub(crate) mod commands;
mod comparison;
mod cues;
mod extract;
pub(crate) mod llm;
mod model_reader;
mod options;
mod patterns;
mod project_sessions;
mod reconcile;
mod report;
pub(crate) mod review;
mod run;
mod sources;
mod state;
mod user_turns;
pub(crate) mod verdicts;

pub(crate) use options::{DEFAULT_MAX_BYTES, EvolveOptions};
pub(crate) use report::EvolveReport;
pub(crate) use run::evolve;
