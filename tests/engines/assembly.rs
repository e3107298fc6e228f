//! Whatever the probabilities, the sheets that are assembled from them could exist.

use std::collections::{BTreeMap, BTreeSet};

use crate::protein::amino_acid::code;
use crate::protein::{Orientation, Pairing, SheetShape};
use crate::sheets::assembly::{Assembled, assemble};
use crate::sheets::network::{BlockProbabilities, Probabilities};
use fastrand::Rng;
use itertools::Itertools;

/// Segments of five residues, eight apart.
fn probabilities(
    count: usize,
    mut bridge: impl FnMut([usize; 2], [usize; 2]) -> [f32; 2],
) -> Probabilities {
    let segments = Vec::from_iter((0..count).map(|segment| 8 * segment..8 * segment + 5));
    let block = |[first, second]: [usize; 2]| BlockProbabilities {
        segments: [first, second],
        stretches: [first, second].map(|segment| segments[segment].clone()),
        ladder: [0.0; 2],
        bridges: itertools::iproduct!(0..5, 0..5)
            .map(|(a, b)| bridge([first, second], [a, b]))
            .collect(),
    };
    let blocks = (0..count).array_combinations().map(block).collect();
    let none = vec![0.0; 8 * count];
    Probabilities { strands: none.clone(), helices: none, segments, blocks, ..Default::default() }
}

fn with_valines(probabilities: &Probabilities, threshold: f32) -> Assembled {
    assemble(probabilities, &vec![code(b'V'); probabilities.strands.len()], threshold)
}

fn assembled(probabilities: &Probabilities) -> Pairing {
    with_valines(probabilities, 0.3).pairing
}

fn hairpins(count: usize) -> Probabilities {
    probabilities(count, |[first, second], [a, b]| {
        [if second == first + 1 && a + b == 4 { 0.9 } else { 0.0 }, 0.0]
    })
}

#[test]
fn random_beliefs_give_sheets_that_could_exist() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut random = probabilities(rng.usize(2..9), |_, _| [(); 2].map(|()| rng.f32().powi(6)));
        for block in &mut random.blocks {
            block.ladder = [(); 2].map(|()| rng.f32().powi(2));
        }
        let codes = Vec::from_iter(random.strands.iter().map(|_| code(b"VVVP"[rng.usize(..4)])));
        let Assembled { pairing, pairs, .. } = assemble(&random, &codes, 0.3);
        let mut partners: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for bridge in &pairing.bridges {
            for (own, other) in [(bridge.i, bridge.j), (bridge.j, bridge.i)] {
                let is_new =
                    partners.entry(own).or_default().insert(pairing.strand_at(other).unwrap());
                let most = if codes[own] == code(b'P') { 1 } else { 2 };
                assert!(is_new && partners[&own].len() <= most, "{seed}");
            }
        }
        assert!(!partners.is_empty());
        let mut laid_out = pairing.clone();
        laid_out.add_stand_ins(pairs.keys().copied());
        let sheets = laid_out.sheets();
        assert!(sheets.iter().all(|sheet| sheet.shape != SheetShape::Tangled), "{seed}");
        assert!(pairs.keys().map(|pair| (pair.first, pair.second)).all_unique(), "{seed}");
        let placed: BTreeMap<usize, _> =
            sheets.iter().flat_map(|sheet| &sheet.strands).map(|own| (own.strand, own)).collect();
        let has_barrel = sheets.iter().any(|sheet| sheet.shape == SheetShape::Barrel);
        let mut ladders = pairing.ladders(&pairing.bridges, |&bridge| bridge);
        for pair in pairs.keys() {
            let rungs = ladders.remove(pair).unwrap_or_default();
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

/// Antiparallel ladders between neighbours in a ring, the last a little less likely. Each goes up
/// the ring's axis by `rise` residues.
fn ring(strands: usize, rise: usize) -> Pairing {
    assembled(&probabilities(strands, |[first, second], [a, b]| {
        let (likelihood, from) = match second - first {
            1 => (0.9, first),
            apart if apart == strands - 1 => (0.8, second),
            _ => return [0.0; 2],
        };
        [if a + b == [4 + rise, 4 - rise][from % 2] { likelihood } else { 0.0 }, 0.0]
    }))
}

#[test]
fn a_barrel_closes_only_where_directions_agree_and_it_has_a_barrels_shear() {
    let summary = |(strands, rise)| {
        let ring = ring(strands, rise);
        (ring.strand_pairs().len(), ring.sheets()[0].shape == SheetShape::Barrel)
    };
    let rings = [(3, 1), (7, 1), (8, 0), (8, 1)];
    assert_eq!(rings.map(summary), [(2, false), (6, false), (7, false), (8, true)]);
}

#[test]
fn a_third_partner_keeps_the_residues_that_are_free() {
    let pairing = assembled(&probabilities(4, |[first, second], [a, b]| {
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
    let probabilities = probabilities(4, |_, [a, b]| [if a + b == 4 { 0.9 } else { 0.0 }, 0.0]);
    let pairing = assembled(&Probabilities { known: Some(vec![0..13, 16..29]), ..probabilities });
    assert_eq!((pairing.bridges.len(), pairing.strand_pairs().len()), (5, 1));
}

#[test]
fn a_proline_keeps_its_likelier_partner() {
    let mut codes = vec![code(b'V'); 24];
    codes[8] = code(b'P');
    let bridges = assemble(&hairpins(3), &codes, 0.5).pairing.bridges;
    let of_proline = bridges.iter().filter(|bridge| bridge.i == 8 || bridge.j == 8);
    assert_eq!((bridges.len(), of_proline.count()), (9, 1));
}

#[test]
fn segments_that_touch_are_one_strand_unless_they_are_a_hairpin() {
    let mut probabilities = hairpins(2);
    probabilities.segments.push(13..16);
    probabilities.strands.fill(0.9);
    assert_eq!(assembled(&probabilities).strands, [0..5, 8..16]);
    probabilities.blocks.push(BlockProbabilities {
        segments: [1, 2],
        stretches: [8..13, 13..16],
        ladder: [0.8, 0.0],
        bridges: vec![[0.0; 2]; 15],
    });
    assert_eq!(assembled(&probabilities).strands, [0..5, 8..13, 14..16]);
}

#[test]
fn likely_strands_and_pairs_are_reported_without_a_likely_register() {
    let mut probabilities = probabilities(3, |_, [a, b]| [if a + b >= 4 { 0.2 } else { 0.0 }, 0.0]);
    probabilities.strands.fill(0.6);
    let alone = with_valines(&probabilities, 0.5);
    assert_eq!((alone.pairing.strands.len(), alone.sheets.len()), (3, 0));
    probabilities.blocks[0].ladder = [0.7, 0.1];
    let Assembled { pairing, pairs, sheets, .. } = with_valines(&probabilities, 0.5);
    assert_eq!((pairing.bridges.len(), Vec::from_iter(pairs.into_values())), (0, vec![0.7]));
    assert_eq!(sheets[0].probabilities().collect_vec(), [0.7]);
}

#[test]
fn a_helix_has_a_whole_turn_and_yields_to_strands() {
    let mut probabilities = hairpins(2);
    probabilities.helices[3..].fill(0.9);
    probabilities.helices[15] = 0.1;
    let states = with_valines(&probabilities, 0.5).states;
    assert_eq!(
        String::from_iter(states.iter().filter_map(|state| state.letter())),
        "EEEEEHHHEEEEECCC"
    );
}
