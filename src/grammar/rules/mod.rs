//! Stochastic ranked node rewriting grammars (Abe and Mamitsuka 1997, section 2).
//!
//! A [`Grammar`] of any rank can be read, written and sampled. One of the linear class (section 3)
//! compiles to a [`LinearGrammar`], which is what the parsers take.

mod alphabet;
mod derivation;
mod distribution;
pub mod document;
mod grammar;
mod linear;
mod linearise;
mod term;
mod tree;
mod validate;

pub use alphabet::Alphabet;
pub use derivation::Derivation;
pub use distribution::{Distribution, LetterClass};
use document::{Document, LexicalEntry, RuleEntry};
pub use grammar::{Bond, Grammar, Lexical, Marks, Nonterminal, Rule};
pub use linear::{CORNERS, Corners, LinearGrammar, LinearRule, MAX_RANK, Move, Shape};
pub use term::Term;
pub use tree::{Label, Tree};
