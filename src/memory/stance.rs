//! Working out what a claim is for and against, to tell repeats and contradictions without a model.
//!
//! "Use pnpm, never npm" has two clauses: it favours {pnpm} and rejects {npm}. Tombstones are
//! hashes of these sets, so the patterns that make the sets are part of a stored format.

use std::collections::BTreeSet;

use crate::base::text::{is_listed, pattern};
use crate::fulltext::{Analyzer, Term};

/// The terms of one clause.
type Terms = BTreeSet<Term>;

/// This stands in for the word that makes a clause negative, such as "never".
const NEGATION_MARK: char = '¬';

/// Groups of tools and styles, of which a project uses only one for a given purpose.
const ALTERNATIVES: [&str; 10] = [
    "npm pnpm yarn bun",
    "pip uv poetry pipenv conda",
    "tabs spaces",
    "black ruff yapf",
    "jest vitest mocha",
    "pytest unittest",
    "maven gradle",
    "postgres postgresql mysql sqlite mongodb",
    "english german french spanish japanese chinese",
    "camelcase snake_case kebab-case pascalcase",
];

/// The clauses that a claim favours and those that it rejects.
#[derive(Default)]
pub(crate) struct Stance {
    favoured: Vec<Terms>,
    rejected: Vec<Terms>,
    /// The template of each favoured clause, at the same index. See [`template`].
    templates: Vec<Terms>,
}

/// Which kinds of clause a claim has.
#[derive(Clone, Copy, PartialEq)]
enum Polarity {
    Neither,
    OnlyFor,
    OnlyAgainst,
    Both,
}

/// Tells whether `claim` names anything. "Never do that again" does not.
pub(crate) fn has_a_subject(claim: &str) -> bool {
    Stance::of(claim).polarity() != Polarity::Neither
}

impl Stance {
    pub(crate) fn of(claim: &str) -> Self {
        let text = mark_negations(&without_asides(claim));
        let clauses: Vec<&str> = pattern!(r"[,;]|\bbut\b").split(&text).collect();
        // In "tabs in Makefiles, not spaces", the second clause is about Makefiles too.
        let mut qualifiers = clauses.iter().map(|clause| qualifier(clause));
        let first_qualifier = qualifiers.find(|terms| !terms.is_empty()).unwrap_or_default();

        let mut stance = Self::default();
        for clause in clauses {
            let mut terms = clause_terms(clause);
            if terms.is_empty() {
                continue;
            }
            let inherits = !first_qualifier.is_empty() && qualifier(clause).is_empty();
            let inherited = if inherits { &first_qualifier } else { &Terms::new() };
            terms.extend(inherited);
            if clause.starts_with(NEGATION_MARK) {
                stance.rejected.push(terms);
            } else {
                let mut template = template(clause);
                template.extend(inherited);
                stance.favoured.push(terms);
                stance.templates.push(template);
            }
        }
        stance
    }

    /// Tells whether this claim contradicts `earlier`. Rejecting a thing rejects each use of it,
    /// but favouring one use of a rejected thing is only an exception. A contrast rejects less:
    /// "keep the backlog in the tracker, not in a file" is no objection to every file.
    pub(crate) fn contradicts(&self, earlier: &Self) -> bool {
        let is_contrast = self.polarity() == Polarity::Both;
        let own = self.all_terms();
        let is_much_of = |clause: &Terms| {
            2 * clause.iter().filter(|term| own.contains(term)).count() >= clause.len()
        };
        let was_favoured = |rejected: &Terms| {
            let mut clauses = earlier.favoured.iter().filter(|clause| rejected.is_subset(clause));
            clauses.any(|clause| !is_contrast || is_much_of(clause))
        };
        self.rejected.iter().any(was_favoured)
            || self.favoured.iter().any(|clause| earlier.rejected.contains(clause))
            || self.chooses_another_value(earlier)
    }

    /// Tells whether the two claims fill one template differently, as "a timeout of 60" and "a
    /// timeout of 30" do, or "use yarn" and "use pnpm".
    fn chooses_another_value(&self, earlier: &Self) -> bool {
        !self
            .templates_not_shared_with(earlier)
            .is_disjoint(&earlier.templates_not_shared_with(self))
    }

    /// Returns the templates of the clauses that this claim favours and `other` does not.
    fn templates_not_shared_with(&self, other: &Self) -> BTreeSet<&Terms> {
        let mut templates = BTreeSet::new();
        for (clause, template) in self.favoured.iter().zip(&self.templates) {
            if !other.favoured.contains(clause) {
                templates.insert(template);
            }
        }
        templates
    }

