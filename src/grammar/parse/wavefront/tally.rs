//! Sums the posteriors of edges into those of strand residues and bridges.
//!
//! The sums are in fixed point. Integers add alike in any order, so the number of ranks and
//! threads and the width of vectors change nothing.

use std::ops::{Range, RangeInclusive};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::geometry::Place;
use super::graph::{Edge, Graph};
use super::lanes::{Lane, load};
use super::plan::{Plan, Problem};
use super::routes::Key;
use super::slice::Slice;
use super::source::Source;
use super::store::Store;
use crate::grammar::parse::Posterior;
use crate::grammar::rules::LinearGrammar;

/// The total that a tally is given. A billion cells that each round to nothing lose under 0.00001 of it.
const UNIT: f64 = (1_u64 << 46) as f64;

/// A cell this far above the expected total means that odds have overflowed.
const MOST_PER_CELL: f64 = 32.0 * UNIT;

/// A float that the passes can sum.
pub(super) trait Odds: Lane + Into<f64> + PartialOrd {
    fn nearest(value: f64) -> Self;
}

impl Odds for f32 {
    fn nearest(value: f64) -> Self {
        value as Self
    }
}

impl Odds for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}

/// The posterior of one edge, by the positions of two corners of the cell that takes it.
struct Marginal {
    corners: [usize; 2],
    /// By the distance between the corners if both are on the second track, or else by the earlier
    /// one; then by the later one. So the cells of a slice's row lie side by side.
    sums: Vec<u64>,
}

impl Marginal {
    /// Adds the cells of a row from some corners on, and `total` is their sum.
    #[inline(always)]
    fn add(&mut self, positions: usize, cell: [usize; 4], amounts: &[u64], total: u64) {
        let [one, other] = self.corners;
        let row = if one == other || one >= 2 { cell[other] - cell[one] } else { cell[one] };
        let sums = &mut self.sums[row * positions + cell[other]..];
        for (sum, &amount) in
            sums.iter_mut().zip(if other >= 2 { amounts } else { std::slice::from_ref(&total) })
        {
            *sum = sum.wrapping_add(amount);
        }
    }

    /// The positions of the two corners of each cell that has something, with how much.
    fn cells(&self, positions: usize) -> impl Iterator<Item = ([usize; 2], u64)> {
        let ([one, other], sums) = (self.corners, self.sums.iter().enumerate());
        sums.filter(|&(_, &amount)| amount > 0).map(move |(place, &amount)| {
            let (row, later) = (place / positions, place % positions);
            ([if one == other || one >= 2 { later - row } else { row }, later], amount)
        })
    }
}

pub(super) struct Tally {
    positions: usize,
    /// Turns odds into fixed point.
    scale: f64,
    /// By edge.
    marginals: Vec<Vec<Marginal>>,
    /// The posterior of reaching a separable node, as every parse does once.
    ended: u64,
    /// Scratch space for one row.
    amounts: Vec<u64>,
}

/// Each pair of corners that an edge marks, with the letters written at the two before the mark.
fn marks<'a>(
    grammar: &'a LinearGrammar,
    edge: &'a Edge,
) -> impl Iterator<Item = ([usize; 2], [usize; 2])> + 'a {
    edge.moves.iter().flat_map(|(index, written)| {
        let marks = &grammar.moves[*index].marks;
        let pairs = marks
            .strand
            .iter()
            .map(|&corner| [corner; 2])
            .chain(marks.bonds.iter().map(|bond| bond.places));
        pairs.map(|corners| (corners, corners.map(|corner| written[corner])))
    })
}

impl Tally {
    /// An empty tally for a sequence whose parses have odds of about `total` in all.
    pub fn new(grammar: &LinearGrammar, graph: &Graph, length: usize, total: f64) -> Self {
        let positions = length + 1;
        let marginals = |edge| {
            let pairs = std::collections::BTreeSet::from_iter(
                marks(grammar, edge).map(|(corners, _)| corners),
            );
            let rows = |[one, other]: [usize; 2]| if one == other { 1 } else { positions };
            pairs
                .into_iter()
                .map(|corners| Marginal { corners, sums: vec![0; rows(corners) * positions] })
                .collect()
        };
        Self {
            positions,
            scale: UNIT / total,
            marginals: graph.edges.iter().map(marginals).collect(),
            ended: 0,
            amounts: vec![0; positions],
        }
    }

