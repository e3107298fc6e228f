//! The program as users run it, on made-up proteins.

#[path = "../support/atoms.rs"]
mod atoms;
mod bad_input;
mod classifying;
mod coordinates;
mod downloads;
mod exports;
mod failures;
mod front_door;
mod grammars;
mod kernels;
mod libraries;
mod manual;
mod models;
mod outputs;
mod pictures;
mod predicting;
mod proteins;
#[cfg(feature = "mpi")]
mod ranks;
mod resuming;
mod saved_files;
mod searching;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod sweeps;
mod templates;
mod topologies;
mod training;
mod whole;
