//! Finding the file that an `#include` names: beside the including file, or on the include path.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::pattern;
use crate::scan::FileId;
use crate::scan::resolution::{ResolvedImports, SourceFile, nearest};
use crate::scan::tree::FileTree;

/// The files in which a build may add folders to the include path.
const BUILD_FILES: [&str; 5] =
    ["CMakeLists.txt", "GNUmakefile", "Makefile", "Makefile.am", "meson.build"];

pub(super) fn resolve(tree: &FileTree<'_>, sources: &[SourceFile<'_>]) -> Vec<ResolvedImports> {
    let include_path = IncludePath::new(tree, sources);
    sources.par_iter().map(|source| resolve_file(tree, &include_path, source)).collect()
}

fn resolve_file(
    tree: &FileTree<'_>,
    include_path: &IncludePath<'_>,
    source: &SourceFile<'_>,
) -> ResolvedImports {
    let includer = source.path;
    let mut resolved = ResolvedImports::default();
    for import in &source.links.imports {
        let Some((opener, name)) = import.path.split_at_checked(1) else { continue };
        let name = name.replace('\\', "/");
        // In angle brackets, a name is more likely the system's header than a file that lies near.
        let found = if opener == "\"" {
            find_quoted(tree, include_path, includer, &name)
        } else {
            include_path.find(includer, &name)
        };
        // `<Shop/Cart.h>` names a framework, which need not be the header's folder.
        let is_own = opener == "\""
            || name
                .split_once('/')
                .is_some_and(|(framework, _)| include_path.frameworks.contains(framework));
        let in_project = || {
            nearest(includer, include_path.headers.get(import.alias.as_deref()?)?.iter(), |file| {
                file.path
            })
            .map(|file| file.id)
        };
        match found.or_else(|| in_project().filter(|_| is_own)) {
            Some(file) => resolved.files.push(file),
            None if name.starts_with('.') => resolved.unresolved_count += 1,
            None => {}
        }
    }
    if !is_header(includer) {
        for &file in &resolved.files {
            let included = tree.path(file);
            if is_header(included) && included.stem() == includer.stem() {
                resolved.implemented_headers.push(file);
            }
        }
    }
    resolved
}

fn is_header(path: &RelPath) -> bool {
    path.extension().starts_with(['h', 'H']) || path.extension() == "cuh"
}

/// Looks for `"name"` beside the includer, then on the include path, then in the folders above.
fn find_quoted(
    tree: &FileTree<'_>,
    include_path: &IncludePath<'_>,
    includer: &RelPath,
    name: &str,
) -> Option<FileId> {
    let find_in = |folder: &RelPath| tree.id(&folder.join(name)?);
    find_in(includer.parent())
        .or_else(|| include_path.find(includer, name))
        .or_else(|| includer.ancestors().skip(1).find_map(find_in))
}

/// The files that can be included from anywhere, by the name that an `#include` would give.
struct IncludePath<'a> {
    files_by_name: HashMap<&'a str, Vec<&'a SourceFile<'a>>>,
    /// The headers by their file names, if Xcode or CocoaPods builds the project.
    headers: HashMap<&'a str, Vec<&'a SourceFile<'a>>>,
    /// The names of those projects and pods.
    frameworks: HashSet<&'a str>,
}

impl<'a> IncludePath<'a> {
    /// Takes the root, the folders that build files declare, and any named `include` or `inc`.
    fn new(tree: &FileTree<'a>, sources: &'a [SourceFile<'a>]) -> Self {
        let build_files = tree.files_named(&BUILD_FILES).into_iter();
        let declared: HashSet<RelPathBuf> =
            build_files.flat_map(|file| declared_folders(tree, file)).collect();
        let is_on_path = |folder: &RelPath| {
            folder.is_root()
                || matches!(folder.file_name(), "include" | "inc")
                || declared.contains(folder)
        };
        let mut files_by_name: HashMap<&str, Vec<_>> = HashMap::default();
        for source in sources {
            let path = source.path;
            for folder in path.ancestors().filter(|folder| is_on_path(folder)) {
                if let Some(name) = path.strip_folder(folder) {
                    files_by_name.entry(name.as_str()).or_default().push(source);
                }
            }
        }
        let framework_of = |path: &'a RelPath| match path.extension() {
            "podspec" => Some(path.stem()),
            "pbxproj" => Some(path.parent().stem()),
            _ => None,
        };
        let frameworks: HashSet<&str> = tree.paths().filter_map(framework_of).collect();
        let mut headers: HashMap<&str, Vec<_>> = HashMap::default();
        for header in
            sources.iter().filter(|source| !frameworks.is_empty() && is_header(source.path))
        {
            headers.entry(header.path.file_name()).or_default().push(header);
        }
        Self { files_by_name, headers, frameworks }
    }

    /// Returns the file of that name which is nearest to the includer, or the first of those.
    fn find(&self, includer: &RelPath, name: &str) -> Option<FileId> {
        Some(nearest(includer, self.files_by_name.get(name)?.iter(), |file| file.path)?.id)
    }
}

/// Returns the folders that a build file names in `-Ifolder` and `include_directories(…)`.
fn declared_folders(tree: &FileTree<'_>, build_file: &RelPath) -> Vec<RelPathBuf> {
    let Some(text) = tree.read_text(build_file) else { return Vec::new() };
    pattern!(r"(?i:include_directories)\s*\(([^)]*)\)|\s-I\s?([^\s]+)")
        .captures_iter(&text)
        .filter_map(|found| found.get(1).or(found.get(2)))
        .flat_map(|list| list.as_str().split([' ', '\t', '\n', '"', '\'', ',']))
        .filter(|argument| !argument.is_empty())
        .filter_map(|argument| resolve_folder(build_file, argument))
        .collect()
}

/// Resolves a folder as a build file writes it, such as `src` or `${CMAKE_SOURCE_DIR}/src`.
///
/// Variables are not evaluated. A leading one counts as the project's root if its name suggests
/// that, and otherwise as the build file's own folder.
fn resolve_folder(build_file: &RelPath, written: &str) -> Option<RelPathBuf> {
    let written = written.trim_start_matches("$<BUILD_INTERFACE:").trim_end_matches('>');
    if !written.starts_with('$') {
        return build_file.parent().join(written);
    }
    let (variable, rest) = written.split_once('/').unwrap_or((written, ""));
    let means_root = variable.contains("CMAKE_SOURCE_DIR") || variable.contains("top_");
    let base = if means_root { RelPath::ROOT } else { build_file.parent() };
    base.join(rest)
}
