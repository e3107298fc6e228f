//! Matrix products whose left rows are read in place, through a table of neighbours if need be.
//!
//! Every sum runs in the same order and is rounded alike at every vector width, so all agree exactly.
//! SSE has to emulate the fused multiply-add for that.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::{Matrix, Taps};
use crate::runtime::Vectors;

/// The columns of a product come in multiples of this.
pub const LANES: usize = 16;
/// Twelve sums of eight lanes fill the registers of AVX2.
const TILE_ROWS: usize = 6;
/// It divides every width.
const TRANSPOSED_TILE_ROWS: usize = 4;
/// So many rows of both factors stay in the first cache.
const ROWS_AT_ONCE: usize = 96;
/// So many columns of a wide right factor serve all rows while they are in the cache.
const COLUMNS_AT_ONCE: usize = 2_048;

/// What a row reads where it has no neighbour.
static ZEROS: [f32; 256] = [0.0; 256];

/// A left factor. With taps, a row stands for its neighbours side by side.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub values: &'a [f32],
    pub width: usize,
    pub taps: Option<&'a Taps>,
}

impl<'a> Rows<'a> {
    pub fn of(matrix: &'a Matrix, taps: Option<&'a Taps>) -> Self {
        Self { values: &matrix.values, width: matrix.columns, taps }
    }

    fn taps(&self) -> usize {
        self.taps.map_or(1, Taps::count)
    }

    #[inline(always)]
    fn part(&self, row: usize, tap: usize) -> &'a [f32] {
        let start = match self.taps.map_or(Some(row), |taps| taps.neighbour(row, tap)) {
            Some(row) => &self.values[row * self.width..],
            None => &ZEROS[..],
        };
        &start[..self.width]
    }
}

/// `sum += left × right`, where `sum` and `right` have `columns` columns.
pub fn add_product(vectors: Vectors, sum: &mut [f32], left: Rows, right: &[f32], columns: usize) {
    assert!(columns.is_multiple_of(LANES) && right.len() == left.taps() * left.width * columns);
    dispatch!(vectors.level, simd => for panel in (0..columns).step_by(COLUMNS_AT_ONCE) {
        let mut rest = panel..columns.min(panel + COLUMNS_AT_ONCE);
        if has_wide_registers(simd) {
            product::<_, 4>(simd, sum, left, (right, columns), &mut rest);
            product::<_, 2>(simd, sum, left, (right, columns), &mut rest);
        }
        product::<_, 1>(simd, sum, left, (right, columns), &mut rest);
    });
}

/// `sum += leftᵀ × right`, where `sum` and `right` have `columns` columns.
pub(super) fn add_transposed_product(
    vectors: Vectors,
    sum: &mut [f32],
    left: Rows,
    right: &[f32],
    columns: usize,
) {
    assert!(columns.is_multiple_of(LANES) && left.width.is_multiple_of(TRANSPOSED_TILE_ROWS));
    dispatch!(vectors.level, simd => match has_wide_registers(simd) && columns.is_multiple_of(2 * LANES) {
        true => transposed_product::<_, 2>(simd, sum, left, right, columns),
        false => transposed_product::<_, 1>(simd, sum, left, right, columns),
    });
}

/// Narrower ones hold only the sums of one vector for each row of a tile.
#[inline(always)]
fn has_wide_registers<S: Simd>(_: S) -> bool {
    <S::f32s as SimdBase<S>>::LEN == LANES
}

/// Sums held in registers.
struct Tile<S: Simd, const ROWS: usize, const VECTORS: usize>(S, [[f32x16<S>; VECTORS]; ROWS]);

impl<S: Simd, const ROWS: usize, const VECTORS: usize> Tile<S, ROWS, VECTORS> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self(simd, [[f32x16::splat(simd, 0.0); VECTORS]; ROWS])
    }

    /// Adds the outer product of a column and the start of a row.
    #[inline(always)]
    fn add(&mut self, column: impl Fn(usize) -> f32, row: &[f32]) {
        let (Self(simd, sums), row) = (self, &row[..VECTORS * LANES]);
        for (index, sums) in sums.iter_mut().enumerate() {
            let factor = f32x16::splat(*simd, column(index));
            for (sum, lanes) in sums.iter_mut().zip(row.as_chunks::<LANES>().0) {
                *sum = f32x16::load_array_ref(*simd, lanes).mul_add_precise(factor, *sum);
            }
        }
    }

    /// Adds itself to as many of the rows as there are.
    #[inline(always)]
    fn store(self, rows: &mut [f32], columns: usize, column: usize) {
        for (index, sums) in self.1.into_iter().enumerate() {
            if let Some(row) =
                rows.get_mut(index * columns + column..).filter(|row| !row.is_empty())
            {
                let row = &mut row[..VECTORS * LANES];
                for (sum, lanes) in sums.into_iter().zip(row.as_chunks_mut::<LANES>().0) {
                    (sum + f32x16::load_array_ref(self.0, lanes)).store_array(lanes);
                }
            }
        }
    }
}

