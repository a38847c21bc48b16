//! What git knows of a project: its history, its changes and what is staged.
//!
//! History is optional. libgit2 is tried first, then the `git` command, which opens more kinds of
//! repository. If both fail, answers are made without history.

mod command;
mod commit;
#[cfg(feature = "sessions")]
mod commit_text;
mod file_history;
mod gap;
mod identity;
mod libgit2;
pub(crate) mod listing;
mod message;
mod past_files;
mod process;
mod quoting;
mod repository;
mod staged;
mod tree_diff;
mod uncommitted;

pub(crate) use commit::{Commit, ForkPoint, HeadState, Rename};
#[cfg(feature = "sessions")]
pub(crate) use commit_text::CommitText;
pub(crate) use file_history::FileHistory;
pub use file_history::{CommitOrigin, PastCommit};
pub(crate) use gap::HistoryGap;
#[cfg(any(feature = "evolve", feature = "embeddings"))]
pub(crate) use identity::in_main_worktree;
#[cfg(feature = "evolve")]
pub(crate) use libgit2::init_empty;
pub(crate) use libgit2::skip_verifying_objects;
pub(crate) use process::run_as_user;
pub(crate) use quoting::unquote;
pub(crate) use repository::Git;
pub(crate) use staged::{CommitScope, Staged, StagedVersion};
