//! One head's attention, with rotary positions (Su et al. 2021).

use std::array::from_fn;

use fearless_simd::dispatch;
use itertools::izip;

use super::activations::softmax;
use crate::nn::{LANES, Matrix, Rows, add_product};
use crate::runtime::Vectors;
use crate::runtime::vectors::prefetch;

const LONGEST_WAVE: f32 = 10_000.0;
/// So many tokens attend at a time, so that their weights stay in the cache.
const BAND: usize = 48;
const ROWS_AHEAD: usize = 8;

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
        // Every size has a multiple of four waves, and the compiler makes a vector of each four.
        let fours = |values| <[f32]>::as_chunks::<4>(values).0;
        let turned =
            turned_xs.as_chunks_mut::<4>().0.iter_mut().zip(turned_ys.as_chunks_mut::<4>().0);
        for ((to_xs, to_ys), &xs, &ys, &sines, &cosines) in
            izip!(turned, fours(xs), fours(ys), fours(sines), fours(cosines))
        {
            *to_xs = from_fn(|wave| scale * (xs[wave] * cosines[wave] - ys[wave] * sines[wave]));
            *to_ys = from_fn(|wave| scale * (ys[wave] * cosines[wave] + xs[wave] * sines[wave]));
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
            (Matrix::zeros(0, padded), Matrix::zeros(count, values.columns));
        let (keys, mut map) = (keys.transposed(), map);
        let bands = queries
            .values
            .chunks(BAND * width)
            .zip(gathered.values.chunks_mut(BAND * values.columns));
        for (first, (queries, gathered)) in (0..).step_by(BAND).zip(bands) {
            weights.values.clear();
            weights.values.resize(queries.len() / width * padded, 0.0);
            let rows = Rows { values: queries, width, taps: None };
            add_product(self.vectors, &mut weights.values, rows, &keys.values, padded);
            softmax(self.vectors, &mut weights, count);
            add_product(
                self.vectors,
                gathered,
                Rows::of(&weights, None),
                &values.values,
                values.columns,
            );
            if let Some(map) = &mut map {
                dispatch!(self.vectors.level, _ => add_to_map(map, count - 2, first, &weights));
            }
        }
        gathered
    }
}

/// Enters the weights of a band of tokens from `first` on. A pair gets its earlier residue's
/// attention first, and is finished with its later one's. The first and the last token are no residues.
#[inline(always)]
fn add_to_map(map: &mut [f32], length: usize, first: usize, weights: &Matrix) {
    let residues = first.max(1) - 1..(first + weights.rows() - 1).min(length);
    for i in residues.clone().filter(|i| i + 1 < length) {
        let forth = &weights[i + 1 - first][i + 2..=length];
        map[pair_index(length, [i, i + 1])..][..forth.len()].copy_from_slice(forth);
    }
    for i in 0..residues.end.saturating_sub(1) {
        let later = residues.start.max(i + 1)..residues.end;
        // Each residue's pairs lie far from the last one's, where no processor would look ahead.
        let ahead = pair_index(length, [(i + ROWS_AHEAD).min(later.start - 1), later.start]);
        for line in 0..=BAND / LANES {
            prefetch(map.as_ptr().wrapping_add(ahead + line * LANES));
        }
        let mut back = [0.0; BAND];
        for (back, row) in back.iter_mut().zip(weights.iter().skip(later.start + 1 - first)) {
            *back = row[i + 1];
        }
        for (pair, back) in
            map[pair_index(length, [i, later.start])..][..later.len()].iter_mut().zip(back)
        {
            *pair = (0.5 * (*pair + back)).sqrt();
        }
    }
}
