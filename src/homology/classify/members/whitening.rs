//! A projection of embeddings under which relatives lie close together.
//!
//! It keeps the principal components, and whitens them by how members vary within their groups
//! (Hatch, Kajarekar and Stolcke 2006). Both steps are Gram-Schmidt, whose sums have one order on
//! every machine, which those of a linear algebra library have not.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::nn::{LANES, Matrix, Rows, add_product, add_scaled, dot};
use crate::runtime::Vectors;

const ITERATIONS: usize = 4;
/// The share of the total variance that is added to the variance within groups.
const SHRINKAGE: f32 = 0.06;
/// No direction counts as varying less than this, where each number has a variance of 1.
const LEAST_VARIANCE: f32 = 0.02;
const ROWS_PER_JOB: usize = 48;

/// `left × right`, on the current rayon pool.
pub(super) fn product(left: &Matrix, right: &Matrix, vectors: Vectors) -> Matrix {
    let mut product = Matrix::zeros(left.rows(), right.columns);
    let sums = product.values.par_chunks_mut(ROWS_PER_JOB * right.columns);
    sums.zip(left.values.par_chunks(ROWS_PER_JOB * left.columns)).for_each(|(sum, values)| {
        let rows = Rows { values, width: left.columns, taps: None };
        add_product(vectors, sum, rows, &right.values, right.columns);
    });
    product
}

/// The transpose, with zeros that fill its rows to whole vectors.
pub(super) fn padded_transpose(matrix: &Matrix) -> Matrix {
    let mut padded = matrix.clone();
    padded.values.resize(matrix.rows().next_multiple_of(LANES) * matrix.columns, 0.0);
    padded.transposed()
}

/// Scales a vector to length 1, unless it is zero.
pub(super) fn normalise(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    for value in vector {
        *value /= length;
    }
}

fn orthonormalise(rows: &mut Matrix) {
    let (width, mut rest) = (rows.columns, &mut rows.values[..]);
    while let Some(row) = rest.split_off_mut(..width) {
        normalise(row);
        rest.par_chunks_mut(width).for_each(|later| add_scaled(later, -dot(later, row), row));
    }
}

/// A row for each of `dimensions` directions. `z_scores` has a row for each protein, and `groups`
/// tells which of them belong together.
pub(super) fn directions(
    z_scores: &Matrix,
    groups: &[Option<usize>],
    dimensions: usize,
    vectors: Vectors,
) -> Matrix {
    let (by_number, mut rng) = (padded_transpose(z_scores), fastrand::Rng::with_seed(1));
    let by_protein = by_number.transposed();
    let values = (0..dimensions * z_scores.columns).map(|_| rng.f32() - 0.5).collect();
    let mut basis = Matrix { columns: z_scores.columns, values };
    for _ in 0..ITERATIONS {
        basis = product(&product(&basis, &by_number, vectors), &by_protein, vectors);
        orthonormalise(&mut basis);
    }
    let mut members = FxHashMap::<usize, Vec<usize>>::default();
    for (protein, group) in groups.iter().enumerate() {
        if let Some(group) = *group {
            members.entry(group).or_default().push(protein);
        }
    }
    // With few members in groups, the total variance has to stand in for that within them.
    let freedom = members.values().map(|members| members.len() - 1).sum::<usize>() as f32;
    let borrowed = SHRINKAGE * freedom + dimensions as f32;
    let [of_total, of_least] =
        [borrowed / groups.len() as f32, LEAST_VARIANCE * (freedom + borrowed)].map(f32::sqrt);
    // The product of two such rows is the covariance of their directions.
    let stacked = |(along, direction): (&[f32], &[f32])| {
        let mut within = vec![0.0; along.len()];
        for members in members.values() {
            let mean = members.iter().map(|&at| along[at]).sum::<f32>() / members.len() as f32;
            for &at in members {
                within[at] = along[at] - mean;
            }
        }
        within.extend(along.iter().map(|value| of_total * value));
        within.extend(direction.iter().map(|value| of_least * value));
        within
    };
    let (along, start) = (product(&basis, &by_number, vectors), 2 * by_number.columns);
    let mut rows =
        Matrix::padded(start + basis.columns, along.iter().zip(basis.iter()).map(stacked));
    orthonormalise(&mut rows);
    Matrix::padded(basis.columns, rows.iter().map(|row| row[start..].iter().copied()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_within_groups_counts_less_than_what_tells_them_apart() {
        let (mut rng, groups) =
            (fastrand::Rng::with_seed(1), Vec::from_iter((0..400).map(|at| Some(at % 2))));
        let protein = |at: usize| [[-1.0, 1.0][at % 2], 3.4 * (rng.f32() - 0.5)];
        let z_scores = Matrix::padded(32, (0..400).map(protein));
        let directions = directions(&z_scores, &groups, 16, Vectors::widest());
        let [apart, within] =
            [0, 1].map(|number| directions.iter().map(|row| row[number].powi(2)).sum::<f32>());
        assert!(apart > 5.0 * within, "{apart} {within}");
    }
}
