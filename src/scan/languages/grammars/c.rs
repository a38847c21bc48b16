//! How C, C++ and Objective-C declare names.

use std::sync::LazyLock;

use crate::scan::syntax::{Annotations, Grammar, words};

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    annotations: Annotations::BeforeName,
    keywords: words(
        "break case catch class const constexpr continue default define delete do else endif enum
         explicit extern final for friend goto if ifdef ifndef inline namespace new noexcept
         operator override private protected public return sizeof static struct switch template
         throw try typedef typename union using virtual volatile while",
    ),
    type_keywords: words("class struct union enum"),
    module_keywords: words("namespace"),
    accessors: words(". -> ::"),
    self_names: words("this"),
    has_implicit_self: true,
    has_overloads: true,
    has_message_sends: true,
    has_outside_members: true,
    vague_types: words("auto void"),
    transparent_types: words("unique_ptr shared_ptr optional"),
    element_methods: words("at back front top"),
    library_members: words(
        "append at back begin c_str clear close compare count data emplace emplace_back empty end
         erase find first flush front get insert length load lock name open pop pop_back push
         push_back read release reserve reset resize second size store str substr swap top unlock
         value wait write",
    ),
    ..Grammar::default()
});
