//! Turning texts into vectors of unit length, with a model on this machine or behind an endpoint.

mod download;
mod endpoint;
mod hub;
mod local;

use std::path::{Path, PathBuf};

use endpoint::Endpoint;
use local::{LocalModel, ModelFiles};

use crate::base::config::Settings;
use crate::base::environment::Environment;
use crate::base::error::{Error, Result};
use crate::base::parallel::Progress;

pub(super) type Vector = Vec<f32>;

/// The model that the user has chosen, not yet loaded.
pub(super) struct ModelChoice {
    pub(super) name: String,
    /// A hash that differs between any two models whose vectors may differ.
    pub(super) id: String,
    source: ModelSource,
}

enum ModelSource {
    /// The default model, which is downloaded into this folder.
    Hub(PathBuf),
    Folder(ModelFiles),
    Endpoint(Endpoint),
}

impl ModelChoice {
    /// Reads the choice from the user's settings.
    pub(super) fn configured(environment: &Environment, cache: &Path) -> Result<Self> {
        let settings = Settings::load(environment)?;
        match (settings.get("embedding-url"), settings.get("embedding-model")) {
            (None, None) => {
                let folder = cache.join("models").join(hub::REVISION);
                Ok(Self::new(hub::MODEL, hub::REVISION, ModelSource::Hub(folder)))
            }
            (None, Some(folder)) => {
                let files = ModelFiles::in_folder(Path::new(&folder))?;
                let model = hub::sha256(cache, &files.model)?;
                let tokenizer = hub::sha256(cache, &files.tokenizer)?;
                let identity = format!("{model}{tokenizer}{}", files.uses_first_token);
                Ok(Self::new(&folder, &identity, ModelSource::Folder(files)))
            }
            (Some(url), Some(name)) => {
                let endpoint = Endpoint::new(&url, name.clone(), &settings);
                Ok(Self::new(&name, &format!("{url} {name}"), ModelSource::Endpoint(endpoint)))
            }
            (Some(_), None) => Err(Error::precondition("the `embedding-url` has no model")
                .with_hint("run `lodemap config set embedding-model <name>`")),
        }
    }

    fn new(name: &str, identity: &str, source: ModelSource) -> Self {
        Self {
            name: name.to_owned(),
            id: blake3::hash(identity.as_bytes()).to_hex()[..16].to_owned(),
            source,
        }
    }

    /// Loads the model. The default model is downloaded only if `download` is given, which is then
    /// told of the progress in megabytes.
    pub(super) fn load(
        &self,
        environment: &Environment,
        cache: &Path,
        download: Option<Progress<'_>>,
    ) -> Result<Embedder> {
        let load_local =
            |files: &ModelFiles| Ok(Embedder::Local(Box::new(LocalModel::load(files)?)));
        match &self.source {
            ModelSource::Hub(folder) => {
                hub::ensure_downloaded(environment, cache, folder, download)?;
                load_local(&ModelFiles::in_folder(folder)?)
            }
            ModelSource::Folder(files) => load_local(files),
            ModelSource::Endpoint(endpoint) => Ok(Embedder::Endpoint(endpoint.clone())),
        }
    }
}

/// A model that is ready to use.
pub(super) enum Embedder {
    Local(Box<LocalModel>),
    Endpoint(Endpoint),
}

impl Embedder {
    /// Returns one vector of unit length for each text.
    pub(super) fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        let mut vectors = match self {
            Self::Local(model) => model.embed(texts)?,
            Self::Endpoint(endpoint) => endpoint.embed(texts)?,
        };
        let is_valid = |vector: &Vector| {
            !vector.is_empty()
                && vector.len() == vectors[0].len()
                && vector.iter().all(|part| part.is_finite())
        };
        if vectors.len() != texts.len() || !vectors.iter().all(is_valid) {
            return Err(Error::external(
                "the embedding model did not give one vector for each text",
            ));
        }
        for vector in &mut vectors {
            let length =
                vector.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            for part in vector {
                *part /= length;
            }
        }
        Ok(vectors)
    }
}
