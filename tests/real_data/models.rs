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

/// Strand MCC, bridge F1 and whole topologies. The records are left in `found.jsonl`.
fn measures(scratch: &Scratch, options: &str) -> [f64; 3] {
    scratch.run(&format!("predict valid.fasta {options} --format jsonl -o found.jsonl")).ok();
    let evaluation = scratch.run("evaluate found.jsonl --truth truth.jsonl --format json").json();
    ["strand_mcc", "bridge_f1", "whole_topologies"]
        .map(|name| evaluation["total"][name].as_f64().unwrap())
}

fn records(scratch: &Scratch, file: &str) -> Vec<Record> {
    Record::read(scratch.path(file)).unwrap()
}

#[test]
#[ignore = "needs the data folder"]
fn the_sequence_alone_gives_calibrated_bridges() {
    let scratch = with_valid_chains();
    let found @ [strand_mcc, bridge_f1, topologies] =
        measures(&scratch, "--max-template-identity 90");
    assert!(strand_mcc > 0.68 && bridge_f1 > 0.47 && topologies > 0.2, "{found:?}");
    let (mut fifths, mut wrong_sheets) = ([[0.0; 3]; 5], Vec::new());
    for (found, truth) in
        records(&scratch, "found.jsonl").iter().zip(records(&scratch, "truth.jsonl"))
    {
        wrong_sheets.extend(truth.strands.is_empty().then_some(found.sheets != Some(vec![])));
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
    assert!(wrong_sheets.iter().filter(|&&is_wrong| is_wrong).count() * 20 < wrong_sheets.len());
}

#[test]
#[ignore = "needs the data folder"]
fn alignments_and_true_strands_each_add() {
    let (scratch, alignments) = (
        with_valid_chains(),
        "--templates none --min-probability 0.15 --alignments data/pdbselect25/alignments",
    );
    let [strand_mcc, bridge_f1, _] = measures(&scratch, alignments);
    assert!(strand_mcc > 0.62 && bridge_f1 > 0.25, "{strand_mcc} {bridge_f1}");
    let [strand_mcc, bridge_f1, _] =
        measures(&scratch, &format!("{alignments} --strands truth.jsonl"));
    assert!(strand_mcc == 1.0 && bridge_f1 > 0.47, "{strand_mcc} {bridge_f1}");
}

#[test]
#[ignore = "needs the data folder"]
fn shuffled_chains_seldom_get_a_sheet() {
    let (scratch, mut rng) = (with_valid_chains(), fastrand::Rng::with_seed(17));
    let shuffled = records(&scratch, "truth.jsonl").into_iter().map(|truth| {
        let mut residues = Vec::from_iter(truth.sequence.chars());
        rng.shuffle(&mut residues);
        format!(">{}\n{}\n", truth.id, String::from_iter(residues))
    });
    scratch.write("shuffled.fasta", String::from_iter(shuffled));
    let found = scratch.run("predict shuffled.fasta --format jsonl").records();
    let invented = found.iter().filter(|record| record.sheets != Some(vec![])).count();
    assert!(20 * invented <= found.len(), "{invented}");
}

/// Protein G, an SH3 domain, an Ig domain, flavodoxin, GFP, OmpX and a TIM barrel, which are templates too.
#[test]
#[ignore = "needs the data folder"]
fn the_classic_folds_are_right() {
    let scratch = scratch();
    let ids = ["1igdA00", "3i9qA00", "1fhgA00", "1f4pA00", "2rh7B00", "1qj8A00", "2vxnA00"];
    let all = records(&scratch, "data/cath/domains.jsonl.gz");
    let truths = ids.map(|id| all.iter().find(|record| record.id == id).unwrap().clone());
    let predictor = sheetgram::Predictor::open("builtin").unwrap();
    let found = truths.each_ref().map(|truth| {
        predictor
            .predict(sheetgram::Sequence::from_text(&truth.id, &truth.sequence).unwrap())
            .unwrap()
    });
    let evaluation = sheetgram::evaluate(&found, &truths, 1).unwrap();
    assert_eq!(evaluation.total.measures.get("whole_topologies"), Some(1.0), "{evaluation:?}");
    let barrel = |record: &Record| {
        let sheet = record.sheets.iter().flatten().find(|sheet| sheet.barrel);
        sheet.and_then(|sheet| sheet.columns.last().copied())
    };
    assert_eq!(found.each_ref().map(barrel), [None, None, None, None, Some(11), Some(8), Some(8)]);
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
                .run(&format!("predict own.fasta {options} --templates none --format jsonl"))
                .records()
                .remove(0);
            let both = record.strand_probabilities.unwrap().into_iter().zip(&given);
            both.map(|(own, given)| (own - given[5].parse::<f64>().unwrap()).abs()).sum::<f64>()
        };
        assert!(distance(&format!("--strands {file}")) < 0.7 * distance(""));
    }
}
