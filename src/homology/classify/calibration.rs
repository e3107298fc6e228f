//! The curves that turn each class's scores into probabilities, fitted to held-out scores.

use crate::nn::logistic::Curve;

/// Holding out one of a few members biases its score downward, which could turn a curve over.
const LEAST_SLOPE: f64 = 3.0;
/// Even odds halfway between the margins, and near certainty at them.
const USUAL: Curve = Curve { slope: 5.0, intercept: 0.0 };

/// A curve for each class, from its held-out scores with whether each is of a member. Each is
/// drawn toward the curve of all classes together, which decides for the smallest.
pub(super) fn fit_curves(by_class: &[Vec<(f32, bool)>]) -> Vec<Curve> {
    let has_member = |scores: &&Vec<(f32, bool)>| scores.iter().any(|score| score.1);
    let all = Vec::from_iter(by_class.iter().filter(has_member).flatten().copied());
    let pooled = USUAL.refit(&all, 0.05, LEAST_SLOPE);
    by_class.iter().map(|scores| pooled.refit(scores, 0.5, LEAST_SLOPE)).collect()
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
        let fitted = fit_curves(&[(0..20_000).map(draw).collect()])[0];
        assert!(
            (fitted.slope - 9.0).abs() < 0.4 && (fitted.intercept - 3.0).abs() < 0.2,
            "{fitted:?}"
        );
    }

    #[test]
    fn a_curve_rises_even_if_held_out_members_scored_lowest() {
        let curve = fit_curves(&[[vec![(-1.5, true); 2], vec![(-0.9, false); 50]].concat()])[0];
        assert!(curve.probability(1.0) > 0.5 && curve.probability(-1.0) < 0.1, "{curve:?}");
    }
}
