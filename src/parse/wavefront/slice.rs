//! The values of one state at one i and d.

use super::geometry::Region;
use super::lanes::Lane;

const CACHE_LINE: usize = 64;

/// Rows padded to whole vectors. What stands in the padding means nothing.
pub(super) struct Slice<W> {
    pub region: Region,
    pub stride: usize,
    buffer: Vec<W>,
    /// Where the first row begins, on a cache line.
    start: usize,
}

impl<W: Lane> Slice<W> {
    /// A slice of all-zero bits.
    pub fn new(region: Region, lanes: usize) -> Self {
        let stride = region.columns.len().next_multiple_of(lanes);
        // A vector that is read from the last column hangs over the end.
        let buffer: Vec<W> =
            bytemuck::zeroed_vec(region.rows.len() * stride + lanes + CACHE_LINE / size_of::<W>());
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<W>();
        Self { region, stride, buffer, start }
    }

    pub fn filled(region: Region, lanes: usize, value: W) -> Self {
        let mut slice = Self::new(region, lanes);
        slice.buffer.fill(value);
        slice
    }

    fn place(&self, row: usize, column: usize) -> usize {
        self.start
            + (row - self.region.rows.start) * self.stride
            + (column - self.region.columns.start)
    }

    /// The values from a cell to the end of the slice.
    #[inline(always)]
    pub fn onward(&self, row: usize, column: usize) -> &[W] {
        &self.buffer[self.place(row, column)..]
    }

    #[inline(always)]
    pub fn onward_mut(&mut self, row: usize, column: usize) -> &mut [W] {
        let place = self.place(row, column);
        &mut self.buffer[place..]
    }

    pub fn get(&self, row: usize, column: usize) -> W {
        let is_stored = self.region.rows.contains(&row) && self.region.columns.contains(&column);
        if is_stored { self.onward(row, column)[0] } else { W::ZERO }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.buffer[self.start..][..self.region.rows.len() * self.stride])
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(
            &mut self.buffer[self.start..][..self.region.rows.len() * self.stride],
        )
    }
}
