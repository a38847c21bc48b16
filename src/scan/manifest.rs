//! The table of manifests, which are the files that declare a package, and a parser for them.
//!
//! To support a new manifest, add a row to [`MANIFESTS`] and read the file in its ecosystem's
//! module under `context/infer/packages/`.

use std::path::Path;

use Ecosystem::{
    Cargo, Dart, DotNet, Elixir, Go, Jvm, Lua, Native, Npm, Php, Python, Ruby, Shell, Swift, Zig,
};
use FileName::{Exact, Extension};
use Trait::{Essential, MarksPackage, MarksRoot, MayMarkRoot};
use serde_json::Value;

use crate::base::fs::RelPath;
use crate::base::log::OkOrLog;

const MANIFESTS: &[Manifest] = &[
    row(Exact("package.json"), Npm, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("pnpm-workspace.yaml"), Npm, &[MarksRoot]),
    row(Exact("tsconfig.json"), Npm, &[MarksRoot]),
    row(Exact("jsconfig.json"), Npm, &[MayMarkRoot]),
    row(Exact("deno.json"), Npm, &[MarksRoot]),
    row(Exact("deno.jsonc"), Npm, &[MarksRoot]),
    row(Exact("pyproject.toml"), Python, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("setup.py"), Python, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("setup.cfg"), Python, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("Pipfile"), Python, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("requirements.txt"), Python, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("Cargo.toml"), Cargo, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("go.mod"), Go, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("go.work"), Go, &[MarksRoot]),
    row(Exact("pom.xml"), Jvm, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("build.gradle"), Jvm, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("build.gradle.kts"), Jvm, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("settings.gradle"), Jvm, &[MarksPackage, MarksRoot]),
    row(Exact("settings.gradle.kts"), Jvm, &[MarksPackage, MarksRoot]),
    row(Extension("csproj"), DotNet, &[MarksPackage, Essential, MayMarkRoot]),
    row(Extension("sln"), DotNet, &[MarksPackage, MarksRoot]),
    row(Extension("slnx"), DotNet, &[MarksPackage, MarksRoot]),
    row(Exact("CMakeLists.txt"), Native, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("meson.build"), Native, &[MarksPackage, MayMarkRoot]),
    row(Exact("configure.ac"), Native, &[MarksPackage, MayMarkRoot]),
    row(Exact("Gemfile"), Ruby, &[MarksPackage, Essential, MarksRoot]),
    row(Extension("gemspec"), Ruby, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("composer.json"), Php, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("build.sbt"), Jvm, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("Package.swift"), Swift, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("pubspec.yaml"), Dart, &[MarksPackage, Essential, MarksRoot]),
    row(Exact("mix.exs"), Elixir, &[MarksPackage, Essential, MayMarkRoot]),
    row(Extension("rockspec"), Lua, &[MarksPackage, Essential, MayMarkRoot]),
    row(Exact("build.zig"), Zig, &[MarksPackage, Essential, MarksRoot]),
];

struct Manifest {
    file_name: FileName,
    ecosystem: Ecosystem,
    traits: &'static [Trait],
}

const fn row(file_name: FileName, ecosystem: Ecosystem, traits: &'static [Trait]) -> Manifest {
    Manifest { file_name, ecosystem, traits }
}

#[derive(Clone, Copy)]
enum FileName {
    Exact(&'static str),
    /// Any name with this extension.
    Extension(&'static str),
}

impl FileName {
    fn matches(self, file_name: &str) -> bool {
        match self {
            Exact(name) => file_name == name,
            Extension(extension) => {
                file_name.strip_suffix(extension).is_some_and(|stem| stem.ends_with('.'))
            }
        }
    }
}

/// What lodemap concludes from a manifest.
#[derive(Clone, Copy, PartialEq)]
enum Trait {
    /// Its folder is a package, which is read when `.context/` is inferred.
    MarksPackage,
    /// It is one of the usual places for a package's name or dependencies, so what is inferred is
    /// incomplete when a sparse checkout hides it.
    Essential,
    /// Outside git, its folder is a project's root.
    MarksRoot,
    /// It lies both at a project's root and in its subfolders, so only the outermost marks a root.
    MayMarkRoot,
}

/// A family of languages together with its package managers and build tools.
///
/// The order of the variants breaks ties in what is inferred, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Go,
    Jvm,
    DotNet,
    /// C, C++ and Objective-C.
    Native,
    Ruby,
    Php,
    Swift,
    Dart,
    Elixir,
    Lua,
    Zig,
    Shell,
}

impl Ecosystem {
    pub(crate) const ALL: [Self; 15] = [
        Npm, Python, Cargo, Go, Jvm, DotNet, Native, Ruby, Php, Swift, Dart, Elixir, Lua, Zig,
        Shell,
    ];

