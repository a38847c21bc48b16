//! Sending a session to the model one window of turns at a time, within the run's byte budget.

use super::candidate::Candidate;
use super::extract::{self, Extraction};
use super::llm::{Failure, Model};
use super::options::EvolveOptions;
use super::report::EvolveReport;
use crate::base::error::Result;
use crate::base::text::prose::shorten;
use crate::index::Checkout;
use crate::memory::{MemoryKind, MemoryQuery};
use crate::query::recall::recall;
use crate::sessions::Turn;
use crate::sessions::browse::OpenSession;
use crate::sessions::highlights::Highlight;

const MAX_WINDOW_BYTES: usize = 24_000;
const MAX_BACKGROUND_BYTES: usize = 24_000;
/// How often a window is halved and sent again after a reply that is cut short or malformed.
const MAX_RETRIES: usize = 2;
const MAX_KNOWN_MEMORIES: usize = 40;
const MAX_KNOWN_CLAIM_CHARS: usize = 200;
const MAX_HIGHLIGHTS: usize = 40;
const MAX_HIGHLIGHT_CHARS: usize = 300;

pub(super) struct ModelReader<'a> {
    pub(super) checkout: &'a Checkout,
    pub(super) options: &'a EvolveOptions,
    pub(super) model: &'a Model,
}

/// The result of sending one window.
pub(super) enum Outcome {
    /// The model has read every turn before the one with the index `end`.
    Read { candidates: Vec<Candidate>, end: u32 },
    /// The model gave no usable reply for this session, but it may for others.
    SkipSession,
    /// The budget is spent or the model cannot be reached, so no more calls are to be made.
    Stop,
}

/// Consecutive turns of conversation that fit into one call.
struct Window {
    turns: Vec<Turn>,
    /// The index of the first turn after the window.
    end: u32,
    /// The size of the turns, plus that of the first turn that did not fit.
    wanted_bytes: usize,
}

impl ModelReader<'_> {
    /// Sends the window that starts at `first_turn`. The bytes sent, the claims dropped and any
    /// failure are added to `report`.
    pub(super) fn read_window(
        &self,
        session: &mut OpenSession,
        first_turn: u32,
        highlights: &[Highlight],
        report: &mut EvolveReport,
    ) -> Result<Outcome> {
        let session_id = session.summary.id.clone();
        let background = highlights_section(highlights, &session_id) + &self.known_memories()?;
        let room = self.model.material_limit(MAX_BACKGROUND_BYTES + MAX_WINDOW_BYTES);
        let background = whole_lines(&background, MAX_BACKGROUND_BYTES.min(room / 2));
        let room = (room - background.len()).min(MAX_WINDOW_BYTES);
        let fixed_bytes = background.len() + extract::overhead_bytes();
        let budget = self.options.max_bytes.saturating_sub(report.bytes_sent + fixed_bytes);
        let mut window = Window::read(session, first_turn, budget.min(room))?;
        if window.wanted_bytes == 0 {
            return Ok(Outcome::Read { candidates: Vec::new(), end: window.end });
        }

        for retries in 0..=MAX_RETRIES {
            let call_bytes = fixed_bytes + window.bytes();
            if window.turns.is_empty() || report.bytes_sent + call_bytes > self.options.max_bytes {
                break;
            }
            report.bytes_sent += call_bytes;
            if self.options.dry_run {
                return Ok(Outcome::Read { candidates: Vec::new(), end: window.end });
            }
            match extract::extract(self.model, background, &session_id, &window.turns) {
                Ok(Extraction { candidates, unsupported }) => {
                    report.unsupported += unsupported;
                    return Ok(Outcome::Read { candidates, end: window.end });
                }
                Err(Failure::Unusable(_)) if retries < MAX_RETRIES && window.turns.len() > 1 => {
                    tracing::debug!("the model's reply was unusable; sending half as many turns");
                    window.halve();
                }
                Err(Failure::Unusable(error)) => {
                    report.failures.push(error.to_string());
                    return Ok(Outcome::SkipSession);
                }
                Err(Failure::Unreachable(error)) => {
                    report.failures.push(error.to_string());
                    return Ok(Outcome::Stop);
                }
            }
        }

        // A budget that allows no call at all is a failure, since no later run would get further.
        if report.bytes_sent == 0 {
            report.failures.push(format!(
                "--max-bytes is too small for the next call, which takes {} bytes",
                fixed_bytes + window.wanted_bytes
            ));
        }
        Ok(Outcome::Stop)
    }

    /// Renders the part of the prompt that lists this project's memories and linked projects'
    /// decisions.
    fn known_memories(&self) -> Result<String> {
        let query = MemoryQuery { limit: Some(MAX_KNOWN_MEMORIES), ..MemoryQuery::default() };
        let mut lines = String::new();
        for memory in recall(self.checkout, &query, None)?.memories {
            let origin = match &memory.project {
                None => String::new(),
                Some(project) if memory.kind == MemoryKind::Decision => {
                    format!(", decided in {project}")
                }
                Some(_) => continue,
            };
            let claim = shorten(&memory.claim, MAX_KNOWN_CLAIM_CHARS);
            lines += &format!("{} ({}{origin}): {claim}\n", memory.id, memory.kind.as_str());
        }
        Ok(section("Known memories", &lines))
    }
}

/// Renders the part of the prompt that lists what the user highlighted in one session.
fn highlights_section(highlights: &[Highlight], session_id: &str) -> String {
    let in_session = highlights.iter().filter(|highlight| highlight.session == session_id);
    let mut lines = String::new();
    for highlight in in_session.take(MAX_HIGHLIGHTS) {
        let text = shorten(&highlight.searched_text(), MAX_HIGHLIGHT_CHARS);
        lines += &format!("[{}] {}: {text}\n", highlight.passage.turn, highlight.kind);
    }
    section("Highlights", &lines)
}

/// Returns as many of the first lines of `text` as fit in `max_bytes`.
fn whole_lines(text: &str, max_bytes: usize) -> &str {
    let start = &text[..text.floor_char_boundary(max_bytes)];
    &start[..start.rfind('\n').map_or(0, |end| end + 1)]
}

fn section(title: &str, lines: &str) -> String {
    if lines.is_empty() { String::new() } else { format!("# {title}\n{lines}\n") }
}

impl Window {
    /// Takes as many turns of conversation as fit into `max_bytes`. Tool calls are left out.
    fn read(session: &mut OpenSession, first_turn: u32, max_bytes: usize) -> Result<Self> {
        let mut window = Self { turns: Vec::new(), end: session.own_turns.end, wanted_bytes: 0 };
        for turn in session.turns(first_turn.max(session.own_turns.start)..u32::MAX) {
            let turn = turn?;
            if !turn.is_conversation() {
                continue;
            }
            window.wanted_bytes += extract::render_turn(&turn).len();
            if window.wanted_bytes > max_bytes {
                window.end = turn.index;
                break;
            }
            window.turns.push(turn);
        }
        Ok(window)
    }

    fn bytes(&self) -> usize {
        self.turns.iter().map(|turn| extract::render_turn(turn).len()).sum()
    }

    /// Keeps the first half of the turns, of which there must be some.
    fn halve(&mut self) {
        let half = self.turns.len() / 2;
        self.end = self.turns[half].index;
        self.turns.truncate(half);
    }
}
