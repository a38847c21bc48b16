//! The record of what each session has been told, by which a thing is said only once.
//!
//! It lies in the cache. Hooks of one session may run side by side, and a client may run the same
//! hook from two files, so each change is made under a lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fact::Key;
use super::moment::{Activity, HookKind, Moment, TRIAL_SESSION, Transcript};
use super::quoting::disarm;
use super::section::Section;
use crate::base::cache::CacheDir;
use crate::base::log::OkOrLog;
use crate::base::text::budget;
use crate::index::Checkout;

const SESSION_FILE_PREFIX: &str = "session-";
/// This file names the session that was last told something.
const LATEST_FILE: &str = "latest";
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);
/// Two reports of a compaction that are closer than this are of the same one.
const SAME_COMPACTION: Duration = Duration::from_secs(3);
/// Of what a transcript has gained between two hooks, only this much of the end is searched.
const MAX_TRANSCRIPT_BYTES: u64 = 16 << 20;

/// What a conversation has been told since it last lost its context.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Said(BTreeSet<Key>);

impl Said {
    pub(super) fn has(&self, key: Key) -> bool {
        self.0.contains(&key)
    }
}

/// What the hooks said in one session.
#[derive(Serialize)]
pub(crate) struct SessionReport {
    /// The client's id for the session.
    session: String,
    pub(crate) tokens: usize,
    pub(crate) messages: Vec<Message>,
}

/// What one kind of hook said at one moment.
#[derive(Serialize, Deserialize)]
pub(crate) struct Message {
    pub(crate) kind: HookKind,
    pub(crate) tokens: usize,
    pub(crate) subjects: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct SessionRecord {
    /// By the subagent's id, which is empty for the main agent.
    conversations: BTreeMap<String, Conversation>,
    messages: Vec<Message>,
}

#[derive(Default, Serialize, Deserialize)]
struct Conversation {
    said: Said,
    lost_context_at: Option<SystemTime>,
    /// How many bytes of the transcript have been searched for a compaction.
    transcript_offset: Option<u64>,
}

/// The journal of one conversation.
pub(super) struct Journal {
    store: CacheDir,
    session: String,
    subagent: String,
    /// Whether the agent may be told things even if they cannot be recorded.
    may_go_unrecorded: bool,
}

/// Returns the folder of the cache that the hooks of a project use.
pub(super) fn store_of(checkout: &Checkout) -> CacheDir {
    CacheDir::new(checkout.environment.cache(), "hooks", checkout.root())
}

/// Returns what the hooks said in the last session in which they said anything.
pub(crate) fn last_session(checkout: &Checkout) -> Option<SessionReport> {
    let store = store_of(checkout);
    let session: String = store.load(LATEST_FILE)?;
    let SessionRecord { messages, .. } = store.load(&file_name(&session))?;
    let tokens = messages.iter().map(|message| message.tokens).sum();
    Some(SessionReport { session, tokens, messages })
}

fn file_name(session: &str) -> String {
    format!("{SESSION_FILE_PREFIX}{:016x}", xxh3_64(session.as_bytes()))
}

impl Journal {
    pub(super) fn of(checkout: &Checkout, moment: &Moment) -> Self {
        let is_trial = moment.session == TRIAL_SESSION;
        Self {
            store: if is_trial {
                CacheDir::new(None, "hooks", checkout.root())
            } else {
                store_of(checkout)
            },
            session: moment.session.clone(),
            subagent: moment.subagent.clone(),
            // A start comes only once anyway, while anything else would be said over and over.
            may_go_unrecorded: is_trial || matches!(moment.activity, Activity::Start),
        }
    }

    /// Takes note of any compaction, and returns what the conversation still knows. Returns `None`
    /// if the hook has to stay silent, because it cannot keep a record.
    pub(super) fn catch_up(&self, moment: &Moment) -> Option<Said> {
        let Some(_lock) = self.store.lock_within(LOCK_TIMEOUT) else {
            return self.may_go_unrecorded.then(Said::default);
        };
        let mut record = self.load();
        let conversation = record.conversations.entry(self.subagent.clone()).or_default();
        let has_new_summary = moment.transcript.as_ref().is_some_and(|transcript| {
            conversation.find_new_summary(transcript).ok_or_log("read the transcript") == Some(true)
        });
        if has_new_summary || (moment.has_lost_context && !conversation.has_just_lost_context()) {
            conversation.said = Said::default();
            conversation.lost_context_at = Some(SystemTime::now());
        }
        let said = conversation.said.clone();
        if moment.has_lost_context || moment.transcript.is_some() {
            self.save(&record);
        }
        Some(said)
    }

