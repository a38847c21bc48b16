//! Resolving anchors against today's code: where each one points now, and whether that has changed.
//!
//! An anchor's path is a file, a folder, a glob or `.` for the whole project, so it is plain text
//! here and not a `RelPath`.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use globset::GlobSet;

use super::record::{Anchor, Freshness, Memory, Place};
pub(crate) use super::source_file::find_definitions;
use super::source_file::{SourceFile, full_name, hash_code, short_name};
use super::trace;
use crate::base::error::{Error, Result};
use crate::base::fs::{self, RelPath, literal_prefix};
use crate::base::text::sorted_set;
use crate::fulltext::{Term, words};
use crate::git::Git;
use crate::index::Index;
use crate::scan::FileId;

/// A symbol that has moved is not looked for if more files than this define its name.
const MAX_DEFINING_FILES: usize = 20;
/// Shorter code, such as a `main` of one call, is written the same in unrelated files.
const MIN_DISTINCTIVE_CODE_BYTES: usize = 40;

/// Makes and resolves anchors. It keeps the files and globs that it has read for the next anchor.
pub(crate) struct AnchorResolver<'a> {
    pub(crate) index: &'a Index,
    sources: Mutex<HashMap<FileId, Arc<SourceFile>>>,
    /// The value is `None` for a pattern that is not a valid glob.
    globs: Mutex<HashMap<String, Option<Arc<GlobSet>>>>,
    /// The files that a sparse checkout leaves out, sorted. Git is asked once something is missing.
    hidden_files: OnceLock<Vec<String>>,
}

/// Tests files against an anchor's path.
struct PathMatcher<'p> {
    folder: &'p RelPath,
    rule: MatchRule,
}

enum MatchRule {
    WholeFolder,
    Glob(Arc<GlobSet>),
    InvalidGlob,
}

impl PathMatcher<'_> {
    fn matches(&self, file: &RelPath) -> bool {
        file.is_within(self.folder)
            && match &self.rule {
                MatchRule::WholeFolder => true,
                MatchRule::Glob(glob) => glob.is_match(file),
                MatchRule::InvalidGlob => false,
            }
    }
}

impl<'a> AnchorResolver<'a> {
    pub(crate) fn new(index: &'a Index) -> Self {
        Self {
            index,
            sources: Mutex::default(),
            globs: Mutex::default(),
            hidden_files: OnceLock::new(),
        }
    }

    /// Makes an anchor on a path or a glob, which records the code as it is now.
    pub(crate) fn make_anchor(&self, path: &str, symbol: Option<&str>) -> Result<Anchor> {
        let mut anchor = Anchor::on_path(path);
        let Some(file) = self.index.id(path) else {
            if symbol.is_some() {
                let message = if self.is_hidden(path) {
                    format!("`{path}` is outside this sparse checkout, so its symbols are unknown")
                } else {
                    format!("`{path}` is not a source file, so it has no symbols")
                };
                return Err(Error::invalid_input(message));
            }
            if self.is_glob(path) && self.compiled_glob(path).is_none() {
                return Err(Error::invalid_input(format!("`{path}` is not a valid glob")));
            }
            return Ok(anchor);
        };

        let source = self.source(file);
        if let Some(typed) = symbol {
            let found = find_definitions(&source.symbols, typed).map_err(|hint| {
                Error::invalid_input(format!("`{typed}` does not name one symbol of {path}"))
                    .with_hint(hint)
            })?;
            let name = full_name(found[0]);
            anchor.hash = source.code_of(&name).map(|code| hash_code(&code));
            anchor.symbol = Some(name);
        }
        anchor.trace = trace::make(self.index, file, &source.text);
        Ok(anchor)
    }

