//! Small neural networks over sparse sets of sites, with their gradients.
//!
//! A value is a matrix with a row for each site, such as a residue or a pair of residues. A
//! convolution finds each site's neighbours in a table, so a set of sites can have any shape and
//! costs only what it holds. General tensor libraries convolve whole rectangles.

mod exponential;
mod gather;
pub mod logistic;
mod matrix;
mod optimiser;
mod parameters;
mod product;
mod tape;

pub use exponential::exp;
pub use gather::{Gather, Taps};
pub use logistic::saturated;
pub use matrix::{Matrix, add_scaled, dot};
pub use optimiser::Optimiser;
pub use parameters::{Layer, Parameters, Role};
pub use product::{LANES, Rows, add_product};
pub use tape::{Tape, Value};
