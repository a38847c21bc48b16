//! `map`: a view of the code map for the whole project, one module or one file.

#[cfg(feature = "ui")]
mod diagram;
mod display;
mod view;

use std::cmp::Reverse;

#[cfg(feature = "ui")]
pub(crate) use diagram::{Diagram, diagram, diagram_of_files};
pub(crate) use view::View;
use view::{DefinitionsView, FileView, ModuleSummary, ModuleView, Overview};

use super::locate::SymbolRange;
use super::sources::index_and_knowledge;
use super::symbols::codebase::Codebase;
use super::symbols::definition::Definition;
use super::symbols::target::{self, Piece};
use super::{caveats, impact};
use crate::base::error::{Error, Result};
use crate::base::fs::RelPath;
use crate::context::format::map::{FileEntry, Module};
use crate::context::infer;
use crate::context::knowledge::{Knowledge, RecordKind};
use crate::git::HistoryGap;
use crate::index::modules::module_of;
use crate::index::{Checkout, ImporterCounts, Index, IndexScope};
use crate::scan::FileId;

/// The token budget of a view as text, unless the caller chooses.
pub(crate) const DEFAULT_TEXT_TOKENS: usize = 1200;
/// In a module's importance, this many lines count as much as one file or one importer.
const LINES_PER_POINT: usize = 200;
/// Of the files that define an ambiguous name, this many are described.
const MAX_DEFINING_FILES: usize = 10;

/// Returns the view of the whole project, or of the module, file or definition that `path` names.
pub(crate) fn run(checkout: &Checkout, path: Option<&str>) -> Result<View> {
    let depth = if path.is_some() { IndexScope::FilesAndHistory } else { IndexScope::Files };
    let (index, knowledge) = index_and_knowledge(checkout, depth);
    let _stage = tracing::debug_span!("map").entered();
    let Some(typed) = path else { return Ok(View::Overview(overview(&index, &knowledge))) };
    let path = match target::resolve(checkout, &Codebase::new(&index), typed)? {
        Piece::Path(path) => path,
        Piece::Definitions(found) => {
            return definitions_view(&index, &found).map(View::Definitions);
        }
    };
    match index.id(&path) {
        Some(file) => file_view(&index, file).map(View::File),
        None => module_view(&index, &knowledge, &path).map(View::Module),
    }
}

fn overview(index: &Index, knowledge: &Knowledge) -> Overview {
    let mut map = infer::code_map(index);
    apply_records(&mut map.modules, knowledge);
    let caveats = Vec::from_iter(caveats::on_unmapped_source(index, RelPath::ROOT));
    Overview { stats: map.stats, hubs: map.hubs, modules: summarize(index, map.modules), caveats }
}

fn module_view(index: &Index, knowledge: &Knowledge, folder: &RelPath) -> Result<ModuleView> {
    let mut modules = infer::code_map(index).modules;
    apply_records(&mut modules, knowledge);
    // The folder's module is the one that a file directly in it would belong to.
    let own_path = module_of(&folder.child("_")).to_string();
    let mut own = None;
    let mut submodules = Vec::new();
    for module in modules {
        if module.path == own_path {
            own = Some(module);
        } else if !folder.is_root() && RelPath::new(&module.path).is_within(folder) {
            submodules.push(module);
        }
    }
    let mut module = own.unwrap_or_else(|| Module { path: own_path, ..Module::default() });
    module.files.retain(|entry| RelPath::new(&entry.file).is_within(folder));
    if module.files.is_empty() && submodules.is_empty() {
        return Err(Error::not_found(format!("`{folder}` holds no source in a mapped language"))
            .with_hint("`lodemap map` lists the modules"));
    }
    module.files.sort_by_key(|entry| (entry.is_test, Reverse(entry.imported_by)));
    let caveats = Vec::from_iter(caveats::on_unmapped_source(index, folder));
    Ok(ModuleView { module, submodules: summarize(index, submodules), caveats })
}

