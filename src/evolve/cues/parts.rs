//! The parts that several patterns share. They are macros, because `concat!` accepts only literals.

/// A verb that starts an instruction to a developer, such as "use" or "run".
macro_rules! imperative_verb {
    () => {
        "(?:add|annotate|answer|ask|assume|avoid|branch|build|bump|call|catch|change|check|clean|\
         commit|create|declare|default|define|delete|deploy|do|document|edit|escape|explain|\
         expose|follow|force[- ]push|format|generate|give|go|handle|hard-?code|import|include|\
         indent|install|keep|leave|let|lint|list|log|make|mark|mention|merge|mock|modify|name|\
         open|panic|pass|pin|prefer|prefix|print|pull|push|put|raise|read|rebase|regenerate|\
         remove|reply|respond|return|run|send|set|show|sign|skip|sort|specify|squash|start|stick|\
         stop|store|suggest|swallow|tag|target|tell|test|throw|touch|treat|trust|update|use|\
         validate|verify|wait|work|wrap|write)"
    };
}

/// The start of a clause, and any filler words after it, as in "…, and please ".
macro_rules! clause_start {
    () => {
        concat!(
            r"(?:^|[,;:(]\s*|\s[-–—]+\s|\b(?:and|but|so)\s)",
            r"(?:(?:no|nope|ok|okay|also|and|so|btw|fyi|please|pls|just|oh|hey)[\s,]+)*",
        )
    };
}

/// A phrase that extends a statement in time, such as "from now on" or "in the future".
macro_rules! from_now_on {
    () => {
        concat!(
            r"(?:from now on|(?:going|moving) forward|from here on(?: out| in)?|henceforth",
            r"|(?:in|for) (?:the )?future)",
        )
    };
}

/// A phrase that extends a statement to the whole project, such as "in this repo".
macro_rules! in_this_project {
    () => {
        concat!(
            r"(?:(?:in|for|on|across|throughout) (?:this|our|the whole|the entire) (?:whole )?",
            r"(?:repo|repository|monorepo|project|code ?base|team)",
            r"|around here|across the board|(?:project|repo)[- ]wide)",
        )
    };
}

/// A phrase that calls something a rule, such as "no exceptions" or "that's our policy".
macro_rules! that_is_a_rule {
    () => {
        concat!(
            r"(?:no exceptions|non[- ]?negotiable",
            r"|(?:that|it|this)(?:'?s| is) (?:a |an |the |our |just )?",
            r"(?:(?:hard|firm|standing|general|team|house|company|project) )?",
            r"(?:rule|policy|convention)\b",
            r"|that'?s how we do (?:it|things)",
            r"|(?:that |this |same )?(?:goes for|applies to) (?:all|every)\w*",
            r"|(?:that |this )?applies everywhere",
            r"|make (?:that|this|it) (?:a habit|a rule|(?:the|your) default)",
            r"|(?:in|for) (?:every|all|any) (?:future )?(?:session|conversation)s?",
            r"|always have$)",
        )
    };
}

pub(super) use {clause_start, from_now_on, imperative_verb, in_this_project, that_is_a_rule};
