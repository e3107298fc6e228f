//! Fits the weights of the evidence: a multinomial logistic regression with a normal prior.
//!
//! Each member is judged twice: without itself, and without its whole group, which makes it a
//! stranger. Where classes are families, hits come to count most. Where they are not, the machines do.

use rayon::prelude::*;

use super::evidence::{Comparison, Features, log_odds, softmax};
use super::{Members, evenly};
use crate::numbers::decimals;

const COUNT: usize = size_of::<Features>() / size_of::<f32>();
/// The usual weights without a language model and with one, as SCOP40's superfamilies gave them.
const USUAL: [Features; 2] =
    [[-7.3, 0.5, -3.4, 2.1, 1.8, -0.3, 0.0, 7.0], [-10.5, 0.1, -1.8, 3.0, 0.7, -0.3, 0.77, 7.0]];
/// The precision of the prior around those. It decides where there are few members.
const TRUST: [f64; COUNT] = [0.5, 10.0, 2.0, 2.0, 2.0, 2.0, 50.0, 0.3];
/// How much a member counts as a stranger, without a language model and with one. The whitening
/// has seen its group, which makes it an easier stranger than a real one.
const AS_STRANGER: [f64; 2] = [0.5, 1.0];
/// A case keeps so many of its likeliest groups, and as many stand for the rest.
const KEPT_GROUPS: usize = 32;
const MOST_STEPS: usize = 100;

/// A protein whose classes are known, compared with the members. The machines have not seen it.
pub struct Trial {
    pub comparison: Comparison,
    /// Which member it is, unless it is a stranger.
    pub member: Option<usize>,
    /// How many queries it stands for.
    pub weight: f64,
}

/// One of the groups among which a case chooses.
struct Alternative {
    features: Features,
    /// The logarithm of the number of groups that it stands for.
    log_count: f64,
    is_right: bool,
}

struct Case {
    alternatives: Vec<Alternative>,
    is_stranger_right: bool,
    weight: f64,
}

impl Members {
    /// Those that fit some trials best.
    pub fn weights(&self, trials: impl ParallelIterator<Item = Trial>) -> Features {
        let kind = usize::from(self.similarity.is_some());
        let (usual, as_stranger) = (USUAL[kind], AS_STRANGER[kind]);
        let cases = trials.flat_map_iter(|Trial { comparison, member, weight }| {
            let (group, case) =
                (member.map(|member| self.group(member)), |features, right, weight| {
                    self.case(features, right, weight, &usual)
                });
            let alone =
                case(self.features(&comparison, |other| Some(other) == member), group, weight);
            let strange =
                group.filter(|&group| !self.catalogue.groups[group].is_empty()).map(|group| {
                    case(
                        self.features(&comparison, |other| self.group(other) == group),
                        None,
                        as_stranger,
                    )
                });
            [alone].into_iter().chain(strange)
        });
        fit(&cases.collect::<Vec<_>>(), usual).map(|weight| decimals(weight.into(), 3) as f32)
    }

    /// Where the right group is missing or has no class, it is as right to be a stranger as to be in
    /// the group without a class.
    fn case(
        &self,
        mut groups: Vec<(usize, Features)>,
        right: Option<usize>,
        weight: f64,
        usual: &Features,
    ) -> Case {
        let has_class = |group: usize| !self.catalogue.groups[group].is_empty();
        let right =
            right.filter(|&right| has_class(right) && groups.iter().any(|one| one.0 == right));
        let is_right = |group| right.map_or(!has_class(group), |right| group == right);
        let rank = |&(group, features): &(usize, Features)| match is_right(group) {
            true => f64::INFINITY,
            false => log_odds(usual, &features),
        };
        groups.sort_by(|one, other| rank(other).total_cmp(&rank(one)));
        let (likeliest, rest) = groups.split_at(groups.len().min(KEPT_GROUPS));
        let stride = (rest.len() as f64 / KEPT_GROUPS as f64).max(1.0);
        let middle = stride as usize / 2;
        let sample = evenly(rest.len(), KEPT_GROUPS).map(|at| (&rest[at + middle], stride.ln()));
        let alternatives = likeliest.iter().map(|group| (group, 0.0)).chain(sample).map(
            |(&(group, features), log_count)| Alternative {
                features,
                log_count,
                is_right: is_right(group),
            },
        );
        Case { alternatives: alternatives.collect(), is_stranger_right: right.is_none(), weight }
    }
}

