//! Enumeration checks the reference, and the reference checks the fast engines.

mod alignments;
mod assembly;
#[path = "../support/atoms.rs"]
mod atoms;
mod coordinates;
mod enumeration;
mod esm;
mod grammars;
mod kernels;
mod ladders;
mod machines;
mod mutations;
#[cfg(feature = "mpi")]
mod panics;
mod parsing;
mod random;
mod real_files;
mod sums;
mod training;

use crate::grammar::parse::{Engine, Parse, ParseSettings, Parser};
use crate::runtime::{Cluster, Resources, Vectors};

const MEMORY: u64 = 1 << 30;

fn cluster(threads: usize, vectors: Vectors) -> Cluster {
    Cluster::alone(Resources { threads, memory: MEMORY, vectors })
}

fn one_thread() -> Cluster {
    cluster(1, Vectors::widest())
}

fn parse_with(engine: Engine, parser: &Parser, codes: &[u8]) -> Option<Parse> {
    parser
        .best_parse(codes, &ParseSettings { engine, ..ParseSettings::default() }, &one_thread())
        .unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        found == expected || (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}
