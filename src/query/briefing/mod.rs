//! What an agent is told without asking: the text that lodemap's hooks add to its context.
//!
//! A [`Moment`] says what is happening in the agent. `start`, `prompt`, `read` and `edit` each find
//! the facts for one kind of moment. `journal` drops those that the conversation has had, and
//! `section` fits the rest into a budget.

mod coverage;
mod edit;
mod fact;
mod journal;
mod moment;
mod prompt;
mod quoting;
mod read;
mod section;
mod start;

use std::sync::mpsc::Sender;
use std::time::Duration;

use fact::Key;
use journal::{Journal, Said};
pub(crate) use journal::{Message, SessionReport, last_session};
pub(crate) use moment::{Activity, HookKind, Moment, TRIAL_SESSION, Transcript};
use section::Section;

use super::extensions::SessionEnd;
use super::sources::Sources;
use crate::base::cache::CacheDir;
use crate::base::deadline::Deadline;
use crate::base::error::Result;
use crate::base::fs::Lock;
use crate::base::log::OkOrLog;
use crate::base::parallel;
use crate::index::{Checkout, IndexScope};

/// Another hook holds the lock of the background work for a moment, to see whether it is free.
const BACKGROUND_LOCK_TIMEOUT: Duration = Duration::from_millis(50);

/// What to tell an agent.
#[derive(Default)]
pub(crate) struct Briefing {
    /// This is empty if there is nothing to say.
    pub(crate) text: String,
    /// Whether time ran out, so that [`prepare`] should be run in the background.
    pub(crate) is_late: bool,
}

/// Finds what to say at `moment`, and records that it was said. `find_last_session` is given the
/// id of the running one.
pub(crate) fn run(
    checkout: &Checkout,
    moment: Moment,
    deadline: Deadline,
    find_last_session: impl Fn(&str) -> Result<Option<SessionEnd>> + Send + Sync + 'static,
) -> Briefing {
    let _stage = tracing::debug_span!("briefing").entered();
    let kinds = HookKind::enabled(&checkout.environment);
    if kinds.is_empty() || !checkout.is_project() {
        return Briefing::default();
    }
    let journal = Journal::of(checkout, &moment);
    let Some(said) = journal.catch_up(&moment) else { return Briefing::default() };
    let request = Request { checkout: checkout.clone(), moment, kinds, said };
    let found = deadline.collect(move |sections| {
        request.find_sections(sections, |id| find_last_session(id).ok_or_log("read a session")?);
    });
    Briefing { text: journal.say(found.items), is_late: found.is_late }
}

/// Indexes the code and the memories, unless another process is doing so. Hooks do not wait for the
/// index meanwhile.
pub(crate) fn prepare(checkout: &Checkout) {
    if let Some(_lock) = background_lock(checkout) {
        Sources::load(checkout);
    }
}

fn background_lock(checkout: &Checkout) -> Option<Lock> {
    let folder = CacheDir::new(checkout.environment.cache(), "background", checkout.root());
    folder.lock_within(BACKGROUND_LOCK_TIMEOUT)
}

struct Request {
    checkout: Checkout,
    moment: Moment,
    /// The kinds of hook that the user has left on.
    kinds: Vec<HookKind>,
    said: Said,
}

impl Request {
    /// Sends each section as soon as it is found, so that a slow one does not cost the others.
    fn find_sections(
        &self,
        sender: &Sender<Section>,
        find_last_session: impl Fn(&str) -> Option<SessionEnd> + Sync,
    ) {
        if matches!(self.moment.activity, Activity::Compaction) {
            return;
        }
        // Sending fails only after the deadline.
        let send = |section| _ = sender.send(section);
        let checkout = &self.checkout;
        let may_index = background_lock(checkout).is_some();

        // Not every client can be told anything as a session starts or after it is compacted, so
        // the first moment that follows makes up for it.
        let is_start = matches!(self.moment.activity, Activity::Start);
        if self.is_on(HookKind::Start) && (is_start || !self.said.has(Key::usage())) {
            let last_session = || find_last_session(&self.moment.session).map(start::last_session);
            let about_project = || {
                send(start::usage());
                send(start::rules(checkout));
                send(start::test_commands(checkout, may_index));
            };
            parallel::join(about_project, || last_session().map(send));
        }
        if let Activity::Prompt(text) = &self.moment.activity
            && self.is_on(HookKind::Prompt)
            && self.moment.subagent.is_empty()
            && let Some(reminder) = prompt::reminder_to_remember(text)
        {
            send(reminder);
        }
        if !may_index {
            return;
        }
        match &self.moment.activity {
            Activity::Start if !checkout.has_index() => {
                checkout.index_quietly(IndexScope::FilesAndHistory);
            }
            Activity::Prompt(text) if self.is_on(HookKind::Prompt) => {
                prompt::sections(checkout, text).into_iter().for_each(send);
            }
            Activity::Edited(files) if self.is_on(HookKind::Edit) => {
                let paths = moment::paths_in_project(checkout, files);
                let with_records = self.is_on(HookKind::Read);
                edit::sections(checkout, &paths, &self.said, with_records, send);
            }
            Activity::Read(files) | Activity::Edited(files) if self.is_on(HookKind::Read) => {
                let paths = moment::paths_in_project(checkout, files);
                if let Some(section) = read::section(checkout, &paths, &self.said) {
                    send(section);
                }
            }
            _ => {}
        }
    }

    fn is_on(&self, kind: HookKind) -> bool {
        self.kinds.contains(&kind)
    }
}
