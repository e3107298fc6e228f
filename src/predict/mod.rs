//! From sequences to predicted sheets: all of them by a model, or one by the paper's MAX method.

pub mod assembly;
mod max;
mod significance;
mod stream;
mod whole;

pub use max::{Max, PredictError};
pub use stream::{Split, predict_all, predict_each};
pub use whole::WholeProtein;
