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

/// A profile with its filter and the tails of both.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProfileQuery {
    aligner: Aligner,
    /// By code, then by stripe.
    odds: Vec<Stripe>,
    filter: Filter,
    /// What a target's ungapped score must reach, less the logarithm of its length.
    threshold: f64,
    tail: Tail,
}

struct Target<'a> {
    query: &'a ProfileQuery,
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

impl ProfileQuery {
    /// `members` are the query's codes, and then each homolog's along it.
    pub fn new(members: &[&[u8]], in_strand: &[bool], vectors: Vectors) -> Self {
        let columns = columns(members);
        let substitutes: [[f64; COUNT]; COUNT] = std::array::from_fn(|from| {
            normalised(std::array::from_fn(|to| substitution_share(from, to)))
        });
        let (mut odds, mut opening) = (Vec::new(), Vec::new());
        for (position, column) in columns.iter().enumerate() {
            let near = &columns[position.saturating_sub(10)..columns.len().min(position + 11)];
            let diversity = (near.iter().map(|column| entropy(&column.frequencies)).sum::<f64>()
                / near.len() as f64)
                .exp();
            let prior = 1.0 / (1.0 + (diversity - 1.0) / PRIOR_DIVERSITY);
            let row = normalised(std::array::from_fn(|code| {
                let expected: f64 =
                    (0..COUNT).map(|from| column.frequencies[from] * substitutes[from][code]).sum();
                let mixed = (1.0 - prior) * column.frequencies[code] + prior * expected;
                let ratio = if column.depth > 0.0 { mixed / BACKGROUND[code] } else { 1.0 };
                let preference =
                    if in_strand[position] { IN_STRANDS[code] / BACKGROUND[code] } else { 1.0 };
                BACKGROUND[code] * ratio.powf(FLATTENING) * preference.powf(STRAND_PREFERENCE)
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
        let mut query = Self {
            aligner,
            odds: table,
            filter: Filter::new(&odds),
            threshold: 0.0,
            tail: Tail { location: 0.0, scale: 1.0 },
        };
        let decoys = &DECOYS[..CALIBRATING_DECOYS];
        let ungapped = decoys.iter().map(|codes| query.ungapped(codes, vectors)).collect();
        query.threshold = Tail::fit(ungapped, decoys.len() / 4, 1.0).score(PASSING);
        let gapped = decoys
            .iter()
            .map(|codes| Target { query: &query, codes, vectors }.bits(0..codes.len(), vectors));
        query.tail = Tail::fit(gapped.collect(), decoys.len() / 8, TAIL_SCALE);
        query
    }

    fn ungapped(&self, codes: &[u8], vectors: Vectors) -> f64 {
        self.filter.score(codes, vectors) - (codes.len() as f64).log2()
    }

    /// The domains of a target that have at most some P-value.
    pub fn search(&self, codes: &[u8], most_p_value: f64, vectors: Vectors) -> Vec<Domain> {
        if self.ungapped(codes, vectors) < self.threshold {
            return Vec::new();
        }
        Target { query: self, codes, vectors }.domains(self.tail, most_p_value, vectors)
    }
}

impl Comparison for Target<'_> {
    fn aligner(&self) -> &Aligner {
        &self.query.aligner
    }

    fn length(&self) -> usize {
        self.codes.len()
    }

    fn bias(&self, pairs: &[[usize; 2]], stretch: Range<usize>) -> f64 {
        let paired = pairs.iter().map(|&[_, position]| position);
        LOW_COMPLEXITY_WEIGHT
            * low_complexity(
                self.codes,
                paired,
                &composition(&self.codes[stretch], COMPOSITION_PRIOR),
            )
    }

    /// Each position's odds are scaled so that their mean over the stretch's composition is what it
    /// is over the background. A stretch then gains nothing by sharing the query's bias.
    fn odds(&self, stretch: Range<usize>) -> Odds<'_> {
        let stripes = self.query.aligner.stripes();
        let shares =
            composition(&self.codes[stretch], COMPOSITION_PRIOR).map(|share| share as f32 / MATCH);
        let mut table = self.query.odds.clone();
        dispatch!(self.vectors.level, _ => for stripe in 0..stripes {
            let mut means = [f32::MIN_POSITIVE; LANES];
            for (code, share) in shares.iter().enumerate() {
                for (mean, odds) in means.iter_mut().zip(table[code * stripes + stripe].0) {
                    *mean += share * odds;
                }
            }
            for mean in &mut means {
                *mean = mean.recip();
            }
            for code in 0..COUNT {
                for (odds, factor) in table[code * stripes + stripe].0.iter_mut().zip(means) {
                    *odds *= factor;
                }
            }
        });
        Odds { table, stripes, rows: Rows::ByCode(self.codes) }
    }
}