fn file_view(index: &Index, file: FileId) -> Result<FileView> {
    let path = index.path(file);
    if let Some(cause) = index.file(file).skip_reason() {
        return Err(Error::precondition(format!("`{path}` was skipped: {cause}")));
    }
    let importer_counts = ImporterCounts::count(index);
    let outline = index.outline(file);
    let mut importers: Vec<FileId> = index.importers(file).collect();
    importers.sort_by_key(|&importer| Reverse(importer_counts.of(importer)));
    let tests = impact::tests_for_file(index, file);
    let mut caveats = caveats::on_dependents(index, &[path]);
    if tests.is_empty()
        && let Some(gap) = index.history.gap.filter(|&gap| gap != HistoryGap::NoRepository)
    {
        caveats.push(format!("Tests that change with this file may be missing, because {gap}."));
    }
    Ok(FileView {
        // Unlike map.json, this view lists every export.
        entry: FileEntry {
            exports: outline.exports,
            export_count: None,
            export_digest: None,
            ..infer::file_entry(index, &importer_counts, file)
        },
        module: module_of(path).to_string(),
        summary: outline.summary,
        symbols: outline.symbols.iter().map(SymbolRange::from).collect(),
        importers: importers.into_iter().map(|file| index.path(file).to_string()).collect(),
        tests,
        caveats,
    })
}

/// Describes the files of `definitions`, in which those of one file stand together.
fn definitions_view(index: &Index, definitions: &[Definition]) -> Result<DefinitionsView> {
    let mut by_file = definitions.chunk_by(|a, b| a.file() == b.file());
    let views = by_file.by_ref().take(MAX_DEFINING_FILES).map(|group| narrowed_view(index, group));
    let mut views = views.collect::<Result<Vec<FileView>>>()?.into_iter();
    Ok(DefinitionsView {
        first: views.next().ok_or_else(|| Error::not_found("the name has no definition"))?,
        others: views.collect(),
        also_defined_in: by_file.map(|group| index.path(group[0].file()).to_string()).collect(),
    })
}

/// Describes the file of `definitions`, with only them and their members as its symbols.
fn narrowed_view(index: &Index, definitions: &[Definition]) -> Result<FileView> {
    let view = file_view(index, definitions[0].file())?;
    let mut symbols = Vec::new();
    for Definition { symbol, .. } in definitions {
        let is_member = |other: &&SymbolRange| other.owner.as_ref() == Some(&symbol.name);
        symbols.push(SymbolRange::from(symbol));
        symbols.extend(view.symbols.iter().filter(is_member).cloned());
    }
    Ok(FileView { symbols, ..view })
}

/// Puts the notes and purposes that people recorded into `modules`, which are sorted by path.
fn apply_records(modules: &mut [Module], knowledge: &Knowledge) {
    for record in &knowledge.records {
        if !matches!(record.kind, RecordKind::Note | RecordKind::Purpose) {
            continue;
        }
        let path = record.paths.concat();
        let Ok(position) = modules.binary_search_by(|module| module.path.cmp(&path)) else {
            continue;
        };
        let text = record.text_unless_cleared();
        if record.kind == RecordKind::Note {
            modules[position].notes = text;
        } else {
            modules[position].purpose = text;
        }
    }
}

/// Returns a summary of each module, the most important first.
fn summarize(index: &Index, mut modules: Vec<Module>) -> Vec<ModuleSummary> {
    modules.sort_by_cached_key(|module| Reverse((importance(index, module), module.file_count)));
    modules.into_iter().map(ModuleSummary::from).collect()
}

/// Rates a module by the number, size and importers of its files. Tests and examples do not count.
fn importance(index: &Index, module: &Module) -> usize {
    let is_product_code = |entry: &&FileEntry| {
        !entry.is_test
            && index.id(&entry.file).is_some_and(|file| !index.file(file).role.is_peripheral)
    };
    let points = |entry: &FileEntry| 1 + entry.imported_by + entry.lines as usize / LINES_PER_POINT;
    module.files.iter().filter(is_product_code).map(points).sum()
}
