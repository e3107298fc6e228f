//! The strands of one chain and the bridges between them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Whether two paired strands run the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Orientation {
    /// Opposite ways.
    Antiparallel,
    /// The same way.
    Parallel,
}

impl Orientation {
    /// Both, in the order in which they index arrays.
    pub const BOTH: [Self; 2] = [Self::Antiparallel, Self::Parallel];
}

impl std::fmt::Display for Orientation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Antiparallel => "antiparallel",
            Self::Parallel => "parallel",
        })
    }
}

/// Two residues that face each other across neighbouring strands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Bridge {
    pub i: usize,
    pub j: usize,
    pub orientation: Orientation,
}

impl Bridge {
    /// DSSP never pairs residues that are closer along the chain.
    pub const LEAST_SEPARATION: usize = 3;

    /// A bridge between two positions in either order.
    pub fn new(one: usize, other: usize, orientation: Orientation) -> Self {
        Self { i: one.min(other), j: one.max(other), orientation }
    }
}

/// Two strands with at least one bridge between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StrandPair {
    /// The index of the earlier strand.
    pub first: usize,
    /// The index of the later strand.
    pub second: usize,
    pub orientation: Orientation,
}

/// The β structure of one chain, true or predicted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pairing {
    /// Disjoint ranges of residues, in order.
    pub strands: Vec<Range<usize>>,
    /// Distinct bridges, in order.
    pub bridges: Vec<Bridge>,
}

impl Pairing {
    /// Joins neighbouring strand residues into strands. Residues of a bridge are strand residues.
    pub fn new(strand_residues: impl IntoIterator<Item = usize>, mut bridges: Vec<Bridge>) -> Self {
        bridges.sort_unstable();
        bridges.dedup_by_key(|bridge| (bridge.i, bridge.j));
        let bonded = bridges.iter().flat_map(|bridge| [bridge.i, bridge.j]);
        let mut strands: Vec<Range<usize>> = Vec::new();
        for position in strand_residues.into_iter().chain(bonded).collect::<BTreeSet<_>>() {
            match strands.last_mut() {
                Some(strand) if strand.end == position => strand.end += 1,
                _ => strands.push(position..position + 1),
            }
        }
        Self { strands, bridges }
    }

    /// The same strands and bridges at other positions, which must keep their order. What has no
    /// position there is left out.
    pub fn moved(&self, to: impl Fn(usize) -> Option<usize>) -> Self {
        let strand = |strand: &Range<usize>| {
            Some(strand.clone().find_map(&to)?..strand.clone().rev().find_map(&to)? + 1)
        };
        let bridge =
            |bridge: &Bridge| Some(Bridge { i: to(bridge.i)?, j: to(bridge.j)?, ..*bridge });
        Self {
            strands: self.strands.iter().filter_map(strand).collect(),
            bridges: self.bridges.iter().filter_map(bridge).collect(),
        }
    }

    /// Ends any strand that runs from `position - 1` into `position`.
    pub fn cut_before(&mut self, position: usize) {
        if let Some(index) = self.strand_at(position)
            && self.strands[index].start < position
        {
            let end = std::mem::replace(&mut self.strands[index].end, position);
            self.strands.insert(index + 1, position..end);
        }
    }

    /// The index of the strand that holds a residue.
    pub fn strand_at(&self, position: usize) -> Option<usize> {
        let index = self.strands.partition_point(|strand| strand.end <= position);
        self.strands.get(index)?.contains(&position).then_some(index)
    }

    /// Whether a bridge joins the same two residues as this one, in either orientation.
    pub fn joins(&self, &Bridge { i, j, .. }: &Bridge) -> bool {
        self.bridges.binary_search_by_key(&(i, j), |bridge| (bridge.i, bridge.j)).is_ok()
    }

    /// The two different strands that a bridge joins.
    pub fn pair_of(&self, bridge: &Bridge) -> Option<StrandPair> {
        let (first, second) = (self.strand_at(bridge.i)?, self.strand_at(bridge.j)?);
        (first != second).then_some(StrandPair { first, second, orientation: bridge.orientation })
    }

