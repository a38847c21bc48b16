//! The phrases that mark a sentence as a lasting rule, decision or fact, or as none of them.

use super::parts::{clause_start, from_now_on, imperative_verb, in_this_project, that_is_a_rule};
use crate::base::text::pattern;
use crate::memory::MemoryKind;

/// Returns the kind of memory that a sentence states, if any. In a message that `is_one_off`, only
/// a sentence that says "from now on" or the like counts.
pub(crate) fn classify(sentence: &str, is_one_off: bool) -> Option<MemoryKind> {
    let is_permanent = applies_from_now_on(sentence);
    if is_one_off && !is_permanent {
        None
    } else if states_a_decision(sentence) {
        Some(MemoryKind::Decision)
    } else if gives_a_standing_order(sentence)
        || states_a_convention(sentence)
        || states_a_preference(sentence)
        || corrects_tersely(sentence)
    {
        Some(MemoryKind::Rule)
    } else if asks_to_remember(sentence) {
        Some(MemoryKind::Fact)
    } else if is_permanent {
        Some(MemoryKind::Rule)
    } else {
        None
    }
}

/// Tells whether a whole `message`, in any case, limits itself to the task at hand.
pub(crate) fn is_one_off(message: &str) -> bool {
    // "just for now", "this one time", "a throwaway script"
    let this_once = pattern!(concat!(
        r"(?i)\b(just (for )?(this|now|today)|this (one )?time|this once|one[- ]off",
        r"|only for (this|now)|throwaway)\b",
    ));
    this_once.is_match(message)
}

/// Tells whether a sentence is a question, a guess, hearsay, a log line, or only for the moment.
pub(crate) fn is_doubtful(sentence: &str) -> bool {
    // "could you please stop adding emojis?" is an order, although it has the form of a question.
    let polite_order = pattern!(r"^(can|could|would) you (please )?(stop|always|never) ");
    let not_asserted = pattern!(concat!(
        // "should we always use pnpm"
        r"^(if|why|how|what|whats|which|where|who|is|are|should|could|would|do (we|you|i)|does|did",
        r"|can (we|i)|suppose|imagine)\b",
        // "warn: never call this twice", "// always true"
        r"|^\W*(warn(ing)?|error|err|info|debug|fatal|deprecat\w+|todo|fixme)\b|^(//|/\*)",
        // "maybe always use pnpm"
        r"|\b(maybe|might|perhaps|probably|what if|wonder\w*|whether|not sure|thinking (about|of)",
        r"|(haven'?t|not) decided|lol|haha|jk|kidding",
        // "the readme says to use pnpm"
        r"|says|say:?\s*(that|to|always|never)|wrote|suggest(s|ed)|wants|thinks|claims|insists",
        r"|according to|(he|she|they|someone|reviewer|lead|boss|manager) said|used to)\b",
    ));
    let temporary = pattern!(concat!(
        // "skip the tests for now", "until friday"
        r"\b(for now|right now|for the moment|for the time being|today|tonight|tomorrow",
        r"|this (week|morning|afternoon)|yet|temporar\w+|until|while (i|we)\b",
        r"|for the (demo|rest of)|when you'?re done",
        r"|(seconds?|minutes?|hours?|days?|weeks?) from now",
        // "in this pr", "for this failing test"
        r"|(for|in|on|during|with) this (\w+ing )?",
        r"(one|task|pr|pull request|ticket|fix|change|commit|branch|session|chat|conversation",
        r"|thread|run|pass|case|test|script|file|function|page|screen|query|refactor|spike",
        r"|prototype|review|migration))\b",
    ));
    let is_uncertain = sentence.contains('?') || not_asserted.is_match(sentence);
    (is_uncertain && !polite_order.is_match(sentence)) || temporary.is_match(sentence)
}

