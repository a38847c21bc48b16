//! The English phrases by which `evolve` reads a user's sentences without a model.
//!
//! Unless it says otherwise, each function takes one sentence in lower case, with its quotations
//! masked. The comment above each part of a pattern gives text that it matches.

mod parts;
mod reach;
mod statements;
mod withdrawals;

pub(super) use reach::{is_unmistakable, names_the_whole_project, points_at_code};
pub(super) use statements::{
    classify, is_doubtful, is_one_off, makes_previous_sentence_a_rule, starts_with_common_word,
};
pub(super) use withdrawals::{withdrawn_subject, withdraws_last_words};
