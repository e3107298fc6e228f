//! Chooses the strands, ladders and pairs that are likely enough and can stand together.
//!
//! A bridge gains its probability less the threshold. The ladder grammar finds each block's ladder
//! with the most gain, and ladders are taken best first, each cut to what still fits. Then come the
//! likely pairs of strands whose register is in doubt. What is taken obeys these rules:
//!
//! - likely residues that touch are one strand, unless they are the two sides of a hairpin;
//! - two strands pair in one orientation and, but for bulges, in one register;
//! - a residue lies in two ladders at most, which are then on opposite sides;
//! - a proline has one partner at most, since it has no hydrogen to give;
//! - a ring closes only if the sheet can still be laid out with all directions in agreement.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use itertools::Itertools;

use super::growing::GrowingSheets;
use super::ladder::LadderGrammar;
use super::network::{BlockProbabilities, Probabilities};
use crate::nn::logistic::logit;
use crate::protein::amino_acid::code;
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, LogOdds, Orientation, Pairing, Sheet, State, StrandPair};

/// What is likelier right than wrong is reported.
pub const MIN_PROBABILITY: f32 = 0.5;
/// Gains are scaled so that those of a whole ladder stay below the price of one full residue.
const GAIN: f64 = 0.2;
const FULL_RESIDUE: f64 = -8.0;
/// What a bulge must gain, so that a ladder does not waver between two likely registers.
const BULGE_PRICE: f64 = 0.1;
/// One turn of a 3-10 helix.
const SHORTEST_HELIX: usize = 3;

/// The sheets of a chain, with the probability of each part.
pub struct Assembled {
    pub states: Vec<State>,
    pub pairing: Pairing,
    pub bridges: BTreeMap<Bridge, f32>,
    /// Some may have no bridges.
    pub pairs: BTreeMap<StrandPair, f32>,
    pub sheets: Vec<SheetPairs>,
}

/// The pairs of strands that make a sheet, with their probabilities.
pub struct SheetPairs(pub Vec<(StrandPair, f32)>);

impl SheetPairs {
    /// The log-odds that all are real, if they were independent.
    pub fn log_odds(&self) -> f32 {
        logit(self.probabilities().product())
    }

    pub fn probabilities(&self) -> impl Iterator<Item = f32> {
        let Self(pairs) = self;
        pairs.iter().map(|&(_, probability)| probability)
    }
}

/// What the ladders so far leave of each residue.
struct Room {
    /// The ladders that it may still lie in, bonded or in a bulge.
    ladders: Vec<u8>,
    partners: Vec<u8>,
}

struct Gains<'a> {
    room: &'a Room,
    block: &'a BlockProbabilities,
    threshold: f32,
}

impl LogOdds for Gains<'_> {
    fn strand(&self, position: usize) -> f64 {
        if self.room.ladders[position] > 0 { 0.0 } else { FULL_RESIDUE }
    }

    fn bridge(&self, bridge @ Bridge { i, j, .. }: Bridge) -> f64 {
        match j - i < Bridge::LEAST_SEPARATION
            || self.room.partners[i].min(self.room.partners[j]) == 0
        {
            true => f64::NEG_INFINITY,
            false => GAIN * f64::from(self.block.bridge(bridge) - self.threshold),
        }
    }
}

impl Gains<'_> {
    /// The block's best ladder on the residues that are free, with its gain.
    fn best(&self) -> Option<(Vec<Bridge>, f64)> {
        let step = |step| if step == [1, 1] { 1.0 } else { (-GAIN * BULGE_PRICE).exp() };
        let grammar = LadderGrammar { opening: [1.0; 2], steps: [STEPS.map(step); 2] };
        // Rounding in the price of full residues must not pass for a gain.
        grammar.best(&self.block.stretches, self).filter(|&(_, gain)| gain > 1e-9)
    }
}

/// Takes a chain's codes, and the probability from which bridges and pairs are reported.
pub fn assemble(probabilities: &Probabilities, codes: &[u8], threshold: f32) -> Assembled {
    let stretches = probabilities.known.clone().unwrap_or_else(|| joined(probabilities, threshold));
    let (ladders, bridges) =
        ladders(probabilities, codes, threshold, GrowingSheets::new(stretches.clone()));
    let mut pairing = Pairing { strands: stretches, bridges: bridges.keys().copied().collect() };
    if probabilities.known.is_none() {
        pairing.strands = strands(probabilities, &pairing, threshold.min(MIN_PROBABILITY));
    }
    let mut sheets = GrowingSheets::new(pairing.strands.clone());
    let (likely, mut pairs) = (likely_pairs(probabilities, &pairing), BTreeMap::new());
    for ladder in &ladders {
        let pair = pairing.pair_of(&ladder[0]).expect("a ladder joins two strands");
        sheets.add(pair, ladder);
        // They are calibrated apart, but a pair is never less likely than a bridge of it.
        let probability = pairs.entry(pair).or_insert(likely.get(&pair).copied().unwrap_or(0.0));
        *probability = ladder.iter().map(|bridge| bridges[bridge]).fold(*probability, f32::max);
    }
    for (pair, probability) in likely.into_iter().sorted_by(|one, other| other.1.total_cmp(&one.1))
    {
        if probability >= threshold && sheets.take(pair, &[]) {
            pairs.insert(pair, probability);
        }
    }
    let in_sheets = pairing.in_sheets(pairs.keys().copied());
    let joining = in_sheets.strand_pairs().into_iter().map(|pair| (pair, pairs[&pair])).collect();
    let own_pairs = |sheet: &Sheet| sheet.own_pairs(&joining).collect();
    Assembled {
        states: states(probabilities, &pairing),
        sheets: in_sheets.sheets().iter().map(own_pairs).map(SheetPairs).collect(),
        pairing,
        bridges,
        pairs,
    }
}

