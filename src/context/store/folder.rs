//! Finding a project's context folder, and reading and writing the files in it safely.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::names::{
    AGENT_FILES, BASE_FILE, CHANGELOG_FILE, CONTEXT_FOLDER, GITIGNORE_FILE, JOURNAL_FILE,
};
use crate::base::error::{Error, Result};
use crate::base::fs::{
    RelPath, RelPathBuf, TextStyle, confine, decode, read_if_present, remove_abandoned_drafts,
    write_durably,
};
use crate::base::log::OkOrLog;
use crate::base::text::sorted_set;
use crate::context::format::{Doc, file};
use crate::git::{Git, Staged, StagedVersion};

/// In a context folder outside the project, this file holds the path of the project's root.
const OWNER_FILE: &str = ".lodemap/owner";
const MEMORY_FOLDER: &str = "memory";
const MARKDOWN_EXTENSIONS: [&str; 3] = ["markdown", "md", "mdc"];

/// The files that belong to one checkout, and are listed in the folder's `.gitignore`.
const LOCAL_FILES: [&str; 7] = [
    ".lodemap/history/",
    ".lodemap/journal",
    ".lock",
    ".lodemap-*.tmp",
    ".watchlog.json",
    "export.md",
    "export.json",
];

// Other tools use the name `.context` too. A folder is in this format if it has one of the state
// files, enough of the documents, or a document with one of the signatures.
const STATE_FILES: [&str; 3] = [BASE_FILE, JOURNAL_FILE, ".prelude"];
const MIN_DOCS_WITHOUT_SIGNATURE: usize = 4;
const FORMAT_SIGNATURES: [&str; 5] =
    ["/prelude/schemas/", "\"createdAt\"", "\"decisions\"", "\"mustUse\"", "\"directories\""];

/// A project's context folder, which need not exist yet.
#[derive(Clone)]
pub(crate) struct ContextFolder {
    /// The project's root.
    pub(crate) root: PathBuf,
    /// The folder that holds the context folder. Symlinks are trusted up to here, and not below.
    parent: PathBuf,
    name: String,
    /// If this is set, files are read as they are staged in git, and must not be written.
    staged: Option<Arc<Staged>>,
}

impl ContextFolder {
    /// Returns `.context` in `root` or, given `external_parent`, the project's folder in that.
    pub(crate) fn locate(root: &Path, external_parent: Option<&Path>) -> Self {
        let name = match external_parent {
            Some(parent) => external_name(root, parent),
            None => CONTEXT_FOLDER.to_owned(),
        };
        let parent = external_parent.unwrap_or(root).to_owned();
        Self { root: root.to_owned(), parent, name, staged: None }
    }

    /// Returns a view of the folder as the next commit would have it.
    pub(crate) fn as_staged(&self, staged: &Arc<Staged>) -> Self {
        Self { staged: Some(Arc::clone(staged)), ..self.clone() }
    }

    /// Returns the folder as it is on disk, if this is a view of what is staged.
    pub(super) fn unstaged(&self) -> Option<Self> {
        self.staged.is_some().then(|| Self { staged: None, ..self.clone() })
    }

    /// Tells whether the next commit would have a context to compare with its code.
    pub(crate) fn is_staged(&self, staged: &Staged) -> Result<bool> {
        if !self.is_in_project() {
            return self.exists();
        }
        let folder = RelPath::new(&self.name);
        let has_document = Doc::ALL.iter().any(|doc| staged.has(&folder.child(doc.file_name())));
        Ok(has_document && self.exists().ok_or_log("recognize the context folder").is_some())
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.parent.join(&self.name)
    }

    /// Returns the name by which messages refer to the folder.
    pub(crate) fn label(&self) -> String {
        if self.is_in_project() { self.name.clone() } else { self.path().display().to_string() }
    }

