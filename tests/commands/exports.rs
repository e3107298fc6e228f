//! Files for other programs. `scripts/check_outputs.py` gives them to real readers.

use crate::support::Scratch;
use crate::whole::GB1;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("one.fasta", format!(">gb1\n{GB1}\n"));
    scratch.write("many.fasta", format!(">gb1\n{GB1}\n>GB1\nMKV\n>../x\nMKVL\n"));
    scratch
}

#[test]
fn many_sequences_give_a_file_each_and_one_gives_the_named_file() {
    let scratch = scratch();
    for (format, ending) in [("ss2", "ss2"), ("rr", "rr"), ("pymol", "pml")] {
        scratch.run(&format!("predict many.fasta --format {format} -o {format}")).ok();
        let names =
            ["GB1-2", "___x", "gb1"].map(|name| scratch.path(&format!("{format}/{name}.{ending}")));
        assert_eq!(scratch.list(format), names);
        scratch.run(&format!("predict one.fasta -o alone.{ending}")).ok();
        scratch.run(&format!("predict one.fasta --format {format} -o new/")).ok();
        let files = ["alone", "new/gb1"].map(|name| scratch.read(&format!("{name}.{ending}")));
        assert!(files.iter().all(|text| *text == scratch.read(&format!("{format}/gb1.{ending}"))));
    }
    for output in ["", "-o all.rr"] {
        let run = scratch.run(&format!("predict many.fasta --format rr {output}"));
        assert!(run.status == 1 && run.stdout.is_empty() && run.stderr.contains("name a folder"));
    }
    assert!(!scratch.path("all.rr").exists());
}

#[test]
fn exports_are_read_back_as_evidence_and_never_replace_it() {
    let scratch = scratch();
    scratch.run("predict one.fasta --format ss2 -o strands/").ok();
    scratch.run("predict one.fasta --format rr -o contacts/").ok();
    let command = "predict one.fasta --strands strands --contacts contacts --templates none";
    let record = scratch.run(&format!("{command} --format jsonl")).records().remove(0);
    assert_eq!(record.evidence.unwrap(), ["sequence", "predicted-strands", "contacts"]);
    let run = scratch.run(&format!("{command} --format ss2 -o strands"));
    assert!(run.status == 1 && run.stderr.contains("could replace the input"), "{}", run.stderr);
}

#[test]
fn contacts_hold_every_likely_pair_with_the_likeliest_first() {
    let scratch = scratch();
    let command = "predict one.fasta --templates none --format";
    let record = scratch.run(&format!("{command} jsonl")).records().remove(0);
    let text = scratch.run(&format!("{command} rr")).ok();
    let scores =
        Vec::from_iter(text.lines().filter_map(|row| row.split_once(" 0 8 ")).map(|row| row.1));
    assert!(scores.len() == record.pair_probabilities.len() && scores.len() > record.bridges.len());
    assert!(scores.iter().rev().is_sorted());
}

#[test]
fn text_is_not_written_under_the_name_of_a_picture() {
    let run = scratch().run("predict one.fasta -o sheets.html");
    assert!(run.status == 1 && run.stderr.contains("use --html"), "{}", run.stderr);
}
