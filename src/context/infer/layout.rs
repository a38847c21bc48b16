//! The parts of architecture.json that follow from the names of files and folders.

use std::collections::{BTreeMap, BTreeSet};

use super::detectors::{DATABASES, FRONT_END_FRAMEWORKS, ORMS, SERVER_FRAMEWORKS};
use super::evidence::Evidence;
use super::purpose::module_purpose;
use crate::base::fs::RelPath;
use crate::base::text::is_listed;
use crate::context::format::types::{Directory, KeyFile, Middleware};
use crate::index::modules::module_at;

const MAX_DIRECTORY_DEPTH: usize = 3;
/// Deeper in a package than this many folders, `env.ts` or `db.py` is just a module of that name.
const MAX_KEY_FILE_DEPTH: usize = 2;

/// What else a project must have before a folder's name shows a pattern.
#[derive(Clone, Copy)]
enum Requires {
    Nothing,
    /// In a tool or a library, `models` and `services` are about its own subject.
    Application,
    FrontEnd,
    Endpoints,
    Clues(&'static str),
}

/// What is known of a project beyond its files.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub(super) is_application: bool,
    pub(super) has_api: bool,
}

/// Rows of a pattern, the folder names that show it, and what else it takes.
const FOLDER_PATTERNS: &[(&str, &str, Requires)] = &[
    ("Component-based architecture", "components", Requires::FrontEnd),
    ("Custom hooks pattern", "hooks", Requires::FrontEnd),
    ("Utility modules", "utils util helpers", Requires::Nothing),
    ("Service layer", "services", Requires::Application),
    ("State management", "store stores", Requires::FrontEnd),
    ("API routes", "routes routers api", Requires::Endpoints),
    ("Database layer", "db database", Requires::Application),
    ("Configuration management", "config", Requires::Nothing),
    ("Middleware pattern", "middleware middlewares", Requires::Nothing),
    ("Provider pattern", "providers", Requires::Application),
    ("Context API", "context contexts", Requires::FrontEnd),
    ("Layout components", "layouts", Requires::FrontEnd),
    ("Feature-based organization", "features", Requires::Application),
    ("Module pattern", "modules", Requires::Clues("npm:@nestjs/core npm:@angular/core")),
    ("Agent-based architecture", "agents", Requires::Nothing),
    ("Pipeline pattern", "pipeline pipelines", Requires::Application),
    ("Data models", "models", Requires::Application),
];

/// A file has this role only in a project that uses a database.
const DATABASE_ROLE: &str = "database connection";

/// A file has this role only in a project that uses a server framework.
const SERVER_ROLE: &str = "WSGI/ASGI entry";

/// Rows of a role, and the ways in which the path of a file with that role may end.
const KEY_FILES: &[(&str, &str)] = &[
    ("Django management", "manage.py"),
    (SERVER_ROLE, "wsgi.py asgi.py"),
    (
        DATABASE_ROLE,
        "db.py database.py db.ts db.js database.ts database.js db/index.ts db/client.ts \
         lib/prisma.ts",
    ),
    ("auth config", "auth.config.ts auth.config.js lib/auth.ts src/auth.ts"),
    (
        "framework config",
        "next.config.js next.config.mjs next.config.ts nuxt.config.ts svelte.config.js \
         astro.config.mjs vite.config.ts vite.config.js",
    ),
    ("env config", "env.ts env.mjs env.js"),
];

/// Returns the patterns that the names of the product's folders show.
pub(super) fn folder_patterns(evidence: &Evidence<'_>, traits: Traits) -> Vec<String> {
    let folder_names: BTreeSet<&str> =
        evidence.product_paths().flat_map(|(_, path)| path.parent().split('/')).collect();
    let is_front_end = evidence.detect_first(FRONT_END_FRAMEWORKS).is_some();
    let mut patterns = Vec::new();
    for &(pattern, names, requires) in FOLDER_PATTERNS {
        let is_possible = match requires {
            Requires::Nothing => true,
            Requires::FrontEnd => is_front_end,
            Requires::Application => traits.is_application,
            Requires::Endpoints => traits.has_api,
            Requires::Clues(clues) => evidence.matches(clues),
        };
        if is_possible && names.split(' ').any(|name| folder_names.contains(name)) {
            patterns.push(pattern.to_owned());
        }
    }
    patterns
}

/// Returns the files whose names give them a well-known role.
pub(super) fn key_files(evidence: &Evidence<'_>) -> Vec<KeyFile> {
    let has_database =
        evidence.detect_first(DATABASES).is_some() || evidence.detect_first(ORMS).is_some();
    let mut key_files = Vec::new();
    for (_, path) in evidence.product_paths() {
        if let Some(role) = role_of(evidence, path)
            && (role != DATABASE_ROLE || has_database)
            && (role != SERVER_ROLE || evidence.detect_first(SERVER_FRAMEWORKS).is_some())
        {
            key_files.push(KeyFile { file: path.to_string(), role: role.to_owned() });
        }
    }
    for path in ["conftest.py", "tests/conftest.py"] {
        if evidence.tree.exists(path) {
            key_files.push(KeyFile { file: path.to_owned(), role: "pytest fixtures".to_owned() });
        }
    }
    key_files
}

fn role_of(evidence: &Evidence<'_>, path: &RelPath) -> Option<&'static str> {
    let package_folder = evidence.package_of(path).map_or(RelPath::ROOT, |package| &package.folder);
    let in_package = path.strip_folder(package_folder)?;
    if in_package == "build.rs" {
        return Some("build script");
    }
    if in_package.matches('/').count() > MAX_KEY_FILE_DEPTH {
        return None;
    }
    let ends_with_segments = |ending: &str| {
        in_package.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let (role, _) =
        KEY_FILES.iter().find(|(_, endings)| endings.split(' ').any(ends_with_segments))?;
    Some(role)
}

/// Returns the files in a server's `middleware/` folder.
///
/// The package must depend on a server framework. A framework's own `middleware/` is what it
/// ships, not what guards it.
pub(super) fn middleware(evidence: &Evidence<'_>) -> Vec<Middleware> {
    let is_middleware = |path: &RelPath| {
        is_listed("middleware middlewares", path.parent().file_name())
            && !matches!(path.stem(), "index" | "__init__" | "mod")
            && evidence.package_of(path).is_some_and(|own| own.depends_on_any(SERVER_FRAMEWORKS))
    };
    evidence
        .product_paths()
        .filter(|(_, path)| is_middleware(path))
        .map(|(_, path)| Middleware {
            file: path.to_string(),
            kind: "custom".to_owned(),
            guards: Vec::new(),
        })
        .collect()
}

/// Returns the project's upper folders, except hidden ones, each with its number of direct entries.
pub(super) fn directories(evidence: &Evidence<'_>) -> Vec<Directory> {
    let mut entries_by_folder: BTreeMap<&RelPath, BTreeSet<&str>> = BTreeMap::new();
    for path in evidence.tree.paths() {
        for (slash, _) in path.match_indices('/').take(MAX_DIRECTORY_DEPTH) {
            let folder = RelPath::new(&path[..slash]);
            if folder.file_name().starts_with('.') {
                break;
            }
            let below = &path[slash + 1..];
            let entry = below.split_once('/').map_or(below, |(entry, _)| entry);
            entries_by_folder.entry(folder).or_default().insert(entry);
        }
    }
    entries_by_folder
        .into_iter()
        .map(|(folder, entries)| Directory {
            path: folder.to_string(),
            file_count: entries.len(),
            purpose: module_purpose(evidence.index, module_at(folder)),
        })
        .collect()
}
