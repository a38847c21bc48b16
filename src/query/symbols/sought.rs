//! Judging whether one occurrence of a name means a given definition.

use serde::Serialize;

use super::binding::{Binder, Meaning};
use super::codebase::{Codebase, Place};
use super::overrides;
use crate::scan::syntax::{DeclarationKind, ModuleSystem, Origin, SourceCode};

/// How sure it is that a name refers to a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Certainty {
    /// The name is bound to the definition, or nothing else could be meant.
    Resolved,
    /// The name may mean the definition, but its receiver's type or its overload is not known.
    Possible,
}

/// What is known about a definition that decides whether a name means it.
pub(super) struct Sought<'a> {
    pub(super) code: &'a Codebase<'a>,
    pub(super) source: &'a SourceCode,
    pub(super) place: Place,
    pub(super) name: &'a str,
    pub(super) is_member: bool,
    /// Whether it is declared inside a function, and so is unknown to other files.
    pub(super) is_local: bool,
    is_function: bool,
    is_interface_member: bool,
    /// Whether it could be a method that the project adds to a library's type.
    may_extend_library: bool,
    /// Whether a member of this name on an unknown receiver can mean nothing else.
    is_only_candidate: bool,
}

impl<'a> Sought<'a> {
    pub(super) fn new(code: &'a Codebase<'a>, place: Place) -> Option<Self> {
        let source = code.source(place.file)?;
        let (tokens, grammar, at) = (&source.tokens, source.grammar, place.token);
        let declaration = source.declaration_at(at);
        let is_member = declaration.as_ref().is_some_and(|declaration| declaration.is_member);
        let is_local = declaration.is_some_and(|declaration| {
            !declaration.is_member
                && !declaration.is_top_level()
                && source.type_block(declaration.scope.start).is_none()
                && source.symbol_named_at(at).is_none()
        });
        let is_interface_member =
            source.owner_block(at).is_some_and(|block| source.is_interface(block));

        let is_extension_method =
            source.parameters_of(at).is_some_and(|open| tokens.after(open) == "this");
        let is_trait_method = is_interface_member && !grammar.extension_keywords.is_empty();
        let has_library_owner = is_member
            && grammar.has_outside_members
            && !grammar.has_bare_methods
            && Binder::new(code).owners_of(place).is_empty();
        Some(Self {
            code,
            source,
            place,
            name: tokens.text(at),
            is_member,
            is_local,
            is_function: source.declares_function(at),
            is_interface_member,
            may_extend_library: is_extension_method || is_trait_method || has_library_owner,
            is_only_candidate: is_member && is_only_member_named(code, source, place),
        })
    }

    /// Tells how sure it is that the name at `place` means the definition, or `None` if it does not.
    pub(super) fn judge(
        &self,
        binder: &Binder<'a>,
        source: &SourceCode,
        place: Place,
    ) -> Option<Certainty> {
        let at = place.token;
        if place == self.place {
            return None;
        }
        if source.is_sent_selector(at) {
            return self.is_member.then_some(self.certainty_by_name());
        }
        let mut has_receiver = source.is_qualified(at);
        if let Some(declaration) = source.declaration_at(at) {
            let is_attribute = has_receiver && declaration.kind == DeclarationKind::Variable;
            has_receiver = matches!(declaration.origin, Origin::MemberOf(_)) || is_attribute;
            if !has_receiver {
                return self.judge_key(source, at).filter(|_| declaration.is_member);
            }
        } else if source.is_label(at) && source.imports_at(at).is_empty() {
            return self.judge_label(binder, source, place);
        }
        if self.is_member && !has_receiver && !may_name_member_alone(source, at) {
            return self
                .judge_key(source, at)
                .filter(|_| matches!(source.tokens.after(at), "," | "}"));
        }
        match binder.bind(place) {
            Meaning::Declared(places) => self.judge_declarations(binder, source, &places),
            Meaning::Module(_) => None,
            Meaning::Library => {
                (has_receiver && self.may_extend_library).then_some(Certainty::Possible)
            }
            Meaning::Unknown => self.judge_unknown(binder, source, place, has_receiver),
        }
    }

    fn certainty_by_name(&self) -> Certainty {
        if self.is_only_candidate { Certainty::Resolved } else { Certainty::Possible }
    }

    /// Tells whether `place` names the definition as its own declaration does, as in `M.total`.
    fn is_on_own_table(&self, source: &SourceCode, place: Place) -> bool {
        let receiver = |at: usize| source.tokens.before(at.saturating_sub(1));
        source.grammar.has_table_modules
            && place.file == self.place.file
            && receiver(place.token) == receiver(self.place.token)
    }

    /// A label means a field of the type that is being made, or an element of an annotation.
    fn judge_label(
        &self,
        binder: &Binder<'a>,
        source: &SourceCode,
        place: Place,
    ) -> Option<Certainty> {
        let may_be_labelled = self.is_member && (!self.is_function || self.is_interface_member);
        let is_bound = may_be_labelled
            && matches!(binder.bind(place), Meaning::Declared(places) if places.contains(&self.place));
        if is_bound { Some(Certainty::Resolved) } else { self.judge_key(source, place.token) }
    }

