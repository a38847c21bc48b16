//! Building the code map: files grouped into modules, with the links between them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::purpose::module_purpose;
use crate::context::format::map::{CodeMap, FileEntry, Hub, MAX_HUB_EXPORTS, Module, Stats};
use crate::index::modules::{module_at, module_of};
use crate::index::{ImporterCounts, Index};
use crate::scan::FileId;
use crate::scan::languages::Language;

/// How many hubs the map lists. A hub is one of the files that most others import.
const MAX_HUBS: usize = 15;
const MAX_EXPORTS_PER_FILE: usize = 40;
const DIGEST_HEX_DIGITS: usize = 8;

/// The languages that Prelude reads, whose `validate` refuses a map with any other.
const PRELUDE_LANGUAGES: [&str; 5] = ["ts", "js", "py", "go", "rs"];
const SIDE_LANGUAGES: [&str; 8] = ["swift", "dart", "scala", "ex", "lua", "zig", "objc", "sh"];

pub(crate) fn code_map(index: &Index) -> CodeMap {
    map_of(index, &|_| true)
}

/// Returns the map for map.json. A project that is mostly in Prelude's languages does not stop being
/// valid for Prelude just because it has a shell script.
pub(crate) fn committed_map(index: &Index) -> CodeMap {
    let is_in = |codes: &[&str], file: FileId| {
        Language::for_path(index.path(file)).is_some_and(|language| codes.contains(&language.code))
    };
    let count = |codes: &[&str]| index.ids().filter(|&file| is_in(codes, file)).count();
    let lists_all = count(&PRELUDE_LANGUAGES) <= count(&SIDE_LANGUAGES);
    map_of(index, &|file| lists_all || !is_in(&SIDE_LANGUAGES, file))
}

fn map_of(index: &Index, is_listed: &dyn Fn(FileId) -> bool) -> CodeMap {
    let _stage = tracing::debug_span!("code_map").entered();
    let importers = ImporterCounts::count(index);
    let modules: Vec<Module> = group_by_module(index, is_listed)
        .into_par_iter()
        .map(|(path, contents)| module_entry(index, &importers, path, contents))
        .collect();
    let files = modules.iter().flat_map(|module| &module.files);
    let stats = Stats {
        files: files.clone().count(),
        modules: modules.len(),
        edges: files.map(|file| file.imports.len()).sum(),
        unresolved_imports: index.graph().unresolved_count,
    };
    let hub_files =
        importers.most_imported().into_iter().filter(|&file| is_listed(file)).take(MAX_HUBS);
    let hubs = hub_files.map(|file| hub_entry(index, &importers, file)).collect();
    CodeMap { lean: false, stats, modules, retired: Vec::new(), hubs }
}

/// A module's files and its links to other modules.
#[derive(Default)]
struct ModuleContents<'a> {
    files: Vec<FileId>,
    depends_on: BTreeSet<&'a str>,
    depended_on_by: BTreeSet<&'a str>,
    /// The files whose tests cover the module, wherever they are.
    tests: BTreeSet<&'a str>,
}

fn group_by_module<'a>(
    index: &'a Index,
    is_listed: &dyn Fn(FileId) -> bool,
) -> BTreeMap<&'a str, ModuleContents<'a>> {
    let mut modules: BTreeMap<&str, ModuleContents<'_>> = BTreeMap::new();
    for file in index.ids().filter(|&file| index.file(file).is_mapped() && is_listed(file)) {
        let path = index.path(file);
        let module = module_of(path);
        let contents = modules.entry(module).or_default();
        contents.files.push(file);
        if tests_own_module(index, file) {
            contents.tests.insert(path);
        }
        let is_test = index.file(file).role.is_test;
        for imported in imported_modules(index, file) {
            if is_test {
                modules.entry(imported).or_default().tests.insert(path);
            } else if imported != module {
                modules.entry(module).or_default().depends_on.insert(imported);
                modules.entry(imported).or_default().depended_on_by.insert(module);
            }
        }
    }
    modules
}

