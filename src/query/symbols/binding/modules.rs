//! Following imports: to the module that they name, and to the names that it exports.
//!
//! The import graph already says which files a file imports. What is left is to tell which of
//! those one statement means.

use super::Binder;
use super::scopes::is_in_scope;
use super::value::{Meaning, Module, Usage};
use crate::base::fs::{RelPath, RelPathBuf};
use crate::query::symbols::codebase::Place;
use crate::scan::FileId;
use crate::scan::facts::{ImportKind, Symbol};
use crate::scan::syntax::{ImportedName, ModuleSystem, SourceCode, TOP_LEVEL, WILDCARD};

const MAX_MODULE_DEPTH: usize = 32;

impl<'a> Binder<'a> {
    /// Binds a name that is part of an import statement.
    pub(super) fn bind_in_import(&self, source: &'a SourceCode, place: Place) -> Meaning {
        let name = source.tokens.text(place.token);
        for import in source.imports_at(place.token) {
            let position = import.members.iter().rposition(|member| member == name);
            let is_renamed = import.local == name && position.is_none();
            let length =
                if is_renamed { Some(import.members.len()) } else { position.map(|at| at + 1) };
            if let Some(length) = length {
                let resolve = |usage: Usage| self.resolve_import(place.file, import, length, usage);
                return resolve(Usage::NotModule).known().unwrap_or_else(|| resolve(Usage::Any));
            }
        }
        Meaning::Library
    }

    /// Returns what the module and the first `length` members of an import lead to.
    pub(super) fn resolve_import(
        &self,
        file: FileId,
        import: &'a ImportedName,
        length: usize,
        usage: Usage,
    ) -> Meaning {
        self.step(|| {
            let members = import.members.get(..length)?;
            let mut meaning = match self.code.source(file)?.grammar.modules {
                ModuleSystem::Global => Meaning::Unknown,
                ModuleSystem::Namespaces => {
                    let path: Vec<&str> = members.iter().map(String::as_str).collect();
                    return self.in_namespaces(file, &path).or(Some(Meaning::Library));
                }
                ModuleSystem::DottedPaths => self.dotted_module(file, &import.module),
                ModuleSystem::FilePaths => self.script_module(file, import),
                ModuleSystem::Folders => self.package_folder(file, &import.module),
                ModuleSystem::Crates => {
                    let start = Place { file, token: import.statement.start };
                    self.look_up(start, &import.module, Usage::Qualifier)
                }
            };
            for (position, member) in members.iter().enumerate() {
                let is_last = position + 1 == members.len();
                let usage = match usage {
                    Usage::Qualifier | Usage::NotModule if is_last => usage,
                    _ if !is_last => Usage::Qualifier,
                    _ => Usage::Any,
                };
                meaning = self.member(&self.value_of(&meaning), member, usage);
            }
            Some(meaning)
        })
        .unwrap_or(Meaning::Unknown)
    }

    /// Looks for `name` in the modules that are imported whole around `place`.
    pub(super) fn through_wildcards(
        &self,
        place: Place,
        name: &'a str,
        usage: Usage,
    ) -> Option<Meaning> {
        let source = self.code.source(place.file)?;
        let wildcards = source.imports().iter().filter(|import| {
            import.local == WILDCARD
                && !import.statement.contains(&place.token)
                && is_in_scope(source, import, place.token)
        });
        // No module of the project can export a name that no file defines.
        let is_first_of_path = !source.imports_at(place.token).is_empty();
        if is_first_of_path && self.code.symbols_named(name).is_empty() {
            return None;
        }
        for import in wildcards.rev() {
            let module =
                self.resolve_import(place.file, import, import.members.len(), Usage::Qualifier);
            // Modules of one file can import each other whole, which leads back here.
            let found = self.step(|| Some(self.member(&self.value_of(&module), name, usage)))?;
            if matches!(found, Meaning::Declared(_) | Meaning::Module(_)) {
                return Some(found);
            }
        }
        None
    }

    pub(super) fn member_of_module(&self, module: &Module, name: &'a str, usage: Usage) -> Meaning {
        match module {
            Module::File(file) => self.export(*file, name, usage),
            Module::Folder(folder) => self.python_module(&folder.child(name)),
            Module::Package(file) => self.in_folder(*file, name).unwrap_or(Meaning::Unknown),
        }
    }

