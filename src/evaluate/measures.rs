//! The figures that are reported.

use indexmap::IndexMap;

use super::Counts;
use super::agreement::{Agreement, ratio};
use crate::numbers;

/// Measures by name, in the order in which they are shown. A ratio of nothing is 0.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Measures(pub(crate) IndexMap<&'static str, f64>);

impl Measures {
    /// Each measure with its name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.0.iter().map(|(&name, &value)| (name, value))
    }

    /// A measure by its name in the output of `sheetgram evaluate`, such as `bridge_f1`.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    pub(crate) fn new(counts: &Counts) -> Self {
        let Counts {
            residues,
            strand_residues: Agreement { predicted, actual, right },
            strands,
            paired,
            bridges,
            strand_pairs,
            topologies,
            states,
        } = *counts;
        let measures = [
            ("residues", residues),
            ("strands", strands.predicted),
            ("located", strands.right),
            ("paired", paired),
            ("located_fraction", ratio(strands.right, strands.predicted)),
            ("paired_fraction", ratio(paired, strands.predicted)),
            ("accuracy", ratio(residues - predicted - actual + 2.0 * right, residues)),
            ("no_strand_accuracy", ratio(residues - actual, residues)),
            ("strand_mcc", counts.strand_residues.mcc(residues)),
            ("bridge_precision", ratio(bridges.right, bridges.predicted)),
            ("bridge_recall", ratio(bridges.right, bridges.actual)),
            ("bridge_f1", bridges.f1()),
            ("strand_pair_f1", strand_pairs.f1()),
            ("whole_topologies", ratio(topologies.right, topologies.all)),
            ("q3", ratio(states.right, states.all)),
        ];
        Self(
            measures.into_iter().map(|(name, value)| (name, numbers::decimals(value, 4))).collect(),
        )
    }

    /// The 2.5th and 97.5th percentiles of each measure.
    pub(super) fn middle_95(samples: &[Self]) -> [Self; 2] {
        let outside = samples.len() / 40;
        [outside, samples.len() - 1 - outside].map(|place| {
            let percentile = |&name: &&'static str| {
                let mut values: Vec<f64> = samples.iter().map(|sample| sample.0[name]).collect();
                (name, *values.select_nth_unstable_by(place, f64::total_cmp).1)
            };
            Self(samples[0].0.keys().map(percentile).collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_textbook_formulas() {
        // 6 true positives, 2 false positives, 4 false negatives and 8 true negatives.
        let agreement = Agreement { predicted: 8.0, actual: 10.0, right: 6.0 };
        let Measures(measures) = Measures::new(&Counts {
            residues: 20.0,
            strand_residues: agreement,
            bridges: agreement,
            ..Counts::default()
        });
        let values =
            ["accuracy", "no_strand_accuracy", "strand_mcc", "bridge_f1", "strand_pair_f1"]
                .map(|name| measures[name]);
        assert_eq!(values, [0.7, 0.5, 0.4082, 0.6667, 0.0]);
    }
}