/// Go's tests and Rust's inline tests cover the code beside them without importing it.
fn tests_own_module(index: &Index, file: FileId) -> bool {
    if index.file(file).role.is_test {
        index.path(file).ends_with("_test.go")
    } else {
        index.document(file).is_some_and(|document| document.has_inline_tests)
    }
}

/// Returns the module of each file and package that `file` imports, except test files.
fn imported_modules(index: &Index, file: FileId) -> impl Iterator<Item = &str> {
    let graph = index.graph();
    let of_files = graph
        .imports(file)
        .iter()
        .filter(|&&imported| !index.file(imported).role.is_test)
        .map(|&imported| module_of(index.path(imported)));
    let of_packages = graph.imported_packages(file).iter().map(|folder| module_at(folder));
    of_files.chain(of_packages)
}

fn module_entry(
    index: &Index,
    importers: &ImporterCounts,
    path: &str,
    contents: ModuleContents<'_>,
) -> Module {
    let to_strings = |set: BTreeSet<&str>| set.into_iter().map(str::to_owned).collect();
    Module {
        path: path.to_owned(),
        purpose: module_purpose(index, path),
        notes: None,
        file_count: contents.files.len(),
        truncated: false,
        files: contents.files.iter().map(|&file| file_entry(index, importers, file)).collect(),
        depends_on: to_strings(contents.depends_on),
        depended_on_by: to_strings(contents.depended_on_by),
        tests: to_strings(contents.tests),
    }
}

fn hub_entry(index: &Index, importers: &ImporterCounts, file: FileId) -> Hub {
    let mut exports = index.outline_without_symbols(file).exports;
    exports.truncate(MAX_HUB_EXPORTS);
    Hub {
        file: index.path(file).to_string(),
        imported_by: importers.of(file),
        rank: importers.rank(file).into(),
        exports,
    }
}

/// Describes one file for the map. Its role is left for the caller to fill in.
pub(crate) fn file_entry(index: &Index, importers: &ImporterCounts, file: FileId) -> FileEntry {
    let path = index.path(file);
    let language = Language::for_path(path);
    let outline = index.outline_without_symbols(file);
    let language_code = language.map_or(path.extension(), |language| language.code);
    let mut exports = outline.exports;
    // The count and the digest stand for a list that is cut, so that a change to the rest shows.
    let is_cut = exports.len() > MAX_EXPORTS_PER_FILE;
    let export_count = is_cut.then_some(exports.len());
    let export_digest = is_cut.then(|| digest(&exports));
    exports.truncate(MAX_EXPORTS_PER_FILE);
    FileEntry {
        file: path.to_string(),
        lang: outline.language_code.unwrap_or_else(|| language_code.to_owned()),
        lines: index.document(file).map_or(0, |document| document.lines),
        export_count,
        export_digest,
        exports,
        imports: import_list(index, file, language),
        imported_by: importers.of(file),
        rank: importers.rank(file).into(),
        role: None,
        is_test: index.file(file).role.is_test,
    }
}

/// Returns the files that `file` imports, sorted. For a language that imports whole packages, it
/// returns their folders, each with a final `/`.
fn import_list(index: &Index, file: FileId, language: Option<&Language>) -> Vec<String> {
    let graph = index.graph();
    let lists_folders = language.is_some_and(|language| language.family.imports_packages);
    let mut imports: Vec<String> = if lists_folders {
        let with_slash =
            |folder: &str| if folder.is_empty() { "./".to_owned() } else { format!("{folder}/") };
        graph.imported_packages(file).iter().map(|folder| with_slash(folder)).collect()
    } else {
        graph.imports(file).iter().map(|&target| index.path(target).as_str().to_owned()).collect()
    };
    imports.sort_unstable();
    imports
}

/// Returns a short hash of the names that does not depend on their order.
fn digest(exports: &[String]) -> String {
    let sorted: BTreeSet<&str> = exports.iter().map(String::as_str).collect();
    let hash = blake3::hash(Vec::from_iter(sorted).join("\n").as_bytes());
    hash.to_hex()[..DIGEST_HEX_DIGITS].to_owned()
}
