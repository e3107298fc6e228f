//! Table 1 of the paper, and the traceback through it.

use super::table::{ENGINE, Table};
use crate::grammar::parse::semiring::Semiring;
use crate::grammar::parse::weights::Weights;
use crate::grammar::parse::{Parse, ParseError, Score};
use crate::grammar::rules::LinearGrammar;

/// A rule in the paper's notation.
pub(super) struct Rule<W> {
    pub left: usize,
    pub right: usize,
    t: W,
    /// n1 to n4, as the bits of a number.
    n: u8,
    /// By code and corner, already raised to the power n.
    p: [[W; 4]; 256],
}

/// A cell with the letter at each of its corners, and the cells that rules lead to from it.
pub(super) struct Site {
    letters: [u8; 4],
    /// By n1 and n2, what (i + n1, j - n2) gives to a place, and likewise for (k + n3, l - n4).
    /// A span that is too short gives so much that no place is left in the table.
    spans: [[usize; 4]; 2],
}

const TOO_SHORT: usize = usize::MAX / 4;

impl Site {
    #[inline(always)]
    pub fn new<W: Semiring>([i, j, k, l]: [usize; 4], codes: &[u8], table: &Table<W>) -> Self {
        let letter = |position: usize| codes.get(position).copied().unwrap_or(0);
        let mut spans = [[TOO_SHORT; 4]; 2];
        for (track, [start, end]) in [[i, j], [k, l]].into_iter().enumerate() {
            for (n, [left, right]) in [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().enumerate() {
                if start + left + right <= end {
                    spans[track][n] = table.part(track, start + left, end - right);
                }
            }
        }
        Self {
            letters: [letter(i), letter(j.wrapping_sub(1)), letter(k), letter(l.wrapping_sub(1))],
            spans,
        }
    }
}

impl<W: Semiring> Rule<W> {
    pub fn all(grammar: &LinearGrammar, weights: &Weights<W>) -> Result<Vec<Self>, ParseError> {
        if grammar.tracks > 2 {
            return Err(ParseError::Rank { engine: ENGINE, rank: grammar.tracks - 1 });
        }
        let rule = |index: usize| {
            let step = grammar.move_of(index);
            let mut p = [[W::ONE; 4]; 256];
            for corner in step.shape.corners() {
                let letters = &weights.emissions[grammar.rules[index].emissions[corner]];
                p.iter_mut().zip(letters).for_each(|(p, &letter)| p[corner] = letter);
            }
            let n = step.shape.corners().map(|corner| 1 << corner).sum();
            Self { left: step.from, right: step.to, t: weights.rules[index], n, p }
        };
        Ok((0..grammar.rules.len()).map(rule).collect())
    }

    /// The rule's weight at a site and the place of the cell that it leaves, if it fits.
    #[inline]
    pub fn apply(&self, site: &Site) -> Option<(W, usize)> {
        let p = |corner: usize| self.p[usize::from(site.letters[corner])][corner];
        let place =
            site.spans[0][usize::from(self.n % 4)] + site.spans[1][usize::from(self.n / 4 % 4)];
        (place < TOO_SHORT).then(|| (self.t.times(p(0)).times(p(1)).times(p(2)).times(p(3)), place))
    }
}

pub(super) fn inside<W: Semiring>(
    grammar: &LinearGrammar,
    rules: &[Rule<W>],
    codes: &[u8],
    memory: u64,
) -> Result<Table<W>, ParseError> {
    let n = codes.len();
    let mut table = Table::new(grammar, n, memory)?;
    let by_state =
        rules.chunk_by(|one, other| one.left == other.left).map(|rules| (rules[0].left, rules));
    let by_state = Vec::from_iter(by_state.rev());
    for i in (0..=n).rev() {
        for j in i..=n {
            for k in (j..=n).rev() {
                for l in k..=n {
                    let (site, here) =
                        (Site::new([i, j, k, l], codes, &table), table.place([i, j, k, l]));
                    if i == j && k == l {
                        table.set(grammar.end(), here, W::ONE);
                    }
                    // Later states come first, because silent rules read them at this same cell.
                    for &(state, rules) in &by_state {
                        let mut sum = W::ZERO;
                        for rule in rules {
                            if let Some((weight, next)) = rule.apply(&site) {
                                sum = sum.plus(weight.times(table.get(rule.right, next)));
                            }
                        }
                        table.set(state, here, sum);
                    }
                }
            }
        }
    }
    Ok(table)
}

/// A score as a float, whose minus infinity needs no test. Whole numbers add exactly up to 2^24,
/// which is 167,772 bits.
#[derive(Clone, Copy, PartialEq)]
struct Best(f32);

impl Semiring for Best {
    const ZERO: Self = Self(f32::NEG_INFINITY);
    const ONE: Self = Self(0.0);

    fn plus(self, other: Self) -> Self {
        if self.0 > other.0 { self } else { other }
    }

    fn times(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The best parse, with the sum of its rules' scores.
pub(in crate::grammar::parse) fn best_parse(
    grammar: &LinearGrammar,
    scores: &Weights<Score>,
    codes: &[u8],
    memory: u64,
) -> Result<Option<Parse>, ParseError> {
    let scores =
        scores.map(|score| if score == Score::ZERO { Best::ZERO } else { Best(score.0 as f32) });
    let (length, rules) = (codes.len(), Rule::all(grammar, &scores)?);
    let table = inside(grammar, &rules, codes, memory)?;
    let score_at = |&split: &usize| {
        Score(table.get(grammar.start, table.place([0, split, split, length])).0 as i32)
    };
    let split = (0..=length).rev().max_by_key(score_at).unwrap_or(0);
    let mut parse =
        Parse { score: score_at(&split), length, splits: vec![split], rules: Vec::new() };
    if parse.score == Score::IMPOSSIBLE {
        return Ok(None);
    }
    let (mut state, mut cell) = (grammar.start, [0, split, split, length]);
    while state != grammar.end() {
        let taken = rules.iter().enumerate().filter(|(_, rule)| rule.left == state).find_map(
            |(index, rule)| {
                let (weight, next) = rule.apply(&Site::new(cell, codes, &table))?;
                (weight.times(table.get(rule.right, next)) == table.get(state, table.place(cell)))
                    .then_some(index)
            },
        );
        let index = taken.expect("some rule gave the cell its score");
        parse.rules.push(index);
        let ([i, j, k, l], n) = (cell, |corner| grammar.move_of(index).shape.at(corner));
        (state, cell) = (rules[index].right, [i + n(0), j - n(1), k + n(2), l - n(3)]);
    }
    Ok(Some(parse))
}
