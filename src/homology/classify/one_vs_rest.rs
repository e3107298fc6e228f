//! One support vector machine for each class against all other sequences.

use std::ops::Range;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::calibration::fit_curves;
use super::classification::{Choice, Verdict};
use super::features::WeightGroup;
use super::fit::Training;
use super::support::{Support, dense};
use super::{ClassifierSettings, FeatureSpace, Instance};
use crate::error::{Error, OutOfMemory};
use crate::nn::logistic::Curve;
use crate::runtime::Resources;

const FOLDS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Class {
    name: String,
    members: usize,
    bias: f32,
    curve: Curve,
}

/// The machines of some classes.
pub struct OneVsRest {
    pub settings: ClassifierSettings,
    pub(super) space: FeatureSpace,
    pub(super) classes: Vec<Class>,
    pub(super) weights: Vec<WeightGroup>,
    /// Files up to version 3 have only weights.
    pub(super) support: Option<Support>,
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
    /// It also returns, by class, the score of each instance when it was held out.
    pub(super) fn train(
        instances: &[&Instance],
        classes: &[(&String, &Vec<usize>)],
        settings: ClassifierSettings,
        rng: &mut Rng,
        resources: Resources,
    ) -> Result<(Self, Vec<Vec<f32>>), Error> {
        let (count, space) =
            (instances.len(), settings.space(instances.iter().copied(), resources)?);
        let mut order: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut order);
        // Each class has a machine for each fold that is held out, and last one for none.
        let labels = |class: usize, fold: usize| labels(classes[class].1, &order, fold);
        let (solutions, scales) = match classes.len() * (FOLDS + 1) {
            0 => Default::default(),
            machines => Training { space: &space, instances, settings, resources }
                .run(machines, |machine| labels(machine / (FOLDS + 1), machine % (FOLDS + 1)))?,
        };
        let (mut held_out, mut outcomes) = (Vec::new(), Vec::new());
        for (class, folds) in solutions.chunks(FOLDS + 1).enumerate() {
            let scores = Vec::from_iter(folds.iter().flat_map(|fold| fold.held_out.clone()));
            held_out.push(dense(&scores, count));
            let (whole, taught) = (
                labels(class, FOLDS),
                (0..FOLDS).filter(|&fold| labels(class, fold).contains(&1.0)),
            );
            let scores = taught.flat_map(|fold| &folds[fold].held_out);
            outcomes.push(scores.map(|&(at, score)| (score, whole[at as usize] > 0.0)).collect());
        }
        let whole = Vec::from_iter(solutions.iter().skip(FOLDS).step_by(FOLDS + 1));
        let multipliers = Vec::from_iter(whole.iter().map(|machine| &machine.multipliers[..]));
        let mut weights = space.zero_weights(classes.len());
        if space.standard.is_some() && !classes.is_empty() {
            let amounts = Vec::from_iter(multipliers.iter().map(|all| dense(all, count)));
            let embedding = space.patterns()..space.sizes().count();
            space.prepare(instances).add_to(&mut weights, &scales, &amounts, embedding);
        }
        let support = Some(Support::new(instances, &scales, &multipliers));
        let classes = itertools::izip!(classes, whole, fit_curves(&outcomes)).map(
            |(&(name, members), whole, curve)| {
                let members = FxHashSet::from_iter(members).len();
                Class { name: name.clone(), members, bias: whole.bias, curve }
            },
        );
        Ok((Self { settings, classes: classes.collect(), space, weights, support }, held_out))
    }

    /// Readies it to score, once it has been trained or read.
    pub(super) fn expand(&mut self, memory: u64) -> Result<(), OutOfMemory> {
        if let Some(support) = self.support.as_ref().filter(|all| all.is_expanded(&self.space)) {
            self.check_memory_for_weights(memory)?;
            support.expand(&self.space, &mut self.weights);
        }
        Ok(())
    }

    pub(super) fn check_memory_for_weights(&self, limit: u64) -> Result<(), OutOfMemory> {
        let (count, needed) =
            (self.classes.len(), self.space.weight_bytes(self.classes.len()) as u64);
        match needed > limit {
            true => Err(OutOfMemory::of("a classifier", count, "machines", needed, limit)),
            false => Ok(()),
        }
    }

    /// Each machine's score for each instance. One without a sample has none.
    pub(super) fn scores(&self, instances: &[Instance]) -> Vec<Vec<f32>> {
        if self.classes.is_empty() {
            return vec![Vec::new(); instances.len()];
        }
        let prepared = self.space.prepare(&Vec::from_iter(instances));
        let scales = prepared.scales();
        let mut products = prepared.products(&self.weights, &scales);
        if let Some(support) = self.support.as_ref().filter(|all| !all.is_expanded(&self.space)) {
            support.add_products(&self.space, (&prepared, &scales), &mut products);
        }
        let scores = |(sums, scale): (Vec<f32>, f32)| {
            let sums = self.classes.iter().zip(sums).filter(|_| scale > 0.0);
            sums.map(|(class, sum)| sum + class.bias).collect()
        };
        products.into_iter().zip(scales).map(scores).collect()
    }

    /// What the machines alone say of a sequence. Each judges by itself.
    pub(super) fn verdict(&self, scores: &[f32], range: Range<usize>) -> Verdict<'_> {
        let choices =
            Vec::from_iter(self.classes.iter().zip(scores).map(|(class, &score)| Choice {
                class: &class.name,
                score: score.into(),
                probability: class.curve.probability(score),
                nearest: None,
            }));
        let none_probability = choices.iter().map(|choice| 1.0 - choice.probability).product();
        Verdict {
            range,
            choices,
            none_probability,
            least_probability: none_probability,
            most_chosen: 1,
        }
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

/// The labels of a class with one fold held out, or none if `fold` is past the last. Positives and
/// negatives are dealt apart.
fn labels(members: &[usize], order: &[usize], fold: usize) -> Vec<f32> {
    let (mut labels, mut dealt) = (vec![-1.0; order.len()], [0, 0]);
    for &member in members {
        labels[member] = 1.0;
    }
    for &instance in order {
        let dealt = &mut dealt[usize::from(labels[instance] > 0.0)];
        if *dealt % FOLDS == fold {
            labels[instance] = 0.0;
        }
        *dealt += 1;
    }
    labels
}
