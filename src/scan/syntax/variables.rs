//! Recognising the declarations of variables, parameters and fields.

use std::ops::Range;

use super::declaration::{Declaration, DeclarationKind, Origin};
use super::grammar::Annotations;
use super::source_code::SourceCode;
use super::tokens::TOP_LEVEL;

/// A name is looked for this many brackets deep in a pattern such as `let Some((a, b)) = …`.
const MAX_PATTERN_DEPTH: usize = 3;
/// This many names may stand in a list such as `a, b = …`.
const MAX_LISTED_NAMES: usize = 16;
const MAX_GUARD_TOKENS: usize = 64;
const AFTER_VARIABLE: [&str; 11] = ["=", ";", ",", ")", ":", "(", "{", "[", "in", "=>", "&&"];
const NAME_MODIFIERS: [&str; 13] = [
    "mut",
    "ref",
    "&",
    "*",
    "...",
    "readonly",
    "public",
    "private",
    "protected",
    "static",
    "pub",
    "declare",
    "override",
];

/// A name, or the outermost bracket of a pattern that holds it, with its neighbours in a list.
struct Pattern {
    name: usize,
    /// The first token of the list, without modifiers such as `mut`.
    start: usize,
    /// The token after the list.
    end: usize,
    /// The name's position in the list, if that has several items.
    position: Option<usize>,
    /// How many brackets of the pattern enclose the name.
    depth: usize,
}

impl SourceCode {
    pub(super) fn variable_declaration(&self, at: usize) -> Option<Declaration> {
        if self.is_qualified(at) || self.tokens.text(at).starts_with('@') {
            return self.attribute_assignment(at);
        }
        if !self.is_identifier(at) || self.is_qualified(at + 2) {
            return None;
        }
        self.enum_variant(at)
            .or_else(|| self.variable_after_type(at))
            .or_else(|| self.field(at))
            .or_else(|| self.anonymous_parameter(at))
            .or_else(|| self.patterns_around(at).find_map(|pattern| self.declared_by(&pattern)))
    }

    /// Recognises `self.total = …` and `@total = …`, where that declares a member.
    fn attribute_assignment(&self, at: usize) -> Option<Declaration> {
        let tokens = &self.tokens;
        let receiver = self.path_start(at);
        let is_on_self =
            receiver + 2 == at && self.grammar.self_names.contains(tokens.text(receiver));
        let declares = self.grammar.assignment_declares || self.grammar.has_bare_methods;
        if !declares || !(is_on_self || tokens.text(at).starts_with('@')) {
            return None;
        }
        let origin = match tokens.after(at) {
            "=" => Origin::Assigned(at + 2),
            ":" if self.starts_statement(receiver) => Origin::Annotated(at + 2),
            _ => return None,
        };
        let scope = tokens.span(self.blocks_around(at).next()?.body?);
        Some(Declaration { is_member: true, ..variable(at, scope.start, scope, origin) })
    }

    fn enum_variant(&self, at: usize) -> Option<Declaration> {
        let tokens = &self.tokens;
        let block = self.owner_block(at)?;
        let is_variant = tokens.text(block.keyword) == "enum"
            && matches!(tokens.before(at), "{" | "," | "]")
            && matches!(tokens.after(at), "," | "(" | "{" | "}" | ";" | "=");
        let mut declaration = self.declared_in_block(at, DeclarationKind::Variable);
        declaration.origin = Origin::Variant;
        // C's enumerators belong to the scope around their enum.
        if self.symbol_named_at(at).is_some_and(|symbol| symbol.owner.is_none()) {
            return None;
        }
        is_variant.then_some(declaration)
    }

