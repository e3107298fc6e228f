//! The inside-outside algorithm (section 3.1 of the paper), for linear grammars of any rank.

use super::Estimator;
use crate::error::{Error, require};
use crate::grammar::parse::{Chart, ExpectedCounts, LogProbabilities};
use crate::grammar::rules::{Distribution, Grammar, LinearGrammar};

/// Training ends when no probability moves by more than this in a step.
const SETTLED: f64 = 1e-5;
/// Enough for people to read, and few enough for sums to pass the check of a grammar file.
const SIGNIFICANT_DIGITS: usize = 4;

#[derive(Clone, Debug)]
pub struct TrainingString {
    pub codes: Vec<u8>,
    /// Where the starting tree cuts it into tracks, if that is known.
    pub splits: Option<Vec<usize>>,
    /// How many strings it counts for.
    pub weight: f64,
}

pub struct Fitter {
    grammar: Grammar,
    linear: LinearGrammar,
    charts: Vec<(Chart, f64)>,
    estimator: Estimator,
    last_change: f64,
}

impl Fitter {
    /// Finds the derivations of all examples, within `memory` bytes. What has probability 0 keeps it.
    pub fn new(
        mut grammar: Grammar,
        examples: &[TrainingString],
        estimator: Estimator,
        memory: u64,
        id_of: impl Fn(usize) -> String,
    ) -> Result<Self, Error> {
        for lexical in &mut grammar.lexicon {
            if let Distribution::Classes(classes) = &mut lexical.distribution {
                classes.retain(|class| class.probability > 0.0 && !class.letters.is_empty());
            }
        }
        let linear = grammar.linear()?;
        let weights = LogProbabilities::new(&linear);
        let (mut charts, mut free) = (Vec::new(), memory);
        for (index, TrainingString { codes, splits, weight }) in examples.iter().enumerate() {
            let chart = Chart::new(&weights, codes, splits.as_deref(), free)
                .map_err(|error| Error::TooLarge(format!("{}: {error}", id_of(index))))?;
            require!(!chart.is_empty(), "{}: the grammar cannot derive it", id_of(index));
            free = free.saturating_sub(chart.bytes());
            charts.push((chart, *weight));
        }
        Ok(Self { grammar, linear, charts, estimator, last_change: f64::INFINITY })
    }

    /// Takes one step, and returns the natural log-likelihood of the examples before it.
    pub fn step(&mut self) -> f64 {
        let weights = LogProbabilities::new(&self.linear);
        let mut counts = ExpectedCounts::new(&self.linear);
        let likelihood = self
            .charts
            .iter()
            .map(|(chart, weight)| weight * chart.count(&weights, *weight, &mut counts))
            .sum();
        self.estimator.update(&mut self.grammar, &self.linear, &counts);

        let mut change = 0.0_f64;
        let mut set = |old: &mut f64, new: f64| {
            change = change.max((std::mem::replace(old, new) - new).abs())
        };
        for rule in &mut self.linear.rules {
            set(
                &mut rule.probability,
                rule.source.map_or(1.0, |source| self.grammar.rules[source].probability),
            );
        }
        for (letters, lexical) in self.linear.emissions.iter_mut().zip(&self.grammar.lexicon) {
            letters
                .iter_mut()
                .zip(lexical.distribution.probabilities(&self.grammar.alphabet))
                .for_each(|(old, new)| set(old, new));
        }
        self.last_change = change;
        likelihood
    }

    /// Steps until the probabilities settle or `most_steps` are taken, and rounds them.
    pub fn finish(mut self, most_steps: usize) -> Grammar {
        for step in 1..=most_steps {
            let likelihood = self.step();
            log::debug!("{}: step {step}, log-likelihood {likelihood:.4}", self.grammar.name);
            if self.last_change < SETTLED {
                break;
            }
        }
        round(&mut self.grammar);
        self.grammar
    }
}

/// Rounds every probability, and lists each lexical non-terminal's classes from the likeliest down.
pub(super) fn round(grammar: &mut Grammar) {
    let round = |value: &mut f64| *value = crate::numbers::significant(*value, SIGNIFICANT_DIGITS);
    grammar.rules.iter_mut().for_each(|rule| round(&mut rule.probability));
    for lexical in &mut grammar.lexicon {
        if let Distribution::Classes(classes) = &mut lexical.distribution {
            for class in classes.iter_mut() {
                round(&mut class.probability);
            }
            classes.sort_by(|one, other| other.probability.total_cmp(&one.probability));
        }
    }
}
