//! `slurm/sweep`, on PDB_SELECT if `SHEETGRAM_DATA` names the data folder, or else on made-up chains.

use crate::proteins::{MEANDER, dssp, random_sequence};
use crate::support::Scratch;

/// Defines `submit FOLDER`, which prints the ids of the jobs, and `finish`, which waits for all jobs.
const FUNCTIONS: &str = concat!(
    "set -e; export SHEETGRAM=$PWD/sheetgram SWEEP_TASKS=4
    design='--list list --structures dssp --alignments a3m --grid sizes=4 --grid meander=true'
    submit() { ",
    env!("CARGO_MANIFEST_DIR"),
    "/slurm/sweep \"$1\" $design; }
    finish() { while [ -n \"$(squeue --noheader)\" ]; do sleep 0.2; done; }\n"
);

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    if std::env::var_os("SHEETGRAM_DATA").is_some() {
        let links = "d=$SHEETGRAM_DATA/pdbselect25; ln -s $d/pdb_select25.txt list; ln -s $d/dssp; ln -s $d/alignments a3m";
        scratch.shell(links).ok();
        return scratch;
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for number in 1000..2500 {
        let sequence = random_sequence(rng.usize(42..300), &mut rng);
        scratch.write(&format!("dssp/{number}.dssp"), dssp(&sequence, MEANDER));
        scratch.write(&format!("a3m/{number}A.a3m"), format!(">query\n{sequence}\n"));
    }
    scratch.write("list", (1000..2510).map(|number| format!("{number}A\n")).collect::<String>());
    scratch
}

#[test]
#[ignore = "needs SLURM"]
fn kills_and_double_submissions_end_in_the_bytes_of_a_local_run() {
    let scratch = scratch();
    let shell = |script: &str| scratch.shell(&format!("{FUNCTIONS}{script}")).ok();
    let assert_whole =
        |folder: &str| shell(&format!("diff -r --exclude=logs --exclude=parts local '{folder}'"));
    // A copy of its own tells this test's processes from all others.
    shell("cp $0 sheetgram; $0 sweep run local $design");

    // Each array is killed soon after it has started.
    for (stage, job) in [("train", "$1"), ("predict", "$2")] {
        shell(&format!(
            "set -- $(submit killed)
            until grep -qs 'chains to {stage}' killed/logs/{stage}-{job}-*; do sleep 0.02; done
            pkill -KILL -f \"^$SHEETGRAM sweep {stage}\"; finish
            grep '{stage} .* chains.*missing' killed/logs/merge-$3.log || {{ tail killed/logs/* >&2; false; }}"
        ));
        assert!(!scratch.path("killed/summary.tsv").exists());
    }
    shell("SWEEP_TASKS=3 SWEEP_RANKS=2 submit killed; finish");
    assert_whole("killed");

    scratch.write("site", "export SBATCH_PARTITION=other");
    let queue = shell(
        "export SHEETGRAM_SITE=site; submit 'two at 100%j' & submit 'two at 100%j'; wait $!
        squeue --noheader --format=%P; finish; grep -l bridge_f1 two*/logs/merge-*",
    );
    assert!(
        queue.contains("other") && !queue.contains("main") && queue.matches("merge-").count() == 2,
        "{queue}"
    );
    assert_whole("two at 100%j");
}
