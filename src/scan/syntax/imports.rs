//! The names that a file's imports bring into scope.

use std::ops::Range;

use super::tokens::Tokens;

/// The local name of an import that brings in every name of its source.
pub(crate) const WILDCARD: &str = "*";

/// One name that an import statement brings into scope.
#[derive(Clone, Debug)]
pub(crate) struct ImportedName {
    /// The name by which the importing file knows it, or [`WILDCARD`].
    pub(crate) local: String,
    /// Where the import starts, in the language's own notation: `./util`, `..app` or `crate`.
    pub(crate) module: String,
    /// The names that lead from `module` to what is imported.
    pub(crate) members: Vec<String>,
    /// The tokens of the whole statement.
    pub(crate) statement: Range<usize>,
}

/// Reads the imports that are `keyword` and a qualified name, such as `import a.b.C`, with their
/// variations: `import static a.B.*`, `import a.B as C`, `using C = a.B` and `use A\{B, C}`.
pub(crate) fn dotted_imports(tokens: &Tokens, keyword: &str) -> Vec<ImportedName> {
    let mut imports = Vec::new();
    for at in tokens.occurrences(keyword) {
        let mut start = at + 1;
        if matches!(tokens.text(start), "static" | "function" | "const") {
            start += 1;
        }
        let alias = (tokens.after(start) == "=").then(|| tokens.text(start));
        if alias.is_some() {
            start += 2;
        }
        let (path, end) = qualified_name(tokens, start);
        let is_statement = tokens.starts_line(end) || matches!(tokens.text(end), ";" | "as" | "{");
        if path.is_empty() || !is_statement || tokens.before(at) == "." {
            continue;
        }
        let mut add = |members: Vec<String>, name_end: usize, statement_end: usize| {
            let renamed =
                matches!(tokens.text(name_end), "as" | "=>").then(|| tokens.after(name_end));
            let last = members.last().map_or("", String::as_str);
            let local = alias.or(renamed).unwrap_or(last).to_owned();
            let members = members.into_iter().filter(|name| name != WILDCARD).collect();
            let statement = at..statement_end;
            imports.push(ImportedName { local, module: String::new(), members, statement });
        };
        if tokens.text(end) == "{" {
            for item in tokens.items(end) {
                let (rest, item_end) = qualified_name(tokens, item);
                add([path.clone(), rest].concat(), item_end, tokens.partner(end));
            }
        } else {
            add(path, end, if tokens.text(end) == "as" { end + 2 } else { end });
        }
    }
    imports
}

/// Returns the parts of the qualified name at `start`, and the token after it.
fn qualified_name(tokens: &Tokens, start: usize) -> (Vec<String>, usize) {
    let mut parts = Vec::new();
    let mut at = start + usize::from(tokens.text(start) == "\\");
    while tokens.is_name(at) || tokens.text(at) == WILDCARD {
        parts.push(tokens.text(at).to_owned());
        at += 1;
        if !matches!(tokens.text(at), "." | "\\") {
            break;
        }
        at += 1;
    }
    (parts, at)
}
