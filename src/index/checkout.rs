//! One project's folder, with the environment and the observer that every operation on it needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::code_index::{Index, IndexScope};
use super::resident::ResidentIndex;
use super::snapshot::SNAPSHOT_FILE;
use crate::base::environment::Environment;
use crate::base::error::{Error, Remedy, Result};
use crate::base::event::{Event, Observer};
use crate::base::fs::{Canonical, RelPath, RelPathBuf};
use crate::base::text::{budget, prose, sorted_set};
use crate::git::{Git, Staged};
use crate::scan::manifest;
use crate::scan::read::SkipReason;

const MAX_PATH_BYTES: usize = 4096;
/// This file of the cache has a digest of the skipped files that the user was last warned of.
const WARNED_FILE: &str = "warned";
/// A folder with one of these is a project's root, whatever manifests lie nearer.
const ROOT_MARKERS: [&str; 4] =
    [".git", ".context/map.json", ".context/project.json", ".context/memory"];

/// A project's files on disk. The operations of every higher module start from one of these.
#[derive(Clone)]
pub(crate) struct Checkout {
    root: PathBuf,
    /// The folder where the user stands. Relative paths in requests are tried from there first.
    working_folder: RelPathBuf,
    pub(crate) environment: Environment,
    pub(crate) observer: Observer,
    /// Where a server keeps the index between requests.
    resident: Option<Arc<ResidentIndex>>,
}

impl Checkout {
    /// Opens the project whose root is `root`.
    pub(crate) fn open(root: &Path, environment: Environment, observer: Observer) -> Result<Self> {
        Ok(Self {
            root: canonical_folder(root)?,
            working_folder: RelPathBuf::default(),
            environment,
            observer,
            resident: None,
        })
    }

    /// Opens the project that holds `start`: the nearest folder at or above it with a `.context/`
    /// or a git repository, else with a manifest, else `start` itself.
    pub(crate) fn discover(
        start: &Path,
        environment: Environment,
        observer: Observer,
    ) -> Result<Self> {
        let start = canonical_folder(start)?;
        // A home folder may be a repository of dotfiles, which is not the project of the folders in
        // it.
        let home = environment.canonical_user_home();
        let candidates: Vec<&Path> = start
            .ancestors()
            .take_while(|folder| *folder == start || Some(*folder) != home.as_deref())
            .collect();
        let has_marker =
            |folder: &&&Path| ROOT_MARKERS.iter().any(|name| folder.join(name).exists());
        let root = candidates
            .iter()
            .find(has_marker)
            .copied()
            .or_else(|| manifest::project_root(&candidates))
            .map_or(start.clone(), Path::to_path_buf);
        let working_folder = RelPathBuf::from_path(&start, &root).unwrap_or_default();
        Ok(Self { root, working_folder, environment, observer, resident: None })
    }

    /// Keeps the index in `resident` from one use to the next.
    pub(crate) fn keeping_index_in(self, resident: &Arc<ResidentIndex>) -> Self {
        Self { resident: Some(Arc::clone(resident)), ..self }
    }

    /// Opens another project with this one's environment and observer.
    pub(crate) fn open_other(&self, root: &Path) -> Result<Self> {
        Self::open(root, self.environment.clone(), self.observer.clone())
    }

    /// Opens this project as it is in the git worktree that holds `folder`. It fails for a folder
    /// that belongs to neither this project nor its repository.
    pub(crate) fn in_worktree_of(&self, folder: &Path) -> Result<Self> {
        let folder = canonical_folder(&self.root.join(folder))?;
        if let Some((own, other)) = Git::open(&self.root).zip(Git::open(&folder))
            && own.common_folder().is_some_and(|common| Some(common) == other.common_folder())
        {
            return self.open_other(&other.top.join(&own.prefix));
        }
        if folder.starts_with(&self.root) {
            return Ok(self.clone());
        }
        Err(Error::invalid_input(format!(
            "{} is neither in the project at {} nor in one of its worktrees",
            folder.display(),
            self.root.display()
        )))
    }

    /// Returns the project's root, which is absolute and has no symlinks.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Tells whether the root has the marks of a project, and is not just where the user stands.
    pub(crate) fn is_project(&self) -> bool {
        let has_marker = ROOT_MARKERS.iter().any(|name| self.root.join(name).exists());
        (has_marker || manifest::project_root(&[&self.root]).is_some())
            && !self.environment.is_home_or_disk_root(&self.root)
    }

    /// Tells whether the cache has an index of the project, however old.
    pub(crate) fn has_index(&self) -> bool {
        Index::cache_dir(self.environment.cache(), &self.root).header(SNAPSHOT_FILE).is_some()
    }

    pub(crate) fn warn(&self, message: impl Into<String>) {
        (self.observer)(Event::Warning(message.into()));
    }

    /// Returns a callback that reports how many of how many files have been read.
    pub(crate) fn reading_progress(&self) -> impl Fn(usize, usize) + Sync {
        |done, total| (self.observer)(Event::Progress { done, total })
    }

    /// Returns a callback that reports other long work, such as "embedding" of "chunks".
    #[cfg(any(feature = "evolve", feature = "embeddings"))]
    pub(crate) fn work_progress(
        &self,
        doing: &'static str,
        things: &'static str,
    ) -> impl Fn(usize, usize) + Sync {
        move |done, total| (self.observer)(Event::Work { doing, things, done, total })
    }

    /// Brings the index up to date, and warns of the files that it had to skip.
    pub(crate) fn index(&self, depth: IndexScope) -> Index {
        let index = self.index_quietly(depth);
        self.warn_of_skipped(index.skipped());
        index
    }

