//! For each word, the references that have it.

use std::ops::{AddAssign, Mul};

use crate::runtime::vectors::prefetch;

/// The references of one index. Their sums stay in the first-level cache.
pub(super) const PANEL: usize = 8_000;
/// A power of two above [`PANEL`], so that masking an index proves it in bounds.
pub(super) const SLOTS: usize = 8_192;
/// Lists are padded to whole groups, with slots whose sums are never read.
const GROUP: usize = 4;
/// The lists of this many words are on their way from memory.
const LOOK_AHEAD: usize = 6;
/// A longer query reads each list once. Otherwise two repeats would take the product of their lengths.
const MOST_UNSORTED_WORDS: usize = 1_000;

/// A reference stands in a word's list once for each time that it has the word, later references first.
pub(super) struct Inverted {
    starts: Vec<u32>,
    groups: Vec<[u16; GROUP]>,
}

impl Inverted {
    /// `words_of` replaces a vector with the numbers of one reference's words.
    pub fn new(
        words: usize,
        references: usize,
        mut words_of: impl FnMut(usize, &mut Vec<u32>),
    ) -> Self {
        let (mut next, mut numbers) = (vec![0_u32; words], Vec::new());
        for reference in 0..references {
            words_of(reference, &mut numbers);
            for &word in &numbers {
                next[word as usize] += 1;
            }
        }
        let mut starts = vec![0];
        for (word, next) in next.iter_mut().enumerate() {
            starts.push(starts[word] + next.div_ceil(GROUP as u32));
            *next = starts[word] * GROUP as u32;
        }
        let mut groups =
            vec![std::array::from_fn(|place| (PANEL + place) as u16); starts[words] as usize];
        let entries = groups.as_flattened_mut();
        for reference in (0..references).rev() {
            words_of(reference, &mut numbers);
            for &word in &numbers {
                entries[next[word as usize] as usize] = reference as u16;
                next[word as usize] += 1;
            }
        }
        Self { starts, groups }
    }

    /// Adds `weight` for each match of a word. The sums of references before `first` are spoiled.
    pub fn add<Sum: Copy + AddAssign + Mul<Output = Sum> + From<u32>>(
        &self,
        words: &mut [u32],
        weight: Sum,
        first: usize,
        sums: &mut [Sum; SLOTS],
    ) {
        if words.len() <= MOST_UNSORTED_WORDS {
            return self.add_each(words, weight, first, sums);
        }
        words.sort_unstable();
        for same in words.chunk_by(u32::eq) {
            self.add_each(&same[..1], weight * Sum::from(same.len() as u32), first, sums);
        }
    }

    fn add_each<Sum: Copy + AddAssign>(
        &self,
        words: &[u32],
        weight: Sum,
        first: usize,
        sums: &mut [Sum; SLOTS],
    ) {
        if self.groups.is_empty() {
            return;
        }
        for (place, &word) in words.iter().enumerate() {
            if let Some(&later) = words.get(place + LOOK_AHEAD) {
                let list = self.groups.as_ptr().wrapping_add(self.starts[later as usize] as usize);
                (0..3).for_each(|line| prefetch(list.wrapping_byte_add(64 * line)));
            }
            let list = &self.groups
                [self.starts[word as usize] as usize..self.starts[word as usize + 1] as usize];
            for group in list.iter().take_while(|group| usize::from(group[0]) >= first) {
                for &reference in group {
                    sums[usize::from(reference) % SLOTS] += weight;
                }
            }
        }
    }
}
