//! A query as a language model's embeddings. Two residues are the likelier homologous, the greater
//! the cosine of theirs.

use std::ops::Range;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};

use super::domains::{Comparison, Odds, Rows, is_within_strand};
use super::{Aligner, Domain, Stripe, Tail};
use crate::nn::{self, Matrix, add_product, add_scaled};
use crate::runtime::Vectors;

/// The weight of a gap after a residue within a strand, and after any other.
const OPENING: [f32; 2] = [0.01, 0.02];
const EXTENSION: f32 = 0.6;
/// The log-odds of two residues are this slope times their cosine less this one.
const SLOPE: f32 = 7.0;
const NEUTRAL_COSINE: f32 = 0.22;
/// The share of a stretch's mean embedding that is taken off each of its residues.
const CENTRING: f32 = 0.5;
/// The tail is placed by so many of the best decoys.
const TAIL_DECOYS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct EmbeddedQuery {
    aligner: Aligner,
    /// By dimension, then by stripe.
    embeddings: Vec<Stripe>,
    tail: Tail,
}

struct Target<'a> {
    query: &'a EmbeddedQuery,
    embeddings: &'a Matrix,
    vectors: Vectors,
}

fn centred(embeddings: &Matrix, stretch: Range<usize>) -> Matrix {
    let columns = embeddings.columns;
    let values = embeddings.values[stretch.start * columns..stretch.end * columns].to_vec();
    let (mut rows, mut common) = (Matrix { columns, values }, vec![0.0; columns]);
    for row in rows.iter() {
        add_scaled(&mut common, CENTRING / stretch.len() as f32, row);
    }
    for row in rows.iter_mut() {
        add_scaled(row, -1.0, &common);
    }
    rows
}

impl EmbeddedQuery {
    /// Takes a vector of length 1 for each residue. The tail's scale is `spread` times the fourth
    /// root of the length: neighbours' embeddings are alike, so chance adds up along a query.
    pub fn new(
        embeddings: &Matrix,
        in_strand: &[bool],
        decoys: &[Matrix],
        spread: f64,
        vectors: Vectors,
    ) -> Self {
        let opening =
            (0..in_strand.len()).map(|at| OPENING[usize::from(!is_within_strand(in_strand, at))]);
        let aligner = Aligner::new(&Vec::from_iter(opening), EXTENSION);
        let centred = centred(embeddings, 0..embeddings.rows());
        let of_dimension = |dimension| aligner.striped(|position| centred[position][dimension]);
        let embeddings = (0..centred.columns).flat_map(of_dimension).collect();
        let mut query = Self { embeddings, aligner, tail: Tail { location: 0.0, scale: 1.0 } };
        let scores = decoys.iter().map(|decoy| {
            Target { query: &query, embeddings: decoy, vectors }.bits(0..decoy.rows(), vectors)
        });
        query.tail =
            Tail::fit(scores.collect(), TAIL_DECOYS, spread * (in_strand.len() as f64).powf(0.25));
        query
    }

    /// The domains of a target that have at most some P-value.
    pub fn search(&self, embeddings: &Matrix, most_p_value: f64, vectors: Vectors) -> Vec<Domain> {
        Target { query: self, embeddings, vectors }.domains(self.tail, most_p_value, vectors)
    }
}

impl Comparison for Target<'_> {
    fn aligner(&self) -> &Aligner {
        &self.query.aligner
    }

    fn length(&self) -> usize {
        self.embeddings.rows()
    }

    /// Each position's odds are scaled down until their mean over the stretch is at most 1. A residue
    /// that resembles all of a stretch, as in repeats and disorder, then gains nothing by it.
    fn odds(&self, stretch: Range<usize>) -> Odds<'_> {
        let (aligner, rows) = (&self.query.aligner, centred(self.embeddings, stretch.clone()));
        let (stripes, is_in_query) = (aligner.stripes(), aligner.striped(|_| 1.0));
        let mut table = vec![Stripe::default(); stretch.len() * stripes];
        let (cells, width): (&mut [f32], _) =
            (bytemuck::cast_slice_mut(&mut table), stripes * nn::LANES);
        let query = bytemuck::cast_slice(&self.query.embeddings);
        add_product(self.vectors, cells, nn::Rows::of(&rows, None), query, width);
        let mut factors = vec![0.0; width];
        dispatch!(self.vectors.level, _ => {
            for row in cells.chunks_exact_mut(width) {
                for (cell, sum) in row.iter_mut().zip(&mut factors) {
                    *cell = nn::exp(SLOPE * (*cell - NEUTRAL_COSINE));
                    *sum += *cell;
                }
            }
            for (sum, is_in_query) in factors.iter_mut().zip(is_in_query.iter().flat_map(|stripe| stripe.0)) {
                *sum = is_in_query * (stretch.len() as f32 / *sum).min(1.0);
            }
            for row in cells.chunks_exact_mut(width) {
                for (cell, factor) in row.iter_mut().zip(&factors) {
                    *cell *= factor;
                }
            }
        });
        Odds { table, stripes, rows: Rows::From(stretch.start) }
    }
}
