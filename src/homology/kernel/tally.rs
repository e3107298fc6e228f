//! Counts the words of a pattern, for the exact kernel and the smoothed one alike.

use std::ops::AddAssign;

use super::Pattern;

/// Scratch space with an amount for every word, which is zero between uses.
#[derive(Default)]
pub struct Tally<Amount> {
    amounts: Vec<Amount>,
    words: Vec<u32>,
}

impl<Amount: Copy + Default + PartialEq + AddAssign> Tally<Amount> {
    /// Each word of some weighted sequences, with its amount. The iterator must be run to its end.
    pub fn count<'a>(
        &mut self,
        pattern: &Pattern,
        parts: impl IntoIterator<Item = (&'a [u8], Amount)>,
    ) -> impl Iterator<Item = (u32, Amount)> {
        self.amounts.resize(self.amounts.len().max(pattern.words() as usize), Amount::default());
        self.words.clear();
        for (codes, weight) in parts {
            let first = self.words.len();
            pattern.sample(codes, &mut self.words);
            self.words[first..].iter().for_each(|&word| self.amounts[word as usize] += weight);
        }
        let taken =
            self.words.iter().map(|&word| (word, std::mem::take(&mut self.amounts[word as usize])));
        taken.filter(|&(_, amount)| amount != Amount::default())
    }
}
