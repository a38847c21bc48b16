//! The test runners that lodemap knows, and how each is told to run some test files.
//!
//! Every program and option is written here. A repository only decides which row applies, and
//! supplies the names of tests, in places where they cannot be read as options.

use std::collections::BTreeMap;

use crate::base::fs::RelPath;
use crate::base::text::{is_listed, sorted_set};
use crate::index::Index;

const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";
const JVM_SOURCES: &str = "java kt scala groovy";

pub(super) struct Runner {
    /// The extensions of the tests that it runs.
    pub(super) extensions: &'static str,
    /// Tells whether a folder is set up for this runner.
    pub(super) is_set_up_in: fn(Folder<'_>) -> bool,
    /// Returns what runs some tests of such a folder. Their paths start from the folder.
    pub(super) commands: for<'a> fn(Folder<'a>, &[&RelPath]) -> Vec<Command<'a>>,
}

/// A test belongs to the first row that is set up in the nearest folder above it.
pub(super) const RUNNERS: &[Runner] = &[
    Runner {
        extensions: "py",
        is_set_up_in: |folder| {
            folder.path.is_root() || folder.has_any("pytest.ini pyproject.toml tox.ini setup.cfg")
        },
        commands: |folder, tests| vec![folder.command("python -m pytest", paths(tests))],
    },
    Runner {
        extensions: SCRIPTS,
        is_set_up_in: |folder| uses_script_runner(folder, "vitest"),
        commands: |folder, tests| vec![folder.command("npx vitest run", paths(tests))],
    },
    Runner {
        extensions: SCRIPTS,
        is_set_up_in: |folder| uses_script_runner(folder, "jest"),
        commands: |folder, tests| vec![folder.command("npx jest --runTestsByPath", paths(tests))],
    },
    Runner {
        extensions: SCRIPTS,
        is_set_up_in: |folder| uses_script_runner(folder, "mocha"),
        commands: |folder, tests| vec![folder.command("npx mocha", paths(tests))],
    },
    Runner { extensions: "go", is_set_up_in: |folder| folder.has_any("go.mod"), commands: go },
    Runner {
        extensions: "rs",
        is_set_up_in: |folder| folder.has_any("Cargo.toml"),
        commands: cargo,
    },
    Runner {
        extensions: JVM_SOURCES,
        is_set_up_in: |folder| folder.has_any("pom.xml"),
        commands: maven,
    },
    Runner {
        extensions: JVM_SOURCES,
        is_set_up_in: |folder| folder.has_any("build.gradle build.gradle.kts"),
        commands: gradle,
    },
    Runner {
        extensions: "cs",
        is_set_up_in: |folder| dotnet_project(folder).is_some(),
        commands: dotnet,
    },
    Runner {
        extensions: "rb",
        is_set_up_in: |folder| folder.has_any(".rspec spec/spec_helper.rb") || has_specs(folder),
        commands: rspec,
    },
    Runner {
        extensions: "php",
        is_set_up_in: |folder| {
            folder.has_any("phpunit.xml phpunit.xml.dist phpunit.dist.xml")
                || folder.text("composer.json").contains("\"phpunit/phpunit\"")
        },
        commands: phpunit,
    },
    Runner {
        extensions: JVM_SOURCES,
        is_set_up_in: |folder| folder.has("build.sbt"),
        commands: sbt,
    },
    Runner {
        extensions: "swift m mm",
        is_set_up_in: |folder| folder.text("Package.swift").contains(".testTarget("),
        commands: |folder, tests| {
            vec![folder.command("swift test --filter", [class_names(tests).join("|")])]
        },
    },
    Runner {
        extensions: "swift m mm",
        is_set_up_in: |folder| xcode_scheme(folder).is_some(),
        commands: xcodebuild,
    },
    Runner {
        extensions: "dart",
        is_set_up_in: |folder| folder.has("pubspec.yaml"),
        commands: |folder, tests| {
            let is_flutter = folder.text("pubspec.yaml").contains("sdk: flutter");
            vec![
                folder.command(if is_flutter { "flutter test" } else { "dart test" }, paths(tests)),
            ]
        },
    },
    Runner {
        extensions: "exs",
        is_set_up_in: |folder| folder.has("mix.exs"),
        commands: |folder, tests| vec![folder.command("mix test", paths(tests))],
    },
    Runner {
        extensions: "lua",
        is_set_up_in: |folder| folder.has_any(".busted spec"),
        commands: busted,
    },
    // A file's imports of modules are known only to the build, which cannot select files.
    Runner {
        extensions: "zig",
        is_set_up_in: |folder| folder.text("build.zig").contains("step(\"test\""),
        commands: |folder, _| vec![folder.command("zig build test", [])],
    },
    Runner {
        extensions: "zig",
        is_set_up_in: |folder| folder.path.is_root(),
        commands: |folder, tests| folder.command_for_each("zig test", tests),
    },
    Runner {
        extensions: "bats",
        is_set_up_in: |folder| folder.path.is_root(),
        commands: |folder, tests| vec![folder.command("bats", paths(tests))],
    },
    Runner {
        extensions: "sh bash",
        is_set_up_in: |folder| folder.path.is_root(),
        commands: |folder, tests| folder.command_for_each("bash", tests),
    },
];

