//! Guessing what a module is for from its folder's name or from what it exports.

use foldhash::HashSet;

use crate::base::fs::RelPath;
use crate::base::text::is_listed;
use crate::context::infer::product::is_product_folder;
use crate::fulltext::{Term, words};
use crate::index::Index;
use crate::scan::languages::Language;
use crate::scan::{FileId, role};

/// Rows of folder names, separated by spaces, and what such a folder holds.
type FolderNames = [(&'static str, &'static str)];

const BY_NAME: &FolderNames = &[
    ("components", "UI components"),
    ("pages", "Route pages"),
    ("layouts", "Layout components"),
    ("views", "Views"),
    ("templates", "Templates"),
    ("emails", "Email templates"),
    ("styles", "Stylesheets"),
    ("public static assets", "Static assets"),
    ("i18n locales locale", "Internationalization"),
    ("api", "API"),
    ("routes routers", "Route definitions"),
    ("router routing", "Routing"),
    ("controllers handlers", REQUEST_HANDLERS),
    ("middleware middlewares", "Middleware"),
    ("webhooks", "Webhook handlers"),
    ("server", "Server"),
    ("auth", "Authentication"),
    ("clients", "API clients"),
    ("sdk", "SDK"),
    ("mcp", "MCP integration"),
    ("integrations", "Third-party integrations"),
    ("adapters adapter", "Adapters"),
    ("plugins", "Plugins"),
    ("app", "Application code"),
    ("core", "Core logic"),
    ("services", "Services"),
    ("domain", "Domain logic"),
    ("features", "Feature modules"),
    ("lib", "Library code"),
    ("utils util helpers utilities", "Utility functions"),
    ("runtime", "Runtime environment helpers"),
    ("config", "Configuration"),
    ("constants", "Constants"),
    ("types typings", "Type definitions"),
    ("db database", "Database layer"),
    ("migrations", "Migrations"),
    ("models", DATA_MODELS),
    ("schema schemas", "Data schemas"),
    ("ingest ingesters ingestion", "Data ingestion"),
    ("pipelines", "Pipeline stages"),
    ("workers", "Background workers"),
    ("jobs", "Background jobs"),
    ("agents", "Agent implementations"),
    ("prompts", "Prompts"),
    ("commands", "Command handlers"),
    ("cli", "Command-line interface"),
    ("bin", "Executable entry points"),
    ("cmd", "Command entry points"),
    ("internal", "Internal code"),
    ("pkg", "Library packages"),
    ("packages crates", "Workspace packages"),
    ("apps", "Workspace applications"),
    ("scripts", "Scripts"),
    ("tools", "Tools"),
    ("docs doc docs_src", "Documentation"),
    ("examples example", "Examples"),
    ("bench benches benchmarks", "Benchmarks"),
    ("test tests testing __tests__ spec", "Tests"),
    ("e2e", "End-to-end tests"),
    ("fixtures testdata", "Test fixtures"),
];

/// These names mean this only in code that uses React. Elsewhere, `hooks` may as well be git's.
const BY_NAME_WITH_REACT: &FolderNames = &[
    ("hooks", REACT_HOOKS),
    ("context contexts", "React context"),
    ("providers", "Context providers"),
    ("store stores state", "State management"),
];

const REACT_HOOKS: &str = "React hooks";
/// Charts and settings have controllers too, so this takes a sign of HTTP.
const REQUEST_HANDLERS: &str = "Request handlers";
/// So do machine learning and user interfaces have models.
const DATA_MODELS: &str = "Data models";
const HTTP_WORDS: [&str; 5] = ["req", "request", "http", "params", "route"];
const LEARNING_WORDS: [&str; 3] = ["tensor", "layer", "epoch"];

/// The names in [`BY_NAME`] that mean the same at the end of a longer one, such as `api_routes`.
const MEANINGFUL_LAST_WORDS: &str = "components controllers examples handlers helpers migrations \
                                     models routes services tests utils";

/// A way of naming exports. Each list holds alternatives, and an empty one allows any word.
struct ExportNaming {
    first_words: &'static str,
    last_words: &'static str,
    purpose: &'static str,
}

const BY_EXPORTS: &[ExportNaming] = &[
    ExportNaming {
        first_words: "register",
        last_words: "command",
        purpose: "CLI command registrations",
    },
    ExportNaming { first_words: "", last_words: "schema", purpose: "Schema definitions" },
    ExportNaming { first_words: "use", last_words: "", purpose: REACT_HOOKS },
    ExportNaming { first_words: "", last_words: "handler controller", purpose: REQUEST_HANDLERS },
    ExportNaming { first_words: "", last_words: "service repository store", purpose: "Services" },
];

