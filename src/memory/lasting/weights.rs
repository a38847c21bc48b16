//! The signs that a user's turn holds something lasting, with their weights.
//!
//! A turn is a candidate if its score is above zero. `bench/candidates.py` learns the `fitted`
//! weights. The `fixed` ones are about a turn's place, which the labelled prompts do not record.

use crate::fulltext::weights::evidence_table;

evidence_table! {
    /// 1 for every turn. Its weight decides how many turns are candidates.
    Baseline: fitted -1.45;
    /// Words that reach beyond the moment, such as "always" and "next time".
    Permanence: fitted 1.58;
    /// A request to keep something in mind.
    Reminder: fitted 1.22;
    /// The name of a rule, or of a file of rules.
    RuleName: fitted 1.26;
    /// Something that is not to be done.
    Prohibition: fitted 1.48;
    /// One thing set against another, as in "bun, not npm".
    Contrast: fitted 1.43;
    /// "Should", "must" and the like.
    Obligation: fitted 0.86;
    /// What "we" do or have.
    Team: fitted 0.03;
    /// The tool or the way by which something is done.
    Means: fitted 1.36;
    /// Whether the user or the agent is to do something.
    WhoActs: fitted 1.04;
    /// What the user is going to do.
    OwnIntent: fitted 0.95;
    /// An objection to what the agent did.
    Objection: fitted 1.03;
    /// "Each", "all", "only" and the like.
    Universal: fitted 0.32;
    /// A liking.
    Preference: fitted 0.59;
    /// A report that something does not work, which passes once it is fixed.
    Symptom: fitted -0.70;
    /// The logarithm of the number of words, up to 1 for a sentence or two.
    Length: fitted 0.25;
    /// 1 if the turn ends with a question.
    Question: fitted -1.10;
    /// 1 for the reason that the user gave for refusing a tool call.
    Refusal: fixed 3.0;
    /// 1 for the first prompt after a tool call that was refused or interrupted.
    AfterRefusal: fixed 1.0;
    /// 1 for the first prompt after an edit, where corrections are made.
    AfterEdit: fixed 0.2;
    /// 1 if a sentence of the turn was said in another session too.
    Repeated: fixed 0.8;
}
