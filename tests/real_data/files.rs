//! Files as the field's tools write them.

use crate::scratch;

#[test]
#[ignore = "needs the data folder"]
fn betasheet916_has_its_known_totals() {
    // Its header says 31,638 bridges, but its rows name 63,280 partners, all mutual.
    let records =
        scratch().run("annotate data/betasheet/BetaSheet916.dat --format jsonl").records();
    let total = |count: fn(&sheetgram::Record) -> usize| records.iter().map(count).sum::<usize>();
    assert_eq!(
        (
            records.len(),
            total(|record| record.sequence.len()),
            total(|record| record.bridges.len())
        ),
        (916, 187_516, 31_640)
    );
}

#[test]
#[ignore = "needs the data folder"]
fn every_structure_is_read() {
    let scratch = scratch();
    let annotate =
        |arguments: &str| scratch.run(&format!("annotate {arguments} --format jsonl")).records();
    assert_eq!(
        annotate("data/formats/dssp/2BEG.dssp")[1].bridges,
        annotate("data/formats/dssp/2BEG_noheader.dssp")[1].bridges
    );
    assert_eq!(annotate("data/formats/dssp data/formats/hssp").len(), 23);
    assert_eq!(annotate("data/betasheet/BetaSheet1452-train.dat").len(), 1188);
    assert_eq!(annotate("data/pdbselect25/dssp --list data/pdbselect25/valid.txt").len(), 300);
}

#[test]
#[ignore = "needs the data folder"]
fn an_hssp_file_is_structure_and_alignment_at_once() {
    let run = scratch().run("train fragment --structure data/formats/hssp/1ppe.hssp --chain E");
    assert!(run.json()["notes"]["homologs"].as_u64() > Some(100));
}
