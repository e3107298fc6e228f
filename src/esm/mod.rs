//! ESM-2 (Lin et al. 2023), a protein language model: its weights, and its forward pass.
//!
//! Nearly all its work is products with large matrices of weights. They are quantised to int8, which
//! is faster than any library for floats, and lets ranks share one small file.

mod activations;
mod attention;
mod download;
mod encoder;
mod hub;
mod int8;
mod named;
mod size;
mod weights;

pub use attention::{pair_count, pair_index};
pub use encoder::{Encoder, WINDOW, windows};
pub use hub::Hub;
pub use size::{HEADS, Size};
pub use weights::{Precision, Weights};

use rayon::prelude::*;

/// Runs jobs on the current rayon pool. A pool of one is left alone, since its only thread may be
/// the one that waits for this.
fn each<Job: Send>(jobs: impl Iterator<Item = Job>, work: impl Fn(Job) + Sync + Send) {
    match rayon::current_num_threads() {
        1 => jobs.for_each(work),
        _ => Vec::from_iter(jobs).into_par_iter().with_max_len(1).for_each(work),
    }
}
