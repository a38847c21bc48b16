//! Following the mounts that name a function, as Chi's `r.Mount("/items", items.Routes())` and Actix's
//! `web::scope("/items").service(list)` do.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use super::mounts::{MAX_MOUNT_DEPTH, module_name};
use super::patterns::{FUNCTION_MOUNTS, group};
use super::routes::{Blocks, is_code, join_url};
use crate::fulltext::words;
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::code::MaskedCode;
use crate::scan::facts::{Symbol, SymbolKind};
use crate::scan::manifest::Ecosystem;

/// A function that declares or mounts routes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Function {
    file: FileId,
    owner: Option<String>,
    name: String,
}

/// Finds the function that an offset in one file belongs to.
pub(super) struct Functions {
    file: FileId,
    line_starts: Vec<usize>,
    /// These are in the order in which they end.
    symbols: Vec<Symbol>,
}

impl Functions {
    pub(super) fn of(index: &Index, file: FileId, text: &str) -> Self {
        let mut symbols = index.outline(file).symbols;
        symbols.retain(|symbol| symbol.kind == SymbolKind::Function);
        symbols.sort_by_key(|symbol| symbol.end_line);
        let line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1).collect();
        Self { file, line_starts, symbols }
    }

    /// Returns the function around `offset` or, for an attribute, the one below it.
    pub(super) fn at(&self, offset: usize) -> Option<Function> {
        let line = self.line_starts.partition_point(|&start| start <= offset) as u32 + 1;
        let symbol =
            self.symbols.get(self.symbols.partition_point(|symbol| symbol.end_line < line))?;
        Some(Function { file: self.file, owner: symbol.owner.clone(), name: symbol.name.clone() })
    }
}

/// A mount as it is written.
pub(super) struct FunctionMount {
    pub(super) within: Function,
    prefix: String,
    /// The names that lead to the mounted function, ending with its own.
    names: Vec<String>,
}

pub(super) fn declared_in(
    ecosystem: Ecosystem,
    code: &MaskedCode<'_>,
    blocks: &Blocks<'_>,
    functions: &Functions,
) -> Vec<FunctionMount> {
    let found = FUNCTION_MOUNTS.find_all(ecosystem, code.source);
    let read = |mount: &regex::Captures<'_>| {
        let function = mount.name("function")?;
        // Chi's `Route` is itself a block, whose prefix must not count twice.
        let start = if mount.name("path").is_some() { mount.get_match() } else { function }.start();
        Some(FunctionMount {
            within: functions.at(start)?,
            prefix: blocks.prefixed(code, start, group(mount, "path")),
            names: words::identifiers(function.as_str()).into_iter().map(str::to_owned).collect(),
        })
    };
    found.iter().filter(|mount| is_code(code, mount)).filter_map(read).collect()
}

/// Where each function is mounted. Of several mounts of one function, the last counts.
pub(super) struct MountedFunctions<'a>(BTreeMap<&'a Function, &'a FunctionMount>);

impl<'a> MountedFunctions<'a> {
    /// Matches each of `mounts` with the one of `candidates` that it names, if that is clear.
    pub(super) fn resolve(
        index: &Index,
        mounts: impl Iterator<Item = &'a FunctionMount>,
        candidates: impl Iterator<Item = &'a Function>,
    ) -> Self {
        let mut by_name: BTreeMap<&str, Vec<&Function>> = BTreeMap::new();
        for function in candidates.collect::<BTreeSet<_>>() {
            by_name.entry(&function.name).or_default().push(function);
        }
        let resolve = |mount: &'a FunctionMount| {
            let namesakes = by_name.get(mount.names.last()?.as_str())?;
            let closeness = |function: &&Function| closeness(index, mount, function);
            let best = namesakes.iter().map(closeness).max()?;
            let mut closest = namesakes.iter().filter(|function| closeness(function) == best);
            let function = *closest.next().filter(|function| ***function != mount.within)?;
            closest.next().is_none().then_some((function, mount))
        };
        Self(mounts.filter_map(resolve).collect())
    }

    /// Returns the prefix that all the mounts above `function` add up to.
    pub(super) fn prefix_of(&self, function: &Function) -> String {
        let outward = successors(self.0.get(function), |mount| self.0.get(&mount.within));
        outward
            .take(MAX_MOUNT_DEPTH)
            .fold(String::new(), |path, mount| join_url(&mount.prefix, &path))
    }
}

/// Rates how surely `mount` means `function`: by a module or type that it names, and else by how
/// near the two are.
fn closeness(index: &Index, mount: &FunctionMount, function: &Function) -> (bool, bool, bool) {
    let (path, own_path) = (index.path(function.file), index.path(mount.within.file));
    let qualifiers = &mount.names[..mount.names.len() - 1];
    let places =
        [function.owner.as_deref(), Some(module_name(path)), Some(path.parent().file_name())];
    let is_named = |place: &str| {
        // A variable or a constructor is usually named after its type.
        qualifiers.iter().any(|name| name.trim_start_matches("New").eq_ignore_ascii_case(place))
    };
    let is_near = qualifiers.is_empty() || function.owner.is_some();
    (
        places.into_iter().flatten().any(is_named),
        is_near && path == own_path,
        is_near && path.parent() == own_path.parent(),
    )
}
