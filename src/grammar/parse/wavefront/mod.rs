//! The table of a grammar of rank 1, one diagonal d = (j - i) + (l - k) after another.
//!
//! A *slice* is all cells of one state with the same i and d. It is a rectangle: its rows are the
//! lengths j - i, and its columns the gaps k - j, along which vectors run. Slices of one diagonal
//! are independent, so threads share them, and each MPI rank owns a block of consecutive i. A slice
//! reads slices at i or a little above on earlier diagonals, so only those near the edge of a block
//! are sent, and only to a neighbour. Those are the block's *halo*.
//!
//! | File | Job |
//! |---|---|
//! | `graph`, `separable` | Which states are stored, and the runs of rules between them |
//! | `geometry` | Which cells a state can reach |
//! | `blocks`, `routes`, `flow`, `store` | Who computes a slice, who is sent it, and when |
//! | `lanes`, `slice`, `source`, `factors`, `kernel` | The arithmetic |
//! | `inside`, `outside` | The two passes |
//! | `viterbi`, `checkpoints`, `tally` | The best parse, and the posteriors |

mod blocks;
mod checkpoints;
mod factors;
mod flow;
mod geometry;
mod graph;
mod inside;
mod kernel;
mod lanes;
mod outside;
mod plan;
mod routes;
mod separable;
mod slice;
mod source;
mod store;
mod tally;
mod viterbi;

pub use blocks::Blocks;
pub(super) use checkpoints::{posterior, total};
pub(super) use viterbi::cheapest;
