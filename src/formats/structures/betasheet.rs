//! The BetaSheet format (Cheng and Baldi 2005): six or seven lines a chain.

use std::io::BufRead;

use rustc_hash::FxHashSet;

use super::residue_table;
use crate::formats::FormatError;
use crate::formats::lines::{Line, Lines};
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, Chain, Orientation, Pairing, Sequence};

pub fn read(mut lines: Lines<impl BufRead>) -> Result<Vec<Chain>, FormatError> {
    let mut chains = Vec::new();
    while let Some(title) = lines.next().transpose()? {
        if !title.text.starts_with('#') {
            chains.push(read_chain(&title, &mut lines)?);
            // Solvent accessibility is the optional seventh line.
            lines.next_if(|text| text.split_whitespace().nth(1).is_some())?;
        }
    }
    Ok(chains)
}

fn read_chain(title: &Line, lines: &mut Lines<impl BufRead>) -> Result<Chain, FormatError> {
    let id = title.text.trim();
    let mut next =
        || lines.next().unwrap_or_else(|| Err(title.error(format!("chain {id} is cut short"))));
    let line = next()?;
    let length: usize =
        line.text.trim().parse().map_err(|_| line.error("expected the chain's length"))?;
    let letter = |field: &str| residue_table::amino_acid(field.as_bytes()[0]).map(char::from);
    let residues = fields(&next()?, length, "an amino acid", letter)?;
    let states = fields(&next()?, length, "a state", |field| field.bytes().next())?;
    let (in_strands, in_helices) = residue_table::strands_and_helices(&states);
    let mut pairs = FxHashSet::default();
    for _ in 0..2 {
        let partner = |field: &str| field.parse().ok().filter(|&partner: &usize| partner <= length);
        let partners = fields(&next()?, length, "a position in the chain", partner)?;
        let bonded = (0..length).filter(|&at| partners[at] != 0 && partners[at] != at + 1);
        pairs.extend(bonded.map(|at| (at.min(partners[at] - 1), at.max(partners[at] - 1))));
    }
    let bridges =
        pairs.iter().map(|&(i, j)| Bridge::new(i, j, orientation(&pairs, i, j))).collect();
    let sequence = Sequence::unchecked(id.to_owned(), residues.into_iter().collect());
    Ok(Chain {
        name: id.get(4..).unwrap_or_default().trim_start_matches('_').to_owned(),
        ..Chain::new(sequence, Pairing::new(in_strands, bridges), Some(in_helices))
    })
}

fn fields<T>(
    line: &Line,
    length: usize,
    what: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Vec<T>, FormatError> {
    let field = |field| parse(field).ok_or_else(|| line.error(format!("{field:?} is not {what}")));
    let values = line.text.split_whitespace().map(field).collect::<Result<Vec<T>, _>>()?;
    if values.len() != length {
        return Err(line.error(format!("expected {length} values and found {}", values.len())));
    }
    Ok(values)
}

/// The format gives no orientations, so the nearest bridge of the same ladder decides. A bulge
/// may lie between the two. A lone bridge counts as antiparallel, the commoner kind.
fn orientation(pairs: &FxHashSet<(usize, usize)>, i: usize, j: usize) -> Orientation {
    let has = |[along, across]: [usize; 2], sign: isize| {
        let [along, across] = [along as isize, sign * across as isize];
        let moved = |way| (i.wrapping_add_signed(way * along), j.wrapping_add_signed(way * across));
        pairs.contains(&moved(1)) || pairs.contains(&moved(-1))
    };
    let found = STEPS.into_iter().filter(|&step| has(step, 1) || has(step, -1));
    match found.min_by_key(|&[a, b]| (a.max(b), a.min(b))) {
        Some(step) if !has(step, -1) => Orientation::Parallel,
        _ => Orientation::Antiparallel,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &[u8]) -> Result<Vec<Chain>, FormatError> {
        Ok(crate::formats::structures::read(text, "")?.chains)
    }

    const CHAIN: &str = "1ABC_A\n6\nV\ta\tG\tG\tI\ta\nE E . . E E\n5 6 0 0 1 2\n0 0 0 0 0 0\n";

    #[test]
    fn reads_six_and_seven_lines_a_chain() {
        let chains =
            read(format!("# header\n{CHAIN}9 9 9 9 9 9\n\n{CHAIN}{CHAIN}").as_bytes()).unwrap();
        assert_eq!(chains.len(), 3);
        assert_eq!((&*chains[2].name, &*chains[2].sequence.residues), ("A", "VCGGIC"));
        let bridge = |i, j| Bridge::new(i, j, Orientation::Parallel);
        assert_eq!(chains[2].pairing.bridges, [bridge(0, 4), bridge(1, 5)]);
    }

    #[test]
    fn a_bulge_on_either_strand_keeps_a_ladder_parallel() {
        for next in [(2, 24), (5, 21)] {
            let pairs = FxHashSet::from_iter([(1, 20), next]);
            assert_eq!(orientation(&pairs, 1, 20), Orientation::Parallel);
        }
    }

    #[test]
    fn a_partner_outside_the_chain_is_named() {
        let error = read(CHAIN.replace("5 6", "5 7").as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "line 5: \"7\" is not a position in the chain");
    }
}
