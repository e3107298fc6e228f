//! A query as the odds of each amino acid at each position, from its residues and any homologs.

use std::ops::Range;

use fearless_simd::dispatch;
use serde::{Deserialize, Serialize};

use super::aligner::LANES;
use super::domains::{Comparison, Odds, Rows, is_within_strand};
use super::filter::Filter;
use super::significance::{DECOYS, composition, low_complexity};
use super::{Aligner, Domain, Stripe, Tail};
use crate::protein::amino_acid::{BACKGROUND, COUNT, IN_STRANDS, UNKNOWN, substitution_share};
use crate::protein::position_based_weights;
use crate::runtime::Vectors;

/// The weight of a gap after a residue within a strand, and after any other. These numbers were
/// tuned on SCOP40; `docs/searching.md` tells how.
const OPENING: [f64; 2] = [0.008, 0.02];
const EXTENSION: f32 = 0.65;
/// Each pair of residues pays this, so that long alignments of unrelated ones fade.
const MATCH: f32 = 0.95;
/// How much of the homologs' own rate of gaps is added.
const OBSERVED_GAPS: f64 = 0.8;
/// Observed residues weigh as much as BLOSUM62's substitutes for them once a column has this many
/// more kinds than one.
const PRIOR_DIVERSITY: f64 = 12.0;
/// Odds are raised to this power, since remote homologs differ more than BLOSUM62 expects.
const FLATTENING: f64 = 0.85;
/// The power of the odds of a strand's usual residues that its positions get.
const STRAND_PREFERENCE: f64 = 0.7;
const UNKNOWN_ODDS: f32 = 0.7;
/// A stretch's composition is smoothed by so many background residues.
const COMPOSITION_PRIOR: f64 = 80.0;
/// Both the query and the target gain from a bias that they share.
const LOW_COMPLEXITY_WEIGHT: f64 = 2.0;
/// The share of unrelated proteins that pass the filter.
const PASSING: f64 = 0.02;
const CALIBRATING_DECOYS: usize = 200;
/// In theory it is 1. Unrelated real proteins have a slightly longer tail.
const TAIL_SCALE: f64 = 1.1;

/// The odds of each amino acid and of gaps, at each position.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Profile {
    pub aligner: Aligner,
    /// By code, then by stripe.
    odds: Vec<Stripe>,
}

/// A profile with its filter and the tails of both.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProfileQuery {
    profile: Profile,
    filter: Filter,
    /// What a target's ungapped score must reach, less the logarithm of its length.
    threshold: f64,
    tail: Tail,
}

struct Target<'a> {
    profile: &'a Profile,
    codes: &'a [u8],
    vectors: Vectors,
}

/// The weighted frequencies of the amino acids at one position, and the share of gaps that open there.
struct Column {
    frequencies: [f64; COUNT],
    /// The weight of the members that have a residue.
    depth: f64,
    opening: f64,
}

fn normalised(values: [f64; COUNT]) -> [f64; COUNT] {
    let sum = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.map(|value| value / sum)
}

fn columns(members: &[&[u8]]) -> Vec<Column> {
    let weights = position_based_weights(members, 0..members[0].len());
    let ends = Vec::from_iter(
        members.iter().map(|member| member.iter().rposition(|&code| code != UNKNOWN)),
    );
    let column = |position: usize| {
        let (mut counts, mut opening) = ([0.0; COUNT], 0.0);
        for ((member, weight), &end) in members.iter().zip(&weights).zip(&ends) {
            if let Some(count) = counts.get_mut(usize::from(member[position])) {
                *count += weight;
                if Some(position) < end && member[position + 1] == UNKNOWN {
                    opening += weight;
                }
            }
        }
        let depth = counts.iter().sum::<f64>();
        Column { frequencies: normalised(counts), depth, opening: opening / depth.max(1e-9) }
    };
    (0..members[0].len()).map(column).collect()
}

fn entropy(frequencies: &[f64; COUNT]) -> f64 {
    frequencies.iter().filter(|&&share| share > 0.0).map(|share| -share * share.ln()).sum()
}

impl Profile {
    /// `members` are the query's codes, and then each homolog's along it. Positions in strands get
    /// the odds of a strand's usual residues to the power `strand_preference`.
    pub fn new(members: &[&[u8]], in_strand: &[bool], strand_preference: f64) -> Self {
        let columns = columns(members);
        let entropies = Vec::from_iter(columns.iter().map(|column| entropy(&column.frequencies)));
        let preferences: [f64; COUNT] = std::array::from_fn(|code| {
            (IN_STRANDS[code] / BACKGROUND[code]).powf(strand_preference)
        });
        let substitutes: [[f64; COUNT]; COUNT] = std::array::from_fn(|from| {
            normalised(std::array::from_fn(|to| substitution_share(from, to)))
        });
        let (mut odds, mut opening) = (Vec::<[f32; COUNT + 1]>::new(), Vec::new());
        for (position, column) in columns.iter().enumerate() {
            let near = &entropies[position.saturating_sub(10)..columns.len().min(position + 11)];
            let diversity = (near.iter().sum::<f64>() / near.len() as f64).exp();
            let prior = 1.0 / (1.0 + (diversity - 1.0) / PRIOR_DIVERSITY);
            let row = normalised(std::array::from_fn(|code| {
                let expected: f64 =
                    (0..COUNT).map(|from| column.frequencies[from] * substitutes[from][code]).sum();
                let mixed = (1.0 - prior) * column.frequencies[code] + prior * expected;
                let ratio = if column.depth > 0.0 { mixed / BACKGROUND[code] } else { 1.0 };
                let preference = if in_strand[position] { preferences[code] } else { 1.0 };
                BACKGROUND[code] * ratio.powf(FLATTENING) * preference
            }));
            odds.push(std::array::from_fn(|code| {
                row.get(code).map_or(UNKNOWN_ODDS, |share| (share / BACKGROUND[code]) as f32)
            }));
            let usual = OPENING[usize::from(!is_within_strand(in_strand, position))];
            opening.push((usual + OBSERVED_GAPS * (1.0 - prior) * column.opening) as f32);
        }
        let aligner = Aligner::new(&opening, EXTENSION);
        let table = (0..=COUNT)
            .flat_map(|code| aligner.striped(|position| MATCH * odds[position][code]))
            .collect();
        Self { aligner, odds: table }
    }

