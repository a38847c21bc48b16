//! Every kind of evidence of the first pass, with its weight and the reason for it.
//!
//! A file's score in that pass is the sum of each value times its weight. Unless a row says
//! otherwise, a value is divided by the best file's, and so lies between 0 and 1. These weights
//! choose the shortlist, and the final model has its own for the same values.
//!
//! `bench/fit_locate.py` learns the `fitted` weights. The `fixed` ones make sure that a file which
//! the query points at gets a closer look, or cover what no report can teach.

use rayon::prelude::*;

use crate::fulltext::bm25::normalize;
use crate::fulltext::weights::evidence_table;

evidence_table! {
    /// BM25 of the file's text. A file about something repeats its words.
    Contents: fitted 1.45;
    /// BM25 of neighbouring words joined into one. For "send file", the identifier `sendFile` says
    /// more than the two words apart.
    Compounds: fitted 0.00;
    /// The share of the query, weighted by IDF, that the file has. Matching all of the query beats
    /// matching one word often.
    Coverage: fitted 0.44;
    /// The IDF of the rarest query word in the file. A word that hardly any file has can be decisive.
    RarestWord: fitted 0.87;
    /// BM25 of the file's best symbol, from 0 to 4 by how rare its words are. A change is usually
    /// to one function, which the rest of a long file would otherwise hide.
    BestSymbol: fitted 0.73;
    /// The best match of a symbol's name. Several query words in one name are seldom chance.
    BestName: fitted 0.71;
    /// The file defines a name that the query writes as code, and therefore means literally.
    ExactName: fitted 0.45;
    /// The share of the query's names that the file has. A change is as often to where a name is
    /// used as to where it is defined.
    UsesNames: fitted 0.65;
    /// The IDF of the query's words in the file's name. People name files after what they do.
    FileName: fitted 0.97;
    /// BM25 of the file's name and folders together, from 0 to 4 by how rare those words are.
    Path: fitted 0.70;
    /// The path has the query's scope. In `fix(router): …` the author has already said where.
    Scope: fitted 1.44;
    /// The query has the file's path or dotted name. It is 1, or less if other files fit as well.
    Mentioned: fixed 1.5;
    /// The tests that match the query import the file. Tests describe behaviour in the same words
    /// as a bug report does.
    MatchingTests: fitted 0.82;
    /// ln(1 + 3x), where x sums how similar the subjects of the file's commits are to the query,
    /// and older commits count less. Similar tasks change similar files.
    SimilarCommits: fitted 0.95;
    /// BM25 of all the file's commit subjects. What a file was changed for is what it is about.
    FileSubjects: fitted 1.24;
    /// The square root of the file's share of the commits with the query's scope. Each project
    /// gives its own meaning to a scope.
    SameScope: fitted 0.88;
    /// ln(1 + the file's changes), where a change counts half after 2 commits. Work comes in runs.
    JustChanged: fitted 0.27;
    /// The same as `JustChanged`, with a half-life of 25 commits.
    RecentlyChanged: fitted 0.49;
    /// The same, with a half-life of 200 commits. A file that is always changing has been changed
    /// for everything, so this offsets the history rows above.
    AlwaysChanging: fitted -0.36;
    /// ln(words + 20) / 5. More code has more to change, and BM25 penalises its length.
    Size: fitted 0.12;
    /// 1 for examples, scripts and vendored code, which use the product's words but are not part of it.
    Peripheral: fitted -1.13;
    /// 0 in the project's main language, and up to 1 in a rare one. A project's few scripts and
    /// stylesheets are seldom the subject of a task.
    MinorLanguage: fitted -0.67;
    /// The probabilities of the best files, shared among their imports and importers. A near miss
    /// is often one import away from the answer.
    Neighbour: fitted 0.44;
    /// The file shares a run of words with the query, from 0 to 1 by the run's length. This is how
    /// an error message is found.
    Quotation: fixed 6.0;
    /// The query is only a name, and the file defines it. It is 1, or less for an inexact match.
    /// Whoever types a name wants its definition, however often its callers repeat it.
    AskedByName: fixed 8.0;
    /// 1 for the project's innermost frame in a traceback, which shows where the failure was, and
    /// less for each frame further out.
    Frame: fixed 4.0;
    /// The share of the query in a decision, constraint or note on the file, reduced if the record
    /// covers many files. Someone wrote down that this is where such things are.
    Recorded: fixed 6.0;
    /// The same for a memory attached to the file, reduced if its confidence is low or many other
    /// memories match as well.
    Remembered: fixed 6.0;
    /// The cosine of the file's nearest chunk, scaled from the median file's to the best file's. It
    /// grows where few of the query's words match. `bench/meaning.py` fits its weight.
    Meaning: fixed 1.1;
    /// 1 for a generated file, which is changed by changing its source.
    Generated: fixed -2.0;
    /// 1 for settings and templates. They mention everything once, and should lead only when the
    /// query is about them.
    Auxiliary: fixed -2.5;
    /// 1 for a test, unless tests were asked for. A query that mentions tests is still mostly about
    /// the code under test.
    UnaskedTest: fixed -4.0;
}

/// Scoring fewer files than this is not worth handing to another thread.
pub(super) const MIN_FILES_PER_TASK: usize = 4096;
/// The cap on an absolute value keeps the words of a long report from outweighing its traceback.
const MAX_ABSOLUTE_VALUE: f32 = 4.0;

/// Sets one kind of evidence for all files to their `scores`, divided by the best of those.
pub(super) fn set_relative(features: &mut [Features], evidence: Evidence, scores: Vec<f32>) {
    set_scaled(features, evidence, scores, 1.0);
}

/// Sets one kind of evidence for all files to their `scores`, in units of `fair_score`. Unlike with
/// [`set_relative`], the best of several weak matches stays weak.
pub(super) fn set_absolute(
    features: &mut [Features],
    evidence: Evidence,
    scores: Vec<f32>,
    fair_score: f32,
) {
    let best = (scores.iter().copied().fold(0.0, f32::max) / fair_score).min(MAX_ABSOLUTE_VALUE);
    set_scaled(features, evidence, scores, best);
}

fn set_scaled(features: &mut [Features], evidence: Evidence, mut scores: Vec<f32>, best: f32) {
    normalize(&mut scores);
    // The values start at zero, and in a large project writing one costs a cache miss.
    let pairs = features.par_iter_mut().zip(scores).with_min_len(MIN_FILES_PER_TASK);
    pairs.filter(|&(_, score)| score != 0.0).for_each(|(own, score)| own[evidence] = score * best);
}
