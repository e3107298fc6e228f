//! Sweeps: a list of chains is predicted and measured under each of a grid of settings. A setting
//! is a model of whole proteins, or a library of fragments that is cross-validated.
//!
//! A [`Plan`] fixes the inputs by their checksums. Each chain's result goes to a
//! [journal](crate::runtime::Journal) and is the same whoever computes it. So any number of workers
//! may run, die and run again, and the merge reads what is there.

mod merge;
mod pinned;
mod plan;
mod setting;
mod sweep;
mod work;

pub use merge::SummaryRow;
pub use plan::{Inputs, Plan};
pub use setting::{Evidence, Method, ModelSetting, Setting};
pub use sweep::{Phase, Sweep};
