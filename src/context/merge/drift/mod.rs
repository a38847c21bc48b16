//! Finding and reporting the differences between two versions of a document.
//!
//! A difference between a file and what an update would write is *drift*. A difference between a
//! file and the base is a *manual edit*.

mod change;
mod compare;
mod report;
mod significance;

pub(crate) use change::{CONFLICT_FIELD, Change, ChangeKind};
pub(crate) use compare::{changes, is_compared_by_member, manual_edits};
pub(crate) use report::DriftReport;
pub(crate) use significance::Significance;
