//! How Dart declares and imports names.

use std::sync::LazyLock;

use crate::scan::syntax::{
    Annotations, Grammar, ImportedName, ModuleSystem, Tokens, WILDCARD, words,
};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    annotations: Annotations::BeforeName,
    modules: ModuleSystem::FilePaths,
    read_imports: Some(read_imports),
    interpolation: Some(|prefix, _| (prefix != "r").then_some("${")),
    keywords: words(
        "abstract as assert async await break case catch class const continue default do else enum
         extends factory final finally for if implements in is late mixin new required return static
         switch throw try while with yield",
    ),
    type_keywords: words("class enum mixin extension"),
    variable_keywords: words("final const"),
    accessors: words(". .."),
    arrows: words("=>"),
    self_names: words("this"),
    super_names: words("super"),
    has_implicit_self: true,
    vague_types: words("dynamic var Object"),
    library_members: words(
        "add addAll any call cancel clear close contains containsKey first forEach hashCode isEmpty
         isNotEmpty join keys last length listen map name parse path read remove split then toList
         toString value values where write",
    ),
    ..Grammar::default()
});

/// Without `as`, a directive brings in all the names of its file. The parts of a library share theirs.
fn read_imports(tokens: &Tokens) -> Vec<ImportedName> {
    let keywords =
        ["import", "export", "part"].into_iter().flat_map(|keyword| tokens.occurrences(keyword));
    let read_directive = |keyword: usize| {
        let uri = keyword + 1 + usize::from(tokens.after(keyword) == "of");
        let end = tokens
            .siblings_from(uri)
            .find(|&at| tokens.text(at) == ";")
            .filter(|_| tokens.is_string(uri))?;
        let prefix = (uri..end).find(|&at| tokens.text(at) == "as").map(|at| tokens.after(at));
        let module = match tokens.unquoted(uri).split_once(':') {
            Some(("package", path)) => path.trim_end_matches(".dart").replacen('/', "/lib/", 1),
            Some(_) => String::new(),
            None => format!("./{}", tokens.unquoted(uri)),
        };
        Some(ImportedName {
            local: prefix.unwrap_or(WILDCARD).to_owned(),
            module,
            members: Vec::new(),
            statement: keyword..end,
        })
    };
    keywords.filter(|&at| tokens.starts_line(at)).filter_map(read_directive).collect()
}
