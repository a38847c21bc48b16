//! The input and the output of a language's import resolver.

use super::FileId;
use super::facts::Links;
use crate::base::fs::RelPath;

/// A source file whose imports are to be resolved.
pub(crate) struct SourceFile<'a> {
    pub(crate) id: FileId,
    pub(crate) path: &'a RelPath,
    /// Whether its name or one of its folders marks it as a test.
    pub(crate) is_test: bool,
    pub(crate) links: &'a Links,
}

impl<'a> SourceFile<'a> {
    pub(crate) fn folder(&self) -> &'a RelPath {
        self.path.parent()
    }
}

/// Where one file's imports lead.
#[derive(Default)]
pub(crate) struct ResolvedImports {
    /// The files that it depends on, in any order. The graph drops repeats and the file itself.
    pub(crate) files: Vec<FileId>,
    /// The headers that declare what the file defines. Whatever needs them needs this file too.
    pub(crate) implemented_headers: Vec<FileId>,
    /// The folders that it imports, in a language that imports whole packages.
    pub(crate) packages: Vec<String>,
    /// How many of its imports should lead to a file of the project, but do not.
    pub(crate) unresolved_count: usize,
}

impl ResolvedImports {
    /// Adds the result of an import that should lead to a file of the project.
    pub(crate) fn add_own(&mut self, file: Option<FileId>) {
        self.files.extend(file);
        self.unresolved_count += usize::from(file.is_none());
    }
}

/// Returns the one of `candidates` whose path has most folders in common with `origin`, or the
/// first of those.
pub(crate) fn nearest<T>(
    origin: &RelPath,
    candidates: impl Iterator<Item = T>,
    path_of: impl Fn(&T) -> &str,
) -> Option<T> {
    let shared_segments = |path: &str| {
        path.split('/').zip(origin.split('/')).take_while(|(theirs, ours)| theirs == ours).count()
    };
    candidates.min_by_key(|candidate| std::cmp::Reverse(shared_segments(path_of(candidate))))
}
