//! Loading the context as it is on disk, and working out which files a new version changes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use super::base::Base;
use super::conflict;
use super::folder::ContextFolder;
use super::names::{BASE_FILE, CHANGELOG_FILE, context_files};
use super::transaction::Write;
use crate::base::error::{Error, Result};
use crate::base::fs::{TextStyle, decode};
use crate::context::format::conflict_markers::{has_conflict_markers, keep_both_sides};
use crate::context::format::{Doc, Docs, file};

const NEW_CHANGELOG: &[u8] = b"# Changelog\n\n";

/// The context on disk, with any merge conflicts resolved in memory.
#[derive(Default)]
pub(crate) struct Stored {
    /// The bytes of each file that exists.
    contents: BTreeMap<&'static str, Vec<u8>>,
    pub(crate) docs: Docs,
    pub(crate) base: Option<Base>,
    /// The files that git left in conflict.
    pub(crate) conflicted: Vec<&'static str>,
}

impl Stored {
    /// Stands for a context that has not been written.
    pub(crate) fn of(docs: Docs, base: Base) -> Self {
        Self { docs, base: Some(base), ..Self::default() }
    }

    /// Loads the context, whose lock the caller holds. A file that cannot be parsed is an error, so
    /// that it is never overwritten.
    pub(crate) fn load(folder: &ContextFolder) -> Result<Self> {
        let _stage = tracing::debug_span!("load context").entered();
        let mut stored = Self::default();
        for name in context_files() {
            if let Some(bytes) = folder.read(name)? {
                stored.contents.insert(name, bytes);
            }
        }

        let mut values = BTreeMap::new();
        let mut conflicted_texts = BTreeMap::new();
        for (name, parsed) in stored.parse_json_files() {
            match parsed {
                Ok(value) => {
                    values.insert(name, value);
                }
                Err(error) => {
                    conflicted_texts.insert(name, stored.text_with_conflicts(name).ok_or(error)?);
                    stored.conflicted.push(name);
                }
            }
        }
        if !conflicted_texts.is_empty() {
            values.extend(conflict::resolve(folder, &conflicted_texts, values.get(BASE_FILE))?);
        }
        if stored.text_with_conflicts(CHANGELOG_FILE).is_some() {
            stored.conflicted.push(CHANGELOG_FILE);
        }

        stored.base = values.remove(BASE_FILE).map(Base::from_json);
        for doc in Doc::ALL {
            if let Some(value) = values.remove(doc.file_name()) {
                stored.docs.insert(doc, value);
            }
        }
        Ok(stored)
    }

    /// Loads the context, and fails if it has merge conflicts. A command that writes one thing
    /// should not resolve a merge as a side effect.
    pub(crate) fn load_without_conflicts(folder: &ContextFolder) -> Result<Self> {
        let stored = Self::load(folder)?;
        match stored.conflicted.first() {
            Some(name) => Err(Error::precondition(format!("{name} has merge conflicts"))
                .with_hint("run `lodemap update` to resolve them")),
            None => Ok(stored),
        }
    }

    fn parse_json_files(&self) -> Vec<(&'static str, Result<Value>)> {
        self.contents
            .par_iter()
            .filter(|(name, _)| **name != CHANGELOG_FILE)
            .map(|(&name, bytes)| (name, file::parse(name, bytes)))
            .collect()
    }

    /// Returns the text of the file `name` if it has conflict markers.
    fn text_with_conflicts(&self, name: &str) -> Option<String> {
        decode(self.contents.get(name)?.clone()).filter(|text| has_conflict_markers(text))
    }

    /// Returns the writes that store `docs` and `base`. A file whose value stays is not rewritten.
    pub(crate) fn writes(&self, docs: &Docs, base: Option<&Base>) -> Vec<Write> {
        let mut writes = Vec::new();
        for (doc, new) in docs {
            writes.extend(self.write_if_changed(doc.file_name(), self.docs.get(doc), new));
        }
        if let Some(base) = base {
            let old = self.base.as_ref().map(Base::to_json);
            writes.extend(self.write_if_changed(BASE_FILE, old.as_ref(), &base.to_json()));
        }
        writes
    }

    fn write_if_changed(
        &self,
        name: &'static str,
        old: Option<&Value>,
        new: &Value,
    ) -> Option<Write> {
        if old == Some(new) && !self.conflicted.contains(&name) {
            return None;
        }
        let previous = self.contents.get(name).map(Vec::as_slice);
        Some(self.write(name, file::serialize(name, new, previous)))
    }

    /// Returns the write that creates the changelog, if there is none. After that only the team
    /// writes in it.
    pub(crate) fn changelog_creation(&self) -> Option<Write> {
        let is_missing = !self.contents.contains_key(CHANGELOG_FILE);
        is_missing.then(|| self.write(CHANGELOG_FILE, NEW_CHANGELOG.to_vec()))
    }

    /// Returns the write that resolves the changelog's conflicts, if it has any, by keeping both sides.
    pub(crate) fn changelog_resolution(&self) -> Option<Write> {
        let text = self.text_with_conflicts(CHANGELOG_FILE)?;
        let style = TextStyle::of(self.contents.get(CHANGELOG_FILE)?);
        Some(self.write(CHANGELOG_FILE, style.encode_file(&keep_both_sides(&text))))
    }

    fn write(&self, name: &str, new: Vec<u8>) -> Write {
        Write { name: name.to_owned(), old: self.contents.get(name).cloned(), new: Some(new) }
    }
}
