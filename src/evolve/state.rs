//! Recording how far a project's sessions and commits have been read.
//!
//! If the record is lost, everything is read again, but no memory is stored twice.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::user_turns::UserTurn;
use crate::base::error::{Error, Result};
use crate::base::fs::{Lock, create_private_folder, read_if_present, write_durably};
use crate::base::log::OkOrLog;
use crate::base::text::json::is_newer;
use crate::git;
use crate::index::Checkout;

const FORMAT_VERSION: u32 = 1;
/// The run that holds the lock may be waiting for a slow model.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const TURN_HASH_HEX_DIGITS: usize = 16;
const FOLDER_NAME_HEX_DIGITS: usize = 24;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    version: u32,
    /// The cursor of each session, by its id.
    pub(super) sessions: BTreeMap<String, Cursor>,
    /// The ids of the latest commits, which have been read.
    pub(super) commits: BTreeSet<String>,
    /// A hash of each turn that an agent has judged.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    judged: BTreeSet<String>,
}

impl State {
    pub(super) fn is_judged(&self, said: &UserTurn) -> bool {
        self.judged.contains(&turn_hash(said))
    }

    pub(super) fn mark_judged(&mut self, said: &UserTurn) {
        self.judged.insert(turn_hash(said));
    }
}

/// After a rewind a turn's index goes to other words, so the words count and the index does not.
fn turn_hash(said: &UserTurn) -> String {
    let session = said.source.rsplit_once('#').map_or("", |(session, _)| session);
    blake3::hash(format!("{session} {}", said.words()).as_bytes()).to_hex()[..TURN_HASH_HEX_DIGITS]
        .to_owned()
}

/// How far one session has been read.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cursor {
    /// The stamp of the agent's transcript when the patterns last read it.
    pub(super) stamp: u64,
    /// The first turn that the patterns have not read.
    pub(super) patterns: u32,
    /// The first turn that a model has not read.
    pub(super) model: u32,
}

/// The folder with one project's state and locks. All the project's worktrees share it.
pub(super) struct StateFolder {
    path: PathBuf,
}

impl StateFolder {
    pub(super) fn of(checkout: &Checkout) -> Result<Self> {
        let root = git::in_main_worktree(checkout.root());
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let all_projects = checkout.environment.data_folder()?.join("evolve");
        Ok(Self { path: all_projects.join(&hash[..FOLDER_NAME_HEX_DIGITS]) })
    }

    /// Waits until no other run is at work. With `skip_if_queued`, returns `None` at once if
    /// another such run is already waiting, since that one will do this one's work.
    pub(super) fn lock(&self, skip_if_queued: bool) -> Result<Option<Lock>> {
        let queue = self.path.join("queue");
        create_private_folder(&queue).map_err(|cause| Error::io("create", &queue, cause))?;
        // The queue's lock is held only while waiting for the main one.
        let _queue_lock = if skip_if_queued {
            let Ok(lock) = Lock::on_folder(&queue, Duration::ZERO) else {
                tracing::debug!("another run is already waiting, so this one is skipped");
                return Ok(None);
            };
            Some(lock)
        } else {
            None
        };
        let lock = Lock::on_folder(&self.path, LOCK_TIMEOUT)
            .map_err(|cause| Error::io("lock", &self.path, cause))?;
        Ok(Some(lock))
    }

    /// Loads the state. A file that is missing or damaged counts as empty.
    pub(super) fn load(&self) -> Result<State> {
        let path = self.state_file();
        let bytes = read_if_present(&path)?;
        let stored: Option<Value> = bytes
            .and_then(|bytes| serde_json::from_slice(&bytes).ok_or_log("parse evolve's state"));
        if stored.as_ref().is_some_and(|json| is_newer(&json["version"], FORMAT_VERSION.into())) {
            return Err(Error::invalid_data(format!("{} is from a newer lodemap", path.display()))
                .with_hint("upgrade lodemap"));
        }
        let state =
            stored.and_then(|json| serde_json::from_value(json).ok_or_log("read evolve's state"));
        Ok(State { version: FORMAT_VERSION, ..state.unwrap_or_default() })
    }

    /// Writes the state, unless the file has it already.
    pub(super) fn save(&self, state: &State) -> Result<()> {
        let path = self.state_file();
        let contents =
            serde_json::to_vec(state).map_err(|cause| Error::io("write", &path, cause.into()))?;
        if read_if_present(&path)?.as_ref() == Some(&contents) {
            return Ok(());
        }
        write_durably(&path, &contents).map_err(|cause| Error::io("write", &path, cause))
    }

    fn state_file(&self) -> PathBuf {
        self.path.join("state.json")
    }
}
