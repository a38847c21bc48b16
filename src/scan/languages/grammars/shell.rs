//! How a shell script declares names.

use std::sync::LazyLock;

use crate::scan::syntax::{Annotations, Grammar, words};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    annotations: Annotations::Absent,
    keywords: words("case do done elif else esac fi for function if in then until while"),
    function_keywords: words("function"),
    marks_within_names: b"-:./",
    has_optional_semicolons: true,
    has_optional_parentheses: true,
    ..Grammar::default()
});
