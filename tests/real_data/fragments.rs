//! Fragments of real families.

use crate::scratch;

#[test]
#[ignore = "needs the data folder"]
fn fasciculin_finds_the_sheets_of_the_other_toxins() {
    let scratch = scratch();
    let (dssp, alignment) =
        ("data/paper-proteins/dssp", "data/paper-proteins/alignments/1fasA.sto.gz");
    scratch
        .run(&format!(
            "annotate {dssp}/1cdt.dssp {dssp}/1nxb.dssp --chain A --format fasta -o toxins.fasta"
        ))
        .ok();
    scratch
        .run(&format!(
            "annotate {dssp}/1cdt.dssp {dssp}/1nxb.dssp --chain A --format jsonl -o truth.jsonl"
        ))
        .ok();
    let trained = scratch.run(&format!("train fragment --structure {dssp}/1fas.dssp --alignment {alignment} --strands 22-27,34-39,48-53")).ok();
    assert_eq!(
        trained,
        include_str!("../../models/three-finger.json"),
        "scripts/build-models rebuilds the model"
    );
    scratch.write("toxin.json", trained);
    scratch.run("predict toxins.fasta --grammar toxin.json --format jsonl -o found.jsonl").ok();
    let total =
        &scratch.run("evaluate found.jsonl --truth truth.jsonl --format json").json()["total"];
    assert!(total["located"] == 6.0 && total["bridge_precision"].as_f64() >= Some(0.7), "{total}");
}
