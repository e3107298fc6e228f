//! Inside and outside over only the cells that some derivation of a string visits, at any rank.

use rustc_hash::FxHashMap;

use super::steps::Cell;
use super::weights::LogProbabilities;
use super::{ExpectedCounts, LONGEST_SEQUENCE, ParseError};
use crate::grammar::rules::{Corners, LinearGrammar};

/// A cell in the map of visited cells, at the map's lowest load.
const BYTES_PER_VISIT: u64 = 96;
/// Cells that lead nowhere take time but no memory.
const STEPS_PER_BYTE: u64 = 1;
/// A dead end this short is cheaper to find again than to remember.
const SHORT_DEAD_END: u64 = 16;

/// One rule applied at one cell.
#[derive(Clone, Copy)]
struct Arc {
    rule: u32,
    to: u32,
}

/// All derivations of one string, with shared parts stored once.
///
/// It stays valid as probabilities change, unless one changes to or from 0 in a rule, or from 0
/// in a letter.
pub struct Chart {
    codes: Vec<u8>,
    /// Each cell's corners and the end of its arcs. Arcs lead to earlier cells; cell 0 is the end.
    cells: Vec<(Corners, usize)>,
    arcs: Vec<Arc>,
    roots: Vec<u32>,
}

/// A cell whose rules are being tried.
struct Visit {
    cell: Cell,
    /// The rule being tried, and the end of the state's rules.
    rules: std::ops::Range<usize>,
    first_arc: usize,
    first_step: u64,
}

struct Builder<'a> {
    weights: &'a LogProbabilities<'a>,
    chart: Chart,
    visited: FxHashMap<Cell, Option<u32>>,
    open_arcs: Vec<Arc>,
    steps: u64,
    memory: u64,
}

impl Chart {
    /// Finds the derivations of `codes`, within `memory` bytes. With `splits`, only those whose
    /// starting tree cuts the string there: this is the paper's bracketing.
    pub fn new(
        weights: &LogProbabilities,
        codes: &[u8],
        splits: Option<&[usize]>,
        memory: u64,
    ) -> Result<Self, ParseError> {
        let (grammar, length) = (weights.grammar, codes.len());
        if length > LONGEST_SEQUENCE {
            return Err(ParseError::TooLong(length));
        }
        let chart = Self {
            codes: codes.to_vec(),
            cells: vec![Default::default()],
            arcs: Vec::new(),
            roots: Vec::new(),
        };
        let mut builder = Builder {
            weights,
            chart,
            visited: FxHashMap::default(),
            open_arcs: Vec::new(),
            steps: 0,
            memory,
        };
        if let Some(splits) = splits {
            builder.add_root(grammar.whole(length, splits))?;
            return Ok(builder.chart);
        }
        let mut splits = vec![0; grammar.tracks - 1];
        let ways: f64 =
            (1..grammar.tracks).map(|split| (length + split) as f64 / split as f64).product();
        if ways > (memory.saturating_mul(STEPS_PER_BYTE)) as f64 {
            return Err(ParseError::TooManyCells { limit: memory });
        }
        loop {
            builder.add_root(grammar.whole(length, &splits))?;
            let Some(last) = splits.iter().rposition(|&split| split < length) else {
                return Ok(builder.chart);
            };
            let next = splits[last] + 1;
            splits[last..].fill(next);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&self.cells[..]) + size_of_val(&self.arcs[..])) as u64
    }

    /// The natural logarithm of the string's probability.
    pub fn log_probability(&self, weights: &LogProbabilities) -> f64 {
        let inside = self.inside(weights);
        log_sum(self.roots.iter().map(|&root| inside[root as usize]))
    }

    /// Adds `weight` times the string's expected counts, and returns [`Self::log_probability`].
    pub fn count(
        &self,
        weights: &LogProbabilities,
        weight: f64,
        counts: &mut ExpectedCounts,
    ) -> f64 {
        self.visit_arcs(weights, weight, |rule, corners, amount| {
            counts.add(weights.grammar, rule, corners, &self.codes, amount)
        })
    }

    /// The probability of each strand residue and bridge.
    #[cfg(test)]
    pub fn posterior(&self, weights: &LogProbabilities) -> super::Posterior {
        use crate::grammar::rules::Shape;
        let length = self.codes.len();
        let mut matrix = vec![0.0; length * length];
        self.visit_arcs(weights, 1.0, |rule, corners, amount| {
            let marks = &weights.grammar.move_of(rule).marks;
            let residues = marks.strand.iter().map(|&corner| [Shape::position(corners, corner); 2]);
            for [i, j] in
                residues.chain(marks.bridges_at(corners).map(|bridge| [bridge.i, bridge.j]))
            {
                matrix[i * length + j] += amount;
            }
        });
        super::Posterior { length, matrix }
    }

    /// Gives each rule at each cell with `weight` times its probability there, and returns
    /// [`Self::log_probability`].
    fn visit_arcs(
        &self,
        weights: &LogProbabilities,
        weight: f64,
        mut take: impl FnMut(usize, &Corners, f64),
    ) -> f64 {
        let inside = self.inside(weights);
        let total = log_sum(self.roots.iter().map(|&root| inside[root as usize]));
        // Inside times outside over the total, which stays within 0 to 1 and needs no logarithm.
        let mut visits = vec![0.0; self.cells.len()];
        self.roots.iter().for_each(|&root| {
            visits[root as usize] += weight * (inside[root as usize] - total).exp()
        });
        for cell in (1..self.cells.len()).rev() {
            let (corners, visited) = (&self.cells[cell].0, visits[cell]);
            if visited > 0.0 {
                for &Arc { rule, to } in self.arcs_of(cell) {
                    let through =
                        weights.of_rule(rule as usize, corners, &self.codes) + inside[to as usize];
                    let amount = visited * (through - inside[cell]).exp();
                    visits[to as usize] += amount;
                    take(rule as usize, corners, amount);
                }
            }
        }
        total
    }

    fn arcs_of(&self, cell: usize) -> &[Arc] {
        &self.arcs[self.cells[cell - 1].1..self.cells[cell].1]
    }

    fn inside(&self, weights: &LogProbabilities) -> Vec<f64> {
        let mut inside = vec![0.0; self.cells.len()];
        for cell in 1..self.cells.len() {
            let through = |arc: &Arc| {
                weights.of_rule(arc.rule as usize, &self.cells[cell].0, &self.codes)
                    + inside[arc.to as usize]
            };
            inside[cell] = log_sum(self.arcs_of(cell).iter().map(through));
        }
        inside
    }
}

