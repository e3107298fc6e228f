//! Flanks and loops, where a search would spend most of its steps finding no reason to stop.

use super::bounds::{Bounds, LONGEST_TABLED_SPAN};
use crate::grammar::parse::costs::NEVER;
use crate::grammar::parse::weights::Weights;
use crate::grammar::rules::{Corners, LinearGrammar, Move};

/// A state with two rules: one writes a letter and stays, and the other leaves silently.
///
/// Costs here are 64-bit, so that they can be subtracted. Any from [`NEVER`] up is impossible.
pub(super) struct Run {
    corner: usize,
    leaving_cost: u32,
    next_state: usize,
    /// By position: what staying has cost by the time the corner gets there, up to a constant.
    walked: Vec<i64>,
    /// By the position of the track's other corner: the least of `walked` plus the bound on
    /// leaving, over all spans too long for a table. Few good parses leave there.
    far: Vec<Option<i64>>,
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
    pub fn of(
        grammar: &LinearGrammar,
        costs: &Weights<u32>,
        state: usize,
        codes: &[u8],
    ) -> Option<Self> {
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
        let letters = &costs.emissions[grammar.rules[stay.rules.start].emissions[corner]];
        let mut walked = vec![0];
        for (position, &code) in codes.iter().enumerate() {
            let cost =
                i64::from(costs.rules[stay.rules.start]) + i64::from(letters[usize::from(code)]);
            walked.push(walked[position] + [cost, -cost][corner % 2]);
        }
        Some(Self {
            corner,
            leaving_cost: costs.rules[leave.rules.start],
            next_state: leave.to,
            far: vec![None; walked.len()],
            walked,
        })
    }

    /// Moves the corner on for as long as leaving would pass the threshold and staying might not.
    #[inline]
    pub fn skip(
        &mut self,
        bounds: &Bounds,
        corners: &mut Corners,
        spent: u32,
        threshold: u32,
    ) -> Skipped {
        let (track, state, walked) = (self.corner / 2, self.next_state, &self.walked[..]);
        let (start, other) =
            (usize::from(corners[self.corner]), usize::from(corners[self.corner ^ 1]));
        let position =
            |span: usize| if self.corner.is_multiple_of(2) { other - span } else { other + span };
        let leaving_at = |at: usize| {
            walked[at] + i64::from(bounds.of_track(track, state, at.min(other), at.max(other)))
        };
        let of_track = |track: usize| {
            let [start, end] = [corners[2 * track], corners[2 * track + 1]];
            i64::from(bounds.of_track(track, state, start.into(), end.into()))
        };
        let elsewhere: i64 =
            (0..bounds.tracks()).filter(|&other| other != track).map(of_track).sum();
        let base = i64::from(spent) + i64::from(self.leaving_cost) + elsewhere - walked[start];
        let allowed = i64::from(threshold) - base;

        let (mut span, mut least) = (start.abs_diff(other), i64::MAX / 2);
        if span > LONGEST_TABLED_SPAN {
            let longest =
                if self.corner.is_multiple_of(2) { other } else { walked.len() - 1 - other };
            let far = *self.far[other].get_or_insert_with(|| {
                (LONGEST_TABLED_SPAN + 1..=longest)
                    .map(|span| leaving_at(position(span)))
                    .fold(i64::MAX, i64::min)
            });
            if far > allowed {
                (span, least) = (LONGEST_TABLED_SPAN, far);
            }
        }
        while span > 0 && walked[position(span)] <= allowed {
            let bound = leaving_at(position(span));
            if bound <= allowed {
                break;
            }
            (span, least) = (span - 1, least.min(bound));
        }
        corners[self.corner] = position(span) as u16;
        let narrow = |cost: i64| cost.min(NEVER.into()) as u32;
        Skipped {
            letters: position(span).abs_diff(start),
            spent: narrow(i64::from(spent) + walked[position(span)] - walked[start]),
            least: narrow(base + least),
        }
    }
}
