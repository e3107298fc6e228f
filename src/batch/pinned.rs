//! An input that must not change while a sweep runs.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::formats::checksum;

/// A file as it was when the sweep was planned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Pinned {
    path: PathBuf,
    pub sha256: String,
}

impl Pinned {
    pub fn new(path: &Path) -> Result<Self, Error> {
        let pin = || -> std::io::Result<Self> {
            Ok(Self {
                path: std::path::absolute(path)?,
                sha256: checksum::sha256(File::open(path)?)?,
            })
        };
        let pinned = pin().map_err(|error| Error::file(path, error))?;
        pinned.path.to_str().ok_or_else(|| Error::file(path, "its path is not UTF-8"))?;
        Ok(pinned)
    }

    pub fn unchanged(&self) -> Result<&Path, Error> {
        match Self::new(&self.path)?.sha256 == self.sha256 {
            true => Ok(&self.path),
            false => Err(Error::file(&self.path, "it has changed since the sweep was planned")),
        }
    }
}
