//! What an edge reads, addressed by the rows and columns of the slice that takes the edge.

use std::ops::Range;
use std::sync::Arc;

use super::geometry::Place;
use super::graph::Edge;
use super::lanes::Lane;
use super::plan::Plan;
use super::routes::Key;
use super::separable::Separable;
use super::slice::Slice;
use super::store::Store;

enum Values<'a, W> {
    Slice(Arc<Slice<W>>),
    Separable(&'a Separable<W>, Place),
}

/// A cell's value is that in [`Source::onward`], times that in [`Source::scales`] if there is one.
pub(super) struct Source<'a, W> {
    values: Values<'a, W>,
    row_shift: usize,
    column_shift: usize,
    /// The rows that have values.
    pub rows: Range<usize>,
}

impl<'a, W: Lane> Source<'a, W> {
    /// The inside values where an edge leads from a place, if this rank has any.
    pub fn of(plan: &'a Plan<W>, inside: &Store<W>, edge: &Edge, place: Place) -> Option<Self> {
        let (place, [n1, n2, n3, _]) = (place.inner(edge)?, edge.shift);
        let (rows, zero_rows, values) = match &plan.separable[edge.to] {
            Some(tables) => {
                (plan.geometry.region(edge.to, place)?.rows, 0, Values::Separable(tables, place))
            }
            None => inside
                .get(Key { channel: edge.to, place })
                .map(|slice| (slice.region.rows.clone(), 1, Values::Slice(slice)))?,
        };
        let rows = (rows.start + n1 + n2).saturating_sub(zero_rows)..rows.end + n1 + n2 + zero_rows;
        Some(Self { values, row_shift: n1 + n2, column_shift: n2 + n3, rows })
    }

    /// A slice as it stands.
    pub fn unshifted(slice: Arc<Slice<W>>) -> Self {
        Self {
            rows: slice.region.rows.clone(),
            values: Values::Slice(slice),
            row_shift: 0,
            column_shift: 0,
        }
    }

    /// The values from a cell on, and the distance from one row to the next.
    #[inline]
    pub fn onward(&self, row: usize, column: usize) -> (&[W], usize) {
        let (row, column) = (row.wrapping_sub(self.row_shift), column + self.column_shift);
        match &self.values {
            Values::Slice(slice) => (slice.onward(row, column), slice.stride),
            Values::Separable(tables, Place { i, d }) => {
                (tables.onward(1, i + row + column, d - row), tables.stride())
            }
        }
    }

    /// A factor for each row from this one on, or none at all.
    #[inline]
    pub fn scales(&self, row: usize) -> &[W] {
        match &self.values {
            Values::Slice(_) => &[],
            Values::Separable(tables, place) => tables.onward(0, place.i, row - self.row_shift),
        }
    }

    /// The values from a cell to the end of its row and beyond, with the row's factor.
    #[inline]
    pub fn row(&self, row: usize, column: usize) -> (&[W], W) {
        (self.onward(row, column).0, *self.scales(row).first().unwrap_or(&W::ONE))
    }
}
