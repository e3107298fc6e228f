//! One process checks many ranks, under a real `mpirun`.

use crate::bad_input::{FAULTS, with_faulty_files};
use crate::proteins::{random_fasta, scratch};
use crate::support::{Scratch, mpirun};

/// Loops at all four corners and back again, so that the search cannot do the traceback.
const DENSE: &str = r#"{"format": "sheetgram-grammar", "version": 1, "name": "dense", "alphabet": "protein", "start": "S(λ)",
    "rules": [{"rule": "S -> t(x, T(t(y, #, x)), y)", "probability": 0.2, "bonds": [[1, 2, "antiparallel"], [2, 4, "parallel"]]},
              {"rule": "S -> t(y, T(t(x, #, y)), x)", "probability": 0.2, "bonds": [[1, 4, "antiparallel"]]},
              {"rule": "S -> t(any, S(#))", "probability": 0.15}, {"rule": "S -> t(S(#), any)", "probability": 0.15},
              {"rule": "S -> S(t(any, #))", "probability": 0.15}, {"rule": "S -> S(t(#, any))", "probability": 0.14},
              {"rule": "S -> #", "probability": 0.01},
              {"rule": "T -> t(x, S(t(#, y)))", "probability": 0.5, "strand": [1]}, {"rule": "T -> S(#)", "probability": 0.5}],
    "lexicon": {"x": {"ACFILMVWY": 0.9, "DEGHKNPQRST": 0.1}, "y": {"ACFILMVWY": 0.1, "DEGHKNPQRST": 0.9}, "any": "background"}}"#;

#[track_caller]
fn assert_ranks_share_slices(scratch: &Scratch, ranks: usize, arguments: &str) {
    let run = scratch.run_on(ranks, &format!("{arguments} --split always --format jsonl -v"));
    assert_eq!(run.effort("ranks"), ranks as f64);
    assert_eq!(run.effort("slices_sent") > 0.0, ranks > 1, "{}", run.stderr);
    assert_eq!(
        run.ok(),
        scratch.run(&format!("{arguments} --format jsonl")).ok(),
        "{ranks} ranks: {arguments}"
    );
}

#[test]
fn a_shared_sequence_gives_the_bytes_of_one_process() {
    let scratch = scratch();
    scratch.write("dense.json", DENSE);
    scratch.write("random.fasta", random_fasta([1, 29, 30, 64]));
    for (ranks, options) in [
        (1, ""),
        (2, "--threads 2"),
        (3, "--blocks equal"),
        (3, ""),
        (7, ""),
        (7, "--blocks equal"),
    ] {
        for grammar in ["meander.json", "dense.json"] {
            assert_ranks_share_slices(
                &scratch,
                ranks,
                &format!(
                    "predict known.fasta random.fasta --grammar {grammar} --probabilities {options}"
                ),
            );
        }
    }
}

#[test]
fn there_may_be_more_ranks_than_residues() {
    let scratch = Scratch::new();
    scratch.write("dense.json", DENSE);
    scratch.write("tiny.fasta", random_fasta(1..=6));
    assert_ranks_share_slices(
        &scratch,
        9,
        "predict tiny.fasta --grammar dense.json --probabilities",
    );
}

#[test]
fn ranks_may_differ_in_vectors_and_send_in_tiny_chunks() {
    let scratch = scratch();
    let arguments = "predict known.fasta --grammar meander.json --probabilities --split always";
    let narrowest = crate::support::vectors().remove(0);
    let first = format!("{} {arguments} --vectors {narrowest}", env!("CARGO_BIN_EXE_sheetgram"));
    let launcher = format!("env SHEETGRAM_CHUNK_BYTES=100 {} {first} : -np 2", mpirun(1));
    assert_eq!(scratch.launch(&launcher, arguments).ok(), scratch.run(arguments).ok());
}

#[test]
fn farmed_and_shared_sequences_keep_their_order() {
    let scratch = scratch();
    scratch.write("many.fasta", random_fasta((0..1700).map(|index| 25 + index % 13)));
    scratch.write("few.fasta", random_fasta([40, 110, 35, 36, 104]));
    for (input, is_shared) in [("many.fasta", false), ("few.fasta --engine wavefront", true)] {
        let arguments =
            format!("predict {input} --grammar meander.json --format tsv --threads 1 -v");
        let run = scratch.run_on(3, &arguments);
        assert_eq!(run.effort("slices_sent") > 0.0, is_shared);
        assert!(run.ok() == scratch.run(&arguments).ok(), "{input}");
    }
}

