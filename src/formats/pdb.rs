//! Coordinates in the PDB's fixed columns. Nothing but ATOM records is needed.

use std::io::BufRead;
use std::ops::Range;

use super::FormatError;
use super::atoms::{Atom, Atoms};
use super::lines::Lines;

/// Whether a line can only be of such a file.
pub(super) fn is_telling(line: &str) -> bool {
    ["ATOM ", "HETATM", "SEQRES", "MODEL "].iter().any(|record| line.starts_with(record))
}

/// Reads the first model.
pub(super) fn read(lines: Lines<impl BufRead>) -> Result<Atoms, FormatError> {
    let (mut atoms, mut has_atoms) = (Atoms::default(), false);
    let (mut is_archived, mut is_within_chain, mut follows_end) = (false, false, false);
    // Amber names no chains, and only ends each with TER. The second is then called 2.
    let (mut unnamed, mut unnamed_count, mut was_unnamed) = (String::new(), 1, false);
    for line in lines {
        let line = line?;
        let is = |record: &str| line.text.starts_with(record);
        if is("ATOM") || is("HETATM") {
            let mut atom =
                atom(&line.text).ok_or_else(|| line.error("this atom's record is cut short"))?;
            // Trajectories end each frame with END, and files that were joined each chain.
            if std::mem::take(&mut follows_end) && atoms.has_chain(atom.chain) {
                break;
            }
            was_unnamed = atom.chain.is_empty();
            if was_unnamed {
                atom.chain = &unnamed;
            }
            atoms.add(&atom).map_err(|problem| line.error(problem))?;
            (has_atoms, is_within_chain) = (true, true);
        } else if !is("ANISOU") {
            is_within_chain = false;
            is_archived |= is("SEQRES");
            follows_end |= is("END");
            if is("TER") && std::mem::take(&mut was_unnamed) {
                unnamed_count += 1;
                unnamed = unnamed_count.to_string();
            }
            if has_atoms && (is("ENDMDL") || is("MODEL")) {
                break;
            }
        }
    }
    if is_archived && is_within_chain {
        return Err(FormatError::Content(
            "it is cut short: no TER or END follows its atoms".into(),
        ));
    }
    Ok(atoms)
}

fn atom(line: &str) -> Option<Atom<'_>> {
    let field = |columns: Range<usize>| line.get(columns).map(str::trim);
    // CHARMM names chains only as segments. Old entries have their own id there.
    let segment =
        field(72..line.len().min(76)).filter(|name| name.starts_with(char::is_alphabetic));
    Some(Atom {
        name: field(12..16)?,
        is_alternate: !field(16..17)?.is_empty(),
        is_hetero: line.starts_with('H'),
        compound: field(17..20)?,
        chain: field(20..22).filter(|name| !name.is_empty()).or(segment).unwrap_or_default(),
        number: [field(22..26)?, field(26..27)?],
        position: [field(30..38)?, field(38..46)?, field(46..54)?],
    })
}
