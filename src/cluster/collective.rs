//! Values that all ranks agree on.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard())
        .expect("messages are plain data")
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    let decoded = bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard());
    decoded.expect("every rank runs the same program").0
}

impl Cluster {
    /// Gives every rank the value that rank 0 passes. Collective.
    pub fn broadcast<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        let Some(world) = &self.world else { return value };
        let mut bytes = encode(&value);
        world.broadcast(&mut bytes);
        decode(&bytes)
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
