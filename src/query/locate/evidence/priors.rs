//! Evidence that makes a file more or less likely whatever the query: its role, size and language.

use foldhash::HashMap;

use crate::base::fs::RelPath;
use crate::index::Index;
use crate::query::locate::weights::{Evidence, Features};
use crate::scan::FileId;
use crate::scan::languages::Language;
use crate::scan::role::FileKind;

/// Adds one file's size and role to its `features`.
pub(crate) fn add_role_evidence(index: &Index, file: FileId, features: &mut Features) {
    let Some(document) = index.document(file) else { return };
    let role = index.file(file).role;
    features[Evidence::Size] = document.log_size();
    features[Evidence::Peripheral] =
        f32::from(role.is_peripheral && role.kind != FileKind::Document);
    features[Evidence::Generated] = f32::from(document.is_generated || role.is_build_output);
    features[Evidence::Auxiliary] = f32::from(role.kind == FileKind::Settings);
}

/// Measures how little of the project is written in each source file's language, from 0 to 1.
pub(crate) fn add_language_evidence(index: &Index, searched: &[bool], features: &mut [Features]) {
    let is_source = |file: &FileId| {
        searched[file.index()]
            && matches!(index.file(*file).role.kind, FileKind::Code | FileKind::OtherSource)
    };
    let sources: Vec<FileId> = index.ids().filter(is_source).collect();
    // Neighbours mostly have one extension, so the language is looked up once for each run of them.
    let runs: Vec<(&str, &[FileId])> = sources
        .chunk_by(|&a, &b| index.path(a).extension() == index.path(b).extension())
        .map(|run| (language_name(index.path(run[0])), run))
        .collect();
    let mut words_by_language: HashMap<&str, f32> = HashMap::default();
    for &(language, files) in &runs {
        let words = words_by_language.entry(language).or_default();
        for document in files.iter().filter_map(|&file| index.document(file)) {
            *words += document.words as f32;
        }
    }
    let max_words = words_by_language.values().copied().fold(1.0, f32::max);
    for (language, files) in runs {
        let rarity = 1.0 - (words_by_language[language] / max_words).sqrt();
        for file in files {
            features[file.index()][Evidence::MinorLanguage] = rarity;
        }
    }
}

/// Returns the name of a file's language family, or its extension if the language is not known.
fn language_name(path: &RelPath) -> &str {
    Language::for_path(path).map_or(path.extension(), |language| language.family.name)
}