/// Tells whether a sentence does nothing but make a rule of the one before it.
pub(crate) fn makes_previous_sentence_a_rule(sentence: &str) -> bool {
    let whole_sentence = pattern!(concat!(
        r"^(?:(?:and|ok|please) )?",
        // "that's our policy", "always", "do that every time"
        concat!(r"(?:", that_is_a_rule!(), r"|ever|always"),
        concat!(
            r"|(?:remember|do) (?:that|this|it like that) (?:",
            from_now_on!(),
            r"|every time))"
        ),
        // "… in this repo."
        concat!(r"(?: (?:here|of them|", from_now_on!(), "|", in_this_project!(), r"))?[.!]*$"),
    ));
    whole_sentence.is_match(sentence)
}

/// Tells whether `text` starts with an ordinary word in lower case, and not a name such as `pnpm`.
pub(crate) fn starts_with_common_word(text: &str) -> bool {
    let common_word = pattern!(concat!(
        concat!(r"^(", imperative_verb!()),
        r"|always|never|whenever|when|we|don|dont|no|all|any|every|the|our|in|i)\b",
    ));
    common_word.is_match(text)
}

/// Tells whether a sentence describes something that has gone wrong, which is not a rule.
fn reports_a_problem(sentence: &str) -> bool {
    // "the tests are failing in this repo"
    let problem = pattern!(concat!(
        r"\b(fail|crash|break|hang|flak)\w*",
        r"|\b(broken?|slow|bugs?|wrong|weird|missing|outdated|a mess|there('?s| is| are)",
        r"|too (many|much)|somewhere|still|seems?|was|were)\b",
    ));
    problem.is_match(sentence)
}

fn applies_from_now_on(sentence: &str) -> bool {
    let starts_or_ends_with_phrase = pattern!(concat!(
        // "ok, from now on prices are cents"
        r"^(?:\w+,? ){0,3}?(?:from now on|from here on|henceforth",
        r"|(?:going|moving) forward(?:,| (?:i|we|all|every|new|please|no)\b))",
        // "prices are cents from now on."
        r"|\b(?:from now on|going forward|from here on(?: out)?)[.!]*(?:$|,)",
    ));
    if starts_or_ends_with_phrase.is_match(sentence) && !reports_a_problem(sentence) {
        return true;
    }

    // Elsewhere, the phrase counts only together with an instruction: "in the future, use bun".
    let phrase = pattern!(concat!(r"\b", from_now_on!(), r"\b"));
    let instruction = pattern!(concat!(
        concat!(clause_start!(), r"(?:", from_now_on!(), r",? (?:please )?)?"),
        concat!(r"(?:", imperative_verb!(), r"|always|never|don'?t|no more|let'?s|i want)\b"),
    ));
    // "add a hook so we can extend it in the future"
    let plan =
        pattern!(r"\b(so|that) (we|i|it) can\b|\bwe('ll| will| may)\b|\bfuture (use|work)\b");
    phrase.is_match(sentence) && instruction.is_match(sentence) && !plan.is_match(sentence)
}

fn states_a_decision(sentence: &str) -> bool {
    let decision = pattern!(concat!(
        // "final decision: sqlite"
        r"^(\w+ )?decision( (made|is made|from [^:]{1,40}))?:",
        // "we've decided to use sqlite"
        r"|\b(we|we'?ve|we have|the team( has)?) (all |finally |officially )?(decided|agreed)",
        r"(:| (on|to (use|go with|keep|drop|stay|stick|adopt|switch|standardi[sz]e|stop|not|never)",
        r"|that|against)\b)",
        // "we settled on sqlite"
        r"|\b(we|we'?ve|we have|we'?re|we are) (settled|standardi[sz](ed|ing)) on\b",
        // "we're going with sqlite"
        r"|\b(we'?re|we are|we'?ll be) (going with|sticking with|staying (on|with))\b",
        // "that's settled: sqlite", "lock it in: sqlite"
        r"|\b(it'?s|that'?s) (final|decided|settled|official)[,:] |\block (it|this|that) in:",
        // "we picked sqlite over postgres"
        r"|\bwe (picked|chose|went with) [^,]{1,40} (for|as|over|because)\b",
        // "i've decided on sqlite"
        r"|\bi'?ve decided (on|to (use|go with|stick))\b",
    ));
    decision.is_match(sentence)
}

