//! Inferring constraints.json: the rules that the project's own configuration lays down.

use super::detectors::{FORMATTERS, LINTERS, MUST_USE, PERFORMANCE};
use super::evidence::Evidence;
use crate::base::fs::RelPath;
use crate::base::text::{is_listed, pattern};
use crate::context::format::types::{
    CodeStyle, Constraints, Documentation, Naming, Preference, Stack, Testing,
};
use crate::index::Index;
use crate::scan::languages::is_typescript_strict;

/// The test tools that run tests, as opposed to helping them.
const TEST_RUNNERS: [&str; 9] = [
    "Vitest",
    "Jest",
    "Mocha",
    "AVA",
    "Playwright",
    "Cypress",
    "pytest",
    "cargo test (built-in)",
    "go test (built-in)",
];
const ENV_EXAMPLES: [&str; 3] = [".env.example", ".env.sample", ".env.template"];
const SECRETS_RULE: &str = "Keep secrets in .env files, out of the repository";
/// It takes this many names to show a naming convention.
const MIN_NAMING_EXAMPLES: usize = 5;
/// This share of the names must follow the convention.
const MIN_NAMING_PERCENT: usize = 90;

pub(super) fn infer(evidence: &Evidence<'_>, stack: &Stack) -> Constraints {
    Constraints {
        must_use: must_use(evidence),
        preferences: preferences(evidence),
        code_style: CodeStyle {
            formatter: evidence.detect_joined(FORMATTERS),
            linter: evidence.detect_joined(LINTERS),
            rules: Vec::new(),
        },
        naming: Naming {
            components: component_naming(evidence).map(str::to_owned),
            ..Naming::default()
        },
        testing: Testing {
            required: has_tests(evidence.index).then_some(true),
            coverage: None,
            strategy: test_runners(stack),
        },
        file_organization: file_organization(evidence),
        documentation: Documentation {
            required: None,
            style: readme_format(evidence).map(str::to_owned),
        },
        performance: evidence.detect_all(PERFORMANCE),
        security: Vec::from_iter(has_secrets_in_env(evidence).then(|| SECRETS_RULE.to_owned())),
        ..Constraints::default()
    }
}

fn must_use(evidence: &Evidence<'_>) -> Vec<String> {
    let mut rules = Vec::new();
    let mut runtimes = evidence.packages.iter().filter_map(|package| package.runtime.as_ref());
    if let Some(python) = runtimes.find(|runtime| runtime.starts_with("Python")) {
        rules.push(python.clone());
    }
    if uses_typescript(evidence) {
        rules.push("TypeScript for type safety".to_owned());
    }
    if uses_strict_typescript(evidence) {
        rules.push("TypeScript strict mode".to_owned());
    }
    rules.extend(evidence.detect_all(MUST_USE));
    rules
}

/// Tells whether most of the product's scripts are TypeScript. A few typed files set no rule.
fn uses_typescript(evidence: &Evidence<'_>) -> bool {
    let count = |extensions: &str| {
        let is_source =
            |path: &RelPath| is_listed(extensions, path.extension()) && !path.ends_with(".d.ts");
        // Tools' settings at the root are often JavaScript.
        evidence
            .product_paths()
            .filter(|(_, path)| is_source(path) && !path.contains(".config."))
            .count()
    };
    let typed = count("ts tsx mts");
    evidence.matches("file:tsconfig.json") && typed > 0 && typed >= count("js jsx mjs")
}

fn has_secrets_in_env(evidence: &Evidence<'_>) -> bool {
    let secret = pattern!(r"(?im)^[^=\n]*(secret|key|token|pass|auth|dsn|_ur[li])\w*\s*=");
    ENV_EXAMPLES.iter().flat_map(|name| evidence.texts_of(name)).any(|text| secret.is_match(&text))
}

