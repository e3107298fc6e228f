//! Sequences that do not fold, from which a model learns where to doubt its sheets.

use std::hash::BuildHasher;

use fastrand::Rng;

use super::Example;

/// The rest are shuffled, which is the harder kind to tell from a protein.
const LOW_COMPLEXITY: f32 = 0.2;

/// Each depends only on its original, so a language model's reading of it can be kept.
fn generator(original: &Example) -> Rng {
    Rng::with_seed(rustc_hash::FxBuildHasher.hash_one(&original.codes))
}

/// A shuffle of each.
pub fn shuffled(originals: &[Example]) -> Vec<Example> {
    originals.iter().map(|original| shuffle(original, &mut generator(original))).collect()
}

/// Decoys of either kind for a share of the originals.
pub fn of_share(originals: &[Example], share: f32) -> Vec<Example> {
    let decoy = |original: &Example| {
        let rng = &mut generator(original);
        (rng.f32() < share).then(|| match rng.f32() < LOW_COMPLEXITY {
            true => low_complexity(original, rng),
            false => shuffle(original, rng),
        })
    };
    originals.iter().filter_map(decoy).collect()
}

fn shuffle(original: &Example, rng: &mut Rng) -> Example {
    let mut codes = original.codes.clone();
    rng.shuffle(&mut codes);
    Example::decoy(codes)
}

/// A few residues, repeated in order or drawn at random, with some others among them.
fn low_complexity(Example { codes, .. }: &Example, rng: &mut Rng) -> Example {
    let any = |rng: &mut Rng| codes[rng.usize(..codes.len())];
    let motif = Vec::from_iter((0..rng.usize(1..=12)).map(|_| any(rng)));
    let (is_repeat, others) = (rng.bool(), 0.3 * rng.f32());
    let residue = |position: usize| match rng.f32() < others {
        true => any(rng),
        false => motif[if is_repeat { position % motif.len() } else { rng.usize(..motif.len()) }],
    };
    Example::decoy((0..codes.len()).map(residue).collect())
}
