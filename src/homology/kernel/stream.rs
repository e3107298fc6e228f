//! Ranks and threads compute stripes of a matrix, and rank 0 passes them on in order.

use std::ops::Range;

use rayon::prelude::*;

use super::{Gram, Value};
use crate::error::{Error, OutOfMemory, require};
use crate::runtime::{Cluster, Raw, stop_if_interrupted};

/// A stripe has at most this many rows, and fewer if that keeps it under [`STRIPE_BYTES`].
const STRIPE_ROWS: usize = 256;
const STRIPE_BYTES: u64 = 16 << 20;
/// A square matrix is computed once and mirrored, if its upper half takes no more than this.
const MOST_MIRRORED_BYTES: u64 = 1 << 30;

impl Gram {
    /// Some rows of K(X, Y) / √(K(X, X) K(Y, Y)), one after another, on the current rayon pool.
    pub fn normalised(&self, rows: Range<usize>) -> Result<Vec<f32>, Error> {
        self.rows(rows)
    }

    /// The same rows of the counts K(X, Y) themselves.
    pub fn counts(&self, rows: Range<usize>) -> Result<Vec<i64>, Error> {
        self.rows(rows)
    }

    fn rows<V: Value>(&self, rows: Range<usize>) -> Result<Vec<V>, Error> {
        let ([height, width], limit) = (self.shape(), Cluster::local().resources().memory / 2);
        require!(rows.end <= height, "the matrix has only {height} rows");
        let needed = (rows.len() * width * size_of::<V>()) as u64;
        if needed > limit {
            return Err(OutOfMemory::of("a stripe", rows.len(), "rows", needed, limit).into());
        }
        let mirrors = self.is_square() && rows.len() == height;
        let mut values = bytemuck::zeroed_vec(rows.len() * width);
        let stripes = values.par_chunks_mut((STRIPE_ROWS * width).max(1)).with_max_len(1);
        stripes.enumerate().for_each(|(index, values)| {
            stop_if_interrupted();
            let first = rows.start + index * STRIPE_ROWS;
            let column = if mirrors { first } else { 0 };
            let upper = self.stripe::<V>(first..first + values.len() / width, column);
            for (row, upper) in values.chunks_mut(width).zip(upper.chunks(width - column)) {
                row[column..].copy_from_slice(upper);
            }
        });
        for first in (0..height).step_by(STRIPE_ROWS).filter(|_| mirrors) {
            let (above, below) = values.split_at_mut(height.min(first + STRIPE_ROWS) * width);
            let later = (first + STRIPE_ROWS..).step_by(STRIPE_ROWS);
            later.zip(below.chunks_mut(STRIPE_ROWS * width)).par_bridge().for_each(
                |(column, stripe)| {
                    transpose(
                        &above[first * width + column..],
                        width,
                        stripe,
                        width,
                        first..first + STRIPE_ROWS,
                    );
                },
            );
        }
        Ok(values)
    }
}

/// Gives `take` all rows of the matrix, some whole rows at a time, on rank 0. Collective.
///
/// After an error from `take`, the caller must [abort the other ranks](Cluster::abort_others).
pub fn stream_rows<V: Value, E>(
    gram: &Gram,
    cluster: &Cluster,
    mut take: impl FnMut(&[V]) -> Result<(), E>,
) -> Result<(), E> {
    let ([rows, columns], memory) = (gram.shape(), cluster.resources().memory);
    let row_bytes = (columns * size_of::<V>()).max(1) as u64;
    let height = ((STRIPE_BYTES.min(memory / 32) / row_bytes) as usize).clamp(1, STRIPE_ROWS);
    let mirrors =
        gram.is_square() && row_bytes * rows as u64 / 2 <= MOST_MIRRORED_BYTES.min(memory / 4);
    let stripe = |first: usize| {
        Raw(gram.stripe::<V>(first..(first + height).min(rows), if mirrors { first } else { 0 }))
    };
    let (mut earlier, mut whole) = (Vec::<Vec<V>>::new(), Vec::new());
    cluster.farm((0..rows).step_by(height), stripe, |Raw(upper)| {
        if !mirrors {
            return take(&upper);
        }
        let first = earlier.len() * height;
        whole.resize(upper.len() / (columns - first) * columns, V::zeroed());
        for (row, upper) in whole.chunks_mut(columns).zip(upper.chunks(columns - first)) {
            row[first..].copy_from_slice(upper);
        }
        for (stripe, above) in earlier.iter().enumerate() {
            let start = stripe * height;
            let (source, width) = (&above[first - start..], columns - start);
            transpose(source, width, &mut whole, columns, start..start + height);
        }
        earlier.push(upper);
        take(&whole)
    })
}

/// Fills some columns of every row of `target` from as many rows of `source`.
fn transpose<V: Copy>(
    source: &[V],
    source_width: usize,
    target: &mut [V],
    target_width: usize,
    columns: Range<usize>,
) {
    for (row, target) in target.chunks_mut(target_width).enumerate() {
        for (value, source) in
            target[columns.clone()].iter_mut().zip(source[row..].iter().step_by(source_width))
        {
            *value = *source;
        }
    }
}
