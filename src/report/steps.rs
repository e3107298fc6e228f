//! A derivation as text: the tree after each rule.

use crate::error::{Error, require};
use crate::grammar::rules::{Derivation, Grammar};

/// Every step shows the whole tree, so the text grows as the square of the derivation.
const MOST_BYTES: usize = 20_000_000;

pub struct Steps {
    text: String,
}

impl Steps {
    /// Shows the starting tree.
    pub fn new(grammar: &Grammar) -> Self {
        Self { text: format!("start      {}\n", grammar.tree_text(&grammar.start)) }
    }

    /// Shows a rule and the tree that it left.
    pub fn add(&mut self, rule: usize, tree: &Derivation) {
        if self.text.len() <= MOST_BYTES {
            self.text += &format!("rule {:<5} {tree}\n", rule + 1);
        }
    }

    /// Ends with the yield.
    pub fn finish(self, derivation: &Derivation) -> Result<String, Error> {
        let advice = "try a shorter one, or another --seed";
        require!(self.text.len() <= MOST_BYTES, "this derivation is too long to show; {advice}");
        Ok(format!("{}yield      {}\n", self.text, derivation.text()))
    }
}
