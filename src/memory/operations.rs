//! What can be done to a project's memories: add, confirm, replace, share, delete, import and
//! export.

use std::fmt;

use serde_json::{Value, json};

use super::anchors::AnchorResolver;
use super::entry::Entry;
use super::find::{self, MemoryQuery};
use super::record::{Anchor, Freshness, Memory, Place};
use super::requests::{NewMemory, Reinforcement};
use super::store::MemoryStore;
use super::target::Target;
use super::transfer::{self, Imported};
use super::{lifecycle, loading, prompts, sweep, tombstones};
use crate::base::error::{Error, Remedy, Result};
use crate::base::fs::RelPathBuf;
use crate::context::Context;
use crate::context::format::types::Decision;
use crate::index::{Checkout, Index};

/// A memory that was just stored. `Display` gives the text that the command line prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remembered {
    /// The memory as it is stored, with secrets taken out.
    pub memory: Memory,
    /// Earlier memories that say much the same, and might better be reinforced or superseded.
    pub similar: Vec<Memory>,
}

impl Remembered {
    pub(crate) fn to_json(&self) -> Value {
        let mut record = self.memory.to_json();
        if !self.similar.is_empty() {
            record["similar"] = self
                .similar
                .iter()
                .map(|other| json!({"id": other.id, "claim": other.claim}))
                .collect();
        }
        record
    }
}

impl fmt::Display for Remembered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Added {}", self.memory.render_list_item())?;
        if self.similar.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\nIt is similar to what follows. To keep one, forget the new one, and reinforce or supersede the old."
        )?;
        for other in &self.similar {
            f.write_str(&other.render_list_item())?;
        }
        Ok(())
    }
}

/// One project's memories, in all the places where they are kept.
#[derive(Clone, Copy)]
pub(crate) struct Memories<'a> {
    checkout: &'a Checkout,
}

impl<'a> Memories<'a> {
    pub(crate) fn of(checkout: &'a Checkout) -> Self {
        Self { checkout }
    }

    /// Stores a memory, whether or not there is a similar one.
    pub(crate) fn remember(self, new: &NewMemory) -> Result<Remembered> {
        new.check()?;
        let store = loading::load_with_decisions(self.checkout);
        let full_ids = |prefixes: &[String]| -> Result<Vec<String>> {
            prefixes.iter().map(|prefix| Ok(store.find_by_id(prefix)?.memory.id.clone())).collect()
        };
        let new = NewMemory {
            related: full_ids(&new.related)?,
            conflicts: full_ids(&new.conflicts)?,
            ..new.clone()
        };
        let index = loading::index_if(self.checkout, !new.files.is_empty());
        let anchors = self.make_anchors(index.as_ref(), &new.files, new.place)?;
        let memory = lifecycle::add(
            &loading::locations(self.checkout).dir_for_writing(new.place)?,
            &new,
            &anchors,
        )?;
        if anchors.is_empty() {
            self.warn_if_a_tag_is_a_path(&new.scope);
        }
        let mut shown: Vec<&Memory> = find::similar(&store.entries, &memory.claim)
            .into_iter()
            .map(|entry| &entry.memory)
            .collect();
        shown.push(&memory);
        let mut checked = loading::check_anchors(self.checkout, &shown, index);
        Ok(Remembered { memory: checked.pop().unwrap_or(memory), similar: checked })
    }

    /// Raises a memory's confidence, and confirms it against today's code.
    pub(crate) fn reinforce(self, id: &str, given: &Reinforcement) -> Result<Memory> {
        let store = loading::load_with_decisions(self.checkout);
        let entry = store.find_by_id(id)?;
        let index = loading::index_if(
            self.checkout,
            !given.files.is_empty() || !entry.memory.anchors.is_empty(),
        );
        let anchors = self.make_anchors(index.as_ref(), &given.files, Some(entry.memory.place))?;
        let code = index.as_ref().map(AnchorResolver::new);
        let memory = lifecycle::reinforce(&store, entry, given, &anchors, code.as_ref())?;
        Ok(code.map_or_else(|| memory.clone(), |code| code.check_memory(&memory)))
    }

    /// Replaces a memory with `new`, in the same place, and returns the replacement.
    pub(crate) fn supersede(self, id: &str, new: &NewMemory) -> Result<Memory> {
        new.check()?;
        let store = loading::load_with_decisions(self.checkout);
        let old = store.find_by_id(id)?;
        check_same_place(&old.memory, new)?;
        if old.memory.place == Place::Decisions {
            return self.supersede_decision(&old.memory, new);
        }
        let index = loading::index_if(
            self.checkout,
            !new.files.is_empty() || !old.memory.anchors.is_empty(),
        );
        let code = index.as_ref().map(AnchorResolver::new);
        let anchors = match &code {
            Some(code) if new.files.is_empty() => lifecycle::confirm_anchors(&old.memory, code),
            _ => self.make_anchors(index.as_ref(), &new.files, Some(old.memory.place))?,
        };
        let memory = lifecycle::supersede(&store, old, new, &anchors)?;
        prompts::withdraw(self.checkout, &[&old.memory]);
        Ok(code.map_or_else(|| memory.clone(), |code| code.check_memory(&memory)))
    }