    /// Tells whether this claim says nothing that `earlier` does not.
    pub(crate) fn repeats(&self, earlier: &Self) -> bool {
        self.polarity() != Polarity::Neither
            && are_all_among(&self.favoured, &earlier.favoured)
            && are_all_among(&self.rejected, &earlier.rejected)
    }

    /// Tells whether one claim is only for something, and the other only against something.
    pub(crate) fn has_opposite_polarity(&self, earlier: &Self) -> bool {
        matches!(
            (self.polarity(), earlier.polarity()),
            (Polarity::OnlyFor, Polarity::OnlyAgainst) | (Polarity::OnlyAgainst, Polarity::OnlyFor)
        )
    }

    /// Tells whether this claim could be `earlier` in other words. One that swaps a single word,
    /// such as npm for pnpm, is a different claim.
    pub(crate) fn may_reword(&self, earlier: &Self) -> bool {
        let own = self.all_terms();
        let theirs = earlier.all_terms();
        let differing_terms = own.difference(&theirs).count().max(theirs.difference(&own).count());
        self.polarity() == earlier.polarity()
            && self.polarity() != Polarity::Both
            && differing_terms > 1
    }

    /// Returns the text whose hash names a forgotten claim's tombstone. It is equal for wordings
    /// that differ only in filler and order. Users' vaults hold these hashes, so it must never
    /// change. `spec.md` describes it.
    pub(crate) fn digest(&self) -> String {
        format!("[{}, {}]", encode_clauses(&self.favoured), encode_clauses(&self.rejected))
    }

    fn all_terms(&self) -> BTreeSet<&Term> {
        self.favoured.iter().chain(&self.rejected).flatten().collect()
    }

    fn polarity(&self) -> Polarity {
        match (self.favoured.is_empty(), self.rejected.is_empty()) {
            (true, true) => Polarity::Neither,
            (false, true) => Polarity::OnlyFor,
            (true, false) => Polarity::OnlyAgainst,
            (false, false) => Polarity::Both,
        }
    }
}

/// Tells whether each of `clauses` is part of one of `others`, and at least three quarters of it.
fn are_all_among(clauses: &[Terms], others: &[Terms]) -> bool {
    clauses.iter().all(|clause| {
        others.iter().any(|other| clause.is_subset(other) && 4 * clause.len() >= 3 * other.len())
    })
}

/// Lowers the case of `claim`, and drops the phrases that do not change what it asks for.
fn without_asides(claim: &str) -> String {
    // "because it is faster", up to the end.
    let reason = pattern!(r"\b(because|since|so that|otherwise)\b.*");
    // "in this repo", "from now on"
    let everywhere_or_always = pattern!(
        r"\b(in|for|across) (this|the|our) (whole )?(repo|repository|project|codebase)\b|\bfrom now on\b|\bgoing forward\b"
    );
    let text = claim.to_lowercase().replace('’', "'");
    everywhere_or_always.replace_all(&reason.replace(&text, ""), "").into_owned()
}

/// Starts a marked clause at each negation, so that "bun instead of pnpm" becomes "bun ,¬ pnpm".
fn mark_negations(text: &str) -> String {
    let negation = pattern!(
        r"\b(instead of|rather than|over|never|not|don'?t|avoid|stop|no longer|no more|drop)\b"
    );
    negation.replace_all(text, format!(",{NEGATION_MARK}")).into_owned()
}

/// Returns the terms of the phrase that limits a clause, such as "in Makefiles" or "when testing".
fn qualifier(clause: &str) -> Terms {
    match pattern!(r"\b(in|for|when|on)\b.*").find(clause) {
        Some(phrase) => clause_terms(phrase.as_str()),
        None => Terms::new(),
    }
}

/// Returns the content words of a clause, with a term for each number and one for an order of
/// steps.
fn clause_terms(clause: &str) -> Terms {
    let mut terms = content_words(clause);
    // "30", "3.12"
    for number in pattern!(r"\d+(\.\d+)*").find_iter(clause) {
        terms.insert(synthetic_term(number.as_str()));
    }
    if let Some(step) = later_step(clause) {
        terms.insert(synthetic_term(&encode_terms(&content_words(step))));
    }
    terms
}

/// Returns the "b" of "a before b", or of "b after a".
fn later_step(clause: &str) -> Option<&str> {
    if let Some((_, later)) = clause.split_once(" before ") {
        return Some(later);
    }
    clause.split_once(" after ").map(|(later, _)| later)
}

