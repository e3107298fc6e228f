//! The embedded model on the valid chains, on which it was calibrated but not trained.

use sheetgram::Record;

use crate::scratch;
use crate::support::Scratch;

fn with_valid_chains() -> Scratch {
    let scratch = scratch();
    for (format, file) in [("jsonl", "truth.jsonl"), ("fasta", "valid.fasta")] {
        scratch.run(&format!("annotate data/pdbselect25/dssp --list data/pdbselect25/valid.txt --format {format} -o {file}")).ok();
    }
    scratch
}

/// Strand MCC and bridge F1. The records are left in `found.jsonl`.
fn measures(scratch: &Scratch, options: &str) -> [f64; 2] {
    scratch.run(&format!("predict valid.fasta {options} --format jsonl -o found.jsonl")).ok();
    let evaluation = scratch.run("evaluate found.jsonl --truth truth.jsonl --format json").json();
    ["strand_mcc", "bridge_f1"].map(|name| evaluation["total"][name].as_f64().unwrap())
}

fn records(scratch: &Scratch, file: &str) -> Vec<Record> {
    Record::read(scratch.path(file)).unwrap()
}

#[test]
#[ignore = "needs the data folder"]
fn the_sequence_alone_gives_calibrated_bridges() {
    let scratch = with_valid_chains();
    let [strand_mcc, bridge_f1] = measures(&scratch, "");
    assert!(strand_mcc > 0.55 && bridge_f1 > 0.2, "{strand_mcc} {bridge_f1}");
    let (mut fifths, mut wrong_sheets) = ([[0.0; 3]; 5], Vec::new());
    for (found, truth) in
        records(&scratch, "found.jsonl").iter().zip(records(&scratch, "truth.jsonl"))
    {
        wrong_sheets.extend(truth.strands.is_empty().then_some(!found.bridges.is_empty()));
        for bridge in &found.bridges {
            let (promised, is_right) = (
                bridge.probability.unwrap(),
                truth.bridges.iter().any(|own| (own.i, own.j) == (bridge.i, bridge.j)),
            );
            let fifth = &mut fifths[(promised * 4.999) as usize];
            *fifth = [fifth[0] + 1.0, fifth[1] + promised, fifth[2] + f64::from(is_right)];
        }
    }
    assert!(
        fifths
            .iter()
            .all(|[count, promised, right]| *count < 500.0
                || (promised - right).abs() / count < 0.05),
        "{fifths:?}"
    );
    assert!(wrong_sheets.iter().filter(|&&is_wrong| is_wrong).count() * 2 < wrong_sheets.len());
}

#[test]
#[ignore = "needs the data folder"]
fn alignments_and_true_strands_each_add() {
    let (scratch, alignments) = (with_valid_chains(), "--alignments data/pdbselect25/alignments");
    let [strand_mcc, bridge_f1] = measures(&scratch, alignments);
    assert!(strand_mcc > 0.62 && bridge_f1 > 0.25, "{strand_mcc} {bridge_f1}");
    let [strand_mcc, bridge_f1] =
        measures(&scratch, &format!("{alignments} --strands truth.jsonl"));
    assert!(strand_mcc == 1.0 && bridge_f1 > 0.47, "{strand_mcc} {bridge_f1}");
}

#[test]
#[ignore = "needs the data folder"]
fn real_ss2_files_are_followed() {
    let scratch = scratch();
    for file in
        ["psipred-example.ss2", "s4pred-1qys.ss2"].map(|name| format!("data/formats/ss2/{name}"))
    {
        let text = scratch.read(&file);
        let rows = text.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let given = Vec::from_iter(rows.filter(|row| row.len() == 6 && row[0] != "#"));
        scratch.write(
            "own.fasta",
            format!(">own\n{}\n", String::from_iter(given.iter().map(|row| row[1]))),
        );
        let distance = |options: &str| {
            let record = scratch
                .run(&format!("predict own.fasta {options} --format jsonl"))
                .records()
                .remove(0);
            let both = record.strand_probabilities.unwrap().into_iter().zip(&given);
            both.map(|(own, given)| (own - given[5].parse::<f64>().unwrap()).abs()).sum::<f64>()
        };
        assert!(distance(&format!("--strands {file}")) < 0.7 * distance(""));
    }
}
