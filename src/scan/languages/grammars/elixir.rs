//! How Elixir declares and imports names. A module is read as a type whose members are its functions.

use std::sync::LazyLock;

use crate::scan::syntax::{
    Annotations, Blocks, Grammar, ImportedName, ModuleSystem, Tokens, WILDCARD, words,
};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar {
    blocks: Blocks::IndentedAfterLine,
    annotations: Annotations::Absent,
    modules: ModuleSystem::Namespaces,
    read_imports: Some(read_imports),
    interpolation: Some(|_, literal| (!literal.starts_with("~S") && !literal.starts_with("\"\"\"")).then_some("#{")),
    keywords: words(
        "after alias and case catch cond def defmacro defmodule defp do else end fn for if import in not
         or require rescue try unless use when with",
    ),
    function_keywords: words("def defp defmacro defmacrop defguard defguardp defdelegate"),
    type_keywords: words("defmodule defprotocol defimpl"),
    accessors: words("."),
    self_names: words("__MODULE__"),
    has_optional_semicolons: true,
    assignment_declares: true,
    has_implicit_self: true,
    has_optional_parentheses: true,
    library_members: words("call count delete fetch get init length map merge new put reduce start_link update"),
    ..Grammar::default()
}
});

/// Reads `alias A.B`, `alias A.B, as: C`, `alias A.{B, C}` and `import A.B`.
fn read_imports(tokens: &Tokens) -> Vec<ImportedName> {
    let mut imports = Vec::new();
    for keyword in [tokens.occurrences("alias"), tokens.occurrences("import")].concat() {
        let (path, end) = module_name(tokens, keyword + 1);
        if path.is_empty() || !tokens.starts_line(keyword) {
            continue;
        }
        let mut add = |members: Vec<String>, local: Option<&str>, end: usize| {
            let local = local.or(members.last().map(String::as_str)).unwrap_or_default().to_owned();
            imports.push(ImportedName {
                local,
                module: String::new(),
                members,
                statement: keyword..end,
            });
        };
        if tokens.text(keyword) == "import" {
            add(path, Some(WILDCARD), end);
        } else if tokens.text(end) == "." && tokens.after(end) == "{" {
            for item in tokens.items(end + 1) {
                add(
                    [path.clone(), module_name(tokens, item).0].concat(),
                    None,
                    tokens.partner(end + 1),
                );
            }
        } else if tokens.text(end) == "," && tokens.after(end) == "as" {
            add(path, Some(tokens.text(end + 3)), end + 4);
        } else {
            add(path, None, end);
        }
    }
    imports
}

/// Returns the parts of the name at `start`, and the token after it.
fn module_name(tokens: &Tokens, start: usize) -> (Vec<String>, usize) {
    let is_part = |&at: &usize| tokens.is_name(at) && (at == start || tokens.before(at) == ".");
    let parts: Vec<String> =
        (start..).step_by(2).take_while(is_part).map(|at| tokens.text(at).to_owned()).collect();
    let end = start + (2 * parts.len()).saturating_sub(1);
    (parts, end)
}
