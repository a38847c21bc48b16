//! The phrases by which a user takes a rule back.

use crate::base::text::pattern;

/// Returns the words that name the rule which a sentence takes back.
pub(crate) fn withdrawn_subject(sentence: &str) -> Option<&str> {
    let withdrawal = pattern!(concat!(
        // "scrap the format:fix thing", "forget my rule about tabs"
        r"\b(?:scrap|scratch|forget|forget about|drop|ditch|ignore|disregard|cancel|retract|never ?mind)",
        r" (?:the|that|my|our) (?:(?:rule|thing|instruction|requirement|bit) (?:about|on|to|that) ([^,;]+)",
        r"|(?:whole )?([^,;]{1,60}?) (?:thing|rule|requirement|convention|policy|instruction|business|step)\b)",
        // "forget what i said about tabs"
        r"|\b(?:forget|ignore|disregard|scrap|scratch|never ?mind|take back) what i (?:said|told you)",
        r"(?: earlier| before)? about ([^,;]+)",
        // "you don't need to run the linter anymore"
        r"|\b(?:no need|(?:don'?t|do not) (?:need|have)) (?:to )?([^,;]+?) (?:anymore|any more|any longer)\b",
        // "we no longer need to run the linter", "you can stop running the linter"
        r"|\b(?:you|we) (?:no longer (?:need|have) (?:to )?|can stop )([^,;]+)",
        // "the tabs rule no longer applies"
        r"|\b(?:the|that|my) ([^,;]{1,60}?) rule (?:no longer|doesn'?t appl|does not appl|is (?:gone|obsolete|outdated))",
    ));
    let found = withdrawal.captures(sentence)?;
    let is_negated =
        pattern!(r"\b(?:don'?t|not|never) $").is_match(&sentence[..found.get(0)?.start()]);
    let subject = found.iter().skip(1).flatten().next()?;
    (!is_negated).then_some(subject.as_str())
}

/// Tells whether a sentence takes back what the user said last, as "scratch that" does.
pub(crate) fn withdraws_last_words(sentence: &str) -> bool {
    let withdrawal = pattern!(concat!(
        r"^(?:(?:actually|no|ok|okay|wait|hmm|oh|sorry)[\s,]+)*",
        r"(?:(?:scrap|scratch|forget|disregard|cancel|never ?mind) (?:that(?: last)?(?: rule| one)?|what i just said)",
        r"|i take (?:that|it) back)(?:[,;.!]|$)",
    ));
    withdrawal.is_match(sentence)
}
