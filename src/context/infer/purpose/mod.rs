//! Saying in a few words what a module is for.

mod documented;
mod guess;

pub(super) use documented::{README_NAMES, is_informative};

use crate::base::fs::RelPath;
use crate::base::text::{is_listed, prose};
use crate::index::Index;
use crate::index::modules::module_of;
use crate::scan::FileId;

const MAX_PURPOSE_CHARS: usize = 110;

/// Returns a module's purpose: in its own words where it has any, else guessed from its name, else
/// from its exports. `module` is the module's folder, or `.` for the root.
pub(crate) fn module_purpose(index: &Index, module: &str) -> Option<String> {
    let folder = if module == "." { RelPath::ROOT } else { RelPath::new(module) };
    let (tests, files): (Vec<FileId>, Vec<FileId>) = index
        .ids_within(folder)
        .filter(|&file| index.file(file).is_mapped() && module_of(index.path(file)) == module)
        .partition(|&file| index.file(file).role.is_test);
    let is_code = |file: FileId| index.file(file).is_mapped() && !index.file(file).role.is_test;
    // A folder may have tests of its own, and the code that they test in its subfolders.
    if files.is_empty() && !tests.is_empty() && !index.ids_within(folder).any(is_code) {
        let is_fixture = folder.split('/').any(|name| is_listed("fixtures testdata", name));
        return Some(if is_fixture { "Test fixtures" } else { "Tests" }.to_owned());
    }
    let own_words = documented::doc_comment(index, folder, &files)
        .or_else(|| documented::package_description(index, folder));
    if let Some(text) = own_words {
        return Some(prose::shorten(&text.replace('`', ""), MAX_PURPOSE_CHARS));
    }
    guess::from_name(index, folder, &files)
        .or_else(|| guess::from_exports(index, &files))
        .filter(|purpose| guess::is_plausible(index, &files, purpose))
        .map(str::to_owned)
}
