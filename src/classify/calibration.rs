//! Turns scores into probabilities by a logistic curve (Platt 1999), fitted to held-out scores.

use serde::{Deserialize, Serialize};

const NEWTON_STEPS: usize = 100;
/// Holding out one of a few members biases its score downward, which could turn a curve over.
const LEAST_SLOPE: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Curve {
    slope: f64,
    intercept: f64,
}

impl Curve {
    /// Even odds halfway between the margins, and near certainty at them.
    const USUAL: Self = Self { slope: 5.0, intercept: 0.0 };

    /// A curve for each class, from its held-out scores with whether each is of a member. Each is
    /// drawn toward the curve of all classes together, which decides for the smallest.
    pub fn fit_all(by_class: &[Vec<(f32, bool)>]) -> Vec<Self> {
        let has_member = |scores: &&Vec<(f32, bool)>| scores.iter().any(|score| score.1);
        let pooled = Self::USUAL
            .refit(&Vec::from_iter(by_class.iter().filter(has_member).flatten().copied()), 0.05);
        by_class.iter().map(|scores| pooled.refit(scores, 0.5)).collect()
    }

    /// `belief` is the precision of a normal prior around this curve.
    fn refit(self, scores: &[(f32, bool)], belief: f64) -> Self {
        let (mut curve, positives) = (self, scores.iter().filter(|score| score.1).count() as f64);
        if positives == 0.0 {
            return self;
        }
        // Platt's targets keep a class that separates cleanly from certainty.
        let targets = [
            (scores.len() as f64 - positives + 2.0).recip(),
            (positives + 1.0) / (positives + 2.0),
        ];
        for _ in 0..NEWTON_STEPS {
            let mut gradient = [curve.slope - self.slope, curve.intercept - self.intercept]
                .map(|away| belief * away);
            let mut hessian = [belief, 0.0, belief];
            for &(score, is_positive) in scores {
                let (probability, score) = (curve.probability(score), f64::from(score));
                let (error, spread) = (
                    probability - targets[usize::from(is_positive)],
                    probability * (1.0 - probability),
                );
                gradient = [gradient[0] + error * score, gradient[1] + error];
                hessian = [
                    hessian[0] + spread * score * score,
                    hessian[1] + spread * score,
                    hessian[2] + spread,
                ];
            }
            let free = (hessian[2] * gradient[0] - hessian[1] * gradient[1])
                / (hessian[0] * hessian[2] - hessian[1] * hessian[1]);
            let slope = free.min(curve.slope - LEAST_SLOPE);
            let intercept = (gradient[1] - hessian[1] * slope) / hessian[2];
            let length = slope.hypot(intercept);
            if !length.is_finite() || length < 1e-6 {
                break;
            }
            // Short steps cannot overshoot into the curve's flat tails.
            curve = Self {
                slope: curve.slope - slope / length.max(1.0),
                intercept: curve.intercept - intercept / length.max(1.0),
            };
        }
        curve
    }

    pub fn probability(self, score: f32) -> f64 {
        (1.0 + (-self.slope * f64::from(score) - self.intercept).exp()).recip()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_a_planted_curve() {
        let (planted, mut rng) =
            (Curve { slope: 9.0, intercept: 3.0 }, fastrand::Rng::with_seed(1));
        let draw = |_| {
            let score = rng.f32() * 2.0 - 1.5;
            (score, rng.f64() < planted.probability(score))
        };
        let fitted = Curve::fit_all(&[(0..20_000).map(draw).collect()])[0];
        assert!(
            (fitted.slope - 9.0).abs() < 0.4 && (fitted.intercept - 3.0).abs() < 0.2,
            "{fitted:?}"
        );
    }

    #[test]
    fn a_curve_rises_even_if_held_out_members_scored_lowest() {
        let curve = Curve::fit_all(&[[vec![(-1.5, true); 2], vec![(-0.9, false); 50]].concat()])[0];
        assert!(curve.probability(1.0) > 0.5 && curve.probability(-1.0) < 0.1, "{curve:?}");
    }
}
