//! The ladder grammar, which pairs two stretches of a chain or leaves them unpaired.
//!
//! It is a linear grammar of rank 1 with one stretch on each track. It writes plain residues, then
//! at most one ladder of either orientation, then plain residues again. A rung is a β rule that
//! bonds a residue of each track, and between two rungs there may be a bulge as DSSP defines it.
//! Only one corner of each track moves within the ladder, so the table has two dimensions:
//!
//! ```text
//! In[a, b] = bridge(a, b) ⊗ (begin(a, b) ⊕ ⊕ over steps (m, n): step(m, n) ⊗ In[a - m, b - n])
//! ```
//!
//! Here b counts along the second stretch in the direction of the ladder. The outside pass is the
//! same recurrence from the far corner.

use std::ops::{Add, Range};

use crate::protein::bulge::{LONGEST_STEP as MARGIN, STEPS};
use crate::protein::{Bridge, LogOdds, Orientation};

/// The weights of the rules, as odds against leaving the stretches unpaired. Both arrays are
/// indexed by [`Orientation`].
///
/// Odds are summed as they are, so the logarithm of a ladder's odds must stay below 700.
#[derive(Clone, Copy, Debug)]
pub struct LadderGrammar {
    /// Of starting a ladder.
    pub opening: [f64; 2],
    /// Of each of the [`STEPS`].
    pub steps: [[f64; STEPS.len()]; 2],
}

/// The rungs of one orientation, row by row.
struct Rungs {
    columns: usize,
    /// The odds of each bridge.
    odds: Vec<f64>,
    /// For each stretch and offset, the odds of all residues before it being in a strand. A
    /// ladder is charged their ratio between its ends, which covers its bulges.
    before: [Vec<f64>; 2],
}

/// A table of the recurrence, with a margin of zeros above and to the left.
struct Table {
    stride: usize,
    /// With the cell's own rung.
    through: Vec<f64>,
    /// Without it, and without a margin.
    reaching: Vec<f64>,
}

impl Table {
    fn fill(
        odds: impl ExactSizeIterator<Item = f64>,
        columns: usize,
        begin: impl Fn(usize, usize) -> f64,
        steps: &[f64; STEPS.len()],
        plus: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let (stride, cells) = (columns + MARGIN, odds.len());
        let through = vec![0.0; (cells / columns + MARGIN) * stride];
        let mut table = Self { stride, through, reaching: Vec::with_capacity(cells) };
        for ((a, b), odds) in cells_of(cells, columns).zip(odds) {
            let ways = table.ways_into(a, b, steps);
            // Four sums side by side, since one would wait on itself sixteen times.
            let [w, x, y, z] = std::array::from_fn(|lane| {
                plus(plus(ways[lane], ways[lane + 4]), plus(ways[lane + 8], ways[lane + 12]))
            });
            let reaching = plus(begin(a, b), plus(plus(w, x), plus(y, z)));
            let place = table.place(a, b);
            table.through[place] = reaching * odds;
            table.reaching.push(reaching);
        }
        table
    }

    fn place(&self, a: usize, b: usize) -> usize {
        (a + MARGIN) * self.stride + b + MARGIN
    }

    /// For each step, the odds of the ladders that reach a cell by it.
    #[inline(always)]
    fn ways_into(&self, a: usize, b: usize, steps: &[f64; STEPS.len()]) -> [f64; STEPS.len()] {
        let above: [&[f64]; MARGIN] =
            std::array::from_fn(|row| &self.through[(a + row) * self.stride + b..][..MARGIN]);
        let mut ways = *steps;
        for (way, [m, n]) in ways.iter_mut().zip(STEPS) {
            *way *= above[MARGIN - m][MARGIN - n];
        }
        ways
    }
}

fn cells_of(cells: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..cells / columns).flat_map(move |a| (0..columns).map(move |b| (a, b)))
}

