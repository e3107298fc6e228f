//! A grammar relaxed to a hidden Markov model.
//!
//! Each corner walks along the sequence by itself and may choose its own rules. Read from left to
//! right, the sequence is then corner 0's walk, corner 1's walk backwards, corner 2's, and so on.
//! Every parse is such a path at the same cost, so the cheapest path bounds the cheapest parse.
//! With one copy of each rule and plain loops the two are equal.

use crate::grammar::parse::costs::{NEVER, share};
use crate::grammar::parse::semiring::Semiring;
use crate::grammar::parse::weights::Weights;
use crate::grammar::rules::{LinearGrammar, Move};

/// A step from one (corner, state) to another.
#[derive(Clone)]
pub(in crate::grammar::parse) struct Link<Cost> {
    pub from: usize,
    pub to: usize,
    pub cost: Cost,
}

pub(in crate::grammar::parse) struct Relaxation {
    states: usize,
    pub nodes: usize,
    pub source: usize,
    pub sink: usize,
    /// Their costs are by code.
    pub writing: Vec<Link<Vec<u32>>>,
    /// In order of their first node.
    pub silent: Vec<Link<u32>>,
    loops_back: bool,
}

impl Relaxation {
    pub fn new(grammar: &LinearGrammar, costs: &Weights<u32>) -> Self {
        let (states, corners) = (grammar.states.len(), 2 * grammar.tracks);
        let node = |corner, state| node(states, corner, state);
        let (mut writing, mut silent) = (Vec::new(), Vec::new());
        for corner in 0..corners {
            for step @ Move { rules, shape, .. } in &grammar.moves {
                let ends = [node(corner, step.from), node(corner, step.to)];
                let (from, to) = (ends[corner % 2], ends[1 - corner % 2]);
                let shares =
                    || rules.clone().map(|rule| (rule, share(grammar, costs, rule, corner)));
                if shape.at(corner) == 1 {
                    let mut cost = vec![NEVER; grammar.alphabet.size() + 1];
                    for (rule, share) in shares() {
                        let letters = &costs.emissions[grammar.rules[rule].emissions[corner]];
                        cost.iter_mut()
                            .zip(letters)
                            .for_each(|(cost, letter)| *cost = cost.plus(share.times(*letter)));
                    }
                    writing.push(Link { from, to, cost });
                } else if from != to {
                    silent.push(Link {
                        from,
                        to,
                        cost: shares().map(|(_, share)| share).fold(NEVER, u32::plus),
                    });
                }
            }
            if corner + 1 < corners {
                let meeting = if corner % 2 == 0 { grammar.end() } else { grammar.start };
                silent.push(Link {
                    from: node(corner, meeting),
                    to: node(corner + 1, meeting),
                    cost: 0,
                });
            }
        }
        silent.sort_by_key(|link| link.from);
        let (source, sink) = (node(0, grammar.start), node(corners - 1, grammar.start));
        Self {
            states,
            nodes: corners * states,
            source,
            sink,
            writing,
            silent,
            loops_back: grammar.loops_back(),
        }
    }

    pub fn node(&self, corner: usize, state: usize) -> usize {
        node(self.states, corner, state)
    }

    /// By position and then node, the cost of the cheapest path from there to the end.
    pub fn after(&self, codes: &[u8]) -> Vec<u32> {
        self.sweep::<true>(codes, &self.silent, [(codes.len(), self.sink, 0)])
    }

    /// By position and then node, the cost of the cheapest path from the start to there.
    pub fn before(&self, codes: &[u8]) -> Vec<u32> {
        self.sweep::<false>(codes, &self.silent, [(0, self.source, 0)])
    }

    /// By position and then node, the cheapest walk of that one corner to the end state. It may
    /// stop anywhere, but pays its track's toll for each letter between there and the far end.
    pub fn apart(&self, codes: &[u8], tolls: &[u32]) -> Vec<u32> {
        let within_corner = |link: &&Link<u32>| link.from / self.states == link.to / self.states;
        let silent: Vec<Link<u32>> = self.silent.iter().filter(within_corner).cloned().collect();
        let stops = |side: usize| {
            (0..=codes.len()).flat_map(move |position| {
                let letters = [codes.len() - position, position][side] as u32;
                let stop = move |(track, toll): (usize, &u32)| {
                    (position, self.node(2 * track + side, self.states - 1), toll * letters)
                };
                tolls.iter().enumerate().map(stop)
            })
        };
        let mut costs = self.sweep::<true>(codes, &silent, stops(0));
        costs
            .iter_mut()
            .zip(self.sweep::<false>(codes, &silent, stops(1)))
            .for_each(|(left, right)| *left = left.plus(right));
        costs
    }

    /// The cheapest paths to or from some (position, node, cost).
    fn sweep<const BACKWARD: bool>(
        &self,
        codes: &[u8],
        silent: &[Link<u32>],
        seeds: impl IntoIterator<Item = (usize, usize, u32)>,
    ) -> Vec<u32> {
        let mut costs = vec![NEVER; (codes.len() + 1) * self.nodes];
        seeds
            .into_iter()
            .for_each(|(position, node, cost)| costs[position * self.nodes + node] = cost);
        let ends = |from, to| if BACKWARD { (to, from) } else { (from, to) };
        let (mut rows, mut letters) = (costs.chunks_mut(self.nodes), codes.iter());
        let mut previous: Option<&[u32]> = None;
        while let Some(row) = if BACKWARD { rows.next_back() } else { rows.next() } {
            if let Some(previous) = previous
                && let Some(&code) = if BACKWARD { letters.next_back() } else { letters.next() }
            {
                for link in &self.writing {
                    let (known, reached) = ends(link.from, link.to);
                    row[reached] =
                        row[reached].plus(previous[known].times(link.cost[usize::from(code)]));
                }
            }
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for index in 0..silent.len() {
                    let link = &silent[if BACKWARD { silent.len() - 1 - index } else { index }];
                    let (known, reached) = ends(link.from, link.to);
                    let cost = row[known].times(link.cost);
                    changed |= self.loops_back && cost < row[reached];
                    row[reached] = row[reached].plus(cost);
                }
            }
            previous = Some(row);
        }
        costs
    }
}

/// Numbered so that links run forward, unless the grammar loops back.
fn node(states: usize, corner: usize, state: usize) -> usize {
    corner * states + if corner.is_multiple_of(2) { state } else { states - 1 - state }
}
