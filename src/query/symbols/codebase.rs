//! [`Codebase`], which reads source files when a question first needs them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::base::fs::{RelPath, RelPathBuf};
use crate::fulltext::words::{has_word, identifiers};
use crate::fulltext::{Term, Terms};
use crate::index::Index;
use crate::scan::FileId;
use crate::scan::facts::{Symbol, SymbolKind};
use crate::scan::languages::{self, ExternCrates, Language};
use crate::scan::syntax::{SourceCode, outline_name};

/// A token of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) file: FileId,
    pub(crate) token: usize,
}

impl Place {
    /// Returns another token of the same file.
    pub(crate) fn at(self, token: usize) -> Self {
        Self { token, ..self }
    }
}

/// A symbol of a file's outline.
pub(crate) struct IndexedSymbol {
    pub(crate) file: FileId,
    pub(crate) symbol: Symbol,
}

/// The project's source code. Threads can share it, and each file is read at most once.
pub(crate) struct Codebase<'a> {
    pub(crate) index: &'a Index,
    sources: Vec<OnceLock<Option<Box<SourceCode>>>>,
    outlines: Vec<OnceLock<Vec<Symbol>>>,
    symbols_by_name: Mutex<HashMap<String, Arc<[IndexedSymbol]>>>,
    packages: Vec<OnceLock<Option<String>>>,
    extern_crates: OnceLock<BTreeMap<RelPathBuf, ExternCrates>>,
}

impl<'a> Codebase<'a> {
    pub(crate) fn new(index: &'a Index) -> Self {
        Self {
            index,
            sources: index.ids().map(|_| OnceLock::new()).collect(),
            outlines: index.ids().map(|_| OnceLock::new()).collect(),
            symbols_by_name: Mutex::default(),
            packages: index.ids().map(|_| OnceLock::new()).collect(),
            extern_crates: OnceLock::new(),
        }
    }

    pub(crate) fn path(&self, file: FileId) -> &'a RelPath {
        self.index.path(file)
    }

    /// Returns a file's code, or `None` if it cannot be read or its language is not supported.
    pub(crate) fn source(&self, file: FileId) -> Option<&SourceCode> {
        let read = || self.read(file, self.index.text(file)?);
        self.sources.get(file.index())?.get_or_init(read).as_deref()
    }

    /// Works like [`Self::source`], but may spare itself the work if the text lacks `name`.
    pub(crate) fn source_mentioning(&self, file: FileId, name: &str) -> Option<&SourceCode> {
        let slot = self.sources.get(file.index())?;
        if let Some(known) = slot.get() {
            return known.as_deref();
        }
        let text = self.index.text(file).filter(|text| has_word(text, name))?;
        slot.get_or_init(|| self.read(file, text)).as_deref()
    }

    fn read(&self, file: FileId, text: String) -> Option<Box<SourceCode>> {
        let path = self.path(file);
        let language = Language::for_path(path)?;
        let mask = |code: &str| (language.family.mask)(path, code);
        let symbols = self.outline(file).to_vec();
        Some(Box::new(SourceCode::new(text, symbols, language.grammar, &mask)))
    }

    /// Tells whether any file defines `name`, without reading an outline.
    pub(crate) fn defines(&self, name: &str) -> bool {
        !self.index.files_with(Term::definition(outline_name(name))).is_empty()
    }

    /// Returns a file's symbols, without reading the file.
    pub(crate) fn outline(&self, file: FileId) -> &[Symbol] {
        self.outlines[file.index()].get_or_init(|| self.index.outline(file).symbols)
    }

    /// Returns the namespace that a file declares itself part of.
    pub(crate) fn package(&self, file: FileId) -> Option<&str> {
        self.packages[file.index()].get_or_init(|| self.index.links(file).package).as_deref()
    }

    /// Returns the symbols of all files that are called exactly `name`, in the order of the files.
    pub(crate) fn symbols_named(&self, name: &str) -> Arc<[IndexedSymbol]> {
        let cache = || self.symbols_by_name.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(name) {
            return Arc::clone(known);
        }
        let mut files = self.index.files_with(Term::definition(name));
        files.sort_unstable();
        let mut found = Vec::new();
        for file in files {
            for symbol in self.outline(file) {
                let is_definition =
                    symbol.kind.defines_its_name() && symbol.kind != SymbolKind::Section;
                if is_definition && symbol.name == name {
                    found.push(IndexedSymbol { file, symbol: symbol.clone() });
                }
            }
        }
        let found: Arc<[IndexedSymbol]> = found.into();
        cache().insert(name.to_owned(), Arc::clone(&found));
        found
    }

    /// Returns the token that names `indexed`.
    pub(crate) fn place_of(&self, indexed: &IndexedSymbol) -> Option<Place> {
        let token = self.source(indexed.file)?.name_of(&indexed.symbol)?;
        Some(Place { file: indexed.file, token })
    }

    /// Returns the text of the token at `place`.
    pub(crate) fn text(&self, place: Place) -> &str {
        self.source(place.file).map_or("", |source| source.tokens.text(place.token))
    }

    /// Tells whether the code in one of two files can refer to that in the other.
    pub(crate) fn is_same_family(&self, first: FileId, second: FileId) -> bool {
        let family =
            |file| Language::for_path(self.path(file)).map(|language| language.family.name);
        family(first).is_some() && family(first) == family(second)
    }

    /// Returns the files in the language of `origin` whose text may have the word `name`, sorted.
    pub(crate) fn files_mentioning(&self, name: &str, origin: FileId) -> Vec<FileId> {
        let required: Vec<Term> = identifiers(name).into_iter().flat_map(required_terms).collect();
        let mut lists = required.iter().map(|&term| self.index.files_with(term));
        // The index leaves out the commonest words, and names of one letter.
        let mut files = lists.next().unwrap_or_else(|| self.index.ids().collect());
        for list in lists {
            let list: HashSet<FileId> = list.into_iter().collect();
            files.retain(|file| list.contains(file));
        }
        files.retain(|&file| self.is_same_family(file, origin));
        files.sort_unstable();
        files
    }

    /// Returns the root file of the project's crate that the Rust code in `file` calls `name`.
    pub(crate) fn extern_crate(&self, file: FileId, name: &str) -> Option<FileId> {
        let packages =
            self.extern_crates.get_or_init(|| languages::extern_crates(&self.index.tree()));
        let package = self.path(file).ancestors().find_map(|folder| packages.get(folder))?;
        package.get(name).copied()
    }
}

/// Returns the terms that every file with `identifier` has. The index reads `total-unit_price` as
/// one identifier, so the whole may be missing from a file that has it. Its pairs of words never are.
fn required_terms(identifier: &str) -> Vec<Term> {
    let terms = Terms::of(identifier);
    match &terms.all[terms.words().len()..] {
        [] => terms.words().to_vec(),
        [pair] => vec![*pair],
        [pairs @ .., _whole] => pairs.to_vec(),
    }
}
