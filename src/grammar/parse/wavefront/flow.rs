//! Computes one rank's blocks, diagonal by diagonal, on its threads, while slices travel.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::blocks::Partition;
use super::geometry::{Place, Region};
use super::lanes::Lane;
use super::routes::{Key, Swaps};
use super::slice;
use super::store::Store;
use crate::runtime::Cluster;

/// A rank with a small block has few spare buffers, and would lose each before it could serve again.
const DIAGONALS_PER_TRIM: usize = 4;

/// One pass as one rank sees it.
pub(super) struct Flow<'a, W> {
    pub cluster: &'a Cluster,
    pub partition: &'a Partition,
    pub timetable: &'a [Swaps],
    pub store: &'a Store<'a, W>,
    /// The region of a slice that is received.
    pub region_of: &'a dyn Fn(Key) -> Option<Region>,
}

impl<W: Lane> Flow<'_, W> {
    /// `compute` puts the slices of one place into the store, and `finish` follows each diagonal.
    /// The log gets a timeline: when each diagonal began, how long it computed, and when it ended.
    pub fn run(
        &self,
        diagonals: impl Iterator<Item = usize>,
        compute: impl Fn(Place) + Sync,
        finish: impl Fn(usize),
    ) {
        let (senders, queues): (Vec<_>, Vec<_>) =
            (0..self.cluster.resources().threads).map(|_| crossbeam_channel::unbounded()).unzip();
        let last_takers =
            (0..self.partition.diagonals()).map(|i| AtomicUsize::new(i % queues.len())).collect();
        let team = &Team { queues, last_takers, unfinished: AtomicUsize::new(0), compute };
        std::thread::scope(|scope| {
            // The helpers leave when these are dropped.
            let senders = senders;
            for thread in 1..senders.len() {
                scope.spawn(move || while team.take_turn(thread) {});
            }
            let (now, mut timeline) = (|| self.cluster.clock().as_secs_f64(), Vec::new());
            for d in diagonals {
                let (began, working) = (now(), Cell::new(0.0));
                self.diagonal(d, |places, poll| {
                    let began = now();
                    team.share(&senders, places, poll);
                    working.update(|seconds| seconds + now() - began);
                });
                finish(d);
                if d.is_multiple_of(DIAGONALS_PER_TRIM) {
                    self.store.buffers.trim();
                }
                timeline.push([began, working.get(), now()]);
            }
            log::trace!(target: "timeline", "rank={} timeline={timeline:.6?}", self.cluster.rank());
        });
    }

    /// First computes the slices that a neighbour is waiting for, and then the rest while those
    /// are on their way.
    fn diagonal(&self, d: usize, compute: impl Fn(Vec<Place>, &mut dyn FnMut())) {
        let (Swaps { sends, receives }, store) = (&self.timetable[d], self.store);
        let places = self.partition.block(self.cluster.rank(), d).map(|i| Place { i, d });
        let (edge, interior) =
            places.partition(|&place| sends.iter().any(|(_, key)| key.place == place));
        compute(edge, &mut || ());

        let held =
            |&(to, key)| (to, store.get(key).expect("a slice arrives before it is passed on"));
        let empty = |&(from, key)| {
            (
                from,
                store
                    .buffers
                    .slice((self.region_of)(key).expect("only slices with cells are routed")),
            )
        };
        let (departures, mut arrivals) =
            (Vec::from_iter(sends.iter().map(held)), Vec::from_iter(receives.iter().map(empty)));
        self.cluster.exchange(
            &Vec::from_iter(departures.iter().map(|(to, slice)| (*to, slice.bytes()))),
            arrivals.iter_mut().map(|(from, slice)| (*from, slice.bytes_mut())).collect(),
            |poll| compute(interior, poll),
        );
        receives.iter().zip(arrivals).for_each(|(&(_, key), (_, slice))| store.insert(key, slice));
    }
}

/// Threads that each take the same i from one diagonal to the next, since its slice is in their
/// cache, and then help the others. They wait by yielding: a diagonal takes milliseconds, and
/// waking a sleeping core can take as long.
struct Team<F> {
    queues: Vec<Receiver<Place>>,
    /// By i.
    last_takers: Vec<AtomicUsize>,
    unfinished: AtomicUsize,
    compute: F,
}

/// Counts a place as finished even if computing it panics, so that no thread waits for ever.
struct Finished<'a>(&'a AtomicUsize);

impl Drop for Finished<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Release);
    }
}

impl<F: Fn(Place)> Team<F> {
    /// Computes one place or yields. Returns false once no more can come.
    fn take_turn(&self, thread: usize) -> bool {
        for queue in self.queues[thread..].iter().chain(&self.queues[..thread]) {
            match queue.try_recv() {
                Ok(place) => {
                    let _finished = Finished(&self.unfinished);
                    self.last_takers[place.i].store(thread, Ordering::Relaxed);
                    slice::USER.set(thread);
                    (self.compute)(place);
                    return true;
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => return false,
            }
        }
        std::thread::yield_now();
        true
    }

    /// Places come largest first, so threads finish together. This thread works too.
    fn share(&self, senders: &[Sender<Place>], places: Vec<Place>, poll: &mut dyn FnMut()) {
        self.unfinished.store(places.len(), Ordering::Relaxed);
        for place in places {
            senders[self.last_takers[place.i].load(Ordering::Relaxed)]
                .send(place)
                .expect("the team holds the receivers");
        }
        while self.unfinished.load(Ordering::Acquire) > 0 {
            self.take_turn(0);
            poll();
        }
    }
}
