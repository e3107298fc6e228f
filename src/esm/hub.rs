//! Hugging Face's cache, laid out as its own tools lay it out, so that weights are fetched once.

use std::fs::{self, File, TryLockError};
use std::io;
use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
use std::path::{Path, PathBuf};

use super::download::{download, variable};
use super::size::Published;
use super::weights::{self, FILE_NAME};
use super::{Precision, Size, Weights};
use crate::error::Error;
use crate::formats::output::Output;

/// Where weights are kept, and where they come from.
#[derive(Clone)]
pub struct Hub {
    /// The published files.
    pub cache: PathBuf,
    /// The same weights, quantised to int8. They can be deleted at any time.
    pub packed: PathBuf,
    /// The server, or `None` if nothing may be downloaded.
    pub endpoint: Option<String>,
    token: Option<String>,
}

impl Hub {
    /// Follows the variables that `huggingface_hub` follows, under their present and former names.
    pub fn from_environment() -> Self {
        let user = std::env::home_dir().unwrap_or_default();
        let expanded = |path: String| {
            path.strip_prefix("~/").map_or(PathBuf::from(&path), |rest| user.join(rest))
        };
        let folder = |names: &[&str], default: PathBuf| variable(names).map_or(default, expanded);
        let caches = folder(&["XDG_CACHE_HOME"], user.join(".cache"));
        let home = folder(&["HF_HOME"], caches.join("huggingface"));
        let is_offline = variable(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
            .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()));
        let assets = folder(&["HF_ASSETS_CACHE", "HUGGINGFACE_ASSETS_CACHE"], home.join("assets"));
        Self {
            cache: folder(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"], home.join("hub")),
            packed: assets.join("sheetgram"),
            token: variable(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"])
                .map(|token| token.trim().into()),
            endpoint: (!is_offline)
                .then(|| variable(&["HF_ENDPOINT"]).unwrap_or("https://huggingface.co".into())),
        }
    }

    /// The weights of a size, downloaded if need be.
    pub fn weights(&self, size: Size, precision: Precision) -> Result<Weights, Error> {
        self.prepared(size, precision, || self.published(size))
    }

    /// Makes sure that both the published file and the converted one are there and undamaged.
    pub fn fetch(&self, size: Size) -> Result<(), Error> {
        let published = self.published(size)?;
        let packed = self.packed_file(size);
        if Weights::mapped(&packed, size).is_err() {
            let weights = Weights::read(&published, size, Precision::Int8)?;
            self.keep(&weights, &packed).map_err(|error| Error::file(&self.packed, error))?;
        }
        Ok(())
    }

    /// The weights in a folder, or in a file of it, as `transformers` saves them.
    pub fn weights_in(&self, path: &Path, precision: Precision) -> Result<Weights, Error> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        self.prepared(weights::identify(&file)?, precision, || Ok(file))
    }

    fn prepared(
        &self,
        size: Size,
        precision: Precision,
        source: impl FnOnce() -> Result<PathBuf, Error>,
    ) -> Result<Weights, Error> {
        if precision == Precision::Full {
            return Weights::read(&source()?, size, precision);
        }
        let packed = self.packed_file(size);
        if let Ok(weights) = Weights::mapped(&packed, size) {
            return Ok(weights);
        }
        let weights = Weights::read(&source()?, size, precision)?;
        if let Err(error) = self.keep(&weights, &packed) {
            log::warn!(
                "{}: {error}; the weights will be converted anew on each start",
                self.packed.display()
            );
        }
        Ok(Weights::mapped(&packed, size).unwrap_or(weights))
    }

    fn packed_file(&self, size: Size) -> PathBuf {
        self.packed.join(format!("{}.bytes-{}", size.name(), weights::PACKING))
    }

    fn keep(&self, weights: &Weights, path: &Path) -> io::Result<()> {
        fs::create_dir_all(&self.packed)?;
        let mut output = Output::create(Some(path))?;
        weights.write(&mut output)?;
        output.finish()
    }

    fn published(&self, size: Size) -> Result<PathBuf, Error> {
        let published @ Published { name, .. } = size.published();
        let repository = format!("models--{}", published.repository.replace('/', "--"));
        let blob = self.cache.join(&repository).join("blobs").join(published.sha256);
        let snapshot =
            self.cache.join(&repository).join("snapshots").join(published.revision).join(FILE_NAME);
        let is_whole = |path: &&PathBuf| weights::identify(path).is_ok_and(|found| found == size);
        let cached = || [&snapshot, &blob].into_iter().find(is_whole).cloned();
        if let Some(path) = cached() {
            return Ok(path);
        }
        let Some(endpoint) = &self.endpoint else {
            return Err(Error::Unavailable(format!(
                "{name} is not in {}, or is damaged; on a machine that is online and shares that \
                 folder, run `sheetgram download {name}`",
                self.cache.display()
            )));
        };
        let lock = self.cache.join(format!(".locks/{repository}/{}.lock", published.sha256));
        let in_cache = |error| Error::file(&self.cache, error);
        [&lock, &blob]
            .iter()
            .filter_map(|path| path.parent())
            .try_for_each(fs::create_dir_all)
            .map_err(in_cache)?;
        let lock = File::create(&lock).map_err(in_cache)?;
        // Where a file system has no locks, the checksum still catches two writers.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            log::info!("waiting for another process that is downloading {}", published.name);
            lock.lock().map_err(in_cache)?;
        }
        if let Some(path) = cached() {
            return Ok(path);
        }
        let Published { repository, revision, .. } = published;
        let url = format!(
            "{}/{repository}/resolve/{revision}/{FILE_NAME}",
            endpoint.trim_end_matches('/')
        );
        download(&url, self.token.as_deref(), published, &blob).map_err(|cause| {
            match cause.kind() {
                StorageFull | QuotaExceeded | PermissionDenied | ReadOnlyFilesystem => {
                    Error::file(&blob, cause)
                }
                // A proxy that inspects traffic signs with an authority of its own.
                _ if cause.to_string().contains("UnknownIssuer") => Error::Unavailable(format!(
                    "the certificate of {endpoint} is from an unknown authority; if that is your \
                     institution's, set SSL_CERT_FILE to a file with its certificate"
                )),
                _ => Error::Unavailable(format!(
                    "cannot download {name} from {endpoint}: {cause}. Run `sheetgram download \
                     {name}` to try again, on a login node if this one is offline"
                )),
            }
        })?;
        // The link serves only Hugging Face's own tools, which can make it again.
        let _ = snapshot.parent().map(fs::create_dir_all);
        let _ =
            std::os::unix::fs::symlink(Path::new("../../blobs").join(published.sha256), &snapshot);
        Ok(blob)
    }
}
