//! The shape of every context file but the map.
//!
//! The files in `schemas/` are generated from these types, and their doc comments become the
//! schemas' descriptions. After any change, run `LODEMAP_BLESS=1 cargo test`.

use std::collections::BTreeMap;

use serde::Serialize;

/// The format requires a description, so this stands where none is known.
pub(crate) const NO_DESCRIPTION: &str = "No description provided";
pub(crate) const UNKNOWN_LANGUAGE: &str = "unknown";
pub(crate) const RELATIONS: [&str; 5] =
    ["consumes", "provides", "shares-package", "sibling", "other"];
pub(crate) const DECISION_STATUSES: [&str; 5] =
    ["proposed", "accepted", "rejected", "deprecated", "superseded"];

/// The four documents that describe a project.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) project: Project,
    pub(crate) stack: Stack,
    pub(crate) architecture: Architecture,
    pub(crate) constraints: Constraints,
}

/// What the project is.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["name", "description", "createdAt", "updatedAt"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Project {
    #[cfg_attr(test, schemars(length(min = 1)))]
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) project_version: Option<String>,
    /// An RFC 3339 timestamp, set once.
    pub(crate) created_at: Option<String>,
    /// An RFC 3339 timestamp: when an update last changed anything but the map.
    pub(crate) updated_at: Option<String>,
    pub(crate) repository: Option<String>,
    pub(crate) license: Option<String>,
    pub(crate) homepage: Option<String>,
    pub(crate) team: Vec<Member>,
    pub(crate) outputs: Vec<String>,
    pub(crate) goals: Vec<String>,
    pub(crate) constraints: Vec<String>,
    pub(crate) related_projects: Vec<RelatedProject>,
}

/// Someone who works on the project.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["name"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) role: Option<String>,
    pub(crate) email: Option<String>,
}

/// Another project of the same workspace.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["name", "relation"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RelatedProject {
    pub(crate) name: String,
    /// `consumes` if this project calls the other, `provides` for the reverse.
    #[cfg_attr(test, schemars(extend("enum" = RELATIONS)))]
    pub(crate) relation: String,
    pub(crate) contract: Option<String>,
    pub(crate) notes: Option<String>,
}

/// What the project is built with.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["language"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Stack {
    /// The main one.
    pub(crate) language: String,
    /// All of them, where there are several.
    pub(crate) languages: Vec<String>,
    pub(crate) runtime: Option<String>,
    #[cfg_attr(test, schemars(extend("enum" = ["npm", "pnpm", "yarn", "bun", "pip", "poetry", "uv", "pipenv", "cargo", "go"])))]
    pub(crate) package_manager: Option<String>,
    pub(crate) framework: Option<String>,
    pub(crate) frameworks: Vec<String>,
    pub(crate) build_tools: Vec<String>,
    pub(crate) testing_frameworks: Vec<String>,
    pub(crate) styling: Vec<String>,
    pub(crate) database: Option<String>,
    pub(crate) orm: Option<String>,
    pub(crate) state_management: Option<String>,
    pub(crate) deployment: Option<String>,
    pub(crate) cicd: Vec<String>,
    pub(crate) commands: Commands,
    /// Name to version requirement, over all of the product's packages.
    pub(crate) dependencies: BTreeMap<String, String>,
    pub(crate) dev_dependencies: BTreeMap<String, String>,
}

/// Shell commands to run from the root. They are for readers; lodemap never runs them.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Commands {
    pub(crate) build: Vec<String>,
    pub(crate) test: Vec<String>,
    pub(crate) lint: Vec<String>,
}

/// How the project is laid out.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Architecture {
    #[cfg_attr(test, schemars(extend("enum" = ["monolith", "monorepo", "microservices", "library", "cli", "fullstack", "backend", "frontend"])))]
    #[serde(rename = "type")]
    pub(crate) kind: Option<String>,
    #[cfg_attr(test, schemars(extend("enum" = ["file-based", "config-based", "none"])))]
    pub(crate) routing: Option<String>,
    #[cfg_attr(test, schemars(extend("enum" = ["REST", "GraphQL", "tRPC", "gRPC", "mixed", "none"])))]
    pub(crate) api_style: Option<String>,
    pub(crate) state_management: Option<String>,
    pub(crate) data_flow: Option<String>,
    pub(crate) patterns: Vec<String>,
    pub(crate) conventions: Vec<String>,
    pub(crate) entry_points: Vec<EntryPoint>,
    /// The files that a newcomer should read first.
    pub(crate) read_first: Vec<String>,
    pub(crate) key_files: Vec<KeyFile>,
    pub(crate) routes: Vec<Route>,
    pub(crate) api_endpoints: Vec<Endpoint>,
    pub(crate) middleware: Vec<Middleware>,
    pub(crate) react_patterns: ReactPatterns,
    pub(crate) import_patterns: ImportPatterns,
    pub(crate) directories: Vec<Directory>,
}

