//! A model as a file: a safetensors container with one tensor of 16-bit floats for each layer.

use std::path::Path;

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::{Calibrations, Model};
use crate::error::{Error, require};
use crate::esm::{Encoder, Precision, Size};
use crate::formats::container::{StoredFormat, Tensor};
use crate::formats::input;
use crate::runtime::Cluster;

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-model", version: 3, first_wholly_checked: 2 };

const TRAINED_ON: &str = "trained_on";

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    notes: serde_json::Value,
    calibrations: Calibrations,
    /// A model has these if it reads templates.
    #[serde(default)]
    calibrations_with_hits: Option<Calibrations>,
    #[serde(default)]
    language: Option<Size>,
}

impl Model {
    pub fn encode(&self) -> Vec<u8> {
        let halves: Vec<f16> = self.parameters.values.iter().copied().map(f16::from_f32).collect();
        let tensors = self.parameters.layers.iter().map(|(name, layer)| Tensor {
            name,
            dtype: Dtype::F16,
            width: layer.outputs,
            bytes: bytemuck::cast_slice(&halves[layer.range()]),
        });
        let trained_on = bytemuck::cast_slice(&self.trained_on.0);
        let tensors = tensors.chain([Tensor {
            name: TRAINED_ON,
            dtype: Dtype::U32,
            width: 1,
            bytes: trained_on,
        }]);
        let Self { name, notes, calibrations: [calibrations, with_hits], .. } = self.clone();
        let (calibrations_with_hits, language) =
            (self.reads_templates().then_some(with_hits), self.language());
        let header = Header { name, notes, calibrations, calibrations_with_hits, language };
        FORMAT.encode(&header, &Vec::from_iter(tensors))
    }

    /// Whether a file can hold all its weights. Training that diverges leaves some that it cannot.
    pub fn is_finite(&self) -> bool {
        self.parameters.values.iter().all(|&weight| f16::from_f32(weight).is_finite())
    }

    /// `builtin`, a language model with its embedded head, or a file from `train model`.
    pub fn named(name: &Path, precision: Precision, cluster: &Cluster) -> Result<Self, Error> {
        let embedded = |bytes: &[u8]| Self::decode(bytes).expect("an embedded model is whole");
        if name == "builtin" {
            return Ok(embedded(include_bytes!("../../../models/builtin.sgm")));
        }
        if Encoder::is_named_by(name) {
            let encoder = Encoder::named(name, precision, cluster)?;
            let model = embedded(match encoder.size() {
                Size::M8 => include_bytes!("../../../models/esm2-8m.sgm"),
                Size::M35 => include_bytes!("../../../models/esm2-35m.sgm"),
                Size::M150 => include_bytes!("../../../models/esm2-150m.sgm"),
                Size::M650 => include_bytes!("../../../models/esm2-650m.sgm"),
            });
            return Ok(Self { encoder: Some(encoder.into()), ..model });
        }
        let (shown, sizes) = (name.display(), Size::names());
        require!(name.exists(), "{shown} is no file or folder, and none of builtin, {sizes}");
        let model = Self::decode(&input::bytes(name)?)
            .map_err(|problem| Error::file(name, format!("not a usable model: {problem}")))?;
        let encoder = model.language().map(|size| Encoder::of_size(size, precision, cluster));
        Ok(Self { encoder: encoder.transpose()?.map(Into::into), ..model })
    }

    /// Checks the bytes of such a file. The error says what is wrong with them.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let container = FORMAT.decode::<Header>(bytes)?;
        let mut model = Self::blank("");
        container.header.language.into_iter().for_each(|size| model.add_head(size));
        if container.header.calibrations_with_hits.is_some() {
            model.add_template_layers();
        }
        for (name, layer) in &model.parameters.layers {
            let halves: Vec<f16> = bytemuck::pod_collect_to_vec(container.tensor(name)?);
            if halves.len() != layer.range().len()
                || !halves.iter().all(|weight| weight.is_finite())
            {
                return Err(format!("its layer {name} is damaged"));
            }
            halves.convert_to_f32_slice(&mut model.parameters.values[layer.range()]);
        }
        model.trained_on.0 =
            bytemuck::pod_collect_to_vec(container.tensor(TRAINED_ON).unwrap_or_default());
        let Header { name, notes, calibrations, calibrations_with_hits, .. } = container.header;
        let calibrations = [calibrations.clone(), calibrations_with_hits.unwrap_or(calibrations)];
        Ok(Self { name, notes, calibrations, ..model })
    }
}
