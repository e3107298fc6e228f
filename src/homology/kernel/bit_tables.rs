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
/// The sum of so many counts of three bits fits the levels.
const MOST_SAMPLES: usize = 1 << 12;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct BitRow([u32; TILE / 32]);

/// The counts of up to [`TILE`] references, as far as its bits reach.
pub(super) struct Table {
    /// By bit of the count, then by word. Each bit has one more row, of zeros.
    planes: Vec<Vec<BitRow>>,
}

impl Table {
    pub fn new(words: usize, bits: usize) -> Self {
        Self { planes: vec![vec![BitRow([0; TILE / 32]); words + 1]; bits] }
    }

    /// Counts a word for a reference, unless its count is full.
    #[inline]
    pub fn count(&mut self, word: usize, reference: usize) -> bool {
        let (part, bit) = (reference % TILE / 32, 1 << (reference % 32));
        let full = self.planes.iter().fold(bit, |full, plane| full & plane[word].0[part]);
        let mut carry = bit ^ full;
        for plane in &mut self.planes {
            let bits = &mut plane[word].0[part];
            (*bits, carry) = (*bits ^ carry, *bits & carry);
        }
        full == 0
    }

    /// Adds the counts of each of a query's samples to the sums of the references.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, query: &[Samples], sums: &mut [u32]) {
        for Samples { single, double } in query {
            let mut total = [u32x16::splat(simd, 0); LEVELS];
            for (bit, plane) in self.planes.iter().enumerate() {
                let most = (single.len() + 2 * double.len()) << (bit + 1);
                for (level, words) in [(bit, single), (bit + 1, double)] {
                    let top = (most.bit_width() as usize).clamp(level + 6, LEVELS);
                    add_plane(simd, plane, words, &mut total[level..top]);
                }
            }
            unpack(simd, &total, sums);
        }
    }
}

/// Some of a query's samples. Two of the same word are added as one, a level higher.
#[derive(Default)]
pub(super) struct Samples {
    single: Vec<u32>,
    double: Vec<u32>,
}

impl Samples {
    /// `is_odd` is scratch space with a flag for each word, which is clear between uses.
    pub fn of(words: &[u32], is_odd: &mut [bool]) -> Vec<Self> {
        let paired = |words: &[u32]| {
            // Both loops write every word and keep some, since no branch could be foreseen.
            let (mut single, mut double, mut kept) = (words.to_vec(), words.to_vec(), [0; 2]);
            for &word in words {
                double[kept[1]] = word;
                kept[1] += usize::from(is_odd[word as usize]);
                is_odd[word as usize] ^= true;
            }
            for &word in words {
                single[kept[0]] = word;
                kept[0] += usize::from(std::mem::take(&mut is_odd[word as usize]));
            }
            single.truncate(kept[0]);
            double.truncate(kept[1]);
            Self { single, double }
        };
        words.chunks(MOST_SAMPLES).map(paired).collect()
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
fn add_plane<S: Simd>(simd: S, plane: &[BitRow], words: &[u32], total: &mut [u32x16<S>]) {
    let (groups, rest) = words.as_chunks::<GROUP>();
    let mut last = [plane.len() as u32 - 1; GROUP];
    last[..rest.len()].copy_from_slice(rest);
    let (low, high) = total.split_at_mut(6);
    let [mut ones, mut twos, mut fours, mut eights] = [low[0], low[1], low[2], low[3]];
    let (count, zero) = (words.len().div_ceil(GROUP), u32x16::splat(simd, 0));
    let mut sixteens = [zero; 4];
    for (index, group) in groups.iter().chain([&last]).take(count).enumerate() {
        for &word in groups.get(index + 1).unwrap_or(&last) {
            prefetch(plane.as_ptr().wrapping_add(word as usize));
        }
        let mut halves = [ones; 2];
        for (half, words) in halves.iter_mut().zip(group.as_chunks::<8>().0) {
            let first = add_four(simd, plane, words, &mut ones, &mut twos);
            let second = add_four(simd, plane, &words[4..], &mut ones, &mut twos);
            *half = carry(&mut fours, first, second);
        }
        sixteens[index % 4] = carry(&mut eights, halves[0], halves[1]);
        if index % 4 == 3 || index + 1 == count {
            let first = carry(&mut low[4], sixteens[0], sixteens[1]);
            let second = carry(&mut low[4], sixteens[2], sixteens[3]);
            let mut ripple = carry(&mut low[5], first, second);
            for level in &mut *high {
                (*level, ripple) = (*level ^ ripple, *level & ripple);
            }
            sixteens = [zero; 4];
        }
    }
    low[..4].copy_from_slice(&[ones, twos, fours, eights]);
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
