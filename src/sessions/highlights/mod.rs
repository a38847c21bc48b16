//! Highlights: passages of sessions that the user has marked.
//!
//! Each is a file of its own, apart from the archive and the index. Callers start from
//! `operations`.

pub(crate) mod export;
mod highlight;
pub(crate) mod operations;
mod passage;
mod store;

pub(crate) use highlight::{Highlight, KINDS, render_list, tag_counts};
#[cfg(feature = "ui")]
pub(crate) use passage::Passage;
pub(crate) use passage::PassageSelector;
pub(crate) use store::HighlightFilter;
#[cfg(feature = "evolve")]
pub(crate) use store::HighlightStore;
