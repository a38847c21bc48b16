//! Gemini CLI's transcripts. Each is one JSON document, or a log of changes to replay.

mod messages;
mod records;

use std::io;
use std::path::Path;

use records::ChatReader;

use super::format::{Format, Transcript};
use super::reader::{Progress, read_records};
use crate::sessions::archive::writer::ArchiveWriter;
use crate::sessions::clean::clean_label;
use crate::sessions::files::{files_below, paths_in, read_text, stem};
use crate::sessions::json::{Json, Object};
use crate::sessions::model::{SessionInfo, SessionLocation};

pub(super) struct Gemini;

impl Format for Gemini {
    /// Sessions lie in `PROJECT/chats/`, and subagents in a folder there named after their parent.
    fn find_transcripts(&self, folder: &Path) -> Vec<Transcript> {
        let is_json = |name: &str| name.ends_with(".jsonl") || name.ends_with(".json");
        paths_in(folder)
            .flat_map(|project| files_below(&project.join("chats"), 1))
            .filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_json))
            .map(|path| Transcript::file(stem(&path), path))
            .collect()
    }

    fn recognizes_record(&self, record: &Object<'_>) -> bool {
        record.has("projectHash") || record.has("messages") || record.has("$set")
    }

    fn head(&self, path: &Path) -> SessionInfo {
        let chats = path.ancestors().find(|folder| folder.ends_with("chats"));
        let cwd = chats.and_then(Path::parent).and_then(project_root);
        let parent = match (chats, path.parent()) {
            (Some(chats), Some(folder)) if folder != chats => Some(clean_label(&stem(folder))),
            _ => None,
        };
        SessionInfo {
            id: clean_label(&stem(path)),
            parent,
            home: SessionLocation {
                cwd: cwd.map(|cwd| clean_label(&cwd)),
                ..SessionLocation::default()
            },
            ..SessionInfo::default()
        }
    }

    fn read(
        &self,
        path: &Path,
        from: &Progress,
        until: u64,
        writer: &mut ArchiveWriter,
    ) -> io::Result<Progress> {
        read_records::<ChatReader>(path, from, until, writer)
    }

    /// A pretty-printed document has no line that is a whole record.
    fn recognizes_file(&self, _path: &Path, start: &str) -> bool {
        start.contains("\"projectHash\"")
    }

    /// A later record may replace or withdraw any earlier one.
    fn can_skip_to_end(&self) -> bool {
        false
    }
}

/// Returns the root of the project that Gemini keeps in `tmp/PROJECT`. No record names it, but a
/// file in that folder may, or else Gemini's list of projects.
fn project_root(project: &Path) -> Option<String> {
    if let Some(root) = read_text(&project.join(".project_root")) {
        return Some(root);
    }
    let listing = read_text(&project.parent()?.with_file_name("projects.json"))?;
    let projects = Json::new(listing.trim()).object().object("projects").fields;
    let (root, _) = projects.into_iter().find(|(_, name)| project.ends_with(&*name.text()))?;
    Some(root.into_owned())
}
