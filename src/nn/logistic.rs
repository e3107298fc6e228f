//! Turns scores into probabilities by a logistic curve (Platt 1999).

use serde::{Deserialize, Serialize};

const NEWTON_STEPS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub slope: f64,
    pub intercept: f64,
}

impl Default for Curve {
    /// It leaves log-odds as they are.
    fn default() -> Self {
        Self { slope: 1.0, intercept: 0.0 }
    }
}

impl Curve {
    /// Fits scores, each with whether it is of a positive. `prior_precision` is the precision of a normal
    /// prior around this curve.
    pub fn refit(self, scores: &[(f32, bool)], prior_precision: f64, least_slope: f64) -> Self {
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
                .map(|away| prior_precision * away);
            let mut hessian = [prior_precision, 0.0, prior_precision];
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
            let slope = free.min(curve.slope - least_slope);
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

    /// How badly it fits some scores, each with whether it is of a positive.
    pub fn cross_entropy(self, scores: &[(f32, bool)]) -> f64 {
        let surprise = |&(score, is_positive): &(f32, bool)| {
            let probability = self.probability(score);
            -(if is_positive { probability } else { 1.0 - probability }).ln()
        };
        scores.iter().map(surprise).sum()
    }

    pub fn probability(self, score: f32) -> f64 {
        (1.0 + (-self.slope * f64::from(score) - self.intercept).exp()).recip()
    }
}

/// The log-odds of a probability, kept finite.
pub fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(1e-7, 1.0 - 1e-7);
    (probability / (1.0 - probability)).ln()
}

/// The probabilities of some choices, from their log-odds against one more.
pub fn softmax<const N: usize>(log_odds: &[f32]) -> [f32; N] {
    let most = log_odds[..N].iter().copied().fold(0.0, f32::max);
    let odds: [f32; N] = std::array::from_fn(|choice| (log_odds[choice] - most).max(-40.0).exp());
    let total = odds.iter().sum::<f32>() + (-most).exp();
    odds.map(|odds| odds / total)
}

/// Makes a feature of an amount: it rises from -1 through 0 at `middle` toward 1.
pub fn saturated(amount: f32, middle: f32) -> f32 {
    (amount - middle) / (amount + middle)
}
