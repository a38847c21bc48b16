//! How Swift declares names.

use std::sync::LazyLock;

use crate::scan::syntax::{Grammar, words};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar {
    keywords: words(
        "as await break case catch class continue default defer do else enum extension for func guard
         if import in inout is let protocol repeat return struct switch throw throws try typealias
         var where while",
    ),
    function_keywords: words("func"),
    type_keywords: words("class struct enum protocol actor"),
    extension_keywords: words("extension"),
    variable_keywords: words("let var"),
    accessors: words("."),
    self_names: words("self Self"),
    super_names: words("super"),
    constructor_names: words("init"),
    has_optional_semicolons: true,
    has_implicit_self: true,
    has_overloads: true,
    has_outside_members: true,
    has_argument_labels: true,
    vague_types: words("Any AnyObject any some"),
    element_methods: words("removeFirst removeLast popLast"),
    library_members: words(
        "append cancel compactMap contains count data decode description encode error failure filter
         first flatMap forEach init insert isEmpty joined keys last lock map name path reduce remove
         resume sorted success unlock url value values write",
    ),
    ..Grammar::default()
}
});
