//! The kernel and the classifier on SCOP 1.59.

use crate::scratch;

#[test]
#[ignore = "needs the data folder"]
fn the_raw_matrices_have_their_known_sums_and_traces() {
    let scratch = scratch();
    let table = std::fs::read_to_string(scratch.path("data/scop159/membership.txt")).unwrap();
    let ids: std::collections::HashSet<&str> =
        table.lines().filter_map(|line| line.split(' ').next()).collect();
    let domains = sheetgram::Sequence::read(scratch.path("data/scop159/domains.fasta")).unwrap();
    let labelled = domains.iter().filter(|domain| ids.contains(domain.id()));
    scratch.write(
        "labelled.fasta",
        String::from_iter(
            labelled.map(|domain| format!(">{}\n{}\n", domain.id(), domain.residues())),
        ),
    );
    for (kernel, sum, trace) in
        [("-t 2 -d 5", 3_132_330_046, 4_112_340), ("-t 3 -d 3", 335_373_508, 4_058_910)]
    {
        scratch.run(&format!("kernel labelled.fasta {kernel} --raw -o gram.npy")).ok();
        let bytes = std::fs::read(scratch.path("gram.npy")).unwrap();
        let counts: Vec<i64> = npyz::NpyFile::new(&bytes[..])
            .unwrap()
            .into_vec::<i32>()
            .unwrap()
            .into_iter()
            .map(i64::from)
            .collect();
        assert_eq!(
            (counts.iter().sum::<i64>(), counts.iter().step_by(2863).sum::<i64>()),
            (sum, trace)
        );
    }
}

#[test]
#[ignore = "needs the data folder"]
fn the_papers_kernels_reach_its_figures_and_the_default_passes_them() {
    let scratch = scratch();
    let roc50 = |options: &str| {
        let run = scratch.run(&format!("classify benchmark data/scop159/domains.fasta --membership data/scop159/membership.txt --format json {options}"));
        run.json()["mean_roc50"].as_f64().unwrap()
    };
    assert!((roc50("-t 2 -d 5") - 0.463).abs() < 0.02 && (roc50("-t 3 -d 3") - 0.512).abs() < 0.02);
    assert!(roc50("") >= 0.57);
}