/// A program with its arguments, which are not quoted yet.
pub(super) struct Command<'a> {
    /// Where it has to run.
    pub(super) folder: &'a RelPath,
    pub(super) words: Vec<String>,
}

/// One of the project's folders.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub(super) index: &'a Index,
    pub(super) path: &'a RelPath,
}

impl<'a> Folder<'a> {
    /// Tells whether the folder has one of the files in the space-separated list.
    fn has_any(self, names: &str) -> bool {
        names.split(' ').any(|name| self.has(name))
    }

    fn has(self, name: &str) -> bool {
        self.index.has(&self.path.child(name))
    }

    /// Returns the text of a file in the folder, which is empty if there is none.
    fn text(self, name: &str) -> String {
        let file = self.index.id(&self.path.child(name));
        file.and_then(|file| self.index.text(file)).unwrap_or_default()
    }

    /// Returns this folder and those above it, nearest first.
    fn and_above(self) -> impl Iterator<Item = Self> {
        let above = self.path.ancestors().filter(move |&path| path != self.path);
        std::iter::once(self).chain(above.map(move |path| Self { path, ..self }))
    }

    fn command(self, start: &str, arguments: impl IntoIterator<Item = String>) -> Command<'a> {
        let words = start.split(' ').map(str::to_owned).chain(arguments).collect();
        Command { folder: self.path, words }
    }

    fn command_for_each(self, start: &str, tests: &[&RelPath]) -> Vec<Command<'a>> {
        tests.iter().map(|test| self.command(start, [path_argument(test)])).collect()
    }
}

/// Returns `path` in a form that no program takes for an option, or for a file of options.
pub(super) fn path_argument(path: &RelPath) -> String {
    if path.starts_with(char::is_alphanumeric) { path.to_string() } else { format!("./{path}") }
}

fn paths(tests: &[&RelPath]) -> Vec<String> {
    tests.iter().map(|test| path_argument(test)).collect()
}

/// Returns the classes that `tests` are named after, without what a filter would read as syntax.
fn class_names(tests: &[&RelPath]) -> Vec<String> {
    let class_name = |test: &&RelPath| {
        let mut words = test.stem().split(|c: char| !c.is_alphanumeric() && c != '_');
        words.find(|word| !word.is_empty()).unwrap_or("Test").to_owned()
    };
    sorted_set(tests.iter().map(class_name).collect())
}

/// Tells whether a package tests with `runner`. Its test script outranks what it has installed.
fn uses_script_runner(folder: Folder<'_>, runner: &str) -> bool {
    let manifest: serde_json::Value =
        serde_json::from_str(&folder.text("package.json")).unwrap_or_default();
    let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
    if let Some(named) = script.split([' ', '/']).find(|word| is_listed("vitest jest mocha", word))
    {
        return named == runner;
    }
    ["devDependencies", "dependencies"].iter().any(|key| manifest[key].get(runner).is_some())
        || SCRIPTS.split(' ').any(|extension| {
            folder.index.id(&folder.path.child(&format!("{runner}.config.{extension}"))).is_some()
        })
}

