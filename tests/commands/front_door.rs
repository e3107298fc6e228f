//! The library gives what the commands give, and refuses what does not fit.

use rayon::prelude::*;
use sheetgram::{
    Classifier, ClassifierOptions, Error, FragmentSettings, FragmentSource, Gram, Grammar,
    GrammarPredictor, Kernel, Predictor, Query, Record, RecordFormat, Sequence,
};

use crate::proteins::{random_fasta, scratch};
use crate::support::Scratch;

const TOXIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/1tii.pdb");

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, message: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

fn all<T>(results: Vec<Result<T, Error>>) -> Vec<T> {
    results.into_iter().map(Result::unwrap).collect()
}

#[test]
fn predictors_give_the_records_of_the_command_from_any_thread() -> Result<(), Error> {
    let scratch = scratch();
    let sequences = Sequence::read(scratch.path("known.fasta"))?;
    let printed = |options: &str| {
        scratch.run(&format!("predict known.fasta {options} --format jsonl")).records()
    };

    let predictor = Predictor::open("builtin")?.with_min_probability(0.1)?;
    let records = all(predictor.predict_many(&sequences));
    assert_eq!(records, printed("--min-probability 0.1"));
    assert_eq!(records, all(sequences.par_iter().map(|one| predictor.predict(one)).collect()));

    let query = Query::from(sequences[0].clone()).with_alignment(scratch.path("a3m"))?;
    assert_eq!(Predictor::open("builtin")?.predict(query)?, printed("--alignments a3m")[0]);

    let predictor =
        GrammarPredictor::open([scratch.path("meander.json")])?.with_probabilities(true);
    assert_eq!(
        all(predictor.predict_many(&sequences)),
        printed("--grammar meander.json --probabilities")
    );
    Ok(())
}

#[test]
fn pair_probabilities_survive_a_file() {
    let scratch = scratch();
    scratch.run("predict known.fasta --html direct.html -o stored.jsonl").ok();
    scratch.run("draw stored.jsonl --html again.html").ok();
    let records = Record::read(scratch.path("stored.jsonl")).unwrap();
    assert!(
        records.iter().any(|record| record.pair_probabilities.len() > record.bridges.len() + 1)
    );
    assert!(scratch.read("direct.html") == scratch.read("again.html"));
    assert!(scratch.read("direct.html") == Record::page(&records).unwrap());
}

#[test]
fn a_fragment_is_that_of_the_command() -> Result<(), Error> {
    let grammar =
        Grammar::train_fragment(&FragmentSource::new(TOXIN), &FragmentSettings::default())?;
    assert_eq!(
        grammar.to_json(),
        Scratch::new().run(&format!("train fragment --structure {TOXIN}")).ok()
    );
    assert_eq!(grammar, Grammar::from_json(&grammar.to_json())?);
    Ok(())
}

#[test]
fn a_grammar_over_other_letters_parses_its_samples() -> Result<(), Error> {
    let grammar =
        Grammar::open(Scratch::with_examples().path("examples/grammars/four-strands.json"))?;
    let sample = grammar.samples(1).next().unwrap()?;
    let found = GrammarPredictor::new([&grammar])?.predict_letters("sample", &sample.sequence)?;
    assert!(found.score_bits.is_some() && grammar.log_probability(&sample.sequence)?.is_finite());
    Ok(())
}

#[test]
fn kernels_and_classifiers_are_those_of_the_commands() -> Result<(), Error> {
    let scratch = Scratch::new();
    scratch.write("all.fasta", random_fasta([60; 6]));
    let sequences = Sequence::read(scratch.path("all.fasta"))?;
    let gram = Gram::between(Kernel::Spatial { k: 1, t: 3, d: 3 }, &sequences, &sequences)?;
    let last_row = itertools::join(gram.counts(5..6)?, "\t");
    assert!(scratch.run("kernel all.fasta --raw").ok().ends_with(&format!("\t{last_row}\n")));
    assert_refused(gram.normalised(5..7), "only 6 rows");

    let labels = [(sequences[0].id(), "first"), (sequences[1].id(), "first")];
    scratch.write("labels", String::from_iter(labels.map(|(id, class)| format!("{id} {class}\n"))));
    scratch.run("classify train all.fasta --labels labels -o printed.sgc").ok();
    Classifier::train(&sequences, &labels, &ClassifierOptions::default())?
        .save(scratch.path("saved.sgc"))?;
    assert!(
        std::fs::read(scratch.path("saved.sgc"))? == std::fs::read(scratch.path("printed.sgc"))?
    );
    let found = Classifier::open(scratch.path("saved.sgc"))?.classify_many(&sequences)?;
    assert!(found[0].ranking[0].score > 0.0 && found[5].ranking[0].score < 0.0);
    assert_refused(
        Classifier::train(&sequences, &[("none", "x")], &ClassifierOptions::default()),
        "no sequence has the id",
    );
    Ok(())
}

#[test]
fn what_does_not_fit_is_an_error_and_no_panic() -> Result<(), Error> {
    let (predictor, query) = (Predictor::open("builtin")?, Query::try_from("MKVTVNGDKYEIRPA")?);
    assert_refused(predictor.predict("MK?"), "not an amino acid");
    assert_refused(query.clone().with_strands(&[[12, 16]]), "not within 1-15");
    assert_refused(predictor.clone().with_min_probability(f64::NAN), "no probability");
    assert_refused(Predictor::open("esm3"), "none of builtin");
    assert_refused(GrammarPredictor::new([]), "no grammar");

    let mut settings = FragmentSettings::default();
    settings.copies = 0;
    assert_refused(Grammar::train_fragment(&FragmentSource::new(TOXIN), &settings), "copies");

    let mut record = predictor.predict(query)?;
    let mut edited = predictor.predict(Record::of_structure(TOXIN)?[0].sequence.as_str())?;
    edited.strands.clear();
    assert_refused(edited.render(RecordFormat::Tsv), "a strand that it lacks");
    record.strands.push([40, 50]);
    assert_refused(record.render(RecordFormat::Text), "strand 40-50");
    assert_refused(record.pictures(None), "strand 40-50");
    Ok(())
}

/// This compiles only if they can be shared among threads.
const _: &(dyn Send + Sync) = &std::marker::PhantomData::<(
    Predictor,
    GrammarPredictor,
    Grammar,
    Gram,
    Classifier,
    Record,
    Error,
)>;
