//! A model as a file: a safetensors container with one tensor of 16-bit floats for each layer.

use std::path::Path;

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::{Calibrations, Model};
use crate::esm::Size;
use crate::formats::container::{StoredFormat, Tensor};
use crate::formats::{FileError, input};

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-model", version: 2, first_wholly_checked: 2 };

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    notes: serde_json::Value,
    calibrations: Calibrations,
    #[serde(default)]
    language: Option<Size>,
}

impl Model {
    /// The bytes of its file.
    pub fn encode(&self) -> Vec<u8> {
        let halves: Vec<f16> = self.parameters.values.iter().copied().map(f16::from_f32).collect();
        let tensors = self.parameters.layers.iter().map(|(name, layer)| Tensor {
            name,
            dtype: Dtype::F16,
            width: layer.outputs,
            bytes: bytemuck::cast_slice(&halves[layer.range()]),
        });
        let Self { name, notes, calibrations, .. } = self.clone();
        FORMAT.encode(
            &Header { name, notes, calibrations, language: self.language() },
            &Vec::from_iter(tensors),
        )
    }

    /// Whether a file can hold all its weights. Training that diverges leaves some that it cannot.
    pub fn is_finite(&self) -> bool {
        self.parameters.values.iter().all(|&weight| f16::from_f32(weight).is_finite())
    }

    /// Reads a file that `train model` wrote.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::decode(&input::bytes(path)?)
            .map_err(|problem| FileError::new(path, format!("not a usable model: {problem}")))
    }

    /// Checks the bytes of such a file. The error says what is wrong with them.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let container = FORMAT.decode::<Header>(bytes)?;
        let mut model = Self::blank("");
        container.header.language.into_iter().for_each(|size| model.add_head(size));
        for (name, layer) in &model.parameters.layers {
            let halves: Vec<f16> = bytemuck::pod_collect_to_vec(container.tensor(name)?);
            if halves.len() != layer.range().len()
                || !halves.iter().all(|weight| weight.is_finite())
            {
                return Err(format!("its layer {name} is damaged"));
            }
            halves.convert_to_f32_slice(&mut model.parameters.values[layer.range()]);
        }
        let Header { name, notes, calibrations, .. } = container.header;
        Ok(Self { name, notes, calibrations, ..model })
    }
}
