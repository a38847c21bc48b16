//! The project's files as the next commit would have them.
//!
//! They are listed with the `git` command, since a hook may be handed a temporary index, in any of
//! git's formats. Reading them runs none of git's filters, which are commands that a repository can
//! name. Staging runs them, as `git add` would.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::command::PLAIN_DIFF;
use super::process;
use super::repository::Git;
use crate::base::error::{Error, Result};
use crate::base::fs::{RelPath, RelPathBuf, decode};

const DEFAULT_FILE_MODE: &str = "100644";
/// This keeps git from refusing a file whose line ends a checkout would change.
const ANY_LINE_ENDS: [&str; 2] = ["-c", "core.safecrlf=false"];

/// The contents of git's index, for one project. Paths are relative to the project's root.
pub(crate) struct Staged {
    git: Mutex<Git>,
    /// The index that was read, if it is not the one that git would use by itself.
    index_file: Option<PathBuf>,
    files: HashMap<RelPathBuf, StagedFile>,
    folders: HashMap<RelPathBuf, BTreeSet<FolderEntry>>,
}

struct StagedFile {
    mode: String,
    blob: String,
    matches_working_file: bool,
    /// Whether the working file has changed, and a filter made the blob from an earlier version.
    is_filtered: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FolderEntry {
    name: String,
    is_folder: bool,
}

/// What is staged at a path.
pub(crate) enum StagedVersion {
    Absent,
    /// The working file is what is staged. Reading that is quicker, and it has been through the
    /// user's filters as a checkout would be.
    SameAsWorkingFile,
    /// These contents are staged, and the working file may differ.
    Contents(Vec<u8>),
}

/// Which changes the commit that is under way will contain.
pub(crate) enum CommitScope {
    /// A plain `git commit` takes what the user staged.
    AsStaged,
    /// `git commit -a` also takes all changes to tracked files.
    AllTracked,
    /// `git commit PATH` takes the named paths only.
    NamedPaths,
}

/// One line of `git ls-files --stage -v`, such as `H 100644 e69de29… 0\tsrc/main.rs`.
struct IndexLine<'a> {
    /// This is `H` for an ordinary file. Under any other tag, git has been told not to look at the
    /// working file, and `S` marks those outside a sparse checkout.
    tag: &'a str,
    mode: &'a str,
    blob: &'a str,
    /// This is 0 unless the file is in conflict.
    stage: &'a str,
    path_in_repository: &'a RelPath,
}

impl Staged {
    /// Reads git's index. It fails if a merge has left any of the project's files in conflict.
    pub(crate) fn read(root: &Path) -> Result<Self> {
        Self::read_index(Git::require(root)?, None)
    }

    /// During `git commit PATH`, reads the index that git will keep afterwards. The commit itself is
    /// made from a temporary one, so whatever is staged only there would seem undone.
    pub(crate) fn index_after_commit(&self) -> Result<Option<Self>> {
        let is_partial = matches!(Self::commit_scope(), CommitScope::NamedPaths);
        let Some(temporary) = std::env::var_os("GIT_INDEX_FILE").filter(|_| is_partial) else {
            return Ok(None);
        };
        let git = self.git();
        let index_file = git.top.join(temporary).with_file_name("index.lock");
        let root = git.top.join(&git.prefix);
        index_file
            .exists()
            .then(|| Self::read_index(Git::require(&root)?, Some(index_file)))
            .transpose()
    }

    fn read_index(git: Git, index_file: Option<PathBuf>) -> Result<Self> {
        let root = git.top.join(&git.prefix);
        let run =
            |arguments: &[&str]| process::run_on_index(&git.top, index_file.as_deref(), arguments);
        let scope = if git.prefix.is_root() { "." } else { git.prefix.as_str() };
        let listing = run(&["ls-files", "--stage", "-v", "-z", "--", scope])?;
        let filters = filter_names(&git.top)?;
        let diff = diff_without_filters(run, scope, &filters)?;
        let mut unstaged = status_by_path(&diff);
        let filtered = filtered_paths(&git.top, unstaged.keys().copied(), &filters)?;
        if !filtered.is_empty() {
            // Without its filter, a file that was merely touched differs from its blob too. Its
            // size is then the best sign, since the index has the size from before filtering.
            let details = run(&["ls-files", "--debug", "-z", "--", scope])?;
            for (path, size) in working_sizes(&details) {
                if filtered.contains(path)
                    && has_size(&git.top.join(path), size)
                    && unstaged.get(path) == Some(&"M")
                {
                    unstaged.remove(path);
                }
            }
        }

        let mut files = HashMap::default();
        for line in listing.split('\0').filter_map(IndexLine::parse) {
            let Some(path) = git.in_project(line.path_in_repository) else { continue };
            if line.stage != "0" {
                let message = format!("{path} is in conflict, so nothing can be committed yet");
                return Err(Error::precondition(message).with_hint(
                    "resolve it and `git add` it; `lodemap update` resolves those in .context",
                ));
            }
            let unstaged_change = unstaged.get(line.path_in_repository.as_str()).copied();
            // `git add --intent-to-add` lists a file without staging its contents.
            let is_intent_to_add = unstaged_change == Some("A");
            let is_outside_checkout =
                line.tag.eq_ignore_ascii_case("S") && !root.join(path).exists();
            // Other modes are those of symlinks and submodules, which are never scanned.
            let is_regular_file = line.mode.starts_with("100");
            if is_regular_file && !is_intent_to_add && !is_outside_checkout {
                let file = StagedFile {
                    mode: line.mode.to_owned(),
                    blob: line.blob.to_owned(),
                    matches_working_file: line.tag == "H" && unstaged_change.is_none(),
                    is_filtered: unstaged_change.is_some()
                        && filtered.contains(line.path_in_repository.as_str()),
                };
                files.insert(path.to_owned(), file);
            }
        }
        Ok(Self { folders: list_folders(files.keys()), files, index_file, git: Mutex::new(git) })
    }

