//! A snap: where the latest sessions of some projects stand, within a budget of bytes.
//!
//! It is read straight from the agents' files, and nothing is stored. `recent` finds each project's
//! transcripts, `tail` reads their last turns, and `handover` the state of their work.

mod handover;
mod recent;
mod tail;

use handover::Handover;
use rayon::prelude::*;
use recent::DatedSource;
use serde::Serialize;
use tail::{Tail, TailQuery};

use super::agent::current_session_id;
use super::agents::format_of;
use super::model::{Agent, SessionInfo, Turn, TurnKind};
use super::scope::ProjectScope;
use super::{excerpt, sources};
use crate::base::environment::Environment;
use crate::base::error::Result;
use crate::base::text::{prose, redact};
use crate::base::time;
use crate::query::extensions::SessionEnd;
use crate::setup::Caller;

const MAX_TURN_BYTES: usize = 1500;
/// With less room than these, a turn or a session would say nothing.
const MIN_TURN_BYTES: usize = 70;
const MIN_SESSION_BYTES: usize = 400;
/// The latest session is the one to take over, so it gets this many shares of the room.
const LATEST_SESSION_SHARES: usize = 2;
const MAX_SESSIONS_PER_NEIGHBOUR: usize = 2;
const MAX_PROJECT_NAME_LENGTH: usize = 60;
/// The limit on an id that is not a UUID.
const MAX_ID_BYTES: usize = 80;
/// Room is kept for a closing note that counts this many sessions.
const MAX_COUNT_IN_NOTE: usize = 999_999;

/// How much a snap may hold.
#[derive(Clone, Copy)]
pub(crate) struct SnapOptions {
    /// The limit on the whole text.
    pub(crate) max_bytes: usize,
    /// The limit on the sessions of one project.
    pub(crate) max_sessions: usize,
    /// The limit on the turns of one session.
    pub(crate) max_turns: usize,
    /// Whether to include the session whose agent is running this process.
    pub(crate) include_current: bool,
}

impl SnapOptions {
    pub(crate) const DEFAULT: Self =
        Self { max_bytes: 4000, max_sessions: 10, max_turns: 4, include_current: false };
}

/// The text of a snap, and an account of what went into it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snap {
    pub(crate) cwd: String,
    pub(crate) text: String,
    bytes: usize,
    pub(crate) sessions_included: usize,
    turns_included: usize,
    /// Whether anything was shortened or left out to fit.
    truncated: bool,
    sessions: Vec<IncludedSession>,
    /// The roots of the other projects that were looked at.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    neighborhood: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IncludedSession {
    id: String,
    agent: Agent,
    project: String,
    last_message_time: Option<String>,
    /// How many turns are shown. Their indexes are not known without reading the whole file.
    message_count: usize,
    #[serde(flatten)]
    handover: Handover,
}

/// Makes a snap of `projects`. The first is the user's own, and the rest are its neighbours.
/// `caller` is the client that asks, if the request came over MCP.
pub(super) fn snap(
    environment: &Environment,
    projects: &[ProjectScope],
    options: SnapOptions,
    caller: Option<&Caller>,
) -> Result<Snap> {
    let _stage = tracing::debug_span!("snap").entered();
    let mut found = find_transcripts(environment, projects)?;
    let mut current_id =
        if options.include_current { None } else { current_session_id(environment) };
    if let Some(caller) = caller {
        let own_sources = found.first_mut();
        if caller.session_id.is_some() {
            current_id.clone_from(&caller.session_id);
        } else if own_sources.is_some_and(|sources| remove_running_session(sources, caller)) {
            // A server keeps the id that it was started with, even after the user clears the chat.
            current_id = None;
        }
    }
    let mut builder = Builder {
        snap: Snap {
            cwd: projects.first().map(root_text).unwrap_or_default(),
            neighborhood: projects.iter().skip(1).map(root_text).collect(),
            ..Snap::default()
        },
        turns_per_session: options.max_turns,
        current_id,
        has_headings: projects.len() > 1,
        omitted: 0,
    };

    let budget = options.max_bytes.saturating_sub(omission_note(MAX_COUNT_IN_NOTE).len());
    for (index, (project, sources)) in projects.iter().zip(&found).enumerate() {
        if sources.is_empty() {
            continue;
        }
        // What is left is shared with the projects to come, and the user's own counts double.
        let is_own = index == 0;
        let weight = if is_own { 2 } else { 1 };
        let later_projects = found[index + 1..].iter().filter(|later| !later.is_empty()).count();
        let left = budget.saturating_sub(builder.snap.text.len());
        let share = (left * weight / (weight + later_projects)).max(MIN_SESSION_BYTES).min(left);
        let max_sessions = if is_own {
            options.max_sessions
        } else {
            options.max_sessions.min(MAX_SESSIONS_PER_NEIGHBOUR)
        };
        builder.add_project(project, sources, share, max_sessions);
    }
    Ok(builder.finish(options.max_bytes))
}

