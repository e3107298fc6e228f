//! Strands laid side by side into sheets.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::{Orientation, Pairing, StrandPair};

/// A ring of fewer strands is a sheet with a split strand, not a barrel.
const SMALLEST_BARREL: usize = 5;

/// Strands that ladders connect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sheet {
    /// From one edge to the other. The first along the chain points up, in the left half.
    pub strands: Vec<PlacedStrand>,
    /// Whether its two edges are joined.
    pub is_barrel: bool,
}

/// A strand in its sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlacedStrand {
    /// Its column, from 0. Strands that lie end to end share one.
    pub place: usize,
    /// An index into [`Pairing::strands`].
    pub strand: usize,
    /// Which way it runs.
    pub points_up: bool,
}

/// A ladder as one of its strands sees it.
struct Edge {
    pair: StrandPair,
    span: Range<usize>,
    side: bool,
}

impl Pairing {
    /// The sheets, in order of their first strands. A strand without a partner is in none.
    pub fn sheets(&self) -> Vec<Sheet> {
        let edges = self.edges();
        let mut is_placed = vec![false; edges.len()];
        let mut sheets = Vec::new();
        for first in 0..edges.len() {
            if !is_placed[first] && !edges[first].is_empty() {
                let sheet = sheet_from(first, &edges);
                sheet.strands.iter().for_each(|placed| is_placed[placed.strand] = true);
                sheets.push(sheet);
            }
        }
        sheets
    }

    /// Each strand's ladders. Two that share a residue are on opposite sides.
    fn edges(&self) -> Vec<Vec<Edge>> {
        let mut spans: BTreeMap<StrandPair, [Range<usize>; 2]> = BTreeMap::new();
        for bridge in &self.bridges {
            let Some(pair) = self.pair_of(bridge) else { continue };
            let ends = [bridge.i, bridge.j];
            for (span, end) in
                spans.entry(pair).or_insert(ends.map(|end| end..end)).iter_mut().zip(ends)
            {
                *span = span.start.min(end)..span.end.max(end + 1);
            }
        }
        let mut edges = Vec::from_iter(self.strands.iter().map(|_| Vec::new()));
        for (pair, spans) in spans {
            for (strand, span) in [pair.first, pair.second].into_iter().zip(spans) {
                edges[strand].push(Edge { pair, span, side: false });
            }
        }
        for own in &mut edges {
            own.sort_by_key(|edge| edge.span.start);
            let mut filled_to = [0; 2];
            for edge in own {
                edge.side = filled_to[1] < filled_to[0];
                filled_to[usize::from(edge.side)] = edge.span.end;
            }
        }
        edges
    }
}

fn sheet_from(first: usize, edges: &[Vec<Edge>]) -> Sheet {
    let mut placed = BTreeMap::from([(first, (0_isize, true))]);
    // Each strand waits with the side of it that faces right.
    let (mut waiting, mut is_barrel) = (VecDeque::from([(first, false)]), false);
    while let Some((strand, right_side)) = waiting.pop_front() {
        let (place, points_up) = placed[&strand];
        for &Edge { pair, side, .. } in &edges[strand] {
            let (other, is_rightward) = (pair.first + pair.second - strand, side == right_side);
            if let Some(&(other_place, _)) = placed.get(&other) {
                is_barrel |= place.abs_diff(other_place) + 1 >= SMALLEST_BARREL;
                continue;
            }
            let keeps_direction = pair.orientation == Orientation::Parallel;
            placed.insert(
                other,
                (place + if is_rightward { 1 } else { -1 }, points_up == keeps_direction),
            );
            let facing_back = edges[other].iter().any(|edge| edge.pair == pair && edge.side);
            waiting.push_back((other, facing_back != is_rightward));
        }
    }
    let (left, right) = placed
        .values()
        .fold((0, 0), |(left, right), &(place, _)| (place.min(left), place.max(right)));
    let edge = if -left <= right { left } else { right };
    let mut strands = Vec::from_iter(placed.into_iter().map(|(strand, (place, points_up))| {
        PlacedStrand { place: place.abs_diff(edge), strand, points_up }
    }));
    strands.sort_unstable();
    Sheet { strands, is_barrel }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protein::Bridge;
    use crate::protein::Orientation::{Antiparallel, Parallel};

    fn layout(bridges: &[(usize, usize, Orientation)], also: &[usize]) -> Vec<String> {
        let bridges = bridges.iter().map(|&(i, j, way)| Bridge::new(i, j, way)).collect();
        let show = |sheet: &Sheet| {
            let strands = sheet.strands.iter().map(|own| {
                format!("{}{}{} ", own.place, ['v', '^'][usize::from(own.points_up)], own.strand)
            });
            strands.collect::<String>() + if sheet.is_barrel { "barrel" } else { "open" }
        };
        Pairing::new(also.iter().copied(), bridges).sheets().iter().map(show).collect()
    }

    #[test]
    fn a_mixed_sheet_and_a_hairpin_are_laid_out() {
        let bridges = [
            (0, 10, Antiparallel),
            (0, 30, Parallel),
            (20, 30, Antiparallel),
            (50, 60, Antiparallel),
        ];
        assert_eq!(layout(&bridges, &[40]), ["0v1 1^0 2^3 3v2 open", "0^5 1v6 open"]);
    }

    #[test]
    fn strands_end_to_end_share_a_place() {
        let bridges =
            [(0, 12, Antiparallel), (2, 10, Antiparallel), (0, 20, Parallel), (2, 30, Parallel)];
        assert_eq!(layout(&bridges, &[1, 11]), ["0^2 0^3 1^0 2v1 open"]);
    }

    #[test]
    fn a_ring_of_eight_is_a_barrel() {
        let bridges =
            Vec::from_iter((0..8).map(|strand| (10 * strand, 10 * ((strand + 1) % 8), Parallel)));
        assert_eq!(layout(&bridges, &[]), ["0^5 1^6 2^7 3^0 4^1 5^2 6^3 7^4 barrel"]);
    }
}
