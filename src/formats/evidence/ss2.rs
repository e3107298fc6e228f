//! PSIPRED's vertical format, `.ss2`, and its like from S4PRED, Porter and RaptorX.

use std::io::BufRead;

use crate::formats::FormatError;
use crate::formats::lines::Lines;

/// The columns of coil, helix and strand: as PSIPRED has them, as Porter and RaptorX do, and the rest.
/// Of orders that fit equally the first counts.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [2, 0, 1], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 1, 0]];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ss2 {
    pub residues: String,
    /// For each residue, the probabilities of coil, helix and strand.
    pub probabilities: Vec<[f32; 3]>,
}

/// Reads one chain. Programs order the probabilities differently, so the states tell which is which.
pub fn read(reader: impl BufRead) -> Result<Ss2, FormatError> {
    let (mut chain, mut states) = (Ss2::default(), Vec::new());
    for line in Lines::new(reader) {
        let line = line?;
        if line.text.trim_start().starts_with('#') {
            continue;
        }
        let fields: Vec<&str> = line.text.split_whitespace().collect();
        let probability =
            |field: &str| field.parse().ok().filter(|p: &f32| (0.0..=1.0).contains(p));
        let row = match fields[..] {
            [number, letter, state, coil, helix, strand] if letter.len() == 1 => {
                states.push(
                    ["H", "E"].iter().position(|known| *known == state).map_or(0, |at| at + 1),
                );
                Some((number, letter, [coil, helix, strand].map(probability)))
            }
            _ => None,
        };
        let Some((number, letter, [Some(coil), Some(helix), Some(strand)])) = row else {
            return Err(line.error("expected a number, a residue, a state and three probabilities, as in PSIPRED's .ss2"));
        };
        if coil + helix + strand < 0.5 {
            return Err(line.error("the three probabilities should add up to about 1"));
        }
        let expected = chain.probabilities.len() + 1;
        if number.parse() != Ok(expected) {
            return Err(line.error(format!("expected residue {expected}; a file holds one chain")));
        }
        chain.residues += &letter.to_ascii_uppercase();
        chain.probabilities.push([coil, helix, strand]);
    }
    if chain.residues.is_empty() {
        return Err(FormatError::Content("it has no residues".into()));
    }
    let support = |order: &[usize; 3]| -> f32 {
        chain.probabilities.iter().zip(&states).map(|(row, &state)| row[order[state]]).sum()
    };
    let order =
        ORDERS.into_iter().rev().max_by(|one, other| support(one).total_cmp(&support(other)));
    for row in &mut chain.probabilities {
        *row = order.unwrap_or(ORDERS[0]).map(|column| row[column]);
    }
    Ok(chain)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str =
        "# PSIPRED VFORMAT\n\n   1 p C   0.997  0.000  0.002\n   2 K E   0.359  0.001  0.640\n";

    #[test]
    fn the_states_tell_the_order_of_the_columns() {
        let porter = "#\tAA\tSS\tHelix\tSheet\tCoil\n1\tP\tC\t0\t0.002\t0.997\n2\tK\tE\t0.001\t0.64\t0.359\n";
        assert_eq!(read(porter.as_bytes()).unwrap(), read(FILE.as_bytes()).unwrap());
    }

    #[test]
    fn reads_one_chain_and_refuses_two() {
        let chain = read(FILE.as_bytes()).unwrap();
        assert_eq!((&*chain.residues, chain.probabilities[1]), ("PK", [0.359, 0.001, 0.64]));
        let error = read(FILE.repeat(2).as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "line 7: expected residue 3; a file holds one chain");
    }
}
