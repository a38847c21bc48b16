//! Reading and writing `.context/` and the marked blocks, safely and in transactions.

pub(crate) mod adopt;
pub(crate) mod backups;
pub(crate) mod base;
mod block_conflict;
pub(crate) mod blocks;
mod conflict;
mod folder;
pub(crate) mod history;
mod locking;
pub(crate) mod names;
pub(crate) mod staging;
pub(crate) mod stored;
pub(crate) mod transaction;

pub(crate) use folder::ContextFolder;
