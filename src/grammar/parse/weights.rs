//! A weight for each rule and each letter of a grammar.

use super::Score;
use super::semiring::Semiring;
use crate::grammar::rules::{Corners, LinearGrammar, Move, Shape};
use crate::protein::LogOdds;

#[derive(Clone, Debug)]
pub(super) struct Weights<W> {
    pub rules: Vec<W>,
    /// By emission, then by code. The last code is that of an unknown residue.
    pub emissions: Vec<Vec<W>>,
}

impl Weights<f64> {
    /// Probabilities. An unknown residue could be any letter, so it has probability 1.
    pub fn probabilities(grammar: &LinearGrammar) -> Self {
        let with_unknown = |letters: &Vec<f64>| [letters, &[1.0][..]].concat();
        Self {
            rules: grammar.rules.iter().map(|rule| rule.probability).collect(),
            emissions: grammar.emissions.iter().map(with_unknown).collect(),
        }
    }

    /// Odds against the null model's letters, and against its going on for each of them.
    pub fn odds(grammar: &LinearGrammar) -> Self {
        let mut odds = Self::probabilities(grammar).scaled(grammar, Score::NULL_GOES_ON.recip());
        let background = grammar.alphabet.background();
        for letters in &mut odds.emissions {
            letters
                .iter_mut()
                .zip(&background)
                .for_each(|(letter, background)| *letter /= background);
        }
        odds
    }

    /// Multiplies by `gain` for each letter written, which scales all parses of a string alike.
    pub fn scaled(mut self, grammar: &LinearGrammar, gain: f64) -> Self {
        for (rule, weight) in self.rules.iter_mut().enumerate() {
            *weight *= gain.powi(grammar.move_of(rule).shape.letters() as i32);
        }
        self
    }
}

impl<W: Copy> Weights<W> {
    pub fn map<V>(&self, convert: impl Fn(W) -> V) -> Weights<V> {
        let all = |weights: &Vec<W>| weights.iter().map(|&weight| convert(weight)).collect();
        Weights { rules: all(&self.rules), emissions: self.emissions.iter().map(all).collect() }
    }

    /// The weights of the letters that a rule writes at `corners`.
    #[inline]
    fn letters(
        &self,
        grammar: &LinearGrammar,
        rule: usize,
        corners: &Corners,
        codes: &[u8],
    ) -> impl Iterator<Item = W> {
        let emissions = &grammar.rules[rule].emissions;
        grammar.move_of(rule).shape.corners().map(move |corner| {
            self.emissions[emissions[corner]][usize::from(codes[Shape::position(corners, corner)])]
        })
    }
}

impl<W: Semiring> Weights<W> {
    /// The weight of applying a rule at `corners`, where it must fit.
    #[inline]
    pub fn of_rule(
        &self,
        grammar: &LinearGrammar,
        rule: usize,
        corners: &Corners,
        codes: &[u8],
    ) -> W {
        self.letters(grammar, rule, corners, codes).fold(self.rules[rule], W::times)
    }
}

impl Weights<u32> {
    /// The cost and the index of a move's cheapest rule at `corners`; the first, if several tie.
    #[inline]
    pub fn cheapest(
        &self,
        grammar: &LinearGrammar,
        step: &Move,
        corners: &Corners,
        codes: &[u8],
    ) -> (u32, usize) {
        let priced =
            step.rules.clone().map(|rule| (self.of_rule(grammar, rule, corners, codes), rule));
        priced.fold((u32::ZERO, step.rules.start), Ord::min)
    }
}

/// A grammar's probabilities as natural logarithms, which a [`Chart`](super::Chart) sums.
pub struct LogProbabilities<'a> {
    pub(super) grammar: &'a LinearGrammar,
    logs: Weights<f64>,
    evidence: Option<&'a dyn LogOdds>,
}

impl<'a> LogProbabilities<'a> {
    pub fn new(grammar: &'a LinearGrammar) -> Self {
        Self { grammar, logs: Weights::probabilities(grammar).map(f64::ln), evidence: None }
    }

    /// Makes each β rule add the evidence for the strand residues and bridges that it marks.
    #[cfg(test)]
    pub fn with_log_odds(self, evidence: &'a dyn LogOdds) -> Self {
        Self { evidence: Some(evidence), ..self }
    }

    pub(super) fn of_rule(&self, rule: usize, corners: &Corners, codes: &[u8]) -> f64 {
        let marked = self.evidence.map_or(0.0, |evidence| {
            let marks = &self.grammar.move_of(rule).marks;
            let strands = marks
                .strand
                .iter()
                .map(|&corner| evidence.strand(Shape::position(corners, corner)));
            strands.chain(marks.bridges_at(corners).map(|bridge| evidence.bridge(bridge))).sum()
        });
        marked
            + self.logs.rules[rule]
            + self.logs.letters(self.grammar, rule, corners, codes).sum::<f64>()
    }
}