    fn export(&self, file: FileId, name: &'a str, usage: Usage) -> Meaning {
        if let Some(known) = self.exports.borrow().get(&(file, name, usage)) {
            return known.clone();
        }
        // Modules that import each other come back here, and must find only what needs no import.
        let submodule = self.submodule_of_package(file, name);
        self.exports.borrow_mut().insert((file, name, usage), submodule.clone());
        let meaning = self.step(|| self.find_export(file, name, usage)).unwrap_or(submodule);
        self.exports.borrow_mut().insert((file, name, usage), meaning.clone());
        meaning
    }

    fn find_export(&self, file: FileId, name: &'a str, usage: Usage) -> Option<Meaning> {
        let source = self.code.source(file)?;
        let top = Place { file, token: TOP_LEVEL };
        if source.grammar.modules == ModuleSystem::Crates && name == "super" {
            return self.parent_module(file).map(|parent| Meaning::Module(Module::File(parent)));
        }
        if let Some(meaning) = self.member_of_block(top, name, usage) {
            return meaning.known();
        }
        let local = exported_as(source, name)?;
        match source.declaration_at(local) {
            Some(_) => Some(Meaning::Declared(vec![top.at(local)])),
            None => self.look_up(top.at(local), source.tokens.text(local), usage).known(),
        }
    }

    /// Returns what the module whose body opens at `body` declares or imports as `name`.
    pub(super) fn member_of_block(
        &self,
        body: Place,
        name: &'a str,
        usage: Usage,
    ) -> Option<Meaning> {
        let source = self.code.source(body.file)?;
        let declarations = source.declarations(name);
        let declared = declarations.iter().filter(|declaration| {
            declaration.scope.start == body.token
                && !declaration.is_member
                && usage.accepts(declaration)
        });
        if let Some(meaning) =
            Meaning::declared(declared.map(|found| body.at(found.name)).collect())
        {
            return Some(meaning);
        }
        let is_own = |import: &&ImportedName| {
            import.local == name && source.block_around(import.statement.start) == body.token
        };
        match source.imports().iter().find(is_own) {
            Some(import) => {
                Some(self.resolve_import(body.file, import, import.members.len(), usage))
            }
            None => self.through_wildcards(body, name, usage),
        }
    }

    /// Returns the module `name` beside `file`, if that is a Python package's own file.
    fn submodule_of_package(&self, file: FileId, name: &str) -> Meaning {
        let path = self.code.path(file);
        match path.stem() {
            "__init__" => self.python_module(&path.parent().child(name)),
            _ => Meaning::Unknown,
        }
    }

    /// Returns the module at `path`, which has no extension.
    fn python_module(&self, path: &RelPath) -> Meaning {
        let index = self.code.index;
        let candidates =
            [path.child("__init__.py").into_string(), format!("{path}.py"), format!("{path}.pyi")];
        match candidates.iter().find_map(|candidate| index.id(candidate)) {
            Some(file) => Meaning::Module(Module::File(file)),
            None if index.ids_within(path).next().is_some() => {
                Meaning::Module(Module::Folder(path.to_owned()))
            }
            None => Meaning::Unknown,
        }
    }

    fn dotted_module(&self, file: FileId, dotted: &str) -> Meaning {
        let name = dotted.trim_start_matches('.');
        let relative = name.replace('.', "/");
        let dots = dotted.len() - name.len();
        if dots > 0 {
            let upwards = "../".repeat(dots - 1);
            let path = self.code.path(file).parent().join(&format!("{upwards}{relative}"));
            return path.map_or(Meaning::Unknown, |path| self.python_module(&path));
        }
        // The name starts at a folder that holds an imported file and is not itself a package.
        let index = self.code.index;
        let top_name = relative.split('/').next().unwrap_or("");
        for &imported in index.graph().imports(file).iter().chain([&file]) {
            let module = self.code.path(imported).without_extension();
            let tops = std::iter::once(module).chain(module.ancestors());
            for root in tops.filter(|top| top.file_name() == top_name).map(RelPath::parent) {
                let is_package = !root.is_root() && index.id(&root.child("__init__.py")).is_some();
                let found = self.python_module(&root.child(&relative));
                if !is_package && found != Meaning::Unknown {
                    return found;
                }
            }
        }
        Meaning::Library
    }

