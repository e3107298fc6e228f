//! What speaks for strands and bridges.
//!
//! [`Clues`] gathers what is known of a protein from any of several sources. A
//! [`Model`](crate::model::Model) weighs them into [`Evidence`], which is all that grammars read.

mod clues;
mod contacts;
mod language;
mod profile;
mod sources;
mod strands;

pub use clues::Clues;
pub(crate) use clues::{PAIR_FEATURES, RESIDUE_FEATURES};
pub use contacts::Contacts;
pub(crate) use language::{Language, PairFeatures};
pub use profile::Profile;
pub use sources::Sources;
pub use strands::GivenStrands;

use crate::protein::Bridge;

/// Scores that a β rule adds for what it writes, as natural logarithms of odds.
pub trait Evidence {
    /// For a residue being in a strand.
    fn strand(&self, position: usize) -> f64;

    /// For two residues being a bridge. Minus infinity forbids it.
    fn bridge(&self, bridge: Bridge) -> f64;
}
