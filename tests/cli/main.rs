//! Tests that drive the real binary in temporary git repositories, each with a private home.
#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
mod action;
mod adoption;
mod agent_hooks;
mod bad_input;
mod binding;
mod cache;
mod caveats;
mod checkouts;
mod conflicts;
#[cfg(unix)]
mod doctor;
mod drift;
#[cfg(feature = "embeddings")]
mod embeddings;
#[cfg(any(all(unix, feature = "evolve"), feature = "embeddings"))]
mod endpoint;
#[cfg(all(unix, feature = "evolve"))]
mod evolve;
#[cfg(feature = "evolve")]
mod evolve_reports;
#[cfg(all(unix, feature = "evolve", feature = "ui"))]
mod faults;
mod file_selection;
#[cfg(all(unix, feature = "evolve"))]
mod formats;
mod handwritten;
mod help;
mod hook;
mod impact;
mod impact_command;
mod impact_symbols;
mod inference;
mod languages;
#[cfg(target_os = "linux")]
mod limits;
mod locate;
#[cfg(all(unix, feature = "evolve", feature = "ui"))]
mod manual;
mod map;
mod mcp;
mod mcp_lean;
mod mcp_protocol;
mod memory;
mod memory_files;
mod merge;
mod plugins;
mod reading;
mod recording;
mod refs;
#[cfg(all(unix, feature = "evolve", feature = "ui"))]
mod released;
mod saving;
mod scanner_cases;
#[cfg(feature = "sessions")]
mod sessions;
mod setup;
mod show;
mod support;
mod team;
mod trace;
#[cfg(feature = "ui")]
mod ui;
#[cfg(unix)]
mod untrusted;
mod vault;
mod workspace;
