//! Chooses ladders that can stand together, for the best expected accuracy.
//!
//! A bridge gains its probability less the threshold. The ladder grammar finds each block's
//! ladder with the most gain, and ladders are taken best first, each cut to what still fits:
//!
//! - two strands have one ladder, and so one register;
//! - a residue lies in two ladders at most, which are then on opposite sides;
//! - a ladder that closes a ring is taken only if the sheet can still be laid out, flat or as a
//!   barrel, with all directions in agreement.

use std::collections::BinaryHeap;
use std::ops::Range;

use itertools::Itertools;

use super::ladder::LadderGrammar;
use super::network::{BlockProbabilities, Probabilities};
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, LogOdds, Pairing, SheetShape, StrandPair};

/// Gains are scaled so that those of a whole ladder stay below the price of one full residue.
const GAIN: f64 = 0.2;
const FULL_RESIDUE: f64 = -8.0;
/// What a bulge must gain, so that a ladder does not waver between two likely registers.
const BULGE_PRICE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ladder {
    /// An index into [`Probabilities::blocks`].
    pub block: usize,
    /// Its rungs, in order.
    pub bridges: Vec<Bridge>,
}

struct Assembly<'a> {
    probabilities: &'a Probabilities,
    /// The strands that the user gave, or else the segments.
    strands: Pairing,
    /// For each residue, the number of ladders that it lies in.
    ladders: Vec<u8>,
    /// For each strand, an index into `sheets`.
    sheet_of: Vec<usize>,
    /// The bridges of each sheet.
    sheets: Vec<Vec<Bridge>>,
}

struct Gains<'a> {
    assembly: &'a Assembly<'a>,
    block: &'a BlockProbabilities,
}

impl LogOdds for Gains<'_> {
    fn strand(&self, position: usize) -> f64 {
        if self.assembly.ladders[position] < 2 { 0.0 } else { FULL_RESIDUE }
    }

    fn bridge(&self, bridge: Bridge) -> f64 {
        match bridge.j - bridge.i < Bridge::LEAST_SEPARATION {
            true => f64::NEG_INFINITY,
            false => {
                GAIN * f64::from(
                    self.block.bridge(bridge) - self.assembly.probabilities.thresholds.bridge,
                )
            }
        }
    }
}

impl Assembly<'_> {
    /// The block's best ladder on the residues that are free, with its gain.
    fn best(&self, block: &BlockProbabilities) -> Option<(Vec<Bridge>, f64)> {
        let step = |step| if step == [1, 1] { 1.0 } else { (-GAIN * BULGE_PRICE).exp() };
        let grammar = LadderGrammar { opening: [1.0; 2], steps: [STEPS.map(step); 2] };
        // Rounding in the price of full residues must not pass for a gain.
        grammar
            .best(&block.stretches, &Gains { assembly: self, block })
            .filter(|&(_, gain)| gain > 1e-9)
    }

    /// Adds a ladder if it fits, and tells whether it did.
    fn take(&mut self, bridges: &[Bridge]) -> bool {
        let (start, end) = (bridges[0], bridges[bridges.len() - 1]);
        let Some(pair) = self.strands.pair_of(&start) else { return false };
        let [kept, merged] = [pair.first, pair.second].map(|strand| self.sheet_of[strand]);
        let is_same = |other: StrandPair| (other.first, other.second) == (pair.first, pair.second);
        if self.sheets[kept].iter().filter_map(|bridge| self.strands.pair_of(bridge)).any(is_same) {
            return false;
        }
        let others = if kept == merged { &[][..] } else { &self.sheets[merged] };
        self.strands.bridges = [&self.sheets[kept], others, bridges].concat();
        if self.strands.sheets().iter().any(|sheet| sheet.shape == SheetShape::Tangled) {
            return false;
        }
        self.sheets[merged].clear();
        self.sheets[kept] = std::mem::take(&mut self.strands.bridges);
        self.sheet_of.iter_mut().filter(|sheet| **sheet == merged).for_each(|sheet| *sheet = kept);
        let residues = (start.i..=end.i).chain(start.j.min(end.j)..=start.j.max(end.j));
        residues.for_each(|position| self.ladders[position] += 1);
        true
    }
}

pub fn ladders(probabilities: &Probabilities) -> Vec<Ladder> {
    let strands = probabilities.known.as_ref().unwrap_or(&probabilities.segments).clone();
    let mut assembly = Assembly {
        probabilities,
        ladders: vec![0; probabilities.strands.len()],
        sheet_of: (0..strands.len()).collect(),
        sheets: vec![Vec::new(); strands.len()],
        strands: Pairing { strands, bridges: Vec::new() },
    };
    let can_gain = |&block: &usize| {
        let bridges = probabilities.blocks[block].bridges.as_flattened();
        bridges.iter().any(|&p| p > probabilities.thresholds.bridge)
    };
    // Gains only fall as ladders are taken, so an old one is a bound. Positive floats sort as their bits do.
    let mut queue: BinaryHeap<(u64, usize)> =
        (0..probabilities.blocks.len()).filter(can_gain).map(|block| (u64::MAX, block)).collect();
    let mut ladders = Vec::new();
    while let Some((_, block)) = queue.pop() {
        let Some((bridges, gain)) = assembly.best(&probabilities.blocks[block]) else { continue };
        if queue.peek().is_some_and(|&next| next > (gain.to_bits(), block)) {
            queue.push((gain.to_bits(), block));
        } else if assembly.take(&bridges) {
            ladders.push(Ladder { block, bridges });
        }
    }
    ladders
}

/// The ladders with their strands: in each segment, the span of its likely and its bonded
/// residues. Strands that touch are one, unless each has a ladder.
///
/// Without a ladder there is no sheet, and only strands that the user gave are kept.
pub fn pairing(probabilities: &Probabilities, ladders: &[Ladder]) -> Pairing {
    let bonded =
        Pairing::new([], ladders.iter().flat_map(|ladder| ladder.bridges.clone()).collect());
    let strand = |segment: &Range<usize>| {
        let is_in = |&at: &usize| {
            probabilities.strands[at] >= probabilities.thresholds.strand
                || bonded.strand_at(at).is_some()
        };
        Some(segment.clone().find(is_in)?..segment.clone().rfind(is_in)? + 1)
    };
    let is_paired = |strand: &Range<usize>| strand.clone().any(|at| bonded.strand_at(at).is_some());
    let join = |one: Range<usize>, next: Range<usize>| match one.end == next.start
        && !(is_paired(&one) && is_paired(&next))
    {
        true => Ok(one.start..next.end),
        false => Err((one, next)),
    };
    let strands = match &probabilities.known {
        Some(known) => known.clone(),
        None if ladders.is_empty() => Vec::new(),
        None => probabilities.segments.iter().filter_map(strand).coalesce(join).collect(),
    };
    Pairing { strands, ..bonded }
}
