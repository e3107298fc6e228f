//! The probabilities of strands and bridges, summed over all parses.

/// For one sequence and one grammar, the probability of each residue being in a strand and of
/// each pair being a bridge.
#[derive(Clone, Debug, PartialEq)]
pub struct Posterior {
    pub(super) length: usize,
    /// Row i, column j holds the bridge (i, j). The diagonal holds the strand residues.
    pub(super) matrix: Vec<f64>,
}

impl Posterior {
    /// The probability that a residue is in a strand.
    pub fn strand(&self, position: usize) -> f64 {
        self.bridge(position, position)
    }

    /// The probability that two residues, with `i < j`, form a bridge.
    pub fn bridge(&self, i: usize, j: usize) -> f64 {
        self.matrix[i * self.length + j]
    }
}
