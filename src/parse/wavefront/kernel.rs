//! The recurrence on one slice, for every semiring and vector width:
//!
//! ```text
//! out[row][column] = ⊕ over inputs:  source[row - row_shift][column + column_shift]
//!                                    ⊗ weight(i, j = i + row, k = j + column, l = i + d + column)
//! ```
//!
//! Corners i and l do not depend on the row, so their part of each term is worked out once for
//! each column. Several rows are computed together, which spreads the cost of walking the terms.
//! Closures would not be compiled for the chosen instructions, so the inner code has none.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, dispatch};

use super::factors::{Factors, Term};
use super::geometry::{Place, overlap};
use super::lanes::Lane;
use super::slice::Slice;
use crate::vector::Vectors;

/// A sum, a product and a factor for each of these rows fill sixteen registers.
const ROWS_AT_ONCE: usize = 4;

pub(super) struct Input<'a, W> {
    pub factors: &'a Factors<W>,
    pub source: &'a Slice<W>,
    pub row_shift: usize,
    pub column_shift: usize,
}

impl<W> Input<'_, W> {
    /// The rows that have a source.
    fn rows(&self) -> Range<usize> {
        self.source.region.rows.start + self.row_shift..self.source.region.rows.end + self.row_shift
    }
}

/// Fills every cell of `out`.
pub(super) fn fill<W: Lane>(
    vectors: Vectors,
    out: &mut Slice<W>,
    place: Place,
    inputs: &[Input<W>],
) {
    dispatch!(vectors.level, simd => fill_with(simd, out, place, inputs));
}

#[inline(always)]
fn fill_with<S: Simd, W: Lane>(simd: S, out: &mut Slice<W>, place: Place, inputs: &[Input<W>]) {
    let lanes = W::Vector::<S>::LEN;
    let (all_rows, columns) = (out.region.rows.clone(), out.region.columns.clone());
    let mut active: Vec<&Input<W>> = Vec::with_capacity(inputs.len());
    let mut outer: Vec<W::Vector<S>> = Vec::new();
    let mut rows = all_rows.start..all_rows.start;
    while rows.end < all_rows.end {
        // The next run of rows that all have the same inputs.
        let changes = inputs.iter().flat_map(|input| [input.rows().start, input.rows().end]);
        rows = rows.end..changes.filter(|&row| row > rows.end).fold(all_rows.end, usize::min);
        active.clear();
        active.extend(inputs.iter().filter(|input| !overlap(&input.rows(), &rows).is_empty()));
        outer.clear();
        for column in columns.clone().step_by(lanes) {
            for input in &active {
                for term in &input.factors.terms {
                    outer.push(outer_corners(simd, term, place, column));
                }
            }
        }
        if rows.len() < ROWS_AT_ONCE {
            for row in rows.clone() {
                fill_rows::<S, W, 1>(simd, out, place.i, row, &active, &outer);
            }
        } else {
            for row in rows.clone().step_by(ROWS_AT_ONCE) {
                // The last group overlaps the one before it.
                fill_rows::<S, W, ROWS_AT_ONCE>(
                    simd,
                    out,
                    place.i,
                    row.min(rows.end - ROWS_AT_ONCE),
                    &active,
                    &outer,
                );
            }
        }
    }
}

/// A term's constant with its corners i and l.
#[inline(always)]
fn outer_corners<S: Simd, W: Lane>(
    simd: S,
    term: &Term<W>,
    Place { i, d }: Place,
    column: usize,
) -> W::Vector<S> {
    let [first, .., fourth] = &term.corners;
    let scalar = W::Vector::splat(
        simd,
        if first.is_empty() { term.constant } else { term.constant.times(first[i]) },
    );
    if fourth.is_empty() {
        scalar
    } else {
        W::times_lanes::<S>(scalar, load(simd, fourth, i + d + column))
    }
}

#[inline(always)]
fn load<S: Simd, W: Lane>(simd: S, values: &[W], start: usize) -> W::Vector<S> {
    W::Vector::from_slice(simd, &values[start..start + W::Vector::<S>::LEN])
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the rows are registers, indexed in step")]
fn fill_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    out: &mut Slice<W>,
    i: usize,
    first_row: usize,
    inputs: &[&Input<W>],
    mut outer: &[W::Vector<S>],
) {
    let (lanes, stride, j) = (W::Vector::<S>::LEN, out.stride, i + first_row);
    let zero = W::Vector::splat(simd, W::ZERO);
    for column in out.region.columns.clone().step_by(lanes) {
        let mut sum = [zero; ROWS];
        for input in inputs {
            let source =
                input.source.onward(first_row - input.row_shift, column + input.column_shift);
            let mut product = [zero; ROWS];
            for row in 0..ROWS {
                product[row] = load(simd, source, row * input.source.stride);
            }
            let mut terms = &input.factors.terms[..];
            for &size in &input.factors.sizes {
                let mut factor = term_rows::<S, W, ROWS>(simd, &terms[0], outer[0], j, column);
                for (term, &outer) in terms[1..size].iter().zip(&outer[1..size]) {
                    let values = term_rows::<S, W, ROWS>(simd, term, outer, j, column);
                    for row in 0..ROWS {
                        factor[row] = W::plus_lanes::<S>(factor[row], values[row]);
                    }
                }
                for row in 0..ROWS {
                    product[row] = W::times_lanes::<S>(product[row], factor[row]);
                }
                (terms, outer) = (&terms[size..], &outer[size..]);
            }
            for row in 0..ROWS {
                sum[row] = W::plus_lanes::<S>(sum[row], product[row]);
            }
        }
        let target = out.onward_mut(first_row, column);
        for row in 0..ROWS {
            sum[row].store_slice(&mut target[row * stride..][..lanes]);
        }
    }
}

/// A term at each of the rows from `j` on, given its [`outer_corners`].
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the rows are registers, indexed in step")]
fn term_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    term: &Term<W>,
    outer: W::Vector<S>,
    j: usize,
    column: usize,
) -> [W::Vector<S>; ROWS] {
    let [_, second, third, _] = &term.corners;
    let mut values = [outer; ROWS];
    if let Some(second) = second.get(j..j + ROWS) {
        for row in 0..ROWS {
            values[row] = W::times_lanes::<S>(values[row], W::Vector::splat(simd, second[row]));
        }
    }
    if let Some(third) = third.get(j + column..j + column + ROWS - 1 + W::Vector::<S>::LEN) {
        for row in 0..ROWS {
            values[row] = W::times_lanes::<S>(values[row], load(simd, third, row));
        }
    }
    values
}
