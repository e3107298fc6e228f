//! Random linear grammars and sequences.

use std::ops::RangeInclusive;

use crate::grammar::rules::document::{LexicalEntry, RuleEntry};
use crate::grammar::rules::{Alphabet, Bond, Derivation, Distribution, Grammar};
use crate::protein::Orientation;
use fastrand::Rng;

const LEXICALS: usize = 5;

fn distribution(size: usize, rng: &mut Rng) -> Vec<f64> {
    // Coarse weights make ties, which every engine must break alike.
    let is_coarse = rng.bool();
    let weights: Vec<f64> = (0..size)
        .map(|_| if is_coarse { f64::from(rng.u8(1..3)) } else { 0.01 + rng.f64().powi(3) })
        .collect();
    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
}

fn node(label: &str, children: Vec<String>) -> String {
    if children.is_empty() { label.into() } else { format!("{label}({})", children.join(", ")) }
}

/// A tree with `letter(corner)` at each corner. Only the first `next_rank` holes go below `next`.
fn tree(
    rank: usize,
    next: &str,
    next_rank: usize,
    hole: &str,
    mut letter: impl FnMut(usize) -> String,
) -> String {
    let mut children = vec![letter(0)];
    let below = (0..next_rank)
        .map(|track| format!("t({}, {hole}, {})", letter(2 * track + 1), letter(2 * track + 2)));
    children.push(node(next, below.collect()));
    children.push(letter(2 * next_rank + 1));
    (next_rank + 1..=rank)
        .for_each(|track| children.extend([hole.into(), letter(2 * track), letter(2 * track + 1)]));
    node("t", children)
}

/// Has loops, cycles, silent rules, copies, runs without a choice, fixed letters and falling ranks.
pub fn grammar(rank: usize, alphabet: &str, rng: &mut Rng) -> Grammar {
    let alphabet = Alphabet::parse(alphabet).unwrap();
    let states = rng.usize(1..=6);
    let lower_from = if rank > 0 && rng.usize(..4) == 0 { rng.usize(1..=states) } else { states };
    let rank_of = |state: usize| if state < lower_from { rank } else { rank - 1 };
    let start =
        tree(
            rank,
            "S0",
            rank,
            "λ",
            |_| if rng.usize(..12) == 0 { "x0".into() } else { "λ".into() },
        );
    let (mut lexicon, mut all_rules) = (std::collections::BTreeMap::new(), Vec::new());
    for lexical in 0..LEXICALS {
        let letters = Distribution::of_letters(&distribution(alphabet.size(), rng));
        lexicon.insert(format!("x{lexical}"), LexicalEntry::new(&letters, &alphabet));
    }
    for state in 0..states {
        let (first_rule, corners) = (all_rules.len(), 2 * rank_of(state) + 2);
        for choice in 0..[1, 1, 2, 3, 4][rng.usize(..5)] {
            let lowest = if state < lower_from { 0 } else { lower_from };
            let next = if choice == 0 {
                state + 1
            } else if rng.bool() {
                state
            } else {
                rng.usize(lowest..=states)
            };
            let mut shape: Vec<bool> =
                (0..corners).map(|_| rng.usize(..corners + 1) == 0).collect();
            shape[rng.usize(..corners)] |= next <= state;
            let letters = shape.iter().filter(|&&writes| writes).count();
            let strand = (1..=letters).filter(|_| rng.usize(..3) == 0).collect::<Vec<_>>();
            let bonds = Vec::from_iter(
                (letters > 1)
                    .then(|| Bond::from((rng.usize(1..letters), letters, Orientation::Parallel))),
            );
            let (name, next_rank) =
                if next == states { ("λ".into(), 0) } else { (format!("S{next}"), rank_of(next)) };
            for _copy in 0..rng.usize(1..=2) {
                let tree =
                    tree(rank_of(state), &name, next_rank, "#", |corner| match rng.usize(..20) {
                        _ if !shape[corner] => "λ".into(),
                        0 => format!("'{}'", alphabet.letter(rng.u8(..2))),
                        _ => format!("x{}", rng.usize(..LEXICALS)),
                    });
                let rule = format!("S{state} -> {tree}");
                all_rules.push(RuleEntry {
                    rule,
                    probability: 0.0,
                    strand: strand.clone(),
                    bonds: bonds.clone(),
                });
            }
        }
        let rules = &mut all_rules[first_rule..];
        let probabilities = distribution(rules.len(), rng);
        rules
            .iter_mut()
            .zip(probabilities)
            .for_each(|(rule, probability)| rule.probability = probability);
    }
    let file = serde_json::json!({
        "format": "sheetgram-grammar", "version": 1, "name": "random", "alphabet": alphabet.to_string(),
        "start": start, "rules": all_rules, "lexicon": lexicon,
    });
    Grammar::from_json(&file.to_string()).unwrap()
}

/// A sample of the grammar if one of such a length turns up, and otherwise any letters. A protein
/// may have an unknown residue.
pub fn codes(grammar: &Grammar, lengths: RangeInclusive<usize>, rng: &mut Rng) -> Vec<u8> {
    let size = grammar.alphabet.size() as u8;
    let sample = (0..rng.usize(..4)).find_map(|_| {
        let text = Derivation::sample(grammar, rng, |_, _| ()).ok()?.text();
        grammar.alphabet.encode(&text).ok().filter(|codes| lengths.contains(&codes.len()))
    });
    sample.unwrap_or_else(|| {
        let letters = if rng.usize(..5) == 0 {
            rng.u8(1..=2)
        } else {
            size + u8::from(grammar.alphabet.is_protein())
        };
        (0..rng.usize(lengths)).map(|_| rng.u8(..letters)).collect()
    })
}
