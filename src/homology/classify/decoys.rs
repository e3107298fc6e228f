//! Made-up negatives. A machine that has seen only other classes has no reason to reject a
//! peptide, a tag or a stranger, and "none of these" needs one.

use fastrand::Rng;

use super::Instance;
use crate::protein::amino_acid::{BACKGROUND, UNKNOWN};

const SHUFFLES: usize = 200;
const RANDOM: usize = 200;
/// Lengths of the random ones are spread evenly on a log scale.
const LENGTHS: [f64; 2] = [4.0, 800.0];

/// Shuffles of some instances, random sequences of all lengths, and each homopolymer.
pub(super) fn decoys(instances: &[Instance], rng: &mut Rng) -> Vec<Instance> {
    let mut decoys: Vec<Vec<u8>> = (0..UNKNOWN).map(|code| vec![code; 20]).collect();
    let pool: Vec<u8> = (0..UNKNOWN)
        .zip(BACKGROUND)
        .flat_map(|(code, share)| vec![code; (share * 1000.0) as usize])
        .collect();
    for step in 0..RANDOM {
        let length = LENGTHS[0] * (LENGTHS[1] / LENGTHS[0]).powf(step as f64 / RANDOM as f64);
        decoys.push((0..length as usize).map(|_| pool[rng.usize(..pool.len())]).collect());
    }
    for instance in rng.choose_multiple(instances, SHUFFLES) {
        let mut codes = instance.codes().to_vec();
        rng.shuffle(&mut codes);
        decoys.push(codes);
    }
    decoys.into_iter().map(Instance::from).collect()
}
