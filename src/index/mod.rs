//! The index of a project's code: a cache of everything that is scanned, which is checked against
//! the working tree each time it is opened.
//!
//! The index tells *files* from *documents*. A file is a path, and a document is what is known
//! about some contents. Equal files share a document, and renaming a file indexes nothing again.
//!
//! `snapshot` lists the files and notices changes, `ingest` and `builder` turn new contents into a
//! `segment` of documents, and `history` adds recent commits. Queries read it all through
//! [`Index`].

mod builder;
mod checkout;
pub(crate) mod chunking;
mod code_index;
mod file;
mod history;
mod importers;
mod ingest;
pub(crate) mod modules;
mod renames;
mod resident;
mod segment;
mod segments;
mod snapshot;

pub(crate) use checkout::Checkout;
pub(crate) use code_index::{Index, IndexScope};
pub(crate) use history::recency_weight;
pub(crate) use importers::ImporterCounts;
pub(crate) use renames::name_after;
pub(crate) use resident::ResidentIndex;

pub(crate) use crate::fulltext::postings::Posting;
