//! The best alignment without gaps, in saturating int8: HMMER's SSV filter.
//!
//! Each lane follows one diagonal. The query is closed into a ring with a barrier at the joint, so
//! a diagonal that leaves it comes in again, and no vector is ever shifted.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i8x64};
use serde::{Deserialize, Serialize};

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
    /// Takes the base-2 logarithm of the odds of each letter at each position.
    pub fn new(length: usize, letters: usize, bits: impl Fn(usize, usize) -> f32) -> Self {
        let period = (length + 1).next_multiple_of(LANES);
        let mut scores = vec![i8::MIN; 2 * period * letters];
        for (letter, ring) in scores.chunks_exact_mut(2 * period).enumerate() {
            for (position, score) in ring[..length].iter_mut().enumerate() {
                *score = (UNITS_PER_BIT * bits(position, letter)).round() as i8;
            }
            ring.copy_within(..period, period);
        }
        Self { period, scores }
    }

    /// The best score, less what a target gains by its length.
    pub fn bits(&self, codes: &[u8], vectors: Vectors) -> f64 {
        self.score(codes, vectors) - (codes.len() as f64).log2()
    }

    /// In bits. It is exact up to 32, and otherwise over 32.
    pub fn score(&self, codes: &[u8], vectors: Vectors) -> f64 {
        let best = dispatch!(vectors.level, simd => {
            let (mut best, mut first) = (i8::MIN, 0);
            while first < self.period {
                let (score, lanes) = match (self.period - first) / LANES {
                    1 => self.band::<_, 1>(simd, codes, first),
                    2 => self.band::<_, 2>(simd, codes, first),
                    4.. if has_room_for_four(simd) => self.band::<_, 4>(simd, codes, first),
                    4 => self.band::<_, 2>(simd, codes, first),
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
        // In 32 bits a row's end cannot overflow, which saves half of the checks of each row.
        let (mut best, stride) = (running, 2 * self.period as u32);
        for lap in codes.chunks(self.period) {
            for (offset, &code) in (first as u32..).zip(lap) {
                let start = (u32::from(code) * stride + offset) as usize;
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

/// Narrower vectors would take more registers than there are.
#[inline(always)]
fn has_room_for_four<S: Simd>(_: S) -> bool {
    <S::i8s as SimdBase<S>>::LEN == LANES
}