/// It takes this many exports to show a module's purpose.
const MIN_EXPORTS: usize = 3;
/// This share of the exports must be named in the same way.
const MIN_FITTING_PERCENT: usize = 60;

/// Tells whether the words in `files` bear out a guessed `purpose` that its name alone does not prove.
pub(super) fn is_plausible(index: &Index, files: &[FileId], purpose: &str) -> bool {
    let most_have_any = |words: &[&str]| {
        let having: HashSet<FileId> =
            words.iter().flat_map(|word| index.files_with(Term::word(word))).collect();
        2 * files.iter().filter(|file| having.contains(file)).count() >= files.len()
    };
    match purpose {
        REQUEST_HANDLERS => files.is_empty() || most_have_any(&HTTP_WORDS),
        DATA_MODELS => files.is_empty() || !most_have_any(&LEARNING_WORDS),
        _ => true,
    }
}

/// Guesses from the folder's whole name, or else from its last word.
pub(super) fn from_name(index: &Index, folder: &RelPath, files: &[FileId]) -> Option<&'static str> {
    // `examples/auth` is an example before it is authentication.
    if let Some(outer) = enclosing_peripheral_folder(folder) {
        return look_up(BY_NAME, outer);
    }
    let name = folder.file_name();
    // Where `docs` is a part of the product, as in `app/docs`, it does not mean documentation.
    if role::is_peripheral_folder(name) && !files.is_empty() && is_product_folder(folder) {
        return None;
    }
    // A Go package named `doc` is code that others import.
    if name == "doc" && files.iter().any(|&file| index.path(file).ends_with(".go")) {
        return None;
    }
    if let Some(purpose) = look_up(BY_NAME, name) {
        return Some(purpose);
    }
    if let Some(purpose) = look_up(BY_NAME_WITH_REACT, name)
        && uses_react(index, files)
    {
        return Some(purpose);
    }
    let last_word =
        words::split(name).pop().filter(|word| is_listed(MEANINGFUL_LAST_WORDS, word))?;
    look_up(BY_NAME, &last_word)
}

/// Returns the name of the outermost folder above `folder` that holds tests, examples or the like.
/// Below `app` or `pages`, such a name is only a part of a URL.
fn enclosing_peripheral_folder(folder: &RelPath) -> Option<&str> {
    folder
        .parent()
        .split('/')
        .take_while(|name| !matches!(*name, "app" | "pages"))
        .find(|name| role::is_peripheral_folder(name) || is_listed("test tests testing", name))
}

fn look_up(table: &FolderNames, name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| is_listed(names, name)).map(|&(_, purpose)| purpose)
}

/// Guesses from the way in which most of the exports of JavaScript and TypeScript files are named.
pub(super) fn from_exports(index: &Index, files: &[FileId]) -> Option<&'static str> {
    let is_javascript = |file: FileId| {
        Language::for_path(index.path(file))
            .is_some_and(|language| language.family.name == "javascript")
    };
    let exports: Vec<Vec<String>> = files
        .iter()
        .filter(|&&file| is_javascript(file))
        .flat_map(|&file| index.outline_without_symbols(file).exports)
        .map(|name| words::split(&name))
        .collect();
    if exports.len() < MIN_EXPORTS {
        return None;
    }
    let naming = BY_EXPORTS.iter().find(|naming| {
        let fitting = exports.iter().filter(|words| naming.fits(words)).count();
        100 * fitting >= MIN_FITTING_PERCENT * exports.len()
    })?;
    if naming.purpose == REACT_HOOKS && !uses_react(index, files) {
        return None;
    }
    Some(naming.purpose)
}

impl ExportNaming {
    /// Tells whether a name, which must have two words or more, is made in this way.
    fn fits(&self, words: &[String]) -> bool {
        let [first, .., last] = words else { return false };
        let allows = |list: &str, word: &str| list.is_empty() || is_listed(list, word);
        allows(self.first_words, first) && allows(self.last_words, last)
    }
}

fn uses_react(index: &Index, files: &[FileId]) -> bool {
    let mut imports = files.iter().flat_map(|&file| index.links(file).imports);
    imports.any(|import| matches!(import.path.as_str(), "react" | "zustand" | "@reduxjs/toolkit"))
}
