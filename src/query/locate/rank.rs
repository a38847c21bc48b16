//! The first pass: gathering cheap evidence for every file, and ordering the files by it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::answer::LocateOptions;
use super::evidence::matches::Matches;
use super::evidence::mentions::MentionedFiles;
use super::evidence::quotation::{Phrases, Quotation};
use super::evidence::{history, imports, meaning, memories, paths, priors, records, text};
use super::model::Models;
use super::query::{Query, QueryKind};
use super::weights::{Evidence, Features, MIN_FILES_PER_TASK};
use crate::base::fs::RelPathBuf;
use crate::base::jagged::Jagged;
use crate::base::text::sorted_set;
use crate::context::knowledge::Record;
use crate::context::record_files::RecordFiles;
use crate::fulltext::fusion::Similarity;
use crate::index::Index;
use crate::memory::{AttachedMemories, Memory};
use crate::scan::FileId;
use crate::scan::role::FileKind;

/// A file matches only if it has some of this evidence. The other kinds only order the matches.
const MATCHING_EVIDENCE: [Evidence; 10] = [
    Evidence::Meaning,
    Evidence::Remembered,
    Evidence::Recorded,
    Evidence::Contents,
    Evidence::Compounds,
    Evidence::ExactName,
    Evidence::AskedByName,
    Evidence::Path,
    Evidence::Mentioned,
    Evidence::SimilarCommits,
];
/// Looking for a quotation means reading a file. This many of the best files are read, and as many
/// again of those that have the most of the query's words.
const MAX_FILES_READ: usize = 8;
/// A report is likelier to quote something, and its own length costs more than the reading.
const MAX_FILES_READ_FOR_REPORT: usize = 16;
/// This many files get a closer look. They hold a right one for nearly every query.
pub(super) const SHORTLIST_LENGTH: usize = 40;
/// How much `Coverage` counts, relative to `BestSymbol`, in choosing that second group of files.
const COVERAGE_WEIGHT: f32 = 4.0;

/// A query, with everything that it is matched against.
pub(super) struct Request<'a> {
    pub(super) index: &'a Index,
    /// The files that each recent commit changed, newest commit first.
    pub(super) commits: Jagged<FileId>,
    pub(super) recorded: RecordFiles<'a>,
    pub(super) attached: AttachedMemories<'a>,
    /// The query as it was typed.
    pub(super) text: &'a str,
    pub(super) query: Query,
    /// The folder that hits must be in.
    pub(super) scope: RelPathBuf,
    /// Each file's similarity to the query, by file id. It is empty if embeddings are not used.
    pub(super) similarities: &'a [Option<Similarity>],
    pub(super) options: &'a LocateOptions,
    pub(super) models: &'a Models,
}

impl Request<'_> {
    pub(super) fn similarity(&self, file: FileId) -> Option<Similarity> {
        self.similarities.get(file.index()).copied().flatten()
    }
}

/// The files that match a query, and the evidence that explains their order.
pub(super) struct Ranking<'a> {
    /// The matching files. The shortlist, and as many as may be shown, come first and in order.
    pub(super) files: Vec<FileId>,
    /// How many files were searched within the scope.
    pub(super) searched_count: usize,
    /// Whether each file, by its id, took part in the search. The scope does not matter here.
    pub(super) searched: Vec<bool>,
    /// The evidence for every file, by file id.
    pub(super) features: Vec<Features>,
    pub(super) matches: Matches,
    pub(super) mentioned: MentionedFiles,
    pub(super) quotations: HashMap<FileId, Quotation>,
    /// For each file, the decision, constraint or note that matches best.
    pub(super) best_records: HashMap<FileId, &'a Record>,
    /// For each file, the memory that matches best.
    pub(super) best_memories: HashMap<FileId, &'a Memory>,
    /// For each file, the position in the history of the commit that is most like the query.
    pub(super) best_commits: HashMap<FileId, usize>,
    /// For each commit, the positions of the query's terms that its subject has.
    pub(super) subject_terms: Jagged<usize>,
    /// How well each test matches, as a share of the best test's score.
    pub(super) test_scores: HashMap<FileId, f32>,
}

/// Ranks the files. Tests that were not asked for are still searched if the query is about tests,
/// or if nothing else matches.
pub(super) fn rank<'a>(request: &Request<'a>) -> Ranking<'a> {
    let _stage = tracing::debug_span!("rank").entered();
    let with_tests = request.options.tests || request.query.is_about_tests();
    let ranking = rank_once(request, with_tests);
    if ranking.files.is_empty() && !with_tests {
        tracing::debug!("nothing matched, so tests are searched too");
        return rank_once(request, true);
    }
    ranking
}

