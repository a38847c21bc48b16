//! The library's entry points: one project, or a workspace of several.

mod facade;
#[cfg(feature = "sessions")]
mod features;
#[cfg(feature = "ui")]
mod page;
pub(crate) mod status;
mod upkeep;
pub(crate) mod workspace;

pub use facade::Project;
