//! The file format of `.context/`: its documents, their types, and how they are parsed and written.

pub(crate) mod conflict_markers;
pub(super) mod decisions;
mod doc;
pub(crate) mod file;
mod inference;
pub(crate) mod map;
#[cfg(test)]
mod schema_tests;
mod secrets;
pub(crate) mod types;
mod values;

pub(crate) use doc::{Doc, Docs, FORMAT_VERSION, HEADER_KEYS, header};
pub(crate) use inference::{Inference, MemoryList};
pub(crate) use secrets::redact_document;
pub(crate) use values::{
    clone_entries, is_dependency_table, is_empty, items_mut, mentioned_paths, now, parse_timestamp,
    sparse_json,
};
