//! A session that edited a file, as `why` reports it. The type exists in every build, with or
//! without the `sessions` feature.

use serde::Serialize;

/// A session in which an agent edited a file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EditingSession {
    /// The session's id, which `lodemap sessions show` takes.
    pub id: String,
    /// The agent that ran the session.
    pub agent: String,
    /// The session's title.
    pub title: String,
    /// When the session last edited the file.
    pub timestamp: Option<String>,
    /// What the user had asked for at that time.
    pub prompt: Option<String>,
    /// The index of that prompt among the session's turns.
    pub turn: Option<u32>,
    /// What the user had asked for at the session's first edit of the file, if that is another prompt.
    #[serde(rename = "firstPrompt", skip_serializing_if = "Option::is_none")]
    pub first_prompt: Option<UserWords>,
    /// How the user corrected the agent while it worked on the file, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<UserWords>,
}

/// Something that the user said in a session.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UserWords {
    /// The index among the session's turns.
    pub turn: u32,
    /// The start of what was said.
    pub text: String,
}
