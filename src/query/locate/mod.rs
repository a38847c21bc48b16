//! `locate`: which files to read for a task, why, and where in them.
//!
//! [`query`] parses the request. Each module of [`evidence`] measures one way in which a file can
//! match it, and [`rank`] orders all files by the weighted sum of those values ([`weights`]).
//! [`rerank`] measures many more [`signals`] of the best few dozen, and a learned [`model`] gives
//! their final order and [`confidence`]. Other models order each file's symbols ([`best_symbols`])
//! and passages ([`code`]). [`hit`] describes each file, and [`excerpts`] spends the token budget.

mod aliases;
mod answer;
mod best_symbols;
mod code;
mod confidence;
mod copies;
mod display;
mod display_hit;
mod evidence;
mod excerpts;
mod flow;
mod hit;
mod matching_lines;
mod model;
mod query;
mod rank;
mod reasons;
mod rerank;
mod rules;
mod signals;
mod subject;
mod table;
mod weights;

pub use answer::{Excerpt, Hit, LocateOptions, Located, SymbolRange};
use flow::Flow;
use hit::Describer;
use model::Models;
use query::{Part, Query};
use rank::{Ranking, Request};
use rayon::prelude::*;
use rerank::RankedFile;
use signals::views::TermWeights;

use super::extensions::SemanticSearch;
use super::impact::TestSuite;
use super::sources::Sources;
use crate::base::error::{Error, Result};
use crate::base::fs::RelPathBuf;
use crate::base::parallel;
use crate::context::record_files::RecordFiles;
use crate::fulltext::Term;
use crate::index::{Checkout, ImporterCounts, Index};
use crate::memory::{AnchorResolver, AttachedMemories, Memory};
use crate::scan::FileId;

/// The limit on a query's size, which is far above that of any pasted report or log.
pub(crate) const MAX_QUERY_BYTES: usize = 1 << 20;
/// Names a file of models to use in place of the built-in ones.
const MODELS_VARIABLE: &str = "LODEMAP_RANKING_MODELS";
const MAX_HUBS: usize = 5;
/// Looking for an unknown word in every path is slow, so only this many words are checked.
const MAX_UNKNOWN_WORDS: usize = 40;

/// Ranks a project's files for the query in `text`.
pub(crate) fn run(
    checkout: &Checkout,
    text: &str,
    options: &LocateOptions,
    semantic: Option<&dyn SemanticSearch>,
) -> Result<Located> {
    validate_query(text)?;
    let custom_models = checkout.environment.folder_in_variable(MODELS_VARIABLE);
    let custom_models = custom_models.map(|path| Models::read(&path)).transpose()?;
    let (Sources { index, knowledge, memories }, (mut query, built_in_models)) =
        parallel::join(|| Sources::load(checkout), || (Query::parse(text), Models::built_in()));
    let scope = match &options.scope {
        Some(typed) => checkout.existing_path(&index, typed)?,
        None => RelPathBuf::default(),
    };
    let similarities = match semantic {
        Some(semantic) => semantic.compare_files(text, &index, options.tests, options.docs),
        None => Vec::new(),
    };

    let _stage = tracing::debug_span!("locate").entered();
    let code = AnchorResolver::new(&index);
    aliases::add_originals(&index, &mut query);
    let rules = rules::matching_rules(&memories, &query);
    let request = Request {
        index: &index,
        attached: AttachedMemories::new(&code, &memories),
        commits: index.files_by_commit(),
        recorded: RecordFiles::new(&index, &knowledge),
        text,
        query,
        scope,
        options,
        similarities: &similarities,
        models: custom_models.as_ref().unwrap_or(built_in_models),
    };
    let located = answer_request(&request, rules);
    // Where they hold most of the code, opening the index has already said so.
    if located.hits.is_empty() && !index.is_mostly_nested() {
        checkout.warn_of_nested(index.nested_repositories());
    }
    Ok(located)
}

/// Refuses a query that is empty or too long, before any work is done for it.
pub(crate) fn validate_query(query: &str) -> Result<()> {
    if query.trim().is_empty() {
        return Err(Error::invalid_input("the query is empty").with_hint(
            "say what you are looking for, as in `lodemap locate fix the cookie parser`",
        ));
    }
    if query.len() > MAX_QUERY_BYTES {
        return Err(Error::invalid_input("the query is over 1 MiB")
            .with_hint("keep its title, the error and the traceback"));
    }
    Ok(())
}

