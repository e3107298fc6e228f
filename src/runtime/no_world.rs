//! Stands in for the MPI calls in a build without MPI. No `World` can exist there.

use std::time::Duration;

use super::Neighbour;
use crate::error::Error;

pub(super) enum World {}

#[rustfmt::skip]
impl World {
    pub fn start() -> Result<Self, Error> {
        Err(Error::invalid(
            "this build has no MPI; run it without a launcher, or add --no-mpi to run each task alone",
        ))
    }
    pub fn rank(&self) -> usize { match *self {} }
    pub fn size(&self) -> usize { match *self {} }
    pub fn clock(&self) -> Duration { match *self {} }
    pub fn abort(_: u8) { unreachable!("a cluster of one has no others to end") }
    pub fn gather_on_node(&self, _: u64) -> Vec<u64> { match *self {} }
    pub fn minima(&self, _: &mut [u64]) { match *self {} }
    pub fn sums(&self, _: &mut [u64]) { match *self {} }
    pub fn broadcast(&self, _: &mut Vec<u8>) { match *self {} }
    pub fn send(&self, _: usize, _: &[u8]) { match *self {} }
    pub fn try_receive(&self) -> Option<(usize, Vec<u8>)> { match *self {} }
    pub fn exchange<R>(
        &self,
        _: &[(Neighbour, &[u8])],
        _: Vec<(Neighbour, &mut [u8])>,
        _: impl FnOnce(&mut dyn FnMut()) -> R,
    ) -> R { match *self {} }
}
