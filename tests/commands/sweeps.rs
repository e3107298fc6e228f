//! Sweeps without SLURM.

use serde_json::Value;

use crate::proteins::{MEANDER, PARALLEL, a3m, dssp, sequence};
use crate::support::Scratch;

const DESIGN: &str = "--list list --structures dssp --alignments a3m --folds 3 --grid sizes=2,4";

/// Sixty chains, and one that has no file.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for number in 0..60 {
        scratch.write(
            &format!("dssp/1a{number:02}.dssp"),
            dssp(&sequence(number), [MEANDER, PARALLEL][number as usize % 2]),
        );
    }
    scratch.write("a3m/1a00A.a3m", a3m(&sequence(0)));
    scratch.write("list", (0..61).map(|number| format!("1A{number:02}A\n")).collect::<String>());
    scratch
}

#[test]
fn a_sweep_is_the_single_commands_run_for_each_fold() {
    let scratch = scratch();
    let run = scratch.run(&format!("sweep run out {DESIGN}"));
    assert!(run.stderr.contains("1 listed chains have no file and are left out: 1A60A"));
    assert_eq!(run.ok().lines().count(), 3);
    let table = scratch.read("out/chains.tsv");
    assert!(table.ends_with("1A60A\tno_file\t\t\t\n") && table.contains("\t20\t\n1A01A"));
    let fold = |fold: &str| {
        let rows = table.lines().filter(|row| row.contains(&format!("used\t{fold}")));
        rows.map(|row| format!("{}\n", &row[..5])).collect::<String>()
    };
    scratch.write("others", fold("1") + &fold("3"));
    scratch.write("own", fold("2"));
    scratch.run("train library --list others --structures dssp --alignments a3m --sizes 4 -o others.sgl").ok();
    scratch.run("annotate dssp --list own --format fasta -o own.fasta").ok();
    let expected = scratch.run("predict own.fasta --grammar others.sgl --format jsonl").ok();
    let found = scratch.read("out/sizes=4/predictions.jsonl");
    assert!(expected.lines().count() == 20 && expected.lines().all(|line| found.contains(line)));

    let evaluation = scratch
        .run("evaluate out/sizes=4/predictions.jsonl --truth out/truth.jsonl --format json")
        .ok();
    assert_eq!(evaluation, scratch.read("out/sizes=4/evaluation.json"));
    let f1 = &serde_json::from_str::<Value>(&evaluation).unwrap()["total"]["bridge_f1"];
    let summary = scratch.read("out/summary.tsv");
    let row =
        summary.lines().find(|row| row.starts_with("sizes=4\tall\t61\t1\t0\t60\t60\t")).unwrap();
    assert!(row.contains(&f1.to_string()), "{row}");
    scratch.write("all", ["1", "2", "3"].map(fold).concat());
    scratch
        .run("train library --list all --structures dssp --alignments a3m --sizes 4 -o all.sgl")
        .ok();
    scratch.shell("cmp all.sgl out/sizes=4/library.sgl").ok();
}

#[test]
fn shares_ranks_and_resuming_end_in_the_same_bytes() {
    let scratch = scratch();
    scratch.run(&format!("sweep run whole {DESIGN} --threads 1")).ok();
    scratch.run(&format!("sweep plan parts {DESIGN}")).ok();
    scratch.run("sweep train parts --share 1/2").ok();
    assert!(
        scratch.run("sweep predict parts --share 2/7").stderr.contains("training is not finished")
    );
    let run = scratch.run("sweep merge parts");
    for message in
        ["sizes=2: train shards 4-6 (1A", "more): missing", "sizes=4: predict shards 1-6 ("]
    {
        assert!(run.status == 1 && run.stderr.contains(message), "{}", run.stderr);
    }
    assert!(run.stdout.is_empty() && !scratch.path("parts/summary.tsv").exists());

    let parts = scratch.list("parts/parts").remove(0);
    std::fs::write(parts.join("train-1-1.sgl"), "damaged").unwrap();
    let age = || parts.join("train-2-1.sgl").metadata().unwrap().modified().unwrap();
    let before = age();
    scratch.run("sweep train parts").ok();
    assert_eq!(age(), before);
    scratch.run("sweep predict parts --share 1/3 --threads 3").ok();
    #[cfg(feature = "mpi")]
    scratch.run_on(3, &format!("sweep run parts {DESIGN}")).ok();
    scratch.run(&format!("sweep run parts {DESIGN}")).ok();
    scratch.shell("diff -r whole parts").ok();
}

#[test]
fn other_inputs_and_settings_are_never_mixed_in() {
    let scratch = scratch();
    scratch.run(&format!("sweep plan out {DESIGN}")).ok();
    let refusal = |arguments: &str, message: &str| {
        let run = scratch.run(arguments);
        assert!(run.status == 1 && run.stderr.contains(message), "{arguments}: {}", run.stderr);
    };
    refusal(
        &format!("sweep run out {DESIGN} --grid copies=2"),
        "out holds a sweep with other settings",
    );
    refusal(&format!("sweep run out {DESIGN} --seed 2"), "another seed");
    refusal(&format!("sweep run dssp {DESIGN}"), "files that are of no sweep");
    scratch.write("dssp/1a07.dssp", dssp(&sequence(99), MEANDER));
    refusal("sweep train out", "1a07.dssp: it has changed since the sweep was planned");
    refusal("sweep merge out", "1a07.dssp: it has changed");
    refusal(&format!("sweep run out {DESIGN}"), "other structures");
    scratch.write("dssp/1a07.dssp", "damaged");
    refusal(&format!("sweep run new {DESIGN}"), "1A07A is left out: dssp/1a07.dssp: it is no PDB");
    assert!(scratch.read("new/summary.tsv").contains("all\t61\t1\t1\t59\t"));
    for grid in ["copies=0", "colour=false", "loops=../x", "copies"] {
        assert_eq!(
            scratch.run(&format!("sweep plan x {DESIGN} --grid {grid}")).status,
            2,
            "{grid}"
        );
    }
}
