//! Inside-outside.

use crate::grammar::parse::Parser;
use crate::grammar::rules::{Derivation, Grammar};
use crate::grammar::train::{Estimator, Fitter, TrainingString};
use fastrand::Rng;

use super::{MEMORY, assert_close, one_thread, random};

fn samples(grammar: &Grammar, count: usize, longest: usize, rng: &mut Rng) -> Vec<TrainingString> {
    let texts = (0..count).map(|_| Derivation::sample(grammar, rng, |_, _| ()).unwrap().text());
    let example = |text: String| TrainingString {
        codes: grammar.alphabet.encode(&text).unwrap(),
        splits: None,
        weight: 1.0,
    };
    texts.filter(|text| text.len() <= longest).map(example).collect()
}

fn fit(grammar: Grammar, examples: &[TrainingString]) -> Fitter {
    Fitter::new(grammar, examples, Estimator::default(), MEMORY, |at| at.to_string()).unwrap()
}

#[test]
fn no_step_lowers_the_likelihood() {
    let (mut rng, mut improved) = (Rng::with_seed(9), 0);
    for case in 0..120 {
        let grammar = random::grammar(case % 4, "abc", &mut rng);
        let mut examples = samples(&grammar, 12, 9, &mut rng);
        for example in &mut examples {
            example.weight = 0.5 + rng.f64();
        }
        let mut fitter = fit(grammar, &examples);
        let likelihoods: Vec<f64> = (0..8).map(|_| fitter.step()).collect();
        assert!(
            likelihoods.is_sorted_by(|before, after| *after >= before - 1e-9),
            "{likelihoods:?}"
        );
        improved += usize::from(likelihoods[7] > likelihoods[0] + 0.1);
    }
    assert!(improved > 80, "only {improved} grammars improved");
}

/// A ladder whose rows are the given pairs of distributions, with the given probabilities.
fn ladder(rows: &[(f64, [f64; 2])], end: f64) -> Grammar {
    let mut rules = vec![serde_json::json!({"rule": "S -> t(#, #)", "probability": end})];
    let mut lexicon = serde_json::Map::new();
    for (row, (probability, chances_of_a)) in rows.iter().enumerate() {
        rules.push(serde_json::json!({"rule": format!("S -> t(x{row}, S(t(#, y{row}), t(#, c)))"), "probability": probability}));
        for (side, a) in ["x", "y"].into_iter().zip(chances_of_a) {
            lexicon.insert(format!("{side}{row}"), serde_json::json!({"a": a, "b": 1.0 - a}));
        }
    }
    let document = serde_json::json!({
        "format": "sheetgram-grammar", "version": 1, "name": "ladder", "alphabet": "abc",
        "start": "S(λ, λ)", "rules": rules, "lexicon": lexicon,
    });
    Grammar::from_json(&document.to_string()).unwrap()
}

fn probability(grammar: &Grammar, text: &str) -> f64 {
    let parser = Parser::new(grammar.linear().unwrap());
    parser.log_probability(&grammar.alphabet.encode(text).unwrap(), &one_thread()).unwrap().exp()
}

#[test]
fn training_on_samples_recovers_a_known_grammar() {
    let examples =
        samples(&ladder(&[(0.7, [0.9, 0.25])], 0.3), 1500, usize::MAX, &mut Rng::with_seed(10));
    let trained = fit(ladder(&[(0.5, [0.5, 0.5])], 0.5), &examples).finish(50);
    let chance_of_a =
        |lexical: usize| trained.lexicon[lexical].distribution.probabilities(&trained.alphabet)[0];
    for (found, planted) in
        [(trained.rules[0].probability, 0.3), (chance_of_a(0), 0.9), (chance_of_a(1), 0.25)]
    {
        assert_close(found, planted, 0.02);
    }
}

#[test]
fn two_copies_recover_a_correlation_that_one_cannot() {
    let planted = ladder(&[(0.3, [0.95, 0.95]), (0.3, [0.05, 0.05])], 0.4);
    let examples = samples(&planted, 800, usize::MAX, &mut Rng::with_seed(11));
    let agreement = |grammar: &Grammar| {
        let [aa, bb, ab, ba] = ["aac", "bbc", "abc", "bac"].map(|text| probability(grammar, text));
        (aa + bb) / (aa + bb + ab + ba)
    };
    let one = fit(ladder(&[(0.5, [0.6, 0.4])], 0.5), &examples).finish(100);
    let two = fit(ladder(&[(0.25, [0.6, 0.5]), (0.25, [0.4, 0.45])], 0.5), &examples).finish(100);
    assert_close(agreement(&one), 0.5, 0.01);
    assert_close(agreement(&two), agreement(&planted), 0.03);
}