    /// The key of an object may be what fills a member of an interface.
    fn judge_key(&self, source: &SourceCode, at: usize) -> Option<Certainty> {
        let is_in_object = source.grammar.has_bare_methods
            && source.tokens.text(source.tokens.parent(at)) == "{"
            && source.owner_block(at).is_none()
            && source.imports_at(at).is_empty();
        (is_in_object && self.is_interface_member).then_some(Certainty::Possible)
    }

    pub(super) fn judge_declarations(
        &self,
        binder: &Binder<'a>,
        source: &SourceCode,
        places: &[Place],
    ) -> Option<Certainty> {
        let may_be_overloaded = source.grammar.has_overloads && self.is_function;
        let is_itself = |&other: &Place| {
            other == self.place
                || (may_be_overloaded && binder.is_prototype_pair(self.place, other))
        };
        if places.iter().any(is_itself) {
            let is_ambiguous = may_be_overloaded
                && places.iter().any(|&other| !binder.is_same_function(self.place, other));
            return Some(if is_ambiguous { Certainty::Possible } else { Certainty::Resolved });
        }
        // A call through a base or an interface may arrive at an override, and the other way round.
        // Overloads are told apart by only some of the language's rules, so none is ruled out.
        let is_related = |&other: &Place| {
            overrides::are_related(binder, self.place, other)
                || (may_be_overloaded && binder.has_same_owner(self.place, other))
        };
        (self.is_member && places.iter().any(is_related)).then_some(Certainty::Possible)
    }

    fn judge_unknown(
        &self,
        binder: &Binder<'a>,
        source: &SourceCode,
        place: Place,
        has_receiver: bool,
    ) -> Option<Certainty> {
        let grammar = source.grammar;
        let is_call = source.arguments_of(place.token).is_some();
        let follows_dot = matches!(source.tokens.before(place.token), "." | "->");
        if self.is_local
            || (grammar.has_separate_method_names && follows_dot && is_call != self.is_function)
        {
            return None;
        }
        if !self.is_member {
            // Only where a module is a value can an unknown receiver hold a function.
            let modules_are_values =
                matches!(grammar.modules, ModuleSystem::DottedPaths | ModuleSystem::FilePaths);
            let may_follow_dot = modules_are_values
                || self.may_extend_library
                || (!self.is_function && grammar.has_overloads);
            return (!follows_dot || may_follow_dot).then_some(Certainty::Possible);
        }
        if has_receiver && self.is_on_own_table(source, place) {
            return Some(Certainty::Resolved);
        }
        // Any object in JavaScript may have a key of this name, which no outline lists.
        let may_be_key = grammar.has_bare_methods && !is_call;
        // A known type that lacks the member has it from a library, unless a trait provides it.
        let may_be_inherited = binder.has_known_receiver(place) && !self.may_extend_library;
        let is_certain = self.is_only_candidate
            && (has_receiver || grammar.has_optional_parentheses)
            && !may_be_key
            && !may_be_inherited;
        Some(if is_certain { Certainty::Resolved } else { Certainty::Possible })
    }
}

/// Tells whether a member could be named at `at` without a receiver: where `this` is implied, as an
/// imported case of an enum, or directly in the body of a Python class.
fn may_name_member_alone(source: &SourceCode, at: usize) -> bool {
    source.grammar.has_implicit_self
        || source.grammar.modules == ModuleSystem::Crates
        || (source.grammar.assignment_declares
            && source.type_block(source.block_around(at)).is_some())
}

/// Tells whether the member at `place` is the only one of its name that the project defines, apart
/// from its own overrides, and is not named like one of the standard library's.
fn is_only_member_named(code: &Codebase<'_>, source: &SourceCode, place: Place) -> bool {
    let name = source.tokens.text(place.token);
    if source.grammar.library_members.contains(name) || name.starts_with("__") {
        return false;
    }
    let binder = Binder::new(code);
    let own_symbol = source.symbol_named_at(place.token);
    let symbols = code.symbols_named(name);
    let mut others = symbols.iter().filter(|other| {
        let is_itself = other.file == place.file
            && own_symbol.is_some_and(|own| own.owner == other.symbol.owner);
        // An Objective-C method is declared in its interface, and again in its implementation.
        let is_counterpart = source.is_declared_selector(place.token)
            && own_symbol.is_some_and(|own| own.owner == other.symbol.owner);
        code.is_same_family(place.file, other.file)
            && !is_counterpart
            && other.symbol.owner.is_some()
            && !(is_itself && (!source.grammar.has_overloads || own_symbol == Some(&other.symbol)))
    });
    others.all(|other| {
        code.place_of(other)
            .is_some_and(|other| other == place || binder.overridden_by(other).contains(&place))
    })
}
