//! A language model's state of each residue, cut down to its whitened principal components.
//!
//! `scripts/search_models.py` fits the projection. More dimensions find no more homologs.

use std::path::Path;

use half::f16;

use crate::align::Tail;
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
    vectors: Vectors,
}

impl ResidueEmbedder {
    pub fn open(name: &Path, cluster: &Cluster) -> Result<Self, Error> {
        // This spares the user a download that would serve nothing.
        Size::named(name).map(projection).transpose()?;
        let encoder = Encoder::named(name, Precision::Int8, cluster)?;
        Ok(Self {
            projection: projection(encoder.size())?,
            encoder,
            vectors: cluster.resources().vectors,
        })
    }

    pub fn size(&self) -> Size {
        self.encoder.size()
    }

    /// The scores of unrelated proteins, for a query of some length. To the model a decoy is no
    /// protein, so these were fitted once on domains of different folds; see `docs/searching.md`.
    pub fn tail(&self, length: usize) -> Tail {
        let (location, scale) = if self.size() == Size::M8 { (-5.7, 2.35) } else { (-1.8, 1.42) };
        let spread = (length as f64).sqrt();
        Tail { location: location * spread - 10.0, scale: scale * spread }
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

fn projection(size: Size) -> Result<Vec<f32>, Error> {
    let halves: &[u8] = match size {
        Size::M8 => include_bytes!("../../../models/esm2-8m.projection"),
        Size::M35 => include_bytes!("../../../models/esm2-35m.projection"),
        _ => return Err(Error::invalid("a search takes the model esm2-8m or esm2-35m")),
    };
    Ok(halves.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).to_f32()).collect())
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
