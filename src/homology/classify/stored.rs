//! The classifier file. `docs/formats.md` describes it.

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::embedding::Standard;
use super::one_vs_rest::{Class, OneVsRest};
use super::smoothing::LANES;
use super::{ClassifierSettings, FeatureSpace};
use crate::error::Error;
use crate::formats::container::{Container, StoredFormat, Tensor};
use crate::runtime::Vectors;

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-classifier", version: 3, first_wholly_checked: 3 };

#[derive(Serialize, Deserialize)]
struct Header {
    sheetgram: String,
    settings: ClassifierSettings,
    classes: Vec<Class>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("it is not a readable classifier: {cause}"))
}

impl OneVsRest {
    pub fn encode(&self) -> Vec<u8> {
        let of_class = |class: usize| {
            self.weights[class / LANES].iter().flatten().map(move |lanes| lanes[class % LANES])
        };
        let weights: Vec<f32> = (0..self.classes.len()).flat_map(of_class).collect();
        let header = Header {
            sheetgram: crate::VERSION.into(),
            settings: self.settings,
            classes: self.classes.clone(),
        };
        let tensor = |name, width, bytes| Tensor { name, dtype: Dtype::F32, width, bytes };
        let mut tensors =
            vec![tensor("weights", self.space.sizes().sum(), bytemuck::cast_slice(&weights))];
        if let Some(Standard(moments)) = &self.space.standard {
            tensors.push(tensor("standard", 2, bytemuck::cast_slice(moments)));
        }
        FORMAT.encode(&header, &tensors)
    }

    pub fn decode(bytes: &[u8], vectors: Vectors) -> Result<Self, Error> {
        let container: Container<Header> = FORMAT.decode(bytes).map_err(damaged)?;
        let stored = container.tensor("weights").map_err(damaged)?.as_chunks::<4>().0;
        let settings = container.header.settings;
        let mut space = FeatureSpace::new(settings.kernel, settings.smoothing, vectors)?;
        if let Some(size) = settings.language {
            let standard = container.tensor("standard").map_err(damaged)?;
            if standard.len() != size.summary_width() * size_of::<[f32; 2]>() {
                return Err(damaged("it does not fit its language model"));
            }
            space.standard = Some(Standard(bytemuck::pod_collect_to_vec(standard)));
        }
        let classes = container.header.classes;
        let words: usize = space.sizes().sum();
        if stored.len() != classes.len() * words {
            return Err(damaged("its weights do not fit its kernel"));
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
