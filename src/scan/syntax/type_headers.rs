//! Finding a file's types and modules, with their bodies and their bases.

use super::grammar::Annotations;
use super::source_code::SourceCode;
use super::type_block::{TypeBlock, TypeBlockKind, TypeBlocks};

const MAX_HEADER_TOKENS: usize = 200;
/// These go on with a type's header on a new line.
const HEADER_CONTINUATIONS: [&str; 6] =
    ["extends", "implements", "permits", "where", "for", "with"];
const BASE_INTRODUCERS: [&str; 7] = ["extends", "implements", "with", ":", ",", "+", "<"];
const BASE_MODIFIERS: [&str; 4] = ["public", "protected", "private", "virtual"];
/// These take in another type's members from inside a body, as Ruby's modules and PHP's traits do.
const MIXIN_KEYWORDS: [&str; 4] = ["include", "extend", "prepend", "use"];

impl SourceCode {
    /// Returns the type or module whose name, or the start of whose body, is the token at `at`.
    pub(crate) fn type_block(&self, at: usize) -> Option<&TypeBlock> {
        let found = self.type_blocks.get_or_init(|| self.find_type_blocks());
        found.blocks.get(*found.by_token.get(&at)?)
    }

    /// Returns all the file's types and modules, in no particular order.
    pub(crate) fn type_blocks(&self) -> &[TypeBlock] {
        &self.type_blocks.get_or_init(|| self.find_type_blocks()).blocks
    }

    /// Returns the types and modules whose bodies hold `at`, innermost first.
    pub(crate) fn blocks_around(&self, at: usize) -> impl Iterator<Item = &TypeBlock> {
        self.tokens.ancestors(at).filter_map(|open| self.type_block(open))
    }

    /// Returns the type in whose body `at` stands directly.
    pub(crate) fn owner_block(&self, at: usize) -> Option<&TypeBlock> {
        let block = self.type_block(self.tokens.parent(at))?;
        (block.kind != TypeBlockKind::Module).then_some(block)
    }

    /// Tells whether `block` only lists members that other types provide.
    pub(crate) fn is_interface(&self, block: &TypeBlock) -> bool {
        let before_body = block.body.map_or("", |body| self.tokens.before(body));
        matches!(self.tokens.text(block.keyword), "interface" | "trait")
            || matches!(before_body, "interface" | "=")
    }

    /// Returns the first token of each type whose members `block` takes over.
    pub(crate) fn bases(&self, block: &TypeBlock) -> Vec<usize> {
        let tokens = &self.tokens;
        if block.kind == TypeBlockKind::Extension {
            let start = self.skip_type_parameters(block.keyword + 1);
            let names_a_trait = (start..block.name).any(|at| tokens.text(at) == "for");
            return if names_a_trait { vec![start] } else { Vec::new() };
        }
        let mut bases = self.bases_in_header(block);
        for at in block.body.into_iter().flat_map(|body| tokens.siblings_from(body + 1)) {
            if !tokens.starts_line(at) {
                continue;
            }
            if self.grammar.annotations == Annotations::AfterName {
                // An embedded field is a type alone on its line.
                let end = self.chain_end(at + usize::from(tokens.text(at) == "*")) + 1;
                let is_alone = tokens.starts_line(end) || tokens.is_string(end);
                bases.extend((is_alone && tokens.before(end) != ")").then_some(at));
            } else if MIXIN_KEYWORDS.contains(&tokens.text(at)) && tokens.is_name(at + 1) {
                bases.push(at + 1);
            }
        }
        bases
    }

    fn bases_in_header(&self, block: &TypeBlock) -> Vec<usize> {
        let tokens = &self.tokens;
        if tokens.text(block.keyword) == "new" {
            return vec![block.keyword + 1];
        }
        let start = self.skip_type_parameters(block.name + 1);
        if tokens.text(start) == "(" && self.grammar.assignment_declares {
            return tokens.items(start).into_iter().filter(|&at| tokens.after(at) != "=").collect();
        }
        if tokens.text(block.header_end) == "=" {
            return vec![block.header_end + 1];
        }
        let header = tokens.siblings_from(start).take_while(|&at| {
            at < block.header_end && !matches!(tokens.text(at), "where" | "permits")
        });
        let is_base = |&at: &usize| {
            let before = tokens.before(at);
            self.is_identifier(at)
                && (BASE_INTRODUCERS.contains(&before) || BASE_MODIFIERS.contains(&before))
        };
        header.filter(is_base).collect()
    }

    /// Returns the token after the type parameters at `at`, or `at` if there are none.
    pub(crate) fn skip_type_parameters(&self, at: usize) -> usize {
        self.tokens.type_arguments_end(at).map_or(at, |close| close + 1)
    }

