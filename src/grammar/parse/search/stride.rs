//! Moves laid out for the search's inner loop.

use crate::grammar::parse::costs::NEVER;
use crate::grammar::parse::weights::Weights;
use crate::grammar::rules::{CORNERS, Corners, LinearGrammar, Move};

/// One move, priced along one sequence.
pub(super) struct Stride {
    pub to: usize,
    /// What it adds to each corner, wrapping.
    shift: Corners,
    /// The corners that write.
    corners: Vec<usize>,
    /// For each copy, its own cost and then the cost of each of `corners` at each position.
    /// No sum of these overflows 64 bits.
    costs: Vec<u32>,
    positions: usize,
    first_rule: usize,
    /// The only move of the state that it leads to, if that state is passed straight through.
    pub then: Option<usize>,
    /// Whether the cell that it leads to may be reached another way too.
    pub may_merge: bool,
}

impl Stride {
    /// The memory that all of them take for a sequence.
    pub fn bytes(grammar: &LinearGrammar, length: usize) -> u64 {
        let letters: usize =
            grammar.moves.iter().map(|step| step.rules.len() * step.shape.letters()).sum();
        (letters * (length + 1) * size_of::<u32>()) as u64
    }
    pub fn all(grammar: &LinearGrammar, costs: &Weights<u32>, codes: &[u8]) -> Vec<Self> {
        let merges: Vec<bool> =
            (0..grammar.states.len()).map(|state| may_merge(grammar, state)).collect();
        let stride = |step: &Move| {
            let mut along = Vec::new();
            for rule in step.rules.clone() {
                along.push(costs.rules[rule]);
                for corner in step.shape.corners() {
                    let letters = &costs.emissions[grammar.rules[rule].emissions[corner]];
                    along.extend((corner % 2 == 1).then_some(NEVER));
                    along.extend(codes.iter().map(|&code| letters[usize::from(code)]));
                    along.extend((corner % 2 == 0).then_some(NEVER));
                }
            }
            let onward = &grammar.states[step.to];
            let loops =
                grammar.moves[onward.clone()].iter().filter(|other| other.to == step.to).count();
            Self {
                to: step.to,
                shift: std::array::from_fn(|corner| {
                    [1, u16::MAX][corner % 2] * step.shape.at(corner) as u16
                }),
                corners: step.shape.corners().collect(),
                costs: along,
                positions: codes.len() + 1,
                first_rule: step.rules.start,
                then: (onward.len() == 1 && loops == 0 && !merges[step.to]).then_some(onward.start),
                // Going round a state's only loop again is faster than looking a cell up.
                may_merge: merges[step.to] && (step.to != step.from || loops > 1),
            }
        };
        grammar.moves.iter().map(stride).collect()
    }

    /// The corners after the move, with the cost and index of its first cheapest rule, if it fits.
    #[inline(always)]
    pub fn take(&self, corners: &Corners) -> Option<(Corners, u32, usize)> {
        let moved: Corners =
            std::array::from_fn(|corner| corners[corner].wrapping_add(self.shift[corner]));
        // A track that was too short is now 1 or 2 below empty.
        let is_crossed =
            |track: usize| moved[2 * track + 1].wrapping_sub(moved[2 * track]) >= u16::MAX - 1;
        if (0..CORNERS / 2).fold(false, |any, track| any | is_crossed(track)) {
            return None;
        }
        let (mut least, mut rule) = (u64::from(NEVER), self.first_rule);
        let (mut place, mut copy) = (0, self.first_rule);
        while let Some(&first_cost) = self.costs.get(place) {
            let mut cost = u64::from(first_cost);
            place += 1;
            for &corner in &self.corners {
                cost += u64::from(self.costs[place + usize::from(corners[corner % CORNERS])]);
                place += self.positions;
            }
            if cost < least {
                (least, rule) = (cost, copy);
            }
            copy += 1;
        }
        Some((moved, least as u32, rule))
    }
}

/// False only if no two derivations can first meet in this state. Two loops can share the same
/// letters in many ways if they write at one corner, or on both sides of one split.
fn may_merge(grammar: &LinearGrammar, state: usize) -> bool {
    let arriving = || grammar.moves.iter().filter(|step| step.to == state);
    let is_loop = |step: &&Move| step.from == step.to;
    let (loops, entries) =
        (arriving().filter(is_loop).count(), arriving().filter(|step| !is_loop(step)).count());
    let places =
        |step: &Move| step.shape.corners().fold(0_u8, |all, corner| all | 1 << corner.div_ceil(2));
    let earlier = grammar.moves.iter().filter(|step| step.from < state && step.from == step.to);
    let earlier_places = earlier.map(places).fold(0, |all, place| all | place);
    grammar.loops_back()
        || entries > 1
        || loops > 1
        || arriving().filter(is_loop).any(|step| places(step) & earlier_places != 0)
}
