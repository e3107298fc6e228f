//! One point of a sweep's grid.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::pinned::Pinned;
use crate::error::Error;
use crate::esm::{Encoder, Precision, Size};
use crate::grammar::train::Recipe;
use crate::runtime::Cluster;
use crate::sheets::Predictor;
use crate::sheets::network::Model;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    /// Names its rows of the summary and its folder, so it must be fit for a file's name.
    pub name: String,
    pub method: Method,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Method {
    Library {
        recipe: Recipe,
        /// A hit with a higher E-value gives an empty record.
        most_e_value: Option<f64>,
    },
    Model(ModelSetting),
}

/// What a model is given besides the sequence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub templates: bool,
    pub alignments: bool,
    /// The true ones.
    pub strands: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelSetting {
    /// As for `predict --model`.
    model: PathBuf,
    /// Its file, unless it is embedded.
    file: Option<Pinned>,
    pub precision: Precision,
    pub evidence: Evidence,
    pub max_template_identity: f64,
    pub min_probability: Option<f64>,
}

impl ModelSetting {
    /// The templates that are copies of a chain would make the test an empty one.
    pub const MAX_TEMPLATE_IDENTITY: f64 = 90.0;

    /// It opens the model once, so that a wrong name fails now and weights are fetched where there is a network.
    pub fn new(model: &Path, precision: Precision, evidence: Evidence) -> Result<Self, Error> {
        Model::named(model, precision, &Cluster::local())?;
        let is_path = model != "builtin" && Size::named(model).is_none();
        let is_file = is_path && !Encoder::is_named_by(model);
        Ok(Self {
            model: if is_path { std::path::absolute(model)? } else { model.to_owned() },
            file: is_file.then(|| Pinned::new(model)).transpose()?,
            precision,
            evidence,
            max_template_identity: Self::MAX_TEMPLATE_IDENTITY,
            min_probability: None,
        })
    }

    /// Collective.
    pub(super) fn predictor(&self, cluster: &Cluster) -> Result<Predictor, Error> {
        self.file.as_ref().map(Pinned::unchanged).transpose()?;
        let mut predictor = Predictor::open_on(&self.model, self.precision, cluster)?
            .with_max_template_identity(self.max_template_identity)?;
        if let Some(probability) = self.min_probability {
            predictor = predictor.with_min_probability(probability)?;
        }
        Ok(if self.evidence.templates { predictor } else { predictor.without_templates() })
    }
}
