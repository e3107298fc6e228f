//! `predict` with a model, and its sources of clues.

use itertools::Itertools;
use sheetgram::Record;

use crate::proteins::{a3m, random_fasta};
use crate::support::Scratch;

/// Protein G's B1 domain: two hairpins whose outer strands pair in parallel, and a helix.
pub const GB1: &str = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE";
const GB1_STRANDS: &str = r#"{"id": "gb1", "strands": [[13, 19], [2, 8], [42, 46], [51, 55]]}"#;
const MYOGLOBIN: &str = "VLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQSHATKHKIPIKYLEFISEAIIHVLHSRHPGDFGADAQGAMNKALELFRKDIAAKYKELGYQG";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("gb1.fasta", format!(">gb1\n{GB1}\n"));
    scratch.write("two.fasta", format!(">gb1\n{GB1}\n>myoglobin\n{MYOGLOBIN}\n"));
    scratch
}

/// Protein G is a template itself, which would drown out other evidence.
fn gb1(scratch: &Scratch, options: &str) -> Record {
    scratch
        .run(&format!("predict gb1.fasta --templates none --format jsonl {options}"))
        .records()
        .remove(0)
}

fn probability(record: &Record, pair: [usize; 2]) -> f64 {
    record
        .bridges
        .iter()
        .find(|bridge| [bridge.i, bridge.j] == pair)
        .map_or(0.0, |bridge| bridge.probability.unwrap())
}

#[test]
fn a_sheet_is_found_with_no_flags_and_a_helical_protein_has_none() {
    let [gb1, myoglobin] =
        scratch().run("predict two.fasta --format jsonl").records().try_into().unwrap();
    assert!(gb1.bridges.iter().any(|bridge| bridge.i + bridge.j == 97), "{gb1:?}");
    assert_eq!(gb1.mean_strand_probabilities.unwrap().len(), gb1.strands.len());
    let laid_out = gb1.sheets.iter().flatten().flat_map(|sheet| &sheet.order).copied().sorted();
    let paired = gb1
        .strand_pairs
        .iter()
        .flatten()
        .flat_map(|pair| [pair.first, pair.second])
        .sorted()
        .dedup();
    assert!(laid_out.eq(paired));
    assert_eq!(
        (myoglobin.strands, myoglobin.bridges, myoglobin.sheets),
        (vec![], vec![], Some(vec![]))
    );
}

