//! Machines as the instances that support them. That takes space for each instance, where weights
//! take it for each word of each machine.

use super::features::{Prepared, WeightGroup};
use super::smoothing::LANES;
use super::{FeatureSpace, Instance};
use crate::nn::add_scaled;

/// Machines score faster as weights. They are turned into those if that takes at most so many bytes.
const MOST_WEIGHT_BYTES: usize = 64 << 20;

/// It stands for the weights of the words. Those of an embedding are few, and are kept as they are.
pub(super) struct Support {
    /// They have no embeddings.
    pub instances: Vec<Instance>,
    /// For each machine, some of the instances with their multipliers, divided by their lengths.
    pub amounts: Vec<Vec<(u32, f32)>>,
}

/// An amount for each of `count` instances.
pub(super) fn dense(amounts: &[(u32, f32)], count: usize) -> Vec<f32> {
    let mut all = vec![0.0; count];
    for &(instance, amount) in amounts {
        all[instance as usize] = amount;
    }
    all
}

impl Support {
    /// Keeps the instances that have a multiplier in some machine. `scales` bring them to length 1.
    pub fn new(instances: &[&Instance], scales: &[f32], multipliers: &[&[(u32, f32)]]) -> Self {
        let mut kept = Vec::from_iter(multipliers.iter().copied().flatten().map(|&(at, _)| at));
        kept.sort_unstable();
        kept.dedup();
        let amount = |&(at, multiplier): &(u32, f32)| {
            (kept.partition_point(|&other| other < at) as u32, multiplier * scales[at as usize])
        };
        let words = |&at: &u32| Instance {
            parts: instances[at as usize].parts.clone(),
            embedding: Vec::new(),
        };
        Self {
            instances: kept.iter().map(words).collect(),
            amounts: multipliers.iter().map(|all| all.iter().map(amount).collect()).collect(),
        }
    }

    /// Whether [`Self::expand`] is worth its memory. Otherwise [`Self::add_products`] scores.
    pub fn is_expanded(&self, space: &FeatureSpace) -> bool {
        self.amounts.len() <= LANES || space.weight_bytes(self.amounts.len()) <= MOST_WEIGHT_BYTES
    }

    fn prepared<'a>(&'a self, space: &'a FeatureSpace) -> Prepared<'a> {
        space.prepare_words(&Vec::from_iter(&self.instances))
    }

    /// Adds the weights of the words.
    pub fn expand(&self, space: &FeatureSpace, weights: &mut [WeightGroup]) {
        let count = self.instances.len();
        let amounts = Vec::from_iter(self.amounts.iter().map(|amounts| dense(amounts, count)));
        self.prepared(space).add_to(weights, &vec![1.0; count], &amounts, 0..space.patterns());
    }

    /// Adds what those weights would add to `products[query][machine]`.
    pub fn add_products(
        &self,
        space: &FeatureSpace,
        (queries, scales): (&Prepared, &[f32]),
        products: &mut [Vec<f32>],
    ) {
        let tiles = products.chunks_mut(LANES).zip(scales.chunks(LANES));
        for ((products, scales), kernel) in tiles.zip(queries.products_with(&self.prepared(space)))
        {
            for (machine, amounts) in self.amounts.iter().enumerate() {
                let mut sums = [0.0; LANES];
                for &(instance, amount) in amounts {
                    add_scaled(&mut sums, amount, &kernel[instance as usize]);
                }
                for (products, sum, scale) in itertools::izip!(&mut *products, sums, scales) {
                    products[machine] += sum * scale;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::homology::kernel::Kernel;
    use crate::runtime::Vectors;

    #[test]
    fn instances_score_as_their_weights_do() {
        let mut rng = fastrand::Rng::with_seed(1);
        let instance = |parts: usize| Instance {
            parts: (0..=parts % 3).map(|_| (0..40).map(|_| rng.u8(..21)).collect()).collect(),
            embedding: Vec::new(),
        };
        let all = Vec::from_iter((0..50).map(instance));
        let (known, queries) = (Vec::from_iter(&all[..30]), Vec::from_iter(&all[30..]));
        let kernel = Kernel::Spatial { k: 1, t: 2, d: 3 };
        let space = FeatureSpace::new(kernel, 0.5, Vectors::widest()).unwrap();
        let multipliers = Vec::from_iter((0..20).map(|first| [(first, 1.0), (first + 5, -0.5)]));
        let multipliers = Vec::from_iter(multipliers.iter().map(|two| &two[..]));
        let support = Support::new(&known, &space.prepare(&known).scales(), &multipliers);
        let (queries, mut weights) = (space.prepare(&queries), space.zero_weights(20));
        let (scales, mut direct) = (queries.scales(), vec![vec![0.0; 20]; 20]);
        support.add_products(&space, (&queries, &scales), &mut direct);
        support.expand(&space, &mut weights);
        let gram = space.gram(&Vec::from_iter(&all));
        for (query, expanded) in queries.products(&weights, &scales).iter().enumerate() {
            for (machine, scores) in direct[query].iter().zip(expanded).enumerate() {
                let expected = gram[30 + query][machine] - 0.5 * gram[30 + query][machine + 5];
                assert!((scores.0 - expected).abs() < 1e-4 && (scores.1 - expected).abs() < 1e-4);
            }
        }
    }
}
