//! The support vector machine, solved as LIBSVM solves it: sequential minimal optimisation with
//! second-order choice of pairs (Fan, Chen and Lin 2005).
//!
//! The whole Gram matrix is at hand, so each step is two passes over contiguous rows, on vectors.
//! With signed multipliers β = yα and residuals r = y - Kβ, a step moves β from the instance with
//! a low residual to the one with the highest, until those that can move differ by [`TOLERANCE`].

use fearless_simd::{Select, Simd, SimdBase, SimdMask, dispatch, f32x16};

use crate::nn::Matrix;
use crate::runtime::{Vectors, stop_if_interrupted};

/// LIBSVM's default.
pub const TOLERANCE: f32 = 1e-3;
/// The same at every vector width, so that all make the same choices.
const LANES: usize = 16;
/// Equal instances have no curvature between them.
const LEAST_CURVATURE: f32 = 1e-6;
/// Rounding can keep a hard problem from ever settling.
const MOST_STEPS_PER_EXAMPLE: usize = 1_000;

/// The state of one machine over the instances of one matrix.
#[derive(Clone, Debug)]
pub struct Machine {
    /// 1 for a positive, -1 for a negative, and 0 for an instance that is only scored.
    pub labels: Vec<f32>,
    /// Each instance's multiplier, with the sign of its label.
    pub multipliers: Vec<f32>,
    /// Each instance's score, less the bias.
    pub sums: Vec<f32>,
}

impl Machine {
    pub fn new(labels: Vec<f32>) -> Self {
        Self { multipliers: vec![0.0; labels.len()], sums: vec![0.0; labels.len()], labels }
    }

    /// Whether an instance's multiplier can rise, and whether it can fall.
    fn freedom(&self, instance: usize, cost: f32) -> [bool; 2] {
        let (bound, multiplier) = (self.labels[instance] * cost, self.multipliers[instance]);
        [multiplier < bound.max(0.0), multiplier > bound.min(0.0)]
    }

    /// The highest residual that can rise and the lowest that can fall.
    fn extremes(&self, cost: f32) -> [f32; 2] {
        let residuals = |way: usize| {
            (0..self.labels.len())
                .filter(move |&at| self.freedom(at, cost)[way])
                .map(|at| self.labels[at] - self.sums[at])
        };
        [residuals(0).fold(f32::NEG_INFINITY, f32::max), residuals(1).fold(f32::INFINITY, f32::min)]
    }

    /// How far it is from the optimum; at most [`TOLERANCE`] once solved.
    pub fn violation(&self, cost: f32) -> f32 {
        let [highest, lowest] = self.extremes(cost);
        highest - lowest
    }

    /// Sums are rounded once more than the residuals were, so it allows twice the tolerance.
    pub fn is_solved(&self, cost: f32) -> bool {
        self.violation(cost) <= 2.0 * TOLERANCE
    }

    /// What is added to `sums` to give scores.
    pub fn bias(&self, cost: f32) -> f32 {
        let free = (0..self.labels.len()).filter(|&at| self.freedom(at, cost) == [true; 2]);
        let residuals: Vec<f64> =
            free.map(|at| f64::from(self.labels[at] - self.sums[at])).collect();
        if residuals.is_empty() {
            let finite = self.extremes(cost).into_iter().filter(|extreme| extreme.is_finite());
            return finite.clone().sum::<f32>() / finite.count().max(1) as f32;
        }
        (residuals.iter().sum::<f64>() / residuals.len() as f64) as f32
    }

    /// Optimises from the present state. `cost` is LIBSVM's C. Zeros pad each row of `gram` to whole vectors.
    /// It gives up after many steps, and [`Self::is_solved`] then tells.
    pub fn solve(&mut self, gram: &Matrix, cost: f32, vectors: Vectors) {
        stop_if_interrupted();
        dispatch!(vectors.level, simd => self.solve_with(simd, gram, cost));
    }

