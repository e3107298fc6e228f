//! Simulated results of other programs, made from a known structure and noise. They teach a model
//! to use such results, and to judge from their pattern how far to trust them.

use fastrand::Rng;
use itertools::Itertools;

use super::Example;
use crate::protein::Pairing;
use crate::sheets::features::{Contacts, GivenStrands};

/// In ångströms between β carbons, as in CASP.
const CONTACT: f32 = 8.0;

/// Mean 0 and variance 1.
fn noise(rng: &mut Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos()
}

/// The same, with neighbours alike.
fn smooth_noise(length: usize, rng: &mut Rng) -> Vec<f32> {
    const KEPT: f32 = 0.85;
    let first = noise(rng);
    let next = |last: &f32| Some(KEPT * last + (1.0 - KEPT * KEPT).sqrt() * noise(rng));
    std::iter::successors(Some(first), next).take(length).collect()
}

/// The exact log-odds that a noisy look at each residue's state gives.
pub(super) fn strands(example: &Example, rng: &mut Rng) -> GivenStrands {
    let clarity = 0.6 + rng.f32();
    let [helix, strand, coil] = [(); 3].map(|()| smooth_noise(example.states.len(), rng));
    let odds = example.states.iter().enumerate().map(|(at, &state)| {
        let mut seen = [helix[at], strand[at], coil[at]];
        seen[state.map_or(2, |state| state as usize).min(2)] += clarity;
        [0, 1].map(|column| clarity * (seen[column] - seen[2]))
    });
    GivenStrands::Observed(odds.collect())
}

/// A map like those of coupling analysis, of a trained predictor, or of a list of known pairs.
pub(super) fn contacts(example: &Example, pairing: &Pairing, rng: &mut Rng) -> Contacts {
    let (length, least_separation) = (example.codes.len(), [3, 5, 6][rng.usize(..3)]);
    let pairs = (0..length).flat_map(|i| (i + least_separation..length).map(move |j| [i, j]));
    let Some(carbons) = example.trace.as_deref().map(beta_carbons).filter(|_| rng.f32() < 0.9)
    else {
        let (kept, wrong) = (rng.f32().sqrt(), rng.f32().powi(2) * 2.0);
        let mut listed =
            rng.choose_multiple(pairs, (wrong * pairing.bridges.len() as f32) as usize);
        let right = listed.len()..;
        listed.extend(
            pairing.bridges.iter().filter(|_| rng.f32() < kept).map(|bridge| [bridge.i, bridge.j]),
        );
        let spread = if rng.bool() { 0.0 } else { 2.0 };
        let score = |(index, pair)| {
            (pair, 1.0 + spread * (rng.f32() + 0.5 * f32::from(right.contains(&index))))
        };
        return Contacts::new(length, listed.into_iter().enumerate().map(score));
    };
    let distance = |[i, j]: [usize; 2]| norm(difference(carbons[i], carbons[j]));
    let (kind, clarity) = (rng.f32(), 5.0 * rng.f32());
    if kind < 0.1 {
        return Contacts::new(
            length,
            pairs.map(|pair| (pair, f32::from(distance(pair) < CONTACT))),
        );
    }
    // Couplings are strong for few of the closest pairs, and their noise has no pattern. A
    // predictor's errors come in patches and streaks, which look like ladders.
    let [rows, columns, sums, gaps] =
        [1, 1, 2, 1].map(|lengths| smooth_noise(lengths * length, rng));
    let is_coupling = kind < 0.6;
    let score = |pair @ [i, j]: [usize; 2]| {
        let (noise_here, nearness) =
            (noise(rng), |middle: f32| (1.0 + (distance(pair) - middle).min(30.0).exp()).recip());
        let score = match is_coupling {
            true => noise_here + clarity * nearness(CONTACT - 1.5) * -(1.0 - rng.f32()).ln(),
            false => {
                let patches = rows[i] * columns[j] + sums[i + j] * gaps[j - i];
                0.3 * noise_here
                    + 0.5 * patches
                    + (1.0 + clarity) * nearness(CONTACT) * (1.0 + 0.3 * patches.tanh())
            }
        };
        (pair, score)
    };
    Contacts::new(length, pairs.map(score))
}

fn difference(one: [f32; 3], other: [f32; 3]) -> [f32; 3] {
    std::array::from_fn(|axis| one[axis] - other[axis])
}

fn norm(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

/// Where the β carbons are, judging by the α carbons (Park and Levitt 1995).
fn beta_carbons(trace: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let mut carbons = trace.to_vec();
    for (carbon, (&before, &here, &after)) in
        carbons.iter_mut().skip(1).zip(trace.iter().tuple_windows())
    {
        let (a, b) = (difference(here, before), difference(here, after));
        let outward = [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
        let sideways =
            [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
        for (direction, length) in [(outward, 1.17), (sideways, 0.92)] {
            let scale = length / norm(direction).max(0.1);
            (0..3).for_each(|axis| carbon[axis] += scale * direction[axis]);
        }
    }
    carbons
}
