//! Trains many machines on one set of instances, in bounded memory.
//!
//! If the Gram matrix fits, each machine is solved on it at once. Otherwise the instances are dealt
//! into blocks that fit, again and again. Each block is solved with the rest held fixed, which the
//! weights stand in for. That converges to the same optimum.

use fastrand::Rng;
use rayon::prelude::*;

use super::features::{Prepared, WeightGroup};
use super::smoothing::LANES;
use super::svm::Machine;
use super::{ClassifierSettings, FeatureSpace, Instance};
use crate::error::{Error, OutOfMemory};
use crate::runtime::Resources;

/// Past this many instances, blocks take less time than one matrix.
const LARGEST_MATRIX: usize = 16_000;
const BLOCK: usize = 4_000;
const SMALLEST_BLOCK: usize = 32;
/// Margins are 1, so this is too little to change a ranking.
const TOLERANCE_OVER_BLOCKS: f32 = 0.05;
const MOST_ROUNDS: usize = 30;

pub(super) struct Training<'a> {
    pub space: &'a FeatureSpace,
    pub instances: &'a [&'a Instance],
    pub settings: ClassifierSettings,
    pub resources: Resources,
}

impl Training<'_> {
    /// Solves a machine for each list of labels. The weights are those of the first `kept`, at least.
    pub fn run(
        &self,
        labels: Vec<Vec<f32>>,
        kept: usize,
    ) -> Result<(Vec<Machine>, Vec<WeightGroup>), Error> {
        let mut machines: Vec<Machine> = labels.into_iter().map(Machine::new).collect();
        let fitting = (self.resources.memory / 2 / size_of::<f32>() as u64).isqrt() as usize;
        if self.instances.len() > fitting.min(LARGEST_MATRIX) {
            let mut weights = self.zero_weights(machines.len(), kept)?;
            self.in_blocks(&mut machines, &mut weights, fitting.clamp(SMALLEST_BLOCK, BLOCK));
            return Ok((machines, weights));
        }
        let mut weights = self.zero_weights(kept, kept)?;
        let prepared = self.space.prepare(self.instances);
        let (gram, scales) = prepared.gram();
        let started = std::time::Instant::now();
        machines
            .par_iter_mut()
            .for_each(|machine| machine.solve(&gram, self.settings.cost, self.resources.vectors));
        log::debug!(
            "machines={} solver_seconds={}",
            machines.len(),
            started.elapsed().as_secs_f64()
        );
        if kept > 0 {
            prepared.add_to(
                &mut weights,
                &scales,
                &Vec::from_iter(machines[..kept].iter().map(|machine| machine.multipliers.clone())),
            );
        }
        Ok((machines, weights))
    }

    fn zero_weights(&self, machines: usize, classes: usize) -> Result<Vec<WeightGroup>, Error> {
        let needed = (machines.next_multiple_of(LANES)
            * self.space.sizes().sum::<usize>()
            * size_of::<f32>()) as u64;
        let limit = self.resources.memory / 2;
        if needed > limit {
            return Err(
                OutOfMemory::of("a classifier", classes.max(1), "classes", needed, limit).into()
            );
        }
        Ok((0..machines.div_ceil(LANES))
            .map(|_| self.space.sizes().map(|words| vec![[0.0; LANES]; words]).collect())
            .collect())
    }

    fn prepare(&self, members: &[usize]) -> Prepared<'_> {
        self.space.prepare(&Vec::from_iter(members.iter().map(|&member| self.instances[member])))
    }

    fn in_blocks(&self, machines: &mut [Machine], weights: &mut [WeightGroup], block: usize) {
        let all: Vec<usize> = (0..self.instances.len()).collect();
        let scales: Vec<f32> =
            all.chunks(block).flat_map(|members| self.prepare(members).scales()).collect();
        let (mut rng, mut active) = (Rng::with_seed(self.settings.seed), all.clone());
        for round in 1..=MOST_ROUNDS {
            rng.shuffle(&mut active);
            for members in active.chunks(active.len().div_ceil(active.len().div_ceil(block))) {
                self.solve_block(members, machines, weights);
            }
            for (members, scales) in all.chunks(block).zip(scales.chunks(block)) {
                for (&member, sums) in
                    members.iter().zip(self.prepare(members).products(weights, scales))
                {
                    machines
                        .iter_mut()
                        .zip(sums)
                        .for_each(|(machine, sum)| machine.sums[member] = sum);
                }
            }
            let violation = machines
                .iter()
                .map(|machine| machine.violation(self.settings.cost))
                .fold(0.0, f32::max);
            log::info!(
                "round {round}: {} sequences in play, {violation:.3} from the optimum",
                active.len()
            );
            active = self.still_in_play(machines);
            if violation <= TOLERANCE_OVER_BLOCKS || active.is_empty() {
                return;
            }
        }
        log::warn!("training stopped short of the optimum; more memory or a lower -C would help");
    }

    fn solve_block(
        &self,
        members: &[usize],
        machines: &mut [Machine],
        weights: &mut [WeightGroup],
    ) {
        let prepared = self.prepare(members);
        let (gram, scales) = prepared.gram();
        let sums = prepared.products(weights, &scales);
        let solve = |(index, whole): (usize, &mut Machine)| {
            let pick =
                |values: &[f32]| Vec::from_iter(members.iter().map(|&member| values[member]));
            let mut part = Machine {
                labels: pick(&whole.labels),
                multipliers: pick(&whole.multipliers),
                sums: sums.iter().map(|sums| sums[index]).collect(),
            };
            part.solve(&gram, self.settings.cost, self.resources.vectors);
            let change = |(&member, new): (&usize, f32)| {
                new - std::mem::replace(&mut whole.multipliers[member], new)
            };
            members.iter().zip(part.multipliers).map(change).collect()
        };
        let changes: Vec<Vec<f32>> = machines.par_iter_mut().enumerate().map(solve).collect();
        prepared.add_to(weights, &scales, &changes);
    }

    /// An instance that is well clear of every margin, and supports none, sits the next round out.
    fn still_in_play(&self, machines: &[Machine]) -> Vec<usize> {
        let biases: Vec<f32> =
            machines.iter().map(|machine| machine.bias(self.settings.cost)).collect();
        let matters = |at: usize, (machine, bias): (&Machine, &f32)| {
            machine.multipliers[at] != 0.0
                || (machine.labels[at] != 0.0
                    && machine.labels[at] * (machine.sums[at] + bias) < 1.0)
        };
        (0..self.instances.len())
            .filter(|&at| machines.iter().zip(&biases).any(|machine| matters(at, machine)))
            .collect()
    }
}
