//! Deciding which differences a reader would care about. Only those are drift, unless a check is
//! strict.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::Value;

use crate::base::fs::RelPath;
use crate::base::text::json::{items, strings};
use crate::context::format::{Doc, Docs, is_empty};
use crate::index::Index;
use crate::scan::facts::Import;
use crate::scan::role::is_test;

/// The fields of the map that follow from other fields, or that change with almost every edit.
const DERIVED_MAP_FIELDS: [&str; 7] =
    ["lines", "importedBy", "rank", "dependsOn", "dependedOnBy", "tests", "truncated"];
const COUNTED: Verdict = Verdict::minor("counted again");
const IN_TESTS: Verdict = Verdict::minor("only tests changed");

/// Why a value changed, and whether that is drift outside a strict check.
pub(crate) struct Verdict {
    pub(crate) reason: &'static str,
    pub(crate) is_significant: bool,
}

impl Verdict {
    const fn significant(reason: &'static str) -> Self {
        Self { reason, is_significant: true }
    }

    const fn minor(reason: &'static str) -> Self {
        Self { reason, is_significant: false }
    }
}

/// What judging a difference needs to know of the code. The default knows nothing, and takes every
/// folder to hold more than tests.
#[derive(Default)]
pub(crate) struct Significance<'a> {
    today: Option<&'a Index>,
    /// The folders in which the stored map has more than tests, or has notes.
    folders_of_interest: HashSet<&'a str>,
}

impl<'a> Significance<'a> {
    pub(crate) fn new(stored: &'a Docs, today: &'a Index) -> Self {
        let modules = stored.get(&Doc::Map).into_iter().flat_map(|map| items(&map["modules"]));
        let mut folders_of_interest = HashSet::default();
        for module in modules.filter(|module| !is_test_module(module)) {
            let path = RelPath::new(module["path"].as_str().unwrap_or(""));
            folders_of_interest.insert(path.as_str());
            folders_of_interest.extend(path.ancestors().map(RelPath::as_str));
        }
        Self { today: Some(today), folders_of_interest }
    }

    /// Judges the change from `old` to `new` of the value at `path` in `doc`.
    pub(crate) fn of(
        &self,
        doc: Doc,
        path: &[&str],
        old: Option<&Value>,
        new: Option<&Value>,
    ) -> Verdict {
        let inferred = Verdict {
            reason: "inferred from the code",
            is_significant: old.into_iter().chain(new).any(|value| !is_empty(value)),
        };
        match (doc, path) {
            (_, [.., "fileCount"]) => COUNTED,
            (Doc::Map, _) => self.in_map(path, old, new).unwrap_or(inferred),
            (Doc::Architecture, ["directories", folder, ..]) if !self.has_code(folder) => {
                Verdict::minor("the folder has no code but tests")
            }
            (Doc::Architecture, ["readFirst"] | ["importPatterns", "heavyImporters"]) => {
                if old.into_iter().flat_map(strings).all(|file| self.exists(file)) {
                    Verdict::minor("ranked again")
                } else {
                    Verdict::significant("it names a file that is gone")
                }
            }
            (Doc::Architecture, ["importPatterns"])
                if old
                    .into_iter()
                    .chain(new)
                    .all(|value| value.get("internalAliases").is_none()) =>
            {
                Verdict::minor("ranked again")
            }
            (Doc::Stack, ["dependencies", _]) => of_dependency(old, new),
            (Doc::Stack, ["devDependencies", _]) => Verdict::minor("a development dependency"),
            (Doc::Project, ["projectVersion"]) if old.is_some() && new.is_some() => {
                Verdict::minor("the project's version changed")
            }
            _ => inferred,
        }
    }

