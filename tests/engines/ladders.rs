//! The ladder pass against the general engine, on the same grammar written out as trees.

use std::collections::HashMap;
use std::ops::Range;

use crate::grammar::parse::{Chart, ExpectedCounts, LogProbabilities};
use crate::grammar::rules::{Grammar, LinearGrammar};
use crate::protein::bulge::STEPS;
use crate::protein::{Bridge, LogOdds, Orientation};
use crate::sheets::ladder::LadderGrammar;
use fastrand::Rng;
use itertools::iproduct;
use serde_json::json;

use super::{MEMORY, assert_close};

struct Scores {
    strands: Vec<f64>,
    bridges: HashMap<Bridge, f64>,
}

impl LogOdds for Scores {
    fn strand(&self, position: usize) -> f64 {
        self.strands[position]
    }

    fn bridge(&self, bridge: Bridge) -> f64 {
        self.bridges[&bridge]
    }
}

fn all_bridges([first, second]: &[Range<usize>; 2]) -> impl Iterator<Item = Bridge> + use<> {
    iproduct!(first.clone(), second.clone(), Orientation::BOTH)
        .map(|(i, j, way)| Bridge::new(i, j, way))
}

/// Two stretches that make up a string, with scores times `sharpness`.
fn case(seed: u64, sharpness: f64) -> ([Range<usize>; 2], LadderGrammar, Scores) {
    let mut rng = Rng::with_seed(seed);
    let (split, length) = (rng.usize(1..8), rng.usize(1..8));
    let stretches = [0..split, split..split + length];
    let mut score = |low: f64, high: f64| sharpness * (low + (high - low) * rng.f64());
    let grammar = LadderGrammar {
        opening: [(); 2].map(|()| score(-3.0, 0.0).exp()),
        steps: [(); 2].map(|()| STEPS.map(|_| score(-2.0, 0.0).exp())),
    };
    let strands = (0..split + length).map(|_| score(-0.5, 0.5)).collect();
    let forbidden = |bridge: &Bridge| if bridge.j - bridge.i < 2 { f64::NEG_INFINITY } else { 0.0 };
    let bridges = all_bridges(&stretches)
        .map(|bridge| (bridge, score(-3.0, 2.0) + forbidden(&bridge)))
        .collect();
    (stretches, grammar, Scores { strands, bridges })
}

/// The rule that writes at some corners and goes on as `to`.
fn rule(from: &str, corners: &[usize], to: &str) -> String {
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| if corners.contains(&corner) { "x" } else { "λ" });
    format!("{from} -> t({a}, {to}(t({b}, #, {c})), {d})")
}

/// The general grammar with the weights of `ladder`, and the text of each of its rules.
fn written_out(ladder: &LadderGrammar) -> (LinearGrammar, Vec<String>) {
    let plain = |rule: String, weight: f64| (json!({"rule": rule}), weight);
    let mut rules = vec![
        plain(rule("Start", &[], "Rest"), 1.0),
        plain(rule("Rest", &[0], "Rest"), 1.0),
        plain(rule("Rest", &[], "Last"), 1.0),
        plain(rule("Last", &[2], "Last"), 1.0),
        plain("Last -> t(#)".into(), 1.0),
    ];
    for (way, corner) in Orientation::BOTH.into_iter().zip([3, 2]) {
        let [lead, wait, rung, after] =
            ["Lead", "Wait", "Rung", "After"].map(|name| format!("{name}{corner}"));
        let bulge = |m: usize, n: usize| {
            if m + n == 0 { rung.clone() } else { format!("Bulge{corner}{m}{n}") }
        };
        rules.extend([
            plain(rule("Start", &[], &lead), ladder.opening[way as usize]),
            plain(rule(&lead, &[0], &lead), 1.0),
            plain(rule(&lead, &[], &wait), 1.0),
            plain(rule(&wait, &[corner], &wait), 1.0),
            plain(rule(&wait, &[], &rung), 1.0),
            (json!({"rule": rule(&rung, &[0, corner], &after), "bonds": [[1, 2, way]]}), 1.0),
            plain(rule(&after, &[], "Rest"), 1.0),
        ]);
        for ([m, n], weight) in STEPS
            .map(|step| step.map(|moved| moved - 1))
            .into_iter()
            .zip(ladder.steps[way as usize])
        {
            rules.push(plain(rule(&after, &[], &bulge(m, n)), weight));
            let (corner, next) = match (m, n) {
                (0, 0) => continue,
                (0, _) => (corner, bulge(0, n - 1)),
                _ => (0, bulge(m - 1, n)),
            };
            rules.push((json!({"rule": rule(&bulge(m, n), &[corner], &next), "strand": [1]}), 1.0));
        }
    }
    let texts =
        Vec::from_iter(rules.iter().map(|(rule, _)| rule["rule"].as_str().unwrap().to_owned()));
    let left = |text: &str| text.split(' ').next().unwrap().to_owned();
    for ((rule, _), text) in rules.iter_mut().zip(&texts) {
        rule["probability"] =
            json!(1.0 / texts.iter().filter(|other| left(other) == left(text)).count() as f64);
    }
    let (entries, weights): (Vec<_>, Vec<_>) = rules.into_iter().unzip();
    let file = json!({"format": "sheetgram-grammar", "version": 1, "name": "ladder", "alphabet": "xy", "start": "Start(λ)", "rules": entries});
    let mut linear = Grammar::from_json(&file.to_string()).unwrap().linear().unwrap();
    linear
        .rules
        .iter_mut()
        .for_each(|rule| rule.probability = rule.source.map_or(1.0, |source| weights[source]));
    (linear, texts)
}

