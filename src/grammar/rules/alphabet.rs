//! A grammar's terminal letters.

use crate::error::Error;
use crate::protein::amino_acid;

const PROTEIN: &str = "protein";
const MOST_LETTERS: usize = 250;

/// The letters that a grammar can write. A letter's code is its place in the alphabet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alphabet {
    letters: Vec<char>,
}

impl Alphabet {
    pub fn protein() -> Self {
        Self { letters: amino_acid::LETTERS.chars().collect() }
    }

    /// Reads `protein`, or the letters one after another.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.eq_ignore_ascii_case(PROTEIN) {
            return Ok(Self::protein());
        }
        let letters: Vec<char> = text.chars().collect();
        let is_usable = |(index, letter): (usize, &char)| {
            !letter.is_whitespace()
                && !">;#'".contains(*letter)
                && !letters[..index].contains(letter)
        };
        if !(1..=MOST_LETTERS).contains(&letters.len())
            || !letters.iter().enumerate().all(is_usable)
        {
            return Err(Error::Invalid(format!(
                "the alphabet must be \"protein\" or 1 to {MOST_LETTERS} distinct letters, without spaces or > ; # '"
            )));
        }
        Ok(Self { letters })
    }

    pub fn is_protein(&self) -> bool {
        self.letters.iter().copied().eq(amino_acid::LETTERS.chars())
    }

    /// The number of letters. It is also the code of an unknown residue.
    pub fn size(&self) -> usize {
        self.letters.len()
    }

    /// The letter with a code. That of an unknown residue is X.
    pub fn letter(&self, code: u8) -> char {
        self.letters.get(usize::from(code)).copied().unwrap_or('X')
    }

    /// The code of exactly this letter.
    pub fn code(&self, letter: char) -> Option<u8> {
        self.letters.iter().position(|&known| known == letter).map(|code| code as u8)
    }

    /// The codes of a text, or its first character that has none. In a protein, every letter has one.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let is_protein = self.is_protein();
        let code = |letter: char| match letter {
            'A'..='Z' | 'a'..='z' if is_protein => Some(amino_acid::code(letter as u8)),
            _ => self.code(letter),
        };
        let foreign =
            |letter| Error::Invalid(format!("{letter:?} is not in the grammar's alphabet"));
        text.chars().map(|letter| code(letter).ok_or_else(|| foreign(letter))).collect()
    }

    /// The frequency of each letter in unremarkable text: that of proteins, or else uniform.
    pub fn background(&self) -> Vec<f64> {
        if self.is_protein() {
            return amino_acid::BACKGROUND.to_vec();
        }
        vec![1.0 / self.size() as f64; self.size()]
    }
}

impl std::fmt::Display for Alphabet {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_protein() {
            return formatter.write_str(PROTEIN);
        }
        formatter.write_str(&self.letters.iter().collect::<String>())
    }
}
