//! A value for every state at every cell (i, j, k, l).

use crate::grammar::parse::ParseError;
use crate::grammar::parse::semiring::Semiring;
use crate::grammar::rules::LinearGrammar;

pub(super) const ENGINE: &str = "reference engine";

pub(super) struct Table<W> {
    /// What i, j, k and l give to a cell's place, by the combinatorial number system.
    offsets: Vec<[usize; 4]>,
    values: Vec<W>,
}

impl<W: Semiring> Table<W> {
    pub fn new(grammar: &LinearGrammar, length: usize, memory: u64) -> Result<Self, ParseError> {
        let states = grammar.states.len();
        let bytes = |length| super::cells(length).saturating_mul((states * size_of::<W>()) as u64);
        ParseError::check_memory(ENGINE, length, memory, bytes)?;
        let offsets = (0..=length).rev().map(|n| {
            [n * (n + 1) * (n + 2) * (n + 3) / 24, n * (n + 1) * (n + 2) / 6, n * (n + 1) / 2, n]
                .map(|cells| cells * states)
        });
        let values = vec![W::ZERO; super::cells(length) as usize * states];
        Ok(Self { offsets: offsets.collect(), values })
    }

    /// Where a cell's states begin.
    #[inline]
    pub fn place(&self, [i, j, k, l]: [usize; 4]) -> usize {
        self.part(0, i, j) + self.part(1, k, l)
    }

    /// What one of a cell's two spans gives to its place.
    #[inline]
    pub fn part(&self, track: usize, start: usize, end: usize) -> usize {
        self.offsets[start][2 * track] + self.offsets[end][2 * track + 1]
    }

    #[inline]
    pub fn set(&mut self, state: usize, place: usize, value: W) {
        self.values[place + state] = value;
    }

    #[inline]
    pub fn get(&self, state: usize, place: usize) -> W {
        self.values[place + state]
    }

    #[inline]
    #[cfg(test)]
    pub fn add(&mut self, state: usize, place: usize, value: W) {
        self.values[place + state] = self.values[place + state].plus(value);
    }
}
