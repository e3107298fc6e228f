//! What a structure file holds.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::protein::Chain;
use crate::wording::{counted, some_of};

/// The PDB's largest entries have a sixth of this.
const MOST_RESIDUES: usize = 2_000_000;

pub fn check_size(residues: usize) -> Result<(), String> {
    match residues > MOST_RESIDUES {
        true => Err(format!("a structure may have up to {MOST_RESIDUES} residues")),
        false => Ok(()),
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Those that have sheets or could have.
    pub chains: Vec<Chain>,
    /// The other chains, and whatever else was not read.
    pub left_out: Vec<Omission>,
}

/// A part of a file to which no sheets are assigned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Omission {
    /// A protein that is traced only in part, as by its α carbons.
    #[error("chain {name} has no backbone: {whole} of its {residues} residues have N, CA, C and O")]
    NoBackbone {
        name: String,
        /// Its amino acids.
        residues: usize,
        /// Those with all four atoms.
        whole: usize,
    },
    #[error("chain {name} is a nucleic acid")]
    NucleicAcid { name: String },
    /// Some residues of a chain that is otherwise whole.
    #[error("chain {name}: {} left out for lack of N, C or O: {}", counted(numbers.len(), "residue"), some_of(numbers))]
    Residues {
        name: String,
        /// Their numbers in the file.
        numbers: Vec<String>,
    },
    /// The models or frames after the first.
    #[error("it has further models, and only the first is read")]
    Models,
}

impl Omission {
    /// The name of the chain that it concerns, unless it concerns all.
    pub fn chain(&self) -> Option<&str> {
        match self {
            Self::NoBackbone { name, .. }
            | Self::NucleicAcid { name }
            | Self::Residues { name, .. } => Some(name),
            Self::Models => None,
        }
    }
}

/// Tells apart the chains that a file gives one name: the second A becomes A2.
pub struct ChainNames<'a> {
    in_file: FxHashSet<&'a str>,
    uses: FxHashMap<&'a str, usize>,
}

impl<'a> ChainNames<'a> {
    pub fn new(in_file: impl IntoIterator<Item = &'a str>) -> Self {
        Self { in_file: in_file.into_iter().collect(), uses: FxHashMap::default() }
    }

    /// The name of the next chain that the file calls `name`.
    pub fn next(&mut self, name: &'a str) -> String {
        let uses = self.uses.entry(name).or_default();
        // After a digit, a number could pass for that of another chain's copy.
        let joint = if name.ends_with(|c: char| c.is_ascii_digit()) { "v" } else { "" };
        loop {
            *uses += 1;
            let numbered = format!("{name}{joint}{uses}");
            match *uses {
                1 => return name.to_owned(),
                _ if !self.in_file.contains(&*numbered) => return numbered,
                _ => {}
            }
        }
    }
}

impl From<Vec<Chain>> for Entry {
    fn from(chains: Vec<Chain>) -> Self {
        Self { chains, left_out: Vec::new() }
    }
}
