//! Numbers the words of one pattern.

use super::{Pattern, Tally};

/// A table by word of up to this many entries is cheaper than sorting.
const MOST_DIRECT: u128 = 200_000;

pub(super) struct Vocabulary {
    pub pattern: Pattern,
    /// The words of the references, if there are too many words to number them all.
    sorted: Option<Vec<u128>>,
}

impl Vocabulary {
    pub fn is_direct(pattern: &Pattern, samples: usize) -> bool {
        pattern.words() <= MOST_DIRECT.min(100 * samples as u128 + 8_000)
    }

    pub fn new(pattern: Pattern, references: &[Vec<u8>]) -> Self {
        let sorted =
            (!Self::is_direct(&pattern, references.iter().map(Vec::len).sum())).then(|| {
                let mut words = Vec::new();
                for codes in references {
                    pattern.sample(codes, &mut words);
                }
                words.sort_unstable();
                words.dedup();
                words.shrink_to_fit();
                words
            });
        Self { pattern, sorted }
    }

    pub fn size(&self) -> usize {
        self.sorted.as_ref().map_or(self.pattern.words() as usize, Vec::len)
    }

    /// Replaces `numbers` with those of a sequence's samples. Words that no reference has may be left out.
    #[inline]
    pub fn number(&self, codes: &[u8], numbers: &mut Vec<u32>) {
        numbers.clear();
        let Some(sorted) = &self.sorted else { return self.pattern.sample(codes, numbers) };
        let mut words: Vec<u128> = Vec::new();
        self.pattern.sample(codes, &mut words);
        numbers
            .extend(words.iter().filter_map(|word| Some(sorted.binary_search(word).ok()? as u32)));
    }

    /// What this pattern adds to each sequence's kernel with itself.
    pub fn self_products(&self, sequences: &[Vec<u8>]) -> Vec<u128> {
        let (mut tally, mut words) = (Tally::<u32>::default(), Vec::<u128>::new());
        let squares = |codes: &Vec<u8>| -> u128 {
            if self.sorted.is_some() {
                words.clear();
                self.pattern.sample(codes, &mut words);
                words.sort_unstable();
                return words.chunk_by(u128::eq).map(|run| (run.len() as u128).pow(2)).sum();
            }
            let counts = tally.count(&self.pattern, [(&codes[..], 1)]);
            counts.map(|(_, count)| u64::from(count).pow(2)).sum::<u64>().into()
        };
        sequences
            .iter()
            .map(squares)
            .map(|squares| squares * u128::from(self.pattern.weight))
            .collect()
    }
}
