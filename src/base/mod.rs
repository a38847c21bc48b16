//! What every other module builds on: errors, files, the cache, settings, text and time.

pub(crate) mod cache;
pub(crate) mod cancellation;
pub(crate) mod config;
pub(crate) mod deadline;
pub(crate) mod environment;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod fs;
#[cfg(test)]
pub(crate) mod fuzz;
#[cfg(feature = "http")]
pub(crate) mod http;
pub(crate) mod jagged;
pub(crate) mod log;
pub(crate) mod parallel;
#[cfg(feature = "evolve")]
pub(crate) mod program;
pub(crate) mod text;
pub(crate) mod time;
