//! The best parse.

use crate::grammar::parse::{Engine, ParseError, ParseSettings, Parser, Score};
use crate::grammar::rules::Grammar;
use crate::runtime::{Cluster, Resources, Vectors};
use fastrand::Rng;

use super::{assert_close, cluster, enumeration, one_thread, parse_with, random};

/// Checks an engine against every derivation, and counts the strings that had one.
fn check_against_enumeration(engine: Engine, ranks: std::ops::RangeInclusive<usize>) {
    let (mut rng, mut parsed) = (Rng::with_seed(1), 0);
    for _ in 0..600 {
        let grammar = random::grammar(rng.usize(ranks.clone()), "abc", &mut rng);
        let (parser, codes) =
            (Parser::new(grammar.linear().unwrap()), random::codes(&grammar, 0..=4, &mut rng));
        let derivations = enumeration::derivations(&grammar, &codes);
        let Some(parse) = parse_with(engine, &parser, &codes) else {
            assert!(derivations.is_empty(), "{codes:?} has a parse in {}", grammar.to_json());
            continue;
        };
        let rules: Vec<usize> =
            parse.rules.iter().filter_map(|&rule| parser.grammar().rules[rule].source).collect();
        let own = derivations
            .iter()
            .find(|derived| derived.rules == rules)
            .expect("the parse is a derivation");
        assert_eq!(parse.pairing(parser.grammar()), own.pairing);
        let null =
            (Score::NULL_GOES_ON / 3.0).powi(codes.len() as i32) * (1.0 - Score::NULL_GOES_ON);
        let best = derivations.iter().map(|derived| derived.probability).fold(0.0, f64::max);
        // Each rule and letter is rounded to a hundredth of a bit.
        let rounding = 0.01 * (parse.rules.len() + codes.len() + 1) as f64;
        assert_close(parse.score.bits(), (own.probability / null).log2(), rounding / 2.0);
        assert_close(own.probability.log2(), best.log2(), rounding);
        parsed += 1;
    }
    assert!(parsed > 250, "only {parsed} strings had a parse");
}

#[test]
fn the_reference_agrees_with_enumeration() {
    check_against_enumeration(Engine::Reference, 0..=1);
}

#[test]
fn above_rank_one_the_search_agrees_with_enumeration() {
    check_against_enumeration(Engine::Search, 2..=3);
}

#[test]
fn the_wavefront_agrees_with_the_reference_at_every_width() {
    let (mut rng, mut parsed) = (Rng::with_seed(2), 0);
    for case in 0..400 {
        let grammar =
            random::grammar(usize::from(case % 8 > 0), ["ab", "protein"][case % 2], &mut rng);
        let parser = Parser::new(grammar.linear().unwrap());
        let codes =
            random::codes(&grammar, if case % 20 == 1 { 36..=42 } else { 0..=20 }, &mut rng);
        let expected = parse_with(Engine::Reference, &parser, &codes);
        for vectors in Vectors::available() {
            // Without steps for the search, the traceback walks through kept diagonals alone.
            for (threads, search_steps) in [(1, Some(0)), (1 + case % 3, None)] {
                let settings = ParseSettings {
                    engine: Engine::Wavefront,
                    search_steps,
                    ..ParseSettings::default()
                };
                let found =
                    parser.best_parse(&codes, &settings, &cluster(threads, vectors)).unwrap();
                assert_eq!(
                    found,
                    expected,
                    "{} on {codes:?} in {}",
                    vectors.name(),
                    grammar.to_json()
                );
            }
        }
        if let Some(parse) = expected {
            assert_eq!(parser.rescore(&parse, &codes), parse.score);
            parsed += 1;
        }
    }
    assert!(parsed > 150, "only {parsed} strings had a parse");
}

#[test]
fn the_search_agrees_with_the_wavefront() {
    let (mut rng, mut parsed) = (Rng::with_seed(3), 0);
    for case in 0..3000 {
        let grammar = random::grammar(1, ["ab", "protein"][case % 2], &mut rng);
        let parser = Parser::new(grammar.linear().unwrap());
        let codes =
            random::codes(&grammar, if case % 100 == 1 { 66..=72 } else { 0..=16 }, &mut rng);
        let settings = ParseSettings {
            engine: Engine::Wavefront,
            search_steps: Some(0),
            ..ParseSettings::default()
        };
        let expected = parser.best_parse(&codes, &settings, &one_thread()).unwrap();
        assert_eq!(
            parse_with(Engine::Search, &parser, &codes),
            expected,
            "{codes:?} in {}",
            grammar.to_json()
        );
        let impatient = ParseSettings { search_steps: Some(30), ..ParseSettings::default() };
        assert_eq!(parser.best_parse(&codes, &impatient, &one_thread()).unwrap(), expected);
        if let Some(parse) = expected {
            assert!(parser.bound(&codes) >= parse.score);
            let from = |least| {
                parser
                    .best_parse_from(least, &codes, &ParseSettings::default(), &one_thread())
                    .unwrap()
            };
            assert_eq!((from(parse.score.next()), from(parse.score)), (None, Some(parse)));
            parsed += 1;
        }
    }
    assert!(parsed > 1200, "only {parsed} strings had a parse");
}

/// Each b costs 100 bits, and seven pass the 655 that 16-bit costs hold. T writes b for nothing,
/// so that this cost cannot be shifted away, but reaching T costs more still.
pub fn steep_grammar() -> Grammar {
    Grammar::from_json(
        r#"{"format": "sheetgram-grammar", "version": 1, "name": "steep", "alphabet": "ab", "start": "S(λ)",
        "rules": [{"rule": "S -> t(x, S(#), x)", "probability": 0.4, "bonds": [[1, 2, "antiparallel"]]},
                  {"rule": "S -> S(t(x, #))", "probability": 0.5}, {"rule": "S -> #", "probability": 0.1},
                  {"rule": "S -> T(#)", "probability": 1e-300},
                  {"rule": "T -> t(b, T(#))", "probability": 0.5}, {"rule": "T -> #", "probability": 0.5}],
        "lexicon": {"x": {"a": 1, "b": 1e-30}}}"#,
    )
    .unwrap()
}

#[test]
fn costs_past_sixteen_bits_are_widened() {
    let grammar = steep_grammar();
    let parser = Parser::new(grammar.linear().unwrap());
    for count in 5..12 {
        let codes = grammar.alphabet.encode(&"ab".repeat(count)).unwrap();
        let expected = parse_with(Engine::Reference, &parser, &codes);
        assert!(expected.as_ref().is_some_and(|parse| parse.score.bits() < -90.0 * count as f64));
        assert_eq!(parse_with(Engine::Wavefront, &parser, &codes), expected);
        assert_eq!(parse_with(Engine::Search, &parser, &codes), expected);
    }
}

#[test]
fn a_refusal_names_a_length_that_fits() {
    let parser = Parser::new(steep_grammar().linear().unwrap());
    let small = Cluster::alone(Resources { memory: 200_000, ..one_thread().resources() });
    for engine in [Engine::Reference, Engine::Wavefront, Engine::Search] {
        let parse = |length| {
            parser.best_parse(
                &vec![0; length],
                &ParseSettings { engine, ..ParseSettings::default() },
                &small,
            )
        };
        let Err(ParseError::Memory(shortage)) = parse(60_000) else {
            panic!("{engine:?} did not refuse")
        };
        let longest: usize = shortage.advice.split(' ').next().unwrap().parse().unwrap();
        let is_refused = |length| matches!(parse(length), Err(ParseError::Memory { .. }));
        assert!(longest > 10 && !is_refused(longest) && is_refused(longest + 1));
    }
}
