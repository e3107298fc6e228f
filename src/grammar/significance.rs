//! E-values from shuffled copies of the sequence, which have its length and composition.
//!
//! The statistic is a grammar's linear-time bound, for the hit and the shuffles alike. With one
//! copy of each rule that is the score itself. A score among those of the shuffles is counted.
//! A higher one is extrapolated along an exponential tail that is fitted to the best of them.

use fastrand::Rng;

use super::library::Library;
use super::parse::Score;
use crate::runtime::Cluster;

/// A small library is run on more shuffles, to get this many scores.
const LEAST_SCORES: usize = 48;
const LEAST_SHUFFLES: usize = 4;
/// The tail is the best quarter of the scores, but no more than this many.
const LONGEST_TAIL: usize = 40;
/// A first guess at the bits over which the tail falls by a factor of e, and the
/// number of scores that this prior is worth.
const USUAL_SCALE: (f64, f64) = (1.2, 8.0);

/// How many grammars would reach `bound` on a shuffle of `codes`.
pub(super) fn e_value(
    library: &Library,
    codes: &[u8],
    bound: Score,
    seed: u64,
    cluster: &Cluster,
) -> f64 {
    let shuffles = LEAST_SCORES.div_ceil(library.size()).max(LEAST_SHUFFLES);
    let (mut rng, mut shuffled, mut scores) = (Rng::with_seed(seed), codes.to_vec(), Vec::new());
    for _ in 0..shuffles {
        rng.shuffle(&mut shuffled);
        scores.extend(library.bounds(&shuffled, cluster.resources().vectors));
    }
    (count_reaching(bound, scores) / shuffles as f64).max(1e-300)
}

fn count_reaching(bound: Score, mut scores: Vec<Score>) -> f64 {
    scores.retain(|&score| score != Score::IMPOSSIBLE);
    let (tail, reaching) = (
        (scores.len() / 4).min(LONGEST_TAIL),
        scores.iter().filter(|&&score| score >= bound).count(),
    );
    if reaching > tail || tail == 0 {
        // With too few scores for a tail, all that is known is that the hit is rare.
        return reaching.max(1) as f64;
    }
    let (best, edge, _) = scores.select_nth_unstable_by(tail, |one, other| other.cmp(one));
    let excess: f64 = best.iter().map(|score| score.bits() - edge.bits()).sum();
    let scale = (excess + USUAL_SCALE.0 * USUAL_SCALE.1) / (tail as f64 + USUAL_SCALE.1);
    tail as f64 * ((edge.bits() - bound.bits()) / scale).exp()
}
