//! Files as the field's tools write them.

use sheetgram::formats::{alignment, chain_list, input};

use crate::scratch;

#[test]
#[ignore = "needs the data folder"]
fn betasheet916_has_its_known_totals() {
    // Its header says 31,638 bridges, but its rows name 63,280 partners, all mutual.
    let records =
        scratch().run("annotate data/betasheet/BetaSheet916.dat --format jsonl").records();
    let total = |count: fn(&sheetgram::formats::record::Record) -> usize| {
        records.iter().map(count).sum::<usize>()
    };
    assert_eq!(
        (records.len(), total(|record| record.length()), total(|record| record.bridges.len())),
        (916, 187_516, 31_640)
    );
}

#[test]
#[ignore = "needs the data folder"]
fn every_structure_list_and_alignment_is_read() {
    let scratch = scratch();
    let annotate =
        |arguments: &str| scratch.run(&format!("annotate {arguments} --format jsonl")).records();
    assert_eq!(
        annotate("data/formats/dssp/2BEG.dssp")[1].pairing(),
        annotate("data/formats/dssp/2BEG_noheader.dssp")[1].pairing()
    );
    assert_eq!(annotate("data/formats/dssp data/formats/hssp").len(), 23);
    assert_eq!(annotate("data/betasheet/BetaSheet1452-train.dat").len(), 1188);
    assert_eq!(annotate("data/pdbselect25/dssp --list data/pdbselect25/valid.txt").len(), 300);
    let files = |folder: &str| input::files_in(&scratch.path(folder)).unwrap();
    let lists = files("data/formats/lists")
        .into_iter()
        .chain([scratch.path("data/pdbselect25/pdb_select25.txt")]);
    assert_eq!(
        Vec::from_iter(lists.map(|path| input::read(&path, chain_list::read).unwrap().len())),
        [3940, 15139, 5299]
    );
    for path in [files("data/formats/a3m"), files("data/formats/stockholm")].concat() {
        assert!(input::read(&path, alignment::read).unwrap().rows.len() > 2);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn an_hssp_file_is_structure_and_alignment_at_once() {
    let run = scratch().run("train fragment --structure data/formats/hssp/1ppe.hssp --chain E");
    assert!(run.json()["notes"]["homologs"].as_u64() > Some(100));
}
