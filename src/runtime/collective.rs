//! Values that all ranks agree on.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;
use super::world::World;

/// MPI's own waits spin, which would take the core from a worker, so ranks sleep and look again.
pub(super) const POLL: Duration = Duration::from_micros(500);

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard())
        .expect("messages are plain data")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    let decoded = bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard());
    decoded.expect("every rank runs the same program").0
}

/// Sleeps until a message comes.
pub(super) fn next_message<T: DeserializeOwned>(world: &World) -> T {
    loop {
        match world.try_receive() {
            Some((_, bytes)) => return decode(&bytes),
            None => std::thread::sleep(POLL),
        }
    }
}

impl Cluster {
    /// Gives every rank the value that rank 0 passes. Collective.
    pub fn broadcast<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        let Some(world) = &self.world else { return value };
        let mut bytes = encode(&value);
        world.broadcast(&mut bytes);
        decode(&bytes)
    }

    /// The same for a value that rank 0 may take long to reach. The others sleep until then, where
    /// MPI's own wait would spin on a core that rank 0 could use. Collective.
    pub fn wait_for_root<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        match &self.world {
            Some(world) if self.is_root() => {
                (1..self.size()).for_each(|rank| world.send(rank, &encode(&value)))
            }
            Some(world) => return next_message(world),
            None => {}
        }
        value
    }

    /// Does something on rank 0, and then on the others, which find what it has left. Collective.
    pub fn root_first<T, E>(&self, open: impl Fn() -> Result<T, E>) -> Result<T, E> {
        let first = self.is_root().then(&open).transpose()?;
        self.wait_for_root(true);
        first.map_or_else(open, Ok)
    }

    /// Replaces each value with its minimum over the ranks. Collective.
    pub fn minima(&self, values: &mut [u64]) {
        if let Some(world) = &self.world {
            world.minima(values);
        }
    }

    /// Replaces each value with its sum over the ranks. Collective.
    pub fn sums(&self, values: &mut [u64]) {
        if let Some(world) = &self.world {
            world.sums(values);
        }
    }

    /// The least of the ranks' values. Collective.
    pub fn least(&self, value: u64) -> u64 {
        let mut values = [value];
        self.minima(&mut values);
        values[0]
    }

    /// Every rank's value, in order of rank. Collective.
    pub fn gather(&self, value: u64) -> Vec<u64> {
        let mut values = vec![0; self.size()];
        values[self.rank()] = value;
        self.sums(&mut values);
        values
    }
}
