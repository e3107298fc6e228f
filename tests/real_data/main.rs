//! Slow checks on real proteins. `SHEETGRAM_DATA` names the data folder; run with `--ignored`.

mod engines;
mod files;
mod fragments;
mod kernels;
mod models;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "these tests need only part of it")]
mod support;
mod topologies;

use support::Scratch;

const BENCHMARK_FRAGMENT: &str = "train fragment --structure data/paper-proteins/dssp/1z2u.dssp --strands 24-29,35-41,52-58,69-72 \
    --alignment data/paper-proteins/alignments/1z2uA.sto.gz";

/// A scratch folder in which `data` is the data folder.
fn scratch() -> Scratch {
    let data = std::env::var_os("SHEETGRAM_DATA").expect("SHEETGRAM_DATA names the data folder");
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(std::fs::canonicalize(data).unwrap(), scratch.path("data")).unwrap();
    scratch
}

/// The first domains of SCOP 1.59 that have at least each length, cut to it.
fn domains(scratch: &Scratch, lengths: impl IntoIterator<Item = usize>) -> String {
    let mut domains =
        sheetgram::Sequence::read(scratch.path("data/scop159/domains.fasta")).unwrap().into_iter();
    let cut = |length| {
        let domain = domains.find(|domain| domain.residues().len() >= length).unwrap();
        format!(">{}\n{}\n", domain.id(), &domain.residues()[..length])
    };
    lengths.into_iter().map(cut).collect()
}
