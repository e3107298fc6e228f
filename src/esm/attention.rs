//! One head's attention, with rotary positions (Su et al. 2021).

use super::activations::softmax;
use crate::nn::{LANES, Matrix, Rows, add_product};
use crate::runtime::Vectors;

const LONGEST_WAVE: f32 = 10_000.0;

/// The number of pairs i < j, padded for products.
pub fn pair_count(length: usize) -> usize {
    (length * length.saturating_sub(1) / 2 + 1).next_multiple_of(2 * LANES)
}

/// The place of a pair with i < j, when pairs are in order.
pub fn pair_index(length: usize, [i, j]: [usize; 2]) -> usize {
    i * length - i * (i + 1) / 2 + j - i - 1
}

pub(super) struct Attention {
    vectors: Vectors,
    /// For each token, the sines and then the cosines by which its queries and keys turn.
    turns: Matrix,
}

impl Attention {
    pub fn new(vectors: Vectors, tokens: usize, head_width: usize) -> Self {
        // The published models hold these in 16 bits, and were trained so.
        let frequency = |wave: usize| {
            half::f16::from_f32(LONGEST_WAVE.powf(-2.0 * wave as f32 / head_width as f32)).to_f32()
        };
        let angles =
            |token: usize| (0..head_width / 2).map(move |wave| token as f32 * frequency(wave));
        let turns =
            (0..tokens).map(|token| angles(token).map(f32::sin).chain(angles(token).map(f32::cos)));
        Self { vectors, turns: Matrix::padded(head_width, turns) }
    }

    fn turn(&self, token: usize, from: &[f32], scale: f32, into: &mut [f32]) {
        let half = self.turns.columns / 2;
        let ((sines, cosines), (xs, ys)) = (self.turns[token].split_at(half), from.split_at(half));
        let (turned_xs, turned_ys) = into.split_at_mut(half);
        for wave in 0..half {
            turned_xs[wave] = scale * (xs[wave] * cosines[wave] - ys[wave] * sines[wave]);
            turned_ys[wave] = scale * (ys[wave] * cosines[wave] + xs[wave] * sines[wave]);
        }
    }

    /// What each token gathers, from each token's query, key and value. `map` gets, for each pair
    /// of residues, the root of the mean of their attention to each other.
    pub fn attend<'a>(
        &self,
        tokens: impl Iterator<Item = [&'a [f32]; 3]>,
        map: Option<&mut [f32]>,
    ) -> Matrix {
        let (count, width) = (self.turns.rows(), self.turns.columns);
        // Rows whose length is a large power of two would compete for the same lines of the cache.
        let padded = count.next_multiple_of(LANES)
            + if count.next_multiple_of(LANES).is_multiple_of(256) { 2 * LANES } else { 0 };
        let (mut queries, mut keys) = (Matrix::zeros(count, width), Matrix::zeros(padded, width));
        let mut values = Matrix::zeros(padded, width.next_multiple_of(LANES));
        for (token, [query, key, value]) in tokens.enumerate() {
            self.turn(token, query, (width as f32).sqrt().recip(), &mut queries[token]);
            self.turn(token, key, 1.0, &mut keys[token]);
            values[token][..width].copy_from_slice(value);
        }
        let (mut weights, mut gathered) =
            (Matrix::zeros(count, padded), Matrix::zeros(count, values.columns));
        let (rows, keys) = (Rows::of(&queries, None), keys.transposed());
        add_product(self.vectors, &mut weights.values, rows, &keys.values, padded);
        softmax(self.vectors, &mut weights, count);
        let rows = Rows::of(&weights, None);
        add_product(self.vectors, &mut gathered.values, rows, &values.values, values.columns);
        if let Some(mut map) = map {
            // The first and the last token are no residues.
            for i in 1..count - 2 {
                let Some(row) = map.split_off_mut(..count - 2 - i) else { break };
                let back = weights.values[(i + 1) * padded + i..].iter().step_by(padded);
                row.iter_mut().zip(back).for_each(|(pair, back)| *pair = *back);
                row.iter_mut()
                    .zip(&weights[i][i + 1..])
                    .for_each(|(pair, forth)| *pair = (0.5 * (*pair + forth)).sqrt());
            }
        }
        gathered
    }
}
