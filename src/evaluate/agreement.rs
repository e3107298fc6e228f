//! How well a set of predicted things agrees with the true set.

/// Predicted things, true things, and those that are both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub predicted: f64,
    pub actual: f64,
    /// Both.
    pub right: f64,
}

impl Agreement {
    pub fn new(predicted: usize, actual: usize, right: usize) -> Self {
        Self { predicted: predicted as f64, actual: actual as f64, right: right as f64 }
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(self) -> f64 {
        ratio(2.0 * self.right, self.predicted + self.actual)
    }

    /// Matthews' correlation, among so many things in all.
    pub fn mcc(self, all: f64) -> f64 {
        let Self { predicted, actual, right } = self;
        let spread = (predicted * actual * (all - predicted) * (all - actual)).sqrt();
        ratio(right * all - predicted * actual, spread)
    }
}

/// A ratio of nothing is 0.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
