//! Local alignments with affine gaps, summed (Forward) or maximised (Viterbi).
//!
//! With a row j for each residue of the target and a column i for each of the query, the weight of
//! the alignments that end in a match, an insertion or a deletion is
//!
//! ```text
//! M[j, i] = odds(j, i) (1 ⊕ M[j-1, i-1] ⊕ I[j-1, i-1] ⊕ D[j-1, i-1])
//! I[j, i] = M[j-1, i] open(i) ⊕ I[j-1, i] extend
//! D[j, i] = M[j, i-1] open(i-1) ⊕ D[j, i-1] extend
//! ```
//!
//! The query is striped over the lanes (Farrar 2007). Deletions that cross from one lane into the
//! next are added exactly, by a prefix scan. Every vector width does the same sums in the same order.
//!
//! Viterbi adds logarithms. Forward multiplies floats on one scale for each row, so an alignment of
//! over 100 bits hides from its sum those that start after it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use serde::{Deserialize, Serialize};

use crate::runtime::Vectors;

pub(super) const LANES: usize = 16;
/// All weights are divided by 2 to this power whenever one passes that.
const RESCALING_BITS: i32 = 40;
/// Smaller weights add nothing, and would soon be subnormal, which is slow.
const NEGLIGIBLE: f32 = 1e-20;

/// Sixteen positions of the query that lie equally far apart.
#[derive(
    Clone, Copy, Debug, Default, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(C, align(64))]
pub struct Stripe(pub [f32; LANES]);

impl Stripe {
    pub fn log2(&self) -> Self {
        Self(self.0.map(f32::log2))
    }
}

/// The gaps of one query. Its methods take the odds as a function from a row to its stripes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Aligner {
    length: usize,
    opening: Vec<Stripe>,
    log_opening: Vec<Stripe>,
    extension: f32,
}

/// Forward's semiring is (+, ×) on odds, and Viterbi's is (max, +) on their logarithms.
#[inline(always)]
fn plus<S: Simd, const IS_VITERBI: bool>(one: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    if IS_VITERBI { one.max(other) } else { one + other }
}

#[inline(always)]
fn times<S: Simd, const IS_VITERBI: bool>(one: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    if IS_VITERBI { one + other } else { one * other }
}

/// `sum ⊕ other ⊗ weight`
#[inline(always)]
fn add<S: Simd, const IS_VITERBI: bool>(
    sum: f32x16<S>,
    other: f32x16<S>,
    weight: f32,
) -> f32x16<S> {
    plus::<S, IS_VITERBI>(sum, if IS_VITERBI { other + weight } else { other * weight })
}

impl Aligner {
    /// Takes the weight of opening a gap after each position, and that of each further residue.
    pub fn new(opening: &[f32], extension: f32) -> Self {
        let (length, empty) = (opening.len(), Vec::new);
        let mut aligner = Self { length, opening: empty(), log_opening: empty(), extension };
        aligner.opening = aligner.striped(|position| opening[position]);
        aligner.log_opening = aligner.opening.iter().map(Stripe::log2).collect();
        aligner
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// The stripes in a row.
    pub fn stripes(&self) -> usize {
        self.length.div_ceil(LANES)
    }

    /// The position in each lane of each stripe. Some lie past the query's end.
    pub fn positions(&self) -> impl Iterator<Item = [usize; LANES]> + use<> {
        let stripes = self.stripes();
        (0..stripes).map(move |stripe| std::array::from_fn(|lane| lane * stripes + stripe))
    }

    /// A value for each position, and zeros past the end.
    pub fn striped(&self, value: impl Fn(usize) -> f32) -> Vec<Stripe> {
        let padded = |position| if position < self.length { value(position) } else { 0.0 };
        self.positions().map(|lanes| Stripe(lanes.map(padded))).collect()
    }

    pub fn at(&self, row: &[Stripe], position: usize) -> f32 {
        row[position % self.stripes()].0[position / self.stripes()]
    }

    /// The base-2 logarithm of the summed weights of all alignments within some rows.
    pub fn forward<'a>(
        &self,
        odds: impl Fn(usize) -> &'a [Stripe],
        rows: Range<usize>,
        vectors: Vectors,
    ) -> f64 {
        dispatch!(vectors.level, simd => self.pass::<_, false>(simd, &odds, rows, None).0)
    }