    /// Returns a copy of `memory` with its anchors resolved and its freshness set.
    pub(crate) fn check_memory(&self, memory: &Memory) -> Memory {
        let mut anchors: Vec<Anchor> =
            memory.anchors.iter().map(|anchor| self.resolve(anchor)).collect();
        for (stored, anchor) in memory.anchors.iter().zip(&mut anchors) {
            if uses_old_name(memory, stored, anchor) {
                anchor.freshness = Freshness::Changed;
            }
        }
        // A memory for all projects is not stale just because it matches nothing in this one.
        if memory.place == Place::Global {
            for anchor in &mut anchors {
                anchor.freshness = Freshness::Current;
            }
        }
        let worst = anchors.iter().map(|anchor| anchor.freshness).max();
        Memory { freshness: worst.unwrap_or(Freshness::Current), anchors, ..memory.clone() }
    }

    /// Returns a copy of `anchor` with today's path, symbol name and freshness.
    pub(super) fn resolve(&self, anchor: &Anchor) -> Anchor {
        let path = self.current_path(anchor).into_owned();
        let mut resolved = Anchor { path, freshness: Freshness::Missing, ..anchor.clone() };
        match (&anchor.symbol, self.index.id(&resolved.path)) {
            (Some(name), Some(file)) => {
                let source = self.source(file);
                let hash = anchor.hash.as_deref();
                if let Some(freshness) = source.freshness_of(name, hash) {
                    resolved.freshness = freshness;
                } else if let Some(new_name) = source.find_renamed(name, hash) {
                    resolved.freshness = Freshness::Current;
                    resolved.symbol = Some(new_name);
                }
            }
            (None, _) if self.matches_anything(&resolved.path) => {
                resolved.freshness = Freshness::Current;
            }
            // What cannot be seen is not gone.
            _ if self.is_hidden(&resolved.path) => resolved.freshness = Freshness::Current,
            _ => {}
        }
        resolved
    }

    /// Returns the path that `anchor` has today, or its stored path if nothing is found. A file
    /// that is gone is looked for in git's renames and then by its trace. No file is read unless
    /// the anchor's symbol has left its file.
    pub(super) fn current_path<'p>(&'p self, anchor: &'p Anchor) -> Cow<'p, str> {
        let mut file = self.index.id(&anchor.path);
        let mut renamed = None;
        if file.is_none() {
            if self.is_glob(&anchor.path) {
                return self
                    .index
                    .renamed(&anchor.path)
                    .map_or(Cow::from(&anchor.path), Cow::Owned);
            }
            if self.exists(&anchor.path) || self.is_hidden(&anchor.path) {
                return Cow::Borrowed(&anchor.path);
            }
            renamed = self.index.latest_name(&anchor.path);
            renamed = renamed.filter(|path| self.exists(path) || self.is_hidden(path));
            if let Some(hidden) = renamed.take_if(|path| self.is_hidden(path)) {
                return Cow::Owned(hidden);
            }
            file = renamed.as_ref().and_then(|path| self.index.id(path)).or_else(|| {
                trace::find(self.index, anchor.trace.as_ref()?, RelPath::new(&anchor.path))
            });
        }
        match self.find_moved_symbol(anchor, file).or(file) {
            Some(file) => Cow::Borrowed(self.index.path(file).as_str()),
            None => renamed.map_or(Cow::Borrowed(&anchor.path), Cow::Owned),
        }
    }

