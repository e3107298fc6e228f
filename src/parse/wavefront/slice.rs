//! The values of one state at one i and d.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::geometry::Region;
use super::lanes::Lane;

const CACHE_LINE: usize = 64;
/// Buffers come in few lengths, so that one is likely to fit again.
const LENGTHS_AN_OCTAVE: usize = 8;

/// Rows padded to whole vectors. What stands in the padding means nothing.
pub(super) struct Slice<W> {
    pub region: Region,
    pub stride: usize,
    buffer: Vec<W>,
    /// Where the first row begins, on a cache line.
    start: usize,
}

/// Makes slices, from the buffers of those that were dropped lately. That spares clearing them,
/// and the allocator's work.
pub(super) struct Buffers<W> {
    lanes: usize,
    by_length: Mutex<FxHashMap<usize, Vec<Vec<W>>>>,
}

impl<W: Lane> Buffers<W> {
    pub fn new(lanes: usize) -> Self {
        Self { lanes, by_length: Mutex::default() }
    }

    /// A slice whose values mean nothing yet.
    pub fn slice(&self, region: Region) -> Slice<W> {
        let stride = region.columns.len().next_multiple_of(self.lanes);
        // A vector that is read from the last column hangs over the end.
        let needed = region.rows.len() * stride + self.lanes + CACHE_LINE / size_of::<W>();
        let length =
            needed.next_multiple_of(needed.next_power_of_two().div_ceil(2 * LENGTHS_AN_OCTAVE));
        let spare = self.by_length.lock().get_mut(&length).and_then(Vec::pop);
        let buffer = spare.unwrap_or_else(|| bytemuck::zeroed_vec(length));
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<W>();
        Slice { region, stride, buffer, start }
    }

    pub fn filled(&self, region: Region, value: W) -> Slice<W> {
        let mut slice = self.slice(region);
        slice.buffer.fill(value);
        slice
    }

    pub fn recycle(&self, slices: impl IntoIterator<Item = Slice<W>>) {
        for Slice { buffer, .. } in slices {
            self.by_length.lock().entry(buffer.len()).or_default().push(buffer);
        }
    }

    /// Frees some of the spare buffers, since lengths pass out of use.
    pub fn trim(&self) {
        self.by_length.lock().values_mut().for_each(|spares| spares.truncate(spares.len() * 7 / 8));
    }
}

impl<W: Lane> Slice<W> {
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
