//! Each fault gets a message that names it, and leaves no output file.

use crate::proteins::{a3m, random_fasta, scratch, sequence};
use crate::support::Scratch;

/// Each a command line, with what its message must say.
pub const FAULTS: &[(&str, &str)] = &[
    ("predict absent.fasta", "absent.fasta: No such file"),
    (
        "predict known.fasta --grammar unsummed.json",
        "unsummed.json: the probabilities of S sum to 0.9000",
    ),
    (
        "predict known.fasta --grammar cycle.json",
        "cycle.json: the rules that write nothing form a cycle",
    ),
    ("predict known.fasta dssp/1mea.dssp", "1mea.dssp: line 1: expected a FASTA header"),
    (
        "train fragment --structure dssp/1mea.dssp --strands 3-8,25-30",
        "no bridges lead from strand 3-8 to strand 25-30",
    ),
    ("predict empty", "empty: it has no sequences"),
    ("predict dssp", "1mea.dssp: line 1: expected a FASTA header"),
    ("predict known.fasta --grammar known.fasta", "known.fasta: it is not a grammar"),
    (
        "predict known.fasta --grammar meander.json --grammar www.json",
        "www.json: its alphabet is ab",
    ),
    ("train fragment --structure dssp/1mea.dssp --strands 3-8", "at least two strands"),
    (
        "train fragment --structure dssp/1mea.dssp --strands 3-15,14-20",
        "strands 3-15 and 14-20 overlap",
    ),
    (
        "train fragment --structure dssp/1mea.dssp --strands 3-20,25-30",
        "range 3-20 pairs with itself",
    ),
    (
        "train fragment --structure dssp/1mea.dssp --strands 3-8,14-99",
        "not within the chain's 42 residues",
    ),
    ("train fragment --structure dssp/1mea.dssp --strands 0-8,14-20", "positions count from 1"),
    ("train fragment --structure dssp/1mea.dssp --chain B", "it has no chain B, only A"),
    (
        "train fragment --structure dssp/1mea.dssp --alignment other.a3m",
        "other.a3m: no row of the alignment is the sequence of 1meaA",
    ),
    ("train fragment --structure known.fasta", "known.fasta: it is no PDB, mmCIF, DSSP"),
    ("train grammar --grammar www.json strings.fasta", "twice: the grammar cannot derive it"),
    ("grammar score www.json abc", "'c' is not in the grammar's alphabet"),
    ("evaluate known.fasta --truth known.fasta", "known.fasta: expected records"),
];

pub fn with_faulty_files() -> Scratch {
    let (scratch, www) = (scratch(), include_str!("../../examples/grammars/www.json"));
    scratch.write("www.json", www);
    scratch.write("unsummed.json", www.replace("0.5", "0.4"));
    scratch.write("cycle.json", www.replace("S → t(#, #)", "S → S(#, #)"));
    scratch.write("empty", "");
    scratch.write("other.a3m", a3m(&sequence(9)));
    scratch.write("strings.fasta", ">thrice\nababab\n>twice\nabab\n");
    scratch.write("long.fasta", random_fasta([40, 20_000, 45]));
    scratch.write("result", "earlier");
    scratch
}

#[test]
fn a_fault_is_named_and_an_earlier_output_stays_whole() {
    let scratch = with_faulty_files();
    for (arguments, message) in FAULTS {
        let run = scratch.run(&format!("{arguments} -o result"));
        assert!(run.status == 1 && run.stderr.contains(message), "{arguments}: {}", run.stderr);
        assert_eq!(std::fs::read_to_string(scratch.path("result")).unwrap(), "earlier");
    }
}

#[test]
fn a_record_that_fails_is_named_and_the_rest_go_on() {
    let scratch = with_faulty_files();
    scratch.write(
        "mixed.fasta",
        format!(">empty\n>dna\n{}\n>odd\nMK?L\n>r0\nMKV\n", "ACGT".repeat(9)),
    );
    let run = scratch.run("predict long.fasta mixed.fasta --grammar meander.json --engine wavefront --max-memory 1G --format jsonl");
    for message in [
        "r1: on each rank, the wavefront needs",
        "residues would fit",
        "mixed.fasta: line 1: empty: it has no residues",
        "line 2: dna: it is DNA",
        "line 4: odd: '?' after residue 2",
        "line 6: r0: an earlier sequence has the same id",
    ] {
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
    assert_eq!((run.status, run.stdout.lines().count()), (1, 3));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's devices or limits")]
fn a_full_disk_fails_loudly() {
    let run = scratch().run("predict known.fasta -o /dev/full");
    assert!(
        run.status == 1 && run.stderr.contains("cannot write /dev/full: No space left"),
        "{}",
        run.stderr
    );
}

#[test]
fn wrong_usage_exits_with_2() {
    let scratch = Scratch::new();
    for arguments in [
        "",
        "predict",
        "predict x --engine fast",
        "predict x --threads 0",
        "train fragment --structure x --strands 9-3",
    ] {
        assert_eq!(scratch.run(arguments).status, 2, "{arguments}");
    }
}
