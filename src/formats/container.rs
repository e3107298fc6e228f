//! Safetensors files with a kind, a version and a checksum, which hold libraries and classifiers.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checksum::crc;

/// What a file holds.
pub(crate) struct Kind {
    /// The key of the file's one entry of metadata.
    pub name: &'static str,
    /// The one that is written. Earlier ones only lack fields and tensors.
    pub version: u32,
}

/// Rows of little-endian numbers.
pub(crate) struct Tensor<'a> {
    pub name: &'a str,
    pub dtype: Dtype,
    pub width: usize,
    pub bytes: &'a [u8],
}

/// A file that has passed its checks.
pub(crate) struct Container<'a, Header> {
    pub header: Header,
    tensors: SafeTensors<'a>,
}

/// Whether some bytes begin as a safetensors file does.
pub(crate) fn is_container(bytes: &[u8]) -> bool {
    bytes.get(4..9) == Some(b"\0\0\0\0{")
}

/// CRC-32 of the tensors in order of name.
fn checksum(mut tensors: Vec<(&str, &[u8])>) -> u32 {
    tensors.sort_unstable_by_key(|tensor| tensor.0);
    crc(tensors.into_iter().map(|(_, bytes)| bytes))
}

impl Kind {
    pub fn encode(&self, header: &impl Serialize, tensors: &[Tensor]) -> Vec<u8> {
        let checksum = checksum(tensors.iter().map(|tensor| (tensor.name, tensor.bytes)).collect());
        let entry = json!({"version": self.version, "checksum": checksum, "header": header});
        let views = tensors.iter().map(|&Tensor { name, dtype, width, bytes }| {
            let shape = vec![bytes.len() * 8 / dtype.bitsize() / width, width];
            (name, TensorView::new(dtype, shape, bytes).expect("the shape follows from the bytes"))
        });
        safetensors::serialize(
            views,
            Some(HashMap::from([(self.name.to_owned(), entry.to_string())])),
        )
        .expect("the tensors are whole")
    }

    /// The error says what is wrong with the file.
    pub fn decode<'a, Header: DeserializeOwned>(
        &self,
        bytes: &'a [u8],
    ) -> Result<Container<'a, Header>, String> {
        let other = || "it holds something else".to_owned();
        is_container(bytes).then_some(()).ok_or_else(other)?;
        let (_, metadata) = SafeTensors::read_metadata(bytes)
            .map_err(|error| format!("it is cut short or damaged ({error})"))?;
        let entry = metadata
            .metadata()
            .as_ref()
            .and_then(|entries| entries.get(self.name))
            .ok_or_else(other)?;
        let mut entry: Value =
            serde_json::from_str(entry).ok().filter(Value::is_object).ok_or_else(other)?;
        if !(1..=self.version).any(|known| entry["version"] == known) {
            return Err(format!(
                "it has format version {}, and this release reads up to version {}; upgrade sheetgram",
                entry["version"], self.version
            ));
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(|error| error.to_string())?;
        // A fuzzer could never guess it.
        if !cfg!(fuzzing)
            && entry["checksum"]
                != checksum(tensors.iter().map(|(name, tensor)| (name, tensor.data())).collect())
        {
            return Err("its checksum is wrong".into());
        }
        Ok(Container {
            header: serde_json::from_value(entry["header"].take())
                .map_err(|error| error.to_string())?,
            tensors,
        })
    }
}

impl<'a, Header> Container<'a, Header> {
    pub fn tensor(&self, name: &str) -> Result<&'a [u8], String> {
        self.tensors.tensor(name).map(|tensor| tensor.data()).map_err(|error| error.to_string())
    }
}
