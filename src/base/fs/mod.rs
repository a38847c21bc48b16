//! Files and paths: decoding text, writing atomically, locking, and noticing changes.

mod atomic;
mod canonical;
pub(crate) mod confine;
mod decode;
mod encoding;
mod events;
mod glob;
mod lock;
pub(crate) mod marked;
mod marker_lines;
mod private;
mod read;
mod rel_path;
mod stamp;
mod windows_1252;

#[cfg(feature = "sessions")]
pub(crate) use atomic::Draft;
pub(crate) use atomic::{
    remove_abandoned_drafts, write_atomically, write_durably, write_privately,
};
pub(crate) use canonical::Canonical;
pub(crate) use decode::decode;
pub(crate) use encoding::{Encoding, TextStyle};
pub(crate) use events::FileEvents;
pub(crate) use glob::{glob, literal_prefix};
pub(crate) use lock::Lock;
pub(crate) use private::create_private_folder;
pub(crate) use read::read_if_present;
pub(crate) use rel_path::{RelPath, RelPathBuf};
pub(crate) use stamp::{Clock, Stamp, Stamper};
