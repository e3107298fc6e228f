//! Scores for the parts of a sheet, which is all that a grammar needs of any evidence.

use super::Bridge;

/// Scores that a β rule adds for what it writes, as natural logarithms of odds.
pub trait LogOdds {
    /// For a residue being in a strand.
    fn strand(&self, position: usize) -> f64;

    /// For two residues being a bridge. Minus infinity forbids it.
    fn bridge(&self, bridge: Bridge) -> f64;
}
