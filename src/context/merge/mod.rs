//! Merging a new inference into documents that people have edited. Nothing here writes a file.
//!
//! Three names recur: `base` is the previous inference, `disk` is the document as it is stored,
//! and `fresh` is the new inference. Paths inside documents are plain strings, because a person may
//! have typed anything there.

pub(crate) mod conflict;
pub(crate) mod drift;
pub(crate) mod follow_moves;
pub(crate) mod lean;
pub(crate) mod map_fields;
pub(crate) mod map_merge;
mod map_table;
pub(crate) mod members;
pub(crate) mod minimal;
pub(crate) mod moved_edits;
mod renames;
mod similarity;
pub(crate) mod sparse;
pub(crate) mod three_way;
