//! Clues: the small language in which the tables of `detectors.rs` say how a tool is recognized.
//!
//! A clue is one word that is true or false of a project. A row lists its clues with spaces between
//! them, and matches if **any one** of them holds. There is no "and" and no "not", and a clue
//! cannot contain a space.
//!
//! | Clue | It holds if |
//! |---|---|
//! | `npm:react` | a package depends on `react` at run time |
//! | `npm+vite` | a package depends on `vite` in any way, even if only for development |
//! | `file:turbo.json` | the root or a package's folder has that file, at most two folders down |
//! | `text:setup.cfg=[flake8]` | the root or a package's folder has that file, with that text |
//! | `key:py/tool/ruff` | a Python manifest has the key `tool.ruff`, and it is not `false` |
//! | `feature:sqlx/postgres` | a Cargo package turns on the feature `postgres` of `sqlx` |
//! | `lang:go` | the product has code of that ecosystem |
//! | `package:php` | the product has a package of that ecosystem |
//!
//! - Where the table has `npm`, `py` or `go`, any [`Ecosystem::prefix`] may stand: `npm`, `py`,
//!   `rs`, `go`, `jvm`, `net`, `c`, `rb` or `php`. `key:` works only with the first three, whose
//!   manifests are package.json, pyproject.toml and Cargo.toml.
//! - Write a dependency's name in lower case, with `-` for `_`. For `jvm` it is `group:artifact`.
//! - A dependency or a `file:` may end in `*`, which matches any rest, as in `py:psycopg*` and
//!   `file:.github/workflows/*`. Anywhere else `*` has no special meaning.
//! - Only the product's packages count, so not those of tests or examples.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::ops::Bound;

use super::evidence::Evidence;
use super::packages::{Dependency, DependencyKind, Package, normalize_name};
use crate::base::text::json::{entries, strings};
use crate::scan::manifest::Ecosystem;

/// Rows of a label, which is written to `.context/`, and the clues for it.
pub(super) type Detectors = [(&'static str, &'static str)];

impl Evidence<'_> {
    /// Returns the labels of the rows that match, in the table's order.
    pub(super) fn detect_all(&self, table: &Detectors) -> Vec<String> {
        let matching = table.iter().filter(|(_, clues)| self.matches(clues));
        matching.map(|&(label, _)| label.to_owned()).collect()
    }

    /// Returns the label of the first row that matches.
    pub(super) fn detect_first(&self, table: &Detectors) -> Option<String> {
        self.detect_all(table).into_iter().next()
    }

    /// Returns the labels of the rows that match with commas between them, if any does.
    pub(super) fn detect_joined(&self, table: &Detectors) -> Option<String> {
        let labels = self.detect_all(table);
        (!labels.is_empty()).then(|| labels.join(", "))
    }

    /// Tells whether any one of `clues` holds for the project.
    pub(super) fn matches(&self, clues: &str) -> bool {
        parse_clues(clues).any(|clue| self.holds(clue))
    }

    fn holds(&self, clue: Clue<'_>) -> bool {
        match clue {
            Clue::Dependency { ecosystem, name, runtime_only } => {
                let Some(names) = self.dependencies.get(&ecosystem) else { return false };
                name.matches_any(if runtime_only { &names.runtime } else { &names.all })
            }
            Clue::File(path) => path.matches_any(&self.shallow_files),
            Clue::Text { file, text } => self.texts_of(file).any(|whole| whole.contains(text)),
            Clue::Key { ecosystem, pointer } => self.packages.iter().any(|package| {
                package.ecosystem == ecosystem
                    && package.manifest.pointer(pointer).is_some_and(|value| *value != false)
            }),
            Clue::Feature { dependency, feature } => {
                self.packages.iter().any(|package| enables_feature(package, dependency, feature))
            }
            Clue::Language(ecosystem) => self.ecosystems.contains(&ecosystem),
            Clue::Package(ecosystem) => self.packages.iter().any(|own| own.ecosystem == ecosystem),
        }
    }
}

impl Package {
    /// Tells whether any dependency clue among `clues` holds for this package alone.
    pub(super) fn depends_on(&self, clues: &str) -> bool {
        let mut telling = self.dependencies.iter().filter(|dependency| !dependency.is_incidental);
        let clues: Vec<Clue<'_>> = parse_clues(clues).collect();
        telling.any(|dependency| clues.iter().any(|clue| dependency.fits(self.ecosystem, clue)))
    }

