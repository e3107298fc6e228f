//! Real structures against the textbook.

#[test]
#[ignore = "needs the data folder"]
fn classic_folds_have_their_textbook_topologies_and_motifs() {
    let inputs = "data/cath/domains.jsonl.gz data/../cases/structures/1ubq.pdb.gz data/../cases/structures/1ema.pdb.gz";
    let summary = crate::scratch().run(&format!("annotate {inputs} --format summary")).ok();
    for (id, topology, motifs) in [
        ("1ubqA", "2-1+5+3-4+", "hairpin"),
        ("1emaA", "(1+2-3+11-10+7-8+9-4+5-6+)", "hairpin meander greek-key barrel-11"),
        ("1igdA00", "2-1+4+3-", "hairpin"),
        ("1f4pA00", "2+1+3+4+5+ 1+2-", "hairpin beta-alpha-beta"),
        ("1fhgA00", "1+2-4+3- 1+5+4-2+3-", "hairpin greek-key"),
        ("2vxnA00", "(1+2+3+4+5+6+7+8+)", "beta-alpha-beta barrel-8"),
        ("1h1nA00", "(1+2+3+4+5+6+7+8+) 1+2-", "hairpin beta-alpha-beta barrel-8"),
        ("1qj8A00", "(1+2-3+4-5+6-7+8-)", "hairpin meander barrel-8"),
    ] {
        let row = summary.lines().find(|row| row.starts_with(id)).unwrap();
        assert_eq!(Vec::from_iter(row.split('\t'))[5..7], [topology, motifs], "{id}");
    }
}
