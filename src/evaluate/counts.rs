//! What a prediction has right, in numbers that add up over chains.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::agreement::Agreement;
use crate::protein::{Pairing, StrandPair};

/// The counts of one chain or of many. They are floats so that trials can be averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub residues: f64,
    pub strand_residues: Agreement,
    /// Strands; the right ones are the paper's #located.
    pub strands: Agreement,
    /// The paper's #paired.
    pub paired: f64,
    pub bridges: Agreement,
    pub strand_pairs: Agreement,
}

fn shared(one: &Range<usize>, other: &Range<usize>) -> usize {
    one.end.min(other.end).saturating_sub(one.start.max(other.start))
}

impl Counts {
    /// Compares the prediction for a chain with its truth.
    pub fn new(predicted: &Pairing, truth: &Pairing, length: usize) -> Self {
        Self::given_pairs(predicted, truth, &truth.strand_pairs(), length)
    }

    /// The same with the truth's pairs of strands, for many trials against one truth.
    pub(super) fn given_pairs(
        predicted: &Pairing,
        truth: &Pairing,
        true_pairs: &BTreeSet<StrandPair>,
        length: usize,
    ) -> Self {
        let residues = |pairing: &Pairing| pairing.strands.iter().map(Range::len).sum();
        let overlap = |strand: &Range<usize>| {
            truth.strands.iter().map(|other| shared(strand, other)).sum::<usize>()
        };
        let right_bridges = predicted.bridges.iter().filter(|bridge| truth.joins(bridge)).count();
        let located = predicted.strands.iter().filter(|strand| overlap(strand) > 0).count();

        Self {
            residues: length as f64,
            strand_residues: Agreement::new(
                residues(predicted),
                residues(truth),
                predicted.strands.iter().map(overlap).sum(),
            ),
            strands: Agreement::new(predicted.strands.len(), truth.strands.len(), located),
            paired: paired(predicted, truth, true_pairs) as f64,
            bridges: Agreement::new(predicted.bridges.len(), truth.bridges.len(), right_bridges),
            strand_pairs: strand_pairs(predicted, truth, true_pairs),
        }
    }

    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let both = |one: Agreement, other: Agreement| Agreement {
            predicted: combine(one.predicted, other.predicted),
            actual: combine(one.actual, other.actual),
            right: combine(one.right, other.right),
        };
        Self {
            residues: combine(self.residues, other.residues),
            strand_residues: both(self.strand_residues, other.strand_residues),
            strands: both(self.strands, other.strands),
            paired: combine(self.paired, other.paired),
            bridges: both(self.bridges, other.bridges),
            strand_pairs: both(self.strand_pairs, other.strand_pairs),
        }
    }

    pub(super) fn divided(self, trials: f64) -> Self {
        self.combined(self, |count, _| count / trials)
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, counts| sum.combined(counts, std::ops::Add::add))
    }
}

/// Predicted strands that touch a true strand, and have a partner that touches its true partner,
/// in the true orientation.
fn paired(predicted: &Pairing, truth: &Pairing, true_pairs: &BTreeSet<StrandPair>) -> usize {
    let is_right = |&pair: &StrandPair| {
        true_pairs.iter().any(|&other| predicted.pairs_alike(pair, truth, other))
    };
    let strands = predicted
        .strand_pairs()
        .into_iter()
        .filter(is_right)
        .flat_map(|pair| [pair.first, pair.second]);
    strands.collect::<BTreeSet<_>>().len()
}

/// Each predicted pair claims the two true strands that most of its bridges fall on. It is right
/// if those are paired and no other has claimed them.
fn strand_pairs(
    predicted: &Pairing,
    truth: &Pairing,
    true_pairs: &BTreeSet<StrandPair>,
) -> Agreement {
    let ends = |pair: &StrandPair| (pair.first, pair.second);
    let mut votes: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for bridge in &predicted.bridges {
        if let Some(pair) = predicted.pair_of(bridge) {
            let votes = votes.entry(ends(&pair)).or_default();
            truth
                .pair_of(bridge)
                .into_iter()
                .for_each(|claimed| *votes.entry(ends(&claimed)).or_default() += 1);
        }
    }
    let claimed: BTreeSet<_> = votes
        .values()
        .filter_map(|votes| Some(*votes.iter().max_by_key(|vote| vote.1)?.0))
        .collect();
    let actual: BTreeSet<_> = true_pairs.iter().map(ends).collect();
    Agreement::new(votes.len(), actual.len(), claimed.intersection(&actual).count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::Bridge;
    use crate::protein::Orientation::{self, Antiparallel, Parallel};

    fn pairing(bridges: &[(usize, usize, Orientation)]) -> Pairing {
        Pairing::new(
            [],
            bridges.iter().map(|&(i, j, orientation)| Bridge::new(i, j, orientation)).collect(),
        )
    }

    #[test]
    fn counts_a_case_worked_out_by_eye() {
        // True: a hairpin 0-2 with 6-8, which lies parallel to 12-14.
        let truth = pairing(&[
            (0, 8, Antiparallel),
            (1, 7, Antiparallel),
            (2, 6, Antiparallel),
            (6, 12, Parallel),
            (7, 13, Parallel),
            (8, 14, Parallel),
        ]);
        // Predicted: the hairpin; the third strand the wrong way round; a fourth on no strand.
        let predicted = pairing(&[
            (1, 7, Antiparallel),
            (2, 6, Antiparallel),
            (6, 15, Antiparallel),
            (7, 14, Antiparallel),
            (14, 20, Parallel),
        ]);
        let expected = Counts {
            residues: 30.0,
            strand_residues: Agreement::new(7, 9, 5),
            strands: Agreement::new(4, 3, 3),
            paired: 2.0,
            bridges: Agreement::new(5, 6, 2),
            strand_pairs: Agreement::new(3, 2, 2),
        };
        assert_eq!(Counts::new(&predicted, &truth, 30), expected);
    }
}
