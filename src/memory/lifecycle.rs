//! Changing memory files: adding, confirming, replacing, promoting and deleting them.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::anchors::AnchorResolver;
use super::dir::{MemoryDir, file_name_of, new_id};
use super::entry::Entry;
use super::fields::{self, DEFAULT_CONFIDENCE, LINK_KEYS};
use super::file::{MemoryFile, anchors_to_json, hash_claim};
use super::locations::Locations;
use super::record::{
    Anchor, EXTRACTED_EVIDENCE, Evidence, Freshness, MIN_ACTIVE_CONFIDENCE, Memory, MemoryStatus,
    Place, round_confidence,
};
use super::requests::{NewMemory, Reinforcement};
use super::store::MemoryStore;
use crate::base::error::{Error, Result};
use crate::base::text::redact::redact;
use crate::context::format::{now, sparse_json};

/// Each confirmation adds this much confidence, up to `MAX_REINFORCED_CONFIDENCE`.
const REINFORCEMENT_STEP: f64 = 0.1;
const MAX_REINFORCED_CONFIDENCE: f64 = 0.95;

/// Stores `new` in `dir` under a new id.
pub(super) fn add(dir: &MemoryDir, new: &NewMemory, anchors: &[Anchor]) -> Result<Memory> {
    let _lock = dir.lock()?;
    dir.save(&file_name_of(&new_id()), &new_file(new, anchors, None))
}

/// Raises a memory's confidence and makes it active. Any `anchors` replace its own. If there are
/// none, its own are confirmed against `code`.
pub(super) fn reinforce(
    store: &MemoryStore,
    entry: &Entry,
    given: &Reinforcement,
    anchors: &[Anchor],
    code: Option<&AnchorResolver<'_>>,
) -> Result<Memory> {
    given.check()?;
    // A repeat that `evolve` found does not mean that anyone checked the claim against the code.
    let is_by_a_person = given.said_at.is_none();
    store.require_dir_of(entry)?.edit(&entry.file_name, |file, memory| {
        refuse_if_superseded(memory)?;
        file.set("confidence", reinforced_confidence(memory.confidence));
        file.set("status", MemoryStatus::Active);
        file.set("touchedAt", now());
        file.remove("decays");
        if !anchors.is_empty() {
            file.set("anchors", anchors_to_json(anchors));
        } else if is_by_a_person && let Some(code) = code {
            file.update_anchors(&confirm_anchors(memory, code));
        }
        file.append_evidence(&evidence(
            "reinforce",
            given.text.as_deref(),
            given.source.as_deref(),
            given.said_at.as_deref(),
        ));
        Ok(())
    })
}

/// Returns a confidence that is never lower than before, and always high enough to be active.
fn reinforced_confidence(before: f64) -> f64 {
    let raised = (before + REINFORCEMENT_STEP).min(MAX_REINFORCED_CONFIDENCE);
    round_confidence(raised.max(before).max(MIN_ACTIVE_CONFIDENCE))
}

/// Replaces `old` with `new` in the same folder, and returns the replacement. The new file is
/// written first, so that a crash leaves both memories active rather than neither.
pub(super) fn supersede(
    store: &MemoryStore,
    old: &Entry,
    new: &NewMemory,
    anchors: &[Anchor],
) -> Result<Memory> {
    let dir = store.require_dir_of(old)?;
    let mut successor = Memory::default();
    dir.edit(&old.file_name, |file, memory| {
        refuse_if_superseded(memory)?;
        successor = dir.save(&file_name_of(&new_id()), &new_file(new, anchors, Some(memory)))?;
        set_successor(file, &successor.id);
        Ok(())
    })?;
    Ok(successor)
}

/// Marks `old` as replaced by a memory that is stored already.
#[cfg(feature = "evolve")]
pub(crate) fn mark_superseded(
    store: &MemoryStore,
    old: &Entry,
    successor_id: &str,
) -> Result<Memory> {
    store.require_dir_of(old)?.edit(&old.file_name, |file, _| {
        set_successor(file, successor_id);
        Ok(())
    })
}

/// Makes a memory dormant because the user has taken it back in the words that are `given`.
#[cfg(feature = "evolve")]
pub(super) fn retract(store: &MemoryStore, entry: &Entry, given: &Reinforcement) -> Result<Memory> {
    store.require_dir_of(entry)?.edit(&entry.file_name, |file, _| {
        file.set("status", MemoryStatus::Dormant);
        let Reinforcement { text, source, said_at, .. } = given;
        file.append_evidence(&evidence(
            "withdraw",
            text.as_deref(),
            source.as_deref(),
            said_at.as_deref(),
        ));
        Ok(())
    })
}

fn set_successor(file: &mut MemoryFile, successor_id: &str) {
    file.set("status", MemoryStatus::Superseded);
    file.set("supersededBy", successor_id);
}

/// Replaces a memory's claim, and logs the old claim as evidence.
#[cfg(feature = "ui")]
pub(super) fn reword(store: &MemoryStore, entry: &Entry, new: &NewMemory) -> Result<Memory> {
    store.require_dir_of(entry)?.edit(&entry.file_name, |file, memory| {
        file.set_claim(&redact(&new.claim), memory.notes.as_deref());
        file.append_evidence(&evidence("edit", Some(&memory.claim), new.source.as_deref(), None));
        Ok(())
    })
}

/// Deletes the file of `entry`.
pub(super) fn remove(store: &MemoryStore, entry: &Entry) -> Result<()> {
    let dir = store.require_dir_of(entry)?;
    let _lock = dir.lock()?;
    dir.remove(&entry.file_name)
}