    fn script_module(&self, file: FileId, import: &'a ImportedName) -> Meaning {
        let imported = self.code.index.graph().imports(file);
        let module_of = |file: FileId| Meaning::Module(Module::File(file));
        if import.module.starts_with('.') {
            let Some(target) = self.code.path(file).parent().join(&import.module) else {
                return Meaning::Unknown;
            };
            let fit = |&candidate: &FileId| script_fit(self.code.path(candidate), &target);
            let best = imported.iter().filter(|file| fit(file) > 0).max_by_key(|file| fit(file));
            return best.map_or(Meaning::Unknown, |&file| module_of(file));
        }
        // An alias or a package of the workspace leads to a file that no relative import explains.
        let mut candidates: Vec<FileId> = imported.to_vec();
        let shared_ending =
            |candidate: FileId| shared_ending(self.code.path(candidate), &import.module);
        candidates.retain(|&candidate| {
            (import.module.contains('/') && shared_ending(candidate) > 0)
                || !self.is_imported_relatively(file, candidate)
        });
        candidates.sort_by_key(|&candidate| std::cmp::Reverse(shared_ending(candidate)));
        let fits = |&candidate: &FileId| match import.members.first().map(String::as_str) {
            // The name of a Zig module need not be that of its root file.
            None if self.code.path(file).extension() == "zig" => {
                import.module != "std" && import.module != "builtin"
            }
            None | Some("default") => shared_ending(candidate) > 0,
            Some(name) => self.export(candidate, name, Usage::Any) != Meaning::Unknown,
        };
        candidates.into_iter().find(fits).map_or(Meaning::Library, module_of)
    }

    fn is_imported_relatively(&self, file: FileId, candidate: FileId) -> bool {
        let folder = self.code.path(file).parent();
        let imports = self.code.source(file).map_or(&[][..], SourceCode::imports);
        let relative = imports.iter().filter(|import| import.module.starts_with('.'));
        relative
            .filter_map(|import| folder.join(&import.module))
            .any(|target| script_fit(self.code.path(candidate), &target) > 0)
    }

    /// Returns the Go package that `file` imports by `path`.
    fn package_folder(&self, file: FileId, path: &str) -> Meaning {
        let index = self.code.index;
        let folders =
            index.graph().imported_packages(file).iter().map(|folder| folder.trim_matches('.'));
        let ends_path =
            |folder: &&str| path.strip_suffix(folder).is_some_and(|rest| rest.ends_with('/'));
        let imports = self.code.source(file).map_or(&[][..], SourceCode::imports);
        // The folder of a Go module need not end its path, but the module declares a package name.
        let is_module_folder = |folder: &&str| {
            let local =
                imports.iter().find(|import| import.module == path).map(|import| &*import.local);
            let first = self.go_file_in(folder).and_then(|first| self.code.package(first));
            path.contains('.')
                && first.is_some_and(|name| path.contains(name) || local == Some(name))
        };
        let folder = folders.clone().filter(ends_path).max_by_key(|folder| folder.len());
        match folder
            .or_else(|| folders.clone().find(is_module_folder))
            .and_then(|f| self.go_file_in(f))
        {
            Some(file) => Meaning::Module(Module::Package(file)),
            None => Meaning::Library,
        }
    }

    fn go_file_in(&self, folder: &str) -> Option<FileId> {
        self.code.index.ids_within(folder).find(|&file| {
            let path = self.code.path(file);
            path.parent().as_str() == folder
                && path.extension() == "go"
                && !path.ends_with("_test.go")
        })
    }

    /// Returns what the first name of a Rust path means, if no block around `place` declares it.
    pub(super) fn path_root(&self, place: Place, name: &str) -> Option<Meaning> {
        let source = self.code.source(place.file)?;
        let is_module = |at: &usize| source.tokens.before(*at) == "mod";
        let mut inline =
            source.blocks_around(place.token).map(|block| block.name).filter(is_module);
        let (own, outer) = (inline.next(), inline.next());
        let file = match (name, own, outer) {
            ("self", Some(module), _) | ("super", _, Some(module)) => {
                return Some(Meaning::Declared(vec![place.at(module)]));
            }
            ("self", ..) | ("super", Some(_), _) => place.file,
            ("super", ..) => self.parent_module(place.file)?,
            ("crate" | "$crate", ..) => {
                let parents =
                    std::iter::successors(Some(place.file), |&file| self.parent_module(file));
                parents.take(MAX_MODULE_DEPTH).last()?
            }
            _ => self.code.extern_crate(place.file, name)?,
        };
        Some(Meaning::Module(Module::File(file)))
    }