    pub(super) fn is_in_project(&self) -> bool {
        self.parent == self.root && self.name == CONTEXT_FOLDER
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// Tells whether there is a context here. Fails if the folder belongs to another tool.
    pub(crate) fn exists(&self) -> Result<bool> {
        let path = self.confined_path()?;
        let names: Vec<OsString> = match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name()).collect(),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(false),
            Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
                return Err(self.other_tool_error());
            }
            Err(cause) => return Err(Error::io("read", &path, cause)),
        };
        if self.is_in_our_format() {
            Ok(true)
        } else if names.iter().all(|name| may_exist_without_context(name)) {
            Ok(false)
        } else {
            Err(self.other_tool_error())
        }
    }

    fn is_in_our_format(&self) -> bool {
        if STATE_FILES.iter().any(|name| self.has(name)) {
            return true;
        }
        let docs: Vec<Doc> = Doc::ALL.into_iter().filter(|doc| self.has(doc.file_name())).collect();
        docs.len() >= MIN_DOCS_WITHOUT_SIGNATURE || docs.iter().any(|&doc| self.has_signature(doc))
    }

    fn has_signature(&self, doc: Doc) -> bool {
        let bytes = self.read(doc.file_name()).ok_or_log("read a context file").flatten();
        let Some(text) = bytes.and_then(decode) else { return false };
        FORMAT_SIGNATURES.iter().any(|signature| text.contains(signature))
    }

    fn other_tool_error(&self) -> Error {
        let label = self.label();
        Error::precondition(format!("{label} belongs to another tool, and has been left as it is"))
            .with_hint(
                "set LODEMAP_ROOT to a folder outside the project, and lodemap keeps its files there",
            )
    }

    /// Returns the error for a context that does not exist, or that a sparse checkout hides.
    pub(crate) fn missing_error(&self) -> Error {
        if let Err(hidden) = self.require_checked_out() {
            return hidden;
        }
        Error::precondition(format!("there is no context in {}", self.path().display()))
            .with_hint("run `lodemap init`")
    }

    /// Fails if a sparse checkout hides the context. A new one written in its place would replace
    /// the team's in the next commit.
    pub(crate) fn require_checked_out(&self) -> Result<()> {
        if self.is_in_project()
            && let Some(git) = Git::open(&self.root)
            && git.outside_sparse_checkout().iter().any(|path| path.starts_with(".context/"))
        {
            return Err(Error::precondition(".context is outside this sparse checkout")
                .with_hint("run `git sparse-checkout add .context`"));
        }
        Ok(())
    }

    /// Returns the folder's path, or fails if it is a symlink.
    pub(super) fn confined_path(&self) -> Result<PathBuf> {
        confine::join_without_symlinks(&self.parent, &self.name)
    }

    /// Returns the path of the file `name`. The agents' files are in the project's root, and all
    /// others are in the context folder, where no symlink is followed.
    pub(super) fn file_path(&self, name: &str) -> Result<PathBuf> {
        if AGENT_FILES.contains(&name) {
            self.agent_file_path(name)
        } else {
            confine::join_without_symlinks(&self.parent, &format!("{}/{name}", self.name))
        }
    }

    /// Resolves an agent's file, which may link only to Markdown or to another agent's file. A
    /// cloned repository controls both the link and the block's text, which must not reach a script.
    fn agent_file_path(&self, name: &str) -> Result<PathBuf> {
        let path = confine::resolve_within(&self.root, name)?;
        let target = path.file_name().unwrap_or_default().to_string_lossy();
        let is_markdown = MARKDOWN_EXTENSIONS.contains(&RelPath::new(&target).extension());
        if !is_markdown && !AGENT_FILES.contains(&&*target) {
            let message = format!("{name} links to {target}, which is not Markdown");
            return Err(Error::precondition(message).with_hint("point it at a .md file"));
        }
        Ok(path)
    }

    /// Returns the path of the file `name` relative to the project's root, if it is in the project.
    pub(super) fn path_in_project(&self, name: &str) -> Option<RelPathBuf> {
        if !self.is_in_project() && !AGENT_FILES.contains(&name) {
            return None;
        }
        let path = self.file_path(name).ok_or_log("resolve a context file")?;
        RelPathBuf::from_path(&path, &self.root)
    }

    /// Reads the file `name`. Returns `None` if there is no such file.
    pub(crate) fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.file_path(name)?;
        if let Some(staged) = &self.staged
            && let Some(relative) = self.path_in_project(name)
        {
            match staged.version(&relative)? {
                StagedVersion::Absent => return Ok(None),
                StagedVersion::Contents(contents) => return Ok(Some(contents)),
                StagedVersion::SameAsWorkingFile => {}
            }
        }
        read_if_present(&path)
    }

    /// Reads and parses the file `name`. A missing file gives null.
    pub(crate) fn read_json(&self, name: &str) -> Result<Value> {
        self.read(name)?.map_or(Ok(Value::Null), |bytes| file::parse(name, &bytes))
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.file_path(name)?;
        write_durably(&path, contents).map_err(|cause| Error::io("write", &path, cause))
    }

    pub(crate) fn memory_folder(&self) -> Result<PathBuf> {
        self.file_path(MEMORY_FOLDER)
    }

    /// Returns the path of a subfolder for files that are generated on request.
    pub(crate) fn local_folder(&self, name: &str) -> Result<PathBuf> {
        // The context need not exist, but the folder must not belong to another tool.
        self.exists()?;
        self.file_path(&format!(".lodemap/{name}"))
    }

    /// Records the folder's owner, removes temporary files that a crash left, and makes sure that
    /// git ignores the local files.
    pub(crate) fn prepare_for_writing(&self) -> Result<()> {
        self.record_owner()?;
        self.remove_abandoned_drafts();
        self.ignore_local_files()
    }

    /// Removes the temporary files that a crash left beside the context's files and the agents'.
    pub(crate) fn remove_abandoned_drafts(&self) {
        let beside = [GITIGNORE_FILE, BASE_FILE].into_iter().chain(AGENT_FILES);
        let paths = beside.filter_map(|name| self.file_path(name).ok_or_log("resolve a file"));
        let mut folders: Vec<PathBuf> =
            paths.filter_map(|path| Some(path.parent()?.to_owned())).collect();
        folders.push(self.root.clone());
        folders.extend(self.memory_folder().ok_or_log("resolve the memories' folder"));
        for folder in sorted_set(folders) {
            remove_abandoned_drafts(&folder);
        }
    }

    fn record_owner(&self) -> Result<()> {
        let root = self.root.as_os_str().as_encoded_bytes();
        if !self.is_in_project() && self.read(OWNER_FILE)?.as_deref() != Some(root) {
            self.write(OWNER_FILE, root)?;
        }
        Ok(())
    }

    fn ignore_local_files(&self) -> Result<()> {
        let existing = self.read(GITIGNORE_FILE)?.unwrap_or_default();
        let text = decode(existing.clone()).unwrap_or_default();
        // Once the first line is there, the team is free to edit the rest.
        if text.contains(".lodemap/history") {
            return Ok(());
        }
        let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let added = TextStyle::of(&existing)
            .encode_part(&format!("{separator}{}\n", LOCAL_FILES.join("\n")));
        self.write(GITIGNORE_FILE, &[existing, added].concat())
    }
}

/// Returns the name of the project's context folder in `parent`. It is the name of the project's
/// own folder, followed by a hash of its path if another project has that name already.
fn external_name(root: &Path, parent: &Path) -> String {
    let plain = root.file_name().map_or("root".into(), OsStr::to_string_lossy).into_owned();
    let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
    let hashed = format!("{plain}-{}", &hash[..8]);
    let owner = fs::read_to_string(parent.join(&plain).join(OWNER_FILE)).map(PathBuf::from);
    let is_taken = owner.is_ok_and(|owner| owner != root && owner.exists());
    if is_taken || parent.join(&hashed).exists() { hashed } else { plain }
}

/// Tells whether an entry may be in the folder before `init`, without being another tool's.
fn may_exist_without_context(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == CHANGELOG_FILE || name == MEMORY_FOLDER
}
