//! The `.context/` folder, which a team commits and corrects by hand. `spec.md` specifies it.
//!
//! An update has three steps: [`infer`] describes the code, [`plan`] merges that description with
//! the files on disk, and [`store`] writes the result. The merge compares the files with the
//! *base*, which is the previous inference: whatever differs from the base is a manual edit, and
//! is kept. *Drift* is what an update would change. [`Context`] is the entry point.
//!
//! Documents are handled as JSON values rather than as [`format::types`], so that keys which a
//! person has added are not lost.

mod annotations;
mod comparison;
pub(crate) mod format;
mod import;
pub(crate) mod infer;
pub(crate) mod knowledge;
pub(crate) mod mend;
pub(crate) mod merge;
pub(crate) mod operations;
mod plan;
pub(crate) mod record;
pub(crate) mod record_files;
pub(crate) mod registry;
pub(crate) mod related;
pub(crate) mod store;
pub(crate) mod update;
pub(crate) mod validate;
pub(crate) mod views;
pub(crate) mod watch;

pub(crate) use format::conflict_markers::has_conflict_markers;
pub(crate) use operations::Context;