pub(super) fn uses_strict_typescript(evidence: &Evidence<'_>) -> bool {
    let folders = evidence.packages.iter().map(|package| package.folder.as_str()).chain([""]);
    uses_typescript(evidence) && is_typescript_strict(&evidence.tree, folders)
}

fn preferences(evidence: &Evidence<'_>) -> Vec<Preference> {
    let mut preferences = Vec::new();
    let mut add = |category: &str, preference: &str, rationale: &str| {
        preferences.push(Preference {
            category: category.to_owned(),
            preference: preference.to_owned(),
            rationale: Some(rationale.to_owned()),
        });
    };
    if let Some(length) = ruff_line_length(evidence) {
        add("Code style", &format!("Lines of at most {length} characters"), "Set for Ruff");
    }
    if evidence.matches("npm+@commitlint/*") {
        add("Commits", "Conventional Commits", "Checked by commitlint");
    }
    if evidence.matches("npm+husky file:.husky/*") {
        add("Git hooks", "Let the commit hooks run", "Installed by Husky");
    }
    preferences
}

fn ruff_line_length(evidence: &Evidence<'_>) -> Option<u64> {
    let in_pyproject = evidence
        .packages
        .iter()
        .find_map(|package| package.manifest["tool"]["ruff"]["line-length"].as_u64());
    in_pyproject.or_else(|| {
        ["ruff.toml", ".ruff.toml"]
            .iter()
            .find_map(|name| evidence.tree.read_manifest(name)?["line-length"].as_u64())
    })
}

/// Returns the letter case that the files of UI components are named in, if they agree on one.
fn component_naming(evidence: &Evidence<'_>) -> Option<&'static str> {
    let stems: Vec<&str> = evidence
        .product_paths()
        .map(|(_, path)| path)
        .filter(|path| is_listed("tsx jsx vue svelte", path.extension()))
        .filter(|path| path.contains("components/"))
        .map(RelPath::stem)
        .filter(|&stem| stem != "index")
        .collect();
    if stems.len() < MIN_NAMING_EXAMPLES {
        return None;
    }
    let nearly_all = |fits: fn(&str) -> bool| {
        100 * stems.iter().filter(|stem| fits(stem)).count() >= MIN_NAMING_PERCENT * stems.len()
    };
    if nearly_all(|stem| stem.starts_with(char::is_uppercase)) {
        return Some("PascalCase");
    }
    let is_kebab_case = nearly_all(|stem| !stem.contains(|c: char| c.is_uppercase() || c == '_'))
        && stems.iter().any(|stem| stem.contains('-'));
    is_kebab_case.then_some("kebab-case")
}

fn has_tests(index: &Index) -> bool {
    index.ids().filter(|&file| index.file(file).is_mapped()).any(|file| {
        index.file(file).role.is_test
            || index.document(file).is_some_and(|document| document.has_test_functions)
    })
}

fn test_runners(stack: &Stack) -> Option<String> {
    let runners: Vec<&str> = stack
        .testing_frameworks
        .iter()
        .filter(|tool| TEST_RUNNERS.contains(&tool.as_str()))
        .map(|runner| runner.trim_end_matches(" (built-in)"))
        .collect();
    (!runners.is_empty()).then(|| runners.join(", "))
}

fn file_organization(evidence: &Evidence<'_>) -> Vec<String> {
    // Files at the root, such as build scripts, do not count.
    let mut paths =
        evidence.product_paths().map(|(_, path)| path).filter(|path| path.contains('/')).peekable();
    if paths.peek().is_some() && paths.all(|path| path.starts_with("src/")) {
        vec!["Source code lives in src/".to_owned()]
    } else {
        Vec::new()
    }
}

fn readme_format(evidence: &Evidence<'_>) -> Option<&'static str> {
    let exists = |name: &str| evidence.tree.exists(name);
    if ["README.md", "readme.md", "Readme.md"].into_iter().any(exists) {
        Some("Markdown")
    } else if exists("README.rst") {
        Some("reStructuredText")
    } else {
        None
    }
}
