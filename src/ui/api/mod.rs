//! The calls that the page makes. Each is a POST of a JSON object to `/api/NAME`.

mod call;
mod code;
mod context;
#[cfg(feature = "sessions")]
mod highlights;
mod memory;
#[cfg(feature = "sessions")]
mod sessions;
mod source;

use axum::Router;

use crate::project::Project;

pub(super) fn routes() -> Router<Project> {
    let routes =
        code::routes().merge(source::routes()).merge(context::routes()).merge(memory::routes());
    #[cfg(feature = "sessions")]
    let routes = routes.merge(sessions::routes()).merge(highlights::routes());
    routes
}
