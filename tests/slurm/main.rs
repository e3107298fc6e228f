//! Under a real SLURM. `scripts/test-clusters` starts one and runs these.

mod jobs;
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

fn in_a_terminal(scratch: &support::Scratch, options: &str, script: &str) {
    scratch
        .write("typed", format!("[ $SLURM_PROCID = 0 ] || exit 0; set -e; exec &>log; {script}"));
    scratch.shell(&format!("PROGRAM=$0 script -qec '{options} --pty bash typed' /dev/null")).ok();
}

#[test]
#[ignore = "needs SLURM"]
fn in_the_shell_of_srun_the_program_runs_alone_unless_it_is_launched_again() {
    let scratch = scratch();
    let script = format!(
        "source <($PROGRAM completions bash); $PROGRAM --version; $PROGRAM {SHARED} -o typed.txt
        {0} --overlap $PROGRAM {SHARED} -o step.txt
        sbatch --wait --ntasks=3 --output=batch.log --wrap '$PROGRAM {SHARED} -o batch.txt; {1} $PROGRAM {SHARED}'",
        srun(2),
        srun(3)
    );
    for launcher in ["srun --ntasks=4".into(), srun(2)] {
        in_a_terminal(&scratch, &launcher, &script);
        for (log, ranks) in [("log", "ranks=2"), ("batch.log", "ranks=3")] {
            let log = scratch.read(log);
            assert!(log.contains("ranks=1") && log.contains(ranks), "{launcher}: {log}");
        }
        scratch.shell("cmp typed.txt step.txt && cmp typed.txt batch.txt && rm *.txt").ok();
    }
}

#[test]
#[ignore = "needs SLURM"]
fn srun_of_one_task_needs_no_mpi_and_of_many_can_do_without() {
    let scratch = scratch();
    scratch.write("twice", r#""$@" -o first$SLURM_PROCID && "$@" -o second$SLURM_PROCID"#);
    for mpi in ["pmix", "pmi2"] {
        scratch.launch(&format!("srun --ntasks=1 --mpi={mpi} sh twice"), SHARED).ok();
    }
    assert!(scratch.launch("srun --ntasks=2 sh twice", SHARED).stderr.contains("--no-mpi"));
    scratch.launch("srun --ntasks=2 sh twice", &format!("{SHARED} --no-mpi")).ok();
    assert_eq!(scratch.read("second1"), scratch.read("first0"));
}
