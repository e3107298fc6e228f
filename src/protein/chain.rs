//! One chain of a known structure.

use super::{Alignment, Orientation, Pairing, Sequence, State};

/// The observed residues of a chain, with their true sheets.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The chain's name within its entry, such as `A`.
    pub name: String,
    /// The residues, named by entry and chain, such as `1fasA`.
    pub sequence: Sequence,
    /// The file's own number of each residue, with any insertion code, if it has them.
    pub residue_numbers: Option<Vec<String>>,
    /// DSSP's E and B residues, and its bridges within this chain.
    pub pairing: Pairing,
    /// Strand residues that have a partner in another chain.
    pub bonded_outside: Vec<usize>,
    /// Their bridges, as far as the file has the other chain.
    pub interchain_bridges: Vec<InterchainBridge>,
    /// DSSP's H, G and I residues, if the file tells.
    pub in_helices: Option<Vec<usize>>,
    /// The position of each residue's α carbon in ångströms, if the file has them all.
    pub trace: Option<Vec<[f32; 3]>>,
    /// Homologs that came in the same file, as in HSSP.
    pub alignment: Option<Alignment>,
}

impl Chain {
    /// A chain of which no more is known than its secondary structure and its bridges.
    pub fn new(sequence: Sequence, pairing: Pairing, in_helices: Option<Vec<usize>>) -> Self {
        let (name, bonded_outside, interchain_bridges, trace, alignment) = Default::default();
        Self {
            name,
            sequence,
            residue_numbers: None,
            pairing,
            bonded_outside,
            interchain_bridges,
            in_helices,
            trace,
            alignment,
        }
    }

    /// The state of each residue.
    pub fn states(&self) -> Vec<State> {
        let other = if self.in_helices.is_some() { State::Coil } else { State::HelixOrCoil };
        let mut states = vec![other; self.sequence.residues.len()];
        for &position in self.in_helices.iter().flatten() {
            states[position] = State::Helix;
        }
        for strand in &self.pairing.strands {
            states[strand.clone()].fill(State::Strand);
        }
        states
    }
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
    /// That residue's number in the file.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub residue_number: String,
    /// How their strands run.
    pub orientation: Orientation,
}
