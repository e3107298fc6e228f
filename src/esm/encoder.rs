//! The forward pass, which shares one sequence among the threads of the current rayon pool.

use std::ops::Range;

use super::activations::{gelu, layer_norm};
use super::attention::{Attention, pair_count};
use super::int8::{Inputs, TILE_ROWS};
use super::weights::{EMBEDDINGS, LAST_NORM};
use super::{HEADS, Precision, Size, Weights, each};
use crate::nn::{LANES, Matrix, Rows, add_product, add_scaled};
use crate::protein::amino_acid::LETTERS;
use crate::runtime::{Vectors, stop_if_interrupted};

/// The most residues that the model was trained to see at once.
pub const WINDOW: usize = 1_022;
/// Pairs that are no further apart than this share a window. They hold over 99% of all bridges.
const OVERLAP: usize = WINDOW / 3;
/// The model's tokens, from the fifth on.
const VOCABULARY: &str = "LAGVSERTIDPKQNFYMHWCX";
const START: usize = 0;
const END: usize = 2;
/// It was trained with 12% of its tokens blanked, and makes up for their being there.
const EMBEDDING_SCALE: f32 = 0.88;
/// The weights are read once for so many tokens, whose own numbers stay in the cache.
const MOST_TOKENS_PER_JOB: usize = 72;

/// Evenly spaced windows that cover a chain.
pub fn windows(length: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let spare = length.saturating_sub(WINDOW);
    let steps = spare.div_ceil(WINDOW - OVERLAP);
    (0..steps + 1)
        .map(move |step| step * spare / steps.max(1))
        .map(move |start| start..start + length - spare)
}

fn module_of(layer: usize, name: &str) -> String {
    format!("encoder.layer.{layer}.{name}")
}

/// Sees each layer's attention, as [`Encoder::read`] describes.
pub type Observer<'a> = &'a mut dyn FnMut(&[f32]);

/// Runs a language model.
pub struct Encoder {
    weights: Weights,
    vectors: Vectors,
}

/// Rows in the form in which they meet the weights.
enum Factor {
    Int8(Inputs),
    Transposed(Matrix),
}

impl Encoder {
    /// Takes the weights, and the instructions to use.
    pub fn new(weights: Weights, vectors: Vectors) -> Self {
        Self { weights, vectors }
    }

    pub fn size(&self) -> Size {
        self.weights.size
    }

    /// The embeddings of up to a [`WINDOW`] of residues, one after another.
    ///
    /// After each layer, `see` gets that layer's 20 maps one after another. A map has a number for
    /// each pair i < j in order, and then some zeros. It is the square root of the mean of the two
    /// residues' attention to each other.
    pub fn read(&self, codes: &[u8], see: Option<Observer>) -> Vec<f32> {
        let states = self.states(codes, &[self.size().layers()], see).remove(0);
        self.layer_norm(&states, LAST_NORM).values
    }

    /// [`Size::summary_width`] numbers that describe a chain of any length: the means of its
    /// residues' states, each normalised, after [`Size::summary_layers`].
    pub fn summary(&self, codes: &[u8], is_deep: bool) -> Vec<f32> {
        let (size, all) = (self.size(), windows(codes.len()));
        let (ones, zeros) = (vec![1.0; size.width()], vec![0.0; size.width()]);
        let (mut means, count) = (vec![0.0; size.summary_width(is_deep)], all.len());
        for window in all {
            let states = self.states(&codes[window.clone()], &size.summary_layers(is_deep), None);
            for (mean, states) in means.chunks_mut(size.width()).zip(states) {
                for row in layer_norm(&states, &ones, &zeros).iter() {
                    add_scaled(mean, 1.0 / (count * window.len()) as f32, row);
                }
            }
        }
        means
    }

    /// For each residue of a chain of any length, its normalised state before the last layer. Where
    /// windows overlap, a residue is read in the one whose middle is nearer.
    pub fn residue_states(&self, codes: &[u8]) -> Matrix {
        let (width, all) = (self.size().width(), Vec::from_iter(windows(codes.len())));
        let mut joined = Vec::new();
        for (index, window) in all.iter().enumerate() {
            let states =
                self.states(&codes[window.clone()], &[self.size().layers() - 1], None).remove(0);
            let end = all.get(index + 1).map_or(window.end, |next| next.start.midpoint(window.end));
            joined
                .extend(&states[joined.len() - window.start * width..(end - window.start) * width]);
        }
        layer_norm(&joined, &vec![1.0; width], &vec![0.0; width])
    }

