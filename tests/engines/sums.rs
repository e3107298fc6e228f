//! Sums over all parses: probabilities of strings, expected counts and posteriors.

use crate::grammar::parse::{
    Chart, Engine, ExpectedCounts, LogProbabilities, ParseError, ParseSettings, Parser, reference,
};
use crate::runtime::{Cluster, Resources, Vectors};
use fastrand::Rng;

use super::enumeration::{self, Derived};
use super::{MEMORY, assert_close, cluster, one_thread, parse_with, parsing, random};

fn mass(derivations: &[Derived], has: impl Fn(&Derived) -> f64) -> f64 {
    derivations.iter().map(|derived| derived.probability * has(derived)).sum()
}

#[test]
fn probabilities_and_counts_agree_with_enumeration_at_every_rank() {
    let mut rng = Rng::with_seed(4);
    for case in 0..400 {
        let grammar = random::grammar(case % 4, "ab", &mut rng);
        let (linear, codes) = (grammar.linear().unwrap(), random::codes(&grammar, 0..=4, &mut rng));
        let derivations = enumeration::derivations(&grammar, &codes);
        let (total, weights, mut counts) = (
            mass(&derivations, |_| 1.0),
            LogProbabilities::new(&linear),
            ExpectedCounts::new(&linear),
        );
        let chart = Chart::new(&weights, &codes, None, MEMORY).unwrap();
        assert_close(chart.count(&weights, 1.0, &mut counts), total.ln(), 1e-9);
        for (source, rule) in (0..grammar.rules.len()).map(|rule| (Some(rule), rule)) {
            let found: f64 = linear
                .rules
                .iter()
                .zip(&counts.rules)
                .filter(|(own, _)| own.source == source)
                .map(|(_, count)| count)
                .sum();
            let uses = |derived: &Derived| {
                derived.rules.iter().filter(|&&used| used == rule).count() as f64
            };
            assert_close(found * total, mass(&derivations, uses), 1e-12);
        }
    }
}

#[test]
fn the_chart_counts_what_the_dense_loops_count() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..200 {
        let grammar = random::grammar(1, "protein", &mut rng);
        let (linear, codes) =
            (grammar.linear().unwrap(), random::codes(&grammar, 0..=10, &mut rng));
        let split = rng.bool().then(|| [rng.usize(..=codes.len())]);
        let (weights, mut sparse, mut dense) = (
            LogProbabilities::new(&linear),
            ExpectedCounts::new(&linear),
            ExpectedCounts::new(&linear),
        );
        let chart =
            Chart::new(&weights, &codes, split.as_ref().map(|split| &split[..]), MEMORY).unwrap();
        let total =
            reference::count(&linear, &codes, split.map(|split| split[0]), MEMORY, &mut dense)
                .unwrap();
        assert_close(chart.count(&weights, 1.0, &mut sparse), total.ln(), 1e-9);
        let all = |counts: ExpectedCounts| [counts.rules, counts.emissions.concat()].concat();
        all(sparse)
            .into_iter()
            .zip(all(dense))
            .for_each(|(found, expected)| assert_close(found, expected, 1e-9));
    }
}

#[test]
fn posteriors_agree_with_enumeration() {
    let (mut rng, mut uncertain) = (Rng::with_seed(6), 0);
    for case in 0..400 {
        let grammar = random::grammar(usize::from(case % 8 > 0), "ab", &mut rng);
        let (parser, codes) =
            (Parser::new(grammar.linear().unwrap()), random::codes(&grammar, 0..=5, &mut rng));
        let Some(best) = parse_with(Engine::Auto, &parser, &codes) else { continue };
        let derivations = enumeration::derivations(&grammar, &codes);
        let share = |has: &dyn Fn(&Derived) -> bool| {
            mass(&derivations, |derived| f64::from(has(derived))) / mass(&derivations, |_| 1.0)
        };
        let posterior =
            parser.posterior(&codes, &best, &ParseSettings::default(), &one_thread()).unwrap();
        for j in 0..codes.len() {
            assert_close(
                posterior.strand(j),
                share(&|derived| derived.pairing.strand_at(j).is_some()),
                1e-5,
            );
            for i in 0..j {
                let expected = share(&|derived| {
                    derived.pairing.bridges.iter().any(|bridge| (bridge.i, bridge.j) == (i, j))
                });
                assert_close(posterior.bridge(i, j), expected, 1e-5);
                uncertain += usize::from(0.01 < expected && expected < 0.99);
            }
        }
    }
    assert!(uncertain > 100, "only {uncertain} bridges were uncertain");
}

#[test]
fn posteriors_do_not_depend_on_vectors_threads_or_checkpoints() {
    let (mut rng, mut compared) = (Rng::with_seed(7), 0);
    while compared < 12 {
        let grammar = random::grammar(1, "protein", &mut rng);
        let (parser, codes) =
            (Parser::new(grammar.linear().unwrap()), random::codes(&grammar, 25..=40, &mut rng));
        let Some(best) = parse_with(Engine::Auto, &parser, &codes) else { continue };
        let posterior =
            |cluster: &Cluster| parser.posterior(&codes, &best, &ParseSettings::default(), cluster);
        let expected = posterior(&one_thread());
        assert!(expected.is_ok());
        for vectors in Vectors::available() {
            assert_eq!(posterior(&cluster(3, vectors)), expected);
        }
        let within =
            |memory| posterior(&Cluster::alone(Resources { memory, ..one_thread().resources() }));
        let tightest = (0..40)
            .map(|step| within(2000 << step))
            .find(|result| !matches!(result, Err(ParseError::Memory { .. })));
        assert_eq!(tightest, Some(expected));
        compared += 1;
    }
}

#[test]
fn posteriors_survive_odds_beyond_single_precision() {
    let grammar = parsing::steep_grammar();
    let (parser, codes) =
        (Parser::new(grammar.linear().unwrap()), grammar.alphabet.encode("bbaaaab").unwrap());
    let best = parse_with(Engine::Auto, &parser, &codes).unwrap();
    let posterior =
        parser.posterior(&codes, &best, &ParseSettings::default(), &one_thread()).unwrap();
    let derivations = enumeration::derivations(&grammar, &codes);
    for position in 0..codes.len() {
        let expected =
            mass(&derivations, |derived| f64::from(derived.pairing.strand_at(position).is_some()));
        assert_close(posterior.strand(position), expected / mass(&derivations, |_| 1.0), 1e-6);
    }
}

#[test]
fn a_string_too_long_for_the_chart_is_summed_on_the_wavefront() {
    let grammar =
        crate::grammar::rules::Grammar::from_json(include_str!("../../models/three-finger.json"))
            .unwrap();
    let (linear, mut rng) = (grammar.linear().unwrap(), Rng::with_seed(8));
    let codes: Vec<u8> = (0..56).map(|_| rng.u8(..=20)).collect();
    let weights = LogProbabilities::new(&linear);
    let small = Cluster::alone(Resources { memory: 4_000_000, ..one_thread().resources() });
    assert!(Chart::new(&weights, &codes, None, 4_000_000).is_err());
    let expected = Chart::new(&weights, &codes, None, MEMORY).unwrap().log_probability(&weights);
    assert_close(Parser::new(linear).log_probability(&codes, &small).unwrap(), expected, 1e-9);
}
