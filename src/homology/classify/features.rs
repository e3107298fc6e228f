//! Instances as vectors over the words of a kernel's patterns, and the products of those vectors.
//!
//! Every product is of a sparse vector with a dense table of sixteen smoothed vectors, one pattern
//! at a time so that the table stays in cache. Sums are made in one order, on any machine.
//! An embedding counts as one more pattern, which is not smoothed and weighs as much as the rest.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, dispatch, f32x16};
use rayon::prelude::*;

use super::embedding::Standard;
use super::smoothing::{LANES, Lanes, Smoothing};
use crate::error::{Error, require};
use crate::homology::kernel::{Kernel, Pattern, Tally};
use crate::nn::{Matrix, add_scaled};
use crate::protein::Sequence;
use crate::runtime::{Vectors, stop_if_interrupted};

const MOST_LETTERS: usize = 5;
const MOST_SMOOTHED_LETTERS: usize = 4;

/// A protein as the classifier sees it: the mean of its parts' vectors, each of length 1.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Instance {
    /// The codes of the protein, and of any neighbours.
    pub parts: Vec<Vec<u8>>,
    /// A language model's summary of it, if there is one.
    pub embedding: Vec<f32>,
}

impl Instance {
    /// The codes of the protein itself.
    pub fn codes(&self) -> &[u8] {
        self.parts.first().map_or(&[], Vec::as_slice)
    }
}

impl From<&Sequence> for Instance {
    fn from(sequence: &Sequence) -> Self {
        sequence.codes().into()
    }
}

impl From<Vec<u8>> for Instance {
    fn from(codes: Vec<u8>) -> Self {
        Self { parts: vec![codes], embedding: Vec::new() }
    }
}

/// Words with their amounts.
type Sparse = Vec<(u32, f32)>;

/// The weights of sixteen machines: by pattern, then by word. An empty table stands for zeros.
pub(super) type WeightGroup = Vec<Vec<Lanes>>;

/// A kernel's patterns, with the smoothing of their letters.
pub struct FeatureSpace {
    patterns: Vec<Pattern>,
    smoothing: Option<Smoothing>,
    pub(super) standard: Option<Standard>,
    vectors: Vectors,
}

/// Instances whose parts have been weighed.
pub(super) struct Prepared<'a> {
    space: &'a FeatureSpace,
    instances: Vec<(&'a Instance, Vec<f32>)>,
    /// Empty without a language model.
    embeddings: Vec<Sparse>,
}

impl FeatureSpace {
    /// `smoothing` is the power of BLOSUM62's odds in half bits; 0 gives the exact kernel.
    pub fn new(kernel: Kernel, smoothing: f64, vectors: Vectors) -> Result<Self, Error> {
        let patterns = kernel.patterns()?;
        let most = if smoothing > 0.0 { MOST_SMOOTHED_LETTERS } else { MOST_LETTERS };
        require!(
            patterns.iter().all(|pattern| pattern.offsets.len() <= most),
            "a classifier takes samples of up to {MOST_LETTERS} letters (k·t), or {MOST_SMOOTHED_LETTERS} with smoothing"
        );
        Ok(Self {
            patterns,
            smoothing: (smoothing > 0.0).then(|| Smoothing::new(smoothing)),
            standard: None,
            vectors,
        })
    }

    /// The number of words of each pattern.
    pub(super) fn sizes(&self) -> impl Iterator<Item = usize> {
        self.patterns
            .iter()
            .map(|pattern| pattern.words() as usize)
            .chain(self.standard.as_ref().map(|standard| standard.0.len()))
    }

    /// The number of its patterns, without the embedding.
    pub(super) fn patterns(&self) -> usize {
        self.patterns.len()
    }

    pub(super) fn weight_bytes(&self, machines: usize) -> usize {
        machines.next_multiple_of(LANES) * self.sizes().sum::<usize>() * size_of::<f32>()
    }

    /// The tables are empty until something is added to them.
    pub(super) fn zero_weights(&self, machines: usize) -> Vec<WeightGroup> {
        vec![vec![Vec::new(); self.sizes().count()]; machines.div_ceil(LANES)]
    }

    /// The normalised kernel of every pair, on the current rayon pool.
    #[cfg(test)]
    pub fn gram(&self, instances: &[&Instance]) -> Matrix {
        self.prepare(instances).gram().0
    }

    /// Without their embeddings.
    pub(super) fn prepare_words<'a>(&'a self, instances: &[&'a Instance]) -> Prepared<'a> {
        let weigh = |tally: &mut Tally<f32>, &instance: &&'a Instance| {
            let mut weight = |codes: &[u8]| {
                let squares = self
                    .patterns
                    .iter()
                    .flat_map(|pattern| vector(tally, pattern, [(codes, 1.0)]))
                    .map(|(_, amount)| amount * amount);
                reciprocal_length(squares.sum())
            };
            match &instance.parts[..] {
                [_] => (instance, vec![1.0]),
                parts => (instance, parts.iter().map(|codes| weight(codes)).collect()),
            }
        };
        let instances = instances.par_iter().map_init(Tally::default, weigh).collect();
        Prepared { space: self, instances, embeddings: Vec::new() }
    }

