//! Topologies, residue numbers, and truths that are other forms of a protein.

use sheetgram::Record;

use crate::proteins::{MEANDER, PARALLEL, dssp, sequence};
use crate::support::Scratch;
use crate::whole::GB1;

fn topologies(record: &Record) -> Vec<&str> {
    record.sheets.iter().flatten().map(|sheet| &*sheet.topology).collect()
}

/// A meander whose residues are numbered from 101, but for an insertion code on the fourth.
fn renumbered() -> String {
    let row = |(number, row): (usize, &str)| match number {
        0 => format!("{row}\n"),
        4 => format!("{}  103A{}\n", &row[..5], &row[11..]),
        _ => format!("{}{:5}{}\n", &row[..5], number + 100, &row[10..]),
    };
    dssp(&sequence(1), MEANDER).lines().enumerate().map(row).collect()
}

#[test]
fn a_prediction_and_its_annotation_have_one_topology() {
    let scratch = Scratch::new();
    scratch.write("gb1.fasta", format!(">gb1 protein G\n{GB1}\n"));
    scratch.run("predict gb1.fasta -o found.jsonl").ok();
    for command in ["predict gb1.fasta", "annotate found.jsonl"] {
        let record = scratch.run(&format!("{command} --format jsonl")).records().remove(0);
        assert_eq!(
            (topologies(&record), &record.motifs),
            (vec!["2-1+4+3-"], &Some(vec!["hairpin".into()]))
        );
        let summary = scratch.run(&format!("{command} --format summary")).ok();
        let row = summary.lines().nth(1).unwrap();
        assert!(
            row.starts_with("gb1\t56\t4\t") && row.contains("\t1\t2-1+4+3-\thairpin\t"),
            "{row}"
        );
    }
}

#[test]
fn a_lone_bridge_is_a_pair_but_joins_no_sheets() {
    let scratch = Scratch::new();
    scratch.write("a.dssp", dssp(&sequence(1), &[(3, 14, 3, -1), (13, 24, 1, 1), (23, 34, 3, -1)]));
    scratch.write("b.dssp", dssp(&sequence(1), PARALLEL));
    let records = scratch.run("annotate a.dssp b.dssp --format jsonl").records();
    assert_eq!(records[0].strand_pairs.as_ref().map(Vec::len), Some(3));
    assert_eq!([&records[0], &records[1]].map(topologies), [vec!["1+2-"; 2], vec!["2+1+3+4+"]]);
}

#[test]
fn every_output_has_a_structures_own_numbers() {
    let scratch = Scratch::new();
    scratch.write("own.dssp", renumbered());
    scratch.write("own.fasta", format!(">target\n{}\n", sequence(1)));
    let record = scratch.run("annotate own.dssp --format jsonl").records().remove(0);
    assert_eq!(record.residue_numbers.unwrap()[2..5], ["103", "103A", "105"]);
    for (command, part) in [
        ("annotate own.dssp", "A 103-108 with B 114-120"),
        ("annotate own.dssp --format tsv", "\t103A\t119\n"),
        ("annotate own.dssp --format gff3", "strand2;first_residue=114;last_residue=120"),
        ("annotate own.dssp --format pymol", "resi 114-120"),
        ("annotate own.dssp --format jsonl | $0 draw - --svg . && cat *topology.svg", ">114–120<"),
        ("search own.dssp own.fasta", "residues 101-142 of the structure"),
    ] {
        let text = scratch.shell(&format!("$0 {command}")).ok();
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn residues_that_a_structure_lacks_are_neither_right_nor_wrong() {
    let (scratch, own) = (Scratch::new(), sequence(1));
    scratch.write("1mea.dssp", dssp(&own, MEANDER));
    // It has a variant residue, a longer loop, and a second domain with a sheet of its own.
    let longer = format!("{}W{}PPGG{}{}", &own[..10], &own[11..22], &own[22..], sequence(2));
    let ladders = [
        (3, 20, 3, -1),
        (6, 16, 3, -1),
        (14, 34, 3, -1),
        (18, 31, 3, -1),
        (30, 42, 4, -1),
        (50, 70, 5, -1),
    ];
    for name in ["longer/1mea", "longer/renamed"] {
        scratch.write(&format!("{name}.dssp"), dssp(&longer, &ladders));
        scratch.run(&format!("annotate {name}.dssp -o found.jsonl")).ok();
        let total =
            &scratch.run("evaluate found.jsonl --truth 1mea.dssp --format json").json()["total"];
        for measure in ["bridge_f1", "strand_mcc", "whole_topologies", "q3"] {
            assert_eq!(total[measure], 1.0, "{measure}");
        }
        scratch.shell("rm -rf out; $0 draw found.jsonl --truth 1mea.dssp --svg out").ok();
        let ladder = scratch.shell("cat out/*A-ladder.svg").ok();
        let marks = ["right", "unobserved", "wrong"]
            .map(|mark| ladder.matches(&format!("bridge {mark}")).count());
        assert_eq!(marks, [16, 5, 0]);
    }
}

#[test]
fn under_another_id_the_nearest_form_of_the_protein_is_the_truth() {
    let (scratch, own) = (Scratch::new(), sequence(1));
    let variant = |places: &[usize]| {
        String::from_iter(
            (own.char_indices())
                .map(|(at, letter)| if places.contains(&at) { 'X' } else { letter }),
        )
    };
    for (name, places) in
        [("truths/far", &[4, 12, 20, 28, 36][..]), ("truths/near", &[12]), ("mine", &[])]
    {
        scratch.write(&format!("{name}.dssp"), dssp(&variant(places), MEANDER));
    }
    scratch.run("annotate mine.dssp -o mine.jsonl").ok();
    for (truth, note) in [("truths", "nearA: 41 of 42"), ("truths/far.dssp", "farA: 37 of 42")] {
        let run = scratch.run(&format!("evaluate mine.jsonl --truth {truth}"));
        assert!(run.status == 0 && run.stderr.contains(note), "{}", run.stderr);
    }
}

#[test]
fn a_shared_tag_does_not_make_two_proteins_one() {
    let (scratch, tag) = (Scratch::new(), "MGSSHHHHHHSSGLVPRGSH");
    scratch.write("1mea.dssp", dssp(&format!("{tag}{}", sequence(1)), MEANDER));
    scratch.write("other/1mea.dssp", dssp(&format!("{tag}{}", sequence(2)), MEANDER));
    let run = scratch.shell("$0 annotate other --format jsonl | $0 evaluate - --truth 1mea.dssp");
    assert!(run.status == 1 && run.stderr.contains("not forms of one protein"), "{}", run.stderr);
}
