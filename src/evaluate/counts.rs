//! What a prediction has right, in numbers that add up over chains.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::agreement::Agreement;
use crate::formats::record::Record;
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
    /// Of the chains whose whole topology can be judged.
    pub topologies: Share,
    /// Of the residues that have a state on both sides.
    pub states: Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub right: f64,
    pub all: f64,
}

impl FromIterator<bool> for Share {
    fn from_iter<All: IntoIterator<Item = bool>>(outcomes: All) -> Self {
        let add = |sum: Self, is_right| Self {
            right: sum.right + f64::from(is_right),
            all: sum.all + 1.0,
        };
        outcomes.into_iter().fold(Self::default(), add)
    }
}

/// Strands and bridges, with the pairs of strands. Some of those may have no bridges.
pub struct Paired {
    pairing: Pairing,
    pairs: BTreeSet<StrandPair>,
    /// Those with two or more bridges.
    ladders: Vec<StrandPair>,
}

impl From<Pairing> for Paired {
    fn from(pairing: Pairing) -> Self {
        let all = pairing.ladders(&pairing.bridges, |&bridge| bridge);
        let ladders =
            all.iter().filter(|(_, bridges)| bridges.len() >= 2).map(|(&pair, _)| pair).collect();
        Self { pairs: all.into_keys().collect(), ladders, pairing }
    }
}

impl Paired {
    /// Whether a pair of its own covers one of the truth.
    fn covers(&self, pair: StrandPair, truth: &Self, true_pair: StrandPair) -> bool {
        self.pairing.pairs_alike(pair, &truth.pairing, true_pair)
    }

    fn is_right(&self, pair: StrandPair, truth: &Self) -> bool {
        truth.pairs.iter().any(|&true_pair| self.covers(pair, truth, true_pair))
    }
}

fn shared(one: &Range<usize>, other: &Range<usize>) -> usize {
    one.end.min(other.end).saturating_sub(one.start.max(other.start))
}

impl Counts {
    /// Compares the prediction for a chain with its truth.
    pub fn new(predicted: &Record, truth: &Record) -> Self {
        let [ours, theirs] = [predicted, truth]
            .map(|record| Paired { pairs: record.pairs(), ..record.pairing().into() });
        let both = predicted.states.iter().zip(&truth.states);
        let states = both.flat_map(|(ours, theirs)| ours.bytes().zip(theirs.bytes()));
        Self {
            states: states
                .filter(|&(_, theirs)| theirs != b'?')
                .map(|(ours, theirs)| ours == theirs)
                .collect(),
            ..Self::of_sheets(&ours, &theirs, truth.length())
        }
    }

