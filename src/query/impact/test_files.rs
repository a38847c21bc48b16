//! Recognising the test files that can be run, and what each is named after.

use crate::base::fs::RelPath;
use crate::base::text::is_listed;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::role::{self, FileKind};

const TEST_PREFIXES: [&str; 3] = ["test_", "test-", "spec_"];
const TEST_SUFFIXES: [&str; 9] =
    [".test", ".spec", "_test", "_tests", "_spec", "_unittest", "Tests", "Test", "IT"];
const HEADER_EXTENSIONS: &str = "h hh hpp hxx h++ cuh inl ipp tcc tpp txx";
const SUPPORT_FOLDERS: &str = "common fixtures helpers support";

/// Returns the name that a test is named after: `cookie` for `test_cookie.py` or `cookie.spec.ts`.
pub(crate) fn subject_of_test(path: &RelPath) -> &str {
    let stem = path.stem();
    TEST_PREFIXES
        .iter()
        .find_map(|prefix| stem.strip_prefix(prefix))
        .or_else(|| TEST_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix)))
        .unwrap_or(stem)
}

/// Tells whether a file is a test that can be run. Unlike the file's role, this leaves out fixtures
/// and helpers, and takes in files such as `tests.py` or `testing/collect.py`.
pub(super) fn is_runnable_test(index: &Index, file: FileId) -> bool {
    let path = index.path(file);
    let role = index.file(file).role;
    let Some(document) = index.document(file) else { return false };
    if !matches!(role.kind, FileKind::Code | FileKind::OtherSource) {
        return false;
    }
    // Sourcing a shell script only defines its functions, so one that is sourced is a helper.
    if is_listed("sh bash zsh", path.extension()) && !index.graph().importers(file).is_empty() {
        return false;
    }
    let is_test = if role.is_test {
        document.has_test_functions
            || role::is_test(RelPath::new(path.file_name()))
            || is_standalone_test(index, file)
    } else {
        document.has_test_functions && has_testing_segment(path)
    };
    is_test && !is_listed(HEADER_EXTENSIONS, path.extension()) && path.stem() != "conftest"
}

fn has_testing_segment(path: &RelPath) -> bool {
    path.split('/').any(|segment| matches!(RelPath::new(segment).stem(), "tests" | "testing"))
}

/// Tells whether a file among the tests is one itself, although its name does not say so. Python and
/// Go run only files that are named as tests. Elsewhere a helper is known by its folder, or by having
/// several importers.
fn is_standalone_test(index: &Index, file: FileId) -> bool {
    let path = index.path(file);
    index.file(file).role.kind == FileKind::Code
        && !matches!(path.extension(), "py" | "go")
        && !path.parent().split('/').any(|folder| is_listed(SUPPORT_FOLDERS, folder))
        && index.graph().importers(file).len() <= 1
}