/// Deletes the links that other memories have to `entries`.
pub(super) fn unlink(store: &MemoryStore, entries: &[&Entry]) -> Result<()> {
    let deleted: HashSet<&str> = entries.iter().map(|entry| entry.memory.id.as_str()).collect();
    for entry in &store.entries {
        let Some(dir) = store.dir_of(entry) else { continue };
        if !deleted.contains(entry.memory.id.as_str()) && links_to_any(&entry.memory, &deleted) {
            dir.edit(&entry.file_name, |file, _| {
                remove_links(file, &deleted);
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn links_to_any(memory: &Memory, ids: &HashSet<&str>) -> bool {
    let succession = memory.supersedes.iter().chain(&memory.superseded_by);
    succession.chain(&memory.related).chain(&memory.conflicts).any(|id| ids.contains(id.as_str()))
}

fn remove_links(file: &mut MemoryFile, ids: &HashSet<&str>) {
    for key in LINK_KEYS {
        let mut links: Vec<Value> = fields::list(&file.front_matter[key]).cloned().collect();
        let count_before = links.len();
        links.retain(|link| link.as_str().is_none_or(|id| !ids.contains(id)));
        if links.len() == count_before {
            continue;
        }
        if links.is_empty() {
            file.remove(key);
        } else {
            file.set(key, links);
        }
    }
}

/// Moves a memory's file from the vault into the team's folder.
pub(super) fn promote(store: &MemoryStore, entry: &Entry, locations: &Locations) -> Result<Memory> {
    let source = store.require_dir_of(entry)?;
    let name = &entry.file_name;
    if source.place == Place::Team || locations.team_dir()?.folder.join(name).exists() {
        return Err(Error::precondition(format!("{} is the team's already", entry.memory.id)));
    }
    // This may create files, so it comes after the checks.
    let team = locations.dir_for_writing(Some(Place::Team))?;
    let _source_lock = source.lock()?;
    // A custom vault may be the team's own folder, which cannot be locked twice.
    let _team_lock = if team.lock_folder == source.lock_folder { None } else { Some(team.lock()?) };
    let memory = team.save(name, &source.open(name)?.redacted())?;
    source.remove(name)?;
    Ok(memory)
}

/// Makes a memory's anchors afresh on today's code. One whose code is missing or cannot be seen
/// stays as it is.
pub(super) fn confirm_anchors(memory: &Memory, code: &AnchorResolver<'_>) -> Vec<Anchor> {
    let remake = |anchor: &Anchor| {
        let resolved = code.resolve(anchor);
        if resolved.freshness == Freshness::Missing || code.is_hidden(&resolved.path) {
            return None;
        }
        code.make_anchor(&resolved.path, resolved.symbol.as_deref()).ok()
    };
    memory.anchors.iter().map(|anchor| remake(anchor).unwrap_or_else(|| anchor.clone())).collect()
}

/// Makes the file of `new`, which takes its unset tags, kind and confidence from `replaced`.
fn new_file(new: &NewMemory, anchors: &[Anchor], replaced: Option<&Memory>) -> MemoryFile {
    let tags = match replaced {
        Some(old) if new.scope.is_empty() => &old.scope,
        _ => &new.scope,
    };
    // Tags are redacted before their case is lowered, after which a secret would not be recognized.
    let tags: Vec<String> = tags.iter().map(|tag| redact(tag).into_owned()).collect();
    let default_confidence =
        replaced.map_or(DEFAULT_CONFIDENCE, |old| old.confidence.max(DEFAULT_CONFIDENCE));
    let claim = redact(&new.claim);
    let front_matter = json!({
        "kind": new.kind.or(replaced.map(|old| old.kind)).unwrap_or_default(),
        "status": new.status.unwrap_or_default(),
        "confidence": new.confidence.unwrap_or(default_confidence),
        "scope": fields::normalize_tags(&tags),
        "anchors": anchors_to_json(anchors),
        "subject": new.subject,
        "predicate": new.predicate,
        "object": new.object,
        "supersedes": Vec::from_iter(replaced.map(|old| &old.id)),
        "related": new.related,
        "conflicts": new.conflicts,
        "createdAt": now(),
        "extracted": new.said_at.is_some().then(|| hash_claim(&claim)),
    });
    let mut file = MemoryFile::new(&sparse_json(&front_matter), &claim, None);
    file.append_evidence(&evidence(
        if replaced.is_some() { "supersede" } else { "original" },
        new.text.as_deref(),
        new.source.as_deref(),
        new.said_at.as_deref(),
    ));
    file.redacted()
}

/// Makes an entry for a memory's log. One with a `said_at` comes from `evolve`, whatever its
/// `kind`.
fn evidence(
    kind: &str,
    text: Option<&str>,
    source: Option<&str>,
    said_at: Option<&str>,
) -> Evidence {
    let kind = if said_at.is_some() { EXTRACTED_EVIDENCE } else { kind };
    let clean = |text: &str| Some(redact(text.trim()).into_owned()).filter(|text| !text.is_empty());
    Evidence {
        at: Some(said_at.map_or_else(now, str::to_owned)),
        kind: Some(kind.to_owned()),
        text: text.and_then(clean),
        source: source.and_then(clean),
    }
}

/// Fails if `memory` has a successor. Once that is forgotten, the memory may be taken up again.
pub(super) fn refuse_if_superseded(memory: &Memory) -> Result<()> {
    match (&memory.superseded_by, memory.status) {
        (Some(successor), MemoryStatus::Superseded) => {
            Err(Error::precondition(format!("{} is superseded", memory.id))
                .with_hint(format!("{successor} has taken its place")))
        }
        _ => Ok(()),
    }
}
