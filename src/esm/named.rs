//! A language model by the name or the folder that a user gives.

use std::path::Path;

use super::{Encoder, Hub, Precision, Size};
use crate::error::{Error, require};
use crate::runtime::Cluster;

impl Encoder {
    /// A published model. Only rank 0 downloads it.
    pub fn of_size(size: Size, precision: Precision, cluster: &Cluster) -> Result<Self, Error> {
        let mut hub = Hub::from_environment();
        hub.endpoint.take_if(|_| !cluster.is_root());
        Ok(Self::new(hub.weights(size, precision)?, cluster.resources().vectors))
    }

    /// Whether `name` is that of a size, a folder or a file of weights.
    pub fn is_named_by(name: &Path) -> bool {
        Size::named(name).is_some()
            || name.is_dir()
            || name.extension().is_some_and(|ending| ending == "safetensors")
    }

    pub fn named(name: &Path, precision: Precision, cluster: &Cluster) -> Result<Self, Error> {
        let sizes = Size::names();
        require!(Self::is_named_by(name), "{} is no folder, and none of {sizes}", name.display());
        if let Some(size) = Size::named(name) {
            return Self::of_size(size, precision, cluster);
        }
        let weights = Hub::from_environment().weights_in(name, precision)?;
        Ok(Self::new(weights, cluster.resources().vectors))
    }
}