/// The position of offset `b` along the second stretch.
fn along(second: &Range<usize>, orientation: Orientation, b: usize) -> usize {
    match orientation {
        Orientation::Antiparallel => second.end - 1 - b,
        Orientation::Parallel => second.start + b,
    }
}

fn bridge_at(
    [first, second]: &[Range<usize>; 2],
    orientation: Orientation,
    a: usize,
    b: usize,
) -> Bridge {
    Bridge { i: first.start + a, j: along(second, orientation, b), orientation }
}

impl Rungs {
    fn new(
        stretches: &[Range<usize>; 2],
        orientation: Orientation,
        evidence: &impl LogOdds,
    ) -> Self {
        let [first, second] = stretches;
        let (cells, columns) = (first.len() * second.len(), second.len());
        let mut odds = Vec::with_capacity(cells);
        cells_of(cells, columns).for_each(|(a, b)| {
            odds.push(evidence.bridge(bridge_at(stretches, orientation, a, b)).exp());
        });
        let running = |length: usize, position: &dyn Fn(usize) -> usize| {
            let mut odds = vec![1.0; length + 1];
            (0..length)
                .for_each(|at| odds[at + 1] = odds[at] * evidence.strand(position(at)).exp());
            odds
        };
        let before = [
            running(first.len(), &|a| first.start + a),
            running(columns, &|b| along(second, orientation, b)),
        ];
        Self { columns, odds, before }
    }

    fn begin(&self, a: usize, b: usize) -> f64 {
        (self.before[0][a] * self.before[1][b]).recip()
    }

    fn end(&self, a: usize, b: usize) -> f64 {
        self.before[0][a + 1] * self.before[1][b + 1]
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        cells_of(self.odds.len(), self.columns)
    }

    fn inside(&self, steps: &[f64; STEPS.len()], plus: impl Fn(f64, f64) -> f64) -> Table {
        Table::fill(self.odds.iter().copied(), self.columns, |a, b| self.begin(a, b), steps, plus)
    }

    /// Its cells stand in reverse order.
    fn outside(&self, steps: &[f64; STEPS.len()]) -> Table {
        let (last_a, last_b) = (self.odds.len() / self.columns - 1, self.columns - 1);
        let end = |a: usize, b: usize| self.end(last_a - a, last_b - b);
        Table::fill(self.odds.iter().rev().copied(), self.columns, end, steps, f64::add)
    }
}

/// The sums over all parses of two stretches.
pub struct LadderSums {
    stretches: [Range<usize>; 2],
    steps: [[f64; STEPS.len()]; 2],
    halves: [Half; 2],
    total: f64,
}

/// The ladders of one orientation.
struct Half {
    rungs: Rungs,
    inside: Table,
    /// For each cell, the odds of all ways on from it, times the opening's.
    onward: Vec<f64>,
    opening: f64,
    total: f64,
}

impl LadderGrammar {
    /// Inside-outside on two stretches, the first before the second and neither empty.
    pub fn sums(&self, stretches: &[Range<usize>; 2], evidence: &impl LogOdds) -> LadderSums {
        let halves = Orientation::BOTH.map(|orientation| {
            let (steps, opening) =
                (&self.steps[orientation as usize], self.opening[orientation as usize]);
            let rungs = Rungs::new(stretches, orientation, evidence);
            let inside = rungs.inside(steps, f64::add);
            let mut onward = rungs.outside(steps).reaching;
            onward.reverse();
            for odds in &mut onward {
                *odds *= opening;
            }
            let ended =
                rungs.cells().map(|(a, b)| inside.through[inside.place(a, b)] * rungs.end(a, b));
            Half { total: opening * ended.sum::<f64>(), rungs, inside, onward, opening }
        });
        let total = 1.0 + halves[0].total + halves[1].total;
        LadderSums { stretches: stretches.clone(), steps: self.steps, halves, total }
    }

