//! The atoms of one residue, and whether it goes on a chain.

use itertools::Itertools;

use crate::protein::{Backbone, Point, amino_acid, is_peptide_bond};

/// One atom of a file's first model.
pub struct Atom<'a> {
    pub name: &'a str,
    pub is_alternate: bool,
    /// Whether it is a HETATM, as those of ligands and modified residues are.
    pub is_hetero: bool,
    pub compound: &'a str,
    pub chain: &'a str,
    /// The segment of a PDB file, or the label chain of an mmCIF file.
    pub segment: &'a str,
    /// The residue's number and its insertion code.
    pub number: [&'a str; 2],
    pub position: [&'a str; 3],
}

/// What has been seen of one residue.
pub struct AtomGroup {
    pub chain: String,
    pub compound: String,
    pub segment: String,
    pub number: [String; 2],
    pub is_hetero: bool,
    /// N, Cα, C and O.
    pub atoms: [Option<Point>; 4],
    pub has_terminal_oxygen: bool,
    /// How many times the file had marked the end of a chain before it.
    pub ends_before: usize,
}

impl AtomGroup {
    pub fn holds(&self, atom: &Atom) -> bool {
        self.number == atom.number
            && (self.chain == atom.chain && self.segment == atom.segment)
            && (atom.is_alternate || self.compound == atom.compound)
    }

    pub fn letter(&self) -> u8 {
        amino_acid::letter_of_compound(&self.compound)
    }

    /// Simulation programs write ligands and ions as ATOM records.
    pub fn may_be_ligand(&self) -> bool {
        self.is_hetero || (self.letter() == b'X' && self.compound != "UNK")
    }

    pub fn backbone(&self) -> Option<Backbone> {
        let (nitrogen, alpha_carbon, carbon, oxygen) =
            self.atoms.into_iter().flatten().collect_tuple()?;
        Some(Backbone { nitrogen, alpha_carbon, carbon, oxygen, is_proline: self.letter() == b'P' })
    }

    pub fn leads_to(&self, next: &Self) -> bool {
        self.atoms[2].zip(next.atoms[0]).is_some_and(|(c, n)| is_peptide_bond(c, n))
    }

    /// Whether nothing marks the end of a chain between the two.
    pub fn shares_chain_with(&self, next: &Self) -> bool {
        (&self.chain, &self.segment, self.ends_before)
            == (&next.chain, &next.segment, next.ends_before)
            && !self.has_terminal_oxygen
    }

    /// Whether it starts another chain than that of the last residue with its chain's name. No one
    /// sign suffices: real chains have gaps, TER records at their gaps, and numbers that jump back.
    pub fn starts_chain(&self, previous: &Self, returns: bool, repeats_number: bool) -> bool {
        let [before, number] =
            [previous, self].map(|residue| residue.number[0].parse::<i64>().ok());
        let restarts = before.zip(number).is_some_and(|(before, number)| number < before);
        let (follows_end, is_bonded) =
            (self.ends_before > previous.ends_before, previous.leads_to(self));
        let follows_terminus = previous.has_terminal_oxygen && !is_bonded;
        let has_other_segment = self.segment != previous.segment
            && !self.segment.is_empty()
            && !previous.segment.is_empty();
        if has_other_segment {
            return restarts || !is_bonded;
        }
        // Where chains have no names, their ends are all that tells them apart.
        (follows_end || follows_terminus) && (restarts || self.chain.is_empty())
            || (follows_terminus && before.is_some_and(|before| number == before.checked_add(1)))
            || (restarts && (returns || (repeats_number && !is_bonded)))
    }
}