    /// Recognises `Cart cart`, whether it is a field, a parameter or a local variable.
    fn variable_after_type(&self, at: usize) -> Option<Declaration> {
        let tokens = &self.tokens;
        let follower = tokens.after(at);
        // As in `Cart* cart GUARDED_BY(mutex);`.
        let has_attribute_macro = tokens.is_name(at + 1)
            && !follower.contains(char::is_lowercase)
            && follower.contains('_')
            && tokens.text(at + 2) == "(";
        if self.grammar.annotations != Annotations::BeforeName
            || !(AFTER_VARIABLE.contains(&follower) || has_attribute_macro)
        {
            return None;
        }
        let type_start = self.type_before(at)?;
        let origin = match (tokens.text(type_start), follower) {
            ("var" | "auto", "=") => Origin::Assigned(at + 2),
            ("var" | "auto", ":" | "in") => Origin::ElementOf(at + 2),
            _ => Origin::Annotated(type_start),
        };
        let parent = tokens.parent(at);
        if tokens.text(parent) != "(" {
            return Some(self.local_or_field(at, at + 1, origin));
        }
        let scope = self.parameter_scope(parent);
        Some(scope.map_or_else(
            || self.local_or_field(at, at + 1, origin),
            |scope| self.parameter(at, scope, origin),
        ))
    }

    /// Recognises a field that has no keyword, such as `cart: Cart` or `cart *Cart`.
    fn field(&self, at: usize) -> Option<Declaration> {
        let tokens = &self.tokens;
        let is_in_type = self.owner_block(at).is_some()
            || (self.grammar.annotations == Annotations::AfterName
                && tokens.before(tokens.parent(at)) == "struct");
        let start = self.skip_modifiers_before(at);
        let starts_member = self.starts_statement(start)
            || tokens.starts_line(start)
            || matches!(tokens.before(start), "," | ")" | "]");
        if !is_in_type || !starts_member {
            return None;
        }
        let origin = self.annotation_after(at).map(Origin::Annotated);
        let assigned = (tokens.after(at) == "=").then_some(Origin::Assigned(at + 2));
        Some(self.local_or_field(at, at, origin.or(assigned)?))
    }

    /// Returns the first token of the type that is written after the name at `name`.
    fn annotation_after(&self, name: usize) -> Option<usize> {
        let tokens = &self.tokens;
        match self.grammar.annotations {
            Annotations::AfterColon => {
                let colon = name + 1 + usize::from(matches!(tokens.after(name), "?" | "!"));
                (tokens.text(colon) == ":").then_some(colon + 1)
            }
            Annotations::AfterName => {
                // In `a, b int`, the type serves both names.
                let start = self.list_end(name, true);
                let is_type =
                    tokens.is_name(start) || matches!(tokens.text(start), "*" | "[" | "...");
                (is_type && !tokens.starts_line(start)).then_some(start)
            }
            Annotations::BeforeName | Annotations::Absent => None,
        }
    }

    /// Recognises the parameters in `x => …`, `|x, y| …` and `lambda x, y: …`.
    fn anonymous_parameter(&self, at: usize) -> Option<Declaration> {
        let tokens = &self.tokens;
        let origin = self.annotation_after(at).map_or(Origin::Unknown, Origin::Annotated);
        if self.grammar.arrows.contains(tokens.after(at))
            && !matches!(tokens.before(at), ":" | "case" | "|" | "is")
        {
            return Some(variable(at, at, at..self.expression_end(at + 2), Origin::Unknown));
        }
        let start = self.skip_modifiers_before(self.list_start(at).0);
        let opens_closure = self.grammar.has_bar_parameters
            && tokens.before(start) == "|"
            && matches!(tokens.before(start - 1), "(" | "," | "=" | "{" | "move" | "do");
        if opens_closure {
            let bar = tokens.siblings_from(at).find(|&next| tokens.text(next) == "|")?;
            let end = match tokens.before(start - 1) {
                "do" | "{" => tokens.partner(tokens.parent(at)),
                _ => self.expression_end(bar + 1),
            };
            return Some(variable(at, at, at..end, origin));
        }
        (tokens.before(start) == "lambda").then(|| {
            variable(at, at, at..self.expression_end(self.list_end(at, true)), Origin::Unknown)
        })
    }

