//! Strands that the user knows, or has had predicted.

use std::ops::Range;

/// Odds this long leave the model no say.
const CERTAIN: f32 = 30.0;
/// Another predictor has seen the same sequence, so the two opinions are averaged, not added.
const OWN_SHARE: f32 = 0.3;
const OTHER_SHARE: f32 = 0.75;
/// Files round to three decimals.
const LEAST_PROBABILITY: f32 = 1e-3;

/// What the user says of a chain's strands.
#[derive(Clone, Debug)]
pub enum GivenStrands {
    /// All its strands, disjoint and in order. They are kept, and no other is predicted.
    Known(Vec<Range<usize>>),
    /// Another program's probabilities of coil, helix and strand, for each residue.
    Predicted(Vec<[f32; 3]>),
    /// Log-odds of helix and of strand against coil, from something other than the sequence.
    Observed(Vec<[f32; 2]>),
}

impl GivenStrands {
    pub(super) fn known(&self) -> Option<&[Range<usize>]> {
        if let Self::Known(strands) = self { Some(strands) } else { None }
    }

    /// Corrects a model's own log-odds of helix and of strand against coil.
    pub fn revise(&self, logits: &mut [[f32; 2]]) {
        match self {
            Self::Known(strands) => {
                for logits in logits.iter_mut() {
                    logits[1] = -CERTAIN;
                }
                strands
                    .iter()
                    .cloned()
                    .flatten()
                    .for_each(|position| logits[position][1] = CERTAIN);
            }
            Self::Predicted(probabilities) => {
                for (logits, other) in logits.iter_mut().zip(probabilities) {
                    let [coil, helix, strand] = other.map(|p| p.max(LEAST_PROBABILITY).ln());
                    for (logits, other) in logits.iter_mut().zip([helix - coil, strand - coil]) {
                        *logits = OWN_SHARE * *logits + OTHER_SHARE * other;
                    }
                }
            }
            Self::Observed(odds) => {
                let both = logits.as_flattened_mut().iter_mut().zip(odds.as_flattened());
                both.for_each(|(logits, other)| *logits += other);
            }
        }
    }
}