    /// Tells whether this package depends on any of a table's tools.
    pub(super) fn depends_on_any(&self, table: &Detectors) -> bool {
        table.iter().any(|(_, clues)| self.depends_on(clues))
    }
}

impl Dependency {
    /// Tells whether this dependency of a package in `ecosystem` is one of a table's tools.
    pub(super) fn is_any_of(&self, ecosystem: Ecosystem, table: &Detectors) -> bool {
        table
            .iter()
            .flat_map(|(_, clues)| parse_clues(clues))
            .any(|clue| self.fits(ecosystem, &clue))
    }

    fn fits(&self, own_ecosystem: Ecosystem, clue: &Clue<'_>) -> bool {
        let Clue::Dependency { ecosystem, name, runtime_only } = *clue else { return false };
        ecosystem == own_ecosystem
            && (!runtime_only || self.kind == DependencyKind::Runtime)
            && name.matches(&normalize_name(&self.name))
    }
}

fn enables_feature(package: &Package, dependency: &str, feature: &str) -> bool {
    let manifest = &package.manifest;
    entries(&manifest["dependencies"])
        .chain(entries(&manifest["workspace"]["dependencies"]))
        .filter(|(name, _)| *name == dependency)
        .any(|(_, declared)| strings(&declared["features"]).any(|enabled| enabled == feature))
}

enum Clue<'a> {
    Dependency {
        ecosystem: Ecosystem,
        name: Pattern<'a>,
        runtime_only: bool,
    },
    File(Pattern<'a>),
    Text {
        file: &'a str,
        text: &'a str,
    },
    /// `pointer` is a JSON pointer, such as `/tool/ruff`.
    Key {
        ecosystem: Ecosystem,
        pointer: &'a str,
    },
    Feature {
        dependency: &'a str,
        feature: &'a str,
    },
    Language(Ecosystem),
    Package(Ecosystem),
}

fn parse_clues(clues: &str) -> impl Iterator<Item = Clue<'_>> {
    clues.split_whitespace().filter_map(|word| {
        let clue = parse_clue(word);
        // Clues are literals that the tests all evaluate, so a mistake in one cannot reach a user.
        debug_assert!(clue.is_some(), "`{word}` is not a clue");
        clue
    })
}

fn parse_clue(word: &str) -> Option<Clue<'_>> {
    let (kind, rest) = word.split_at(word.find([':', '+'])?);
    let (separator, argument) = rest.split_at(1);
    Some(match (kind, separator) {
        ("file", ":") => Clue::File(Pattern::parse(argument)),
        ("text", ":") => {
            let (file, text) = argument.split_once('=')?;
            Clue::Text { file, text }
        }
        ("key", ":") => {
            let (prefix, pointer) = argument.split_at(argument.find('/')?);
            Clue::Key { ecosystem: parse_ecosystem(prefix)?, pointer }
        }
        ("feature", ":") => {
            let (dependency, feature) = argument.split_once('/')?;
            Clue::Feature { dependency, feature }
        }
        ("lang", ":") => Clue::Language(parse_ecosystem(argument)?),
        ("package", ":") => Clue::Package(parse_ecosystem(argument)?),
        (prefix, _) => Clue::Dependency {
            ecosystem: parse_ecosystem(prefix)?,
            name: Pattern::parse(argument),
            runtime_only: separator == ":",
        },
    })
}

fn parse_ecosystem(prefix: &str) -> Option<Ecosystem> {
    Ecosystem::ALL.into_iter().find(|ecosystem| ecosystem.prefix() == prefix)
}

/// A name, or the start of one if it was written with a final `*`.
#[derive(Clone, Copy)]
enum Pattern<'a> {
    Exact(&'a str),
    Prefix(&'a str),
}

impl<'a> Pattern<'a> {
    fn parse(text: &'a str) -> Self {
        text.strip_suffix('*').map_or(Self::Exact(text), Self::Prefix)
    }

    fn matches(self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => name == exact,
            Self::Prefix(prefix) => name.starts_with(prefix),
        }
    }

    fn matches_any(self, names: &BTreeSet<impl Borrow<str> + Ord>) -> bool {
        // If any name matches, the first one that does not sort before the pattern's text does.
        let (Self::Exact(text) | Self::Prefix(text)) = self;
        let first = names.range::<str, _>((Bound::Included(text), Bound::Unbounded)).next();
        first.is_some_and(|name| self.matches(name.borrow()))
    }
}
