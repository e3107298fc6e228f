//! Lower bounds on what a cell's parse can cost: the sum of a bound for each track.
//!
//! A short span has a table in which the track's two corners must agree on their rules. That is
//! what tightens the bound when rules have several copies. A longer span has the better of two
//! bounds from the [`Relaxation`], so memory stays linear in the sequence's length:
//!
//! - The triangle inequality on paths through the whole sequence, which suits flanks.
//! - The two corners walking apart, with a toll on the letters between them in place of having to
//!   meet (a Lagrangian relaxation), which suits loops that cost more the longer they are.

use fearless_simd::dispatch;

use super::Relaxation;
use crate::grammar::parse::costs::{NEVER, narrow, share};
use crate::grammar::parse::semiring::Semiring;
use crate::grammar::parse::weights::Weights;
use crate::grammar::rules::{Corners, LinearGrammar};
use crate::runtime::Vectors;

/// Two strands with the loop between them are seldom longer.
pub(super) const LONGEST_TABLED_SPAN: usize = 64;

/// Tolls on a whole sequence must fit in 32 bits.
const HIGHEST_TOLL: u32 = 1_000;

pub(super) struct Bounds<'a> {
    relaxation: &'a Relaxation,
    before: Vec<u32>,
    after: Vec<u32>,
    apart: Vec<u32>,
    /// By track.
    tolls: Vec<u32>,
    /// For each track: by span length, then state, then start.
    tables: Vec<Vec<u16>>,
    states: usize,
    positions: usize,
}

impl<'a> Bounds<'a> {
    /// The memory that they take for a sequence.
    pub fn bytes(grammar: &LinearGrammar, length: usize) -> u64 {
        let a_state =
            size_of::<[u32; 8]>() + (LONGEST_TABLED_SPAN.min(length) + 1) * size_of::<u16>();
        ((length + 1) * grammar.tracks * grammar.states.len() * a_state) as u64
    }

    /// `after` is [`Relaxation::after`] of the same codes.
    pub fn new(
        grammar: &LinearGrammar,
        costs: &Weights<u32>,
        relaxation: &'a Relaxation,
        codes: &[u8],
        after: Vec<u32>,
        vectors: Vectors,
    ) -> Self {
        let longest_span = LONGEST_TABLED_SPAN.min(codes.len());
        let table = |track| dispatch!(vectors.level, _ => track_table(grammar, costs, codes, track, longest_span));
        let tolls: Vec<u32> =
            (0..grammar.tracks).map(|track| toll(grammar, costs, track)).collect();
        Self {
            relaxation,
            before: relaxation.before(codes),
            after,
            apart: relaxation.apart(codes, &tolls),
            tolls,
            tables: (0..grammar.tracks).map(table).collect(),
            states: grammar.states.len(),
            positions: codes.len() + 1,
        }
    }

    /// The cheapest relaxed paths up to and on from a corner in a state at a position.
    #[inline]
    pub fn around(&self, corner: usize, state: usize, position: usize) -> (u32, u32) {
        let place = position * self.relaxation.nodes + self.relaxation.node(corner, state);
        (self.before[place], self.after[place])
    }

    #[inline(always)]
    pub fn of_track(&self, track: usize, state: usize, start: usize, end: usize) -> u32 {
        // A longer span falls past the end of the table.
        match self.tables[track].get(((end - start) * self.states + state) * self.positions + start)
        {
            None => self.of_long_span(track, state, start, end),
            Some(&u16::ZERO) => self.of_long_span(track, state, start, end).max(u16::ZERO.into()),
            Some(&cost) => cost.into(),
        }
    }

    fn of_long_span(&self, track: usize, state: usize, start: usize, end: usize) -> u32 {
        let (left, right) =
            (self.around(2 * track, state, start), self.around(2 * track + 1, state, end));
        let apart = |corner, position| {
            self.apart[position * self.relaxation.nodes + self.relaxation.node(corner, state)]
        };
        let apart = apart(2 * track, start).times(apart(2 * track + 1, end));
        if [left.0, left.1, right.0, right.1, apart].contains(&NEVER) {
            return NEVER;
        }
        let by_triangle = right.0.saturating_sub(left.0).max(left.1.saturating_sub(right.1));
        by_triangle.max(apart.saturating_sub(self.tolls[track] * (self.positions - 1) as u32))
    }

    pub fn tracks(&self) -> usize {
        self.tables.len()
    }

    #[inline(always)]
    pub fn of_cell(&self, state: usize, corners: &Corners) -> u32 {
        let mut sum = 0;
        for (track, &[start, end]) in corners.as_chunks().0.iter().enumerate().take(self.tracks()) {
            sum += u64::from(self.of_track(track, state, start.into(), end.into()));
        }
        sum.min(NEVER.into()) as u32
    }
}

/// Any toll gives a valid bound. The cost of the track's cheapest loop that is not free is a good one.
fn toll(grammar: &LinearGrammar, costs: &Weights<u32>, track: usize) -> u32 {
    let is_loop = |&rule: &usize| {
        let step = grammar.move_of(rule);
        step.from == step.to && step.shape.corners().all(|corner| corner / 2 == track)
    };
    let loops = (0..grammar.rules.len()).filter(is_loop).map(|rule| costs.rules[rule]);
    loops.filter(|cost| (1..=HIGHEST_TOLL).contains(cost)).min().unwrap_or(0)
}

/// The recurrence on one track alone. A cost that saturates is still a lower bound.
#[inline(always)]
fn track_table(
    grammar: &LinearGrammar,
    costs: &Weights<u32>,
    codes: &[u8],
    track: usize,
    longest_span: usize,
) -> Vec<u16> {
    let (states, positions) = (grammar.states.len(), codes.len() + 1);
    let along = |rule: usize, corner: usize| -> Vec<u16> {
        let share = share(grammar, costs, rule, corner);
        if grammar.move_of(rule).shape.at(corner) == 0 {
            return vec![narrow(share); positions];
        }
        let letters = &costs.emissions[grammar.rules[rule].emissions[corner]];
        codes.iter().map(|&code| narrow(share.times(letters[usize::from(code)]))).collect()
    };
    let sides: Vec<_> = (0..grammar.rules.len())
        .map(|rule| (along(rule, 2 * track), along(rule, 2 * track + 1)))
        .collect();
    let mut table = vec![u16::ZERO; (longest_span + 1) * states * positions];
    table[grammar.end() * positions..][..positions].fill(0);
    let mut row = vec![0; positions];
    for span in 0..=longest_span {
        let row = &mut row[..positions - span];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for state in (0..grammar.end()).rev() {
                row.fill(u16::ZERO);
                for step in &grammar.moves[grammar.states[state].clone()] {
                    let (n1, n2) = (step.shape.at(2 * track), step.shape.at(2 * track + 1));
                    if n1 + n2 > span || (n1 + n2 == 0 && step.to == state) {
                        continue;
                    }
                    let inner = &table[((span - n1 - n2) * states + step.to) * positions + n1..];
                    for (left, right) in &sides[step.rules.clone()] {
                        for (((cost, inner), left), right) in
                            row.iter_mut().zip(inner).zip(left).zip(&right[span - n2..])
                        {
                            *cost = cost.plus(inner.times(*left).times(*right));
                        }
                    }
                }
                let stored = &mut table[(span * states + state) * positions..][..row.len()];
                changed |= grammar.loops_back() && stored != row;
                stored.copy_from_slice(row);
            }
        }
    }
    table
}
