//! A parse: the rules applied, in order.

use super::Score;
use crate::grammar::rules::{Corners, LinearGrammar, Marks, Shape};
use crate::protein::Pairing;

/// One derivation of a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parse {
    /// Its log-odds.
    pub score: Score,
    pub length: usize,
    /// Where the starting tree cuts the string into tracks.
    pub splits: Vec<usize>,
    /// Indices into [`LinearGrammar::rules`], from the start to the end.
    pub rules: Vec<usize>,
}

impl Parse {
    /// Each rule with the corners at which it is applied.
    pub fn steps(&self, grammar: &LinearGrammar) -> impl Iterator<Item = (usize, Corners)> {
        self.rules.iter().scan(grammar.whole(self.length, &self.splits), |corners, &rule| {
            let next = grammar.move_of(rule).shape.advance(corners)?;
            Some((rule, std::mem::replace(corners, next)))
        })
    }

    /// The strands and bridges that its rules mark.
    pub fn pairing(&self, grammar: &LinearGrammar) -> Pairing {
        let placed = |(rule, corners)| {
            grammar.move_of(rule).marks.moved(|corner| Shape::position(&corners, corner))
        };
        Marks::pairing(self.steps(grammar).map(placed))
    }
}

/// A state with the spans that it must yield.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub state: usize,
    pub corners: Corners,
}

impl Cell {
    /// The number of letters still to be written: the cell's diagonal.
    pub fn letters(&self) -> usize {
        self.corners.chunks(2).map(|track| usize::from(track[1] - track[0])).sum()
    }
}
