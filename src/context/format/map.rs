//! The shape of map.json, which lists the project's modules, their files and the most imported files.
//!
//! `schemas/map.schema.json` is generated from these types, and their doc comments become its
//! descriptions. Notes that are only for this code are therefore ordinary comments.

use serde::{Serialize, Serializer};

use crate::base::text::json;

/// How many exports are listed for a hub, which is one of the most imported files.
pub(crate) const MAX_HUB_EXPORTS: usize = 5;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct CodeMap {
    /// The map lists no files, links or hubs, except those that people wrote on.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) lean: bool,
    pub(crate) stats: Stats,
    pub(crate) modules: Vec<Module>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) hubs: Vec<Hub>,
    /// What people wrote on modules and files that are gone, kept until they return or it is deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) retired: Vec<serde_json::Map<String, serde_json::Value>>,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stats {
    pub(crate) files: usize,
    pub(crate) modules: usize,
    // The number of imports between the project's own files.
    pub(crate) edges: usize,
    pub(crate) unresolved_imports: usize,
}

// A folder that has source files of its own. The root's path is `.`.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Module {
    pub(crate) path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) purpose: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) notes: Option<String>,
    pub(crate) file_count: usize,
    /// `files` lists only some of them.
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) truncated: bool,
    pub(crate) files: Vec<FileEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) depends_on: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) depended_on_by: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileEntry {
    pub(crate) file: String,
    /// `ts`, `js`, `py`, `go`, `rs`, `java`, `kt`, `cs`, `c`, `cpp`, `rb`, `php`, `swift`, `dart`, `scala`, `ex`, `lua`, `zig`, `objc` or `sh`. Later versions may add codes.
    pub(crate) lang: String,
    pub(crate) lines: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) exports: Vec<String>,
    /// Given where `exports` holds only the first of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) export_count: Option<usize>,
    /// Given with `exportCount`: it changes when any of them does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) export_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) imports: Vec<String>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) imported_by: usize,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) rank: Rank,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<String>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    pub(crate) is_test: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hub {
    pub(crate) file: String,
    pub(crate) imported_by: usize,
    pub(crate) rank: Rank,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) exports: Vec<String>,
}

/// From 0 to 1. The format writes a whole number without `.0`.
#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Rank(#[cfg_attr(test, schemars(range(min = 0, max = 1)))] pub(crate) f64);

impl From<f64> for Rank {
    fn from(share: f64) -> Self {
        Self(share)
    }
}

impl Serialize for Rank {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 {
            serializer.serialize_u64(self.0 as u64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
