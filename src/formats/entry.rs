//! What a structure file holds.

use crate::protein::Chain;

/// The PDB's largest entries have a sixth of this.
pub(super) const MOST_RESIDUES: usize = 2_000_000;

/// The chains of a structure file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Those that have sheets or could have.
    pub chains: Vec<Chain>,
    /// The others.
    pub left_out: Vec<LeftOut>,
}

/// A chain to which no sheets can be assigned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LeftOut {
    /// A protein that is traced only in part, as by its α carbons.
    #[error("chain {name} has no backbone: {whole} of its {residues} residues have N, CA, C and O")]
    NoBackbone {
        /// The chain's name.
        name: String,
        /// Its amino acids.
        residues: usize,
        /// Those with all four atoms.
        whole: usize,
    },
    /// DNA or RNA.
    #[error("chain {name} is a nucleic acid")]
    NucleicAcid {
        /// The chain's name.
        name: String,
    },
}

impl LeftOut {
    /// The chain's name.
    pub fn name(&self) -> &str {
        let (Self::NoBackbone { name, .. } | Self::NucleicAcid { name }) = self;
        name
    }
}

impl From<Vec<Chain>> for Entry {
    fn from(chains: Vec<Chain>) -> Self {
        Self { chains, left_out: Vec::new() }
    }
}
