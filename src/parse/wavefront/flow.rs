//! Computes one rank's block of a diagonal on its threads, while slices travel.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::geometry::Region;
use super::lanes::Lane;
use super::routes::{Key, Swaps};
use super::slice::Slice;
use crate::cluster::Cluster;

/// The slices that a rank holds. A clone shares them, so a checkpoint copies nothing.
#[derive(Clone)]
pub(super) struct Store<W> {
    /// By channel, then diagonal, then i.
    slices: Vec<Vec<FxHashMap<usize, Arc<Slice<W>>>>>,
}

/// The slices that were computed at one i.
pub(super) type Computed<W> = Vec<(Key, Slice<W>)>;

impl<W: Lane> Store<W> {
    pub fn new(channels: usize, length: usize) -> Self {
        Self { slices: vec![vec![FxHashMap::default(); length + 1]; channels] }
    }

    pub fn get(&self, Key { channel, place }: Key) -> Option<&Slice<W>> {
        self.slices[channel].get(place.d)?.get(&place.i).map(Arc::as_ref)
    }

    fn insert(&mut self, slices: Computed<W>) {
        for (Key { channel, place }, slice) in slices {
            self.slices[channel][place.d].insert(place.i, Arc::new(slice));
        }
    }

    pub fn forget(&mut self, channel: usize, d: usize) {
        if let Some(slices) = self.slices[channel].get_mut(d) {
            *slices = FxHashMap::default();
        }
    }
}

/// One rank's work on one diagonal.
pub(super) struct Diagonal<'a> {
    pub cluster: &'a Cluster,
    pub d: usize,
    pub block: std::ops::Range<usize>,
    pub swaps: &'a Swaps,
    pub lanes: usize,
}

impl Diagonal<'_> {
    /// First computes the slices that a neighbour is waiting for, and then the rest while those
    /// are on their way.
    pub fn run<W: Lane>(
        self,
        store: &mut Store<W>,
        region_of: impl Fn(Key) -> Option<Region>,
        compute: impl Fn(&Store<W>, usize) -> Computed<W> + Sync,
    ) {
        let Self { cluster, d, block, swaps, lanes } = self;
        let threads = cluster.resources().threads;
        let is_awaited =
            |&i: &usize| swaps.sends.iter().any(|(_, key)| (key.place.i, key.place.d) == (i, d));
        let (edge, interior): (Vec<usize>, Vec<usize>) = block.partition(is_awaited);
        store.insert(share_out(threads, &edge, |i| compute(store, i), &mut || ()));

        let empty =
            |key| Slice::new(region_of(key).expect("only slices with cells are routed"), lanes);
        let mut arrivals: Computed<W> =
            swaps.receives.iter().map(|&(_, key)| (key, empty(key))).collect();
        let held = |key| store.get(key).expect("a slice arrives before it is passed on").bytes();
        let sends: Vec<_> = swaps.sends.iter().map(|&(to, key)| (to, held(key))).collect();
        let receives = swaps
            .receives
            .iter()
            .zip(&mut arrivals)
            .map(|(&(from, _), (_, slice))| (from, slice.bytes_mut()));
        let computed = cluster.exchange(&sends, receives.collect(), |poll| {
            share_out(threads, &interior, |i| compute(store, i), poll)
        });
        store.insert(computed);
        store.insert(arrivals);
    }
}

/// Threads take the slices in turn, largest first, so that they finish together. The calling
/// thread works too, and calls `poll` between slices.
fn share_out<W: Lane>(
    threads: usize,
    slices: &[usize],
    compute: impl Fn(usize) -> Computed<W> + Sync,
    poll: &mut dyn FnMut(),
) -> Computed<W> {
    let (next, computed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = |poll: &mut dyn FnMut()| {
        let mut own = Vec::new();
        while let Some(&i) = slices.get(next.fetch_add(1, Ordering::Relaxed)) {
            own.extend(compute(i));
            poll();
        }
        computed.lock().expect("no thread panics while it holds the lock").append(&mut own);
    };
    match threads.min(slices.len()) {
        0 | 1 => work(poll),
        threads => rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work(&mut || ())));
            work(poll);
        }),
    }
    computed.into_inner().expect("no thread panics while it holds the lock")
}