    /// Finds the only file that has the anchor's symbol unchanged, unless `own_file` still defines
    /// it.
    fn find_moved_symbol(&self, anchor: &Anchor, own_file: Option<FileId>) -> Option<FileId> {
        let name = anchor.symbol.as_ref()?;
        let mut candidates = self.index.files_with(Term::definition(short_name(name)));
        let is_in_own_file = own_file.is_some_and(|file| candidates.contains(&file));
        if is_in_own_file || candidates.len() > MAX_DEFINING_FILES {
            return None;
        }
        candidates.retain(|&file| {
            self.source(file).code_of(name).is_some_and(|code| {
                code.len() >= MIN_DISTINCTIVE_CODE_BYTES && Some(hash_code(&code)) == anchor.hash
            })
        });
        match candidates[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Returns the searchable files that an anchor's path covers.
    pub(crate) fn files_covered_by(&self, anchor_path: &str) -> Vec<FileId> {
        if let Some(file) = self.index.id(anchor_path) {
            return vec![file];
        }
        let matcher = self.matcher(anchor_path);
        let in_folder = self.index.ids_within(matcher.folder);
        in_folder.filter(|&file| matcher.matches(self.index.path(file))).collect()
    }

    /// Tells whether `file` is the anchor's path, lies in it or matches it.
    pub(crate) fn covers(&self, anchor_path: &str, file: &str) -> bool {
        let file = RelPath::new(file);
        // The prefix is tested first because that needs neither a lock nor a compiled glob.
        file == anchor_path
            || (file.is_within(literal_prefix(anchor_path))
                && self.matcher(anchor_path).matches(file))
    }

    /// Tells whether an anchor's path has wildcards, and is not simply the name of a file.
    pub(crate) fn is_glob(&self, anchor_path: &str) -> bool {
        anchor_path.contains(['*', '?', '{']) && self.index.id(anchor_path).is_none()
    }

    /// Tells whether an anchor's path covers files that a sparse checkout leaves out, and no others.
    pub(super) fn is_hidden(&self, anchor_path: &str) -> bool {
        if self.matches_anything(anchor_path) {
            return false;
        }
        let hidden_files = self.hidden_files.get_or_init(|| {
            let git = Git::open(&self.index.root);
            sorted_set(git.map(|git| git.outside_sparse_checkout()).unwrap_or_default())
        });
        let matcher = self.matcher(anchor_path);
        let prefix = matcher.folder.as_str();
        let first = hidden_files.partition_point(|file| file.as_str() < prefix);
        let mut candidates =
            hidden_files[first..].iter().take_while(|file| file.starts_with(prefix));
        candidates.any(|file| file == anchor_path || matcher.matches(RelPath::new(file)))
    }

    fn matches_anything(&self, anchor_path: &str) -> bool {
        if self.exists(anchor_path) {
            return true;
        }
        self.is_glob(anchor_path) && {
            let matcher = self.matcher(anchor_path);
            self.index.paths().any(|file| matcher.matches(file))
        }
    }

    fn matcher<'p>(&self, anchor_path: &'p str) -> PathMatcher<'p> {
        let folder = literal_prefix(anchor_path);
        let wildcards = RelPath::new(anchor_path).strip_folder(folder).map(RelPath::as_str);
        let rule = if !self.is_glob(anchor_path) || wildcards == Some("**") {
            MatchRule::WholeFolder
        } else {
            self.compiled_glob(anchor_path).map_or(MatchRule::InvalidGlob, MatchRule::Glob)
        };
        PathMatcher { folder, rule }
    }

    /// Tells whether `path` is a file, or a folder that holds some of the project's files.
    fn exists(&self, path: &str) -> bool {
        if path == "." || self.index.id(path).is_some() || !self.index.ids_within(path).is_empty() {
            return true;
        }
        let metadata = self.index.root.join(path).symlink_metadata();
        metadata.is_ok_and(|metadata| metadata.is_file() || self.index.has(path))
    }

    fn compiled_glob(&self, pattern: &str) -> Option<Arc<GlobSet>> {
        let mut globs = lock(&self.globs);
        globs.entry(pattern.to_owned()).or_insert_with(|| fs::glob(pattern).map(Arc::new)).clone()
    }

    fn source(&self, file: FileId) -> Arc<SourceFile> {
        if let Some(source) = lock(&self.sources).get(&file) {
            return Arc::clone(source);
        }
        // The lock is not held while reading, so that threads can read different files at once.
        let source = Arc::new(SourceFile::read(self.index, file));
        lock(&self.sources).insert(file, Arc::clone(&source));
        source
    }
}

/// Tells whether the claim speaks of a symbol by the name that it had before a rename.
fn uses_old_name(memory: &Memory, stored: &Anchor, today: &Anchor) -> bool {
    let old_name = stored.symbol.as_deref().map(short_name);
    old_name != today.symbol.as_deref().map(short_name)
        && old_name.is_some_and(|name| words::has_word(&memory.claim, name))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