    /// Groups things that stand for bridges by the two strands that they join.
    pub fn ladders<'a, T>(
        &self,
        things: &'a [T],
        bridge: fn(&T) -> Bridge,
    ) -> BTreeMap<StrandPair, Vec<&'a T>> {
        let mut ladders = BTreeMap::<_, Vec<_>>::new();
        for thing in things {
            if let Some(pair) = self.pair_of(&bridge(thing)) {
                ladders.entry(pair).or_default().push(thing);
            }
        }
        ladders
    }

    /// Whether a pair of its strands overlaps a pair of another's, and both run the same way.
    pub fn pairs_alike(&self, pair: StrandPair, other: &Self, theirs: StrandPair) -> bool {
        let overlap = |ours: usize, theirs: usize| {
            let (ours, theirs) = (&self.strands[ours], &other.strands[theirs]);
            ours.start < theirs.end && theirs.start < ours.end
        };
        pair.orientation == theirs.orientation
            && overlap(pair.first, theirs.first)
            && overlap(pair.second, theirs.second)
    }

    /// Gives each pair that has no bridge a made-up one, so that it can be laid out. That joins the
    /// residues nearest to the strands' middles that have room. Tells whether all found room.
    pub fn add_stand_ins(&mut self, pairs: impl IntoIterator<Item = StrandPair>) -> bool {
        let (with_bridges, mut all_fit) = (self.strand_pairs(), true);
        let mut partners = self.bridges.iter().flat_map(|bridge| [bridge.i, bridge.j]).counts();
        for pair in pairs.into_iter().filter(|pair| !with_bridges.contains(pair)) {
            let [i, j] = [pair.first, pair.second].map(|strand| {
                let strand = &self.strands[strand];
                let with_room = strand.clone().filter(|at| partners.get(at).is_none_or(|&n| n < 2));
                with_room.min_by_key(|at| (2 * at + 1).abs_diff(strand.start + strand.end))
            });
            all_fit &= i.is_some() && j.is_some();
            let [i, j] = [(i, pair.first), (j, pair.second)]
                .map(|(at, strand)| at.unwrap_or(self.strands[strand].start));
            self.bridges.push(Bridge::new(i, j, pair.orientation));
            for at in [i, j] {
                *partners.entry(at).or_default() += 1;
            }
        }
        self.bridges.sort_unstable();
        all_fit
    }

    /// The same strands with the bridges that make sheets: none that is alone between its two strands,
    /// and a stand-in for each of `pairs` that has none.
    pub fn in_sheets(&self, pairs: impl IntoIterator<Item = StrandPair>) -> Self {
        let ladders = self.ladders(&self.bridges, |&bridge| bridge);
        let joining = ladders.values().filter(|ladder| ladder.len() > 1).flatten();
        let bridges = joining.map(|&&bridge| bridge).collect();
        let mut in_sheets = Self { strands: self.strands.clone(), bridges };
        in_sheets.add_stand_ins(pairs.into_iter().filter(|pair| !ladders.contains_key(pair)));
        in_sheets
    }

    /// Every pair of strands that has a bridge.
    pub fn strand_pairs(&self) -> BTreeSet<StrandPair> {
        self.bridges.iter().filter_map(|bridge| self.pair_of(bridge)).dedup().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_makes_two_strands() {
        let bridge = Bridge::new(9, 2, Orientation::Parallel);
        let mut pairing = Pairing::new([3, 4, 5], vec![bridge, bridge]);
        pairing.cut_before(4);
        pairing.cut_before(9);
        assert_eq!(pairing.strands, [2..4, 4..6, 9..10]);
        assert_eq!(pairing.bridges.len(), 1);
        assert_eq!(pairing.pair_of(&bridge).map(|pair| (pair.first, pair.second)), Some((0, 2)));
        assert_eq!(pairing.strand_at(6), None);
    }
}