#[test]
fn other_commands_answer_once() {
    let scratch = scratch();
    for arguments in [
        "train fragment --structure dssp/1mea.dssp --copies 2",
        "grammar sample meander.json -n 3",
        "--version",
    ] {
        assert_eq!(scratch.run_on(3, arguments).ok(), scratch.run(arguments).ok());
    }
}

#[test]
fn after_a_fault_every_rank_exits_and_one_tells_why() {
    let scratch = with_faulty_files();
    let under_launcher = [
        (
            "predict long.fasta --grammar meander.json --split always",
            "r1: on each rank, the wavefront needs",
        ),
        ("predict known.fasta -o absent/result", "cannot write absent/result"),
        ("predict -", "name a file instead"),
        ("predict known.fasta --strands -", "name a file instead"),
    ];
    for (arguments, message) in FAULTS[..5].iter().chain(&under_launcher) {
        let run = scratch.run_on(3, arguments);
        assert!(
            run.status == 1 && run.stderr.matches(message).count() == 1,
            "{arguments}: {} {}",
            run.status,
            run.stderr
        );
    }
}

#[test]
fn the_wrong_launcher_is_refused() {
    let scratch = scratch();
    let run = scratch.launch("env SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=2", "predict known.fasta");
    assert!(
        run.status == 1 && run.stderr.contains("started 4 ranks, but MPI sees 1"),
        "{}",
        run.stderr
    );
    scratch.launch("env SLURM_PROCID=0", "predict known.fasta").ok();
}

#[test]
fn tasks_with_a_file_each_are_told_to_run_alone() {
    let scratch = scratch();
    scratch.write("task", r#"exec "$@" -o out$PMIX_RANK$PMI_RANK"#);
    let launcher = format!("{} sh task", mpirun(2));
    assert!(scratch.launch(&launcher, "predict known.fasta").stderr.contains("add --no-mpi"));
    scratch.launch(&launcher, "predict known.fasta --no-mpi").ok();
    assert_eq!(scratch.read("out0"), scratch.read("out1"));
}

#[test]
fn hydra_is_recognised_by_its_port() {
    let scratch = scratch();
    if mpirun(2).contains("mpich") {
        let run = scratch.launch(&(mpirun(2) + " -pmi-port"), "predict known.fasta -v");
        return assert_eq!(run.effort("ranks"), 2.0);
    }
    let run = scratch
        .launch("env PMI_PORT=localhost:1 PMI_ID=0 MPI_LOCALNRANKS=2", "predict known.fasta");
    assert!(run.stderr.contains("started 2 ranks, but MPI sees 1"), "{}", run.stderr);
}

#[test]
fn the_launcher_of_another_mpi_is_refused() {
    let run = scratch().launch("env OMPI_COMM_WORLD_SIZE=2", "predict known.fasta");
    assert!(
        run.status == 1 && run.stderr.contains("started 2 ranks, but MPI sees 1"),
        "{}",
        run.stderr
    );
}

#[test]
fn mpi_is_started_only_where_ranks_have_work_to_share() {
    let (scratch, broken) = (scratch(), "env OMPI_MCA_pml=absent UCX_TLS=absent");
    scratch.launch(&format!("{broken} SLURM_PROCID=0"), "predict known.fasta").ok();
    scratch.launch(&format!("{broken} {}", mpirun(1)), "predict known.fasta").ok();
    let launcher = format!("{broken} {}", mpirun(2));
    assert_ne!(scratch.launch(&launcher, "predict known.fasta").status, 0);
    for arguments in ["--help", "--version", "completions bash"] {
        let [launched, alone] = [&*launcher, ""].map(|own| scratch.launch(own, arguments).ok());
        assert_eq!(launched.lines().count(), alone.lines().count());
    }
}

#[test]
fn a_rank_takes_only_the_cores_that_it_has_to_itself() {
    let (scratch, cores) = (scratch(), std::thread::available_parallelism().unwrap().get());
    let threads =
        |launcher: String| scratch.launch(&launcher, "predict known.fasta -v").effort("threads");
    assert_eq!(threads(mpirun(1) + " --bind-to hwthread"), 1.0);
    assert_eq!(threads(mpirun(1) + " --bind-to none"), cores as f64);
    assert_eq!(threads(mpirun(2) + " --bind-to none"), (cores / 2).max(1) as f64);
}
