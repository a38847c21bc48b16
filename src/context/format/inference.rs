//! What was inferred from the code, as JSON documents that are ready to be merged.

use std::sync::Arc;

use serde_json::json;

use super::doc::{Doc, Docs};
use super::map::CodeMap;
use super::types::Facts;
use super::values::sparse_json;
use crate::index::Index;

/// What the code says about the project, without headers or timestamps.
#[derive(Clone)]
pub(crate) struct Inference {
    /// The version of the inference rules. It changes whenever the same tree would give other facts.
    pub(crate) version: u64,
    pub(crate) docs: Docs,
    /// The files that it was made from.
    pub(crate) index: Arc<Index>,
    pub(crate) memories: MemoryList,
}

/// What becomes of the list of memories in each marked block.
#[derive(Clone)]
pub(crate) enum MemoryList {
    Keep,
    /// The listed memories take their anchors from this new list, but none is added or removed.
    Follow(String),
    Replace(String),
}

impl Inference {
    pub(crate) fn new(version: u64, facts: &Facts, map: &CodeMap, index: Arc<Index>) -> Self {
        let docs = Docs::from([
            (Doc::Project, sparse_json(&facts.project)),
            (Doc::Stack, sparse_json(&facts.stack)),
            (Doc::Architecture, sparse_json(&facts.architecture)),
            (Doc::Constraints, sparse_json(&facts.constraints)),
            (Doc::Map, json!(map)),
        ]);
        Self { version, docs, index, memories: MemoryList::Keep }
    }
}
