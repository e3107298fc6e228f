//! What speaks for strands and bridges.
//!
//! [`Features`] gathers what is known of a protein from any of several sources. A
//! [`Model`](crate::sheets::network::Model) takes them as its inputs.

mod contacts;
mod esm;
mod inputs;
mod profile;
mod sources;
mod strands;
pub mod templates;

pub use contacts::Contacts;
pub use esm::{EsmFeatures, PairFeatures};
pub use inputs::{Features, PAIR_FEATURES, RESIDUE_FEATURES};
pub use profile::Profile;
pub use sources::Sources;
pub use strands::GivenStrands;
