//! What a map of contacts or couplings says. Only the order of its scores counts, so it may come
//! from any program.

use rustc_hash::FxHashMap;

use crate::protein::Bridge;

/// That there is a map, then the pair's rank on three scales.
pub(super) const PAIR_FEATURES: usize = 4;
/// Ranks, as multiples of the chain's length, at which a feature falls to 1/e.
const SCALES: [f32; 3] = [0.15, 0.6, 2.0];
/// A chain has about three contacts per residue, so pairs that rank below this are noise.
const RANKED_PER_RESIDUE: usize = 6;

/// The best pairs of a map, by rank.
#[derive(Clone, Debug)]
pub struct Contacts {
    /// Ranks over the chain's length. Pairs that tie share the middle one.
    ranks: FxHashMap<[u32; 2], f32>,
}

impl Contacts {
    /// Takes scores of pairs in a chain of `length` residues; higher means likelier. Pairs that
    /// score 0 or less count as absent, and a pair that stands twice has its higher score.
    pub fn new(length: usize, scores: impl IntoIterator<Item = ([usize; 2], f32)>) -> Self {
        let counts = |&([i, j], score): &([usize; 2], f32)| {
            score > 0.0 && i.abs_diff(j) >= Bridge::LEAST_SEPARATION
        };
        let in_order =
            |([i, j], score): ([usize; 2], f32)| ([i.min(j) as u32, i.max(j) as u32], score);
        let mut scores: Vec<_> = scores.into_iter().filter(counts).map(in_order).collect();
        scores.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
        let (mut ranks, most) = (FxHashMap::default(), RANKED_PER_RESIDUE * length);
        for ties in scores.chunk_by(|one, other| one.1 == other.1) {
            let mut new: Vec<[u32; 2]> =
                ties.iter().map(|tie| tie.0).filter(|pair| !ranks.contains_key(pair)).collect();
            new.sort_unstable();
            new.dedup();
            let rank = ranks.len() + new.len() / 2;
            if rank > most {
                break;
            }
            ranks.extend(new.into_iter().map(|pair| (pair, rank as f32 / length as f32)));
        }
        Self { ranks }
    }

    pub fn is_empty(&self) -> bool {
        self.ranks.is_empty()
    }

    pub(super) fn pair_features(&self, pair: [usize; 2]) -> [f32; PAIR_FEATURES] {
        let rank = self.ranks.get(&pair.map(|position| position as u32));
        let [high, middle, low] =
            SCALES.map(|scale| rank.map_or(0.0, |rank| 3.0 * (-rank / scale).exp()));
        [0.5, high, middle, low]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_order_of_scores_counts() {
        let list = Contacts::new(20, [([2, 9], 0.9), ([3, 8], 0.2), ([4, 5], 1.0)]);
        let matrix =
            Contacts::new(20, [([9, 2], 70.0), ([2, 9], 70.0), ([8, 3], 6.0), ([1, 7], 0.0)]);
        assert_eq!(list.ranks, matrix.ranks);
        assert!(list.pair_features([2, 9])[1] > list.pair_features([3, 8])[1]);
    }
}
