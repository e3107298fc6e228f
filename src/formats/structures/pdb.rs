//! Coordinates in the PDB's fixed columns. Nothing but ATOM records is needed.

use std::io::BufRead;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::atom_group::{Atom, AtomGroup};
use super::atoms::Atoms;
use crate::formats::FormatError;
use crate::formats::lines::Lines;
use crate::protein::{UnitCell, amino_acid};

const DECIMAL_POINTS: [usize; 3] = [34, 42, 50];
const CELL_COLUMNS: [Range<usize>; 6] = [6..15, 15..24, 24..33, 33..40, 40..47, 47..54];

/// Whether a line can only be of such a file.
pub fn is_telling(line: &str) -> bool {
    ["ATOM ", "ATOM\t", "HETATM", "SEQRES", "MODEL ", "CRYST1"]
        .iter()
        .any(|record| line.starts_with(record))
}

pub fn read(lines: Lines<impl BufRead>) -> Result<Atoms, FormatError> {
    let (mut atoms, mut has_atoms) = (Atoms::default(), false);
    let (mut is_archived, mut is_within_chain) = (false, false);
    let (mut follows_end, mut follows_model) = (false, false);
    for line in lines {
        let line = line?;
        let is = |record: &str| line.text.starts_with(record);
        if is("ATOM") || is("HETATM") {
            let fault =
                |problem: String| line.error(shifted_columns(&line.text).unwrap_or(problem));
            let atom =
                atom(&line.text).ok_or_else(|| fault("this atom's record is cut short".into()))?;
            // Trajectories end each frame with END, and files that were joined each chain.
            let is_known = || atoms.residues.iter().any(|residue| residue.chain == atom.chain);
            if follows_model || (std::mem::take(&mut follows_end) && is_known()) {
                atoms.has_more_models = true;
                break;
            }
            if !has_atoms && let Some(problem) = shifted_columns(&line.text) {
                return Err(line.error(problem));
            }
            atoms.add(&atom).map_err(fault)?;
            (has_atoms, is_within_chain) = (true, true);
        } else if !is("ANISOU") {
            is_within_chain = false;
            is_archived |= is("SEQRES");
            follows_end |= is("END");
            follows_model |= has_atoms && (is("ENDMDL") || is("MODEL"));
            if is("TER") {
                atoms.end_chain();
            } else if is("CRYST1") && !has_atoms {
                let number = |columns: Range<usize>| line.text.get(columns)?.trim().parse().ok();
                atoms.cell =
                    UnitCell::new(CELL_COLUMNS.map(|columns| number(columns).unwrap_or(0.0)));
            }
        }
    }
    if is_archived && is_within_chain {
        return Err(FormatError::Content(
            "it is cut short: no TER or END follows its atoms".into(),
        ));
    }
    find_two_letter_chains(&mut atoms.residues);
    Ok(atoms)
}

/// Column 21 is taken for a fourth letter of the compound, until [`find_two_letter_chains`] has
/// seen the whole file.
fn atom(line: &str) -> Option<Atom<'_>> {
    let field = |columns: Range<usize>| line.get(columns).map(str::trim);
    // CHARMM names chains only as segments. Old entries have their own id there.
    let segment =
        field(72..line.len().min(76)).filter(|name| name.starts_with(char::is_alphabetic));
    Some(Atom {
        name: field(12..16)?,
        is_alternate: !field(16..17)?.is_empty(),
        is_hetero: line.starts_with('H'),
        compound: field(17..21)?,
        chain: field(21..22).filter(|name| !name.is_empty()).or(segment).unwrap_or_default(),
        segment: segment.unwrap_or_default(),
        number: [field(22..26)?, field(26..27)?],
        position: [field(30..38)?, field(38..46)?, field(46..54)?],
    })
}

/// Column 21 is the start of a chain's name if the same two columns also follow an amino acid that
/// has no states, and so no fourth letter.
fn find_two_letter_chains(residues: &mut [AtomGroup]) {
    let long_name = |residue: &AtomGroup| {
        let fourth = residue.compound.get(3..).filter(|fourth| !fourth.is_empty())?;
        Some(format!("{fourth}{}", residue.chain))
    };
    let has_no_states = |residue: &&AtomGroup| {
        let letter = residue.compound.get(..3).map(amino_acid::letter_of_compound);
        letter.is_some_and(|letter| b"AFGILMPVW".contains(&letter))
    };
    let chains = FxHashSet::from_iter(residues.iter().filter(has_no_states).filter_map(long_name));
    for residue in residues {
        if let Some(name) = long_name(residue).filter(|name| chains.contains(name)) {
            residue.compound.truncate(3);
            residue.chain = name;
        }
    }
}

/// The message for a line that has coordinates, but not where they belong.
fn shifted_columns(line: &str) -> Option<String> {
    let is_in_place = |column: &usize| line.as_bytes().get(*column) == Some(&b'.');
    let are_numbers = |atom: Atom| atom.position.iter().all(|text| text.parse::<f32>().is_ok());
    let is_shifted = line.matches('.').count() >= 3
        && !DECIMAL_POINTS.iter().all(is_in_place)
        && !line.contains(',')
        && !atom(line).is_some_and(are_numbers);
    is_shifted.then(|| {
        "its columns are shifted, as by a long name or number, or by tabs; the coordinates belong in columns 31 to 54".into()
    })
}
