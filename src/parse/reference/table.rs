//! A value for every state at every cell (i, j, k, l).

use crate::grammar::LinearGrammar;
use crate::parse::ParseError;
use crate::parse::semiring::Semiring;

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
            [
                n * (n + 1) * (n + 2) * (n + 3) / 24,
                n * (n + 1) * (n + 2) / 6,
                n * (n + 1) / 2 + length,
                length - n,
            ]
            .map(|cells| cells * states)
        });
        let values = vec![W::ZERO; super::cells(length) as usize * states];
        Ok(Self { offsets: offsets.collect(), values })
    }

    /// Where a cell's states begin.
    #[inline]
    pub fn place(&self, [i, j, k, l]: [usize; 4]) -> usize {
        self.offsets[i][0] + self.offsets[j][1] + self.offsets[k][2] - self.offsets[l][3]
    }

    #[inline]
    pub fn get(&self, state: usize, cell: [usize; 4]) -> W {
        self.values[self.place(cell) + state]
    }

    #[inline]
    pub fn add(&mut self, state: usize, place: usize, value: W) {
        self.values[place + state] = self.values[place + state].plus(value);
    }
}