#[test]
fn every_format_has_the_sheets() {
    let scratch = scratch();
    scratch.write("known.json", GB1_STRANDS);
    scratch.write("map.rr", (4..9).map(|i| format!("{i} {}\n", i + 47)).join(""));
    for (format, expected) in [
        ("text", "sheet 1: B- A+ D+ C-, probability "),
        ("tsv", "\tsheet\t1\t1\t2- 1+ 4+ 3-\t"),
        ("gff3", ";sheets=2- 1+ 4+ 3-\n"),
    ] {
        let text = scratch
            .run(&format!(
                "predict gb1.fasta --strands known.json --contacts map.rr --format {format}"
            ))
            .ok();
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_higher_threshold_reports_fewer_and_likelier_bridges() {
    let scratch = scratch();
    let [low, high] = [0.02, 0.4].map(|p| gb1(&scratch, &format!("--min-probability {p}")));
    assert!(low.bridges.len() > high.bridges.len());
    let sum: f64 = high.bridges.iter().filter_map(|bridge| bridge.probability).sum();
    assert!(sum > 0.4 * high.bridges.len() as f64);
}

#[test]
fn known_strands_are_kept_and_others_are_predicted_without() {
    let scratch = scratch();
    scratch.write("known.json", GB1_STRANDS);
    let run = scratch.run("predict two.fasta --strands known.json --templates none --format jsonl");
    assert!(run.stderr.contains("--strands has nothing for myoglobin"), "{}", run.stderr);
    let records = run.records();
    assert_eq!(records[0].strands, [[2, 8], [13, 19], [42, 46], [51, 55]]);
    let strand_of = |at| {
        records[0].strands.iter().position(|&[first, last]| (first..=last).contains(&at)).unwrap()
    };
    assert!(records[0].bridges.iter().all(|bridge| strand_of(bridge.i) < strand_of(bridge.j)));
    assert_eq!(
        records.iter().map(|record| record.evidence.as_ref().unwrap().len()).collect_vec(),
        [2, 1]
    );
}

#[test]
fn predicted_strands_move_the_probabilities() {
    let scratch = scratch();
    let row = |(number, letter): (usize, char)| {
        format!(
            "{number} {letter} {}\n",
            if number < 30 { "H 0.01 0.98 0.01" } else { "E 0.01 0.01 0.98" }
        )
    };
    scratch.write("ss2/GB1.ss2", (1..).zip(GB1.chars()).map(row).collect::<String>());
    let record = gb1(&scratch, "--strands ss2");
    assert_eq!(record, gb1(&scratch, "--strands ss2/GB1.ss2"));
    let [told, alone] =
        [record, gb1(&scratch, "")].map(|record| record.strand_probabilities.unwrap());
    assert!(told[4] < alone[4] / 2.0 && told[33] > 2.0 * alone[33], "{told:?} {alone:?}");
}

#[test]
fn contacts_choose_the_register_as_a_list_and_as_a_matrix() {
    let scratch = scratch();
    for shift in [46, 47] {
        let pairs =
            Vec::from_iter((3..8).map(|i| [i, i + shift]).chain((2..8).map(|i| [i, 21 - i])));
        scratch.write("map.rr", pairs.iter().map(|[i, j]| format!("{i} {j} 0 8 0.9\n")).join(""));
        let cell = |i: usize, j: usize| {
            if pairs.contains(&[i.min(j), i.max(j)]) { "3.1e0" } else { "0.0" }
        };
        scratch.write(
            "maps/gb1.mat",
            (1..=56).map(|i| (1..=56).map(|j| cell(i, j)).join("\t")).join("\n"),
        );
        let record = gb1(&scratch, "--contacts map.rr");
        assert!(probability(&record, [6, 6 + shift]) > 0.5, "{record:?}");
        assert_eq!(record, gb1(&scratch, "--contacts maps"));
    }
}

#[test]
fn an_alignment_counts_whether_named_or_found_in_a_folder() {
    let scratch = scratch();
    scratch.write("a3m/gb1.a3m", a3m(GB1));
    let record = gb1(&scratch, "--alignments a3m");
    assert_eq!(record, gb1(&scratch, "--alignments a3m/gb1.a3m"));
    assert_ne!(record.strand_probabilities, gb1(&scratch, "").strand_probabilities);
}

#[test]
fn colabfold_alignments_are_found_by_header_or_first_row() {
    let scratch = scratch();
    scratch.write("named.fasta", format!(">sp|P1|G Protein G OS=Streptococcus\n{GB1}\n"));
    scratch.write("numbered.fasta", format!(">1\n{GB1}\n"));
    scratch.write("complex.fasta", format!(">pair\n{GB1}:{MYOGLOBIN}\n"));
    scratch.write("headers/sp_P1_G_Protein_G_OS_Streptococcus.a3m", a3m(GB1));
    scratch.write("numbers/0.a3m", a3m(GB1));
    scratch.write("numbers/1.a3m", a3m(MYOGLOBIN));
    scratch.write("joined/pair.a3m", format!("#56,153\t1,1\n{}", a3m(&[GB1, MYOGLOBIN].concat())));
    for (sequences, folder) in
        [("named", "headers"), ("named", "numbers"), ("numbered", "numbers"), ("complex", "joined")]
    {
        let records = scratch
            .run(&format!(
                "predict {sequences}.fasta --alignments {folder} --templates none --format jsonl"
            ))
            .records();
        assert!(
            records.iter().all(|record| record.evidence.as_ref().unwrap().len() == 2),
            "{sequences} {folder}"
        );
    }
}

#[test]
fn a_map_goes_to_one_sequence_only() {
    let scratch = scratch();
    scratch.write(
        "alike.fasta",
        format!(">GB1\n{MYOGLOBIN}\n>gb1\n{GB1}\n>a-1\n{GB1}\n>a+1\n{MYOGLOBIN}\n"),
    );
    for name in ["gb1", "a_1"] {
        scratch.write(&format!("maps/{name}.rr"), "4 51 0.9\n");
    }
    let records = scratch
        .run("predict alike.fasta --contacts maps --templates none --format jsonl")
        .records();
    let sources = records.iter().map(|record| record.evidence.as_ref().unwrap().len());
    assert_eq!(sources.collect_vec(), [1, 2, 1, 1]);
}

#[test]
fn clues_that_say_nothing_are_not_used() {
    let scratch = scratch();
    scratch.write("empty.rr", "PFRMAT RR\n3 50 0 8 nan\nEND\n");
    for option in ["--alignments gb1.fasta", "--contacts empty.rr"] {
        let run =
            scratch.run(&format!("predict gb1.fasta --templates none --format jsonl {option}"));
        assert!(run.stderr.contains("has nothing for gb1"), "{}", run.stderr);
        assert_eq!(run.records(), [gb1(&scratch, "")]);
    }
}

#[test]
fn clues_to_another_protein_are_refused_by_name() {
    let scratch = scratch();
    scratch.write("other.a3m", a3m(MYOGLOBIN));
    scratch.write("other.ss2", "1 M C 1 0 0\n");
    scratch.write("other.json", GB1_STRANDS.replace("55", "57"));
    scratch.write(
        "mutant.json",
        format!(r#"{{"id": "gb1", "sequence": "{}", "strands": []}}"#, GB1.replace('W', "F")),
    );
    scratch.write("other.rr", "3 57 0.5\n");
    scratch.write("cut.sgm", &include_bytes!("../../models/builtin.sgm")[..90_000]);
    for (options, status, message) in [
        ("gb1.fasta --alignments other.a3m", 1, "gb1: other.a3m: no row of the alignment"),
        (
            "gb1.fasta --strands other.ss2",
            1,
            "other.ss2: it is of a sequence with 1 residues, not 56",
        ),
        ("gb1.fasta --strands other.json", 1, "other.json: strand 51-57 is not within 1-56"),
        ("gb1.fasta --strands mutant.json", 1, "residue 43 is F, not W"),
        ("gb1.fasta --contacts other.rr", 1, "other.rr: line 1: 57 is not a residue"),
        ("two.fasta --contacts other.rr", 1, "one contact map cannot serve several"),
        ("gb1.fasta --model cut.sgm", 1, "cut.sgm: not a usable model: it is cut short"),
        ("gb1.fasta --max-memory 100k", 1, "raise --max-memory"),
        ("gb1.fasta --grammar g.json --strands other.json", 2, "cannot be used with"),
        ("gb1.fasta --engine search", 2, "--grammar"),
    ] {
        let run = scratch.run(&format!("predict {options}"));
        assert!(run.status == status && run.stderr.contains(message), "{options}: {}", run.stderr);
    }
}

#[test]
fn odd_and_long_sequences_are_predicted_up_to_the_limit() {
    let scratch = scratch();
    let odd = [
        "M".into(),
        "VV".into(),
        "X".repeat(70),
        "VT".repeat(150),
        GB1.repeat(90),
        "A".repeat(40_001),
    ];
    scratch.write(
        "odd.fasta",
        odd.iter().enumerate().map(|(id, text)| format!(">s{id}\n{text}\n")).join(""),
    );
    let run = scratch.run("predict odd.fasta --format jsonl");
    assert!(
        run.status == 1 && run.stderr.contains("s5: it has 40001 residues, and the limit is 40000")
    );
    let records = crate::support::records(&run.stdout);
    assert_eq!(records.len(), 5);
    assert!(records[4].bridges.iter().any(|bridge| bridge.i > 4_980));
}

#[test]
fn threads_widths_and_ranks_give_the_same_bytes() {
    let scratch = scratch();
    scratch.write("many.fasta", random_fasta((20..120).step_by(5)));
    scratch.write("a3m/gb1.a3m", a3m(GB1));
    let command = "predict two.fasta many.fasta --alignments a3m --format jsonl";
    let expected = scratch.run(&format!("{command} --threads 1")).ok();
    assert_eq!(scratch.run(&format!("{command} --threads 3")).ok(), expected);
    for vectors in crate::support::vectors() {
        assert!(scratch.run(&format!("{command} --vectors {}", vectors)).ok() == expected);
    }
    #[cfg(feature = "mpi")]
    assert_eq!(scratch.run_on(3, command).ok(), expected);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Linux's devices or limits")]
fn threads_do_not_decide_what_fits_in_memory() {
    let scratch = scratch();
    let predict =
        |options: &str| scratch.run(&format!("predict two.fasta --max-memory 3M {options}")).ok();
    assert_eq!(predict("--threads 64"), predict("--threads 1"));
    scratch.write("repeat.fasta", format!(">repeat\n{}\n", "VT".repeat(20_000)));
    let run =
        scratch.shell("ulimit -v 1000000; $0 predict repeat.fasta --threads 1 --max-memory 9G");
    assert!(
        run.stderr.contains("may use 512") && !run.stderr.contains("--max-memory"),
        "{}",
        run.stderr
    );
}

#[test]
fn repeats_fit_in_about_the_memory_of_a_real_chain() {
    let scratch = scratch();
    scratch.write("repeats.fasta", format!(">a\n{}\n", "VT".repeat(2_000)));
    let records = scratch.run("predict repeats.fasta --max-memory 250M --format jsonl").records();
    assert_eq!(records.len(), 1);
}