    #[inline(always)]
    fn solve_with<S: Simd>(&mut self, simd: S, gram: &Matrix, cost: f32) {
        let padded = |value: &dyn Fn(usize) -> f32, padding: f32| -> Vec<f32> {
            (0..gram.columns).map(|at| if at < gram.rows() { value(at) } else { padding }).collect()
        };
        // Added to a residual, these hide the instances that cannot move.
        let barrier = |is_free: bool, way: usize| {
            if is_free { 0.0 } else { [f32::NEG_INFINITY, f32::INFINITY][way] }
        };
        let mut barriers = [0, 1].map(|way| {
            padded(&|at| barrier(self.freedom(at, cost)[way], way), barrier(false, way))
        });
        let mut residuals = padded(&|at| self.labels[at] - self.sums[at], 0.0);
        let diagonal = padded(&|at| gram[at][at], 0.0);
        let mut last_step = (0.0, &diagonal[..], &diagonal[..]);
        for _ in 0..=MOST_STEPS_PER_EXAMPLE * gram.rows() {
            let step = std::mem::replace(&mut last_step, (0.0, &diagonal, &diagonal));
            let (highest, i) = step_and_find_highest(simd, &mut residuals, step, &barriers[0]);
            let Some(j) = highest.is_finite().then(|| &gram[i]).and_then(|row| {
                best_partner(simd, (highest, diagonal[i]), row, &residuals, &diagonal, &barriers[1])
            }) else {
                break;
            };
            let curvature = (diagonal[i] + diagonal[j] - 2.0 * gram[i][j]).max(LEAST_CURVATURE);
            let (top, bottom) =
                ((self.labels[i] * cost).max(0.0), (self.labels[j] * cost).min(0.0));
            let (room_above, room_below) =
                (top - self.multipliers[i], self.multipliers[j] - bottom);
            let amount = ((highest - residuals[j]) / curvature).min(room_above).min(room_below);
            self.multipliers[i] =
                if amount == room_above { top } else { self.multipliers[i] + amount };
            self.multipliers[j] =
                if amount == room_below { bottom } else { self.multipliers[j] - amount };
            for (at, way) in [(i, 0), (i, 1), (j, 0), (j, 1)] {
                barriers[way][at] = barrier(self.freedom(at, cost)[way], way);
            }
            last_step = (amount, &gram[i], &gram[j]);
        }
        step_and_find_highest(simd, &mut residuals, last_step, &barriers[0]);
        for (at, sum) in self.sums.iter_mut().enumerate() {
            *sum = self.labels[at] - residuals[at];
        }
    }
}

/// The highest value so far in each lane, and the group of lanes where it stood.
struct Highest<S: Simd> {
    values: f32x16<S>,
    groups: f32x16<S>,
}

impl<S: Simd> Highest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { values: f32x16::splat(simd, f32::NEG_INFINITY), groups: f32x16::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn see(&mut self, simd: S, values: f32x16<S>, group: usize) {
        let is_higher = values.simd_gt(self.values);
        if is_higher.any_true() {
            self.groups = is_higher.select(f32x16::splat(simd, group as f32), self.groups);
            self.values = is_higher.select(values, self.values);
        }
    }

    #[inline(always)]
    fn finish(self) -> (f32, usize) {
        let (values, groups) = (self.values.to_array(), self.groups.to_array());
        let lane =
            (0..LANES).fold(0, |best, lane| if values[lane] > values[best] { lane } else { best });
        (values[lane], groups[lane] as usize * LANES + lane)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], group: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[group * LANES..][..LANES])
}

/// Applies the last step to the residuals, and finds the highest that can rise.
#[inline(always)]
fn step_and_find_highest<S: Simd>(
    simd: S,
    residuals: &mut [f32],
    (amount, raised, lowered): (f32, &[f32], &[f32]),
    barriers: &[f32],
) -> (f32, usize) {
    let mut highest = Highest::new(simd);
    for (group, residuals) in residuals.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let moved = load(simd, residuals, 0)
            - (load(simd, raised, group) - load(simd, lowered, group)) * amount;
        moved.store_slice(residuals);
        highest.see(simd, moved + load(simd, barriers, group), group);
    }
    highest.finish()
}

/// The instance that can fall and would gain most from a step, unless the optimum is reached.
#[inline(always)]
fn best_partner<S: Simd>(
    simd: S,
    (highest, self_product): (f32, f32),
    row: &[f32],
    residuals: &[f32],
    diagonal: &[f32],
    barriers: &[f32],
) -> Option<usize> {
    let (zero, least) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, LEAST_CURVATURE));
    let (mut best, mut widest) = (Highest::new(simd), zero);
    for group in 0..row.len() / LANES {
        let gap = (f32x16::splat(simd, highest)
            - (load(simd, residuals, group) + load(simd, barriers, group)))
        .max(zero);
        let curvature =
            (load(simd, diagonal, group) + self_product - load(simd, row, group) * 2.0).max(least);
        widest = widest.max(gap);
        best.see(simd, gap * gap / curvature, group);
    }
    (widest.reduce_max() > TOLERANCE).then(|| best.finish().1)
}
