//! The MPI calls. Counts in MPI are 32-bit, so every buffer travels in chunks.

use std::time::Duration;

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::request::{Request, Scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};
use mpi::{Rank, Tag, Threading};

use super::Neighbour;
use crate::error::Error;

const SLICE: Tag = 1;
const LENGTH: Tag = 2;
const PAYLOAD: Tag = 3;
const LARGEST_CHUNK: usize = 1 << 30;
const PANIC_STATUS: u8 = 1;
/// MPICH's launcher drops what a rank has written just before it aborts.
const LAST_WORDS: Duration = Duration::from_millis(300);

pub(super) struct World {
    ranks: SimpleCommunicator,
    chunk_bytes: usize,
    /// Dropping this finalises MPI, so it comes last.
    _universe: Universe,
}

/// MPI's own wait spins, which takes the core from this rank's worker while the other rank is busy.
fn yield_until_done<'a, D: ?Sized>(mut request: Request<'a, D, impl Scope<'a>>) {
    while let Err(unfinished) = request.test() {
        request = unfinished;
        std::thread::yield_now();
    }
}

impl World {
    pub fn start() -> Result<Self, Error> {
        let (universe, _) = mpi::initialize_with_threading(Threading::Funneled)
            .ok_or(Error::invalid("MPI has been started already"))?;
        // Unwinding would finalise MPI, which waits for ranks that are waiting for this one.
        let print_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            print_panic(panic);
            Self::abort(PANIC_STATUS)
        }));
        let chosen =
            std::env::var("SHEETGRAM_CHUNK_BYTES").ok().and_then(|bytes| bytes.parse().ok());
        let chunk_bytes = chosen.unwrap_or(LARGEST_CHUNK).clamp(size_of::<u64>(), LARGEST_CHUNK);
        Ok(Self { ranks: universe.world(), chunk_bytes, _universe: universe })
    }

    pub fn rank(&self) -> usize {
        self.ranks.rank() as usize
    }

    pub fn size(&self) -> usize {
        self.ranks.size() as usize
    }

    pub fn clock(&self) -> Duration {
        Duration::from_secs_f64(mpi::time())
    }

    pub fn abort(status: u8) {
        std::thread::sleep(LAST_WORDS);
        SimpleCommunicator::world().abort(status.into())
    }

    /// The values of the ranks that share this one's node.
    pub fn gather_on_node(&self, value: u64) -> Vec<u64> {
        let node = self.ranks.split_shared(self.ranks.rank());
        let mut values = vec![0; node.size() as usize];
        node.all_gather_into(&value, &mut values[..]);
        values
    }

    /// MPICH 4.0 compares unsigned numbers as if they were signed, so these are shifted to be so.
    pub fn minima(&self, values: &mut [u64]) {
        let shift = |values: &mut [u64]| {
            for value in values {
                *value ^= i64::MIN.cast_unsigned();
            }
        };
        shift(values);
        self.reduce::<i64>(bytemuck::cast_slice_mut(values), SystemOperation::min());
        shift(values);
    }

    pub fn sums(&self, values: &mut [u64]) {
        self.reduce(values, SystemOperation::sum());
    }

    fn reduce<T: Equivalence + Copy>(&self, values: &mut [T], operation: SystemOperation) {
        for chunk in values.chunks_mut(self.chunk_bytes / size_of::<T>()) {
            let local = chunk.to_vec();
            self.ranks.all_reduce_into(&local[..], chunk, operation);
        }
    }

    /// Replaces `bytes` with those of rank 0.
    pub fn broadcast(&self, bytes: &mut Vec<u8>) {
        let root = self.ranks.process_at_rank(0);
        let mut length = bytes.len() as u64;
        root.broadcast_into(&mut length);
        bytes.resize(length as usize, 0);
        bytes.chunks_mut(self.chunk_bytes).for_each(|chunk| root.broadcast_into(chunk));
    }

    pub fn send(&self, rank: usize, bytes: &[u8]) {
        let destination = self.ranks.process_at_rank(rank as Rank);
        destination.send_with_tag(&(bytes.len() as u64), LENGTH);
        for chunk in bytes.chunks(self.chunk_bytes) {
            mpi::request::scope(|scope| {
                yield_until_done(destination.immediate_send_with_tag(scope, chunk, PAYLOAD))
            });
        }
    }

    /// A message and its sender, if one is waiting.
    pub fn try_receive(&self) -> Option<(usize, Vec<u8>)> {
        let rank = self.ranks.any_process().immediate_probe_with_tag(LENGTH)?.source_rank();
        let source = self.ranks.process_at_rank(rank);
        let mut bytes = vec![0; source.receive_with_tag::<u64>(LENGTH).0 as usize];
        for chunk in bytes.chunks_mut(self.chunk_bytes) {
            mpi::request::scope(|scope| {
                yield_until_done(source.immediate_receive_into_with_tag(scope, chunk, PAYLOAD))
            });
        }
        Some((rank as usize, bytes))
    }

    pub fn exchange<R>(
        &self,
        sends: &[(Neighbour, &[u8])],
        receives: Vec<(Neighbour, &mut [u8])>,
        meanwhile: impl FnOnce(&mut dyn FnMut()) -> R,
    ) -> R {
        let process = |neighbour| match neighbour {
            Neighbour::Lower => self.ranks.process_at_rank(self.ranks.rank() - 1),
            Neighbour::Upper => self.ranks.process_at_rank(self.ranks.rank() + 1),
        };
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (from, buffer) in receives {
                let receive =
                    |chunk| process(from).immediate_receive_into_with_tag(scope, chunk, SLICE);
                requests.extend(buffer.chunks_mut(self.chunk_bytes).map(receive));
            }
            for &(to, buffer) in sends {
                let send = |chunk| process(to).immediate_send_with_tag(scope, chunk, SLICE);
                requests.extend(buffer.chunks(self.chunk_bytes).map(send));
            }
            // Testing any one request lets MPI advance them all.
            let result = meanwhile(&mut || {
                while let Some(request) = requests.pop() {
                    if let Err(unfinished) = request.test() {
                        return requests.push(unfinished);
                    }
                }
            });
            for request in requests {
                request.wait_without_status();
            }
            result
        })
    }
}