    /// Returns the name at `at` as a pattern, and then each pattern that it may be part of.
    fn patterns_around(&self, at: usize) -> impl Iterator<Item = Pattern> {
        let tokens = &self.tokens;
        let is_item = matches!(tokens.after(at), "," | ")" | "]" | "}" | "=")
            && matches!(tokens.before(self.skip_modifiers_before(at)), "(" | "[" | "{" | "," | ":")
            && !(self.grammar.has_match_patterns
                && tokens.text(at).starts_with(char::is_uppercase));
        let brackets = tokens.ancestors(at).take_while(|&open| open != TOP_LEVEL);
        let items =
            std::iter::once(at).chain(brackets.take(if is_item { MAX_PATTERN_DEPTH } else { 0 }));
        items.enumerate().map(move |(depth, item)| {
            let has_constructor =
                depth > 0 && self.grammar.has_match_patterns && self.is_identifier(item - 1);
            let first = if has_constructor { self.path_start(item - 1) } else { item };
            let is_listed =
                tokens.text(tokens.parent(item)) != "(" && !self.grammar.has_match_patterns;
            let (start, position) = if is_listed { self.list_start(first) } else { (first, 0) };
            let end = self.list_end(item, is_listed);
            let has_neighbours = start < first || end > tokens.skip(item);
            Pattern {
                name: at,
                start: self.skip_modifiers_before(start),
                end,
                position: has_neighbours.then_some(position),
                depth,
            }
        })
    }

    /// Declares a pattern's name, if the pattern stands where names are declared.
    fn declared_by(&self, pattern: &Pattern) -> Option<Declaration> {
        let (tokens, grammar) = (&self.tokens, self.grammar);
        let (introducer, follower) = (tokens.before(pattern.start), tokens.text(pattern.end));
        let is_constructor =
            grammar.has_match_patterns && pattern.depth == 0 && matches!(follower, "(" | "{");
        if is_constructor {
            return None;
        }
        if matches!(introducer, "(" | ",")
            && let Some(scope) = self.parameter_scope(tokens.parent(pattern.start))
        {
            return self.listed_parameter(pattern, scope);
        }
        if introducer == "for" && matches!(follower, "in" | "of") {
            return Some(self.loop_variable(pattern));
        }
        if grammar.has_match_patterns && pattern.depth > 0 && matches!(follower, "=>" | "if") {
            let is_arm = tokens.text(tokens.parent(pattern.start)) == "{"
                && matches!(introducer, "{" | "," | "}" | "|");
            let arm = pattern.start..self.arm_end(pattern.end);
            return is_arm
                .then(|| variable(pattern.name, pattern.name, arm, self.payload(pattern.name)));
        }
        if grammar.assignment_declares && introducer == "as" && pattern.depth == 0 {
            return Some(self.local_or_field(pattern.name, pattern.name, Origin::Unknown));
        }
        let is_assignment = grammar.assignment_declares
            && self.starts_statement(pattern.start)
            && !(pattern.depth > 0 && tokens.text(pattern.start) == "{")
            && (follower == "=" || (follower == ":" && !tokens.starts_line(pattern.end + 1)));
        let is_in_group = tokens.starts_line(pattern.start)
            && grammar.annotations == Annotations::AfterName
            && grammar.variable_keywords.contains(tokens.before(tokens.parent(pattern.start)));
        let has_keyword = grammar.variable_keywords.contains(introducer)
            && !matches!(tokens.before(pattern.start - 1), "*" | "as");
        (has_keyword || is_in_group || is_assignment || follower == ":=")
            .then(|| self.assigned_variable(pattern))
    }

