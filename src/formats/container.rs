//! Safetensors files with a kind, a version and a checksum, which hold libraries, models and classifiers.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checksum::crc;

/// What a file holds.
pub struct StoredFormat {
    /// The key of the file's one entry of metadata.
    pub name: &'static str,
    /// The one that is written. Earlier ones only lack fields and tensors.
    pub version: u32,
    /// The first version whose checksum covers the whole file, and not only the tensors.
    pub first_wholly_checked: u32,
}

/// Rows of little-endian numbers.
pub struct Tensor<'a> {
    pub name: &'a str,
    pub dtype: Dtype,
    pub width: usize,
    pub bytes: &'a [u8],
}

/// A file that has passed its checks.
pub struct Container<'a, Header> {
    pub header: Header,
    tensors: SafeTensors<'a>,
}

/// Whether some bytes begin as a safetensors file does.
pub fn is_container(bytes: &[u8]) -> bool {
    bytes.get(4..9) == Some(b"\0\0\0\0{")
}

/// Where a file's checksum stands, as eight hexadecimal digits.
fn checksum_place(bytes: &[u8]) -> Option<Range<usize>> {
    const KEY: &[u8] = br#"\"checksum\":\""#;
    let start = memchr::memmem::find(bytes, KEY)? + KEY.len();
    bytes.get(start..start + 8).map(|_| start..start + 8)
}

/// CRC-32 of all bytes but those that hold it.
fn checksum(bytes: &[u8], place: &Range<usize>) -> String {
    format!("{:08x}", crc([&bytes[..place.start], &bytes[place.end..]]))
}

/// CRC-32 of the tensors in order of name.
fn checksum_of_tensors(tensors: &SafeTensors) -> u32 {
    crc(tensors.iter().sorted_by_key(|&(name, _)| name).map(|(_, tensor)| tensor.data()))
}

impl StoredFormat {
    pub fn encode(&self, header: &impl Serialize, tensors: &[Tensor]) -> Vec<u8> {
        let entry = json!({"checksum": "00000000", "header": header, "version": self.version});
        let views = tensors.iter().map(|&Tensor { name, dtype, width, bytes }| {
            let shape = vec![bytes.len() * 8 / dtype.bitsize() / width, width];
            (name, TensorView::new(dtype, shape, bytes).expect("the shape follows from the bytes"))
        });
        let mut bytes = safetensors::serialize(
            views,
            Some(HashMap::from([(self.name.to_owned(), entry.to_string())])),
        )
        .expect("the tensors are whole");
        let place = checksum_place(&bytes).expect("the entry has one");
        let sum = checksum(&bytes, &place);
        bytes[place].copy_from_slice(sum.as_bytes());
        bytes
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
        let is_intact = match entry["version"].as_u64() >= Some(self.first_wholly_checked.into()) {
            true => checksum_place(bytes)
                .is_some_and(|place| entry["checksum"] == checksum(bytes, &place)),
            false => entry["checksum"] == checksum_of_tensors(&tensors),
        };
        // A fuzzer could never guess it.
        if !is_intact && !cfg!(fuzzing) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flipped_bit_is_noticed() {
        let kind = StoredFormat { name: "sheetgram-test", version: 3, first_wholly_checked: 3 };
        let tensor = Tensor { name: "weights", dtype: Dtype::U8, width: 2, bytes: &[1, 2, 3, 4] };
        let bytes = kind.encode(&json!({"bias": 0.25}), &[tensor]);
        assert_eq!(kind.decode::<Value>(&bytes).unwrap().header["bias"], 0.25);
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(kind.decode::<Value>(&damaged).is_err(), "bit {bit}");
        }
    }
}
