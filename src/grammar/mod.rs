//! One sheet, by the stochastic tree grammars of Abe and Mamitsuka (1997).
//!
//! | Where | Job |
//! |---|---|
//! | `rules/` | Trees and rules, their files, sampling, and compiling to tables |
//! | `parse/` | Viterbi and inside-outside, by the reference, the MPI wavefront or A* search |
//! | `train/` | Fitting probabilities, clustering amino acids, and fragments from known sheets |
//! | `library/` | Sets of grammars, and their file |
//! | `strings` | Drawing strings from a grammar, and their probabilities |
//! | `max`, `significance`, `stream` | The best parse by any grammar, its E-value, and many sequences |

pub mod library;
mod max;
pub mod parse;
pub mod rules;
mod significance;
mod stream;
mod strings;
pub mod train;

pub use max::{GrammarPredictor, SheetMatch};
pub use stream::{Split, predict_all};
