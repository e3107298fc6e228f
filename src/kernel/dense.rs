//! Counts as a table of bytes, for kernels with so few words that a protein has many of them.
//!
//! A query's row of the product is the sum of the table's rows for its samples, so it takes byte
//! additions only, and none for the words that the query lacks.

use fearless_simd::{Simd, SimdBase, SimdWiden, u8x64, u16x32};

/// The references of one table, which then stays in the second-level cache.
pub(super) const TILE: usize = 2 * 64;
/// Whatever a count has above this goes to the inverted index.
pub(super) const HIGHEST_COUNT: u8 = 7;
/// So many rows cannot overflow a byte, and so many of those cannot overflow 16 bits.
const ROWS_A_BYTE: usize = (u8::MAX / HIGHEST_COUNT) as usize;
const ROWS_A_WORD: usize = ROWS_A_BYTE * 256;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row(pub [[u8; 64]; TILE / 64]);

/// Adds the table's row for each of `words` to the sums of the tile's references.
#[inline(always)]
pub(super) fn add<S: Simd, Sum: From<u16> + std::ops::AddAssign>(
    simd: S,
    table: &[Row],
    words: &[u32],
    sums: &mut [Sum],
) {
    for words in words.chunks(ROWS_A_WORD) {
        let mut wide = [[u16x32::splat(simd, 0); 2]; TILE / 64];
        for words in words.chunks(ROWS_A_BYTE) {
            let mut narrow = [u8x64::splat(simd, 0); TILE / 64];
            for &word in words {
                for (sum, counts) in narrow.iter_mut().zip(&table[word as usize].0) {
                    *sum += u8x64::load_array_ref(simd, counts);
                }
            }
            for (wide, narrow) in wide.iter_mut().zip(narrow) {
                let (low, high) = narrow.widen();
                *wide = [wide[0] + low, wide[1] + high];
            }
        }
        for (sums, wide) in sums.chunks_mut(32).zip(wide.as_flattened()) {
            for (sum, &part) in sums.iter_mut().zip(wide.as_slice()) {
                *sum += Sum::from(part);
            }
        }
    }
}
