//! New probabilities from expected counts.

use std::sync::LazyLock;

use super::clustering;
use crate::grammar::parse::ExpectedCounts;
use crate::grammar::rules::{Distribution, Grammar, LetterClass, LinearGrammar};
use crate::protein::amino_acid::{COUNT, substitution_share};

/// Row a holds the probability that each amino acid stands in for a.
static SUBSTITUTES: LazyLock<[[f64; COUNT]; COUNT]> = LazyLock::new(|| {
    std::array::from_fn(|original| {
        let odds: [f64; COUNT] = std::array::from_fn(|code| substitution_share(original, code));
        odds.map(|value| value / odds.iter().sum::<f64>())
    })
});

/// How counts become probabilities. The default is the paper's maximum likelihood.
#[derive(Clone, Debug, Default)]
pub struct Estimator {
    /// Imagined letters that are added to each lexical non-terminal's counts.
    pub pseudocounts: f64,
    /// What the imagined letters are, if not the alphabet's background.
    pub composition: Option<Vec<f64>>,
    /// The fraction of them that are instead BLOSUM62 substitutes of the letters seen. For proteins.
    pub substitutes: f64,
    /// Whether to cluster amino acids by description length after each step. For proteins.
    pub clusters: bool,
}

impl Estimator {
    /// Whatever was never used keeps its probabilities.
    pub(super) fn update(
        &self,
        grammar: &mut Grammar,
        linear: &LinearGrammar,
        counts: &ExpectedCounts,
    ) {
        // A little is enough to keep a rule from being ruled out by a small sample.
        let imagined = self.pseudocounts.min(1.0) / 2.0;
        let mut used = vec![0.0; grammar.rules.len()];
        for (rule, count) in linear.rules.iter().zip(&counts.rules) {
            rule.source.into_iter().for_each(|source| used[source] += count);
        }
        for nonterminal in 0..grammar.nonterminals.len() {
            let possible = grammar.rules_of(nonterminal).filter(|(_, rule)| rule.probability > 0.0);
            let rules: Vec<usize> = possible.map(|(index, _)| index).collect();
            let seen: f64 = rules.iter().map(|&rule| used[rule]).sum();
            for &rule in rules.iter().filter(|_| seen > 0.0) {
                grammar.rules[rule].probability =
                    (used[rule] + imagined) / (seen + imagined * rules.len() as f64);
            }
        }
        let composition = self.composition.clone().unwrap_or_else(|| grammar.alphabet.background());
        let is_protein = grammar.alphabet.is_protein();
        for (lexical, counts) in grammar.lexicon.iter_mut().zip(&counts.emissions) {
            if let Distribution::Classes(classes) = &mut lexical.distribution {
                self.update_classes(classes, counts, &composition, is_protein);
            }
        }
    }

    fn update_classes(
        &self,
        classes: &mut Vec<LetterClass>,
        counts: &[f64],
        composition: &[f64],
        is_protein: bool,
    ) {
        let seen: f64 = counts.iter().sum();
        if seen == 0.0 && self.pseudocounts == 0.0 {
            return;
        }
        let substitutes = if is_protein && seen > 0.0 { self.substitutes } else { 0.0 };
        let smoothed = |&code: &u8| {
            let code = usize::from(code);
            let mut imagined = (1.0 - substitutes) * composition[code];
            if substitutes > 0.0 {
                let expected =
                    counts.iter().zip(&*SUBSTITUTES).map(|(count, row)| count * row[code]);
                imagined += substitutes * expected.sum::<f64>() / seen;
            }
            counts[code] + self.pseudocounts * imagined
        };
        for class in classes.iter_mut() {
            class.probability = class.letters.iter().map(smoothed).sum();
        }
        let total: f64 = classes.iter().map(|class| class.probability).sum();
        for class in classes.iter_mut() {
            class.probability /= total;
        }
        if self.clusters && is_protein {
            clustering::merge(classes, seen);
        }
    }
}
