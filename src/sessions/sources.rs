//! Finding the agents' transcripts. Nothing here, or anywhere else, writes to those files.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::agents::{DatabaseRecord, Format, Progress, READER_VERSION, Transcript, format_of};
use super::archive::writer::ArchiveWriter;
use super::clean::clean_label;
use super::files::has_extension;
use super::json::Object;
use super::model::{Agent, SessionInfo, stable_hash};
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};

/// How much of a file is searched for a record that shows its format.
const MAX_SAMPLE_BYTES: u64 = 1 << 20;

/// One session's transcript, as its agent keeps it.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) agent: Agent,
    pub(super) path: PathBuf,
    /// `AGENT/NAME`, which stays the same when the agent moves, compresses or converts the file.
    /// It is empty for a file that the user named.
    pub(super) key: String,
    pub(super) record: Option<DatabaseRecord>,
}

/// Returns every transcript on this machine, sorted by key.
pub(super) fn all(environment: &Environment) -> Vec<Source> {
    let _stage = tracing::debug_span!("find transcripts").entered();
    let mut sources: Vec<Source> = folders(environment)
        .into_par_iter()
        .flat_map_iter(|(agent, folder)| {
            let transcripts = format_of(agent).find_transcripts(&folder);
            transcripts.into_iter().map(move |transcript| Source::new(agent, transcript))
        })
        .collect();
    // Of two files with one key, a plain log is the one that goes on growing, and else the longer.
    let preference = |source: &Source| {
        (source.is_log(), source.path.metadata().map_or(0, |metadata| metadata.len()))
    };
    sources
        .sort_unstable_by(|a, b| a.key.cmp(&b.key).then_with(|| preference(b).cmp(&preference(a))));
    sources.dedup_by(|later, first| later.key == first.key);
    sources
}

/// Returns every folder that may hold transcripts, with its agent.
fn folders(environment: &Environment) -> Vec<(Agent, PathBuf)> {
    let mut folders = Vec::new();
    for agent in Agent::all() {
        for folder in agent.transcript_folders(environment) {
            folders.push((agent, folder));
        }
    }
    folders
}

/// Says where sessions were looked for, for an answer that found none.
pub(super) fn describe_search(environment: &Environment) -> String {
    let existing: Vec<String> = folders(environment)
        .into_iter()
        .filter(|(_, folder)| folder.is_dir())
        .map(|(_, folder)| folder.display().to_string())
        .collect();
    if !existing.is_empty() {
        return format!("Looked in {}.", existing.join(", "));
    }
    let mut titles: Vec<&str> = Agent::all().map(Agent::title).collect();
    let last = titles.pop().unwrap_or_default();
    format!("No folder of {} or {last} was found.", titles.join(", "))
}

/// Returns the warning for a transcript that has records, none of which made a turn.
pub(crate) fn no_turns_warning(path: &str) -> String {
    format!(
        "{path} has content but no turns that lodemap can read; the agent's format may have changed"
    )
}

impl Source {
    fn new(agent: Agent, transcript: Transcript) -> Self {
        let Transcript { path, name, record } = transcript;
        Self { agent, key: [agent.name(), "/", &name].concat(), path, record }
    }

    /// Opens a file or folder that the user named, and works out which agent wrote it.
    pub(super) fn from_path(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::io("open", path, cause))?;
        if path.is_dir() {
            let found = Agent::all()
                .find_map(|agent| Some(Self::new(agent, format_of(agent).transcript_in(&path)?)));
            return found.ok_or_else(|| {
                Error::invalid_input(format!("{} is a folder, not a transcript", path.display()))
            });
        }
        let file = File::open(&path).map_err(|cause| Error::io("open", &path, cause))?;
        let mut sample = Vec::new();
        if !has_extension(&path, "zst") {
            file.take(MAX_SAMPLE_BYTES)
                .read_to_end(&mut sample)
                .map_err(|cause| Error::io("read", &path, cause))?;
        }
        let agent = recognize(&path, &String::from_utf8_lossy(&sample));
        Ok(Self { agent, path, key: String::new(), record: None })
    }

    pub(super) fn format(&self) -> &'static dyn Format {
        format_of(self.agent)
    }

    /// Returns what is known about the session before any of the transcript is read.
    pub(super) fn head(&self) -> SessionInfo {
        let mut head = SessionInfo { agent: self.agent, ..self.format().head(&self.path) };
        if let Some(record) = &self.record {
            head.home.cwd = Some(clean_label(&record.cwd));
        }
        head
    }

    /// Adds to `writer` the records from `from` on that start before the byte offset `until`.
    pub(super) fn read(
        &self,
        from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        self.format().read(&self.path, from, until, writer)
    }

    /// Returns a hash that changes when the transcript or its reader does, or `None` if it is gone.
    pub(super) fn stamp(&self) -> Option<u64> {
        if let Some(record) = &self.record {
            return Some(stable_hash(&format!("{} {READER_VERSION}", record.revision)));
        }
        let describe = |metadata: Metadata| {
            format!("{} {:?} {READER_VERSION}", metadata.len(), metadata.modified().ok())
        };
        let metadata = self.path.metadata().ok()?;
        let description: String = if metadata.is_dir() {
            let files = self.format().files_in_transcript(&self.path);
            files.iter().filter_map(|file| file.metadata().ok()).map(describe).collect()
        } else {
            describe(metadata)
        };
        Some(stable_hash(&description))
    }

    /// Returns when the transcript was last written to.
    pub(super) fn modified(&self) -> Option<SystemTime> {
        match &self.record {
            Some(record) => SystemTime::UNIX_EPOCH
                .checked_add(Duration::from_secs(record.updated.try_into().ok()?)),
            None => self.path.metadata().ok()?.modified().ok(),
        }
    }

    /// Tells whether the file's name alone shows that it is a subagent's.
    pub(super) fn is_named_as_subagent(&self) -> bool {
        self.key.split_once('/').is_some_and(|(_, name)| self.format().is_subagent(name))
    }

    /// Tells whether the transcript's last turns can be read without most of those before them.
    pub(super) fn can_skip_to_end(&self) -> bool {
        self.is_log() && self.format().can_skip_to_end()
    }

    /// Tells whether the file only ever grows by lines, so that reading can start in the middle.
    pub(super) fn is_log(&self) -> bool {
        has_extension(&self.path, "jsonl")
    }
}

/// Returns the agent whose format a file is in: by its first record that any format recognizes,
/// else by the file as a whole, else the default.
fn recognize(path: &Path, sample: &str) -> Agent {
    let mut agents: Vec<Agent> = Agent::all().collect();
    agents.sort_by_key(|agent| agent.format());
    for line in sample.lines() {
        if let Some(record) = Object::parse(line.trim_start_matches('\u{feff}'))
            && let Some(&agent) =
                agents.iter().find(|&&agent| format_of(agent).recognizes_record(&record))
        {
            return agent;
        }
    }
    agents
        .into_iter()
        .find(|&agent| format_of(agent).recognizes_file(path, sample))
        .unwrap_or_default()
}
