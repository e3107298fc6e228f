//! A table of sequences with the secondary structure of each residue.

use std::io::BufRead;

use super::table;
use crate::formats::FormatError;
use crate::protein::{Sequence, State};

/// A sequence with its helices and strands, but without their pairing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labelled {
    pub sequence: Sequence,
    /// `None` where a residue was not observed.
    pub states: Vec<Option<State>>,
}

/// Reads rows of id, sequence and states under a header. States are DSSP's letters or H, E and C,
/// and `?` is unobserved.
pub fn read(reader: impl BufRead) -> Result<Vec<Labelled>, FormatError> {
    let labelled = |row: table::Row| {
        let [id, residues, states, ..] = &row.fields[..] else {
            return Err(FormatError::at(row.line, "expected an id, a sequence and its states"));
        };
        let fault = |problem: String| FormatError::at(row.line, format!("{id}: {problem}"));
        let sequence =
            Sequence::from_text(id, residues).map_err(|error| fault(error.to_string()))?;
        let (length, states) = (sequence.residues.len(), states.to_ascii_uppercase().into_bytes());
        if states.len() != length {
            return Err(fault(format!("{length} residues have {} states", states.len())));
        }
        let state = |letter| (letter != b'?').then(|| State::of_letter(letter));
        Ok(Labelled { sequence, states: states.into_iter().map(state).collect() })
    };
    let is_header = |row: &table::Row| {
        row.fields.get(1).is_some_and(|name| ["sequence", "seq"].contains(&&*name.to_lowercase()))
    };
    let rows = table::rows(reader).filter(|row| !row.as_ref().is_ok_and(is_header));
    rows.map(|row| labelled(row?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_states_and_names_a_row_that_has_too_few() {
        let chain = read(&b"id\tsequence\tstates\na\tMKVLA\t?EBHC\n"[..]).unwrap().remove(0);
        let observed = [State::Strand, State::Strand, State::Helix, State::Coil].map(Some);
        assert_eq!((chain.states[0], &chain.states[1..]), (None, &observed[..]));
        let error = read(&b"a,MKV,CC\n"[..]).unwrap_err();
        assert_eq!(error.to_string(), "line 1: a: 3 residues have 2 states");
    }
}
