//! Finding the files where the product's programs and libraries start.

use super::detectors::SERVER_FRAMEWORKS;
use super::evidence::Evidence;
use super::packages::Package;
use super::product::is_product_file;
use crate::base::fs::{RelPath, RelPathBuf};
use crate::base::text::is_listed;
use crate::context::format::types::EntryPoint;
use crate::fulltext::words;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::languages::javascript_source_file;
use crate::scan::manifest::Ecosystem;
use crate::scan::tree::FileTree;

// The purposes that an entry point may have.
const COMMAND: &str = "CLI command";
const PROGRAM: &str = "Program entry point";
const PYTHON_MAIN: &str = "Module entry point";
const APPLICATION: &str = "Application entry point";
const LIBRARY: &str = "Library entry point";

/// A program or a package with one of these words in its name serves the project's own upkeep.
const TOOLING_WORDS: &str = "bench fixture fuzz fuzzing test xtask";
/// A package deeper than this that no workspace holds is a part of the code around it.
const MAX_LONE_PACKAGE_DEPTH: usize = 2;

// Where a package that declares no entry point starts by custom, the likeliest first.
const NPM_ENTRY_STEMS: [&str; 8] =
    ["bin/www", "src/index", "src/main", "src/server", "src/app", "index", "server", "app"];
const NPM_ENTRY_EXTENSIONS: [&str; 5] = ["ts", "tsx", "js", "jsx", "mjs"];
const PYTHON_ENTRY_STEMS: [&str; 6] = ["manage", "main", "app", "src/main", "app/main", "wsgi"];

/// Returns the entry points, programs before libraries. A file is listed once.
pub(super) fn infer(evidence: &Evidence<'_>) -> Vec<EntryPoint> {
    let tree = &evidence.tree;
    let mut entry_points = Vec::new();
    for package in &evidence.packages {
        entry_points.extend(declared_programs(tree, package));
    }
    for (file, path) in evidence.product_paths() {
        if is_go_program(evidence.index, file) || is_executable_script(evidence, file) {
            entry_points.push(entry_point(path, PROGRAM));
        } else if path.file_name() == "__main__.py" {
            entry_points.push(entry_point(path, PYTHON_MAIN));
        }
    }
    let shipped = evidence.packages.iter().filter(|package| is_shipped(evidence, package));
    entry_points.extend(shipped.filter_map(|package| main_file(tree, package)));
    if evidence.packages.is_empty() {
        for ecosystem in [Ecosystem::Npm, Ecosystem::Python] {
            if let Some(file) = customary_file(tree, RelPath::ROOT, ecosystem) {
                entry_points.push(entry_point(&file, APPLICATION));
            }
        }
    }
    let mut seen = foldhash::HashSet::default();
    entry_points.retain(|entry| seen.insert(entry.file.clone()));
    entry_points
}

/// Tells whether an entry point is that of a command or of an executable.
pub(super) fn is_program(entry: &EntryPoint) -> bool {
    entry.purpose == PROGRAM || entry.purpose.starts_with(COMMAND)
}

fn is_shipped(evidence: &Evidence<'_>, package: &Package) -> bool {
    let is_its_workspace = |other: &Package| {
        other.is_workspace
            && other.ecosystem == package.ecosystem
            && package.folder.is_within(&other.folder)
    };
    let last_word = words::split(package.folder.file_name()).pop().unwrap_or_default();
    !is_listed(TOOLING_WORDS, &last_word)
        && (package.folder.matches('/').count() < MAX_LONE_PACKAGE_DEPTH
            || evidence.packages.len() == 1
            || evidence.packages.iter().any(is_its_workspace))
}

fn entry_point(file: &str, purpose: &str) -> EntryPoint {
    EntryPoint { file: file.to_owned(), purpose: purpose.to_owned() }
}

/// Returns the programs that a package's manifest declares.
fn declared_programs(tree: &FileTree<'_>, package: &Package) -> Vec<EntryPoint> {
    // Of several names for one file, the package's own name is the one to keep.
    let mut programs = Vec::from_iter(&package.programs);
    programs.sort_by_key(|program| package.name.as_ref() != Some(&program.name));
    let is_server =
        package.ecosystem == Ecosystem::Cargo && package.depends_on_any(SERVER_FRAMEWORKS);
    let mut entry_points = Vec::new();
    for program in programs {
        if let Some(file) = source_of(tree, package, &program.target)
            && is_product_file(RelPath::new(&file))
            && !words::split(&program.name).iter().any(|word| is_listed(TOOLING_WORDS, word))
        {
            let purpose = if is_server {
                APPLICATION.to_owned()
            } else {
                format!("{COMMAND}: {}", program.name)
            };
            entry_points.push(EntryPoint { file, purpose });
        }
    }
    entry_points
}

