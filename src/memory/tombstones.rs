//! Recording that a memory was forgotten, so that `evolve` does not extract it again.
//!
//! A tombstone is an empty file named after the hash of a key, which is a claim's digest, or a
//! passage or turn that the claim came from. Tombstones lie in the vault so that they are synced, and
//! reveal none of the forgotten text. Their names are stored data, which `spec.md` describes.

use std::path::PathBuf;

use super::dir::MemoryDir;
use super::locations::Locations;
use super::record::{Memory, Place};
use super::stance::Stance;
use super::vault::TOMBSTONE_FOLDER;
use crate::base::error::{Error, Result};
use crate::base::fs::write_durably;

const NAME_HEX_DIGITS: usize = 24;

/// Writes a tombstone for the claim of each of `memories`, and for each passage that it quotes.
pub(super) fn write(locations: &Locations, memories: &[&Memory]) -> Result<()> {
    let dir = locations.dir_for_writing(Some(Place::Personal))?;
    for key in memories.iter().flat_map(|memory| keys_of(memory)) {
        let path = tombstone_path(&dir, &key);
        write_durably(&path, b"").map_err(|cause| Error::io("write", &path, cause))?;
    }
    Ok(())
}

/// Tells whether the user has forgotten a memory that took this stance, or quoted this passage.
#[cfg(feature = "evolve")]
pub(crate) fn is_forgotten(
    locations: &Locations,
    stance: &Stance,
    source: &str,
    quote: &str,
) -> bool {
    has_tombstone(locations, &passage_key(source, quote))
        || has_tombstone(locations, &stance.digest())
}

/// Tells whether the user has forgotten a memory that came from the turn that `source` names.
#[cfg(feature = "evolve")]
pub(crate) fn is_turn_forgotten(locations: &Locations, source: &str) -> bool {
    has_tombstone(locations, source)
}

#[cfg(feature = "evolve")]
fn has_tombstone(locations: &Locations, key: &str) -> bool {
    locations.personal_dirs().iter().any(|dir| tombstone_path(dir, key).exists())
}

fn keys_of(memory: &Memory) -> Vec<String> {
    let mut keys = Vec::new();
    for evidence in &memory.evidence {
        if let (Some(source), Some(quote)) = (&evidence.source, &evidence.text) {
            keys.push(passage_key(source, quote));
            // A model may quote other words of the turn, and word its claim in another way.
            if source.starts_with("session:") {
                keys.push(source.clone());
            }
        }
    }
    keys.push(Stance::of(&memory.claim).digest());
    keys
}

fn passage_key(source: &str, quote: &str) -> String {
    format!("{source} {quote}")
}

fn tombstone_path(dir: &MemoryDir, key: &str) -> PathBuf {
    let hash = blake3::hash(key.as_bytes()).to_hex();
    dir.folder.join(TOMBSTONE_FOLDER).join(&hash[..NAME_HEX_DIGITS])
}
