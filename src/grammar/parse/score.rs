//! Log-odds as integers.

use serde::{Deserialize, Serialize};

const UNITS_PER_BIT: f64 = 100.0;

/// Log-odds against the null model, in hundredths of a bit.
///
/// The null model writes background letters, and goes on after each with probability
/// [`Score::NULL_GOES_ON`]. Scores of grammars of any size can therefore be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Score(pub(super) i32);

impl Score {
    /// The score of what cannot happen.
    pub const IMPOSSIBLE: Self = Self(i32::MIN);

    /// The null model's chance of writing another letter. A loop with this probability is free.
    pub const NULL_GOES_ON: f64 = 0.99;

    pub(super) fn of_odds(odds: f64) -> Self {
        // The cast turns log 0 into `IMPOSSIBLE`.
        Self((odds.log2() * UNITS_PER_BIT).round() as i32)
    }

    pub(super) fn saturating(units: i64) -> Self {
        Self(units.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    pub fn bits(self) -> f64 {
        f64::from(self.0) / UNITS_PER_BIT
    }

    /// The least score that is higher.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}
