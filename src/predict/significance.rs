//! E-values from shuffled copies of the sequence, which have its length and composition.
//!
//! The statistic is a grammar's linear-time bound, for the hit and the shuffles alike. With one
//! copy of each rule that is the score itself.

use fastrand::Rng;

use crate::cluster::Cluster;
use crate::library::Library;
use crate::parse::Score;

/// How many grammars would reach `bound` on a shuffle of `codes`.
pub(super) fn e_value(
    library: &Library,
    codes: &[u8],
    bound: Score,
    seed: u64,
    cluster: &Cluster,
) -> f64 {
    let shuffles = 64_usize.div_ceil(library.size()).max(4);
    let (mut rng, mut shuffled) = (Rng::with_seed(seed), codes.to_vec());
    let mut scores = Vec::new();
    for _ in 0..shuffles {
        rng.shuffle(&mut shuffled);
        scores.extend(library.bounds(&shuffled, cluster.resources().vectors));
    }
    scores.sort_unstable_by(|a, b| b.cmp(a));
    let tail = (scores.len() / 4).min(40);
    if bound <= scores[tail] {
        return scores.partition_point(|&score| score >= bound) as f64 / shuffles as f64;
    }
    let excess: f64 = scores[..tail].iter().map(|score| score.bits() - scores[tail].bits()).sum();
    let scale = (excess + 8.0 * 1.2) / (tail as f64 + 8.0);
    tail as f64 / shuffles as f64 * (-(bound.bits() - scores[tail].bits()) / scale).exp()
}
