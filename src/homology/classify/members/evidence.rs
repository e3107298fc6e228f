//! From a comparison with the members to probabilities.
//!
//! Each group has some features, and their weighted sum is its log-odds against the query being a
//! stranger to all. A softmax makes probabilities of those. A class has the sum of its groups'.

use std::ops::Range;

use itertools::Itertools;

use super::{MemberHit, Members};
use crate::homology::classify::classification::{Choice, Verdict};

/// In the order of [`Members::features`].
pub type Features = [f32; 8];

/// Past this, one hit adds no more to the sum of its group's.
const MOST_BITS_PER_HIT: f32 = 22.0;
/// Past this factor, as a logarithm, lengths only say that one protein is a part of the other.
const MOST_LENGTH_MISMATCH: f32 = 1.5;
const MOST_LOG_ODDS: f64 = 30.0;

/// All that is known of a stretch of a query.
pub struct Comparison {
    pub range: Range<usize>,
    /// The best first.
    pub hits: Vec<MemberHit>,
    /// With each member's embedding. It is empty without a language model.
    pub similarities: Vec<f32>,
    /// The score of each machine.
    pub scores: Vec<f32>,
}

/// What a group's members have in common with a query.
#[derive(Clone, Copy, Default)]
struct Tally {
    members: f32,
    length_mismatch: f32,
    best_bits: f32,
    summed_bits: f32,
    best_similarity: Option<f32>,
}

pub(super) fn log_odds(weights: &Features, features: &Features) -> f64 {
    weights.iter().zip(features).map(|(weight, feature)| f64::from(weight * feature)).sum()
}

/// The probabilities of some choices and of one more, from their log-odds against that one.
pub(super) fn softmax(log_odds: impl Iterator<Item = f64> + Clone) -> (Vec<f64>, f64) {
    let most = log_odds.clone().fold(0.0, f64::max);
    let odds = Vec::from_iter(log_odds.map(|log_odds| (log_odds - most).exp()));
    let total = odds.iter().sum::<f64>() + (-most).exp();
    (odds.iter().map(|odds| odds / total).collect(), (-most).exp() / total)
}

impl Members {
    /// Each group that has a member that is not hidden, with its features.
    pub(super) fn features(
        &self,
        Comparison { range, hits, similarities, scores }: &Comparison,
        is_hidden: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Features)> {
        let (groups, log_length) = (&self.catalogue.groups, (range.len() as f32).ln());
        let mut tallies = vec![Tally::default(); groups.len()];
        for member in (0..self.codes.len()).filter(|&member| !is_hidden(member)) {
            let tally = &mut tallies[self.group(member)];
            tally.members += 1.0;
            tally.length_mismatch +=
                (log_length - self.log_lengths[member]).abs().min(MOST_LENGTH_MISMATCH);
            if tally.best_similarity < similarities.get(member).copied() {
                tally.best_similarity = Some(similarities[member]);
            }
        }
        let mut best_bits = 0.0_f32;
        for hit in hits.iter().filter(|hit| !is_hidden(hit.member)).unique_by(|hit| hit.member) {
            let tally = &mut tallies[self.group(hit.member)];
            tally.best_bits = tally.best_bits.max(hit.bits);
            tally.summed_bits += hit.bits.min(MOST_BITS_PER_HIT);
            best_bits = best_bits.max(hit.bits);
        }
        let features = |tally: &Tally, classes: &[usize]| {
            // A machine gives a stranger about -1, so a class without one counts as giving that.
            let margin = |&class: &usize| scores.get(class).map_or(0.0, |score| score + 1.0);
            [
                1.0,
                tally.members.ln(),
                tally.length_mismatch / tally.members,
                (tally.best_bits / 4.0).ln_1p(),
                tally.summed_bits.ln_1p(),
                (best_bits - tally.best_bits).ln_1p(),
                tally.best_similarity.unwrap_or(0.0),
                classes.iter().map(margin).sum::<f32>() / classes.len().max(1) as f32,
            ]
        };
        let present = tallies.iter().enumerate().filter(|(_, tally)| tally.members > 0.0);
        present.map(|(group, tally)| (group, features(tally, &groups[group]))).collect()
    }

    pub(in crate::homology::classify) fn verdict(&self, comparison: &Comparison) -> Verdict<'_> {
        let (catalogue, features) = (&self.catalogue, self.features(comparison, |_| false));
        let (shares, mut none_probability) =
            softmax(features.iter().map(|(_, features)| log_odds(&catalogue.weights, features)));
        let mut probabilities = vec![0.0; catalogue.classes.len()];
        for (&(group, _), share) in features.iter().zip(shares) {
            catalogue.groups[group].iter().for_each(|&class| probabilities[class] += share);
            if catalogue.groups[group].is_empty() {
                none_probability += share;
            }
        }
        let choices = itertools::izip!(&catalogue.classes, probabilities, self.nearest(comparison));
        let choices = choices.map(|(class, probability, nearest)| {
            let probability = f64::min(probability, 1.0);
            Choice {
                class,
                score: (probability / (1.0 - probability))
                    .ln()
                    .clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS),
                probability,
                nearest: nearest.map(|member| catalogue.members[member].0.as_str()),
            }
        });
        Verdict {
            range: comparison.range.clone(),
            choices: choices.collect(),
            none_probability,
            least_probability: 0.5,
            most_chosen: usize::MAX,
        }
    }

    /// For each class, the member with the best clear hit, or else with the nearest embedding, or
    /// else with the best hit.
    fn nearest(&self, Comparison { hits, similarities, .. }: &Comparison) -> Vec<Option<usize>> {
        let by_hits = hits.iter().map(|hit| (hit.member, (2 * u8::from(hit.is_clear), hit.bits)));
        let by_embedding = similarities.iter().map(|&similarity| (1, similarity)).enumerate();
        let mut best = vec![None; self.catalogue.classes.len()];
        for (member, nearness) in by_hits.chain(by_embedding) {
            for &class in self.classes_of(member) {
                if best[class].is_none_or(|(_, best)| nearness > best) {
                    best[class] = Some((member, nearness));
                }
            }
        }
        best.into_iter().map(|best| Some(best?.0)).collect()
    }
}