/// Tells whether a file has Go's `func main`. A generator for `go generate` does not count.
fn is_go_program(index: &Index, file: FileId) -> bool {
    let defines_main = || {
        let symbols = index.outline(file).symbols;
        symbols.iter().any(|symbol| symbol.name == "main" && symbol.owner.is_none())
    };
    index.path(file).ends_with(".go")
        && index.links(file).package.as_deref() == Some("main")
        && defines_main()
        && !index.text(file).is_some_and(|text| {
            text.contains("go:build ignore") || text.contains("go:generate go run main.go")
        })
}

/// Tells whether a file is a script in `bin/`. In a library, that folder is for its maintainers.
fn is_executable_script(evidence: &Evidence<'_>, file: FileId) -> bool {
    let path = evidence.index.path(file);
    path.parent() == "bin"
        && !evidence.package_of(path).is_some_and(|package| package.is_library)
        && evidence.index.text(file).is_some_and(|text| text.starts_with("#!"))
}

/// Returns the file that importing or running the package as a whole leads to.
fn main_file(tree: &FileTree<'_>, package: &Package) -> Option<EntryPoint> {
    // Beside a command, what a package offers for importing is a library.
    let is_library =
        package.is_library || (package.library_file.is_some() && !package.programs.is_empty());
    let purpose = if is_library { LIBRARY } else { APPLICATION };
    let declared = package.library_file.as_ref().and_then(|file| source_of(tree, package, file));
    if let Some(file) = declared {
        return Some(entry_point(&file, purpose));
    }
    let file = python_library_file(tree, package)
        .or_else(|| customary_file(tree, &package.folder, package.ecosystem))?;
    Some(entry_point(&file, purpose))
}

/// Returns the source file behind what a manifest names, which may be build output. A Python
/// `module:function` whose file is not found is returned as it is.
fn source_of(tree: &FileTree<'_>, package: &Package, target: &str) -> Option<String> {
    match package.ecosystem {
        Ecosystem::Npm => javascript_source_file(tree, &package.folder, target)
            .or_else(|| tree.exists(target).then(|| target.to_owned())),
        Ecosystem::Python => {
            let module = target.split_once(':').map_or(target, |(module, _)| module);
            let file = python_module_file(tree, &package.folder, &module.replace('.', "/"));
            Some(file.map_or_else(|| target.to_owned(), RelPathBuf::into_string))
        }
        _ => Some(target.to_owned()),
    }
}

/// Returns the file of the module that has a Python library's own name.
fn python_library_file(tree: &FileTree<'_>, package: &Package) -> Option<RelPathBuf> {
    if package.ecosystem != Ecosystem::Python || !package.is_library {
        return None;
    }
    let module = package.name.as_ref()?.to_lowercase().replace('-', "_");
    python_module_file(tree, &package.folder, &module)
}

/// Finds a module such as `shop/cli` in a package's `src/`, or else in its own folder.
fn python_module_file(tree: &FileTree<'_>, folder: &RelPath, module: &str) -> Option<RelPathBuf> {
    let names = [format!("{module}.py"), format!("{module}/__init__.py")];
    first_existing(tree, &folder.child("src"), &names)
        .or_else(|| first_existing(tree, folder, &names))
}

fn customary_file(
    tree: &FileTree<'_>,
    folder: &RelPath,
    ecosystem: Ecosystem,
) -> Option<RelPathBuf> {
    let mut names = Vec::new();
    match ecosystem {
        Ecosystem::Npm => {
            for stem in NPM_ENTRY_STEMS {
                names.extend(NPM_ENTRY_EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
                // An executable needs no extension.
                if stem.starts_with("bin/") {
                    names.push(stem.to_owned());
                }
            }
        }
        Ecosystem::Python => names.extend(PYTHON_ENTRY_STEMS.map(|stem| format!("{stem}.py"))),
        _ => {}
    }
    first_existing(tree, folder, &names)
}

fn first_existing(tree: &FileTree<'_>, folder: &RelPath, names: &[String]) -> Option<RelPathBuf> {
    names.iter().map(|name| folder.child(name)).find(|path| tree.exists(path))
}
