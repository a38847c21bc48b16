//! Syntax highlighting for the page. It yields classed pieces of text, and never markup.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::base::fs::RelPath;
use crate::base::log::OkOrLog;

/// The grammars take time that grows faster than a line's length, and a longer line is minified.
const MAX_LINE_BYTES: usize = 2000;
/// The start of a TextMate scope, and its class in `app.css`. The first row that fits is used.
const CLASSES: [(&str, &str); 14] = [
    ("comment", "comment"),
    ("string", "string"),
    ("constant", "constant"),
    ("keyword.operator", ""),
    ("keyword", "keyword"),
    ("storage", "keyword"),
    ("variable.language", "keyword"),
    ("entity.name.function", "function"),
    ("variable.function", "function"),
    ("support.function", "function"),
    ("entity.name", "type"),
    ("support.type", "type"),
    ("support.class", "type"),
    ("markup.heading", "type"),
];

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// A class, which is empty for plain text, and a piece of a line.
pub(super) type Token = (&'static str, String);

/// Reads the lines of one file in order.
pub(super) struct Highlighter {
    parser: ParseState,
    scopes: ScopeStack,
    classes: Vec<(Scope, &'static str)>,
}

impl Highlighter {
    /// Returns `None` if the file's language is unknown.
    pub(super) fn new(path: &RelPath, first_line: &str) -> Option<Self> {
        let name = path.as_str().rsplit('/').next()?;
        let extension = name.rsplit('.').next()?;
        let syntax = (SYNTAXES.find_syntax_by_extension(name))
            .or_else(|| SYNTAXES.find_syntax_by_extension(extension))
            .or_else(|| SYNTAXES.find_syntax_by_first_line(first_line))?;
        let classes =
            CLASSES.iter().filter_map(|&(scope, class)| Some((Scope::new(scope).ok()?, class)));
        Some(Self {
            parser: ParseState::new(syntax),
            scopes: ScopeStack::new(),
            classes: classes.collect(),
        })
    }

    /// Splits the next line, which has no line break, into tokens.
    pub(super) fn tokens(&mut self, line: &str) -> Vec<Token> {
        let tokens = if line.len() <= MAX_LINE_BYTES { self.parse(line) } else { None };
        tokens.unwrap_or_else(|| vec![("", line.to_owned())])
    }

    fn parse(&mut self, line: &str) -> Option<Vec<Token>> {
        let line = format!("{line}\n");
        let operations = self.parser.parse_line(&line, &SYNTAXES).ok_or_log("highlight a line")?;
        let mut tokens: Vec<Token> = Vec::new();
        for (text, operation) in ScopeRegionIterator::new(&operations, &line) {
            self.scopes.apply(operation).ok_or_log("highlight a line")?;
            let (class, text) = (self.class(), text.trim_end_matches('\n'));
            match tokens.last_mut() {
                Some((last_class, last_text)) if *last_class == class => last_text.push_str(text),
                _ if text.is_empty() => {}
                _ => tokens.push((class, text.to_owned())),
            }
        }
        Some(tokens)
    }

    /// Returns the class of the innermost scope that has one.
    fn class(&self) -> &'static str {
        let class_of =
            |&scope: &Scope| self.classes.iter().find(|(start, _)| start.is_prefix_of(scope));
        self.scopes.as_slice().iter().rev().find_map(class_of).map_or("", |&(_, class)| class)
    }
}
