//! Finding the definitions that a user means by `PATH:SYMBOL`, `PATH:LINE`, `NAME` or `Owner.name`.

use foldhash::HashSet;

use super::codebase::{Codebase, IndexedSymbol, Place};
use super::definition::{Definition, qualified_name};
use crate::base::error::{Error, Result};
use crate::base::fs::RelPathBuf;
use crate::base::text::prose;
use crate::fulltext::Term;
use crate::index::Checkout;
use crate::memory::Target;
use crate::scan::FileId;
use crate::scan::facts::{Symbol, SymbolKind};
use crate::scan::syntax::{Declaration, DeclarationKind, outline_name};

/// What a user's words for a piece of code refer to.
pub(crate) enum Piece {
    /// A whole file or folder.
    Path(RelPathBuf),
    /// One definition or, if the name is ambiguous, several. Those outside tests come first.
    Definitions(Vec<Definition>),
}

/// Reads `typed`. An existing path wins over a name, and an unknown name is an error that suggests
/// the nearest ones.
pub(crate) fn resolve(checkout: &Checkout, code: &Codebase<'_>, typed: &str) -> Result<Piece> {
    let index = code.index;
    let target = Target::parse(checkout, index, typed);
    if let Ok(Target { path, symbol }) = &target
        && index.has(path)
    {
        return match symbol {
            Some(symbol) => in_file(code, path, symbol).map(Piece::Definitions),
            None => Ok(Piece::Path(path.clone())),
        };
    }
    let definitions = by_name(code, typed);
    if !definitions.is_empty() {
        return Ok(Piece::Definitions(definitions));
    }
    let path = target?.path;
    let missing_path = index.not_found(&path, "is not among the project's files");
    let has_known_extension = !path.extension().is_empty()
        && index.paths().any(|other| other.extension() == path.extension());
    if typed.contains('/') || has_known_extension || index.root.join(&*path).exists() {
        return Err(missing_path);
    }
    let error = Error::not_found(format!("nothing in the project is called `{typed}`"));
    let hint = suggestion(code, typed, index.ids());
    Err(error.with_hint(hint.as_deref().or(missing_path.hint()).unwrap_or_default()))
}

/// Works like [`resolve`], for a command that has no answer for a whole file.
pub(crate) fn resolve_definitions(
    checkout: &Checkout,
    code: &Codebase<'_>,
    typed: &str,
) -> Result<Vec<Definition>> {
    match resolve(checkout, code, typed)? {
        Piece::Definitions(definitions) => Ok(definitions),
        Piece::Path(path) => {
            Err(Error::invalid_input(format!("`{typed}` is a file or folder, not a definition"))
                .with_hint(format!(
                    "name one in it, as in `{path}:NAME`; `lodemap show {path}` lists them"
                )))
        }
    }
}

/// Splits `Owner.name`, `Owner::name` or `Owner#name` into the nearest owner and the name.
fn split_name(typed: &str) -> (Option<&str>, &str) {
    let typed = typed.trim().trim_end_matches("()");
    let mut parts = typed.rsplit(['.', ':', '#', '\\']).filter(|part| !part.is_empty());
    let name = parts.next().unwrap_or(typed);
    // A private member of a JavaScript class keeps its mark.
    let is_private = typed.ends_with(&format!(".#{name}")) || typed == format!("#{name}");
    (parts.next(), if is_private { &typed[typed.len() - name.len() - 1..] } else { name })
}

/// Works like [`split_name`], but keeps whole what is defined whole, such as `log::warn` in shell.
fn owner_and_name<'t>(code: &Codebase<'_>, typed: &'t str) -> (Option<&'t str>, &'t str) {
    match split_name(typed) {
        (Some(_), _) if !code.symbols_named(typed).is_empty() => (None, typed),
        parts => parts,
    }
}

fn by_name(code: &Codebase<'_>, typed: &str) -> Vec<Definition> {
    let (owner, name) = owner_and_name(code, typed);
    let symbols = code.symbols_named(outline_name(name));
    // What stands before a function's name may also be its module.
    let is_wanted = |found: &&IndexedSymbol| {
        let path = code.path(found.file);
        match (owner, found.symbol.owner.as_deref()) {
            (None, _) => true,
            (Some(wanted), Some(actual)) => wanted == actual,
            (Some(wanted), None) => wanted == path.stem() || wanted == path.parent().file_name(),
        }
    };
    let mut definitions: Vec<Definition> =
        symbols.iter().filter(is_wanted).filter_map(|found| Definition::of(code, found)).collect();
    prefer_exact_spelling(code, &mut definitions, name);
    if definitions.is_empty()
        && let Some(owner) = owner
    {
        let owners = code.symbols_named(owner);
        definitions =
            owners.iter().flat_map(|found| unlisted(code, found.file, Some(owner), name)).collect();
    }
    definitions.sort_by_key(|definition| {
        let role = code.index.file(definition.file()).role;
        (role.is_test, role.is_peripheral, definition.place)
    });
    definitions.dedup();
    // A prototype has the same uses as its function, and would only repeat them.
    let is_prototype = |found: &Definition| {
        code.source(found.file()).is_some_and(|source| source.is_prototype(found.place.token))
    };
    let with_body: HashSet<String> = definitions
        .iter()
        .filter(|found| !is_prototype(found))
        .map(Definition::qualified_name)
        .collect();
    definitions
        .retain(|found| !is_prototype(found) || !with_body.contains(&found.qualified_name()));
    definitions
}

