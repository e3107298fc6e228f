//! Trains many machines on one set of instances.
//!
//! Up to a fixed number of instances, each machine is solved at once on their Gram matrix. More are
//! dealt into blocks, again and again. Each block is solved with the rest held fixed, which the
//! weights stand in for. That converges to the same optimum, but not to the same bytes, so the
//! choice never depends on the machine.

use fastrand::Rng;
use rayon::prelude::*;

use super::features::{Prepared, WeightGroup};
use super::svm::Machine;
use super::{ClassifierSettings, FeatureSpace, Instance};
use crate::error::{Error, OutOfMemory};
use crate::runtime::Resources;

/// Past this many instances, blocks take less time than one matrix.
const LARGEST_MATRIX: usize = 16_000;
const BLOCK: usize = 4_000;
/// Margins are 1, so this is too little to change a ranking.
const TOLERANCE_OVER_BLOCKS: f32 = 0.05;
const MOST_ROUNDS: usize = 30;
/// The most that a machine takes for each instance, while it is solved or afterwards.
const BYTES_PER_MULTIPLIER: usize = 12;
const BYTES_PER_RESIDUE: usize = 10;
const SHORT_OF_OPTIMUM: &str = "stopped short of the optimum; a lower -C would help";

pub struct Training<'a> {
    pub space: &'a FeatureSpace,
    pub instances: &'a [&'a Instance],
    pub settings: ClassifierSettings,
    pub resources: Resources,
}

/// What is kept of a machine. The indices are those of instances, in order.
pub struct Solution {
    pub bias: f32,
    /// Those that are not zero.
    pub multipliers: Vec<(u32, f32)>,
    /// The scores of the instances that had no label.
    pub held_out: Vec<(u32, f32)>,
    is_solved: bool,
}

impl Solution {
    fn of(machine: &Machine, cost: f32) -> Self {
        let bias = machine.bias(cost);
        let multipliers = (0..).zip(machine.multipliers.iter().copied());
        let unlabelled =
            (0..).zip(&machine.sums).filter(|&(at, _)| machine.labels[at as usize] == 0.0);
        Self {
            bias,
            multipliers: multipliers.filter(|&(_, multiplier)| multiplier != 0.0).collect(),
            held_out: unlabelled.map(|(at, sum)| (at, sum + bias)).collect(),
            is_solved: machine.is_solved(cost),
        }
    }
}

impl Training<'_> {
    /// Solves `count` machines, whose labels are as [`Machine::labels`]. It also returns the factor
    /// that brings each instance to length 1.
    pub fn run(
        &self,
        count: usize,
        labels: impl Fn(usize) -> Vec<f32> + Sync,
    ) -> Result<(Vec<Solution>, Vec<f32>), Error> {
        self.check_memory(count)?;
        if self.instances.len() > LARGEST_MATRIX {
            return Ok(self.in_blocks((0..count).map(labels), BLOCK));
        }
        let (gram, scales) = self.space.prepare(self.instances).gram();
        let (started, cost) = (std::time::Instant::now(), self.settings.cost);
        let solve = |index: usize| {
            let mut machine = Machine::new(labels(index));
            machine.solve(&gram, cost, self.resources.vectors);
            Solution::of(&machine, cost)
        };
        let solutions: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(solve).collect();
        log::debug!("machines={count} solver_seconds={}", started.elapsed().as_secs_f64());
        let unsolved = solutions.iter().filter(|solution| !solution.is_solved).count();
        if unsolved > 0 {
            log::warn!("{unsolved} of {count} machines {SHORT_OF_OPTIMUM}");
        }
        Ok((solutions, scales))
    }

    fn check_memory(&self, machines: usize) -> Result<(), OutOfMemory> {
        let (count, limit) = (self.instances.len(), self.resources.memory);
        let residues: usize = self.instances.iter().flat_map(|one| &one.parts).map(Vec::len).sum();
        let needed = |share: f64| {
            let count = (share * count as f64) as usize;
            let (side, weights) = match count {
                ..=LARGEST_MATRIX => (count, 0),
                _ => (BLOCK, self.space.weight_bytes(machines)),
            };
            size_of::<f32>() * side * side
                + weights
                + BYTES_PER_MULTIPLIER * machines * count
                + BYTES_PER_RESIDUE * (share * residues as f64) as usize
        };
        let shares = (1..=100).map(|percent| f64::from(percent) / 100.0);
        let fitting = shares.take_while(|&share| needed(share) as u64 <= limit).last();
        let percent = 100.0 * fitting.unwrap_or(0.0);
        let advice = format!("about {percent:.0}% of them would fit");
        OutOfMemory::check(
            &format!("training on {count} sequences, with the added negatives,"),
            needed(1.0),
            limit,
            &advice,
        )
    }

    fn prepare(&self, members: &[usize]) -> Prepared<'_> {
        self.space.prepare(&Vec::from_iter(members.iter().map(|&member| self.instances[member])))
    }

    /// As [`Self::run`], in blocks of some size.
    pub fn in_blocks(
        &self,
        labels: impl Iterator<Item = Vec<f32>>,
        block: usize,
    ) -> (Vec<Solution>, Vec<f32>) {
        let machines = &mut Vec::from_iter(labels.map(Machine::new));
        let weights = &mut self.space.zero_weights(machines.len());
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
                break;
            }
            if round == MOST_ROUNDS {
                log::warn!("training {SHORT_OF_OPTIMUM}");
            }
        }
        (machines.iter().map(|machine| Solution::of(machine, self.settings.cost)).collect(), scales)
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
        prepared.add_to(weights, &scales, &changes, 0..self.space.sizes().count());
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