    pub(super) fn prepare<'a>(&'a self, instances: &[&'a Instance]) -> Prepared<'a> {
        let mut prepared = self.prepare_words(instances);
        if let Some(standard) = &self.standard {
            let embedding = |((instance, _), scale): (&(&Instance, _), f32)| {
                let scores = || standard.z_scores(instance);
                let factor = reciprocal_length(scores().map(|z| (z * scale).powi(2)).sum());
                (0..).zip(scores().map(|z| z * factor)).collect()
            };
            prepared.embeddings =
                prepared.instances.iter().zip(prepared.scales()).map(embedding).collect();
        }
        prepared
    }

    /// Tells whether it changed the table.
    fn smooth(&self, pattern: usize, table: &mut [Lanes]) -> bool {
        stop_if_interrupted();
        let smoothing = self.smoothing.as_ref().filter(|_| pattern < self.patterns.len());
        smoothing
            .inspect(
                |smoothing| dispatch!(self.vectors.level, simd => smoothing.apply(simd, table)),
            )
            .is_some()
    }

    fn dot(&self, vector: &Sparse, table: &[Lanes]) -> Lanes {
        dispatch!(self.vectors.level, simd => dot(simd, vector, table))
    }

    /// Lets `read` see up to sixteen vectors smoothed in a table, which is zero before and after.
    fn with_table<R>(
        &self,
        table: &mut Vec<Lanes>,
        (pattern, size): (usize, usize),
        vectors: &[Sparse],
        read: impl FnOnce(&[Lanes]) -> R,
    ) -> R {
        table.resize(size, [0.0; LANES]);
        let entries = || {
            vectors.iter().enumerate().flat_map(|(lane, vector)| {
                vector.iter().map(move |&(word, amount)| (word as usize, lane, amount))
            })
        };
        entries().for_each(|(word, lane, amount)| table[word][lane] = amount);
        let is_smoothed = self.smooth(pattern, table);
        let result = read(table);
        match is_smoothed {
            true => table.fill([0.0; LANES]),
            false => entries().for_each(|(word, lane, _)| table[word][lane] = 0.0),
        }
        result
    }
}

fn reciprocal_length(square: f32) -> f32 {
    if square > 0.0 { square.sqrt().recip() } else { 0.0 }
}

/// Two running sums hide the latency of addition.
#[inline(always)]
fn dot<S: Simd>(simd: S, vector: &Sparse, table: &[Lanes]) -> Lanes {
    let mut sums = [f32x16::splat(simd, 0.0); 2];
    let (pairs, last) = vector.as_chunks::<2>();
    for pair in pairs {
        for (sum, &(word, amount)) in sums.iter_mut().zip(pair) {
            *sum += f32x16::load_array_ref(simd, &table[word as usize]) * amount;
        }
    }
    for &(word, amount) in last {
        sums[0] += f32x16::load_array_ref(simd, &table[word as usize]) * amount;
    }
    (sums[0] + sums[1]).to_array()
}

/// The vector of some weighted parts, within one pattern.
fn vector<'a>(
    tally: &mut Tally<f32>,
    pattern: &Pattern,
    parts: impl IntoIterator<Item = (&'a [u8], f32)>,
) -> Sparse {
    let scale = (pattern.weight as f32).sqrt();
    tally.count(pattern, parts).map(|(word, amount)| (word, scale * amount)).collect()
}

impl Prepared<'_> {
    fn vectors(&self, pattern: usize) -> Vec<Sparse> {
        let Some(pattern) = self.space.patterns.get(pattern) else {
            return self.embeddings.clone();
        };
        let count = |tally: &mut Tally<f32>, (instance, weights): &(&Instance, Vec<f32>)| {
            let parts = instance.parts.iter().map(Vec::as_slice);
            vector(tally, pattern, parts.zip(weights.iter().copied()))
        };
        self.instances.par_iter().map_init(Tally::default, count).collect()
    }

