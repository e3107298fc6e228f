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
    scratch.write("all", fold(""));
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
        ["sizes=2: train 30 chains (1A01A, 1A03A", "more): missing", "sizes=4: predict 60 chains ("]
    {
        assert!(run.status == 1 && run.stderr.contains(message), "{}", run.stderr);
    }
    assert!(run.stdout.is_empty() && !scratch.path("parts/summary.tsv").exists());

    scratch.shell("truncate --size=-1 parts/parts/*/*.log").ok();
    let said = scratch.run("sweep train parts").stderr;
    assert!(
        said.contains("sizes=2: 30 chains to train") && said.contains("sizes=4: 31 chains"),
        "{said}"
    );
    scratch.run("sweep predict parts --share 1/3 --threads 3").ok();
    #[cfg(feature = "mpi")]
    scratch.run_on(3, &format!("sweep run parts {DESIGN}")).ok();
    scratch.run(&format!("sweep run parts {DESIGN}")).ok();
    scratch.shell("diff -r --exclude=parts whole parts").ok();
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
    for (grid, message) in [
        ("copies=0", "copies=0: 0 is not in"),
        ("Back_Ground=false", "Back_Ground is no flag of a grid"),
        ("loops=../x", "loops=../x: expected one of"),
        ("meander=yes", "meander=yes: expected true or false"),
        ("evidence=luck", "evidence=luck: expected sequence"),
        ("copies", "expected a flag and its values"),
    ] {
        let run = scratch.run(&format!("sweep plan x {DESIGN} --grid {grid}"));
        assert!(run.status == 2 && run.stderr.contains(message), "{}", run.stderr);
    }
    refusal(
        &format!("sweep plan x {DESIGN} --grid model=builtin"),
        "model is for models and sizes for",
    );
}

#[test]
fn a_model_never_has_a_chain_for_its_own_template_and_its_training_chains_stand_apart() {
    let scratch = Scratch::with_examples();
    // Protein G is among the templates, and the other chain is made up.
    let protein_g = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE";
    scratch.write("dssp/1igd.dssp", dssp(protein_g, MEANDER));
    scratch.write("dssp/9zzz.dssp", dssp(&sequence(1), MEANDER));
    scratch.write("a3m/9zzzA.a3m", a3m(&sequence(1)));
    scratch.write("list", "1igdA\n9zzzA\n");
    let chains = "--list list --structures dssp --alignments a3m";
    scratch.run(&format!("train model {chains} --start builtin --epochs 0 -o own.sgm")).ok();
    let grid =
        "--grid model=builtin,./own.sgm --grid evidence=sequence,templates+alignments+strands";
    let text = scratch
        .run(&format!("sweep run out {chains} {grid} --grid max-template-identity=100"))
        .ok();
    let records = |setting: &str| {
        crate::support::records(
            &scratch.read(&format!("out/{setting},max-template-identity=100/predictions.jsonl")),
        )
    };
    let with_all = records("model=builtin,evidence=templates+alignments+strands");
    let templates =
        Vec::from_iter(with_all[0].templates.iter().flatten().map(|template| &template.id));
    assert!(
        templates.iter().any(|id| *id == "1pgxA00")
            && !templates.iter().any(|id| id.starts_with("1igd"))
    );
    assert!(
        with_all[1]
            .evidence
            .as_ref()
            .unwrap()
            .starts_with(&["sequence", "alignment", "known-strands"].map(String::from))
    );
    scratch.run("annotate dssp --list list --format fasta -o all.fasta").ok();
    let alone = scratch.run("predict all.fasta --templates none --format jsonl").records();
    assert_eq!(records("model=builtin,evidence=sequence"), alone);
    assert!(
        text.contains("model=builtin,evidence=sequence,max-template-identity=100 (unseen)"),
        "{text}"
    );
    assert!(
        scratch
            .read("out/model=._own.sgm,evidence=sequence,max-template-identity=100/trained.txt")
            .contains("9zzzA")
    );
    assert!(
        !scratch
            .read("out/model=builtin,evidence=sequence,max-template-identity=100/trained.txt")
            .contains("9zzzA")
    );

    scratch.run(&format!("sweep run usual {chains} --grid model=builtin")).ok();
    assert!(
        scratch
            .read("usual/model=builtin/predictions.jsonl")
            .contains(r#""max_template_identity":90"#)
    );
    #[cfg(feature = "mpi")]
    {
        scratch.run_on(2, &format!("sweep run ranks {chains} --grid model=builtin")).ok();
        scratch.shell("diff -r --exclude=parts usual ranks").ok();
    }
}
