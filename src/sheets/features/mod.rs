//! What speaks for strands and bridges.
//!
//! [`Clues`] gathers what is known of a protein from any of several sources. A
//! [`Model`](crate::sheets::network::Model) weighs them into [`Evidence`], which is all that grammars read.

mod contacts;
mod esm;
mod profile;
mod query;
mod sources;
mod strands;

pub use contacts::Contacts;
pub use esm::{Language, PairFeatures};
pub use profile::Profile;
pub use query::Clues;
pub use query::{PAIR_FEATURES, RESIDUE_FEATURES};
pub use sources::Sources;
pub use strands::GivenStrands;