    /// Tells, from within a hook, which kind of commit is under way. Each kind hands the hook an
    /// index file of another name.
    pub(crate) fn commit_scope() -> CommitScope {
        let index_file = std::env::var_os("GIT_INDEX_FILE").map(PathBuf::from);
        match index_file.as_deref().and_then(|path| path.file_name()?.to_str()) {
            Some("index.lock") => CommitScope::AllTracked,
            Some(name) if name.starts_with("next-index-") => CommitScope::NamedPaths,
            _ => CommitScope::AsStaged,
        }
    }

    /// Tells whether `path` has a change that exists only in git's index, because the working file,
    /// whose contents are `on_disk`, is still as HEAD has it.
    pub(crate) fn is_changed_only_in_index(&self, path: &str, on_disk: Option<&[u8]>) -> bool {
        let Some(on_disk) = on_disk else { return false };
        let Ok(StagedVersion::Contents(staged)) = self.version(path) else { return false };
        let committed = self.git().file_at("HEAD", path).and_then(decode);
        committed != decode(staged) && committed == decode(on_disk.to_vec())
    }

    /// Tells whether the staged contents of `path` are a filter's output, such as ciphertext.
    pub(crate) fn is_filtered(&self, path: &str) -> bool {
        self.file(path).is_some_and(|file| file.is_filtered)
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.file(path).is_some()
    }

    /// Tells whether `path` is staged, and the working file has no further changes.
    pub(crate) fn matches_working_file(&self, path: &str) -> bool {
        self.file(path).is_some_and(|file| file.matches_working_file)
    }

    /// Returns the names in `folder`, and for each whether it is a folder.
    pub(crate) fn entries(&self, folder: &str) -> impl Iterator<Item = (&str, bool)> {
        let entries = self.folders.get(RelPath::new(folder)).into_iter().flatten();
        entries.map(|entry| (entry.name.as_str(), entry.is_folder))
    }

    pub(crate) fn version(&self, path: &str) -> Result<StagedVersion> {
        let Some(file) = self.file(path) else { return Ok(StagedVersion::Absent) };
        if file.matches_working_file {
            return Ok(StagedVersion::SameAsWorkingFile);
        }
        match self.git().blob(&file.blob) {
            Some(contents) => Ok(StagedVersion::Contents(contents)),
            None => Err(Error::external(format!("cannot read what is staged as {path}"))),
        }
    }

    /// Stages `files` as they are on disk.
    pub(crate) fn add(&self, files: &[String]) -> Result<()> {
        let git = self.git();
        let paths: Vec<RelPathBuf> = files.iter().map(|path| git.prefix.child(path)).collect();
        let mut arguments = [&ANY_LINE_ENDS[..], &["add", "--"]].concat();
        arguments.extend(paths.iter().map(|path| path.as_str()));
        process::run_on_index(&git.top, self.index_file.as_deref(), &arguments)?;
        Ok(())
    }

    /// Stages `contents`, an edit of what [`Self::version`] gave, in place of a staged file. It
    /// leaves the working file alone.
    pub(crate) fn replace(&self, path: &str, contents: &[u8]) -> Result<()> {
        let file = self.file(path);
        let mode = file.map_or(DEFAULT_FILE_MODE, |file| &file.mode);
        let git = self.git();
        let path = git.prefix.child(path);
        // What came from the blob, or is equal to it, must not be converted a second time.
        let needs_converting = file.is_none_or(|file| {
            file.matches_working_file && git.blob(&file.blob) != fs::read(git.top.join(&path)).ok()
        });
        let conversion: &[&str] =
            if needs_converting { &["--path", path.as_str()] } else { &["--no-filters"] };
        let write_blob =
            [&ANY_LINE_ENDS[..], &["hash-object", "-w", "--stdin"], conversion].concat();
        let blob = process::run(&git.top, &write_blob, Some(contents))?;
        let update = ["update-index", "--add", "--cacheinfo", mode, &blob, path.as_str()];
        process::run_on_index(&git.top, self.index_file.as_deref(), &update)?;
        Ok(())
    }