    /// Returns the text of those facts in `sections` that are news, and records them as said.
    pub(super) fn say(&self, mut sections: Vec<Section>) -> String {
        if sections.is_empty() {
            return String::new();
        }
        let lock = self.store.lock_within(LOCK_TIMEOUT);
        let mut record = self.load();
        let is_first = record.messages.is_empty();
        let Said(said) = &mut record.conversations.entry(self.subagent.clone()).or_default().said;
        let mut messages: Vec<Message> = Vec::new();
        let mut text = String::new();
        sections.sort_by_key(|section| section.topic);
        for mut section in sections {
            // A hook that is run twice must not go on to say what did not fit the first time.
            let keys: Vec<Key> = section.facts.iter().map(|fact| fact.key).collect();
            if !said.insert(Key::of("section", keys)) {
                section.facts.clear();
            }
            if let Some(limit) = section.topic.max_per_session() {
                let subjects = || record.messages.iter().flat_map(|message| &message.subjects);
                section.facts.retain(|fact| {
                    subjects().filter(|&said| *said == fact.subject).count() < limit
                });
            }
            let mut in_section = BTreeSet::new();
            section.facts.retain(|fact| !said.contains(&fact.key) && in_section.insert(fact.key));
            let part = section.fit();
            said.extend(&section.searches);
            said.extend(
                section.facts.iter().flat_map(|fact| [Some(fact.key), fact.includes]).flatten(),
            );
            add_to_messages(&mut messages, &section, &part);
            text += &part;
        }
        record.messages.extend(messages);

        let is_recorded = lock.is_some() && self.save(&record).is_some();
        if is_recorded && !text.is_empty() {
            self.store.save(LATEST_FILE, &self.session);
            if is_first {
                self.store.remove_old(SESSION_FILE_PREFIX);
            }
        }
        if is_recorded || self.may_go_unrecorded { text } else { String::new() }
    }

    fn load(&self) -> SessionRecord {
        self.store.load(&file_name(&self.session)).unwrap_or_default()
    }

    fn save(&self, record: &SessionRecord) -> Option<()> {
        self.store.save(&file_name(&self.session), record)
    }
}

/// Adds a section that was rendered as `text` to the last message, or to a new one of its kind.
fn add_to_messages(messages: &mut Vec<Message>, section: &Section, text: &str) {
    if text.is_empty() {
        return;
    }
    let kind = section.topic.kind();
    let mut message = messages.pop_if(|last| last.kind == kind).unwrap_or(Message {
        kind,
        tokens: 0,
        subjects: Vec::new(),
    });
    message.tokens += budget::estimate_tokens(text);
    message.subjects.extend(section.facts.iter().map(|fact| disarm(&fact.subject)));
    messages.push(message);
}

impl Conversation {
    fn has_just_lost_context(&self) -> bool {
        let elapsed = self.lost_context_at.and_then(|time| time.elapsed().ok());
        elapsed.is_some_and(|elapsed| elapsed < SAME_COMPACTION)
    }

    /// Tells whether the transcript has gained a compaction's summary since it was last searched.
    fn find_new_summary(&mut self, transcript: &Transcript) -> io::Result<bool> {
        let metadata = transcript.path.metadata()?;
        if !metadata.is_file() {
            return Ok(false);
        }
        // What is there at the first look came before anything that the hooks go on to say.
        let Some(searched) = self.transcript_offset.replace(metadata.len()) else {
            return Ok(false);
        };
        let start = searched.max(metadata.len().saturating_sub(MAX_TRANSCRIPT_BYTES));
        let mut file = File::open(&transcript.path)?;
        file.seek(SeekFrom::Start(start))?;
        let mut added = Vec::new();
        file.take(metadata.len().saturating_sub(start)).read_to_end(&mut added)?;
        Ok(memchr::memmem::find(&added, transcript.summary_marker.as_bytes()).is_some())
    }
}
