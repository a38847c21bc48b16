//! How far a statement reaches: beyond the task beyond doubt, to the whole project, or only to the
//! code in hand.

use super::parts::in_this_project;
use crate::base::text::pattern;

/// A verb for how a developer works. "Always show the toolbar" is about the product instead, and is
/// most likely a task.
macro_rules! working_verb {
    () => {
        "(?:amend|annotate|ask|branch|bump|commit|deploy|document|edit|follow|force[- ]push|format|hard-?code|\
         indent|install|lint|log|merge|mock|modify|pin|prefer|push|rebase|reply|respond|run|\
         squash|test|touch|use|write|(?:add|sort) (?:an? )?(?:unit )?(?:tests?|docstrings?|comments?|\
         imports|types|type hints|emojis?|dependenc\\w+)|\
         update (?:the )?(?:changelog|docs|documentation|readme|tests))"
    };
}

/// Tells whether a sentence cannot be read as a request for the task at hand.
pub(crate) fn is_unmistakable(sentence: &str) -> bool {
    let standing = pattern!(concat!(
        r"^(?:(?:no|nope|ok|okay|also|and|btw|please|remember)[\s,:]+)*",
        concat!(r"(?:", in_this_project!(), r",? )?(?:"),
        // "always use pnpm", "we never commit to main"
        concat!(
            r"(?:we |you (?:should|must) )?(?:always|never|don'?t ever) ",
            working_verb!(),
            r"\b"
        ),
        // "from now on, use bun"
        concat!(
            r"|from now on,? (?:please |we |always |never |don'?t |only )*",
            working_verb!(),
            r"\b"
        ),
        // "use bun from now on"
        concat!(r"|(?:don'?t )?", working_verb!(), r" .* from now on[.!]*$"),
        // "we use pnpm here, not npm", "we don't use mocks in this repo"
        concat!(
            r"|we (?:only |don'?t |do not )?use [^,]{1,40} (?:here,? not |",
            in_this_project!(),
            ")"
        ),
        // "we decided to use sqlite"
        r"|we(?:'ve| have)? decided to (?:use|go with|stick with) ",
        ")",
    ));
    // "always use the larger one", "never run it when the user is logged out"
    let leans_on_the_task = pattern!(concat!(
        r"\b(?:it|its|this|that|these|those|them|ones?|same|above|below|first|last|latest|current|selected",
        r"|users?|customers?|button|page|screen|modal|dialog|field|value|colou?r|font|icon|image)\b",
    ));
    // What follows "because" does not change what is asked for.
    let demand = sentence.split_once(" because ").map_or(sentence, |(demand, _)| demand);
    standing.is_match(sentence)
        && !leans_on_the_task.is_match(&whole_project().replace_all(demand, ""))
}

fn whole_project() -> &'static regex::Regex {
    pattern!(concat!(r"\b(?:", in_this_project!(), r"|everywhere|anywhere)\b"))
}

/// Tells whether any text in lower case says that it holds for all of the project.
pub(crate) fn names_the_whole_project(text: &str) -> bool {
    whole_project().is_match(text)
}

/// Tells whether any text in lower case points at the code in hand, as "in this file" does.
pub(crate) fn points_at_code(text: &str) -> bool {
    let pointer = pattern!(concat!(
        r"\b(?:this|that|these|those) (?:file|function|method|class|module|component|test|query|script",
        r"|handler|endpoint|code)s?\b|\bin (?:here|there)\b",
    ));
    pointer.is_match(text)
}
