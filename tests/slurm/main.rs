//! Under a real SLURM. `scripts/test-clusters` starts one and runs these.

#[path = "../commands/proteins.rs"]
#[expect(dead_code, reason = "these tests need only part of it")]
mod proteins;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "these tests need only part of it")]
mod support;
mod sweeps;

use proteins::{random_fasta, scratch};
use support::{TIMED_OUT, killing_rank};

const SHARED: &str = "predict known.fasta --grammar meander.json --split always --probabilities -v";

fn srun(ranks: usize) -> String {
    let mpi = std::env::var("SHEETGRAM_MPI").unwrap_or("pmix".into());
    format!("srun --mpi={mpi} --kill-on-bad-exit --ntasks={ranks}")
}

#[test]
#[ignore = "needs SLURM"]
fn srun_gives_the_bytes_of_one_process() {
    let scratch = scratch();
    let run = scratch.launch(&srun(3), SHARED);
    assert!(run.effort("ranks") == 3.0 && run.effort("slices_sent") > 0.0);
    assert_eq!(run.ok(), scratch.run(SHARED).ok());
}

#[test]
#[ignore = "needs SLURM"]
fn srun_without_mpi_is_refused() {
    let run = scratch().launch("srun --mpi=none --ntasks=2", SHARED);
    assert!(
        run.status == 1 && run.stderr.contains("started 2 ranks, but MPI sees 1"),
        "{}",
        run.stderr
    );
}

#[test]
#[ignore = "needs SLURM"]
fn srun_ends_when_a_rank_fails_or_is_killed() {
    let scratch = scratch();
    let run = scratch.launch(&srun(3), "predict absent.fasta");
    assert!(
        ![0, TIMED_OUT].contains(&run.status) && run.stderr.contains("absent.fasta"),
        "{}",
        run.stderr
    );
    scratch.write("endless.fasta", random_fasta([200; 20_000]));
    scratch.write("rank", killing_rank(1));
    let run = scratch.launch(&(srun(3) + " sh rank"), &SHARED.replace("known", "endless"));
    assert!(
        ![0, TIMED_OUT].contains(&run.status) && scratch.path("killed").exists(),
        "{}",
        run.stderr
    );
}

#[test]
#[ignore = "needs SLURM"]
fn a_batch_script_may_run_the_program_alone_or_under_mpirun() {
    let scratch = scratch();
    let script = format!("$0 {SHARED} -o alone; mpirun --oversubscribe $0 {SHARED} -o shared");
    scratch.shell(&format!("sbatch --wait --ntasks=2 --output=log --wrap \"{script}\"")).ok();
    let log = scratch.read("log");
    assert!(log.contains("ranks=1") && log.contains("ranks=2"), "{log}");
    assert_eq!(scratch.read("alone"), scratch.read("shared"));
}
