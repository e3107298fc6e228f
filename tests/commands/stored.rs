//! A file of each released format version must keep giving what it gave. Add to these files;
//! never write them again.

use crate::support::Scratch;

fn with(file: &[u8]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("stored", file);
    scratch.write("two.fasta", ">hairpin\nGSMKVTVNGDKYEIRPA\n>collagen\nGPPGAPGPPGPPGEP\n");
    scratch
}

#[test]
fn grammars_and_libraries_of_every_version_open() {
    for file in [
        &include_bytes!("stored/grammar-1.json")[..],
        include_bytes!("stored/library-1.sgl"),
        include_bytes!("stored/library-2.sgl"),
    ] {
        let record =
            with(file).run("predict two.fasta --grammar stored --format jsonl").records().remove(0);
        assert_eq!((record.strands, record.score_bits), (vec![[4, 7], [12, 15]], Some(7.98)));
    }
}

#[test]
fn classifiers_of_every_version_open() {
    for (file, score, probability) in [
        (&include_bytes!("stored/classifier-1.sgc")[..], 0.749, 0.5253),
        (include_bytes!("stored/classifier-2.sgc"), 0.6757, 0.4795),
        (include_bytes!("stored/classifier-3.sgc"), 0.6757, 0.4795),
    ] {
        let predictions =
            with(file).run("classify predict two.fasta --classifier stored --format json").json();
        let expected =
            serde_json::json!({"class": "a.1.1", "score": score, "probability": probability});
        assert_eq!(predictions[1]["ranking"][0], expected);
    }
    let command = "classify predict two.fasta --classifier stored --format json";
    let predictions = with(include_bytes!("stored/classifier-4.sgc")).run(command).json();
    assert_eq!(predictions[0]["nearest"], "hairpin");
    assert_eq!(predictions[1]["ranking"][0]["score"], -7.8361);
}

#[test]
fn models_of_every_version_open() {
    for file in [&include_bytes!("stored/model-1.sgm")[..], include_bytes!("stored/model-2.sgm")] {
        let command = "predict two.fasta --model stored --min-probability 0.11 --format jsonl";
        let record = with(file).run(command).records().remove(0);
        assert!((record.bridges[0].probability.unwrap() - 0.503).abs() < 0.002);
        assert_eq!(record.templates, Some(vec![]));
    }
    let command = "predict two.fasta --model stored --templates none --format jsonl";
    let record = with(include_bytes!("stored/model-3.sgm")).run(command).records().remove(0);
    assert!((record.strand_probabilities.unwrap()[4] - 0.891).abs() < 0.002);
}

#[test]
fn templates_of_every_version_open() {
    let scratch = with(include_bytes!("../samples/templates/templates-1.sgt"));
    let record =
        scratch.run("predict two.fasta --templates stored --format jsonl").records().remove(0);
    let template = &record.templates.unwrap()[0];
    assert_eq!((&*template.id, template.range, template.identity), ("hairpin", [1, 17], 100.0));
}
