//! Coding agents' transcripts: reading them, archiving them, and finding things in them.
//!
//! `sources` finds the agents' files. `agents` has a reader for each format, which turns records
//! into turns. `ingest` stores those in an `archive`, which is the user's data and outlives the
//! agent's file. `search` is the cache and index over the archives. `snap` uses neither, and reads
//! the agents' files directly. Callers start from `operations`.

mod agent;
mod agents;
mod archive;
pub(crate) mod browse;
mod clean;
mod edits;
pub(crate) mod excerpt;
pub(crate) mod export;
mod files;
pub(crate) mod highlights;
pub(crate) mod history;
pub(crate) mod html;
#[cfg(feature = "ui")]
pub(crate) mod html_page;
mod ingest;
mod json;
mod model;
pub(crate) mod operations;
mod origins;
pub(crate) mod paging;
mod peek;
mod redaction;
mod scope;
mod search;
mod settings;
mod siblings;
pub(crate) mod snap;
mod sources;
mod summary;
mod tree;
mod work;
mod worktrees;

#[cfg(any(feature = "evolve", feature = "embeddings"))]
pub(crate) use model::TurnKind;
pub(crate) use model::{Agent, Turn};
pub(crate) use scope::ProjectScope;
#[cfg(feature = "embeddings")]
pub(crate) use search::Wanted;
#[cfg(any(feature = "evolve", feature = "embeddings"))]
pub(crate) use search::{Catalog, CatalogScope, SessionRow};