    fn listed_parameter(&self, pattern: &Pattern, scope: Range<usize>) -> Option<Declaration> {
        let annotation = self.annotation_after(pattern.name).filter(|_| pattern.depth == 0);
        let origin = match (annotation, self.grammar.annotations) {
            (Some(start), _) => Origin::Annotated(start),
            // Where types need no colon, a word on its own is a type without a name.
            (None, Annotations::AfterName) => return None,
            (None, Annotations::BeforeName)
                if self.declares_function(scope.start.saturating_sub(1))
                    && !self.grammar.assignment_declares =>
            {
                return None;
            }
            (None, _) if !matches!(self.tokens.text(pattern.end), "," | ")" | "=" | ":" | "?") => {
                return None;
            }
            (None, _) if pattern.depth == 0 => Origin::Parameter,
            (None, _) => Origin::Unknown,
        };
        // A comma between type arguments does not start a parameter.
        let starts_item = self.tokens.items(scope.start).contains(&pattern.start);
        starts_item.then(|| self.parameter(pattern.name, scope, origin))
    }

    /// Declares a parameter. Those of a record or a primary constructor are its fields as well.
    fn parameter(&self, at: usize, scope: Range<usize>, origin: Origin) -> Declaration {
        let head = self.callee_end(scope.start);
        let is_property = self.skip_modifiers_before(at) < at
            && self.grammar.constructor_names.contains(self.tokens.text(head))
            && self.tokens.is_name(at - 1);
        let block = self.type_block(head).or(self.owner_block(head).filter(|_| is_property));
        match block.and_then(|block| block.body) {
            Some(body) if !is_property || self.grammar.has_bare_methods => {
                let scope = self.tokens.span(body);
                Declaration { is_member: true, ..variable(at, body, scope, origin) }
            }
            // Defaults and annotations are read outside the function.
            _ => variable(at, self.tokens.partner(scope.start), scope, origin),
        }
    }

    fn loop_variable(&self, pattern: &Pattern) -> Declaration {
        let tokens = &self.tokens;
        let is_plain = pattern.depth == 0 && pattern.position.is_none();
        let origin = if is_plain { Origin::ElementOf(pattern.end + 1) } else { Origin::Unknown };
        let parent = tokens.parent(pattern.start);
        if parent != self.block_around(pattern.start) {
            // A comprehension uses its variable before declaring it.
            return variable(pattern.name, parent, tokens.span(parent), origin);
        }
        self.headed_variable(pattern, origin)
    }

    /// Declares a variable in the head of a loop or a condition, for the block that follows.
    fn headed_variable(&self, pattern: &Pattern, origin: Origin) -> Declaration {
        let tokens = &self.tokens;
        let body = tokens
            .siblings_from(pattern.end)
            .take_while(|&at| tokens.text(at) != ";")
            .find(|&at| tokens.text(at) == "{" || self.starts_statement(at));
        match body {
            Some(body) if tokens.text(body) == "{" => {
                variable(pattern.name, body, tokens.span(body), origin)
            }
            _ => self.local_or_field(pattern.name, self.chain_end(pattern.end + 1) + 1, origin),
        }
    }

    fn assigned_variable(&self, pattern: &Pattern) -> Declaration {
        let tokens = &self.tokens;
        let origin = self.origin_of(pattern);
        let before = tokens.before(pattern.start);
        let head = if before == "let" { tokens.before(pattern.start - 1) } else { before };
        if matches!(head, "if" | "while" | "for" | "&&") {
            return self.headed_variable(pattern, origin);
        }
        self.local_or_field(pattern.name, self.expression_end(pattern.end), origin)
    }

