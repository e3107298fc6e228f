//! `slurm/job`

use crate::proteins::random_fasta;
use crate::support::Scratch;

#[test]
#[ignore = "needs SLURM"]
fn a_job_that_is_killed_twice_ends_in_the_bytes_of_a_local_run() {
    let scratch = Scratch::with_examples();
    scratch.write("many.fasta", random_fasta([150; 600]));
    scratch.write("queries.fasta", random_fasta([100; 30]));
    scratch.write("database.fasta", random_fasta([300; 12_000]));
    scratch.shell("cp $0 sheetgram; mkdir pdb; for n in $(seq 300); do ln -s ../examples/1tii.pdb pdb/n$n.pdb; done").ok();
    for command in [
        "predict many.fasta",
        "search queries.fasta database.fasta",
        "classify predict many.fasta",
        "annotate pdb",
    ] {
        let script = format!(
            r#"set -e; export SHEETGRAM=$PWD/sheetgram SWEEP_TASKS=3
            submit() {{ {}/slurm/job {command} -o 'the out.jsonl'; }}
            finish() {{ while [ -n "$(squeue --noheader)" ]; do sleep 0.2; done; }}
            kept() {{ cat the*.unfinished/*/*.log 2>/dev/null | wc -c; }}
            $0 {command} -o local.jsonl
            for signal in KILL TERM; do
                before=$(kept); set -- $(submit)
                until [ $(kept) -gt $before ]; do sleep 0.01; done
                pkill -$signal -f "^$SHEETGRAM .*--share"; scancel $1; finish
                grep 'nothing was merged' sheetgram-logs/merge-$2.log || {{ tail sheetgram-logs/* >&2; false; }}
            done
            SWEEP_TASKS=2 SWEEP_RANKS=2 submit; finish
            grep -q 'going on from' sheetgram-logs/*; cmp local.jsonl 'the out.jsonl'
            rm -r 'the out.jsonl' sheetgram-logs; ! ls -d the*"#,
            env!("CARGO_MANIFEST_DIR")
        );
        scratch.shell(&script).ok();
    }
}
