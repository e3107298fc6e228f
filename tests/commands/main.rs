//! The program as users run it, on made-up proteins.

mod bad_input;
mod downloads;
mod grammars;
mod kernels;
mod libraries;
mod models;
mod predicting;
mod proteins;
#[cfg(feature = "mpi")]
mod ranks;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod training;
mod whole;