fn gives_a_standing_order(sentence: &str) -> bool {
    let order = pattern!(concat!(
        // "you should always use pnpm"
        clause_start!(),
        r"(?:(?:can|could) you (?:please )?|(?:you|we) (?:should |must )?",
        r"|make sure (?:to|you) |remember to )?",
        concat!(r"(?:always|never(?: ever)?|don'?t ever|do not ever) ", imperative_verb!(), r"\b"),
        // "whenever you add a route, write a test"
        concat!("|", clause_start!(), r"(?:whenever|every time|any ?time|each time) you \w+ .*\b"),
        concat!(r"(?:", imperative_verb!(), r"|always|never|don'?t)\b"),
        // "when i say ship i mean push"
        concat!("|", clause_start!(), r"when(?:ever)? i say .* i mean\b"),
        // "don't add docstrings anymore"
        concat!("|", clause_start!(), r"(?:stop \w+ing|don'?t ", imperative_verb!(), r")\b"),
        r".*\b(?:anymore|any more|ever|ever again)\b",
        // "could you stop adding emojis"
        concat!("|", clause_start!(), r"(?:(?:can|could) you (?:please )?)?(?:stop|quit) "),
        r"(?:adding|using|putting|writing|reformatting|apologi[sz]ing|asking|creating|suggesting",
        r"|wrapping|mocking|saying|leaving|ending|starting)\b",
    ));
    let observation = pattern!(concat!(
        // "it always fails"
        r"^(i|it|they) (always|never)\b",
        // "every time you run it, the build hangs"
        r"|^(whenever|every time|each time) you [^,]*,? (it|the \w+) \w+s\b",
        // "we always run into this"
        r"|\bwe (always|never) (run into|do get)\b",
    ));
    order.is_match(sentence) && !observation.is_match(sentence)
}

fn states_a_convention(sentence: &str) -> bool {
    let is_implied = describes_a_practice(sentence) || applies_to_whole_project(sentence);
    calls_itself_a_convention(sentence) || (is_implied && !reports_a_problem(sentence))
}

fn calls_itself_a_convention(sentence: &str) -> bool {
    let convention = pattern!(concat!(
        // "our convention is snake case"
        r"\b(our|team|house|project|repo) (convention|rule|policy|style|standard)s?",
        r"( here| for \w+)?( is\b|:)",
        // "the rule here is one class per file"
        concat!(r"|\b(convention|rule|policy) (here |", in_this_project!(), r" )is\b"),
        // "new rule: no globals"
        r"|^(new |general |standing |hard )?(rule|convention|policy)( of thumb)?",
        concat!(r"( ", in_this_project!(), r")?[:,]"),
        // "as a rule, no globals"
        r"|\bas a (general )?rule\b",
        // "no globals, no exceptions"
        concat!(r"|[,;] ", that_is_a_rule!()),
        // "make it a habit to lint"
        r"|\bmake it a (habit|rule) to\b",
        // "globals are banned here"
        r"|\b(is|are) (banned|forbidden|off[- ]limits|not allowed) (here|in this)|\bwe banned\b",
        r"|\bis never (ok|okay|acceptable)\b",
        // "secrets must never be logged anywhere"
        r"|\b(must|should) (always|never)\b.*\b(here|anywhere|ever)\b",
    ));
    convention.is_match(sentence)
}

