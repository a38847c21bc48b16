//! The local web page: a small HTTP server, and the plain JavaScript in `page/` that it serves.

mod api;
mod assets;
mod auth;
mod colours;
mod server;

pub(crate) use server::Server;