    /// Corrects a memory's claim and keeps its id. Its evidence log keeps the old claim.
    #[cfg(feature = "ui")]
    pub(crate) fn reword(self, id: &str, new: &NewMemory) -> Result<Memory> {
        new.check()?;
        let store = loading::load_with_decisions(self.checkout);
        let old = store.find_by_id(id)?;
        let memory = lifecycle::reword(&store, old, new)?;
        prompts::withdraw(self.checkout, &[&old.memory]);
        Ok(memory)
    }

    /// Deletes a memory and the links to it, and returns what it was.
    pub(crate) fn forget(self, id: &str) -> Result<Memory> {
        let store = loading::load_with_decisions(self.checkout);
        let entry = store.find_by_id(id)?;
        self.delete(&store, &[entry])?;
        Ok(entry.memory.clone())
    }

    /// Takes a memory out of force, and logs the words by which the user withdrew it.
    #[cfg(feature = "evolve")]
    pub(crate) fn retract(self, id: &str, given: &Reinforcement) -> Result<Memory> {
        let store = loading::load(self.checkout);
        let entry = store.find_by_id(id)?;
        let memory = lifecycle::retract(&store, entry, given)?;
        prompts::withdraw(self.checkout, &[&entry.memory]);
        Ok(memory)
    }

    /// Deletes a proposal that nobody has reviewed. Unlike a forgotten memory, it may come back.
    #[cfg(feature = "evolve")]
    pub(crate) fn discard(self, id: &str) -> Result<()> {
        let store = loading::load(self.checkout);
        let entry = store.find_by_id(id)?;
        lifecycle::remove(&store, entry)?;
        lifecycle::unlink(&store, &[entry])
    }

    /// Moves a memory from the user's vault to the team's folder.
    pub(crate) fn promote(self, id: &str) -> Result<Memory> {
        let store = loading::load_with_decisions(self.checkout);
        let entry = store.find_by_id(id)?;
        let memory = lifecycle::promote(&store, entry, &loading::locations(self.checkout))?;
        Ok(loading::check_anchors(self.checkout, &[&memory], None).pop().unwrap_or(memory))
    }

    /// Moves a memory to the team's folder and confirms it. If either is refused, neither is done.
    #[cfg(feature = "evolve")]
    pub(crate) fn promote_and_reinforce(self, id: &str, given: &Reinforcement) -> Result<Memory> {
        let store = loading::reload_with_decisions(self.checkout);
        lifecycle::refuse_if_superseded(&store.find_by_id(id)?.memory)?;
        self.promote(id)?;
        self.reinforce(id, given)
    }

    /// Deletes every memory in one place, if `confirm` agrees to their number and the place.
    /// Returns how many were deleted.
    pub(crate) fn clear(
        self,
        place: Option<Place>,
        confirm: impl FnOnce(usize, Place) -> Result<bool>,
    ) -> Result<usize> {
        let has_custom_vault = self.checkout.environment.custom_vault().is_some();
        let place = place.unwrap_or(if has_custom_vault { Place::Vault } else { Place::Team });
        let store = loading::load(self.checkout);
        let entries: Vec<&Entry> =
            store.entries.iter().filter(|entry| entry.memory.place == place).collect();
        if entries.is_empty() || !confirm(entries.len(), place)? {
            return Ok(0);
        }
        self.delete(&store, &entries)?;
        Ok(entries.len())
    }

    /// Lowers the confidence of memories that nobody has confirmed lately, and returns those that
    /// changed.
    pub(crate) fn sweep(self, place: Option<Place>, dry_run: bool) -> Result<Vec<Memory>> {
        let store = loading::load(self.checkout);
        let entries: Vec<&Entry> = store
            .entries
            .iter()
            .filter(|entry| place.is_none_or(|place| entry.memory.place == place))
            .collect();
        let has_anchors = entries.iter().any(|entry| !entry.memory.anchors.is_empty());
        let index = loading::index_if(self.checkout, has_anchors);
        let changed = sweep::sweep(
            &store,
            &entries,
            index.as_ref().map(AnchorResolver::new).as_ref(),
            dry_run,
        )?;
        let dormant: Vec<&Memory> =
            changed.iter().filter(|memory| !dry_run && !memory.is_in_force()).collect();
        prompts::withdraw(self.checkout, &dormant);
        Ok(loading::check_anchors(self.checkout, &Vec::from_iter(&changed), index))
    }

    pub(crate) fn export(self, query: &MemoryQuery) -> Result<Value> {
        let store = loading::load_with_decisions(self.checkout);
        let is_wanted = query.filter();
        let entries: Vec<&Entry> =
            store.entries.iter().filter(|entry| is_wanted(&entry.memory)).collect();
        transfer::export(&store, &entries)
    }

