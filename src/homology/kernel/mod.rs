//! The spatial sample kernel (Kuksa, Huang and Pavlovic), with the spectrum and mismatch kernels.
//!
//! Each is a weighted sum over *patterns*. A pattern picks letters at fixed offsets from every
//! position, and contributes the number of pairs of positions at which two sequences spell the
//! same word. [`Gram`] computes that exactly for many sequences.

mod bit_tables;
mod gram;
mod inverted;
mod patterns;
mod stream;
mod tally;
mod vocabulary;

pub use gram::{Gram, Value, ValueType};
pub use patterns::{Kernel, Pattern};
pub use stream::stream_rows;
pub use tally::Tally;