/// A folder, down to the third level.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["path", "fileCount"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Directory {
    pub(crate) path: String,
    /// Its direct entries, folders included. Always recomputed.
    pub(crate) file_count: usize,
    pub(crate) purpose: Option<String>,
}

/// Where a program or library starts.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "purpose"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct EntryPoint {
    /// A file, a folder ending in `/`, or `package.module:function`.
    pub(crate) file: String,
    pub(crate) purpose: String,
}

/// A file with a well-known role.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "role"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct KeyFile {
    pub(crate) file: String,
    pub(crate) role: String,
}

/// A page.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "path", "isDynamic"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Route {
    pub(crate) file: String,
    pub(crate) path: String,
    pub(crate) methods: Vec<String>,
    pub(crate) is_dynamic: bool,
}

/// A path of an HTTP API.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "path", "methods"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Endpoint {
    pub(crate) file: String,
    pub(crate) path: String,
    /// `handler` where the code does not say.
    pub(crate) methods: Vec<String>,
}

/// Code that runs before requests are handled.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "type"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Middleware {
    pub(crate) file: String,
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) guards: Vec<String>,
}

/// The files that use each React feature.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ReactPatterns {
    pub(crate) server_components: Vec<String>,
    pub(crate) client_components: Vec<String>,
    pub(crate) server_actions: Vec<String>,
    pub(crate) layouts: Vec<String>,
    pub(crate) hooks: Vec<Hooks>,
    pub(crate) providers: Vec<Provider>,
}

/// The hooks that a file exports.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "hooks"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Hooks {
    pub(crate) file: String,
    pub(crate) hooks: Vec<String>,
}

/// A context provider.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["file", "name"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Provider {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) context_name: Option<String>,
}

/// How files import each other.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ImportPatterns {
    pub(crate) internal_aliases: Vec<String>,
    /// The files that import the most of the project, ten files or more.
    pub(crate) heavy_importers: Vec<String>,
}

/// The rules that a change must keep to.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Constraints {
    pub(crate) must_use: Vec<String>,
    pub(crate) must_not_use: Vec<String>,
    pub(crate) preferences: Vec<Preference>,
    pub(crate) code_style: CodeStyle,
    pub(crate) naming: Naming,
    pub(crate) testing: Testing,
    pub(crate) file_organization: Vec<String>,
    pub(crate) documentation: Documentation,
    pub(crate) performance: Vec<String>,
    pub(crate) security: Vec<String>,
    pub(crate) accessibility: Vec<String>,
}

/// A choice that is preferred, not required.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["category", "preference"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Preference {
    pub(crate) category: String,
    pub(crate) preference: String,
    pub(crate) rationale: Option<String>,
}

/// The tools and rules of style.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CodeStyle {
    pub(crate) formatter: Option<String>,
    pub(crate) linter: Option<String>,
    pub(crate) rules: Vec<String>,
}

/// The case that each kind of name is in.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Naming {
    pub(crate) files: Option<String>,
    pub(crate) components: Option<String>,
    pub(crate) functions: Option<String>,
    pub(crate) variables: Option<String>,
}

/// What is asked of tests.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Testing {
    pub(crate) required: Option<bool>,
    /// In per cent.
    #[cfg_attr(test, schemars(range(min = 0, max = 100)))]
    pub(crate) coverage: Option<f64>,
    pub(crate) strategy: Option<String>,
}

/// What is asked of documentation.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Documentation {
    pub(crate) required: Option<bool>,
    pub(crate) style: Option<String>,
}

/// Something that was decided, and why.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("required" = ["id", "timestamp", "title", "status", "rationale"])))]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Decision {
    pub(crate) id: String,
    /// An RFC 3339 timestamp.
    pub(crate) timestamp: String,
    #[cfg_attr(test, schemars(length(min = 1)))]
    pub(crate) title: String,
    #[cfg_attr(test, schemars(extend("enum" = DECISION_STATUSES)))]
    pub(crate) status: String,
    #[cfg_attr(test, schemars(length(min = 1)))]
    pub(crate) rationale: String,
    pub(crate) alternatives: Vec<String>,
    pub(crate) impact: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) tags: Vec<String>,
    /// The files, folders or globs that it concerns.
    pub(crate) files: Vec<String>,
    pub(crate) consequences: Vec<String>,
    pub(crate) references: Vec<String>,
    /// The id of the decision that replaced it.
    pub(crate) superseded_by: Option<String>,
}