/// Returns the end of the latest session of `project`, other than the one with `running_id`.
pub(super) fn last_session(
    environment: &Environment,
    project: ProjectScope,
    running_id: &str,
) -> Result<Option<SessionEnd>> {
    let sources = find_transcripts(environment, &[project])?.pop().unwrap_or_default();
    let turns = SnapOptions::DEFAULT.max_turns;
    let query = TailQuery { sessions: 1, turns, skipped_id: Some(running_id) };
    let Some(tail) = tail::read_tails(&sources, &query).tails.pop() else { return Ok(None) };
    let is_reply = |turn: &&Turn| turn.kind == TurnKind::Reply;
    let words = |turn: &Turn| turn.words().to_owned();
    Ok(Some(SessionEnd {
        id: short_id(&tail.head).to_owned(),
        agent: tail.head.agent.title(),
        age: tail.time.map(time::ago),
        last_prompt: tail.turns.iter().rfind(|turn| !is_reply(turn)).map(words),
        last_reply: tail.turns.last().filter(is_reply).map(words),
    }))
}

fn find_transcripts(
    environment: &Environment,
    projects: &[ProjectScope],
) -> Result<Vec<Vec<DatedSource>>> {
    // The patterns for secrets take a while to compile, so that is done meanwhile.
    rayon::join(|| recent::by_project(environment, projects), redact::compile_patterns).0
}

/// Removes the transcript of a caller that does not say which session it is in, and tells whether
/// there was one. It is the latest that the caller's agent has written to since it connected.
fn remove_running_session(latest_first: &mut Vec<DatedSource>, caller: &Caller) -> bool {
    let running = latest_first.iter().position(|dated| {
        caller.agent.is_some_and(|agent| agent.name == dated.source.agent.name())
            && dated.time >= Some(caller.connected_at)
    });
    running.map(|position| latest_first.remove(position)).is_some()
}

impl Snap {
    /// Explains why a snap includes no session.
    pub(crate) fn why_empty(&self, environment: &Environment) -> String {
        if self.truncated {
            "No session fits in so few bytes.".to_owned()
        } else {
            format!("No session in {}. {}", self.cwd, sources::describe_search(environment))
        }
    }
}

struct Builder {
    snap: Snap,
    turns_per_session: usize,
    /// The id of the session that is asking, if it is to be left out.
    current_id: Option<String>,
    /// Whether each project's sessions go under its name.
    has_headings: bool,
    /// How many sessions did not fit.
    omitted: usize,
}

impl Builder {
    /// Adds as many of a project's latest sessions as fit in `max_bytes`.
    fn add_project(
        &mut self,
        project: &ProjectScope,
        sources: &[DatedSource],
        max_bytes: usize,
        max_sessions: usize,
    ) {
        let mut fitting = max_bytes / MIN_SESSION_BYTES;
        if self.snap.text.is_empty() {
            // Even the smallest budget gets a try at one session.
            fitting = fitting.max(1);
        }
        let query = TailQuery {
            sessions: fitting.min(max_sessions),
            turns: self.turns_per_session,
            skipped_id: self.current_id.as_deref(),
        };
        let read = tail::read_tails(sources, &query);
        self.snap.warnings.extend(read.warnings);
        self.omitted += read.unopened;
        self.snap.truncated |= read.unopened > 0;

        let end = self.snap.text.len() + max_bytes;
        if self.has_headings && !read.tails.is_empty() {
            let name = project.root().file_name().unwrap_or_default().to_string_lossy();
            let heading = format!("# {}\n\n", prose::shorten(&name, MAX_PROJECT_NAME_LENGTH));
            if heading.len() <= max_bytes {
                self.snap.text += &heading;
            }
        }
        let handovers: Vec<Handover> =
            read.tails.par_iter().map(|tail| Handover::read(&tail.source, project)).collect();
        for (index, (tail, handover)) in read.tails.iter().zip(handovers).enumerate() {
            let shares = if index == 0 { LATEST_SESSION_SHARES } else { 1 };
            let later_sessions = read.tails.len() - index - 1;
            let left = end.saturating_sub(self.snap.text.len());
            let share = left / (shares + later_sessions) * shares;
            self.add_session(tail, handover, project, share);
        }
    }

