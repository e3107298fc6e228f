//! Exact best-first parsing at any rank, by iterative deepening (IDA*, Korf 1985).
//!
//! Each round walks depth first through the cells whose cost so far plus [`Bounds`] is within a
//! threshold. The threshold rises until a parse is found, and falls to each parse that is found.
//! Cells are tried in the order that breaks ties, so the first of the cheapest parses is kept.

mod bounds;
mod relaxation;
mod run;
mod stride;

use rustc_hash::FxHashMap;

use super::ParseError;
use super::costs::NEVER;
use super::semiring::Semiring;
use super::steps::Cell;
use super::weights::Weights;
use crate::grammar::rules::{Corners, LinearGrammar};
use crate::runtime::Resources;
use bounds::Bounds;
pub(super) use relaxation::{Link, Relaxation};
use run::Run;
use stride::Stride;

/// The least rise of the threshold between rounds: one bit.
const LEAST_RISE: u32 = 100;
/// A cell that was settled in fewer steps is cheaper to visit again than to remember.
const STEPS_WORTH_REMEMBERING: u64 = 8;
/// A remembered cell, while the map that holds it grows.
const BYTES_PER_CELL: u64 = 128;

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
    /// The move of the cell above that led here, and how many times over it was taken.
    entry: (usize, usize),
    may_merge: bool,
    spent: u32,
    moves: std::ops::Range<usize>,
    /// No parse through this cell, by the moves tried so far, costs less.
    least: u32,
    first_step: u64,
}

pub(super) struct Search<'a> {
    grammar: &'a LinearGrammar,
    length: usize,
    bounds: Bounds<'a>,
    /// Better bounds, for cells that have been searched.
    learned: FxHashMap<Cell, u32>,
    /// By move.
    strides: Vec<Stride>,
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
            2 * (Bounds::bytes(grammar, length) + Stride::bytes(grammar, length))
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
        (floor <= allowance).then(|| Self {
            grammar,
            length: codes.len(),
            bounds: Bounds::new(grammar, costs, relaxation, codes, after, resources.vectors),
            learned: FxHashMap::default(),
            strides: Stride::all(grammar, costs, codes),
            runs: (0..grammar.states.len())
                .map(|state| Run::of(grammar, costs, state, codes))
                .collect(),
            most_learned: (resources.memory / 2 / BYTES_PER_CELL) as usize,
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
        let (track, state, length) = (starts.len() - 1, self.grammar.start, self.length);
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
        self.enter(root, (0, 0), false, 0);
        loop {
            self.steps += 1;
            let frame = self.stack.last_mut().expect("leaving the root returns");
            let Some(first) = frame.moves.next() else {
                match self.leave()? {
                    Some(least) => return Ok(least),
                    None => continue,
                }
            };
            let mut stride = &self.strides[first];
            let Some((mut corners, cost, _)) = stride.take(&frame.cell.corners) else { continue };
            let (mut spent, mut entry) = (frame.spent.times(cost), (first, 1));
            if let Some(run) =
                self.runs[stride.to].as_mut().filter(|_| stride.to == frame.cell.state)
            {
                let skipped = run.skip(&self.bounds, &mut corners, spent, self.threshold);
                (spent, entry.1, frame.least) =
                    (skipped.spent, 1 + skipped.letters, frame.least.min(skipped.least));
                self.steps += skipped.letters.min(bounds::LONGEST_TABLED_SPAN) as u64 / 8;
            }
            let mut bound = spent.times(self.bounds.of_cell(stride.to, &corners));
            // Rows offer no choice, so they need no frames.
            while let Some(next) = stride.then.filter(|_| bound <= self.threshold) {
                stride = &self.strides[next];
                let (moved, cost, _) = stride.take(&corners).unwrap_or((corners, NEVER, 0));
                (corners, spent) = (moved, spent.times(cost));
                bound = spent.times(self.bounds.of_cell(stride.to, &corners));
                self.steps += 1;
            }
            let (cell, is_end) =
                (Cell { state: stride.to, corners }, stride.to == self.grammar.end());
            if is_end && cell.letters() > 0 {
                continue;
            }
            if bound <= self.threshold && stride.may_merge {
                bound = self.learned.get(&cell).map_or(bound, |&rest| bound.max(spent.times(rest)));
            }
            if bound > self.threshold || is_end {
                frame.least = frame.least.min(bound);
            }
            if bound > self.threshold {
                continue;
            }
            if !is_end {
                self.enter(cell, entry, stride.may_merge, spent);
                continue;
            }
            self.best = Some(Path { cost: spent, first: root, rules: self.rules(entry) });
            if self.is_finished() {
                self.stack.clear();
                return Ok(spent);
            }
            self.threshold = spent - 1;
        }
    }

    /// Walks the current path again, and then `last`, to note the rules.
    fn rules(&self, last: (usize, usize)) -> Vec<usize> {
        let entries = self.stack.iter().map(|frame| frame.entry).chain([last]);
        let firsts = entries.flat_map(|(first, times)| std::iter::repeat_n(first, times));
        let moves = firsts.flat_map(|first| {
            std::iter::successors(Some(first), |&index| self.strides[index].then)
        });
        let rule = |corners: &mut Corners, index: usize| {
            let (moved, _, rule) = self.strides[index].take(corners)?;
            *corners = moved;
            Some(rule)
        };
        moves.scan(self.stack[0].cell.corners, rule).collect()
    }

    fn enter(&mut self, cell: Cell, entry: (usize, usize), may_merge: bool, spent: u32) {
        let moves = self.grammar.states[cell.state].clone();
        self.stack.push(Frame {
            cell,
            entry,
            may_merge,
            spent,
            moves,
            least: NEVER,
            first_step: self.steps,
        });
    }

    /// Hands the top cell's bound to the cell above it, or returns it if there is none.
    fn leave(&mut self) -> Result<Option<u32>, Outgrown> {
        if self.steps > self.most_steps {
            return Err(Outgrown::Steps);
        }
        let Frame { cell, spent, least, first_step, may_merge, .. } =
            self.stack.pop().expect("a cell was entered");
        let Some(parent) = self.stack.last_mut() else { return Ok(Some(least)) };
        parent.least = parent.least.min(least);
        if may_merge && self.steps - first_step >= STEPS_WORTH_REMEMBERING {
            self.learned.insert(cell, if least == NEVER { NEVER } else { least - spent });
        }
        if self.learned.len() > self.most_learned { Err(Outgrown::Memory) } else { Ok(None) }
    }
}
