//! Cuts a chain into the stretches that may each hold one strand.

use std::ops::Range;

use crate::sheets::features::Features;

/// It bounds the work of a block, and the odds of a ladder.
const LONGEST_SEGMENT: usize = 32;
/// From the sequence alone, a less likely strand residue never ends in a bridge worth reporting.
const LEAST_PROBABILITY: f32 = 0.13;
/// Evidence for pairs can rescue an unlikely strand.
const LEAST_PROBABILITY_WITH_PAIRS: f32 = 0.04;
/// A segment's best residue must be this many times as likely as the least.
const LEAST_PEAK: f32 = 1.6;
/// A dip below this share of the peaks on both sides is taken for a turn.
const DIP: f32 = 0.8;

/// `states` holds each residue's probabilities of helix and of strand.
pub(super) fn of(
    features: &Features,
    has_language: bool,
    states: &[[f32; 2]],
) -> Vec<Range<usize>> {
    let probabilities: Vec<f32> = states.iter().map(|states| states[1]).collect();
    let least = if has_language || features.contacts.is_some() {
        LEAST_PROBABILITY_WITH_PAIRS
    } else {
        LEAST_PROBABILITY
    };
    let runs = features.known_strands().map_or_else(|| runs(&probabilities, least), Vec::from);
    let mut segments = Vec::new();
    for run in runs {
        cut(run, &probabilities, &mut segments);
    }
    segments.retain(|segment| peak(&probabilities[segment.clone()]) >= LEAST_PEAK * least);
    segments
}

fn peak(probabilities: &[f32]) -> f32 {
    probabilities.iter().copied().fold(0.0, f32::max)
}

fn runs(probabilities: &[f32], least: f32) -> Vec<Range<usize>> {
    let likely = (0..probabilities.len()).filter(|&position| probabilities[position] >= least);
    crate::protein::Pairing::new(likely, Vec::new()).strands
}

/// Cuts at the deepest dip near the start, again and again.
fn cut(mut run: Range<usize>, probabilities: &[f32], segments: &mut Vec<Range<usize>>) {
    while !run.is_empty() {
        let window = &probabilities[run.start..run.end.min(run.start + 2 * LONGEST_SEGMENT)];
        let depth = |at: usize| window[at] / peak(&window[..at]).min(peak(&window[at + 1..]));
        let deepest = (1..window.len() - 1)
            .map(|at| (depth(at), at))
            .min_by(|one, other| one.0.total_cmp(&other.0));
        let length = match deepest {
            // The dip itself goes with its likelier neighbour.
            Some((depth, at)) if depth < DIP || (depth < 1.0 && run.len() > LONGEST_SEGMENT) => {
                at + usize::from(window[at - 1] > window[at + 1])
            }
            _ if run.len() > LONGEST_SEGMENT => window.len() / 2,
            _ => return segments.push(run),
        };
        cut(run.start..run.start + length, probabilities, segments);
        run.start += length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segments(probabilities: &[f32]) -> Vec<Range<usize>> {
        of(
            &Features::default(),
            false,
            &Vec::from_iter(probabilities.iter().map(|&strand| [0.0, strand])),
        )
    }

    #[test]
    fn a_turn_cuts_and_a_ripple_does_not() {
        let hairpin = [0.0, 0.9, 0.8, 0.9, 0.5, 0.3, 0.4, 0.7, 0.0, 0.15, 0.0];
        assert_eq!(segments(&hairpin), [1..6, 6..8]);
    }

    #[test]
    fn a_flat_run_is_cut_into_segments_that_are_short_enough() {
        let found = segments(&[0.9; 1000]);
        assert!(found.iter().all(|segment| (16..=LONGEST_SEGMENT).contains(&segment.len())));
        assert!(found.into_iter().flatten().eq(0..1000));
    }
}
