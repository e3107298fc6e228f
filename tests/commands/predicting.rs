//! `predict`, `annotate` and `evaluate`

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::proteins::{random_fasta, scratch, sequence};
use crate::support::Scratch;

#[test]
fn the_toxin_fragment_finds_its_sheet() {
    let scratch = Scratch::new();
    scratch.write("toxins.fasta", include_str!("../../examples/toxins.fasta"));
    scratch.write("toxin.json", include_str!("../../models/three-finger.json"));
    let text = scratch.run("predict toxins.fasta --grammar toxin.json").ok();
    for expected in [
        "cardiotoxin: 60 residues, 3 strands",
        "....................AAAAAA",
        "A 21-26 with C 49-54, antiparallel\n    21 CYKMML 26\n       ||||||\n    54 CCVYKV 49",
    ] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn all_engines_widths_and_thread_counts_give_the_same_bytes() {
    let scratch = scratch();
    scratch.write(
        "many.fasta",
        random_fasta((20..50).step_by(3))
            + &format!(">polyV\n{}\n>polyX\n{}\n", "V".repeat(45), "X".repeat(40)),
    );
    let predict = |options: &str| {
        scratch
            .run(&format!(
                "predict known.fasta many.fasta --grammar meander.json --format jsonl {options}"
            ))
            .ok()
    };
    let expected = predict("--engine reference");
    for options in [
        "",
        "--threads 1",
        "--threads 5",
        "--engine search",
        "--engine wavefront",
        "--split always --threads 3",
    ] {
        assert_eq!(predict(options), expected, "{options}");
    }
    for vectors in crate::support::vectors() {
        assert_eq!(predict(&format!("--engine wavefront --vectors {}", vectors)), expected);
    }
}

#[test]
fn a_sequence_too_short_for_the_grammar_gets_an_empty_record() {
    let scratch = scratch();
    scratch.write("short.fasta", ">short\nMKVLI\n");
    for engine in ["auto", "wavefront", "search", "reference"] {
        let record = scratch.run(&format!("predict short.fasta --grammar meander.json --engine {engine} --probabilities --format jsonl")).records().remove(0);
        assert!(
            record.strands.is_empty() && record.bridges.is_empty() && record.score_bits.is_none()
        );
        assert_eq!(
            (record.grammars, record.sheetgram.as_deref()),
            (Some(1), Some(sheetgram::VERSION))
        );
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let scratch = scratch();
    let (text, clean) = (sequence(1), format!(">1meaA\n{}\n", sequence(1)));
    let gzip = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
    };
    let variants: [Vec<u8>; 5] = [
        clean.clone().into(),
        format!("\u{feff}\r\n\r\n> 1meaA a note\r\n{}*\r\n", text.to_lowercase()).into(),
        format!(">1meaA\n 1 {} 20\n21 {}--{}", &text[..20], &text[20..30], &text[30..]).into(),
        [gzip(&clean[..20]), gzip(&clean[20..])].concat(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let results = variants.map(|bytes| {
        scratch.write("variant", bytes);
        scratch.run("predict variant --grammar meander.json").ok()
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:#?}");
}

#[test]
fn probabilities_are_high_on_the_known_sheet_and_low_elsewhere() {
    let scratch = scratch();
    scratch.write("random.fasta", random_fasta([90]));
    let records = scratch
        .run(
            "predict known.fasta random.fasta --grammar meander.json --probabilities --format json",
        )
        .records();
    let strands = records[0].strand_probabilities.as_ref().unwrap();
    assert!(strands[2] > 0.99 && strands[10] < 0.01, "{strands:?}");
    assert!(records[0].bridges.iter().all(|bridge| bridge.probability > Some(0.99)));
    assert!(records[2].bridges.iter().any(|bridge| bridge.probability.unwrap() < 0.9));
}

#[test]
fn ids_stay_text_in_tables() {
    let scratch = scratch();
    scratch.write("odd.fasta", format!(">\"a;b=c%\u{1b}\n{}\n", sequence(1)));
    let predict = |format: &str| {
        scratch.run(&format!("predict odd.fasta --grammar meander.json --format {format}")).ok()
    };
    let table = predict("tsv");
    let rows: Vec<_> = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_reader(table.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        (rows.len(), &rows[1][0], &rows[1][1], &rows[1][2]),
        (1 + 4 + 16 + 3 + 1, "\"a;b=c%\u{1b}", "strand", "3")
    );
    assert!(predict("gff3").contains("\n%22a%3Bb%3Dc%25%1B\tsheetgram\tbeta_strand\t3\t8\t"));
    assert!(!predict("text").contains('\u{1b}'));
}

#[test]
fn evaluation_pools_chains_and_shows_the_baselines() {
    let scratch = scratch();
    scratch.run("annotate dssp --format jsonl -o truth.jsonl").ok();
    scratch.run("predict known.fasta --grammar meander.json --max-e-value 0.001 --format jsonl -o found.jsonl").ok();
    let result = scratch.run("evaluate found.jsonl --truth truth.jsonl --format json").json();
    // The meander's 16 bridges and 23 residues are found, and the other sheet's 15 and 20 are not.
    for (measure, expected) in [
        ("located", 4.0),
        ("paired", 4.0),
        ("bridge_f1", 32.0 / 47.0),
        ("accuracy", 64.0 / 84.0),
        ("no_strand_accuracy", 41.0 / 84.0),
    ] {
        assert!(
            (result["total"][measure].as_f64().unwrap() - expected).abs() < 1e-4,
            "{measure} in {result}"
        );
    }
    assert_eq!(
        (&result["chains"][0]["bridge_f1"], &result["total"]["rand"]["strands"]),
        (&1.0.into(), &8.0.into())
    );
    scratch.run("annotate dssp/1mea.dssp -o one.jsonl").ok();
    let partial = scratch.run("evaluate found.jsonl --truth one.jsonl --format json").json();
    assert_eq!(
        (&partial["without_truth"][0], &partial["total"]["bridge_f1"]),
        (&"2parA".into(), &1.0.into())
    );
    assert!(scratch.run("evaluate found.jsonl --truth truth.jsonl").ok().contains("95% interval"));
    assert_eq!(
        scratch.run("evaluate found.jsonl --truth truth.jsonl --format tsv").ok().lines().count(),
        4
    );
}
