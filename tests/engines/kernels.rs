//! A direct count checks every method of the kernel.

use std::collections::HashMap;

use crate::homology::classify::{FeatureSpace, Instance};
use crate::homology::kernel::{Gram, Kernel, ValueType};
use crate::protein::amino_acid::{BLOSUM62, UNKNOWN};
use crate::runtime::Vectors;
use fastrand::Rng;

use super::{assert_close, cluster, one_thread};

/// The paper's C(a1, d1, ..., at | X), by gaps and letters.
type Features = HashMap<(Vec<usize>, Vec<u8>), i64>;

fn features(kernel: Kernel, codes: &[u8]) -> Features {
    let mut counts = Features::new();
    let probe = |start: usize, k: usize| {
        codes.get(start..start + k).filter(|probe| !probe.contains(&UNKNOWN))
    };
    match kernel {
        Kernel::Spatial { k, t, d } => {
            let mut open: Vec<_> =
                (0..codes.len()).map(|start| (start, Vec::new(), Vec::new())).collect();
            while let Some((start, gaps, letters)) = open.pop() {
                match probe(start, k).map(|probe| [&letters[..], probe].concat()) {
                    Some(letters) if gaps.len() + 1 == t => {
                        *counts.entry((gaps, letters)).or_default() += 1
                    }
                    Some(letters) => open.extend((0..d).map(|gap| {
                        (start + k + gap, [&gaps[..], &[gap]].concat(), letters.clone())
                    })),
                    None => {}
                }
            }
        }
        Kernel::Mismatch { k } => {
            for word in (0..codes.len()).filter_map(|start| probe(start, k)) {
                let changed = (0..k).flat_map(|at| {
                    (0..UNKNOWN).map(move |code| [&word[..at], &[code], &word[at + 1..]].concat())
                });
                changed
                    .collect::<std::collections::HashSet<_>>()
                    .into_iter()
                    .for_each(|near| *counts.entry((Vec::new(), near)).or_default() += 1);
            }
        }
    }
    counts
}

fn product(one: &Features, other: &Features) -> i64 {
    one.iter().filter_map(|(feature, count)| Some(count * other.get(feature)?)).sum()
}

pub fn proteins(count: usize, longest: usize, rng: &mut Rng) -> Vec<Vec<u8>> {
    let protein = |_| {
        let lowest = [0, 17, 19][rng.usize(..3)];
        (0..rng.usize(..=longest))
            .map(|_| if rng.usize(..30) == 0 { UNKNOWN } else { rng.u8(lowest..UNKNOWN) })
            .collect()
    };
    (0..count).map(protein).collect()
}

#[track_caller]
fn check(kernel: Kernel, queries: &[Vec<u8>], references: &[Vec<u8>], first_column: usize) {
    let all =
        |proteins: &[Vec<u8>]| Vec::from_iter(proteins.iter().map(|codes| features(kernel, codes)));
    let (rows, columns) = (all(queries), all(&references[first_column..]));
    let expected: Vec<i64> =
        rows.iter().flat_map(|row| columns.iter().map(|column| product(row, column))).collect();
    for vectors in Vectors::available() {
        let gram = Gram::of_codes(
            kernel,
            queries.to_vec(),
            Some(references),
            cluster(1, vectors).resources(),
        )
        .unwrap();
        assert!(
            gram.stripe::<i64>(0..queries.len(), first_column) == expected,
            "{kernel:?} on {}",
            vectors.name()
        );
    }
}

#[test]
fn a_direct_count_agrees_on_random_parameters() {
    let mut rng = Rng::with_seed(1);
    for case in 0..60 {
        let kernel = match case % 6 {
            0 => Kernel::Mismatch { k: rng.usize(3..=6) },
            1 => Kernel::Spatial { k: rng.usize(2..=7), t: rng.usize(1..=4), d: rng.usize(1..=3) },
            _ => Kernel::Spatial { k: 1, t: rng.usize(1..=4), d: rng.usize(1..=6) },
        };
        check(kernel, &proteins(4, 60, &mut rng), &proteins(7, 60, &mut rng), rng.usize(..7));
    }
}

#[test]
fn tiles_and_panels_join_up() {
    let mut rng = Rng::with_seed(2);
    let (queries, references) = (proteins(3, 40, &mut rng), proteins(8_600, 9, &mut rng));
    for (kernel, first_column) in [
        (Kernel::Spatial { k: 1, t: 2, d: 2 }, 700),
        (Kernel::Spatial { k: 3, t: 2, d: 1 }, 7_000),
        (Kernel::Spatial { k: 1, t: 3, d: 2 }, 8_100),
    ] {
        check(kernel, &queries, &references, first_column);
    }
}

