//! A derivation as text: the tree after each rule.

use crate::grammar::rules::{Derivation, Grammar};

/// Every step shows the whole tree, so the text grows as the square of the derivation.
const MOST_BYTES: usize = 20_000_000;

/// The text would be too long.
#[derive(Debug, thiserror::Error)]
#[error("this derivation is too long to show; try a shorter one, or another --seed")]
pub struct TooLong;

/// Collects the steps.
pub struct Steps(String);

impl Steps {
    /// Shows the starting tree.
    pub fn new(grammar: &Grammar) -> Self {
        Self(format!("start      {}\n", grammar.tree_text(&grammar.start)))
    }

    /// Shows a rule and the tree that it left.
    pub fn add(&mut self, rule: usize, tree: &Derivation) {
        if self.0.len() <= MOST_BYTES {
            self.0 += &format!("rule {:<5} {tree}\n", rule + 1);
        }
    }

    /// Ends with the yield.
    pub fn finish(self, derivation: &Derivation) -> Result<String, TooLong> {
        (self.0.len() <= MOST_BYTES)
            .then(|| format!("{}yield      {}\n", self.0, derivation.text()))
            .ok_or(TooLong)
    }
}
