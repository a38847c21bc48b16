//! Finding the uses of a definition, and how sure each one is.

use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use super::binding::{Binder, Meaning};
use super::codebase::{Codebase, Place};
use super::definition::Definition;
pub use super::sought::Certainty;
use super::sought::Sought;
use crate::base::text::sorted_set;
use crate::scan::FileId;
use crate::scan::syntax::{DeclarationKind, ModuleSystem, SourceCode, WILDCARD};

/// A definition is searched for under at most this many names.
const MAX_NAMES: usize = 64;

/// What a use does with a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum UseKind {
    /// It calls a function, or makes an instance of a type.
    Call,
    /// It names the definition without calling it.
    Reference,
    /// It imports or re-exports the definition.
    Import,
}

/// One mention of a definition's name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) place: Place,
    pub(crate) line: u32,
    pub(crate) kind: UseKind,
    pub(crate) certainty: Certainty,
}

/// Returns the uses of `definition` in the whole project, in the order of their files and lines.
pub(crate) fn find(code: &Codebase<'_>, definition: &Definition) -> Vec<Use> {
    find_in(code, definition, &|_| true)
}

/// Works like [`find`], but reads only the files that `is_wanted` accepts.
pub(crate) fn find_in(
    code: &Codebase<'_>,
    definition: &Definition,
    is_wanted: &(dyn Fn(FileId) -> bool + Sync),
) -> Vec<Use> {
    let Some(sought) = Sought::new(code, definition.place) else { return Vec::new() };
    let mut uses = sought.find(is_wanted);
    if let Some(owner) =
        constructed_type(code, definition.place).and_then(|owner| Sought::new(code, owner))
    {
        let instantiations = owner.find(is_wanted).into_iter();
        uses.extend(
            instantiations
                .filter(|found| found.kind == UseKind::Call)
                .filter_map(|found| sought.constructor_call(found)),
        );
    }
    uses.sort_by_key(|found| (found.place, found.certainty));
    uses.dedup_by_key(|found| found.place);
    uses
}

/// Returns the type that the function at `place` is a constructor of.
pub(super) fn constructed_type(code: &Codebase<'_>, place: Place) -> Option<Place> {
    let source = code.source(place.file)?;
    let owner = *Binder::new(code).owners_of(place).first()?;
    let name = code.text(place);
    let is_named_as_type = source.grammar.has_overloads && name == code.text(owner);
    (source.declares_function(place.token)
        && (is_named_as_type || source.grammar.constructor_names.contains(name)))
    .then_some(owner)
}

impl<'a> Sought<'a> {
    fn find(&self, is_wanted: &(dyn Fn(FileId) -> bool + Sync)) -> Vec<Use> {
        let search = |name: &str, mut files: Vec<FileId>| -> Vec<Use> {
            files.retain(|&file| is_wanted(file));
            files.par_iter().flat_map_iter(|&file| self.uses_in(file, name)).collect()
        };
        if self.is_local {
            return search(self.name, vec![self.place.file]);
        }
        let mut uses = search(self.name, self.code.files_mentioning(self.name, self.place.file));
        let mut aliases = self.default_imports();
        aliases.extend(uses.iter().filter_map(|found| self.alias_at(found)));
        let mut searched: HashSet<&str> = HashSet::from_iter([self.name]);
        while let Some(&(alias, _)) = aliases.iter().find(|(name, _)| !searched.contains(name))
            && searched.len() < MAX_NAMES
        {
            searched.insert(alias);
            let givers = aliases.iter().filter(|(name, _)| *name == alias).map(|&(_, file)| file);
            let found = search(alias, self.files_knowing(alias, givers));
            aliases.extend(found.iter().filter_map(|found| self.alias_at(found)));
            uses.extend(found);
        }
        uses
    }

    /// Returns the files that may use `alias`, which the files `givers` introduce.
    fn files_knowing(&self, alias: &str, givers: impl Iterator<Item = FileId>) -> Vec<FileId> {
        if alias.len() > 1 {
            return self.code.files_mentioning(alias, self.place.file);
        }
        // The index cannot find one letter, and such an abbreviation is not passed on far.
        let graph = self.code.index.graph();
        let with_importers = |file: FileId| graph.importers(file).iter().copied().chain([file]);
        sorted_set(givers.flat_map(with_importers).collect())
    }

