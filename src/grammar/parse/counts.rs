//! How often rules and letters are used, averaged over parses: the paper's U and V.

use crate::grammar::rules::{Corners, LinearGrammar, Shape};

/// Expected counts, indexed as in a [`LinearGrammar`].
#[derive(Clone, Debug)]
pub struct ExpectedCounts {
    /// By rule.
    pub rules: Vec<f64>,
    /// By emission, then by letter. Unknown residues are not counted.
    pub emissions: Vec<Vec<f64>>,
}

impl ExpectedCounts {
    pub fn new(grammar: &LinearGrammar) -> Self {
        let emissions = vec![vec![0.0; grammar.alphabet.size()]; grammar.emissions.len()];
        Self { rules: vec![0.0; grammar.rules.len()], emissions }
    }

    pub(super) fn add(
        &mut self,
        grammar: &LinearGrammar,
        rule: usize,
        corners: &Corners,
        codes: &[u8],
        amount: f64,
    ) {
        self.rules[rule] += amount;
        for corner in grammar.move_of(rule).shape.corners() {
            let code = usize::from(codes[Shape::position(corners, corner)]);
            if let Some(count) = self.emissions[grammar.rules[rule].emissions[corner]].get_mut(code)
            {
                *count += amount;
            }
        }
    }
}
