//! Variations on an example. One model serves every mix of features, so each augmentation draws its own.

use std::sync::LazyLock;

use fastrand::Rng;

use super::{Example, simulated};
use crate::protein::amino_acid::{COUNT, UNKNOWN, substitution_share};
use crate::sheets::features::{Features, GivenStrands};
use crate::sheets::templates::{TemplateHit, select};

const WITH_PROFILE: f32 = 0.45;
/// Without a profile, a homolog may stand in for the sequence, since it has the same fold.
const AS_HOMOLOG: f32 = 0.6;
const LEAST_STAND_IN_IDENTITY: f64 = 0.3;
/// Up to this share of its residues, and the share of dropout, are replaced by likely substitutes.
const MOST_SUBSTITUTED: f32 = 0.12;
const WITH_KNOWN_STRANDS: f32 = 0.27;
const WITH_OBSERVED_STRANDS: f32 = 0.1;
const WITH_CONTACTS: f32 = 0.12;
/// The shares that get no template, all of them, and only remote ones. The rest lose only copies.
const WITHOUT_TEMPLATES: f32 = 0.2;
const WITH_COPIES: f32 = 0.06;
const ONLY_REMOTE: f32 = 0.15;
/// A head starts from a model that can weigh templates, and has most to learn without them.
const WITHOUT_TEMPLATES_BY_LANGUAGE: f32 = 0.45;
/// From this percentage of identical residues a template counts as a copy.
pub(super) const COPY: f64 = 90.0;

/// What all augmentations of a stage of training share.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub with_pairing: bool,
    pub dropout: f32,
}

pub(super) struct Augmentation<'a> {
    pub example: &'a Example,
    pub features: Features,
    pub hits: Vec<TemplateHit>,
    pub with_pairing: bool,
    /// The share of a network's numbers that are dropped, and the seed that chooses them.
    pub dropout: (f32, u64),
}

impl<'a> Augmentation<'a> {
    /// The sequence as it is, with the templates that are no copies of it.
    pub fn plain(example: &'a Example, with_pairing: bool) -> Self {
        let hits = select(&example.hits, example.length(), COPY);
        Self { example, features: example.features(), hits, with_pairing, dropout: (0.0, 0) }
    }

    pub fn draw(
        example: &'a Example,
        Stage { with_pairing, dropout }: Stage,
        rng: &mut Rng,
    ) -> Self {
        let mut features = example.features();
        if rng.f32() < WITH_PROFILE {
            let all = example.homologs.len();
            features.profile = example.profile(rng.usize(all / 2..=2 * all));
        }
        if features.profile.is_none() {
            vary(&mut features.codes, example, MOST_SUBSTITUTED + dropout, rng);
        }
        if let Some(pairing) = example.pairing.as_ref().filter(|_| with_pairing) {
            features.strands = match rng.f32() {
                draw if draw < WITH_KNOWN_STRANDS => {
                    Some(GivenStrands::Known(pairing.strands.clone()))
                }
                draw if 1.0 - draw < WITH_OBSERVED_STRANDS => {
                    Some(simulated::strands(example, rng))
                }
                _ => None,
            };
            features.contacts =
                (rng.f32() < WITH_CONTACTS).then(|| simulated::contacts(example, pairing, rng));
        }
        let without = if example.cached.is_some() {
            WITHOUT_TEMPLATES_BY_LANGUAGE
        } else {
            WITHOUT_TEMPLATES
        };
        let max_identity = match rng.f32() {
            draw if draw < without => 0.0,
            draw if draw < without + WITH_COPIES => f64::INFINITY,
            draw if 1.0 - draw < ONLY_REMOTE => 20.0 + 30.0 * rng.f64(),
            _ => COPY,
        };
        let hits = select(&example.hits, example.length(), max_identity);
        Self { example, features, hits, with_pairing, dropout: (dropout, rng.u64(..)) }
    }
}

fn vary(codes: &mut [u8], example: &Example, most_substituted: f32, rng: &mut Rng) {
    let close = Vec::from_iter(
        example.homologs.iter().filter(|homolog| homolog.identity >= LEAST_STAND_IN_IDENTITY),
    );
    if let Some(homolog) = rng.choice(close).filter(|_| rng.f32() < AS_HOMOLOG) {
        let aligned = codes.iter_mut().zip(&homolog.codes).filter(|(_, other)| **other != UNKNOWN);
        aligned.for_each(|(code, &other)| *code = other);
    }
    let share = rng.f32() * most_substituted;
    for code in codes.iter_mut().filter(|code| **code != UNKNOWN) {
        if rng.f32() < share {
            *code = substitute(*code, rng);
        }
    }
}

/// Draws by BLOSUM62's odds, and now and then an unknown residue.
fn substitute(code: u8, rng: &mut Rng) -> u8 {
    static POOLS: LazyLock<[Vec<u8>; COUNT]> = LazyLock::new(|| {
        std::array::from_fn(|original| {
            let copies = |code: usize| 300.0 * substitution_share(original, code);
            (0..COUNT)
                .flat_map(|code| vec![code as u8; copies(code) as usize])
                .chain([UNKNOWN; 6])
                .collect()
        })
    });
    let pool = &POOLS[usize::from(code)];
    pool[rng.usize(..pool.len())]
}
