//! The context as people and agents read it.
//!
//! A view is made in three steps: `select` chooses the parts that were asked for, `trim` fits them
//! into a budget of tokens, and `compact` or `markdown` renders them. `render` has each whole view, apart from the agents' `block`.

mod block;
mod compact;
mod inline;
mod markdown;
mod memories;
mod render;
mod select;
mod trim;

pub(crate) use block::for_agents;
pub(crate) use markdown::escape_comments;
pub(crate) use memories::{MEMORY_HEADING, MemoryLines, memory_section};
pub(crate) use render::{
    DEFAULT_COMPACT_TOKENS, compact_summary, export_json, export_markdown, query_json,
    query_markdown,
};
pub(crate) use select::{Filter, file_weight};
