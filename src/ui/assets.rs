//! The page's files, which are compiled into the binary.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css";
const SCRIPT: &str = "text/javascript";

/// Each file's URL, media type and text.
const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("page/index.html")),
    ("/index.html", HTML, include_str!("page/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/app.css", CSS, include_str!("page/app.css")),
    // Exported sessions have the same colours and style as the live page.
    ("/page.css", CSS, include_str!("../sessions/html/page.css")),
    ("/annotation.js", SCRIPT, include_str!("page/annotation.js")),
    ("/app.js", SCRIPT, include_str!("page/app.js")),
    ("/ask.js", SCRIPT, include_str!("page/ask.js")),
    ("/changes.js", SCRIPT, include_str!("page/changes.js")),
    ("/context.js", SCRIPT, include_str!("page/context.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/file.js", SCRIPT, include_str!("page/file.js")),
    ("/forms.js", SCRIPT, include_str!("page/forms.js")),
    ("/graph.js", SCRIPT, include_str!("page/graph.js")),
    ("/highlights.js", SCRIPT, include_str!("page/highlights.js")),
    ("/layout.js", SCRIPT, include_str!("page/layout.js")),
    ("/map.js", SCRIPT, include_str!("page/map.js")),
    ("/memory.js", SCRIPT, include_str!("page/memory.js")),
    ("/memory_forms.js", SCRIPT, include_str!("page/memory_forms.js")),
    ("/project.js", SCRIPT, include_str!("page/project.js")),
    ("/search.js", SCRIPT, include_str!("page/search.js")),
    ("/selection.js", SCRIPT, include_str!("page/selection.js")),
    ("/server.js", SCRIPT, include_str!("page/server.js")),
    ("/sessions.js", SCRIPT, include_str!("page/sessions.js")),
    ("/source.js", SCRIPT, include_str!("page/source.js")),
    ("/symbol.js", SCRIPT, include_str!("page/symbol.js")),
    ("/turns.js", SCRIPT, include_str!("page/turns.js")),
    ("/viewer.js", SCRIPT, include_str!("page/viewer.js")),
    ("/visit.js", SCRIPT, include_str!("page/visit.js")),
];

pub(super) fn routes() -> Router {
    let mut router = Router::new();
    for &(url, media_type, text) in FILES {
        router = router
            .route(url, get(move || async move { ([(header::CONTENT_TYPE, media_type)], text) }));
    }
    router
}