    /// Returns the short name that the detector tables use, such as the `py` of `py:django`.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Npm => "npm",
            Python => "py",
            Cargo => "rs",
            Go => "go",
            Jvm => "jvm",
            DotNet => "net",
            Native => "c",
            Ruby => "rb",
            Php | Swift | Dart | Elixir | Lua | Zig | Shell => self.language_family(),
        }
    }

    /// Returns the name of the ecosystem's family in the table of languages.
    pub(crate) fn language_family(self) -> &'static str {
        match self {
            Npm => "javascript",
            Python => "python",
            Cargo => "rust",
            Go => "go",
            Jvm => "jvm",
            DotNet => "csharp",
            Native => "c",
            Ruby => "ruby",
            Php => "php",
            Swift => "swift",
            Dart => "dart",
            Elixir => "elixir",
            Lua => "lua",
            Zig => "zig",
            Shell => "shell",
        }
    }
}

/// Returns the ecosystem of the package that the file at `path` declares, if it declares one.
pub(crate) fn package_ecosystem(path: &RelPath) -> Option<Ecosystem> {
    let file_name = path.file_name();
    let manifest =
        with_trait(MarksPackage).find(|manifest| manifest.file_name.matches(file_name))?;
    Some(manifest.ecosystem)
}

/// Tells whether `path` is one of the usual files that declare a package or its dependencies, in
/// any letter case.
pub(crate) fn is_essential(path: &RelPath) -> bool {
    with_trait(Essential).any(|manifest| match manifest.file_name {
        Exact(name) => path.file_name().eq_ignore_ascii_case(name),
        Extension(extension) => path.extension().eq_ignore_ascii_case(extension),
    })
}

/// Picks a project's root outside git from `folders`, which go from the innermost outwards.
pub(crate) fn project_root<'a>(folders: &[&'a Path]) -> Option<&'a Path> {
    let mut outermost: Option<(&Path, Ecosystem)> = None;
    for &folder in folders {
        let manifests = manifests_in(folder);
        if manifests.iter().any(|manifest| manifest.traits.contains(&MarksRoot)) {
            return Some(folder);
        }
        for manifest in manifests.iter().filter(|manifest| manifest.traits.contains(&MayMarkRoot)) {
            // Projects in every language have a requirements.txt for their docs or scripts.
            let continues = |inner| inner == manifest.ecosystem || inner == Python;
            if outermost.is_none_or(|(_, inner)| continues(inner)) {
                outermost = Some((folder, manifest.ecosystem));
            }
        }
    }
    outermost.map(|(folder, _)| folder)
}

fn manifests_in(folder: &Path) -> Vec<&'static Manifest> {
    let entries = folder.read_dir().ok_or_log(format_args!("list {}", folder.display()));
    let names: Vec<String> = (entries.into_iter().flatten().flatten())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let is_present =
        |manifest: &&Manifest| names.iter().any(|name| manifest.file_name.matches(name));
    MANIFESTS.iter().filter(is_present).collect()
}

fn with_trait(wanted: Trait) -> impl Iterator<Item = &'static Manifest> {
    MANIFESTS.iter().filter(move |manifest| manifest.traits.contains(&wanted))
}

/// Parses a manifest in TOML, YAML or JSON, as its extension says, into a JSON value.
///
/// JSON may have comments and trailing commas, as tsconfig.json does.
pub(crate) fn parse(path: &str, text: &str) -> Option<Value> {
    // A parser's message may quote the file, so only the path is logged.
    let parsed = match RelPath::new(path).extension() {
        "toml" => toml::from_str(text).or(Err("it is not valid TOML")),
        "yaml" | "yml" if text.trim().is_empty() => Ok(Value::Null),
        "yaml" | "yml" => serde_saphyr::from_str(text).or(Err("it is not valid YAML")),
        _ => jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
            .or(Err("it is not valid JSON")),
    };
    parsed.ok_or_log(format_args!("parse {path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_question_has_its_own_rows() {
        let ecosystem = |path| package_ecosystem(RelPath::new(path));
        assert_eq!(ecosystem("app/Till.sln"), Some(DotNet));
        assert!(!is_essential(RelPath::new("app/Till.sln")));
        assert_eq!(ecosystem("cargo.toml"), None);
        assert!(is_essential(RelPath::new("cargo.toml")));
        assert_eq!(ecosystem("tsconfig.json"), None);
        assert!(!is_essential(RelPath::new("tsconfig.json")));
    }
}