    /// The counts that need no records.
    pub fn of_sheets(ours: &Paired, theirs: &Paired, length: usize) -> Self {
        let (predicted, truth) = (&ours.pairing, &theirs.pairing);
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
            paired: paired(ours, theirs) as f64,
            bridges: Agreement::new(predicted.bridges.len(), truth.bridges.len(), right_bridges),
            strand_pairs: strand_pairs(ours, theirs),
            topologies: whole_topology(ours, theirs).into_iter().collect(),
            states: Share::default(),
        }
    }

    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let both = |one: Agreement, other: Agreement| Agreement {
            predicted: combine(one.predicted, other.predicted),
            actual: combine(one.actual, other.actual),
            right: combine(one.right, other.right),
        };
        let shares = |one: Share, other: Share| Share {
            right: combine(one.right, other.right),
            all: combine(one.all, other.all),
        };
        Self {
            residues: combine(self.residues, other.residues),
            strand_residues: both(self.strand_residues, other.strand_residues),
            strands: both(self.strands, other.strands),
            paired: combine(self.paired, other.paired),
            bridges: both(self.bridges, other.bridges),
            strand_pairs: both(self.strand_pairs, other.strand_pairs),
            topologies: shares(self.topologies, other.topologies),
            states: shares(self.states, other.states),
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
fn paired(predicted: &Paired, truth: &Paired) -> usize {
    let right = predicted.pairs.iter().filter(|&&pair| predicted.is_right(pair, truth));
    right.flat_map(|pair| [pair.first, pair.second]).collect::<BTreeSet<_>>().len()
}

/// Whether every true pair of two or more bridges is covered, and no pair is invented. A chain with
/// fewer than two such pairs has no topology to speak of.
fn whole_topology(predicted: &Paired, truth: &Paired) -> Option<bool> {
    let is_covered =
        |&needed| predicted.pairs.iter().any(|&pair| predicted.covers(pair, truth, needed));
    (truth.ladders.len() >= 2).then(|| {
        truth.ladders.iter().all(is_covered)
            && predicted.pairs.iter().all(|&pair| predicted.is_right(pair, truth))
    })
}

/// Each predicted pair claims the two true strands that most of its bridges fall on, or without
/// bridges those that its strands overlap most. It is right if those are paired and no other has
/// claimed them.
fn strand_pairs(Paired { pairing, pairs, .. }: &Paired, truth: &Paired) -> Agreement {
    let ends = |pair: &StrandPair| (pair.first, pair.second);
    let mut votes: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
    for bridge in &pairing.bridges {
        if let Some(pair) = pairing.pair_of(bridge) {
            let votes = votes.entry(ends(&pair)).or_default();
            if let Some(claimed) = truth.pairing.pair_of(bridge) {
                *votes.entry(ends(&claimed)).or_default() += 1;
            }
        }
    }
    let most_overlapped = |strand: usize| {
        let overlaps =
            truth.pairing.strands.iter().map(|other| shared(&pairing.strands[strand], other));
        overlaps.zip(0..).filter(|&(overlap, _)| overlap > 0).max().map(|(_, strand)| strand)
    };
    for pair in pairs {
        votes.entry(ends(pair)).or_insert_with(|| {
            let claimed = most_overlapped(pair.first).zip(most_overlapped(pair.second));
            claimed.map(|claimed| (claimed, 1)).into_iter().collect()
        });
    }
    let claimed: BTreeSet<_> = votes
        .values()
        .filter_map(|votes| Some(*votes.iter().max_by_key(|vote| vote.1)?.0))
        .collect();
    let actual: BTreeSet<_> = truth.pairs.iter().map(ends).collect();
    Agreement::new(votes.len(), actual.len(), claimed.intersection(&actual).count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::record::RecordPair;
    use crate::protein::Orientation::{self, Antiparallel, Parallel};
    use crate::protein::{Bridge, Sequence};

    fn record(bridges: &[(usize, usize, Orientation)]) -> Record {
        let bridges = bridges.iter().map(|&(i, j, orientation)| Bridge::new(i, j, orientation));
        Record::new(&Sequence::unchecked("a", "V".repeat(30)), &Pairing::new([], bridges.collect()))
    }

    #[test]
    fn counts_a_case_worked_out_by_eye() {
        // True: a hairpin 0-2 with 6-8, which lies parallel to 12-14.
        let truth = record(&[
            (0, 8, Antiparallel),
            (1, 7, Antiparallel),
            (2, 6, Antiparallel),
            (6, 12, Parallel),
            (7, 13, Parallel),
            (8, 14, Parallel),
        ]);
        // Predicted: the hairpin; the third strand the wrong way round; a fourth on no strand.
        let predicted = record(&[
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
            topologies: Share { right: 0.0, all: 1.0 },
            states: Share::default(),
        };
        assert_eq!(Counts::new(&predicted, &truth), expected);
    }

    #[test]
    fn a_topology_needs_its_ladders_in_any_register_and_no_lone_bridge() {
        let hairpin = [(0, 8, Antiparallel), (1, 7, Antiparallel)];
        let others = [(7, 13, Parallel), (8, 14, Parallel), (20, 25, Parallel)];
        let (truth, mut predicted) = (record(&[&hairpin[..], &others].concat()), record(&hairpin));
        predicted.strands.extend([[14, 17], [28, 29]]);
        let mut with = |first, second, orientation| {
            let pair = RecordPair::new(StrandPair { first, second, orientation }, Some(0.6));
            predicted.strand_pairs.get_or_insert_default().push(pair);
            let counts = Counts::new(&predicted, &truth);
            (counts.topologies.right, counts.strand_pairs.right)
        };
        assert_eq!(with(0, 1, Antiparallel), (0.0, 1.0));
        assert_eq!(with(1, 2, Parallel), (1.0, 2.0));
        assert_eq!(with(2, 3, Parallel), (0.0, 2.0));
        assert_eq!(Counts::new(&predicted, &record(&hairpin)).topologies.all, 0.0);
    }

    #[test]
    fn states_count_only_where_both_records_have_them() {
        let with = |states: &str| Record { states: Some(states.repeat(10)), ..record(&[]) };
        assert_eq!(
            Counts::new(&with("HEC"), &with("HCC")).states,
            Share { right: 20.0, all: 30.0 }
        );
        assert_eq!(
            Counts::new(&with("HEC"), &with("H?C")).states,
            Share { right: 20.0, all: 20.0 }
        );
        assert_eq!(Counts::new(&record(&[]), &with("HCC")).states.all, 0.0);
    }
}