type Vector = [f64; COUNT];

impl Case {
    /// Adds the gradient of its log-likelihood, and a bound on the curvature.
    fn add_to(&self, weights: &Features, gradient: &mut Vector, curvature: &mut [Vector; COUNT]) {
        let all = self.alternatives.iter();
        let (shares, stranger) =
            softmax(all.clone().map(|one| log_odds(weights, &one.features) + one.log_count));
        let right =
            all.clone().zip(&shares).filter(|(one, _)| one.is_right).map(|(_, share)| share);
        let right = right.sum::<f64>() + if self.is_stranger_right { stranger } else { 0.0 };
        let mut mean = [0.0; COUNT];
        for (one, share) in all.zip(shares) {
            let (features, wanted) = (one.features.map(f64::from), f64::from(one.is_right) * share);
            for (row, feature) in features.into_iter().enumerate() {
                mean[row] += share * feature;
                gradient[row] += self.weight * (wanted / right.max(1e-300) - share) * feature;
                for (sum, other) in curvature[row].iter_mut().zip(features) {
                    *sum += self.weight * share * feature * other;
                }
            }
        }
        for (row, column) in itertools::iproduct!(0..COUNT, 0..COUNT) {
            curvature[row][column] -= self.weight * mean[row] * mean[column];
        }
    }
}

/// Newton's method, in steps too short to overshoot.
fn fit(cases: &[Case], usual: Features) -> Features {
    let mut weights = usual;
    for _ in 0..MOST_STEPS {
        let mut gradient = std::array::from_fn(|at| TRUST[at] * f64::from(usual[at] - weights[at]));
        let mut curvature = [[0.0; COUNT]; COUNT];
        (0..COUNT).for_each(|at| curvature[at][at] = TRUST[at]);
        for case in cases {
            case.add_to(&weights, &mut gradient, &mut curvature);
        }
        let step = solve(curvature, gradient);
        let length = step.iter().map(|part| part * part).sum::<f64>().sqrt();
        if !length.is_finite() || length < 1e-4 {
            break;
        }
        for (weight, part) in weights.iter_mut().zip(step) {
            *weight += (part / (2.0 * length).max(1.0)) as f32;
        }
    }
    weights
}

/// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
fn solve(mut matrix: [Vector; COUNT], mut vector: Vector) -> Vector {
    for (pivot, row) in itertools::iproduct!(0..COUNT, 0..COUNT).filter(|(one, other)| one != other)
    {
        let (factor, source) = (matrix[row][pivot] / matrix[pivot][pivot], matrix[pivot]);
        matrix[row].iter_mut().zip(source).for_each(|(entry, source)| *entry -= factor * source);
        vector[row] -= factor * vector[pivot];
    }
    std::array::from_fn(|row| vector[row] / matrix[row][row])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_planted_weights() {
        let (planted, mut rng) =
            ([-1.0, 0.5, -2.0, 1.0, 0.0, 2.0, 0.5, -0.5], fastrand::Rng::with_seed(1));
        let case =
            |_| {
                let all: [Features; 3] =
                    std::array::from_fn(|_| std::array::from_fn(|_| 3.0 * rng.f32() - 1.5));
                let (shares, _) = softmax(all.iter().map(|features| log_odds(&planted, features)));
                let mut left = rng.f64();
                let right = shares.iter().position(|share| {
                    left -= share;
                    left < 0.0
                });
                let alternatives = all.into_iter().enumerate().map(|(index, features)| {
                    Alternative { features, log_count: 0.0, is_right: Some(index) == right }
                });
                Case {
                    alternatives: alternatives.collect(),
                    is_stranger_right: right.is_none(),
                    weight: 1.0,
                }
            };
        let fitted = fit(&Vec::from_iter((0..10_000).map(case)), [0.0; COUNT]);
        assert!(
            fitted.iter().zip(planted).all(|(one, other)| (one - other).abs() < 0.1),
            "{fitted:?}"
        );
    }
}
