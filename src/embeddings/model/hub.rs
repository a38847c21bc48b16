//! The default model's files: pinned, downloaded from Hugging Face, and checked before each use.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::download::Download;
use crate::base::cache::CacheDir;
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::fs::{Clock, Stamp, write_durably};
use crate::base::http;
use crate::base::parallel::Progress;
use crate::base::text::is_listed;

pub(super) const MODEL: &str = "Xenova/all-MiniLM-L6-v2";
pub(super) const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const MEGABYTE: usize = 1_000_000;

struct PinnedFile {
    path: &'static str,
    size: usize,
    sha256: &'static str,
}

/// The model is the 32-bit one, so that its vectors equal those of the reference implementation.
const FILES: [PinnedFile; 2] = [
    PinnedFile {
        path: "tokenizer.json",
        size: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    PinnedFile {
        path: "onnx/model.onnx",
        size: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
];

/// Makes sure that `folder` holds exactly the pinned files. Without `download`, a missing file is an error.
pub(super) fn ensure_downloaded(
    environment: &Environment,
    cache: &Path,
    folder: &Path,
    download: Option<Progress<'_>>,
) -> Result<()> {
    let is_offline = environment
        .variable("HF_HUB_OFFLINE")
        .is_some_and(|value| is_listed("1 on yes true", &value));
    let total: usize = FILES.iter().map(|file| file.size).sum();
    let mut done = 0;
    for file in &FILES {
        let path = folder.join(file.path);
        let is_pinned =
            |path: &PathBuf| sha256(cache, path).is_ok_and(|digest| digest == file.sha256);
        if !is_pinned(&path) {
            let progress = download.ok_or_else(|| unavailable(&path, is_offline))?;
            if let Some(copy) = in_hub_cache(environment, file).filter(is_pinned) {
                fs::read(&copy)
                    .and_then(|bytes| write_durably(&path, &bytes))
                    .map_err(|cause| Error::io("copy", &copy, cause))?;
            } else if is_offline {
                return Err(unavailable(&path, is_offline));
            } else {
                let report = |received| progress((done + received) / MEGABYTE, total / MEGABYTE);
                fetch(environment, file, &path, &report)?;
            }
        }
        done += file.size;
    }
    Ok(())
}

/// Returns where Hugging Face's own tools would have put `file`.
fn in_hub_cache(environment: &Environment, file: &PinnedFile) -> Option<PathBuf> {
    let in_variable = |name, below| Some(environment.folder_in_variable(name)?.join(below));
    let hub_cache = in_variable("HF_HUB_CACHE", "")
        .or_else(|| in_variable("HF_HOME", "hub"))
        .or_else(|| in_variable("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(environment.user_home().ok()?.join(".cache/huggingface/hub")))?;
    let model = format!("models--{}", MODEL.replace('/', "--"));
    Some(hub_cache.join(model).join("snapshots").join(REVISION).join(file.path))
}

fn unavailable(path: &Path, is_offline: bool) -> Error {
    let state = if path.exists() { "damaged" } else { "not downloaded" };
    let reason = if is_offline { ", and HF_HUB_OFFLINE is set" } else { "" };
    Error::precondition(format!("the embedding model is {state}{reason}"))
        .with_hint("`lodemap index` downloads it")
}

/// Downloads `file` to `path`, telling `progress` how many bytes have arrived.
fn fetch(
    environment: &Environment,
    file: &PinnedFile,
    path: &Path,
    progress: &dyn Fn(usize),
) -> Result<()> {
    let hub =
        environment.variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let url = format!("{}/{MODEL}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), file.path);
    let token = environment.variable("HF_TOKEN");
    let token = token.as_deref().map(str::trim);
    let is_intact = |bytes: &[u8]| hex(&Sha256::digest(bytes)) == file.sha256;
    let download = Download { url: &url, token, size: file.size, is_intact: &is_intact, progress };
    download.save_as(path).map_err(|cause| {
        Error::external(http::safe_to_show(&format!("cannot download {url}: {cause}"), token))
            .with_hint("try again, or choose a folder with `lodemap config set embedding-model`")
    })
}

/// Returns a file's SHA-256. It is cached until the file changes, since a model takes as long to
/// hash as to load.
pub(super) fn sha256(cache: &Path, path: &Path) -> Result<String> {
    let unreadable = |cause| Error::io("read", path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let stamp = Clock::now().stamp(&file.metadata().map_err(unreadable)?);
    let store = CacheDir::new(Some(cache), "digests", path);
    if let Some((cached_stamp, digest)) = store.load::<(Stamp, String)>("sha256")
        && stamp.is_unchanged_since(cached_stamp)
    {
        return Ok(digest);
    }
    let mut hasher = Sha256::new();
    let mut reader = BufReader::with_capacity(MEGABYTE, file);
    while let block @ [_, ..] = reader.fill_buf().map_err(unreadable)? {
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
    let digest = hex(&hasher.finalize());
    store.save("sha256", &(stamp, &digest));
    Ok(digest)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
