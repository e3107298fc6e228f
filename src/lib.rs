//! Predicts the β-sheets of proteins with stochastic tree grammars (Abe and Mamitsuka 1997).
//!
//! Start at [`predict::Max`] to predict, [`train::train_fragment`] to train on a known sheet, or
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
//! | [`parse`] | The reference, wavefront and search engines |
//! | [`library`] | Sets of grammars |
//! | [`train`] | Inside-outside, clustering, fragments |
//! | [`kernel`], [`classify`] | The spatial sample kernel, and machines on it |
//! | [`predict`], [`evaluate`] | MAX, and the measures |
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
pub mod library;
mod logistic;
pub mod model;
mod network;
mod numbers;
pub mod parse;
pub mod predict;
pub mod protein;
pub mod report;
pub mod train;
pub mod vector;