fn go<'a>(module: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let package = |test: &&RelPath| match test.parent() {
        folder if folder.is_root() => ".".to_owned(),
        folder => format!("./{folder}"),
    };
    vec![module.command("go test", sorted_set(tests.iter().map(package).collect()))]
}

/// A filter applies to every target of a command, so each target gets a command of its own.
fn cargo<'a>(package: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let manifest: toml::Table = package.text("Cargo.toml").parse().unwrap_or_default();
    let mut modules_by_target: BTreeMap<String, Vec<Option<String>>> = BTreeMap::new();
    for test in tests {
        let CargoTarget { option, folder } = cargo_target(package, &manifest, test);
        let module = folder.and_then(|folder| module_filter(test.strip_folder(&folder)?));
        modules_by_target.entry(option).or_default().push(module);
    }
    let command = |(option, modules): (String, Vec<Option<String>>)| {
        let mut arguments = vec![option];
        if let Some(filters) = modules.into_iter().collect::<Option<Vec<String>>>() {
            arguments.push("--".to_owned());
            arguments.extend(filters);
        }
        package.command("cargo test", arguments)
    };
    modules_by_target.into_iter().map(command).collect()
}

/// The crate that a Rust file is compiled into.
struct CargoTarget {
    /// The option that selects it.
    option: String,
    /// The folder of the crate's root, if the file is a module below that.
    folder: Option<String>,
}

fn cargo_target(package: Folder<'_>, manifest: &toml::Table, file: &RelPath) -> CargoTarget {
    let target = |option: &str, folder: Option<&str>| CargoTarget {
        option: option.to_owned(),
        folder: folder.map(str::to_owned),
    };
    let finds_tests = manifest.get("package").and_then(|package| package.get("autotests"))
        != Some(&toml::Value::Boolean(false));
    for (kind, is_only_target) in [("test", !finds_tests), ("bin", !package.has("src"))] {
        for declared in manifest.get(kind).and_then(toml::Value::as_array).into_iter().flatten() {
            let text = |key: &str| declared.get(key)?.as_str();
            let Some((name, root)) = text("name").zip(text("path")) else { continue };
            let option = format!("--{kind}={name}");
            let folder = root.rsplit_once('/').map_or("", |(folder, _)| folder);
            if root == file.as_str() {
                return target(&option, None);
            } else if is_only_target && file.is_within(folder) {
                return target(&option, Some(folder));
            }
        }
    }
    match file.split('/').collect::<Vec<_>>()[..] {
        ["tests", _] if finds_tests => target(&format!("--test={}", file.stem()), None),
        ["tests", name, _, ..] if package.has(&format!("tests/{name}/main.rs")) => {
            target(&format!("--test={name}"), Some(&format!("tests/{name}")))
        }
        ["src", "main.rs"] | ["src", "bin", ..] => target("--bins", None),
        ["src", ..] => match (package.has("src/lib.rs"), package.has("src/main.rs")) {
            (true, false) => target("--lib", Some("src")),
            (false, true) => target("--bins", Some("src")),
            _ => target("--tests", Some("src")),
        },
        ["examples", ..] => target("--examples", None),
        ["benches", ..] => target("--benches", None),
        _ => target("--tests", None),
    }
}

/// Returns the start of the names of the tests in a file, which is `scan::mask::` for
/// `scan/mask.rs`. There is none for a crate's root, or for a file that is not named as a module.
fn module_filter(file: &RelPath) -> Option<String> {
    let module = if file.stem() == "mod" { file.parent() } else { file.without_extension() };
    let is_named_as_module = module.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '/'));
    (is_named_as_module && !matches!(module.as_str(), "" | "lib" | "main"))
        .then(|| format!("{}::", module.replace('/', "::")))
}

