//! Lets similar amino acids match in part.
//!
//! Two words match by the product, over their letters, of 2^(strength · BLOSUM62) scaled to a
//! unit diagonal. That is one 20 by 20 matrix applied along each letter of a table of words.

use fearless_simd::{Simd, SimdBase, f32x16};

use crate::protein::amino_acid::{BLOSUM62, COUNT};

/// Tables hold this many vectors side by side.
pub(super) const LANES: usize = 16;
/// Outputs that are summed at once, in registers.
const BLOCK: usize = 4;

/// One word's entry in a table.
pub(super) type Lanes = [f32; LANES];

pub(super) struct Smoothing([[f32; COUNT]; COUNT]);

impl Smoothing {
    pub fn new(strength: f64) -> Self {
        let score = |one: usize, other: usize| f64::from(BLOSUM62[one][other]);
        let entry = |one, other| {
            (strength * (score(one, other) - (score(one, one) + score(other, other)) / 2.0)).exp2()
                as f32
        };
        Self(std::array::from_fn(|one| std::array::from_fn(|other| entry(one, other))))
    }

    /// Smooths a table of all words of some length, in place.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, table: &mut [Lanes]) {
        let mut step = 1;
        while step < table.len() {
            for block in table.chunks_exact_mut(step * COUNT) {
                for first in 0..step {
                    self.mix(simd, &mut block[first..], step);
                }
            }
            step *= COUNT;
        }
    }

    /// Mixes the twenty words that differ in one letter.
    #[inline(always)]
    fn mix<S: Simd>(&self, simd: S, words: &mut [Lanes], step: usize) {
        let zero = f32x16::splat(simd, 0.0);
        let mut given = [zero; COUNT];
        for (letter, given) in given.iter_mut().enumerate() {
            *given = f32x16::load_array_ref(simd, &words[letter * step]);
        }
        for (block, rows) in self.0.as_chunks::<BLOCK>().0.iter().enumerate() {
            let mut sums = [zero; BLOCK];
            for (letter, &given) in given.iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum += given * row[letter];
                }
            }
            for (place, sum) in sums.into_iter().enumerate() {
                sum.store_array(&mut words[(block * BLOCK + place) * step]);
            }
        }
    }
}
