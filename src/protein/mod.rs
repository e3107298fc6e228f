//! Residues, sequences, alignments and sheets. Positions count from 0, and ranges are half-open.

mod alignment;
pub mod amino_acid;
pub mod bulge;
mod chain;
mod hydrogen_bonds;
mod kabsch_sander;
mod log_odds;
mod motifs;
mod pairing;
mod pairwise;
mod sequence;
mod sheet;
mod state;
mod tags;
mod topology;
mod unit_cell;
mod weights;

pub use alignment::{AlignedRow, Alignment, Homolog};
pub use chain::{Chain, InterchainBridge};
pub use hydrogen_bonds::{Backbone, Point, distance, is_peptide_bond};
pub use kabsch_sander::assign;
pub use log_odds::LogOdds;
pub use pairing::{Bridge, Orientation, Pairing, StrandPair};
pub use pairwise::shared_positions;
pub use sequence::Sequence;
pub use sheet::{PlacedStrand, Sheet, SheetShape};
pub use state::State;
pub use tags::untagged;
pub use topology::{Topology, Wiring};
pub use unit_cell::UnitCell;
pub use weights::position_based_weights;