    /// The positions in the query and the rows that the best alignment pairs, in order. It takes the
    /// base-2 logarithms of the odds.
    pub fn viterbi<'a>(
        &self,
        bits: impl Fn(usize) -> &'a [Stripe],
        mut rows: Range<usize>,
        vectors: Vectors,
    ) -> Vec<[usize; 2]> {
        let best_end = |rows, kept: Option<&mut Vec<Stripe>>| dispatch!(vectors.level, simd => self.pass::<_, true>(simd, &bits, rows, kept).1);
        // Only the rows that an alignment can well span are kept, so long targets take no more memory.
        let span = 2 * self.length + 500;
        if rows.len() > span {
            let end = best_end(rows.clone(), None) + 1;
            rows = end.saturating_sub(span).max(rows.start)..end;
        }
        let mut matches = Vec::new();
        let end = best_end(rows.clone(), Some(&mut matches));
        let pairs = self.trace(&matches, |row| bits(rows.start + row), end - rows.start);
        pairs.into_iter().rev().map(|[position, row]| [position, rows.start + row]).collect()
    }

    /// Returns Forward's logarithm of the sum, or Viterbi's best row. `V` chooses Viterbi, and
    /// `kept` gets every row of M.
    #[inline(always)]
    fn pass<'a, S: Simd, const V: bool>(
        &self,
        simd: S,
        odds: &impl Fn(usize) -> &'a [Stripe],
        rows: Range<usize>,
        mut kept: Option<&mut Vec<Stripe>>,
    ) -> (f64, usize) {
        let (never, mut entry) = if V { (f32::NEG_INFINITY, 0.0) } else { (0.0, 1.0) };
        let extended = |residues: usize| match self.extension.powi(residues as i32) {
            _ if V => self.extension.log2() * residues as f32,
            weight => {
                if weight > NEGLIGIBLE {
                    weight
                } else {
                    0.0
                }
            }
        };
        let (zero, stripes) = (f32x16::splat(simd, never), self.stripes());
        let within_lane = Vec::from_iter((0..stripes).map(extended));
        let across_lanes = [1, 2, 4, 8].map(|lanes| extended(lanes * stripes));
        let (opening, extension) =
            (if V { &self.log_opening } else { &self.opening }, f32x16::splat(simd, extended(1)));
        // By stripe: M ⊕ I ⊕ D without the deletions from other lanes, the next row's I, and M.
        let mut cells = vec![[zero; 3]; stripes];
        let (mut carried, mut total, mut exponent) = (zero, zero, 0);
        let (mut best, mut best_row) = (never, rows.start);
        for row in rows {
            let last = add::<S, V>(cells[stripes - 1][0], carried, within_lane[stripes - 1]);
            let (mut diagonal, mut deleted) = (last.shift_elements_right::<1>(never), zero);
            let inputs = odds(row).iter().zip(opening).zip(&within_lane);
            for ([any, inserted, matched], ((odds, opening), &decay)) in
                cells.iter_mut().zip(inputs)
            {
                let before = plus::<S, V>(diagonal, f32x16::splat(simd, entry));
                let new = times::<S, V>(before, f32x16::load_array_ref(simd, &odds.0));
                let opened = times::<S, V>(new, f32x16::load_array_ref(simd, &opening.0));
                diagonal = add::<S, V>(*any, carried, decay);
                *any = plus::<S, V>(plus::<S, V>(new, *inserted), deleted);
                *inserted = plus::<S, V>(opened, times::<S, V>(*inserted, extension));
                deleted = plus::<S, V>(opened, times::<S, V>(deleted, extension));
                total = plus::<S, V>(total, new);
                if V {
                    *matched = new;
                }
            }
            let mut scan = deleted.shift_elements_right::<1>(never);
            scan = add::<S, V>(scan, scan.shift_elements_right::<1>(never), across_lanes[0]);
            scan = add::<S, V>(scan, scan.shift_elements_right::<2>(never), across_lanes[1]);
            scan = add::<S, V>(scan, scan.shift_elements_right::<4>(never), across_lanes[2]);
            carried = add::<S, V>(scan, scan.shift_elements_right::<8>(never), across_lanes[3]);
            if let Some(kept) = &mut kept {
                kept.extend(cells.iter().map(|cell| Stripe(cell[2].to_array())));
            }
            if V && total.simd_gt(best).any_true() {
                (best, best_row) = (total.reduce_max(), row);
            }
            if !V && total.simd_gt(2_f32.powi(RESCALING_BITS)).any_true() {
                let factor = 2_f32.powi(-RESCALING_BITS);
                for value in cells.as_flattened_mut() {
                    *value *= factor;
                }
                (carried, total) = (carried * factor, total * factor);
                entry = if entry > NEGLIGIBLE { entry * factor } else { 0.0 };
                exponent += RESCALING_BITS;
            }
        }
        (f64::from(total.reduce_sum()).log2() + f64::from(exponent), best_row)
    }

    /// From the last pair to the first. Gaps are not stored, so each is found among the matches.
    fn trace<'a>(
        &self,
        matches: &[Stripe],
        bits: impl Fn(usize) -> &'a [Stripe],
        end: usize,
    ) -> Vec<[usize; 2]> {
        let stored =
            |[position, row]: [usize; 2]| self.at(&matches[row * self.stripes()..], position);
        let last =
            (0..self.length).rev().max_by(|&a, &b| stored([a, end]).total_cmp(&stored([b, end])));
        let (mut pairs, extension) =
            (Vec::from_iter(last.map(|position| [position, end])), self.extension.log2());
        while let Some(&here @ [position, row]) = pairs.last().filter(|pair| !pair.contains(&0)) {
            let diagonal = [position - 1, row - 1];
            let mut best = (stored(diagonal), diagonal);
            if best.0 + self.at(bits(row), position) < stored(here) {
                let inserting = (0..row - 1).rev().map(|from| [position - 1, from]);
                let deleting = (0..position - 1).rev().map(|from| [from, row - 1]);
                for (cell, gap) in inserting.zip(0..).chain(deleting.zip(0..)) {
                    let score =
                        stored(cell) + self.at(&self.log_opening, cell[0]) + extension * gap as f32;
                    best = if score > best.0 { (score, cell) } else { best };
                }
            }
            if best.0 <= 0.0 {
                break;
            }
            pairs.push(best.1);
        }
        pairs
    }
}
