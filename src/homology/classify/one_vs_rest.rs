//! One support vector machine for each class against all other sequences.

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::calibration::fit_curves;
use super::decoys::decoys;
use super::features::WeightGroup;
use super::fit::Training;
use super::smoothing::LANES;
use super::svm::Machine;
use super::{ClassifierSettings, FeatureSpace, Instance};
use crate::error::Error;
use crate::nn::logistic::Curve;
use crate::numbers;
use crate::runtime::Resources;

const FOLDS: usize = 4;
/// Embedding all decoys would take longer than embedding a small training set.
const ONE_EMBEDDED_DECOY_IN: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Class {
    name: String,
    members: usize,
    bias: f32,
    curve: Curve,
}

/// Weights over words, for each class.
pub struct OneVsRest {
    pub settings: ClassifierSettings,
    pub(super) space: FeatureSpace,
    pub(super) classes: Vec<Class>,
    pub(super) weights: Vec<WeightGroup>,
}

/// How well a sequence fits one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub class: String,
    /// The machine's score; the margins are at 1 and -1.
    pub score: f64,
    /// The chance that the sequence belongs to it, among sequences like those of the training.
    pub probability: f64,
}

/// The classes of one sequence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Classification {
    /// The likeliest class, unless none of them is likelier.
    pub class: Option<String>,
    /// The chance that it belongs to no class.
    pub none_probability: f64,
    /// The likeliest classes, in order.
    pub ranking: Vec<ClassScore>,
}

impl OneVsRest {
    /// Fails as training would for a class without members or without anything else.
    pub fn check_classes(
        instances: usize,
        classes: &IndexMap<String, Vec<usize>>,
    ) -> Result<(), Error> {
        classes.iter().try_for_each(|(name, members)| {
            let members = FxHashSet::from_iter(members);
            let kinds = [
                "positives: no sequence has that label",
                "negatives; add some sequences that are not in it",
            ];
            check_both_kinds(
                &format!("class {name:?}"),
                (0..instances).map(|at| members.contains(&at)),
                kinds,
            )
        })
    }

    /// Trains on the current rayon pool. Each class lists its members, as indices of instances.
    /// `embed` must do to made-up negatives what was done to `instances`.
    pub fn train(
        instances: &[Instance],
        classes: &IndexMap<String, Vec<usize>>,
        settings: ClassifierSettings,
        resources: Resources,
        embed: impl FnOnce(&mut [Instance]),
    ) -> Result<Self, Error> {
        let mut rng = Rng::with_seed(settings.seed);
        let step = settings.language.map_or(1, |_| ONE_EMBEDDED_DECOY_IN);
        let mut decoys = Vec::from_iter(decoys(instances, &mut rng).into_iter().step_by(step));
        embed(&mut decoys);
        let instances = &Vec::from_iter(instances.iter().chain(&decoys));
        let space = settings.space(instances.iter().copied(), resources)?;
        let mut labels = vec![vec![-1.0; instances.len()]; classes.len()];
        for (labels, members) in labels.iter_mut().zip(classes.values()) {
            for &member in members {
                labels[member] = 1.0;
            }
        }
        let mut order: Vec<usize> = (0..instances.len()).collect();
        rng.shuffle(&mut order);
        let held_out: Vec<Vec<f32>> =
            labels.iter().flat_map(|labels| folds(labels, &order)).collect();
        labels.extend(held_out);
        let (machines, mut weights) = Training { space: &space, instances, settings, resources }
            .run(labels, classes.len())?;
        weights.truncate(classes.len().div_ceil(LANES));

        let (whole, folds) = machines.split_at(classes.len());
        let held_out_scores = |(whole, folds): (&Machine, &[Machine])| {
            let mut scores = Vec::new();
            for fold in folds.iter().filter(|fold| fold.labels.contains(&1.0)) {
                let (bias, held_out) = (
                    fold.bias(settings.cost),
                    (0..instances.len()).filter(|&at| fold.labels[at] == 0.0),
                );
                scores.extend(held_out.map(|at| (fold.sums[at] + bias, whole.labels[at] > 0.0)));
            }
            scores
        };
        let curves =
            fit_curves(&Vec::from_iter(whole.iter().zip(folds.chunks(FOLDS)).map(held_out_scores)));
        let classes =
            itertools::izip!(classes.keys(), whole, curves).map(|(name, whole, curve)| {
                let members = whole.labels.iter().filter(|&&label| label > 0.0).count();
                Class { name: name.clone(), members, bias: whole.bias(settings.cost), curve }
            });
        Ok(Self { settings, classes: classes.collect(), space, weights })
    }

    /// Ranks up to `most_ranked` classes for each instance. One without a sample fits no class.
    pub fn predict(&self, instances: &[Instance], most_ranked: usize) -> Vec<Classification> {
        let prepared = self.space.prepare(&Vec::from_iter(instances));
        let scales = prepared.scales();
        let prediction = |(sums, &scale): (Vec<f32>, &f32)| {
            let sums = self.classes.iter().zip(sums).filter(|_| scale > 0.0);
            let scored = sums.map(|(class, sum)| (class, sum + class.bias));
            let mut ranking: Vec<_> = scored
                .map(|(class, score)| (class, score, class.curve.probability(score)))
                .collect();
            ranking.sort_by(|one, other| other.2.total_cmp(&one.2));
            let none: f64 = ranking.iter().map(|(_, _, probability)| 1.0 - probability).product();
            let shown = |&(class, score, probability): &(&Class, f32, f64)| ClassScore {
                class: class.name.clone(),
                score: numbers::decimals(score.into(), 4),
                probability: numbers::decimals(probability, 4),
            };
            Classification {
                class: ranking.first().filter(|best| best.2 > none).map(|best| best.0.name.clone()),
                none_probability: numbers::decimals(none, 4),
                ranking: ranking.iter().take(most_ranked).map(shown).collect(),
            }
        };
        prepared.products(&self.weights, &scales).into_iter().zip(&scales).map(prediction).collect()
    }
}

pub(super) fn check_both_kinds(
    name: &str,
    are_positive: impl Iterator<Item = bool> + Clone,
    kinds: [&'static str; 2],
) -> Result<(), Error> {
    match [true, false]
        .into_iter()
        .zip(kinds)
        .find(|&(kind, _)| !are_positive.clone().any(|is_positive| is_positive == kind))
    {
        Some((_, lacking)) => Err(Error::Invalid(format!("{name} has no {lacking}"))),
        None => Ok(()),
    }
}

/// The labels with each fold in turn held out. Positives and negatives are dealt apart.
fn folds(labels: &[f32], order: &[usize]) -> Vec<Vec<f32>> {
    let (mut folds, mut dealt) = (vec![labels.to_vec(); FOLDS], [0, 0]);
    for &instance in order {
        let dealt = &mut dealt[usize::from(labels[instance] > 0.0)];
        folds[*dealt % FOLDS][instance] = 0.0;
        *dealt += 1;
    }
    folds
}
