//! The formalism: files, rewriting and the linear class.

use crate::grammar::rules::{Derivation, Grammar};
use fastrand::Rng;

use super::random;

fn with_rules(start: &str, rules: &[(&str, f64)]) -> Result<Grammar, String> {
    let rules: Vec<_> = rules
        .iter()
        .map(|(rule, probability)| serde_json::json!({"rule": rule, "probability": probability}))
        .collect();
    let document = serde_json::json!({"format": "sheetgram-grammar", "version": 1, "name": "g", "alphabet": "ab(é", "start": start, "rules": rules});
    Grammar::from_json(&document.to_string()).map_err(|error| error.to_string())
}

#[test]
fn samples_of_the_papers_grammars_are_in_their_languages() {
    for (file, pattern) in [
        (include_str!("../../examples/grammars/four-strands.json"), "wrwr"),
        (include_str!("../../examples/grammars/www.json"), "www"),
        (include_str!("../../examples/grammars/rank-three.json"), "wrwrwr"),
    ] {
        let (grammar, mut rng) = (Grammar::from_json(file).unwrap(), Rng::with_seed(1));
        let texts: Vec<String> = (0..200)
            .map(|_| Derivation::sample(&grammar, &mut rng, |_, _| ()).unwrap().text())
            .collect();
        for text in &texts {
            let word = &text[..text.len() / pattern.len()];
            let part =
                |kind| if kind == 'w' { word.to_owned() } else { word.chars().rev().collect() };
            assert_eq!(*text, pattern.chars().map(part).collect::<String>());
        }
        assert!(texts.iter().any(|text| text.starts_with("aab")));
    }
}

#[test]
fn a_grammar_survives_its_file() {
    let mut rng = Rng::with_seed(2);
    for case in 0..100 {
        let grammar = random::grammar(case % 4, ["a(λ", "protein"][case % 2], &mut rng);
        assert_eq!(Grammar::from_json(&grammar.to_json()).unwrap(), grammar);
    }
}

#[test]
fn a_grammar_that_is_not_linear_can_be_sampled() {
    let grammar = with_rules("S", &[("S -> t('(', S, é, S)", 0.4), ("S -> λ", 0.6)]).unwrap();
    assert!(grammar.linear().unwrap_err().to_string().contains("several non-terminals"));
    let mut derivation = Derivation::new(&grammar);
    for rule in [0, 0, 1, 1, 0, 1, 1] {
        derivation.rewrite(rule);
    }
    assert_eq!(derivation.text(), "((éé(é");
    assert_eq!(derivation.to_string(), "t('(', t('(', λ, é, λ), é, t('(', λ, é, λ))");
}

#[test]
fn a_derivation_that_never_ends_is_stopped() {
    for rule in ["S -> t(S, S)", "S -> S"] {
        let grammar = with_rules("S", &[(rule, 1.0)]).unwrap();
        assert!(Derivation::sample(&grammar, &mut Rng::with_seed(1), |_, _| ()).is_err());
    }
}

#[test]
fn each_fault_of_a_grammar_is_named() {
    let end = ("S -> #", 0.5);
    for (start, rule, message) in [
        ("S(λ)", ("S -> t(a, S(#))", 0.4), "the probabilities of S sum to 0.9000, not 1"),
        ("S(λ)", ("S -> t(a, S(#))", -0.5), "-0.5 is not a probability"),
        ("S(λ)", ("S -> t(a, S(#), #)", 0.5), "it has 2 empty nodes"),
        ("S(λ)", ("S -> t(a, T(#))", 0.5), "T has no rules"),
        ("S(λ)", ("S -> t(z, S(#))", 0.5), "z is no letter"),
        ("S(λ)", ("S -> t(a, S(#)", 0.5), "expected \",\" or \")\" at the end"),
        ("S(λ)", ("S = #", 0.5), "an arrow"),
        ("S", ("S -> t(a, S(#))", 0.5), "S has rank 1, but here it has 0 children"),
        ("S(#)", ("S -> t(a, S(#))", 0.5), "the starting tree: it cannot have an empty node"),
        ("S(λ)", ("S -> t(a, b, S(#))", 0.5), "two letters at one corner"),
        ("S(λ)", ("S -> t(S(#), a, b)", 0.5), "two letters at one corner"),
        ("S(λ)", ("S -> t(S(a), #)", 0.5), "a branch of its non-terminal without an empty node"),
        ("S(λ)", ("S -> t(S(#))", 0.5), "the rules that write nothing form a cycle through S"),
    ] {
        let linear = with_rules(start, &[end, rule])
            .and_then(|grammar| grammar.linear().map_err(|error| error.to_string()));
        let error = linear.expect_err(message);
        assert!(error.contains(message), "{error}");
    }
    let too_high = with_rules("S(λ, λ, λ, λ)", &[("S -> t(#, #, #, #)", 1.0)]).unwrap();
    assert!(too_high.linear().unwrap_err().to_string().contains("rank 4"));
    let later = Grammar::from_json(r#"{"format": "sheetgram-grammar", "version": 2, "new": 1}"#)
        .unwrap_err();
    assert!(later.to_string().contains("upgrade"));
}
