//! Every derivation of a string, by rewriting trees. It shares nothing with the parsers.

use crate::grammar::rules::{Derivation, Grammar, Label};
use crate::protein::Pairing;

pub struct Derived {
    pub probability: f64,
    pub rules: Vec<usize>,
    pub pairing: Pairing,
}

pub fn derivations(grammar: &Grammar, codes: &[u8]) -> Vec<Derived> {
    let mut found = Vec::new();
    let mut open = vec![(Derivation::new(grammar), Vec::new())];
    while let Some((derivation, rules)) = open.pop() {
        let leaves = derivation.leaves();
        match derivation.next_nonterminal() {
            Some(nonterminal) if leaves.len() <= codes.len() => {
                open.extend(grammar.rules_of(nonterminal).map(|(rule, _)| {
                    let mut next = derivation.clone();
                    next.rewrite(rule);
                    (next, [&rules[..], &[rule]].concat())
                }));
            }
            None if leaves.len() == codes.len() => {
                let letters = leaves
                    .iter()
                    .zip(codes)
                    .map(|(leaf, &code)| letter_probability(grammar, leaf, code));
                let probability = rules
                    .iter()
                    .map(|&rule| grammar.rules[rule].probability)
                    .chain(letters)
                    .product();
                found.extend((probability > 0.0).then(|| Derived {
                    probability,
                    rules,
                    pairing: derivation.pairing(),
                }));
            }
            _ => {}
        }
    }
    found
}

fn letter_probability(grammar: &Grammar, leaf: &Label, code: u8) -> f64 {
    match leaf {
        Label::Lexical(index) => {
            grammar.lexicon[*index].distribution.probabilities(&grammar.alphabet)[usize::from(code)]
        }
        _ => f64::from(*leaf == Label::Letter(code)),
    }
}
