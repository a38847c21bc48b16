//! The other commands that use a model: `ask`, `gossip`, `standup` and tagging highlights.
//!
//! The first three gather evidence and have the model retell it. Without a model, the evidence
//! itself is the answer.

mod answer;
mod ask;
mod citations;
mod facts;
mod gossip;
mod standup;
mod tag;

pub(crate) use answer::ProseAnswer;
pub(crate) use ask::ask;
pub(crate) use gossip::gossip;
pub(crate) use standup::standup;
pub(crate) use tag::tag_highlights;
