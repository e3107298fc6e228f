//! Flanks and loops, where a search would spend most of its steps finding no reason to stop.

use super::Bounds;
use crate::grammar::{Corners, LinearGrammar, Move, Shape};
use crate::parse::costs::NEVER;
use crate::parse::semiring::Semiring;
use crate::parse::weights::Weights;

/// A state with two rules: one writes a letter and stays, and the other leaves silently.
pub(super) struct Run {
    corner: usize,
    emission: usize,
    stay: usize,
    leave: usize,
    next_state: usize,
}

/// The letters that were written without a look at the cells between.
pub(super) struct Skipped {
    pub letters: usize,
    /// The cost so far, after them.
    pub spent: u32,
    /// No parse that leaves before the last of them costs less.
    pub least: u32,
}

impl Run {
    pub fn of(grammar: &LinearGrammar, state: usize) -> Option<Self> {
        let moves = &grammar.moves[grammar.states[state].clone()];
        let only = |stays: bool| {
            let fits = |step: &&Move| {
                (step.to == state) == stays
                    && step.shape.letters() == usize::from(stays)
                    && step.rules.len() == 1
            };
            moves.iter().find(fits).filter(|_| moves.len() == 2)
        };
        let (stay, leave) = (only(true)?, only(false)?);
        let corner = stay.shape.corners().next()?;
        let emission = grammar.rules[stay.rules.start].emissions[corner];
        Some(Self {
            corner,
            emission,
            stay: stay.rules.start,
            leave: leave.rules.start,
            next_state: leave.to,
        })
    }

    /// Moves the corner on for as long as leaving would pass the threshold and staying might not.
    #[inline]
    pub fn skip(
        &self,
        bounds: &Bounds,
        costs: &Weights<u32>,
        codes: &[u8],
        corners: &mut Corners,
        spent: u32,
        threshold: u32,
    ) -> Skipped {
        let on_leaving = |track: usize, corners: &Corners| {
            bounds.of_track(
                track,
                self.next_state,
                corners[2 * track].into(),
                corners[2 * track + 1].into(),
            )
        };
        let track = self.corner / 2;
        let other_tracks = (0..bounds.tracks())
            .filter(|&other| other != track)
            .map(|other| on_leaving(other, corners));
        let fixed = other_tracks.fold(costs.rules[self.leave], u32::times);
        let mut skipped = Skipped { letters: 0, spent, least: NEVER };
        while corners[2 * track] < corners[2 * track + 1] && skipped.spent.times(fixed) <= threshold
        {
            let bound = skipped.spent.times(fixed).times(on_leaving(track, corners));
            if bound <= threshold {
                break;
            }
            let letter = costs.emissions[self.emission]
                [usize::from(codes[Shape::position(corners, self.corner)])];
            let spent = skipped.spent.times(costs.rules[self.stay]).times(letter);
            skipped =
                Skipped { letters: skipped.letters + 1, spent, least: skipped.least.min(bound) };
            corners[self.corner] = corners[self.corner]
                .wrapping_add_signed(if self.corner.is_multiple_of(2) { 1 } else { -1 });
        }
        skipped
    }
}
