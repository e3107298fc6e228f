//! Scores rewritten as costs that are never negative.
//!
//! Sums of such costs only grow, so narrow integers can saturate without ever giving a wrong
//! parse, and a search can stop early. Two changes get there, and neither alters which parse wins:
//! every letter is charged the most that a loop could gain from it, and each state's best case is
//! moved into the rules that lead to it (Johnson's reweighting).

use super::Score;
use super::semiring::Semiring;
use super::weights::Weights;
use crate::grammar::rules::LinearGrammar;

/// The cost of what cannot happen.
pub(super) const NEVER: u32 = u32::ZERO;

/// A cost in 16 bits, where any that does not fit cannot happen.
pub(super) fn narrow(cost: u32) -> u16 {
    cost.min(u16::ZERO.into()) as u16
}

/// Turns a parse's cost back into its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Ceiling {
    pub constant: i32,
    /// By code.
    pub letters: Vec<i32>,
}

impl Ceiling {
    /// The score of a parse of `codes` that costs nothing.
    pub fn of(&self, codes: &[u8]) -> i64 {
        let letters = codes.iter().map(|&code| i64::from(self.letters[usize::from(code)]));
        i64::from(self.constant) + letters.sum::<i64>()
    }

    pub fn score(&self, codes: &[u8], cost: u32) -> Score {
        if cost == NEVER {
            Score::IMPOSSIBLE
        } else {
            Score::saturating(self.of(codes) - i64::from(cost))
        }
    }

    /// The highest cost that still scores `least`.
    pub fn allowance(&self, codes: &[u8], least: Score) -> Option<u32> {
        let allowance = (self.of(codes) - i64::from(least.0)).min(i64::from(NEVER - 1));
        allowance.try_into().ok()
    }
}

pub(super) fn reweigh(
    grammar: &LinearGrammar,
    scores: &Weights<Score>,
    at_start: Score,
) -> (Weights<u32>, Ceiling) {
    let letters = letter_charges(grammar, scores);
    let mut emissions = Vec::new();
    let mut cheapest_letters = Vec::new();
    for table in &scores.emissions {
        let charged = || {
            table
                .iter()
                .zip(&letters)
                .map(|(score, charge)| (*score != Score::ZERO).then(|| charge - score.0))
        };
        let least = charged().flatten().min().unwrap_or(0);
        emissions
            .push(charged().map(|cost| cost.map_or(NEVER, |cost| (cost - least) as u32)).collect());
        cheapest_letters.push(least);
    }
    let best_case = |rule: usize| {
        let letters = grammar
            .move_of(rule)
            .shape
            .corners()
            .map(|corner| cheapest_letters[grammar.rules[rule].emissions[corner]]);
        letters.sum::<i32>() - scores.rules[rule].0
    };
    let best_cases: Vec<i32> = (0..grammar.rules.len()).map(best_case).collect();
    let to_end = distances_to_end(grammar, &best_cases);
    let rules = best_cases.iter().enumerate().map(|(rule, cost)| {
        let step = grammar.move_of(rule);
        to_end[step.to].zip(to_end[step.from]).map_or(NEVER, |(to, from)| (cost + to - from) as u32)
    });
    let ceiling = Ceiling { constant: at_start.0 - to_end[grammar.start].unwrap_or(0), letters };
    (Weights { rules: rules.collect(), emissions }, ceiling)
}

/// For each letter, the most that a rule on a cycle scores for it, with its share of the rule.
fn letter_charges(grammar: &LinearGrammar, scores: &Weights<Score>) -> Vec<i32> {
    let mut charges = vec![Score::ZERO; grammar.alphabet.size() + 1];
    // Every cycle lies within the states that its backward moves span.
    let backward: Vec<_> = grammar
        .moves
        .iter()
        .filter(|step| step.to <= step.from)
        .map(|step| step.to..=step.from)
        .collect();
    let is_spanned = |state: usize| backward.iter().any(|span| span.contains(&state));
    let loops_back = grammar.loops_back();
    for step in &grammar.moves {
        if step.to != step.from && !(loops_back && is_spanned(step.from) && is_spanned(step.to)) {
            continue;
        }
        for (rule, corner) in step
            .rules
            .clone()
            .flat_map(|rule| step.shape.corners().map(move |corner| (rule, corner)))
        {
            let share = Score(-(-scores.rules[rule].0).div_euclid(step.shape.letters() as i32));
            let table = &scores.emissions[grammar.rules[rule].emissions[corner]];
            charges
                .iter_mut()
                .zip(table)
                .for_each(|(charge, score)| *charge = charge.plus(score.times(share)));
        }
    }
    charges.into_iter().map(|charge| if charge == Score::ZERO { 0 } else { charge.0 }).collect()
}

/// Bellman-Ford. The charges leave no cycle with a negative cost.
fn distances_to_end(grammar: &LinearGrammar, costs: &[i32]) -> Vec<Option<i32>> {
    let mut distances = vec![None; grammar.states.len()];
    distances[grammar.end()] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rule, cost) in costs.iter().enumerate().rev() {
            let step = grammar.move_of(rule);
            if let Some(rest) = distances[step.to]
                && distances[step.from].is_none_or(|known| rest + cost < known)
            {
                distances[step.from] = Some(rest + cost);
                changed = true;
            }
        }
    }
    distances
}

/// The part of a rule's cost that a bound lays on one corner. The parts sum to the whole.
pub(super) fn share(
    grammar: &LinearGrammar,
    costs: &Weights<u32>,
    rule: usize,
    corner: usize,
) -> u32 {
    let (cost, shape) = (costs.rules[rule], grammar.move_of(rule).shape);
    let letters = shape.letters().max(1) as u32;
    if cost == NEVER {
        NEVER
    } else if corner == shape.corners().next().unwrap_or(0) {
        cost / letters + cost % letters
    } else {
        cost / letters * shape.at(corner) as u32
    }
}
