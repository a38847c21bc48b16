//! What is remembered about a project: rules and facts in Markdown files, attached to code.
//!
//! A memory's *claim* is what it says, its *anchors* name the code that it concerns, and its
//! *evidence* logs the words that it came from. The team's memories are committed in
//! `.context/memory/`, and the user's own are kept in a folder called the *vault*. `spec.md`
//! specifies the files. To read the code, start at `record.rs` and `operations.rs`.

pub(crate) mod anchors;
pub(crate) mod attached;
pub(crate) mod conflicts;
mod decisions;
mod dir;
pub(crate) mod display;
mod entry;
mod fields;
mod file;
pub(crate) mod find;
mod front_matter;
pub(crate) mod graph;
mod imprint;
#[cfg_attr(
    not(feature = "evolve"),
    allow(dead_code, reason = "only `evolve` sees the place of a turn")
)]
pub(crate) mod lasting;
pub(crate) mod lifecycle;
pub(crate) mod loading;
mod locations;
mod merge;
mod operations;
pub(crate) mod prompts;
mod record;
mod requests;
mod source_file;
#[cfg_attr(not(feature = "evolve"), allow(dead_code, reason = "only `evolve` compares stances"))]
pub(crate) mod stance;
mod store;
pub(crate) mod sweep;
mod sync;
mod target;
pub(crate) mod tombstones;
mod trace;
pub(crate) mod transfer;
mod vault;

pub(crate) use anchors::AnchorResolver;
#[cfg(feature = "ui")]
pub(crate) use anchors::find_definitions;
pub(crate) use attached::AttachedMemories;
pub(crate) use entry::Entry;
#[cfg(feature = "sessions")]
pub(crate) use fields::normalize_tags;
pub use find::MemoryQuery;
pub(crate) use operations::Memories;
pub use operations::Remembered;
pub use record::{Anchor, Evidence, Freshness, Memory, MemoryKind, MemoryStatus, Place};
pub use requests::{NewMemory, Reinforcement};
pub(crate) use store::MemoryStore;
pub(crate) use sync::VaultStatus;
pub(crate) use target::Target;
pub(crate) use vault::Vault;
