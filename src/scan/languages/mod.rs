//! The table of the languages whose symbols and imports lodemap extracts.
//!
//! To add a language:
//!
//! 1. Write a module in this folder with a function `read`, which turns one file's text into
//!    [`FileFacts`], and a constant `FAMILY` (see [`Family`]), which says how its tests are named and
//!    how its imports lead to files. `go/` is a complete example. For a language like Java,
//!    [`braces`] reads the declarations and [`names`] resolves the imports, as `csharp` shows.
//! 2. Describe how it declares and imports names, in a file of `grammars/`.
//! 3. Add a row to [`LANGUAGES`], and take its extensions off the list of other source in
//!    `scan/role.rs`.
//! 4. Add a case to `tests/scanner-cases/`, a test of its symbols to `tests.rs`, and a test of its
//!    names to `tests/cli/binding.rs`.

mod braces;
mod c;
mod csharp;
mod dart;
mod declared;
pub(crate) mod document;
mod elixir;
mod embedded_code;
mod family;
mod go;
mod grammars;
mod javascript;
mod jvm;
mod keyword_blocks;
mod lua;
mod names;
mod php;
mod python;
mod ruby;
mod rust;
mod shell;
mod swift;
#[cfg(test)]
mod tests;
mod zig;

use std::sync::LazyLock;

pub(crate) use family::{Family, has_test_ending};
use foldhash::HashMap;
pub(crate) use rust::{ExternCrates, extern_crates};

use super::facts::FileFacts;
use super::syntax::Grammar;
use super::tree::FileTree;
use crate::base::fs::RelPath;

/// One row of the table. A language has several rows if its extensions are read differently, as
/// C's sources and headers are.
pub(crate) struct Language {
    /// The short code that map.json gives as a file's `lang`.
    pub(crate) code: &'static str,
    /// The name that stack.json gives as the project's language.
    pub(crate) name: &'static str,
    /// The file extensions, in lower case, without dots and separated by spaces.
    pub(crate) extensions: &'static str,
    /// Extracts a file's symbols, exports and imports. The result is cached by content, so it must
    /// depend on the text alone. Broken source gives fewer facts, and never a panic.
    pub(crate) read: fn(text: &str) -> FileFacts,
    /// The rules that the language shares with those whose files it can import.
    pub(crate) family: &'static Family,
    /// How its names are declared and imported.
    pub(crate) grammar: &'static LazyLock<Grammar>,
}

