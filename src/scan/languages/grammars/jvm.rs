//! How Java, Kotlin and Scala declare and import names.

use std::sync::LazyLock;

use crate::scan::syntax::{
    Annotations, Grammar, ImportedName, ModuleSystem, Tokens, WILDCARD, dotted_imports, words,
};

pub(crate) static JAVA: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    annotations: Annotations::BeforeName,
    keywords: words(
        "abstract assert break case catch class continue default do else enum extends final finally
         for if implements import instanceof interface native new package permits private protected
         public return static switch synchronized throw throws transient try volatile while yield",
    ),
    type_keywords: words("class interface enum record"),
    has_anonymous_classes: true,
    has_separate_method_names: true,
    ..shared()
});

pub(crate) static KOTLIN: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    interpolation: Some(|_, _| Some("${")),
    keywords: words(
        "as break catch class continue do else finally for fun if import in interface is object
         package return throw try typealias val var when while",
    ),
    function_keywords: words("fun"),
    type_keywords: words("class interface object typealias"),
    variable_keywords: words("val var"),
    has_optional_semicolons: true,
    has_outside_members: true,
    ..shared()
});

pub(crate) static SCALA: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    read_imports: Some(scala_imports),
    interpolation: Some(|prefix, _| (!prefix.is_empty()).then_some("${")),
    keywords: words(
        "case catch class def do else extends finally for given if implicit import match new object
         package return then throw trait try type val var while with yield",
    ),
    function_keywords: words("def"),
    type_keywords: words("class trait object enum"),
    variable_keywords: words("val var"),
    accessors: words("."),
    arrows: words("=>"),
    has_optional_semicolons: true,
    // In Scala 3, a body may be only indented, and its members are then known from the outline alone.
    has_outside_members: true,
    ..shared()
});

/// Scala writes its wildcard as `_` too.
fn scala_imports(tokens: &Tokens) -> Vec<ImportedName> {
    let mut imports = dotted_imports(tokens, "import");
    for import in imports.iter_mut().filter(|import| import.local == "_") {
        import.local = WILDCARD.to_owned();
        import.members.pop();
    }
    imports
}

fn shared() -> Grammar {
    Grammar {
        modules: ModuleSystem::Namespaces,
        read_imports: Some(|tokens| dotted_imports(tokens, "import")),
        accessors: words(". ::"),
        arrows: words("->"),
        self_names: words("this"),
        super_names: words("super"),
        has_implicit_self: true,
        has_overloads: true,
        vague_types: words("Any var"),
        element_methods: words("first get getFirst getLast last next orElseThrow peek poll pop"),
        preserving_methods: words("iterator values"),
        library_members: words(
            "accept add addAll append apply build call charAt clear clone close collect compareTo
             contains containsKey create entrySet equals filter flush forEach format get getClass
             getKey getMessage getName getType getValue hasNext hashCode indexOf intValue invoke
             isEmpty iterator keySet length longValue map matches name next of parse peek put read
             remove replace reset run set size split start stream test toArray toString trim value
             valueOf values write",
        ),
        ..Grammar::default()
    }
}
