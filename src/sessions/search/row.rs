//! What the catalog knows about one archived session.

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::fs::Stamp;
use crate::sessions::agents::format_of;
use crate::sessions::archive::file::{Archive, Block};
use crate::sessions::model::{SessionInfo, stable_hash};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SessionRow {
    pub(crate) head: SessionInfo,
    /// The name of the archive's file, and the stamp that it had when this row was made.
    pub(super) archive_name: String,
    pub(super) archive_stamp: Stamp,
    /// Whether the archive has been redacted by today's rules.
    pub(super) is_redacted: bool,
    /// Identifies the agent's own transcript, from which the archive was made.
    pub(super) source_key: String,
    /// The path of that transcript, and the stamp that it had when it was last read.
    pub(crate) source_path: String,
    pub(crate) source_stamp: u64,
    /// The number of turns, and how many of them are prompts.
    pub(crate) turns: u32,
    pub(crate) prompts: u32,
    /// Hashes of the names, without their folders, of the files that the session edited.
    edited_name_hashes: Vec<u32>,
    pub(super) blocks: Vec<IndexedBlock>,
    /// For a fork, the id of the session that it was copied from.
    pub(crate) fork_of: Option<String>,
    /// For a fork, how many of its first turns are copies, and how many of those are prompts.
    pub(crate) inherited_turns: u32,
    pub(crate) inherited_prompts: u32,
}

/// A block of an archive's turns, which the search index treats as one document. When a session
/// grows, only its last blocks change, so the others need not be indexed again.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct IndexedBlock {
    pub(super) turns: Range<u32>,
    /// The size of the turns' text.
    pub(super) bytes: u32,
    /// This changes whenever what is indexed of the block would.
    fingerprint: u64,
    /// The block's number in the search index, once it is there.
    pub(super) document: Option<u32>,
}

impl SessionRow {
    /// Describes `archive`. The blocks that are unchanged since the `previous` row stay indexed.
    pub(super) fn new(
        archive: &Archive,
        archive_name: String,
        archive_stamp: Stamp,
        previous: Option<Self>,
    ) -> Self {
        let documents: HashMap<u64, u32> = (previous.iter().flat_map(|row| &row.blocks))
            .filter_map(|block| Some((block.fingerprint, block.document?)))
            .collect();
        let footer = &archive.footer;
        let mut blocks = Vec::with_capacity(footer.blocks.len());
        for block in &footer.blocks {
            let fingerprint = fingerprint(archive, block);
            blocks.push(IndexedBlock {
                turns: block.turns.clone(),
                bytes: block.bytes,
                fingerprint,
                document: documents.get(&fingerprint).copied(),
            });
        }
        Self {
            head: footer.head.clone(),
            archive_name,
            archive_stamp,
            is_redacted: footer.is_redacted(),
            source_key: footer.origin.key.clone(),
            source_path: footer.origin.path.clone(),
            source_stamp: footer.origin.stamp,
            turns: archive.len(),
            prompts: footer.blocks.iter().map(|block| block.prompts).sum(),
            edited_name_hashes: archive
                .edited_files()
                .iter()
                .map(|path| file_name_hash(path))
                .collect(),
            blocks,
            fork_of: None,
            inherited_turns: 0,
            inherited_prompts: 0,
        }
    }

    /// Tells whether the session edited a file with the same name as `path`. This rules out most
    /// sessions without opening their archives.
    pub(crate) fn may_have_edited(&self, path: &str) -> bool {
        self.edited_name_hashes.contains(&file_name_hash(path))
    }

    pub(crate) fn has_edits(&self) -> bool {
        !self.edited_name_hashes.is_empty()
    }

    pub(super) fn open_archive(&self, archive_folder: &Path) -> Result<Archive> {
        let mut archive = Archive::open(&archive_folder.join(&self.archive_name))?;
        // The catalog may know of a worktree that was not known when the archive was written.
        archive.footer.head.home.worktree.clone_from(&self.head.home.worktree);
        Ok(archive)
    }

    /// Returns a hash that changes whenever the session's own turns do.
    #[cfg(feature = "embeddings")]
    pub(crate) fn content_hash(&self) -> u64 {
        self.blocks.iter().fold(self.inherited_turns.into(), |hash, block| hash ^ block.fingerprint)
    }

    /// Returns the numbers that the session's blocks have in the search index.
    pub(super) fn documents(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().filter_map(|block| block.document)
    }

    /// Tells whether the agent still has its own transcript.
    pub(crate) fn source_exists(&self) -> bool {
        format_of(self.head.agent).exists(Path::new(&self.source_path))
    }
}

fn fingerprint(archive: &Archive, block: &Block) -> u64 {
    // The session's title is indexed with its last block.
    let is_last = block.turns.end == archive.len();
    let title = if is_last { archive.head().title.as_str() } else { "" };
    stable_hash(&format!("{:?} {} {} {title}", block.turns, block.span.crc, block.span.length))
}

/// `path` is as an agent wrote it, on any operating system.
fn file_name_hash(path: &str) -> u32 {
    stable_hash(path.rsplit(['/', '\\']).next().unwrap_or(path)) as u32
}