static LANGUAGES: &[Language] = &[
    Language {
        code: "py",
        name: "Python",
        extensions: "py pyi",
        read: python::read,
        family: &python::FAMILY,
        grammar: &grammars::python::GRAMMAR,
    },
    Language {
        code: "ts",
        name: JAVASCRIPT_NAME,
        extensions: "ts mts cts",
        read: javascript::read_without_jsx,
        family: &JAVASCRIPT_FAMILY,
        grammar: &grammars::javascript::GRAMMAR,
    },
    Language {
        code: "ts",
        name: JAVASCRIPT_NAME,
        extensions: "tsx",
        read: javascript::read_with_jsx,
        family: &JAVASCRIPT_FAMILY,
        grammar: &grammars::javascript::GRAMMAR,
    },
    Language {
        code: "js",
        name: JAVASCRIPT_NAME,
        extensions: "js jsx mjs cjs",
        read: javascript::read_with_jsx,
        family: &JAVASCRIPT_FAMILY,
        grammar: &grammars::javascript::GRAMMAR,
    },
    Language {
        code: "js",
        name: JAVASCRIPT_NAME,
        extensions: "vue svelte",
        read: javascript::read_component,
        family: &JAVASCRIPT_FAMILY,
        grammar: &grammars::javascript::GRAMMAR,
    },
    Language {
        code: "go",
        name: "Go",
        extensions: "go",
        read: go::read,
        family: &go::FAMILY,
        grammar: &grammars::go::GRAMMAR,
    },
    Language {
        code: "rs",
        name: "Rust",
        extensions: "rs",
        read: rust::read,
        family: &rust::FAMILY,
        grammar: &grammars::rust::GRAMMAR,
    },
    Language {
        code: "java",
        name: "Java",
        extensions: "java",
        read: jvm::read_java,
        family: &jvm::FAMILY,
        grammar: &grammars::jvm::JAVA,
    },
    Language {
        code: "kt",
        name: "Kotlin",
        extensions: "kt",
        read: jvm::read_kotlin,
        family: &jvm::FAMILY,
        grammar: &grammars::jvm::KOTLIN,
    },
    Language {
        code: "cs",
        name: "C#",
        extensions: "cs",
        read: csharp::read,
        family: &csharp::FAMILY,
        grammar: &grammars::csharp::GRAMMAR,
    },
    Language {
        code: "c",
        name: "C",
        extensions: "c",
        read: c::read_source,
        family: &c::FAMILY,
        grammar: &grammars::c::GRAMMAR,
    },
    Language {
        code: "c",
        name: "C",
        extensions: "h",
        read: c::read_header,
        family: &c::FAMILY,
        grammar: &grammars::c::GRAMMAR,
    },
    Language {
        code: "cpp",
        name: "C++",
        extensions: "cc cpp cxx c++ cu",
        read: c::read_source,
        family: &c::FAMILY,
        grammar: &grammars::c::GRAMMAR,
    },
    Language {
        code: "cpp",
        name: "C++",
        extensions: "hh hpp hxx h++ cuh inl ipp tcc tpp txx cppm ccm cxxm c++m ixx",
        read: c::read_header,
        family: &c::FAMILY,
        grammar: &grammars::c::GRAMMAR,
    },
    Language {
        code: "rb",
        name: "Ruby",
        extensions: "rb rake",
        read: ruby::read,
        family: &ruby::FAMILY,
        grammar: &grammars::ruby::GRAMMAR,
    },
    Language {
        code: "php",
        name: "PHP",
        extensions: "php",
        read: php::read,
        family: &php::FAMILY,
        grammar: &grammars::php::GRAMMAR,
    },
    Language {
        code: "swift",
        name: "Swift",
        extensions: "swift",
        read: swift::read,
        family: &swift::FAMILY,
        grammar: &grammars::swift::GRAMMAR,
    },
    Language {
        code: "dart",
        name: "Dart",
        extensions: "dart",
        read: dart::read,
        family: &dart::FAMILY,
        grammar: &grammars::dart::GRAMMAR,
    },
    Language {
        code: "scala",
        name: "Scala",
        extensions: "scala",
        read: jvm::scala::read,
        family: &jvm::FAMILY,
        grammar: &grammars::jvm::SCALA,
    },
    Language {
        code: "ex",
        name: "Elixir",
        extensions: "ex exs",
        read: elixir::read,
        family: &elixir::FAMILY,
        grammar: &grammars::elixir::GRAMMAR,
    },
    Language {
        code: "lua",
        name: "Lua",
        extensions: "lua",
        read: lua::read,
        family: &lua::FAMILY,
        grammar: &grammars::lua::GRAMMAR,
    },
    Language {
        code: "zig",
        name: "Zig",
        extensions: "zig",
        read: zig::read,
        family: &zig::FAMILY,
        grammar: &grammars::zig::GRAMMAR,
    },
    Language {
        code: "objc",
        name: "Objective-C",
        extensions: "m mm",
        read: c::read_source,
        family: &c::FAMILY,
        grammar: &grammars::c::GRAMMAR,
    },
    Language {
        code: "sh",
        name: "Shell",
        extensions: "sh bash zsh bats",
        read: shell::read,
        family: &shell::FAMILY,
        grammar: &grammars::shell::GRAMMAR,
    },
];

const JAVASCRIPT_NAME: &str = "TypeScript/JavaScript";

/// A script may import a file in any language of the table, so its resolver is completed here.
const JAVASCRIPT_FAMILY: Family = Family {
    resolve: |tree, files| javascript::resolve(tree, files, is_code),
    ..javascript::FAMILY
};

impl Language {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter()
    }

    /// Returns the language of a file, going by its extension in any letter case.
    pub(crate) fn for_path(path: &RelPath) -> Option<&'static Self> {
        // Every query asks this of every file, so searching the table would be too slow.
        static BY_EXTENSION: LazyLock<HashMap<&str, &Language>> = LazyLock::new(|| {
            let mut by_extension = HashMap::default();
            for language in Language::all() {
                for extension in language.extensions.split(' ') {
                    by_extension.insert(extension, language);
                }
            }
            by_extension
        });
        let extension = path.extension();
        BY_EXTENSION
            .get(extension)
            .or_else(|| BY_EXTENSION.get(extension.to_ascii_lowercase().as_str()))
            .copied()
    }
}

fn is_code(path: &RelPath) -> bool {
    Language::for_path(path).is_some()
}

/// Returns the source file behind `target`, a path that the package.json in `folder` names.
/// That is `target` itself or, if it is build output, the file that it is built from.
pub(crate) fn javascript_source_file(
    tree: &FileTree<'_>,
    folder: &str,
    target: &str,
) -> Option<String> {
    let file = javascript::source_file(tree, RelPath::new(folder), RelPath::new(target), is_code)?;
    Some(tree.path(file).to_string())
}

/// Tells whether the TypeScript configuration in any of `folders` turns `strict` on.
pub(crate) fn is_typescript_strict<'a>(
    tree: &FileTree<'_>,
    folders: impl Iterator<Item = &'a str>,
) -> bool {
    let folders: Vec<&RelPath> = folders.map(RelPath::new).collect();
    javascript::is_strict(tree, &folders)
}
