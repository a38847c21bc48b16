//! Saying what an answer could not read, so that an empty list is not taken to mean "none".

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::fs::RelPath;
use crate::base::text::{budget, is_listed, prose, sorted_set};
use crate::index::Index;
use crate::scan::languages::Language;
use crate::scan::read::SkipReason;
use crate::scan::role::FileKind;

const MAX_NAMED_FILES: usize = 3;

/// Each row has the codes of some languages, and the extensions of other files that can use them.
const FOREIGN_USERS: [(&str, &str); 7] = [
    ("ts js", "astro cjsx coffee"),
    ("py", "pxd pyx"),
    ("java kt scala", "clj groovy jsp"),
    ("cs", "cshtml fs razor vb xaml"),
    ("c cpp", "metal pxd pyx"),
    ("rb", "erb haml slim"),
    ("php", "phtml"),
];

/// Why the import graph does not know which files use some file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unread {
    Language,
    Skipped(SkipReason),
    NotSource,
}

impl Unread {
    /// Returns `None` if the users of `path` are known. The file may have been deleted.
    pub(super) fn of(index: &Index, path: &RelPath) -> Option<Self> {
        let file = index.id(path).map(|id| index.file(id));
        if Language::for_path(path).is_some() {
            return file?.skip_reason().map(Self::Skipped);
        }
        match file.map(|file| file.role.kind) {
            Some(FileKind::OtherSource) => Some(Self::Language),
            _ => Some(Self::NotSource),
        }
    }
}

/// Returns a sentence for each reason why files that use `paths` may be missing from an answer.
pub(super) fn on_dependents(index: &Index, paths: &[&RelPath]) -> Vec<String> {
    let mut unread: BTreeMap<Unread, Vec<&str>> = BTreeMap::new();
    let mut languages = BTreeMap::new();
    for &path in paths {
        if let Some(cause) = Unread::of(index, path) {
            unread.entry(cause).or_default().push(path);
        } else if let Some(language) = Language::for_path(path) {
            languages.insert(language.code, language);
        }
    }
    let mut caveats = Vec::new();
    for (cause, files) in unread {
        let files = budget::list(&files, MAX_NAMED_FILES);
        caveats.push(match cause {
            Unread::Language => format!(
                "What uses {files} is unknown, because the imports of such files are not read."
            ),
            Unread::Skipped(reason) => {
                format!("What uses {files} is unknown, because it was not read ({reason}).")
            }
            Unread::NotSource => format!(
                "What uses {files} is unknown, because references to settings, data and documents \
                 are not read."
            ),
        });
    }
    let possible_users = unread_users(index, &Vec::from_iter(languages.into_values()));
    if !possible_users.is_empty() {
        let files = budget::list(&possible_users, MAX_NAMED_FILES);
        caveats.push(format!("The imports of {files} were not read, and may lead here too."));
    }
    caveats
}

/// Returns the files that could import code in one of `languages`, but whose imports were not read.
fn unread_users<'a>(index: &'a Index, languages: &[&Language]) -> Vec<&'a str> {
    let foreign_extensions: Vec<&str> = FOREIGN_USERS
        .iter()
        .filter(|(codes, _)| languages.iter().any(|language| is_listed(codes, language.code)))
        .map(|&(_, extensions)| extensions)
        .collect();
    let mut users = Vec::new();
    for file in index.files().iter().filter(|file| !file.is_mapped()) {
        let could_import = match Language::for_path(&file.path) {
            // A minified file is a build product, which holds the code that it uses.
            Some(_) if file.skip_reason() == Some(SkipReason::Minified) => false,
            Some(own) => languages.iter().any(|language| language.family.name == own.family.name),
            None if file.path.extension().is_empty() => {
                file.role.kind == FileKind::OtherSource
                    && file.document().is_some()
                    && languages.iter().any(|language| language.code == "sh")
            }
            None => foreign_extensions.iter().any(|list| is_listed(list, file.path.extension())),
        };
        if could_import {
            users.push(file.path.as_str());
        }
    }
    users
}

/// Returns a sentence if most of the source in `folder` is in languages that are not mapped.
pub(super) fn on_unmapped_source(index: &Index, folder: &RelPath) -> Option<String> {
    let files = || index.ids_within(folder).map(|file| index.file(file));
    let unmapped: Vec<&str> = files()
        .filter(|file| file.role.kind == FileKind::OtherSource)
        .map(|file| file.path.extension())
        .collect();
    if unmapped.len() <= files().filter(|file| file.is_mapped()).count() {
        return None;
    }
    let count = prose::count(unmapped.len(), "source file");
    let mut extensions = sorted_set(unmapped);
    extensions.retain(|extension| !extension.is_empty());
    let mut caveat = format!("This leaves out {count} whose imports are not read");
    if !extensions.is_empty() {
        caveat += &format!(" ({})", budget::list(&extensions, MAX_NAMED_FILES));
    }
    Some(caveat + ".")
}

/// Appends `caveats` as the last paragraph of an answer.
pub(super) fn push_paragraph(text: &mut String, caveats: &[String]) {
    if !caveats.is_empty() {
        *text += &format!("\n{}\n", caveats.join("\n"));
    }
}

/// Cuts each list of a JSON answer to `limit` items, except for its caveats, which stay whole.
pub(super) fn limit_other_lists(answer: &mut Value, limit: usize) {
    let caveats = answer.get_mut("caveats").map(Value::take);
    budget::limit_lists(answer, limit);
    if let Some(caveats) = caveats {
        answer["caveats"] = caveats;
    }
}
