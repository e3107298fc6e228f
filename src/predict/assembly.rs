//! Chooses ladders that can stand together, for the best expected accuracy.
//!
//! A bridge gains its probability less the threshold. The ladder grammar finds each block's
//! ladder with the most gain, and ladders are taken best first, each cut to what still fits:
//!
//! - two segments have one ladder, and so one register;
//! - a residue lies in two ladders at most, which can then always be put on opposite sides;
//! - a residue's two neighbouring strands do not pair with each other there;
//! - around any ring of strands, such as a barrel, the directions agree.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::evidence::Evidence;
use crate::model::{Beliefs, BlockBeliefs};
use crate::parse::ladder::{LadderGrammar, STEPS};
use crate::protein::{Bridge, Orientation, Pairing};

/// Gains are scaled so that those of a whole ladder stay below the price of one full residue.
const GAIN: f64 = 0.2;
const FULL_RESIDUE: f64 = -8.0;
/// What a bulge must gain, so that a ladder does not waver between two likely registers.
const BULGE_PRICE: f64 = 0.1;

/// A chosen ladder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ladder {
    /// An index into [`Beliefs::blocks`].
    pub block: usize,
    /// Its rungs, in order.
    pub bridges: Vec<Bridge>,
}

struct Assembly<'a> {
    beliefs: &'a Beliefs,
    /// For each residue, the segments with which a ladder pairs it.
    partners: Vec<Vec<usize>>,
    /// For each segment, its sheet and whether it points up.
    directions: Vec<(usize, bool)>,
}

struct Gains<'a> {
    assembly: &'a Assembly<'a>,
    block: &'a BlockBeliefs,
}

impl Evidence for Gains<'_> {
    fn strand(&self, position: usize) -> f64 {
        if self.assembly.partners[position].len() < 2 { 0.0 } else { FULL_RESIDUE }
    }

    fn bridge(&self, bridge: Bridge) -> f64 {
        let Assembly { beliefs, partners, .. } = self.assembly;
        let closes_triangle =
            partners[bridge.i].iter().any(|third| partners[bridge.j].contains(third));
        match closes_triangle || bridge.j - bridge.i < Bridge::LEAST_SEPARATION {
            true => f64::NEG_INFINITY,
            false => GAIN * f64::from(self.block.bridge(bridge) - beliefs.thresholds.bridge),
        }
    }
}

impl Assembly<'_> {
    /// The block's best ladder that still fits, with its gain.
    fn best(&self, block: &BlockBeliefs) -> Option<(Vec<Bridge>, f64)> {
        let [one, other] = block.segments.map(|segment| self.directions[segment]);
        let fits = |way| one.0 != other.0 || (one.1 == other.1) == (way == Orientation::Parallel);
        let grammar = LadderGrammar {
            opening: Orientation::BOTH.map(|orientation| f64::from(fits(orientation))),
            steps: [STEPS
                .map(|step| if step == [1, 1] { 1.0 } else { (-GAIN * BULGE_PRICE).exp() });
                2],
        };
        let gains = Gains { assembly: self, block };
        // Rounding in the price of full residues must not pass for a gain.
        grammar.best(&block.stretches, &gains).filter(|&(_, gain)| gain > 1e-9)
    }

    fn take(&mut self, [first, second]: [usize; 2], bridges: &[Bridge]) {
        let (start, end) = (bridges[0], bridges[bridges.len() - 1]);
        self.partners[start.i..=end.i].iter_mut().for_each(|partners| partners.push(second));
        self.partners[start.j.min(end.j)..=start.j.max(end.j)]
            .iter_mut()
            .for_each(|partners| partners.push(first));
        let (kept, merged) = (self.directions[first], self.directions[second]);
        let turns = (kept.1 == merged.1) != (start.orientation == Orientation::Parallel);
        for direction in self.directions.iter_mut().filter(|direction| direction.0 == merged.0) {
            *direction = (kept.0, direction.1 != turns);
        }
    }
}

/// The ladders to report, best first.
pub fn ladders(beliefs: &Beliefs) -> Vec<Ladder> {
    let mut assembly = Assembly {
        beliefs,
        partners: vec![Vec::new(); beliefs.strands.len()],
        directions: (0..beliefs.segments.len()).map(|segment| (segment, true)).collect(),
    };
    let can_gain = |&block: &usize| {
        beliefs.blocks[block].bridges.as_flattened().iter().any(|&p| p > beliefs.thresholds.bridge)
    };
    // Gains only fall as ladders are taken, so an old one is a bound. Positive floats sort as their bits do.
    let mut queue: BinaryHeap<(u64, usize)> =
        (0..beliefs.blocks.len()).filter(can_gain).map(|block| (u64::MAX, block)).collect();
    let mut ladders = Vec::new();
    while let Some((_, block)) = queue.pop() {
        let Some((bridges, gain)) = assembly.best(&beliefs.blocks[block]) else { continue };
        if queue.peek().is_some_and(|&next| next > (gain.to_bits(), block)) {
            queue.push((gain.to_bits(), block));
        } else {
            assembly.take(beliefs.blocks[block].segments, &bridges);
            ladders.push(Ladder { block, bridges });
        }
    }
    ladders
}

/// The ladders with their strands: in each segment, the span of its likely and its bonded
/// residues. Without a ladder there is no sheet, and only strands that the user gave are kept.
pub fn pairing(beliefs: &Beliefs, ladders: &[Ladder]) -> Pairing {
    let bonded =
        Pairing::new([], ladders.iter().flat_map(|ladder| ladder.bridges.clone()).collect());
    let strand = |segment: &Range<usize>| {
        let is_in = |&at: &usize| {
            beliefs.strands[at] >= beliefs.thresholds.strand || bonded.strand_at(at).is_some()
        };
        Some(segment.clone().find(is_in)?..segment.clone().rfind(is_in)? + 1)
    };
    let strands = match &beliefs.known {
        Some(known) => known.clone(),
        None if ladders.is_empty() => Vec::new(),
        None => beliefs.segments.iter().filter_map(strand).collect(),
    };
    Pairing { strands, ..bonded }
}