fn describes_a_practice(sentence: &str) -> bool {
    let practice = pattern!(concat!(
        // "we don't use mocks here"
        concat!(clause_start!(), r"we (don'?t|do not|no longer) (use|allow|do|commit|mock)\b"),
        r"[^,]* (here|at all|anywhere)\b",
        // "we use pnpm here, not npm"
        concat!("|", clause_start!(), r"we (only )?use [^,]{1,40}(,| here,?) (not|never) "),
        // "every bug fix needs a test"
        r"|^(every|any|all) (new \w+( \w+)?|bug ?fix(es)?|commits?|prs?|pull requests?) ",
        r"(must|needs?|ha(s|ve) to|should|comes? with|gets?|go(es)?)\b",
        // "secrets go in the vault, never in the repo"
        r"|^\w+( \w+){0,3} (go|goes|live|lives|belongs?|takes?|are|is|use|uses) [^,]{1,60}, ",
        r"never (in|on|the|a|an|by|as|through|from|\w+s|\w+ \w+s)\b",
    ));
    practice.is_match(sentence)
}

fn applies_to_whole_project(sentence: &str) -> bool {
    let names_the_project = pattern!(concat!(r"\b", in_this_project!(), r"\b"));
    let prescribes = pattern!(concat!(
        // "use tabs in this repo"
        concat!(clause_start!(), r"(?:we|use|don'?t|no|always|never)\b"),
        // "tests live under spec/ in this repo"
        r"|\b(?:only|must|always|never|ha(?:s|ve) to",
        r"|(?:go|goes|lives?|belongs?) (?:in|under|through))\b",
        // "in this repo, all prices are cents"
        concat!("|", in_this_project!(), r",? (?:we|all|every)\b"),
        // "prices are cents in this repo"
        concat!(r"|^[\w -]{1,30} (?:is|are) [^,]{1,50} ", in_this_project!()),
    ));
    // "find all todos in this repo", "we need more tests in this repo"
    let task = pattern!(
        r"^(find|list|check|search|count|show|replace|rename|remove|fix|i)\b|\bwe (have|need|had)\b"
    );
    names_the_project.is_match(sentence)
        && prescribes.is_match(sentence)
        && !task.is_match(sentence)
}

fn states_a_preference(sentence: &str) -> bool {
    // "i generally prefer small commits", "i prefer tabs over spaces"
    let general_preference = pattern!(concat!(
        clause_start!(),
        r"i (?:(?:always|generally|strongly|really|much) prefer|(?:always|never) want",
        r"|prefer [^,]{1,50} (?:over|in general))\b",
    ));
    // "i much prefer the second one", "i never want to see that error again"
    let reaction = pattern!(r"\bprefer (the|this|that|it|option|yours?)\b|\bnever want to see\b");
    general_preference.is_match(sentence) && !reaction.is_match(sentence)
}

fn corrects_tersely(sentence: &str) -> bool {
    let correction = pattern!(concat!(
        // "its bun not npm", "no, use the logger instead of print"
        clause_start!(),
        r"(?:it'?s|(?:we|i) (?:use|want|prefer)|use|run) (?:\S+ ){0,4}?\S+,? (?:not|instead of|rather than) \S+",
        // "i'll run the deploys myself"
        concat!("|", clause_start!(), r"i(?:'?ll| will) (?:\S+ ){1,6}myself\b"),
        // "don't use mocks", "we shouldn't use globals"
        concat!(
            "|",
            clause_start!(),
            r"(?:we |you )?(?:don'?t|do not|shouldn'?t|should not) (?:use|hard-?code) \S+"
        ),
        // "we moved to podman"
        r"|\bwe(?:'ve| have)? (?:moved|switched|migrated) (?:from \S+ )?to \S+",
    ));
    correction.is_match(sentence) && !reports_a_problem(sentence)
}

fn asks_to_remember(sentence: &str) -> bool {
    // "remember that we deploy on fridays", "for future reference, the port is 8080"
    let request = pattern!(concat!(
        r"^(also |and |please |oh and )*(remember( this)?:|remember(,| that) (we|our|all|every)\b",
        r"|note for (the )?(future|next time)|for future reference",
        r"|(add|save) this to (your )?memory)",
    ));
    request.is_match(sentence)
}
