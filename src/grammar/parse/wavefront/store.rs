//! The slices that a rank holds.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::lanes::Lane;
use super::routes::Key;
use super::slice::{Buffers, Slice};

type ByI<W> = FxHashMap<usize, Arc<Slice<W>>>;

pub(super) struct Store<'a, W> {
    /// By channel, then diagonal.
    slices: Vec<Vec<Mutex<ByI<W>>>>,
    pub buffers: &'a Buffers<W>,
}

/// A clone shares the slices, so a checkpoint copies no cells.
impl<W> Clone for Store<'_, W> {
    fn clone(&self) -> Self {
        let channel = |diagonals: &Vec<Mutex<ByI<W>>>| {
            diagonals.iter().map(|slices| Mutex::new(slices.lock().clone())).collect()
        };
        Self { slices: self.slices.iter().map(channel).collect(), buffers: self.buffers }
    }
}

impl<'a, W: Lane> Store<'a, W> {
    pub fn new(channels: usize, length: usize, buffers: &'a Buffers<W>) -> Self {
        Self {
            slices: (0..channels)
                .map(|_| (0..=length).map(|_| Mutex::default()).collect())
                .collect(),
            buffers,
        }
    }

    pub fn get(&self, Key { channel, place }: Key) -> Option<Arc<Slice<W>>> {
        self.slices[channel].get(place.d)?.lock().get(&place.i).cloned()
    }

    pub fn insert(&self, Key { channel, place }: Key, slice: Slice<W>) {
        let slice = Arc::new(slice);
        self.slices[channel][place.d].lock().insert(place.i, slice);
    }

    /// Drops one slice. Done just after its last use, this hands on a buffer that is still in cache.
    pub fn forget(&self, Key { channel, place }: Key) {
        let slice =
            self.slices[channel].get(place.d).and_then(|slices| slices.lock().remove(&place.i));
        self.buffers.recycle(slice.and_then(Arc::into_inner));
    }

    pub fn forget_diagonal(&self, channel: usize, d: usize) {
        if let Some(slices) = self.slices[channel].get(d) {
            let slices = std::mem::take(&mut *slices.lock());
            self.buffers.recycle(slices.into_values().filter_map(Arc::into_inner));
        }
    }
}