fn answer_request(request: &Request<'_>, rules: Vec<Memory>) -> Located {
    let Request { index, query, options, .. } = request;
    let (ranking, (suite, importers)) = rayon::join(
        || rank::rank(request),
        || (TestSuite::new(index, &request.commits), ImporterCounts::count(index)),
    );
    let is_subject = |file: FileId| subject::is_subject(&ranking, file);
    // Most of the time goes on the closer look, which cannot make a file the subject.
    if options.needs_subject && !ranking.files.iter().copied().any(is_subject) {
        return Located { rules, ..Located::default() };
    }
    let weights = TermWeights::new(query, &ranking.matches);
    let ranked = rerank::rerank(request, &ranking, &weights);
    if options.needs_subject && !ranked.first().is_some_and(|best| is_subject(best.file)) {
        return Located { rules, ..Located::default() };
    }
    let flow = if query.asks_about_flow {
        flow::find(request, &ranking, &ranked)
    } else {
        Flow::default()
    };
    let ranked = files_to_show(request, ranked, &flow);

    let _stage = tracing::debug_span!("describe hits").entered();
    let describer = Describer {
        request,
        ranking: &ranking,
        weights: &weights,
        suite: &suite,
        importers: &importers,
        flow: &flow,
    };
    let describe = |(position, file)| describer.describe(position, file);
    let hits: Vec<Hit> = ranked.par_iter().enumerate().map(describe).collect();
    let mut located = Located {
        matched: ranking.files.len(),
        searched: ranking.searched_count,
        unknown_words: unknown_words(request, &ranking),
        hubs: if hits.is_empty() { hubs_in_scope(request, &importers) } else { Vec::new() },
        rules,
        query_has_words: !query.terms.is_empty(),
        advice: advice(query, &ranking),
        has_code: options.code,
        max_tokens: options.token_budget(),
        scope: request.scope.clone(),
        searched_docs: options.docs,
        history_gap: index.history.gap,
        has_older_commits: index.history.has_older_commits,
        hits,
    };
    located.attach_rules();
    located.choose_excerpts();
    if options.code && located.hits.iter().any(|hit| hit.more_memories > 0) {
        located.hits.iter_mut().for_each(|hit| describer.follow_excerpts(hit));
        located.choose_excerpts();
    }
    located
}

/// Keeps the best of `ranked`, with the files of the `flow` in place of up to half of them.
fn files_to_show(request: &Request<'_>, ranked: Vec<RankedFile>, flow: &Flow) -> Vec<RankedFile> {
    let limit = request.options.limit;
    let certain = limit.div_ceil(2);
    let mut numbered: Vec<(usize, RankedFile)> = ranked.into_iter().enumerate().collect();
    numbered.sort_by_key(|(place, ranked)| *place >= certain && !flow.has_file(ranked.file));
    numbered.truncate(limit);
    numbered.sort_by_key(|&(place, _)| place);
    numbered.into_iter().map(|(_, ranked)| ranked).collect()
}

/// Says what would help most among the things that the query lacks.
fn advice(query: &Query, ranking: &Ranking<'_>) -> &'static str {
    let names_a_definition = ranking.matches.definitions.iter().any(|found| found.documents > 0);
    let has_error = query.terms.iter().any(|term| term.counts[Part::Error] > 0.0);
    match (names_a_definition, has_error) {
        (false, false) => "the name of a function or option, or an error's wording",
        (false, true) => "the name of a function or option, or the whole traceback",
        (true, false) => "an error's wording, a traceback or a file's name",
        (true, true) => "the name of the file or folder that you suspect",
    }
}

/// Returns the most imported files, each with the number of its importers.
fn hubs_in_scope(request: &Request<'_>, importers: &ImporterCounts) -> Vec<(String, usize)> {
    let index = request.index;
    importers
        .most_imported()
        .into_iter()
        .filter(|&file| index.path(file).is_within(&request.scope))
        .take(MAX_HUBS)
        .map(|file| (index.path(file).to_string(), importers.of(file)))
        .collect()
}

/// Returns the typed words that no file has in its text or path. If there are hits, only a plain
/// word of a short query is reported, because that may be a typo.
fn unknown_words(request: &Request<'_>, ranking: &Ranking<'_>) -> Vec<String> {
    if !ranking.best_records.is_empty() || !ranking.best_memories.is_empty() {
        return Vec::new();
    }
    let query = &request.query;
    let is_short_query = !request.text.trim().contains('\n') && query.mentions.is_empty();
    let is_worth_reporting = |word: &str| {
        ranking.files.is_empty()
            || (is_short_query && word.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    let unknown: Vec<usize> = query
        .terms
        .iter()
        .enumerate()
        .filter(|(_, term)| term.is_typed_word() && is_worth_reporting(&term.word))
        .filter(|&(position, _)| !ranking.matches.is_in_any_document(position))
        .take(MAX_UNKNOWN_WORDS)
        .filter(|(_, term)| !is_in_any_path(request.index, term.term))
        .map(|(position, _)| position)
        .collect();
    query.words_at(&unknown).into_iter().map(|word| word.text).collect()
}

fn is_in_any_path(index: &Index, term: Term) -> bool {
    index.name_terms().rows().chain(index.folder_terms().rows()).any(|terms| terms.contains(&term))
}
