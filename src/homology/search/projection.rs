//! A language model's state of each residue, cut down to its whitened principal components.
//!
//! `scripts/search_models.py` fits the projection. More dimensions find no more homologs.

use std::path::Path;

use half::f16;

use crate::align::{DECOYS, EmbeddedQuery};
use crate::error::Error;
use crate::esm::{Encoder, Precision, Size};
use crate::nn::{Matrix, Rows, add_product, dot};
use crate::runtime::{Cluster, Vectors};

/// The bytes of one residue. Stored embeddings depend on it.
pub const DIMENSIONS: usize = 48;
/// The length of each vector in int8. Hardly any one number then passes 127.
const LENGTH: f32 = 200.0;
/// It is above titin's.
const LONGEST: usize = 40_000;

pub struct ResidueEmbedder {
    encoder: Encoder,
    /// A row for each number of the states, and then one of offsets.
    projection: Vec<f32>,
    decoys: Vec<Matrix>,
    spread: f64,
    vectors: Vectors,
}

impl ResidueEmbedder {
    pub fn open(name: &Path, cluster: &Cluster) -> Result<Self, Error> {
        // This spares the user a download that would serve nothing.
        Size::named(name).map(fitted).transpose()?;
        let encoder = Encoder::named(name, Precision::Int8, cluster)?;
        let ([halves, decoys], spread) = fitted(encoder.size())?;
        let value = |&half| f16::from_le_bytes(half).to_f32();
        let mut rest: &[i8] = bytemuck::cast_slice(decoys);
        let decoys = DECOYS.iter().map_while(|codes| rest.split_off(..codes.len() * DIMENSIONS));
        Ok(Self {
            encoder,
            projection: halves.as_chunks().0.iter().map(value).collect(),
            decoys: decoys.map(unit_vectors).collect(),
            spread,
            vectors: cluster.resources().vectors,
        })
    }

    pub fn size(&self) -> Size {
        self.encoder.size()
    }

    /// A query by its embeddings.
    pub fn query(&self, codes: &[u8], in_strand: &[bool]) -> Result<EmbeddedQuery, Error> {
        let embeddings = unit_vectors(&self.embed(codes)?);
        Ok(EmbeddedQuery::new(&embeddings, in_strand, &self.decoys, self.spread, self.vectors))
    }

    /// [`DIMENSIONS`] numbers for each residue.
    pub fn embed(&self, codes: &[u8]) -> Result<Vec<i8>, Error> {
        if codes.len() > LONGEST {
            return Err(Error::TooLarge(format!(
                "it has {} residues, and the limit with a model is {LONGEST}",
                codes.len()
            )));
        }
        Ok(project(&self.encoder.residue_states(codes), &self.projection, self.vectors))
    }
}

/// What is built in for a model: its projection, the embeddings of the first decoys read forward,
/// and the spread of chance scores, which was fitted on domains of different folds.
fn fitted(size: Size) -> Result<([&'static [u8]; 2], f64), Error> {
    macro_rules! files {
        ($name:literal) => {
            [
                include_bytes!(concat!("../../../models/", $name, ".projection")),
                include_bytes!(concat!("../../../models/", $name, ".decoys")),
            ]
        };
    }
    match size {
        Size::M8 => Ok((files!("esm2-8m"), 5.6)),
        Size::M35 => Ok((files!("esm2-35m"), 3.8)),
        _ => Err(Error::invalid("a search takes the model esm2-8m or esm2-35m")),
    }
}

fn project(states: &Matrix, projection: &[f32], vectors: Vectors) -> Vec<i8> {
    let (weights, offsets) = projection.split_at(states.columns * DIMENSIONS);
    let mut projected = offsets.repeat(states.rows());
    add_product(vectors, &mut projected, Rows::of(states, None), weights, DIMENSIONS);
    let quantised = |row: &[f32]| {
        let scale = LENGTH / dot(row, row).sqrt();
        Vec::from_iter(row.iter().map(|value| (scale * value).round() as i8))
    };
    projected.chunks(DIMENSIONS).flat_map(quantised).collect()
}

/// The vectors of length 1 that some bytes stand for.
pub fn unit_vectors(embeddings: &[i8]) -> Matrix {
    Matrix {
        columns: DIMENSIONS,
        values: embeddings.iter().map(|&byte| f32::from(byte) / LENGTH).collect(),
    }
}
