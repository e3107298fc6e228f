//! A linear grammar as flat tables.
//!
//! A non-terminal of rank k stands for k + 1 spans of the string, called tracks. Track t is the
//! half-open span from corner 2t to corner 2t + 1, so at rank 1 the corners are the paper's i, j,
//! k and l. A rule writes at most one letter at each corner and moves that corner inward:
//!
//! ```text
//! corner     0 →        ← 1       2 →        ← 3
//! letter    σ[i]      σ[j-1]     σ[k]      σ[l-1]
//! ```
//!
//! The starting tree splits the whole string into its tracks, and a derivation ends when all
//! of them are empty.

use std::ops::Range;

use super::{Alphabet, Marks};
use crate::protein::Bridge;

/// The highest rank that can be parsed.
pub const MAX_RANK: usize = 3;

/// The number of corners at [`MAX_RANK`].
pub const CORNERS: usize = 2 * (MAX_RANK + 1);

/// A position in the string for each corner. Those of unused tracks are 0.
pub type Corners = [u16; CORNERS];

/// The corners at which a rule writes a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape(pub(super) u8);

impl Shape {
    /// The number of letters at a corner: 0 or 1.
    pub fn at(self, corner: usize) -> usize {
        usize::from(self.0 >> corner & 1)
    }

    pub fn letters(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The corners that have a letter, in order.
    pub fn corners(self) -> impl Iterator<Item = usize> + Clone {
        let lowest_cleared = |&bits: &u8| Some(bits & bits.wrapping_sub(1));
        let sets =
            std::iter::successors(Some(self.0), lowest_cleared).take_while(|&bits| bits != 0);
        sets.map(|bits| bits.trailing_zeros() as usize)
    }

    /// The position of the letter that a corner would write.
    pub fn position(corners: &Corners, corner: usize) -> usize {
        usize::from(corners[corner]) - corner % 2
    }

    /// The corners after writing, or `None` if a track is too short.
    pub fn advance(self, corners: &Corners) -> Option<Corners> {
        let mut moved = *corners;
        for corner in self.corners() {
            if moved[corner & !1] == moved[corner | 1] {
                return None;
            }
            moved[corner] = if corner % 2 == 0 { moved[corner] + 1 } else { moved[corner] - 1 };
        }
        Some(moved)
    }
}

impl Marks {
    /// The bridges of a [`Move`] that is taken at `corners`.
    pub fn bridges_at(&self, corners: &Corners) -> impl Iterator<Item = Bridge> {
        self.bonds.iter().map(|bond| {
            let [i, j] = bond.places.map(|corner| Shape::position(corners, corner));
            Bridge::new(i, j, bond.orientation)
        })
    }
}

/// The rules of a state that differ only in their probabilities, such as the copies of a row.
#[derive(Clone, Debug)]
pub struct Move {
    /// The state that they rewrite.
    pub from: usize,
    /// The state that they leave.
    pub to: usize,
    /// Where they write.
    pub shape: Shape,
    /// What they mark; its places are corners.
    pub marks: Marks,
    /// Indices into [`LinearGrammar::rules`].
    pub rules: Range<usize>,
}

/// One rule with a probability above 0.
#[derive(Clone, Debug)]
pub struct LinearRule {
    /// An index into [`LinearGrammar::moves`].
    pub of_move: usize,
    /// The index of the grammar's own rule, or `None` for the starting tree.
    pub source: Option<usize>,
    pub probability: f64,
    /// For each corner of its shape, an index into [`LinearGrammar::emissions`].
    pub emissions: [usize; CORNERS],
}

/// A grammar of the linear class, ready to parse.
///
/// Rules that write nothing lead to later states, and the last state is the end, with no rules.
/// Where parses tie, every engine takes the earliest splits and then the earliest rules.
#[derive(Clone, Debug)]
pub struct LinearGrammar {
    pub alphabet: Alphabet,
    /// The number of tracks. It is at least 2: at rank 0 the second is always empty.
    pub tracks: usize,
    /// The state that spans the whole string.
    pub start: usize,
    /// For each state, its indices into `moves`.
    pub states: Vec<Range<usize>>,
    /// The moves, by state.
    pub moves: Vec<Move>,
    /// The rules, by move.
    pub rules: Vec<LinearRule>,
    /// Probabilities of letters: those of the lexicon, then those of the letters in trees.
    pub emissions: Vec<Vec<f64>>,
}

impl LinearGrammar {
    /// The state in which derivations end.
    pub fn end(&self) -> usize {
        self.states.len() - 1
    }

    pub fn move_of(&self, rule: usize) -> &Move {
        &self.moves[self.rules[rule].of_move]
    }

    /// The corners of a string of `length` letters, cut into tracks at `splits`.
    pub fn whole(&self, length: usize, splits: &[usize]) -> Corners {
        let mut corners = Corners::default();
        for (track, &split) in splits.iter().enumerate() {
            corners[2 * track + 1..2 * track + 3].fill(split as u16);
        }
        corners[2 * self.tracks - 1] = length as u16;
        corners
    }

    /// Whether some rule leads to an earlier state, so that one sweep over the states may not do.
    pub fn loops_back(&self) -> bool {
        self.moves.iter().any(|step| step.to < step.from)
    }
}