    fn in_map(&self, path: &[&str], old: Option<&Value>, new: Option<&Value>) -> Option<Verdict> {
        let mut values = old.into_iter().chain(new);
        let unless_reordered =
            |reason| Verdict { reason, is_significant: string_set(old) != string_set(new) };
        Some(match path {
            ["modules", _] if values.clone().all(is_test_module) => IN_TESTS,
            ["modules", _] if old.is_none() => Verdict::significant("a new module"),
            ["modules", _] => Verdict::significant("the module is gone"),
            ["modules", module, "purpose"] if !self.has_code(module) => IN_TESTS,
            ["modules", _, "files"] => {
                let mut files = values.by_ref().flat_map(strings).peekable();
                if files.peek().is_some() && files.all(|file| is_test(RelPath::new(file))) {
                    IN_TESTS
                } else {
                    Verdict::significant("files came or went")
                }
            }
            ["modules", _, "files", file, ..] if is_test(RelPath::new(file)) => IN_TESTS,
            ["modules", .., "exports"] => unless_reordered("its exports changed"),
            [.., "exportCount" | "exportDigest"] => Verdict::significant("its exports changed"),
            [.., file, "imports"] if self.adds_only_test_imports(file, old, new) => IN_TESTS,
            [.., "dependsOn" | "dependedOnBy"]
                if string_set(old).iter().any(|folder| *folder != "." && !self.exists(folder)) =>
            {
                Verdict::significant("it names a module that is gone")
            }
            [.., "imports"] => unless_reordered("its imports changed"),
            [.., key] if DERIVED_MAP_FIELDS.contains(key) => COUNTED,
            ["stats" | "hubs", ..] => COUNTED,
            _ => return None,
        })
    }

    /// Tells whether `path` has gained imports, all of which only its own test module has.
    fn adds_only_test_imports(&self, path: &str, old: Option<&Value>, new: Option<&Value>) -> bool {
        let Some((index, file)) = self.today.and_then(|index| Some((index, index.id(path)?)))
        else {
            return false;
        };
        let imports = index.links(file).imports;
        let is_only_for_tests = |added: &&str| {
            let module = added.trim_end_matches(".rs").trim_end_matches("/mod");
            let name = module.rsplit('/').next().unwrap_or(module);
            let mut naming = imports
                .iter()
                .filter(|import| import.path.split("::").any(|part| part == name))
                .peekable();
            let is_in_tests =
                |import: &Import| import.scope.iter().any(|module| module.starts_with("test"));
            naming.peek().is_some() && naming.all(is_in_tests)
        };
        let (old, new) = (string_set(old), string_set(new));
        old.len() < new.len() && old.is_subset(&new) && new.difference(&old).all(is_only_for_tests)
    }

    /// Tells whether `folder` holds more than tests, or did at the last update.
    fn has_code(&self, folder: &str) -> bool {
        let Some(index) = self.today.filter(|_| folder != ".") else { return true };
        let mut files = index.ids_within(folder).map(|file| index.file(file));
        self.folders_of_interest.contains(folder)
            || files.any(|file| file.is_mapped() && !file.role.is_test)
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.today.is_none_or(|index| index.has(path))
    }
}

/// Tells whether a module's entry lists nothing but tests, and has no notes.
fn is_test_module(module: &Value) -> bool {
    !is_empty(&module["files"])
        && module.get("notes").is_none()
        && items(&module["files"]).all(|file| file["isTest"] == true)
}

fn of_dependency(old: Option<&Value>, new: Option<&Value>) -> Verdict {
    match (old, new) {
        (Some(old), Some(new)) if major_versions(old) == major_versions(new) => {
            Verdict::minor("a minor version change")
        }
        (Some(_), Some(_)) => Verdict::significant("a new major version"),
        (None, Some(_)) => Verdict::significant("a new dependency"),
        (_, None) => Verdict::significant("no longer a dependency"),
    }
}

fn string_set(list: Option<&Value>) -> BTreeSet<&str> {
    list.into_iter().flat_map(strings).collect()
}

/// Returns the major version of each alternative in a requirement, ignoring upper bounds. For
/// `<3, >=1.2 || ^4.0` these are 1 and 4.
fn major_versions(requirement: &Value) -> BTreeSet<&str> {
    let Some(requirement) = requirement.as_str() else { return BTreeSet::new() };
    requirement.split("||").filter_map(major_version).collect()
}

fn major_version(range: &str) -> Option<&str> {
    let is_lower_bound = |bound: &&str| !bound.trim_start().starts_with(['<', '!']);
    let bound = range.split(',').find(is_lower_bound).unwrap_or(range);
    bound.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())
}