fn chart(weights: &LogProbabilities, stretches: &[Range<usize>; 2]) -> Chart {
    Chart::new(weights, &vec![0; stretches[1].end], Some(&[stretches[1].start]), MEMORY).unwrap()
}

#[test]
fn sums_equal_those_of_the_general_engine() {
    for seed in 0..40 {
        let (stretches, grammar, scores) = case(seed, 1.0);
        let (sums, (linear, texts)) = (grammar.sums(&stretches, &scores), written_out(&grammar));
        let weights = LogProbabilities::new(&linear).with_log_odds(&scores);
        let (chart, mut counts) = (chart(&weights, &stretches), ExpectedCounts::new(&linear));
        assert_close(sums.log_total(), chart.count(&weights, 1.0, &mut counts), 1e-9);
        let posterior = chart.posterior(&weights);
        for Bridge { i, j, .. } in all_bridges(&stretches) {
            let both = Orientation::BOTH.map(|way| sums.bridge(Bridge::new(i, j, way)));
            assert_close(both[0] + both[1], posterior.bridge(i, j), 1e-9);
        }
        let mut strands = vec![0.0; stretches[1].end];
        sums.for_strand_residues(|position, probability| strands[position] += probability);
        strands
            .iter()
            .enumerate()
            .for_each(|(at, &own)| assert_close(own, posterior.strand(at), 1e-9));
        for (way, corner) in Orientation::BOTH.into_iter().zip([3, 2]) {
            let uses = |from: &str, to: &str| {
                let source = texts.iter().position(|text| *text == rule(from, &[], to));
                counts.rules[linear.rules.iter().position(|rule| rule.source == source).unwrap()]
            };
            assert_close(sums.ladder(way), uses("Start", &format!("Lead{corner}")), 1e-9);
            for ([m, n], own) in STEPS.into_iter().zip(sums.steps(way)).skip(1) {
                assert_close(
                    own,
                    uses(&format!("After{corner}"), &format!("Bulge{corner}{}{}", m - 1, n - 1)),
                    1e-9,
                );
            }
        }
    }
}

/// When all scores are multiplied by 25, nearly all the weight is on the best parse.
#[test]
fn the_best_ladder_is_the_one_that_sharp_scores_single_out() {
    let mut bulges = 0;
    for seed in 0..60 {
        let ((stretches, grammar, scores), (_, sharp_grammar, sharp_scores)) =
            (case(seed, 1.0), case(seed, 25.0));
        let (ladder, score) = grammar.best(&stretches, &scores).unwrap_or_default();
        let sharp = sharp_grammar.sums(&stretches, &sharp_scores);
        assert_close(score, sharp.log_total() / 25.0, 0.05);
        assert!(ladder.iter().all(|&bridge| sharp.bridge(bridge) > 0.3), "{seed}");
        assert!(
            all_bridges(&stretches)
                .all(|bridge| ladder.contains(&bridge) || sharp.bridge(bridge) < 0.7)
        );
        bulges += ladder.windows(2).filter(|rungs| rungs[1].i > rungs[0].i + 1).count();
    }
    assert!(bulges > 5);
}