    fn file(&self, path: &str) -> Option<&StagedFile> {
        self.files.get(RelPath::new(path))
    }

    fn git(&self) -> MutexGuard<'_, Git> {
        self.git.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> IndexLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (fields, path) = line.split_once('\t')?;
        let mut fields = fields.split(' ');
        Some(Self {
            tag: fields.next()?,
            mode: fields.next()?,
            blob: fields.next()?,
            stage: fields.next()?,
            path_in_repository: RelPath::new(path),
        })
    }
}

/// Returns the names of the filters that git's settings define.
fn filter_names(top: &Path) -> Result<BTreeSet<String>> {
    let keys = process::run(top, &["config", "--list", "--name-only", "-z"], None)?;
    let name_in = |key: &str| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned());
    Ok(keys.split('\0').filter_map(name_in).collect())
}

/// Lists the working files in `scope` that may differ from the index, with `filters` turned off.
fn diff_without_filters(
    run_git: impl Fn(&[&str]) -> Result<String>,
    scope: &str,
    filters: &BTreeSet<String>,
) -> Result<String> {
    let mut settings = Vec::new();
    for name in filters {
        if name.contains(['=', char::REPLACEMENT_CHARACTER]) {
            return Err(Error::precondition(format!("git's filter `{name}` cannot be turned off"))
                .with_hint("give it a name of plain letters"));
        }
        let values = ["clean=", "process=", "required=false"];
        settings.extend(values.map(|value| format!("filter.{name}.{value}")));
    }
    if !filters.is_empty() {
        // Git must not write to the index what it concludes without the filters.
        settings.push("diff.autoRefreshIndex=false".to_owned());
    }
    let mut arguments: Vec<&str> = settings.iter().flat_map(|setting| ["-c", setting]).collect();
    arguments.extend([&["diff", "--name-status"][..], &PLAIN_DIFF, &["--", scope]].concat());
    run_git(&arguments)
}

/// Returns those of `paths` to which one of `filters` applies.
fn filtered_paths<'a>(
    top: &Path,
    paths: impl Iterator<Item = &'a str>,
    filters: &BTreeSet<String>,
) -> Result<HashSet<String>> {
    let input: String = paths.flat_map(|path| [path, "\0"]).collect();
    if filters.is_empty() || input.is_empty() {
        return Ok(HashSet::default());
    }
    let arguments = ["check-attr", "--stdin", "-z", "filter"];
    let attributes = process::run(top, &arguments, Some(input.as_bytes()))?;
    let fields: Vec<&str> = attributes.split('\0').collect();
    let filtered = fields.as_chunks::<3>().0.iter().filter(|[_, _, name]| filters.contains(*name));
    Ok(filtered.map(|&[path, _, _]| path.to_owned()).collect())
}

/// Parses `git ls-files --debug -z` into each path and the size that its working file had when it
/// was staged. A path is followed by five lines, of which the last is `  size: 12\tflags: 0`.
fn working_sizes(mut details: &str) -> Vec<(&str, u64)> {
    let mut sizes = Vec::new();
    while let Some((path, rest)) = details.split_once('\0')
        && let Some((_, rest)) = rest.split_once("  size: ")
        && let Some((size, rest)) = rest.split_once('\t')
    {
        sizes.extend(size.parse().ok().map(|size| (path, size)));
        details = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    sizes
}

fn has_size(file: &Path, size: u64) -> bool {
    file.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == size)
}

/// Parses `git diff --name-status -z`, in which a letter such as `M` comes before each path.
fn status_by_path(diff: &str) -> HashMap<&str, &str> {
    let fields: Vec<&str> = diff.split('\0').collect();
    let (pairs, _) = fields.as_chunks::<2>();
    pairs.iter().map(|&[status, path]| (path, status)).collect()
}

/// Works out what each folder holds, since git's index lists only files.
fn list_folders<'a>(
    files: impl Iterator<Item = &'a RelPathBuf>,
) -> HashMap<RelPathBuf, BTreeSet<FolderEntry>> {
    let mut folders: HashMap<RelPathBuf, BTreeSet<FolderEntry>> = HashMap::default();
    for file in files {
        let mut path: &RelPath = file;
        let mut is_folder = false;
        while !path.is_root() {
            let entry = FolderEntry { name: path.file_name().to_owned(), is_folder };
            let is_new = folders.entry(path.parent().to_owned()).or_default().insert(entry);
            if !is_new {
                // An earlier file has already added the folders above.
                break;
            }
            path = path.parent();
            is_folder = true;
        }
    }
    folders
}
