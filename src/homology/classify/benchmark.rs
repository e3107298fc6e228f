//! The remote-homology benchmark: detect a held-out family from the rest of its superfamily.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fit::Training;
use super::one_vs_rest::check_both_kinds;
use super::{ClassifierSettings, Instance, roc_area};
use crate::error::Error;
use crate::formats::tables::membership::Task;
use crate::runtime::Resources;

#[derive(Clone, Debug, Serialize)]
pub struct FamilyResult {
    pub family: String,
    /// Its members among the test sequences.
    pub positives: usize,
    /// The area under the whole curve.
    pub roc: f64,
    /// The area up to the 50th false positive.
    pub roc50: f64,
    /// The score of each test sequence, in the order of [`Task::test`].
    #[serde(skip)]
    pub scores: Vec<f32>,
}

/// Trains and scores every task, on the current rayon pool. Only the machines score. The search
/// and the built-in strangers stay out, since both come from SCOP40, which holds relatives of the tests.
pub fn benchmark(
    instances: &[Instance],
    tasks: &[Task],
    settings: ClassifierSettings,
    resources: Resources,
) -> Result<Vec<FamilyResult>, Error> {
    let mut labels = Vec::new();
    for Task { name, train, test } in tasks {
        check_both_kinds(
            name,
            train.iter().map(|member| member.1),
            ["positives to train on", "negatives to train on"],
        )?;
        check_both_kinds(
            name,
            test.iter().map(|member| member.1),
            ["positives to test on", "negatives to test on"],
        )?;
        let mut signs = vec![0.0; instances.len()];
        for &(instance, is_positive) in train {
            signs[instance] = if is_positive { 1.0 } else { -1.0 }
        }
        labels.push(signs);
    }
    let is_trained_on = |&at: &usize| labels.iter().any(|signs| signs[at] != 0.0);
    let space = settings
        .space((0..instances.len()).filter(is_trained_on).map(|at| &instances[at]), resources)?;
    let instances = &Vec::from_iter(instances);
    let (solutions, _) = Training { space: &space, instances, settings, resources }
        .run(labels.len(), |task| labels[task].clone())?;
    let results = tasks.iter().zip(solutions).map(|(task, solution)| {
        let scores = FxHashMap::from_iter(solution.held_out);
        let scored: Vec<(f32, bool)> = task
            .test
            .iter()
            .map(|&(instance, is_positive)| (scores[&(instance as u32)], is_positive))
            .collect();
        FamilyResult {
            family: task.name.clone(),
            positives: scored.iter().filter(|score| score.1).count(),
            roc: roc_area(&scored, usize::MAX),
            roc50: roc_area(&scored, 50),
            scores: scored.into_iter().map(|score| score.0).collect(),
        }
    });
    Ok(results.collect())
}
