//! The library file: a safetensors container. `docs/formats.md` lists its tensors.
//!
//! Each grammar is its own JSON file, compressed. Beside it stands its profile, so that a scan of
//! the whole library unpacks only the grammars that might win.

use std::ops::Range;

use bytemuck::{cast_slice, pod_collect_to_vec};

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::formats::container::{StoredFormat, Tensor};
use crate::formats::zlib;
use crate::grammar::parse::{BoundProfile, Parser};
use crate::grammar::rules::{Grammar, Term};

const FORMAT: StoredFormat =
    StoredFormat { name: "sheetgram-library", version: 2, first_wholly_checked: 2 };

/// A protein grammar as a library file holds it.
pub struct Packed {
    compressed: Vec<u8>,
    profile: Option<BoundProfile>,
}

impl Packed {
    /// Compresses a grammar and works out its profile.
    pub fn new(grammar: &Grammar) -> Result<Self, Error> {
        Ok(Self {
            compressed: zlib::pack(&grammar.to_json()),
            profile: Parser::new(grammar.linear()?).profile(),
        })
    }
}

/// What a listing shows of a grammar.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub rank: usize,
    /// The ranges that it was trained on.
    pub strands: Option<String>,
    /// The homologs that it was trained on.
    pub homologs: Option<usize>,
}

/// An opened library file.
pub struct Archive {
    /// How the library was made.
    pub notes: serde_json::Value,
    bytes: Vec<u8>,
    grammars: Vec<Range<usize>>,
    pub(super) profiles: Vec<Option<BoundProfile>>,
}

fn damaged(cause: impl ToString) -> Error {
    Error::Invalid(format!("it is not a readable library: {}", cause.to_string()))
}

impl Archive {
    pub fn encode(members: &[Packed], notes: serde_json::Value) -> Vec<u8> {
        let (mut grammars, mut ends) = (Vec::<u8>::new(), Vec::<[u64; 2]>::new());
        let (mut headers, mut costs) =
            (Vec::<i32>::new(), Vec::<[u16; BoundProfile::POSITION]>::new());
        for Packed { compressed, profile } in members {
            grammars.extend(compressed);
            if let Some(profile) = profile.as_ref().filter(|profile| !profile.costs().is_empty()) {
                headers.extend(profile.header());
                costs.extend(profile.costs());
            }
            ends.push([grammars.len() as u64, costs.len() as u64]);
        }
        FORMAT.encode(
            &notes,
            &[
                Tensor { name: "ends", dtype: Dtype::U64, width: 2, bytes: cast_slice(&ends) },
                Tensor {
                    name: "profile_headers",
                    dtype: Dtype::I32,
                    width: BoundProfile::HEADER,
                    bytes: cast_slice(&headers),
                },
                Tensor {
                    name: "profile_costs",
                    dtype: Dtype::U16,
                    width: BoundProfile::POSITION,
                    bytes: cast_slice(&costs),
                },
                Tensor { name: "grammars", dtype: Dtype::U8, width: 1, bytes: &grammars },
            ],
        )
    }

    pub fn decode(bytes: Vec<u8>) -> Result<Self, Error> {
        let container = FORMAT.decode(&bytes).map_err(damaged)?;
        let tensor = |name: &str| container.tensor(name).map_err(damaged);
        let (compressed, all_costs) = (tensor("grammars")?, tensor("profile_costs")?);
        let offset = compressed.as_ptr().addr() - bytes.as_ptr().addr();
        let (mut grammars, mut profiles) = (Vec::new(), Vec::new());
        let mut headers =
            pod_collect_to_vec::<u8, [i32; BoundProfile::HEADER]>(tensor("profile_headers")?)
                .into_iter();
        let mut starts = [0, 0];
        for ends in pod_collect_to_vec::<u8, [u64; 2]>(tensor("ends")?) {
            let ends = ends.map(|end| end as usize);
            let [first, last] = [starts[1], ends[1]]
                .map(|row| row.saturating_mul(size_of::<[u16; BoundProfile::POSITION]>()));
            let costs = compressed
                .get(starts[0]..ends[0])
                .and(all_costs.get(first..last))
                .ok_or_else(|| damaged("its index is wrong"))?;
            let header = if costs.is_empty() { None } else { headers.next() };
            profiles.push(
                header.map(|header| BoundProfile::from_parts(header, pod_collect_to_vec(costs))),
            );
            grammars.push(offset + starts[0]..offset + ends[0]);
            starts = ends;
        }
        Ok(Self { notes: container.header, bytes, grammars, profiles })
    }

    pub fn size(&self) -> usize {
        self.grammars.len()
    }

    /// Its grammars, ready for another library.
    pub fn into_packed(self) -> impl Iterator<Item = Packed> {
        let Self { bytes, grammars, profiles, .. } = self;
        grammars
            .into_iter()
            .zip(profiles)
            .map(move |(range, profile)| Packed { compressed: bytes[range].to_vec(), profile })
    }

    /// Far quicker than [`Self::grammar`], since the lexicon is passed over and nothing is checked.
    pub fn summary(&self, index: usize) -> Result<Summary, Error> {
        #[derive(Deserialize)]
        struct Outline {
            name: String,
            #[serde(default)]
            notes: serde_json::Value,
            start: String,
        }
        let Outline { name, notes, start } =
            serde_json::from_str(&self.text(index)?).map_err(damaged)?;
        Ok(Summary {
            name,
            // All non-terminals of a fragment have the rank of the one that it starts with.
            rank: Term::parse(&start).map_err(damaged)?.children.len(),
            strands: notes["strands"].as_str().map(str::to_owned),
            homologs: notes["homologs"].as_u64().map(|count| count as usize),
        })
    }

    fn text(&self, index: usize) -> Result<String, Error> {
        zlib::unpack(&self.bytes[self.grammars[index].clone()]).map_err(damaged)
    }

    pub fn grammar(&self, index: usize) -> Result<Grammar, Error> {
        Grammar::from_json(&self.text(index)?)
    }
}