#[test]
fn a_whole_square_matrix_is_mirrored_rightly() {
    let (kernel, proteins) =
        (Kernel::Spatial { k: 1, t: 2, d: 2 }, proteins(600, 12, &mut Rng::with_seed(5)));
    let gram = Gram::of_codes(kernel, proteins, None, one_thread().resources()).unwrap();
    let whole = gram.stripe::<i64>(0..600, 0);
    assert!(
        gram.counts(0..600).unwrap() == whole
            && gram.counts(7..590).unwrap() == whole[7 * 600..590 * 600]
    );
}

#[test]
fn long_repetitive_queries_agree_with_a_direct_count() {
    let mut rng = Rng::with_seed(4);
    let long =
        [0, 15, 18].map(|lowest| Vec::from_iter((0..1_500).map(|_| rng.u8(lowest..UNKNOWN))));
    for (t, d) in [(2, 5), (3, 3), (4, 2)] {
        check(Kernel::Spatial { k: 1, t, d }, &long, &long, 1);
    }
}

#[test]
fn homopolymers_as_long_as_titin_do_not_overflow() {
    let proteins = [vec![0; 35_000], vec![0; 9]];
    for (t, d) in [(2, 5), (3, 3)] {
        let kernel = Kernel::Spatial { k: 1, t, d };
        let gram =
            Gram::of_codes(kernel, proteins.to_vec(), None, one_thread().resources()).unwrap();
        let [long, short] = [0, 1].map(|index| features(kernel, &proteins[index]));
        assert_eq!(gram.count_type(), ValueType::Wide);
        assert_eq!(gram.stripe::<i64>(0..1, 0), [product(&long, &long), product(&long, &short)]);
    }
}

#[test]
fn the_classifiers_matrix_is_the_kernel_smoothed_over_neighbours() {
    let proteins = proteins(40, 25, &mut Rng::with_seed(3));
    let instances: Vec<Instance> = (0..20)
        .map(|index| Instance {
            parts: proteins[2 * index..][..1 + index % 2].to_vec(),
            ..Instance::default()
        })
        .collect();
    for (kernel, strength) in [
        (Kernel::Mismatch { k: 3 }, 0.0),
        (Kernel::Spatial { k: 1, t: 3, d: 2 }, 0.0),
        (Kernel::Spatial { k: 1, t: 3, d: 2 }, 0.5),
    ] {
        let parts: Vec<Vec<Features>> = instances
            .iter()
            .map(|instance| instance.parts.iter().map(|codes| features(kernel, codes)).collect())
            .collect();
        let letters = |a: u8, b: u8| {
            let score = |a: u8, b: u8| f64::from(BLOSUM62[usize::from(a)][usize::from(b)]);
            (strength * (score(a, b) - score(a, a) / 2.0 - score(b, b) / 2.0)).exp2()
        };
        let smoothed = |one: &Features, other: &Features| -> f64 {
            let pairs = one
                .iter()
                .flat_map(|one| other.iter().map(move |other| (one, other)))
                .filter(|(one, other)| one.0.0 == other.0.0);
            pairs
                .map(|(one, other)| {
                    (one.1 * other.1) as f64
                        * one
                            .0
                            .1
                            .iter()
                            .zip(&other.0.1)
                            .map(|(&a, &b)| letters(a, b))
                            .product::<f64>()
                })
                .sum()
        };
        let of_parts = |one: &Features, other: &Features| {
            let shared =
                if strength > 0.0 { smoothed(one, other) } else { product(one, other) as f64 };
            shared / ((product(one, one) * product(other, other)).max(1) as f64).sqrt()
        };
        let of_examples = |one: usize, other: usize| {
            parts[one]
                .iter()
                .flat_map(|one| parts[other].iter().map(|other| of_parts(one, other)))
                .sum::<f64>()
        };
        let gram = FeatureSpace::new(kernel, strength, Vectors::widest())
            .unwrap()
            .gram(&Vec::from_iter(&instances));
        for (row, column) in (0..20).flat_map(|row| [0, 7, row, 19].map(|column| (row, column))) {
            let length = (of_examples(row, row) * of_examples(column, column)).sqrt().max(1e-9);
            assert_close(gram[row][column].into(), of_examples(row, column) / length, 1e-5);
        }
    }
}
