//! How Lua declares and imports names.

use std::sync::LazyLock;

use crate::scan::syntax::{
    Annotations, Blocks, Grammar, ImportedName, ModuleSystem, Tokens, words,
};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    blocks: Blocks::IndentedAfterLine,
    annotations: Annotations::Absent,
    modules: ModuleSystem::FilePaths,
    read_imports: Some(read_imports),
    keywords: words(
        "and break do else elseif end for function goto if in local nil not or repeat return then until while",
    ),
    function_keywords: words("function"),
    variable_keywords: words("local"),
    accessors: words(". :"),
    has_optional_semicolons: true,
    has_table_modules: true,
    library_objects: words("coroutine debug io math os string table"),
    library_members: words(
        "byte close concat find format gmatch gsub insert len lines lower match new read remove rep sort sub upper write",
    ),
    ..Grammar::default()
});

/// Reads `local cart = require("shop.cart")` and `local total = require "shop.cart".total`.
fn read_imports(tokens: &Tokens) -> Vec<ImportedName> {
    let read_call = |call: usize| {
        let path = call + 1 + usize::from(tokens.after(call) == "(");
        let local = call
            .checked_sub(2)
            .filter(|&name| tokens.is_name(name) && tokens.after(name) == "=")?;
        let mut end = tokens.skip(call + 1);
        let mut members = Vec::new();
        if tokens.text(end) == "." {
            members.push(tokens.after(end).to_owned());
            end += 2;
        }
        let is_alone =
            tokens.before(local) == "local" && tokens.is_string(path) && tokens.text(end) != "(";
        // The folder in front makes any module's name fit the end of its file's path.
        let module = format!("lua/{}", tokens.unquoted(path).replace('.', "/"));
        is_alone.then(|| ImportedName {
            local: tokens.text(local).to_owned(),
            module,
            members,
            statement: local..end,
        })
    };
    tokens.occurrences("require").into_iter().filter_map(read_call).collect()
}
