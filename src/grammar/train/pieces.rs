//! Cuts the sheets of a chain into pieces that can be fragments.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Layout;
use crate::protein::{Bridge, Chain, Orientation, Pairing, StrandPair};

/// One bridge alone does not make two strands neighbours in a sheet.
const LEAST_BRIDGES_PER_LADDER: usize = 2;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct PieceFilter {
    pub strands: RangeInclusive<usize>,
    pub least_length: usize,
    pub most_rank: usize,
    /// Only whole sheets, not parts of larger ones.
    pub isolated: bool,
    /// Only strands that each pair with the next, antiparallel: the paper's type a.
    pub meander: bool,
}

/// Every piece of a chain that passes the filter, by size and then by position.
pub fn pieces(chain: &Chain, filter: &PieceFilter) -> Vec<Layout> {
    let strands = &chain.pairing.strands;
    let ladders = ladders(&chain.pairing);
    let is_long = |&strand: &usize| strands[strand].len() >= filter.least_length;
    let mut sets: BTreeSet<BTreeSet<usize>> =
        (0..strands.len()).filter(is_long).map(|strand| [strand].into()).collect();
    let mut pieces = Vec::new();
    for size in 2..=*filter.strands.end().min(&(2 * filter.most_rank + 2)) {
        let grown = |set: &BTreeSet<usize>| -> Vec<BTreeSet<usize>> {
            neighbours(&ladders, set)
                .filter(is_long)
                .map(|strand| set.iter().copied().chain([strand]).collect())
                .collect()
        };
        sets = sets.iter().flat_map(grown).collect();
        for set in sets.iter().filter(|_| filter.strands.contains(&size)) {
            let is_isolated = || {
                let bonded_outside = |&strand: &usize| {
                    chain.bonded_outside.iter().filter(|at| strands[strand].contains(at)).count()
                };
                neighbours(&ladders, set).next().is_none()
                    && set.iter().all(|strand| bonded_outside(strand) < LEAST_BRIDGES_PER_LADDER)
            };
            let layout =
                Layout::new(chain, set.iter().map(|&strand| strands[strand].clone()).collect());
            pieces.extend(layout.ok().filter(|layout| {
                layout.rank() <= filter.most_rank
                    && (!filter.isolated || is_isolated())
                    && (!filter.meander || is_meander(&layout.pairing))
            }));
        }
    }
    pieces
}

/// The piece with the most bridges, up to a rank.
pub fn largest_piece(chain: &Chain, most_rank: usize) -> Option<Layout> {
    let filter = PieceFilter {
        strands: 2..=usize::MAX,
        least_length: 2,
        most_rank,
        isolated: false,
        meander: false,
    };
    pieces(chain, &filter).into_iter().rev().max_by_key(|layout| layout.pairing.bridges.len())
}

fn ladders(pairing: &Pairing) -> Vec<StrandPair> {
    let all = pairing.ladders(&pairing.bridges, Bridge::clone).into_iter();
    all.filter(|(_, bridges)| bridges.len() >= LEAST_BRIDGES_PER_LADDER)
        .map(|(pair, _)| pair)
        .collect()
}

fn neighbours(ladders: &[StrandPair], set: &BTreeSet<usize>) -> impl Iterator<Item = usize> {
    let both_ways =
        ladders.iter().flat_map(|pair| [(pair.first, pair.second), (pair.second, pair.first)]);
    both_ways
        .filter(|(inside, outside)| set.contains(inside) && !set.contains(outside))
        .map(|(_, outside)| outside)
}

fn is_meander(pairing: &Pairing) -> bool {
    ladders(pairing)
        .iter()
        .all(|pair| pair.second == pair.first + 1 && pair.orientation == Orientation::Antiparallel)
}
