//! Exact best-first parsing at any rank, by iterative deepening (IDA*, Korf 1985).
//!
//! Each round walks depth first through the cells whose cost so far plus [`Bounds`] is within a
//! threshold. The threshold rises until a parse is found, and falls to each parse that is found.
//! Cells are tried in the order that breaks ties, so the first of the cheapest parses is kept.

mod bounds;
mod relaxation;
mod run;

use rustc_hash::FxHashMap;

use super::ParseError;
use super::costs::NEVER;
use super::semiring::Semiring;
use super::steps::Cell;
use super::weights::Weights;
use crate::cluster::Resources;
use crate::grammar::LinearGrammar;
use bounds::Bounds;
pub(super) use relaxation::{Link, Relaxation};
use run::Run;

/// The least rise of the threshold between rounds: one bit.
const LEAST_RISE: u32 = 100;
/// A cell that was settled in fewer steps is cheaper to visit again than to remember.
const STEPS_WORTH_REMEMBERING: u64 = 8;
/// A remembered cell, while the map that holds it grows.
const BYTES_A_CELL: u64 = 128;

/// The search gave up.
pub(super) enum Outgrown {
    Steps,
    Memory,
}

/// A cheapest way from a cell to the end.
pub(super) struct Path {
    pub cost: u32,
    pub first: Cell,
    pub rules: Vec<usize>,
}

/// A cell on the current path.
struct Frame {
    cell: Cell,
    /// The rule that led here, and how many times over.
    rule: (usize, usize),
    spent: u32,
    moves: std::ops::Range<usize>,
    /// No parse through this cell, by the moves tried so far, costs less.
    least: u32,
    first_step: u64,
}

pub(super) struct Search<'a> {
    grammar: &'a LinearGrammar,
    costs: &'a Weights<u32>,
    codes: &'a [u8],
    bounds: Bounds<'a>,
    /// Better bounds, for cells that have been searched.
    learned: FxHashMap<Cell, u32>,
    /// States that only loop in one way. Stepping round such a loop is faster than a lookup.
    has_plain_loop: Vec<bool>,
    /// By state.
    runs: Vec<Option<Run>>,
    most_learned: usize,
    most_steps: u64,
    steps: u64,
    stack: Vec<Frame>,
    /// No parse costs less.
    floor: u32,
    threshold: u32,
    best: Option<Path>,
}

impl<'a> Search<'a> {
    pub fn check_memory(
        grammar: &LinearGrammar,
        length: usize,
        memory: u64,
    ) -> Result<(), ParseError> {
        ParseError::check_memory("search", length, memory, |length| {
            2 * Bounds::bytes(grammar, length)
        })
    }

    /// Prepares a search of at most `most_steps`, unless the bound shows that every parse costs
    /// more than `allowance`.
    pub fn new(
        (grammar, costs, relaxation): (&'a LinearGrammar, &'a Weights<u32>, &'a Relaxation),
        codes: &'a [u8],
        allowance: u32,
        most_steps: u64,
        resources: Resources,
    ) -> Option<Self> {
        let after = relaxation.after(codes);
        let floor = after[relaxation.source];
        let loops = |state: usize| {
            grammar.moves[grammar.states[state].clone()]
                .iter()
                .filter(|step| step.to == state)
                .count()
        };
        (floor <= allowance).then(|| Self {
            grammar,
            costs,
            codes,
            bounds: Bounds::new(grammar, costs, relaxation, codes, after, resources.vectors),
            learned: FxHashMap::default(),
            has_plain_loop: (0..grammar.states.len()).map(|state| loops(state) == 1).collect(),
            runs: (0..grammar.states.len()).map(|state| Run::of(grammar, state)).collect(),
            most_learned: (resources.memory / 2 / BYTES_A_CELL) as usize,
            most_steps,
            steps: 0,
            stack: Vec::new(),
            floor,
            threshold: allowance,
            best: None,
        })
    }

    /// The cheapest parse of the whole sequence within the allowance.
    pub fn cheapest(mut self) -> Result<Option<Path>, Outgrown> {
        let (bound, allowance) = (self.floor, self.threshold);
        self.threshold = bound;
        loop {
            let tried = self.threshold;
            self.floor = self.split(&mut vec![0], 0)?;
            if self.best.is_some() || self.floor > allowance {
                log::trace!("the search took {} steps", self.steps);
                return Ok(self.best);
            }
            let rise = LEAST_RISE + (tried - bound) / 4;
            self.threshold = tried.saturating_add(rise).max(self.floor).min(allowance);
        }
    }

    /// The rules from a cell to the end, when their cost is known.
    pub fn retrace(mut self, cell: Cell, cost: u32) -> Result<Vec<usize>, Outgrown> {
        (self.floor, self.threshold) = (cost, cost);
        self.descend(cell)?;
        Ok(self.best.expect("a parse of the known cost exists").rules)
    }

    fn is_finished(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.cost <= self.floor)
    }