    /// The normalised Gram matrix, and the factor that brings each instance to length 1.
    pub fn gram(&self) -> (Matrix, Vec<f32>) {
        let (space, size) = (self.space, self.instances.len());
        let mut matrix = Matrix::zeros(size, size.max(1).next_multiple_of(LANES));
        let (stride, values) = (matrix.columns, &mut matrix.values);
        for (pattern, words) in space.sizes().enumerate() {
            let vectors = self.vectors(pattern);
            values
                .par_chunks_mut(LANES * stride)
                .zip(vectors.par_chunks(LANES))
                .enumerate()
                .for_each_init(Vec::new, |table, (tile, (rows, tile_vectors))| {
                    space.with_table(table, (pattern, words), tile_vectors, |table| {
                        for (column, other) in vectors.iter().enumerate().skip(tile * LANES) {
                            rows.chunks_mut(stride)
                                .zip(space.dot(other, table))
                                .for_each(|(row, product)| row[column] += product);
                        }
                    });
                });
        }
        let scales: Vec<f32> =
            (0..size).map(|at| reciprocal_length(values[at * stride + at])).collect();
        for (row, column) in (0..size).flat_map(|row| (row..size).map(move |column| (row, column)))
        {
            values[row * stride + column] *= scales[row] * scales[column];
            values[column * stride + row] = values[row * stride + column];
        }
        (matrix, scales)
    }

    /// The factor that brings each instance to length 1, without the rest of the matrix.
    pub fn scales(&self) -> Vec<f32> {
        let (space, mut squares) = (self.space, vec![0.0; self.instances.len()]);
        for (pattern, words) in space.sizes().enumerate() {
            squares
                .par_chunks_mut(LANES)
                .zip(self.vectors(pattern).par_chunks(LANES))
                .for_each_init(Vec::new, |table, (squares, tile_vectors)| {
                    space.with_table(table, (pattern, words), tile_vectors, |table| {
                        squares.iter_mut().enumerate().for_each(|(lane, square)| {
                            *square += space.dot(&tile_vectors[lane], table)[lane]
                        });
                    });
                });
        }
        squares.into_iter().map(reciprocal_length).collect()
    }

    /// For each instance, its product with each machine's weights.
    pub fn products(&self, weights: &[WeightGroup], scales: &[f32]) -> Vec<Vec<f32>> {
        let mut products = vec![vec![0.0; weights.len() * LANES]; self.instances.len()];
        for index in 0..self.space.sizes().count() {
            let vectors = self.vectors(index);
            let groups = weights.iter().enumerate();
            for (group, weights) in groups.filter(|(_, weights)| !weights[index].is_empty()) {
                products.par_iter_mut().zip(&vectors).zip(scales).for_each(
                    |((products, vector), scale)| {
                        let parts = self.space.dot(vector, &weights[index]);
                        products[group * LANES..]
                            .iter_mut()
                            .zip(parts)
                            .for_each(|(product, part)| *product += part * scale);
                    },
                );
            }
        }
        products
    }

    /// For each sixteen instances, the products of their words with those of each of some others.
    pub fn products_with(&self, others: &Self) -> Vec<Vec<Lanes>> {
        let (space, tiles) = (self.space, self.instances.len().div_ceil(LANES));
        let mut products = vec![vec![[0.0; LANES]; others.instances.len()]; tiles];
        for pattern in space.sizes().enumerate().take(space.patterns()) {
            let (own, others) = (self.vectors(pattern.0), others.vectors(pattern.0));
            let tiles = products.par_iter_mut().zip(own.par_chunks(LANES));
            tiles.for_each_init(Vec::new, |table, (products, tile)| {
                space.with_table(table, pattern, tile, |table| {
                    for (products, other) in products.iter_mut().zip(&others) {
                        add_scaled(products, 1.0, &space.dot(other, table));
                    }
                });
            });
        }
        products
    }

    /// Adds each instance to each machine's weights for some patterns, times `amounts[machine][instance]`.
    pub fn add_to(
        &self,
        weights: &mut [WeightGroup],
        scales: &[f32],
        amounts: &[Vec<f32>],
        patterns: Range<usize>,
    ) {
        for (index, size) in self.space.sizes().enumerate().take(patterns.end).skip(patterns.start)
        {
            let vectors = self.vectors(index);
            weights.par_iter_mut().zip(amounts.par_chunks(LANES)).for_each(|(weights, amounts)| {
                let mut table = vec![[0.0; LANES]; size];
                for (instance, (vector, scale)) in vectors.iter().zip(scales).enumerate() {
                    let amounts: Lanes = std::array::from_fn(|lane| {
                        amounts.get(lane).map_or(0.0, |amounts| amounts[instance] * scale)
                    });
                    if amounts == [0.0; LANES] {
                        continue;
                    }
                    for &(word, count) in vector {
                        table[word as usize]
                            .iter_mut()
                            .zip(amounts)
                            .for_each(|(weight, amount)| *weight += amount * count);
                    }
                }
                self.space.smooth(index, &mut table);
                weights[index].resize(size, [0.0; LANES]);
                add_scaled(weights[index].as_flattened_mut(), 1.0, table.as_flattened());
            });
        }
    }
}
