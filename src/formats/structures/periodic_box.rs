//! A simulation puts each atom back into its box, which cuts the bonds that cross a wall.

use itertools::Itertools;

use super::atom_group::AtomGroup;
use crate::formats::FormatError;
use crate::protein::{Point, UnitCell, distance};

/// In ångströms. The bonds of a backbone are shorter, and atoms that are not bonded are further apart.
const LONGEST_BOND: f32 = 1.8;
/// No bond is this long, and the coordinates that stand for a missing atom are further off still.
const ACROSS_A_BOX: std::ops::Range<f32> = 10.0..1_000.0;

/// Makes the chains whole, or says that it cannot.
pub fn undo(
    residues: &mut [AtomGroup],
    cell: Option<UnitCell>,
    entry: &str,
) -> Result<(), FormatError> {
    // Only a cut bond shows that a file is wrapped. In a crystal, a gap may span half of the cell.
    if let Some(cell) = cell
        && join(residues, cell, false)
    {
        join(residues, cell, true);
    }
    let is_torn = |residue: &&AtomGroup| {
        let mut bonds = residue.atoms.iter().flatten().tuple_windows();
        residue.letter() != b'X' && bonds.any(|(&a, &b)| ACROSS_A_BOX.contains(&distance(a, b)))
    };
    let advice =
        "as by a periodic box that the file does not describe; make the molecules whole first";
    if let Some(AtomGroup { compound, number, .. }) = residues.iter().find(is_torn) {
        let problem = format!("residue {compound} {} is torn apart, {advice}", number.concat());
        return Err(FormatError::Content(problem));
    }
    let jumps = residues.iter().tuple_windows().filter_map(|(one, next)| {
        let (from, to) = (one.atoms[2]?, next.atoms[0]?);
        let jump: Point = std::array::from_fn(|axis| to[axis] - from[axis]);
        (one.shares_chain_with(next) && distance(from, to) > 2.0 * ACROSS_A_BOX.start)
            .then_some(jump)
    });
    if jumps.tuple_windows().any(|(out, back)| distance(out, back.map(|x| -x)) < 2.0 * LONGEST_BOND)
    {
        log::warn!("{entry}: a chain jumps away and back, {advice}");
    }
    Ok(())
}

/// Moves atoms to the periodic images that are bonded to the atoms before them, and perhaps to the
/// nearest across the gaps of a chain. Tells whether any moved.
fn join(residues: &mut [AtomGroup], cell: UnitCell, joins_gaps: bool) -> bool {
    let (mut previous, mut has_moved) = (None, false);
    for at in 0..residues.len() {
        let must_join = joins_gaps && at > 0 && residues[at - 1].shares_chain_with(&residues[at]);
        for (place, atom) in residues[at].atoms.iter_mut().enumerate() {
            let Some(atom) = atom else { continue };
            let image = previous.map(|previous| (previous, cell.nearest_image(previous, *atom)));
            if let Some((previous, image)) = image
                && (must_join || distance(previous, image) <= LONGEST_BOND)
            {
                has_moved |= image != *atom;
                *atom = image;
            }
            // The next residue's N is bonded to C, not to O.
            previous = if place < 3 { Some(*atom) } else { previous };
        }
    }
    has_moved
}
