//! Turns scores into probabilities by a logistic curve (Platt 1999), fitted to held-out scores.

use serde::{Deserialize, Serialize};

const NEWTON_STEPS: usize = 100;
/// The weight of the belief that the curve is as steep as [`USUAL_SLOPE`]. It decides only for
/// classes with a handful of members.
const SLOPE_BELIEF: f64 = 0.02;
const USUAL_SLOPE: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Curve {
    slope: f64,
    intercept: f64,
}

impl Curve {
    /// Takes each held-out score with whether its example is a positive.
    pub fn fit(scores: &[(f32, bool)]) -> Self {
        let positives = scores.iter().filter(|score| score.1).count() as f64;
        let mut curve = Self { slope: USUAL_SLOPE, intercept: 0.0 };
        if positives == 0.0 {
            return curve;
        }
        // Platt's targets keep a class that separates cleanly from certainty.
        let targets = [
            (scores.len() as f64 - positives + 2.0).recip(),
            (positives + 1.0) / (positives + 2.0),
        ];
        for _ in 0..NEWTON_STEPS {
            let (mut gradient, mut hessian) =
                ([SLOPE_BELIEF * (curve.slope - USUAL_SLOPE), 0.0], [SLOPE_BELIEF, 0.0, 1e-9]);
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
            let determinant = hessian[0] * hessian[2] - hessian[1] * hessian[1];
            let step = [
                hessian[2] * gradient[0] - hessian[1] * gradient[1],
                hessian[0] * gradient[1] - hessian[1] * gradient[0],
            ]
            .map(|part| part / determinant);
            let length = step[0].hypot(step[1]);
            if !length.is_finite() || length < 1e-6 {
                break;
            }
            // Short steps cannot overshoot into the curve's flat tails.
            curve = Self {
                slope: curve.slope - step[0] / length.max(1.0),
                intercept: curve.intercept - step[1] / length.max(1.0),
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
        let fitted = Curve::fit(&Vec::from_iter((0..20_000).map(draw)));
        assert!(
            (fitted.slope - 9.0).abs() < 0.4 && (fitted.intercept - 3.0).abs() < 0.2,
            "{fitted:?}"
        );
    }
}