    /// Adds a slice of the outside pass.
    pub fn add<W: Odds>(
        &mut self,
        plan: &Plan<W>,
        Key { channel, place }: Key,
        leaving: &Slice<W>,
        inside: &Store<W>,
    ) {
        let (graph, columns) = (plan.geometry.graph, &leaving.region.columns);
        let (edge, least) = (&graph.edges[channel], W::nearest(0.49 / self.scale));
        let ends = graph.nodes[edge.to].is_separable;
        let Some(inner) =
            (ends || edge.is_marked).then(|| Source::of(plan, inside, edge, place)).flatten()
        else {
            return;
        };
        let Place { i, d } = place;
        dispatch!(plan.vectors.level, simd => for row in leaving.region.rows.clone() {
            let (outer, inner) = (leaving.onward(row, columns.start), inner.row(row, columns.start));
            let cells = weighty_cells(simd, (outer, inner), columns.len(), least);
            if !cells.is_empty() {
                let column = columns.start + cells.start;
                let odds = outer[cells.clone()].iter().zip(&inner.0[cells]);
                let odds = odds.map(|(&outer, &value)| outer.times(value.times(inner.1)).into());
                self.add_row(channel, ends, [i, i + row, i + row + column, i + d + column], odds);
            }
        });
    }

    /// Adds the odds of taking an edge at the cells of a row from some corners on.
    #[inline(always)]
    fn add_row(
        &mut self,
        edge: usize,
        ends: bool,
        cell: [usize; 4],
        odds: impl ExactSizeIterator<Item = f64>,
    ) {
        let (amounts, mut total, mut is_lost) = (&mut self.amounts[..odds.len()], 0, false);
        for (amount, odds) in amounts.iter_mut().zip(odds) {
            *amount = rounded(odds * self.scale);
            total = amount.wrapping_add(total);
            is_lost |= !(0.0..MOST_PER_CELL).contains(&(odds * self.scale));
        }
        let ended = if is_lost { u64::MAX } else { u64::from(ends) * total };
        self.ended = self.ended.saturating_add(ended);
        for marginal in &mut self.marginals[edge] {
            marginal.add(self.positions, cell, amounts, total);
        }
    }

    /// Joins the tallies of all threads and ranks, if the odds of all parses, over the total that
    /// the tallies were given, are as `expected`. Collective.
    pub fn join(
        tallies: &[Self],
        Problem { grammar, graph, codes, cluster, .. }: Problem,
        expected: RangeInclusive<f64>,
    ) -> Option<Posterior> {
        let length = codes.len();
        let mut sums = vec![0_u64; length * length];
        for tally in tallies {
            for (edge, marginals) in graph.edges.iter().zip(&tally.marginals) {
                spread(grammar, edge, marginals, length, &mut sums);
            }
        }
        cluster.sums(&mut sums);
        let ended = tallies.iter().map(|tally| tally.ended).fold(0, u64::saturating_add);
        let ended = cluster.gather(ended).into_iter().fold(0, u64::saturating_add) as f64;
        let matrix: Vec<f64> = sums.into_iter().map(|sum| sum as f64 / ended).collect();
        let is_whole = expected.contains(&(ended / UNIT))
            && matrix.iter().all(|&probability| probability < 1.001);
        is_whole.then_some(Posterior { length, matrix })
    }
}

/// The stretch of a row outside which all odds are below `least`. It is empty for most rows.
#[inline(always)]
fn weighty_cells<S: Simd, W: Odds>(
    simd: S,
    (outer, (inner, scale)): (&[W], (&[W], W)),
    columns: usize,
    least: W,
) -> Range<usize> {
    let (lanes, [scale, least]) =
        (W::Vector::<S>::LEN, [W::Vector::splat(simd, scale), W::Vector::splat(simd, least)]);
    let (mut start, mut end) = (columns, 0);
    for column in (0..columns).step_by(lanes) {
        let inner = W::times_lanes::<S>(load(simd, inner, column), scale);
        // What is not a number fails this test too.
        if !W::times_lanes::<S>(load(simd, outer, column), inner).simd_lt(least).all_true() {
            (start, end) = (start.min(column), column + lanes);
        }
    }
    start..end.min(columns)
}

/// The nearest whole number to one below 2^52. Unlike a cast, this runs on vectors.
#[inline(always)]
fn rounded(value: f64) -> u64 {
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// Moves an edge's marginals to the residues that each of its marks falls on.
fn spread(
    grammar: &LinearGrammar,
    edge: &Edge,
    marginals: &[Marginal],
    length: usize,
    sums: &mut [u64],
) {
    for (corners, written) in marks(grammar, edge) {
        let residue = |side: usize, position: usize| {
            if corners[side].is_multiple_of(2) {
                position + written[side]
            } else {
                position - written[side] - 1
            }
        };
        let own = marginals.iter().filter(|marginal| marginal.corners == corners);
        for ([one, other], amount) in own.flat_map(|marginal| marginal.cells(length + 1)) {
            let (i, j) = (residue(0, one), residue(1, other));
            sums[i * length + j] = sums[i * length + j].wrapping_add(amount);
        }
    }
}