    fn find_type_blocks(&self) -> TypeBlocks {
        let grammar = self.grammar;
        let mut found = TypeBlocks::default();
        let mut add = |block: Option<TypeBlock>| {
            let Some(block) = block else { return };
            for token in [Some(block.name), block.body].into_iter().flatten() {
                found.by_token.insert(token, found.blocks.len());
            }
            found.blocks.push(block);
        };
        for (keywords, kind) in [
            (&grammar.type_keywords, TypeBlockKind::Type),
            (&grammar.module_keywords, TypeBlockKind::Module),
            (&grammar.extension_keywords, TypeBlockKind::Extension),
        ] {
            for keyword in keywords.iter().flat_map(|word| self.tokens.occurrences(word)) {
                add(self.read_type_block(keyword, kind));
            }
        }
        if grammar.has_anonymous_classes {
            for keyword in self.tokens.occurrences("new") {
                add(self.read_anonymous_class(keyword));
            }
        }
        found
    }

    fn read_type_block(&self, keyword: usize, kind: TypeBlockKind) -> Option<TypeBlock> {
        let tokens = &self.tokens;
        if self.is_qualified(keyword) {
            return None;
        }
        let header_end = self.header_end(keyword);
        let body = match tokens.text(header_end) {
            "{" => Some(header_end),
            "=" if tokens.after(header_end) == "{" => Some(header_end + 1),
            _ => None,
        };
        let name = match kind {
            TypeBlockKind::Extension => self.extended_name(keyword, body?)?,
            _ if self.grammar.names_types_by_assignment => self.assigned_type_name(keyword),
            _ => self.declared_type_name(keyword, body)?,
        };
        Some(TypeBlock { kind, keyword, name, body, header_end })
    }

    fn header_end(&self, keyword: usize) -> usize {
        let tokens = &self.tokens;
        let ends_header = |&at: &usize| {
            let text = tokens.text(at);
            let starts_statement = self.grammar.has_optional_semicolons
                && tokens.starts_line(at)
                && tokens.is_name(at)
                && !HEADER_CONTINUATIONS.contains(&text)
                && !BASE_INTRODUCERS.contains(&tokens.before(at));
            matches!(text, "{" | ";" | "=") || starts_statement
        };
        let mut header = tokens.siblings_from(keyword + 1).take(MAX_HEADER_TOKENS);
        header.find(ends_header).unwrap_or(keyword + 2)
    }

    fn declared_type_name(&self, keyword: usize, body: Option<usize>) -> Option<usize> {
        let tokens = &self.tokens;
        if tokens.text(keyword) == "class" && matches!(tokens.after(keyword), "{" | "extends") {
            return Some(keyword);
        }
        let mut name = keyword + 1;
        if !self.is_identifier(name) || tokens.starts_line(name) {
            return None;
        }
        // `class Shop::Cart` and `class EXPORTED Cart {` both declare `Cart`.
        while self.is_qualified(name + 2) && tokens.is_name(name + 2) {
            name += 2;
        }
        let next = tokens.after(name);
        if self.grammar.annotations == Annotations::BeforeName {
            if self.is_identifier(name + 1) && matches!(tokens.text(name + 2), "{" | ":") {
                return body.map(|_| name + 1);
            }
            // In C, `struct cart *current` only mentions the type.
            let is_mention = self.is_identifier(name + 1) || matches!(next, "*" | "&" | ")" | ",");
            return (!is_mention && (body.is_some() || next == "(")).then_some(name);
        }
        // TypeScript's imports use the word `type` too.
        let is_alias_keyword =
            tokens.text(keyword) == "type" && self.grammar.annotations == Annotations::AfterColon;
        (!is_alias_keyword || matches!(next, "=" | "<" | ";" | ":")).then_some(name)
    }

    /// Returns the name in `const Cart = packed struct`. A type that has none goes by its keyword.
    fn assigned_type_name(&self, keyword: usize) -> usize {
        let start =
            keyword - usize::from(matches!(self.tokens.before(keyword), "packed" | "extern"));
        if self.tokens.before(start) == "=" { start.saturating_sub(2) } else { keyword }
    }

    /// Returns the last name of the type in `impl Type {` or `impl Trait for Type {`.
    fn extended_name(&self, keyword: usize, body: usize) -> Option<usize> {
        let tokens = &self.tokens;
        if tokens.text(keyword) == "extension" {
            return Some(self.path_end(keyword + 1));
        }
        if !matches!(tokens.before(keyword), "{" | "}" | "]" | ";" | "unsafe") {
            return None;
        }
        let header = tokens.siblings_from(keyword + 1);
        header
            .take_while(|&at| at < body && tokens.text(at) != "where")
            .filter(|&at| self.is_identifier(at))
            .last()
    }

    fn read_anonymous_class(&self, keyword: usize) -> Option<TypeBlock> {
        let tokens = &self.tokens;
        let arguments = self.skip_type_parameters(self.path_end(keyword + 1) + 1);
        let body = tokens.skip(arguments);
        (tokens.text(arguments) == "(" && tokens.text(body) == "{").then_some(TypeBlock {
            kind: TypeBlockKind::Type,
            keyword,
            name: keyword,
            body: Some(body),
            header_end: body,
        })
    }
}
