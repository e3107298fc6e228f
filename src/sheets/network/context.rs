//! Where a block lies in its chain: what is between its segments, before them and after them.

use std::ops::Range;

use super::grid::{Block, Grid};
use crate::nn::{Matrix, saturated};
use crate::sheets::features::Features;

pub(super) const FEATURES: usize = 40;
/// The number of classes of [`separation`].
pub(super) const SEPARATIONS: usize = 48;

/// The class of a pair's distance along the chain. It is exact for hairpins.
pub(super) fn separation([i, j]: [usize; 2]) -> usize {
    const EXACT: usize = 32;
    match j - i {
        distance @ ..EXACT => distance,
        distance => {
            let octave = distance.ilog2() as usize;
            let quarter = (distance >> (octave - 2)) % 4;
            (EXACT + 4 * (octave - EXACT.ilog2() as usize) + quarter).min(SEPARATIONS - 1)
        }
    }
}

/// The sums of all prefixes.
fn running(amounts: impl Iterator<Item = f32>) -> Vec<f32> {
    let sums = amounts.scan(0.0, |sum: &mut f64, amount| {
        *sum += f64::from(amount);
        Some(*sum as f32)
    });
    std::iter::once(0.0).chain(sums).collect()
}

/// `states` holds each residue's probabilities of helix and of strand.
pub(super) fn of_blocks(
    grid: &Grid,
    segments: &[Range<usize>],
    states: &[[f32; 2]],
    features: &Features,
) -> Matrix {
    let [helix, strand] = [0, 1].map(|state| running(states.iter().map(|states| states[state])));
    let peak = |segment: &Range<usize>| {
        states[segment.clone()].iter().fold(0.0, |peak, states| states[1].max(peak))
    };
    // A segment counts as a strand as far as its best residue is in one.
    let strands = running(segments.iter().map(peak));
    let row = |Block { segments: [first, second], stretches: [one, other], .. }: &Block| {
        let gap = (other.start - one.end) as f32;
        let (helix, between) =
            (helix[other.start] - helix[one.end], strands[*second] - strands[first + 1]);
        let sizes = [one, other].map(|stretch| strand[stretch.end] - strand[stretch.start]);
        let outside = [strands[*first], strands[segments.len()] - strands[second + 1]];
        let mut row = Vec::with_capacity(FEATURES);
        row.extend([2.0, 6.0, 20.0, 60.0, 200.0].map(|middle| saturated(gap, middle)));
        row.extend([3.0, 12.0, 50.0].map(|middle| saturated(helix, middle)));
        row.extend([0.5, 2.0, 6.0].map(|middle| saturated(between, middle)));
        row.extend(
            (0..6_u8).map(|count| 2.0 * (1.0 - (between - f32::from(count)).abs()).max(0.0)),
        );
        row.push(saturated((sizes[0] - sizes[1]).abs(), 2.0));
        row.push(saturated(helix, 8.0 * (between + 1.0)));
        for (side, (segment, stretch)) in [(first, one), (second, other)].into_iter().enumerate() {
            row.extend([0.7, 4.0].map(|middle| saturated(outside[side], middle)));
            row.extend([1.5, 5.0].map(|middle| saturated(sizes[side], middle)));
            row.extend([
                2.0 * (strands[segment + 1] - strands[*segment]) - 1.0,
                stretch.len() as f32 / 10.0,
            ]);
        }
        row.push(saturated(states.len() as f32, 150.0));
        row.push(f32::from(second - first == 1));
        row.push(f32::from(features.known_strands().is_some()));
        row.push(f32::from(features.contacts.is_some()));
        row
    };
    Matrix::padded(FEATURES, grid.blocks.iter().map(row))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_of_separation_rise_without_gaps() {
        let mut classes = Vec::from_iter((0..2_000).map(|distance| separation([5, 5 + distance])));
        classes.dedup();
        assert!(classes.into_iter().eq(0..SEPARATIONS));
    }
}