    /// Returns the new name that an import or export gives to the definition, and its file.
    fn alias_at(&self, found: &Use) -> Option<(&'a str, FileId)> {
        let source = self.code.source(found.place.file)?;
        let (tokens, at) = (&source.tokens, found.place.token);
        if found.certainty != Certainty::Resolved {
            return None;
        }
        if tokens.after(at) == "as" && tokens.before(tokens.parent(at)) == "export" {
            let alias = tokens.text(at + 2);
            return (alias != "default").then_some((alias, found.place.file));
        }
        let mut imports = source.imports_at(at).iter();
        let import = imports
            .find(|import| import.members.last().is_some_and(|last| last == tokens.text(at)))?;
        let alias = import.local.as_str();
        (!matches!(alias, "default" | WILDCARD)).then_some((alias, found.place.file))
    }

    /// Returns the names that importers give to the default export of the definition's file.
    fn default_imports(&self) -> Vec<(&'a str, FileId)> {
        let tokens = &self.source.tokens;
        let has_default_export = self.source.grammar.modules == ModuleSystem::FilePaths
            && !self.is_member
            && ["export default", "as default", "module.exports"]
                .iter()
                .any(|mark| tokens.source().contains(mark));
        if !has_default_export {
            return Vec::new();
        }
        let binder = Binder::new(self.code);
        let mut names = Vec::new();
        for &file in self.code.index.graph().importers(self.place.file) {
            let Some(source) = self.code.source(file) else { continue };
            for import in source.imports() {
                let name =
                    import.statement.clone().find(|&at| source.tokens.text(at) == import.local);
                let is_default = import.members.first().is_none_or(|member| member == "default");
                if let Some(token) = name.filter(|_| is_default)
                    && matches!(binder.bind(Place { file, token }), Meaning::Declared(places) if places.contains(&self.place))
                {
                    names.push((import.local.as_str(), file));
                }
            }
        }
        names
    }

    fn uses_in(&self, file: FileId, name: &str) -> Vec<Use> {
        // PHP declares a property with a `$`, and uses it without.
        let name = if self.is_member && self.source.grammar.assignment_declares {
            name.trim_start_matches('$')
        } else {
            name
        };
        let Some(source) = self.code.source_mentioning(file, name) else { return Vec::new() };
        let binder = Binder::new(self.code);
        let mut uses = Vec::new();
        for token in source.tokens.occurrences(name) {
            let place = Place { file, token };
            let is_alias = name != self.name.trim_start_matches('$') && name != self.name;
            let certainty = self.judge(&binder, source, place);
            if let Some(certainty) =
                certainty.filter(|&certainty| !is_alias || certainty == Certainty::Resolved)
            {
                uses.push(Use {
                    place,
                    line: source.line(token),
                    kind: kind_of(source, token),
                    certainty,
                });
            }
        }
        uses
    }

    /// Turns an instantiation of the constructor's type into a use of it, unless another fits better.
    fn constructor_call(&self, found: Use) -> Option<Use> {
        if !self.source.grammar.has_overloads {
            return Some(found);
        }
        let binder = Binder::new(self.code);
        let declarations = self.source.declarations(self.name);
        let constructors =
            declarations.iter().filter(|found| found.kind == DeclarationKind::Function);
        let all = Meaning::Declared(
            constructors.map(|constructor| self.place.at(constructor.name)).collect(),
        );
        let Meaning::Declared(chosen) = binder.choose_overload(found.place, all) else {
            return None;
        };
        let certainty = self
            .judge_declarations(&binder, self.source, &chosen)
            .filter(|_| chosen.contains(&self.place))?;
        Some(Use { certainty: certainty.max(found.certainty), ..found })
    }
}

pub(super) fn kind_of(source: &SourceCode, at: usize) -> UseKind {
    let tokens = &source.tokens;
    let start = source.path_start(at);
    let is_call = source.arguments_of(at).is_some()
        || (tokens.after(at) == "!" && tokens.skip(at + 2) > at + 3)
        || (source.grammar.has_optional_parentheses
            && (!tokens.text(at).starts_with(char::is_uppercase) || tokens.text(at + 2) == "new"))
        || source.follows_new(at)
        || source.is_sent_selector(at)
        || (tokens.before(start) == "@" && !source.grammar.has_overloads);
    if !source.imports_at(at).is_empty() {
        UseKind::Import
    } else if is_call {
        UseKind::Call
    } else {
        UseKind::Reference
    }
}
