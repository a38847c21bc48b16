//! Telling where names, chains of calls and expressions start and end.

use super::grammar::Annotations;
use super::source_code::SourceCode;
use super::tokens::TokenKind;

/// This bounds the work for each variable in a statement that declares thousands.
const MAX_EXPRESSION_TOKENS: usize = 500;

impl SourceCode {
    /// Returns the last name of the qualified name that starts at `start`.
    pub(crate) fn path_end(&self, start: usize) -> usize {
        let mut last = start;
        while self.is_qualified(last + 2) && self.tokens.is_name(last + 2) {
            last += 2;
        }
        last
    }

    /// Returns the first name of the qualified name that ends at `last`.
    pub(crate) fn path_start(&self, last: usize) -> usize {
        let mut start = last;
        while start >= 2 && self.is_qualified(start) && self.is_identifier(start - 2) {
            start -= 2;
        }
        start
    }

    /// Tells whether the qualified name that ends at `last` stands after `new`.
    pub(crate) fn follows_new(&self, last: usize) -> bool {
        let start = self.path_start(last);
        // In PHP, a name may start with a backslash.
        self.tokens.before(start - usize::from(self.is_qualified(start))) == "new"
    }

    /// Returns the last token of the chain of members, calls and indexes that starts at `start`.
    pub(crate) fn chain_end(&self, start: usize) -> usize {
        let tokens = &self.tokens;
        let mut last = tokens.skip(start) - 1;
        loop {
            let next = last + 1;
            let is_new_statement = tokens.starts_line(next) && self.grammar.has_optional_semicolons;
            last = match tokens.text(next) {
                "(" | "[" if !is_new_statement => tokens.partner(next),
                "{" if self.grammar.has_anonymous_classes && self.type_block(next).is_some() => {
                    tokens.partner(next)
                }
                "?" | "!" | "&" if self.is_postfix_mark(next) => next,
                "<" | "::" if tokens.text(self.after_type_arguments(next)) == "(" => {
                    tokens.partner(self.after_type_arguments(next))
                }
                _ if self.is_qualified(next + 1)
                    && tokens.kind(next + 1) != TokenKind::Punctuation =>
                {
                    next + 1
                }
                // Go writes a type assertion as `value.(Type)`.
                "." if tokens.after(next) == "(" => tokens.partner(next + 1),
                _ => return last,
            };
        }
    }

    fn is_postfix_mark(&self, at: usize) -> bool {
        self.is_qualified(at + 2) || matches!(self.tokens.after(at), ";" | ")" | "," | "{")
    }

    /// Returns the token after `<…>` or `::<…>` at `at`, or `at` if neither stands there.
    fn after_type_arguments(&self, at: usize) -> usize {
        let open = at + usize::from(self.tokens.text(at) == "::");
        self.tokens.type_arguments_end(open).map_or(at, |close| close + 1)
    }

    /// Returns the last token of what is called with the arguments that open at `open`.
    pub(crate) fn callee_end(&self, open: usize) -> usize {
        let tokens = &self.tokens;
        let last = open.saturating_sub(1);
        match tokens.type_arguments_start(last) {
            Some(start) if tokens.before(start) == "::" => start.saturating_sub(2),
            Some(start) => start.saturating_sub(1),
            None => last,
        }
    }

    /// Returns the bracket that opens the arguments, if the name at `at` is called.
    pub(crate) fn arguments_of(&self, at: usize) -> Option<usize> {
        let open = self.after_type_arguments(at + 1);
        (self.tokens.text(open) == "(").then_some(open)
    }

    /// Returns the token after the expression that starts at `start`.
    pub(crate) fn expression_end(&self, start: usize) -> usize {
        let tokens = &self.tokens;
        let mut end = start;
        for at in tokens.siblings_from(start).take(MAX_EXPRESSION_TOKENS) {
            if matches!(tokens.text(at), "," | ";") || (at > start && self.starts_statement(at)) {
                return at;
            }
            end = tokens.skip(at);
        }
        end
    }

    /// Tells whether a new statement starts at `at`.
    pub(crate) fn starts_statement(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        if matches!(tokens.before(at), ";" | "{") {
            return true;
        }
        let is_on_new_line = self.grammar.has_optional_semicolons
            && tokens.starts_line(at)
            && tokens.text(tokens.parent(at)) == "{"
            && (tokens.kind(at) != TokenKind::Punctuation || tokens.text(at) == "@");
        let previous_is_complete = tokens.kind(at.saturating_sub(1)) != TokenKind::Punctuation
            || matches!(tokens.before(at), ")" | "]" | "}" | ">" | "?" | "!" | "+" | "...")
            || (tokens.before(at) == ":" && self.grammar.annotations != Annotations::AfterColon)
            || (tokens.before(at) == ":" && self.grammar.assignment_declares);
        is_on_new_line && previous_is_complete
    }

    /// Tells whether the name at `at` starts the selector of a message, as `add` does in
    /// `[cart add:item count:2]`.
    pub(crate) fn is_sent_selector(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        let open = tokens.parent(at);
        if !self.grammar.has_message_sends {
            return false;
        }
        if tokens.before(at) == "(" && tokens.before(open) == "selector" {
            return true;
        }
        let follows_receiver = tokens.is_name(at - 1)
            || tokens.is_string(at - 1)
            || matches!(tokens.before(at), "]" | ")");
        let mut earlier = tokens
            .siblings_from(open + 1)
            .take(MAX_EXPRESSION_TOKENS)
            .take_while(|&other| other < at);
        tokens.text(open) == "["
            && follows_receiver
            && matches!(tokens.after(at), ":" | "]")
            && earlier.all(|other| !matches!(tokens.text(other), ":" | "?"))
    }

    /// Tells whether the name at `at` is declared as in `- (int)total`.
    pub(crate) fn is_declared_selector(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        self.grammar.has_message_sends
            && tokens.before(at) == ")"
            && matches!(tokens.before(tokens.partner(at - 1)), "-" | "+")
            && tokens.starts_line(tokens.partner(at - 1) - 1)
    }

    /// Tells whether the name at `at` is a key or names an argument, as in `{ total: 1 }` or
    /// `pay(total=1)`.
    pub(crate) fn is_label(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        let parent = tokens.parent(at);
        let starts_item = matches!(tokens.before(at), "(" | "{" | ",") || tokens.starts_line(at);
        let keys_are_expressions =
            self.grammar.assignment_declares && self.grammar.annotations == Annotations::AfterColon;
        if self.is_qualified(at) {
            return false;
        }
        match tokens.after(at) {
            "=" => starts_item && tokens.text(parent) == "(",
            ":" => starts_item && !keys_are_expressions && tokens.before(at) != "?",
            _ => false,
        }
    }
}
