//! The classifier file. `docs/formats.md` describes it.

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::classifier::Class;
use super::smoothing::LANES;
use super::{Classifier, ClassifyError, FeatureSpace, Settings};
use crate::formats::container::{Container, Kind, Tensor};
use crate::vector::Vectors;

const KIND: Kind = Kind { name: "sheetgram-classifier", version: 1 };

#[derive(Serialize, Deserialize)]
struct Header {
    sheetgram: String,
    settings: Settings,
    classes: Vec<Class>,
}

impl Classifier {
    /// The bytes of a classifier file.
    pub fn encode(&self) -> Vec<u8> {
        let of_class = |class: usize| {
            self.weights[class / LANES].iter().flatten().map(move |lanes| lanes[class % LANES])
        };
        let weights: Vec<f32> = (0..self.classes.len()).flat_map(of_class).collect();
        let header = Header {
            sheetgram: env!("CARGO_PKG_VERSION").into(),
            settings: self.settings,
            classes: self.classes.clone(),
        };
        KIND.encode(
            &header,
            &[Tensor {
                name: "weights",
                dtype: Dtype::F32,
                width: self.space.sizes().sum(),
                bytes: bytemuck::cast_slice(&weights),
            }],
        )
    }

    /// Checks the bytes of a classifier file.
    pub fn decode(bytes: &[u8], vectors: Vectors) -> Result<Self, ClassifyError> {
        let container: Container<Header> = KIND.decode(bytes).map_err(ClassifyError::Stored)?;
        let stored = container.tensor("weights").map_err(ClassifyError::Stored)?.as_chunks::<4>().0;
        let Header { settings, classes, .. } = container.header;
        let space = FeatureSpace::new(settings.kernel, settings.smoothing, vectors)?;
        let words: usize = space.sizes().sum();
        if stored.len() != classes.len() * words {
            return Err(ClassifyError::Stored("its weights do not fit its kernel".into()));
        }
        let group = |stored: &[[u8; 4]]| {
            let lanes = |word: usize| {
                std::array::from_fn(|lane| {
                    stored.get(lane * words + word).map_or(0.0, |&bytes| f32::from_le_bytes(bytes))
                })
            };
            let mut all = (0..words).map(lanes);
            space.sizes().map(|size| all.by_ref().take(size).collect()).collect()
        };
        let weights = stored.chunks(LANES * words).map(group).collect();
        Ok(Self { settings, space, classes, weights })
    }
}
