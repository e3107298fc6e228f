//! One query against many targets: local alignment with gaps, and its significance.
//!
//! | File | Job |
//! |---|---|
//! | `profile`, `embeddings` | The odds that a residue of the query and one of the target are homologous |
//! | `threading` | The same with predicted helices and strands, against known ones |
//! | `filter` | The best alignment without gaps, in int8, which most targets fail |
//! | `aligner` | Forward and Viterbi on vectors, and the traceback |
//! | `domains` | Every stretch of a target that the query fits |
//! | `significance` | From scores to P-values, by decoys |
//!
//! The design follows HMMER 3 (Eddy 2011). Crates for alignment give only the best path, and this
//! needs the sum over all paths, for odds that may come from embeddings.

mod aligner;
mod domains;
mod embeddings;
mod filter;
mod profile;
mod significance;
pub mod threading;

pub use aligner::{Aligner, Stripe};
pub use domains::Domain;
pub use embeddings::EmbeddedQuery;
#[cfg(test)]
pub use filter::Filter;
pub use profile::ProfileQuery;
pub use significance::{DECOYS, Tail, composition};
