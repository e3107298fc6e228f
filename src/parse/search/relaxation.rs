//! A grammar relaxed to a hidden Markov model.
//!
//! Each corner walks along the sequence by itself and may choose its own rules. Read from left to
//! right, the sequence is then corner 0's walk, corner 1's walk backwards, corner 2's, and so on.
//! Every parse is such a path at the same cost, so the cheapest path bounds the cheapest parse.
//! With one copy of each rule and plain loops the two are equal.

use crate::grammar::{LinearGrammar, Move};
use crate::parse::costs::{NEVER, share};
use crate::parse::semiring::Semiring;
use crate::parse::weights::Weights;

/// A step from one (corner, state) to another.
pub(in crate::parse) struct Link<Cost> {
    pub from: usize,
    pub to: usize,
    pub cost: Cost,
}

pub(in crate::parse) struct Relaxation {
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
        let mut costs = vec![NEVER; (codes.len() + 1) * self.nodes];
        costs[codes.len() * self.nodes + self.sink] = 0;
        let (mut rows, mut letters) = (costs.chunks_mut(self.nodes).rev(), codes.iter().rev());
        self.sweep::<true>(&mut rows, &mut letters);
        costs
    }

    /// By position and then node, the cost of the cheapest path from the start to there.
    pub fn before(&self, codes: &[u8]) -> Vec<u32> {
        let mut costs = vec![NEVER; (codes.len() + 1) * self.nodes];
        costs[self.source] = 0;
        self.sweep::<false>(&mut costs.chunks_mut(self.nodes), &mut codes.iter());
        costs
    }

    fn sweep<'a, const BACKWARD: bool>(
        &self,
        rows: impl Iterator<Item = &'a mut [u32]>,
        mut letters: impl Iterator<Item = &'a u8>,
    ) {
        let ends = |from, to| if BACKWARD { (to, from) } else { (from, to) };
        let mut previous: Option<&[u32]> = None;
        for row in rows {
            if let Some(previous) = previous
                && let Some(&code) = letters.next()
            {
                for link in &self.writing {
                    let (known, reached) = ends(link.from, link.to);
                    row[reached] =
                        row[reached].plus(previous[known].times(link.cost[usize::from(code)]));
                }
            }
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for index in 0..self.silent.len() {
                    let link =
                        &self.silent[if BACKWARD { self.silent.len() - 1 - index } else { index }];
                    let (known, reached) = ends(link.from, link.to);
                    let cost = row[known].times(link.cost);
                    changed |= self.loops_back && cost < row[reached];
                    row[reached] = row[reached].plus(cost);
                }
            }
            previous = Some(row);
        }
    }
}

/// Numbered so that links run forward, unless the grammar loops back.
fn node(states: usize, corner: usize, state: usize) -> usize {
    corner * states + if corner.is_multiple_of(2) { state } else { states - 1 - state }
}
