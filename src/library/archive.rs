//! The library file: a safetensors container. `docs/formats.md` lists its tensors.
//!
//! Each grammar is its own JSON file, compressed. Beside it stands its profile, so that a scan of
//! the whole library unpacks only the grammars that might win.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use flate2::{Compression, Crc, read::ZlibDecoder, write::ZlibEncoder};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::LibraryError;
use crate::grammar::{Grammar, GrammarError, NotLinear};
use crate::parse::{Parser, Profile};

const METADATA_KEY: &str = "sheetgram-library";
const VERSION: u32 = 1;
/// These are scanned as they stand, so the checksum covers them. Each grammar has its own.
const CHECKED: [&str; 3] = ["ends", "profile_headers", "profile_costs"];

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    checksum: u32,
    notes: serde_json::Value,
}

/// A protein grammar as a library file holds it.
pub struct Packed {
    compressed: Vec<u8>,
    profile: Option<Profile>,
}

impl Packed {
    /// Compresses a grammar and works out its profile.
    pub fn new(grammar: &Grammar) -> Result<Self, NotLinear> {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let compressed =
            encoder.write_all(grammar.to_json().as_bytes()).and_then(|()| encoder.finish());
        Ok(Self {
            compressed: compressed.expect("writing to memory succeeds"),
            profile: Parser::new(grammar.linear()?).profile(),
        })
    }
}

/// An opened library file.
pub struct Archive {
    /// How the library was made.
    pub notes: serde_json::Value,
    bytes: Vec<u8>,
    grammars: Vec<Range<usize>>,
    pub(super) profiles: Vec<Option<Profile>>,
}

fn damaged(cause: impl ToString) -> LibraryError {
    LibraryError::Archive(cause.to_string())
}

impl Archive {
    /// The bytes of a library file.
    pub fn encode(members: &[Packed], notes: serde_json::Value) -> Vec<u8> {
        let (mut grammars, mut ends) = (Vec::<u8>::new(), Vec::<[u64; 2]>::new());
        let (mut headers, mut costs) = (Vec::<i32>::new(), Vec::<[u16; Profile::POSITION]>::new());
        for Packed { compressed, profile } in members {
            grammars.extend(compressed);
            if let Some(profile) = profile.as_ref().filter(|profile| !profile.costs().is_empty()) {
                headers.extend(profile.header());
                costs.extend(profile.costs());
            }
            ends.push([grammars.len() as u64, costs.len() as u64]);
        }
        let checked: [&[u8]; 3] = [cast_slice(&ends), cast_slice(&headers), cast_slice(&costs)];
        let header =
            serde_json::json!(Header { version: VERSION, checksum: checksum(checked), notes });
        let view = |dtype: Dtype, width: usize, bytes| {
            let rows = <[u8]>::len(bytes) * 8 / dtype.bitsize() / width;
            TensorView::new(dtype, vec![rows, width], bytes)
                .expect("the shape follows from the bytes")
        };
        let tensors = [
            (CHECKED[0], view(Dtype::U64, 2, checked[0])),
            (CHECKED[1], view(Dtype::I32, Profile::HEADER, checked[1])),
            (CHECKED[2], view(Dtype::U16, Profile::POSITION, checked[2])),
            ("grammars", view(Dtype::U8, 1, &grammars)),
        ];
        let metadata = HashMap::from([(METADATA_KEY.to_owned(), header.to_string())]);
        safetensors::serialize(tensors, Some(metadata)).expect("the tensors are whole")
    }

    /// Reads a library file, or gives `None` for a file of another kind.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, LibraryError> {
        // Looking into a pipe would use up its first bytes.
        if !path.is_file() {
            return Ok(None);
        }
        let bytes = std::fs::read(path).map_err(GrammarError::Io)?;
        let is_safetensors = bytes.get(4..9) == Some(b"\0\0\0\0{");
        is_safetensors.then(|| Self::decode(bytes)).transpose()
    }

    /// Checks the bytes of a library file.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, LibraryError> {
        let (_, metadata) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let header: serde_json::Value =
            serde_json::from_str(header.ok_or_else(|| damaged("it holds something else"))?)
                .map_err(damaged)?;
        if header["version"] != VERSION {
            return Err(damaged(format!(
                "it has format version {}, and this release reads version {VERSION}; upgrade sheetgram",
                header["version"]
            )));
        }
        let header: Header = serde_json::from_value(header).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(&bytes).map_err(damaged)?;
        let data = |name: &str| tensors.tensor(name).map(|tensor| tensor.data()).map_err(damaged);
        let checked = [data(CHECKED[0])?, data(CHECKED[1])?, data(CHECKED[2])?];
        if checksum(checked) != header.checksum {
            return Err(damaged("its checksum is wrong"));
        }
        let compressed = data("grammars")?;
        let offset = compressed.as_ptr().addr() - bytes.as_ptr().addr();
        let (mut grammars, mut profiles) = (Vec::new(), Vec::new());
        let mut headers = rows::<[i32; Profile::HEADER]>(checked[1]).into_iter();
        let mut starts = [0, 0];
        for ends in rows::<[u64; 2]>(checked[0]) {
            let ends = ends.map(|end| end as usize);
            let [first, last] = [starts[1], ends[1]]
                .map(|row| row.saturating_mul(size_of::<[u16; Profile::POSITION]>()));
            let costs = compressed
                .get(starts[0]..ends[0])
                .and(checked[2].get(first..last))
                .ok_or_else(|| damaged("its index is wrong"))?;
            let header = if costs.is_empty() { None } else { headers.next() };
            profiles.push(header.map(|header| Profile::from_parts(header, rows(costs))));
            grammars.push(offset + starts[0]..offset + ends[0]);
            starts = ends;
        }
        Ok(Self { notes: header.notes, bytes, grammars, profiles })
    }

    /// The number of grammars.
    pub fn size(&self) -> usize {
        self.grammars.len()
    }

    /// Unpacks one grammar.
    pub fn grammar(&self, index: usize) -> Result<Grammar, LibraryError> {
        let mut text = String::new();
        ZlibDecoder::new(&self.bytes[self.grammars[index].clone()])
            .read_to_string(&mut text)
            .map_err(damaged)?;
        Ok(Grammar::from_json(&text)?)
    }
}

fn rows<Row: Pod>(bytes: &[u8]) -> Vec<Row> {
    pod_collect_to_vec(bytes)
}

fn checksum(parts: [&[u8]; 3]) -> u32 {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    crc.sum()
}
