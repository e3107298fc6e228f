//! The recurrence on one slice, for every semiring and vector width:
//!
//! ```text
//! out[row][column] = ⊕ over inputs:  source[row][column]
//!                                    ⊗ weight(i, j = i + row, k = j + column, l = i + d + column)
//! ```
//!
//! Corners i and l do not depend on the row, so their part of each term is worked out once for
//! each column. Several rows are computed together, which spreads the cost of walking the terms.
//! Closures would not be compiled for the chosen instructions, so the inner code has none.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, dispatch};

use super::factors::Factors;
use super::geometry::Place;
use super::lanes::Lane;
use super::slice::Slice;
use super::source::Source;
use crate::runtime::Vectors;

/// A sum, a product and a factor for each of these rows fill sixteen registers.
const ROWS_AT_ONCE: usize = 4;

pub(super) struct Input<'a, W> {
    pub factors: &'a Factors<W>,
    pub source: Source<'a, W>,
}

/// An input within one run of rows, with its places counted from the run's first cell.
struct Stream<'a, W> {
    source: &'a [W],
    stride: usize,
    scales: &'a [W],
    terms: Range<usize>,
}

/// A term within one run of rows.
struct Operand<'a, W> {
    /// By row, or empty.
    second: &'a [W],
    /// By row plus column, or empty.
    third: &'a [W],
    ends_factor: bool,
}

/// A run of rows that all have the same inputs.
struct Run<'a, W, V> {
    streams: Vec<Stream<'a, W>>,
    operands: Vec<Operand<'a, W>>,
    /// The constant and the corners i and l of each operand, for one vector of columns after another.
    outer: Vec<V>,
    columns: usize,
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
    let (all_rows, columns, stride) =
        (out.region.rows.clone(), out.region.columns.clone(), out.stride);
    let vectors = columns.len().div_ceil(W::Vector::<S>::LEN);
    let terms: usize = inputs.iter().map(|input| input.factors.terms.len()).sum();
    let mut run = Run {
        streams: Vec::with_capacity(inputs.len()),
        operands: Vec::with_capacity(terms),
        outer: Vec::with_capacity(terms * vectors),
        columns: columns.len(),
    };
    let mut rows = all_rows.start..all_rows.start;
    while rows.end < all_rows.end {
        let changes =
            inputs.iter().flat_map(|input| [input.source.rows.start, input.source.rows.end]);
        rows = rows.end..changes.filter(|&row| row > rows.end).fold(all_rows.end, usize::min);
        run.prepare(simd, inputs, place, rows.start, columns.start);
        let target = out.onward_mut(rows.start, columns.start);
        if rows.len() < ROWS_AT_ONCE {
            for row in 0..rows.len() {
                fill_rows::<S, W, 1>(simd, target, stride, row, &run);
            }
        } else {
            for row in (0..rows.len()).step_by(ROWS_AT_ONCE) {
                // The last group overlaps the one before it.
                fill_rows::<S, W, ROWS_AT_ONCE>(
                    simd,
                    target,
                    stride,
                    row.min(rows.len() - ROWS_AT_ONCE),
                    &run,
                );
            }
        }
    }
}

impl<'a, W: Lane, V> Run<'a, W, V> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        inputs: &'a [Input<W>],
        Place { i, d }: Place,
        row: usize,
        column: usize,
    ) where
        V: SimdBase<S, Element = W>,
        W: Lane<Vector<S> = V>,
    {
        let active = || inputs.iter().filter(|input| input.source.rows.contains(&row));
        self.streams.clear();
        self.operands.clear();
        for Input { factors, source } in active() {
            let first = self.operands.len();
            self.operands.extend(factors.terms.iter().map(|term| Operand {
                second: term.corners[1].get(i + row..).unwrap_or_default(),
                third: term.corners[2].get(i + row + column..).unwrap_or_default(),
                ends_factor: term.ends_factor,
            }));
            let (scales, (source, stride)) = (source.scales(row), source.onward(row, column));
            self.streams.push(Stream { source, stride, scales, terms: first..self.operands.len() });
        }
        let count = self.operands.len();
        self.outer.resize(count * self.columns.div_ceil(V::LEN), V::splat(simd, W::ONE));
        for (index, term) in active().flat_map(|input| &input.factors.terms).enumerate() {
            let [first, .., fourth] = &term.corners;
            let scalar = V::splat(
                simd,
                first.get(i).map_or(term.constant, |&letter| term.constant.times(letter)),
            );
            for (vector, outer) in self.outer[index..].iter_mut().step_by(count).enumerate() {
                *outer = scalar;
                if !fourth.is_empty() {
                    *outer = W::times_lanes::<S>(
                        scalar,
                        load(simd, fourth, i + d + column + vector * V::LEN),
                    );
                }
            }
        }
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
    target: &mut [W],
    stride: usize,
    first_row: usize,
    run: &Run<W, W::Vector<S>>,
) {
    let (lanes, zero) = (W::Vector::<S>::LEN, W::Vector::splat(simd, W::ZERO));
    let target = &mut target[first_row * stride..];
    for (vector, column) in (0..run.columns).step_by(lanes).enumerate() {
        let outer = &run.outer[vector * run.operands.len()..];
        let mut sum = [zero; ROWS];
        for stream in &run.streams {
            let source = &stream.source[first_row * stream.stride..];

            let mut product = [zero; ROWS];
            for row in 0..ROWS {
                product[row] = load(simd, source, row * stream.stride + column);
            }
            if let Some(scales) = stream.scales.get(first_row..first_row + ROWS) {
                for row in 0..ROWS {
                    product[row] =
                        W::times_lanes::<S>(product[row], W::Vector::splat(simd, scales[row]));
                }
            }
            let mut terms =
                run.operands[stream.terms.clone()].iter().zip(&outer[stream.terms.start..]);
            while let Some((mut operand, &outer)) = terms.next() {
                let mut factor = term_rows::<S, W, ROWS>(simd, operand, outer, first_row, column);
                while !operand.ends_factor
                    && let Some((next, &outer)) = terms.next()
                {
                    operand = next;
                    let values = term_rows::<S, W, ROWS>(simd, operand, outer, first_row, column);
                    for row in 0..ROWS {
                        factor[row] = W::plus_lanes::<S>(factor[row], values[row]);
                    }
                }
                for row in 0..ROWS {
                    product[row] = W::times_lanes::<S>(product[row], factor[row]);
                }
            }
            for row in 0..ROWS {
                sum[row] = W::plus_lanes::<S>(sum[row], product[row]);
            }
        }

        for row in 0..ROWS {
            sum[row].store_slice(&mut target[row * stride + column..][..lanes]);
        }
    }
}

/// A term at each of the rows from `first_row` on.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the rows are registers, indexed in step")]
fn term_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    operand: &Operand<W>,
    outer: W::Vector<S>,
    first_row: usize,
    column: usize,
) -> [W::Vector<S>; ROWS] {
    // Positions are 16-bit. Saying so spares the checks for overflow.
    let (first_row, column) = (usize::from(first_row as u16), usize::from(column as u16));
    let mut values = [outer; ROWS];
    if let Some(second) = operand.second.get(first_row..first_row + ROWS) {
        for row in 0..ROWS {
            values[row] = W::times_lanes::<S>(values[row], W::Vector::splat(simd, second[row]));
        }
    }
    if let Some(third) =
        operand.third.get(first_row + column..first_row + column + ROWS - 1 + W::Vector::<S>::LEN)
    {
        for row in 0..ROWS {
            values[row] = W::times_lanes::<S>(values[row], load(simd, third, row));
        }
    }
    values
}
