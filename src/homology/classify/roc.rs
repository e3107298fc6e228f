//! Areas under the curve of true against false positives.

/// The area up to the `most_false`-th false positive, over that many times all positives. Ties
/// count half. With `usize::MAX` it is the whole ROC score, and with 50 the ROC50.
pub fn roc_area(scores: &[(f32, bool)], most_false: usize) -> f64 {
    let sorted = |kind: bool| {
        let mut scores: Vec<f32> =
            scores.iter().filter(|score| score.1 == kind).map(|score| score.0).collect();
        scores.sort_by(|one, other| other.total_cmp(one));
        scores
    };
    let (positives, mut negatives) = (sorted(true), sorted(false));
    negatives.truncate(most_false);
    let twice_above = |&negative: &f32| {
        positives.partition_point(|&score| score > negative)
            + positives.partition_point(|&score| score >= negative)
    };
    negatives.iter().map(twice_above).sum::<usize>() as f64
        / (2 * negatives.len() * positives.len()).max(1) as f64
}
