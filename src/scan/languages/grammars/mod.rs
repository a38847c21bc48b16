//! What each language needs in order to bind names. See [`Grammar`](crate::scan::syntax::Grammar).

pub(super) mod c;
pub(super) mod csharp;
pub(super) mod dart;
pub(super) mod elixir;
pub(super) mod go;
pub(super) mod javascript;
pub(super) mod jvm;
pub(super) mod lua;
pub(super) mod php;
pub(super) mod python;
pub(super) mod ruby;
pub(super) mod rust;
pub(super) mod shell;
pub(super) mod swift;
pub(super) mod zig;
