//! How often an unrelated protein has as good a parse by some grammar of a library.
//!
//! The statistic is a grammar's linear-time bound, which with one copy of each rule is the score
//! itself, less the logarithm of the length. Its tail is fitted once, on the decoys of `align`.

use rayon::prelude::*;

use super::library::Library;
use super::parse::Score;
use crate::align::{DECOYS, Tail, composition};
use crate::protein::Pairing;
use crate::protein::amino_acid::BACKGROUND;
use crate::runtime::Vectors;

/// A library is run on as many decoys as give this many scores, but on no fewer than so many.
const SCORES: usize = 1_000_000;
const FEWEST_DECOYS: usize = 200;
/// The tail is placed by the best of so many.
const TAIL_ONE_IN: usize = 40;
/// The bits of bias that the decoys have too.
const ORDINARY_BIAS: f64 = 1.5;
/// The composition around a sheet is smoothed by so many background residues.
const COMPOSITION_PRIOR: f64 = 30.0;

fn statistic(bound: Score, length: usize) -> f64 {
    if bound == Score::IMPOSSIBLE {
        f64::NEG_INFINITY
    } else {
        bound.bits() - (length as f64).log2()
    }
}

pub(super) fn tail(library: &Library, vectors: Vectors) -> Tail {
    let count = (SCORES / library.size().max(1)).clamp(FEWEST_DECOYS, DECOYS.len());
    let (is_protein, size) = (library.alphabet().is_protein(), library.alphabet().size());
    let best = |decoy: &Vec<u8>| {
        let letter = |&code: &u8| if is_protein { code } else { code % size as u8 };
        let bounds = library.bounds(&Vec::from_iter(decoy.iter().map(letter)), vectors);
        statistic(bounds.into_iter().max().unwrap_or(Score::IMPOSSIBLE), decoy.len())
    };
    Tail::fit(DECOYS[..count].par_iter().map(best).collect(), count / TAIL_ONE_IN, 1.0)
}

/// The P-value of a parse of a protein, allowing for any bias that its strands share with the
/// residues around them.
pub(super) fn p_value(tail: Tail, bound: Score, length: usize, bias: f64) -> f64 {
    tail.p_value(statistic(bound, length) - bias)
}

/// The bits that the strands' residues gain by being common around them.
pub(super) fn bias(codes: &[u8], pairing: &Pairing) -> f64 {
    const REACH: usize = 50;
    let (Some(first), Some(last)) = (pairing.strands.first(), pairing.strands.last()) else {
        return 0.0;
    };
    let near = first.start.saturating_sub(REACH)..codes.len().min(last.end + REACH);
    let (inside, around): (Vec<usize>, Vec<usize>) =
        near.partition(|&at| pairing.strand_at(at).is_some());
    let shares = composition(around.iter().map(|&at| &codes[at]), COMPOSITION_PRIOR);
    let gain = |code: usize| Some((shares.get(code)? / BACKGROUND[code]).log2());
    inside.into_iter().filter_map(|at| gain(codes[at].into())).sum::<f64>().max(ORDINARY_BIAS)
        - ORDINARY_BIAS
}