/// Returns the terms of a clause without the order of its steps, and with a placeholder for each
/// number and each of the [`ALTERNATIVES`]. "Use yarn" and "use pnpm" have the same template.
fn template(clause: &str) -> Terms {
    let mut terms = Terms::new();
    let mut other_words = String::new();
    for word in clause.split_whitespace() {
        let bare = word.trim_end_matches('.');
        if let Some(group) = ALTERNATIVES.iter().position(|group| is_listed(group, bare)) {
            terms.insert(synthetic_term(&group.to_string()));
        } else if word.contains(|c: char| c.is_ascii_digit()) {
            terms.insert(synthetic_term("number"));
        } else {
            other_words += word;
            other_words += " ";
        }
    }
    terms.extend(content_words(&other_words));
    terms
}

/// Returns the terms of `text` without stop words and filler.
fn content_words(text: &str) -> Terms {
    // All of "we've decided to always use pnpm" is filler or stop words, except "pnpm".
    let filler = pattern!(
        r"\b(always|ever|again|any ?more|here|only|must|use[sd]?|using|prefer|switch(ed)?|decided|agreed|settled|go(ing)?|stick(ing)?|let|want|make sure|remember|told|now|re|ve|ll)\b"
    );
    let text = filler.replace_all(text, " ");
    Analyzer::default().keyword_terms(&text, usize::MAX).into_iter().collect()
}

/// Makes a term that no word can equal, by hashing `label` as the name of a definition.
fn synthetic_term(label: &str) -> Term {
    Term::definition(label)
}

/// Writes the distinct clauses in braces, ordered by their terms' bytes.
fn encode_clauses(clauses: &[Terms]) -> String {
    let sorted: BTreeSet<&Terms> = clauses.iter().collect();
    let encoded: Vec<String> = sorted.into_iter().map(encode_terms).collect();
    format!("{{{}}}", encoded.join(", "))
}

/// Writes the terms in braces, ordered by their bytes.
fn encode_terms(terms: &Terms) -> String {
    let encoded: Vec<String> = terms.iter().map(encode_term).collect();
    format!("{{{}}}", encoded.join(", "))
}

/// Writes a term's bytes in decimal. The label is part of the stored format, and stays if the type
/// is renamed.
fn encode_term(term: &Term) -> String {
    let [a, b, c, d, e, f] = term.0;
    format!("Term([{a}, {b}, {c}, {d}, {e}, {f}])")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_keeps_its_encoding() {
        assert_eq!(Stance::of("").digest(), "[{}, {}]");
        assert_eq!(
            Stance::of("Always use pnpm, never npm").digest(),
            "[{{Term([224, 46, 96, 83, 146, 75])}}, {{Term([122, 188, 177, 115, 172, 29])}}]"
        );
    }

    /// The names are those of the files that version 0.1.0 wrote on forgetting these claims.
    #[test]
    fn a_digest_hashes_to_the_released_tombstone() {
        for (claim, name) in [
            ("Always use pnpm, never npm", "25b981c229078d9d8811e2cd"),
            ("Always run migrations before seeding", "7b0e791cba4a21168885259a"),
            (
                "Target Python 3.12, pin wheels, sort imports, pin wheels",
                "8681f830d61050fcf4f6399a",
            ),
            ("Use tabs in Makefiles, not spaces", "c52027942df1ebd1567c3ea9"),
            ("Never translate café, Привет or 合計金額", "e0570e029cbec200909b0dd1"),
        ] {
            assert_eq!(
                &blake3::hash(Stance::of(claim).digest().as_bytes()).to_hex()[..24],
                name,
                "{claim}"
            );
        }
    }

    #[test]
    fn repeats_and_contradictions_are_told_from_exceptions() {
        for (earlier, later, expected) in [
            ("Always use pnpm in this repo, never npm", "Use bun instead of pnpm", (false, true)),
            ("Always use pnpm in this repo, never npm", "We use pnpm here, not npm", (true, false)),
            ("Always use pnpm, never npm", "Always use npm for the docs site", (false, false)),
            ("Always add docstrings", "Don't add docstrings anymore", (false, true)),
            ("Use spaces in Python", "Use tabs in Makefiles, not spaces", (false, false)),
            (
                "Always set the timeout to 30 seconds",
                "Always set the timeout to 60 seconds",
                (false, true),
            ),
            ("Always target Python 3.12", "Always target Python 3.13", (false, true)),
            (
                "Always run migrations before seeding",
                "Always run seeding before migrations",
                (false, true),
            ),
            ("Always use pnpm in this repo", "Use yarn in this repo", (false, true)),
            ("Always use black for formatting", "Always use ruff for formatting", (false, true)),
            ("Use SQLite for tests", "Use Postgres for production", (false, false)),
            ("Never log cookies", "Never log passwords", (false, false)),
            ("Never push to main", "Never force push to release", (false, false)),
        ] {
            let old = Stance::of(earlier);
            let new = Stance::of(later);
            assert_eq!((new.repeats(&old), new.contradicts(&old)), expected, "{later}");
        }
    }
}
