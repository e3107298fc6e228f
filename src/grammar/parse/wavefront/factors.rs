//! The weight of an edge along one sequence, as the kernel reads it.
//!
//! The weight is a product of factors, each a sum of terms. A term is a constant times one value
//! for each corner. A move with several copies is a factor with a term for each. All other moves
//! of the edge fold into a single term.

use super::graph::Edge;
use super::lanes::Lane;
use crate::grammar::parse::weights::Weights;
use crate::grammar::rules::LinearGrammar;

/// Room for the vectors and rows that hang over the end of the sequence.
const OVERHANG: usize = 64;

pub(super) struct Term<W> {
    pub constant: W,
    /// By the position of each corner of the cell that takes the edge. Empty if all would be one.
    pub corners: [Vec<W>; 4],
    pub ends_factor: bool,
}

pub(super) struct Factors<W> {
    pub terms: Vec<Term<W>>,
}

impl<W: Lane> Factors<W> {
    pub fn new(grammar: &LinearGrammar, weights: &Weights<W>, edge: &Edge, codes: &[u8]) -> Self {
        let mut factors = Self { terms: Vec::new() };
        let mut common = Term::constant(W::ONE);
        for &(index, written) in &edge.moves {
            let step = &grammar.moves[index];
            let term = |rule: usize| {
                let mut term = Term::constant(weights.rules[rule]);
                term.ends_factor = rule + 1 == step.rules.end;
                for corner in step.shape.corners() {
                    let letters = &weights.emissions[grammar.rules[rule].emissions[corner]];
                    term.corners[corner] = along(letters, codes, corner, written[corner]);
                }
                term
            };
            if step.rules.len() == 1 {
                common.multiply(term(step.rules.start));
            } else {
                factors.terms.extend(step.rules.clone().map(term));
            }
        }
        let is_plain = common.corners.iter().all(Vec::is_empty);
        match factors.terms.iter().position(|term| term.ends_factor) {
            // A mere constant needs no factor of its own.
            Some(last) if is_plain => {
                for term in &mut factors.terms[..=last] {
                    term.constant = term.constant.times(common.constant);
                }
            }
            _ => factors.terms.push(common),
        }
        factors
    }

    /// The weight, if it is the same for all cells of the slices at some i.
    #[inline]
    pub fn uniform(&self, i: usize) -> Option<W> {
        let [term] = &self.terms[..] else { return None };
        term.corners[1..].iter().all(Vec::is_empty).then(|| term.at_first_corner(i))
    }
}

impl<W: Lane + Into<f64>> Factors<W> {
    /// Odds that the weight exceeds at no cell.
    pub fn highest(&self) -> f64 {
        let of_term = |term: &Term<W>| {
            let corners = term.corners.iter();
            let highest =
                corners.filter_map(|all| all.iter().map(|&one| one.into()).reduce(f64::max));
            term.constant.into() * highest.product::<f64>()
        };
        let factors = self.terms.split_inclusive(|term| term.ends_factor);
        factors.map(|terms| terms.iter().map(of_term).sum::<f64>()).product()
    }
}

/// For each position of a corner, the weight of the letter that it writes after `written` others.
fn along<W: Lane>(letters: &[W], codes: &[u8], corner: usize, written: usize) -> Vec<W> {
    if letters.iter().all(|&weight| weight == W::ONE) {
        return Vec::new();
    }
    let weight = |position: usize| {
        let letter = if corner.is_multiple_of(2) {
            position + written
        } else {
            position.wrapping_sub(written + 1)
        };
        codes.get(letter).map_or(W::ZERO, |&code| letters[usize::from(code)])
    };
    (0..codes.len() + OVERHANG).map(weight).collect()
}

impl<W: Lane> Term<W> {
    fn constant(constant: W) -> Self {
        Self { constant, corners: Default::default(), ends_factor: true }
    }

    /// The constant with the value of corner i.
    #[inline]
    pub fn at_first_corner(&self, i: usize) -> W {
        self.corners[0].get(i).map_or(self.constant, |&letter| self.constant.times(letter))
    }

    fn multiply(&mut self, other: Self) {
        self.constant = self.constant.times(other.constant);
        for (product, other) in self.corners.iter_mut().zip(other.corners) {
            if product.is_empty() {
                *product = other;
            } else {
                product
                    .iter_mut()
                    .zip(other)
                    .for_each(|(product, other)| *product = product.times(other));
            }
        }
    }
}