    /// Tries each end for the track that begins at the last of `starts`. The earlier tracks cost
    /// at least `spent`. Returns a bound on the parses that begin so.
    fn split(&mut self, starts: &mut Vec<usize>, spent: u32) -> Result<u32, Outgrown> {
        let (track, state, length) = (starts.len() - 1, self.grammar.start, self.codes.len());
        if starts.len() == self.grammar.tracks {
            return self.descend(Cell { state, corners: self.grammar.whole(length, &starts[1..]) });
        }
        let mut least = NEVER;
        for end in starts[track]..=length {
            let (before, after) = self.bounds.around(2 * track + 2, state, end);
            let spent =
                spent.times(self.bounds.of_track(track, state, starts[track], end)).max(before);
            let mut bound = spent.times(after);
            if bound <= self.threshold && !self.is_finished() {
                starts.push(end);
                bound = self.split(starts, spent)?;
                starts.pop();
            }
            least = least.min(bound);
        }
        self.steps += (length - starts[track]) as u64 / 4;
        Ok(least)
    }

    /// Searches below a cell, and returns a bound on its cost.
    fn descend(&mut self, root: Cell) -> Result<u32, Outgrown> {
        let grammar = self.grammar;
        self.enter(root, (0, 0), 0);
        loop {
            self.steps += 1;
            let frame = self.stack.last_mut().expect("leaving the root returns");
            let Some(step) = frame.moves.next().map(|index| &grammar.moves[index]) else {
                match self.leave()? {
                    Some(least) => return Ok(least),
                    None => continue,
                }
            };
            let Some(corners) = step.shape.advance(&frame.cell.corners) else { continue };
            let mut cell = Cell { state: step.to, corners };
            let (cost, rule) = self.costs.cheapest(grammar, step, &frame.cell.corners, self.codes);
            let (mut spent, mut rule) = (frame.spent.times(cost), (rule, 1));
            if let Some(run) = self.runs[step.from].as_ref().filter(|_| step.to == step.from) {
                let skipped = run.skip(
                    &self.bounds,
                    self.costs,
                    self.codes,
                    &mut cell.corners,
                    spent,
                    self.threshold,
                );
                (spent, rule.1, frame.least) =
                    (skipped.spent, 1 + skipped.letters, frame.least.min(skipped.least));
                self.steps += skipped.letters as u64 / 4;
            }
            let is_end = step.to == grammar.end();
            let mut bound = match is_end {
                true if cell.letters() > 0 => NEVER,
                true => spent,
                false => spent.times(self.bounds.of_cell(step.to, &cell.corners)),
            };
            if bound <= self.threshold && !(step.to == step.from && self.has_plain_loop[step.to]) {
                bound = self.learned.get(&cell).map_or(bound, |&rest| bound.max(spent.times(rest)));
            }
            if bound <= self.threshold && !is_end {
                self.enter(cell, rule, spent);
                continue;
            }
            frame.least = frame.least.min(bound);
            if bound <= self.threshold {
                let rules = self.stack.iter().map(|frame| frame.rule).chain([rule]);
                let rules =
                    rules.flat_map(|(rule, times)| std::iter::repeat_n(rule, times)).collect();
                self.best = Some(Path { cost: spent, first: root, rules });
                if self.is_finished() {
                    self.stack.clear();
                    return Ok(spent);
                }
                self.threshold = spent - 1;
            }
        }
    }

    fn enter(&mut self, cell: Cell, rule: (usize, usize), spent: u32) {
        let moves = self.grammar.states[cell.state].clone();
        self.stack.push(Frame { cell, rule, spent, moves, least: NEVER, first_step: self.steps });
    }

    /// Hands the top cell's bound to the cell above it, or returns it if there is none.
    fn leave(&mut self) -> Result<Option<u32>, Outgrown> {
        if self.steps > self.most_steps {
            return Err(Outgrown::Steps);
        }
        let Frame { cell, spent, least, first_step, .. } =
            self.stack.pop().expect("a cell was entered");
        let Some(parent) = self.stack.last_mut() else { return Ok(Some(least)) };
        parent.least = parent.least.min(least);
        let is_looping = parent.cell.state == cell.state && self.has_plain_loop[cell.state];
        if !is_looping && self.steps - first_step >= STEPS_WORTH_REMEMBERING {
            self.learned.insert(cell, if least == NEVER { NEVER } else { least - spent });
        }
        if self.learned.len() > self.most_learned { Err(Outgrown::Memory) } else { Ok(None) }
    }
}
