//! A named protein sequence.

use itertools::Itertools;

use super::amino_acid;

/// Shorter texts of A, C, G and T alone are as likely to be peptides as DNA.
const SHORTEST_NUCLEIC_ACID: usize = 20;

/// A protein sequence with its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Sequence {
    /// The name, such as the first word of a FASTA header.
    pub id: String,
    /// The rest of a FASTA header.
    pub description: String,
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
    /// A ligand, a placeholder or the like.
    #[error("it is no protein sequence, but {0}")]
    Other(&'static str),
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
    pub fn from_text(id: &str, text: &str) -> Result<Self, SequenceError> {
        // gffread writes a stop as a dot, which an alignment seldom has alone.
        let has_gaps = text.contains('-')
            || text.contains("..")
            || (text.contains(char::is_lowercase) && text.contains(char::is_uppercase));
        let text = text.trim_end_matches(|c: char| {
            c.is_ascii_digit() || c.is_whitespace() || "*-.".contains(c)
        });
        let (mut residues, mut follows_number) = (String::with_capacity(text.len()), false);
        for character in text.chars().filter(|c| !c.is_whitespace()) {
            let is_layout_dot = character == '.' && (has_gaps || follows_number);
            follows_number = character.is_ascii_digit();
            if follows_number || is_layout_dot || character == '-' {
                continue;
            }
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
        if let Some(other) = other_text(&residues) {
            return Err(SequenceError::Other(other));
        }
        Ok(Self { id: id.to_owned(), description: String::new(), residues })
    }

    /// Fails if a file has another residue at a position. Programs write X for what they do not know.
    pub fn check_residue(&self, position: usize, letter: u8) -> Result<(), String> {
        let own = self.residues.as_bytes()[position];
        let codes = [own, letter].map(amino_acid::code);
        if codes[0] == codes[1] || codes.contains(&amino_acid::UNKNOWN) {
            return Ok(());
        }
        let [own, letter] = [own, letter].map(char::from);
        Err(format!("it is of another sequence: residue {} is {letter}, not {own}", position + 1))
    }

    /// The same for all residues.
    pub fn check_same(&self, residues: &str) -> Result<(), String> {
        let (own, other) = (self.residues.len(), residues.len());
        if own != other {
            return Err(format!("it is of a sequence with {other} residues, not {own}"));
        }
        residues
            .bytes()
            .enumerate()
            .try_for_each(|(position, letter)| self.check_residue(position, letter))
    }

    /// The residues as [`amino_acid::code`]s.
    pub fn codes(&self) -> Vec<u8> {
        self.residues.bytes().map(amino_acid::code).collect()
    }
}

/// What upper-case letters spell, if that is surely no protein.
fn other_text(letters: &str) -> Option<&'static str> {
    let is_name = |name: &[u8]| {
        str::from_utf8(name).is_ok_and(|name| amino_acid::letter_of_compound(name) != b'X')
    };
    let names = letters.as_bytes().chunks(3);
    if ["AVAILABLE", "ISANNOTATED"].iter().any(|word| letters.contains(word)) {
        Some("a note that there is none")
    } else if names.clone().all(is_name) && names.unique().count() >= 4 {
        Some("three-letter names; write one letter for each residue")
    } else {
        let is_states = letters.len() >= 20
            && letters.contains("CCC")
            && letters.chars().all(|c| "HEC".contains(c));
        is_states.then_some("secondary structure")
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
        assert_eq!(error("MK.LV."), SequenceError::Character { character: '.', after: 2 });
        for text in ["Sequence unavailable", "Met-Lys-Val-Leu", "CCCEEEEECCCHHHHHHHCC"] {
            assert!(matches!(error(text), SequenceError::Other(_)), "{text}");
        }
    }

    #[test]
    fn low_complexity_proteins_are_not_dna() {
        assert!(Sequence::from_text("x", &"GA".repeat(30)).is_ok());
    }
}
