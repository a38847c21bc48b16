//! Tells coding agents and people where to look in a repository and what a change touches.
//!
//! ```
//! use lodemap::{Change, LocateOptions, Project};
//!
//! let project = Project::discover(".")?.with_cache(None);
//! for hit in project.locate("mask comments and strings", &LocateOptions::default())?.hits {
//!     println!("{}: {}", hit.file, hit.reasons.join("; "));
//! }
//! let impact = project.impact(&Change::Paths(vec!["src/scan/mask.rs".into()]))?;
//! assert!(impact.dependents.iter().any(|dependent| dependent.depth == 1));
//! # Ok::<(), lodemap::Error>(())
//! ```
//!
//! It also keeps rules on the code that they concern, and says when that code has changed.
//!
//! ```
//! use lodemap::{Freshness, MemoryQuery, NewMemory, Project};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path();
//! std::fs::write(folder.join("cart.py"), "def total(): return 1\n")?;
//! let project = Project::open(folder)?.with_cache(None);
//! let mut rule = NewMemory::new("Prices are cents");
//! rule.files.push("cart.py:total".into());
//! # let project = project.with_vault(folder.join("vault"));
//! project.remember(&rule)?;
//!
//! std::fs::write(folder.join("cart.py"), "def total(): return 1.5\n")?;
//! assert_eq!(project.recall(&MemoryQuery::default())?.memories[0].freshness, Freshness::Changed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod base;
#[doc(hidden)]
pub mod cli;
mod context;
#[cfg(feature = "embeddings")]
mod embeddings;
#[cfg(feature = "evolve")]
mod evolve;
mod fulltext;
mod git;
mod index;
mod mcp;
mod memory;
mod project;
mod query;
mod scan;
#[cfg(feature = "sessions")]
mod sessions;
mod setup;
#[cfg(feature = "ui")]
mod ui;

pub use base::environment::Environment;
pub use base::error::{Error, ErrorKind, Result};
pub use base::event::Event;
pub use context::update::{UpdateOptions, Updated};
pub use git::{CommitOrigin, PastCommit};
pub use memory::{
    Anchor, Evidence, Freshness, Memory, MemoryKind, MemoryQuery, MemoryStatus, NewMemory, Place,
    Reinforcement, Remembered,
};
pub use project::Project;
pub use query::editing::{EditingSession, UserWords};
pub use query::impact::{
    AffectedUse, CalleeMemory, Change, ChangedDefinition, Companion, DefinitionChange, Dependent,
    Impact, ModuleNotes, RankedTest, RecordedDecision, TestCommand,
};
pub use query::locate::{Excerpt, Hit, LocateOptions, Located, SymbolRange};
pub use query::reasons::Reasoned;
pub use query::recall::Recalled;
pub use query::search::{Found, FoundKind, SearchOptions, Searched};
pub use query::symbols::refs::{Reference, Referenced, Refs, RefsOptions};
pub use query::symbols::show::{
    Callee, ShowOptions, Shown, ShownDefinition, Signature, SourceLine, UseCounts,
};
pub use query::symbols::site::{DefinitionKind, DefinitionSite};
pub use query::symbols::trace::{Chain, Step, TraceOptions, Traced};
pub use query::symbols::uses::{Certainty, UseKind};
pub use query::why::Why;
