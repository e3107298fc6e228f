//! The values of one state at one i and d.

use std::cell::Cell;

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::geometry::Region;
use super::lanes::Lane;

const CACHE_LINE: usize = 64;
/// Buffers come in few lengths, so that one is likely to fit again.
const LENGTHS_PER_OCTAVE: usize = 8;

/// Rows padded to whole vectors. What stands in the padding means nothing. A row of zeros stands
/// before the first and after the last, so that a loop reads every row of its own slice alike.
pub(super) struct Slice<W> {
    pub region: Region,
    pub stride: usize,
    buffer: Vec<W>,
    /// Where the first row begins.
    start: usize,
}

/// Makes slices, from the buffers of those that were dropped lately. That spares clearing them,
/// and the allocator's work.
pub(super) struct Buffers<W> {
    lanes: usize,
    /// By [`USER`], then by length.
    spares: Vec<CachePadded<Mutex<ByLength<W>>>>,
}

type ByLength<W> = FxHashMap<usize, Vec<Vec<W>>>;

thread_local! {
    /// This thread's number in its team. It gets back the buffers that are in its own cache.
    pub(super) static USER: Cell<usize> = const { Cell::new(0) };
}

impl<W: Lane> Buffers<W> {
    pub fn new(lanes: usize, threads: usize) -> Self {
        Self { lanes, spares: (0..threads).map(|_| CachePadded::default()).collect() }
    }

    /// A slice whose values mean nothing yet.
    pub fn slice(&self, region: Region) -> Slice<W> {
        let stride = region.columns.len().next_multiple_of(self.lanes);
        // A vector that is read from the last column hangs over the end.
        let needed = (region.rows.len() + 2) * stride + self.lanes + CACHE_LINE / size_of::<W>();
        let length =
            needed.next_multiple_of(needed.next_power_of_two().div_ceil(2 * LENGTHS_PER_OCTAVE));
        let spare = self.spares[USER.get()].lock().get_mut(&length).and_then(Vec::pop);
        let mut buffer = spare.unwrap_or_else(|| bytemuck::zeroed_vec(length));
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<W>() + stride;
        buffer[start - stride..start].fill(W::ZERO);
        buffer[start + region.rows.len() * stride..][..stride].fill(W::ZERO);
        Slice { region, stride, buffer, start }
    }

    pub fn filled(&self, region: Region, value: W) -> Slice<W> {
        let mut slice = self.slice(region);
        slice.buffer.fill(value);
        slice
    }

    pub fn recycle(&self, slices: impl IntoIterator<Item = Slice<W>>) {
        for Slice { buffer, .. } in slices {
            self.spares[USER.get()].lock().entry(buffer.len()).or_default().push(buffer);
        }
    }

    /// Frees half of the spare buffers, since lengths pass out of use.
    pub fn trim(&self) {
        for pool in &self.spares {
            pool.lock().values_mut().for_each(|spares| spares.truncate(spares.len() / 2));
        }
    }
}

impl<W: Lane> Slice<W> {
    fn place(&self, row: usize, column: usize) -> usize {
        let rows_from_zeros = row.wrapping_add(1) - self.region.rows.start;
        self.start - self.stride + rows_from_zeros * self.stride + column
            - self.region.columns.start
    }

    /// The values from a cell to the end of the slice. The row before row 0 is `usize::MAX`.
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
