//! MPI ranks, threads, vector instructions and memory. Only this folder names MPI.

pub mod byte_products;
mod cluster;
mod collective;
mod farm;
mod interrupt;
mod journal;
mod launcher;
mod memory;
mod progress;
mod raw;
mod resources;
pub mod vectors;
#[cfg_attr(not(feature = "mpi"), path = "no_world.rs")]
mod world;

pub use cluster::{Cluster, Limits, Neighbour};
pub use farm::{Step, chunks};
pub use interrupt::{Interrupt, stop_if_interrupted};
pub use journal::{Journal, Role, Share, Stage};
pub use launcher::Launch;
pub use memory::{SharedMemory, memory_cap};
pub use progress::{Advance, SHOW_PROGRESS, Total, progress, progress_toward};
pub use raw::Raw;
pub use resources::{Resources, cores, peak_memory};
pub use vectors::Vectors;