    /// Adds the state of a session's work, and as many of its last turns as then fit in `max_bytes`.
    fn add_session(
        &mut self,
        tail: &Tail,
        handover: Handover,
        project: &ProjectScope,
        max_bytes: usize,
    ) {
        let age = tail.time.map(|then| format!(" · {}", time::ago(then))).unwrap_or_default();
        let heading = format!("## {} {}{age}\n", tail.head.agent.name(), short_id(&tail.head));
        let room = max_bytes.saturating_sub(heading.len() + "\n".len());
        let last_turns =
            |room: usize| &tail.turns[tail.turns.len().saturating_sub(room / MIN_TURN_BYTES)..];
        let room_for_state = (room * 2 / 3).min(room.saturating_sub(MIN_TURN_BYTES));
        let state = handover.render(last_turns(room - room_for_state), room_for_state);
        let room = room.saturating_sub(state.len());
        let turns = last_turns(room);
        self.snap.truncated |= turns.len() < tail.turns.len();
        if turns.is_empty() {
            self.omitted += 1;
            return;
        }
        let lines = self.fit_turns(turns, room);
        self.snap.text += &format!("{heading}{state}{lines}\n");
        self.snap.sessions_included += 1;
        self.snap.turns_included += turns.len();
        self.snap.sessions.push(IncludedSession {
            id: tail.head.id.clone(),
            agent: tail.head.agent,
            project: root_text(project),
            last_message_time: tail.time.map(time::format_seconds),
            message_count: turns.len(),
            handover,
        });
    }

    /// Renders `turns` in at most `room` bytes. The shortest are fitted first, so that what they do
    /// not need of their equal shares goes to the long ones.
    fn fit_turns(&mut self, turns: &[Turn], mut room: usize) -> String {
        let mut lines: Vec<String> = turns.iter().map(turn_line).collect();
        let mut by_length: Vec<&mut String> = lines.iter_mut().collect();
        by_length.sort_by_key(|line| line.len());
        for (fitted, line) in by_length.into_iter().enumerate() {
            let share = room / (turns.len() - fitted);
            let max_bytes = share.saturating_sub("\n".len()).min(MAX_TURN_BYTES);
            self.snap.truncated |= line.len() > max_bytes;
            *line = excerpt::shorten_markdown(line, max_bytes) + "\n";
            room = room.saturating_sub(line.len());
        }
        lines.concat()
    }

    fn finish(self, max_bytes: usize) -> Snap {
        let mut snap = self.snap;
        let note = omission_note(self.omitted);
        if self.omitted > 0 && snap.text.len() + note.len() <= max_bytes {
            snap.text += &note;
        }
        snap.bytes = snap.text.len();
        snap
    }
}

fn omission_note(sessions: usize) -> String {
    format!("+{sessions} more (sessions list)\n")
}

fn turn_line(turn: &Turn) -> String {
    let speaker = if turn.kind == TurnKind::Reply { "agent" } else { "user" };
    format!("{speaker}: {}", turn.words())
}

fn root_text(project: &ProjectScope) -> String {
    project.root().display().to_string()
}

/// Returns enough of a session's id to name it by.
fn short_id(head: &SessionInfo) -> &str {
    let is_uuid = head.id.len() == 36 && head.id.as_bytes()[8] == b'-';
    let length = if is_uuid { format_of(head.agent).short_uuid_length() } else { MAX_ID_BYTES };
    &head.id[..head.id.floor_char_boundary(length)]
}
