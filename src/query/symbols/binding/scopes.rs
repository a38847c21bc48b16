//! Looking up a name that stands alone: in the blocks around it, its types, its imports and beyond.

use super::Binder;
use super::value::{Meaning, Usage};
use crate::query::symbols::codebase::Place;
use crate::scan::syntax::{
    Declaration, DeclarationKind, ImportedName, Origin, SourceCode, TOP_LEVEL, TypeBlockKind,
};

impl<'a> Binder<'a> {
    /// Returns what `name` would mean if it stood at `place`.
    pub(super) fn look_up(&self, place: Place, name: &'a str, usage: Usage) -> Meaning {
        self.step(|| {
            let source = self.code.source(place.file)?;
            let visible = visible_declarations(source, place.token, name, usage);
            let declared_scope = visible.first().map(|declaration| declaration.scope.start);
            let import = visible_import(source, place.token, name);
            let import_scope = import.map(|import| source.block_around(import.statement.start));

            let nearest_scope = declared_scope.max(import_scope).unwrap_or(TOP_LEVEL);
            if let Some(member) = self.implicit_member(source, place, name, usage, nearest_scope) {
                return Some(member);
            }
            // `try: from a import b` and `except ImportError: b = None` mean the import.
            let is_variable =
                |declaration: &Declaration| declaration.kind == DeclarationKind::Variable;
            let prefers_import = import_scope > declared_scope
                || (import_scope == declared_scope && visible.iter().all(is_variable));
            if let Some(import) = import.filter(|_| prefers_import) {
                return Some(self.resolve_import(place.file, import, import.members.len(), usage));
            }
            Meaning::declared(visible.iter().map(|found| place.at(found.name)).collect())
                .or_else(|| self.through_wildcards(place, name, usage))
                .or_else(|| Some(self.in_other_files(place, name, usage)))
        })
        .unwrap_or(Meaning::Unknown)
    }

    /// Looks for `name` among the members of the types around `place`, where `this` can be left
    /// out. A declaration in the scope that starts at `nearest_scope` hides the types outside it.
    fn implicit_member(
        &self,
        source: &SourceCode,
        place: Place,
        name: &'a str,
        usage: Usage,
        nearest_scope: usize,
    ) -> Option<Meaning> {
        if !source.grammar.has_implicit_self {
            return None;
        }
        let blocks = source.blocks_around(place.token);
        let mut owners: Vec<Place> = blocks
            .filter(|block| block.body >= Some(nearest_scope))
            .filter_map(|block| match block.kind {
                TypeBlockKind::Type => Some(place.at(block.name)),
                TypeBlockKind::Extension => self.type_named_at(place.at(block.name)),
                _ => None,
            })
            .collect();
        let is_hidden = nearest_scope != TOP_LEVEL && source.type_block(nearest_scope).is_none();
        if owners.is_empty() && !is_hidden {
            owners.extend(self.outside_owner_around(source, place));
        }
        owners.into_iter().find_map(|owner| self.member_of_type(owner, name, usage))
    }
}

/// Returns the declarations of `name` that are nearest to the token `at`, among those in scope.
fn visible_declarations(
    source: &SourceCode,
    at: usize,
    name: &str,
    usage: Usage,
) -> Vec<Declaration> {
    let declarations = source.declarations(name);
    let is_visible = |declaration: &&Declaration| {
        // The body of a Python class sees its own members, although its methods do not.
        let is_reachable = !declaration.is_member
            || (source.grammar.assignment_declares
                && source.block_around(at) == declaration.scope.start
                && declaration.name < at
                && !source.is_qualified(declaration.name));
        declaration.scope.contains(&at)
            && is_reachable
            && usage.accepts(declaration)
            && (declaration.visible_from <= at || is_captured(source, declaration, at))
    };
    let mut visible: Vec<&Declaration> = declarations.iter().filter(is_visible).collect();
    let nearest = visible.iter().map(|declaration| declaration.scope.start).max();
    visible.retain(|declaration| Some(declaration.scope.start) == nearest);

    let is_variable = |declaration: &&Declaration| declaration.kind == DeclarationKind::Variable;
    if visible.len() > 1 && visible.iter().all(is_variable) {
        // Where assignment declares, an annotation holds for the later assignments too.
        let annotated = visible.iter().find(|declaration| {
            source.grammar.assignment_declares && matches!(declaration.origin, Origin::Annotated(_))
        });
        let latest = visible.iter().rfind(|declaration| declaration.name < at);
        return annotated
            .or(latest)
            .or(visible.first())
            .map(|&found| found.clone())
            .into_iter()
            .collect();
    }
    visible.into_iter().cloned().collect()
}

/// Tells whether `at` may be in a function that runs after a later `declaration` around it.
fn is_captured(source: &SourceCode, declaration: &Declaration, at: usize) -> bool {
    let hoists_variables = source.grammar.has_bare_methods || source.grammar.has_fixtures;
    hoists_variables
        && source.tokens.text(declaration.scope.start) == "{"
        && source.block_around(at) != declaration.scope.start
}

/// Returns the nearest import around the token `at` that declares `name`.
fn visible_import<'s>(source: &'s SourceCode, at: usize, name: &str) -> Option<&'s ImportedName> {
    let imports = source.imports().iter().filter(|import| {
        import.local == name && !import.statement.contains(&at) && is_in_scope(source, import, at)
    });
    imports.rev().max_by_key(|import| source.block_around(import.statement.start))
}

pub(super) fn is_in_scope(source: &SourceCode, import: &ImportedName, at: usize) -> bool {
    source.tokens.span(source.block_around(import.statement.start)).contains(&at)
}
