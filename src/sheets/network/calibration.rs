//! Corrects a model's probabilities by what they proved to be worth on held-out chains.

use serde::{Deserialize, Serialize};

use super::{Probabilities, Thresholds};
use crate::nn::logistic::{Curve, logit};
use crate::sheets::features::Features;

/// Curves from raw log-odds to probabilities.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub strand: Curve,
    pub ladder: Curve,
    pub bridge: Curve,
    pub thresholds: Thresholds,
}

impl Default for Calibration {
    fn default() -> Self {
        let same = Curve { slope: 1.0, intercept: 0.0 };
        Self { strand: same, ladder: same, bridge: same, thresholds: Thresholds::default() }
    }
}

/// By whether strands are known, then by whether there are homologs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calibrations(pub [[Calibration; 2]; 2]);

/// Models learn from simulated contact maps, whose errors are easier to see than real ones. This
/// further correction was fitted to ESM-2 35M's own contact predictions for the valid chains.
const WITH_CONTACTS: Curve = Curve { slope: 0.72, intercept: -0.45 };

impl Calibrations {
    pub fn of(&self, features: &Features) -> Calibration {
        let mut calibration = self.0[usize::from(features.known_strands().is_some())]
            [usize::from(features.profile.is_some())];
        if features.contacts.is_some() {
            for curve in [&mut calibration.ladder, &mut calibration.bridge] {
                let Curve { slope, intercept } = WITH_CONTACTS;
                *curve = Curve {
                    slope: slope * curve.slope,
                    intercept: slope * curve.intercept + intercept,
                };
            }
        }
        calibration
    }
}

/// Correcting the many probabilities below this would take time and change no result.
const NEGLIGIBLE: f32 = 1e-4;

impl Calibration {
    pub fn apply(&self, mut probabilities: Probabilities) -> Probabilities {
        let correct = |curve: Curve, probabilities: &mut [f32]| {
            for probability in
                probabilities.iter_mut().filter(|probability| **probability >= NEGLIGIBLE)
            {
                *probability = curve.probability(logit(*probability)) as f32;
            }
        };
        correct(self.strand, &mut probabilities.strands);
        if let Some(known) = &probabilities.known {
            probabilities.strands.fill(0.0);
            for strand in known {
                probabilities.strands[strand.clone()].fill(1.0);
            }
        }
        for block in &mut probabilities.blocks {
            correct(self.ladder, &mut block.ladder);
            correct(self.bridge, block.bridges.as_flattened_mut());
        }
        Probabilities { thresholds: self.thresholds, ..probabilities }
    }
}