    /// Returns the Rust file whose `mod` declaration brings in `file`.
    fn parent_module(&self, file: FileId) -> Option<FileId> {
        let index = self.code.index;
        let path = self.code.path(file);
        let module = if path.stem() == "mod" { path.parent() } else { path.without_extension() };
        let folder = module.parent();
        let usual = [
            RelPathBuf::new(format!("{folder}.rs")),
            folder.child("mod.rs"),
            folder.child("lib.rs"),
            folder.child("main.rs"),
        ];
        let neighbours =
            index.ids_within(folder).filter(|&other| self.code.path(other).parent() == folder);
        let declares_it = |&candidate: &FileId| {
            candidate != file
                && index.links(candidate).imports.iter().any(|import| {
                    import.kind == ImportKind::Submodule
                        && import.alias.as_deref() == Some(module.file_name())
                })
        };
        if matches!(path.file_name(), "lib.rs" | "main.rs") {
            return None;
        }
        usual.iter().filter_map(|path| index.id(path)).chain(neighbours).find(declares_it)
    }

    /// Returns the file of the Rust module that `mod name;` declares at `place`.
    pub(super) fn declared_module_file(&self, place: Place) -> Option<FileId> {
        let path = self.code.path(place.file);
        let name = self.code.text(place);
        let mut candidates =
            [path.without_extension(), path.parent()].into_iter().flat_map(|folder| {
                [folder.child(&format!("{name}.rs")), folder.child(name).child("mod.rs")]
            });
        candidates.find_map(|candidate| self.code.index.id(&candidate))
    }
}

/// Returns the token of the local name that a script exports as `name`, in `export { a as name }`,
/// `export default a` or `module.exports = a`.
fn exported_as(source: &SourceCode, name: &str) -> Option<usize> {
    let tokens = &source.tokens;
    if source.grammar.modules != ModuleSystem::FilePaths {
        return None;
    }
    if source.grammar.has_table_modules {
        let is_added = |symbol: &&Symbol| symbol.name == name && symbol.owner.is_some();
        return source.name_of(source.symbols.iter().find(is_added)?);
    }
    for at in tokens.occurrences(name) {
        match (tokens.before(at), tokens.after(at)) {
            ("as", _) if tokens.before(tokens.parent(at)) == "export" => return Some(at - 2),
            ("export", _) if name == "default" => return exported_value(source, at + 1),
            (".", "=") if tokens.before(at - 1) == "exports" => {
                return exported_value(source, at + 2);
            }
            _ => {}
        }
    }
    let mut assignments = tokens.occurrences("exports").into_iter();
    let whole = assignments.rfind(|&at| name == "default" && tokens.after(at) == "=")?;
    exported_value(source, whole + 2)
}

/// Returns the name in an exported expression or declaration that starts at `start`.
fn exported_value(source: &SourceCode, start: usize) -> Option<usize> {
    let is_keyword = |at: usize| {
        matches!(
            source.tokens.text(at),
            "async" | "function" | "*" | "abstract" | "class" | "interface"
        )
    };
    (start..start + 4).find(|&at| !is_keyword(at)).filter(|&at| source.is_identifier(at))
}

/// Says how well the file at `path` fits a relative import of `target`. Zero means not at all.
fn script_fit(path: &RelPath, target: &RelPath) -> u8 {
    let module = RelPath::new(path.without_extension().trim_end_matches(".d"));
    if path == target || module == target {
        3
    } else if module == target.without_extension() && target.extension().contains("js") {
        2
    } else {
        u8::from(path.parent() == target && module.file_name() == "index")
    }
}

/// Counts the last segments that the file at `path` shares with an import of `specifier`.
fn shared_ending(path: &RelPath, specifier: &str) -> usize {
    let segments = path
        .without_extension()
        .rsplit('/')
        .filter(|name| !matches!(*name, "index" | "init" | "src"));
    let wanted = specifier
        .trim_end_matches(".js")
        .rsplit('/')
        .filter(|name| !matches!(*name, "index" | "init" | "src"));
    segments.zip(wanted).take_while(|(segment, wanted)| segment == wanted).count()
}
