//! Whatever the probabilities, the sheets that are assembled from them could exist.

use std::collections::{BTreeMap, BTreeSet};

use crate::protein::{Orientation, Pairing, SheetShape};
use crate::sheets::assembly;
use crate::sheets::network::{BlockProbabilities, Probabilities, Thresholds};
use fastrand::Rng;
use itertools::Itertools;

/// Segments of five residues, eight apart.
fn probabilities(
    count: usize,
    threshold: f32,
    mut bridge: impl FnMut([usize; 2], [usize; 2]) -> [f32; 2],
) -> Probabilities {
    let segments = Vec::from_iter((0..count).map(|segment| 8 * segment..8 * segment + 5));
    let block = |[first, second]: [usize; 2]| BlockProbabilities {
        segments: [first, second],
        stretches: [first, second].map(|segment| segments[segment].clone()),
        ladder: [0.5; 2],
        bridges: itertools::iproduct!(0..5, 0..5)
            .map(|(a, b)| bridge([first, second], [a, b]))
            .collect(),
    };
    let blocks = (0..count).array_combinations().map(block).collect();
    let thresholds = Thresholds { strand: 0.5, bridge: threshold };
    Probabilities { strands: vec![0.0; 8 * count], segments, blocks, known: None, thresholds }
}

fn assembled(probabilities: &Probabilities) -> Pairing {
    assembly::pairing(probabilities, &assembly::ladders(probabilities))
}

#[test]
fn random_beliefs_give_sheets_that_could_exist() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let pairing = assembled(&probabilities(rng.usize(2..9), 0.3, |_, _| {
            [(); 2].map(|()| rng.f32().powi(6))
        }));
        let mut partners: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for bridge in &pairing.bridges {
            for (own, other) in [(bridge.i, bridge.j), (bridge.j, bridge.i)] {
                let is_new =
                    partners.entry(own).or_default().insert(pairing.strand_at(other).unwrap());
                assert!(is_new && partners[&own].len() <= 2, "{seed}");
            }
        }
        assert!(!partners.is_empty());
        let sheets = pairing.sheets();
        let placed: BTreeMap<usize, _> =
            sheets.iter().flat_map(|sheet| &sheet.strands).map(|own| (own.strand, own)).collect();
        let has_barrel = sheets.iter().any(|sheet| sheet.shape == SheetShape::Barrel);
        for (pair, rungs) in
            pairing.bridges.iter().into_group_map_by(|bridge| pairing.pair_of(bridge).unwrap())
        {
            let is_parallel = pair.orientation == Orientation::Parallel;
            let (one, other) = (placed[&pair.first], placed[&pair.second]);
            assert_eq!(one.points_up == other.points_up, is_parallel, "{seed}");
            let apart = one.place.abs_diff(other.place);
            assert!(apart == 1 || (has_barrel && apart >= 4), "{seed}");
            assert!(
                rungs
                    .windows(2)
                    .all(|two| two[0].i < two[1].i && (two[0].j < two[1].j) == is_parallel)
            );
        }
    }
}

/// Antiparallel ladders between neighbours in a ring, the last a little less likely.
fn ring(strands: usize) -> Pairing {
    assembled(&probabilities(strands, 0.3, |[first, second], [a, b]| {
        let likelihood =
            [(1, 0.9), (strands - 1, 0.8)].into_iter().find(|&(apart, _)| second - first == apart);
        [likelihood.filter(|_| a + b == 4).map_or(0.0, |(_, p)| p), 0.0]
    }))
}

#[test]
fn a_barrel_closes_only_where_directions_agree() {
    let summary = |strands| {
        (ring(strands).bridges.len() / 5, ring(strands).sheets()[0].shape == SheetShape::Barrel)
    };
    assert_eq!([3, 7, 8].map(summary), [(2, false), (6, false), (8, true)]);
}

#[test]
fn a_third_partner_keeps_the_residues_that_are_free() {
    let pairing = assembled(&probabilities(4, 0.3, |[first, second], [a, b]| {
        let p = if first > 0 || a != b {
            0.0
        } else {
            [0.9, if a < 3 { 0.9 } else { 0.0 }, 0.5][second - 1]
        };
        [0.0, p]
    }));
    let with_last = pairing.bridges.iter().filter(|bridge| bridge.j >= 24).map(|bridge| bridge.i);
    assert_eq!(Vec::from_iter(with_last), [3, 4]);
}

#[test]
fn given_strands_that_span_segments_have_one_ladder_and_none_with_themselves() {
    let probabilities =
        probabilities(4, 0.3, |_, [a, b]| [if a + b == 4 { 0.9 } else { 0.0 }, 0.0]);
    let pairing = assembled(&Probabilities { known: Some(vec![0..13, 16..29]), ..probabilities });
    assert_eq!((pairing.bridges.len(), pairing.strand_pairs().len()), (5, 1));
}

#[test]
fn a_strand_without_a_ladder_joins_one_that_it_touches() {
    let mut probabilities =
        probabilities(2, 0.3, |_, [a, b]| [if a + b == 4 { 0.9 } else { 0.0 }, 0.0]);
    probabilities.segments.push(13..15);
    probabilities.strands.fill(0.9);
    assert_eq!(assembled(&probabilities).strands, [0..5, 8..15]);
}
