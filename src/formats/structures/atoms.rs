//! From the atoms of a PDB or mmCIF file to chains with their sheets.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::atom_group::{Atom, AtomGroup};
use super::entry::{ChainNames, Entry, Omission, check_size};
use super::periodic_box;
use super::residue_table::{self, Residue};
use crate::formats::FormatError;
use crate::protein::{UnitCell, assign};

/// Programs that name chains by one letter start again after so many.
const LETTERS: usize = 26;

/// Collects backbones. Of an atom's alternate locations the first counts, as in DSSP.
#[derive(Default)]
pub struct Atoms {
    /// In the order of the file.
    pub residues: Vec<AtomGroup>,
    pub cell: Option<UnitCell>,
    pub has_more_models: bool,
    /// Some programs write a whole stretch in one location, and then again in the other.
    alternates: FxHashMap<(usize, String, [String; 2]), usize>,
    nucleic_acids: indexmap::IndexSet<String>,
    ends: usize,
}

impl Atoms {
    /// Notes a TER record, or the end of a label chain.
    pub fn end_chain(&mut self) {
        self.ends += 1;
    }

    /// The error says what is wrong with the atom.
    pub fn add(&mut self, atom: &Atom) -> Result<(), String> {
        let place = match atom.name {
            _ if ["HOH", "WAT", "DOD"].contains(&atom.compound) => return Ok(()),
            "N" => 0,
            "CA" => 1,
            "C" => 2,
            // Force fields have their own names for the two oxygens that end a chain.
            "O" | "O1" | "OC1" | "OT1" => 3,
            "OXT" | "O2" | "OC2" | "OT2" => {
                if let Some(last) = self.residues.last_mut().filter(|last| last.holds(atom)) {
                    last.has_terminal_oxygen = true;
                }
                return Ok(());
            }
            "C4'" | "C4*" if !atom.is_hetero => {
                self.nucleic_acids.insert(atom.chain.to_owned());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let coordinate = |text: &str| text.parse().ok().filter(|x: &f32| x.is_finite());
        let [Some(x), Some(y), Some(z)] = atom.position.map(coordinate) else {
            return Err(format!("expected three coordinates, and found {:?}", atom.position));
        };
        self.residue_of(atom).atoms[place].get_or_insert([x, y, z]);
        check_size(self.residues.len())
    }

    fn residue_of(&mut self, atom: &Atom) -> &mut AtomGroup {
        let (number, count) = (|| atom.number.map(str::to_owned), self.residues.len());
        let mut index =
            count - usize::from(self.residues.last().is_some_and(|last| last.holds(atom)));
        if atom.is_alternate {
            let residue = (self.ends, atom.chain.to_owned(), number());
            index = *self.alternates.entry(residue).or_insert(index);
        }
        if index == count {
            self.residues.push(AtomGroup {
                chain: atom.chain.to_owned(),
                compound: atom.compound.to_owned(),
                segment: atom.segment.to_owned(),
                number: number(),
                is_hetero: atom.is_hetero,
                atoms: [None; 4],
                has_terminal_oxygen: false,
                ends_before: self.ends,
            });
        }
        &mut self.residues[index]
    }

    /// Assigns the sheets. Chains' ids are `entry` followed by their names.
    pub fn into_entry(mut self, entry: &str) -> Result<Entry, FormatError> {
        periodic_box::undo(&mut self.residues, self.cell, entry)?;
        let (mut rows, mut backbones) = (Vec::new(), Vec::new());
        let mut left_out = Vec::from_iter(self.has_more_models.then_some(Omission::Models));
        let chains = self.chains();
        for (name, residues) in &chains {
            let whole = residues.iter().filter_map(|residue| Some((residue, residue.backbone()?)));
            let partial = residues.iter().filter(|residue| residue.backbone().is_none());
            let (whole, partial) = (Vec::from_iter(whole), Vec::from_iter(partial));
            let name = name.clone();
            if whole.len() < partial.len() {
                let (residues, whole) = (residues.len(), whole.len());
                left_out.push(Omission::NoBackbone { name, residues, whole });
                continue;
            }
            for run in whole.chunk_by(|(_, one), (_, next)| one.leads_to(next)) {
                rows.extend(run.iter().map(|&(residue, backbone)| Residue {
                    author_number: residue.number.concat(),
                    chain: name.clone(),
                    letter: Some(residue.letter()),
                    position: Some(backbone.alpha_carbon),
                    ..Residue::default()
                }));
                backbones.extend(run.iter().map(|&(_, backbone)| Some(backbone)));
                rows.push(Residue::default());
                backbones.push(None);
            }
            if !partial.is_empty() {
                let numbers = partial.iter().map(|residue| residue.number.concat()).collect();
                left_out.push(Omission::Residues { name, numbers });
            }
        }
        let nucleic_acids = self.nucleic_acids.iter().filter(|name| !chains.contains_key(*name));
        left_out.extend(nucleic_acids.map(|name| Omission::NucleicAcid { name: name.clone() }));
        let assignments =
            assign(&backbones).map_err(|error| FormatError::Content(error.to_string()))?;
        rows.iter_mut().zip(&assignments).for_each(|(row, assigned)| row.state = assigned.state);
        let partners = Vec::from_iter(assignments.into_iter().map(|assigned| assigned.partners));
        let chains = residue_table::chains_with(entry, &rows, &partners);
        Ok(Entry { chains: chains.into_iter().map(|(chain, _)| chain).collect(), left_out })
    }

    /// The amino acids of each chain, by a name that no other chain has.
    fn chains(&self) -> IndexMap<String, Vec<&AtomGroup>> {
        let is_linked = |at: usize| {
            let bonded = |pair: &[AtomGroup]| pair[0].leads_to(&pair[1]);
            self.residues[at.saturating_sub(1)..self.residues.len().min(at + 2)]
                .windows(2)
                .any(bonded)
        };
        let mut names = ChainNames::new(self.residues.iter().map(|residue| &*residue.chain));
        let mut chains: IndexMap<String, Vec<&AtomGroup>> = IndexMap::new();
        // By its name in the file, each open chain's place among `chains` and its residue numbers.
        let mut open: FxHashMap<&str, (usize, FxHashSet<&[String; 2]>)> = FxHashMap::default();
        let mut last_chain = 0;
        for (at, residue) in self.residues.iter().enumerate() {
            if residue.atoms[1].is_none() || (residue.may_be_ligand() && !is_linked(at)) {
                continue;
            }
            let goes_on = open.get(&*residue.chain).is_some_and(|(chain, numbers)| {
                let returns = *chain != last_chain;
                let previous = chains[*chain][chains[*chain].len() - 1];
                !((returns && open.len() >= LETTERS && !residue.is_hetero)
                    || residue.starts_chain(previous, returns, numbers.contains(&residue.number)))
            });
            if !goes_on {
                let chain = chains.insert_full(names.next(&residue.chain), Vec::new()).0;
                open.insert(&residue.chain, (chain, FxHashSet::default()));
            }
            if let Some((chain, numbers)) = open.get_mut(&*residue.chain) {
                numbers.insert(&residue.number);
                chains[*chain].push(residue);
                last_chain = *chain;
            }
        }
        chains
    }
}