    /// The ladder with the best odds and their logarithm, if they are better than even.
    pub fn best(
        &self,
        stretches: &[Range<usize>; 2],
        evidence: &impl LogOdds,
    ) -> Option<(Vec<Bridge>, f64)> {
        let ladders = Orientation::BOTH.into_iter().filter_map(|orientation| {
            let (steps, opening) =
                (&self.steps[orientation as usize], self.opening[orientation as usize]);
            let rungs = Rungs::new(stretches, orientation, evidence);
            let table = rungs.inside(steps, f64::max);
            let ended = rungs.cells().map(|(a, b)| {
                ((a, b), opening * table.through[table.place(a, b)] * rungs.end(a, b))
            });
            let (last, odds) = ended.max_by(|one, other| one.1.total_cmp(&other.1))?;
            let earlier = |&(a, b): &(usize, usize)| {
                let reaching = table.reaching[a * rungs.columns + b];
                let step = table.ways_into(a, b, steps).iter().position(|&way| way == reaching)?;
                Some((a - STEPS[step][0], b - STEPS[step][1]))
            };
            (odds > 1.0).then(|| {
                let cells = std::iter::successors(Some(last), earlier);
                let mut bridges =
                    Vec::from_iter(cells.map(|(a, b)| bridge_at(stretches, orientation, a, b)));
                bridges.reverse();
                (bridges, odds.ln())
            })
        });
        ladders.max_by(|one, other| one.1.total_cmp(&other.1))
    }
}

impl LadderSums {
    /// The logarithm of the odds of all parses together.
    pub fn log_total(&self) -> f64 {
        self.total.ln()
    }

    /// The probability of a ladder in one orientation.
    pub fn ladder(&self, orientation: Orientation) -> f64 {
        self.halves[orientation as usize].total / self.total
    }

    /// The probability of a bridge between the two stretches.
    pub fn bridge(&self, Bridge { i, j, orientation }: Bridge) -> f64 {
        let ([first, second], half) = (&self.stretches, &self.halves[orientation as usize]);
        let (a, b) = (i - first.start, j.abs_diff(along(second, orientation, 0)));
        half.inside.through[half.inside.place(a, b)] * half.onward[a * second.len() + b]
            / self.total
    }

    /// Gives residues with the probability that a ladder holds them, once for each orientation.
    pub fn for_strand_residues(&self, mut take: impl FnMut(usize, f64)) {
        let [first, second] = &self.stretches;
        for (orientation, Half { rungs, inside, onward, opening, .. }) in
            Orientation::BOTH.into_iter().zip(&self.halves)
        {
            // By offset, the odds of the ladders that begin there less those that have just ended.
            let mut changes = [first, second].map(|stretch| vec![0.0; stretch.len() + 1]);
            let ended = |(a, b)| inside.through[inside.place(a, b)] * rungs.end(a, b);
            for ((a, b), (odds, onward)) in rungs.cells().zip(rungs.odds.iter().zip(onward)) {
                for (changes, offset) in changes.iter_mut().zip([a, b]) {
                    changes[offset] += rungs.begin(a, b) * odds * onward;
                    changes[offset + 1] -= opening * ended((a, b));
                }
            }
            let mut held = [0.0; 2];
            for (a, change) in changes[0][..first.len()].iter().enumerate() {
                held[0] += change / self.total;
                take(first.start + a, held[0]);
            }
            for (b, change) in changes[1][..second.len()].iter().enumerate() {
                held[1] += change / self.total;
                take(along(second, orientation, b), held[1]);
            }
        }
    }

    /// How often each of the [`STEPS`] is taken, on average, in one orientation.
    pub fn steps(&self, orientation: Orientation) -> [f64; STEPS.len()] {
        let Half { rungs, inside, onward, .. } = &self.halves[orientation as usize];
        let mut counts = [0.0; STEPS.len()];
        for ((a, b), (odds, onward)) in rungs.cells().zip(rungs.odds.iter().zip(onward)) {
            let ways = inside.ways_into(a, b, &self.steps[orientation as usize]);
            counts.iter_mut().zip(ways).for_each(|(count, way)| *count += way * (odds * onward));
        }
        counts.map(|count| count / self.total)
    }
}
