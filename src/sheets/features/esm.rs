//! What a language model says: an embedding of each residue, and its attention to each pair.

use std::ops::Range;

use half::f16;

use crate::esm::{Encoder, HEADS, Size, pair_count, pair_index, windows};
use crate::nn::{Matrix, Rows, add_product};
use crate::runtime::Vectors;

/// These gains scale the features to about the size of a network's other inputs.
const EMBEDDING_GAIN: f32 = 2.0;
const ATTENTION_GAIN: f32 = 10.0;
/// A stored map has sixteen levels, evenly spaced in the bits of a float, from 0.012 to 0.77.
const LOWEST_LEVEL: u32 = 0.012_f32.to_bits();
const LEVEL_STEP: u32 = (1 << 23) * 2 / 5;

pub struct EsmFeatures {
    pub embeddings: Matrix,
    attention: Attention,
}

enum Attention {
    /// For each window, a row for each channel and a column for each pair.
    Folded(Vec<(Range<usize>, Matrix)>),
    /// For each pair, four bits of every map.
    Stored { maps: usize, levels: Vec<u8> },
}

/// What attention says of some pairs.
pub enum PairFeatures {
    /// A column for each map.
    Maps(Matrix),
    /// Those times the weights that they were folded with.
    Folded(Matrix),
}

/// The window that has a pair nearest to its middle, if any has both residues.
fn best_window<'a>(
    windows: impl Iterator<Item = &'a Range<usize>>,
    [i, j]: [usize; 2],
) -> Option<usize> {
    let holding = windows.enumerate().filter(|(_, window)| window.start <= i && j < window.end);
    holding
        .min_by_key(|(_, window)| (window.start + window.end).abs_diff(i + j))
        .map(|(index, _)| index)
}

impl EsmFeatures {
    /// About the most bytes that [`Self::folded`] holds.
    pub fn bytes(size: Size, length: usize, channels: usize) -> usize {
        let pairs = |window: Range<usize>| pair_count(window.len());
        let maps = 2 * HEADS * windows(length).map(pairs).max().unwrap_or(0);
        size_of::<f32>()
            * (maps
                + channels * windows(length).map(pairs).sum::<usize>()
                + 4 * length * size.width())
    }

    /// Reads a chain of any length. Each layer's maps are multiplied by their rows of `weights` and
    /// added up as they come, so only one layer's are ever held.
    pub fn folded(encoder: &Encoder, codes: &[u8], weights: &[f32], vectors: Vectors) -> Self {
        let (size, all) = (encoder.size(), Vec::from_iter(windows(codes.len())));
        let channels = weights.len() / size.maps();
        let by_layer = Vec::from_iter(weights.chunks(HEADS * channels).map(|weights| {
            Matrix {
                columns: channels,
                values: weights.iter().map(|weight| ATTENTION_GAIN * weight).collect(),
            }
            .transposed()
        }));
        let mut embeddings = Matrix::zeros(codes.len(), size.width());
        let fold = |(index, window): (usize, &Range<usize>)| {
            let (mut sum, mut layers) =
                (Matrix::zeros(channels, pair_count(window.len())), by_layer.iter());
            let mut add = |maps: &[f32]| {
                let weights = layers.next().expect("each layer has its weights");
                add_product(vectors, &mut sum.values, Rows::of(weights, None), maps, sum.columns);
            };
            let in_window = encoder.read(&codes[window.clone()], Some(&mut add));
            for (position, in_window) in window.clone().zip(in_window.chunks(size.width())) {
                if best_window(all.iter(), [position; 2]) == Some(index) {
                    embeddings[position]
                        .iter_mut()
                        .zip(in_window)
                        .for_each(|(to, from)| *to = EMBEDDING_GAIN * from);
                }
            }
            (window.clone(), sum)
        };
        let attention = Attention::Folded(all.iter().enumerate().map(fold).collect());
        Self { embeddings, attention }
    }

    /// The length of what [`Self::encode`] gives.
    pub fn encoded_bytes(size: Size, length: usize) -> usize {
        size.maps() / 2 * pair_count(length) + size_of::<f16>() * size.width() * length
    }

    /// All maps and embeddings of a chain that fits one window, for training.
    pub fn encode(encoder: &Encoder, codes: &[u8]) -> Vec<u8> {
        let (stride, pairs) = (encoder.size().maps() / 2, pair_count(codes.len()));
        let (mut bytes, mut layers) = (vec![0; stride * pairs], (0..).step_by(HEADS / 2));
        let level = |root: f32| {
            ((root.to_bits() + LEVEL_STEP / 2).saturating_sub(LOWEST_LEVEL) / LEVEL_STEP).min(15)
                as u8
        };
        let mut store = |maps: &[f32]| {
            let (first, levels) =
                (layers.next().unwrap_or(0), Vec::from_iter(maps.iter().copied().map(level)));
            for (pair, of_pair) in bytes.chunks_exact_mut(stride).enumerate() {
                for (byte, two) in of_pair[first..].iter_mut().zip(levels.chunks_exact(2 * pairs)) {
                    *byte = two[pair] | two[pairs + pair] << 4;
                }
            }
        };
        let embeddings = encoder.read(codes, Some(&mut store));
        bytes.extend(embeddings.into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes()));
        bytes
    }

    /// `None` if the bytes are too few or too many.
    pub fn decode(size: Size, length: usize, mut bytes: Vec<u8>) -> Option<Self> {
        let halves = (bytes.len() == Self::encoded_bytes(size, length))
            .then(|| bytes.split_off(size.maps() / 2 * pair_count(length)))?;
        let value = |&half| EMBEDDING_GAIN * f16::from_le_bytes(half).to_f32();
        let values = halves.as_chunks().0.iter().map(value).collect();
        Some(Self {
            embeddings: Matrix { columns: size.width(), values },
            attention: Attention::Stored { maps: size.maps(), levels: bytes },
        })
    }

    /// A pair that no window holds gets zeros, which is no attention.
    pub fn pair_features(&self, pairs: impl Iterator<Item = [usize; 2]>) -> PairFeatures {
        match &self.attention {
            Attention::Folded(windows) => {
                let row = |pair: [usize; 2]| {
                    best_window(windows.iter().map(|window| &window.0), pair).into_iter().flat_map(
                        move |index| {
                            let (window, sum) = &windows[index];
                            let place = pair_index(
                                window.len(),
                                pair.map(|position| position - window.start),
                            );
                            sum.iter().map(move |channel| channel[place])
                        },
                    )
                };
                PairFeatures::Folded(Matrix::padded(windows[0].1.rows(), pairs.map(row)))
            }
            Attention::Stored { maps, levels } => {
                let root = |level: usize| {
                    ATTENTION_GAIN * f32::from_bits(LOWEST_LEVEL + level as u32 * LEVEL_STEP)
                };
                let roots: [[f32; 2]; 256] =
                    std::array::from_fn(|byte| [root(byte % 16), root(byte / 16)]);
                let mut values: Vec<[f32; 2]> = Vec::new();
                pairs.for_each(|pair| {
                    let of_pair =
                        &levels[maps / 2 * pair_index(self.embeddings.rows(), pair)..][..maps / 2];
                    values.extend(of_pair.iter().map(|&byte| roots[usize::from(byte)]));
                });
                PairFeatures::Maps(Matrix { columns: *maps, values: values.into_flattened() })
            }
        }
    }
}
