//! One chain of a known structure.

use super::{Alignment, Orientation, Pairing, Sequence};

/// The observed residues of a chain, with their true sheets.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The chain's name within its entry, such as `A`.
    pub name: String,
    /// The residues, named by entry and chain, such as `1fasA`.
    pub sequence: Sequence,
    /// DSSP's E and B residues, and its bridges within this chain.
    pub pairing: Pairing,
    /// Strand residues that have a partner in another chain.
    pub bonded_outside: Vec<usize>,
    /// Their bridges, as far as the file has the other chain.
    pub interchain_bridges: Vec<InterchainBridge>,
    /// DSSP's H, G and I residues.
    pub in_helices: Vec<usize>,
    /// The position of each residue's α carbon in ångströms, if the file has them all.
    pub trace: Option<Vec<[f32; 3]>>,
    /// Homologs that came in the same file, as in HSSP.
    pub alignment: Option<Alignment>,
}

/// A bridge from one chain to another.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct InterchainBridge {
    /// The residue of this chain.
    pub i: usize,
    /// The other chain's name.
    pub chain: String,
    /// The residue of the other chain.
    pub j: usize,
    /// How their strands run.
    pub orientation: Orientation,
}
