//! The best alignment without gaps, in saturating int8: HMMER's SSV filter.
//!
//! Each lane follows one diagonal. The query is closed into a ring with a barrier at the joint, so
//! a diagonal that leaves it comes in again, and no vector is ever shifted.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i8x64};
use serde::{Deserialize, Serialize};

use crate::protein::amino_acid::COUNT;
use crate::runtime::Vectors;

const LANES: usize = 64;
const UNITS_PER_BIT: f32 = 4.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    /// The positions of the ring.
    period: usize,
    /// For each code, its scores twice around the ring.
    scores: Vec<i8>,
}

impl Filter {
    /// Takes the odds of each code at each position.
    pub fn new(odds: &[[f32; COUNT + 1]]) -> Self {
        let period = (odds.len() + 1).next_multiple_of(LANES);
        let ring = |code: usize| {
            let score =
                move |row: &[f32; COUNT + 1]| (UNITS_PER_BIT * row[code].log2()).round() as i8;
            odds.iter().map(score).chain(std::iter::repeat(i8::MIN)).take(period)
        };
        Self { period, scores: (0..=COUNT).flat_map(|code| ring(code).chain(ring(code))).collect() }
    }

    /// In bits. It is exact up to 32, and otherwise over 32.
    pub fn score(&self, codes: &[u8], vectors: Vectors) -> f64 {
        let best = dispatch!(vectors.level, simd => {
            let (mut best, mut first) = (i8::MIN, 0);
            while first < self.period {
                let (score, lanes) = match (self.period - first) / LANES {
                    1 => self.band::<_, 1>(simd, codes, first),
                    2 | 4 => self.band::<_, 2>(simd, codes, first),
                    _ => self.band::<_, 3>(simd, codes, first),
                };
                (best, first) = (best.max(score), first + lanes);
            }
            best
        });
        (f64::from(best) - f64::from(i8::MIN)) / f64::from(UNITS_PER_BIT)
    }

    /// The best score on some neighbouring diagonals, and their number. The least int8 stands for
    /// zero, so saturation starts a new alignment for free.
    #[inline(always)]
    fn band<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        codes: &[u8],
        first: usize,
    ) -> (i8, usize) {
        let mut running = [i8x64::splat(simd, i8::MIN); VECTORS];
        let (mut best, stride) = (running, 2 * self.period);
        for lap in codes.chunks(self.period) {
            for (offset, &code) in (first..).zip(lap) {
                let start = usize::from(code) * stride + offset;
                let scores = self.scores[start..start + VECTORS * LANES].as_chunks::<LANES>().0;
                for vector in 0..VECTORS {
                    running[vector] = running[vector]
                        .saturating_add(i8x64::load_array_ref(simd, &scores[vector]));
                    best[vector] = best[vector].max(running[vector]);
                }
            }
        }
        for vector in 1..VECTORS {
            best[0] = best[0].max(best[vector]);
        }
        (best[0].reduce_max(), VECTORS * LANES)
    }
}
