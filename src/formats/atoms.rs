//! From the atoms of a PDB or mmCIF file to chains with their sheets.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::FormatError;
use super::entry::{Entry, LeftOut, MOST_RESIDUES};
use super::residue_table::{self, Residue};
use crate::protein::{Backbone, amino_acid, assign};

/// One atom of a file's first model.
pub(super) struct Atom<'a> {
    pub name: &'a str,
    pub is_alternate: bool,
    /// Whether it is a HETATM, as those of ligands and modified residues are.
    pub is_hetero: bool,
    pub compound: &'a str,
    pub chain: &'a str,
    /// The residue's number and its insertion code. They only tell residues apart.
    pub number: [&'a str; 2],
    pub position: [&'a str; 3],
}

/// What has been seen of one residue.
struct Partial {
    number: [String; 2],
    compound: String,
    is_hetero: bool,
    /// N, Cα, C and O.
    atoms: [Option<[f32; 3]>; 4],
}

#[derive(Default)]
struct PartialChain {
    residues: Vec<Partial>,
    /// Some programs write a whole stretch in one location, and then again in the other.
    alternates: FxHashMap<[String; 2], usize>,
    has_nucleotides: bool,
}

/// Collects backbones. Of an atom's alternate locations the first counts, as in DSSP.
#[derive(Default)]
pub(super) struct Atoms {
    chains: IndexMap<String, PartialChain>,
    count: usize,
}

impl Atoms {
    pub fn has_chain(&self, name: &str) -> bool {
        self.chains.contains_key(name)
    }

    /// The error says what is wrong with the atom.
    pub fn add(&mut self, atom: &Atom) -> Result<(), String> {
        let place = match atom.name {
            "N" => Some(0),
            "CA" => Some(1),
            "C" => Some(2),
            // Force fields name the last carbonyl otherwise.
            "O" | "O1" | "OC1" | "OT1" => Some(3),
            "C4'" | "C4*" if !atom.is_hetero => None,
            _ => return Ok(()),
        };
        if ["HOH", "WAT", "DOD"].contains(&atom.compound) {
            return Ok(());
        }
        let chain = self.chains.entry(atom.chain.to_owned()).or_default();
        let Some(place) = place else {
            chain.has_nucleotides = true;
            return Ok(());
        };
        let coordinate = |text: &str| text.parse().ok().filter(|x: &f32| x.is_finite());
        let [Some(x), Some(y), Some(z)] = atom.position.map(coordinate) else {
            return Err(format!("expected three coordinates, and found {:?}", atom.position));
        };
        let known = chain.residues.len();
        chain.residue_of(atom).atoms[place].get_or_insert([x, y, z]);
        self.count += chain.residues.len() - known;
        match self.count > MOST_RESIDUES {
            true => Err(format!("a structure may have up to {MOST_RESIDUES} residues")),
            false => Ok(()),
        }
    }

    /// Assigns the sheets. Chains' ids are `entry` followed by their names.
    pub fn into_entry(self, entry: &str) -> Result<Entry, FormatError> {
        let (mut rows, mut backbones, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for (name, chain) in self.chains {
            let whole = chain.whole_residues();
            let is_amino_acid = |own: &&Partial| !own.is_hetero && own.atoms[1].is_some();
            let residues = chain.residues.iter().filter(is_amino_acid).count();
            if 2 * whole.len() < residues {
                left_out.push(LeftOut::NoBackbone { name, residues, whole: whole.len() });
                continue;
            }
            if 10 * whole.len() < 9 * residues {
                log::warn!(
                    "{entry}{name}: only {} of its {residues} residues have N, CA, C and O",
                    whole.len()
                );
            }
            for run in whole.chunk_by(|one, next| one.1.leads_to(&next.1)) {
                rows.extend(run.iter().map(|&(letter, backbone)| Residue {
                    chain: name.clone(),
                    letter: Some(letter),
                    position: Some(backbone.alpha_carbon),
                    ..Residue::default()
                }));
                backbones.extend(run.iter().map(|&(_, backbone)| Some(backbone)));
                rows.push(Residue::default());
                backbones.push(None);
            }
            left_out.extend(
                (whole.is_empty() && chain.has_nucleotides)
                    .then_some(LeftOut::NucleicAcid { name }),
            );
        }
        let assignments =
            assign(&backbones).map_err(|error| FormatError::Content(error.to_string()))?;
        rows.iter_mut().zip(&assignments).for_each(|(row, own)| row.state = own.state);
        let partners = Vec::from_iter(assignments.into_iter().map(|own| own.partners));
        let chains = residue_table::chains_with(entry, &rows, &partners);
        Ok(Entry { chains: chains.into_iter().map(|(chain, _)| chain).collect(), left_out })
    }
}

impl PartialChain {
    fn residue_of(&mut self, atom: &Atom) -> &mut Partial {
        let (number, count) = (|| atom.number.map(str::to_owned), self.residues.len());
        let goes_on = self.residues.last().is_some_and(|last| {
            last.number == atom.number && (atom.is_alternate || last.compound == atom.compound)
        });
        let mut index = count - usize::from(goes_on);
        if atom.is_alternate {
            index = *self.alternates.entry(number()).or_insert(index);
        }
        if index == count {
            let (compound, is_hetero) = (atom.compound.to_owned(), atom.is_hetero);
            self.residues.push(Partial { number: number(), compound, is_hetero, atoms: [None; 4] });
        }
        &mut self.residues[index]
    }

    /// The letter and backbone of each residue that has all four atoms and is no free ligand.
    fn whole_residues(&self) -> Vec<(u8, Backbone)> {
        let whole = self.residues.iter().filter_map(|residue| {
            let (nitrogen, alpha_carbon, carbon, oxygen) =
                residue.atoms.into_iter().flatten().collect_tuple()?;
            let letter = amino_acid::letter_of_compound(&residue.compound);
            let backbone =
                Backbone { nitrogen, alpha_carbon, carbon, oxygen, is_proline: letter == b'P' };
            Some((letter, backbone, residue.is_hetero))
        });
        Vec::from_iter(whole)
            .chunk_by(|one, next| one.1.leads_to(&next.1))
            .filter(|run| !matches!(run, [(_, _, true)]))
            .flatten()
            .map(|&(letter, backbone, _)| (letter, backbone))
            .collect()
    }
}
