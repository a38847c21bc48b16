//! The questions that can be asked about code: `locate`, `impact`, `why`, `map` and `search`.
//! `briefing` decides what an agent is told without asking.

pub(crate) mod briefing;
mod caveats;
pub(crate) mod editing;
pub(crate) mod extensions;
mod fitting;
pub(crate) mod impact;
pub(crate) mod locate;
pub(crate) mod map;
#[cfg(feature = "ui")]
pub(crate) mod reading;
pub(crate) mod reasons;
pub(crate) mod recall;
pub(crate) mod search;
pub(crate) mod search_answer;
mod sources;
pub(crate) mod symbols;
pub(crate) mod why;