/// The segments, joined where a strand runs from one into the next.
fn joined(probabilities: &Probabilities, threshold: f32) -> Vec<Range<usize>> {
    let Probabilities { segments, blocks, .. } = probabilities;
    let is_hairpin = |first: usize| {
        let block = blocks.binary_search_by_key(&[first, first + 1], |block| block.segments);
        block.is_ok_and(|block| {
            blocks[block].ladder.iter().sum::<f32>() >= threshold.max(MIN_PROBABILITY)
        })
    };
    let mut joined: Vec<Range<usize>> = Vec::new();
    for (index, segment) in segments.iter().enumerate() {
        match joined.last_mut() {
            Some(last)
                if last.end == segment.start
                    && probabilities.is_strand(last.end - 1)
                    && probabilities.is_strand(last.end)
                    && !is_hairpin(index - 1) =>
            {
                last.end = segment.end;
            }
            _ => joined.push(segment.clone()),
        }
    }
    joined
}

/// The ladders in the order in which they were taken, and the probability of each bridge.
fn ladders(
    Probabilities { blocks, .. }: &Probabilities,
    codes: &[u8],
    threshold: f32,
    mut sheets: GrowingSheets,
) -> (Vec<Vec<Bridge>>, BTreeMap<Bridge, f32>) {
    let partners = codes.iter().map(|&amino_acid| if amino_acid == code(b'P') { 1 } else { 2 });
    let mut room = Room { ladders: vec![2; codes.len()], partners: partners.collect() };
    let can_gain =
        |&block: &usize| blocks[block].bridges.as_flattened().iter().any(|&p| p > threshold);
    // Gains only fall as ladders are taken, so an old one is a bound. Positive floats sort as their bits do.
    let mut queue: BinaryHeap<(u64, usize)> =
        (0..blocks.len()).filter(can_gain).map(|block| (u64::MAX, block)).collect();
    let (mut ladders, mut bridges) = (Vec::new(), BTreeMap::new());
    while let Some((_, index)) = queue.pop() {
        let block = &blocks[index];
        let Some((ladder, gain)) = Gains { room: &room, block, threshold }.best() else { continue };
        if queue.peek().is_some_and(|&next| next > (gain.to_bits(), index)) {
            queue.push((gain.to_bits(), index));
        } else if sheets.pair_of(&ladder[0]).is_some_and(|pair| sheets.take(pair, &ladder)) {
            let (start, end) = (ladder[0], ladder[ladder.len() - 1]);
            for position in (start.i..=end.i).chain(start.j.min(end.j)..=start.j.max(end.j)) {
                room.ladders[position] -= 1;
            }
            for &bridge in &ladder {
                room.partners[bridge.i] -= 1;
                room.partners[bridge.j] -= 1;
                bridges.insert(bridge, block.bridge(bridge));
            }
            ladders.push(ladder);
        }
    }
    (ladders, bridges)
}

/// In each stretch, the span of its likely and its bonded residues. Where two touch, a turn lies
/// between them, which gets the residues that are not bonded. A strand with no bridge must reach
/// the threshold on average.
fn strands(
    probabilities: &Probabilities,
    stretches: &Pairing,
    threshold: f32,
) -> Vec<Range<usize>> {
    let bonded = Pairing::new([], stretches.bridges.clone());
    let is_bonded = |at: usize| bonded.strand_at(at).is_some();
    let span = |stretch: &Range<usize>| {
        let is_in = |&at: &usize| probabilities.is_strand(at) || is_bonded(at);
        Some(stretch.clone().find(is_in)?..stretch.clone().rfind(is_in)? + 1)
    };
    let mut strands = Vec::from_iter(stretches.strands.iter().filter_map(span));
    for next in 1..strands.len() {
        let joint = strands[next].start;
        if strands[next - 1].end == joint {
            strands[next - 1].end -= usize::from(!is_bonded(joint - 1));
            strands[next].start += usize::from(!is_bonded(joint));
        }
    }
    strands.retain(|strand| {
        let sum: f32 = probabilities.strands[strand.clone()].iter().sum();
        strand.clone().any(is_bonded) || sum > threshold * strand.len() as f32
    });
    strands
}

fn states(probabilities: &Probabilities, pairing: &Pairing) -> Vec<State> {
    let state = |&helix: &f32| if helix > 0.5 { State::Helix } else { State::Coil };
    let mut states = Vec::from_iter(probabilities.helices.iter().map(state));
    for strand in &pairing.strands {
        states[strand.clone()].fill(State::Strand);
    }
    for run in states.chunk_by_mut(State::eq) {
        if run[0] == State::Helix && run.len() < SHORTEST_HELIX {
            run.fill(State::Coil);
        }
    }
    states
}

/// For each two strands and each orientation, the probability of the likeliest block that they share.
fn likely_pairs(probabilities: &Probabilities, pairing: &Pairing) -> BTreeMap<StrandPair, f32> {
    let mut pairs = BTreeMap::new();
    for block in &probabilities.blocks {
        let strand =
            |stretch: Range<usize>| stretch.into_iter().find_map(|at| pairing.strand_at(at));
        let [Some(first), Some(second)] = block.stretches.clone().map(strand) else { continue };
        for orientation in Orientation::BOTH.into_iter().filter(|_| first != second) {
            let best: &mut f32 =
                pairs.entry(StrandPair { first, second, orientation }).or_default();
            *best = best.max(block.ladder[orientation as usize]);
        }
    }
    pairs
}
