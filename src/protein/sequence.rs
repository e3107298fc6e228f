//! A named protein sequence.

use super::amino_acid;

/// Shorter texts of A, C, G and T alone are as likely to be peptides as DNA.
const SHORTEST_NUCLEIC_ACID: usize = 20;

/// A protein sequence with its name.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Sequence {
    /// The name, such as the first word of a FASTA header.
    pub id: String,
    /// One upper-case letter a residue.
    pub residues: String,
}

/// Why a text is not a protein sequence.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SequenceError {
    /// No residues.
    #[error("it has no residues")]
    Empty,
    /// Nothing but nucleotide letters.
    #[error("it is DNA or RNA; translate it to protein first")]
    NucleicAcid,
    /// A character that is neither a residue nor layout.
    #[error("{character:?} after residue {after} is not an amino acid")]
    Character {
        /// The character.
        character: char,
        /// The number of residues before it.
        after: usize,
    },
}

impl Sequence {
    /// Reads a sequence as people paste it: in either case, with spaces, position numbers, gaps
    /// and a final `*`.
    ///
    /// ```
    /// # use sheetgram::protein::Sequence;
    /// assert_eq!(Sequence::from_text("demo", "1 mkv-l 5 Xw*")?.residues, "MKVLXW");
    /// # Ok::<(), sheetgram::protein::SequenceError>(())
    /// ```
    pub fn from_text(id: &str, text: &str) -> Result<Self, SequenceError> {
        let is_layout = |c: char| c.is_whitespace() || c.is_ascii_digit() || c == '-' || c == '.';
        let mut residues = String::with_capacity(text.len());
        let text = text.trim_end_matches(|c| c == '*' || is_layout(c));
        for character in text.chars().filter(|&c| !is_layout(c)) {
            if !character.is_ascii_alphabetic() {
                let after = residues.len();
                return Err(SequenceError::Character { character, after });
            }
            residues.push(character.to_ascii_uppercase());
        }
        if residues.is_empty() {
            return Err(SequenceError::Empty);
        }
        if is_nucleic_acid(&residues) {
            return Err(SequenceError::NucleicAcid);
        }
        Ok(Self { id: id.to_owned(), residues })
    }

    /// The residues as [`amino_acid::code`]s.
    pub fn codes(&self) -> Vec<u8> {
        self.residues.bytes().map(amino_acid::code).collect()
    }
}

/// Poly-alanine and glycine-alanine repeats are proteins, so all four bases must occur. A read may
/// have a few ambiguous ones.
fn is_nucleic_acid(residues: &str) -> bool {
    residues.len() >= SHORTEST_NUCLEIC_ACID
        && residues.chars().all(|c| "ACGTUNRYKMSWBDHV".contains(c))
        && 20 * residues.matches(|c| !"ACGTUN".contains(c)).count() <= residues.len()
        && "ACG".chars().all(|base| residues.contains(base))
        && residues.contains(['T', 'U'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_is_not_a_protein() {
        let error = |text: &str| Sequence::from_text("x", text).unwrap_err();
        assert_eq!(error(" 12 --*"), SequenceError::Empty);
        assert_eq!(error(&("acgt".repeat(6) + "r")), SequenceError::NucleicAcid);
        assert_eq!(error("MK*LV"), SequenceError::Character { character: '*', after: 2 });
    }

    #[test]
    fn low_complexity_proteins_are_not_dna() {
        assert!(Sequence::from_text("x", &"GA".repeat(30)).is_ok());
    }
}
