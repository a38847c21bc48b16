//! How Zig declares and imports names.

use std::sync::LazyLock;

use crate::scan::syntax::{Grammar, ImportedName, ModuleSystem, Tokens, words};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar {
    modules: ModuleSystem::FilePaths,
    read_imports: Some(read_imports),
    keywords: words(
        "and break catch comptime const continue defer else enum errdefer fn for if inline or orelse
         pub return struct switch test try union var while",
    ),
    function_keywords: words("fn"),
    type_keywords: words("struct enum union opaque"),
    variable_keywords: words("const var"),
    accessors: words("."),
    has_bar_parameters: true,
    has_implicit_self: true,
    names_types_by_assignment: true,
    vague_types: words("anytype type"),
    library_members: words(
        "alloc append close create deinit destroy format free get init items len lock next print put read reset
         unlock write writeAll",
    ),
    ..Grammar::default()
}
});

/// Reads `const cart = @import("cart.zig");` and the constants that abbreviate its members, such
/// as `const Cart = cart.Cart;`.
fn read_imports(tokens: &Tokens) -> Vec<ImportedName> {
    let mut imports: Vec<ImportedName> = Vec::new();
    for keyword in tokens.occurrences("const").into_iter().filter(|&at| tokens.text(at + 2) == "=")
    {
        let value = keyword + 3;
        let (module, mut members, mut end) = match (tokens.text(value), tokens.after(value)) {
            ("@", "import") => {
                let path = tokens.unquoted(value + 3);
                let module =
                    if path.ends_with(".zig") { format!("./{path}") } else { path.to_owned() };
                (module, Vec::new(), value + 5)
            }
            // The enclosing type may have no name, so what this leads to stays unknown.
            ("@", "This") => ("./?".to_owned(), Vec::new(), value + 4),
            (first, _) => match imports.iter().rfind(|import| import.local == first) {
                Some(import) => (import.module.clone(), import.members.clone(), value + 1),
                None => continue,
            },
        };
        while tokens.text(end) == "." && tokens.is_name(end + 1) {
            members.push(tokens.after(end).to_owned());
            end += 2;
        }
        if tokens.text(end) == ";" {
            imports.push(ImportedName {
                local: tokens.after(keyword).to_owned(),
                module,
                members,
                statement: keyword..end,
            });
        }
    }
    imports
}
