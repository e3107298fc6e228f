//! Matrix products in int8.
//!
//! Rows of both factors are cut into blocks of 64 numbers, each quantised to int8 on its own scale.
//! Recent processors multiply four bytes and add them to 32 bits in one instruction. Older ones add
//! products in pairs, and those sums are kept in 16 bits for a whole block. They cannot
//! overflow: a lane sums 32 products, and the scales keep the lengths of those two vectors of 32 so
//! short that, by Cauchy and Schwarz, their product fits.
//!
//! The instructions want one unsigned factor, so weights are stored with an offset. A lane starts
//! at minus what the offset will add, and may wrap around on the way. Whole numbers make the result
//! the same with every instruction.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16, i8x64, i16x32, i32x16, u8x64, u32x16};

use crate::nn::{LANES, Matrix};
use crate::runtime::Vectors;
use crate::runtime::byte_products::{ByteProducts, WithByteProducts, products_of_pairs};
use crate::runtime::vectors::prefetch;

const BLOCK: usize = 64;
/// A 32-bit lane holds four bytes, which give two sums of 16 bits.
const WORDS: usize = BLOCK / 4;
/// Twelve vectors of sums fill the registers of AVX2.
pub(super) const TILE_ROWS: usize = 6;
const OFFSET: u8 = 64;
const CACHE_LINE: usize = 64;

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
    /// What a lane starts at, as two halves and as a whole.
    starts: [i32; 2],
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
        vectors.with_byte_products(Product { inputs: self, weights, sum });
    }
}

impl InputBlock {
    #[inline(always)]
    fn new<S: Simd>(simd: S, numbers: &[f32]) -> Self {
        let (bytes, scale) = quantise(simd, numbers, &INPUTS);
        let pairs = products_of_pairs(u8x64::splat(simd, 1), bytes);
        let pairs = pairs.split().0 + pairs.split().1;
        let mut sums = [0; 2];
        for halves in (pairs.split().0 + pairs.split().1).as_slice().as_chunks::<2>().0 {
            sums = [sums[0] + i32::from(halves[0]), sums[1] + i32::from(halves[1])];
        }
        let [low, high] = [sums[0] * -i32::from(OFFSET), sums[1] * -i32::from(OFFSET)];
        Self {
            words: bytes.bitcast::<u32x16<S>>().to_array(),
            starts: [bytemuck::cast([low as i16, high as i16]), low + high],
            scale,
        }
    }
}

struct Product<'a> {
    inputs: &'a Inputs,
    weights: &'a [WeightBlock],
    sum: &'a mut Matrix,
}

impl WithByteProducts for Product<'_> {
    #[inline(always)]
    fn run<S: Simd, Products: ByteProducts>(self, simd: S, products: Products) {
        match Products::IS_ROOMY && self.sum.columns.is_multiple_of(2 * LANES) {
            true => self.in_tiles::<S, Products, 2>(simd, products),
            false => self.in_tiles::<S, Products, 1>(simd, products),
        }
    }
}

impl Product<'_> {
    /// A tile is `VECTORS` times sixteen outputs wide.
    #[inline(always)]
    fn in_tiles<S: Simd, Products: ByteProducts, const VECTORS: usize>(
        self,
        simd: S,
        products: Products,
    ) {
        let Self { inputs: Inputs { blocks, tiles }, weights, sum } = self;
        // With a known count the compiler would unroll the innermost loop and spill its sums.
        let words = std::hint::black_box(WORDS);
        let lines_per_block =
            (VECTORS * size_of::<WeightBlock>() / CACHE_LINE * blocks).div_ceil(tiles.len().max(1));
        for (column, weights) in
            (0..).step_by(VECTORS * LANES).zip(weights.chunks_exact(VECTORS * blocks))
        {
            // The weights come from memory, so the next ones are fetched while these are used.
            let mut ahead = weights.as_ptr_range().end.cast::<[u8; CACHE_LINE]>();
            for (first, tile) in (0..).step_by(TILE_ROWS).zip(tiles.chunks_exact(*blocks)) {
                let mut totals = [[f32x16::splat(simd, 0.0); VECTORS]; TILE_ROWS];
                for (block, rows) in tile.iter().enumerate() {
                    for _ in 0..lines_per_block {
                        prefetch(ahead);
                        ahead = ahead.wrapping_add(1);
                    }
                    let mut of_block = [&weights[block]; VECTORS];
                    for (vector, one) in of_block.iter_mut().enumerate() {
                        *one = &weights[vector * blocks + block];
                    }
                    add_block(simd, products, words, of_block, rows, &mut totals);
                }
                for (row, totals) in (first..sum.rows()).zip(totals) {
                    for (lanes, total) in
                        sum[row][column..].as_chunks_mut::<LANES>().0.iter_mut().zip(totals)
                    {
                        (f32x16::load_array_ref(simd, lanes) + total).store_array(lanes);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_block<S: Simd, Products: ByteProducts, const VECTORS: usize>(
    simd: S,
    products: Products,
    words: usize,
    weights: [&WeightBlock; VECTORS],
    rows: &[InputBlock; TILE_ROWS],
    totals: &mut [[f32x16<S>; VECTORS]; TILE_ROWS],
) {
    let mut sums = [[i32x16::splat(simd, 0); VECTORS]; TILE_ROWS];
    for row in 0..TILE_ROWS {
        sums[row] =
            [i32x16::splat(simd, rows[row].starts[usize::from(Products::IS_WIDE)]); VECTORS];
    }
    for word in 0..words.min(WORDS) {
        for row in 0..TILE_ROWS {
            let inputs = u32x16::splat(simd, rows[row].words[word]).bitcast();
            for vector in 0..VECTORS {
                let weights = u8x64::load_array_ref(simd, &weights[vector].bytes[word]);
                sums[row][vector] = products.add(sums[row][vector], weights, inputs);
            }
        }
    }
    for row in 0..TILE_ROWS {
        for vector in 0..VECTORS {
            let whole: i32x16<S> = match Products::IS_WIDE {
                true => sums[row][vector],
                false => sums[row][vector].bitcast::<i16x32<S>>().pairwise_widening_add(),
            };
            let product = whole.to_float::<f32x16<S>>()
                * f32x16::load_array_ref(simd, &weights[vector].scales);
            totals[row][vector] =
                product.mul_add_precise(f32x16::splat(simd, rows[row].scale), totals[row][vector]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the instructions for dot products do, for a machine that lacks them.
    #[derive(Clone, Copy)]
    struct Definition;

    impl ByteProducts for Definition {
        const IS_ROOMY: bool = true;

        fn add<S: Simd>(
            self,
            mut sums: i32x16<S>,
            unsigned: u8x64<S>,
            signed: i8x64<S>,
        ) -> i32x16<S> {
            for byte in 0..4 * LANES {
                sums[byte / 4] += i32::from(unsigned[byte]) * i32::from(signed[byte]);
            }
            sums
        }
    }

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
            sum
        };
        let mut sum = Matrix::zeros(inputs.rows(), weights.rows());
        let inputs = &Inputs::new(Vectors::widest(), inputs);
        let product = Product { inputs, weights: &packed, sum: &mut sum };
        dispatch!(Vectors::widest().level, simd => product.run(simd, Definition));
        assert!(Vectors::available().into_iter().all(|vectors| of_width(vectors) == sum));
        sum.values
            .iter()
            .zip(&exact)
            .map(|(value, exact)| (value - exact).abs())
            .fold(0.0, f32::max)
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
