//! The engines on real proteins.

use crate::{BENCHMARK_FRAGMENT, domains, scratch};

#[test]
#[ignore = "needs the data folder"]
fn the_search_and_the_wavefront_agree() {
    let scratch = scratch();
    let repeats = ["A", "V", "Q", "GA", "VK", "VTVE", "GPP", "X"]
        .map(|unit| format!(">{unit}\n{}\n", unit.repeat(90 / unit.len())));
    scratch.write(
        "real.fasta",
        domains(&scratch, (0..600).map(|index| 40 + index % 70)) + &repeats.concat(),
    );
    for options in [
        "",
        "--copies 2",
        "--copies 3 --loops uniform",
        "--copies 2 --loops trained --inserts 0.02",
    ] {
        scratch.run(&format!("{BENCHMARK_FRAGMENT} {options} -o fragment.json")).ok();
        let predict = |engine| {
            scratch
                .run(&format!(
                    "predict real.fasta --grammar fragment.json --format jsonl --engine {engine}"
                ))
                .records()
        };
        assert!(predict("search") == predict("wavefront"), "{options}");
    }
}

#[test]
#[ignore = "needs the data folder"]
fn three_hundred_residues_parse_in_under_a_gigabyte() {
    let scratch = scratch();
    scratch.write("long.fasta", domains(&scratch, [300]));
    scratch.run(&format!("{BENCHMARK_FRAGMENT} --copies 2 -o fragment.json")).ok();
    let run = scratch
        .run("predict long.fasta --grammar fragment.json --engine wavefront --format jsonl -v");
    assert!(run.effort("peak_bytes") < 1e9);
    assert_eq!(run.records()[0].strands.len(), 4);
}

#[test]
#[ignore = "needs the data folder"]
fn posteriors_of_three_hundred_residues_sum_to_the_sheet_within_the_memory_limit() {
    let scratch = scratch();
    scratch.write("long.fasta", domains(&scratch, [300]));
    scratch.run(&format!("{BENCHMARK_FRAGMENT} --copies 2 -o fragment.json")).ok();
    let run = scratch.run("predict long.fasta --grammar fragment.json --probabilities --max-memory 1G --format jsonl -v");
    assert!(run.effort("peak_bytes") < 1e9, "{}", run.stderr);
    let expected_residues: f64 = run.records()[0].strand_probabilities.iter().flatten().sum();
    assert!((expected_residues - 24.0).abs() < 0.02, "{expected_residues}");
}
