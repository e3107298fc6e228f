//! Cross-validation of fragment libraries over a list of chains and a grid of settings.
//!
//! A [`Plan`] fixes the inputs by their checksums and cuts the work into shards. Each shard's
//! result is one file, which appears whole or not at all and has the same bytes whoever computes
//! it. So workers need no locks: any number may run, die and run again, and the merge reads what
//! is there.

mod merge;
mod parts;
mod plan;
mod shards;
mod work;

pub use merge::SummaryRow;
pub use parts::{Gap, Sweep};
pub use plan::{GridPoint, Inputs, Plan};
pub use shards::{Share, Stage};
pub use work::Event;