    pub(crate) fn import(self, records: &[Value], place: Option<Place>) -> Result<Imported> {
        let store = loading::load_with_decisions(self.checkout);
        transfer::import(&loading::locations(self.checkout), &store, records, place)
    }

    /// Returns an error for each file of the team's memory that cannot be read.
    pub(crate) fn unreadable_team_files(self) -> Vec<Error> {
        std::mem::take(&mut MemoryStore::load_team(&loading::locations(self.checkout)).problems)
    }

    fn delete(self, store: &MemoryStore, entries: &[&Entry]) -> Result<()> {
        let locations = loading::locations(self.checkout);
        // Only a memory that is really gone gets a tombstone.
        let mut removed = Vec::new();
        let mut outcome = Ok(());
        for &entry in entries {
            outcome = lifecycle::remove(store, entry);
            if outcome.is_err() {
                break;
            }
            removed.push(entry);
        }
        if removed.is_empty() {
            return outcome;
        }

        let memories: Vec<&Memory> = removed.iter().map(|entry| &entry.memory).collect();
        if let Err(cause) = tombstones::write(&locations, &memories) {
            self.checkout
                .warn(format!("`evolve` may find the forgotten memory again: {}", cause.message()));
        }
        lifecycle::unlink(store, &removed)?;
        prompts::withdraw(self.checkout, &memories);
        // Loading the memories again drops the deleted ones from the cache.
        MemoryStore::load(&locations);
        outcome
    }

    /// Records a new entry in decisions.json, which inherits the tags and files that `new` leaves
    /// out.
    fn supersede_decision(self, old: &Memory, new: &NewMemory) -> Result<Memory> {
        let Some(rationale) = new.text.clone() else {
            return Err(Error::invalid_input("a decision needs its reason")
                .with_hint("give the reason as the new memory's text")
                .with_remedy(Remedy::GiveDecisionReason));
        };
        let mut files = new.files.clone();
        if files.is_empty() {
            let anchors =
                loading::check_anchors(self.checkout, &[old], None).swap_remove(0).anchors;
            let present =
                anchors.into_iter().filter(|anchor| anchor.freshness == Freshness::Current);
            files.extend(present.map(|anchor| anchor.path));
        }
        let decision = Decision {
            title: new.claim.clone(),
            status: "accepted".to_owned(),
            tags: if new.scope.is_empty() { old.scope.clone() } else { new.scope.clone() },
            files,
            rationale,
            ..Decision::default()
        };
        let recorded =
            Context::of(self.checkout).record_decision(decision, std::slice::from_ref(&old.id))?;
        let store = loading::load_with_decisions(self.checkout);
        let entry = store.find_by_id(recorded["id"].as_str().unwrap_or_default())?;
        Ok(loading::check_anchors(self.checkout, &[&entry.memory], None).swap_remove(0))
    }

    /// Makes an anchor of each `PATH`, `PATH:SYMBOL` or glob that the user typed.
    fn make_anchors(
        self,
        index: Option<&Index>,
        typed: &[String],
        place: Option<Place>,
    ) -> Result<Vec<Anchor>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        let code = AnchorResolver::new(index);
        let mut anchors = Vec::new();
        for typed in typed {
            let Target { path, symbol } = Target::parse(self.checkout, index, typed)?;
            if !code.is_glob(&path) {
                if !code.is_hidden(&path) {
                    index.require(&path)?;
                }
                if place == Some(Place::Global) {
                    return Err(Error::invalid_input(format!(
                        "a memory for all projects cannot be attached to {path}"
                    ))
                    .with_hint("give a glob such as `*.sql`, or make the memory personal"));
                }
            }
            anchors.push(code.make_anchor(&path, symbol)?);
        }
        Ok(anchors)
    }

    fn warn_if_a_tag_is_a_path(self, tags: &[String]) {
        let exists = |path: RelPathBuf| self.checkout.root().join(path).exists();
        if let Some(tag) =
            tags.iter().find(|tag| tag.contains('/') && RelPathBuf::parse(tag).is_some_and(exists))
        {
            self.checkout.warn(format!(
                "the scope `{tag}` is only a tag; to show the memory with that code, give the path as its file"
            ));
        }
    }
}

/// Refuses a replacement that asks for another place. decisions.json counts as the team's.
fn check_same_place(old: &Memory, new: &NewMemory) -> Result<()> {
    match (old.place, new.place) {
        (_, None) | (Place::Decisions, Some(Place::Team)) => Ok(()),
        (old_place, Some(new_place)) if old_place == new_place => Ok(()),
        _ => {
            let message = format!(
                "{} is kept in `{}`, and so would its successor be",
                old.id,
                old.place.as_str()
            );
            Err(Error::invalid_input(message).with_hint("add a new memory in the other place"))
        }
    }
}
