//! The letters that a lexical non-terminal becomes.

use super::Alphabet;

/// Letters that share a probability evenly.
#[derive(Clone, Debug, PartialEq)]
pub struct LetterClass {
    pub letters: Vec<u8>,
    /// The probability of the whole class.
    pub probability: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Distribution {
    /// The alphabet's background, which training leaves alone.
    Background,
    /// Disjoint classes; a letter in none of them has probability 0.
    Classes(Vec<LetterClass>),
}

impl Distribution {
    /// A class for each letter, from probabilities in the order of the alphabet.
    pub fn of_letters(probabilities: &[f64]) -> Self {
        let class = |(code, &probability)| LetterClass { letters: vec![code], probability };
        Self::Classes((0..=u8::MAX).zip(probabilities).map(class).collect())
    }

    /// The probability of each letter, in the order of the alphabet.
    pub fn probabilities(&self, alphabet: &Alphabet) -> Vec<f64> {
        let Self::Classes(classes) = self else { return alphabet.background() };
        let mut probabilities = vec![0.0; alphabet.size()];
        for LetterClass { letters, probability } in classes {
            for &code in letters {
                probabilities[usize::from(code)] = probability / letters.len() as f64;
            }
        }
        probabilities
    }
}
