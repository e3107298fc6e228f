//! What each kernel samples from a sequence.

use std::ops::{Add, Mul};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::protein::amino_acid::{COUNT, UNKNOWN};

/// Words of more letters would not fit in 128 bits.
const MOST_LETTERS: usize = 29;
const MOST_PATTERNS: usize = 10_000;
/// Past this, the weights that stand for one mismatch would turn negative.
const LONGEST_MISMATCH_WORD: usize = 11;

/// A similarity of two proteins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kernel {
    /// K(X, Y | k, t, d). With t = 1 it is the spectrum kernel.
    Spatial {
        /// The letters in a probe.
        k: usize,
        /// The probes in a sample.
        t: usize,
        /// Neighbouring probes have 0 to d - 1 letters between them.
        d: usize,
    },
    /// The (k, 1)-mismatch kernel of Leslie et al.
    Mismatch {
        /// The letters in a word.
        k: usize,
    },
}

/// Letters at fixed offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// The offsets of the letters that make a word.
    pub offsets: Vec<usize>,
    /// Other offsets, at which there must be some standard residue.
    pub wildcards: Vec<usize>,
    /// What each pair of equal words adds to the kernel.
    pub weight: u32,
}

impl Kernel {
    pub(crate) fn patterns(self) -> Result<Vec<Pattern>, Error> {
        match self {
            Self::Spatial { k, t, d } => {
                require!(
                    d > 0 && (1..=MOST_LETTERS).contains(&k.saturating_mul(t)),
                    "k, t and d must be at least 1, and k·t at most {MOST_LETTERS}"
                );
                require!(
                    d.saturating_pow(t as u32 - 1) <= MOST_PATTERNS,
                    "d^(t-1), the number of ways to space the probes, must be at most {MOST_PATTERNS}"
                );
                let pattern = |gaps: Vec<usize>| {
                    let starts =
                        (0..t).map(|probe| probe * k + gaps[..probe].iter().sum::<usize>());
                    let offsets = starts.flat_map(|start| start..start + k).collect();
                    Pattern { offsets, wildcards: Vec::new(), weight: 1 }
                };
                Ok((1..t).map(|_| 0..d).multi_cartesian_product().map(pattern).collect())
            }
            // Words that differ in 0, 1 and 2 places share 19k + 1, 20 and 2 neighbours. Counting
            // matches with that many places hidden, under these weights, gives the same sums.
            Self::Mismatch { k } => {
                require!(
                    (3..=LONGEST_MISMATCH_WORD).contains(&k),
                    "the mismatch kernel takes k from 3 to {LONGEST_MISMATCH_WORD}"
                );
                let weights = [(k - 1) * (k - 1), COUNT - 2 * (k - 1), 2];
                let pattern = |wildcards: Vec<usize>| Pattern {
                    offsets: (0..k).filter(|offset| !wildcards.contains(offset)).collect(),
                    weight: weights[wildcards.len()] as u32,
                    wildcards,
                };
                Ok((0..=2).flat_map(|hidden| (0..k).combinations(hidden)).map(pattern).collect())
            }
        }
    }
}

impl Pattern {
    pub fn words(&self) -> u128 {
        (COUNT as u128).pow(self.offsets.len() as u32)
    }

    /// Appends the word at each position where the pattern fits and meets only standard residues.
    /// A word is its letters' codes read as a number in base 20, which `Word` must hold.
    #[inline]
    pub fn sample<Word>(&self, codes: &[u8], words: &mut Vec<Word>)
    where
        Word: Copy + From<u8> + Add<Output = Word> + Mul<Output = Word>,
    {
        let all = || self.offsets.iter().chain(&self.wildcards);
        let (first, count) =
            (words.len(), codes.len().saturating_sub(all().copied().fold(0, usize::max)));
        if count == 0 {
            return;
        }
        words.resize(first + count, Word::from(0));
        for &offset in &self.offsets {
            for (word, &code) in words[first..].iter_mut().zip(&codes[offset..]) {
                *word = *word * Word::from(COUNT as u8) + Word::from(code.min(UNKNOWN - 1));
            }
        }
        if codes.contains(&UNKNOWN) {
            let mut kept = first;
            for position in (0..count)
                .filter(|position| all().all(|offset| codes[position + offset] != UNKNOWN))
            {
                words[kept] = words[first + position];
                kept += 1;
            }
            words.truncate(kept);
        }
    }
}
