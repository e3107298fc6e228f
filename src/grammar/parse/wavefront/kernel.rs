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
use smallvec::SmallVec;

use super::factors::Factors;
use super::geometry::Place;
use super::lanes::{Lane, load};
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

/// An input whose weight is the same for all cells, as that of an insert rule is.
struct UniformStream<'a, W, V> {
    source: &'a [W],
    stride: usize,
    weight: V,
}

/// A term within one run of rows.
struct Operand<'a, W> {
    /// By row, or empty.
    second: &'a [W],
    /// By row plus column, or empty.
    third: &'a [W],
    ends_factor: bool,
}

/// A run of rows that all have the same inputs. Most slices are too small to pay for an allocation.
struct Run<'a, W, V> {
    uniform: SmallVec<[UniformStream<'a, W, V>; 4]>,
    streams: SmallVec<[Stream<'a, W>; 4]>,
    operands: SmallVec<[Operand<'a, W>; 16]>,
    /// The constant and the corners i and l of each operand, for one vector of columns after another.
    outer: SmallVec<[V; 64]>,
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
    let (uniform, streams, operands, outer) = Default::default();
    let mut run = Run { uniform, streams, operands, outer, columns: columns.len() };
    let mut rows = all_rows.start..all_rows.start;
    while rows.end < all_rows.end {
        let changes =
            inputs.iter().flat_map(|input| [input.source.rows.start, input.source.rows.end]);
        rows = rows.end..changes.filter(|&row| row > rows.end).fold(all_rows.end, usize::min);
        run.prepare(simd, inputs, place, rows.start, columns.start);
        let target = out.onward_mut(rows.start, columns.start);
        if rows.len() < ROWS_AT_ONCE {
            fill_run::<S, W, 1>(simd, target, stride, rows.len(), &run);
        } else {
            fill_run::<S, W, ROWS_AT_ONCE>(simd, target, stride, rows.len(), &run);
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
        self.uniform.clear();
        self.streams.clear();
        self.operands.clear();
        let mut terms = SmallVec::<[_; 16]>::new();
        for Input { factors, source } in inputs {
            if !source.rows.contains(&row) {
                continue;
            }
            let (scales, (source, stride)) = (source.scales(row), source.onward(row, column));
            if let Some(weight) = factors.uniform(i).filter(|_| scales.is_empty()) {
                self.uniform.push(UniformStream { source, stride, weight: V::splat(simd, weight) });
                continue;
            }
            let first = self.operands.len();
            for term in &factors.terms {
                terms.push(term);
                self.operands.push(Operand {
                    second: term.corners[1].get(i + row..).unwrap_or_default(),
                    third: term.corners[2].get(i + row + column..).unwrap_or_default(),
                    ends_factor: term.ends_factor,
                });
            }
            self.streams.push(Stream { source, stride, scales, terms: first..self.operands.len() });
        }
        self.outer.clear();
        self.outer.reserve(terms.len() * self.columns.div_ceil(V::LEN));
        for l in (i + d + column..).step_by(V::LEN).take(self.columns.div_ceil(V::LEN)) {
            for term in &terms {
                let (scalar, fourth) = (V::splat(simd, term.at_first_corner(i)), &term.corners[3]);
                self.outer.push(match fourth.is_empty() {
                    true => scalar,
                    false => W::times_lanes::<S>(scalar, load(simd, fourth, l)),
                });
            }
        }
    }
}

/// One vector from each of some rows.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the rows are registers, indexed in step")]
fn load_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    values: &[W],
    stride: usize,
    [first_row, column]: [usize; 2],
) -> [W::Vector<S>; ROWS] {
    // With a stride that cannot overflow, one check of bounds serves all rows.
    let stride = stride as u32 as usize;
    let start = first_row * stride + column;
    let window = &values[start..start + (ROWS - 1) * stride + W::Vector::<S>::LEN];
    let mut rows = [W::Vector::splat(simd, W::ZERO); ROWS];
    for row in 0..ROWS {
        rows[row] = load(simd, window, row * stride);
    }
    rows
}

#[inline(always)]
fn fill_run<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    target: &mut [W],
    stride: usize,
    rows: usize,
    run: &Run<W, W::Vector<S>>,
) {
    let (lanes, stride) = (W::Vector::<S>::LEN, stride as u32 as usize);
    let (uniform, streams, operands) = (&run.uniform[..], &run.streams[..], &run.operands[..]);
    for first_row in (0..rows).step_by(ROWS) {
        let mut outer = &run.outer[..];
        for column in (0..run.columns).step_by(lanes) {
            // The last group overlaps the one before it. Positions are 16-bit, and saying so
            // spares the checks for overflow.
            let cell = [usize::from(first_row.min(rows - ROWS) as u16), usize::from(column as u16)];
            let mut sum = [W::Vector::splat(simd, W::ZERO); ROWS];
            for stream in streams {
                let terms = (&operands[stream.terms.clone()], &outer[stream.terms.start..]);
                let product = weighted_rows::<S, W, ROWS>(simd, stream, terms, cell);
                for row in 0..ROWS {
                    sum[row] = W::plus_lanes::<S>(sum[row], product[row]);
                }
            }
            for &UniformStream { source, stride, weight } in uniform {
                let values = load_rows::<S, W, ROWS>(simd, source, stride, cell);
                for row in 0..ROWS {
                    sum[row] =
                        W::plus_lanes::<S>(sum[row], W::times_lanes::<S>(values[row], weight));
                }
            }
            let start = cell[0] * stride + cell[1];
            let window = &mut target[start..start + (ROWS - 1) * stride + lanes];
            for row in 0..ROWS {
                sum[row].store_slice(&mut window[row * stride..row * stride + lanes]);
            }
            outer = &outer[operands.len()..];
        }
    }
}

/// A stream's values times its weight, at each of the rows from a cell on.
#[inline(always)]
fn weighted_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    stream: &Stream<W>,
    (operands, outer): (&[Operand<W>], &[W::Vector<S>]),
    cell: [usize; 2],
) -> [W::Vector<S>; ROWS] {
    let mut product = load_rows::<S, W, ROWS>(simd, stream.source, stream.stride, cell);
    if let Some(scales) = stream.scales.get(cell[0]..cell[0] + ROWS) {
        for row in 0..ROWS {
            product[row] = W::times_lanes::<S>(product[row], W::Vector::splat(simd, scales[row]));
        }
    }
    let mut terms = operands.iter().zip(outer);
    while let Some((mut operand, &outer)) = terms.next() {
        let mut factor = term_rows::<S, W, ROWS>(simd, operand, outer, cell);
        while !operand.ends_factor
            && let Some((next, &outer)) = terms.next()
        {
            operand = next;
            let values = term_rows::<S, W, ROWS>(simd, operand, outer, cell);
            for row in 0..ROWS {
                factor[row] = W::plus_lanes::<S>(factor[row], values[row]);
            }
        }
        for row in 0..ROWS {
            product[row] = W::times_lanes::<S>(product[row], factor[row]);
        }
    }
    product
}

/// A term at each of the rows from `first_row` on.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "the rows are registers, indexed in step")]
fn term_rows<S: Simd, W: Lane, const ROWS: usize>(
    simd: S,
    operand: &Operand<W>,
    outer: W::Vector<S>,
    [first_row, column]: [usize; 2],
) -> [W::Vector<S>; ROWS] {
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