    /// The base-2 logarithms of the odds that a filter takes, by code and position.
    pub fn ungapped_bits(&self) -> Vec<Vec<f32>> {
        let of_code = |row| {
            let positions = 0..self.aligner.length();
            positions.map(|position| (self.aligner.at(row, position) / MATCH).log2()).collect()
        };
        self.odds.chunks(self.aligner.stripes()).map(of_code).collect()
    }

    /// The odds by code and stripe. Each position's are scaled so that their mean over some
    /// residues is what it is over the background, so those gain nothing by sharing the query's bias.
    pub fn against(&self, codes: &[u8], vectors: Vectors) -> Vec<Stripe> {
        let shares = composition(codes, COMPOSITION_PRIOR).map(|share| share as f32 / MATCH);
        let mut table = self.odds.clone();
        divide_by_mean(&mut table, self.aligner.stripes(), &shares, vectors);
        table
    }
}

/// Divides the first rows of a table, which each have a share, by their weighted mean.
pub(super) fn divide_by_mean(
    table: &mut [Stripe],
    stripes: usize,
    shares: &[f32],
    vectors: Vectors,
) {
    dispatch!(vectors.level, _ => for stripe in 0..stripes {
        let mut means = [f32::MIN_POSITIVE; LANES];
        for (row, share) in shares.iter().enumerate() {
            for (mean, odds) in means.iter_mut().zip(table[row * stripes + stripe].0) {
                *mean += share * odds;
            }
        }
        for mean in &mut means {
            *mean = mean.recip();
        }
        for row in 0..shares.len() {
            for (odds, factor) in table[row * stripes + stripe].0.iter_mut().zip(means) {
                *odds *= factor;
            }
        }
    });
}

/// The bits that an alignment within a stretch of a target owes to low complexity.
pub(super) fn bias(codes: &[u8], pairs: &[[usize; 2]], stretch: Range<usize>) -> f64 {
    let (paired, usual) =
        (pairs.iter().map(|pair| pair[1]), composition(&codes[stretch], COMPOSITION_PRIOR));
    LOW_COMPLEXITY_WEIGHT * low_complexity(codes, paired, &usual)
}

impl ProfileQuery {
    /// `members` are the query's codes, and then each homolog's along it.
    pub fn new(members: &[&[u8]], in_strand: &[bool], vectors: Vectors) -> Self {
        let profile = Profile::new(members, in_strand, STRAND_PREFERENCE);
        let (bits, decoys) = (profile.ungapped_bits(), &DECOYS[..CALIBRATING_DECOYS]);
        let filter = Filter::new(in_strand.len(), bits.len(), |at, code| bits[code][at]);
        let ungapped = decoys.iter().map(|codes| filter.bits(codes, vectors)).collect();
        let threshold = Tail::fit(ungapped, decoys.len() / 4, 1.0).score(PASSING);
        let gapped = decoys.iter().map(|codes| {
            Target { profile: &profile, codes, vectors }.bits(0..codes.len(), vectors)
        });
        let tail = Tail::fit(gapped.collect(), decoys.len() / 8, TAIL_SCALE);
        Self { profile, filter, threshold, tail }
    }

    fn passes(&self, codes: &[u8], vectors: Vectors) -> bool {
        self.filter.bits(codes, vectors) >= self.threshold
    }

    /// The score of a whole target, unless it fails the filter. It takes no alignment, and no
    /// domain of the target does better.
    pub fn bits(&self, codes: &[u8], vectors: Vectors) -> Option<f64> {
        let target = Target { profile: &self.profile, codes, vectors };
        self.passes(codes, vectors).then(|| target.bits(0..codes.len(), vectors))
    }

    pub fn tail(&self) -> Tail {
        self.tail
    }

    /// The domains of a target that have at most some P-value.
    pub fn search(&self, codes: &[u8], most_p_value: f64, vectors: Vectors) -> Vec<Domain> {
        if !self.passes(codes, vectors) {
            return Vec::new();
        }
        Target { profile: &self.profile, codes, vectors }.domains(self.tail, most_p_value, vectors)
    }
}

impl Comparison for Target<'_> {
    fn aligner(&self) -> &Aligner {
        &self.profile.aligner
    }

    fn length(&self) -> usize {
        self.codes.len()
    }

    fn bias(&self, pairs: &[[usize; 2]], stretch: Range<usize>) -> f64 {
        bias(self.codes, pairs, stretch)
    }

    fn odds(&self, stretch: Range<usize>) -> Odds<'_> {
        let table = self.profile.against(&self.codes[stretch], self.vectors);
        Odds { table, stripes: self.aligner().stripes(), rows: Rows::ByCode(self.codes) }
    }
}
