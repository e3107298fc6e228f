//! Numbers that travel between ranks as one block of bytes.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A vector that is sent as it lies in memory, not number by number.
#[derive(Clone)]
pub struct Raw<T>(pub Vec<T>);

impl<T: Pod> Serialize for Raw<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Raw<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytemuck::pod_collect_to_vec(bytes)))
    }
}
