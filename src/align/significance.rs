//! How often an unrelated protein reaches a score.
//!
//! Real proteins score higher than random letters, since their helices and strands repeat the same
//! patterns. So each query is scored on *decoys*: real domains read backward, which keep those
//! patterns and are nobody's relatives. They are fixed, so no seed is involved.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::protein::amino_acid::{self, BACKGROUND, COUNT};

/// The codes of each. `scripts/search_models.py` draws them.
pub static DECOYS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let lines = include_str!("../../models/decoys.txt").lines();
    lines.map(|line| line.bytes().map(amino_acid::code).collect()).collect()
});

/// The frequencies of the amino acids among some codes and `prior` background residues.
pub fn composition<'a>(codes: impl IntoIterator<Item = &'a u8>, prior: f64) -> [f64; COUNT] {
    let mut counts = [0_u32; COUNT + 1];
    for &code in codes {
        counts[usize::from(code)] += 1;
    }
    let total = prior + f64::from(counts[..COUNT].iter().sum::<u32>());
    std::array::from_fn(|code| (f64::from(counts[code]) + prior * BACKGROUND[code]) / total)
}

/// The most bits that a run of some positions gains if each residue is expected to be like its
/// neighbours, and not like a usual composition. Few gain anything.
pub fn low_complexity(
    codes: &[u8],
    positions: impl Iterator<Item = usize>,
    usual: &[f64; COUNT],
) -> f64 {
    /// The neighbours on each side, and the usual residues that smooth them.
    const REACH: usize = 40;
    const PRIOR: f64 = 20.0;
    /// Ordinary residues gain this much by chance.
    const ORDINARY_BITS: f64 = 2.0;
    let (mut gain, mut best) = (0.0_f64, 0.0_f64);
    for position in positions {
        let near = &codes[position.saturating_sub(REACH)..codes.len().min(position + REACH + 1)];
        let Some(share) = usual.get(usize::from(codes[position])) else { continue };
        let alike = near.iter().filter(|&&code| code == codes[position]).count() - 1;
        let odds = (alike as f64 / share + PRIOR) / ((near.len() - 1) as f64 + PRIOR);
        gain = (gain + odds.log2()).max(0.0);
        best = best.max(gain);
    }
    (best - ORDINARY_BITS).max(0.0)
}

/// The upper end of the scores of unrelated proteins, which falls exponentially.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tail {
    /// The score at which the exponential, continued downward, would reach a probability of 1.
    pub location: f64,
    /// The bits over which it falls by a factor of 2.
    pub scale: f64,
}

impl Tail {
    /// Places a tail of known scale, by the best of some scores.
    pub fn fit(mut scores: Vec<f64>, best: usize, scale: f64) -> Self {
        scores.sort_unstable_by(|one, other| other.total_cmp(one));
        let location = |(rank, score): (usize, &f64)| {
            score + scale * ((rank as f64 + 0.5) / scores.len() as f64).log2()
        };
        // The very best are too erratic.
        let usable = scores
            .iter()
            .enumerate()
            .take(best)
            .skip(best / 4)
            .filter(|(_, score)| score.is_finite());
        Self {
            location: usable.clone().map(location).sum::<f64>() / usable.count().max(1) as f64,
            scale,
        }
    }

    /// How many alignments with an unrelated protein reach a score. A small number is also the
    /// chance that any does.
    pub fn p_value(&self, score: f64) -> f64 {
        ((self.location - score) / self.scale).exp2().max(1e-300)
    }

    /// The score that has a P-value.
    pub fn score(&self, p_value: f64) -> f64 {
        self.location - self.scale * p_value.log2()
    }
}