fn log_sum(logs: impl Iterator<Item = f64>) -> f64 {
    logs.fold(f64::NEG_INFINITY, |sum, log| {
        let (low, high) = (sum.min(log), sum.max(log));
        if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
    })
}

impl Builder<'_> {
    fn visit(&self, cell: Cell) -> Visit {
        let LinearGrammar { states, moves, .. } = self.weights.grammar;
        let moves = &moves[states[cell.state].clone()];
        let rules = moves
            .first()
            .zip(moves.last())
            .map_or(0..0, |(first, last)| first.rules.start..last.rules.end);
        Visit { cell, rules, first_arc: self.open_arcs.len(), first_step: self.steps }
    }

    /// Depth first, so that a cell is stored after all that it leads to.
    fn add_root(&mut self, corners: Corners) -> Result<(), ParseError> {
        let grammar = self.weights.grammar;
        let mut stack = vec![self.visit(Cell { state: grammar.start, corners })];
        let mut finished: Option<Option<u32>> = None;
        while let Some(visit) = stack.last_mut() {
            if let Some(to) = finished.take() {
                self.open_arcs.extend(to.map(|to| Arc { rule: visit.rules.start as u32, to }));
                visit.rules.start += 1;
            }
            self.steps += 1;
            let rule = visit.rules.start;
            if visit.rules.is_empty() {
                finished = Some(self.store(visit)?);
                stack.pop();
                continue;
            }
            let step = grammar.move_of(rule);
            let is_possible = |_: &Corners| {
                self.weights.of_rule(rule, &visit.cell.corners, &self.chart.codes).is_finite()
            };
            match step
                .shape
                .advance(&visit.cell.corners)
                .filter(is_possible)
                .map(|corners| Cell { state: step.to, corners })
            {
                None => finished = Some(None),
                Some(cell) if cell.state == grammar.end() => {
                    finished = Some((cell.letters() == 0).then_some(0))
                }
                Some(cell) => match self.visited.get(&cell) {
                    Some(&known) => finished = Some(known),
                    None => stack.push(self.visit(cell)),
                },
            }
        }
        self.chart.roots.extend(finished.flatten());
        Ok(())
    }

    fn store(&mut self, visit: &Visit) -> Result<Option<u32>, ParseError> {
        let chart = &mut self.chart;
        let index = (self.open_arcs.len() > visit.first_arc).then(|| {
            chart.arcs.extend(self.open_arcs.drain(visit.first_arc..));
            chart.cells.push((visit.cell.corners, chart.arcs.len()));
            chart.cells.len() as u32 - 1
        });
        if index.is_some() || self.steps - visit.first_step > SHORT_DEAD_END {
            self.visited.insert(visit.cell, index);
        }
        let bytes = self.visited.len() as u64 * BYTES_PER_VISIT + 2 * chart.bytes();
        if bytes > self.memory
            || self.steps / STEPS_PER_BYTE > self.memory
            || index == Some(u32::MAX)
        {
            return Err(ParseError::TooManyCells { limit: self.memory });
        }
        Ok(index)
    }
}