fn rank_once<'a>(request: &Request<'a>, with_tests: bool) -> Ranking<'a> {
    let Request { index, query, .. } = request;
    let mentioned = MentionedFiles::resolve(index, &query.mentions);
    let searched = searched_files(request, &mentioned, with_tests);
    let (matches, (mut features, subject_terms, best_commits)) = rayon::join(
        || Matches::find(index, query, &searched),
        || {
            let mut features = vec![Features::default(); searched.len()];
            paths::add_evidence(index, query, &searched, &mut features);
            priors::add_language_evidence(index, &searched, &mut features);
            let terms = history::matched_terms(index, query);
            let best = history::add_evidence(
                index,
                &request.commits,
                query,
                &terms,
                &searched,
                &mut features,
            );
            (features, terms, best)
        },
    );
    let idf_weights = &matches.idf_weights;
    text::add_evidence(index, query, &matches, &searched, &mut features);
    let best_records = records::add_evidence(&request.recorded, query, idf_weights, &mut features);
    let best_memories =
        memories::add_evidence(&request.attached, query, idf_weights, &mut features);
    mentioned.add_evidence(&mut features);
    meaning::add_evidence(query.kind, request.similarities, &searched, &mut features);
    let test_scores = text::test_scores(index, &matches);
    imports::add_test_evidence(index, &test_scores, &searched, &mut features);

    let is_in_scope =
        |file: FileId| searched[file.index()] && index.path(file).is_within(&request.scope);
    let searched_count = index.ids().filter(|&file| is_in_scope(file)).count();
    let mut files = add_role_evidence_to_matches(request, &mut features, is_in_scope);

    // The last two kinds of evidence start from the best files, so they need a first ordering.
    move_best_to_front(&mut files, MAX_FILES_READ_FOR_REPORT, |file| {
        features[file.index()].score()
    });
    imports::add_neighbour_evidence(index, &files, &mut features);
    let quotations = add_quotation_evidence(request, &files, &mut features);
    let count = request.options.limit.max(SHORTLIST_LENGTH);
    move_best_to_front(&mut files, count, |file| features[file.index()].score());
    Ranking {
        files,
        searched_count,
        searched,
        features,
        matches,
        mentioned,
        quotations,
        best_records,
        best_memories,
        best_commits,
        subject_terms,
        test_scores,
    }
}

/// Returns the files that are in scope and match, and adds to each what its role says.
fn add_role_evidence_to_matches(
    request: &Request<'_>,
    features: &mut [Features],
    is_in_scope: impl Fn(FileId) -> bool + Sync,
) -> Vec<FileId> {
    let by_file = features.par_iter_mut().enumerate().with_min_len(MIN_FILES_PER_TASK);
    by_file
        .filter_map(|(number, own)| {
            let file = FileId::new(number);
            if !is_in_scope(file) || !MATCHING_EVIDENCE.iter().any(|&kind| own[kind] > 0.0) {
                return None;
            }
            priors::add_role_evidence(request.index, file, own);
            let is_unasked_test = request.index.file(file).role.is_test && !request.options.tests;
            own[Evidence::UnaskedTest] = f32::from(is_unasked_test);
            Some(file)
        })
        .collect()
}

/// Tells for each file id whether the file is searched. A test or document that the query names
/// beyond doubt is searched even if its kind was not asked for.
fn searched_files(
    request: &Request<'_>,
    mentioned: &MentionedFiles,
    with_tests: bool,
) -> Vec<bool> {
    let index = request.index;
    let is_searched = |file: FileId| {
        let role = index.file(file).role;
        let is_wanted = (with_tests || !role.is_test)
            && (request.options.docs || role.kind != FileKind::Document);
        index.file(file).document().is_some()
            && (is_wanted || mentioned.certainty.get(&file) == Some(&1.0))
    };
    index.ids().map(is_searched).collect()
}

/// Looks for the query's wording in the likeliest of `ranked`, and returns what it found.
fn add_quotation_evidence(
    request: &Request<'_>,
    ranked: &[FileId],
    features: &mut [Features],
) -> HashMap<FileId, Quotation> {
    let Some(phrases) = Phrases::of(request.text) else { return HashMap::default() };
    let mut by_words = ranked.to_vec();
    move_best_to_front(&mut by_words, MAX_FILES_READ_FOR_REPORT, |file| {
        let own = &features[file.index()];
        own[Evidence::BestSymbol] + COVERAGE_WEIGHT * own[Evidence::Coverage]
    });
    let is_report = request.query.kind == QueryKind::Report;
    let count = if is_report { MAX_FILES_READ_FOR_REPORT } else { MAX_FILES_READ };
    let to_read = ranked.iter().take(count).chain(by_words.iter().take(count));
    let found: Vec<(FileId, Quotation)> = sorted_set(to_read.copied().collect())
        .into_par_iter()
        .filter_map(|file| Some((file, phrases.strongest_in(&request.index.text(file)?)?)))
        .collect();
    // Wording that many files share, such as a licence, points at none of them.
    for (file, quotation) in &found {
        let copies = found.iter().filter(|(_, other)| other.text.contains(&quotation.text)).count();
        features[file.index()][Evidence::Quotation] = quotation.strength / (copies as f32).sqrt();
    }
    found.into_iter().collect()
}

/// Puts first the `count` files with the highest `value`, in order of that and then of their paths.
fn move_best_to_front(files: &mut Vec<FileId>, count: usize, value: impl Fn(FileId) -> f32 + Sync) {
    let values = files.par_iter().with_min_len(MIN_FILES_PER_TASK).map(|&file| (value(file), file));
    let mut valued: Vec<(f32, FileId)> = values.collect();
    let order = |a: &(f32, FileId), b: &(f32, FileId)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let count = count.min(valued.len());
    if count < valued.len() {
        valued.select_nth_unstable_by(count, order);
    }
    valued[..count].sort_unstable_by(order);
    *files = valued.into_iter().map(|(_, file)| file).collect();
}