    fn origin_of(&self, pattern: &Pattern) -> Origin {
        let tokens = &self.tokens;
        if pattern.depth == 0
            && !matches!(tokens.text(pattern.end), "of" | "in")
            && let Some(annotation) = self.annotation_after(pattern.name)
        {
            return Origin::Annotated(annotation);
        }
        let value = pattern.end + 1;
        let bracket = tokens.parent(pattern.name);
        match (tokens.text(pattern.end), pattern.depth, pattern.position) {
            ("of" | "in", 0, None) => Origin::ElementOf(value),
            (":=", 0, Some(1)) if tokens.text(value) == "range" => Origin::ElementOf(value + 1),
            ("=" | ":=", 0, None) => Origin::Assigned(value),
            ("=" | ":=", 0, Some(position)) => Origin::Unpacked { expression: value, position },
            ("=", 1, None) if matches!(tokens.before(bracket), "Some" | "Ok") => {
                Origin::ElementOf(value)
            }
            ("=", 1.., None) if self.grammar.has_match_patterns => self.payload(pattern.name),
            ("=", 1, None) if tokens.text(bracket) == "{" && tokens.before(pattern.name) != ":" => {
                Origin::MemberOf(value)
            }
            _ => Origin::Unknown,
        }
    }

    /// Returns the origin of a name in a pattern such as `Shape::Circle(radius)`.
    fn payload(&self, name: usize) -> Origin {
        let tokens = &self.tokens;
        let open = tokens.parent(name);
        if tokens.text(open) != "(" || !self.is_identifier(open - 1) {
            return Origin::Unknown;
        }
        let position = tokens.items(open).partition_point(|&item| item <= name).saturating_sub(1);
        Origin::Payload { variant: open - 1, position }
    }

    /// Declares a variable in its block. Only a local one has to wait until `visible_from`.
    fn local_or_field(&self, at: usize, visible_from: usize, origin: Origin) -> Declaration {
        let mut declaration = self.declared_in_block(at, DeclarationKind::Variable);
        let mut block = declaration.scope.start;
        // The braces of a pattern are not a block.
        while block != TOP_LEVEL && self.tokens.partner(block) < visible_from {
            block = self.block_around(block);
        }
        declaration.scope = self.tokens.span(block);
        let is_local = block != TOP_LEVEL && self.type_block(block).is_none();
        declaration.visible_from = if is_local { visible_from } else { block };
        declaration.origin = origin;
        declaration
    }

    fn arm_end(&self, start: usize) -> usize {
        let tokens = &self.tokens;
        let arrow =
            tokens.siblings_from(start).take(MAX_GUARD_TOKENS).find(|&at| tokens.text(at) == "=>");
        match arrow {
            Some(arrow) if tokens.after(arrow) == "{" => tokens.partner(arrow + 1),
            Some(arrow) => self.expression_end(arrow + 1),
            None => start,
        }
    }

    fn skip_modifiers_before(&self, at: usize) -> usize {
        let mut start = at;
        while NAME_MODIFIERS.contains(&self.tokens.before(start)) {
            start -= 1;
        }
        let has_label = self.grammar.has_argument_labels
            && self.tokens.after(at) == ":"
            && self.tokens.is_name(start.saturating_sub(1))
            && matches!(self.tokens.before(start - 1), "(" | ",");
        start - usize::from(has_label)
    }

    /// Returns the first of the comma-separated names up to `at`, and how many precede `at`.
    fn list_start(&self, at: usize) -> (usize, usize) {
        let mut count = 0;
        let mut start = at;
        while count < MAX_LISTED_NAMES
            && self.tokens.before(start) == ","
            && self.tokens.is_name(start - 2)
        {
            start -= 2;
            count += 1;
        }
        (start, count)
    }

    /// Returns the token after `item` and, if it `is_listed`, after the names that follow it.
    fn list_end(&self, item: usize, is_listed: bool) -> usize {
        let tokens = &self.tokens;
        let mut end = tokens.skip(item);
        for _ in 0..MAX_LISTED_NAMES {
            if !is_listed || tokens.text(end) != "," || !tokens.is_name(end + 1) {
                break;
            }
            end += 2;
        }
        end
    }
}

fn variable(name: usize, visible_from: usize, scope: Range<usize>, origin: Origin) -> Declaration {
    let kind = DeclarationKind::Variable;
    Declaration { name, kind, scope, visible_from, is_member: false, origin }
}
