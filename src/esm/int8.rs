//! Matrix products in int8.
//!
//! Rows of both factors are cut into blocks of 64 numbers, each quantised to int8 on its own scale.
//! One x86 instruction multiplies bytes and adds them in pairs, and those sums are kept in 16 bits
//! for a whole block, which takes half the multiplications that widening each would. They cannot
//! overflow: a lane sums 32 products, and the scales keep the lengths of those two vectors of 32 so
//! short that, by Cauchy and Schwarz, their product fits.
//!
//! The instruction wants one unsigned factor, so weights are stored with an offset. A lane starts
//! at minus what the offset will add, and may wrap around on the way. Whole numbers make the result
//! the same at every vector width.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i8x64, i16x32, i32x16, u8x64, u32x16};

use crate::nn::{LANES, Matrix};
use crate::runtime::Vectors;
use crate::runtime::vectors::products_of_pairs;

const BLOCK: usize = 64;
/// A 32-bit lane holds four bytes, which give two sums of 16 bits.
const WORDS: usize = BLOCK / 4;
/// Twelve vectors of sums fill the registers of AVX2.
pub(super) const TILE_ROWS: usize = 6;
const OFFSET: u8 = 64;

/// The bounds on a block's bytes, and on the length of each half before rounding adds up to 2.83.
struct Bounds {
    largest: f32,
    length: f32,
}

const WEIGHTS: Bounds = Bounds { largest: 63.0, length: 149.0 };
const INPUTS: Bounds = Bounds { largest: 127.0, length: 212.0 };

/// One block of the weights of sixteen outputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WeightBlock {
    /// By word, then by output.
    bytes: [[u8; 4 * LANES]; WORDS],
    scales: [f32; LANES],
}

/// One block of one row.
#[derive(Clone, Copy, Default)]
struct InputBlock {
    words: [u32; WORDS],
    /// What the two halves of a lane start at.
    start: u32,
    scale: f32,
}

/// Rows as bytes: by tile, then by block, then by row.
pub(super) struct Inputs {
    blocks: usize,
    tiles: Vec<[InputBlock; TILE_ROWS]>,
}

/// Up to a block of numbers as bytes, with the value of one unit.
#[inline(always)]
fn quantise<S: Simd>(simd: S, numbers: &[f32], bounds: &Bounds) -> (i8x64<S>, f32) {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let mut parts = [f32x16::splat(simd, 0.0); BLOCK / LANES];
    let (mut largest, mut squares) = (f32x16::splat(simd, 1e-20), parts[0]);
    for (index, part) in parts.iter_mut().enumerate() {
        if let Some(lanes) = numbers.as_chunks::<LANES>().0.get(index) {
            *part = f32x16::load_array_ref(simd, lanes);
        }
        (largest, squares) = (largest.max(part.abs()), squares + *part * *part);
    }
    let eight = squares.split().0 + squares.split().1;
    let four = (eight.split().0 + eight.split().1).to_array();
    let longer_half = (four[0] + four[1]).max(four[2] + four[3]).sqrt();
    let unit = (largest.reduce_max() / bounds.largest).max(longer_half / bounds.length);
    let mut whole = [u32x16::splat(simd, 0); BLOCK / LANES];
    for (whole, part) in whole.iter_mut().zip(parts) {
        *whole = (part * unit.recip() + ROUNDER).bitcast();
    }
    (whole[0].narrow(whole[1]).narrow(whole[2].narrow(whole[3])).bitcast(), unit)
}

pub(super) fn packed_size([outputs, inputs]: [usize; 2]) -> usize {
    outputs / LANES * inputs.div_ceil(BLOCK) * size_of::<WeightBlock>()
}

/// Packs the bytes of a matrix of floats that has a row for each output.
pub(super) fn pack(floats: &[u8], inputs: usize, packed: &mut [WeightBlock]) {
    let (blocks, level) = (inputs.div_ceil(BLOCK), Vectors::widest().level);
    for (output, row) in floats.chunks_exact(size_of::<f32>() * inputs).enumerate() {
        let (row, lane) = (bytemuck::pod_collect_to_vec::<u8, f32>(row), output % LANES);
        for (block, numbers) in packed[output / LANES * blocks..].iter_mut().zip(row.chunks(BLOCK))
        {
            let (bytes, unit) = dispatch!(level, simd => {
                let (bytes, unit) = quantise(simd, numbers, &WEIGHTS);
                ((bytes + OFFSET as i8).bitcast::<u8x64<_>>().to_array(), unit)
            });
            block.scales[lane] = unit;
            for (word, four) in block.bytes.iter_mut().zip(bytes.as_chunks::<4>().0) {
                word[4 * lane..][..4].copy_from_slice(four);
            }
        }
    }
}

impl Inputs {
    pub fn new(vectors: Vectors, rows: &Matrix) -> Self {
        let blocks = rows.columns.div_ceil(BLOCK);
        let mut tiles =
            vec![[InputBlock::default(); TILE_ROWS]; rows.rows().div_ceil(TILE_ROWS) * blocks];
        dispatch!(vectors.level, simd => for (index, row) in rows.iter().enumerate() {
            for (tile, numbers) in tiles[index / TILE_ROWS * blocks..].iter_mut().zip(row.chunks(BLOCK)) {
                tile[index % TILE_ROWS] = InputBlock::new(simd, numbers);
            }
        });
        Self { blocks, tiles }
    }

