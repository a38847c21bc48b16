//! Following mounts, by which one file puts the routes of another under a prefix, as in
//! `app.use('/items', itemsRouter)`.

use std::collections::BTreeMap;
use std::iter::successors;

use super::patterns::{MOUNTS, group};
use super::routes::{is_code, join_url};
use crate::base::fs::RelPath;
use crate::base::text::pattern;
use crate::context::infer::evidence::Evidence;
use crate::fulltext::words;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::code::{MaskedCode, leading_name};
use crate::scan::manifest::Ecosystem;

/// How many mounts are followed outward. The limit ends a cycle of files that mount each other.
pub(super) const MAX_MOUNT_DEPTH: usize = 6;
/// A longer line is generated code, and would be read again for each mount that it serves.
const MAX_IMPORT_LINE_BYTES: usize = 2000;

/// A mount as it is written.
pub(super) struct Mount {
    prefix: String,
    /// The expression for the mounted routes, such as `items.router` or `'items.urls`.
    router: String,
    /// The line that imports the name with which `router` starts.
    import_line: Option<String>,
}

pub(super) fn declared_in(ecosystem: Ecosystem, code: &MaskedCode<'_>) -> Vec<Mount> {
    let mut found = MOUNTS.find_all(ecosystem, code.source);
    found.retain(|mount| is_code(code, mount));
    if found.is_empty() {
        return Vec::new();
    }
    let import_lines = import_lines(code);
    let mut mounts = Vec::new();
    for mount in &found {
        let router = group(mount, "router");
        mounts.push(Mount {
            prefix: group(mount, "path").to_owned(),
            router: router.to_owned(),
            import_line: import_lines.get(leading_name(router)).map(|&line| line.to_owned()),
        });
    }
    mounts
}

/// Maps each name on a line that imports something to the first such line. Comments do not count.
fn import_lines<'t>(code: &MaskedCode<'t>) -> BTreeMap<&'t str, &'t str> {
    let mut lines = BTreeMap::new();
    let mut start = 0;
    for line in code.source.split_inclusive('\n') {
        let masked = code.masked.get(start..start + line.len()).unwrap_or("");
        start += line.len();
        if line.len() <= MAX_IMPORT_LINE_BYTES
            && (masked.contains("import") || masked.contains("require("))
        {
            for name in words::identifiers(line) {
                lines.entry(name).or_insert(line);
            }
        }
    }
    lines
}

/// Where each file is mounted. Of several mounts of one file, the last counts.
#[derive(Default)]
pub(super) struct Mounts(BTreeMap<FileId, MountPoint>);

struct MountPoint {
    parent: FileId,
    prefix: String,
}

impl Mounts {
    /// Records a mount that is written in `parent` if its target is clear.
    pub(super) fn add(&mut self, evidence: &Evidence<'_>, parent: FileId, mount: &Mount) {
        if let Some(mounted) = mounted_file(evidence, parent, mount) {
            self.0.insert(mounted, MountPoint { parent, prefix: mount.prefix.clone() });
        }
    }

    /// Returns the prefix that all the mounts above `file` add up to.
    pub(super) fn prefix_of(&self, file: FileId) -> String {
        let outward = successors(self.0.get(&file), |point| self.0.get(&point.parent));
        let points: Vec<&MountPoint> = outward.take(MAX_MOUNT_DEPTH).collect();
        let mut prefix = String::new();
        for point in points.into_iter().rev() {
            prefix = join_url(&prefix, &point.prefix);
        }
        prefix
    }
}

/// Finds the file that a mount's router comes from: the one import of `parent` that it names,
/// or else that the line which imports it names.
fn mounted_file(evidence: &Evidence<'_>, parent: FileId, mount: &Mount) -> Option<FileId> {
    // Django names the module in a string.
    if let Some(module) = mount.router.strip_prefix(['"', '\'']) {
        return python_module_file(evidence, module);
    }
    import_named_in(evidence.index, parent, &mount.router)
        .or_else(|| import_named_in(evidence.index, parent, mount.import_line.as_deref()?))
}

/// Returns the one file whose path ends as a dotted module's name says.
fn python_module_file(evidence: &Evidence<'_>, module: &str) -> Option<FileId> {
    let ending = format!("{}.py", module.replace('.', "/"));
    let has_ending = |path: &RelPath| {
        path.strip_suffix(&ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    exactly_one(evidence.product_paths().filter(|(_, path)| has_ending(path)).map(|(file, _)| file))
}

/// Returns the import of `importer` that `code` names last, unless two imports have that name.
fn import_named_in(index: &Index, importer: FileId, code: &str) -> Option<FileId> {
    let imports_named = |name| {
        let imports = index.graph().imports(importer).iter().copied();
        imports.filter(move |&file| module_name(index.path(file)) == name)
    };
    // `items.routes` may be one module's name, or two names.
    let names: Vec<&str> = pattern!(r"[\w.-]+")
        .find_iter(code)
        .flat_map(|dotted| dotted.as_str().split('.').chain([dotted.as_str()]))
        .collect();
    let last_named = names.into_iter().rfind(|&name| imports_named(name).next().is_some())?;
    exactly_one(imports_named(last_named))
}

/// Returns the name that a file is imported by: `items` for both `items.js` and `items/index.js`.
pub(super) fn module_name(path: &RelPath) -> &str {
    match path.stem() {
        "index" | "__init__" | "mod" => path.parent().file_name(),
        stem => stem,
    }
}

fn exactly_one(mut files: impl Iterator<Item = FileId>) -> Option<FileId> {
    let first = files.next()?;
    files.next().is_none().then_some(first)
}