fn in_file(code: &Codebase<'_>, path: &RelPathBuf, typed: &str) -> Result<Vec<Definition>> {
    let Some(file) = code.index.id(path).filter(|&file| code.source(file).is_some()) else {
        return Err(Error::invalid_input(format!("lodemap reads no definitions from `{path}`"))
            .with_hint("name a source file in one of the supported languages"));
    };
    if let Ok(line) = typed.split(':').next().unwrap_or(typed).parse::<u32>() {
        let definition = on_line(code, file, line).ok_or_else(|| {
            Error::not_found(format!("line {line} of `{path}` is not part of a definition"))
                .with_hint(format!("`lodemap show {path}` lists the file's definitions"))
        })?;
        return Ok(vec![definition]);
    }
    let (owner, name) = owner_and_name(code, typed);
    let mut symbols: Vec<&Symbol> = code
        .outline(file)
        .iter()
        .filter(|symbol| {
            symbol.name == outline_name(name)
                && symbol.kind != SymbolKind::Extension
                && owner.is_none_or(|owner| symbol.owner.as_deref() == Some(owner))
        })
        .collect();
    if symbols.iter().any(|symbol| symbol.owner.is_none()) {
        symbols.retain(|symbol| symbol.owner.is_none());
    }
    let indexed = symbols.into_iter().map(|symbol| IndexedSymbol { file, symbol: symbol.clone() });
    let mut definitions: Vec<Definition> =
        indexed.filter_map(|found| Definition::of(code, &found)).collect();
    prefer_exact_spelling(code, &mut definitions, name);
    if definitions.is_empty() {
        definitions = unlisted(code, file, owner, name);
    }
    if definitions.is_empty() {
        let hint = suggestion(code, typed, std::iter::once(file))
            .unwrap_or_else(|| format!("`lodemap show {path}` lists the file's definitions"));
        return Err(
            Error::not_found(format!("nothing in `{path}` is called `{typed}`")).with_hint(hint)
        );
    }
    Ok(definitions)
}

/// Lets `name` stand for a private `#name` only where nothing is called exactly that.
fn prefer_exact_spelling(code: &Codebase<'_>, definitions: &mut Vec<Definition>, name: &str) {
    let is_exact = |definition: &Definition| code.text(definition.place) == name;
    if name.starts_with('#') || definitions.iter().any(is_exact) {
        definitions.retain(is_exact);
    }
}

/// Returns the definitions of `name` in `file` that its outline leaves out.
fn unlisted(code: &Codebase<'_>, file: FileId, owner: Option<&str>, name: &str) -> Vec<Definition> {
    let declarations = code.source(file).map(|source| source.declarations(name));
    let mut definitions: Vec<Definition> = declarations
        .iter()
        .flat_map(|declarations| declarations.iter())
        .filter(|declaration| is_definition(declaration))
        .filter_map(|declaration| Definition::at(code, Place { file, token: declaration.name }))
        .filter(|found| owner.is_none() || found.symbol.owner.as_deref() == owner)
        .collect();
    // An attribute is declared by each assignment to it, and the first stands for them all.
    definitions.dedup_by(|later, first| {
        later.symbol.kind == SymbolKind::Value && later.symbol.owner == first.symbol.owner
    });
    definitions
}

/// Tells a definition from a local variable or a parameter.
fn is_definition(declaration: &Declaration) -> bool {
    declaration.kind != DeclarationKind::Variable
        || declaration.is_member
        || declaration.is_top_level()
}

/// Returns the function or type that is declared on `line`, or else the innermost one around it.
fn on_line(code: &Codebase<'_>, file: FileId, line: u32) -> Option<Definition> {
    let source = code.source(file)?;
    let is_named_there = |&token: &usize| {
        source.tokens.is_name(token)
            && (source.symbol_named_at(token).is_some()
                || source
                    .declaration_at(token)
                    .is_some_and(|found| is_definition(&found) && !source.is_qualified(token)))
    };
    match source.tokens_on_lines(line, line).find(is_named_there) {
        Some(token) => Definition::at(code, Place { file, token }),
        None => Definition::around(code, file, line),
    }
}

/// Suggests the names in `files` that are nearest to `typed`, if any is near.
fn suggestion(
    code: &Codebase<'_>,
    typed: &str,
    files: impl Iterator<Item = FileId>,
) -> Option<String> {
    let (owner, name) = split_name(typed);
    // Other spellings of the same words are likelier than any other near miss.
    let respelled: HashSet<FileId> =
        code.index.files_with(Term::loose_definition(name)).into_iter().collect();
    let mut files: Vec<FileId> = files.collect();
    if files.iter().any(|file| respelled.contains(file)) {
        files.retain(|file| respelled.contains(file));
    }
    let symbols = files.into_iter().flat_map(|file| code.outline(file));
    let names: HashSet<String> = symbols
        .filter(|symbol| symbol.kind.defines_its_name() && symbol.kind != SymbolKind::Section)
        .map(|symbol| if owner.is_some() { qualified_name(symbol) } else { symbol.name.clone() })
        .collect();
    let nearest = prose::closest_spellings(typed, names.iter().map(String::as_str));
    (!nearest.is_empty()).then(|| format!("did you mean {}?", nearest.join(" or ")))
}