    /// `sum += self × weightsᵀ`
    pub fn add_product(&self, vectors: Vectors, weights: &[WeightBlock], sum: &mut Matrix) {
        dispatch!(vectors.level, simd => product(simd, self, weights, sum));
    }
}

impl InputBlock {
    #[inline(always)]
    fn new<S: Simd>(simd: S, numbers: &[f32]) -> Self {
        let (bytes, scale) = quantise(simd, numbers, &INPUTS);
        let added = products_of_pairs(simd, u8x64::splat(simd, OFFSET), bytes);
        let added = added.split().0 + added.split().1;
        let mut starts = [0_i16; 2];
        for halves in (added.split().0 + added.split().1).as_slice().as_chunks::<2>().0 {
            starts = [starts[0].wrapping_sub(halves[0]), starts[1].wrapping_sub(halves[1])];
        }
        Self {
            words: bytes.bitcast::<u32x16<S>>().to_array(),
            start: bytemuck::cast(starts),
            scale,
        }
    }
}

#[inline(always)]
fn product<S: Simd>(simd: S, inputs: &Inputs, weights: &[WeightBlock], sum: &mut Matrix) {
    // With a known count the compiler would unroll the innermost loop and spill its sums.
    let words = std::hint::black_box(WORDS);
    for (column, weights) in (0..).step_by(LANES).zip(weights.chunks_exact(inputs.blocks)) {
        for (first, tile) in (0..).step_by(TILE_ROWS).zip(inputs.tiles.chunks_exact(inputs.blocks))
        {
            let mut totals = [[0.0; LANES]; TILE_ROWS];
            for (weights, rows) in weights.iter().zip(tile) {
                add_block(simd, words, weights, rows, &mut totals);
            }
            for (row, total) in (first..sum.rows()).zip(&totals) {
                sum[row][column..][..LANES]
                    .iter_mut()
                    .zip(total)
                    .for_each(|(sum, total)| *sum += total);
            }
        }
    }
}

#[inline(always)]
fn add_block<S: Simd>(
    simd: S,
    words: usize,
    weights: &WeightBlock,
    rows: &[InputBlock; TILE_ROWS],
    totals: &mut [[f32; LANES]; TILE_ROWS],
) {
    let mut sums = [i16x32::splat(simd, 0); TILE_ROWS];
    for row in 0..TILE_ROWS {
        sums[row] = u32x16::splat(simd, rows[row].start).bitcast();
    }
    for word in 0..words.min(WORDS) {
        let weights = u8x64::load_array_ref(simd, &weights.bytes[word]);
        for row in 0..TILE_ROWS {
            sums[row] += products_of_pairs(
                simd,
                weights,
                u32x16::splat(simd, rows[row].words[word]).bitcast(),
            );
        }
    }
    let scales = f32x16::load_array_ref(simd, &weights.scales);
    for row in 0..TILE_ROWS {
        let whole: i32x16<S> = sums[row].pairwise_widening_add();
        let (product, total) =
            (whole.to_float::<f32x16<S>>() * scales, f32x16::load_array_ref(simd, &totals[row]));
        product
            .mul_add_precise(f32x16::splat(simd, rows[row].scale), total)
            .store_array(&mut totals[row]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest error, over the largest product.
    fn error(inputs: &Matrix, weights: &Matrix) -> f32 {
        let mut packed = vec![
            WeightBlock::zeroed();
            packed_size([weights.rows(), weights.columns])
                / size_of::<WeightBlock>()
        ];
        pack(bytemuck::cast_slice(&weights.values), weights.columns, &mut packed);
        let exact =
            inputs.iter().flat_map(|row| weights.iter().map(|other| crate::nn::dot(row, other)));
        let exact = Vec::from_iter(exact);
        let of_width = |vectors| {
            let mut sum = Matrix::zeros(inputs.rows(), weights.rows());
            Inputs::new(vectors, inputs).add_product(vectors, &packed, &mut sum);
            sum.values
                .iter()
                .zip(&exact)
                .map(|(value, exact)| (value - exact).abs())
                .fold(0.0, f32::max)
        };
        Vectors::available().into_iter().map(of_width).fold(0.0, f32::max)
            / exact.iter().fold(0.0, |most, value| value.abs().max(most))
    }

    #[test]
    fn products_are_close_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |rows: usize| Matrix {
            columns: 160,
            values: (0..rows * 160).map(|_| (rng.f32() - 0.5).powi(3)).collect(),
        };
        let error = error(&random(7), &random(32));
        assert!(error < 0.02, "{error}");
    }

    /// Equal rows reach the bound of Cauchy and Schwarz.
    #[test]
    fn equal_rows_do_not_overflow() {
        for filled in 1..=BLOCK {
            let rows = Matrix::padded(
                BLOCK,
                (0..LANES).map(|row| vec![if row % 2 == 0 { 1.0 } else { -1.0 }; filled]),
            );
            assert!(error(&rows, &rows) < 0.04, "{filled}");
        }
    }
}
