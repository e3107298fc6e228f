//! No output costs the user a file, or the work that went into another output.

use crate::proteins::{random_fasta, scratch};

#[test]
fn an_output_never_replaces_an_input() {
    let scratch = scratch();
    scratch.write("list", "1meaA\n");
    scratch.write("more.fasta", random_fasta([30]));
    scratch.write("commented.fa", format!("# my set\n{}", random_fasta([30])));
    scratch.write("gram.json", random_fasta([30]));
    scratch
        .shell("ln -s list soft; ln list hard; $0 annotate dssp -o a.jsonl; cp a.jsonl b.jsonl")
        .ok();
    let state = || scratch.shell("find . -type f | sort | xargs cksum").ok();
    let before = state();
    for command in [
        "predict known.fasta -o ./known.fasta --format fasta",
        "predict --html *.fasta",
        "predict -o *.fasta",
        "predict --html commented.fa known.fasta",
        "predict - -o known.fasta --format fasta < known.fasta",
        "predict known.fasta >> known.fasta",
        "predict known.fasta --alignments a3m -o a3m/1MEAA.a3m --format fasta",
        "predict known.fasta --grammar meander.json -o meander.json",
        "predict known.fasta -o page --html ./page",
        "annotate dssp --list list -o soft",
        "annotate dssp --list soft -o hard",
        "annotate -o dssp/*",
        "draw --html *.jsonl",
        "evaluate a.jsonl --truth b.jsonl -o b.jsonl",
        "kernel gram.json -o gram",
        "classify benchmark known.fasta --membership list --scores list",
        "train library --list list --structures dssp -o dssp/1mea.dssp",
    ] {
        let run = scratch.shell(&format!("$0 {command}"));
        let names_cause = ["replace", "standard output too", "a file each"]
            .iter()
            .any(|words| run.stderr.contains(words));
        assert!(run.status == 1 && names_cause, "{command}: {}", run.stderr);
        assert_eq!(state(), before, "{command}");
    }
}

#[test]
fn a_command_can_be_run_again_beside_its_inputs() {
    let scratch = scratch();
    scratch.write("list", "1meaA\n");
    for command in [
        "annotate dssp --list list -o dssp/out.fasta",
        "predict known.fasta --format fasta -o copy.fasta",
        "predict known.fasta --svg pictures -o pictures/records --html page",
    ] {
        assert_eq!([(); 2].map(|()| scratch.run(command).status), [0, 0], "{command}");
    }
}

#[test]
fn an_output_that_cannot_be_made_is_named_before_any_input_is_read() {
    let scratch = scratch();
    for output in ["new/", "dssp", "absent/file", &"n".repeat(300)] {
        let run = scratch.run(&format!("train fragment --structure absent.pdb -o {output}"));
        assert!(run.status == 1 && run.stderr.contains("cannot write"), "{}", run.stderr);
    }
}

#[test]
fn a_run_in_which_every_record_fails_keeps_the_earlier_files() {
    let scratch = scratch();
    scratch.write("bad.fasta", ">a\nMK?\n");
    scratch.write("classifier", include_bytes!("stored/classifier-1.sgc"));
    for command in
        ["predict bad.fasta --html page", "classify predict bad.fasta --classifier classifier"]
    {
        for name in ["page", "result"] {
            scratch.write(name, "earlier");
        }
        assert_eq!(scratch.run(&format!("{command} -o result")).status, 1);
        assert_eq!(["page", "result"].map(|name| scratch.read(name)), ["earlier"; 2]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's devices or limits")]
fn a_page_that_fails_leaves_the_records_whole() {
    let scratch = scratch();
    scratch.write("many.fasta", random_fasta([60; 20]));
    let run = scratch.run("predict many.fasta --html /dev/full -o result");
    assert!(run.status == 1 && run.stderr.matches("No space left").count() == 1, "{}", run.stderr);
    assert_eq!(scratch.read("result"), scratch.run("predict many.fasta").ok());
}

#[test]
fn the_ending_of_an_output_chooses_its_format() {
    let scratch = scratch();
    scratch.run("annotate dssp -o truth.jsonl").ok();
    for (command, name, format) in [
        ("predict known.fasta", "out.JSONL", "jsonl"),
        ("predict known.fasta", "out.gff", "gff3"),
        ("predict known.fasta", "out.txt", "text"),
        ("grammar sample meander.json", "out.tsv", "tsv"),
        ("evaluate truth.jsonl --truth truth.jsonl", "out.json", "json"),
    ] {
        scratch.run(&format!("{command} -o {name}")).ok();
        assert_eq!(scratch.read(name), scratch.run(&format!("{command} --format {format}")).ok());
    }
}
