//! Looking up the names that a file can use without importing each of them.

use super::Binder;
use super::value::{Meaning, Usage};
use crate::query::symbols::codebase::{IndexedSymbol, Place};
use crate::scan::FileId;
use crate::scan::facts::SymbolKind;
use crate::scan::syntax::{ModuleSystem, WILDCARD};

impl<'a> Binder<'a> {
    /// Returns what `name` means at `place`, given that its file neither declares nor imports it.
    pub(super) fn in_other_files(&self, place: Place, name: &'a str, usage: Usage) -> Meaning {
        let Some(source) = self.code.source(place.file) else { return Meaning::Unknown };
        let found = match source.grammar.modules {
            ModuleSystem::DottedPaths => None,
            // A script without imports or exports may share its names with other scripts.
            ModuleSystem::FilePaths if source.imports().is_empty() => {
                let is_module = ["export", "exports"]
                    .iter()
                    .any(|word| !source.tokens.occurrences(word).is_empty());
                (!is_module).then_some(Meaning::Unknown)
            }
            ModuleSystem::FilePaths => None,
            ModuleSystem::Folders => self.in_folder(place.file, name),
            ModuleSystem::Crates if source.tokens.after(place.token) == "!" => {
                self.among_global_names(place.file, name, usage)
            }
            ModuleSystem::Crates => self.path_root(place, name),
            ModuleSystem::Namespaces => self.in_open_namespaces(place.file, name, usage),
            ModuleSystem::Global => self.among_global_names(place.file, name, usage),
        };
        // A type whose base could not be followed may still have inherited the name.
        let names_a_module = source.grammar.modules == ModuleSystem::Namespaces
            && name.starts_with(char::is_uppercase);
        let may_be_inherited = source.grammar.has_implicit_self
            && (source.arguments_of(place.token).is_some()
                || (source.grammar.has_optional_parentheses && !names_a_module));
        found.unwrap_or(if may_be_inherited { Meaning::Unknown } else { Meaning::Library })
    }

    /// Returns the top-level declarations of `name` in the folder of `file`.
    pub(super) fn in_folder(&self, file: FileId, name: &str) -> Option<Meaning> {
        let folder = self.code.path(file).parent();
        self.top_level(file, name, Usage::Any, |found| {
            self.code.path(found.file).parent() == folder
        })
    }

    /// Prefers what `file` depends on, because unrelated programs in one project reuse names.
    fn among_global_names(&self, file: FileId, name: &str, usage: Usage) -> Option<Meaning> {
        let imported = self.code.index.graph().imports(file);
        let is_exported = |found: &IndexedSymbol| {
            let line =
                self.code.source(found.file).map(|source| source.line_text(found.symbol.line));
            imported.contains(&found.file)
                || self.code.path(found.file).extension().starts_with('h')
                || !line.is_some_and(|line| line.trim_start().starts_with("static "))
        };
        self.top_level(file, name, usage, is_exported)
    }

    fn in_open_namespaces(&self, file: FileId, name: &str, usage: Usage) -> Option<Meaning> {
        let own = self.code.package(file);
        let imports = self.code.source(file)?.imports();
        let is_opened = |package: &str| {
            imports
                .iter()
                .any(|import| import.local == WILDCARD && import.members.join(".") == package)
        };
        let imported = self.code.index.graph().imports(file);
        self.top_level(file, name, usage, |found| self.code.package(found.file) == own)
            .or_else(|| {
                self.top_level(file, name, usage, |found| {
                    self.code.package(found.file).is_some_and(is_opened)
                })
            })
            .or_else(|| self.top_level(file, name, usage, |found| imported.contains(&found.file)))
    }

    /// Returns what a full name such as `com.shop.Cart.Item` refers to.
    pub(super) fn in_namespaces(&self, file: FileId, path: &[&'a str]) -> Option<Meaning> {
        let mut found = None;
        for (position, name) in path.iter().enumerate() {
            let is_in_namespace = |found: &IndexedSymbol| {
                let package = self.code.package(found.file).unwrap_or("");
                let parts = package.split(['.', '\\']).filter(|part| !part.is_empty());
                parts.eq(path[..position].iter().copied())
            };
            let Some(mut meaning) = self.top_level(file, name, Usage::Any, is_in_namespace) else {
                continue;
            };
            for member in &path[position + 1..] {
                meaning = self.member(&self.value_of(&meaning), member, Usage::Any);
            }
            // In Elixir, `Shop` may be a module and also start the name of another, `Shop.Cart`.
            if meaning != Meaning::Unknown {
                return Some(meaning);
            }
            found = Some(meaning);
        }
        found
    }

    /// Binds the name at `place` as the end of a name that starts with a namespace.
    pub(super) fn fully_qualified(&self, place: Place) -> Option<Meaning> {
        let source = self.code.source(place.file)?;
        let tokens = &source.tokens;
        match source.grammar.modules {
            ModuleSystem::Namespaces => {
                let names = (source.path_start(place.token)..=place.token).step_by(2);
                let path: Vec<&str> = names.map(|at| tokens.text(at)).collect();
                let is_global = tokens.before(place.token) == "\\" || path.len() > 1;
                self.in_namespaces(place.file, &path).filter(|_| is_global)
            }
            // A namespace can be reopened in any file, so its name leads to no one block.
            ModuleSystem::Global if tokens.before(place.token) == "::" => {
                let qualifier = tokens.before(place.token - 1);
                let name = tokens.text(place.token);
                let is_in_namespace = |found: &IndexedSymbol| {
                    let declared = self.code.place_of(found).zip(self.code.source(found.file));
                    declared.is_some_and(|(declared, source)| {
                        let mut blocks = source.blocks_around(declared.token);
                        !tokens.is_name(place.token - 2)
                            || blocks.any(|block| source.tokens.text(block.name) == qualifier)
                    })
                };
                self.top_level(place.file, name, Usage::Any, is_in_namespace)
            }
            _ => None,
        }
    }

    /// Returns the declarations of `name` that belong to no type, are in the language of `file`,
    /// and satisfy `is_wanted`.
    fn top_level(
        &self,
        file: FileId,
        name: &str,
        usage: Usage,
        is_wanted: impl Fn(&IndexedSymbol) -> bool,
    ) -> Option<Meaning> {
        let is_free = |&place: &Place| {
            self.declaration(place).is_some_and(|(source, declaration)| {
                // Ruby's modules hold constants and classes as a namespace does.
                let is_in_namespace =
                    source.grammar.has_optional_parentheses && name.starts_with(char::is_uppercase);
                (!declaration.is_member || is_in_namespace) && usage.accepts(&declaration)
            })
        };
        let symbols = self.code.symbols_named(name);
        let candidates = symbols.iter().filter(|found| {
            let is_namespace =
                found.symbol.kind == SymbolKind::Module && self.code.package(found.file).is_some();
            !is_namespace && self.code.is_same_family(file, found.file) && is_wanted(found)
        });
        Meaning::declared(
            candidates.filter_map(|found| self.code.place_of(found)).filter(is_free).collect(),
        )
    }
}
