//! From sequences to predicted sheets.

mod max;
mod significance;
mod stream;

pub use max::{Max, PredictError};
pub use stream::{Split, predict_all};
