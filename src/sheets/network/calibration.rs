//! Corrects a model's probabilities by what they proved to be worth on held-out chains.

use serde::{Deserialize, Serialize};

use super::Probabilities;
use crate::nn::logistic::{Curve, logit, softmax};
use crate::sheets::features::Features;

/// Curves from raw log-odds to probabilities.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Calibration {
    pub strand: Curve,
    pub ladder: Curve,
    pub bridge: Curve,
    /// The share of ladders and bridges that are wrong however sure the network is. It is taken off
    /// before their curves, which the few such errors would otherwise flatten.
    #[serde(default)]
    pub blunders: f32,
    /// It takes the product of the probabilities of a sheet's pairs.
    #[serde(default)]
    pub sheet: Curve,
    /// What is added to the log-odds that a stretch folds. A model that saw no decoys has none.
    #[serde(default)]
    pub folded: Option<f32>,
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
/// The steeper the doubt, the fewer real proteins it touches.
const SHARPNESS: f32 = 4.0;
/// Doubt leaves probabilities up to the first as they are, and squeezes the rest below the second.
/// That keeps them out of the default report, and in order for whoever asks for more.
const DOUBTED: [f32; 2] = [0.3, 0.49];

impl Calibration {
    pub fn apply(&self, mut probabilities: Probabilities) -> Probabilities {
        let correct = |curve: Curve, blunders: f32, probabilities: &mut [f32]| {
            for probability in
                probabilities.iter_mut().filter(|probability| **probability >= NEGLIGIBLE)
            {
                *probability = curve.probability(logit((1.0 - blunders) * *probability)) as f32;
            }
        };
        correct(self.strand, 0.0, &mut probabilities.strands);
        if let Some(known) = &probabilities.known {
            probabilities.strands.fill(0.0);
            for strand in known {
                probabilities.strands[strand.clone()].fill(1.0);
            }
        }
        for block in &mut probabilities.blocks {
            correct(self.ladder, self.blunders, &mut block.ladder);
            correct(self.bridge, self.blunders, block.bridges.as_flattened_mut());
        }
        if let Some(prior) = self.folded.filter(|_| !probabilities.folded.is_empty()) {
            doubt_decoys(&mut probabilities, prior);
        }
        probabilities
    }
}

/// Two segments pair only if both fold. A network that has seen only real proteins takes that for
/// granted, and finds hairpins in any shuffle of one.
fn doubt_decoys(Probabilities { folded, blocks, .. }: &mut Probabilities, prior: f32) {
    for block in blocks {
        let [first, second] = block
            .stretches
            .clone()
            .map(|stretch| folded[stretch.clone()].iter().sum::<f32>() / stretch.len() as f32);
        let ([belief], [kept, most]) =
            (softmax(&[SHARPNESS * (first.midpoint(second) + prior)]), DOUBTED);
        for probability in block.bridges.as_flattened_mut().iter_mut().chain(&mut block.ladder) {
            let excess = (*probability - kept).max(0.0);
            *probability -= (1.0 - belief) * excess * (1.0 - most) / (1.0 - kept);
        }
    }
}
