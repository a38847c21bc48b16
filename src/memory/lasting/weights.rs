//! The signs that a user's turn holds something lasting, with their weights.
//!
//! A turn is a candidate if its score is above zero. `bench/candidates.py` learns the `fitted`
//! weights. The `fixed` ones are about a turn's place, which the labelled prompts do not record.

use crate::fulltext::weights::evidence_table;

evidence_table! {
    /// 1 for every turn. Its weight decides how many turns are candidates.
    Baseline: fitted -1.50;
    /// Words that reach beyond the moment, such as "always" and "next time".
    Permanence: fitted 2.10;
    /// A request to keep something in mind.
    Reminder: fitted 1.67;
    /// The name of a rule, or of a file of rules.
    RuleName: fitted 1.14;
    /// Something that is not to be done.
    Prohibition: fitted 1.32;
    /// One thing set against another, as in "bun, not npm".
    Contrast: fitted 1.40;
    /// "Should", "must" and the like.
    Obligation: fitted 0.63;
    /// What "we" do or have.
    Team: fitted 0.12;
    /// The tool or the way by which something is done.
    Means: fitted 1.42;
    /// Whether the user or the agent is to do something.
    WhoActs: fitted 1.33;
    /// An objection to what the agent did.
    Objection: fitted 1.06;
    /// "Each", "all", "only" and the like.
    Universal: fitted 0.41;
    /// A liking.
    Preference: fitted 0.53;
    /// A report that something does not work, which passes once it is fixed.
    Symptom: fitted -0.65;
    /// The logarithm of the number of words, up to 1 for a sentence or two.
    Length: fitted 0.28;
    /// 1 if the turn ends with a question.
    Question: fitted -1.19;
    /// 1 for the reason that the user gave for refusing a tool call.
    Refusal: fixed 3.0;
    /// 1 for the first prompt after a tool call that was refused or interrupted.
    AfterRefusal: fixed 1.0;
    /// 1 for the first prompt after an edit, where corrections are made.
    AfterEdit: fixed 0.2;
    /// 1 if a sentence of the turn was said in another session too.
    Repeated: fixed 0.8;
}