fn maven<'a>(module: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    // A module needs its siblings, which only the build of its outermost parent has.
    let parents = module.and_above().filter(|folder| folder.text("pom.xml").contains("<module>"));
    let root = parents.last().unwrap_or(module);
    let mut arguments = vec![format!("-Dtest={}", class_names(tests).join(","))];
    if let Some(path) = module.path.strip_folder(root.path).filter(|path| !path.is_root()) {
        arguments.extend(["-pl".to_owned(), path_argument(path), "-am".to_owned()]);
        arguments.push("-Dsurefire.failIfNoSpecifiedTests=false".to_owned());
    }
    vec![root.command(if root.has("mvnw") { "./mvnw test" } else { "mvn test" }, arguments)]
}

fn gradle<'a>(project: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let wrapper = project.and_above().find(|folder| folder.has("gradlew"));
    let root = wrapper.unwrap_or(project);
    let mut arguments = Vec::new();
    if let Some(path) = project.path.strip_folder(root.path).filter(|path| !path.is_root()) {
        arguments.extend(["-p".to_owned(), path_argument(path)]);
    }
    // Without the colon, the task also runs in subprojects, and fails where no test matches.
    let is_whole_build = project.has_any("settings.gradle settings.gradle.kts");
    arguments.push(if is_whole_build { ":test" } else { "test" }.to_owned());
    for class in class_names(tests) {
        arguments.extend(["--tests".to_owned(), class]);
    }
    vec![root.command(if wrapper.is_some() { "./gradlew" } else { "gradle" }, arguments)]
}

fn dotnet_project(folder: Folder<'_>) -> Option<&RelPath> {
    let mut files = folder.index.ids_within(folder.path).map(|file| folder.index.path(file));
    files.find(|file| file.extension() == "csproj" && file.parent() == folder.path)
}

fn dotnet<'a>(folder: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let conditions: Vec<String> =
        class_names(tests).iter().map(|class| format!("FullyQualifiedName~{class}")).collect();
    let project = dotnet_project(folder).map(path_argument);
    let arguments = project.into_iter().chain(["--filter".to_owned(), conditions.join("|")]);
    vec![Folder { path: RelPath::ROOT, ..folder }.command("dotnet test", arguments)]
}

fn has_specs(folder: Folder<'_>) -> bool {
    folder.has("spec") && folder.text("Gemfile").contains("rspec")
}

fn rspec<'a>(folder: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let start = if folder.has("Gemfile") { "bundle exec rspec" } else { "rspec" };
    vec![folder.command(start, paths(tests))]
}

/// PHPUnit before version 10 takes only one path.
fn phpunit<'a>(folder: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let program = if folder.has("composer.json") { "vendor/bin/phpunit" } else { "phpunit" };
    folder.command_for_each(program, tests)
}

/// busted's tests are named `*_spec.lua`. Any other is a plain script.
fn busted<'a>(folder: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    let (specs, scripts): (Vec<&RelPath>, Vec<&RelPath>) =
        tests.iter().partition(|test| test.stem().ends_with("_spec"));
    let run_specs = (!specs.is_empty()).then(|| folder.command("busted", paths(&specs)));
    run_specs.into_iter().chain(folder.command_for_each("lua", &scripts)).collect()
}

/// sbt takes a task with its arguments as one word.
fn sbt<'a>(folder: Folder<'a>, tests: &[&RelPath]) -> Vec<Command<'a>> {
    vec![folder.command("sbt", [format!("testOnly *{}", class_names(tests).join(" *"))])]
}

/// Returns the name of the first scheme that an Xcode project in `folder` shares.
fn xcode_scheme(folder: Folder<'_>) -> Option<&str> {
    let is_scheme = |path: &&RelPath| {
        path.extension() == "xcscheme"
            && path
                .ancestors()
                .any(|above| above.extension() == "xcodeproj" && above.parent() == folder.path)
    };
    let scheme = folder.index.paths().filter(is_scheme).min()?.stem();
    scheme.starts_with(char::is_alphanumeric).then_some(scheme)
}

/// Selecting a test takes the name of its target, which only Xcode's project file knows.
fn xcodebuild<'a>(folder: Folder<'a>, _: &[&RelPath]) -> Vec<Command<'a>> {
    vec![folder.command("xcodebuild test -scheme", xcode_scheme(folder).map(str::to_owned))]
}
