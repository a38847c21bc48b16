//! Reading what people wrote on the map's modules. The map can be megabytes long and every query
//! needs these few lines of it, so they are cached.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::format::{Doc, file};
use super::store::ContextFolder;
use super::store::names::BASE_FILE;
use crate::base::cache::CacheDir;
use crate::base::error::Result;
use crate::base::fs::{Clock, Stamp};
use crate::base::log::OkOrLog;
use crate::base::text::json::strings;

const CACHE_NAME: &str = "annotations";

#[derive(Serialize, Deserialize)]
pub(super) struct Annotated {
    pub(super) module: String,
    /// This is set only if it differs from the inferred one, and is empty if that was removed.
    pub(super) purpose: Option<String>,
    pub(super) notes: Option<String>,
}

pub(super) fn load(folder: &ContextFolder, cache: Option<&Path>) -> Result<Vec<Annotated>> {
    let clock = Clock::now();
    let stamps =
        [Doc::Map.file_name(), BASE_FILE].map(|name| clock.stamp_path(&folder.path().join(name)));
    let store = CacheDir::new(cache, "context", &folder.root);
    let is_trusted = !stamps.contains(&Stamp::UNTRUSTED);
    if let Some((cached_stamps, annotated)) = store.load::<([Stamp; 2], _)>(CACHE_NAME)
        && is_trusted
        && cached_stamps == stamps
    {
        return Ok(annotated);
    }
    let annotated = read(folder)?;
    if is_trusted {
        store.save(CACHE_NAME, &(stamps, &annotated));
    }
    Ok(annotated)
}

/// The few fields that are needed from the map.
#[derive(Default, Deserialize)]
#[serde(default)]
struct MapFields {
    modules: Vec<ModuleFields>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleFields {
    path: Value,
    purpose: Value,
    notes: Value,
}

fn read(folder: &ContextFolder) -> Result<Vec<Annotated>> {
    let Some(bytes) = folder.read(Doc::Map.file_name())? else { return Ok(Vec::new()) };
    let base = folder.read_json(BASE_FILE).ok_or_log("read the base").unwrap_or(Value::Null);
    let mut annotated = Vec::new();
    for fields in parse(&bytes)?.modules {
        let module = fields.path.as_str().unwrap_or("").to_owned();
        let inferred = &base["map"]["modules"][&module]["purpose"];
        let is_removed = fields.purpose.is_null() && inferred.is_string();
        let purpose = fields
            .purpose
            .as_str()
            .filter(|purpose| inferred != purpose)
            .or(is_removed.then_some(""));
        let notes = strings(&fields.notes).collect::<Vec<_>>().join("; ");
        if purpose.is_some() || !notes.is_empty() {
            let notes = (!notes.is_empty()).then_some(notes);
            annotated.push(Annotated { module, purpose: purpose.map(str::to_owned), notes });
        }
    }
    Ok(annotated)
}

fn parse(map: &[u8]) -> Result<MapFields> {
    if let Ok(fields) = serde_json::from_slice(map) {
        return Ok(fields);
    }
    // The full parser is slower, but reads other encodings and explains what is wrong.
    let map = file::parse(Doc::Map.file_name(), map)?;
    // The error is not logged, because it may quote the map's text.
    Ok(serde_json::from_value(map).unwrap_or_else(|_| {
        tracing::debug!("`modules` in map.json is not a list of objects");
        MapFields::default()
    }))
}
