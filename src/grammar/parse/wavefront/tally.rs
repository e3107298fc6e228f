//! Sums the posteriors of edges into those of strand residues and bridges.
//!
//! The sums are in fixed point. Integers add alike in any order, so the number of ranks and
//! threads and the width of vectors change nothing.

use super::graph::{Edge, Graph};
use super::lanes::Lane;
use super::plan::Plan;
use super::routes::Key;
use super::slice::Slice;
use super::source::Source;
use super::store::Store;
use crate::grammar::parse::Posterior;
use crate::grammar::rules::LinearGrammar;
use crate::runtime::Cluster;

/// A probability of 1. A billion cells that each round to nothing lose under 0.00001 in all.
const UNIT: f64 = (1_u64 << 46) as f64;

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
/// A corner paired with itself has one row.
struct Marginal {
    corners: [usize; 2],
    sums: Vec<u64>,
}

pub(super) struct Tally {
    positions: usize,
    /// Turns odds into fixed point.
    scale: f64,
    /// By edge.
    marginals: Vec<Vec<Marginal>>,
    /// The posterior of reaching a separable node, as every parse does once.
    ended: u64,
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
    /// An empty tally for a sequence whose parses have odds of `total` in all.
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
        let (edge, least) = (&graph.edges[channel], W::nearest(0.5 / self.scale));
        let ends = graph.nodes[edge.to].is_separable;
        let Some(inner) =
            (ends || edge.is_marked).then(|| Source::of(plan, inside, edge, place)).flatten()
        else {
            return;
        };
        for row in leaving.region.rows.clone() {
            let pairs = leaving.onward(row, columns.start).iter().zip(inner.row(row, columns));
            let odds = pairs.map(|(&leaving, inner)| leaving.times(inner));
            // Nearly every row is negligible, and this test runs on vectors.
            if !odds.clone().fold(false, |any, odds| any | (odds >= least)) {
                continue;
            }
            for (column, odds) in columns.clone().zip(odds).filter(|&(_, odds)| odds >= least) {
                let amount = (odds.into() * self.scale + 0.5) as i64 as u64;
                self.ended = self.ended.saturating_add(if ends { amount } else { 0 });
                let cell =
                    [place.i, place.i + row, place.i + row + column, place.i + place.d + column];
                for Marginal { corners: [one, other], sums } in &mut self.marginals[channel] {
                    let sum = &mut sums
                        [if one == other { 0 } else { cell[*one] * self.positions } + cell[*other]];
                    *sum = sum.wrapping_add(amount);
                }
            }
        }
    }

    /// Joins the tallies of all threads and ranks, unless odds were lost on the way. Collective.
    pub fn join(
        tallies: &[Self],
        grammar: &LinearGrammar,
        graph: &Graph,
        length: usize,
        cluster: &Cluster,
    ) -> Option<Posterior> {
        let mut sums = vec![0_u64; length * length + 1];
        for tally in tallies {
            graph
                .edges
                .iter()
                .zip(&tally.marginals)
                .for_each(|(edge, marginals)| spread(grammar, edge, marginals, length, &mut sums));
            sums[length * length] += tally.ended.min(2 * UNIT as u64);
        }
        cluster.sums(&mut sums);
        let mut matrix: Vec<f64> = sums.into_iter().map(|sum| sum as f64 / UNIT).collect();
        let is_whole = matrix.pop().is_some_and(|ended| (ended - 1.0).abs() < 1e-3)
            && matrix.iter().all(|&probability| probability < 1.001);
        is_whole.then_some(Posterior { length, matrix })
    }
}

/// Moves an edge's marginals to the residues that each of its marks falls on.
fn spread(
    grammar: &LinearGrammar,
    edge: &Edge,
    marginals: &[Marginal],
    length: usize,
    sums: &mut [u64],
) {
    for (corners @ [one, other], written) in marks(grammar, edge) {
        let residue = |side: usize, position: usize| {
            if corners[side].is_multiple_of(2) {
                position + written[side]
            } else {
                position - written[side] - 1
            }
        };
        let cells = marginals
            .iter()
            .filter(|marginal| marginal.corners == corners)
            .flat_map(|marginal| marginal.sums.iter().enumerate());
        for (place, &amount) in cells.filter(|&(_, &amount)| amount > 0) {
            let j = residue(1, place % (length + 1));
            let i = if one == other { j } else { residue(0, place / (length + 1)) };
            sums[i * length + j] = sums[i * length + j].wrapping_add(amount);
        }
    }
}