    /// The residues' states after each of some numbers of layers, which rise.
    fn states(&self, codes: &[u8], depths: &[usize], mut see: Option<Observer>) -> Vec<Vec<f32>> {
        let (width, count) = (self.size().width(), codes.len() + 2);
        let (head_width, mut hidden) = (width / HEADS, self.embedded(codes));
        let attention = Attention::new(self.vectors, count, head_width);
        let threads = rayon::current_num_threads();
        let jobs = count.div_ceil(MOST_TOKENS_PER_JOB).next_multiple_of(threads);
        let tokens = count.div_ceil(jobs).next_multiple_of(TILE_ROWS);
        let pairs = pair_count(codes.len());
        let mut maps = vec![0.0; if see.is_some() { HEADS * pairs } else { 0 }];
        let mut projected = vec![[(); 3].map(|()| Matrix::zeros(0, width)); count.div_ceil(tokens)];
        let mut gathered = vec![Matrix::zeros(0, head_width); HEADS];
        let mut states = Vec::new();
        for layer in 0..depths[depths.len() - 1] {
            stop_if_interrupted();
            let module = |name: &str| module_of(layer, name);
            each(hidden.chunks(tokens * width).zip(&mut projected), |(hidden, projected)| {
                let factor = self.factor(&self.layer_norm(hidden, &module("attention.LayerNorm")));
                let names =
                    ["query", "key", "value"].map(|name| module(&format!("attention.self.{name}")));
                *projected = names.map(|name| self.linear(&factor, hidden.len() / width, &name));
            });
            let own_maps = maps.chunks_mut(pairs).map(Some).chain(std::iter::repeat_with(|| None));
            each(gathered.iter_mut().enumerate().zip(own_maps), |((head, gathered), map)| {
                let of_token = |token: usize| {
                    projected[token / tokens]
                        .each_ref()
                        .map(|rows| &rows[token % tokens][head * head_width..][..head_width])
                };
                *gathered = attention.attend((0..count).map(of_token), map);
            });
            if let Some(see) = &mut see {
                see(&maps);
            }
            each(
                (0..).step_by(tokens).zip(hidden.chunks_mut(tokens * width)),
                |(first, hidden)| self.absorb(hidden, first, &gathered, layer),
            );
            states.extend(
                depths.contains(&(layer + 1)).then(|| hidden[width..(count - 1) * width].to_vec()),
            );
        }
        states
    }

    /// Adds to the tokens from `first` on what the heads have gathered for them, and then what the
    /// feed-forward network makes of that.
    fn absorb(&self, hidden: &mut [f32], first: usize, gathered: &[Matrix], layer: usize) {
        let (width, head_width) = (self.size().width(), self.size().width() / HEADS);
        let module = |name| module_of(layer, name);
        let rows = hidden.len() / width;
        let mut joined = Matrix::zeros(0, width);
        for token in first..first + rows {
            for head in gathered {
                joined.values.extend_from_slice(&head[token][..head_width]);
            }
        }
        add_scaled(
            hidden,
            1.0,
            &self.linear(&self.factor(&joined), rows, &module("attention.output.dense")).values,
        );
        let factor = self.factor(&self.layer_norm(hidden, &module("LayerNorm")));
        let mut wide = self.linear(&factor, rows, &module("intermediate.dense"));
        gelu(self.vectors, &mut wide.values);
        add_scaled(
            hidden,
            1.0,
            &self.linear(&self.factor(&wide), rows, &module("output.dense")).values,
        );
    }

    pub fn precision(&self) -> Precision {
        self.weights.precision
    }

    fn embedded(&self, codes: &[u8]) -> Vec<f32> {
        let (table, width) =
            (self.weights.tensor::<f32>(EMBEDDINGS, "weight"), self.size().width());
        let token = |&code: &u8| {
            let place = LETTERS.chars().nth(code.into()).and_then(|letter| VOCABULARY.find(letter));
            4 + place.unwrap_or(VOCABULARY.len() - 1)
        };
        let tokens = std::iter::once(START).chain(codes.iter().map(token)).chain([END]);
        tokens
            .flat_map(|token| &table[token * width..][..width])
            .map(|value| EMBEDDING_SCALE * value)
            .collect()
    }

    fn layer_norm(&self, rows: &[f32], module: &str) -> Matrix {
        layer_norm(rows, self.weights.tensor(module, "weight"), self.weights.tensor(module, "bias"))
    }

    fn factor(&self, rows: &Matrix) -> Factor {
        match self.weights.precision {
            Precision::Int8 => Factor::Int8(Inputs::new(self.vectors, rows)),
            Precision::Full => {
                let mut padded = rows.clone();
                padded.values.resize(rows.rows().next_multiple_of(LANES) * rows.columns, 0.0);
                Factor::Transposed(padded.transposed())
            }
        }
    }

    fn linear(&self, factor: &Factor, rows: usize, module: &str) -> Matrix {
        let biases: &[f32] = self.weights.tensor(module, "bias");
        let mut sum = Matrix { columns: biases.len(), values: biases.repeat(rows) };
        match factor {
            Factor::Int8(inputs) => {
                inputs.add_product(self.vectors, self.weights.tensor(module, "weight"), &mut sum)
            }
            Factor::Transposed(inputs) => {
                let weights = Rows {
                    values: self.weights.tensor(module, "weight"),
                    width: inputs.rows(),
                    taps: None,
                };
                let mut product = Matrix::zeros(sum.columns, inputs.columns);
                add_product(
                    self.vectors,
                    &mut product.values,
                    weights,
                    &inputs.values,
                    inputs.columns,
                );
                add_scaled(&mut sum.values, 1.0, &product.transposed().values);
            }
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_a_chain_and_overlap() {
        for length in [1, WINDOW, WINDOW + 1, 1_704, 1_705, 5_000] {
            let windows = Vec::from_iter(windows(length));
            assert_eq!((windows[0].start, windows[windows.len() - 1].end), (0, length));
            assert!(windows.iter().all(|window| window.len() == length.min(WINDOW)));
            assert!(windows.windows(2).all(|two| two[0].end >= two[1].start + OVERLAP));
        }
    }
}
