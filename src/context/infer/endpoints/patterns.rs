//! The patterns by which web frameworks declare routes. Above each is an example that it matches.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::text::patterns::compile;
use crate::scan::manifest::Ecosystem::{self, Cargo, Go, Npm, Python};

/// Each declares one route, with these groups:
///
/// - `path`: the route's own path;
/// - `router`: the variable that it is declared on;
/// - `method`: its HTTP method, or else `methods`: text in which any number of them are named;
/// - `view`: the handler, in a list of URLs such as Django's.
pub(super) static ROUTES: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::compile(&[
        // app.get('/items', list)
        (
            Npm,
            r#"\b(?P<router>app|server|fastify|\w*[rR]outer|\w*[rR]outes?|\w+App)\s*\.(?P<method>get|post|put|patch|delete|all)\(\s*['"`](?P<path>/[^'"`$\n]*)['"`]\s*,"#,
        ),
        // router.route('/items').get(list).post(add)
        (
            Npm,
            r#"\b(?P<router>app|\w*[rR]outer)\s*\.route\(\s*['"`](?P<path>/[^'"`$\n]*)['"`]\s*\)(?P<methods>(\s*\.\w+\([^()]*\))*(\s*\.\w+)?)"#,
        ),
        // @Get(':id')
        (
            Npm,
            r#"@(?P<method>Get|Post|Put|Patch|Delete|All)\(\s*(['"](?P<path>[^'"\n]*)['"])?\s*\)"#,
        ),
        // @router.get("/items")
        (
            Python,
            r#"@(?P<router>\w+)\.(?P<method>get|post|put|patch|delete|websocket)\(\s*(path\s*=\s*)?['"](?P<path>(/[^'"\n]*)?)['"]"#,
        ),
        // @app.route("/items", methods=["GET", "POST"])
        (
            Python,
            r#"@(?P<router>\w+)\.(api_)?route\(\s*['"](?P<path>(/[^'"\n]*)?)['"](?P<methods>[^)]*)"#,
        ),
        // path('items/', views.list)
        (Python, r#"\b(path|Route)\(\s*['"](?P<path>[^'"\n]*)['"]\s*,\s*(?P<view>[\w.]+)"#),
        // #[get("/items")]
        (Cargo, r#"#\[(\w+::)?(?P<method>get|post|put|patch|delete)\(\s*"(?P<path>[^"\n]*)""#),
        // .route("/items", get(list).post(add))
        (Cargo, r#"\.route\(\s*"(?P<path>(/[^"\n]*)?)"\s*,(?P<methods>(\s*\.?[\w:]+\([^()]*\))*)"#),
        // web::resource("/items").route(web::get().to(list))
        (
            Cargo,
            r#"\bweb::resource\(\s*"(?P<path>[^"\n]*)"\s*\)(?P<methods>(\s*\.\w+\((?:[^()]|\([^()]*\))*\))*)"#,
        ),
        // r.GET("/items", list)
        (
            Go,
            r#"\b(?P<router>\w+)\.(?P<method>GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete)\(\s*"(?P<path>(/[^"\n]*)?)"\s*,"#,
        ),
        // mux.HandleFunc("GET /items", list) or r.HandleFunc("/items", list).Methods("GET")
        (
            Go,
            r#"\b(?P<router>\w+)\.Handle(Func)?\(\s*"((?P<method>[A-Z]+) )?(?P<path>/[^"\n]*)"\s*,([^\n]*\.Methods(?P<methods>\([^)\n]*\)))?"#,
        ),
    ])
});

/// Each gives the variable `router` the prefix `path`, which follows the prefix of the variable
/// `parent`. With no `router`, the prefix is for the routes that name no variable either.
pub(super) static PREFIXES: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::compile(&[
        // @Controller('items') or @Controller({ path: 'items' })
        (Npm, r#"@Controller\(\s*(\{[^{}]*?\bpath:\s*)?['"](?P<path>[^'"\n]*)['"]"#),
        // app.use('/items', router)
        (
            Npm,
            r#"\b(?P<parent>\w+)\.use\(\s*['"](?P<path>/[^'"\n]*)['"]\s*,\s*(?P<router>\w+)\s*\)"#,
        ),
        // router = APIRouter(prefix="/items")
        (
            Python,
            r#"\b(?P<router>\w+)\s*=\s*[\w.]*(APIRouter|Blueprint)\([^)]*?prefix\s*=\s*['"](?P<path>[^'"\n]*)['"]"#,
        ),
        // r.Mount("/items", router)
        (Go, r#"\b(?P<parent>\w+)\.Mount\(\s*"(?P<path>/[^"\n]*)"\s*,\s*(?P<router>\w+)\s*\)"#),
        // v1 := r.Group("/v1")
        (Go, r#"\b(?P<router>\w+)\s*:?=\s*(?P<parent>\w+)\.Group\(\s*"(?P<path>[^"\n]*)""#),
    ])
});

/// Each puts the routes of another file, the one that `router` comes from, under the prefix `path`.
pub(super) static MOUNTS: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::compile(&[
        // app.use('/items', auth, itemsRouter) or app.use('/items', require('./items'))
        (
            Npm,
            r#"\.(use|route)\(\s*['"](?P<path>/[^'"\n]*)['"]\s*,(\s*[\w.]+\s*,)*\s*(?P<router>require\([^)\n]*|[\w.]+)"#,
        ),
        // app.include_router(items.router, prefix="/items")
        (
            Python,
            r#"\.(include_router|register_blueprint)\(\s*(?P<router>[\w.]+)\s*,[^)]*?prefix\s*=\s*['"](?P<path>[^'"\n]*)['"]"#,
        ),
        // path('items/', include('items.urls'))
        (
            Python,
            r#"\bpath\(\s*['"](?P<path>[^'"\n]*)['"]\s*,\s*include\(\s*(?P<router>['"][\w.]+)"#,
        ),
        // .nest("/items", items::router())
        (Cargo, r#"\.nest\(\s*"(?P<path>/[^"\n]*)"\s*,\s*(?P<router>[\w:]+)"#),
    ])
});

/// Each puts the routes of the `function` that it names under the prefix `path`, and under those of
/// the blocks around it.
pub(super) static FUNCTION_MOUNTS: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::compile(&[
        // r.Mount("/items", items.Routes()), r.Mount("/items", items{}.Routes()) or r.Route("/items", addItems)
        (
            Go,
            r#"\.(Mount|Route)\(\s*"(?P<path>/[^"\n]*)"\s*,\s*(?P<function>\w+(?:(?:\{[^{}\n]*\}|\([^()\n]*\))?\.\w+)*)"#,
        ),
        // .service(items::list) or .configure(items::config)
        (Cargo, r"\.(service|configure)\(\s*(?P<function>[\w:]+)\s*(\(\s*\)\s*)?,?\s*\)"),
    ])
});

/// Regexes, each for the files of one ecosystem.
pub(super) struct Patterns(Vec<(Ecosystem, Regex)>);

impl Patterns {
    fn compile(rows: &[(Ecosystem, &str)]) -> Self {
        Self(rows.iter().map(|&(ecosystem, source)| (ecosystem, compile(source))).collect())
    }

    pub(super) fn is_match(&self, ecosystem: Ecosystem, text: &str) -> bool {
        self.0.iter().any(|(own, regex)| *own == ecosystem && regex.is_match(text))
    }

    /// Returns the matches of all an ecosystem's patterns, in the order of the text.
    pub(super) fn find_all<'t>(&self, ecosystem: Ecosystem, text: &'t str) -> Vec<Captures<'t>> {
        let regexes = self.0.iter().filter(|(own, _)| *own == ecosystem);
        let mut all: Vec<_> = regexes.flat_map(|(_, regex)| regex.captures_iter(text)).collect();
        all.sort_by_key(|found| found.get_match().start());
        all
    }
}

/// Returns the text of a named group, which is empty if the group took no part in the match.
pub(super) fn group<'t>(found: &Captures<'t>, name: &str) -> &'t str {
    found.name(name).map_or("", |group| group.as_str())
}
