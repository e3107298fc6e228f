//! Predicts the β-sheets of proteins with stochastic tree grammars (Abe and Mamitsuka 1997).
//!
//! Start at [`predict::WholeProtein`] to predict all sheets of a protein, [`predict::Max`] to
//! search with grammars, [`train::train_fragment`] to train on a known sheet, or
//! [`grammar::Grammar`] to write a grammar of your own. Each module imports only from those
//! above it in this list:
//!
//! | Module | Job |
//! |---|---|
//! | [`vector`] | The instruction set in use |
//! | [`protein`] | Residues, sequences, alignments, sheets |
//! | [`formats`] | Outside file formats |
//! | [`cluster`] | Ranks, threads and memory |
//! | [`grammar`] | Trees, rules, sampling, and compiling to tables |
//! | `network` | Small neural networks, with their gradients |
//! | [`language`] | ESM-2: its weights and its forward pass |
//! | [`evidence`] | Clues from homologs, given strands, contact maps and language models |
//! | [`parse`] | The reference, wavefront and search engines, and the ladder grammar |
//! | [`model`] | From clues to the probabilities of strands and bridges |
//! | [`library`] | Sets of grammars |
//! | [`train`] | Inside-outside, clustering, fragments, models |
//! | [`kernel`], [`classify`] | The spatial sample kernel, and machines on it |
//! | [`predict`], [`evaluate`] | Assembly of sheets, MAX, and the measures |
//! | [`sweep`] | Cross-validation in shards that resume |
//! | [`report`] | Text and tables |
//! | [`cli`] | The commands |

pub mod classify;
pub mod cli;
pub mod cluster;
pub mod evaluate;
pub mod evidence;
pub mod formats;
pub mod grammar;
pub mod kernel;
pub mod language;
pub mod library;
mod logistic;
pub mod model;
mod network;
mod numbers;
pub mod parse;
pub mod predict;
pub mod protein;
pub mod report;
pub mod sweep;
pub mod train;
pub mod vector;
mod wording;

/// This release, which every stored file and prediction records.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
