//! Counts as tables of bits, one bit for each reference, for kernels with few enough words.
//!
//! A query's row of the product is the sum of the table's rows for its samples. Those are added
//! by carry-save adders (Harley and Seal), at five logical operations for 512 references.

use fearless_simd::{Select, Simd, SimdBase, SimdMask, mask16x32, u16x32, u32x16};

use crate::runtime::vectors::prefetch;

/// The references of one table: a cache line of bits.
pub(super) const TILE: usize = 512;
/// Rows are added this many at a time.
const GROUP: usize = 16;
const LEVELS: usize = u16::BITS as usize;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct BitRow([u32; TILE / 32]);

/// The counts of up to [`TILE`] references, as far as its bits reach.
pub(super) struct Table {
    words: usize,
    /// By bit of the count, then by word. Each bit has one more row, of zeros.
    planes: Vec<Vec<BitRow>>,
}

impl Table {
    pub fn new(words: usize, bits: usize) -> Self {
        Self { words, planes: vec![vec![BitRow([0; TILE / 32]); words + 1]; bits] }
    }

    /// Counts a word for a reference, unless its count is full.
    #[inline]
    pub fn count(&mut self, word: usize, reference: usize) -> bool {
        let (part, bit) = (reference % TILE / 32, 1 << (reference % 32));
        let Some(lowest_clear) =
            self.planes.iter().position(|plane| plane[word].0[part] & bit == 0)
        else {
            return false;
        };
        self.planes[..=lowest_clear].iter_mut().for_each(|plane| plane[word].0[part] ^= bit);
        true
    }

    /// Adds the counts of each of `words` to the sums of the references.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, words: &[u32], sums: &mut [u32]) {
        // No more than this can pass sixteen bits.
        for words in words.chunks(1 << (LEVELS - self.planes.len() - 1)) {
            let mut total = [u32x16::splat(simd, 0); LEVELS];
            let (groups, rest) = words.as_chunks::<GROUP>();
            let mut last = [self.words as u32; GROUP];
            last[..rest.len()].copy_from_slice(rest);
            for (bit, plane) in self.planes.iter().enumerate() {
                let top = (usize::BITS - (words.len() << (bit + 1)).leading_zeros()) as usize;
                add_plane(simd, plane, groups, &last, &mut total[bit..top.clamp(bit + 5, LEVELS)]);
            }
            unpack(simd, &total, sums);
        }
    }
}

/// Adds two rows to one level of a counter, and returns the carry to the next.
#[inline(always)]
fn carry<S: Simd>(level: &mut u32x16<S>, one: u32x16<S>, other: u32x16<S>) -> u32x16<S> {
    let differ = one ^ other;
    let carry = (one & other) | (differ & *level);
    *level ^= differ;
    carry
}

#[inline(always)]
fn add_four<S: Simd>(
    simd: S,
    plane: &[BitRow],
    words: &[u32],
    ones: &mut u32x16<S>,
    twos: &mut u32x16<S>,
) -> u32x16<S> {
    let mut rows = [*ones; 4];
    for (row, &word) in rows.iter_mut().zip(&words[..4]) {
        *row = u32x16::load_array_ref(simd, &plane[word as usize].0);
    }
    let pairs = [carry(ones, rows[0], rows[1]), carry(ones, rows[2], rows[3])];
    carry(twos, pairs[0], pairs[1])
}

/// `total` holds one bit of every reference's sum at each level, the lowest first.
#[inline(always)]
fn add_plane<S: Simd>(
    simd: S,
    plane: &[BitRow],
    groups: &[[u32; GROUP]],
    last: &[u32; GROUP],
    total: &mut [u32x16<S>],
) {
    let (low, high) = total.split_at_mut(4);
    let [mut ones, mut twos, mut fours, mut eights] = [low[0], low[1], low[2], low[3]];
    for (index, group) in groups.iter().chain([last]).enumerate() {
        for &word in groups.get(index + 1).unwrap_or(last) {
            prefetch(plane.as_ptr().wrapping_add(word as usize));
        }
        let mut halves = [ones; 2];
        for (half, words) in halves.iter_mut().zip(group.as_chunks::<8>().0) {
            let first = add_four(simd, plane, words, &mut ones, &mut twos);
            let second = add_four(simd, plane, &words[4..], &mut ones, &mut twos);
            *half = carry(&mut fours, first, second);
        }
        let mut ripple = carry(&mut eights, halves[0], halves[1]);
        for level in &mut *high {
            (*level, ripple) = (*level ^ ripple, *level & ripple);
        }
    }
    low.copy_from_slice(&[ones, twos, fours, eights]);
}

/// Turns levels of bits into numbers.
#[inline(always)]
fn unpack<S: Simd>(simd: S, total: &[u32x16<S>; LEVELS], sums: &mut [u32]) {
    let mut used = LEVELS;
    while used > 0 && total[used - 1].reduce_max() == 0 {
        used -= 1;
    }
    for (part, sums) in sums.chunks_mut(32).take(TILE / 32).enumerate() {
        let mut numbers = u16x32::splat(simd, 0);
        for (level, bits) in total[..used].iter().enumerate() {
            numbers = mask16x32::from_bitmask(simd, bits[part].into())
                .select(numbers | (1 << level), numbers);
        }
        for (sum, &number) in sums.iter_mut().zip(numbers.as_slice()) {
            *sum += u32::from(number);
        }
    }
}
