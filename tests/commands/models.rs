//! `train model`

use crate::proteins::{MEANDER, PARALLEL, dssp, scratch, sequence};
use crate::support::Scratch;

fn with_lists() -> Scratch {
    let scratch = scratch();
    scratch.write("dssp/3mea.dssp", dssp(&sequence(1), MEANDER));
    scratch.write("dssp/4par.dssp", dssp(&sequence(2), PARALLEL));
    scratch.write("train.txt", "1meaA\n2parA\n");
    scratch.write("same.txt", "3meaA\n4parA\n");
    scratch.write(
        "states.tsv",
        format!("id\tsequence\tstates\na\t{}\t{}\n", sequence(3), "HHHCC?".repeat(7)),
    );
    scratch
}

const TRAIN: &str = "train model --list train.txt --held-out same.txt --structures dssp --alignments a3m --states states.tsv";

#[test]
fn a_new_model_learns_the_sheets_that_it_is_shown() {
    let scratch = with_lists();
    scratch.run(&format!("{TRAIN} --strand-epochs 10 --epochs 70 --rate 0.01 -o mine.sgm")).ok();
    scratch.run("annotate dssp --list train.txt --format jsonl -o truth.jsonl").ok();
    let f1 = |model: &str| {
        scratch
            .run(&format!("predict known.fasta --model {model} --format jsonl -o found.jsonl"))
            .ok();
        scratch.run("evaluate found.jsonl --truth truth.jsonl --format json").json()["total"]["bridge_f1"].as_f64().unwrap()
    };
    assert!(f1("builtin") < 0.3);
    assert!(f1("mine.sgm") > 0.8);
    assert!(
        scratch
            .run("predict known.fasta --model mine.sgm")
            .ok()
            .contains("model mine, from sequence")
    );
}

#[test]
fn the_seed_changes_a_model_and_the_threads_do_not() {
    let scratch = with_lists();
    let train = |options: &str| {
        scratch.run(&format!("{TRAIN} --start builtin --epochs 2 {options} -o mine.sgm")).ok();
        std::fs::read(scratch.path("mine.sgm")).unwrap()
    };
    let bytes = train("--threads 1");
    assert!(bytes == train("--threads 3"));
    assert!(bytes[20_000..] != train("--seed 2")[20_000..]);
}

#[test]
fn an_hssp_alignment_of_another_protein_is_named() {
    let scratch = with_lists();
    scratch.write("a3m/2parA.hssp", include_str!("../samples/hssp/five.hssp"));
    let run = scratch.run(&format!("{TRAIN} --start builtin --epochs 0 -o mine.sgm"));
    assert!(run.status == 1 && run.stderr.contains("2parA.hssp: no row"), "{}", run.stderr);
}

#[test]
fn copies_of_one_chain_are_too_few() {
    let scratch = with_lists();
    let run = scratch.run("train model --chains dssp/1mea.dssp dssp/3mea.dssp -o mine.sgm");
    assert!(run.status == 1 && run.stderr.contains("another to hold out"), "{}", run.stderr);
    assert!(!scratch.path("mine.sgm").exists());
}

#[test]
fn too_few_held_out_chains_leave_the_calibration_as_it_was() {
    let scratch = with_lists();
    let run =
        scratch.run(&format!("{TRAIN} --start builtin --epochs 0 --name builtin -o mine.sgm"));
    assert!(run.stderr.contains("too few bridges are held out"), "{}", run.stderr);
    let predict = |model: &str| {
        scratch.run(&format!("predict known.fasta --model {model} --format jsonl")).ok()
    };
    assert_eq!(predict("mine.sgm"), predict("builtin"));
}

#[test]
fn records_teach_what_their_structures_do_and_an_old_model_gains_templates() {
    let scratch = with_lists();
    scratch.write("old.sgm", include_bytes!("stored/model-1.sgm"));
    scratch.run("annotate dssp -o all.jsonl").ok();
    let trained = |chains: &str| {
        scratch
            .run(&format!("train model --start old.sgm --chains {chains} --epochs 2 -o mine.sgm"))
            .ok();
        scratch
            .run("predict known.fasta --model mine.sgm --templates dssp --format jsonl")
            .records()
    };
    let records = trained("all.jsonl");
    assert_eq!(records, trained("dssp/1mea.dssp dssp/2par.dssp"));
    assert_eq!(records[0].templates.as_ref().unwrap()[0].id, "1meaA");
}