    /// Brings the index up to date, for an answer that skipped files do not affect.
    pub(crate) fn index_quietly(&self, depth: IndexScope) -> Index {
        let (cache, resident) = (self.environment.cache(), self.resident.as_deref());
        Index::open(&self.root, cache, resident, depth, &self.reading_progress())
    }

    /// Returns an index of the files as they are staged.
    pub(crate) fn staged_index(&self, staged: &Arc<Staged>) -> Index {
        Index::open_staged(&self.root, self.environment.cache(), staged, &self.reading_progress())
    }

    /// Warns in one line of all of `skipped`, naming two files for each cause. The warning is not
    /// repeated for the same files, unless one of them may be source that the user wrote.
    pub(crate) fn warn_of_skipped(&self, skipped: Vec<(SkipReason, &str)>) {
        let (nested, skipped): (Vec<_>, Vec<_>) = sorted_set(skipped)
            .into_iter()
            .partition(|&(cause, _)| cause == SkipReason::NestedRepository);
        self.warn_of_nested(nested.into_iter().map(|(_, folder)| folder));
        let is_routine = skipped.iter().all(|(cause, _)| {
            matches!(cause, SkipReason::Minified | SkipReason::Binary | SkipReason::Oversized)
        });
        if is_routine && (!self.record_warning(&skipped) || skipped.is_empty()) {
            return;
        }
        let mut causes = Vec::new();
        for group in skipped.chunk_by(|a, b| a.0 == b.0) {
            let examples: Vec<String> =
                group.iter().take(2).map(|(_, path)| prose::shorten(path, 200)).collect();
            causes.push(format!(
                "{} ({})",
                budget::list_with_total(&examples, 2, group.len()),
                group[0].0
            ));
        }
        self.warn(format!(
            "skipped {}: {}",
            prose::count(skipped.len(), "file"),
            causes.join("; ")
        ));
    }

    /// Says that the nested repositories in `folders` were not searched, if there are any.
    pub(crate) fn warn_of_nested<'a>(&self, folders: impl Iterator<Item = &'a str>) {
        let folders: Vec<String> = folders.map(|folder| prose::shorten(folder, 200)).collect();
        if !folders.is_empty() {
            self.warn(format!(
                "nested repositories and submodules are not searched ({}); run lodemap inside \
                 one, or add each to the workspace to search them together",
                budget::list(&folders, 3)
            ));
        }
    }

    /// Records that the user is being told of `skipped`, and tells whether that is news.
    fn record_warning(&self, skipped: &[(SkipReason, &str)]) -> bool {
        let store = Index::cache_dir(self.environment.cache(), &self.root);
        let digest = (!skipped.is_empty()).then(|| xxh3_64(format!("{skipped:?}").as_bytes()));
        // Most projects have no such file, which the log should not report as a miss.
        let last = store.header(WARNED_FILE).and_then(|_| store.load::<Option<u64>>(WARNED_FILE));
        let is_news = last.flatten() != digest;
        if is_news {
            store.save(WARNED_FILE, &digest);
        }
        is_news
    }

    /// Resolves a path that a user typed, and fails unless the project has that file or folder.
    pub(crate) fn existing_path(&self, index: &Index, typed: &str) -> Result<RelPathBuf> {
        let path = self.resolve_path(typed, |path| index.has(path))?;
        index.require(&path)?;
        Ok(path)
    }

    /// Resolves a path that a user typed: to the first candidate that `exists`, else to the first.
    pub(crate) fn resolve_path(
        &self,
        typed: &str,
        exists: impl Fn(&RelPath) -> bool,
    ) -> Result<RelPathBuf> {
        let mut candidates = self.candidate_paths(typed)?;
        let chosen = candidates.iter().position(|path| exists(path)).unwrap_or(0);
        Ok(candidates.swap_remove(chosen))
    }

    /// Returns the paths that `typed` may mean, of which there is at least one. A relative path is
    /// tried from the working folder, and then from the root because lodemap prints paths that way.
    pub(crate) fn candidate_paths(&self, typed: &str) -> Result<Vec<RelPathBuf>> {
        if typed.trim().is_empty() {
            return Err(Error::invalid_input("a path is empty")
                .with_hint("write `.` for the current folder"));
        }
        if typed.len() > MAX_PATH_BYTES {
            let start = prose::shorten(typed, 60);
            return Err(Error::invalid_input(format!(
                "`{start}` is over {MAX_PATH_BYTES} bytes, too long for a path"
            )));
        }
        let candidates: Vec<RelPathBuf> = if Path::new(typed).is_absolute() {
            self.relative_to_root(Path::new(typed)).into_iter().collect()
        } else {
            [&*self.working_folder, RelPath::ROOT]
                .into_iter()
                .filter_map(|base| base.join(typed))
                .collect()
        };
        if candidates.is_empty() {
            let message = format!("`{typed}` is outside the project at {}", self.root.display());
            return Err(Error::invalid_input(message)
                .with_hint("give a path inside the project, or open the project that holds it")
                .with_remedy(Remedy::ChooseProject));
        }
        Ok(candidates)
    }

    /// Makes an absolute path relative, also if it reaches the project through a symlink.
    fn relative_to_root(&self, path: &Path) -> Option<RelPathBuf> {
        RelPathBuf::from_path(path, &self.root).or_else(|| {
            let resolved = path.parent()?.canonical().ok()?.join(path.file_name()?);
            RelPathBuf::from_path(&resolved, &self.root)
        })
    }
}

fn canonical_folder(path: &Path) -> Result<PathBuf> {
    let canonical = path.canonical().map_err(|cause| Error::io("open", path, cause))?;
    if !canonical.is_dir() {
        return Err(Error::invalid_input(format!("{} is not a folder", path.display())));
    }
    Ok(canonical)
}
