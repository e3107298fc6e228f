//! A named protein sequence.

use itertools::Itertools;

use super::amino_acid;
use crate::error::{Error, require};

/// Shorter texts of A, C, G and T alone are as likely to be peptides as DNA.
const SHORTEST_NUCLEIC_ACID: usize = 20;

/// A protein sequence with its name. [`Self::from_text`] and [`Self::read`] check its letters, and
/// serde only restores one that they gave.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Sequence {
    pub(crate) id: String,
    pub(crate) description: String,
    pub(crate) residues: String,
}

impl Sequence {
    /// Reads a sequence as people paste it: in either case, with spaces, position numbers, gaps
    /// and a final `*`.
    pub fn from_text(id: &str, text: &str) -> Result<Self, Error> {
        // Databases are nearly all bare capitals, which a loop without a branch tells quickly.
        let is_bare = text.bytes().fold(true, |so_far, byte| so_far & byte.is_ascii_uppercase());
        let residues = if is_bare { text.to_owned() } else { letters_of(text)? };
        require!(!residues.is_empty(), "it has no residues");
        require!(!is_nucleic_acid(&residues), "it is DNA or RNA; translate it to protein first");
        match other_text(&residues) {
            Some(other) => Err(Self::refusal_of(other)),
            None => Ok(Self::unchecked(id, residues)),
        }
    }

    /// The name, such as the first word of a FASTA header.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The rest of a FASTA header.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// One upper-case letter for each residue.
    pub fn residues(&self) -> &str {
        &self.residues
    }

    /// For letters that come from a structure or a grammar.
    pub(crate) fn unchecked(id: impl Into<String>, residues: String) -> Self {
        Self { id: id.into(), description: String::new(), residues }
    }

    pub(crate) fn refusal_of(other_thing: &str) -> Error {
        Error::Invalid(format!("it is no protein sequence, but {other_thing}"))
    }

    /// Fails if a file has another residue at a position. Programs write X for what they do not know.
    pub(crate) fn check_residue(&self, position: usize, letter: u8) -> Result<(), String> {
        let expected = self.residues.as_bytes()[position];
        let codes = [expected, letter].map(amino_acid::code);
        if codes[0] == codes[1] || codes.contains(&amino_acid::UNKNOWN) {
            return Ok(());
        }
        let [expected, letter] = [expected, letter].map(char::from);
        Err(format!(
            "it is of another sequence: residue {} is {letter}, not {expected}",
            position + 1
        ))
    }

    /// The same for all residues.
    pub(crate) fn check_same(&self, residues: &str) -> Result<(), String> {
        let (expected, other) = (self.residues.len(), residues.len());
        if expected != other {
            return Err(format!("it is of a sequence with {other} residues, not {expected}"));
        }
        residues
            .bytes()
            .enumerate()
            .try_for_each(|(position, letter)| self.check_residue(position, letter))
    }

    /// The residues as [`amino_acid::code`]s.
    pub(crate) fn codes(&self) -> Vec<u8> {
        self.residues.bytes().map(amino_acid::code).collect()
    }
}

/// The letters in upper case, without layout.
fn letters_of(text: &str) -> Result<String, Error> {
    // gffread writes a stop as a dot, which an alignment seldom has alone.
    let has_gaps = text.contains('-')
        || text.contains("..")
        || (text.contains(char::is_lowercase) && text.contains(char::is_uppercase));
    let text = text
        .trim_end_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || "*-.".contains(c));
    let (mut residues, mut follows_number) = (String::with_capacity(text.len()), false);
    for character in text.chars().filter(|c| !c.is_whitespace()) {
        let is_layout_dot = character == '.' && (has_gaps || follows_number);
        follows_number = character.is_ascii_digit();
        if follows_number || is_layout_dot || character == '-' {
            continue;
        }
        if !character.is_ascii_alphabetic() {
            let after = residues.len();
            return Err(Error::Invalid(format!(
                "{character:?} after residue {after} is not an amino acid"
            )));
        }
        residues.push(character.to_ascii_uppercase());
    }
    Ok(residues)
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
        for (text, message) in [
            (" 12 --*", "it has no residues"),
            (&("acgt".repeat(6) + "r"), "it is DNA or RNA"),
            ("MK*LV", "'*' after residue 2 "),
            ("MK.LV.", "'.' after residue 2 "),
            ("Sequence unavailable", "but a note"),
            ("Met-Lys-Val-Leu", "but three-letter names"),
            ("CCCEEEEECCCHHHHHHHCC", "but secondary structure"),
        ] {
            assert!(Sequence::from_text("x", text).unwrap_err().to_string().contains(message));
        }
    }

    #[test]
    fn low_complexity_proteins_are_not_dna() {
        assert!(Sequence::from_text("x", &"GA".repeat(30)).is_ok());
    }
}