/// Does as many whole tiles of the columns in `rest` as there are, and takes them off it.
#[inline(always)]
fn product<S: Simd, const VECTORS: usize>(
    simd: S,
    sum: &mut [f32],
    left: Rows,
    (right, columns): (&[f32], usize),
    rest: &mut Range<usize>,
) {
    let (rows, width, whole) =
        (sum.len() / columns, left.width, rest.start..rest.end - rest.len() % (VECTORS * LANES));
    rest.start = whole.end;
    if whole.is_empty() {
        return;
    }
    for (first, sum) in (0..).step_by(TILE_ROWS).zip(sum.chunks_mut(TILE_ROWS * columns)) {
        for column in whole.clone().step_by(VECTORS * LANES) {
            let mut tile = Tile::<S, TILE_ROWS, VECTORS>::new(simd);
            for tap in 0..left.taps() {
                let mut parts = [&ZEROS[..]; TILE_ROWS];
                for (row, part) in (first..).zip(&mut parts) {
                    *part = left.part(row.min(rows - 1), tap);
                }
                let right = &right[tap * width * columns + column..];
                for inner in 0..width {
                    tile.add(|row| parts[row][inner], &right[inner * columns..]);
                }
            }
            tile.store(sum, columns, column);
        }
    }
}

#[inline(always)]
fn transposed_product<S: Simd, const VECTORS: usize>(
    simd: S,
    sum: &mut [f32],
    left: Rows,
    right: &[f32],
    columns: usize,
) {
    let mut parts = Vec::with_capacity(ROWS_AT_ONCE);
    for (first, right) in (0..).step_by(ROWS_AT_ONCE).zip(right.chunks(ROWS_AT_ONCE * columns)) {
        for (tap, sum) in sum.chunks_exact_mut(left.width * columns).enumerate() {
            parts.clear();
            parts.extend((first..).zip(right.chunks_exact(columns)).map(|(row, right)| {
                (left.part(row, tap).as_chunks::<TRANSPOSED_TILE_ROWS>().0, right)
            }));
            for (group, sum) in sum.chunks_exact_mut(TRANSPOSED_TILE_ROWS * columns).enumerate() {
                for column in (0..columns).step_by(VECTORS * LANES) {
                    let mut tile = Tile::<S, TRANSPOSED_TILE_ROWS, VECTORS>::new(simd);
                    for (left, right) in &parts {
                        let left = &left[group];
                        tile.add(|row| left[row], &right[column..]);
                    }
                    tile.store(sum, columns, column);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whole numbers, so that sums are exact in any order.
    fn random(rows: usize, columns: usize, rng: &mut fastrand::Rng) -> Matrix {
        Matrix { columns, values: (0..rows * columns).map(|_| rng.i8(-9..9).into()).collect() }
    }

    #[test]
    fn both_products_equal_the_definition_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (rows, columns) in [(0, 16), (1, 16), (7, 32), (100, 48), (7, 2_160)] {
            let (left, taps) = (random(rows, 8, &mut rng), Taps::along(rows, 3, 2));
            let (weights, above) = (random(24, columns, &mut rng), random(rows, columns, &mut rng));
            let (mut plain, mut transposed) = (above.clone(), weights.clone());
            for (row, inner, column) in itertools::iproduct!(0..rows, 0..24, 0..columns) {
                let value = taps.neighbour(row, inner / 8).map_or(0.0, |row| left[row][inner % 8]);
                plain[row][column] += value * weights[inner][column];
                transposed[inner][column] += value * above[row][column];
            }
            for vectors in Vectors::available() {
                let (left, mut sum) = (Rows::of(&left, Some(&taps)), above.clone());
                add_product(vectors, &mut sum.values, left, &weights.values, columns);
                assert_eq!(sum, plain);
                let mut sum = weights.clone();
                add_transposed_product(vectors, &mut sum.values, left, &above.values, columns);
                assert_eq!(sum, transposed);
            }
        }
    }
}
